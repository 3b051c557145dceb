"""Python and NumPy values, made of solver terms.

A number carries its type as well as its value, because `np.True_ + np.True_` is not 2.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from lifeteach_tools.prover.model.terms import (
    Cond,
    Term,
    floor_divide,
    greatest,
    ite,
    known,
    least,
    negate,
    same,
)


@dataclass(frozen=True, eq=False)
class Num:
    """A whole number or a boolean (as 0 or 1)."""

    n: Term
    kinds: Mapping[type, Cond] = field(default_factory=lambda: {int: True})  # each type, and when
    test: Cond = None  # `n != 0`, where there is a neater way to say it

    @property
    def truth(self) -> Cond:
        return self.n != 0 if self.test is None else self.test


def boolean(condition: Cond, kinds: Mapping[type, Cond] | None = None) -> Num:
    return Num(ite(condition, 1, 0), kinds or {bool: True}, condition)


class Span(NamedTuple):
    """A stretch of a sequence: the values `at(p)` for low <= p < high, where low <= high."""

    low: Term
    high: Term
    at: Callable[[Term], Any]
    backwards: bool = False

    @property
    def length(self) -> Term:
        return known(self.high if same(self.low, 0) else self.high - self.low)

    def position(self, k: Term) -> Term:
        """Return the p of this span's k-th value."""
        return known(self.high - 1 - k if self.backwards else self.low + k)

    def rank(self, p: Term) -> Term:
        return known(self.high - 1 - p if self.backwards else p - self.low)

    def part(self, start: Term, stop: Term) -> "Span":
        if self.backwards:
            return self._replace(low=known(self.high - stop), high=known(self.high - start))
        return self._replace(low=known(self.low + start), high=known(self.low + stop))


@dataclass(frozen=True, eq=False)
class Seq:
    """What a list holds at one moment, or anything else that can be gone through in order.

    A slice keeps the positions of the list that it was cut from. So a claim about `a[k:]` speaks
    of a[p], which the solver can match with other claims, and not of a[k + p], which it cannot.
    """

    spans: tuple[Span, ...] = ()

    @staticmethod
    def of(values: Any) -> "Seq":
        def single(value: Any) -> Span:
            return Span(0, 1, lambda _: value)

        return Seq(tuple(map(single, values)))

    @cached_property
    def length(self) -> Term:
        return known(sum(span.length for span in self.spans))

    def placed(self) -> Iterator[tuple[Term, Span]]:
        """Yield each span with the index at which it starts."""
        offset: Term = 0
        for span in self.spans:
            yield offset, span
            offset = known(offset + span.length)

    def item(self, k: Term) -> Any:
        result = NOTHING
        for offset, span in reversed(list(self.placed())):
            here = True if result is NOTHING else known(k < offset + span.length)
            if here is not False:
                result = choose(here, span.at(span.position(k - offset)), result)
        return result

    def mapped(self, change: Callable[[Term, Any], Any]) -> "Seq":
        """Replace each value with `change(index, value)`."""

        def new(offset: Term, span: Span) -> Span:
            return span._replace(at=lambda p: change(known(offset + span.rank(p)), span.at(p)))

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
class Numbered(Seq):
    """What `enumerate` gives."""

    first: Term = 0


@dataclass(frozen=True, eq=False)
class Range:
    start: Term
    stop: Term
    step: int = 1

    @property
    def length(self) -> Term:
        gap = self.stop - self.start if self.step > 0 else self.start - self.stop
        return greatest(0, known(floor_divide(gap + abs(self.step) - 1, abs(self.step))))

    def nth(self, k: Term) -> Term:
        return known(self.start + k * self.step)

    def span(self, at: Callable[[Term], Any] = Num) -> Span:
        if self.step == 1:
            return Span(self.start, greatest(self.start, self.stop), at)
        if self.step == -1:
            return Span(known(least(self.start, self.stop) + 1), known(self.start + 1), at, True)
        return Span(0, self.length, lambda k: at(self.nth(k)))


@dataclass(eq=False)
class Storage:
    """The identity of a list or an array. The machine's store says what it holds just now."""

    kind: type = list  # or bytearray, or the type of a NumPy array's entries
    dimensions: int = 1
    writable: bool = True


@dataclass(frozen=True, eq=False)
class List:
    storage: Storage  # which holds a Seq

    @property
    def kind(self) -> type:
        return self.storage.kind


