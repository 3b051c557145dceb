"""Whether values that an answer made are really one and the same, in whole or in part."""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np


def overlap(one: object, other: object) -> bool:
    """Say whether two values are one list, or are arrays with memory in common."""
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.shares_memory(one, other)
    return one is other and isinstance(one, list)


def any_overlap(values: Iterable[object]) -> bool:
    return any(overlap(*pair) for pair in combinations(values, 2))


def rows_of(board: object) -> list[object]:
    """Return the first rows of anything that could be a board, or else no rows."""
    if isinstance(board, list) or (isinstance(board, np.ndarray) and board.ndim == 2):
        return [
            row for row in board[:12] if isinstance(row, list | np.ndarray) and np.size(row[:1])
        ]
    return []


def share_rows(one: object, other: object) -> bool:
    return any(overlap(*pair) for pair in product(rows_of(one), rows_of(other)))
