"""Proving that a loop which was cut off would never have stopped.

A long run is no evidence: `while k < 1000000` is long, and correct. So a loop is called endless
only if it comes back to a state that it was in before, or if the solver proves that it cannot
leave. That is asked as an ordinary proof, of a function that starts from a state of the real run:

    def rest():
        k = 12
        n = 1
        while k != n:       # guessed invariant: k >= 12
            k += 2
                            # ensures: False, which only a function that never returns can meet
"""

import ast
from contextlib import suppress
from itertools import combinations

import numpy as np

from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.inputs import as_python
from lifeteach_tools.prover.measures import guessed_claim
from lifeteach_tools.prover.model.goals import Kind, Unsupported
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.model.verification import Verification
from lifeteach_tools.prover.refuting.runs import Visit
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.limits import Budget
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import define, names_in, surroundings

WATCHED_TURNS = 200
LARGEST = 2**200  # a state with a number beyond this is not worth giving to the solver


def never_stops(loop: Loop, visits: list[Visit], readable: bool, budget: Budget) -> bool:
    """Say whether the loop is sure to go on for ever, given the heads of a run that was cut off.

    `readable` says that the model has read the function, whose variables are then all its state.
    """
    states: list[dict[str, object]] = []
    for visit in visits:
        if visit.loop == loop and visit.turn < WATCHED_TURNS:
            state = {name: visit.state[name] for name in loop.variables if name in visit.state}
            if not visit.turn:  # an outer loop has begun this one afresh
                states.clear()
            if all(abs(value) < LARGEST for value in state.values() if type(value) is int):
                states.append(state)
    if not states or not isinstance(loop.node, ast.While):
        return False
    if readable and any(same(state, states[-1]) for state in states[:-1]):
        return True
    settled = states[len(states) // 2 :]
    used = names_in([loop.node], ast.expr_context)
    start = {name: value for name, value in settled[0].items() if name in used}
    if _may_share_storage(start):
        return False
    with suppress(Unsupported, SyntaxError):  # a value such as a function cannot be written out
        verification = Verification(_cannot_leave(loop, start, settled), budget)
        return all(goal.kind is Kind.ENDS for goal in verification.open)
    return False


def _may_share_storage(state: dict[str, object]) -> bool:
    """A recorded state is a copy, so it does not show whether two names are for one list."""
    containers = [v for v in state.values() if isinstance(v, list | tuple | np.ndarray)]
    flat = all(type(c) is list and set(map(type, c)) <= {int, bool} for c in containers)
    return any(not flat or one == other for one, other in combinations(containers, 2))


def _cannot_leave(
    loop: Loop, start: dict[str, object], states: list[dict[str, object]]
) -> Contract:
    """Write the function `rest`, guessing that each number keeps within the values that it took."""
    lines = [f"{name} = {as_python(value)}" for name, value in start.items()]
    lines += ast.unparse(loop.node).splitlines()
    scope = surroundings(loop.function) | {"np": np}
    rest = define("\n    ".join(["def rest():", *lines]), "rest", scope)
    bounds = []
    for name in start:
        values = [value for state in states if isinstance(value := state[name], int)]
        if values:
            bounds += [f"{name} >= {min(values)}", f"{name} <= {max(values)}"]
    guesses = {each: [guessed_claim(each, bound) for bound in bounds] for each in loops_of(rest)}
    return Contract(rest, {}, guesses, [Claim(_never)])


def _never() -> bool:
    return False
