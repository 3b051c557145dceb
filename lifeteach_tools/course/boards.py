"""Life's boards and packed words, for the checker: how they are judged, cut down and drawn."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from lifeteach import guards
from lifeteach.board import Board, cells_of
from lifeteach.patterns import rle
from lifeteach_tools.checker.trial import Domain, Fault, Trial
from lifeteach_tools.course.phrases import joined
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.running import shrink
from lifeteach_tools.running.compare import Gap, difference
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.values import Arguments, built_in

WORD_TYPES = (np.uint32, np.int32, np.uint64)


class Boards(Domain):
    """Treats boards and packed words as pictures, and any other value as `Domain` does."""

    def compare(self, trial: Trial) -> Fault | None:
        wants_a_board = is_board(trial.expected) and trial.expected.size
        return (not_a_board(trial.got) if wants_a_board else None) or super().compare(trial)

    def smaller(self, trial: Trial, cases: Sequence[Arguments]) -> Iterator[Arguments]:
        """Cut rows off, then columns, keeping (i, j) on the same cell. Then kill live cells."""
        args = trial.args
        if not any(map(is_drawn, args)):
            yield from super().smaller(trial, cases)
        elif is_board(args[0]):  # packed words are left whole, since they go with their width
            position = {name: k for k, name in enumerate(trial.parameters)}
            boards = [k for k, value in enumerate(args) if is_board(value)]
            yield from shrink.cropped(args, dict.fromkeys(boards, 0), position.get("i"))
            columns = dict.fromkeys(boards, 1)
            if "above" in position:  # a saved row loses the same columns
                columns[position["above"]] = 0
            yield from shrink.cropped(args, columns, position.get("j"))
            for board in shrink.cleared(args[0]):
                yield board, *args[1:]

    def literal(self, value: object) -> str:
        if isinstance(value, np.bool_):  # an answer can work for True, and fail for this
            return f"np.{value}_"
        if is_board(value) and value.size > 200:
            _header, *lines = rle.write(value).splitlines()
            return f'lt.parse("{" ".join(lines)}")'
        if is_board(value) and value.size:
            return f'lt.parse("{as_text(value, "/")}")'
        if isinstance(value, np.ndarray) and is_board(value[None]) and value.size > 4:
            return f"{self.literal(value[None])}[0]"
        return super().literal(value)

    def panels(self, trial: Trial) -> list[Panel]:
        """Draw the arguments, and then the expected result beside the actual one."""
        named = trial.named
        panels = [
            Panel(f"{name}, before" if name == trial.writes else name, as_grid(value))
            for name, value in named.items()
            if is_drawn(value) and (name != "new" or value.any())  # a blank `new` shows nothing
        ]
        if panels and "i" in named and "j" in named:
            panels[0].marks["focus"] = [(named["i"], named["j"])]
        if trial.changed is not None:
            title = f"{trial.parameters[trial.changed]}, after"
            before = trial.args[trial.changed]
            panels += side_by_side(before, trial.after[trial.changed], title)[1:]
        elif trial.error is None:
            panels += result_panels(trial)
        return panels

    def given(self, trial: Trial) -> str:
        if not any(map(is_drawn, trial.args)):
            return super().given(trial)
        rest = [f"{name} = {brief(a)}" for name, a in trial.named.items() if not is_drawn(a)]
        return "On the input shown" + (f", with {', '.join(rest)}" if rest else "")

    def wrong_result(self, trial: Trial) -> str:
        expected = trial.expected
        if isinstance(expected, list) and expected and is_board(expected[0]):
            entry = first_wrong_entry(trial)
            if entry is None:
                return f"the result should be a list of {len(expected)} boards."
            return f"entry {entry} of your list is wrong by the time that it is returned."

        panels = result_panels(trial)
        wrong = panels[-1].marks.get("wrong") if panels else None
        if wrong and expected.dtype == np.uint64:
            return f"column {wrong[0][1]} comes out wrong."
        if not is_board(expected) or not expected.size:
            return super().wrong_result(trial)
        if not wrong:
            return f"the shape should be {expected.shape}, not {np.shape(trial.got)}."
        if len(wrong) > 4:
            return f"{len(wrong)} cells come out wrong, starting with {wrong[0]}."
        if len(wrong) > 1:
            return f"cells {joined(wrong)} come out wrong."
        return f"cell {wrong[0]} comes out wrong."


IN_LESSONS = Boards(allows=Gap.CONTAINER)  # no lesson is about lists and tuples


def same_value(trial: Trial) -> Fault | None:
    """Judge an exercise whose lesson allows any type of result, so that none earns a remark."""
    fault = IN_LESSONS.compare(trial)
    trial.remark = ""
    return fault


def is_board(value: object) -> TypeGuard[Board]:
    return isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype == bool


def is_drawn(value: object) -> bool:
    """Say whether one of our own values is shown as a picture, and not in words."""
    return isinstance(value, np.ndarray) and as_grid(value).size > 0


def not_a_board(value: object, most_cells: int = guards.MAX_CELLS) -> Fault | None:
    """Say why a student's result is not a proper board, if it is not."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype != bool:
        # The guard would go on to say how to mend this, which is the answer to an exercise.
        return Fault(f"Your result must hold booleans, not {value.dtype}.")
    if isinstance(value, list) and all(isinstance(row, np.ndarray) for row in value):
        if any(map(np.shares_memory, value, value[1:])):
            return Fault("Your result has aliased rows.")
        value = [row.tolist() for row in value]
    try:
        height, width = guards.require_board(value, "your result")
    except (TypeError, ValueError) as error:
        return Fault(str(error)[0].upper() + str(error)[1:])
    if height * width > most_cells:
        return Fault(
            f"Your board has {height * width:,} cells, and may have at most {most_cells:,}."
        )
    return None


