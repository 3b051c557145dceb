"""Answers that would work if the cells were not NumPy's booleans.

Each of these causes is confirmed by experiment: the failures are run again with cells of another
type, and have to go away.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifeteach.board import Board
from lifeteach_tools.checker.evidence import Evidence, result_of
from lifeteach_tools.checker.method import is_written_with
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import as_grid, is_board
from lifeteach_tools.course.cases import is_roomy
from lifeteach_tools.course.diagnosis.weights import Numbers
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.values import Arguments, copied

Conversion = Callable[[Board], object]  # it may be given a single np.bool_, too


def on_each_write(
    array: NDArray[Any], react: Callable[[NDArray[Any], ArrayLike], object]
) -> NDArray[Any]:
    """Return a view that calls `react(target, value)` after each `target[...] = value`.

    The target is the view, or any array that is made from it, such as a row or a copy.
    """

    class Reacting(np.ndarray):
        def __setitem__(self, key: Any, value: Any) -> None:
            super().__setitem__(key, value)
            react(self, value)

    return array.view(Reacting)


def as_integers(board: Board) -> Numbers:
    """Return the board as 0s and 1s, which add up as numbers do. It still stores only 0 and 1."""
    cells = board.astype(int)
    return on_each_write(cells, lambda *_: np.not_equal(cells, 0, out=cells, casting="unsafe"))


def result_with(evidence: Evidence, args: Arguments, convert: Conversion) -> object:
    """Return the answer's result when its NumPy booleans are converted, or None if it raises."""
    args = tuple(
        convert(arg) if getattr(arg, "dtype", None) == np.bool_ else copied(arg) for arg in args
    )
    outcome = evidence.limits.call(evidence.function, *args)
    return result_of(evidence.exercise, args, outcome.value) if outcome.error is None else None


def is_mended_by(evidence: Evidence, convert: Conversion) -> bool:
    """Say whether a sample of the failures all go away when the booleans are converted."""
    sample = evidence.failures[:: len(evidence.failures) // 60 + 1]
    return all(
        trial.error is None and same(result_with(evidence, trial.args, convert), trial.expected)
        for trial in sample
    )


def bool_addition(evidence: Evidence) -> Fault | None:
    """Find arithmetic on booleans: NumPy's `True + True` is True, and `True - True` raises."""
    if evidence.raised(TypeError, "numpy boolean"):
        return Fault(mistake="bool-addition", trial=evidence.smallest)
    return Fault(mistake="bool-addition") if is_mended_by(evidence, as_integers) else None


def is_true_test(evidence: Evidence) -> str:
    """Point out a test such as `alive is True`, on a line of its own."""

    def as_pythons(cells: Board) -> object:
        return cells.astype(object) if cells.ndim else bool(cells)

    if is_written_with(evidence.function, "IS_OP") and is_mended_by(evidence, as_pythons):
        return (
            "\nThe cause is a test such as `is True`. It asks for Python's own True, and a cell of "
            "a NumPy board is never that. Write `if alive:`, or use `==`."
        )
    return ""


def values_stored(evidence: Evidence, *args: object, only_in_first: bool = False) -> list[object]:
    """List what the answer assigns to boolean cells, before NumPy turns it into True or False.

    `only_in_first` leaves out the cells that are not those of its first argument.
    """
    stored = []
    watched: list[Board] = []

    def note(target: Board, value: ArrayLike) -> None:
        if target.dtype == bool and (not only_in_first or np.may_share_memory(target, watched[0])):
            stored.extend(np.ravel(value).tolist())

    def watch(board: Board) -> Board:
        watched.append(on_each_write(board.copy(), note))
        return watched[-1]

    result_with(evidence, args, watch)
    return stored


def marker_values(evidence: Evidence) -> Fault | None:
    """Find the trick of marking a dying cell with 2, say, which needs a board of numbers."""

    def markers(trial: Trial) -> list[str]:
        stored = values_stored(evidence, *trial.args)
        return sorted({str(value) for value in stored if value not in (0, 1)})

    def needs_numbers(trial: Trial) -> bool:
        """On a board of numbers the result differs, and the answer clears its markers away."""
        result = as_grid(result_with(evidence, trial.args, lambda board: board.astype(int)))
        return bool(result.size and np.isin(result, (0, 1)).all()) and not trial.gave(result)

    sample = [
        trial for trial in evidence.failures[-5:] if is_board(trial.expected) and markers(trial)
    ]
    if not sample or not all(map(needs_numbers, sample)):
        return None
    shown = evidence.clearest(lambda trial: is_roomy(trial) and markers(trial))
    if not shown:
        return None
    text = f"Here you store {' and '.join(markers(shown)[:3])}, but the board keeps only True."
    return Fault(text, "marker-values", trial=shown)
