"""The exported course: its files, its sheets, and its pages in Chromium with no network."""

import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from support import STUDENT, WORKED
from support.lab import browser_page

from lifeteach_tools.classroom.export import live
from lifeteach_tools.classroom.export.export import export


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    export(folder := tmp_path_factory.mktemp("site") / "a folder")
    return folder


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def reachable(folder):
    """Follow every link from the index. One that leads nowhere raises an error."""
    seen = set()
    waiting = {folder.resolve() / "index.html"}
    while waiting:
        seen.add(page := waiting.pop())
        links = [a["href"] for a in read(page).select("a") if not a["href"].startswith("http")]
        waiting |= {(page.parent / link).resolve() for link in links} - seen
    return {page.relative_to(folder.resolve()).as_posix() for page in seen}


def test_every_page_is_reached_and_no_link_is_dead(site):
    assert reachable(site) == set(files(site))


@pytest.mark.parametrize("path", STUDENT, ids=lambda path: path.stem)
def test_a_lesson_keeps_its_pictures_links_and_mathematics(site, path):
    cells = nbformat.read(path, 4).cells
    page = read(site / f"{path.stem}.html")
    data = [out.get("data", {}) for cell in cells for out in cell.get("outputs", [])]
    pictures = sum(("image/png" in d) + d.get("text/html", "").count("<img") for d in data)
    assert len(page.select("img")) == len(page.select("figure > img + figcaption")) == pictures
    for figure in page.select("figure"):
        caption = figure.figcaption.text
        assert len(caption) > 9 and caption in figure.img["alt"].replace("`", "")
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    linked = {f"{stem}.html" for stem in re.findall(r"\((\w+)\.ipynb", prose)}
    assert linked <= {a["href"] for a in page.select("main a")}
    formulas = re.findall(r"\$\$.+?\$\$|\$.+?\$", re.sub("`+[^`]+`+", "", prose), re.S)
    assert len(page.select("math")) == len(formulas)
    assert not any("\\" in formula.text for formula in page.select("math"))
    for listing in page.select("pre, code, style, .output table"):
        listing.decompose()
    assert not re.search(r"\$|\*\*|`|Double-click here", page.text)


@pytest.mark.parametrize("path", WORKED[1:], ids=lambda path: path.stem)
def test_a_sheet_has_every_exercise_with_room_and_no_answer(site, path):
    page = read(site / "sheets" / f"{path.stem}.html")
    source = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    assert re.findall(r"^### Exercise (\w+)", source, re.M) == [
        found[1] for h in page.select("h3") if (found := re.match(r"Exercise (\w+)", h.text))
    ]
    assert not page.select("details") and "Mark scheme" not in page.text
    shown = {line.strip() for line in page.text.splitlines()}
    answers = re.findall(r"BEGIN SOLUTION.*?\n(.*?)\n[^\n]*END SOLUTION", source, re.S)
    for answer in answers:
        assert {line.strip() for line in answer.splitlines()} - shown, answer
    if not page.select(".paper"):
        rooms = [len(room.select("div")) for room in page.select(".room")]
        assert all(
            room > len(answer.splitlines()) for room, answer in zip(rooms, answers, strict=True)
        )
    for faulty in re.findall(r"^def (faulty_\w+)", source, re.M):
        assert f"def {faulty}(" in page.text


def test_lesson_04s_sheet_has_nothing_like_the_step(site):
    text = read(site / "sheets/04_one_saved_row.html").text
    assert "def step_in_place(" in text and "above[j] =" not in text and "middle, right" not in text


def test_fewer_lessons_leave_no_dead_link_and_no_page_from_before(site, tmp_path):
    folder = shutil.copytree(site, tmp_path / "site")
    (folder / "notes.txt").write_text("mine")
    with (folder / "06_bit_indexing.html").open("a") as edited:
        edited.write("mine")
    export(folder, [4])
    pages = {"index.html", "04_one_saved_row.html", "sheets/04_one_saved_row.html"}
    assert reachable(folder) == pages
    assert set(files(folder)) == pages | {"notes.txt", "06_bit_indexing.html"}


@pytest.mark.parametrize("name", ["index.html", "sheets/01_allocating_the_board.html", "sheets"])
def test_somebody_elses_file_stops_it_before_anything_is_written(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"mine \xff")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(ValueError, match=name.split("/")[-1]):
        export(tmp_path, [1])
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / name).read_bytes() == b"mine \xff"


def test_a_second_export_is_the_same_even_after_git_has_changed_the_line_ends(tmp_path):
    export(tmp_path, [1])
    first = files(tmp_path)
    (tmp_path / "index.html").write_bytes(first["index.html"].replace(b"\n", b"\r\n"))
    export(tmp_path, [1])
    assert files(tmp_path) == first


