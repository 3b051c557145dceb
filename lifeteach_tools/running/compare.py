"""Comparing what an answer gave with what was expected, and saying how far apart they are.

An answer may return anything, such as a list that holds itself, or an object whose `==` always
agrees. So a comparison follows the shape of the expected value, and never trusts a student's `==`.
"""

import cmath
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.values import NUMBERS, SCALARS, built_in, fields_of

Key = TypeVar("Key")
TOLERANCE = 1e-9  # floats that were added up in another order still agree


class Gap(IntEnum):
    """How far a result is from the expected one."""

    STYLE = 1  # 1 for True, or a list for an array
    CONTAINER = 2  # a tuple for a list
    NUMBER = 3  # 2.0 for 2
    VALUE = 4


class Difference(NamedTuple):
    """One part of a result that is not as expected."""

    gap: Gap
    path: tuple[Any, ...]  # the indices and keys that lead to it
    got: Any
    expected: Any

    @property
    def place(self) -> str:
        """The path as Python writes it, such as `[2]["name"]`."""
        return "".join(f"[{brief(key)}]" for key in self.path)


def difference(got: object, expected: object) -> Difference | None:
    """Return the first of the widest differences between two values, if there is any."""
    widest = None
    waiting: list[tuple[object, object, tuple[object, ...]]] = [(got, expected, ())]
    while waiting:
        one, other, path = waiting.pop()
        gap, parts = _compare(one, other)
        if gap and (widest is None or gap > widest.gap):
            widest = Difference(gap, path, one, other)
            if gap is Gap.VALUE:
                break
        waiting += [(a, b, (*path, key)) for key, a, b in reversed(parts)]
    return widest


def same(got: object, expected: object) -> bool:
    """Say whether two values are equal, whatever their types."""
    found = difference(got, expected)
    return found is None or found.gap < Gap.VALUE


Parts = list[tuple[object, object, object]]  # an index or a key, and what each value has there


def _compare(got: object, expected: object) -> tuple[Gap | None, Parts]:
    """Compare the outsides of two values, and pair up the parts that are still to be compared."""
    if got is expected or _plainly_equal(got, expected):
        return None, []
    one = built_in(got)
    other = built_in(expected)
    if type(one) in NUMBERS and type(other) in NUMBERS:
        return _compare_numbers(one, other), []
    if type(one) in (list, tuple) and type(other) in (list, tuple):
        if len(one) != len(other):
            return Gap.VALUE, []
        parts: Parts = []
        if not _plainly_equal(one, other):
            parts = list(zip(range(len(other)), one, other, strict=True))
        if isinstance(got, np.ndarray) != isinstance(expected, np.ndarray):
            return Gap.STYLE, parts
        return (None if type(one) is type(other) else Gap.CONTAINER), parts
    try:
        return _compare_unordered(one, other)
    except Exception:  # the `==` of something that the student put inside
        return Gap.VALUE, []


def _compare_unordered(got: Any, expected: Any) -> tuple[Gap | None, Parts]:
    """Compare sets, dicts, objects and whatever else is left."""
    if type(got) in (set, frozenset) and type(expected) in (set, frozenset):
        return _compare_dicts(dict.fromkeys(got), dict.fromkeys(expected))
    if type(got).__name__ != type(expected).__name__:  # a notebook may define its class again
        return Gap.VALUE, []
    if fields := fields_of(expected):
        return _compare_dicts(fields_of(got), fields)
    if type(expected) is dict:
        return _compare_dicts(got, expected)
    is_equal = type(got) is type(expected) and expected == got
    return (None if is_equal else Gap.VALUE), []


def _compare_dicts(got: dict[Key, object], expected: dict[Key, object]) -> tuple[Gap | None, Parts]:
    if got.keys() != expected.keys():
        return Gap.VALUE, []
    as_made = {key: key for key in got}  # looking up 2 finds the student's 2.0
    keys: Parts = [(key, as_made[key], key) for key in expected]
    return None, keys + [(key, got[key], expected[key]) for key in expected]


def _plainly_equal(got: Any, expected: Any) -> bool:
    """Settle the commonest cases at the speed of C. False only calls for a closer look."""
    kind = type(expected)
    if type(got) is not kind:
        return False
    if kind is np.ndarray:
        alike = got.shape == expected.shape and got.dtype == expected.dtype
        return bool(alike and not got.dtype.hasobject and got.tobytes() == expected.tobytes())
    if kind in (list, tuple) and len(got) == len(expected):
        kinds = list(map(type, expected))
        return SCALARS.issuperset(kinds) and list(map(type, got)) == kinds and got == expected
    return kind in SCALARS and got == expected


def _compare_numbers(got: Any, expected: Any) -> Gap | None:
    try:
        if isinstance(expected, float | complex):
            close = cmath.isclose(got, expected, rel_tol=TOLERANCE, abs_tol=1e-12)
            return None if close or (cmath.isnan(got) and cmath.isnan(expected)) else Gap.VALUE
        if got != expected:
            return Gap.VALUE
    except (ArithmeticError, ValueError):  # too large for a float, or a signalling NaN
        return Gap.VALUE
    if isinstance(got, float | complex):
        return Gap.NUMBER
    return None if type(got) is type(expected) else Gap.STYLE
