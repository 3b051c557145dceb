"""The lessons as decks in jupyterlab-slideshow, on a 1280 x 720 screen, with real clicks."""

import nbformat
import pytest
from support import STUDENT
from support.lab import PANEL, lab

SCREEN = {"width": 1280, "height": 720}
# The heading and the lower edge of what is showing, once its pictures and formulas are laid out.
MEASURE = """async () => {
    const cells = () => [...document.querySelectorAll(".jp-Cell.jp-deck-mod-onscreen")];
    const bottom = () => Math.max(...cells().map((cell) => cell.getBoundingClientRect().bottom));
    const top = () => Math.min(...cells().map((cell) => cell.getBoundingClientRect().top));
    let before;
    do {
        before = bottom();
        await new Promise((resume) => setTimeout(resume, 100));
    } while (bottom() !== before);
    return Math.round(bottom() - Math.min(0, top()));
}"""


def slide_type(cell):
    return cell.metadata.get("slideshow", {}).get("slide_type")


DECKS = [path for path in STUDENT if any(map(slide_type, nbformat.read(path, 4).cells))]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with lab(tmp_path_factory.mktemp("slides")) as running:
        running.page.set_viewport_size(SCREEN)
        yield running


def present(session):
    session.command("deck:start")
    session.page.wait_for_selector("body[data-jp-deck-mode='presenting']", state="attached")


def go_to(session, index):
    session.page.evaluate(f"{PANEL}.content.activeCellIndex = {index}")
    cell = f".jp-Cell.jp-deck-mod-onscreen[data-windowed-list-index='{index}']"
    session.page.wait_for_selector(cell)


def last_cell_of_each_slide(cells):
    """Yield the index of the last cell that each slide shows, by when all of it has appeared."""
    last = None
    for index, cell in enumerate(cells):
        if slide_type(cell) in ("slide", "subslide") and last is not None:
            yield last
        if slide_type(cell) not in ("skip", "notes"):
            last = index
    yield last


@pytest.mark.parametrize("path", DECKS, ids=lambda path: path.stem)
def test_no_slide_runs_off_the_screen(session, path):
    cells = nbformat.read(path, 4).cells
    session.open(path.name)
    session.run_all()
    present(session)
    too_tall = []
    for index in last_cell_of_each_slide(cells):
        go_to(session, index)
        height = session.page.evaluate(MEASURE)
        if height > SCREEN["height"]:
            too_tall.append(f"{height} px, to cell {index}: {cells[index].source[:60]!r}")
    session.command("deck:stop")
    assert not too_tall, "\n".join(too_tall)


@pytest.mark.parametrize(
    "call, control",
    [
        ("lt.live()", "button"),
        ("lt.stepper(lt.step_in_place, lt.pattern('glider'), at=3)", "button"),
        ("explore.clauses()", "[type=checkbox]"),
    ],
)
def test_the_leftmost_control_of_a_widget_can_be_clicked(session, call, control):
    imports = "import lifeteach as lt; from lifeteach.display import explore"
    session.new("deck.ipynb", f"{imports}\n{call}")
    session.run_all()
    present(session)
    widget = session.widget(call)
    widget.locator("canvas").wait_for()
    box = widget.locator(control).first.bounding_box()
    # The mouse goes to a place on the screen, as a lecturer's does, and hits whatever is on top.
    middle = box["y"] + box["height"] / 2
    session.wait_for_frame(widget, lambda: session.page.mouse.click(box["x"] + 4, middle))
    session.command("deck:stop")
