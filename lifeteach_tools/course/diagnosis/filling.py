"""Measuring what a step writes: which cells, which values, and whether it reads them back."""

from typing import Any

import numpy as np

from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.checker.evidence import Evidence, result_of
from lifeteach_tools.checker.method import last_variables
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import as_grid, is_board
from lifeteach_tools.course.cases import is_roomy, soup
from lifeteach_tools.course.diagnosis.measuring import Measurement, Window, board_with, idle_cells
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import copies, same


def nothing_written(evidence: Evidence) -> Fault | None:
    if not evidence.wrote_nothing():
        return None
    returns = isinstance(evidence.smallest.outcome.value, np.ndarray | list)
    text = "Returning a result is not enough: the caller does not look at it." if returns else ""
    return Fault(text, "never-writes", trial=evidence.clearest(is_roomy))


def values_stored(evidence: Evidence, trial: Trial) -> list[tuple[Any, bool]]:
    """List what is assigned to boolean cells, before NumPy converts it, and if they are ours."""
    stored: list[tuple[Any, bool]] = []

    class Noting(np.ndarray):
        def __setitem__(self, key: Any, value: Any) -> None:
            super().__setitem__(key, value)
            if self.dtype == bool:
                ours = np.may_share_memory(self, given[0])
                stored.extend((each, ours) for each in np.ravel(value).tolist())

    given = [a.view(Noting) if is_board(a) else a for a in copies(trial.args)]
    evidence.limits.call(evidence.function, *given)
    return stored


def marker_values(evidence: Evidence) -> Fault | None:
    """Find a value that a board of numbers would keep, until the answer cleared it away."""

    def markers(trial: Trial) -> list[str]:
        return sorted({str(v) for v, _ in values_stored(evidence, trial) if v not in (0, 1)})

    sample = [t for t in evidence.failures[-5:] if is_board(t.expected) and markers(t)]
    for trial in sample:
        given = tuple(a.astype(int) if is_board(a) else a for a in trial.args)
        outcome = evidence.limits.call(evidence.function, *given)
        result = as_grid(result_of(evidence.exercise, given, outcome.value))
        if outcome.error is not None or result is None:
            return None
        if not np.isin(result, (0, 1)).all() or same(result, trial.got):
            return None
    if not sample or not (shown := evidence.clearest(lambda t: is_roomy(t) and markers(t))):
        return None
    text = f"Here you store {' and '.join(markers(shown)[:3])}, but the board keeps only True."
    return Fault(text, "marker-values", trial=shown)


def kept_from_before(evidence: Evidence, old: Board, seed: int = 0) -> Board | None:
    """Return the cells of `new` that are left as they were, or None if `new` is read elsewhere."""
    dirt = soup(len(old), len(old[0]), 0.5, 1000 + seed)
    news = np.zeros_like(dirt), np.ones_like(dirt), dirt
    clean, full, dirty = (evidence.run((old, new), old).got for new in news)
    kept: Board = full & ~clean
    return kept if (dirty == np.where(kept, dirt, clean)).all() else None


def cells_left_out(m: Measurement, slices: bool) -> Fault | None:
    """Find the cells that are never written, or are given a result without being counted."""
    evidence, untouched = m.evidence, (m.results == m.boards).all(axis=0)
    if evidence.exercise.writes == "new":
        found = [kept_from_before(evidence, old, k) for k, old in enumerate(m.boards[-14:])]
        kept = [cells for cells in found if cells is not None]
        if len(kept) < len(found):
            text = "What you write depends on what is already in `new`, so you are reading it."
            return Fault(text, "mixed-generations", trial=evidence.clearest(is_roomy))
        untouched = np.all(kept, axis=0) & m.idle
        if np.any(kept) and not untouched.any():  # so a cell is written only for some fates
            return stale_cells(evidence)

    wrong = board_with(m.shape, [cell for cell in m.cells if not m.predicts(m.moved(cell), cell)])
    missed = wrong & m.idle
    if not missed.any() or m.idle.all():
        return None
    unwritten = not m.one_cell and untouched[missed].all()
    sides = {side for side, edge in m.edges.items() if m.idle[edge].all() and missed[edge].any()}
    if not all(any(m.edges[side][cell] for side in sides) for cell in cells_of(missed)):
        rest_is_right = (missed & ~m.rim).any() and (missed == wrong).all()
        stops = not m.one_cell and (unwritten or rest_is_right)
        return cells_written(m, "stops-early", untouched=unwritten) if stops else None
    empty_slice = slices and sides <= {"top", "left"}
    if not unwritten and (empty_slice or not m.automaton.rule and len(sides) < 4):
        return None  # its window explains it better
    if not unwritten and not m.usual:
        return None  # it is no better away from the edges
    return cells_written(m, "skips-border", untouched=unwritten)


