"""Python and NumPy values, made of solver terms.

A number carries its type as well as its value, because `np.True_ + np.True_` is not 2. A list or
an array is a Location, so that two names can share it, and the store says what it holds just now.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from lifeteach_tools.prover.model.symbolic.logic import Bounds
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    floor_divide,
    greatest,
    ite,
    least,
    lift,
    negate,
    same,
    simplify,
)

V = TypeVar("V")
Kinds = Mapping[type, Formula]  # each type that a number may have, and when it has that one
MOST_SPANS = 16


@dataclass(frozen=True, eq=False)
class Num:
    """A whole number or a boolean (as 0 or 1).

    Its type may depend on the path. `0 if c else True` has the kinds `{int: c, bool: not c}`.
    """

    n: Term
    kinds: Kinds = field(default_factory=lambda: {int: True})
    test: Formula | None = None  # `n != 0`, where there is a neater way to say it

    @property
    def truth(self) -> Formula:
        return self.n != 0 if self.test is None else self.test


def boolean(condition: Formula, kinds: Kinds | None = None) -> Num:
    return Num(ite(condition, 1, 0), kinds or {bool: True}, condition)


class Span(NamedTuple):
    """A stretch of a sequence: the values `at(p)` for low <= p < high, where low <= high."""

    low: Term
    high: Term
    at: Callable[[Term], "Value"]
    backwards: bool = False

    @property
    def length(self) -> Term:
        return simplify(self.high if same(self.low, 0) else self.high - self.low)

    def position(self, k: Term) -> Term:
        """Return the p of this span's k-th value."""
        return simplify(self.high - 1 - k if self.backwards else self.low + k)

    def rank(self, p: Term) -> Term:
        """Return the k for which `position(k)` is p."""
        return simplify(self.high - 1 - p if self.backwards else p - self.low)

    def part(self, start: Term, stop: Term) -> "Span":
        """Return the values from the start-th up to the stop-th, at their old positions."""
        if self.backwards:
            return self._replace(low=simplify(self.high - stop), high=simplify(self.high - start))
        return self._replace(low=simplify(self.low + start), high=simplify(self.low + stop))


@dataclass(frozen=True, eq=False)
class Seq:
    """What a list holds at one moment, or anything else that can be gone through in order.

    A slice keeps the positions of the list that it was cut from. So a claim about `a[k:]` speaks
    of a[p], which the solver can match with other claims, and not of a[k + p], which it cannot.
    """

    spans: tuple[Span, ...] = ()

    @staticmethod
    def of(values: Iterable["Value"]) -> "Seq":
        def single(value: Value) -> Span:
            return Span(0, 1, lambda _: value)

        return Seq(tuple(map(single, values)))

    @staticmethod
    def indexed(length: Term, at: Callable[[Term], "Value"]) -> "Seq":
        return Seq((Span(0, length, at),))

    @cached_property
    def length(self) -> Term:
        return simplify(sum(span.length for span in self.spans))

    def placed(self) -> Iterator[tuple[Term, Span]]:
        """Yield each span with the index at which it starts."""
        offset: Term = 0
        for span in self.spans:
            yield offset, span
            offset = simplify(offset + span.length)

    def item(self, k: Term) -> "Value":
        """Return the value at an index, which is taken to be in range."""
        result: Value = NOTHING
        for offset, span in reversed(list(self.placed())):
            here = result is NOTHING or simplify(k < offset + span.length)
            if here is not False:
                result = choose(here, span.at(span.position(k - offset)), result)
        return result

    def mapped(self, change: Callable[[Term, "Value"], "Value"]) -> "Seq":
        """Replace each value with `change(index, value)`."""

        def new(offset: Term, span: Span) -> Span:
            return span._replace(at=lambda p: change(simplify(offset + span.rank(p)), span.at(p)))

        return Seq(tuple(new(*pair) for pair in self.placed()))

    def part(self, start: Term, stop: Term) -> "Seq":
        """Return a slice, given that 0 <= start <= stop <= length."""
        if len(self.spans) == 1:
            return Seq((self.spans[0].part(start, stop),))
        parts = [
            span.part(*(greatest(0, least(k - offset, span.length)) for k in (start, stop)))
            for offset, span in self.placed()
        ]
        return Seq(tuple(span for span in parts if not same(span.length, 0)))

    def reverse(self) -> "Seq":
        return Seq(tuple(s._replace(backwards=not s.backwards) for s in reversed(self.spans)))

    def __add__(self, other: "Seq") -> "Seq":
        return Seq(self.spans + other.spans)


