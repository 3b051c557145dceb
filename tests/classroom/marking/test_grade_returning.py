"""Gradebooks, feedback.zip and written answers. No live Moodle or Canvas is involved."""

import csv
import io
import json
import re
import zipfile

import pytest
from support import STUDENT, notebook
from support.classes import BAD, GOOD, WRONG, grade, lay_out, old_lesson, rows_of
from support.classes import without_workers as without_workers

from lifeteach_tools.classroom.marking import written
from lifeteach_tools.classroom.stored import UNWRITTEN

pytestmark = pytest.mark.usefixtures("in_process")
MOODLE = {
    "Søren a_b_12_assignsubmission_file/x.ipynb": GOOD,
    "Bo_3_assignsubmission_file_x.ipynb": notebook(WRONG, "def next_cell(old, i, j): return True"),
    "Cy_99_assignsubmission_file/x.ipynb": GOOD,
}
ENGLISH = """\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)
Participant 3,Bo,"Submitted, late",{},10.00,-
Participant 5,Di,No submission,7.00,10.00,-
Participant 12,Søren,Submitted,{},10.00,-
"""
GERMAN = """ID;Vollständiger Name;Kurs;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\r
Teilnehmer/in3;Bo;1;{};10,00;-\r
Teilnehmer/in5;Di;1;;10,00;-\r
Teilnehmer/in12;Søren;1;{};10,00;-\r
"""
CANVAS = """Student,ID,SIS User ID,Section,Lab 1 (70),Lab 2 (71),Current Score
    Points Possible,,,,5.00,0.50,(read only)
"Lee, Ann",120,007,A,4.00,{},80
"Lee, Ann",121,008,A,3.00,{},60
"""


def with_sheet(tmp_path, files, data, *options, code=0):
    sheet = lay_out(tmp_path, {"sheet.csv": data}) / "sheet.csv"
    return grade(tmp_path, files, "--gradebook", sheet, *options, code=code)


@pytest.mark.parametrize("text, encoding", [(ENGLISH, "utf-8"), (GERMAN, "cp1252")])
def test_a_moodle_worksheet_comes_back_with_only_its_grades_changed(text, encoding, tmp_path):
    result = with_sheet(tmp_path, MOODLE, text.format("", "").encode(encoding))
    assert (result.out / "gradebook.csv").read_bytes() == text.format(0, 1).encode(encoding)
    for said in (result.said, result.text("report.html")):
        assert "Layout: Moodle" in said and "but not in sheet.csv: Cy." in said
        assert re.search("with no hand-in, so unchanged: .*5", said)


def test_a_canvas_export_is_filled_in_by_id(tmp_path):
    files = {"leeann_120_1_x.ipynb": BAD, "leeann_LATE_121_2_x.ipynb": GOOD}
    blank = CANVAS.format("", "")
    assert '"Lab 1 (70)", "Lab 2 (71)"' in with_sheet(tmp_path, files, blank, code=1).said
    assert "not a Canvas gradebook" in with_sheet(tmp_path, files, ENGLISH, code=1).said
    result = with_sheet(tmp_path, files, blank, "--column", "lab 2")
    assert result.text("gradebook.csv") == CANVAS.format(0, 1)
    assert "has 1, which is over the sheet's maximum of 0.5" in result.said
    assert [(r["id"], r["total"]) for r in rows_of(result.out / "totals.csv")] == [
        ("120", "0"),
        ("121", "1"),
    ]
    assert "have none" in with_sheet(tmp_path, {}, blank, "--layout", "plain", code=1).said


def test_what_an_import_would_undo_or_distort_is_said(tmp_path):
    files = {"leeann_120_1_x.ipynb": BAD, "leeann_121_2_x.ipynb": GOOD}
    result = with_sheet(tmp_path, files, CANVAS.format("0.25", "EX"), "--column", "lab 2")
    assert result.text("gradebook.csv") == CANVAS.format(0, "EX")
    assert "already given: Lee, Ann, from 0.25 to 0." in result.said and "excused" in result.said
    assert "out of 6 and have not been scaled, but sheet.csv's maximum is 0.5" in result.said
    said = with_sheet(tmp_path, files, CANVAS.format("0.00", ""), "--column", "lab 2").said
    assert "already given" not in said


