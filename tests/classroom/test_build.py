"""`lifeteach build` on small notebooks, tidy and not."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lifeteach_tools.classroom import build as building
from lifeteach_tools.classroom.build import build
from lifeteach_tools.classroom.editions import drift, student_edition, worked_edition
from lifeteach_tools.classroom.stored import UNWRITTEN

ANSWER = "def locate(j):\n    ### BEGIN SOLUTION\n    return j >> 5, j & 31\n    ### END SOLUTION"


def notebook(*cells):
    return new_notebook(cells=[new_code_cell(c) if isinstance(c, str) else c for c in cells])


def course(folder, *cells):
    (folder / "solutions").mkdir()
    nbformat.write(notebook(*cells), folder / "solutions/01.ipynb")
    return folder / "solutions/01.ipynb", folder / "01.ipynb"


@pytest.fixture
def no_kernel(monkeypatch):
    """Stand in for the kernel. Each cell prints the next of these texts, or calls it."""
    texts = []

    def execute(book):
        for count, cell in enumerate(building.code_cells(book), 1):
            text = texts.pop(0)
            text = str(text()) if callable(text) else text
            cell.outputs = [nbformat.v4.new_output("stream", text=text)]
            cell.execution_count = count

    monkeypatch.setattr(building, "execute", execute)
    return texts


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("which", [0, 1])
def test_a_notebook_that_is_saved_during_the_build_is_kept(tmp_path, no_kernel, which, force):
    paths = course(tmp_path, "1")
    before = paths[0].read_bytes()
    no_kernel += ["", lambda: paths[which].write_text("my edit")]
    with pytest.raises(ValueError, match="01.ipynb was changed while"):
        build(tmp_path, [], force=force)
    assert paths[which].read_text() == "my edit"
    assert paths[0].read_bytes() == before if which else not paths[1].exists()


def test_stored_figures_come_from_one_run(tmp_path, no_kernel):
    worked, _ = course(tmp_path, "1", "2")

    def stored_after(*texts):
        no_kernel.extend(texts * 2)
        build(tmp_path, [])
        return [cell.outputs[0].text for cell in nbformat.read(worked, 4).cells]

    assert stored_after("1 ms", "2 ms") == ["1 ms", "2 ms"]
    assert stored_after("3 ms", "4 ms") == ["1 ms", "2 ms"]
    assert stored_after("5 ms", "now 6 ms") == ["5 ms", "now 6 ms"]


@pytest.mark.parametrize("text", ["{}", "", "[]", "<<<<<<< HEAD", '{"nbformat": 4, "cells": 3}'])
@pytest.mark.parametrize("which", [0, 1])
def test_a_damaged_notebook_is_named_and_left(tmp_path, text, which):
    path = course(tmp_path, "1")[which]
    path.write_text(text)
    with pytest.raises(ValueError) as error:
        build(tmp_path, [])
    assert str(error.value).startswith(f"{path} cannot be read") and path.read_text() == text


@pytest.mark.parametrize(
    "source, words", [("import os; os._exit(1)", "Python died"), ("1 / 0", "raised ZeroDivision")]
)
def test_a_run_that_fails_is_a_sentence(tmp_path, source, words):
    _, student = course(tmp_path, source)
    with pytest.raises(ValueError, match=f"01.ipynb: .*{words}") as error:
        build(tmp_path, [])
    assert "Traceback" not in str(error.value) and not student.exists()


def test_magic_may_stand_beside_a_def():
    assert not list(drift(notebook("def f(): pass\n%time f()\n!ls\nx = %timeit -o f()")))
    with pytest.raises(ValueError, match="not Python"):
        list(drift(notebook("\ndef f(:")))


def test_shown_code_must_not_drift():
    assert "differs" in next(drift(notebook("def hasty_population(words): return 0")))


@pytest.mark.parametrize(
    "cell",
    [
        ANSWER.replace("END SOLUTION", "END"),
        ANSWER.replace("### BEGIN", "# BEGIN"),
        new_markdown_cell("<!-- BEGIN SOLUTION -->Because."),
    ],
)
def test_a_slip_in_the_markers_never_hands_out_the_answer(cell):
    with pytest.raises(ValueError, match="markers"):
        student_edition(worked_edition(notebook(cell)))


def test_slides_predictions_and_written_answers():
    slide = {"slideshow": {"slide_type": "slide"}}
    written = "**Your answer to 5C** (5 marks)\n\n<!-- BEGIN SOLUTION -->Why.<!-- END SOLUTION -->"
    worked = worked_edition(
        notebook(
            new_markdown_cell("**Predict.** What?", metadata={**slide, "collapsed": True}),
            "1",
            "2",
            new_code_cell("3", metadata={"tags": ["folded"]}),
            new_markdown_cell(written),
        )
    )
    student = student_edition(worked)
    assert worked_edition(worked) == worked and worked.cells[4].metadata.nbgrader.points == 5
    for book in (worked, student):
        assert book.cells[0].metadata == slide and book.cells[4].metadata.lifeteach.written == "5C"
        assert ["jupyter" in cell.metadata for cell in book.cells[1:4]] == [True, False, True]
    assert student.cells[4].source.endswith(UNWRITTEN) and "Why" not in str(student)
