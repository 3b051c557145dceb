"""Making a failing input smaller, so that a student can follow it by hand.

Each function yields candidates, the boldest first. Its caller tries them, keeps the first that
still fails, and starts again from that one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from lifeteach_tools.running.values import SIZED, Arguments, copies

LONG_TEXT = 12  # anything shorter is as likely to be a name, of which a part means nothing


def smaller(args: Arguments, cases: Sequence[Arguments] | None = None) -> Iterator[Arguments]:
    """Yield the arguments with entries taken out, or with a number nearer to zero.

    Without `cases`, any input of the same types will do, as in a proof. With an exercise's cases,
    nothing is invented: entries are only taken out, and a number takes only a value from a case.
    """
    is_cut = _has_entries if cases is None else _is_collection
    lengths = {position: len(value) for position, value in enumerate(args) if is_cut(value)}
    for length in dict.fromkeys(lengths.values()):
        together = [position for position in lengths if lengths[position] == length]
        if len(together) > 1:  # they may have to be of one length
            for cut in _cuts(length):
                yield _cut_from_each(args, dict.fromkeys(together, 0), cut)

    for position, value in enumerate(args):
        if cases is None:
            options = [*_rectangular_parts(value), *_lowered(value)]
        else:
            options = [*_parts(value), *_lower_values_in(cases, position, value)]
        for option in options:
            yield *args[:position], option, *args[position + 1 :]


def cropped(args: Arguments, axes: Mapping[int, int], index: int | None) -> Iterator[Arguments]:
    """Yield the arguments with rows, or columns, cut from either end of several arrays at once.

    `axes` gives the axis to cut, by each array's position among the arguments. `index` is the
    position of an index along that axis, which is kept on the same entry.
    """
    position, axis = next(iter(axes.items()))
    length = args[position].shape[axis]
    for size in _halvings(length // 2):
        for cut in (range(length - size, length), range(size)):
            less = list(_cut_from_each(args, axes, cut))
            if index is not None:
                if args[index] in cut:
                    continue
                less[index] -= size if cut.start == 0 else 0
            yield copies(tuple(less))


def cleared(array: np.ndarray) -> Iterator[np.ndarray]:
    """Yield copies of an array with all its true entries made false, then half, and so on."""
    true = np.flatnonzero(array)
    for size in _halvings(len(true)):
        for start in range(0, len(true), size):
            fewer = array.copy()
            fewer.flat[true[start : start + size]] = False
            yield fewer


def _has_entries(value: Any) -> bool:
    return type(value) in SIZED and getattr(value, "ndim", 1) > 0 and len(value) > 0


def _is_collection(value: object) -> bool:
    """Say whether a part of a case's value would still mean something."""
    if type(value) is str:
        return len(value) > LONG_TEXT and value.isalpha()
    return _has_entries(value)


def _is_list_of_lists(value: object) -> bool:
    return type(value) is list and bool(value) and all(type(row) is list for row in value)


def _halvings(size: int) -> list[int]:
    """Return 10, 5, 2, 1 for 10."""
    return [size >> k for k in range(size.bit_length())]


def _cuts(length: int) -> Iterator[range]:
    """Yield runs of indices: all of them, each half, and so on down to each pair and each one."""
    for size in sorted({*_halvings(length), min(length, 2)} - {0}, reverse=True):
        for start in range(0, length, size):
            yield range(start, min(start + size, length))


def _without(value: Any, cut: range, axis: int = 0) -> Any:
    """Return a value of the same type, without these entries, or on axis 1 these columns."""
    if isinstance(value, np.ndarray):
        return np.delete(value, cut, axis)
    if axis == 1:
        return [_without(row, cut) for row in value]
    if type(value) in (list, tuple, str):
        return value[: cut.start] + value[cut.stop :]
    items = list(value.items()) if isinstance(value, dict) else sorted(value, key=repr)
    return type(value)(_without(items, cut))


def _cut_from_each(args: Arguments, axes: Mapping[int, int], cut: range) -> Arguments:
    return tuple(_without(a, cut, axes[k]) if k in axes else a for k, a in enumerate(args))


def _rectangular_parts(value: Any) -> Iterator[object]:
    """Yield a value without some entries, or a table without some rows or columns."""
    if not _has_entries(value):
        return
    for cut in _cuts(len(value)):
        yield _without(value, cut)
    if _is_list_of_lists(value) or getattr(value, "ndim", 1) == 2:
        for cut in _cuts(len(value[0])):
            yield _without(value, cut, axis=1)


def _parts(value: Any) -> Iterator[Any]:
    """Yield a case's value without some entries or words, or with one of its rows shorter."""
    if _is_collection(value):
        yield from _rectangular_parts(value)
    if type(value) is str and " " in value and all(map(str.isalpha, value.split(" "))):
        yield from map(" ".join, _parts(value.split(" ")))
    if _is_list_of_lists(value):
        yield from _with_one_changed(value, _parts)


def _lower_values_in(cases: Sequence[Arguments], position: int, value: object) -> list[int]:
    """List a few numbers that other cases have for this argument, and that are nearer to zero."""
    if type(value) is not int:
        return []
    used = {case[position] for case in cases if type(case[position]) is int}
    return sorted((n for n in used if abs(n) < abs(value)), key=abs)[:8]


def _lowered(value: object) -> Iterator[object]:
    """Yield a value with one number in it nearer to zero. 1 counts as nearer than -1."""
    if isinstance(value, list):
        yield from _with_one_changed(value, _lowered)
    elif isinstance(value, np.ndarray):
        for entries in _with_one_changed(list(value.flat), _lowered):
            yield np.array(entries, value.dtype).reshape(value.shape)
    elif isinstance(value, int | np.integer | np.bool_):
        n = int(value)
        for other in dict.fromkeys([0, 1, abs(n), n // 2, n - 1 if n > 0 else n + 1]):
            # The most negative int8, say, has no positive twin.
            fits = not isinstance(value, np.integer) or other <= np.iinfo(type(value)).max
            if fits and (abs(other), -other) < (abs(n), -n):
                yield type(value)(other)


def _with_one_changed(
    entries: list[object], options: Callable[[object], Iterator[object]]
) -> Iterator[list[object]]:
    for k, entry in enumerate(entries):
        for option in options(entry):
            yield [*entries[:k], option, *entries[k + 1 :]]
