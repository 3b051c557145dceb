"""The kinds of value that a student's function takes and returns, and the one way to copy them.

Comparing values is in compare.py, and putting them into words is in describe.py.
"""

import copy
import math
from collections import deque
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from types import ModuleType
from typing import Any

import numpy as np

Arguments = tuple[Any, ...]
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
NUMBERS = (bool, int, float, complex, Fraction, Decimal)
CONTAINERS = frozenset({list, tuple, set, frozenset, dict})
SIZED = CONTAINERS | {str, np.ndarray}
# How to get at what an instance of a subclass holds, without calling any method of the subclass.
_CONTENTS: dict[type, Callable[..., object]] = {
    dict: dict.items,
    list: list.__iter__,
    tuple: tuple.__iter__,
    set: set.__iter__,
    frozenset: frozenset.__iter__,
    int: int.__int__,
    float: float.__float__,
    str: str.__str__,
}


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


def built_in(value: object) -> Any:
    """Return an array, a NumPy scalar or an instance of a subclass as the built-in that it is."""
    if type(value) in SCALARS or type(value) in CONTAINERS:
        return value
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value).tolist()
    for kind, contents in _CONTENTS.items():
        if isinstance(value, kind):
            return kind(contents(value))
    return value


def fields_of(value: object) -> dict[str, object]:
    """Return the attributes of an object whose class was written in Python."""
    if callable(value) or isinstance(value, Enum | ModuleType) or not type(value).__dictoffset__:
        return {}
    return dict(object.__getattribute__(value, "__dict__"))
