"""`==` and `in` for lists, tuples, strings and arrays, and "the same values, rearranged"."""

import operator
from functools import partial
from itertools import product

import numpy as np

from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.operations import arrays, numbers
from lifeteach_tools.prover.model.operations.numbers import Operation
from lifeteach_tools.prover.model.operations.sequences import sequence
from lifeteach_tools.prover.model.operations.streams import added, events_of, every, finished, some
from lifeteach_tools.prover.model.symbolic.guards import (
    as_number,
    each,
    each_test,
    number,
    rule_out_unless,
)
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    between,
    both,
    ite,
    simplify,
    substitute,
)
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    AnyList,
    Array,
    Axis,
    Bag,
    Element,
    List,
    Num,
    Range,
    Seq,
    String,
    Value,
    boolean,
)


def equal(state: State, a: Value, b: Value) -> Num:
    """Model `a == b`, where neither is an array."""
    return as_number(each(state, a, lambda x: each(state, b, partial(_equal, state, x))))


def _equal(state: State, a: Value, b: Value) -> Num:
    match a, b:
        case Num(), Num():
            return numbers.compare(state, operator.eq, a, b)
        case (None, Num() as found) | (Num() as found, None):
            return boolean(False, numbers.result_kinds(state, _equals_none, found))
        case _ if (a is None or b is None) and isinstance(a or b, AnyList | tuple | String | None):
            return boolean(a is b)
        case tuple(), tuple():  # unlike lists, they are compared even if their lengths differ
            alike = _same_items(state, Seq.of(a[: len(b)]), Seq.of(b[: len(a)]))
            return boolean(len(a) == len(b) and alike)
        case String(), String():  # go through the one whose length is known, if either is
            first, second = sorted((a.codes, b.codes), key=lambda x: not isinstance(x.length, int))
            return boolean(_same_items(state, first, second))
        case _ if isinstance(a, AnyList) and isinstance(b, AnyList) and a.kind is b.kind:
            return boolean(_same_items(state, sequence(state, a), sequence(state, b)))
        case Bag(), Bag() if a.made_by is b.made_by:
            same_values = _same_members if a.made_by is set else _same_counts
            return boolean(same_values(state, a, b))
        case _, Bag() if b.made_by is sorted and isinstance(a, AnyList) and a.kind is list:
            in_order = _ascending(state, sequence(state, a))
            return boolean(both(in_order, _same_counts(state, bag(state, a, sorted), b)))
        case Bag(), _ if isinstance(b, AnyList):
            return _equal(state, b, a)
    raise Unsupported(
        "only two numbers, two strings, two lists or two tuples can be compared. To compare a "
        "number with each entry, use `in`, `not in` or `all(...)`"
    )


def _equals_none(real: object) -> object:
    return operator.eq(real, None)  # NumPy's numbers may answer with NumPy's own False


def _same_items(state: State, a: Seq, b: Seq) -> Formula:
    """Say that two sequences have one length, and equal values at each index."""

    def alike(pair: Value) -> Formula:
        assert isinstance(pair, tuple)
        return pair[1] is NOTHING or equal(state, *pair).truth

    def all_alike() -> Num:
        return boolean(every(state, a.mapped(lambda k, value: (value, b.item(k))), alike))

    return as_number(state.branch(a.length == b.length, all_alike, lambda: boolean(False))).truth


def _ascending(state: State, items: Seq) -> Formula:
    """Say that each entry is at most every later one, which is more use than only the next."""

    def below_the_rest(pair: Value) -> Formula:
        assert isinstance(pair, tuple)
        k, entry = (number(state, part).n for part in pair)
        rest = Seq((Range(simplify(k + 1), items.length).span(items.item),))
        return every(state, rest, lambda later: later is NOTHING or entry <= number(state, later).n)

    return every(state, items.mapped(lambda k, value: (Num(k), value)), below_the_rest)


def bag(state: State, source: Value, made_by: object) -> Bag:
    """Model `sorted`, `set` or `Counter`."""

    def member(value: Value) -> Value:
        if isinstance(value, tuple) and made_by is set:
            return tuple(map(member, value))
        return number(state, value)

    elements = finished(state, events_of(state, source, member))
    _require_comparable(state, elements)
    return Bag(made_by, elements)


