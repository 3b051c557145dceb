"""The rule for a loop, and the goals that it gives for a whole function.

Show the invariant on arriving. Forget all that the loop changes, and assume the invariant. If the
loop's test passes, run the body and show the invariant again. If it fails, go on after the loop.
"""

import ast
import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

from lifeteach_tools.prover.clauses import Claim, Every
from lifeteach_tools.prover.inputs import Shape
from lifeteach_tools.prover.model import arrays, forgetting, numbers, streams
from lifeteach_tools.prover.model.arrays import sequence
from lifeteach_tools.prover.model.goals import Limit
from lifeteach_tools.prover.model.interpreter import Interpreter
from lifeteach_tools.prover.model.logic import Logic
from lifeteach_tools.prover.model.machine import Dead, Outcome, Piece
from lifeteach_tools.prover.model.solver import keep_time
from lifeteach_tools.prover.model.specification import Specification as Contract
from lifeteach_tools.prover.model.streams import with_values
from lifeteach_tools.prover.model.summaries import summarise
from lifeteach_tools.prover.model.syntax import require_no_slip
from lifeteach_tools.prover.model.terms import Cond, Term, between, both, implies, known
from lifeteach_tools.prover.model.values import (
    UNSET,
    Array,
    List,
    Num,
    Numbered,
    Seq,
    boolean,
    choose,
)
from lifeteach_tools.prover.proof import Miswritten, Unsupported
from lifeteach_tools.running.limits import Budget
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in, defaults


@dataclass
class Head:
    """The arbitrary state in which a loop is taken up. A counterexample gives it values."""

    loop: Loop
    reached: Cond
    turn: Term
    values: dict[str, Any]  # the variables that have been forgotten
    store: dict[Any, Any]
    goals: int  # how many came before it


@dataclass
class Walk:
    """What a `for` loop goes through."""

    source: Callable[[], Any]
    items: Seq

    def counter(self, turn: Term) -> Num:
        if isinstance(self.items, Numbered):
            return Num(known(self.items.first + turn))
        return self.items.item(turn)  # type: ignore[no-any-return]  # a range carries on past its end


