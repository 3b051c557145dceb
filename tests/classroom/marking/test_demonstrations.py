"""Our own untouched cells are skipped, unless the student's code needs them."""

import re
from unittest.mock import MagicMock

import pytest
from released.archives import files_of
from support import STUDENT
from support.classes import old_lesson

from lifeteach_tools.classroom.marking.collecting import notebooks
from lifeteach_tools.classroom.marking.executing import cells, dataflow


@pytest.mark.parametrize(
    "theirs, run",
    [
        ("def f(board): return board", []),
        ("board = np.ones(3)\nprint(board)", ["import numpy as np"]),
        ("for i in range(3): print(i)", []),
        ("def f(): return new", ["import numpy as np", "new = np.ones(2)", "step(board, new)",
                                 "board = 1", "from x import step"]),
        ("print(i)", ["i = len('slow')"]),
        ("for _ in range(3): print(_)", []),
    ],
)  # fmt: skip
def test_a_demonstration_runs_only_when_it_is_needed(theirs, run):
    ours = ["import numpy as np", "from x import step", "board = 1", "new = np.ones(2)"]
    ours += ["step(board, new)", "i = len('slow')", "print(np.ones(3))"]
    book = [cells.CodeCell(k, source, source in ours) for k, source in enumerate([*ours, theirs])]
    cells.compile_cells(book)
    assert {cell.source for cell in dataflow.needed(book)} == {*run, theirs}


@pytest.mark.parametrize("lesson", ["student/01", "student/02"])
def test_a_student_sees_each_variable_as_if_every_demonstration_had_run(lesson):
    def value(book, name):
        scope = {"draw": MagicMock(), "explore": MagicMock()}
        for statement in (s for cell in book for s in cell.statements):
            if not re.search(r"lifeteach\.display|lt\.show", statement.text):
                exec(statement.code, scope)
        return None if callable(scope.get(name)) else repr(scope.get(name))

    code = notebooks.read(lesson, old_lesson(lesson)).code
    ours = [cells.CodeCell(0, cell.source, True) for cell in code if cell.is_demonstration]
    cells.compile_cells(ours)
    for end in range(2, len(ours), 3):
        for name in {name for cell in ours[1:end] for s in cell.statements for name in s.binds}:
            cells.compile_cells(theirs := [cells.CodeCell(1, f"lambda: {name}", False)])
            assert value(dataflow.needed(ours[:end] + theirs), name) == value(ours[:end], name), (
                name
            )


def test_the_present_lessons_demonstrations_are_known():
    for path in STUDENT:
        book = notebooks.read(path.name, path.read_bytes().replace(b'\\n"', b' \\r\\n"'))
        assert book.is_untouched and book.code[0].is_demonstration


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
def test_every_cell_of_an_earlier_release_is_known(release):
    for name, data in files_of(f"release-{release}", ("student/", "worked/")).items():
        for cell in notebooks.read(name, data).cells:
            assert notebooks.signature(cell.source) in notebooks.released_signatures(), name
