"""The NumPy functions and methods that the prover models, in the manner of library.py."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from lifeteach_tools.prover.model import arrays, comparisons, numbers, streams
from lifeteach_tools.prover.model.arrays import new_array, new_list, sequence
from lifeteach_tools.prover.model.forgetting import unknown_number
from lifeteach_tools.prover.model.machine import Machine
from lifeteach_tools.prover.model.terms import Term, both, ite
from lifeteach_tools.prover.model.values import Array, List, Num, Range, boolean
from lifeteach_tools.prover.proof import Unsupported

ITEM = methodcaller("item")
TOO_WIDE = "a side may be longer than NumPy allows. Use a list, or bound it in a clause"


def _shape(m: Machine, given: Any, kind: type) -> list[Term]:
    sides = [m.number(side) for side in (given if isinstance(given, tuple) else (given,))]
    if len(sides) not in (1, 2):
        raise Unsupported("only arrays of one or two dimensions are modelled")
    m.require(both(*(numbers.is_one_of(side, (int, *numbers.INTEGERS)) for side in sides)))
    m.require(both(*(side.n >= 0 for side in sides)))
    m.limit(both(*(side.n < 2**63 // np.dtype(kind).itemsize for side in sides)), TOO_WIDE)
    return [side.n for side in sides]


def _kind(typical: Any) -> type:
    """Return the dtype that NumPy would choose for values like this one."""
    kinds: set[type] = {np.dtype(kind).type for kind in getattr(typical, "kinds", ())}
    if len(kinds) != 1:
        raise Unsupported("say what the array holds, with `dtype=bool` or `dtype=int`")
    return kinds.pop()


def _full(m: Machine, shape: Any, fill_value: Any, dtype: Any = None) -> Array:
    kind = _kind(m.number(fill_value)) if dtype is None else arrays.dtype(dtype)
    value = numbers.converted(m, fill_value, kind)
    m.limit(numbers.fits(m.number(fill_value).n, np.int64), numbers.too_large())
    return new_array(m, kind, _shape(m, shape, kind), lambda *_: value)


def _filled(value: Num, m: Machine, shape: Any, dtype: Any = None) -> Array:
    return _full(m, shape, value, float if dtype is None else dtype)


def _empty(m: Machine, shape: Any, dtype: Any = None) -> Array:
    kind = float if dtype is None else arrays.dtype(dtype)
    sides = _shape(m, shape, kind)
    if kind in numbers.FLOATS or m.bounds or m.in_clause:
        raise Unsupported("this array could hold anything at all: use `np.zeros`")
    return new_array(m, kind, sides, unknown_number(m, "junk", [kind], len(sides)))


def _empty_like(m: Machine, a: Any, /, dtype: Any = None) -> Array:
    return _empty(m, _np_shape(m, a), _an_array(m, a).kind if dtype is None else dtype)


def _filled_like(value: Num, m: Machine, a: Any, dtype: Any = None) -> Array:
    return _full(m, _np_shape(m, a), value, _an_array(m, a).kind if dtype is None else dtype)


def _array(m: Machine, object: Any, dtype: Any = None) -> Array:
    if not isinstance(object, Array | List | tuple | Range):
        raise Unsupported("only a list, a tuple or an array can be turned into an array")
    if dtype is not None or isinstance(object, Array):
        kind = object.kind if dtype is None else arrays.dtype(dtype)  # type: ignore[union-attr]
    else:
        items = sequence(m, object)
        m.limit(items.length > 0, "an empty list makes an array of floats: give a `dtype`")
        kind = _kind(items.item(m.fresh("index")))
    return new_array(m, kind, *arrays.as_cells(m, object, kind))


def _an_array(m: Machine, value: Any) -> Array:
    return value if isinstance(value, Array) else _array(m, value)


def _np_shape(m: Machine, a: Any) -> tuple[Num, ...]:
    return tuple(map(Num, _an_array(m, a).shape))


def _np_sum(m: Machine, a: Any) -> Num:
    array = _an_array(m, a)
    kind = type(np.ones(1, array.kind).sum())
    if kind not in numbers.KINDS:  # uint64, which no sum of small unsigned numbers can overflow
        raise Unsupported("add unsigned entries one at a time, with `int(...)` round each")
    return streams.total(m, streams.entries(m, array), Num(0, {kind: True}))


def _count_nonzero(m: Machine, a: Any) -> Num:
    pieces = streams.entries(m, _an_array(m, a)).pieces
    count = streams.added(m, pieces, lambda value: ite(value.truth, 1, 0))
    return Num(count, {type(np.count_nonzero([1])): True})  # which has changed between versions


def _np_test(test: Callable[..., Any], m: Machine, a: Any) -> Num:
    found = test(m, streams.entries(m, _an_array(m, a)), lambda value: value.truth)
    return boolean(found, {np.bool_: True})


def _np_extreme(op: type, m: Machine, a: Any) -> Any:
    return streams.extreme(m, streams.entries(m, _an_array(m, a)), op)


def _array_equal(m: Machine, a1: Any, a2: Any) -> Any:
    a, b = _an_array(m, a1), _an_array(m, a2)

    def entries_equal() -> Num:
        return boolean(
            _np_test(streams.every, m, comparisons.entry_by_entry(m, ast.Eq, a, b)).truth
        )

    return m.branch(arrays.same_shape(a.shape, b.shape), entries_equal, lambda: boolean(False))


def _to_list(m: Machine, array: Array) -> List:
    if len(array.shape) > 1:
        raise Unsupported("`tolist` is modelled for one row, and not for a whole board")
    kind = type(array.kind(0).item())
    return new_list(m, sequence(m, array).mapped(lambda _, value: numbers.retyped(value, kind)))


def _item(m: Machine, number: Num, /) -> Num:
    return replace(number, kinds=numbers.result_kinds(m, ITEM, number))


def _item_at(m: Machine, array: Array, /, *index: Any) -> Num:
    advice = "this `item` is not modelled: use square brackets"
    if len(index) != len(array.shape) or m.in_try:
        raise Unsupported(advice)
    m.limit(both(*(m.number(k).n >= 0 for k in index)), advice)
    return _item(m, arrays.load(m, array, arrays.Key(index)))


FUNCTIONS: dict[Any, Any] = {
    np.zeros: partial(_filled, Num(0)),
    np.ones: partial(_filled, Num(1)),
    np.zeros_like: partial(_filled_like, Num(0)),
    np.ones_like: partial(_filled_like, Num(1)),
    np.full: _full,
    np.empty: _empty,
    np.empty_like: _empty_like,
    np.array: _array,
    np.copy: lambda m, a: _array(m, a),
    np.shape: _np_shape,
    np.sum: _np_sum,
    np.count_nonzero: _count_nonzero,
    np.all: partial(_np_test, streams.every),
    np.any: partial(_np_test, streams.some),
    np.max: partial(_np_extreme, ast.Gt),
    np.min: partial(_np_extreme, ast.Lt),
    np.array_equal: _array_equal,
}

METHODS: dict[type, dict[str, Any]] = {
    Num: {"item": _item},
    Array: {
        **{f.__name__: FUNCTIONS[f] for f in (np.sum, np.all, np.any, np.max, np.min, np.copy)},
        "astype": lambda m, owner, /, dtype: _array(m, owner, arrays.dtype(dtype)),
        "fill": lambda m, owner, value, /: arrays.fill(m, owner, m.number(value)),
        "item": _item_at,
        "tolist": _to_list,
    },
}

ATTRIBUTES: dict[str, Callable[[Array], Any]] = {
    "shape": lambda array: tuple(map(Num, array.shape)),
    "size": lambda array: Num(array.shape[0] * (array.shape[1] if array.shape[1:] else 1)),
    "ndim": lambda array: Num(len(array.shape)),
    "dtype": lambda array: np.dtype(array.kind),
}
