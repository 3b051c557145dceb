"""Naming a fault from the windows that were measured, and drawing it on a board that shows it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, islice, product
from typing import Any, NamedTuple

import numpy as np

from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.diagnosis.measuring import Measurement, NoResults, Window, board_with
from lifeteach_tools.course.diagnosis.weights import fates
from lifeteach_tools.course.phrases import joined
from lifeteach_tools.pictures.panel import Panel

# Faults at an edge: those named before a second fault that shows everywhere, and those after.
# One cause can look like a later one from some cells, so the order matters.
FIRST = ("mixed-generations", "sum-not-reset", "wraps-around", "negative-index", "empty-slice")
LAST = ("counts-far-cells", "counts-twice", "counts-centre", "misses-neighbours", "skips-edge")
TALLIES = {  # what a count may be: what a dead neighbour adds to it, and what a live one does
    "right": (0, 1),
    "always 0": (0, 0),
    "the number of dead neighbours": (1, 0),
    "the number of all the neighbours": (1, 1),
    "the live neighbours less the dead ones": (-1, 1),
}


class Finding(NamedTuple):
    name: str | None
    cell: Cell  # whose count shows it
    window: Window
    at_fault: list[Cell]


def count_carried_on(m: Measurement) -> Finding | None:
    """See whether the second cell's count still holds the first one's."""
    first, second = m.right((0, 0)), m.right((0, 1))
    window = Window(first.old + second.old, first.new)
    if m.one_cell or not m.predicts(window, (0, 1)) or m.idle[0, 1]:
        return None
    return Finding("sum-not-reset", (0, 1), window, cells_of(first.old > 0))


def turned_over(m: Measurement) -> Finding | None:
    """See whether the count for (i, j) is the one for (j, i)."""
    i, j = cell = m.cells[1]
    if j >= m.shape[0] or m.idle[cell]:
        return None
    window = m.right((j, i))
    # The cell's own state may be read the right way round, or turned over as well.
    if not any((m.predicted(window, state) == m.at(cell)).all() for state in (cell, (j, i))):
        return None
    return Finding("rows-columns-swapped", cell, window, cells_of(window.old != m.right(cell).old))


def window_fault(m: Measurement, slices: bool) -> Finding | None:
    """Compare the middle's window with the right one, and every other window with the middle's."""
    if not m.usual:
        return None
    middle = in_the_middle(m, m.usual)
    if middle and middle.name in ("mixed-generations", "counts-far-cells", None):
        return middle
    edges = [found for cell in m.cells[1:] if (found := elsewhere(m, cell, slices))]
    first = (found for name in FIRST for found in edges if found.name == name)
    order = ("skips-edge", *LAST) if m.automaton.wraps else LAST  # on a torus it wraps too soon
    last = (found for name in (*order, "count-offset") for found in edges if found.name == name)
    return next(first, middle) or next(last, None)


def in_the_middle(m: Measurement, window: Window) -> Finding | None:
    """Name the fault in the window far from any edge. The first test that marks a cell wins."""
    yours, right = window.old, m.right(m.middle).old
    itself = board_with(m.shape, [m.middle]) & (right == 0)
    others = np.where(itself, 0, yours)
    covered = (others > 0) | itself
    is_box = covered.sum() == covered.any(axis=0).sum() * covered.any(axis=1).sum() >= 4
    tests: list[tuple[str | None, Any]] = [
        ("mixed-generations", window.new != 0),
        ("counts-dead-cells" if (others == -right).all() and window.start else None, others < 0),
        ("counts-far-cells", (others > 0) & (right == 0)),
        ("counts-twice", (others != right) & (others > right).any()),
        ("window-too-small", (others < right) & (is_box and right.sum() == 8)),
        ("misses-neighbours", (yours != right) & (not others.any())),  # whatever else it counts
        ("counts-centre", itself & (yours > 0) & (yours != -window.start)),
        ("misses-neighbours", others < right),
    ]
    for name, cells in tests:
        if cells.any():
            return Finding(name, m.middle, window, cells_of(cells))
    if window.start or yours[itself].any():
        return Finding("count-offset", m.middle, window, cells_of(itself & (yours != 0)))
    return None


def elsewhere(m: Measurement, cell: Cell, slices: bool) -> Finding | None:
    """Name how a cell's window differs from the middle's. `slices` says if the answer slices."""
    usual = m.moved(cell)
    if m.predicts(usual, cell):
        return None
    sliced_from_minus_one = slices and 0 in (cell if m.shape[0] > 1 else cell[1:])
    if m.automaton.rule and m.idle[cell]:
        # A corner is idle once it loses any two neighbours, so it shows nothing.
        if not sliced_from_minus_one or m.remoteness(cell)[0]:
            return None
        nothing = Window(np.zeros_like(usual.old), usual.new)
        return Finding("empty-slice", cell, nothing, cells_of(m.right(cell).old > 0))
    if not (window := m.window(cell, usual)):
        return None

    right, yours = m.right(cell).old, window.old + window.new
    extra, lost = yours > usual.old, yours < usual.old
    itself = board_with(m.shape, [cell])
    far = extra & (right == 0) & ~itself
    if m.automaton.rule and (yours[far] > 2).any():
        return None  # a cell that decides a fate alone has been copied there, and not counted
    # Where the neighbours would be if the edges were joined. Index -1 does that at two edges only.
    reads = np.add(m.automaton.neighbours, cell)
    wrapped = board_with(m.shape, map(tuple, reads % m.shape))
    past_the_end = board_with(m.shape, map(tuple, reads[(reads >= m.shape).any(axis=1)] % m.shape))
    wraps = far.any() and (wrapped >= far).all()
    # A sum that is not reset brings in cells from the end of the row before.
    starts_row = not m.one_cell and cell[1] == 0 < cell[0]
    last_window = m.right((cell[0] - 1, m.last[1])).old + board_with(m.shape, [(cell[0] - 1, -1)])
    loses_inner_cells = (lost & ~m.rim).any()
    tests: list[tuple[str, Any, Any]] = [  # a name, when it applies, and the cells that show it
        ("mixed-generations", True, (window.new > 0) & (right > 0)),
        ("sum-not-reset", starts_row and not wraps and (last_window >= far).all(), far),
        ("wraps-around", wraps and not lost.any() and (far & past_the_end).any(), far),
        ("negative-index", wraps and not (far & past_the_end).any(), far),
        ("skips-edge", m.automaton.wraps and far.any() and not loses_inner_cells, lost),
        ("counts-far-cells", True, far),
        ("counts-centre", extra.sum() == 1 and not right[cell], extra & itself),
        ("counts-twice", True, extra),
        ("empty-slice", loses_inner_cells and sliced_from_minus_one, lost & (right > 0)),
        ("misses-neighbours", loses_inner_cells or m.automaton.wraps, lost),
        ("skips-edge", True, lost),
    ]
    for name, holds, cells in tests:
        if holds and cells.any():
            return Finding(name, cell, window, cells_of(cells))
    return Finding("count-offset", cell, window, [])


def stops_counting(m: Measurement) -> Fault | None:
    """Find a count that no window explains, and that only ever falls short."""
    if m.automaton.rule or m.usual:
        return None
    right = m.right(m.middle)
    short = m.counts(right) - m.at(m.middle)
    near = (m.boards <= (right.old > 0)).all(axis=(1, 2))
    if short[near].min() < 0 or not len(boards := m.boards[near & (short > 0)]):
        return None
    if boards[0].sum() < 2 and m.at(m.middle).max() < 2:
        return None  # it may be no count at all
    part, cell = around(m, m.middle, right.old > 0)
    trial = m.first_failure([boards[0][part], boards[0]], [cell, m.middle])
    live = cells_of(np.atleast_2d(trial.args[0]) > 0) if trial else []
    text = "Each of the marked cells is counted when it is the only one alive."
    if len(live) < 2:
        text = "The marked cell is not counted here, where it is the only one alive."
    name = "bool-addition" if trial and np.asarray(trial.got).dtype == bool else "stops-counting"
    return Fault(text, name, trial=trial, marks={"fault": live})


def tally(kinds: tuple[str, ...], size: int, alive: Any, live: Any) -> Any:
    """Count among `size` neighbours in one way for a dead cell, and in another for a live one."""
    dead_ones, live_ones = np.array([TALLIES[kind] for kind in kinds])[alive * 1].T
    return dead_ones * (size - live) + live_ones * live


def wrong_test_of_life(m: Measurement) -> Fault | None:
    """Measure the counts for a dead centre and a live one apart, as no single window can."""
    alive, right = m.boards[:, *m.middle], m.right(m.middle)
    if right.old[m.middle] or m.usual and (m.usual.old == -right.old).all():
        return None  # its window shows it better
    for kinds in product(TALLIES, repeat=2):
        counts = tally(kinds, right.old.sum(), alive, m.counts(right))
        if (fates(m.right_table, alive, counts) == m.at(m.middle)).all():
            # Behind a rule, only the answer's own variables can tell this from a wrong rule.
            held = partial(tally, kinds, m.right(m.last).old.sum())
            if not m.automaton.rule or m.holds(held) and not m.holds(lambda _, n: n):
                break
    else:
        return None
    if set(kinds) in ({"right"}, {"always 0"}):
        return None
    text = f"Your count is {kinds[0]}."
    if kinds[0] != kinds[1]:
        text = f"Your count is {kinds[0]} for a dead cell, but {kinds[1]} for a live one. So your "
        text += "test of a neighbour reads the centre's value, where only its place should matter."
    part, cell = around(m, m.middle, right.old > 0)
    boards = sorted((board[part] for board in m.boards if board[part].any()), key=np.count_nonzero)
    trial = m.first_failure(boards, [cell] * len(boards))
    name = "misses-neighbours" if "always 0" in kinds else "counts-dead-cells"
    return Fault(text, name, trial=trial, marks={"focus": [cell]} if trial else {})


def illustrated(m: Measurement, finding: Finding) -> Fault:
    """Draw the window beside the right one, with the smallest failure that has the same cause."""
    name, cell, window, at_fault = finding
    part, cell = smallest_part(m, cell, window)
    yours, right = (window.old + window.new)[part], m.right(finding.cell).old[part]
    faulty = board_with(m.shape, at_fault)[part]
    at_fault = cells_of(faulty)

    def result(board: Board, weights: Any, start: int, table: Any = m.table) -> int:
        return int(fates(table, board[cell], (board * weights).sum() + start))

    def shows_it(board: Board) -> bool:
        """Say whether the result is wrong, and would change if this fault alone were mended."""
        start = 0 if name in ("count-offset", "counts-dead-cells") else window.start
        mended = result(board, np.where(faulty, right, yours), start)
        expected = result(board, right, 0, m.right_table)
        return result(board, yours, window.start) not in (expected, mended)

    matter = list(dict.fromkeys([*at_fault, *cells_of(abs(yours) + right > 0), cell]))
    few = chain.from_iterable(combinations(matter, n) for n in range(6))
    boards = list(islice(filter(shows_it, (board_with(right.shape, c) for c in few)), 5))
    trial = m.first_failure(boards, [cell] * len(boards))
    live = [c for c in at_fault if trial and np.atleast_2d(trial.args[0])[c]]
    panels = [
        Panel(title, weights, {"window": cells_of(weights != 0), "focus": [cell]})
        for title, weights in (("Right window", right), ("Your window", yours))
    ]
    panels[0].note = "How often each cell goes\ninto the count."
    panels[1].marks["fault"] = at_fault
    if name == "count-offset":
        text = " ".join(offsets(window.start, int(yours[cell] - right[cell])))
    else:
        text = miscounted(m, cell, yours, window.start, at_fault)
    across = replace(m.automaton, wraps=False).window(right.shape, cell) < right
    if name == "misses-neighbours" and faulty.any() and (across >= faulty).all():
        text += " On a torus, those are its neighbours across the edge."
    marks = {"focus": [cell], "fault": live} if trial else {}
    return Fault(text, name, panels, trial=trial, marks=marks)


def around(
    m: Measurement, cell: Cell, used: Board, least: Cell = (3, 3), way: int = 1
) -> tuple[Any, Cell]:
    """Cut out the rows and columns that are used, and a few more. Say where the cell goes.

    Of two spare lines that are equally near, `way` takes the earlier if it is 1, or else the later.
    """
    kept = []
    for axis, at in enumerate(cell):
        needed = {at, *np.flatnonzero(used.any(axis=1 - axis)).tolist()}
        lines = sorted((k not in needed, abs(k - at), way * k, k) for k in range(m.shape[axis]))
        kept.append(sorted(k for *_, k in lines[: max(least[axis], len(needed))]))
    return np.ix_(*kept), (kept[0].index(cell[0]), kept[1].index(cell[1]))


def smallest_part(m: Measurement, cell: Cell, window: Window) -> tuple[Any, Cell]:
    """Leave out what plays no part, if the answer is then seen to do the same."""
    right = m.right(cell).old
    used = abs(window.old) + abs(window.new) + right > 0
    for least, way in product([(3, 3), (3, 4), (4, 3), (4, 4)], (1, -1)):
        part, there = around(m, cell, used, least, way)
        boards = [board[part] for board in m.boards[-21:]]
        with suppress(NoResults):
            if (m.automaton.window(boards[0].shape, there) == right[part]).all():
                if (m.results_on(boards, there)[:, *there] == m.at(cell)[-21:]).all():
                    return part, there
    return np.s_[:, :], cell


def offsets(start: int, centre: int) -> Iterator[str]:
    if (start, centre) == (-1, 1):
        yield "You take 1 away for the cell in the centre even when it is dead."
    elif (start, centre) == (0, -1):
        yield "You take away the cell in the centre, though it was never added."
    cases = [("a dead cell", start), ("a live cell", start + centre)]
    for which, out in cases if centre else [("the marked cell", start)]:
        if out:
            yield f"The count for {which} is {abs(out)} too {'high' if out > 0 else 'low'}."


def miscounted(m: Measurement, cell: Cell, yours: Any, start: int, at_fault: list[Cell]) -> str:
    """Say how often each of the cells at fault goes into the count."""
    if not yours.any():
        return f"Your count for {m.automaton.entry(cell, cell)} is always {start}."
    diagonal = {bool(r != cell[0] and c != cell[1]) for r, c in cells_of(yours > 0)}
    if len(diagonal) == 1 and len(at_fault) == yours.sum() == 4 and not yours[cell]:
        return f"{'Only' if True in diagonal else 'None of'} the diagonal neighbours are counted."
    verbs = {0: "leaves out {}", 1: "includes {}", 2: "includes {} twice", -1: "takes away {}"}
    parts, itself = [], "the cell itself" if m.shape[0] > 1 else "the entry itself"
    for weight in sorted({int(yours[c]) for c in at_fault}, reverse=True):
        names = [m.automaton.entry(c, cell) for c in at_fault if yours[c] == weight]
        names = [itself if name == m.automaton.entry(cell, cell) else name for name in names]
        names.sort(key=lambda name: name == itself)
        parts.append(verbs.get(weight, f"includes {{}} {weight} times").format(joined(names)))
    return f"Your count for {m.automaton.entry(cell, cell)} {', and '.join(parts)}."
