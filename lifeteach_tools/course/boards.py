"""Life's boards and packed words, for the checker: how they are judged, cut down and drawn."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lifeteach import guards
from lifeteach.board import Board, cells_of
from lifeteach.patterns import rle
from lifeteach_tools.checker.registry import EXERCISES, Exercise, Function
from lifeteach_tools.checker.trial import Domain, Fault, Trial
from lifeteach_tools.course.phrases import joined
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.running import shrink, values
from lifeteach_tools.running.values import Arguments, Gap, brief, difference

WORDS = (np.uint32, np.int32, np.uint64)


def exercise(
    lesson: int, *hints: str, name: str | None = None, **options: Any
) -> Callable[[Function], Function]:
    """Register the decorated function as the reference answer of an exercise in a lesson."""

    def register(reference: Function) -> Function:
        key = name or reference.__name__
        defaults: dict[str, Any] = {"label": next_label(lesson), "domain": IN_LESSONS}
        EXERCISES[key] = Exercise(key, reference, lesson, hints, **(defaults | options))
        return reference

    return register


def next_label(lesson: int) -> str:
    letters = [task.label[-1] for task in EXERCISES.values() if task.lesson == lesson]
    return f"{lesson}{chr(ord(letters[-1]) + 1) if letters else 'A'}"


class Boards(Domain):
    def compare(self, trial: Trial) -> Fault | None:
        """A board must be a proper board, and every result the expected one."""
        if is_board(trial.expected) and trial.expected.size and (fault := not_a_board(trial.got)):
            return fault
        return super().compare(trial)

    def smaller(self, trial: Trial, cases: Sequence[Arguments]) -> Iterator[Arguments]:
        if trial.args and is_board(trial.args[0]):
            return smaller(trial.args, trial.parameters)
        if any(map(is_drawn, trial.args)):  # a row of words goes with its width
            return iter(())
        return super().smaller(trial, cases)

    def literal(self, value: Any) -> str:
        return literal(value)

    def panels(self, trial: Trial) -> list[Panel]:
        """Draw the arguments, and the expected result beside the actual one."""
        named, found = trial.named, list[Panel]()
        for name, value in named.items():
            if is_drawn(value) and (name != "new" or value.any()):
                title = f"{name}, before" if name == trial.writes else name
                here = {"i", "j"} <= set(named) and not found
                focus = {"focus": [(named["i"], named["j"])]} if here else {}
                found.append(Panel(title, as_grid(value), focus))
        if trial.changed is None:
            return found + (results(trial) if trial.error is None else [])
        before, after = trial.args[trial.changed], as_grid(trial.after[trial.changed])
        if is_drawn(before) and after is not None:
            title = f"{trial.parameters[trial.changed]}, after"
            found += expected_beside(as_grid(before), after, title)[1:]
        return found

    def given(self, trial: Trial) -> str:
        if not any(map(is_drawn, trial.args)):
            return super().given(trial)
        rest = [f"{name} = {brief(a)}" for name, a in trial.named.items() if not is_drawn(a)]
        return "On the input shown" + (f", with {', '.join(rest)}" if rest else "")

    def wrong_result(self, trial: Trial) -> str:
        expected, found = trial.expected, difference(trial.got, trial.expected)
        if getattr(expected, "dtype", None) == np.uint64 and (drawn := results(trial)):
            if wrong := drawn[-1].marks.get("wrong"):
                return f"column {wrong[0][1]} comes out wrong."
        if isinstance(expected, list) and expected and is_board(expected[0]):
            if found and found.path:
                return (
                    f"entry {found.path[0]} of your list is wrong by the time that it is returned."
                )
            return f"the result should be a list of {len(expected)} boards."
        if not is_board(expected) or not expected.size:
            return super().wrong_result(trial)
        if np.shape(trial.got) != expected.shape:
            return f"the shape should be {expected.shape}, not {np.shape(trial.got)}."
        cells = cells_of(expected != np.array(trial.got))
        if len(cells) > 4:
            return f"{len(cells)} cells come out wrong, starting with {cells[0]}."
        return (
            f"cells {joined(cells)} come out wrong."
            if cells[1:]
            else f"cell {cells[0]} comes out wrong."
        )


IN_LESSONS = Boards(allows=Gap.CONTAINER)  # no lesson is about lists and tuples
compare = IN_LESSONS.compare


def is_board(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype == bool


def is_drawn(value: Any) -> bool:
    """Say whether a value is shown as a picture, and not in words."""
    return isinstance(value, np.ndarray) and as_grid(value) is not None


def as_plain(value: Any, depth: int = 4) -> Any:
    """Reduce a result to lists and numbers, so that style and a doctored == count for nothing."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array.tolist()
        value = array.tolist()
    if isinstance(value, list | tuple) and depth:
        return [as_plain(part, depth - 1) for part in value]
    return value if type(value) in (bool, int, float) else None


