"""Which assignments are marked, and which of a student's files earn the marks."""

import json

import pytest
from support import ROOT, STUDENT, notebook
from support.classes import (
    BAD,
    CHECK,
    GOOD,
    LIVES,
    LOCATE,
    WRONG,
    edited,
    grade,
    old_lesson,
    rows_of,
)
from support.classes import without_workers as without_workers

from lifeteach_tools.classroom.marking.collecting import notebooks

pytestmark = pytest.mark.usefixtures("in_process")
PRACTICAL = (ROOT / "notebooks/practical.ipynb").read_bytes()
NEW_BOARD = "def new_board(height, width): return np.full((height, width), False)"
GET_BIT = "def get_bit(words, i, j): return words[i][j >> 5] >> (j & 31) & 1 == 1"


def test_untouched_lessons_do_not_count_towards_the_total(tmp_path):
    files = {f"ann/{path.name}": path.read_bytes() for path in STUDENT}
    files["ann/scribbled.ipynb"] = edited(old_lesson("student/03"), {"draw.source": ["x = 1"]})
    files["ann/0.ipynb"] = edited(
        old_lesson("student/00"), {"guess": [LIVES.replace("lives", "f"), "lt.check(f, 'lives')"]}
    )
    files["ann/4.ipynb"] = edited(old_lesson("student/04"), {"sides =": [LIVES, CHECK]})
    files["bo/6.ipynb"] = notebook(LOCATE, LIVES, "lt.check(locate)")  # `lives` is only a helper
    result = grade(tmp_path, files)
    assert "Marked: lesson 06." in result.said and "lives" not in result.rows["bo"]
    assert (result.rows["ann"]["total"], result.rows["bo"]["total"]) == ("0", "1")


@pytest.mark.parametrize("options", [["--lessons", "practical"], []])
def test_the_practical_is_marked_out_of_its_own_exercises(options, tmp_path):
    book = json.loads(edited(PRACTICAL, {"def new_board": [NEW_BOARD], "def get_bit": [GET_BIT]}))
    # This is how a notebook that is downloaded from JupyterLite names its kernel.
    book["metadata"]["kernelspec"] = {"name": "python", "display_name": "Python (Pyodide)"}
    result = grade(tmp_path, {"ann.ipynb": json.dumps(book), "bo.ipynb": PRACTICAL}, *options)
    sources = ["".join(cell["source"]) for cell in json.loads(PRACTICAL)["cells"]]
    asked = {s.removeprefix("lt.check(")[:-1] for s in sources if s.startswith("lt.check(")}
    assert set(result.rows["ann"]) == {"student", "total", "note", *asked}
    assert [(row["total"], row["note"]) for row in result.rows.values()] == [("2", ""), ("0", "")]
    assert {row["out of"] for row in rows_of(result.out / "totals.csv")} == {str(len(asked))}


def test_an_exercise_that_the_practical_shares_with_a_lesson_counts_once(tmp_path):
    files = {"ann.ipynb": edited(PRACTICAL, {"def get_bit": [GET_BIT]})}
    result = grade(tmp_path, files, "--lessons", "6,practical")
    (row,) = rows_of(result.out / "totals.csv")
    assert (row["total"], int(row["out of"])) == ("1", len(result.rows["ann"]) - 3)


def test_a_lesson_with_no_exercises_is_refused(tmp_path):
    assert "lesson 00" in grade(tmp_path, {"ann.ipynb": GOOD}, "--lessons", 0, code=1).said


def test_an_answer_earns_its_mark_in_any_copy(tmp_path):
    files = {"ann/a.ipynb": BAD, "ann/a (1).ipynb": GOOD, "bo/a.ipynb": GOOD, "bo/a (1).ipynb": BAD}
    files |= {"cy/a.ipynb": BAD, "cy/a (1).ipynb": BAD}
    rows = grade(tmp_path, files).rows
    assert [row["lives"] for row in rows.values()] == ["1", "1", "0"]
    assert "a (1).ipynb was marked" in rows["ann"]["note"]


IMPORTING = notebook("from tools import lives", CHECK)


@pytest.mark.parametrize(
    "files",
    [
        {"a.ipynb-1.txt": GOOD},
        {"a.ipynb-12.json": GOOD},
        {"a-1.ipynb": IMPORTING, "tools-1.py": LIVES},
        {"a.ipynb": IMPORTING, "tools-2.py": LIVES},
        {"a.ipynb": IMPORTING, "tools (1).py": LIVES},
        {"a-1.ipynb": IMPORTING, "tools.py": WRONG, "tools-1.py": LIVES},
        {"a.ipynb": IMPORTING, "tools.py": LIVES, "tools-1.py": WRONG},
        {"a.ipynb": notebook("exec(open('part-1.txt').read())", CHECK), "part-1.txt": LIVES},
    ],
    ids=" ".join,
)
def test_a_file_that_canvas_has_renamed_still_counts(files, tmp_path):
    named = {f"leeann_120_{k}_{name}": text for k, (name, text) in enumerate(files.items(), 500)}
    assert grade(tmp_path, named, "--layout", "canvas").rows["leeann"]["lives"] == "1"


@pytest.mark.parametrize(
    "code, files, flagged",
    [
        ("from tools import lives", {"tools.py": LIVES}, ""),
        ("from tools import lives", {"tools-1.py": LIVES}, ""),
        ("from lib.tools import lives", {"lib/tools.py": LIVES}, ""),
        ("from tools import lives", {"tools.py": "from more import *", "more.py": LIVES}, ""),
        (f"open('data/rule.txt').close()\n{LIVES}", {"data/rule.txt": ""}, ""),
        ("%run tools.py", {"tools.py": LIVES}, ""),
        ("%run tools.ipynb", {"tools.ipynb": notebook(LIVES)}, ""),
        ("%run tools.ipynb", {"tools.ipynb": GOOD}, ""),
        (f"%run tools.ipynb\n{LIVES}", {"tools.ipynb": BAD}, ""),
        (f"{LIVES}  # see proof.txt\nproof = 1", {"proof.txt": "So."}, "proof.txt"),
        (f"{LIVES}\nprint('proof.pdf')", {"proof.pdf": ""}, "proof.pdf"),
        (LIVES, {"tools.py": "# 'tools.py'"}, "tools.py"),
    ],
)
@pytest.mark.parametrize("name", ["a.ipynb", "work.ipynb"])  # before and after its helper
def test_only_a_file_that_no_code_uses_is_flagged(code, files, flagged, name, tmp_path):
    own = {f"ann/{path}": text for path, text in (files | {name: notebook(code, CHECK)}).items()}
    row = grade(tmp_path, own | {"bo.ipynb": GOOD}).rows["ann"]
    assert row["lives"] == "1"
    assert row["note"] == (flagged and f"Also handed in, and not marked: {flagged}.")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_notebook_is_read_in_any_encoding(encoding):
    text = json.dumps(json.loads(notebook(f"# Zoë\n{LIVES}")), ensure_ascii=False)
    (cell,) = notebooks.read("a.ipynb", text.encode(encoding)).cells
    assert cell.source.endswith(LIVES) and ("Zoë" in cell.source or encoding == "cp1252")
