"""Going through every value of a sequence or a comprehension: all, any, sum and max.

The values come as pieces. A short range gives a piece for each value. A long one gives a single
piece, with a bound variable in place of the index, which then becomes a "for all" or a sum.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from lifeteach_tools.prover.model import arrays, numbers
from lifeteach_tools.prover.model.machine import RAISES, Machine, Piece
from lifeteach_tools.prover.model.terms import (
    Cond,
    Term,
    always,
    between,
    both,
    either,
    implies,
    ite,
    known,
    negate,
    substitute,
)
from lifeteach_tools.prover.model.values import (
    NOTHING,
    Array,
    List,
    Num,
    Range,
    Seq,
    Span,
    boolean,
    choose,
)
from lifeteach_tools.prover.proof import Unsupported

ONE_TYPE = "these values must be of one type of integer: put `int(...)` round each"


@dataclass(frozen=True, eq=False)
class Stream:
    """What a generator expression yields, and what it raises, in order."""

    pieces: list[Piece]


@dataclass(frozen=True, eq=False)
class Made(Seq):
    """A list as a comprehension made it. Its pieces are easier to reason about than its indices."""

    pieces: tuple[Piece, ...] = ()


@dataclass(frozen=True, eq=False)
class Bag:
    """The result of `sorted`, `Counter` or `set`, which can only be compared or searched.

    Its pieces are those that it was made from: in their old order, and with any repeats.
    """

    kind: Any
    pieces: list[Piece]


def each_item(m: Machine, items: Seq, use: Callable[[Any], Any]) -> None:
    """Use each value of a short span, and one value that stands for all those of a long one."""
    for span in items.spans:
        if (most := m.most(span.length)) is None:
            with m.within(piece := m.any_of(span.low, span.high, span.backwards)):
                use(span.at(piece.value))
        for k in range(most or 0):
            with m.within(Piece((), known(k < span.length), None)):
                use(span.at(span.position(k)))


def pieces_of(m: Machine, source: Any, change: Callable[[Any], Any]) -> list[Piece]:
    """List what a sequence or a stream yields and raises, with each value changed."""
    items = None if isinstance(source, Stream) else arrays.sequence(m, source)
    if isinstance(items, Made) and not m.bounds:  # inside another range, its variable may be in use
        source, items = items, None
    with m.collecting() as (pieces, hand_over):
        if items is not None:
            each_item(m, items, lambda value: hand_over(change(value)))
        for piece in source.pieces if items is None else []:
            with m.within(piece):
                hand_over(RAISES if piece.value is RAISES else change(piece.value))
    return pieces


def finished(m: Machine, pieces: list[Piece]) -> list[Piece]:
    """Go through to the end, raising what there is to raise, and return the values."""
    m.require(negate(m.raising(pieces)))
    return [piece for piece in pieces if piece.value is not RAISES]


def truth(m: Machine, value: Any) -> Cond:
    def test(option: Any) -> Num:
        if isinstance(option, Num):
            return boolean(option.truth)
        if option is None or isinstance(option, str):
            return boolean(bool(option))
        if isinstance(option, List | tuple | Range):
            return boolean(arrays.sequence(m, option).length > 0)
        raise Unsupported("this is not true or false. For a whole array, use `.all()` or `.any()`")

    return m.each(value, test).truth


def members(source: Any) -> Any:
    """Go through a Bag as well, where neither the order nor a repeat could matter."""
    return Stream(source.pieces) if isinstance(source, Bag) else source


def every(m: Machine, source: Any, test: Callable[[Any], Cond]) -> Cond:
    return all_true(m, pieces_of(m, members(source), test))


def some(m: Machine, source: Any, test: Callable[[Any], Cond]) -> Cond:
    return negate(every(m, source, lambda value: negate(test(value))))


def all_true(m: Machine, pieces: list[Piece]) -> Cond:
    """Say whether every value is true. Like `all`, it stops at the first that is not."""
    going, raises = True, False
    for bounds, guard, value in pieces:
        if value is RAISES:
            raises = either(raises, both(going, guard))
        else:
            going = both(going, m.logic.for_all(bounds, implies(guard, value)))
    if any(piece.bounds for piece in pieces) and raises is not False:
        # Over a long range, whether a false value comes before the exception is left open.
        raises = both(m.raising(pieces), either(going, m.flag("raises first")))
    m.require(negate(raises))
    return going


def added(m: Machine, pieces: list[Piece], term: Callable[[Any], Term]) -> Term:
    return known(sum(m.logic.total(p.bounds, p.guard, term(p.value)) for p in pieces))


def _numbers(m: Machine, source: Any) -> list[Piece]:
    """List the pieces of a sum or a maximum, which may be taken one whole piece after another."""
    pieces = finished(m, pieces_of(m, source, m.number))
    for a, b in pairwise(pieces):
        # Two pieces of one long range really take turns, and their types could show it.
        alternate = a.bounds and b.bounds and a.bounds[0] is b.bounds[0]
        if alternate and set(a.value.kinds) != set(b.value.kinds):
            raise Unsupported(ONE_TYPE)
    return pieces


def total(m: Machine, source: Any, start: Num) -> Num:
    for piece in _numbers(m, source):
        if piece.bounds:
            start = _long_total(m, piece, start)
        else:
            add = partial(numbers.arithmetic, m, ast.Add, start, piece.value)
            start = m.branch(piece.guard, add, partial(m.number, start))
    return start


def _long_total(m: Machine, piece: Piece, start: Num) -> Num:
    n = known(start.n + added(m, [piece], lambda value: value.n))
    kinds = {numbers.kind_of(numbers.OPERATORS[ast.Add], int, k) for k in piece.value.kinds}
    kind = kinds.pop()
    if not kinds and kind is int and list(start.kinds) == [int]:
        return Num(n)
    if kinds or kind not in numbers.INTEGERS or not set(start.kinds) <= {int, kind}:
        raise Unsupported(ONE_TYPE)
    m.limit(numbers.fits(start.n, kind), numbers.too_large())
    nonempty = known(added(m, [piece], lambda _: 1) > 0)
    result: Num = choose(nonempty, Num(numbers.wrapped(n, kind), {kind: True}), start)
    return result


def extreme(m: Machine, source: Any, op: type, default: Any = NOTHING) -> Any:
    """Return the first value that no other beats: `op` is ast.Gt for `max` and ast.Lt for `min`."""
    best: Any = NOTHING
    found: Cond = False
    for piece in _numbers(m, members(source)):
        here, value = _long_extreme(m, piece, op) if piece.bounds else piece[1:]
        beats = True if best is NOTHING else numbers.compare(m, op, value, best).truth
        best = choose(known(both(here, implies(found, beats))), value, best)
        found = either(found, here)
    if default is NOTHING:
        m.require(found)
    return choose(known(found), best, default)


def _long_extreme(m: Machine, piece: Piece, op: type) -> tuple[Cond, Num]:
    bounds, guard, value = piece
    if len(value.kinds) > 1:
        raise Unsupported(ONE_TYPE)
    where = [(bound.variable, m.fresh("best")) for bound in bounds]
    found, best = substitute(guard, *where), substitute(value.n, *where)
    unbeaten = both(found, negate(numbers.OPERATORS[op](value.n, best)))
    with m.within(piece):
        m.assume(unbeaten)
    p, low, *_ = bounds[0]
    if len(bounds) == 1:  # the solver needs one entry to start from
        m.assume(substitute(implies(guard, unbeaten), (p, low)))
    return found, Num(best, value.kinds)


def with_values(template: Any, *pairs: tuple[Term, Term]) -> Any:
    """Put values in place of the bound variables in a number or a tuple of numbers."""
    if isinstance(template, tuple):
        return tuple(with_values(part, *pairs) for part in template)
    if not isinstance(template, Num):
        raise Unsupported("a long list that is made in one go may hold only numbers")
    kinds = {kind: substitute(when, *pairs) for kind, when in template.kinds.items()}
    test = None if template.test is None else substitute(template.test, *pairs)
    return Num(substitute(template.n, *pairs), kinds, test)


def listed(m: Machine, stream: Stream) -> Seq:
    """Turn a comprehension into a sequence."""

    def span(piece: Piece) -> Span:
        bounds, guard, value = piece
        if not bounds:
            return Span(0, ite(guard, 1, 0), lambda _: value)
        with_values(value)
        p, low, high, backwards = bounds[0]
        if len(bounds) > 1 or sum(q.bounds[0] is bounds[0] for q in pieces if q.bounds) > 1:
            raise Unsupported("a long list can be made from only one `for`")
        if always(implies(between(low, p, high), guard)):
            return Span(low, high, lambda k: with_values(value, (p, k)), backwards)
        return _filtered(m, piece)

    pieces = finished(m, stream.pieces)
    return Made(tuple(map(span, pieces)), tuple(pieces))


def _filtered(m: Machine, piece: Piece) -> Span:
    """Entry k of a filtered list comes from the position that has k chosen values before it."""
    (p, low, high, backwards), outer = piece.bounds[0], [b.variable for b in m.bounds]
    chosen = substitute(piece.guard, (between(low, p, high), True))
    function = m.logic.function("source", len(outer) + 1)

    def before(end: Term) -> Term:
        bounds, inside, q = m.any_of(low, end)
        return m.logic.total(bounds, both(inside, substitute(chosen, (p, q))), 1)

    def source(k: Term) -> Term:
        return function(*outer, k)

    length = known(before(high))
    with m.within(piece):
        m.assume(source(before(p)) == p)
    with m.within(entry := m.any_of(0, length)):
        at = source(entry.value)
        m.assume(both(substitute(piece.guard, (p, at)), before(at) == entry.value))
    return Span(0, length, lambda k: with_values(piece.value, (p, source(k))), backwards)


def entries(m: Machine, array: Array) -> Stream:
    """Return every entry of an array, of however many dimensions."""

    def visit(value: Any) -> None:
        if isinstance(value, Array):
            return each_item(m, arrays.sequence(m, value), visit)
        hand_over(value)

    with m.collecting() as (pieces, hand_over):
        visit(array)
    return Stream(pieces)