def not_a_board(value: Any, most: int = guards.MAX_CELLS) -> Fault | None:
    if isinstance(value, list) and value and all(isinstance(row, np.ndarray) for row in value):
        if any(map(np.shares_memory, value, value[1:])):
            return Fault("Your result has aliased rows.")
        value = [row.tolist() for row in value]
    try:
        height, width = guards.require_board(value, "your result")
    except (TypeError, ValueError) as error:
        cause = str(error).split(". ")[0].rstrip(".")  # without the advice, which is an answer
        return Fault(f"{cause[0].upper()}{cause[1:]}.")
    if height * width > most:
        return Fault(f"Your board has {height * width:,} cells, and may have at most {most:,}.")
    return None


def smaller(args: Arguments, parameters: list[str]) -> Iterator[Arguments]:
    """Yield the arguments with rows or columns cut from the board, and then with cells killed."""
    for axis, index in enumerate("ij"):
        axes = {position: axis for position, value in enumerate(args) if is_board(value)}
        if index == "j" and "above" in parameters:
            axes[parameters.index("above")] = 0
        yield from shrink.cropped(
            args, axes, parameters.index(index) if index in parameters else None
        )
    for board in shrink.cleared(args[0]):
        yield board, *args[1:]


def literal(value: Any) -> str:
    """Write a value as Python that makes it."""
    if isinstance(value, np.bool_):  # an answer can be right for True, and wrong for this
        return f"np.{value}_"
    if not isinstance(value, np.ndarray) or value.dtype != bool or not value.size:
        return values.literal(value)
    if is_board(value):
        rows = rle.write(value).splitlines()[1:] if value.size > 200 else [as_text(value, "/")]
        return f'lt.parse("{" ".join(rows)}")'
    is_row = value.ndim == 1 and value.size > 4
    return f"{literal(value[None])}[0]" if is_row else values.literal(value)


def as_grid(value: Any) -> Any:
    """Return a value as rows of cells or of small numbers, or None. Words become their bits."""
    if not isinstance(value, np.ndarray | list | tuple):
        return None
    try:
        array = np.asarray(value if isinstance(value, np.ndarray) else as_plain(value))
    except ValueError:  # ragged
        return None
    if array.ndim not in (1, 2) or not array.size or array.dtype.kind not in "biuf":
        return None
    if isinstance(value, np.ndarray) and value.dtype in WORDS:
        little = np.ascontiguousarray(np.atleast_2d(value), value.dtype.newbyteorder("<"))
        return np.unpackbits(little.view(np.uint8), axis=1, bitorder="little").astype(bool)
    return np.atleast_2d(array)


def expected_beside(expected: Board, actual: Any, title: str = "Yours") -> list[Panel]:
    marks = {"wrong": cells_of(expected != actual)} if expected.shape == actual.shape else {}
    return [Panel("Expected", expected), Panel(title, actual, marks)]


def results(trial: Trial) -> list[Panel]:
    """Draw the expected array beside the actual one. Of a list of boards, draw the wrong one."""
    expected, got = trial.expected, trial.got
    if isinstance(expected, list) and (found := difference(got, expected)) and found.path:
        expected, got = expected[found.path[0]], got[found.path[0]]
    if not is_drawn(expected) or as_grid(got) is None:
        return []
    if expected.dtype == np.uint64 and np.isfinite(as_grid(got)).all():
        got = np.array([int(w) % 2**64 for w in np.array(got, object).flat], np.uint64)
    return expected_beside(as_grid(expected), as_grid(got))
