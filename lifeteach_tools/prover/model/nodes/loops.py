"""The rule for a loop with an invariant, which cuts the loop at its head.

1. Show the invariant on arriving.
2. Havoc all that the loop changes, and assume the invariant. This is the head after any number of
   turns.
3. If the loop's test passes, run the body and show the invariant again. That path ends there.
4. If the test fails, go on after the loop.

A loop with no invariant is unrolled (turns.py) or summed up (summaries.py).
"""

import ast
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from lifeteach_tools.prover.model.goals import Kind, Unsupported
from lifeteach_tools.prover.model.nodes import clauses, turns
from lifeteach_tools.prover.model.nodes.comprehensions import Source, same_length, source_of
from lifeteach_tools.prover.model.nodes.dispatch import statement, test
from lifeteach_tools.prover.model.nodes.havoc import havoc, widened
from lifeteach_tools.prover.model.nodes.summaries import summarise
from lifeteach_tools.prover.model.operations.sequences import sequence
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.model.symbolic.guards import attempt, can_raise, exactness
from lifeteach_tools.prover.model.symbolic.state import (
    CutPoint,
    DeadEnd,
    Leaving,
    State,
    Store,
    Variable,
)
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    between,
    both,
    implies,
    negate,
    simplify,
)
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    Counted,
    Num,
    Range,
    Reference,
    Role,
    Seq,
    Value,
    boolean,
    choose,
)
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in


@dataclass
class Iteration:
    """What a `for` loop goes through."""

    source: Source
    items: Seq  # as they are when the loop is reached
    indices: Range | None  # the values of the loop's counter, if it has one

    def current(self, state: State) -> Seq:
        return same_length(self.source, self.items.length, state)


@dataclass
class Cut:
    """A loop that the rule is being applied to."""

    loop: Loop
    iteration: Iteration | None  # None for a `while` loop


@statement.register
def _for(node: ast.For, state: State) -> None:
    source = source_of(node.iter, state)
    iterable = source(state)
    items = sequence(state, iterable)
    if loop := _with_invariant(node, state):
        indices = _indices(node, iterable) if loop.counter else None
        _apply_rule(Cut(loop, Iteration(source, items, indices)), state)
    elif (most := state.most(items.length)) is not None:
        unrolled = partial(turns.unroll_for, node, state, source, items.length, most)
        turns.run_loop(node, state, unrolled)
    else:
        turns.run_loop(node, state, partial(summarise, node, state, items))


@statement.register
def _while(node: ast.While, state: State) -> None:
    if loop := _with_invariant(node, state):
        _apply_rule(Cut(loop, None), state)
    else:
        turns.run_loop(node, state, partial(turns.unroll_while, node, state))


def _with_invariant(node: ast.For | ast.While, state: State) -> Loop | None:
    """Find a loop's entry in the specification. It has none while a clause is calling it."""
    loops = state.specification.invariants if state.frame.role is Role.CODE else ()
    return next((loop for loop in loops if loop.node is node), None)


def _indices(node: ast.For, iterable: Value) -> Range:
    """The source says `range` or `enumerate`. Make sure that the name means Python's own."""
    in_pairs = isinstance(node.target, ast.Tuple)
    if isinstance(iterable, Range) and not in_pairs:
        return iterable
    if isinstance(iterable, Counted) and iterable.in_pairs == in_pairs:
        return iterable.indices
    raise Unsupported("`range`, `reversed` and `enumerate` must be Python's own here")


def _apply_rule(cut: Cut, state: State) -> None:
    """Find by dry runs what the loop changes, and then take the four steps above."""
    if state.bounds:
        raise Unsupported("a loop with an invariant cannot be run from a comprehension")
    # Inside a comprehension, an exception is only noted and the path goes on, perhaps with a list
    # of length -1. The facts about this loop would then be false, so keep them off such paths.
    for collector in state.collectors:
        state.path += (negate(can_raise(state, collector.events)),)
    _show_invariant(Kind.START, cut, state, 0)

    # If the loop was reached before, its sorts must cover this state too, even with no turn taken.
    entry = state.store
    sorts = None
    state.sorts[cut.loop] = widened(state, state.sorts.get(cut.loop, {}), entry, entry, entry)
    while sorts != state.sorts[cut.loop]:
        sorts = state.sorts[cut.loop]
        with suppress(DeadEnd):
            _from_any_head(cut, _for_a_dry_run(state))

    turns.run_loop(cut.loop.node, state, partial(_from_any_head, cut, state))
    if sorts != state.sorts[cut.loop]:
        raise Unsupported("the types in this loop do not settle")


def _for_a_dry_run(state: State) -> State:
    """Return a copy that has no clauses, and whose facts and goals are thrown away.

    All that a dry run leaves behind is `state.sorts`: what each loop changes.
    """
    no_clauses = copy(state.specification)
    no_clauses.invariants = dict.fromkeys(no_clauses.invariants, ())
    no_clauses.measures = {}
    return replace(
        state,
        specification=no_clauses,
        store=dict(state.store),
        handlers=(),
        exits=[],
        facts=[],
        goals=[],
        cut_points=[],
    )


