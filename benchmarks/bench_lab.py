"""Run All, the live board and the stepper, in real JupyterLab under Chromium."""

import tempfile
from pathlib import Path

import numpy as np
from common import report
from support import STUDENT, program
from support.lab import lab

from lifeteach.measure import seconds

SETUP = "import numpy as np, lifeteach as lt; random = np.random.default_rng(0).random"
SCRUB = """async (canvas) => {
    const times = [];
    canvas.focus();
    for (let k = 0; k < 300; k++) {
        const start = performance.now();
        await new Promise((drawn) => {
            new MutationObserver((_, self) => { self.disconnect(); drawn(); })
                .observe(canvas, { attributeFilter: ["data-frames"] });
            const key = { key: "ArrowRight", bubbles: true };
            canvas.dispatchEvent(new KeyboardEvent("keydown", key));
        });
        canvas.getContext("2d").getImageData(0, 0, 1, 1);  // wait for the pixels
        times.push(performance.now() - start);
    }
    return times;
}"""


def main():
    with tempfile.TemporaryDirectory() as home, lab(Path(home), program("chromium")) as session:
        for path in STUDENT:
            session.open(path.name)
            report(f"Run All, lesson {path.name[:2]}", seconds(session.run_all), "s", at_most=20)

        session.new("live.ipynb", SETUP, "lt.live(random((1000, 1000)) < 0.35)")
        session.run_all()
        canvas = session.widget("lt.live").locator("canvas")
        session.widget("lt.live").get_by_role("button", name="Play").click()
        first = int(canvas.get_attribute("data-frames"))
        time = seconds(session.page.wait_for_timeout, 5000)
        frames = int(canvas.get_attribute("data-frames")) - first
        report("Live board, 1000 x 1000", frames / time, "frames a second", at_least=20)

        session.new("scrub.ipynb", SETUP, "lt.stepper(lt.step_in_place, random((20, 20)) < 0.35)")
        session.run_all()
        times = session.widget("lt.stepper").locator("canvas").evaluate(SCRUB)
        report("Stepper, 20 x 20, key to pixels, median", np.median(times), "ms", at_most=50)
        report("Stepper, 95th percentile", np.percentile(times, 95), "ms")
