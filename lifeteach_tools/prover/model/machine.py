"""The state of a symbolic run: all paths are followed at once, and joined where they meet.

An `if` runs both its sides, each under its own path condition, and then merges their stores. A path
that returns, breaks or continues waits in `exits` until the statement that it leaves is over.

Nothing is solved here. `assume` adds a fact, and `show` a goal. So do `require`, where the real
code would raise, and `limit`, where the model would be inexact.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, NoReturn

import z3

from lifeteach_tools.prover.model.goals import Goal as Goal
from lifeteach_tools.prover.model.goals import Kind, Limit
from lifeteach_tools.prover.model.logic import Bound, Logic
from lifeteach_tools.prover.model.terms import (
    Cond,
    Term,
    always,
    between,
    both,
    either,
    implies,
    known,
    negate,
    same,
)
from lifeteach_tools.prover.model.values import UNSET, Choice, Num, Storage, Unknown, choose
from lifeteach_tools.prover.proof import Miswritten, Unsupported
from lifeteach_tools.running.source import Place

SHORT = 16  # a loop or a range with at most this many turns is written out
RAISES = object()  # the value of a Piece that stands for an exception


class Dead(Exception):
    """No path goes on from here."""


class Outcome(NamedTuple):
    """Where some paths have got to. `how` is None, or the way in which they left."""

    path: tuple[Cond, ...]
    store: dict[Any, Any]
    value: Any = None
    how: Any = None  # ast.Return, ast.Break, ast.Continue or IndexError


class Piece(NamedTuple):
    """A value that turns up for each choice of the bound variables at which the guard is true."""

    bounds: tuple[Bound, ...]
    guard: Cond
    value: Any


class Machine:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.path: tuple[Cond, ...] = ()  # what must be true for the run to be here
        self.bounds: tuple[Bound, ...] = ()  # the variables of any `all(...)` that it is inside
        self.store: dict[Any, Any] = {}  # variables, by (frame, name), and each Storage's contents
        self.sizes: tuple[Cond, ...] = ()  # the facts that bound lengths and counters
        self.exits: list[Outcome] = []
        self.goals: list[Goal] = []
        self.place: Place | None = None
        self.in_try = self.catching = False  # a comprehension inside a `try` is not `catching`
        self.in_clause = self.in_requires = False
        self.keep_time: Callable[[], None] = lambda: None  # raises when time has run out
        self.on_raise: Callable[[Cond], None] = self._must_not_happen

    def assume(self, condition: Cond) -> None:
        self.logic.add(self.bounds, implies(both(*self.path), condition))

    def bound(self, condition: Cond) -> None:
        """Assume a bound on a new length or counter, which `decided` can then use."""
        self.assume(condition)
        self.sizes += (implies(both(*self.path), condition),)

    def decided(self, condition: Cond) -> Cond:
        """Return True or False if the bounds and the path settle a condition."""
        if isinstance(condition := known(condition), bool):
            return condition
        if self._plainly(condition):
            return True
        return False if self._plainly(negate(condition)) else condition

    def _plainly(self, condition: Cond) -> bool:
        return always(implies(both(*self.sizes, *self.path), condition))

    def most(self, length: Term) -> int | None:
        """Return the most that a length can be, if it is short enough to be written out."""
        if isinstance(length, int):
            return length if length <= SHORT else None
        if not self._plainly(length <= SHORT):
            return None
        return next((n for n in range(SHORT) if self._plainly(length <= n)), SHORT)

    def show(self, kind: str, *options: Cond, **about: Any) -> None:
        claims = [implies(both(*self.path), option) for option in options]
        if not any(claim is True for claim in claims):
            self.goals.append(Goal(Kind(kind), claims, len(self.logic.facts), self.place, **about))

    def limit(self, condition: Cond, why: str) -> None:
        """The model is exact only if this holds."""
        if "longer than NumPy" in why:
            return self.show("exact", known(condition), limit=Limit.WIDE_ARRAY)
        if "int64" in why:
            return self.show("exact", known(condition), limit=Limit.OPERAND, detail="int64")
        self.show("exact", known(condition), limit=Limit.UNREAD, detail=why)

    def rule_out(self, why: str) -> NoReturn:
        """The model cannot go on from here, so no real run may get here."""
        self.show("exact", False, limit=Limit.UNREAD, detail=why)
        raise Dead

    def require(self, condition: Cond, error: type[Exception] | None = Exception) -> None:
        """The real code raises this error unless the condition holds. None is a negative index."""
        if (condition := known(condition)) is True:
            return
        if self.catching and error is IndexError:
            self.exits.append(Outcome((*self.path, negate(condition)), dict(self.store), how=error))
            self.path += (condition,)
        elif self.in_try and error:
            self.limit(condition, "`try` is modelled only for an index that is too large")
        else:
            self.on_raise(negate(condition))
        if condition is False:
            raise Dead

    def fail(self) -> NoReturn:
        self.require(False)
        raise Dead

    def _must_not_happen(self, condition: Cond) -> None:
        self.show("safe", negate(condition))
        if not self.bounds:
            self.assume(negate(condition))

    def leave(self, how: Any, value: Any = None) -> NoReturn:
        self.exits.append(Outcome(self.path, self.store, value, how))
        raise Dead

    def follow(self, start: Outcome, action: Callable[[], Any]) -> list[Outcome]:
        """Do something from a given state, and return where that ends, if anywhere."""
        self.keep_time()
        self.path, self.store = start.path, dict(start.store)
        with suppress(Dead):
            value = action()
            return [Outcome(self.path, self.store, value)]
        return []

    def branch(self, condition: Cond, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        if isinstance(condition := known(condition), bool):
            return yes() if condition else no()
        path, store = self.path, self.store
        ends = self.follow(Outcome((*path, condition), store), yes)
        return self.join(ends + self.follow(Outcome((*path, negate(condition)), store), no))

    def taken(self, how: Any, since: int) -> list[Outcome]:
        """Remove and return the paths that have left in this way."""
        recent = self.exits[since:]
        self.exits[since:] = [each for each in recent if each.how is not how]
        return [each for each in recent if each.how is how]

    def gather(self, how: Any, action: Callable[[], Any]) -> Any:
        """Do something, and then go on with the paths that left it in this way as well."""
        since = len(self.exits)
        ends = self.follow(Outcome(self.path, self.store), action)
        return self.join(self.taken(how, since) + ends)

    def join(self, outcomes: list[Outcome]) -> Any:
        if not outcomes:
            raise Dead
        joined = outcomes[-1]
        for outcome in reversed(outcomes[:-1]):
            joined = _merge(outcome, joined)
        self.path, self.store = joined.path, dict(joined.store)
        return joined.value

    def each(self, value: Any, use: Callable[[Any], Any]) -> Any:
        """Use whichever value this is. An alternative that cannot be used must be impossible."""
        if value is UNSET:
            self.fail()
        if isinstance(value, Unknown):
            raise Unsupported(value.why)
        if not isinstance(value, Choice):
            return use(value)

        def attempt(option: Any) -> Any:
            path = self.path
            try:
                return self.each(option, use)
            except Miswritten:
                raise
            except Unsupported as error:
                self.path = path
                self.rule_out(str(error))

        return self.branch(value.condition, lambda: attempt(value.yes), lambda: attempt(value.no))

    def usable(self, value: Any) -> Any:
        """Return a value, on the paths where there is one."""
        return self.each(value, lambda option: option)

    def number(self, value: Any) -> Num:
        def only_numbers(option: Any) -> Num:
            if option is None:
                raise Unsupported(
                    "this gives None where a number is needed. Is a `return` missing?"
                )
            if not isinstance(option, Num):
                raise Unsupported("a single whole number or boolean is needed here")
            return option

        return only_numbers(self.each(value, only_numbers))

    def allocate(self, storage: Storage, contents: Any) -> Storage:
        self.store[storage] = contents
        return storage

    def contents(self, storage: Storage) -> Any:
        return self.usable(self.store[storage])

    def write(self, storage: Storage, contents: Any) -> None:
        if not storage.writable:
            raise Unsupported("only a list or an array that was passed in or made here may change")
        self.store[storage] = contents

    def fresh(self, name: str, sort: Any = None) -> Any:
        """Return something of which nothing is known. It may vary with the bound variables."""
        variables = [bound.variable for bound in self.bounds]
        return self.logic.function(name, len(variables), sort)(*variables)

    def flag(self, name: str) -> Cond:
        return self.fresh(name, z3.BoolSort())

    def any_of(self, low: Term, high: Term, backwards: bool = False) -> Piece:
        """Return a piece whose value is any p with low <= p < high."""
        p = self.logic.function("p", 0)()
        if self.logic.small:
            self.assume(high - low <= self.logic.instances)
        return Piece((Bound(p, low, high, backwards),), between(low, p, high), p)

    @contextmanager
    def within(self, piece: Piece) -> Iterator[None]:
        """Work on a piece. Nothing that exists already may change meanwhile."""
        path, bounds, store = self.path, self.bounds, self.store
        self.path, self.bounds = (*path, piece.guard), bounds + piece.bounds
        self.store = dict(store)
        try:
            with suppress(Dead):
                yield
                if any(self.store.get(key) is not value for key, value in store.items()):
                    raise Unsupported("a clause or a comprehension must not change anything")
        finally:
            self.path, self.bounds, self.store = path, bounds, self.store | store

    @contextmanager
    def collecting(self) -> Iterator[tuple[list[Piece], Callable[[Any], None]]]:
        """Collect, in order, the values that are handed over and the exceptions on the way."""
        pieces: list[Piece] = []
        steps, depth = len(self.path), len(self.bounds)

        def hand_over(value: Any, condition: Cond = True) -> None:
            pieces.append(Piece(self.bounds[depth:], both(*self.path[steps:], condition), value))

        with self.setting(on_raise=lambda condition: hand_over(RAISES, condition), catching=False):
            yield pieces, hand_over

    @contextmanager
    def setting(self, **values: Any) -> Iterator[None]:
        """Give some of the machine's attributes other values for a while."""
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(before)

    def attempt(self, action: Callable[[], Any]) -> tuple[Cond, Any]:
        """Work something out on the side. Return when that does not raise, and its value."""
        value = None
        with (
            self.setting(in_try=False, exits=[]),  # a helper that is given up on may leave some
            self.collecting() as (raises, _),
            self.within(Piece((), True, None)),
        ):
            value = action()
        return value is not None and negate(self.raising(raises)), value

    def holds(self, test: Callable[[], Cond]) -> Cond:
        """Say that a test, worked out on the side, is true and does not raise."""
        fine, true = self.attempt(test)
        return fine is not False and both(fine, true)

    def raising(self, pieces: list[Piece]) -> Cond:
        """Say that one of the exceptions among these pieces can be reached."""
        groups: dict[int, list[Piece]] = {}
        for piece in pieces:
            if piece.value is RAISES:
                groups.setdefault(id(piece.bounds[-1]) if piece.bounds else 0, []).append(piece)
        return either(
            *(
                negate(self.logic.at_ends_too(g[0].bounds, negate(either(*(p.guard for p in g)))))
                for g in groups.values()
            )
        )


def _merge(a: Outcome, b: Outcome) -> Outcome:
    shared = 0
    while shared < min(len(a.path), len(b.path)) and a.path[shared] is b.path[shared]:
        shared += 1
    first, second = both(*a.path[shared:]), both(*b.path[shared:])
    opposite = same(negate(first), second) or same(first, negate(second))
    path = a.path[:shared] if opposite else (*a.path[:shared], either(first, second))
    store = b.store | {
        key: choose(first, value, b.store.get(key, value)) for key, value in a.store.items()
    }
    return Outcome(path, store, choose(first, a.value, b.value))