def cells_written(m: Measurement, name: str, *, untouched: bool) -> Fault:
    """Draw which cells get a result, on the smallest board where some do and some do not."""
    for boards in (m.boards[-70:, :3, :3], m.boards[:, :4, :4], m.boards):
        missed = idle_cells(boards, m.results_on(boards))
        if missed.any() and not missed.all():
            break
    boards = np.array(sorted(boards, key=np.count_nonzero))
    cells = cells_of(missed)
    trial = m.first_failure([b for b in boards for _ in cells], cells * len(boards))
    mark = "unwritten" if untouched else "fault"
    title = "Cells written" if untouched else "Cells worked out"
    marks = {"new": cells_of(~missed), mark: cells}
    text = f"On this board, only {np.sum(~missed)} of the {missed.size} cells get a result."
    return Fault(text, name, [Panel(title, np.zeros_like(missed), marks)], trial=trial)


def stale_cells(evidence: Evidence) -> Fault:
    def kept(trial: Trial) -> Any:
        return kept_from_before(evidence, trial.args[0])

    def shows(trial: Trial) -> bool:
        left = kept(trial) if is_roomy(trial) else None
        return left is not None and not left.all() and (left & (trial.got != trial.expected)).any()

    if not (trial := evidence.clearest(shows)):
        return Fault("", "stale-cells")
    if len(values_stored(evidence, trial)) >= trial.got.size:
        text = "You do write every cell, but from what you read in `new`. Read only from `old`."
        return Fault(text, "stale-cells", trial=trial)
    left = kept(trial)
    marks = {"new": cells_of(~left), "unwritten": cells_of(left)}
    return Fault(
        "", "stale-cells", [Panel("Cells written", np.zeros_like(left), marks)], trial=trial
    )


def never_stores_false(m: Measurement) -> bool:
    """Say whether an in-place step writes its births, but never a death."""
    if m.evidence.exercise.writes != "board" or not (m.results >= m.boards).all():
        return False
    trial = m.evidence.run((m.boards[-2],))
    return (False, True) not in values_stored(m.evidence, trial)


def new_values_counted(m: Measurement, window: Window, cell: Any) -> Fault:
    """Tell a saved row of new values from reading the board itself, and show the first read."""
    evidence, offsets = m.evidence, np.argwhere(window.new) - cell

    def misleading(trial: Trial) -> list[Cell]:
        """List the cells that are rightly changed, and then counted for a cell that goes wrong."""
        if trial.error or np.shape(trial.got) != trial.args[0].shape:
            return []
        wrong = np.argwhere(trial.got != trial.expected)
        counted = {tuple(at + offset) for at in wrong for offset in offsets}
        changed = cells_of((trial.got == trial.expected) & (trial.got != trial.args[0]))
        return [cell for cell in changed if cell in counted]

    trial = evidence.clearest(misleading)
    if evidence.exercise.writes == "board" and saves_new_row(evidence):
        first = misleading(trial)[:1] if trial else []
        text = "".join(f"Cell {cell} changes, and its new value is counted." for cell in first)
        return Fault(text, "saved-too-late", trial=trial, marks={"fault": first})
    return first_stale_read(evidence, trial or evidence.smallest)


def saves_new_row(evidence: Evidence) -> bool:
    """Say whether a row of new values is kept, and they are not then read from the board too."""
    board = soup(4, 14, 0.5)
    trace, ends = evidence.trace(board), last_variables(evidence, board).values()
    values = [
        v for end in ends for v in end.values() if isinstance(v, list | bytearray | np.ndarray)
    ]
    copied = [v for v in values if not isinstance(v, np.ndarray) or not np.shares_memory(v, board)]
    grids = [as_grid(list(v) if isinstance(v, bytearray) else v) for v in copied]
    rows = [grid.astype(bool).tobytes() for grid in grids if grid is not None and len(grid) == 1]
    kept = [i for i in (2, 3) if any(board[i].tobytes() in row for row in rows)]
    reads = [read.cell for read in trace.stale] if trace else []
    # Saving a cell reads it once at most. Counting from the board reads it again and again.
    return bool(kept) and len(reads) == len(set(reads))


def first_stale_read(evidence: Evidence, trial: Trial) -> Fault:
    trace = evidence.trace(*trial.args)
    if not trace or not trace.stale:
        return Fault("", "mixed-generations", trial=trial)
    read = trace.stale[0]
    text = f"The first such read is of cell {read.cell}, after it was overwritten."
    text += f"\nAt {read.place}" if read.place else ""
    board = trace.given[-1]
    marks: Any = {"new": sorted(board.written_before(read.moment)), "cause": [read.cell]}
    panels = [Panel("At that read", board.at(read.moment), marks)] if read.of_argument else []
    return Fault(text, "mixed-generations", panels, trial=trial)