def _from_any_head(cut: Cut, state: State) -> None:
    """Take up the loop after any number of turns, and either take one more or leave."""
    loop = cut.loop
    entry = dict(state.store)
    turn = _havoc(cut, state)
    _note_cut_point(loop, state, entry, turn)
    _assume_invariant(cut, state, turn)
    head = dict(state.store)
    measures = _measures(cut, state, turn)

    def one_more() -> NoReturn:
        item = cut.iteration.current(state).item(turn) if cut.iteration else NOTHING
        outer_turns = state.turns
        state.turns = outer_turns | {f"turn_{loop.number}": Num(turn)}
        try:
            turns.take_turn(loop.node, state, item)
        finally:
            state.turns = outer_turns
        if cut.iteration:
            cut.iteration.current(state)  # whose guard checks that the length is as it was
        state.sorts[loop] = widened(state, state.sorts[loop], entry, head, state.store)
        _show_invariant(Kind.STEP, cut, state, turn + 1)
        if not cut.iteration:
            _show_progress(cut, state, measures, turn + 1)
        raise DeadEnd

    state.branch(_test(cut, turn, state).truth, one_more, partial(state.leave, Leaving.LOOP_TEST))


def _havoc(cut: Cut, state: State) -> Term:
    """Go to the head after any number of turns, and return that number."""
    entry = dict(state.store)
    turn = state.fresh("turn")
    havoc(state, state.sorts[cut.loop])
    if not cut.iteration:
        state.assume_size(turn >= 0)
        return turn
    items = cut.iteration.items
    if len(items.spans) == 1:  # the solver does better with k than with k - start
        turn = items.spans[0].rank(turn)
    state.assume_size(between(0, turn, items.length + 1))
    name = cut.loop.counter
    if cut.iteration.indices and name and name not in assigned_in(cut.loop.node.body):
        counter = Variable(state.frame, name)  # which really still has the last turn's value
        last = Num(cut.iteration.indices.nth(turn - 1))
        state.store[counter] = choose(turn > 0, last, entry[counter])
    return turn


def _note_cut_point(loop: Loop, state: State, entry: Store, turn: Term) -> None:
    """Keep the state at the head, for a counterexample to show. No proof depends on this."""
    changed = {}
    for name, variable in _variables(loop, state).items():
        value = state.store[variable]
        is_written = isinstance(value, Reference) and value.location in state.sorts[loop]
        if is_written or value is not entry[variable]:
            changed[name] = value
    reached = both(*state.path)
    point = CutPoint(loop, reached, turn, changed, dict(state.store), len(state.goals))
    state.cut_points.append(point)


def _variables(loop: Loop, state: State) -> dict[str, Variable]:
    return {name: variable for name in loop.variables if (variable := state.variable(name))}


def _visible(cut: Cut, state: State, turn: Term) -> dict[str, Value]:
    """Return what a clause sees at the head. There the counter is the value about to be used."""
    loop = cut.loop
    visible: dict[str, Value] = {**state.turns, "turn": Num(turn), f"turn_{loop.number}": Num(turn)}
    visible |= {name: state.store[variable] for name, variable in _variables(loop, state).items()}
    if cut.iteration and cut.iteration.indices and loop.counter:
        visible[loop.counter] = Num(cut.iteration.indices.nth(turn))
    return visible


def _test(cut: Cut, turn: Term, state: State) -> Num:
    """Run the loop's test."""
    if isinstance(cut.loop.node, ast.While):
        return boolean(test(cut.loop.node.test, state))
    assert cut.iteration
    return boolean(simplify(turn < cut.iteration.items.length))


def _goes_on(cut: Cut, state: State, turn: Term) -> Formula:
    """Say that the loop's test would pass, without running it for real."""
    returns, result = attempt(state, partial(_test, cut, turn))
    return both(returns, result.truth)


def _clause_at_head(claim: Claim, cut: Cut, state: State, turn: Term) -> Formula:
    """Say that a clause is true, or that the loop is about to finish if it is excused then."""
    applies = claim.at_exit or _goes_on(cut, state, turn)
    with state.within(applies):
        formula = clauses.formula_of(state, claim, _visible(cut, state, turn))
    return implies(applies, formula)


def _show_invariant(kind: Kind, cut: Cut, state: State, turn: Term) -> None:
    """Add a START or a STEP goal for each clause."""
    for claim in state.specification.invariants[cut.loop]:
        since = len(state.goals)
        formula = _clause_at_head(claim, cut, state, turn)
        for goal in state.goals[since:]:  # if a guess is dropped, its guards go with it
            goal.claim = claim
        state.show(kind, formula, loop=cut.loop, claim=claim)


def _assume_invariant(cut: Cut, state: State, turn: Term) -> None:
    """Assume each clause wherever the model reads it exactly. A guess also waits on its flag."""
    for claim in state.specification.invariants[cut.loop]:
        side = replace(state, goals=[])
        formula = _clause_at_head(claim, cut, side, turn)
        trusted = both(state.guess_flags.get(claim, True), exactness(side.goals))
        state.assume(implies(trusted, formula))


def _measures(cut: Cut, state: State, turn: Term) -> list[tuple[Formula, Term]]:
    """Work out each number that might fall on every turn, and when that can be done exactly."""
    found = []
    for claim in state.specification.measures.get(cut.loop, ()):
        side = replace(state, goals=[])
        try:
            returns, value = clauses.measure_of(side, claim, _visible(cut, state, turn))
            found.append((both(returns, exactness(side.goals)), value.n))
        except Unsupported:
            if not claim.guessed:
                raise
            found.append((False, 0))
    return found


def _show_progress(cut: Cut, state: State, before: list[tuple[Formula, Term]], turn: Term) -> None:
    """Show that if there is to be another turn, some measure was not negative and has fallen."""
    again = _goes_on(cut, state, turn)
    after = _measures(cut, state, turn)
    falls = [
        both(was_defined, is_defined, old >= 0, new < old)
        for (was_defined, old), (is_defined, new) in zip(before, after, strict=True)
    ]
    state.show(Kind.ENDS, *(implies(again, each) for each in falls or [False]), loop=cut.loop)
