"""Run All and the widgets in real JupyterLab, and a first visit to the live site."""

import tempfile
import time
from pathlib import Path

import numpy as np
from common import report
from support import STUDENT
from support.lab import NotebookPage, browser_page, lab, static_server

from lifeteach.measure import seconds
from lifeteach_tools.classroom.export.export import export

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
    in_jupyterlab()
    in_the_browser()


def in_the_browser():
    """Time a first visit, with an empty cache, to a local server that compresses nothing."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            export(Path(folder), ["practical"], live=True)
        except ValueError as error:
            print(f"| The live site | not measured: {error} | |")
            return
        with static_server(folder) as (address, sent), browser_page() as page:
            practical = NotebookPage(page)
            start = time.perf_counter()

            def reached(what):
                report(f"Live site, from the link to {what}", time.perf_counter() - start, "s")
                report("Fetched by then", sum(size for _, size in sent) / 1e6, "MB")

            page.goto(f"{address}/live/lab/index.html?path=practical.ipynb")
            practical.wait_until_open()
            for source in ("import lifeteach", "def new_board", "lt.check(new_board)"):
                practical.run(source)
            reached("the first check")
            practical.run("lt.prove(")
            reached("the first proof")


def in_jupyterlab():
    with tempfile.TemporaryDirectory() as home, lab(Path(home)) as session:
        for path in STUDENT:
            session.open(path.name)
            report(f"Run All, {path.stem}", seconds(session.run_all), "s", at_most=20)

        session.new("live.ipynb", SETUP, "lt.live(random((1000, 1000)) < 0.35)")
        session.run_all()
        canvas = session.widget("lt.live").locator("canvas")
        session.widget("lt.live").get_by_role("button", name="Play").click()
        first = int(canvas.get_attribute("data-frames"))
        elapsed = seconds(session.page.wait_for_timeout, 5000)
        frames = int(canvas.get_attribute("data-frames")) - first
        report("Live board, 1000 x 1000", frames / elapsed, "frames a second", at_least=20)

        session.new("scrub.ipynb", SETUP, "lt.stepper(lt.step_in_place, random((20, 20)) < 0.35)")
        session.run_all()
        times = session.widget("lt.stepper").locator("canvas").evaluate(SCRUB)
        report("Stepper, 20 x 20, key to pixels, median", np.median(times), "ms", at_most=50)
        report("Stepper, 95th percentile", np.percentile(times, 95), "ms")
