"""Lesson 04: one saved row."""

import inspect
from collections.abc import Iterator
from functools import partial

import numpy as np

from lifeteach import fast, life
from lifeteach.board import Board, Cell, new_board
from lifeteach.faulty import late_step
from lifeteach.life import lives
from lifeteach.patterns import parse
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import DIAGNOSES, mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.cases import boards, each_board, is_roomy, soup
from lifeteach_tools.course.diagnosis import storage
from lifeteach_tools.course.diagnosis.automaton import Automaton, board_with
from lifeteach_tools.course.diagnosis.diagnosis import diagnose, measure_as
from lifeteach_tools.course.diagnosis.weights import Numbers
from lifeteach_tools.course.exercises.exposing import exposes
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.running.values import Arguments

NEEDED = "4.1 What do we still need?"
LIFE = Automaton(rule=lives)
# The mistakes that a wrong running sum can cause, and None for a failure that has no name.
OF_THE_SUMS = {
    None,
    "sum-not-reset",
    "counts-twice",
    "counts-far-cells",
    "misses-neighbours",
    "window-too-small",
    "skips-edge",
}


def arrays() -> Iterator[Arguments]:
    """Yield ones, counting numbers and their cubes, and then any integers at all."""
    for n in range(1, 9):
        yield from ((np.arange(1, n + 1, dtype=np.int64) ** power,) for power in (0, 1, 3))
    for n in [*range(1, 13), 1030]:
        yield (np.random.RandomState(n).randint(-9, 10, n).astype(np.int64),)
    yield (np.array([2**60 + 1, 0, 0, -3, -(2**60), 5], np.int64),)  # a float would round these


@exercise(
    4,
    "When you reach entry `k`, which of the three old values has already been overwritten?",
    "Copy an entry's old value into a variable before you overwrite it, for the next turn to use.",
    cases=arrays,
    writes="values",
    then=partial(storage.grows_with_length, arguments=lambda n: (np.ones(n, np.int64),)),
)
def add_neighbours(values: Numbers) -> None:
    """Add to each entry the old values of the entries on either side of it, in place."""
    previous = 0
    for k in range(len(values)):
        following = values[k + 1] if k + 1 < len(values) else 0
        current = values[k]
        values[k] = previous + current + following
        previous = current


def columns() -> Iterator[Arguments]:
    """Yield cases in which `above` is alive only in column j, and then dead only there."""
    for board in [b for b in boards() if b.size <= 6] + [soup(4, 7), soup(7, 4)]:
        for i, j in np.ndindex(board.shape):
            one = np.arange(len(board[0])) == j
            rows = [one, ~one] if i else [np.zeros_like(one)]  # in row 0, `above` is always dead
            yield from ((board, above, i, j) for above in rows)


exercise(
    4,
    "There are three terms. One of them does not come from the board, and one may not exist.",
    "Turn each boolean into an `int` before you add it.",
    cases=columns,
    shrinks=False,
)(life.column_sum)

exercise(
    4,
    "Keep the sums of three columns: `left`, `middle` and `right`. At the start of a row, "
    "`left` is 0 and `middle` is the sum of column 0.",
    "For each cell, find `right` and the count. Then save the cell, overwrite it, and slide the "
    "sums along, in that order.",
    "The three sums include the cell itself, and there is no column after the last.",
    cases=each_board,
    writes="board",
    then=storage.one_row_only,
    banned=[fast.run],
)(life.step_in_place)


@exercise(
    4,
    "Watch `above` in the stepper. What does `late_step` put there, and when is that next read?",
    "You need a cell that changes, and a cell in the next row that lives or dies because of it.",
    judge=exposes(late_step, most_cells=4),
)
def expose_late_step() -> Board:
    """Return a board of at most four cells that `late_step` gets wrong."""
    return parse("O/O/O")


