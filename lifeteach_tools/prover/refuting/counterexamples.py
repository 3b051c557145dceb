"""Turning a goal that fails into real values, the smallest that there are."""

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import z3

from lifeteach_tools.prover.contract import Arguments
from lifeteach_tools.prover.inputs import made
from lifeteach_tools.prover.model.machine import Goal
from lifeteach_tools.prover.model.rule import Head, Reading
from lifeteach_tools.prover.model.solver import THOROUGH, Solver
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.model.terms import Term, both, either, ite, negate
from lifeteach_tools.prover.model.values import UNSET, Array, Choice, List, Num, Unknown
from lifeteach_tools.prover.model.verification import Verification, premises
from lifeteach_tools.prover.refuting.runs import Jump, Visit
from lifeteach_tools.running.loops import Loop

LARGEST = 100_000  # entries in an input that is run for real


def sides_of(reading: Reading, name: str) -> tuple[Term, ...]:
    value = reading.inputs[name]
    if isinstance(value, List):
        return (reading.first_store[value.storage].length,)
    return value.shape if isinstance(value, Array) else ()


def heads_before(reading: Reading, goal: Goal) -> list[Head]:
    return [head for head in reading.heads if head.goals <= reading.goals.index(goal)]


class Example:
    """A solver that has found a small counterexample. Each value is made least as it is read."""

    def __init__(self, reading: Reading, goal: Goal, solver: Solver) -> None:
        self.reading, self.solver = reading, solver
        sides = [side for name in reading.inputs for side in sides_of(reading, name)]
        # An empty list shows little, so take two entries instead if that fails too.
        empty, roomy = either(*(side == 0 for side in sides)), both(*(side >= 2 for side in sides))
        if solver.check(empty) == z3.sat and solver.check(roomy) == z3.sat:
            solver.add(roomy)
        solver.pin(sum(sides))
        for side in sides:
            solver.pin(side)
        self.heads = [h for h in heads_before(reading, goal) if solver.pin_flag(h.reached, False)]
        self.turns = [solver.pin(head.turn) for head in self.heads]
        self.args = tuple(self.real(v, reading.first_store, None) for v in reading.inputs.values())

    def jumps(self, visits: list[Visit]) -> list[Jump]:
        """Return a state for each loop on the way, as like that of the real run as it can be."""
        jumps, turns = [], {}
        for head, turn in zip(self.heads, self.turns, strict=True):
            turns[f"turn_{head.loop.number}"] = turn
            usual = real_state(visits, head.loop, turns)
            values = {n: self.real(v, head.store, usual.get(n)) for n, v in head.values.items()}
            jumps.append(Jump(head.loop, turn, {n: v for n, v in values.items() if v is not UNSET}))
        return jumps

    def real(self, value: Any, store: dict[Any, Any], usual: Any) -> Any:
        match value:
            case Choice(condition, yes, no):
                return self.real(yes if self.solver.pin_flag(condition, True) else no, store, usual)
            case Num(n, kinds):
                number = self.solver.pin_near(
                    n, int(usual) if isinstance(usual, int | np.integer | np.bool_) else 0
                )
                ordered = sorted(kinds, key=lambda kind: (kind is not type(usual), kind.__name__))
                return next(k for k in ordered if self.solver.pin_flag(kinds[k], True))(number)
            case tuple():
                return tuple(self.real(v, store, _entry(usual, k)) for k, v in enumerate(value))
            case List(storage) if not isinstance(items := store[storage], Unknown | Choice):
                count = self.solver.pin_near(items.length, np.size(usual) if usual else 0)
                entries = [self.real(items.item(k), store, _entry(usual, k)) for k in range(count)]
                return value.kind(entries)
            case Array(storage) if not isinstance(cells := store[storage], Unknown | Choice):
                array: Any = np.zeros([self.solver.pin(side) for side in value.shape], value.kind)
                for at in product(*map(range, array.shape)):
                    array[at] = self.real(cells.read(*value.address(at)), store, _entry(usual, *at))
                return array
        return None if value is None else UNSET


