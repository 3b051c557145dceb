"""Every lesson run, and every widget operated, in real JupyterLab under Chromium."""

import json
import os
import re
import urllib.error
import urllib.request

import pytest
from support import STUDENT, sample, slow
from support.lab import PANEL, lab

import lifeteach as lt
from lifeteach_tools.classroom.stored import WIDGET_VIEW
from lifeteach_tools.course.figures import explore

SETUP = "import numpy as np, lifeteach as lt; from lifeteach.display import explore"
WIDGETS = {
    "live": "lt.live()",
    "stepper": "lt.stepper(lt.step_in_place, lt.pattern('glider'))",
    "adder": "explore.adder()",
    "aliasing": "explore.aliasing()",
    "bits": "explore.bits(lt.new_board(1, 70)[0], 31)",
    "clauses": "explore.clauses()",
    "mark_new": "explore.mark_new(4, 6, (1, 4))",
    "neighbours": "explore.neighbours(lt.pattern('loaf'))",
    "overwriting": "explore.overwriting(lt.pattern('loaf'))",
    "still_needed": "explore.still_needed(4, 5)",
}
CONTROLS = "select, [role=slider], [type=checkbox], button"


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with lab(tmp_path_factory.mktemp("lab")) as running:
        yield running


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(locator)


def state(widget):
    return widget.locator("canvas").evaluate("c => c.toDataURL()"), widget.locator("p").inner_text()


def operate(session, widget):
    """Use every control from the keyboard, and the canvas by both keyboard and mouse."""
    canvas = widget.locator("canvas")
    seen = {state(widget)}

    def use(action):
        session.wait_for_frame(widget, action)
        expect(widget).not_to_contain_text("Proving…")
        assert widget.locator("[role=alert]").count() == 0, widget.inner_text()
        seen.add(state(widget))

    if canvas.get_attribute("role") == "application":
        for key in ("ArrowRight", "ArrowDown"):
            use(lambda key=key: canvas.press(key))
        if "Enter" in widget.locator("small").inner_text():
            use(lambda: canvas.press("Enter"))
        expect(canvas).to_be_focused()
        assert len(seen) > 1, "the keyboard did nothing"
    use(lambda: canvas.click(position={"x": 170, "y": 100}))
    for box in widget.locator("textarea").all():
        box.fill("3o!")
    for control in widget.locator(CONTROLS).locator("visible=true").all():
        kind = control.evaluate("c => c.getAttribute('role') ?? c.type")
        at_start = kind == "slider" and float(control.get_attribute("aria-valuenow")) == 0
        slide = "ArrowRight" if at_start else "ArrowLeft"
        keys = {"select-one": ["ArrowDown"], "slider": [slide], "checkbox": [" ", " "]}
        for key in keys.get(kind, ["Enter"] * (2 if control.inner_text() == "Play" else 1)):
            use(lambda control=control, key=key: control.press(key))
    assert len(seen) > 2


@pytest.mark.parametrize("path", sample(STUDENT, len(STUDENT)), ids=lambda path: path.stem)
def test_lesson(session, path):
    page = session.page
    session.open(path.name)
    stored = [output for output in session.outputs() if "image/png" in output.get("data", {})]
    folded = [
        output
        for cell in session.cells()
        if cell["metadata"].get("jupyter", {}).get("outputs_hidden")
        for output in cell["outputs"]
        if "image/png" in output.get("data", {})
    ]
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(stored) - len(folded))

    session.run_all()
    outputs = session.outputs()
    assert not [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
    count = sum(WIDGET_VIEW in output.get("data", {}) for output in outputs)
    expect(page.locator(".lifeteach canvas")).to_have_count(count)
    # A stepper on the student's own function has nothing to step through yet.
    for widget in page.locator(".lifeteach", has_not_text="not written yet").all():
        operate(session, widget)

    session.command("docmanager:save")
    assert "jupyter.widget" not in (session.folder / path.name).read_text(encoding="utf-8")
    session.open(path.name)  # the next day, with a new kernel
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(stored))
    assert "model not found" not in page.inner_text("body")


def test_no_widget_is_left_out():
    assert set(WIDGETS) == {"live", "stepper", *explore.__all__}


@pytest.fixture(scope="module")
def gallery(session):
    """Every widget, each followed by a plain cell."""
    session.new("all.ipynb", SETUP, *(s for n, w in WIDGETS.items() for s in (w, f"# after {n}")))
    session.run_all()
    return session


@pytest.mark.parametrize("name", WIDGETS)
def test_a_widget_lets_you_leave_save_and_run_its_cell(gallery, name):
    page = gallery.page
    cell = gallery.cell(WIDGETS[name])
    widget = gallery.widget(WIDGETS[name])
    after = gallery.cell(f"after {name}")
    expect(widget.locator("small")).to_contain_text("Escape leaves")
    if os.environ.get("CI") or name in ("stepper", "overwriting"):
        operate(gallery, widget)
    canvas = widget.locator("canvas")
    for part in (canvas, widget.locator(CONTROLS).first):
        part.press("Escape")
        expect(cell).to_be_focused()

    edit = f"# after {name}, edited"
    model = f"{PANEL}.model.cells.get({gallery.index(f'after {name}')}).sharedModel"
    page.evaluate(f"text => {model}.setSource(text)", edit)
    canvas.click(position={"x": 5, "y": 5})
    with page.expect_response(lambda r: r.request.method == "PUT" and "all.ipynb" in r.url):
        page.keyboard.press("ControlOrMeta+s")
    assert edit in (gallery.folder / "all.ipynb").read_text(encoding="utf-8")

    widget.locator(f"{CONTROLS}, canvas[tabindex='0']").last.press("Tab")
    expect(after).to_be_focused()

    for part in (canvas, widget.locator(CONTROLS).first)[: 1 if name == "clauses" else 2]:
        page.evaluate("() => { window.clicks = 0; document.onclick = () => window.clicks++ }")
        old = canvas.element_handle()
        part.press("Shift+Enter")
        page.wait_for_function("canvas => !canvas.isConnected", arg=old)  # the cell ran again
        expect(after).to_have_class(re.compile("jp-mod-active"))
        assert page.evaluate("clicks") == 0


