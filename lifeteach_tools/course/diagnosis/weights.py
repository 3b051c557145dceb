"""The arithmetic behind a measurement: rules as tables, and fitting whole weights to results.

A rule's table has a row for a dead cell and one for a live cell, and a column for each of COUNTS.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifeteach.board import Board

Numbers = NDArray[np.int64]
COUNTS = np.arange(-8, 32)  # far more than 0 to 8, since a faulty count can be anything
NO_COUNT_WILL_DO = 5  # the error of a result that the rule never gives


class Fitted(NamedTuple):
    error: int  # how far the counts are from those that are allowed, in all; 0 is a perfect fit
    weights: Numbers


def column_of(counts: ArrayLike) -> Numbers:
    """Return the column of a rule's table for each count."""
    return np.asarray(np.clip(counts - COUNTS[0], 0, len(COUNTS) - 1), np.int64)


def fates(table: Numbers, alive: ArrayLike, counts: ArrayLike) -> Numbers:
    """Look up each state and count in a rule's table."""
    return np.asarray(table[np.asarray(alive, int), column_of(counts)])


def fit(
    inputs: NDArray[np.float64], allowed: Board, guess: Numbers, least: Numbers, most: Numbers
) -> Fitted:
    """Find whole weights, from `least` to `most`, that give each probe a count that it allows.

    `inputs` has a row of cells for each probe, so that its count is `inputs[k] @ weights`.
    `allowed[k]` marks the counts that would explain the answer's result on that probe: for a birth
    in Life, only 3.
    """
    # For each probe and each count, the distance to the nearest count that the probe allows.
    apart = abs(COUNTS - COUNTS[:, None])
    distances = np.where(allowed[:, None], apart, NO_COUNT_WILL_DO).min(axis=2)
    # Each row adds 1 to one of the weights that may change.
    units = np.eye(len(guess), dtype=np.int64)[least < most]

    def best_of(candidates: Numbers) -> Fitted:
        in_bounds = (least <= candidates) & (candidates <= most)
        candidates = candidates[in_bounds.all(axis=1)]
        columns = column_of(inputs @ candidates.T)
        errors = np.take_along_axis(distances, columns, axis=1).sum(axis=0)
        return Fitted(int(errors.min()), candidates[errors.argmin()])

    def descend(weights: Numbers) -> Fitted:
        """Change one weight by 1, or else move 1 between two, for as long as the error falls."""
        best = best_of(weights[None])
        while best.error:
            better = best_of(best.weights + np.vstack([units, -units, np.zeros_like(guess)]))
            if better.error >= best.error:
                better = best_of(best.weights + np.vstack([units - unit for unit in units]))
            if better.error >= best.error:
                break
            best = better
        return best

    nearest = descend(guess)
    if nearest.error == 0:
        return nearest

    # The descent is stuck. A probe that allows only a few counts is nearly an equation, so solve
    # those by least squares (ridge regression, which stays near the guess), and descend again.
    choices = allowed.sum(axis=1)
    exact = (0 < choices) & (choices < 4)
    cells = inputs[exact] @ units.T
    shortfall = allowed[exact] @ COUNTS / choices[exact] - inputs[exact] @ guess
    change = np.linalg.solve(cells.T @ cells + np.eye(len(units)) / 4, cells.T @ shortfall)
    solved = descend(np.clip(guess + np.rint(change).astype(np.int64) @ units, least, most))
    return solved if solved.error < nearest.error else nearest
