"""Nothing that a student wrote is dropped, and the instructor's marks for it are added in."""

import json

import pytest
from support import STUDENT, program, slow
from support.classes import (
    code_cell,
    enter_marks,
    grade,
    old_lesson,
    rows_of,
    text_cell,
    with_cells,
)
from support.classes import without_workers as without_workers

from lifeteach_tools.classroom.marking.collecting import notebooks
from lifeteach_tools.classroom.marking.syllabus import syllabus_for
from lifeteach_tools.classroom.marking.written import written_in
from lifeteach_tools.classroom.stored import UNWRITTEN

pytestmark = pytest.mark.usefixtures("in_process")
EXAMS = {"1.1.0": old_lesson("student/09", "1.1.0"), "present": STUDENT[9].read_bytes()}
HEX_STEP = "def hex_step(board):\n    return 'my own step'"


def exam(release="present", **changes):
    """Return lesson 09. Each change is given the cell of its name, and returns its replacements."""
    starts = {
        "question": "### Exercise 9C",
        "answer": "**Your answer to 9C",
        "next_question": "### Exercise 9D",
        "last_answer": "**Your answer to 9F",
        "hex_step": "def hex_step",
        "title": "# 09",
    }
    cells = json.loads(EXAMS[release])["cells"]
    for name, change in changes.items():
        (k,) = (k for k, c in enumerate(cells) if "".join(c["source"]).startswith(starts[name]))
        cells[k : k + 1] = change({**cells[k], "source": "".join(cells[k]["source"])})
    return with_cells(cells)


def saying(source):
    return lambda cell: [{**cell, "source": source}]


def then(*added):
    return lambda cell: [cell, *added]


def typed_on(text):
    return lambda cell: [{**cell, "source": cell["source"] + text}]


def collected(text):
    """Return the text of each answer in a notebook, and under None any other prose."""
    answers, other = written_in(notebooks.read("a.ipynb", text.encode()), syllabus_for([], []))
    found = {label: answer.text for label, answer in answers.items()}
    return found | ({None: "".join(cell.source for cell in other)} if other else {})


MINE = text_cell("Mine.")


@pytest.mark.parametrize("release", EXAMS)
@pytest.mark.parametrize(
    "changes, expected",
    [
        ({}, {}),
        ({"answer": saying("Mine.")}, {"9C": "Mine."}),
        ({"answer": lambda _: [text_cell("**Your answer to 9c** (10 marks) So.")]}, {"9C": "So."}),
        ({"answer": typed_on("\nMine.")}, {"9C": "Mine."}),
        ({"answer": then(MINE, MINE)}, {"9C": "Mine.\n\nMine."}),
        ({"question": then(MINE)}, {"9C": "Mine."}),
        ({"answer": then(text_cell("## Proof\nMine."))}, {"9C": "## Proof\nMine."}),
        ({"answer": then(text_cell("# Exercise 9B, why"))}, {"9C": "# Exercise 9B, why"}),
        ({"answer": then(code_cell("# Mine."), MINE)}, {"9C": "# Mine.\n\nMine."}),
        ({"answer": then(code_cell(HEX_STEP), MINE)}, {"9C": f"{HEX_STEP}\n\nMine."}),
        ({"answer": then({**MINE, "cell_type": "raw"})}, {"9C": "Mine."}),
        ({"answer": lambda _: [MINE]}, {"9C": "Mine."}),
        ({"answer": lambda _: [code_cell("It's mine.")]}, {"9C": "It's mine."}),
        ({"question": typed_on("\n\nMine.")}, {"9C": "Mine."}),
        ({"question": lambda _: [], "answer": then(MINE)}, {"9C": "Mine."}),
        ({"last_answer": then(code_cell(""), MINE)}, {"9F": "Mine."}),
        ({"answer": saying("**Your answer to 9C** (10 marks)\n\nYOUR ANSWER HERE")}, {}),
        ({"hex_step": then(code_cell("print(1)"))}, {}),
        ({"hex_step": then(MINE)}, {None: "Mine."}),
        ({"next_question": then(MINE)}, {None: "Mine."}),
        ({"title": typed_on("\nMine.")}, {None: "Mine."}),
    ],
)
def test_whatever_was_added_goes_with_its_question(release, changes, expected):
    assert collected(exam(release, **changes)) == expected


@pytest.mark.parametrize("release", EXAMS)
def test_text_on_the_same_line_as_the_question_is_kept(release):
    (label, text), *others = collected(exam(release, question=typed_on(" Mine."))).items()
    assert (label, others) == ("9C", []) and text.endswith(" Mine.")


@pytest.mark.parametrize("path", STUDENT, ids=lambda path: path.stem)
def test_text_that_is_added_anywhere_in_a_lesson_is_found_once(path):
    cells = json.loads(path.read_bytes())["cells"]
    assert collected(with_cells(cells)) == {}
    mixed = [each for k, cell in enumerate(cells) for each in (cell, text_cell(f"<{k}>"))]
    found = collected(with_cells(mixed))
    assert "".join(found.values()).count("<") == len(cells)
    for k, cell in enumerate(cells):
        if UNWRITTEN in "".join(cell["source"]):
            assert f"<{k - 1}>\n\n<{k}>" in found[cell["metadata"]["lifeteach"]["written"]]


