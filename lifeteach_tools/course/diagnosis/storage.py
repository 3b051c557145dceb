"""Measuring the extra storage of an in-place answer, by how it grows with the input.

Use `grows_with_length`, `grows_with_area` or `one_row_only` as an exercise's `then`. They run only
once every result is correct.
"""

import array
import collections
from collections.abc import Callable
from types import FrameType

import numpy as np

from lifeteach.board import Board
from lifeteach.measure import peak_bytes
from lifeteach_tools.checker.evidence import Evidence, Unmeasurable
from lifeteach_tools.checker.registry import declare_mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.cases import soup
from lifeteach_tools.running.limits import Stopped, Tracer
from lifeteach_tools.running.source import is_students
from lifeteach_tools.running.values import Arguments

ATTEMPTS = 3  # other threads allocate too, so growth counts only if it shows every time
CONTAINERS = (list, tuple, set, frozenset, collections.deque, bytes, bytearray, array.array)

declare_mistake(
    "second-board",
    "",
    "4.1 What do we still need?",
    """Your extra storage grows with the whole input, so the update is not really in place. Look for
    a copy, a padded copy, an array of counts or a list of changes.""",
)
declare_mistake(
    "two-rows",
    "",
    "4.3 One row and three sums",
    """You hold two or more rows at once, and one is enough. When is an entry of the saved row
    needed for the last time, and what could then go in its place?""",
)


def peak_on(evidence: Evidence, *args: object) -> int:
    """Return the most extra bytes that the answer holds during one call."""
    return peak_bytes(lambda: evidence.must_run(*args), repeats=1)


def second_board(why: str) -> Fault:
    return Fault(f"Every result is correct, but {why}.", "second-board")


def grows_with_length(evidence: Evidence, arguments: Callable[[int], Arguments]) -> Fault | None:
    """Complain if a longer input costs more memory. `arguments` makes one of a given length."""
    for _ in range(ATTEMPTS):
        short = peak_on(evidence, *arguments(1000))
        long = peak_on(evidence, *arguments(5000))
        if long - short < 400:  # under one bit for each extra entry
            return None
    return second_board("the memory that it needs grows with the input")


def grows_with_area(evidence: Evidence) -> Fault | None:
    """Complain if extra rows cost memory, and cost more when they are wider."""
    half_a_bit_a_cell = 400  # in bytes, for 200 more rows and 32 more columns

    def cost_of_more_rows(height: int, width: int) -> int:
        # Both heights are under 256, past which Python allocates its integers.
        short = peak_on(evidence, soup(height, width))
        return peak_on(evidence, soup(height + 200, width)) - short

    for height in range(30, 30 + ATTEMPTS):
        narrow = cost_of_more_rows(height, 8)
        if narrow < 100 or cost_of_more_rows(height, 40) - narrow < half_a_bit_a_cell:
            return None
    return second_board("the memory that it needs grows with height x width")


def one_row_only(evidence: Evidence) -> Fault | None:
    """Complain of a second board, or of more than one saved row, whatever type the row has."""
    if fault := grows_with_area(evidence):
        return fault
    try:
        rows = (most_held(evidence, 80) - most_held(evidence, 40)) / 40
    except Unmeasurable as stop:
        if isinstance(stop.error, SpareBits):
            return second_board("it keeps a second value in the spare bits of each cell")
        raise
    if rows > 1.5:
        text = f"Every result is correct, but it holds {rows:.0f} values for each column."
        return Fault(text, "two-rows")
    evidence.also.append("It keeps no more than one row.")
    return None


class SpareBits(Stopped):
    """A boolean takes a whole byte, and the answer hides a second value in the rest of it."""


def most_held(evidence: Evidence, width: int) -> int:
    """Return the most values that the answer's variables hold at once, on a board this wide.

    They are counted just after each write to the board, and when a helper returns a row.
    """
    board = soup(4, width, 0.5)
    board[:, -1] = True  # so that a row kept in one integer is as long as the board is wide
    before = board.copy()
    most = 0

    def look(frame: FrameType, _: str, returned: object) -> Tracer | None:
        nonlocal most
        if not is_students(frame.f_code):
            return None
        if board.view(np.uint8).max() > 1:
            raise SpareBits
        written = np.count_nonzero(board != before)
        is_comprehension = frame.f_code.co_name.startswith("<")
        if written or (isinstance(returned, list | np.ndarray) and not is_comprehension):
            before[:] = board
            seen: set[int] = set()
            held = sum(entries(value, board, seen) for value in [returned, *in_reach(frame)])
            # A row that is written in one go was first built beside the saved one.
            most = max(most, held, 2 * width if written > width // 4 else 0)
        return look

    evidence.must_run(board, tracer=look)
    return most


def in_reach(frame: FrameType | None) -> list[object]:
    """List the variables of a student's call and of its callers, and the globals that they name."""
    values: list[object] = []
    while frame and is_students(frame.f_code):
        values += frame.f_locals.values()
        values += map(frame.f_globals.get, frame.f_code.co_names)
        frame = frame.f_back
    return values


def entries(value: object, board: Board, seen: set[int]) -> int:
    """Count the values held inside something, leaving out whatever has been `seen` already.

    A view of the board saves nothing, and nor does a row that is all dead.
    """
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    if isinstance(value, int):  # a long one is a row of bits
        return value.bit_length() if value.bit_length() > 16 else 0
    if id(value) in seen or value is board:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.size if value.any() else 0

    is_built_in = type(value).__module__ in ("builtins", "collections")
    if isinstance(value, dict):
        parts = list(value.values())
    elif hasattr(value, "__dict__") and not is_built_in and not callable(value):
        parts = list(vars(value).values())
    elif isinstance(value, CONTAINERS):
        parts = list(value)
    else:
        return 0
    if all(isinstance(part, int | np.generic) for part in parts):
        return len(parts) if any(parts) else 0
    return sum(max(1, entries(part, board, seen)) for part in parts)
