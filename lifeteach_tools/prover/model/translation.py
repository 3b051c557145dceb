"""Translating a function and its specification into facts and goals.

The function is run once, on arguments of which nothing is known. `requires` is assumed before it,
and `ensures` is shown after it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from lifeteach_tools.prover.model.goals import Kind

# Importing the last two registers their functions with dispatch.py.
from lifeteach_tools.prover.model.nodes import calls, clauses, functions, loops, statements  # noqa: F401
from lifeteach_tools.prover.model.operations import arrays, numbers, streams
from lifeteach_tools.prover.model.operations.unknowns import unknown_argument
from lifeteach_tools.prover.model.solver import keep_time
from lifeteach_tools.prover.model.specification import Specification
from lifeteach_tools.prover.model.symbolic.guards import attempt, number
from lifeteach_tools.prover.model.symbolic.logic import Logic
from lifeteach_tools.prover.model.symbolic.state import DeadEnd, State, Store, Variable
from lifeteach_tools.prover.model.symbolic.terms import Term
from lifeteach_tools.prover.model.symbolic.values import (
    Array,
    Frame,
    Num,
    Opaque,
    Reference,
    Role,
    Value,
)
from lifeteach_tools.prover.model.syntax import require_no_slip
from lifeteach_tools.running.limits import Budget


@dataclass
class Translation:
    state: State  # at the end, with all the facts and goals
    inputs: dict[str, Value]
    sides: dict[str, list[Term]]  # the lengths of each input
    first_store: Store  # what the inputs held at the call
    required: int  # how many facts there were once `requires` had been assumed
    result: Value = None


def translate(specification: Specification, budget: Budget, small: int = 0) -> Translation:
    """`small` is 0 for a proof. To find a counterexample, it is the most that any length may be."""
    for claim in (*specification.requires, *specification.ensures):
        require_no_slip(claim.clause)
    caller = Frame(translate, set())
    state = State(specification, Logic(small), partial(keep_time, budget), caller)
    invariant = [claim for claims in specification.invariants.values() for claim in claims]
    state.guess_flags = {claim: state.flag("guess") for claim in invariant if claim.guessed}

    inputs = {}
    sides = {}
    for name, shape in specification.shapes.items():
        inputs[name], sides[name] = unknown_argument(state, name, shape)
    first_store = dict(state.store)
    closure = functions.closure_of(specification.function, state)
    given = {**closure.defaults, **inputs}
    olds = {f"old_{name}": _snapshot(state, value) for name, value in given.items()}
    state.ghosts = olds | specification.ghosts(olds | given, partial(_entry_by_entry, state))
    for claim in specification.requires:
        state.assume(clauses.formula_of(state, claim, given, Role.REQUIRES))
    translation = Translation(state, inputs, sides, first_store, len(state.facts))

    with suppress(DeadEnd):  # if the function can never return, there is no `ensures` to show
        frame = functions.new_frame(state, closure, list(inputs.values()), {})
        translation.result = functions.run(state, closure, frame)
        final = {name: state.store[Variable(frame, name)] for name in sorted(frame.names)}
        # The caller sees the lists that it passed, whatever their names have come to mean.
        final |= {name: value for name, value in inputs.items() if isinstance(value, Reference)}
        final["result"] = translation.result
        for claim in specification.ensures:
            state.show(Kind.EXIT, clauses.formula_of(state, claim, final), claim=claim)
    return translation


def _snapshot(state: State, value: Value) -> Value:
    """Return a copy that stays as the value is now."""
    if not isinstance(value, Reference):
        return value
    location = replace(value.location, writable=False)
    state.store[location] = state.store[value.location]
    return replace(value, location=location)


def _entry_by_entry(state: State, rule: Callable[..., object], array: Array) -> Value:
    """Return the array whose entry at (r, c) is `rule(array, r, c)`, which must not raise."""
    anywhere = [state.fresh("index") for _ in array.shape]

    def apply_rule(side: State) -> Num:
        return number(side, calls.call(side, Opaque(rule), [array, *map(Num, anywhere)], {}))

    _, entry = attempt(state, apply_rule)
    entry = numbers.retyped(entry, array.kind)

    def read(*index: Term) -> Value:
        return streams.with_values(entry, *zip(anywhere, index, strict=True))

    return _snapshot(state, arrays.new_array(state, array.kind, array.shape, read))
