"""Guessing an exercise's precondition from its cases, so that a shrunken case keeps it.

Nobody tells us that a list is always sorted, or that k is never past its end. So we note the facts
that are true of every case, and a smaller case has to keep them all. Entries are only ever taken
out, never invented, which by itself keeps most others: order, range, format, no repeats.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from lifeteach_tools.running.values import SCALARS, SIZED, Arguments

# A measurement of one argument or two. It is a fact if every case gives the same. One that gives
# None or False, or raises, says nothing of that case.
Measurement = Callable[[Any], Hashable]

OF_ANY_VALUE: dict[str, Measurement] = {
    "has an entry": lambda x: len(x) >= 1,
    "has two": lambda x: len(x) >= 2,
    "has three": lambda x: len(x) >= 3,
    "fields of a record": lambda x: len(x) if len(x) <= 4 or isinstance(x, tuple) else None,
    "odd or even length": lambda x: len(x) % 2,
    "length is a power of two": lambda x: len(x).bit_count() == 1,
    "width, up to three": lambda x: min(len(x[0]), 3),
    "is square": lambda x: len(x[0]) == len(x),
    "is rectangular": lambda x: len(set(map(len, x))) <= 1,
}
OF_ENTRIES: dict[str, Measurement] = {
    # In a tuple, since the entry itself may be False.
    "first": lambda x: (x[0],),
    "last": lambda x: (x[-1],),
    "least": lambda x: (min(x),),
    "total": lambda x: round(sum(x), 9),
    "rises": lambda x: x == sorted(x),
    "falls": lambda x: x == sorted(x, reverse=True),
    "is a palindrome": lambda x: x == x[::-1],
    "has a repeat": lambda x: len(set(x)) < len(x),
    "has no repeat": lambda x: len(set(map(repr, x))) == len(x),
    "gaps in a run of numbers": lambda x: not x or max(x) - min(x) - len(x),
    "holds its own indices": lambda x: all(0 <= item < len(x) for item in x),
    "has a positive entry": lambda x: any(item > 0 for item in x),
    "has a majority": lambda x: 2 * x.count(sorted(x)[len(x) // 2]) > len(x),
    "is a min-heap": lambda x: all(x[(k - 1) // 2] <= x[k] for k in range(1, len(x))),
    "is a max-heap": lambda x: all(x[(k - 1) // 2] >= x[k] for k in range(1, len(x))),
}
OF_ROWS: dict[str, Measurement] = {
    "each row has an entry": lambda rows: all(len(row) >= 1 for row in rows),
    "each row has two": lambda rows: all(len(row) >= 2 for row in rows),
    "each row has three": lambda rows: all(len(row) >= 3 for row in rows),
    "is a triangle": lambda rows: all(len(row) == k + 1 for k, row in enumerate(rows)),
}
OF_DICTS: dict[str, Measurement] = {
    "keys": frozenset,
    "is a graph": lambda graph: all(node in graph for nodes in graph.values() for node in nodes),
}
# `int.__lt__(a, n)` is `a < n` for an int, and raises for an array.
OF_PAIRS: dict[str, Callable[[Any, Any], Hashable]] = {
    "is less": lambda a, b: bool(a < b),
    "is no more": lambda a, b: bool(a <= b),
    "is an index": lambda a, b: int.__lt__(a, len(b)),
    "is a count": lambda a, b: int.__le__(a, len(b)),
    "distance from the end": lambda a, b: int.__sub__(a, len(b)),
    "is a column": lambda a, b: int.__lt__(a, len(b[0])),
    "difference in length": lambda a, b: len(a) - len(b),
    "is no longer": lambda a, b: len(a) <= len(b),
    "width less length": lambda a, b: len(a[0]) - len(b),
    "difference in width": lambda a, b: len(a[0]) - len(b[0]),
    "is an entry": lambda a, b: type(b) is not np.ndarray and a in b,
    "starts a row": lambda a, b: any(a == row[0] for row in b),
    "ends a row": lambda a, b: any(a == row[-1] for row in b),
    "is a subset": lambda a, b: set(a) <= set(b),
    "holds indices": lambda a, b: all(int.__lt__(index, len(b)) for index in a),
}


def facts(args: Arguments) -> set[Hashable]:
    """Return what is true of a case, as (the measurement, of which arguments, what it gave)."""
    found: set[Hashable] = set()

    def note(table: Mapping[str, Callable[..., Hashable]], where: Hashable, *of: object) -> None:
        for name, measure in table.items():
            with suppress(TypeError, ValueError, LookupError, ArithmeticError):
                result = measure(*of)
                if result is not None and result is not False:
                    found.add((name, where, result))

    for k, value in enumerate(args):
        note(OF_ANY_VALUE, k, value)
        if type(value) in SIZED and getattr(value, "ndim", 1) == 1:
            note(OF_ENTRIES, k, sorted(value, key=repr) if type(value) is set else list(value))
        if isinstance(value, dict):
            note(OF_DICTS, k, value)
        if type(value) is list:
            note(OF_ROWS, k, value)
    for (j, a), (k, b) in permutations(enumerate(args), 2):
        if type(a) in SCALARS or type(a) in SIZED:
            note(OF_PAIRS, (j, k), a, b)
    return found


def kept_by(cases: Sequence[Arguments]) -> set[Hashable]:
    """Return the facts that are true of every case. A sample can only err on the side of care."""
    sample = [*cases[:60], *cases[60 :: len(cases) // 40 + 1]]
    return set.intersection(*map(facts, sample))
