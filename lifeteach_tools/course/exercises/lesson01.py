"""Lesson 01: allocating the board."""

import numpy as np

from lifeteach import board as boards
from lifeteach.board import Board, cells_of
from lifeteach_tools.checker import method
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import IN_LESSONS, as_grid, not_a_board, same_value
from lifeteach_tools.course.cases import SMALL, TINY, is_roomy, soup
from lifeteach_tools.course.diagnosis.sharing import any_overlap, overlap, rows_of, share_rows
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.describe import kind_of
from lifeteach_tools.running.values import Arguments

ALL = "new_board list_board snapshot with_border"
ALLOCATING = "1.1 A million cells, no loop"


def sizes() -> list[Arguments]:
    return [*TINY, *SMALL, (30, 30), (1000, 1000)]


def some_boards() -> list[Arguments]:
    return [(soup(*shape, density),) for shape in TINY + SMALL for density in (0.5, 1)]


def dirty_the_memory(height: int, width: int) -> None:
    """NumPy reuses small blocks, so leave some that are full of True, to catch `np.empty`."""
    [np.ones((height, width), dtype=bool) for _ in range(8)]


def is_aliased(trial: Trial) -> bool:
    return any_overlap(rows_of(trial.got))


def require_a_new_board(evidence: Evidence) -> Fault | None:
    """Complain if two calls give the same board, as when it is kept in a global variable."""
    first = evidence.again(evidence.trials[5])
    second = evidence.again(first)
    if first.failed or second.failed or share_rows(first.got, second.got):
        return Fault("Two calls gave the same board. Every call must make a new one.")
    return None


def require_a_new_array(evidence: Evidence) -> Fault | None:
    """A loop earns only a remark, since the board that it makes is correct."""
    if method.loops(evidence, 3, 4):
        evidence.also.append("It uses a loop, though, and one call to NumPy would do.")
    return require_a_new_board(evidence)


def require_lists(trial: Trial) -> Fault | None:
    if not isinstance(trial.got, list):  # an array cannot have the fault that is to be mended
        return Fault(f"The result must be a list of lists, not {kind_of(trial.got)}.")
    return not_a_board(trial.got) or IN_LESSONS.compare(trial)


def require_own_rows(evidence: Evidence) -> Fault | None:
    if any(map(is_aliased, evidence.trials)):
        return Fault("The top and bottom rows of your result are one and the same.", "aliased-rows")
    return require_a_new_board(evidence)


def require_a_copy(trial: Trial) -> Fault | None:
    fault = same_value(trial)
    if not fault and share_rows(trial.got, trial.after[0]):
        return Fault("Your result shares its cells with the board.")
    return fault


exercise(
    1,
    "One NumPy function makes an array full of zeros. What does a zero mean for a boolean?",
    "The shape is one argument: a pair in brackets, with the number of rows first.",
    "The cells are floats unless you give their type, with `dtype=`.",
    cases=sizes,
    before=dirty_the_memory,
    then=require_a_new_array,
)(boards.new_board)


@exercise(
    1,
    "How many times does the faulty code make a row?",
    "The expression that makes a row has to run once for every row: in a loop or a comprehension.",
    cases=lambda: sizes()[:-1],
    judge=require_lists,
    then=require_a_new_board,
)
def list_board(height: int, width: int) -> list[list[bool]]:
    """Return an all-dead board as a list of separate lists."""
    return [[False] * width for _ in range(height)]


@exercise(
    1,
    "A slice of a NumPy array is a view. Which block of memory does `board[:]` look at?",
    "Either make a new board and assign the cells to a slice of it, or look up an array's `copy`.",
    cases=some_boards,
    judge=require_a_copy,
    then=require_a_new_board,
)
def snapshot(board: Board) -> Board:
    """Return a board with the same cells, which later changes to `board` do not affect."""
    return board.copy()


@exercise(
    1,
    "Start with a dead board. How many more rows and columns does it need?",
    "Assigning to a slice, `bigger[a:b, c:d] = ...`, copies values into that part of the block.",
    "A slice stops just before its second number. If yours starts at 1, where must it stop?",
    cases=some_boards,
    before=lambda board: dirty_the_memory(*np.add(board.shape, 2)),
    then=require_own_rows,
)
def with_border(board: Board) -> Board:
    """Return a new board: `board` with a ring of dead cells round it."""
    height, width = board.shape
    bigger = np.zeros((height + 2, width + 2), dtype=bool)
    bigger[1:-1, 1:-1] = board
    return bigger


@mistake("new_board", ALLOCATING)
def sizes_as_cells(evidence: Evidence) -> bool:
    """Your array holds the two sizes as its entries, when they should give its shape. `np.array`
    only copies the values that it is given, so you need a function that takes a shape."""

    def holds_the_sizes(trial: Trial) -> bool:
        entries = trial.got.ravel() if isinstance(trial.got, np.ndarray) else trial.got
        as_booleans = True, True
        return any(same(entries, each) for each in (trial.args, trial.args[::-1], as_booleans))

    return all(map(holds_the_sizes, evidence.trials[: len(TINY)]))


@mistake("new_board with_border", ALLOCATING)
def not_a_dtype(evidence: Evidence) -> bool:
    """`dtype` is the type of the cells, and not the value that they start with. The type of True
    and False is called `bool`, with no quotes."""
    # These are NumPy's words. It says the same of a width that is given as the second argument.
    values = (f"'{value}' as a data type" for value in (False, True, 0))
    return evidence.raised(TypeError, *values, "not understood")


