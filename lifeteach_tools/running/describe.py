"""Putting a value into words: `brief` for a message, and `literal` for code that makes it again.

An answer may return anything, such as a million-digit number, or an object whose `repr` raises. So
a description stops when it is long enough, and never calls a method that a student wrote.
"""

import cmath
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np

from lifeteach_tools.running.values import NUMBERS, SCALARS, built_in, fields_of

BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    deque: ("deque([", "])"),
    bytearray: ("[", "]"),
}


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


def _pieces(given: object, inner: Callable[[object], Iterable[str]]) -> Iterator[str]:
    """Yield the text of a value a little at a time. `inner` does the same for each part."""
    value = built_in(given)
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
    elif fields := fields_of(value):
        pairs = (chain([f"{name}="], inner(part)) for name, part in fields.items())
        yield from _joined(f"{kind.__name__}(", pairs, ")")
    else:
        yield _atom(value)


def _joined(opening: str, parts: Iterable[Iterable[str]], closing: str) -> Iterator[str]:
    yield opening
    for k, part in enumerate(parts):
        if k:
            yield ", "
        yield from part
    yield closing


def _atom(value: Any) -> str:
    """Write a value that has no parts. If its `repr` may be a student's, give only its type."""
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