def bits_of(words: NDArray[np.integer]) -> Board:
    """Unpack words of any size, with bit 0 of each word on the left."""
    little_endian = np.ascontiguousarray(np.atleast_2d(words), words.dtype.newbyteorder("<"))
    return np.unpackbits(little_endian.view(np.uint8), axis=1, bitorder="little").astype(bool)


def as_grid(value: object) -> NDArray[Any]:
    """Return a student's value as rows of cells or numbers, or else as a grid with no cells.

    Packed words become their bits, and a flat list becomes one row.
    """

    def plain(part: object, depth: int) -> object:
        """Keep only lists and numbers, so that NumPy calls no method of the student's."""
        part = built_in(part)
        if isinstance(part, list | tuple) and depth:
            return [plain(entry, depth - 1) for entry in part]
        return part if isinstance(part, int | float) else None

    with suppress(ValueError):  # it is ragged
        array = np.asarray(value if isinstance(value, np.ndarray) else plain(value, 2))
        if array.ndim in (1, 2) and array.dtype.kind in "biuf":
            is_packed = isinstance(value, np.ndarray) and array.dtype in WORD_TYPES
            return bits_of(array) if is_packed else np.atleast_2d(array)
    return np.zeros((0, 0), bool)


def side_by_side(expected: object, actual: object, title: str = "Yours") -> list[Panel]:
    """Draw an array beside what it should be, with the differences marked, if both can be drawn."""
    should = as_grid(expected)
    does = as_grid(actual)
    if not is_drawn(expected) or not does.size:
        return []
    marks = {"wrong": cells_of(should != does)} if should.shape == does.shape else {}
    return [Panel("Expected", should), Panel(title, does, marks)]


def first_wrong_entry(trial: Trial) -> int | None:
    found = difference(trial.got, trial.expected)
    return found.path[0] if found and found.path else None


def result_panels(trial: Trial) -> list[Panel]:
    """Draw the expected array beside the actual one. Of a list of boards, draw the wrong one."""
    expected = trial.expected
    got = trial.got
    if isinstance(expected, list) and (entry := first_wrong_entry(trial)) is not None:
        return side_by_side(expected[entry], got[entry])
    is_packed = getattr(expected, "dtype", None) == np.uint64
    return side_by_side(expected, as_words(got) if is_packed else got)


def as_words(value: object) -> object:
    """Return a list of numbers, or an array of any type, as uint64 words. Leave anything else."""
    grid = as_grid(value)
    if not grid.size or not np.isfinite(grid).all():
        return value
    return np.array([int(word) % 2**64 for word in np.array(value, object).flat], np.uint64)
