"""NumPy arrays. An array is a view of some Cells, and a slice is another view of the same ones."""

import operator
from collections.abc import Callable, Sequence

import numpy as np

from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.operations import numbers, sequences
from lifeteach_tools.prover.model.operations.sequences import FromEnd, Slice, Subscript
from lifeteach_tools.prover.model.symbolic.guards import (
    as_number,
    contents,
    number,
    rule_out_unless,
    write,
)
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Formula, Term, between, both, simplify
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    AnyList,
    Array,
    Axis,
    Cells,
    List,
    Location,
    Num,
    Opaque,
    String,
    Value,
    choose,
)

Reader = Callable[..., Value]  # takes an index for each dimension


def new_array(state: State, kind: type, shape: Sequence[Term], read: Reader) -> Array:
    """Make an array whose entry at each index is `read(*index)`."""
    location = Location(kind, len(shape))
    state.store[location] = Cells(read, frozenset([kind]))
    return Array(location, tuple(Axis(0, n) for n in shape))


def same_shape(a: tuple[Term, ...], b: tuple[Term, ...]) -> Formula:
    return len(a) == len(b) and both(*map(operator.eq, a, b))


def reader(state: State, array: Array) -> Reader:
    """Return a function that reads an array as it is now, by the indices of this view."""
    cells = contents(state, array.location, Cells)
    return lambda *index: cells.read(*array.address(index))


def view(state: State, array: Array, key: Sequence[Subscript]) -> Array:
    """Return the part of an array that a key picks out. It has no shape if it is one entry."""
    if len(key) > len(array.shape):
        raise Unsupported("there are more indices here than the array has dimensions")
    parts = list(key)
    axes = [
        _narrowed(state, axis, parts.pop(0)) if isinstance(axis, Axis) and parts else axis
        for axis in array.axes
    ]
    return array.view(axes)


def _narrowed(state: State, axis: Axis, part: Subscript) -> Axis | Term:
    """Apply a slice to one axis, which leaves an axis, or an index, which leaves a position."""
    if isinstance(part, Slice):
        picked = sequences.clipped(state, part, axis.length)
        length = sequences.count(state, picked)
        return Axis(axis.position(picked.start), length, axis.step * picked.step)
    if not isinstance(part, FromEnd):
        whole = numbers.is_one_of(number(state, part), (int, *numbers.INTEGERS))
        rule_out_unless(state, Limit.INDEX_TYPE, whole)
    return axis.position(sequences.index(state, part, axis.length))


def fill(state: State, target: Array, value: Value) -> None:
    """Write one number, or a row or an array of the same shape, to every entry of a view."""
    read = _written(state, target, value)
    if any(isinstance(axis, Axis) and axis.step != 1 for axis in target.axes):
        raise Unsupported("writing to a slice with a step is not modelled: use a loop")
    before = contents(state, target.location, Cells)

    def after(*address: Term) -> Value:
        inside = []
        index = []
        for axis, k in zip(target.axes, address, strict=True):
            if isinstance(axis, Axis):
                index.append(simplify(k - axis.start))
                inside.append(between(0, index[-1], axis.length))
            else:
                inside.append(k == axis)
        here = simplify(both(*inside))
        old = before.read(*address)
        return old if here is False else choose(here, read(*index), old)

    write(state, target.location, Cells(after, before.kinds))


def _written(state: State, target: Array, value: Value) -> Reader:
    """Return what `fill` is to put at each index of its target."""
    if not target.shape or not isinstance(value, Array | AnyList | tuple):
        entry = numbers.converted(state, value, target.kind)
        return lambda *_: entry
    shape, read = as_cells(state, value, target.kind)
    if len(shape) != len(target.shape):
        raise Unsupported("the two sides differ in their dimensions: write one row at a time")
    rule_out_unless(state, Limit.WRITTEN_SHAPES, same_shape(shape, target.shape))
    if isinstance(value, Array) and value.location is target.location and len(shape) == 1:
        if _strides(value) != _strides(target):  # NumPy may then read what it has just written
            raise Unsupported("the two sides may overlap: put `.copy()` after the right one")
    return read


def _strides(array: Array) -> list[int]:
    return [abs(axis.step) if isinstance(axis, Axis) else 0 for axis in array.axes]


def as_cells(state: State, value: Value, kind: type) -> tuple[tuple[Term, ...], Reader]:
    """Return the shape and the entries of an array or a flat list, converted to this type."""
    if isinstance(value, Array):
        shape = value.shape
        read = reader(state, value)
    elif isinstance(value, List) and value.kind is bytearray:
        raise Unsupported("turning a bytearray into an array is not modelled")
    else:
        items = sequences.sequence(state, value)
        shape = (items.length,)
        read = items.item
    anywhere = [state.fresh("index") for _ in shape]  # one entry, which stands for them all
    typical = read(*anywhere)
    if isinstance(typical, Num):
        with state.within(both(*(between(0, k, n) for k, n in zip(anywhere, shape, strict=True)))):
            unchanged = numbers.convertible(typical, kind)
            rule_out_unless(state, Limit.CONVERTED_ENTRY, unchanged, kind)
    elif typical is not NOTHING:
        raise Unsupported("only a flat list of numbers can be turned into an array")

    def convert(*index: Term) -> Num:
        found = read(*index)
        return numbers.retyped(Num(0) if found is NOTHING else as_number(found), kind)

    return shape, convert


def dtype(given: Value) -> type:
    """Return the type of the entries of an array with this `dtype`."""
    match given:
        case Opaque(type() | np.dtype() as real) | String(literal=str(real)):
            try:
                found = np.dtype(real)
                if found.isnative and found.type in numbers.KINDS:
                    return found.type
            except (TypeError, ValueError, SyntaxError):
                pass
    raise Unsupported("this dtype is not modelled: use bool or int")
