"""The NumPy functions and methods that the prover models, in the manner of library.py."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.operations import (
    arrays,
    comparisons,
    numbers,
    streams,
    subscripts,
)
from lifeteach_tools.prover.model.operations.arrays import new_array
from lifeteach_tools.prover.model.operations.sequences import new_list, sequence
from lifeteach_tools.prover.model.operations.unknowns import unknown_numbers
from lifeteach_tools.prover.model.symbolic.guards import (
    as_number,
    may_overflow,
    number,
    require,
    rule_out_unless,
)
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Formula, Term, absolute, both, ite
from lifeteach_tools.prover.model.symbolic.values import (
    AnyList,
    Array,
    List,
    Num,
    Opaque,
    Range,
    Role,
    Value,
    boolean,
)

ITEM = operator.methodcaller("item")


def _sides(state: State, shape: Value, kind: type) -> list[Term]:
    """Read the `shape` argument of a function that makes an array."""
    sides = [number(state, side) for side in (shape if isinstance(shape, tuple) else [shape])]
    if len(sides) not in (1, 2):
        raise Unsupported("only arrays of one or two dimensions are modelled")
    require(state, both(*(numbers.is_one_of(side, (int, *numbers.INTEGERS)) for side in sides)))
    require(state, both(*(side.n >= 0 for side in sides)))
    longest = 2**63 // np.dtype(kind).itemsize
    rule_out_unless(state, Limit.WIDE_ARRAY, both(*(side.n < longest for side in sides)))
    return [side.n for side in sides]


def _natural_kind(typical: Value) -> type:
    """Return the dtype that NumPy would choose for values like this one."""
    kinds = {np.dtype(kind).type for kind in typical.kinds} if isinstance(typical, Num) else set()
    if len(kinds) != 1:
        raise Unsupported("say what the array holds, with `dtype=bool` or `dtype=int`")
    return kinds.pop()


def _full(state: State, /, shape: Value, fill_value: Value, dtype: Value = None) -> Array:
    given = number(state, fill_value)
    kind = _natural_kind(given) if dtype is None else arrays.dtype(dtype)
    may_overflow(state, Limit.FILL_VALUE, numbers.fits(given.n))
    entry = numbers.converted(state, given, kind)
    return new_array(state, kind, _sides(state, shape, kind), lambda *_: entry)


def _filled(entry: Num, state: State, /, shape: Value, dtype: Value = None) -> Array:
    """Model `np.zeros` or `np.ones`."""
    return _full(state, shape, entry, Opaque(float) if dtype is None else dtype)


def _empty(state: State, /, shape: Value, dtype: Value = None) -> Array:
    kind = float if dtype is None else arrays.dtype(dtype)
    sides = _sides(state, shape, kind)
    if kind in numbers.FLOATS or state.bounds or state.frame.role is not Role.CODE:
        raise Unsupported("this array could hold anything at all: use `np.zeros`")
    return new_array(state, kind, sides, unknown_numbers(state, "junk", [kind], len(sides)))


def _like(make: Callable[..., Array], state: State, a: Value, /, dtype: Value = None) -> Array:
    """Model `np.zeros_like` and its kind, given the model of `np.zeros`."""
    array = _as_array(state, a)
    return make(state, _shape(state, array), Opaque(array.kind) if dtype is None else dtype)


def _array(state: State, /, object: Value, dtype: Value = None) -> Array:
    if not isinstance(object, Array | AnyList | tuple | Range):
        raise Unsupported("only a list, a tuple or an array can be turned into an array")
    if dtype is not None:
        kind = arrays.dtype(dtype)
    elif isinstance(object, Array):
        kind = object.kind
    else:
        items = sequence(state, object)
        rule_out_unless(state, Limit.EMPTY_LIST, items.length > 0)
        kind = _natural_kind(items.item(state.fresh("index")))
    return new_array(state, kind, *arrays.as_cells(state, object, kind))


def _as_array(state: State, value: Value) -> Array:
    return value if isinstance(value, Array) else _array(state, value)


def _entries(state: State, a: Value) -> Value:
    return streams.entries(state, _as_array(state, a))


def _shape(state: State, /, a: Value) -> Value:
    return tuple(map(Num, _as_array(state, a).shape))


def _sum(state: State, /, a: Value) -> Num:
    array = _as_array(state, a)
    kind = type(np.ones(1, array.kind).sum())
    if kind not in numbers.KINDS:  # uint64
        raise Unsupported("add unsigned entries one at a time, with `int(...)` round each")
    entries = streams.entries(state, array)
    total = streams.total(state, entries, Num(0, {kind: True}))
    if kind in numbers.FLOATS:  # NumPy adds in an order of its own, so every order must be exact
        elements = streams.finished(state, entries.events)
        size = streams.added(state, elements, lambda entry: absolute(as_number(entry).n))
        rule_out_unless(state, Limit.FLOAT_SUM, numbers.fits(size, kind))
    return total


def _count_nonzero(state: State, /, a: Value) -> Num:
    events = streams.events_of(state, _entries(state, a), partial(streams.truth, state))
    count = streams.added(state, streams.finished(state, events), lambda on: ite(on, 1, 0))
    return Num(count, {type(np.count_nonzero([1])): True})  # which has changed between versions


def _quantify(quantifier: Callable[..., Formula], state: State, /, a: Value) -> Num:
    """Model `np.all` or `np.any`."""
    found = quantifier(state, _entries(state, a), partial(streams.truth, state))
    return boolean(found, {np.bool_: True})


def _extreme(beats: numbers.Operation, state: State, /, a: Value) -> Value:
    """Model `np.max` or `np.min`."""
    return streams.extreme(state, _entries(state, a), beats)


def _array_equal(state: State, /, a1: Value, a2: Value) -> Value:
    a = _as_array(state, a1)
    b = _as_array(state, a2)

    def entries_equal() -> Num:
        alike = comparisons.entry_by_entry(state, operator.eq, a, b)
        return boolean(_quantify(streams.every, state, alike).truth)

    return state.branch(arrays.same_shape(a.shape, b.shape), entries_equal, lambda: boolean(False))


def _to_list(state: State, array: Array, /) -> List:
    if len(array.shape) > 1:
        raise Unsupported("`tolist` is modelled for one row, and not for a whole board")
    kind = type(array.kind(0).item())
    items = sequence(state, array).mapped(lambda _, x: numbers.retyped(as_number(x), kind))
    return new_list(state, items)


def _item(state: State, value: Num, /) -> Num:
    return replace(value, kinds=numbers.result_kinds(state, ITEM, value))


def _item_at(state: State, array: Array, /, *index: Value) -> Num:
    if len(index) != len(array.shape) or state.in_try:
        raise Unsupported(Limit.ITEM_INDEX.value)
    rule_out_unless(state, Limit.ITEM_INDEX, both(*(number(state, k).n >= 0 for k in index)))
    return _item(state, as_number(subscripts.load(state, array, subscripts.Key(index))))


_zeros = partial(_filled, Num(0))
_ones = partial(_filled, Num(1))

FUNCTIONS: dict[object, Callable[..., Value]] = {
    np.zeros: _zeros,
    np.ones: _ones,
    np.empty: _empty,
    np.zeros_like: partial(_like, _zeros),
    np.ones_like: partial(_like, _ones),
    np.empty_like: partial(_like, _empty),
    np.full: _full,
    np.array: _array,
    np.copy: lambda state, /, a: _array(state, a),
    np.shape: _shape,
    np.sum: _sum,
    np.count_nonzero: _count_nonzero,
    np.all: partial(_quantify, streams.every),
    np.any: partial(_quantify, streams.some),
    np.max: partial(_extreme, operator.gt),
    np.min: partial(_extreme, operator.lt),
    np.array_equal: _array_equal,
}

METHODS: dict[type, dict[str, Callable[..., Value]]] = {
    Num: {"item": _item},
    Array: {
        **{name: FUNCTIONS[getattr(np, name)] for name in "sum all any max min copy".split()},
        "astype": lambda state, owner, /, dtype: _array(state, owner, Opaque(arrays.dtype(dtype))),
        "fill": lambda state, owner, value, /: arrays.fill(state, owner, number(state, value)),
        "item": _item_at,
        "tolist": _to_list,
    },
}

ATTRIBUTES: dict[str, Callable[[Array], Value]] = {
    "shape": lambda array: tuple(map(Num, array.shape)),
    "size": lambda array: Num(prod(array.shape)),
    "ndim": lambda array: Num(len(array.shape)),
    "dtype": lambda array: Opaque(np.dtype(array.kind)),
}