def test_other_prose_is_flagged_and_shown(tmp_path):
    files = {"ann.ipynb": exam(hex_step=then(text_cell("I <b>ran</b> out of time.\n\nSorry.")))}
    result = grade(tmp_path, files)
    assert "I <b>ran</b> out" in result.rows["ann"]["note"]
    page = result.page("students/ann.html")
    assert "Sorry." in page.text and not page.find("b", string="ran")
    assert grade(tmp_path, {}, "--lessons", 2).rows["ann"]["note"] == ""


def test_each_differing_copy_is_shown_beside_its_own_code(tmp_path):
    draft = exam(answer=saying("Draft."), last_answer=saying("Same."))
    final = exam(answer=saying("Final."), last_answer=saying("Same."), hex_step=saying(HEX_STEP))
    result = grade(tmp_path, {"ann/09_the_exam.ipynb": draft, "ann/09_the_exam (1).ipynb": final})
    shown = result.page("written/9C.html").select(".answer")
    found = {answer.blockquote.text.strip(): "my own step" in answer.text for answer in shown}
    assert found == {"Draft.": False, "Final.": True}
    assert len(result.page("written/9F.html").select(".answer")) == 1
    assert "9C differs" in result.rows["ann"]["note"] and "9F" not in result.rows["ann"]["note"]
    assert len(result.page("students/ann.html").find(id="9C").select("blockquote")) == 2


@slow
def test_the_mark_scheme_stays_in_view_on_a_small_screen(tmp_path):
    from playwright.sync_api import expect, sync_playwright

    out = grade(tmp_path, {"ann.ipynb": exam(answer=saying("A long proof.\n\n" * 100))}).out
    with sync_playwright() as playwright:
        chromium = program("chromium", "chromium-browser", "google-chrome")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto((out / "written/9C.html").as_uri())
        for paragraph in (0, 50, 99):
            page.locator("blockquote p").nth(paragraph).scroll_into_view_if_needed()
            expect(page.get_by_text("Mark scheme", exact=True)).to_be_in_viewport()
            expect(page.locator("#scheme li").last).to_be_in_viewport()


def test_a_pasted_picture_is_shown(tmp_path):
    pasted = {**text_cell("![a](attachment:a)"), "attachments": {"a": {"image/png": 'AAAA"><b>'}}}
    page = grade(tmp_path, {"ann.ipynb": exam(answer=then(pasted))}).page("written/9C.html")
    assert page.blockquote.img["src"] == 'data:image/png;base64,AAAA"><b>'


def answering(text):
    """Return 1.0.0's lesson 05, in which the cell for 5C has no label, with this answer."""
    placeholder = b'"*Double-click here to write your five answers.*"'
    return old_lesson("student/05").replace(placeholder, json.dumps(text).encode())


def test_written_answers_are_collected_marked_and_merged(tmp_path):
    text = "Since $c \\le j$, <script>alert(1)</script> ![x](http://example.org/x.png)"
    files = {"Łukasz.ipynb": answering(text), "bo.ipynb": old_lesson("student/05")}
    result = grade(tmp_path, files)
    page = result.page("written/5C.html")
    assert page.blockquote.find("mo", string="≤") and "Mark scheme" in page.aside.text
    assert "<script>" in page.blockquote.text and not page.select("script, img")
    assert [article.h3.text for article in page.select("article")] == ["Łukasz"]
    assert page.find(href="../students/bo.html") and "all five clauses" in page.article.text
    assert "no mark yet, and so in no total: 1" in result.said

    sheet = result.out / "written-marks.csv"
    enter_marks(sheet, "5C", {"Łukasz": ("3,5", "Café <b>")}, "cp1252", ";")
    entered = sheet.read_bytes()
    result = grade(tmp_path, {"late.ipynb": answering("Late.")})
    assert result.rows["Łukasz"]["total"] == "3.5" and result.rows["Łukasz"]["note"] == ""
    assert "5C has no mark yet" in result.rows["late"]["note"]
    feedback = result.page("students/Łukasz.html").text
    assert "3.5 of 6" in feedback and "Café <b>" in feedback and "Mark scheme" not in feedback
    second = result.out / "written-marks-2.csv"
    assert [row["student"] for row in rows_of(second)] == ["late"]

    enter_marks(second, "5C", {"late": ("7", "")})
    assert 'written-marks-2.csv, row 2: the mark "7"' in grade(tmp_path, {}, code=1).said
    enter_marks(second, "5C", {"late": ("0", "")})
    (tmp_path / "in/late.ipynb").unlink()
    result = grade(tmp_path, {"Łukasz.ipynb": answering("Better.")})
    assert "5C has changed since" in result.rows["Łukasz"]["note"]
    assert "matches nothing marked now: name:late" in result.said and sheet.read_bytes() == entered


@pytest.mark.parametrize(
    "comment, encoding, is_cautioned",
    [
        ("Dobře, ťuk", "cp1250", True),
        ("Хорошо", "cp1251", True),
        ("Хорошо", "utf-8", False),
        ("Хорошо", "utf-16", False),
        ("Good", "cp1251", False),
    ],
)
def test_a_sheet_that_is_not_unicode_is_pointed_out(comment, encoding, is_cautioned, tmp_path):
    sheet = grade(tmp_path, {"ann.ipynb": answering("So.")}).out / "written-marks.csv"
    enter_marks(sheet, "5C", {"ann": ("2", comment)}, encoding)
    result = grade(tmp_path, {})
    assert result.rows["ann"]["total"] == "2"
    assert ("written-marks.csv is not Unicode" in result.said) == is_cautioned
    assert (comment in result.page("students/ann.html").text) != is_cautioned
