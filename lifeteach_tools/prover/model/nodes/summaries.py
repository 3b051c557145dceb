"""A long `for` loop that has no invariant, as a beginner writes one inside a clause.

Such a loop is `all`, `any` or `sum` by another name: it leaves as soon as it finds something, or
sets or clears a flag, or adds to a total. Any other needs an invariant.
"""

import ast
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.nodes.turns import take_turn
from lifeteach_tools.prover.model.operations import streams
from lifeteach_tools.prover.model.symbolic.guards import as_number, rule_out
from lifeteach_tools.prover.model.symbolic.logic import Bound
from lifeteach_tools.prover.model.symbolic.state import Branch, State, Variable
from lifeteach_tools.prover.model.symbolic.terms import (
    Expression,
    Formula,
    always,
    both,
    either,
    implies,
    mentions,
    negate,
    same,
    simplify,
    substitute,
)
from lifeteach_tools.prover.model.symbolic.values import (
    Element,
    Num,
    Raising,
    Seq,
    Span,
    Unknown,
    Value,
    boolean,
)
from lifeteach_tools.running.source import assigned_in

ADVICE = Limit.LONG_FOR.value


@dataclass
class AnyTurn:
    """One turn, at any position, with an unknown in place of each number that is handed on."""

    bound: Bound  # the position
    first: dict[Variable, Num]  # each of those numbers, before the loop
    handed: dict[Variable, Num]  # the unknown that stands for it, before this turn
    ends: list[Branch]  # none or one, which goes on to the next turn
    exits: list[Branch]  # those that break or return
    raisings: list[Raising]

    def depends_on_earlier(self, term: Expression) -> bool:
        """Say whether a term depends on what earlier turns did."""
        blanks = [(v.n, 0) if v.test is None else (v.test, False) for v in self.handed.values()]
        return not same(term, substitute(term, *blanks))

    def are_one_constant(self, values: list[Value]) -> bool:
        """Say whether values are one and the same, whatever the turn."""
        found = [value for value in values if isinstance(value, Num) and len(value.kinds) == 1]
        if len(found) < len(values):
            return all(value is None for value in values)
        n = found[0].n
        alike = all(same(v.n, n) and list(v.kinds) == list(found[0].kinds) for v in found)
        return alike and not mentions(n, self.bound.variable) and not self.depends_on_earlier(n)


def summarise(node: ast.For, state: State, items: Seq) -> None:
    """Work out what a loop does from one turn that stands for them all."""
    for span in items.spans:
        turn = _any_turn(node, state, span)
        leaving = either(*(both(*branch.path[len(state.path) :]) for branch in turn.exits))
        if turn.depends_on_earlier(leaving):
            raise Unsupported(ADVICE)
        events: list[Element[Formula] | Raising] = []
        for raising in turn.raisings:
            if turn.depends_on_earlier(raising.condition):
                with state.within(raising.condition, raising.bounds):
                    rule_out(state, Limit.LONG_FOR)
            else:
                events.append(raising)
        stays = streams.all_true(state, [*events, Element((turn.bound,), leaving, False)])
        state.branch(stays, partial(_run_to_end, state, turn), partial(_leave_early, state, turn))


def _any_turn(node: ast.For, state: State, span: Span) -> AnyTurn:
    """Run one turn on the side. Whatever the loop assigns is Unknown until it is summed up."""
    targets = assigned_in([node.target])
    assigned = [Variable(state.frame, name) for name in sorted(targets | assigned_in(node.body))]
    first = {}
    for variable in assigned:
        value = state.store[variable]
        if isinstance(value, Num) and list(value.kinds) in ([int], [bool]):
            if variable.name not in targets:
                first[variable] = value
        state.store[variable] = Unknown(f"`{variable.name}` comes from a loop with no invariant")

    bound = state.bind(span.low, span.high)
    side = replace(state, exits=[])
    with side.collecting() as collector:
        side.bounds += (bound,)  # so that each turn may be handed something different
        handed = {variable: _unknown_like(side, value) for variable, value in first.items()}
        start = Branch((*state.path, bound.in_range), state.store | handed)
        ends = side.follow(start, partial(take_turn, node, side, span.at(bound.variable)))

    others = state.store.keys() - set(assigned)
    if any(end.store[key] is not state.store[key] for end in ends + side.exits for key in others):
        raise Unsupported("this loop changes a list, so it needs an invariant")
    for end, (variable, value) in product(ends, first.items()):
        after = end.store[variable]
        if not isinstance(after, Num) or list(after.kinds) != list(value.kinds):
            raise Unsupported(ADVICE)
    raisings = [event for event in collector.events if isinstance(event, Raising)]
    return AnyTurn(bound, first, handed, ends, side.exits, raisings)


def _unknown_like(state: State, value: Num) -> Num:
    return boolean(state.flag("flag")) if bool in value.kinds else Num(state.fresh("total"))


def _leave_early(state: State, turn: AnyTurn) -> None:
    """Leave as the loop does, which must be the same way wherever that happens."""
    _, _, value, leaving = turn.exits[0]
    one_way = all(branch.leaving is leaving for branch in turn.exits)
    if not leaving or not one_way or not turn.are_one_constant([b.value for b in turn.exits]):
        raise Unsupported(ADVICE)
    for variable, handed in turn.handed.items():
        values = [branch.store[variable] for branch in turn.exits]
        if turn.are_one_constant(values):
            state.store[variable] = values[0]
        elif all(branch.store[variable] is handed for branch in turn.exits + turn.ends):
            state.store[variable] = turn.first[variable]
    state.leave(leaving, value)


def _run_to_end(state: State, turn: AnyTurn) -> None:
    """Set each flag and total to its last value. One that is neither stays Unknown."""
    for variable, first in turn.first.items():
        before = turn.handed[variable]
        after = as_number(turn.ends[0].store[variable]) if turn.ends else before
        summary = _final_flag if bool in first.kinds else _final_total
        state.store[variable] = summary(state, turn, first, before, after) or state.store[variable]


def _final_total(state: State, turn: AnyTurn, first: Num, before: Num, after: Num) -> Num | None:
    """Sum up `total += step`, unless the step depends on what earlier turns did."""
    step = simplify(substitute(after.n, (before.n, 0)))
    if turn.depends_on_earlier(step) or not always(after.n == before.n + step):
        return None
    return Num(simplify(first.n + state.logic.total((turn.bound,), turn.bound.in_range, step)))


def _final_flag(state: State, turn: AnyTurn, first: Num, before: Num, after: Num) -> Num | None:
    """Sum up a flag that is only ever cleared, as `all` is, or only ever set, as `any` is."""

    def on_every_turn(claim: Formula) -> Formula:
        return state.logic.for_all((turn.bound,), implies(turn.bound.in_range, claim))

    sets_it = simplify(substitute(after.truth, (before.truth, False)))
    keeps_it = simplify(substitute(after.truth, (before.truth, True)))
    if turn.depends_on_earlier(sets_it) or turn.depends_on_earlier(keeps_it):
        return None
    if sets_it is False:
        return boolean(both(first.truth, on_every_turn(keeps_it)))
    if keeps_it is True:
        return boolean(either(first.truth, negate(on_every_turn(negate(sets_it)))))
    return None
