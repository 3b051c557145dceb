"""Going through a value in order, and what an index or a slice picks out of it."""

from dataclasses import dataclass

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.operations.numbers import as_index
from lifeteach_tools.prover.model.symbolic.guards import Hazard, contents, each, require
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Term, between, greatest, ite, simplify
from lifeteach_tools.prover.model.symbolic.values import (
    Array,
    Axis,
    Bag,
    Cells,
    Grid,
    GridRow,
    List,
    Location,
    Range,
    Seq,
    Span,
    String,
    Value,
)


@dataclass(frozen=True)
class Slice:
    """`start:stop:step`, with None for a part that is left out."""

    start: Value
    stop: Value
    step: Value


@dataclass(frozen=True)
class FromEnd:
    """An index that is written as a negative number, as in `values[-1]`."""

    n: int


Subscript = Value | Slice | FromEnd


def new_list(state: State, items: Seq, kind: type = list) -> List:
    if isinstance(items.length, int) and items.length > 2**31:
        raise Unsupported("a list as long as this may not fit in memory: make it shorter")
    location = Location(kind)
    state.store[location] = items
    return List(location)


def sequence(state: State, value: Value) -> Seq:
    """Return what a `for` loop would find in a value."""
    found = each(state, value, lambda option: _items(state, option))
    if not isinstance(found, Seq):
        raise Unsupported("this may be too many different lists: choose one before the loop")
    return found


def _items(state: State, value: Value) -> Seq:
    match value:
        case Seq():
            return value
        case tuple():
            return Seq.of(value)
        case Range():
            return Seq((value.span(),))
        case String():
            return value.codes.mapped(lambda _, code: String(Seq.of([code])))
        case List():
            return contents(state, value.location, Seq)
        case Grid(location, (height, width)):
            return Seq.indexed(height, lambda r: GridRow(location, r, width))
        case GridRow(location, r, width):
            cells = contents(state, location, Cells)
            return Seq.indexed(width, lambda c: cells.read(r, c))
        case Array():
            return Seq((_first_axis(state, value),))
        case Bag():
            raise Unsupported(
                "a list, a range or an array is needed here. `sorted(...)` and a set can only be "
                "compared with `==` or searched with `in`: for an end of one, use `max` or `min`. "
                "To say that no two entries are equal, write "
                "`all(xs[p] != xs[q] for q in range(len(xs)) for p in range(q))`"
            )
    raise Unsupported("a list, a tuple, a string, a range or an array is needed here")


def _first_axis(state: State, array: Array) -> Span:
    """Return the entries of an array of one dimension, or the rows of an array of two."""
    k, axis = next((k, a) for k, a in enumerate(array.axes) if isinstance(a, Axis))
    cells = contents(state, array.location, Cells)

    def at(p: Term) -> Value:
        axes = (*array.axes[:k], p, *array.axes[k + 1 :])
        return cells.read(*axes) if len(array.shape) == 1 else array.view(axes)

    if axis.step == 1:
        return Span(axis.start, axis.position(axis.length), at)
    return Span(0, axis.length, lambda t: at(axis.position(t)))


def index(state: State, key: Value | FromEnd, length: Term) -> Term:
    """Return the position that an index means, and require it to be in range.

    `values[-1]` counts from the end, but `values[k - 1]` with k = 0 is taken to be a mistake.
    """
    if isinstance(key, FromEnd):
        require(state, length + key.n >= 0, Hazard.INDEX)
        return simplify(length + key.n)
    k = as_index(state, key)
    if state.in_try:
        require(state, k >= 0, Hazard.NEGATIVE_INDEX)
    require(state, between(0, k, length), Hazard.INDEX)
    return k


def clipped(state: State, key: Slice, length: Term) -> Range:
    """Return the indices that a slice picks out, as `slice.indices` does."""
    step = 1 if key.step is None else as_index(state, key.step)
    if not isinstance(step, int) or step == 0:
        raise Unsupported("the step of a slice must be a constant other than 0")
    low = 0 if step > 0 else -1
    high = simplify(length + low)

    def end(value: Value, otherwise: Term) -> Term:
        if value is None:
            return otherwise
        k = as_index(state, value)
        from_the_start = ite(state.decided(k <= high), k, high)
        return ite(state.decided(k < 0), greatest(k + length, low), from_the_start)

    if step > 0:
        return Range(end(key.start, low), end(key.stop, high), step)
    return Range(end(key.start, high), end(key.stop, low), step)


def count(state: State, picked: Range) -> Term:
    """Return the length of a range, as simply as the path condition allows."""
    if abs(picked.step) > 1:
        return picked.length
    gap = simplify((picked.stop - picked.start) * picked.step)
    return ite(state.decided(gap >= 0), gap, 0)


def sliced(state: State, items: Seq, key: Slice) -> Seq:
    """Return the values that a slice picks out."""
    picked = clipped(state, key, items.length)
    start = picked.start
    if picked.step == 1:
        return items.part(start, simplify(start + count(state, picked)))
    if picked.step == -1:
        return items.part(simplify(start + 1 - count(state, picked)), simplify(start + 1)).reverse()
    return Seq((picked.span(items.item),))
