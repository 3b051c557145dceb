"""Counts that no window explains, because they are not a weighted sum of the cells."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from lifeteach.board import cells_of
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.diagnosis.illustrating import part_around
from lifeteach_tools.course.diagnosis.measuring import Measurement, Window
from lifeteach_tools.course.diagnosis.weights import Numbers, fates

# The ways of tallying that are tried: what a dead neighbour adds, and what a live one adds.
CORRECT = 0, 1
NOTHING = 0, 0
TALLIES = {
    CORRECT: "correct",
    NOTHING: "always 0",
    (1, 0): "the number of dead neighbours",
    (1, 1): "the number of all the neighbours",
    (-1, 1): "the live neighbours less the dead ones",
}


def stops_counting(measured: Measurement) -> Fault | None:
    """Find a count that only ever falls short, as after a `break` or with `elif` for `if`."""
    if measured.middle_window:
        return None
    middle = measured.middle
    correct = measured.correct(middle)
    yours = measured.results_at(middle)
    shortfall = measured.counts(Window(correct)) - yours
    only_neighbours_alive = (measured.boards <= correct).all(axis=(1, 2))
    boards = measured.boards[only_neighbours_alive & (shortfall > 0)]
    if not len(boards) or shortfall[only_neighbours_alive].min() < 0:
        return None
    if boards[0].sum() < 2 and yours.max() < 2:
        return None  # it may not be a count at all

    part, cell = part_around(middle, correct > 0)
    trial = measured.first_failure(boards[:1, *part], cell)
    trial = trial or measured.first_failure(boards[:1], middle)
    live = cells_of(np.atleast_2d(trial.args[0]) > 0) if trial else []
    text = "Each of the marked cells is counted when it is the only one alive."
    if len(live) < 2:
        text = "The marked cell is not counted here, where it is the only one alive."
    is_boolean = trial and np.asarray(trial.got).dtype == bool
    mistake = "bool-addition" if is_boolean else "stops-counting"
    return Fault(text, mistake, trial=trial, marks={"fault": live})


def tally(
    ways: tuple[tuple[int, int], ...], neighbours: int, alive: ArrayLike, live: ArrayLike
) -> Numbers:
    """Tally a cell's neighbours, of which `live` are alive.

    `ways` has two keys of TALLIES: one to use if the cell is dead, and one if it is alive.
    """
    for_dead, for_live = np.array(ways)[np.asarray(alive, int)].T
    total: Numbers = for_dead * np.subtract(neighbours, live) + for_live * live
    return total


def wrong_test_of_a_neighbour(measured: Measurement) -> Fault | None:
    """Find a test such as `board[r][c] != board[i][j]`, or no test at all.

    Such a count can be one sum for a dead centre and another for a live one, so each is tried.
    """
    middle = measured.middle
    correct = measured.correct(middle)
    window = measured.middle_window
    if correct[middle] or (window and (window.old == -correct).all()):
        return None  # the window explains it better
    alive = measured.boards[:, *middle]
    live = measured.counts(Window(correct))

    def explains(ways: tuple[tuple[int, int], ...]) -> bool:
        counts = tally(ways, correct.sum(), alive, live)
        if (fates(measured.correct_table, alive, counts) != measured.results_at(middle)).any():
            return False
        if not measured.automaton.rule:
            return True
        # Behind a rule, only the answer's own variables can tell this from a wrong rule.
        counts = measured.last_counts
        tallied = tally(ways, measured.correct(measured.last).sum(), measured.last_states, counts)
        return measured.has_variable(tallied) and not measured.has_variable(counts)

    ways = next(filter(explains, product(TALLIES, repeat=2)), None)
    if not ways or ways in ((CORRECT, CORRECT), (NOTHING, NOTHING)):
        return None
    if_dead, if_alive = map(TALLIES.get, ways)
    text = f"Your count is {if_dead}."
    if if_dead != if_alive:
        text = (
            f"Your count is {if_dead} for a dead cell, but {if_alive} for a live one. So your test "
            "of a neighbour reads the centre's value, when only the centre's place should matter."
        )
    part, cell = part_around(middle, correct > 0)
    boards = filter(np.any, measured.boards[:, *part])
    mistake = "misses-neighbours" if NOTHING in ways else "counts-dead-cells"
    return Fault(text, mistake, trial=measured.first_failure(boards, cell), marks={"focus": [cell]})
