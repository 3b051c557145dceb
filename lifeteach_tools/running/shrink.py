"""Cutting a case down, without making it one that the exercise would never set.

Nobody tells us that a list is always sorted, or that k is never past its end. So we note the facts
that are true of every case, and a smaller case has to keep them all. Items are only ever taken
out, never invented, which by itself keeps most others: order, range, format, no repeats.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from lifeteach_tools.running.values import SCALARS, Arguments

SIZED = (list, tuple, str, set, frozenset, dict, np.ndarray)
LONG_TEXT = 12  # anything shorter is as likely to be a name, of which a part means nothing


def smaller(args: Arguments, cases: Sequence[Arguments]) -> Iterator[Arguments]:
    """Yield the arguments with parts taken out, the boldest cuts first."""
    sized = [k for k, value in enumerate(args) if _size(value)]
    for size in dict.fromkeys(len(args[k]) for k in sized):
        together = [k for k in sized if len(args[k]) == size]
        for cut in _cuts(size) if len(together) > 1 else ():
            yield tuple(_without(a, cut) if k in together else a for k, a in enumerate(args))
    for k, value in enumerate(args):
        if type(value) is int:  # only values that it takes elsewhere are known to be allowed
            used = {case[k] for case in cases if type(case[k]) is int}
            choices: Any = sorted((n for n in used if abs(n) < abs(value)), key=abs)[:8]
        else:
            choices = _less(value)
        yield from ((*args[:k], less, *args[k + 1 :]) for less in choices)


def _size(value: Any) -> int:
    """Return how many parts could be taken out of a value."""
    if type(value) is str and not (len(value) > LONG_TEXT and value.isalpha()):
        return 0
    return len(value) if type(value) in SIZED and getattr(value, "ndim", 1) > 0 else 0


def _cuts(size: int) -> Iterator[range]:
    lengths = {size >> k for k in range(size.bit_length())} | {min(size, 2)} if size else set()
    for length in sorted(lengths, reverse=True):
        yield from (range(start, min(start + length, size)) for start in range(0, size, length))


def _without(value: Any, cut: range) -> Any:
    if isinstance(value, np.ndarray):
        return np.delete(value, cut, axis=0)
    if isinstance(value, list | tuple | str):
        return value[: cut.start] + value[cut.stop :]  # type: ignore[operator]
    items = list(value.items()) if isinstance(value, dict) else sorted(value, key=repr)
    return type(value)(_without(items, cut))


def _less(value: Any) -> Iterator[Any]:
    yield from (_without(value, cut) for cut in _cuts(_size(value)))
    if type(value) is str and all(word.isalpha() for word in value.split(" ")):
        yield from (" ".join(words) for words in _less(value.split(" ")) if " " in value)
    elif isinstance(value, np.ndarray) and value.ndim == 2:
        yield from (np.delete(value, cut, axis=1) for cut in _cuts(value.shape[1]))
    elif type(value) is list and value and all(type(row) is list for row in value):
        for cut in _cuts(len(value[0])):
            yield [_without(row, cut) for row in value]
        for k, row in enumerate(value):
            yield from ([*value[:k], less, *value[k + 1 :]] for less in _less(row))


# Each gives something that may be the same in every case. One that raises does not apply.
OF_ONE: list[Callable[[Any], Hashable]] = [
    lambda x: len(x) >= 1 or None,
    lambda x: len(x) >= 2 or None,
    lambda x: len(x) >= 3 or None,
    lambda x: len(x) if len(x) <= 4 or isinstance(x, tuple) else None,  # a record
    lambda x: len(x) % 2,
    lambda x: len(x).bit_count() == 1 or None,
    lambda x: min(len(x[0]), 3),
    lambda x: len(x[0]) == len(x) or None,
    lambda x: len(set(map(len, x))) <= 1 or None,
]
OF_ITEMS: list[Callable[[Any], Hashable]] = [
    lambda x: x[0],
    lambda x: x[-1],
    lambda x: min(x),
    lambda x: round(sum(x), 9),
    lambda x: x == sorted(x) or None,
    lambda x: x == sorted(x, reverse=True) or None,
    lambda x: x == x[::-1] or None,
    lambda x: len(set(x)) < len(x) or None,
    lambda x: len(set(map(repr, x))) == len(x) or None,
    lambda x: not x or max(x) - min(x) - len(x),  # a run of numbers, or one with a gap to find
    lambda x: all(0 <= item < len(x) for item in x) or None,
    lambda x: any(item > 0 for item in x) or None,
    lambda x: 2 * x.count(sorted(x)[len(x) // 2]) > len(x) or None,  # a majority
    lambda x: all(x[(k - 1) // 2] <= x[k] for k in range(1, len(x))) or None,  # a heap
    lambda x: all(x[(k - 1) // 2] >= x[k] for k in range(1, len(x))) or None,
]
OF_TWO: list[Callable[[Any, Any], Hashable]] = [
    lambda a, b: bool(a < b) or None,
    lambda a, b: bool(a <= b) or None,
    lambda a, b: int.__lt__(a, len(b)) or None,
    lambda a, b: int.__le__(a, len(b)) or None,
    lambda a, b: int.__sub__(a, len(b)),
    lambda a, b: int.__lt__(a, len(b[0])) or None,
    lambda a, b: len(a) - len(b),
    lambda a, b: len(a) <= len(b) or None,
    lambda a, b: len(a[0]) - len(b),
    lambda a, b: len(a[0]) - len(b[0]),
    lambda a, b: type(b) is not np.ndarray and a in b or None,
    lambda a, b: any(a == row[0] for row in b) or None,
    lambda a, b: any(a == row[-1] for row in b) or None,
    lambda a, b: set(a) <= set(b) or None,
    lambda a, b: all(int.__lt__(index, len(b)) for index in a) or None,
]


def facts(args: Arguments) -> set[Hashable]:
    """Return what is true of a case, as (the test, where it was made, what it gave)."""
    found: set[Hashable] = set()

    def note(tests: Sequence[Callable[..., Hashable]], where: Hashable, *values: Any) -> None:
        for test in tests:
            with suppress(TypeError, ValueError, LookupError, ArithmeticError):
                if (result := test(*values)) is not None:
                    found.add((test, where, result))

    for k, value in enumerate(args):
        note(OF_ONE, k, value)
        if type(value) in SIZED and getattr(value, "ndim", 1) == 1:
            note(OF_ITEMS, k, sorted(value, key=repr) if type(value) is set else list(value))
        if isinstance(value, dict):
            note([frozenset, _leads_only_to_keys], k, value)
        if type(value) is list:
            note(OF_ROWS, k, value)
    for (j, a), (k, b) in permutations(enumerate(args), 2):
        if type(a) in SCALARS or type(a) in SIZED:
            note(OF_TWO, (j, k), a, b)
    return found


def _leads_only_to_keys(graph: dict[Any, Any]) -> bool | None:
    return all(node in graph for nodes in graph.values() for node in nodes) or None


OF_ROWS: list[Callable[[Any], Hashable]] = [
    lambda rows: all(len(row) >= 1 for row in rows) or None,
    lambda rows: all(len(row) >= 2 for row in rows) or None,
    lambda rows: all(len(row) >= 3 for row in rows) or None,
    lambda rows: all(len(row) == k + 1 for k, row in enumerate(rows)) or None,
]


def kept_by(cases: Sequence[Arguments]) -> set[Hashable]:
    """Return the facts that are true of every case. A sample can only err on the side of care."""
    sample = [*cases[:60], *cases[60 :: len(cases) // 40 + 1]]
    return set.intersection(*map(facts, sample))