class Reading(Interpreter):
    """A function and its contract, read into facts and goals.

    `small` is 0 for a proof. To find a counterexample, it is the most that any length may be.
    """

    def __init__(self, contract: Contract, small: int = 0, budget: Budget | None = None) -> None:
        super().__init__(Logic(small), contract.models)
        self.contract, self.heads, self.rehearsing = contract, list[Head](), False
        self.keep_time = partial(keep_time, budget or Budget(30))
        self.loops = {loop.node: loop for loop in contract.invariants}
        self.sorts: dict[Loop, dict[Any, forgetting.Sort]] = {}
        self.turns: dict[str, Num] = {}
        self.trusted = {  # a guess is assumed only under its flag, so that it can be dropped later
            claim: self.flag("guess")
            for claims in contract.invariants.values()
            for claim in claims
            if claim.guessed
        }
        for claim in (*contract.requires, *contract.ensures):
            require_no_slip(claim.clause)
        self.inputs = {name: self.unknown(name, shape) for name, shape in contract.shapes.items()}
        self.first_store = dict(self.store)
        self.sides = {
            n: (self.store[v.storage].length,) if isinstance(v, List) else getattr(v, "shape", ())
            for n, v in self.inputs.items()
        }
        closure = self.read(contract.function)
        given = {**closure.defaults, **self.inputs}
        self.olds = {f"old_{name}": self.kept(value) for name, value in given.items()}
        self.ghosts = contract.ghosts(self.olds | given, self.entry_by_entry)
        with self.setting(in_requires=True):
            for claim in contract.requires:
                self.assume(self.formula(claim, given))
        self.required = len(self.logic.facts)
        with suppress(Dead):
            frame = self.enter(closure, list(self.inputs.values()), {})
            result = self.result = self.run_function(closure, frame)
            final = {name: self.store[frame, name] for name in frame.names}
            final |= {n: v for n, v in self.inputs.items() if isinstance(v, List | Array)}
            for claim in contract.ensures:
                self.show("exit", self.formula(claim, final | {"result": result}), claim=claim)

    def unknown(self, name: str, shape: Shape) -> Any:
        if shape.container is None:
            return forgetting.unknown_number(self, name, [shape.kind])()
        sides = [
            forgetting.unknown_length(self, name, shape.least) for _ in range(shape.dimensions)
        ]
        self.assume(both(*(side <= 2**31 for side in sides)))  # so that an index fits in an int64
        if shape.container is list:
            return arrays.new_list(
                self, forgetting.unknown_list(self, name, [shape.kind], sides[0])
            )
        read = forgetting.unknown_number(self, name, [shape.kind], shape.dimensions)
        return arrays.new_array(self, shape.kind, sides, read)

    def kept(self, value: Any) -> Any:
        """Return a copy that stays as the value is now."""
        if not isinstance(value, List | Array):
            return value
        storage = self.allocate(replace(value.storage, writable=False), self.store[value.storage])
        return replace(value, storage=storage)

    def entry_by_entry(self, rule: Callable[..., Any], array: Array) -> Array:
        """Return the array whose entry at (r, c) is `rule(array, r, c)`."""
        at = [self.fresh("index") for _ in array.shape]
        with self.setting(goals=[]), self.collecting():
            entry = self.number(self.call(rule, [array, *map(Num, at)], {}))
        entry = numbers.retyped(entry, array.kind)
        read = lambda *index: with_values(entry, *zip(at, index, strict=True))  # noqa: E731
        return self.kept(arrays.new_array(self, array.kind, array.shape, read))  # type: ignore[no-any-return]

    def arguments(self, claim: Claim, state: dict[str, Any]) -> dict[str, Any]:
        state, optional = state | self.olds | self.ghosts, defaults(claim.clause)
        return {
            name: Num(source) if isinstance(source, int) else state.get(source, UNSET)
            for name, source in claim.sources().items()
            if source in state or name not in optional
        }

    def ask(self, claim: Claim, given: dict[str, Any], read: Callable[[Any], Any]) -> Any:
        """Call a clause or a measure, and read its result."""
        closure = self.read(claim.clause)
        with self.setting(in_clause=True), self.at(closure.node, claim.clause):
            return self.each(self.call_closure(closure, [], given), read)

    def verdict(self, result: Any) -> Num:
        """Python takes any tuple, list or number but an empty one as true. Nobody means that."""
        if isinstance(result, tuple):
            raise Miswritten("this clause returns a tuple. Join its parts with `and`, not a comma")
        if isinstance(result, List | Array):
            raise Miswritten("this clause returns a list or an array. Put `all(...)` round it")
        is_number = isinstance(result, Num) and not set(result.kinds) <= set(numbers.BOOLEANS)
        if is_number and self.decided(between(0, result.n, 2)) is not True:
            raise Miswritten(
                "this clause returns a number. Compare it with something, as with `==`"
            )
        return boolean(streams.truth(self, result))

    def formula(self, claim: Claim, state: dict[str, Any]) -> Cond:
        """Say that a clause is true. One that would raise is false."""
        given = self.arguments(claim, state)
        ranges = {n: self.any_of(0, v.size) for n, v in given.items() if isinstance(v, Every)}
        bounds = tuple(bound for piece in ranges.values() for bound in piece.bounds)
        inside, true = both(*(piece.guard for piece in ranges.values())), False
        with self.within(Piece(bounds, inside, None)):
            given |= {name: Num(piece.value) for name, piece in ranges.items()}
            true = self.holds(lambda: self.ask(claim, given, self.verdict).truth)
        return self.logic.for_all(bounds, implies(inside, true))

    def run_For(self, node: ast.For) -> None:
        source = self.iterable(node.iter)
        items = sequence(self, source())
        if node in self.loops and not self.in_clause:
            self.cut(self.loops[node], Walk(source, items))
        elif (most := self.most(items.length)) is not None:
            self.unroll_for(node, source, most)
        else:
            summarise(self, node, items)

    def run_While(self, node: ast.While) -> None:
        if node in self.loops and not self.in_clause:
            self.cut(self.loops[node], None)
        else:
            self.unroll_while(node)

    def cut(self, loop: Loop, walk: Walk | None) -> None:
        """Apply the rule to one loop. A `while` loop has no walk."""
        if self.bounds:
            raise Unsupported("a loop with an invariant cannot be run from a comprehension")
        if walk and loop.counter and any(self.shadowed(loop)):
            raise Unsupported("`range`, `reversed` and `enumerate` must be Python's own here")
        self.show_invariant("start", loop, walk, 0)
        # What the loop changes, and the types that it hands on, are found by trying it.
        entry, sorts = Outcome(self.path, self.store), None
        # If it was reached before, its sorts must cover this state too, even if no turn is taken.
        self.sorts[loop] = forgetting.widened(self, self.sorts.get(loop, {}), *[entry.store] * 3)
        while sorts != self.sorts[loop]:
            sorts = self.sorts[loop]
            with self.rehearsal():
                self.follow(
                    entry, partial(self.finish_loop, loop.node, partial(self.turn, loop, walk))
                )
        self.path, self.store = entry.path, dict(entry.store)
        self.finish_loop(loop.node, partial(self.turn, loop, walk))
        if sorts != self.sorts[loop]:
            raise Unsupported("the types in this loop do not settle")

    def shadowed(self, loop: Loop) -> Iterator[bool]:
        call: Any = loop.node.iter  # type: ignore[union-attr]
        yield self.value(call.func) is not getattr(builtins, call.func.id)
        if call.func.id == "reversed":
            yield self.value(call.args[0].func) is not range

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Run a loop only to see what it changes, and keep none of its facts or goals."""
        facts, self.logic.facts = self.logic.facts, []
        try:
            with (
                self.setting(rehearsing=True, goals=[], heads=[], exits=[], sizes=self.sizes),
                self.collecting(),
            ):
                yield
        finally:
            self.logic.facts = facts

    def turn(self, loop: Loop, walk: Walk | None) -> None:
        """Take up the loop after any number of turns, and either take one more or leave."""
        entry, node = dict(self.store), loop.node
        turn = self.arrive(loop, walk)
        head = dict(self.store)
        measures = [] if self.rehearsing else self.measures(loop, turn)

        def one_more() -> NoReturn:
            with self.setting(turns=self.turns | {f"turn_{loop.number}": Num(turn)}):
                self.take_turn(
                    node, walk and self.unchanged(walk.source, walk.items.length).item(turn)
                )
            if walk:
                self.unchanged(walk.source, walk.items.length)
            self.sorts[loop] = forgetting.widened(self, self.sorts[loop], entry, head, self.store)
            self.show_invariant("step", loop, walk, turn + 1)
            self.show_progress(loop, measures, turn + 1)
            raise Dead

        going = turn < walk.items.length if walk else self.test(node.test)  # type: ignore[union-attr]
        self.branch(going, one_more, partial(self.leave, node))

    def arrive(self, loop: Loop, walk: Walk | None) -> Term:
        """Go to any state that the invariant allows, and return how many turns have been taken."""
        entry, turn = dict(self.store), self.fresh("turn")
        forgetting.forget(self, self.sorts[loop])
        if walk and len(walk.items.spans) == 1:  # the solver does better with k than with k - start
            turn = walk.items.spans[0].rank(turn)
        self.bound(between(0, turn, walk.items.length + 1) if walk else turn >= 0)
        if walk and loop.counter and loop.counter not in assigned_in(loop.node.body):
            key = self.frame, loop.counter
            self.store[key] = choose(turn > 0, walk.counter(turn - 1), entry[key])
        if self.rehearsing:
            return turn
        variables = self.variables(loop)
        forgotten = {
            name: value
            for name, value in variables.items()
            if value is not entry[self.key_of(name)]
            or isinstance(value, List | Array)
            and value.storage in self.sorts[loop]
        }
        self.heads.append(
            Head(loop, both(*self.path), turn, forgotten, dict(self.store), len(self.goals))
        )
        with self.setting(goals=[]):  # its exactness is shown along with the invariant itself
            for claim, formula in self.invariant(loop, walk, turn):
                self.assume(implies(both(self.trusted.get(claim, True), self.all_read()), formula))
        return turn

    def all_read(self) -> Cond:
        """Drop the goals of a side calculation, and say when it took no path that is ruled out."""
        goals, self.goals = self.goals, []
        return both(*(goal.options[0] for goal in goals if goal.limit is Limit.UNREAD))

    def variables(self, loop: Loop) -> dict[str, Any]:
        return {name: self.store[key] for name in loop.variables if (key := self.key_of(name))}

    def state(self, loop: Loop, walk: Walk | None, turn: Term) -> dict[str, Any]:
        counts = {"turn": Num(turn), f"turn_{loop.number}": Num(turn)}
        counter = {loop.counter: walk.counter(turn)} if walk and loop.counter else {}
        return self.turns | counts | self.variables(loop) | counter

    def goes_on(self, loop: Loop, walk: Walk | None, turn: Term) -> Cond:
        if walk:
            return known(turn < walk.items.length)
        return self.holds(partial(self.test, loop.node.test))  # type: ignore[union-attr]

    def invariant(self, loop: Loop, walk: Walk | None, turn: Term) -> Iterator[tuple[Claim, Cond]]:
        state = self.state(loop, walk, turn)
        for claim in self.contract.invariants[loop]:
            applies, since = claim.at_exit or self.goes_on(loop, walk, turn), len(self.goals)
            formula: Cond = True
            with self.within(Piece((), applies, None)):
                formula = self.formula(claim, state)
            for goal in self.goals[since:]:
                goal.claim = claim
            yield claim, implies(applies, formula)

    def show_invariant(self, kind: str, loop: Loop, walk: Walk | None, turn: Term) -> None:
        for claim, formula in () if self.rehearsing else self.invariant(loop, walk, turn):
            self.show(kind, formula, loop=loop, claim=claim)

    def measures(self, loop: Loop, turn: Term) -> list[tuple[Cond, Any]]:
        """Work out each of the numbers that might go down on every turn of a `while` loop."""
        found, state = [], self.state(loop, None, turn)
        for claim in self.contract.measures.get(loop, ()):
            try:
                with self.setting(goals=[]):  # any number will do, even one that Python gets wrong
                    given = self.arguments(claim, state)
                    fine, value = self.attempt(partial(self.ask, claim, given, self.number))
                    found.append((both(fine, self.all_read()), value))
            except Unsupported:
                if not claim.guessed:
                    raise
                found.append((False, None))
        return found

    def show_progress(self, loop: Loop, before: list[tuple[Cond, Any]], turn: Term) -> None:
        if isinstance(loop.node, ast.While) and not self.rehearsing:
            again = self.goes_on(loop, None, turn)
            falls = [
                a is not False and b is not False and both(a, b, 0 <= old.n, new.n < old.n)
                for (a, old), (b, new) in zip(before, self.measures(loop, turn), strict=True)
            ]
            self.show("ends", *(implies(again, each) for each in falls or [False]), loop=loop)
