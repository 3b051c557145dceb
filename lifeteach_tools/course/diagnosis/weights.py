"""The arithmetic behind a measurement: rules as tables, and fitting whole weights to results."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifeteach.board import Board

Numbers = NDArray[np.int64]
COUNTS = np.arange(-8, 32)  # the columns of a rule's table: a faulty count can be anything


def column(counts: Any) -> Numbers:
    return np.asarray(np.clip(counts - COUNTS[0], 0, len(COUNTS) - 1), np.int64)


def fates(table: Numbers, alive: Any, counts: Any) -> Any:
    return table[np.asarray(alive, int), column(counts)]


def fit(inputs: Any, allowed: Board, guess: Numbers, least: Any, most: Any) -> tuple[int, Numbers]:
    """Find whole weights, within bounds, that bring each row of inputs to a count that it allows.

    Return how far the counts are out in all, and the weights.
    """
    # For each row and each count, how far that count is from one that the row allows.
    gaps = np.where(allowed[:, None], abs(COUNTS - COUNTS[:, None]), 5).min(axis=2)
    units = np.eye(len(guess), dtype=np.int64)[least < most]

    def best_of(tried: Numbers) -> tuple[int, Numbers]:
        tried = tried[((least <= tried) & (tried <= most)).all(axis=1)]
        costs = np.take_along_axis(gaps, column(inputs @ tried.T), axis=1).sum(axis=0)
        return int(costs.min()), tried[costs.argmin()]

    def descend(weights: Numbers) -> tuple[int, Numbers]:
        """Change one weight, or else move one, for as long as that helps."""
        cost = best_of(weights[None])[0]
        while cost:
            better = best_of(weights + np.vstack([units, -units, np.zeros_like(guess)]))
            if better[0] >= cost:
                better = best_of(weights + np.vstack([units - unit for unit in units]))
            if better[0] >= cost:
                break
            cost, weights = better
        return cost, weights

    if (nearest := descend(guess))[0] == 0:
        return nearest
    # A birth allows one count only, so those rows are equations. Start again from their solution.
    rows = (0 < allowed.sum(axis=1)) & (allowed.sum(axis=1) < 4)
    known = inputs[rows] @ units.T
    errors = allowed[rows] @ COUNTS / allowed[rows].sum(axis=1) - inputs[rows] @ guess
    change = np.linalg.solve(known.T @ known + np.eye(len(units)) / 4, known.T @ errors)
    solved = descend(np.clip(guess + np.rint(change).astype(np.int64) @ units, least, most))
    return solved if solved[0] < nearest[0] else nearest
