"""Indexing, slicing and writing to lists, tuples and NumPy arrays.

A list holds a Seq, and a slice of it is a new list. An array is a view of some Cells, and a slice
of it is another view of the same ones. A write puts new contents in the machine's store.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lifeteach_tools.prover.model import numbers
from lifeteach_tools.prover.model.machine import Dead, Machine, Piece
from lifeteach_tools.prover.model.terms import Cond, Term, between, both, greatest, ite, known
from lifeteach_tools.prover.model.values import (
    NOTHING,
    Array,
    Axis,
    Cells,
    List,
    Num,
    Range,
    Seq,
    Span,
    Storage,
    choose,
)
from lifeteach_tools.prover.proof import Unsupported


@dataclass(frozen=True)
class Slice:
    start: Any
    stop: Any
    step: Any


@dataclass(frozen=True)
class FromEnd:
    """An index that is written as a negative number, as in `values[-1]`."""

    n: int


@dataclass(frozen=True)
class Key:
    """What stands between square brackets."""

    parts: tuple[Any, ...]
    is_tuple: bool = False


def new_list(m: Machine, items: Seq, kind: type = list) -> List:
    if isinstance(items.length, int) and items.length > 2**31:
        raise Unsupported("a list as long as this may not fit in memory: make it shorter")
    return List(m.allocate(Storage(kind), items))


def new_array(m: Machine, kind: type, shape: Any, read: Callable[..., Num]) -> Array:
    storage = m.allocate(Storage(kind, len(shape)), Cells(read))
    return Array(storage, tuple(Axis(0, n) for n in shape))


def same_shape(a: tuple[Term, ...], b: tuple[Term, ...]) -> Cond:
    return len(a) == len(b) and both(*map(operator.eq, a, b))


def reader(m: Machine, array: Array) -> Callable[..., Num]:
    """Return a function that reads an array as it is now, by the indices of this view."""
    cells = m.contents(array.storage)
    return lambda *index: cells.read(*array.address(index))


def sequence(m: Machine, value: Any) -> Seq:
    """Return what a `for` loop would find in a value."""

    def items(option: Any) -> Any:
        match option:
            case Seq():
                return option
            case tuple():
                return Seq.of(option)
            case Range():
                return Seq((option.span(),))
            case List():
                return m.contents(option.storage)
            case Array():
                return Seq((_first_axis(m, option),))
        raise Unsupported(
            "a list, a range or an array is needed here. `sorted(...)` and a set can only be "
            "compared with `==` or searched with `in`: for an end of one, use `max` or `min`"
            if hasattr(option, "pieces")
            else "a list, a tuple, a range or an array is needed here"
        )

    found: Seq = m.each(value, items)
    return found


def _first_axis(m: Machine, array: Array) -> Span:
    k, axis = next((k, a) for k, a in enumerate(array.axes) if isinstance(a, Axis))
    cells = m.contents(array.storage)

    def at(p: Term) -> Any:
        axes = (*array.axes[:k], p, *array.axes[k + 1 :])
        return cells.read(*axes) if len(array.shape) == 1 else array.view(axes)

    if axis.step == 1:
        return Span(axis.start, axis.position(axis.length), at)
    return Span(0, axis.length, lambda t: at(axis.position(t)))


def index(m: Machine, key: Any, length: Term) -> Term:
    if isinstance(key, FromEnd):
        m.require(length + key.n >= 0, IndexError)
        return known(length + key.n)
    k = numbers.as_index(m, key)
    if m.in_try:
        m.require(k >= 0, None)
    m.require(between(0, k, length), IndexError)
    return k


def clipped(m: Machine, key: Slice, length: Term) -> Range:
    """Return the indices that a slice picks out, as `slice.indices` does."""
    step = 1 if key.step is None else numbers.as_index(m, key.step)
    if not isinstance(step, int) or step == 0:
        raise Unsupported("the step of a slice must be a constant other than 0")
    low, high = (0, length) if step > 0 else (-1, known(length - 1))

    def end(value: Any, otherwise: Term) -> Term:
        if value is None:
            return otherwise
        k = numbers.as_index(m, value)
        return ite(m.decided(k < 0), greatest(k + length, low), ite(m.decided(k <= high), k, high))

    start, stop = (low, high) if step > 0 else (high, low)
    return Range(end(key.start, start), end(key.stop, stop), step)


def _count(m: Machine, picked: Range) -> Term:
    gap = known((picked.stop - picked.start) * picked.step)
    return ite(m.decided(gap >= 0), gap, 0) if abs(picked.step) == 1 else picked.length


def _sliced(m: Machine, items: Seq, key: Slice) -> Seq:
    picked = clipped(m, key, items.length)
    start, count = picked.start, _count(m, picked)
    if picked.step == 1:
        return items.part(start, known(start + count))
    if picked.step == -1:
        return items.part(known(start + 1 - count), known(start + 1)).reverse()
    return Seq((picked.span(items.item),))


def _view(m: Machine, array: Array, key: Key) -> Array:
    """Return the part of an array that a key picks out. It has no shape if it is one entry."""
    if len(key.parts) > len(array.shape):
        raise Unsupported("there are more indices here than the array has dimensions")
    axes, parts = [], list(key.parts)
    for axis in array.axes:
        if not isinstance(axis, Axis) or not parts:
            axes.append(axis)
        elif isinstance(part := parts.pop(0), Slice):
            picked = clipped(m, part, axis.length)
            start = axis.position(picked.start)
            axes.append(Axis(start, _count(m, picked), axis.step * picked.step))
        else:
            if not isinstance(part, FromEnd):
                whole = numbers.is_one_of(m.number(part), (int, *numbers.INTEGERS))
                m.limit(whole, "the index of an array must be an integer, not a boolean or a float")
            axes.append(axis.position(index(m, part, axis.length)))
    return array.view(axes)


def _single(key: Key) -> Any:
    if key.is_tuple:
        raise Unsupported("only a NumPy array takes two indices: write `[i][j]` for a list")
    return key.parts[0]


def load(m: Machine, container: Any, key: Key) -> Any:
    if isinstance(container, Array):
        view = _view(m, container, key)
        return view if view.shape else reader(m, view)()
    part, items = _single(key), sequence(m, container)
    if not isinstance(part, Slice):
        if (item := items.item(index(m, part, items.length))) is NOTHING:
            raise Dead  # the sequence is empty
        return item
    items = _sliced(m, items, part)
    if isinstance(container, List):
        return new_list(m, items, container.kind)
    if isinstance(container, tuple) and isinstance(items.length, int):
        return tuple(map(items.item, range(items.length)))
    raise Unsupported("this slice is modelled only for a list or an array")


def entry(m: Machine, container: List, value: Any) -> Any:
    """Return a value as it is after being put into a list or a bytearray."""
    if container.kind is list:
        return value
    byte = numbers.as_index(m, value)
    m.require(between(0, byte, 256))
    return Num(byte)


def store(m: Machine, container: Any, key: Key, value: Any) -> None:
    if isinstance(container, Array):
        return fill(m, _view(m, container, key), value)
    if not isinstance(container, List):
        raise Unsupported("only a list or an array can be written to")
    part, items = _single(key), m.contents(container.storage)
    if not isinstance(part, Slice):
        if m.in_try and container.kind is bytearray:  # the value is tested before the index
            value = entry(m, container, value)
        k, new = index(m, part, items.length), entry(m, container, value)
        return m.write(container.storage, items.mapped(lambda n, v: choose(known(n == k), new, v)))
    if part.step is not None or container.kind is not list:
        raise Unsupported("writing to this slice is not modelled: use a loop")
    picked, given = clipped(m, part, items.length), sequence(m, value)
    before = Seq() if part.start is None else items.part(0, picked.start)
    stop = greatest(picked.start, picked.stop)
    after = Seq() if part.stop is None else items.part(stop, items.length)
    m.write(container.storage, before + given + after)


def fill(m: Machine, view: Array, value: Any) -> None:
    """Write one number, or a row or an array of the same shape, to every entry of a view."""
    if view.shape and isinstance(value, Array | List | tuple):
        shape, read = as_cells(m, value, view.kind)
        if len(shape) != len(view.shape):
            raise Unsupported("the two sides differ in their dimensions: write one row at a time")
        m.limit(same_shape(shape, view.shape), "the two sides may have different shapes")
        if isinstance(value, Array) and value.storage is view.storage and len(shape) == 1:
            if _stride(value) != _stride(view):  # NumPy may then read what it has just written
                raise Unsupported("the two sides may overlap: put `.copy()` after the right one")
    else:
        number = numbers.converted(m, value, view.kind)
        read = lambda *_: number  # noqa: E731
    if any(isinstance(axis, Axis) and axis.step != 1 for axis in view.axes):
        raise Unsupported("writing to a slice with a step is not modelled: use a loop")
    before = m.contents(view.storage).read

    def after(*address: Term) -> Any:
        inside, at = [], []
        for axis, k in zip(view.axes, address, strict=True):
            if isinstance(axis, Axis):
                at.append(known(k - axis.start))
            inside.append(between(0, at[-1], axis.length) if isinstance(axis, Axis) else k == axis)
        here = known(both(*inside))
        return before(*address) if here is False else choose(here, read(*at), before(*address))

    m.write(view.storage, Cells(after))


def _stride(array: Array) -> list[int]:
    return [abs(axis.step) if isinstance(axis, Axis) else 0 for axis in array.axes]


def as_cells(m: Machine, value: Any, kind: type) -> tuple[tuple[Term, ...], Callable[..., Num]]:
    """Return the shape and the entries of an array or a flat list, converted to this type."""
    if isinstance(value, Array):
        shape, read = value.shape, reader(m, value)
    elif isinstance(value, List) and value.kind is bytearray:
        raise Unsupported("turning a bytearray into an array is not modelled")
    else:
        items = sequence(m, value)
        shape, read = (items.length,), items.item
    at = [m.fresh("index") for _ in shape]  # one entry, which stands for them all
    if isinstance(typical := read(*at), Num):
        inside = both(*(between(0, k, n) for k, n in zip(at, shape, strict=True)))
        with m.within(Piece((), inside, None)):
            numbers.converted(m, typical, kind)
    elif typical is not NOTHING:
        raise Unsupported("only a flat list of numbers can be turned into an array")

    def convert(*at: Term) -> Num:
        found: Any = read(*at)
        return numbers.retyped(Num(0) if found is NOTHING else found, kind)

    return shape, convert


def dtype(given: Any) -> type:
    """Return the type of the entries of an array with this `dtype`."""
    if isinstance(given, type | str | np.dtype):
        try:
            if (found := np.dtype(given)).isnative and found.type in numbers.KINDS:
                return found.type
        except (TypeError, ValueError, SyntaxError):
            pass
    raise Unsupported("this dtype is not modelled: use bool or int")
