"""The built-in functions and methods that the prover models.

Each takes the machine and then the real function's arguments, under their real names.
"""

import ast
import inspect
from collections import Counter
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np

from lifeteach_tools.prover.model import arrays, comparisons, numbers, numpy_library, streams
from lifeteach_tools.prover.model.arrays import FromEnd, Key, new_list, sequence
from lifeteach_tools.prover.model.machine import Machine, Piece
from lifeteach_tools.prover.model.streams import Bag, Stream
from lifeteach_tools.prover.model.terms import Cond, between, both, known, least, same
from lifeteach_tools.prover.model.values import (
    NOTHING,
    List,
    Num,
    Numbered,
    Range,
    Seq,
    Span,
    Storage,
    Unknown,
    boolean,
)
from lifeteach_tools.prover.proof import Miswritten, Unsupported

PRINT = object()  # whichever function has that name just now: the checker swaps it
TEXT = object()  # an f-string, which is good only for printing
ZERO = Num(0)
_signature = cache(inspect.signature)


def apply(m: Machine, name: str, model: Any, args: list[Any], options: dict[str, Any]) -> Any:
    try:
        _signature(model).bind(m, *args, **options)
    except TypeError:
        raise Unsupported(f"`{name}` is not modelled with these arguments") from None
    return model(m, *args, **options)


def _print(m: Machine, *values: Any, sep: Any = "", end: Any = "", flush: Any = None) -> None:
    if not all(text is None or isinstance(text, str) for text in (sep, end)):
        raise Unsupported("`sep` and `end` must be plain text")
    streams.truth(m, flush)


def _len(m: Machine, value: Any, /) -> Any:
    def length(option: Any) -> Num:
        if isinstance(option, Stream):  # a generator expression never gets this far
            pieces = streams.finished(m, option.pieces)
            return Num(streams.added(m, pieces, lambda _: 1))
        if isinstance(option, Range):
            m.limit(option.length < 2**63, numbers.too_large())
        return Num(sequence(m, option).length)

    return m.each(value, length)


def _range(m: Machine, first: Any, stop: Any = NOTHING, step: Any = NOTHING, /) -> Range:
    ends = [numbers.as_index(m, value) for value in (first, stop, step) if value is not NOTHING]
    if ends[2:] and (not isinstance(ends[2], int) or ends[2] == 0):
        raise Unsupported("the step of a range must be a constant other than 0: use `while`")
    return Range(*ends) if ends[1:] else Range(0, ends[0])


def _extreme(op: type, m: Machine, *values: Any, default: Any = NOTHING) -> Any:
    if not values or values[1:] and default is not NOTHING:
        m.fail()
    return streams.extreme(m, values if values[1:] else values[0], op, default)


def _items(m: Machine, source: Any = (), /) -> Seq:
    return streams.listed(m, source) if isinstance(source, Stream) else sequence(m, source)


def _tuple(m: Machine, source: Any = (), /) -> tuple[Any, ...]:
    items = _items(m, source)
    if not isinstance(items.length, int) or m.most(items.length) is None:
        raise Unsupported("only a short tuple is modelled: use a list")
    return tuple(map(items.item, range(items.length)))


def _bytearray(m: Machine, length: Any, /) -> List:
    n = numbers.as_index(m, length)
    m.limit(numbers.is_one_of(m.number(length), (int,)), "this length must be a plain integer")
    m.require(n >= 0)
    return new_list(m, Seq((Span(0, n, lambda _: ZERO),)), bytearray)


def _zip(m: Machine, first: Any, /, *others: Any) -> Seq:
    items, rest = sequence(m, first), [sequence(m, other) for other in others]
    for other in rest:
        items = items.part(0, least(items.length, other.length))
    return items.mapped(lambda k, value: (value, *(other.item(k) for other in rest)))


def _enumerate(m: Machine, iterable: Any, start: Any = ZERO) -> Seq:
    first = numbers.as_index(m, start)
    pairs = sequence(m, iterable).mapped(lambda k, value: (Num(known(first + k)), value))
    return Numbered(pairs.spans, first)


def _reversed(m: Machine, source: Any, /) -> Seq:
    if isinstance(source, Seq):
        raise Unsupported("`reversed` needs a list, a tuple, a range or an array")
    return sequence(m, source).reverse()


def extend(m: Machine, owner: List, source: Any, /) -> None:
    if owner.kind is not list:
        raise Unsupported("only a list can be extended")
    m.write(owner.storage, sequence(m, owner) + sequence(m, source))


def _append(m: Machine, owner: List, value: Any, /) -> None:
    m.write(owner.storage, sequence(m, owner) + Seq.of([arrays.entry(m, owner, value)]))


def _insert(m: Machine, owner: List, at: Any, value: Any, /) -> None:
    m.limit(numbers.fits(m.number(at).n, np.int64), "this index may be too large")
    arrays.store(m, owner, Key((arrays.Slice(at, at, None),)), (value,))