@pytest.fixture
def no_jupyterlite(monkeypatch):
    """Stand in for the slow build of `live/`, which tests/hosting/live.py runs for real."""

    def build(lessons, scratch):
        (scratch / "files").mkdir()
        for lesson in lessons:
            shutil.copy(lesson, scratch / "files")
        return scratch

    monkeypatch.setattr(live, "build", build)


def test_each_page_links_to_its_live_notebook_and_the_practical_leads(tmp_path, no_jupyterlite):
    export(tmp_path, [1, "practical"], live=True)

    def live_links(name):
        return [link["href"] for link in read(tmp_path / name).select("a[href*='live/']")]

    practical = "live/lab/index.html?path=practical.ipynb"
    assert live_links("index.html") == [practical, practical.replace("practical", STUDENT[1].stem)]
    assert live_links("practical.html") == [practical]
    assert live_links("sheets/practical.html") == [f"../{practical}"]


def test_a_lesson_that_is_held_back_leaves_the_live_site(tmp_path, no_jupyterlite):
    export(tmp_path, [0, 1], live=True)
    export(tmp_path, [0], live=True)
    assert set(files(tmp_path / "live/files")) == {STUDENT[0].name}
    export(tmp_path, [0])
    assert set(files(tmp_path)) == {"index.html", f"{STUDENT[0].stem}.html"}


def test_an_edited_live_folder_is_neither_replaced_nor_removed(tmp_path, no_jupyterlite):
    export(tmp_path, [0], live=True)
    (tmp_path / "live/files/mine.txt").write_text("mine")
    before = files(tmp_path / "live")
    with pytest.raises(ValueError, match="live, which"):
        export(tmp_path, [0], live=True)
    export(tmp_path, [0])
    assert files(tmp_path / "live") == before


@pytest.mark.parametrize(
    "npm, has_extra, named", [(None, True, "npm"), ("npm", False, "the extra `live`")]
)
def test_a_missing_tool_is_named_and_nothing_changes(tmp_path, monkeypatch, npm, has_extra, named):
    export(tmp_path, [0])
    before = files(tmp_path)
    monkeypatch.setattr(shutil, "which", lambda _: npm)
    monkeypatch.setattr(live, "find_spec", lambda _: has_extra)
    with pytest.raises(ValueError, match=named):
        export(tmp_path, [1], live=True)
    assert files(tmp_path) == before


@pytest.fixture(scope="module")
def phone():
    """A narrow page that runs no script, and may fetch nothing but the file that it is sent to."""
    size = {"width": 360, "height": 740}
    with browser_page(viewport=size, offline=True, java_script_enabled=False) as page:
        yield page


def test_every_page_fits_a_phone_and_asks_for_nothing(site, phone):
    asked = []
    pages = [(site / name).as_uri() for name in files(site)]
    phone.on("request", lambda request: asked.append(request.url))
    for page in pages:
        phone.goto(page)
        phone.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, page
        assert phone.evaluate("[...document.images].every(image => image.naturalWidth)")
        fonts = "[...document.querySelectorAll('pre')].map(p => getComputedStyle(p).fontFamily)"
        assert all(font.endswith("monospace") for font in phone.evaluate(fonts))
    assert [url for url in asked if not url.startswith("data:")] == pages


def test_each_exam_paper_starts_a_page_and_holds_no_model_answer(site, phone):
    phone.goto((site / "sheets/09_the_exam.html").as_uri())
    phone.emulate_media(media="print")
    starts = phone.locator("h2").evaluate_all(
        "all => all.map(h => getComputedStyle(h).breakBefore)"
    )
    assert starts == ["auto", "page"] and phone.pdf().startswith(b"%PDF")
    assert phone.locator(".marks").count() == phone.locator(".room").count() > 0
    assert "Mark yourself" not in phone.inner_text("main")
    phone.emulate_media(media="null")


def test_a_prediction_gives_nothing_away_until_it_is_opened_or_printed(site, phone):
    phone.goto((site / "01_allocating_the_board.html").as_uri())
    guesses = phone.locator("p:has-text('Predict.') + details")
    results = phone.locator("details.result")
    assert results.count() >= guesses.count() > 0
    for fold in (guesses.first, results.first):
        inside = fold.locator("summary + *")
        assert not inside.is_visible()
        fold.locator("summary").click()
        assert inside.is_visible()
    phone.emulate_media(media="print")
    assert results.last.locator(".output").evaluate("e => e.checkVisibility()")
    phone.emulate_media(media="null")
