"""The boards that answers are tried on, which are the same every time."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from lifeteach.board import Board
from lifeteach_tools.checker.trial import Trial
from lifeteach_tools.running.values import Arguments

TINY = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (1, 4), (4, 1), (2, 3), (3, 2), (3, 3)]
SMALL = [(1, 9), (9, 1), (2, 7), (7, 2), (3, 4), (4, 3)]
SMALL += [(4, 4), (3, 7), (7, 3), (5, 5), (5, 8), (8, 5)]
LARGE = [(12, 12), (5, 66), (66, 5), (3, 1030), (1030, 3)]


def soup(height: int, width: int, density: float = 0.4, seed: int = 0) -> Board:
    """Return a random board, which is always the same for the same arguments."""
    # RandomState, because its numbers are promised never to change between versions of NumPy.
    return np.random.RandomState([height, width, seed]).random_sample((height, width)) < density


@cache
def boards() -> list[Board]:
    """List every board of the tiny shapes, so all 512 neighbourhoods, and then random ones."""
    found = [
        np.array(cells[::-1]).reshape(height, width)
        for height, width in TINY
        for cells in product((False, True), repeat=height * width)
    ]
    for shape in SMALL:
        for seed, density in enumerate([0.2, 0.35, 0.35, 0.5, 0.5, 0.65, 1]):
            found.append(soup(*shape, density, seed))
    found += [soup(*shape) for shape in LARGE]
    # A long line gives a birth in nearly every column, so it finds a fault in any one of them.
    line = np.repeat([[False], [True], [False]], 1030, axis=1)
    found += [line, line.T.copy()[:300]]
    return sorted(found, key=lambda board: (board.size, board.sum()))


def each_board() -> Iterator[Arguments]:
    """Yield the cases for a function of one board, smallest first."""
    return zip(boards())


def each_cell() -> Iterator[Arguments]:
    """Yield the cases for a function of a board, i and j. A large board gives only some cells."""
    for board in boards():
        cells = list(np.ndindex(board.shape))
        if board.size >= 400:
            cells = cells[::23] + cells[-3:]
        for i, j in cells:
            yield board, i, j


def is_roomy(trial: Trial) -> bool:
    """Say whether a call has room to show anything: three cells each way, and one of them alive."""
    first = np.asarray(trial.args[0])
    return bool(min(first.shape, default=0) >= 3 and first.any())