def test_feedback_is_zipped_as_moodle_uploads_it(tmp_path):
    result = grade(tmp_path, MOODLE)
    with zipfile.ZipFile(result.out / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    folders = ["Bo_3", "Cy_99", "Søren a b_12"]
    assert list(pages) == [f"{folder}_assignsubmission_file/feedback.html" for folder in folders]
    assert ["lives: passed" in page for page in pages.values()] == [False, True, True]
    assert not any("href" in page for page in pages.values())
    report = result.text("report.html")
    assert re.search(r'in 2A \(lives\): 1 of 3</h3><p><a href="students/Bo.html#lives">Bo<', report)
    assert "<img" in pages["Bo_3_assignsubmission_file/feedback.html"]
    assert 'href="../report.html"' in result.text("students/Bo.html")


def answering(text):
    """Return 1.0.0's lesson 05, in which the cell for 5C has no label, with this answer."""
    return old_lesson("student/05").replace(
        b'"*Double-click here to write your five answers.*"', json.dumps(text).encode()
    )


def enter(path, encoding="utf-8-sig", delimiter=",", **entries):
    rows = rows_of(path)
    for row in rows:
        if row["question"] == "5C" and row["student"] in entries:
            row["mark"], row["comment"] = entries[row["student"]]
    table = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=delimiter)
    table.writeheader()
    table.writerows(reversed(rows))
    path.write_bytes(text.getvalue().encode(encoding, errors="replace"))


@pytest.fixture
def question(monkeypatch):
    asked = written.Question("5C", 5, 5, "Drop each clause.", "**Mark scheme**: $i < j$")
    monkeypatch.setattr(written, "questions", lambda homework: {"5C": asked})


def test_written_answers_are_collected_marked_and_merged(tmp_path, question):
    text = "Since $c \\le j$, <script>alert(1)</script> ![x](http://example.org/x.png)"
    files = {"Łukasz.ipynb": answering(text), "bo.ipynb": old_lesson("student/05")}
    result = grade(tmp_path, files)
    page, sheet = result.text("written/5C.html"), result.out / "written-marks.csv"
    assert "<mo>≤</mo>" in page and "Mark scheme" in page and "Not attempted" in page
    assert "&lt;script&gt;" in page and "<script" not in page and "<img" not in page
    assert "no mark yet, and so in no total: 1" in result.said
    assert "asked about all five clauses" in page

    enter(sheet, "cp1252", ";", Łukasz=("3,5", "Café <b>"))
    entered = sheet.read_bytes()
    result = grade(tmp_path, {"late.ipynb": answering("Late.")})
    assert result.rows["Łukasz"]["total"] == "3.5" and result.rows["Łukasz"]["note"] == ""
    assert "5C has no mark yet" in result.rows["late"]["note"]
    page = result.text("students/Łukasz.html")
    assert "3.5 of 5" in page and "Café &lt;b&gt;" in page and "Mark scheme" not in page
    second = result.out / "written-marks-2.csv"
    assert [row["student"] for row in rows_of(second)] == ["late"]

    enter(second, late=("6", ""))
    assert 'written-marks-2.csv, row 2: the mark "6"' in grade(tmp_path, {}, code=1).said
    enter(second, late=("0", ""))
    (tmp_path / "in/late.ipynb").unlink()
    result = grade(tmp_path, {"Łukasz.ipynb": answering("Better.")})
    assert "5C has changed since" in result.rows["Łukasz"]["note"]
    assert "matches nothing marked now: name:late" in result.said and sheet.read_bytes() == entered


def test_every_written_answer_in_the_lessons_is_collected_with_any_cells_added_to_it(tmp_path):
    files, labels = {}, []
    for path in STUDENT:
        book = json.loads(path.read_bytes())
        for k, cell in reversed(list(enumerate(book["cells"]))):
            if UNWRITTEN in "".join(cell["source"]):
                labels.append(label := cell["metadata"]["lifeteach"]["written"])
                cell["source"] = f"First of {label}."
                book["cells"].insert(k + 1, {"cell_type": "markdown", "source": "And more."})
                book["cells"].insert(k, {"cell_type": "markdown", "source": "Above."})
        files[f"ann/{path.name}"] = json.dumps(book)
    result = grade(tmp_path, files)
    assert sorted(labels) == sorted(written.questions(None))
    for label in labels:
        page = result.text(f"written/{label}.html")
        assert (
            f"te><p>Above.</p>\n<p>First of {label}.</p>\n<p>And more.</p>\n</blockquote>" in page
        )
        assert "Mark scheme" in page and "first release" not in page
