"""The state of a symbolic run: all paths are followed at once, and joined where they meet.

An `if` runs both its sides, each under its own path condition, and then merges their stores. A path
that returns, breaks or continues waits in `exits` until the statement that it leaves is over.

Nothing is solved here: `assume` adds a fact, and `show` adds a goal. To work something out on the
side, make a copy with `dataclasses.replace`. It shares every list that it is not given anew.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, NoReturn

from lifeteach_tools.prover.model.goals import Goal, Kind, Unsupported
from lifeteach_tools.prover.model.specification import Claim, Every, Specification
from lifeteach_tools.prover.model.symbolic.logic import Bound, Bounds, Logic
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    always,
    both,
    either,
    implies,
    negate,
    same,
    simplify,
)
from lifeteach_tools.prover.model.symbolic.values import (
    Element,
    Frame,
    Location,
    Num,
    Raising,
    Sort,
    V,
    Value,
    choose,
)
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import Place, place_of

SHORT = 16  # a loop or a range with at most this many turns is written out


class DeadEnd(Exception):
    """No path goes on from here."""


class Variable(NamedTuple):
    """A key of the store. Two calls of one function have different variables."""

    frame: Frame
    name: str


Store = dict[Variable | Location, Value]
Sorts = dict[Variable | Location, Sort]


class Leaving(Enum):
    """A way for a path to leave a statement, other than by reaching its end."""

    RETURN = auto()
    BREAK = auto()
    CONTINUE = auto()
    LOOP_TEST = auto()  # the loop's own test has failed
    INDEX_ERROR = auto()


class Branch(NamedTuple):
    """Where some paths have got to."""

    path: tuple[Formula, ...]
    store: Store
    value: Value = None
    leaving: Leaving | None = None


class TryBlock:
    """In `State.handlers`, this marks that the run is inside the body of a `try`."""


@dataclass
class Collector(Generic[V]):
    """A handler that lists what a comprehension or a clause yields and raises.

    Whether an exception matters is settled later, since `any` may stop before it comes to it.
    """

    path_depth: int  # how much of the path condition was there before it began
    bounds_depth: int  # and how many bound variables
    events: list[Element[V] | Raising] = field(default_factory=list)

    def add(self, state: "State", value: V) -> None:
        condition = both(*state.path[self.path_depth :])
        self.events.append(Element(state.bounds[self.bounds_depth :], condition, value))

    def add_raising(self, state: "State", when: Formula) -> None:
        condition = both(*state.path[self.path_depth :], when)
        self.events.append(Raising(state.bounds[self.bounds_depth :], condition))


@dataclass
class CutPoint:
    """The arbitrary state in which a loop is taken up. A counterexample gives it values."""

    loop: Loop
    reached: Formula
    turn: Term
    values: dict[str, Value]  # of the variables that the loop may change
    store: Store
    goals: int  # how many came before it


class Recurrence(NamedTuple):
    """A recursive helper, as two uninterpreted functions. See recursion.py."""

    value: Callable[..., Term]
    returns: Callable[..., Formula]
    kind: type


@dataclass
class State:
    """All that symbolic execution knows. Every operation is given it, and may change it."""

    specification: Specification
    logic: Logic
    keep_time: Callable[[], None]  # raises when time has run out
    frame: Frame

    # Where the run is.
    path: tuple[Formula, ...] = ()  # the path condition: what must be true for it to be here
    bounds: Bounds = ()  # the variables of any `all(...)` or the like that it is inside
    store: Store = field(default_factory=dict)
    handlers: tuple[TryBlock | Collector[Any], ...] = ()  # innermost last
    exits: list[Branch] = field(default_factory=list)
    place: Place | None = None

    # What it has produced.
    facts: list[Formula] = field(default_factory=list)
    sizes: tuple[Formula, ...] = ()  # those of the facts that bound lengths and counters
    goals: list[Goal] = field(default_factory=list)
    cut_points: list[CutPoint] = field(default_factory=list)

    # What clauses may ask for, apart from the function's variables.
    ghosts: Mapping[str, Value | Every] = field(default_factory=dict)  # such as `old_values`
    turns: dict[str, Num] = field(default_factory=dict)  # `turn_1`, inside the first loop

    guess_flags: Mapping[Claim, Formula] = field(default_factory=dict)  # see verification.py
    sorts: dict[Loop, Sorts] = field(default_factory=dict)  # of what each loop changes
    recurrences: dict[tuple[object, ...], Recurrence] = field(default_factory=dict)

    # Facts and goals

    def assume(self, condition: Formula) -> None:
        """Add a fact. Some choice of the new unknowns in it must make it true of any real run."""
        fact = self.logic.for_all(self.bounds, implies(both(*self.path), condition))
        if fact is not True:
            self.facts.append(fact)

    def assume_size(self, condition: Formula) -> None:
        """Assume a bound on a new length or counter, which `decided` can then use."""
        self.assume(condition)
        self.sizes += (implies(both(*self.path), condition),)

    def show(self, kind: Kind, *options: Formula, **about: Any) -> None:
        """Add a goal. `about` gives its other fields."""
        claims = [implies(both(*self.path), option) for option in options]
        if not any(claim is True for claim in claims):
            self.goals.append(Goal(kind, claims, len(self.facts), self.place, **about))

    def decided(self, condition: Formula) -> Formula:
        """Return True or False if the sizes and the path settle a condition, or else itself."""
        condition = simplify(condition)
        if isinstance(condition, bool):
            return condition
        if self._plainly(condition):
            return True
        return False if self._plainly(negate(condition)) else condition

    def _plainly(self, condition: Formula) -> bool:
        """Say whether a little arithmetic proves a condition from the sizes and the path."""
        return always(implies(both(*self.sizes, *self.path), condition))

    def most(self, length: Term) -> int | None:
        """Return the greatest value that a length can have, or None if it may be over SHORT."""
        if isinstance(length, int):
            return length if length <= SHORT else None
        if not self._plainly(length <= SHORT):
            return None
        return next((n for n in range(SHORT) if self._plainly(length <= n)), SHORT)

    # Unknowns

    def fresh(self, name: str) -> Term:
        """Return an integer of which nothing is known. It may vary with the bound variables."""
        variables = [bound.variable for bound in self.bounds]
        return self.logic.function(name, len(variables))(*variables)

    def flag(self, name: str) -> Formula:
        """Return a boolean of which nothing is known, in the same way."""
        variables = [bound.variable for bound in self.bounds]
        return self.logic.function(name, len(variables), boolean=True)(*variables)

    def bind(self, low: Term, high: Term, backwards: bool = False) -> Bound:
        """Return a new bound variable p, for low <= p < high."""
        if self.logic.small:
            self.assume(high - low <= self.logic.instances)
        return Bound(self.logic.function("p", 0)(), low, high, backwards)

    # Paths

    def here(self) -> Branch:
        return Branch(self.path, self.store)

    def leave(self, how: Leaving, value: Value = None) -> NoReturn:
        """Put this path aside, until the statement that it is leaving takes it up again."""
        self.exits.append(Branch(self.path, self.store, value, how))
        raise DeadEnd

    def follow(self, start: Branch, action: Callable[[], Value]) -> list[Branch]:
        """Do something from a given point, and return where that ends.

        The list holds one Branch, or none if every path has left or raised on the way.
        """
        self.keep_time()
        self.path = start.path
        self.store = dict(start.store)
        with suppress(DeadEnd):
            value = action()
            return [Branch(self.path, self.store, value)]
        return []

    def branch(
        self, condition: Formula, yes: Callable[[], Value], no: Callable[[], Value]
    ) -> Value:
        """Do `yes() if condition else no()`."""
        condition = simplify(condition)
        if isinstance(condition, bool):
            return yes() if condition else no()
        when_true = Branch((*self.path, condition), self.store)
        when_false = Branch((*self.path, negate(condition)), self.store)
        return self.join(self.follow(when_true, yes) + self.follow(when_false, no))

    def take_exits(self, how: Leaving, since: int) -> list[Branch]:
        """Remove and return the paths that have left in this way, since there were so many."""
        recent = self.exits[since:]
        self.exits[since:] = [each for each in recent if each.leaving is not how]
        return [each for each in recent if each.leaving is how]

    def gather(self, how: Leaving, action: Callable[[], Value]) -> Value:
        """Do something, and then go on with the paths that left it in this way as well."""
        since = len(self.exits)
        ends = self.follow(self.here(), action)
        return self.join(self.take_exits(how, since) + ends)

    def join(self, branches: list[Branch]) -> Value:
        """Go on with all of these at once, and return their value."""
        if not branches:
            raise DeadEnd
        joined = branches[-1]
        for branch in reversed(branches[:-1]):
            joined = _merge(branch, joined)
        self.path = joined.path
        self.store = dict(joined.store)
        return joined.value

    # Scopes

    def variable(self, name: str) -> Variable | None:
        """Find the variable that a name means here, unless it is a global."""
        frame: Frame | None = self.frame
        while frame and name not in frame.names:
            frame = frame.parent
        return Variable(frame, name) if frame else None

    @contextmanager
    def in_frame(self, frame: Frame) -> Iterator[None]:
        outer = self.frame
        self.frame = frame
        try:
            yield
        finally:
            self.frame = outer

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """Remember which line is running, and put it on any Unsupported."""
        outer = self.place
        self.place = place_of(self.frame.function, node)
        try:
            yield
        except Unsupported as error:
            error.place = error.place or self.place
            raise
        finally:
            self.place = outer

    @contextmanager
    def within(self, condition: Formula, bounds: Bounds = ()) -> Iterator[None]:
        """Work under a further condition, and perhaps for all values of some bound variables.

        The path is put back afterwards. So nothing that exists already may change, and a DeadEnd
        ends only the `with`.
        """
        before = self.here()
        outer_bounds = self.bounds
        self.path += (condition,)
        self.bounds += bounds
        self.store = dict(before.store)
        try:
            with suppress(DeadEnd):
                yield
                if any(self.store.get(key) is not value for key, value in before.store.items()):
                    raise Unsupported("a clause or a comprehension must not change anything")
        finally:
            self.path = before.path
            self.bounds = outer_bounds
            self.store = self.store | before.store

    @contextmanager
    def handled_by(self, handler: TryBlock | Collector[Any]) -> Iterator[None]:
        self.handlers += (handler,)
        try:
            yield
        finally:
            self.handlers = self.handlers[:-1]

    @contextmanager
    def collecting(self) -> Iterator[Collector[Any]]:
        collector: Collector[Any] = Collector(len(self.path), len(self.bounds))
        with self.handled_by(collector):
            yield collector

    @property
    def in_try(self) -> bool:
        return any(isinstance(handler, TryBlock) for handler in self.handlers)

    @property
    def collectors(self) -> list[Collector[Any]]:
        return [handler for handler in self.handlers if isinstance(handler, Collector)]


def _merge(a: Branch, b: Branch) -> Branch:
    """Join two branches whose path conditions cannot both be true."""
    shared = 0
    while shared < min(len(a.path), len(b.path)) and a.path[shared] is b.path[shared]:
        shared += 1
    first = both(*a.path[shared:])
    second = both(*b.path[shared:])
    path = a.path[:shared]
    are_opposites = same(negate(first), second) or same(first, negate(second))
    if not are_opposites:
        path += (either(first, second),)
    merged = {key: choose(first, value, b.store.get(key, value)) for key, value in a.store.items()}
    return Branch(path, b.store | merged, choose(first, a.value, b.value))