def _pop(m: Machine, owner: List, at: Any = NOTHING, /) -> Any:
    items = sequence(m, owner)
    key = FromEnd(-1) if at is NOTHING or same(numbers.as_index(m, at), -1) else at
    if key is at:
        m.limit(between(0, m.number(at).n, 2**63), "to count from the end, write `pop()`")
    value, k = arrays.load(m, owner, Key((key,))), arrays.index(m, key, items.length)
    after = Seq() if isinstance(key, FromEnd) else items.part(known(k + 1), items.length)
    m.write(owner.storage, items.part(0, k) + after)
    return value


def _places(m: Machine, owner: Any, value: Any) -> Stream:
    """Return the indices at which a list or a tuple holds a value."""
    if getattr(owner, "kind", list) is not list:
        raise Unsupported("`count` and `index` are modelled for a list or a tuple")
    tested = streams.pieces_of(
        m, _enumerate(m, owner), lambda pair: (pair[0], comparisons.equal(m, pair[1], value).truth)
    )
    found = streams.finished(m, tested)
    return Stream([Piece(bounds, both(guard, alike), k) for bounds, guard, (k, alike) in found])


def _divmod(m: Machine, a: Any, b: Any, /) -> tuple[Num, ...]:
    return tuple(
        numbers.arithmetic(m, op, m.number(a), m.number(b)) for op in (ast.FloorDiv, ast.Mod)
    )


def _condition(m: Machine, value: Any) -> Cond:
    if m.in_clause and isinstance(value, List | tuple):
        raise Miswritten("a list always counts as true here. Take the brackets off the test")
    return streams.truth(m, value)


def _bag(kind: Any, m: Machine, source: Any, /) -> Bag:
    return comparisons.bag(m, source, kind)


# These give a one-use iterator, so they are read only where they are used up at once.
ITERATORS: dict[Any, Any] = {enumerate: _enumerate, zip: _zip, reversed: _reversed}

# These go through their first argument, which may be an iterator or a comprehension.
CONSUMERS: dict[Any, Any] = {
    all: lambda m, source, /: boolean(streams.every(m, source, partial(_condition, m))),
    any: lambda m, source, /: boolean(streams.some(m, source, partial(_condition, m))),
    sum: lambda m, source, /, start=ZERO: streams.total(m, source, m.number(start)),
    max: partial(_extreme, ast.Gt),
    min: partial(_extreme, ast.Lt),
    list: lambda m, source=(), /: new_list(m, _items(m, source)),
    tuple: _tuple,
    **{kind: partial(_bag, kind) for kind in (sorted, set, Counter)},
}

FUNCTIONS: dict[Any, Any] = {
    **CONSUMERS,
    **numpy_library.FUNCTIONS,
    PRINT: _print,
    len: _len,
    range: _range,
    divmod: _divmod,
    bytearray: _bytearray,
    abs: lambda m, x, /: numbers.unary(m, abs, m.number(x)),
    bool: lambda m, x, /: boolean(streams.truth(m, x)),
    **{
        kind: partial(lambda kind, m, x, /: numbers.converted(m, x, kind), kind)
        for kind in (int, float, np.bool_, *numbers.INTEGERS)
    },
}

SEARCHES = {
    "count": lambda m, owner, value, /: _len(m, _places(m, owner, value)),
    "index": lambda m, owner, value, /: streams.extreme(m, _places(m, owner, value), ast.Lt),
}

METHODS: dict[type, dict[str, Any]] = {
    **numpy_library.METHODS,
    tuple: SEARCHES,
    List: {
        **SEARCHES,
        "append": _append,
        "extend": extend,
        "insert": _insert,
        "pop": _pop,
        "copy": lambda m, owner, /: new_list(m, sequence(m, owner), owner.kind),
        "reverse": lambda m, owner, /: m.write(owner.storage, sequence(m, owner).reverse()),
    },
}


def from_python(m: Machine, value: Any, depth: int = 0) -> Any:
    """Model a constant or a global. Modules, functions, text and None stand for themselves."""
    kind = type(value)
    if kind in numbers.BOOLEANS:
        return boolean(bool(value), {kind: True})
    if kind in numbers.KINDS:
        if kind in numbers.FLOATS and not (value.is_integer() and abs(value) < 2**53):
            raise Unsupported("only whole numbers are modelled, so do without this float")
        return Num(numbers.manageable(int(value)), {kind: True})
    if kind in (tuple, list, set, frozenset) and len(value) <= 100 and depth < 3:
        items = tuple(from_python(m, item, depth + 1) for item in value)
        if unknown := [item for item in items if isinstance(item, Unknown)]:
            return unknown[0]
        if kind is list:
            return List(m.allocate(Storage(writable=False), Seq.of(items)))
        return items if kind is tuple else comparisons.bag(m, items, set)
    if kind is range:
        return Range(value.start, value.stop, value.step)
    if value is None or kind is str or isinstance(value, np.dtype | ModuleType) or callable(value):
        return value
    return Unknown(f"this {kind.__name__} is not modelled: use a number or a short list")
