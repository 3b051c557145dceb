"""Going through every value of a sequence or a comprehension: all, any, sum, max and list.

The values come as Elements. A short range gives an Element for each value. A long one gives a
single Element, with a bound variable in place of the index, which becomes a "for all" or a sum.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.operations import numbers
from lifeteach_tools.prover.model.operations.numbers import Operation
from lifeteach_tools.prover.model.operations.sequences import sequence
from lifeteach_tools.prover.model.symbolic.guards import (
    as_number,
    can_raise,
    each_test,
    may_overflow,
    number,
    require,
)
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    always,
    both,
    either,
    implies,
    ite,
    negate,
    simplify,
    substitute,
)
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    AnyList,
    Array,
    Bag,
    Element,
    Num,
    Raising,
    Range,
    Seq,
    Span,
    Stream,
    String,
    V,
    Value,
    choose,
    choose_number,
)

ONE_TYPE = "these values must be of one type of integer: put `int(...)` round each"


@dataclass(frozen=True, eq=False)
class Comprehended(Seq):
    """A list as a comprehension made it. Its Elements are easier to reason about than indices."""

    elements: Sequence[Element[Value]] = ()


def each_item(state: State, items: Seq, use: Callable[[Value], None]) -> None:
    """Use each value of a short span, and one value that stands for all those of a long one."""
    for span in items.spans:
        most = state.most(span.length)
        if most is None:
            bound = state.bind(span.low, span.high, span.backwards)
            with state.within(bound.in_range, (bound,)):
                use(span.at(bound.variable))
        for k in range(most or 0):
            with state.within(simplify(k < span.length)):
                use(span.at(span.position(k)))


def events_of(
    state: State, source: Value, change: Callable[[Value], V]
) -> list[Element[V] | Raising]:
    """List what a sequence or a stream yields and raises, with each value changed."""
    found = source if isinstance(source, Stream) else sequence(state, source)
    # Inside another range, a comprehension's own bound variable may be in use already.
    if isinstance(found, Comprehended) and not state.bounds:
        found = Stream(found.elements)
    with state.collecting() as collector:
        if isinstance(found, Seq):
            each_item(state, found, lambda value: collector.add(state, change(value)))
            return collector.events
        for event in found.events:
            with state.within(event.condition, event.bounds):
                if isinstance(event, Raising):
                    collector.add_raising(state, True)
                else:
                    collector.add(state, change(event.value))
    return collector.events


def finished(state: State, events: Sequence[Element[V] | Raising]) -> list[Element[V]]:
    """Go through to the end, raising what there is to raise, and return the values."""
    require(state, negate(can_raise(state, events)))
    return [event for event in events if isinstance(event, Element)]


def truth(state: State, value: Value) -> Formula:
    """Say whether `if` would take a value as true."""

    def test(option: Value) -> Formula:
        if option is None:
            return False
        if isinstance(option, Num):
            return option.truth
        if isinstance(option, AnyList | tuple | Range | String):
            return sequence(state, option).length > 0
        raise Unsupported("this is not true or false. For a whole array, use `.all()` or `.any()`")

    return each_test(state, value, test)


def members(source: Value) -> Value:
    """Let a Bag be gone through too. Use this only where order and repeats cannot matter."""
    return Stream(source.elements) if isinstance(source, Bag) else source


def every(state: State, source: Value, test: Callable[[Value], Formula]) -> Formula:
    """Say that every value passes a test."""
    return all_true(state, events_of(state, members(source), test))


def some(state: State, source: Value, test: Callable[[Value], Formula]) -> Formula:
    return negate(every(state, source, lambda value: negate(test(value))))


def all_true(state: State, events: Sequence[Element[Formula] | Raising]) -> Formula:
    """Say whether every value is true. Like `all`, it stops at the first that is not."""
    so_far: Formula = True
    raises: Formula = False
    for event in events:
        if isinstance(event, Raising):
            raises = either(raises, both(so_far, event.condition))
        else:
            is_true = implies(event.condition, event.value)
            so_far = both(so_far, state.logic.for_all(event.bounds, is_true))
    if any(event.bounds for event in events) and raises is not False:
        # Over a long range, whether a false value comes before the exception is left open.
        raises = both(can_raise(state, events), either(so_far, state.flag("raises first")))
    require(state, negate(raises))
    return so_far


def added(state: State, elements: Iterable[Element[V]], term: Callable[[V], Term]) -> Term:
    """Add up a term for each value, in plain arithmetic."""
    return simplify(sum(state.logic.total(e.bounds, e.condition, term(e.value)) for e in elements))


def _numbers(state: State, source: Value) -> list[Element[Num]]:
    """List the Elements of a sum or a maximum, which may be taken one after another."""
    elements = finished(state, events_of(state, source, partial(number, state)))
    for a, b in pairwise(elements):
        # Two Elements of one long range really take turns, and their types could show it.
        alternate = a.bounds and a.bounds[:1] == b.bounds[:1]
        if alternate and set(a.value.kinds) != set(b.value.kinds):
            raise Unsupported(ONE_TYPE)
    return elements


def total(state: State, source: Value, start: Num) -> Num:
    """Add up as `sum` does, with NumPy's types and overflow."""
    for element in _numbers(state, source):
        if element.bounds:
            start = _long_total(state, element, start)
        else:
            add = partial(numbers.arithmetic, state, operator.add, start, element.value)
            start = as_number(state.branch(element.condition, add, partial(as_number, start)))
    return start


