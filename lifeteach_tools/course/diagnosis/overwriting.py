"""Steps that count values of the new generation: from the board itself, or from a saved row."""

import traceback
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from lifeteach import guards
from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.method import last_variables
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import as_grid
from lifeteach_tools.course.cases import soup
from lifeteach_tools.course.diagnosis.measuring import Measurement
from lifeteach_tools.course.diagnosis.sharing import overlap, rows_of, share_rows
from lifeteach_tools.course.diagnosis.windows import Finding
from lifeteach_tools.pictures.panel import Panel

BOARD = soup(4, 14, 0.5)  # wide enough that no two of its rows are alike by chance


def new_values_counted(measured: Measurement, finding: Finding) -> Fault:
    """A window holds new values. Tell `saved-too-late` from `mixed-generations`, and show it."""
    evidence = measured.evidence
    offsets = np.argwhere(finding.window.new) - finding.cell

    def misleading_cells(trial: Trial) -> list[Cell]:
        """List the cells that change as they should, and are then counted for a wrong cell."""
        if trial.error or np.shape(trial.got) != trial.args[0].shape:
            return []
        is_wrong = trial.got != trial.expected
        counted = {tuple(cell + offset) for cell in np.argwhere(is_wrong) for offset in offsets}
        changed = cells_of(~is_wrong & (trial.got != trial.args[0]))
        return [cell for cell in changed if cell in counted]

    trial = evidence.clearest(misleading_cells)
    if not measured.in_place:
        return first_stale_read(evidence, trial)

    stepped = BOARD.copy()
    frames = list(last_variables(evidence, stepped).values())
    values = [value for variables in frames for value in variables.values()]
    # After a shallow copy, a row of new values may only be on its way to the board.
    shallow = shallow_copy(frames)
    if not shallow and most_stale_reads(evidence) <= 1 and has_saved_new_row(values, stepped):
        fault = Fault(mistake="saved-too-late", trial=trial)
        if trial:
            cell = misleading_cells(trial)[0]
            fault.text = f"Cell {cell} changes, and its new value is counted."
            fault.marks = {"fault": [cell]}
        return fault
    fault = first_stale_read(evidence, trial)
    fault.text += shallow
    return fault


def most_stale_reads(evidence: Evidence) -> int:
    """Return how often the answer reads any one cell after it has overwritten and changed it.

    Saving a cell too late reads it once. Counting from the board reads it again and again.
    """
    trace = evidence.trace(BOARD)
    reads = Counter(read.cell for read in trace.stale) if trace else Counter()
    return max(reads.values(), default=0)


def is_whole_board(value: object) -> bool:
    return len(rows_of(value)) == len(BOARD)


def has_saved_new_row(values: list[object], stepped: Board) -> bool:
    """Say whether one of the values is a row of its own that holds a last row of the new board.

    A row of the board, or of a copy of the whole board, is not a saved row.
    """
    boards = [stepped, *filter(is_whole_board, values)]
    for value in values:
        grid = as_grid(list(value) if isinstance(value, bytearray) else value)
        if len(grid) != 1:
            continue
        if not any(share_rows(board, rows_of(value) or [value]) for board in boards):
            cells = grid.astype(bool).tobytes()  # it may have a dead cell at each end
            if any(row.tobytes() in cells for row in stepped[-2:]):
                return True
    return False


def shallow_copy(frames: list[dict[str, object]]) -> str:
    """Point out a list that holds the very rows of another board, on a line of its own."""
    for variables in reversed(frames):  # the answer's own variables come last
        boards = [(name, value) for name, value in variables.items() if is_whole_board(value)]
        for (name, copy), (original_name, original) in combinations(reversed(boards), 2):
            if share_rows(copy, original) and not overlap(copy, original):
                return (
                    f"\n`{name}` holds the very same rows as `{original_name}`, so a write to one "
                    "shows in both. Copying a list of rows copies only the references to them."
                )
    return ""


def refused_shallow_copy(evidence: Evidence) -> Fault | None:
    """Find `list(board)`, which `lt.next_cell` refuses before its shared rows can do any harm."""
    error = evidence.smallest.error
    if evidence.exercise.writes != "board" or not isinstance(error, TypeError):
        return None
    if traceback.extract_tb(error.__traceback__)[-1].filename != guards.__file__:
        return None
    text = shallow_copy(list(last_variables(evidence, BOARD.copy()).values()))
    return Fault(text, trial=evidence.smallest) if text else None


def first_stale_read(evidence: Evidence, trial: Trial | None) -> Fault:
    """Show the moment in a call when a cell is first read after it has been overwritten."""
    trial = trial or evidence.smallest
    fault = Fault(mistake="mixed-generations", trial=trial)
    trace = evidence.trace(*trial.args)
    if trace and trace.stale:
        read = trace.stale[0]
        fault.text = f"The first such read is of cell {read.cell}, after it was overwritten."
        if read.place:
            fault.text += f"\nAt {read.place}"
        if read.of_argument:
            board = trace.given[-1]
            marks: dict[str, list[Any]] = {
                "new": sorted(board.written_before(read.moment)),
                "cause": [read.cell],
            }
            fault.panels = [Panel("At that read", board.at(read.moment), marks)]
    return fault