@exercise(
    4,
    "The last row needs old row 0, long after it was overwritten. What else must you keep?",
    "Work a row at a time, from copies of the old rows above, here and below.",
    cases=lambda: (case for case in each_board() if min(case[0].shape) >= 3 and case[0].size < 400),
    writes="board",
    then=storage.grows_with_area,
    shrinks=False,
)
def step_on_torus(board: Board) -> None:
    """Advance a board whose opposite edges are joined, keeping only a few rows."""
    height, width = board.shape
    first, above = board[0].copy(), board[-1].copy()
    for i in range(height):
        here = board[i].copy()
        below = board[i + 1] if i + 1 < height else first
        sums = above.astype(int) + here + below
        for j in range(width):
            neighbours = sums[j - 1] + sums[j] + sums[(j + 1) % width] - here[j]
            board[i][j] = lives(here[j], neighbours)
        above = here


@mistake("add_neighbours", NEEDED, shows=is_roomy)
def mixed_generations(evidence: Evidence) -> bool:
    """Each entry is being added to the new value beside it, not the old one. By the time that you
    read or save that value, it has already been overwritten."""
    # The middle entry and both of its neighbours are 0, so only a new value can change it.
    trial = evidence.run((np.array([1, 10, 0, 0, 0, 100, 1000], np.int64),))
    trace = evidence.trace(*trial.args)
    return bool(trial.error is None and trial.got[3] and trace and trace.stale)


@mistake("column_sum", "4.2 Three running sums", name="mixed-generations")
def reads_row_above(evidence: Evidence) -> bool:
    """You read row i - 1 from the board, where it has already been overwritten. Its old values
    are kept in `above`."""
    dead = new_board(4, 3)
    one_above = board_with(dead.shape, [(1, 1)])
    if not evidence.run((dead, dead[0], 2, 1)).gave(0):
        return False
    return evidence.run((one_above, dead[0], 2, 1)).gave(1)


def one_column(board: Board, i: int, j: int) -> Arguments:
    """Make a probe into arguments: move row i - 1 into `above`, and leave dead cells behind."""
    above = board[i - 1].copy() if i else np.zeros_like(board[0])
    board[max(i - 1, 0) : i] = False
    return board, above, i, j


def in_column(cell: Cell, at: Cell) -> str:
    return f"`above[{cell[1]}]`" if cell[0] == at[0] - 1 else str(cell)


def with_first_wrong_value(evidence: Evidence) -> Fault | None:
    """Where a running sum may be to blame, say which of the student's variables is first wrong."""
    # Imported here because it is slow, and a correct answer does not need it.
    from lifeteach_tools.course.invariant.analysis import StepAnalysis

    fault = diagnose(evidence, LIFE) or Fault()
    trial = fault.trial or evidence.smallest
    if fault.mistake not in OF_THE_SUMS or trial.error or trial.args[0].size > 100:
        return fault
    if inspect.isfunction(evidence.function):
        analysis = StepAnalysis(evidence.limits, evidence.function, trial.args[0])
        if (wrong := analysis.first_wrong_value()) and wrong.variable:
            fault.text = f"{fault.text}\n{wrong.text}".strip()
            fault.stepper_at = "wrong"
    return fault


IN_A_ROW = Automaton(
    ((0, -1), (0, 0), (0, 1)),
    arguments=lambda row: (row[0].astype(np.int64),),
    entry=lambda cell, _: f"`values[{cell[1]}]`",
)
measure_as("add_neighbours", IN_A_ROW)
measure_as(
    "column_sum", Automaton(((-1, 0), (0, 0), (1, 0)), arguments=one_column, entry=in_column)
)
# `provable_step` is 5F. `measure_as` declares the names, and the next line adds to its diagnosis.
measure_as("step_in_place provable_step", LIFE)
DIAGNOSES["step_in_place"] = DIAGNOSES["provable_step"] = with_first_wrong_value
measure_as("step_on_torus", Automaton(rule=lives, wraps=True))