def _require_comparable(state: State, elements: list[Element[Value]]) -> None:
    """Try each number against each type that it may meet, as NumPy refuses some mixtures."""
    found = [(element, element.value) for element in elements if isinstance(element.value, Num)]
    kinds = dict.fromkeys(kind for _, value in found for kind in value.kinds)
    for (element, value), kind in product(found, kinds):
        with state.within(element.condition, element.bounds):
            numbers.compare(state, operator.eq, value, Num(0, {kind: True}))


def _same_counts(state: State, a: Bag, b: Bag) -> Formula:
    """Say that every number is in both as often."""
    elements = a.elements + b.elements
    _require_comparable(state, elements)
    anything = state.bind(0, 0)  # only its variable is used, which stands for any integer
    x = anything.variable

    def is_x(value: Value) -> Term:
        return ite(simplify(as_number(value).n == x), 1, 0)

    as_often = added(state, a.elements, is_x) == added(state, b.elements, is_x)
    as_long = added(state, a.elements, lambda _: 1) == added(state, b.elements, lambda _: 1)
    if not state.logic.small and any(element.bounds for element in elements):
        return both(as_long, state.logic.for_all((anything,), as_often))
    return both(as_long, every(state, a, lambda v: substitute(as_often, (x, as_number(v).n))))


def _same_members(state: State, a: Bag, b: Bag) -> Formula:
    """Say that each of two sets holds all that the other does."""
    a_in_b = every(state, a, partial(contains, state, b))
    b_in_a = every(state, b, partial(contains, state, a))
    return both(a_in_b, b_in_a)


def contains(state: State, container: Value, value: Value) -> Formula:
    """Say whether `value in container`."""

    def search(option: Value) -> Formula:
        match option:
            case Array(shape=(_, _)):
                raise Unsupported("`in` is modelled for one row, and not for a whole board")
            case Array():  # NumPy compares the whole row at once, even an empty one
                entry = Num(0, {option.kind: True})
                numbers.compare(state, operator.eq, number(state, value), entry)
            case List() if option.kind is bytearray:
                raise Unsupported("`in` is not modelled for a bytearray")
            case String():
                rule_out_unless(state, Limit.SUBSTRING, each_test(state, value, is_character))
            case Bag():  # only what could be a member may be looked up
                bag(state, (value,), option.made_by)
            case Range(step=1 | -1):
                span = option.span()
                wanted = number(state, value)
                for end in (span.low, span.high):
                    numbers.compare(state, operator.eq, wanted, Num(end))
                return simplify(between(span.low, wanted.n, span.high))
        return some(state, option, lambda item: equal(state, item, value).truth)

    def is_character(option: Value) -> Formula:
        return isinstance(option, String) and option.codes.length == 1

    return each_test(state, container, search)


def entry_by_entry(state: State, operation: Operation, a: Value, b: Value) -> Array:
    """Compare an array with a number, or with an array of the same shape."""
    source = next(side for side in (a, b) if isinstance(side, Array))
    shape = source.shape

    def reader(side: Value) -> arrays.Reader:
        if not isinstance(side, Array):
            single = number(state, side)
            return lambda *_: single
        if len(side.shape) != len(shape):
            raise Unsupported(Limit.COMPARED_SHAPES.value)
        rule_out_unless(state, Limit.COMPARED_SHAPES, arrays.same_shape(shape, side.shape))
        return arrays.reader(state, side)

    read_a = reader(a)
    read_b = reader(b)

    def operands(index: list[Term]) -> tuple[Num, Num]:
        return as_number(read_a(*index)), as_number(read_b(*index))

    # Comparing one entry, at any index, adds the guards for them all.
    numbers.compare(state, operation, *operands([state.fresh("index") for _ in shape]))
    # The result is stored at the positions of the array that it came from: see Seq for why.
    starts = [axis.start for axis in source.axes if isinstance(axis, Axis)]

    def result(*address: Term) -> Num:
        index = [simplify(k - start) for k, start in zip(address, starts, strict=True)]
        return numbers.compared(operation, *operands(index), {np.bool_: True})

    return arrays.new_array(state, np.bool_, shape, result).view(map(Axis, starts, shape))
