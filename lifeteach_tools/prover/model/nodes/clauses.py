"""Turning a clause into a formula, by running its source like any other function's."""

from collections.abc import Callable, Mapping
from functools import partial

from lifeteach_tools.prover.model.goals import Miswritten
from lifeteach_tools.prover.model.nodes.calls import call_closure
from lifeteach_tools.prover.model.nodes.functions import closure_of
from lifeteach_tools.prover.model.operations import numbers, streams
from lifeteach_tools.prover.model.specification import Claim, Every
from lifeteach_tools.prover.model.symbolic.guards import as_number, attempt, each
from lifeteach_tools.prover.model.symbolic.logic import Bounds
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Formula, between, both, implies
from lifeteach_tools.prover.model.symbolic.values import (
    UNSET,
    Frame,
    Num,
    Reference,
    Role,
    String,
    Value,
    boolean,
)
from lifeteach_tools.running.source import defaults

Visible = Mapping[str, Value]  # the names that a clause may ask for, apart from the ghosts


def formula_of(state: State, claim: Claim, visible: Visible, role: Role = Role.CLAUSE) -> Formula:
    """Say that a clause is true. One that would raise is false."""
    given = {}
    bounds: Bounds = ()
    for name, value in _asked_for(state, claim, visible).items():
        if isinstance(value, Every):
            bounds += (state.bind(0, value.size),)
            value = Num(bounds[-1].variable)
        given[name] = value
    in_range = both(*(bound.in_range for bound in bounds))
    with state.within(in_range, bounds):
        returns, result = attempt(state, partial(_ask, claim, given, role, _as_verdict))
    return state.logic.for_all(bounds, implies(in_range, both(returns, result.truth)))


def measure_of(state: State, claim: Claim, visible: Visible) -> tuple[Formula, Num]:
    """Return when a `decreases` function does not raise, and its value."""
    asked = _asked_for(state, claim, visible)
    given = {name: value for name, value in asked.items() if not isinstance(value, Every)}
    return attempt(state, partial(_ask, claim, given, Role.CLAUSE, lambda _, v: as_number(v)))


def _asked_for(state: State, claim: Claim, visible: Visible) -> dict[str, Value | Every]:
    """Find a value for each of a clause's parameters, unless its default is to be used."""
    known = {**visible, **state.ghosts}
    optional = defaults(claim.clause)
    asked: dict[str, Value | Every] = {}
    for name, source in claim.sources().items():
        if isinstance(source, int):
            asked[name] = Num(source)
        elif source in known or name not in optional:
            asked[name] = known.get(source, UNSET)
    return asked


def _ask(
    claim: Claim, given: Visible, role: Role, read: Callable[[State, Value], Num], state: State
) -> Num:
    """Call a clause, and turn what it returns into a number with `read`."""
    closure = closure_of(claim.clause, state)
    caller = Frame(claim.clause, set(), role=role)
    with state.in_frame(caller), state.at(closure.node):
        result = call_closure(state, closure, [], given)
        return as_number(each(state, result, partial(read, state)))


def _as_verdict(state: State, result: Value) -> Num:
    """Python takes any tuple, list or number but an empty one as true. Nobody means that."""
    match result:
        case tuple():
            raise Miswritten("this clause returns a tuple. Join its parts with `and`, not a comma")
        case Reference():
            raise Miswritten(
                "this clause returns a list or an array. Put `all(...)` round it, or to say that "
                "it is not empty, write `len(...) > 0`"
            )
        case String():
            raise Miswritten(
                "this clause returns a string. Compare it with something, as with `==`"
            )
        case Num(n) if (
            not numbers.is_boolean(result) and state.decided(between(0, n, 2)) is not True
        ):
            raise Miswritten(
                "this clause returns a number. Compare it with something, as with `==`"
            )
    return boolean(streams.truth(state, result))
