"""Steps that leave cells out: they never write them, or write them without counting."""

import numpy as np

from lifeteach.board import Board, cells_of
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.method import empty_loop
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.cases import is_roomy, soup
from lifeteach_tools.course.diagnosis.booleans import values_stored
from lifeteach_tools.course.diagnosis.measuring import Measurement, idle_cells
from lifeteach_tools.pictures.panel import Panel


def nothing_written(evidence: Evidence) -> Fault | None:
    """Find an answer that never changes the argument that should hold its result."""
    if not evidence.wrote_nothing():
        return None
    text = empty_loop(evidence, *evidence.failures[-1].args)
    if isinstance(evidence.smallest.outcome.value, np.ndarray | list):
        text = "Returning a result is not enough, because the caller does not look at it."
    return Fault(text, "never-writes")


def left_as_they_were(evidence: Evidence, old: Board, seed: int = 0) -> Board | None:
    """Mark the cells of `new` that `step(old, new)` does not write.

    They are found by starting with `new` all dead, and then all alive. If a third, random `new`
    does not bear that out, the answer is reading `new`, and the result is None.
    """
    rubbish = soup(len(old), len(old[0]), 0.5, 1000 + seed)
    from_dead, from_alive, from_rubbish = (
        evidence.run((old, new), old).got
        for new in (np.zeros_like(old), np.ones_like(old), rubbish)
    )
    left: Board = from_alive & ~from_dead
    return left if (from_rubbish == np.where(left, rubbish, from_dead)).all() else None


def cells_left_out(measured: Measurement, uses_slices: bool) -> Fault | None:
    """Find the cells that a step does not write, or writes without looking at their neighbours."""
    evidence = measured.evidence
    untouched = (measured.results == measured.boards).all(axis=0)
    if evidence.exercise.writes == "new":
        left = []
        for seed, old in enumerate(measured.boards[-14:]):
            cells = left_as_they_were(evidence, old, seed)
            if cells is None:
                text = "What you write depends on what is already in `new`, so you are reading it."
                return Fault(text, "mixed-generations")
            left.append(cells)
        untouched = np.all(left, axis=0) & measured.idle
        if np.any(left) and not untouched.any():  # so a cell is written only for some fates
            return stale_cells(evidence)
    return cells_not_counted(measured, untouched, uses_slices)


def cells_not_counted(measured: Measurement, untouched: Board, uses_slices: bool) -> Fault | None:
    """Find the cells whose result is wrong and owes nothing to their neighbours.

    If they make up whole edges, that is `skips-border`, and otherwise it is `stops-early`.
    `untouched` marks the cells that the answer never writes.
    """
    idle = measured.idle
    wrong = np.zeros(measured.shape, bool)
    for cell in measured.cells:
        wrong[cell] = not measured.predicts(measured.middle_window_at(cell), cell)
    missed = wrong & idle
    if not missed.any() or idle.all():
        return None
    never_written = not measured.one_cell_a_call and bool(untouched[missed].all())

    whole_edges = {
        side: edge
        for side, edge in measured.edges.items()
        if idle[edge].all() and missed[edge].any()
    }
    on_those_edges = np.any(list(whole_edges.values()), axis=0)
    if (missed & ~on_those_edges).any():
        the_rest_is_correct = missed[measured.inner].any() and (missed == wrong).all()
        if never_written or (the_rest_is_correct and not measured.one_cell_a_call):
            return draw_cells_missed(measured, "stops-early", never_written)
        return None

    if not never_written:
        # In these cases the windows explain it better, or it is no better away from the edges.
        may_be_empty_slice = uses_slices and whole_edges.keys() <= {"top", "left"}
        counts_at_some_edge = not measured.automaton.rule and len(whole_edges) < 4
        if may_be_empty_slice or counts_at_some_edge or not measured.middle_window:
            return None
    return draw_cells_missed(measured, "skips-border", never_written)


def cells_panel(missed: Board, never_written: bool = True) -> Panel:
    """Draw a board on which the cells that get a result are striped, and the others marked."""
    title = "Cells written" if never_written else "Cells worked out"
    mark = "unwritten" if never_written else "fault"
    return Panel(title, np.zeros_like(missed), {"new": cells_of(~missed), mark: cells_of(missed)})


def draw_cells_missed(measured: Measurement, mistake: str, never_written: bool) -> Fault:
    """Draw which cells get a result, on the smallest board where some do and some do not."""
    for boards in (measured.boards[-70:, :3, :3], measured.boards[:, :4, :4], measured.boards):
        missed = idle_cells(boards, measured.results_on(boards))
        if missed.any() and not missed.all():
            break
    trial = measured.first_failure(boards, *cells_of(missed))
    text = f"On this board, you work out only {np.sum(~missed)} of the {missed.size} cells."
    return Fault(text, mistake, [cells_panel(missed, never_written)], trial=trial)


def stale_cells(evidence: Evidence) -> Fault:
    """Show a step that leaves some of what was in `new`, as when it writes only the live cells."""

    def shows_it(trial: Trial) -> object:
        left = left_as_they_were(evidence, trial.args[0]) if is_roomy(trial) else None
        return left is not None and not left.all() and left[trial.got != trial.expected].any()

    fault = Fault(mistake="stale-cells", trial=evidence.clearest(shows_it))
    if trial := fault.trial:
        if len(values_stored(evidence, *trial.args)) >= trial.got.size:
            fault.text = (
                "You do write every cell, but from what you read in `new`. Read only `old`."
            )
        elif (left := left_as_they_were(evidence, trial.args[0])) is not None:
            fault.panels = [cells_panel(left)]
    return fault
