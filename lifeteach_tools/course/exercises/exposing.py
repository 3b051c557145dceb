"""Judging the exercises whose answer is a board, chosen to show a fault in some code."""

from collections.abc import Callable

import numpy as np

from lifeteach import fast
from lifeteach.board import Board
from lifeteach.guards import MAX_CELLS
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import not_a_board, side_by_side
from lifeteach_tools.pictures.panel import Panel

InPlaceStep = Callable[[Board], object]


def goes_wrong(trial: Trial, faulty: InPlaceStep, title: str) -> bool:
    """Say whether a faulty step gets the student's board wrong, and draw what it does."""
    board = np.array(trial.got)
    correct = fast.run(board, 1)
    result = board.copy()
    faulty(result)
    trial.panels = [Panel("Your board", board), *side_by_side(correct, result, title)]
    return not np.array_equal(result, correct)


def exposes(faulty: InPlaceStep, most_cells: int = MAX_CELLS) -> Callable[[Trial], Fault | None]:
    """Return a `judge` that passes any board which `faulty` gets wrong."""

    def judge(trial: Trial) -> Fault | None:
        fault = not_a_board(trial.got, most_cells)
        if fault or goes_wrong(trial, faulty, "With the fault"):
            return fault
        return Fault(
            "On this board the faulty code gives the correct result, so the fault stays hidden."
        )

    return judge