class Axis(NamedTuple):
    start: Term
    length: Term
    step: int = 1

    def position(self, k: Term) -> Term:
        """Return the index in the storage of this axis's k-th entry."""
        is_whole = self.step == 1 and same(self.start, 0)  # as most are, and terms are slow to make
        return k if is_whole else known(self.start + k * self.step)


@dataclass(frozen=True, eq=False)
class Array:
    """A NumPy array, or a view of one."""

    storage: Storage  # which holds Cells
    axes: tuple[Axis | Term, ...]  # of the storage: a Term where the view fixes that index
    is_view: bool = False

    @property
    def kind(self) -> type:
        return self.storage.kind

    @property
    def shape(self) -> tuple[Term, ...]:
        return tuple(axis.length for axis in self.axes if isinstance(axis, Axis))

    def view(self, axes: Any) -> "Array":
        return replace(self, axes=tuple(axes), is_view=True)

    def address(self, index: Any) -> list[Term]:
        """Turn an index of the view into one of the storage."""
        rest = iter(index)
        return [a.position(next(rest)) if isinstance(a, Axis) else a for a in self.axes]


@dataclass(frozen=True, eq=False)
class Cells:
    read: Callable[..., Num]


@dataclass(frozen=True, eq=False)
class Choice:
    """One of two values of different sorts, such as a number or None."""

    condition: Cond
    yes: Any
    no: Any


@dataclass(frozen=True, eq=False)
class Unknown:
    """What a variable or a list holds when the prover cannot say."""

    why: str


UNSET = Unknown("a variable has no value")  # and using it really does raise
NOTHING = Unknown("this has no value")  # the result of a path that is never taken


def choose(condition: Cond, yes: Any, no: Any) -> Any:
    """Return the value that is `yes` where the condition holds, and `no` elsewhere."""
    if condition is True or yes is no or no is NOTHING:
        return yes
    if condition is False or yes is NOTHING:
        return no
    match yes, no:
        case Num(), Num():
            kinds = {
                kind: ite(condition, yes.kinds.get(kind, False), no.kinds.get(kind, False))
                for kind in {**yes.kinds, **no.kinds}
            }
            tests = yes.test is not None and no.test is not None
            test = ite(condition, yes.test, no.test) if tests else None
            return Num(ite(condition, yes.n, no.n), kinds, test)
        case tuple(), tuple() if len(yes) == len(no):
            return tuple(choose(condition, a, b) for a, b in zip(yes, no, strict=True))
        case Cells(), Cells():
            return Cells(_either(condition, yes.read, no.read))
        case Seq(), Seq():
            return _choose_sequence(condition, yes, no)
        case Choice(), Num() if isinstance(yes.yes, Num):  # keep all the numbers together
            number = choose(condition, yes.yes, no)
            return Choice(ite(condition, yes.condition, True), number, yes.no)
        case _, Num():
            return (
                choose(negate(condition), no, yes) if yes is UNSET else Choice(condition, yes, no)
            )
    return Choice(condition, yes, no)


def _either(condition: Cond, yes: Callable[..., Any], no: Callable[..., Any]) -> Callable[..., Any]:
    """Read from one of two arrays. Both go back to the same ones, so remember each answer."""
    answers: dict[Any, Any] = {}

    def read(*at: Term) -> Any:
        key = tuple(str(k) if isinstance(k, int) else k.get_id() for k in at)
        if key not in answers:  # keeping `at` keeps the ids its own
            answers[key] = at, choose(condition, yes(*at), no(*at))
        return answers[key][1]

    return read


def _choose_sequence(condition: Cond, yes: Seq, no: Seq) -> Seq | Unknown:
    def merged(a: Span, b: Span) -> Span:
        return a if a is b else a._replace(at=_either(condition, a.at, b.at))

    def only_if(test: Cond, span: Span) -> Span:
        return span._replace(high=ite(test, span.high, span.low))

    common = []
    for a, b in zip(yes.spans, no.spans, strict=False):
        if not (same(a.low, b.low) and same(a.high, b.high) and a.backwards == b.backwards):
            break
        common.append(merged(a, b))
    rest = [only_if(condition, span) for span in yes.spans[len(common) :]]
    rest += [only_if(negate(condition), span) for span in no.spans[len(common) :]]
    if len(rest) > 16:  # their number could double at every `if`
        return Unknown(
            "this list is reshaped in too many different ways: give its loop an invariant"
        )
    return Seq((*common, *rest))
