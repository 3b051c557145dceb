"""From the windows that were measured to the name of a mistake.

The middle's window is compared with the correct one, which shows the faults that are made at every
cell. Every other window is compared with the middle's, which shows the faults made at an edge.
"""

from typing import NamedTuple

import numpy as np

from lifeteach.board import Board, Cell
from lifeteach_tools.course.diagnosis.automaton import board_with
from lifeteach_tools.course.diagnosis.measuring import Measurement, Window

# When there are several findings, the one that comes first here is named. One cause can look like a
# later one from some cells: a board that wraps round looks like `negative-index` along its top.
BEFORE_THE_MIDDLE = (
    "mixed-generations",
    "sum-not-reset",
    "wraps-around",
    "negative-index",
    "empty-slice",
)
AFTER_THE_MIDDLE = (
    "counts-far-cells",
    "counts-twice",
    "counts-centre",
    "misses-neighbours",
    "skips-edge",
    "count-offset",
)


class Finding(NamedTuple):
    """A mistake that shows in the window of one cell."""

    mistake: str | None
    cell: Cell
    window: Window
    at_fault: Board  # marks the cells that are wrongly counted, or wrongly left out


def count_carried_on(measured: Measurement) -> Finding | None:
    """See whether the count for cell (0, 1) still holds the count for cell (0, 0)."""
    first = measured.correct((0, 0))
    second = 0, 1
    window = Window(first + measured.correct(second))
    if measured.one_cell_a_call or measured.idle[second] or not measured.predicts(window, second):
        return None
    return Finding("sum-not-reset", second, window, first > 0)


def count_transposed(measured: Measurement) -> Finding | None:
    """See whether the count for (i, j) is really the count for (j, i)."""
    cell = measured.cells[1]  # next to the middle, so that its row and column differ
    mirror = cell[::-1]
    if measured.shape[0] == 1 or measured.idle[cell]:
        return None
    window = Window(measured.correct(mirror))
    if measured.predicts(window, cell) or measured.predicts(window, cell, state_of=mirror):
        return Finding("rows-columns-swapped", cell, window, window.old != measured.correct(cell))
    return None


def window_fault(measured: Measurement, uses_slices: bool) -> Finding | None:
    """Return the one finding to report, out of those in the middle and at every other cell."""
    if not measured.middle_window:
        return None
    middle = fault_in_the_middle(measured, measured.middle_window)
    # A window that reaches too far, or is not understood, makes the edges look wrong as well.
    if middle and middle.mistake in ("mixed-generations", "counts-far-cells", None):
        return middle

    others = [fault_elsewhere(measured, cell, uses_slices) for cell in measured.cells[1:]]

    def first_of(*mistakes: str) -> Finding | None:
        ranked = (one for name in mistakes for one in others if one and one.mistake == name)
        return next(ranked, None)

    # On a torus, wrapping round one cell too soon also counts far cells, but this is its cause.
    wraps_too_soon = first_of("skips-edge") if measured.automaton.wraps else None
    return first_of(*BEFORE_THE_MIDDLE) or middle or wraps_too_soon or first_of(*AFTER_THE_MIDDLE)