@dataclass(frozen=True, eq=False)
class Range:
    """A `range`, whose step is a constant."""

    start: Term
    stop: Term
    step: int = 1

    @property
    def signed_length(self) -> Term:
        """The length, or a negative number if `stop` is on the wrong side of `start`."""
        gap = self.stop - self.start if self.step > 0 else self.start - self.stop
        size = abs(self.step)
        return simplify(floor_divide(gap + size - 1, size))

    @property
    def length(self) -> Term:
        return greatest(0, self.signed_length)

    def nth(self, k: Term) -> Term:
        """Return the k-th number, counting on past either end if need be."""
        return simplify(self.start + k * self.step)

    def reverse(self) -> "Range":
        """Turn range(a, b) into range(b - 1, a - 1, -1), even if it is empty."""
        return Range(self.nth(self.signed_length - 1), self.nth(-1), -self.step)

    def span(self, at: Callable[[Term], "Value"] = Num) -> Span:
        """Return the range's numbers, or what `at` gives for each of them, as one Span."""
        if self.step == 1:
            return Span(self.start, greatest(self.start, self.stop), at)
        if self.step == -1:
            low = simplify(least(self.start, self.stop) + 1)
            return Span(low, simplify(self.start + 1), at, backwards=True)
        return Span(0, self.length, lambda k: at(self.nth(k)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Counted(Seq):
    """What `enumerate` and `reversed(range(...))` give: a loop over one of these has an index."""

    indices: Range
    in_pairs: bool  # whether each index comes with an entry


@dataclass(frozen=True, eq=False)
class String:
    """A string, as the numbers of its characters."""

    codes: Seq
    literal: str | None = None  # the real string, if it is a constant


@dataclass(eq=False)
class Location:
    """The identity of a list or an array."""

    kind: type = list  # or bytearray, or the type of a NumPy array's entries
    dimensions: int = 1
    writable: bool = True


@dataclass(frozen=True, eq=False)
class Cells:
    """What an array or a grid holds at one moment."""

    read: Callable[..., "Value"]  # takes an index for each dimension
    kinds: frozenset[type]  # of the entries


@dataclass(frozen=True, eq=False)
class Reference:
    """A value whose contents are in the store."""

    location: Location

    @property
    def kind(self) -> type:
        return self.location.kind


class List(Reference):
    """A list or a bytearray. Its location holds a Seq."""


@dataclass(frozen=True, eq=False)
class Grid(Reference):
    """An argument that is a list of separate rows of one length. Its location holds Cells."""

    shape: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class GridRow(Reference):
    """One row of a Grid, whose location it shares. Only its entries can change."""

    index: Term
    length: Term


class Axis(NamedTuple):
    """The positions that a view takes along one dimension of the whole array."""

    start: Term
    length: Term
    step: int = 1

    def position(self, k: Term) -> Term:
        """Return the index in the whole array of this axis's k-th entry."""
        is_whole = self.step == 1 and same(self.start, 0)  # as most are, and terms are slow to make
        return k if is_whole else simplify(self.start + k * self.step)


@dataclass(frozen=True, eq=False)
class Array(Reference):
    """A NumPy array, or a view of one. Its location holds Cells."""

    axes: tuple[Axis | Term, ...]  # of the whole array: a Term where the view fixes that index
    is_view: bool = False

    @property
    def shape(self) -> tuple[Term, ...]:
        return tuple(axis.length for axis in self.axes if isinstance(axis, Axis))

    def view(self, axes: Iterable[Axis | Term]) -> "Array":
        return replace(self, axes=tuple(axes), is_view=True)

    def address(self, index: Iterable[Term]) -> list[Term]:
        """Turn an index of the view into one of the whole array."""
        rest = iter(index)
        return [a.position(next(rest)) if isinstance(a, Axis) else a for a in self.axes]


class Element(NamedTuple, Generic[V]):
    """A value that turns up for each choice of the bound variables at which a condition is true.

    `a[p] for p in range(n) if a[p] > 0` is one Element, however large n may be.
    """

    bounds: Bounds
    condition: Formula
    value: V


class Raising(NamedTuple):
    """An exception that turns up in the same way."""

    bounds: Bounds
    condition: Formula


@dataclass(frozen=True, eq=False)
class Stream:
    """What a generator expression yields, and what it raises, in order."""

    events: Sequence["Element[Value] | Raising"]


@dataclass(frozen=True, eq=False)
class Bag:
    """The result of `sorted`, `Counter` or `set`, which can only be compared or searched.

    Its elements are those that it was made from: in their old order, and with any repeats.
    """

    made_by: object
    elements: list["Element[Value]"]


class Role(Enum):
    """Whose source is being run. A helper has the role of whatever called it."""

    CODE = auto()
    CLAUSE = auto()
    REQUIRES = auto()


@dataclass(eq=False)
class Frame:
    """One call of a function, or one turn of a comprehension."""

    function: Callable[..., object]  # the real function, whose globals these lines use
    names: set[str]  # of its own variables
    parent: "Frame | None" = None  # the frame whose variables it can see as well
    role: Role = Role.CODE
    calls: tuple[ast.AST, ...] = ()  # the functions that are running, outermost first


@dataclass(frozen=True, eq=False)
class Closure:
    """A function whose source the model can run."""

    node: ast.FunctionDef | ast.Lambda
    function: Callable[..., object]  # the real function that it is, or that it is written inside
    defaults: Mapping[str, "Value"]
    parent: Frame | None = None


@dataclass(frozen=True, eq=False)
class Opaque:
    """A real module, function or type, which stands for itself."""

    real: object


@dataclass(frozen=True, eq=False)
class Choice:
    """One of two values of different sorts, such as a number or None."""

    condition: Formula
    yes: "Value"
    no: "Value"


@dataclass(frozen=True, eq=False)
class Unknown:
    """What a variable or a list holds when the prover cannot say."""

    why: str


UNSET = Unknown("a variable has no value")  # and using it really does raise
# The result of a path that is never taken, such as an entry of an empty list. `choose` drops it, so
# it must never stand for a value that exists but is not modelled.
NOTHING = Unknown("this has no value")

AnyList = List | Grid | GridRow
Collection = Seq | Range | String | Cells | Reference | Stream | Bag | tuple["Value", ...]
Value = Num | Collection | Closure | Opaque | Choice | Unknown | None


@dataclass(frozen=True)
class Sort:
    """The sorts of value that a variable or a location may hold at a loop's head. See havoc.py.

    A variable that starts as None and is then given ints has `kinds={int}` and `others={None}`.
    """

    kinds: frozenset[type] = frozenset()  # of numbers
    others: frozenset[Unknown | None] = frozenset()  # None and UNSET
    rows: frozenset[type] = frozenset()  # list, bytearray, or the dtype of a NumPy row
    entries: frozenset[type] = frozenset()  # the kinds of number in such a row, or in the location
    tuples: frozenset[tuple[frozenset[type], ...]] = frozenset()  # the kinds of each one's parts
    character: bool = False  # a string of length 1
    text: bool = False  # any other string
    resized: bool = False  # whether a turn may change its length
    unmodelled: bool = False  # whether it may be something that none of these describes

    def __or__(self, other: "Sort") -> "Sort":
        return Sort(**{name: ours | getattr(other, name) for name, ours in vars(self).items()})


def choose(condition: Formula, yes: Value, no: Value) -> Value:
    """Return the value that is `yes` where the condition holds, and `no` elsewhere."""
    if condition is True or yes is no or no is NOTHING:
        return yes
    if condition is False or yes is NOTHING:
        return no
    match yes, no:
        case Num(), Num():
            return choose_number(condition, yes, no)
        case tuple(), tuple() if len(yes) == len(no):
            return tuple(choose(condition, a, b) for a, b in zip(yes, no, strict=True))
        case Cells(), Cells():
            return Cells(_choose_reader(condition, yes.read, no.read), yes.kinds | no.kinds)
        case Seq(), Seq():
            return _choose_sequence(condition, yes, no)
        case Choice(yes=Num()), Num():  # keep all the numbers together
            number = choose(condition, yes.yes, no)
            return Choice(ite(condition, yes.condition, True), number, yes.no)
        case _, Num() if yes is UNSET:
            return Choice(negate(condition), no, yes)
    return Choice(condition, yes, no)


def choose_number(condition: Formula, yes: Num, no: Num) -> Num:
    if isinstance(condition, bool):
        return yes if condition else no
    kinds = {
        kind: ite(condition, yes.kinds.get(kind, False), no.kinds.get(kind, False))
        for kind in {**yes.kinds, **no.kinds}
    }
    test = None if yes.test is None or no.test is None else ite(condition, yes.test, no.test)
    return Num(ite(condition, yes.n, no.n), kinds, test)


def _choose_reader(
    condition: Formula, yes: Callable[..., Value], no: Callable[..., Value]
) -> Callable[..., Value]:
    """Read from one of two arrays. Both go back to the same ones, so remember each answer."""
    answers: dict[tuple[int, ...], tuple[object, Value]] = {}

    def read(*at: Term) -> Value:
        terms = list(map(lift, at))
        key = tuple(term.get_id() for term in terms)
        if key not in answers:  # the terms are kept, or z3 could give their ids to others
            answers[key] = terms, choose(condition, yes(*at), no(*at))
        return answers[key][1]

    return read


def _choose_sequence(condition: Formula, yes: Seq, no: Seq) -> Seq | Unknown:
    """Merge the spans that line up. Each of the others is empty unless its side is chosen."""

    def only_if(test: Formula, span: Span) -> Span:
        return span._replace(high=ite(test, span.high, span.low))

    common = []
    for a, b in zip(yes.spans, no.spans, strict=False):
        if not (same(a.low, b.low) and same(a.high, b.high) and a.backwards == b.backwards):
            break
        common.append(a if a is b else a._replace(at=_choose_reader(condition, a.at, b.at)))
    rest = [only_if(condition, span) for span in yes.spans[len(common) :]]
    rest += [only_if(negate(condition), span) for span in no.spans[len(common) :]]
    if len(rest) > MOST_SPANS:  # their number could double at every `if`
        return Unknown(
            "this list is reshaped in too many different ways: give its loop an invariant"
        )
    return Seq((*common, *rest))
