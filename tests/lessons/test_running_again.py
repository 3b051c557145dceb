"""A student may go back and run any demonstration again, even after Run All."""

import ast
import contextlib
import io
import linecache

import nbformat
import pytest
from support import STUDENT, sample

from lifeteach import measure
from lifeteach_tools.classroom.stored import steady


def demonstrations(path):
    """Return the source of each code cell, apart from the checks and those whose output varies."""
    return [
        cell.source
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code"
        and not cell.source.startswith("lt.check(")
        and "nbval-ignore-output" not in cell.metadata.get("tags", [])
    ]


def run(source, names):
    """Run a cell. Return what it prints and the text of its last value, without any timings."""
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = (len(source), None, f"{source}\n".splitlines(True), file)
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(tree, file, "exec"), names)
        if last:
            print(repr(eval(compile(ast.Expression(last.value), file, "eval"), names)))
    return steady(printed.getvalue())


def cells_that_change(cells):
    """Run all the cells, and return those that say something else when they are run again.

    The second pass goes backwards, since going forwards would set everything up afresh.
    """
    names = {"__name__": "__main__"}
    first = {source: run(source, names) for source in cells}
    return [source for source in reversed(cells) if run(source, names) != first[source]]


def test_a_reused_name_is_noticed():
    assert cells_that_change(["board = [1]", "len(board)", "board = []"]) == ["len(board)"]


def test_a_value_that_a_later_cell_changes_is_noticed():
    assert cells_that_change(["board = [1]", "len(board)", "board.append(2)"]) == ["len(board)"]


@pytest.mark.parametrize("path", sample(STUDENT, 3), ids=lambda path: path.stem)
def test_every_demonstration_says_the_same_after_run_all(path, monkeypatch):
    for measurement in ("seconds", "peak_bytes"):  # these are slow, and never the same twice
        monkeypatch.setattr(measure, measurement, lambda *arguments, **options: 1)
    assert cells_that_change(demonstrations(path)) == []
