"""Turning a goal that fails into real values, the smallest that there are.

Nothing here is trusted. Whatever it suggests is shown only once a real run has borne it out.
"""

from collections.abc import Callable, Sized
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np

from lifeteach_tools.prover.clauses import Variables
from lifeteach_tools.prover.inputs import FIRST_LETTER, made
from lifeteach_tools.prover.model.goals import Goal, Kind
from lifeteach_tools.prover.model.solver import Solver
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.model.symbolic.state import CutPoint, State, Store
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    both,
    either,
    ite,
    lift,
    negate,
)
from lifeteach_tools.prover.model.symbolic.values import (
    UNSET,
    Array,
    Cells,
    Choice,
    Grid,
    List,
    Num,
    Seq,
    String,
    Value,
)
from lifeteach_tools.prover.model.translation import Translation, translate
from lifeteach_tools.prover.model.verification import Verification, premises
from lifeteach_tools.prover.refuting.runs import Jump, Visit, Watch
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.values import Arguments

LARGEST = 100_000  # entries in an input that is run for real


class Minimiser(Solver):
    """Fixes one value after another at its least, so that z3's own choices make no difference."""

    def value(self, term: Term) -> int:
        """Work out a term in the last example that was found."""
        return int(self.model.eval(lift(term), model_completion=True).as_long())

    def bisect(self, term: Term, high: int, allows: Callable[[Formula], bool]) -> int:
        """Fix a term at its least value from 0 to `high`, asking `allows` about each bound."""
        low = 0
        while low < high:
            middle = min(2 * low, (low + high) // 2)  # small answers are the likeliest
            if allows(term <= middle):
                high = middle
            else:
                low = middle + 1
        self.add(term == high)
        return high

    def pin(self, term: Term) -> int:
        """Fix a term that is not negative. An example must have been found first."""
        return self.bisect(term, self.value(term), self.finds_example)

    def pin_flag(self, condition: Formula, usual: bool) -> bool:
        """Fix a condition as true or false: as `usual`, if it can be."""
        differs = self.pin(ite(condition, int(not usual), int(usual)))
        return usual != bool(differs)

    def pin_near(self, term: Term, usual: int) -> int:
        """Fix a term at `usual` if possible, or else at usual + 1, usual - 1, usual + 2..."""
        self.pin(ite(term > usual, 2 * (term - usual) - 1, 2 * (usual - term)))
        return self.value(term)

    def least_possible(self, term: Term) -> int | None:
        """Fix a term at the least that cannot be ruled out, unless that is over LARGEST."""
        return self.bisect(term, LARGEST, self.possible) if self.possible(term <= LARGEST) else None


class Counterexample:
    """The arguments, and a state for each loop on the way, that break a goal."""

    def __init__(self, translation: Translation, goal: Goal, solver: Minimiser) -> None:
        self.solver = solver
        sides = [side for some in translation.sides.values() for side in some]
        # An empty list shows little, so take two entries instead if that fails too.
        one_is_empty = either(*(side == 0 for side in sides))
        roomy = both(*(side >= 2 for side in sides))
        if solver.finds_example(one_is_empty) and solver.finds_example(roomy):
            solver.add(roomy)
        for size in (sum(sides), *sides):
            solver.pin(size)
        earlier = _cut_points_before(translation.state, goal)
        self.cut_points = [point for point in earlier if solver.pin_flag(point.reached, False)]
        self.turns = [solver.pin(point.turn) for point in self.cut_points]
        inputs = translation.inputs.values()
        self.args = tuple(self._real(value, translation.first_store, None) for value in inputs)

    def jumps(self, visits: list[Visit]) -> list[Jump]:
        """Return a state for each loop on the way, as like that of the real run as it can be."""
        jumps = []
        turns = {}
        for point, turn in zip(self.cut_points, self.turns, strict=True):
            turns[f"turn_{point.loop.number}"] = turn
            usual = _real_state(visits, point.loop, turns)
            values = {n: self._real(v, point.store, usual.get(n)) for n, v in point.values.items()}
            jumps.append(
                Jump(point.loop, turn, {n: v for n, v in values.items() if v is not UNSET})
            )
        return jumps

    def _real(self, value: Value, store: Store, usual: Any) -> Any:
        """Fix a symbolic value as near to the usual one as it can be. UNSET means it has none."""
        solver = self.solver
        match value:
            case Choice(condition, yes, no):
                return self._real(yes if solver.pin_flag(condition, True) else no, store, usual)
            case Num(n, kinds):
                is_number = isinstance(usual, int | np.integer | np.bool_)
                number = solver.pin_near(n, int(usual) if is_number else 0)
                ordered = sorted(kinds, key=lambda kind: (kind is not type(usual), kind.__name__))
                return next(kind for kind in ordered if solver.pin_flag(kinds[kind], True))(number)
            case tuple():
                return tuple(self._real(v, store, _entry(usual, k)) for k, v in enumerate(value))
            case String(codes):
                letters = list(map(ord, usual)) if isinstance(usual, str) else []
                count = solver.pin_near(codes.length, len(letters))
                letters += [FIRST_LETTER] * count
                found = (self._real(codes.item(k), store, letters[k]) for k in range(count))
                return "".join(chr(code % 0x110000) for code in found)
            case List(location) if isinstance(items := store[location], Seq):
                count = solver.pin_near(items.length, len(usual) if isinstance(usual, Sized) else 0)
                return value.kind(
                    self._real(items.item(k), store, _entry(usual, k)) for k in range(count)
                )
            case Array() | Grid() if isinstance(cells := store[value.location], Cells):
                array = np.zeros([solver.pin(side) for side in value.shape], object)
                for at in product(*map(range, array.shape)):
                    address = value.address(at) if isinstance(value, Array) else at
                    array[at] = self._real(cells.read(*address), store, _entry(usual, *at))
                return array.astype(value.kind) if isinstance(value, Array) else array.tolist()
        return None if value is None else UNSET


def _entry(container: Any, *index: int) -> object:
    """Look up an entry of a real value, or return None if it has no such entry."""
    try:
        for k in index:
            container = container[k]
    except (IndexError, TypeError):
        return None
    return container


def _cut_points_before(state: State, goal: Goal) -> list[CutPoint]:
    """List the loop heads that the model had passed when it came to a goal."""
    return [point for point in state.cut_points if point.goals <= state.goals.index(goal)]


def _real_state(visits: list[Visit], loop: Loop, turns: dict[str, int]) -> Variables:
    """Return the state of a real run after as many turns of each loop, or else its first state."""
    states = [visit.state for visit in visits if visit.loop == loop]
    alike = (s for s in states if all(s.get(name, turn) == turn for name, turn in turns.items()))
    return next(alike, states[0] if states else {})


class Counterexamples:
    """Looks for values that break the goals which a verification has left open."""

    def __init__(self, verification: Verification) -> None:
        self.verification = verification
        self.specification = verification.specification
        self.blamed_measures: dict[Loop, Claim] = {}  # which to blame, where a loop has several
        self.found: list[Goal] = []  # `failing`, or nothing if that has not been worked out

    @cached_property
    def small(self) -> Translation:
        """The function again, with short lengths and every "for all" written out."""
        return translate(self.specification, self.verification.budget, self.specification.small)

    @cached_property
    def failing(self) -> list[Goal]:
        """The open goals that some small state breaks."""
        wanted = {goal.key for goal in self.verification.open}
        goals = [goal for goal in self.small.state.goals if goal.key in wanted]
        self.found = [goal for goal in goals if self._breaking(goal).finds_example()]
        return self.found

    def example(self, goal: Goal) -> Counterexample | None:
        """Return the smallest state that breaks one of the `failing` goals."""
        solver = self._breaking(goal)
        return Counterexample(self.small, goal, solver) if solver.finds_example() else None

    def _breaking(self, goal: Goal) -> Minimiser:
        """Ask for a state that breaks a goal of the small translation, and is modelled exactly."""
        state = self.small.state
        options = goal.options
        if goal.kind is Kind.ENDS and goal.loop in self.blamed_measures:
            measures = self.specification.measures[goal.loop]
            options = [options[measures.index(self.blamed_measures[goal.loop])]]
        facts = premises(state, goal.facts, self.verification.kept)
        if goal.kind is not Kind.EXACT:
            earlier = state.goals[: state.goals.index(goal)]
            facts += [each.options[0] for each in earlier if each.kind is Kind.EXACT]
        return Minimiser([*facts, *map(negate, options)], self.verification.budget)

    def large_suspect(self, goal: Goal) -> tuple[Arguments, Watch] | None:
        """If a goal holds for every small input, find the least size and turns where it may not.

        Return a blank input of that size, and which turns of a run on it are worth looking at.
        """
        translation = self.verification.translation
        facts = premises(translation.state, goal.facts, self.verification.guesses)
        facts += map(negate, goal.options)
        solver = Minimiser(facts, self.verification.budget, matching=True)
        numbers = {n: value.n for n, value in translation.inputs.items() if isinstance(value, Num)}
        size = sum(side for some in translation.sides.values() for side in some)
        size += sum(ite(n < 0, -n, n) for n in numbers.values())
        if solver.possible(size <= self.specification.small) or not solver.least_possible(size):
            return None

        args = []
        for name, shape in self.specification.shapes.items():
            sides = [solver.least_possible(side) or shape.least for side in translation.sides[name]]
            if prod(sides) > LARGEST:
                return None
            n = numbers.get(name, 0)
            sign = 1 if solver.possible(n >= 0) else -1
            solver.add(sign * n >= 0)
            entry = sign * (solver.least_possible(sign * n) or 0)
            args.append(made(shape, sides, [entry] * prod(sides)))

        turns = {}
        for point in _cut_points_before(translation.state, goal):
            if not solver.possible(negate(point.reached)):
                turns[point.loop] = solver.least_possible(point.turn) or 0
        return tuple(args), lambda loop, turn: turn == 0 or 0 <= turn - turns.get(loop, 0) <= 1
