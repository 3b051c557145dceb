"""Measuring the extra storage of an in-place answer, by how it grows with the board."""

import array
import collections
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from lifeteach.measure import peak_bytes
from lifeteach_tools.checker.evidence import Evidence, Unmeasurable
from lifeteach_tools.checker.registry import declare_mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.cases import soup
from lifeteach_tools.running.limits import Stopped
from lifeteach_tools.running.source import is_students
from lifeteach_tools.running.values import Arguments

CONTAINERS = (list, tuple, set, frozenset, collections.deque)


declare_mistake(
    "second-board",
    "",
    "4.1 What do we still need?",
    """Your extra storage grows as the whole input does. A copy, a padded copy, an array of counts
    and a list of changes each hold the whole input over again.""",
)
declare_mistake(
    "two-rows",
    "",
    "4.3 One row and three sums",
    """You hold two or more rows at once, and one is enough. Think about when an entry of the saved
    row is needed for the last time, and what could then go in its place.""",
)


def peak_on(evidence: Evidence, *args: Any) -> int:
    outcomes = []
    peak = peak_bytes(
        lambda: outcomes.append(evidence.limits.call(evidence.function, *args, more=4)), repeats=1
    )
    if outcomes[0].error is not None:
        raise Unmeasurable(outcomes[0].error)
    return peak


def grows_with_length(evidence: Evidence, arguments: Callable[[int], Arguments]) -> Fault | None:
    """Complain if a longer input costs more memory. `arguments` makes one of a given length."""
    for _ in range(3):
        short, long = (peak_on(evidence, *arguments(n)) for n in (1000, 5000))
        if long - short < 400:  # under one bit for each entry
            return None
    return Fault("Every result is right, but the peak memory grows with the input.", "second-board")


def grows_with_area(evidence: Evidence) -> Fault | None:
    """Complain if extra rows cost memory, and cost more when they are wider."""

    half_a_bit_a_cell = 200 * (40 - 8) / 16  # in bytes

    def for_more_rows(width: int, attempt: int) -> int:
        # Both heights are under 256, past which Python allocates its integers.
        short, tall = (peak_on(evidence, soup(height + attempt, width)) for height in (30, 230))
        return tall - short

    # Other threads allocate too, so only growth that shows three times running counts.
    for attempt in range(3):
        narrow = for_more_rows(8, attempt)
        if narrow < 100 or for_more_rows(40, attempt) - narrow < half_a_bit_a_cell:
            return None
    return Fault(
        "Every result is right, but the peak memory grows with height x width.", "second-board"
    )


def entries(value: Any, board: Any, seen: set[int]) -> int:
    """Count the values held inside something. Views of the board and all-dead rows save nothing."""
    if isinstance(value, np.ndarray):
        while isinstance(value.base, np.ndarray):
            value = value.base
    if id(value) in seen or value is board or isinstance(value, np.generic | float):
        return 0
    if isinstance(value, int):
        return value.bit_length() if value.bit_length() > 16 else 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.size if value.any() else 0
    if isinstance(value, bytes | bytearray | array.array):
        return len(value) if any(value) else 0
    if isinstance(value, dict):
        value = list(value.values())
    elif is_instance_of_theirs(value):
        value = list(vars(value).values())
    if not isinstance(value, CONTAINERS):
        return 0
    if all(isinstance(part, int | np.generic) for part in value):
        return len(value) if any(value) else 0
    return sum(max(1, entries(part, board, seen)) for part in value)


def is_instance_of_theirs(value: Any) -> bool:
    built_in = type(value).__module__ in ("builtins", "collections")
    return hasattr(value, "__dict__") and not built_in and not callable(value)


class SpareBits(Stopped):
    """The answer keeps more than a boolean in each cell."""


def most_held(evidence: Evidence, width: int) -> int:
    """Return the most values that the answer's variables held at once, on a board this wide."""
    board, most = soup(4, width, 0.5), 0
    board[:, -1] = True
    last = board.copy()

    def look(frame: FrameType, event: str, returned: Any) -> Any:
        nonlocal most, last
        if not is_students(frame.f_code):
            return None
        if board.view(np.uint8).max() > 1:  # a boolean takes a byte, so it has bits to spare
            raise SpareBits
        written = int(np.count_nonzero(board != last))
        in_comprehension = frame.f_code.co_name.startswith("<")
        if written or isinstance(returned, list | np.ndarray) and not in_comprehension:
            last, values = board.copy(), [returned]
            caller: FrameType | None = frame
            while caller and is_students(caller.f_code):
                values += caller.f_locals.values()
                values += [caller.f_globals.get(name) for name in caller.f_code.co_names]
                caller = caller.f_back
            seen: set[int] = set()
            held = sum(entries(value, board, seen) for value in values)
            # A row that is written in one go was first built beside the saved one.
            most = max(most, held, 2 * width if written > width // 4 else 0)
        return look

    outcome = evidence.limits.call(evidence.function, board, tracer=look, more=4)
    if outcome.error is not None:
        raise outcome.error if type(outcome.error) is SpareBits else Unmeasurable(outcome.error)
    return most


def one_row_only(evidence: Evidence) -> Fault | None:
    if fault := grows_with_area(evidence):
        return fault
    try:
        rows = (most_held(evidence, 80) - most_held(evidence, 40)) / 40
    except SpareBits:
        text = "Every result is right, but it keeps a second value in the spare bits of each cell."
        return Fault(text, "second-board")
    if rows > 1.5:
        return Fault(
            f"Every result is right, but it holds {rows:.0f} values for each column.", "two-rows"
        )
    evidence.also.append("It keeps no more than one row.")
    return None
