"""`lt.progress()`, on notebooks saved with real verdicts."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from support import define

import lifeteach as lt
from lifeteach_tools.classroom.handout import copy
from lifeteach_tools.classroom.progress import read_progress
from lifeteach_tools.classroom.stored import fingerprint

CORRECT = "def new_board(height, width):\n    return np.zeros((height, width), dtype=bool)"
WRONG = "def snapshot(board):\n    return board"
BLANK = "def locate(j):\n    raise NotImplementedError"


def shown(source, html):
    return new_code_cell(source, outputs=[new_output("display_data", {"text/html": html})])


def checked(answer, name):
    return shown(f"lt.check({name})", lt.check(define(answer, name))._repr_html_())


def save(name, *cells):
    nbformat.write(new_notebook(cells=list(cells)), name)


def hand_out(name, *cells):
    """Save a notebook as `lifeteach copy` leaves it, with nothing changed since its build."""
    notebook = new_notebook(cells=list(cells))
    notebook.metadata["lifeteach"] = {"edition": fingerprint(notebook)}
    nbformat.write(notebook, name)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_only_a_passed_check_of_the_students_own_answer_counts(tmp_path):
    demonstration = shown('lt.check(lt.step, "step")', checked(CORRECT, "new_board").source)
    never_run = new_code_cell("lt.check(with_border)")
    checks = [checked(CORRECT, "new_board"), checked(WRONG, "snapshot")]
    save("a.ipynb", *checks, demonstration, never_run, new_code_cell("%time 1"))
    notebook = read_progress(tmp_path / "a.ipynb")
    assert notebook.passed == {"1A"}
    assert notebook.to_do == ["1C", "1D"]
    assert not notebook.has_old_verdicts


def test_what_comes_next_is_in_the_notebook_that_was_worked_on_last():
    save("01.ipynb", checked(WRONG, "snapshot"))
    hand_out("06.ipynb", checked(BLANK, "locate"))
    assert "exercise 1C, in `01.ipynb`" in lt.progress()
    os.utime("01.ipynb", (0, 0))
    save("05.ipynb", checked(CORRECT, "new_board"))
    assert "exercise 6A, in `06.ipynb`" in lt.progress()


def test_an_earlier_versions_verdict_is_not_guessed_from_its_words(tmp_path):
    save("old.ipynb", shown("lt.check(new_board)", "<div><b>✓ new_board: passed</b></div>"))
    notebook = read_progress(tmp_path / "old.ipynb")
    assert notebook.has_old_verdicts and not notebook.passed
    assert "save `old.ipynb` again" in lt.progress()


def test_an_earlier_versions_lesson_that_was_never_touched_is_not_mentioned():
    hand_out("untouched.ipynb", shown("lt.check(snapshot)", "<div>○ not attempted</div>"))
    save("mine.ipynb", checked(WRONG, "snapshot"))
    assert "untouched.ipynb" not in lt.progress()


def test_a_fresh_copy_offers_the_practical_first_and_then_the_course():
    copy(Path())
    assert re.findall(r"`(\w+)\.ipynb`", lt.progress()) == ["practical", "01_allocating_the_board"]


def test_the_practical_leads_on_to_the_course_and_the_course_does_not_lead_back():
    hand_out("01.ipynb", checked(BLANK, "locate"))
    save("practical.ipynb", checked(CORRECT, "new_board"))
    assert "exercise 6A, in `01.ipynb`" in lt.progress()
    hand_out("practical.ipynb", checked(BLANK, "locate"))
    save("01.ipynb", checked(CORRECT, "new_board"))
    assert "practical" not in lt.progress()


@pytest.mark.parametrize("data", [b"", b"\xff{", b"[]", b'{"cells": [3]}', b'{"cells": [{}]}'])
def test_a_damaged_notebook_is_named_and_the_rest_are_counted(tmp_path, data):
    (tmp_path / "damaged.ipynb").write_bytes(data)
    save("whole.ipynb", checked(CORRECT, "new_board"))
    assert "`damaged.ipynb` cannot be read" in lt.progress()
    assert "| `whole.ipynb` | 1A |" in lt.progress()
