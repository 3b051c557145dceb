"""Gradebooks and feedback.zip. No live Moodle or Canvas is involved."""

import csv
import io
import re
import zipfile

import pytest
from support import notebook
from support.classes import BAD, GOOD, WRONG, grade, lay_out, rows_of
from support.classes import without_workers as without_workers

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
CANVAS = """Student,ID,SIS User ID,Section,Lab 1 (70),Lab 2 (71),Lab 3 (72),Current Score
    Points Possible,,,,5.00,0.50,9.00,(read only)
"Lee, Ann",120,007,A,4.00,{},1.00,80
"Lee, Ann",121,008,A,3.00,{},2.00,60
"""
CANVAS_LAB_2 = """Student,ID,SIS User ID,Section,Lab 2 (71),Current Score
    Points Possible,,,,0.50,(read only)
"Lee, Ann",120,007,A,{},80
"Lee, Ann",121,008,A,{},60
"""
ANNS = {"leeann_120_1_x.ipynb": BAD, "leeann_LATE_121_2_x.ipynb": GOOD}


def with_sheet(tmp_path, files, data, *options, code=0):
    sheet = lay_out(tmp_path, {"sheet.csv": data}) / "sheet.csv"
    return grade(tmp_path, files, "--gradebook", sheet, *options, code=code)


def column(result, index):
    """Return one column of the filled sheet, without its heading."""
    text = (result.out / "gradebook.csv").read_text(encoding="utf-8", errors="replace")
    return [row[index] for row in csv.reader(io.StringIO(text))][1:]


def moodle(**hand_ins):
    return {f"{name}_assignsubmission_file/x.ipynb": book for name, book in hand_ins.items()}


@pytest.mark.parametrize(
    "text, encoding", [(ENGLISH, "utf-8"), (ENGLISH, "utf-16-le"), (GERMAN, "cp1252")]
)
def test_a_moodle_worksheet_comes_back_with_only_its_grades_changed(text, encoding, tmp_path):
    result = with_sheet(tmp_path, MOODLE, text.format("", "").encode(encoding))
    assert (result.out / "gradebook.csv").read_bytes() == text.format(0, 1).encode(encoding)
    for said in (result.said, result.page("report.html").text):
        assert "Layout: Moodle" in said and "but not in sheet.csv: Cy." in said
        assert re.search("with no hand-in, so unchanged: .*5", said)
        assert ("CSV UTF-8" in said) == (encoding == "cp1252")


@pytest.mark.parametrize(
    "headings",
    [
        "Identifier,Full name,Group,Grade,Maximum Grade",
        "Identifiant,Nom complet,Groupe,Note,Note maximale",
        "Identifier,Status,Group,Grade,Maximum Grade",  # blind marking
    ],
)
def test_each_member_of_a_moodle_group_gets_the_group_s_mark(headings, tmp_path):
    sheet = f"""{headings}
Participant 1,Ann Lee,Team A,,6.00
Participant 2,Bo Wu,Team A,,6.00
Participant 12,Cy Team A,R&D_2,,6.00
Participant 13,Di,Team C,,6.00
Participant 14,Ed,Default group,,6.00
"""
    files = moodle(**{"Team A_12": GOOD, "RD 2_13": BAD, "Default group": GOOD})
    result = with_sheet(tmp_path, files, sheet)
    assert column(result, 3) == ["1", "1", "0", "", "1"] and "is named" not in result.said
    assert re.search("Not in feedback.zip.*: students/Default_group.html\\.", result.said)


@pytest.mark.parametrize(
    "folder, name, is_theirs",
    [
        ("Team A", "Amanda Peters", False),
        ("Ann Lee", "Ann Wu", False),
        ("Иван", "Пётр", False),
        ("Ann Lee", "LEE Ann", True),
        ("Ann OBrien", "Ann O'Brien", True),
        ("Ann Lee", "Ann Mary Lee", True),
        ("Łukasz Dvořák", "£ukasz Dvoøák", True),  # cp1250, read as cp1252
        ("Participant", "Ann Lee", True),
    ],
)
def test_a_moodle_row_whose_name_contradicts_is_left_and_named(folder, name, is_theirs, tmp_path):
    sheet = f"Identifier,Full name,Grade,Maximum Grade\nParticipant 12,{name},,6.00\n"
    result = with_sheet(tmp_path, moodle(**{f"{folder}_12": GOOD}), sheet)
    assert column(result, 2) == ["1" if is_theirs else ""]
    assert (f"is named {folder}" in result.said) != is_theirs
    assert "but not in sheet.csv" not in result.said and "no hand-in" not in result.said


