"""Lesson 01: allocating the board."""

from itertools import combinations, product
from typing import Any

import numpy as np

from lifeteach import board as boards
from lifeteach.board import Board
from lifeteach_tools.checker import method
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import as_grid, compare, exercise, literal, not_a_board
from lifeteach_tools.course.cases import SMALL, TINY, is_roomy, soup
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import Arguments, kind_of

ALL = "new_board list_board snapshot with_border"


def sizes() -> list[Arguments]:
    return [*TINY, *SMALL, (30, 30), (1000, 1000)]


def some_boards() -> list[Arguments]:
    return [(soup(*shape, density),) for shape in TINY + SMALL for density in (0.5, 1)]


def dirty_the_memory(*args: Any) -> None:
    """NumPy reuses small blocks, so leave some full of True for np.empty to be caught with."""
    height, width = np.add(args[0].shape, 2) if isinstance(args[0], np.ndarray) else args
    [np.ones((height, width), dtype=bool) for _ in range(8)]


def rows_of(board: Any) -> list[Any]:
    """Return the first rows of a result, if they are rows that could be written to."""
    rows = list(board[:12]) if isinstance(board, list) or getattr(board, "ndim", 0) == 2 else []
    return [row for row in rows if isinstance(row, list | np.ndarray) and np.size(row[:1])]


def one_row(one: Any, other: Any) -> bool:
    arrays = isinstance(one, np.ndarray) and isinstance(other, np.ndarray)
    return bool(np.shares_memory(one, other)) if arrays else one is other


def shares(one: Any, other: Any) -> bool:
    return any(one_row(*pair) for pair in product(rows_of(one), rows_of(other)))


def is_aliased(trial: Trial) -> bool:
    return any(one_row(*pair) for pair in combinations(rows_of(trial.got), 2))


def new_every_time(evidence: Evidence) -> Fault | None:
    first, second = (evidence.again(evidence.trials[5]) for _ in range(2))
    if first.failed or second.failed or shares(first.got, second.got):
        return Fault("Two calls gave the same board. Every call must make a new one.")
    return None


def new_with_no_loop(evidence: Evidence) -> Fault | None:
    if method.loops(evidence, 3, 4):
        evidence.also.append("It uses a loop, though, and one call to NumPy would do.")
    return new_every_time(evidence)


def is_lists(trial: Trial) -> Fault | None:
    if not isinstance(trial.got, list):  # an array cannot have the fault that is to be mended
        return Fault(f"The result must be a list of lists, not {kind_of(trial.got)}.")
    return not_a_board(trial.got) or compare(trial)


def has_own_rows(evidence: Evidence) -> Fault | None:
    if any(map(is_aliased, evidence.trials)):
        return Fault("Its top and bottom rows are one and the same.", "aliased-rows")
    return new_every_time(evidence)


def is_separate(trial: Trial) -> Fault | None:
    fault, trial.remark = compare(trial), ""  # any kind of board will do
    if not fault and shares(trial.got, trial.after[0]):
        return Fault("Your result shares its cells with the board.")
    return fault


exercise(
    1,
    "One NumPy function makes an array full of zeros. What does a zero mean for a boolean?",
    "The shape is one argument, a pair in brackets with the number of rows first.",
    "Unless you give a `dtype`, you get floats.",
    cases=sizes,
    before=dirty_the_memory,
    then=new_with_no_loop,
)(boards.new_board)


@exercise(
    1,
    "How many times does the faulty code make a row?",
    "The expression that makes a row has to run once for every row: in a loop or a comprehension.",
    cases=lambda: sizes()[:-1],
    judge=is_lists,
    then=new_every_time,
)
def list_board(height: int, width: int) -> list[list[bool]]:
    """Return an all-dead board as a list of separate lists."""
    return [[False] * width for _ in range(height)]


@exercise(
    1,
    "A slice of a NumPy array is a view. Which block of memory does `board[:]` look at?",
    "Either make a new board and assign the cells to a slice of it, or look up an array's `copy`.",
    cases=some_boards,
    judge=is_separate,
    then=new_every_time,
)
def snapshot(board: Board) -> Board:
    """Return a board with the same cells, which later changes to `board` do not affect."""
    return board.copy()