def _long_total(state: State, element: Element[Num], start: Num) -> Num:
    """Add a long range of values. Overflow wraps round, so it may be applied once, at the end."""
    n = simplify(start.n + added(state, [element], lambda value: value.n))
    kind, *others = {numbers.kind_of(operator.add, int, each) for each in element.value.kinds}
    if others or kind not in (int, *numbers.INTEGERS) or not set(start.kinds) <= {int, kind}:
        raise Unsupported(ONE_TYPE)
    if kind is int:
        return Num(n)
    is_empty = simplify(added(state, [element], lambda _: 1) <= 0)
    may_overflow(state, Limit.SUM_START, numbers.fits(start.n, kind), kind)
    return choose_number(is_empty, start, Num(numbers.wrapped(n, kind), {kind: True}))


def extreme(state: State, source: Value, beats: Operation, default: Value = NOTHING) -> Value:
    """Return the first value that no other beats: by `operator.gt` for max, and `lt` for min."""
    best: Num | None = None
    found: Formula = False
    for element in _numbers(state, members(source)):
        if element.bounds:
            element = _long_extreme(state, element, beats)
        _, present, value = element
        if best is not None:
            is_better = implies(found, numbers.compare(state, beats, value, best).truth)
            value = choose_number(simplify(both(present, is_better)), value, best)
        best = value
        found = either(found, present)
    if default is NOTHING:
        require(state, found)
    return choose(simplify(found), best or NOTHING, default)


def _long_extreme(state: State, element: Element[Num], beats: Operation) -> Element[Num]:
    """Name the position of the best value, and assume that no other value beats it."""
    bounds, condition, value = element
    if len(value.kinds) > 1:
        raise Unsupported(ONE_TYPE)
    position = [(bound.variable, state.fresh("best")) for bound in bounds]
    present = substitute(condition, *position)
    best = substitute(value.n, *position)
    unbeaten = both(present, negate(beats(value.n, best)))
    with state.within(condition, bounds):
        state.assume(unbeaten)
    if len(bounds) == 1:  # the solver needs one entry to start from
        state.assume(substitute(implies(condition, unbeaten), (bounds[0].variable, bounds[0].low)))
    return Element((), present, Num(best, value.kinds))


def with_values(template: Value, *pairs: tuple[Term, Term]) -> Value:
    """Put values in place of the bound variables in a number or a tuple of numbers."""
    if isinstance(template, tuple):
        return tuple(with_values(part, *pairs) for part in template)
    if not isinstance(template, Num):
        raise Unsupported(
            "a long list that is made in one go may hold only numbers. For a list of lists, pass "
            "one in as an argument, or use `np.zeros((height, width), int)`"
        )
    kinds = {kind: substitute(when, *pairs) for kind, when in template.kinds.items()}
    test = None if template.test is None else substitute(template.test, *pairs)
    return Num(substitute(template.n, *pairs), kinds, test)


def listed(state: State, stream: Stream) -> Seq:
    """Turn a comprehension into a sequence."""
    elements = finished(state, stream.events)

    def span(element: Element[Value]) -> Span:
        bounds, condition, value = element
        if not bounds:
            return Span(0, ite(condition, 1, 0), lambda _: value)
        with_values(value)  # which refuses anything but numbers now, and not when it is read
        if len(bounds) > 1 or sum(other.bounds[:1] == bounds for other in elements) > 1:
            raise Unsupported("a long list can be made from only one `for`")
        (bound,) = bounds
        if not always(implies(bound.in_range, condition)):
            return _filtered(state, element)
        p = bound.variable
        # Where an earlier `if` of the comprehension fails, the ends may be the wrong way round.
        high = ite(state.decided(bound.low <= bound.high), bound.high, bound.low)
        return Span(bound.low, high, lambda k: with_values(value, (p, k)), bound.backwards)

    return Comprehended(tuple(map(span, elements)), elements)


def _filtered(state: State, element: Element[Value]) -> Span:
    """Entry k of a filtered list comes from the position that has k chosen values before it."""
    (bound,), condition, value = element
    p = bound.variable
    is_chosen = substitute(condition, (bound.in_range, True))
    outer = [each.variable for each in state.bounds]
    source = partial(state.logic.function("source", len(outer) + 1), *outer)

    def chosen_before(end: Term) -> Term:
        earlier = state.bind(bound.low, end)
        counts = both(earlier.in_range, substitute(is_chosen, (p, earlier.variable)))
        return state.logic.total((earlier,), counts, 1)

    length = simplify(chosen_before(bound.high))
    with state.within(condition, (bound,)):
        state.assume(source(chosen_before(p)) == p)
    entry = state.bind(0, length)
    with state.within(entry.in_range, (entry,)):
        at = source(entry.variable)
        state.assume(both(substitute(condition, (p, at)), chosen_before(at) == entry.variable))
    return Span(0, length, lambda k: with_values(value, (p, source(k))), bound.backwards)


def entries(state: State, array: Array) -> Stream:
    """Return every entry of an array, of however many dimensions."""

    def visit(value: Value) -> None:
        if isinstance(value, Array):
            each_item(state, sequence(state, value), visit)
        else:
            collector.add(state, value)

    with state.collecting() as collector:
        visit(array)
    return Stream(collector.events)