def real_state(visits: list[Visit], loop: Loop, turns: dict[str, int]) -> dict[str, Any]:
    """Return the state of a real run after as many turns of each loop, or else its first state."""
    states = [visit.state for visit in visits if visit.loop == loop]
    alike = (s for s in states if all(s.get(name, turn) == turn for name, turn in turns.items()))
    return next(alike, states[0] if states else {})


def _entry(array: Any, *at: int) -> Any:
    try:
        return array[at if len(at) > 1 else at[0]]
    except (IndexError, TypeError):
        return None


def large_suspect(
    reading: Reading, goal: Goal, solver: Solver
) -> tuple[Arguments, Callable[[Loop, int], bool]] | None:
    """If a goal holds for every small input, find the least size and turns at which it may not.

    Return a blank input of that size, and which turns of a run on it are worth looking at.
    """
    solver.add(*map(negate, goal.options))
    sides = {name: sides_of(reading, name) for name in reading.inputs}
    numbers = {n: v.n for n, v in reading.inputs.items() if isinstance(v, Num)}
    size = sum(side for some in sides.values() for side in some)
    size += sum(ite(n < 0, -n, n) for n in numbers.values())
    if solver.possible(size <= reading.contract.small) or not solver.least_possible(size, LARGEST):
        return None
    args = []
    for name, shape in reading.contract.shapes.items():
        lengths = [solver.least_possible(side, LARGEST) or shape.least for side in sides[name]]
        if (count := int(np.prod(lengths))) > LARGEST:
            return None
        n = numbers.get(name, 0)
        sign = 1 if solver.possible(n >= 0) else -1
        solver.add(sign * n >= 0)
        args.append(
            made(shape, lengths, [sign * (solver.least_possible(sign * n, LARGEST) or 0)] * count)
        )
    turns = {}
    for head in heads_before(reading, goal):
        if solver.check(negate(head.reached)) == z3.unsat:
            turns[head.loop] = solver.least_possible(head.turn, LARGEST) or 0
    return tuple(args), lambda loop, turn: turn == 0 or 0 <= turn - turns.get(loop, 0) <= 1


class Counterexamples:
    """Looks for values that break the goals which a verification has left open."""

    def __init__(self, verification: Verification) -> None:
        self.verification = verification
        self.choose_measures: dict[
            Loop, Claim
        ] = {}  # the measure to blame, where there are several
        self.found: list[Goal] = []  # `failing`, or nothing if that has not been worked out

    @cached_property
    def small(self) -> Reading:
        specification = self.verification.specification
        return Reading(specification, specification.small, self.verification.budget)

    @cached_property
    def failing(self) -> list[Goal]:
        """List the open goals that some small state breaks."""
        wanted = {goal.key for goal in self.verification.open}
        goals = [goal for goal in self.small.goals if goal.key in wanted]
        self.found = [goal for goal in goals if self._solver(goal).check() == z3.sat]
        return self.found

    def example(self, goal: Goal) -> Example | None:
        """Return the smallest state that breaks one of the `failing` goals."""
        solver = self._solver(goal)
        return Example(self.small, goal, solver) if solver.check() == z3.sat else None

    def large_suspect(self, goal: Goal) -> tuple[Arguments, Callable[[Loop, int], bool]] | None:
        verification = self.verification
        facts = premises(verification.translation, goal.facts, verification.guesses)
        solver = Solver(facts, verification.budget, THOROUGH, matching=True)
        return large_suspect(verification.translation, goal, solver)

    def _solver(self, goal: Goal) -> Solver:
        options = goal.options
        if goal.kind == "ends" and goal.loop in self.choose_measures:
            measures = self.verification.specification.measures[goal.loop]
            options = [options[measures.index(self.choose_measures[goal.loop])]]
        earlier = self.small.goals[: self.small.goals.index(goal)]
        exact = [g.options[0] for g in earlier if g.kind == "exact" and goal.kind != "exact"]
        facts = premises(self.small, goal.facts, self.verification.kept)
        return Solver([*facts, *exact, *map(negate, options)], self.verification.budget, THOROUGH)