def test_a_refutation_is_above_the_state_that_it_calls_below_and_fits_a_slide(gallery):
    widget = gallery.widget(WIDGETS["clauses"])
    widget.get_by_role("checkbox").nth(3).uncheck()
    expect(widget.locator("p")).to_contain_text("Refuted")
    assert widget.locator("p").bounding_box()["y"] < widget.locator("canvas").bounding_box()["y"]
    assert widget.bounding_box()["height"] < 600
    widget.get_by_role("checkbox").nth(3).check()


def test_typing_in_a_widget_is_not_taken_for_commands(gallery):
    widget = gallery.widget(WIDGETS["live"])
    cells = len(gallery.cells())
    widget.get_by_label("Pattern").press("a")
    expect(widget.locator("p")).to_contain_text("7 alive")  # the acorn
    box = widget.locator("textarea")
    box.fill("")
    for key in ("b", "Enter", "x", "ControlOrMeta+a", "Delete", "ControlOrMeta+z"):
        box.press(key)
    expect(box).to_have_value("b\nx")
    assert len(gallery.cells()) == cells


@pytest.mark.parametrize("clicked", ["canvas", "p", "button"])
def test_stray_keys_after_a_click_leave_the_notebook_alone(gallery, clicked):
    def contents():
        return [(cell["cell_type"], cell["source"]) for cell in gallery.cells()]

    before = contents()
    gallery.widget(WIDGETS["overwriting"]).locator(clicked).first.click()
    for key in ("x", "d", "d", "m", "1", "a", "Shift+M"):  # each is a command in JupyterLab
        gallery.page.keyboard.press(key)
    assert contents() == before


def test_the_paste_box_lets_you_save_and_leave(gallery):
    page = gallery.page
    box = gallery.widget(WIDGETS["live"]).locator("textarea")
    box.fill("3o!")
    with page.expect_response(lambda r: r.request.method == "PUT" and "all.ipynb" in r.url):
        box.press("ControlOrMeta+s")
    expect(box).to_be_focused()
    box.press("Escape")
    expect(gallery.cell(WIDGETS["live"])).to_be_focused()
    expect(box).to_have_value("3o!")


@slow
def test_undo_brings_back_a_drawing_after_its_cell_is_run_again(session):
    # Each run makes another board, so only JupyterLab can say that it is the same cell.
    mine = "size += 1; lt.live(lt.new_board(size, 30))"
    session.new("again.ipynb", f"{SETUP}; size = 15", mine, "lt.live()")
    session.run_all()
    widget = session.widget(mine)
    undo = widget.get_by_role("button", name="Undo")
    undo.click()
    message = widget.get_by_role("alert")
    expect(message).to_contain_text("nothing to undo")
    assert 0 < message.bounding_box()["y"] - undo.bounding_box()["y"] < 50, "it may be off screen"

    widget.locator("canvas").click(position={"x": 170, "y": 100})
    expect(widget.locator("p")).to_contain_text("1 alive")
    session.page.keyboard.press("Shift+Enter")
    expect(widget.locator("p")).to_contain_text("0 alive")
    undo.click()
    expect(widget.locator("p")).to_contain_text("1 alive")


def test_drawing_playing_pasting_and_handing_back(session):
    session.new("live.ipynb", SETUP, "game = lt.live(lt.new_board(10, 10)); game")
    session.run_all()
    widget = session.widget("lt.live")
    caption = widget.locator("p")
    mouse = session.page.mouse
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
    assert widget.locator("canvas").bounding_box()["y"] == box["y"], "the message moved the cells"
    message_y = widget.get_by_role("alert").bounding_box()["y"]
    assert 0 < widget.locator("textarea").bounding_box()["y"] - message_y < 80, (
        "it may be off screen"
    )
    widget.locator("textarea").fill("2o$2o!")
    widget.get_by_role("button", name="Load text").click()
    expect(caption).to_contain_text("Generation 0: 4 alive")
    session.command("notebook:insert-cell-below")
    session.command("notebook:replace-selection", text="print(np.argwhere(game.board).tolist())")
    session.command("notebook:run-cell")
    assert session.outputs("game.board")[0]["text"] == "[[4, 4], [4, 5], [5, 4], [5, 5]]\n"


@slow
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
    verdicts = [session.outputs(cell) for cell in cells]
    assert session.outputs("lt.prove(")[0]["data"]["text/plain"] == "'proved'"
    assert session.outputs("mine + 1")[0]["data"]["text/plain"] == "42"
    assert [len(v) for v in verdicts] == [1] * len(bodies)
    assert all("lives: failed" in v[0]["data"]["text/plain"] for v in verdicts)


@slow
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