@exercise(
    1,
    "Start with a dead board. How many more rows and columns does it need?",
    "Assigning to a slice, `bigger[a:b, c:d] = ...`, copies values into that part of the block.",
    "A slice stops just before its second number. Where must one from 1 stop, to hold every row?",
    cases=some_boards,
    before=dirty_the_memory,
    then=has_own_rows,
)
def with_border(board: Board) -> Board:
    """Return a new board: `board` with a ring of dead cells round it."""
    height, width = board.shape
    bigger = np.zeros((height + 2, width + 2), dtype=bool)
    bigger[1:-1, 1:-1] = board
    return bigger


@mistake(f"{ALL} evolve", "1.1 A million cells, no loop")
def not_boolean(evidence: Evidence) -> bool:
    """Your cells are numbers, not booleans. They may look the same, but each takes up to eight
    times the memory and can hold values that mean neither alive nor dead."""
    cells = as_grid(evidence.smallest.got)
    return cells is not None and cells.dtype != bool


@mistake(ALL, "1.2 Lists of lists")
def aliased_rows(evidence: Evidence) -> Fault | None:
    """Your board has one row, referred to several times. It looks right until you write to a
    cell, and then that cell changes in every row."""
    aliased = [t for t in evidence.failures if is_aliased(t) and as_grid(t.got) is not None]
    if not aliased:
        return None
    trial = next((t for t in aliased if min(as_grid(t.got).shape) >= 3), aliased[0])
    rows = rows_of(trial.got)
    twins = ([k for k, other in enumerate(rows) if one_row(row, other)] for row in rows)
    row, *others = next(group for group in twins if len(group) > 1)
    before = as_grid(trial.got).astype(bool)
    after = before.copy()
    after[[row, *others], 0] = value = not before[row, 0]
    write = f"result[{row}][0] = {value}"
    marks = {"focus": [(row, 0)], "wrong": [(other, 0) for other in others]}
    trial.panels = [Panel("Your result, before", before), Panel(f"After {write}", after, marks)]
    trial.fault = Fault("A write to one row changes another.")
    call = f"{evidence.exercise.name}({', '.join(map(literal, trial.args))})"
    return Fault("", example=f"result = {call}; {write}; result", trial=trial)


@mistake("new_board list_board", "1.1 A million cells, no loop")
def not_dead(evidence: Evidence) -> bool:
    """Your new board already has live cells. Either it is filled with the wrong value, or it is not
    filled at all and shows whatever was in that memory before."""
    cells = as_grid(evidence.smallest.got)
    return cells is not None and bool(cells.any())


@mistake(ALL, "1.1 A million cells, no loop")
def rows_columns_swapped(evidence: Evidence) -> bool:
    """Your board has its height and width the wrong way round. The height is the number of rows,
    and rows always come first."""
    return all(t.gave(np.transpose(t.expected)) for t in evidence.trials)


@mistake("snapshot", "1.3 One block, many views")
def shares_storage(evidence: Evidence) -> Fault | None:
    """Your result is the same block of memory under another name, or a view of it. A later change
    to the board will show in it too."""
    sharing = [t for t in evidence.failures if t.gave(t.expected) and shares(t.got, t.after[0])]
    if not sharing:
        return None
    trial = next((t for t in sharing if t.args[0].shape == (3, 3)), sharing[0])
    before, after = trial.args[0], trial.args[0].copy()
    after[0, 0] = value = not before[0, 0]
    write = f"board[0][0] = {value}"
    title, marks = f"After {write}", {"wrong": [(0, 0)]}
    trial.panels = [Panel("Your snapshot, before", before), Panel(title, after, marks)]
    line = f"board = {literal(before)}; kept = snapshot(board); {write}; kept"
    return Fault("", example=line, trial=trial)


@mistake("new_board with_border", named=False)
def shape_is_one_argument(evidence: Evidence) -> bool:
    """The shape is one argument, so the two sizes need their own pair of brackets."""
    return evidence.raised(TypeError, "as a data type", "multiple values", "by name")


@mistake("with_border count_all", named=False)
def slice_of_another_size(evidence: Evidence) -> Fault | None:
    """Two arrays that should match have different shapes. A slice stops just before its second
    number, so `1:height` holds only `height - 1` rows."""
    # NumPy stretches a side of 1 to fit any slice, even an empty one, so a thin board hides this.
    trial = evidence.clearest(lambda t: is_roomy(t) and "broadcast" in str(t.error))
    return Fault("", trial=trial) if trial else None
