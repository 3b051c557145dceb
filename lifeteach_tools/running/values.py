"""Copying, comparing and describing ordinary Python values and arrays, nested too.

An answer may return anything: a list that holds itself, a million-digit number, an object whose
`==` always agrees or whose `repr` raises. So a comparison follows the shape of the expected value,
a description stops when it is long enough, and neither calls a method that a student wrote.
"""

import cmath
import copy
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from enum import Enum, IntEnum
from fractions import Fraction
from itertools import chain
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

Arguments = tuple[Any, ...]
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
NUMBERS = (bool, int, float, complex, Fraction, Decimal)
CONTAINERS = frozenset({list, tuple, set, frozenset, dict})
SIZED = CONTAINERS | {str, np.ndarray}
BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    deque: ("deque([", "])"),
    bytearray: ("[", "]"),
}
TOLERANCE = 1e-9  # floats that were added up in another order still agree


def copied(value: Any, levels: float = math.inf) -> Any:
    """Return a copy that shares nothing with the value, and in which no two parts are one.

    For a running function's variable, which may hold itself or something that cannot be copied,
    give `levels`. Then only containers are copied, and only that deep.
    """
    kind = type(value)
    if kind in SCALARS or levels == 0:
        return value
    if isinstance(value, list):
        parts = list.copy(value)  # not through its own methods, which may be watched
        is_flat = SCALARS.issuperset(map(type, parts))  # the usual case, and much quicker
        return parts if is_flat else [copied(part, levels - 1) for part in parts]
    if kind is tuple:
        return tuple(copied(part, levels - 1) for part in value)
    if kind is dict:
        return {key: copied(part, levels - 1) for key, part in value.items()}
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return np.array(value, order="C")
    if levels == math.inf:
        return copy.deepcopy(value)
    return copy.copy(value) if kind in (set, bytearray, deque, np.ndarray) else value


def copies(args: Arguments) -> Arguments:
    return tuple(map(copied, args))


def built_in(value: Any) -> Any:
    """Return an array, a NumPy scalar or an instance of a subclass as the built-in that it is."""
    if type(value) in SCALARS or type(value) in CONTAINERS:
        return value
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value).tolist()
    if isinstance(value, dict):
        return dict(dict.items(value))
    for kind in (list, tuple, set, frozenset):
        if isinstance(value, kind):
            return kind(kind.__iter__(value))  # type: ignore[arg-type]
    for base, unwrap in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
        if isinstance(value, base):
            return unwrap(value)  # type: ignore[arg-type]
    return value


class Gap(IntEnum):
    """How far a result is from the expected one."""

    STYLE = 1  # 1 for True, or a list for an array
    CONTAINER = 2  # a tuple for a list
    NUMBER = 3  # 2.0 for 2
    VALUE = 4


class Difference(NamedTuple):
    gap: Gap
    path: tuple[Any, ...]  # the indexes and keys that lead to it
    got: Any
    expected: Any

    @property
    def place(self) -> str:
        return "".join(f"[{brief(key)}]" for key in self.path)


def difference(got: object, expected: object) -> Difference | None:
    """Return the first of the widest differences between two values, if there is any."""
    if _plainly_equal(got, expected):
        return None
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
        return None if type(one) is type(other) else Gap.CONTAINER, parts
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
    if fields := _fields(expected):
        return _compare_dicts(_fields(got), fields)
    if type(expected) is dict:
        return _compare_dicts(got, expected)
    return None if type(got) is type(expected) and expected == got else Gap.VALUE, []


def _compare_dicts(got: dict[Any, object], expected: dict[Any, object]) -> tuple[Gap | None, Parts]:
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


def _fields(value: object) -> dict[str, object]:
    """Return the attributes of an object whose class was written in Python."""
    if callable(value) or isinstance(value, Enum | ModuleType) or not type(value).__dictoffset__:
        return {}
    return dict(object.__getattribute__(value, "__dict__"))


def kind_of(value: object) -> str:
    """Name a value's type: "a list", "an int"."""
    name = type(built_in(value) if isinstance(value, np.generic) else value).__name__
    name = {"ndarray": "NumPy array", "str": "string"}.get(name, name)
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def literal(value: object) -> str:
    """Write one of our own values as Python that makes it."""
    if isinstance(value, bytearray):
        return repr(value)
    if isinstance(value, np.ndarray):
        kind = "bool" if value.dtype == bool else f"np.{value.dtype}"
        kind = kind if value.dtype.kind in "biufc" else repr(value.dtype.str)
        shape = f".reshape({value.shape})" if not value.size and value.ndim > 1 else ""
        return f"np.array({literal(value.tolist())}, dtype={kind}){shape}"
    return "".join(_pieces(value, lambda part: [literal(part)]))


def brief(value: object, room: int = 90) -> str:
    """Describe any value at all, in about this many characters."""
    value = built_in(value)
    if type(value) is int and abs(value) >= 10**room:
        return f"{Decimal(value):.4e}" if value.bit_length() < 20_000 else "a huge number"
    if type(value) is float and len(repr(value)) > room:
        return f"{value:.6g}"

    def pieces(part: object) -> Iterator[str]:
        return _pieces(part, pieces)

    text = ""
    for piece in pieces(value):
        text += piece
        if len(text) > room:
            return f"{text[: room - 4]} ..."
    return text


def _pieces(value: Any, inner: Callable[[object], Iterable[str]]) -> Iterator[str]:
    """Yield the text of a value a little at a time. `inner` does the same for each part."""
    value = built_in(value)
    kind = type(value)
    if kind in (list, tuple, deque, bytearray) or (kind in (set, frozenset) and value):
        # A set's own order can change from one run of Python to the next.
        unordered = kind in (set, frozenset) and len(value) < 10_000
        parts = map(inner, sorted(value, key=brief) if unordered else value)
        opening, closing = BRACKETS[kind]
        yield from _joined(opening, parts, ",)" if kind is tuple and len(value) == 1 else closing)
    elif kind is dict:
        pairs = (chain(inner(key), [": "], inner(part)) for key, part in value.items())
        yield from _joined("{", pairs, "}")
    elif fields := _fields(value):
        pairs = (chain([f"{name}="], inner(part)) for name, part in fields.items())
        yield from _joined(f"{kind.__name__}(", pairs, ")")
    else:
        yield _atom(value)


def _joined(opening: str, parts: Iterable[Iterable[str]], closing: str) -> Iterator[str]:
    yield opening
    for k, part in enumerate(parts):
        yield from chain([", "] if k else [], part)
    yield closing


def _atom(value: Any) -> str:
    kind = type(value)
    if kind is float and not cmath.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name}"
    if kind not in {*SCALARS, *NUMBERS, range, set, frozenset} and kind.__module__ != "datetime":
        return kind_of(value)
    try:
        return repr(value)
    except ValueError:  # Python refuses to write thousands of digits in decimal
        return hex(value) if kind is int else kind_of(value)
