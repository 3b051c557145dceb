"""Every lesson run, and every widget operated, in real JupyterLab under Chromium."""

import importlib.util
import json
import urllib.error
import urllib.request

import pytest
from lab import lab
from support import STUDENT, missing, program, sample

import lifeteach as lt
from lifeteach.classroom.stored import WIDGET_VIEW

SETUP = "import numpy as np, lifeteach as lt"


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    if not importlib.util.find_spec("playwright"):
        missing("Playwright")
    with lab(tmp_path_factory.mktemp("lab"), chromium) as running:
        yield running


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(locator)


def state(widget):
    return widget.locator("canvas").evaluate("c => c.toDataURL()"), widget.locator("p").inner_text()


def operate(session, widget):
    """Use every control from the keyboard, and the canvas by both keyboard and mouse."""
    canvas, seen = widget.locator("canvas"), {state(widget)}

    def use(action):
        session.wait_for_frame(widget, action)
        assert widget.locator("[role=alert]").count() == 0, widget.inner_text()
        seen.add(state(widget))

    for key in ("ArrowRight", "ArrowDown", "Enter"):
        use(lambda key=key: canvas.press(key))
    expect(canvas).to_be_focused()
    if widget.locator("[type=checkbox]").count() == 0:
        assert len(seen) > 1, "the keyboard did nothing"
    use(lambda: canvas.click(position={"x": 170, "y": 100}))
    for box in widget.locator("textarea").all():
        box.fill("3o!")
    for control in widget.locator("select, [role=slider], [type=checkbox], button").all():
        kind = control.evaluate("c => c.getAttribute('role') ?? c.type")
        keys = {"select-one": ["ArrowDown"], "slider": ["ArrowLeft"], "checkbox": [" ", " "]}
        for key in keys.get(kind, ["Enter"] * (2 if control.inner_text() == "Play" else 1)):
            use(lambda control=control, key=key: control.press(key))
    assert len(seen) > 2


@pytest.mark.parametrize("path", sample(STUDENT, 5), ids=lambda path: path.stem)
def test_lesson(session, path):
    page = session.page
    session.open(path.name)
    stored = [
        o for outputs in session.outputs() for o in outputs if "image/png" in o.get("data", {})
    ]
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(stored))

    session.run_all()
    outputs = [output for outputs in session.outputs() for output in outputs]
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    count = sum(WIDGET_VIEW in output.get("data", {}) for output in outputs)
    assert count
    expect(page.locator(".lifeteach canvas")).to_have_count(count)
    for number in range(count):
        operate(session, session.widget(number))

    session.command("docmanager:save")
    assert "jupyter.widget" not in (session.folder / path.name).read_text(encoding="utf-8")
    session.open(path.name)  # the next day, with a new kernel
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(stored))
    assert "model not found" not in page.inner_text("body")


def test_drawing_playing_pasting_and_handing_back(session):
    session.new("live.ipynb", SETUP, "game = lt.live(lt.new_board(10, 10)); game")
    session.run_all()
    widget = session.widget(0)
    caption, mouse = widget.locator("p"), session.page.mouse
    box = widget.locator("canvas").bounding_box()
    mouse.move(box["x"] + 27 + 30 * 2.5, box["y"] + 28 + 30 * 4.5)
    mouse.down()
    mouse.move(box["x"] + 27 + 30 * 4.5, box["y"] + 28 + 30 * 4.5)
    mouse.up()
    expect(caption).to_contain_text("3 alive. Cell (4, 4) is alive")
    widget.get_by_role("button", name="Play").click()
    expect(caption).to_contain_text("Generation 1")
    widget.get_by_role("button", name="Pause").click()

    widget.locator("textarea").fill("x = 2, y = 1, rule = B2/S\n2o!")
    widget.get_by_role("button", name="Load text").click()
    expect(widget.get_by_role("alert")).to_contain_text("B2/S")
    widget.locator("textarea").fill("2o$2o!")
    widget.get_by_role("button", name="Load text").click()
    expect(caption).to_contain_text("Generation 0: 4 alive")
    session.command("notebook:insert-cell-below")
    session.command("notebook:replace-selection", text="print(np.argwhere(game.board).tolist())")
    session.command("notebook:run-cell")
    assert session.outputs()[-1][0]["text"] == "[[4, 4], [4, 5], [5, 4], [5, 5]]\n"


def test_wild_answers_leave_the_kernel_and_its_variables_alive(session):
    bodies = [
        "while True: print('x' * 99)",
        "input()",
        "exit()",
        "while True: lt.show([[True]])",
        "breakpoint()",
    ]
    cells = [f"def lives(alive, n):\n    {body}\nlt.check(lives)" for body in bodies]
    proved = f"{lt.solution('step_in_place')}\nlt.prove(step_in_place).status"
    session.new("wild.ipynb", f"{SETUP}; mine = 41", *cells, proved, "mine + 1")
    session.run_all()
    _, *verdicts, proof, last = session.outputs()
    assert [len(v) for v in verdicts] == [1] * len(bodies)
    assert all("lives: failed" in v[0]["data"]["text/plain"] for v in verdicts)
    assert (proof[0]["data"]["text/plain"], last[0]["data"]["text/plain"]) == ("'proved'", "42")


def test_the_interrupt_button_stops_a_check(session):
    source = "import pathlib, time\ndef lives(alive, n):\n"
    source += "    pathlib.Path('started').touch()\n    time.sleep(600)\nlt.check(lives)"
    session.new("stuck.ipynb", SETUP, source)
    session.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    for _ in range(600):
        if not (session.folder / "started").exists():
            session.page.wait_for_timeout(100)
    session.command("notebook:interrupt-kernel")
    expect(session.page.locator(".jp-OutputArea-output").last).to_contain_text("KeyboardInterrupt")


def test_the_server_wants_its_token_and_opens_lesson_00(session):
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{session.address}/api/contents")
    listing = json.load(direct.open(f"{session.address}/api/contents?token={session.token}"))
    assert {path.name for path in STUDENT} <= {entry["name"] for entry in listing["content"]}
    assert "00_start_here" in direct.open(f"{session.address}/?token={session.token}").url