def test_a_column_that_names_a_student_is_not_taken_for_groups(tmp_path):
    sheet = "ID,Name,Bewerter,Bewertung,Bestwertung\nT 1,Ann,Ann,,6\nT 2,Bo,Ann,,6\n"
    assert column(with_sheet(tmp_path, moodle(Ann_1=GOOD, Bo_2=BAD), sheet), 3) == ["1", "0"]


def test_blind_participants_are_not_taken_for_groups(tmp_path):
    sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 1,-,,6\nParticipant 2,-,,6\n"
    result = with_sheet(tmp_path, moodle(Participant_1=GOOD, Participant_2=BAD), sheet)
    assert column(result, 2) == ["1", "0"] and "group" not in result.said


def test_a_canvas_export_is_filled_in_by_id_and_loses_the_other_assignments(tmp_path):
    blank = CANVAS.format("", "")
    assert '"Lab 1 (70)", "Lab 2 (71)"' in with_sheet(tmp_path, ANNS, blank, code=1).said
    assert "not a Canvas gradebook" in with_sheet(tmp_path, ANNS, ENGLISH, code=1).said
    result = with_sheet(tmp_path, ANNS, blank, "--column", "lab 2")
    assert result.text("gradebook.csv") == CANVAS_LAB_2.format(0, 1)
    assert "has 1, which is over the sheet's maximum of 0.5" in result.said
    assert "is named" not in result.said
    totals = {row["id"]: row["total"] for row in rows_of(result.out / "totals.csv")}
    assert totals == {"120": "0", "121": "1"}
    assert "have none" in with_sheet(tmp_path, {}, blank, "--layout", "plain", code=1).said


@pytest.mark.parametrize("kept", ["EX", "N/A"])
def test_what_an_import_would_undo_or_distort_is_said(kept, tmp_path):
    result = with_sheet(tmp_path, ANNS, CANVAS_LAB_2.format("0.25", kept))
    assert result.text("gradebook.csv") == CANVAS_LAB_2.format(0, kept)
    assert "already given, 0.25" in result.said and f"their {kept} has been left" in result.said
    assert "out of 6 and have not been scaled, but sheet.csv's maximum is 0.5" in result.said
    assert "already given" not in with_sheet(tmp_path, {}, CANVAS_LAB_2.format("0.00", "")).said


def test_a_canvas_group_fills_one_member_s_row_and_says_so(tmp_path):
    sheet = "LastName,FirstName,ID,Lab (7)\nLee,Ann,120,\nWu,Bo,121,\n"
    result = with_sheet(tmp_path, {"teama_120_5_x.ipynb": GOOD}, sheet)
    assert column(result, 3) == ["1", ""]
    assert "is named teama" in result.said and "Wu, Bo. Canvas gives a group's" in result.said


@pytest.mark.parametrize("title", ["Lab 2\n", "Lab 2,Autumn\n", "CS 101,Lab 2,Autumn,,\n,,\n"])
def test_a_title_above_the_headings_is_dropped(title, tmp_path):
    result = with_sheet(tmp_path / "canvas", ANNS, title + CANVAS_LAB_2.format("", ""))
    assert result.text("gradebook.csv") == CANVAS_LAB_2.format(0, 1)
    sheet = "Identifiant,Nom,Statut,Note,Note maximale\nParticipant 1,Ann,-,{},6\n"
    result = with_sheet(tmp_path / "moodle", moodle(Ann_1=GOOD), title + sheet.format(""))
    assert result.text("gradebook.csv") == sheet.format(1)


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\n\n", b"\x00\x81\xff" * 9, b"a,b\n1\n"])
@pytest.mark.parametrize("files", [ANNS, MOODLE], ids=["canvas", "moodle"])
def test_a_file_that_is_no_gradebook_is_refused(data, files, tmp_path):
    assert "is not a" in with_sheet(tmp_path, files, data, code=1).said


def test_a_huge_gradebook_is_refused_by_a_stated_limit(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(51 * 2**20)
    assert "50 MiB" in grade(tmp_path, ANNS, "--gradebook", tmp_path / "huge.csv", code=1).said


def test_feedback_is_zipped_as_moodle_uploads_it(tmp_path):
    result = grade(tmp_path, MOODLE)
    with zipfile.ZipFile(result.out / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    folders = ["Bo_3", "Cy_99", "Søren a b_12"]
    assert list(pages) == [f"{folder}_assignsubmission_file/feedback.html" for folder in folders]
    assert ["lives: passed" in page for page in pages.values()] == [False, True, True]
    assert not any("href" in page or "For the marker" in page for page in pages.values())
    assert "<img" in pages["Bo_3_assignsubmission_file/feedback.html"]
    assert result.page("report.html").find(href="students/Bo.html#lives").text == "Bo"
    assert result.page("students/Bo.html").find(href="../report.html")
