"""What users stored with 1.1.0 still runs, opens and is marked."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from support import lifeteach, sample, slow

from released.archives import files_of, unpack
from released.test_marks import marks_in

RELEASE = "release-1.1.0"
LESSONS = sorted(files_of(RELEASE, "worked/"))  # test_marks.py runs the student edition too
HANDOUTS = ["importing/solutions/top.ipynb", "importing/top.ipynb"]
HANDOUTS += ["homework/solutions/rows.ipynb", "homework/rows.ipynb"]


def statuses(book):
    """List the exercise and the status that each check in a notebook shows."""
    outputs = [output for cell in book.cells for output in cell.get("outputs", [])]
    texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
    found = [re.match(r"(\w+): (passed|failed|not attempted)", text) for text in texts]
    return [match.groups() for match in found if match]


def executed(book, folder):
    return NotebookClient(book, timeout=300, resources={"metadata": {"path": folder}}).execute()


@pytest.mark.parametrize("name", sample(LESSONS[2:] + LESSONS[:2], 10) + sample(HANDOUTS, 4))
def test_a_stored_notebook_runs_and_its_checks_say_what_they_said(name, tmp_path):
    book = nbformat.reads(files_of(RELEASE, name)[name].decode(), 4)
    before = statuses(book)
    assert before and statuses(executed(book, tmp_path)) == before


def command(*words):
    run = lifeteach(*words)
    assert run.returncode == 0, run.stderr


def test_a_stored_homework_is_marked(tmp_path):
    folder = unpack(files_of(RELEASE, "homework/"), tmp_path) / "homework"
    options = ["--out", tmp_path / "marks", "--exercises", folder / "rows.py", "--timeout", 120]
    command("grade", folder / "solutions", *options)
    (marks,) = marks_in(tmp_path / "marks").values()
    assert marks["earned"] == {"pascal_row": 2, "distinct": 1, "shift_invariant": 3}


def test_a_marks_folder_is_marked_into_again_and_keeps_its_written_marks(tmp_path):
    unpack(files_of(RELEASE, ("handins/", "marks/")), tmp_path)
    out = tmp_path / "marks"
    before = marks_in(out)
    sheet = (out / "written-marks.csv").read_bytes()
    command("grade", tmp_path / "handins", "--out", out, "--timeout", 120)
    assert marks_in(out) == before
    assert before["ann"]["total"] > sum(before["ann"]["earned"].values())
    assert (out / "written-marks.csv").read_bytes() == sheet
    assert "Café comment" in (out / "students/ann.html").read_text(encoding="utf-8")


@slow
def test_an_exported_site_is_exported_into_again(tmp_path):
    old = files_of(RELEASE, "site/")
    site = unpack(old, tmp_path) / "site"
    command("export", site, "--lessons", "0,1")
    assert all((tmp_path / name).is_file() for name in old)
    assert "01_allocating_the_board.html" in (site / "index.html").read_text(encoding="utf-8")