def fault_in_the_middle(measured: Measurement, window: Window) -> Finding | None:
    """Compare the window that is far from any edge with the correct one."""
    yours = window.old
    correct = measured.correct(measured.middle)
    centre = board_with(measured.shape, [measured.middle]) & (correct == 0)
    around = np.where(centre, 0, yours)

    covered = (around > 0) | centre
    is_rectangle = covered.sum() == covered.any(axis=0).sum() * covered.any(axis=1).sum()
    is_smaller_square = is_rectangle and covered.sum() >= 4 and correct.sum() == 8
    # The number of dead neighbours is 8 less the number of live ones.
    counts_the_dead = window.start and (around == -correct).all()

    # Each row has a name, and the cells that show it. The first row with any such cell wins.
    # A name of None means that the window is drawn, but its cause is not known.
    table: list[tuple[str | None, Board]] = [
        ("mixed-generations", window.new != 0),
        ("counts-dead-cells" if counts_the_dead else None, around < 0),
        ("counts-far-cells", (around > 0) & (correct == 0)),
        ("counts-twice", (around != correct) & (around > correct).any()),
        ("window-too-small", (around < correct) & is_smaller_square),
        ("misses-neighbours", (yours != correct) & (not around.any())),  # all of them
        # A start of -1 with the centre counted is an attempt to take it away: `count-offset`.
        ("counts-centre", centre & (yours > 0) & (yours != -window.start)),
        ("misses-neighbours", around < correct),
    ]
    for mistake, at_fault in table:
        if at_fault.any():
            return Finding(mistake, measured.middle, window, at_fault)
    if window.start or yours[centre].any():
        return Finding("count-offset", measured.middle, window, centre & (yours != 0))
    return None


def fault_elsewhere(measured: Measurement, cell: Cell, uses_slices: bool) -> Finding | None:
    """Compare a cell's window with the middle's, so that a fault in both is not found again."""
    automaton = measured.automaton
    shape = measured.shape
    usual = measured.middle_window_at(cell)
    if measured.predicts(usual, cell):
        return None

    row, column = cell
    correct = measured.correct(cell)
    may_slice_from_minus_one = uses_slices and (column == 0 or (row == 0 and shape[0] > 1))
    if automaton.rule and measured.idle[cell]:
        # No window can be measured. A corner is idle as soon as it loses two of its neighbours, so
        # only the middle of an edge shows that its window is empty.
        if may_slice_from_minus_one and 0 in measured.offset_from_middle(cell):
            return Finding("empty-slice", cell, Window(np.zeros_like(correct)), correct > 0)
        return None
    window = measured.find_window(cell, usual)
    if not window:
        return None

    itself = board_with(shape, [cell])
    extra = window.both > usual.old
    lost = window.both < usual.old
    far = extra & (correct == 0) & ~itself
    if automaton.rule and (window.both[far] > 2).any():
        return None  # a cell that decides a fate by itself has been copied there, not counted

    # If the edges were joined, these would be neighbours. Index -1 joins only the top and the left.
    places = np.add(automaton.neighbours, cell)
    on_a_torus = board_with(shape, places % shape)
    past_the_end = board_with(shape, places[(places >= shape).any(axis=1)] % shape)
    wraps = far.any() and on_a_torus[far].all()
    wraps_forwards = past_the_end[far].any()

    # A sum that is not reset brings in the 3 x 3 square round the end of the row before.
    row_end = row - 1, measured.last[1]
    carried_in = (measured.correct(row_end) > 0) | board_with(shape, [row_end])
    starts_a_row = not measured.one_cell_a_call and column == 0 and row > 0
    loses_inner_cells = lost[measured.inner].any()

    # Each row has a name, a condition, and the cells that show it. The first row whose condition
    # holds and that has any such cell wins.
    table: list[tuple[str, object, Board]] = [
        ("mixed-generations", True, (window.new > 0) & (correct > 0)),
        ("sum-not-reset", starts_a_row and not wraps and carried_in[far].all(), far),
        ("wraps-around", wraps and wraps_forwards and not lost.any(), far),
        ("negative-index", wraps and not wraps_forwards, far),
        ("skips-edge", automaton.wraps and far.any() and not loses_inner_cells, lost),
        ("counts-far-cells", True, far),
        ("counts-centre", extra.sum() == 1 and not correct[cell], extra & itself),
        ("counts-twice", True, extra),
        ("empty-slice", loses_inner_cells and may_slice_from_minus_one, lost & (correct > 0)),
        ("misses-neighbours", loses_inner_cells or automaton.wraps, lost),
        ("skips-edge", True, lost),
    ]
    for mistake, holds, at_fault in table:
        if holds and at_fault.any():
            return Finding(mistake, cell, window, at_fault)
    return Finding("count-offset", cell, window, lost)
