"""The boards that answers are tried on. They are the same every time."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from lifeteach import fast
from lifeteach.board import Board
from lifeteach.guards import MAX_CELLS
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import expected_beside, not_a_board
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import Arguments

TINY = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (1, 4), (4, 1), (2, 3), (3, 2), (3, 3)]
SMALL = [(1, 9), (9, 1), (2, 7), (7, 2), (3, 4), (4, 3)]
SMALL += [(4, 4), (3, 7), (7, 3), (5, 5), (5, 8), (8, 5)]
LARGE = [(12, 12), (5, 66), (66, 5), (3, 1030), (1030, 3)]


def soup(height: int, width: int, density: float = 0.4, seed: int = 0) -> Board:
    # RandomState, because its numbers are promised never to change between versions of NumPy.
    return np.random.RandomState([height, width, seed]).random_sample((height, width)) < density


@cache
def boards() -> list[Board]:
    """Every board of the tiny shapes, so all 512 neighbourhoods, and then random rectangles."""
    every = [
        np.array(cells[::-1]).reshape(shape)
        for shape in TINY
        for cells in product((False, True), repeat=shape[0] * shape[1])
    ]
    densities = [0.2, 0.35, 0.35, 0.5, 0.5, 0.65, 1]
    every += [
        soup(*shape, density, seed) for shape in SMALL for seed, density in enumerate(densities)
    ]
    every += [soup(*shape) for shape in LARGE]
    line = np.repeat([[False], [True], [False]], 1030, axis=1)  # next, it fills every column
    every += [line, line.T.copy()[:300]]
    return sorted(every, key=lambda board: (board.size, board.sum()))


def each_board() -> Iterator[Arguments]:
    return ((board,) for board in boards())


def each_cell() -> Iterator[Arguments]:
    for board in boards():
        cells = list(np.ndindex(board.shape))
        for i, j in cells if board.size < 400 else [*cells[::23], *cells[-3:]]:
            yield board, i, j


def is_roomy(trial: Trial) -> bool:
    """Say whether a call has room to show anything: three cells each way, and one of them alive."""
    first = np.asarray(trial.args[0])
    return bool(min(first.shape, default=0) >= 3 and first.any())


def stepped_both_ways(
    trial: Trial, faulty: Callable[[Board], Any], title: str
) -> tuple[Board, Board, Board]:
    """Draw and return the answer's board, its next generation, and what `faulty` makes of it."""
    board = np.array(trial.got)
    right, result = fast.run(board, 1), board.copy()
    faulty(result)
    trial.panels = [Panel("Your board", board), *expected_beside(right, result, title)]
    return board, right, result


def exposes(
    faulty: Callable[[Board], Any], most: int = MAX_CELLS
) -> Callable[[Trial], Fault | None]:
    """Judge "build a board" exercises: `faulty` steps a board in place, and must get it wrong."""

    def judge(trial: Trial) -> Fault | None:
        if fault := not_a_board(trial.got, most):
            return fault
        _, right, result = stepped_both_ways(trial, faulty, "With the fault")
        if (result == right).all():
            return Fault("The faulty code gives the right result here, so the fault stays hidden.")
        return None

    return judge
