"""The route in docs/marking.md, with the real nbgrader."""

import csv
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
from support import WORKED, missing, slow

import lifeteach as lt


@slow
def test_release_and_autograde(tmp_path, monkeypatch):
    if not importlib.util.find_spec("nbgrader"):
        missing("nbgrader")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # for its alembic

    def nbgrader(*words):
        subprocess.run([sys.executable, "-m", "nbgrader", *words], cwd=tmp_path, check=True)

    for assignment, paths in [("week1", WORKED[1:2]), ("rest", WORKED[2:])]:
        (tmp_path / "source" / assignment).mkdir(parents=True)
        for path in paths:
            shutil.copy(path, tmp_path / "source" / assignment)
        nbgrader("generate_assignment", assignment)
    released = tmp_path / "release/week1" / WORKED[1].name
    book = nbformat.read(released, 4)
    assert not any("board.copy()" in c.source for c in book.cells if c.cell_type == "code")

    answers = {name: str(lt.solution(name)) for name in ("new_board", "with_border")}
    answers["snapshot"] = "def snapshot(board):\n    return board[:]"  # and list_board is blank
    for cell in book.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    (folder := tmp_path / "submitted/ann/week1").mkdir(parents=True)
    nbformat.write(book, folder / released.name)
    nbgrader("autograde", "week1")
    nbgrader("export")
    with (tmp_path / "grades.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["assignment"] == "week1")
    assert (row["score"], row["max_score"]) == ("2.0", "4.0")
