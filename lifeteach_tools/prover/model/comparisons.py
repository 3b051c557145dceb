"""`==` and `in` for lists, tuples and arrays, and "the same values, rearranged"."""

import ast
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from lifeteach_tools.prover.model import arrays, numbers
from lifeteach_tools.prover.model.machine import Machine, Piece
from lifeteach_tools.prover.model.streams import Bag, added, every, finished, pieces_of, some
from lifeteach_tools.prover.model.terms import Cond, Term, between, both, ite, known, substitute
from lifeteach_tools.prover.model.values import NOTHING, Array, Axis, List, Num, Range, Seq, boolean
from lifeteach_tools.prover.proof import Unsupported


def equal(m: Machine, a: Any, b: Any) -> Num:
    return m.number(m.each(a, lambda x: m.each(b, lambda y: _equal(m, x, y))))


def _equal(m: Machine, a: Any, b: Any) -> Num:
    match a, b:
        case Num(), Num():
            return numbers.compare(m, ast.Eq, a, b)
        case (None, Num() as number) | (Num() as number, None):
            return boolean(False, numbers.result_kinds(m, _equals_none, number))
        case (None, None | List() | tuple()) | (List() | tuple(), None):
            return boolean(a is b)
        case tuple(), tuple():  # unlike lists, they are compared even if their lengths differ
            alike = same_items(m, Seq.of(a[: len(b)]), Seq.of(b[: len(a)]))
            return boolean(len(a) == len(b) and alike)
        case List(), List() if a.kind is b.kind:
            return boolean(same_items(m, arrays.sequence(m, a), arrays.sequence(m, b)))
        case Bag(), Bag() if a.kind is b.kind:
            return boolean(_same_members(m, a, b) if a.kind is set else same_bag(m, a, b))
        case List(kind=kind), Bag() if b.kind is sorted and kind is list:
            return boolean(both(_ascending(m, arrays.sequence(m, a)), same_bag(m, bag(m, a), b)))
        case Bag(), List():
            return _equal(m, b, a)
    raise Unsupported(
        "only two numbers, two lists or two tuples can be compared. To compare a number with "
        "each entry, use `in`, `not in` or `all(...)`"
    )


def _equals_none(number: Any) -> Any:
    return number == None  # noqa: E711  # NumPy's numbers may answer with NumPy's own False


def same_items(m: Machine, a: Seq, b: Seq) -> Cond:
    def alike() -> Num:
        pairs = a.mapped(lambda k, value: (value, b.item(k)))
        return boolean(every(m, pairs, lambda p: p[1] is NOTHING or equal(m, *p).truth))

    return m.branch(a.length == b.length, alike, lambda: boolean(False)).truth


def _ascending(m: Machine, items: Seq) -> Cond:
    def below_the_rest(pair: tuple[Term, Any]) -> Cond:
        rest = Seq((Range(known(pair[0] + 1), items.length).span(items.item),))
        return every(m, rest, lambda x: x is NOTHING or m.number(pair[1]).n <= m.number(x).n)

    return every(m, items.mapped(lambda k, value: (k, value)), below_the_rest)


def bag(m: Machine, source: Any, kind: Any = sorted) -> Bag:
    def member(value: Any) -> Any:
        if isinstance(value, tuple) and kind is set:
            return tuple(map(member, value))
        return m.number(value)

    pieces = finished(m, pieces_of(m, source, member))
    _require_comparable(m, pieces)
    return Bag(kind, pieces)


def _require_comparable(m: Machine, pieces: list[Piece]) -> None:
    """Try each number against each type that it may meet, as NumPy refuses some mixtures."""
    found = [piece for piece in pieces if isinstance(piece.value, Num)]
    for piece, kind in product(found, {kind: 0 for each in found for kind in each.value.kinds}):
        with m.within(piece):
            numbers.compare(m, ast.Eq, piece.value, Num(0, {kind: True}))


def same_bag(m: Machine, a: Bag, b: Bag) -> Cond:
    """Say that every number is in both as often."""
    _require_comparable(m, a.pieces + b.pieces)

    def as_often(x: Term) -> Cond:
        counts = [added(m, one.pieces, lambda v: ite(known(v.n == x), 1, 0)) for one in (a, b)]
        return counts[0] == counts[1]

    sizes = [added(m, one.pieces, lambda _: 1) for one in (a, b)]
    if not m.logic.small and any(piece.bounds for piece in a.pieces + b.pieces):
        anything = m.any_of(0, 0)
        return both(
            sizes[0] == sizes[1], m.logic.for_all(anything.bounds, as_often(anything.value))
        )
    x = m.logic.function("x", 0)()
    template = as_often(x)
    return both(sizes[0] == sizes[1], every(m, a, lambda v: substitute(template, (x, v.n))))


def _same_members(m: Machine, a: Bag, b: Bag) -> Cond:
    return both(*(every(m, x, partial(contains, m, y)) for x, y in ((a, b), (b, a))))


def contains(m: Machine, container: Any, value: Any) -> Cond:
    def search(option: Any) -> Num:
        match option:
            case Array(shape=(_, _)):
                raise Unsupported("`in` is modelled for one row, and not for a whole board")
            case Array():  # NumPy compares the whole row at once, even an empty one
                numbers.compare(m, ast.Eq, m.number(value), Num(0, {option.kind: True}))
            case List() if option.kind is bytearray:
                raise Unsupported("`in` is not modelled for a bytearray")
            case Bag():  # only what could be a member may be looked up
                bag(m, (value,), option.kind)
            case Range(step=1 | -1):
                (low, high, *_), number = option.span(), m.number(value)
                for end in (low, high):
                    numbers.compare(m, ast.Eq, number, Num(end))
                return boolean(known(between(low, number.n, high)))
        return boolean(some(m, option, lambda item: equal(m, item, value).truth))

    return m.each(container, search).truth


def entry_by_entry(m: Machine, op: type, a: Any, b: Any) -> Array:
    """Compare an array with a number, or with an array of the same shape."""
    source = a if isinstance(a, Array) else b
    shape = source.shape

    def side(value: Any) -> Callable[..., Num]:
        if not isinstance(value, Array):
            number = m.number(value)
            m.limit(numbers.fits(number.n, np.int64), numbers.too_large())
            return lambda *_: number
        alike = arrays.same_shape(shape, value.shape)
        m.limit(alike, "the arrays may differ in shape: compare them with `np.array_equal`")
        return arrays.reader(m, value) if len(shape) == len(value.shape) else lambda *_: Num(0)

    left, right = side(a), side(b)
    at = [m.fresh("index") for _ in shape]
    numbers.compare(m, op, left(*at), right(*at))
    # The result is stored at the positions of the array that it came from: see Seq for why.
    starts = [axis.start for axis in source.axes if isinstance(axis, Axis)]

    def read(*address: Term) -> Num:
        at = [known(k - start) for k, start in zip(address, starts, strict=True)]
        return numbers.compared(op, left(*at), right(*at), {np.bool_: True})

    return arrays.new_array(m, np.bool_, shape, read).view(map(Axis, starts, shape))