@mistake(f"{ALL} evolve", ALLOCATING)
def not_boolean(evidence: Evidence) -> bool:
    """Your cells are numbers, not booleans. They may look the same, but each takes up to eight
    times the memory and can hold values that mean neither alive nor dead."""
    cells = as_grid(evidence.smallest.got)
    return bool(cells.size and cells.dtype != bool)


def show_a_write(trial: Trial, array: str, written: int, changed: list[int]) -> str:
    """Draw a result before and after a write to column 0 of one row, and return the write.

    `array` is the name that is written through, and `changed` are the rows that it wrongly changes.
    """
    before = as_grid(trial.got).astype(bool)
    value = not before[written, 0]
    after = before.copy()
    after[[written, *changed], 0] = value
    write = f"{array}[{written}][0] = {value}"
    marks = {"focus": [(written, 0)], "wrong": [(row, 0) for row in changed]}
    trial.panels = [Panel("Your result, before", before), Panel(f"After {write}", after, marks)]
    return write


def first_with_room(trials: list[Trial]) -> Trial:
    """Prefer a result of at least 3 x 3, where a write can be seen to spread."""
    return next((trial for trial in trials if min(as_grid(trial.got).shape) >= 3), trials[0])


@mistake(ALL, "1.2 Lists of lists")
def aliased_rows(evidence: Evidence) -> Fault | None:
    """Your board has one row, which it refers to several times. It looks correct until you write
    to a cell, and then that cell changes in every row."""
    aliased = [
        trial for trial in evidence.failures if is_aliased(trial) and as_grid(trial.got).size
    ]
    if not aliased:
        return None
    trial = first_with_room(aliased)
    rows = rows_of(trial.got)
    groups = ([k for k, other in enumerate(rows) if overlap(row, other)] for row in rows)
    written, *twins = next(group for group in groups if len(group) > 1)
    write = show_a_write(trial, "result", written, twins)
    trial.fault = Fault("A write to one row changes another.")
    call = f"{evidence.exercise.name}({', '.join(map(IN_LESSONS.literal, trial.args))})"
    return Fault(example=f"result = {call}; {write}; result", trial=trial)


@mistake("new_board list_board", ALLOCATING)
def not_dead(evidence: Evidence) -> bool:
    """Your new board already has live cells. Either it is filled with the wrong value, or it is not
    filled at all and shows whatever was in that memory before."""
    return bool(as_grid(evidence.smallest.got).any())


@mistake(ALL, ALLOCATING)
def rows_columns_swapped(evidence: Evidence) -> bool:
    """Your board has its height and width the wrong way round. The height is the number of rows,
    and rows always come first."""
    return all(trial.gave(np.transpose(trial.expected)) for trial in evidence.trials)


@mistake("snapshot", "1.3 One block, many views")
def shares_storage(evidence: Evidence) -> Fault | None:
    """Your result is the same block of memory under another name, or a view of it. A later change
    to the board will show in it too."""
    sharing = [
        trial
        for trial in evidence.failures
        if trial.gave(trial.expected) and share_rows(trial.got, trial.after[0])
    ]
    if not sharing:
        return None
    trial = first_with_room(sharing)
    write = show_a_write(trial, "board", 0, [0])
    board = IN_LESSONS.literal(trial.args[0])
    return Fault(example=f"board = {board}; kept = snapshot(board); {write}; kept", trial=trial)


@mistake("with_border", "1.3 One block, many views")
def wrong_border(evidence: Evidence) -> Fault | None:
    """The dead ring has to be one cell thick on all four sides. So the result has two more rows and
    two more columns than the board, and the board goes in the middle."""
    trial = evidence.run((np.ones((3, 4), bool),))
    result = as_grid(trial.got)
    if not trial.failed or not result.size:
        return None
    live = cells_of(result)
    if not live:
        return Fault("You never copy the board's cells into your result.", trial=trial)
    if trial.gave(np.ones((5, 6), bool)):
        return Fault("Your ring is alive.", trial=trial)
    top, left = live[0]
    if len(live) != 12 or live[-1] != (top + 2, left + 3):  # the board is not there in one piece
        return Fault(trial=trial) if result.shape != (5, 6) else None
    height, width = result.shape
    sides = f"top {top}, bottom {height - 3 - top}, left {left}, right {width - 4 - left}"
    return Fault(f"The sides of your ring are this thick: {sides}.", trial=trial)


@mistake("new_board with_border", named=False)
def shape_is_one_argument(evidence: Evidence) -> bool:
    """The shape is one argument, so the two sizes need their own pair of brackets."""
    return evidence.raised(TypeError, "as a data type", "multiple values", "by name")


@mistake("with_border count_all", named=False)
def slice_of_another_size(evidence: Evidence) -> Fault | None:
    """Two arrays that should match have different shapes, so check how large you make each. A slice
    stops just before its second number: `1:height` holds only `height - 1` rows."""
    # NumPy stretches a side of 1 to fit any slice, even an empty one, so a thin board hides this.
    trial = evidence.clearest(lambda trial: is_roomy(trial) and "broadcast" in str(trial.error))
    return Fault(trial=trial) if trial else None
