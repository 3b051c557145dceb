"""Deciding which goals are true. A function is proved when no goal is left open."""

from collections.abc import Collection, Iterable

from lifeteach_tools.prover.model.goals import Goal
from lifeteach_tools.prover.model.rule import Reading
from lifeteach_tools.prover.model.solver import THOROUGH, Solver
from lifeteach_tools.prover.model.specification import Claim, Specification
from lifeteach_tools.prover.model.terms import Formula, negate
from lifeteach_tools.running.limits import Budget


class Verification:
    """One attempt at a proof. Making it tries every goal once. Use it in a `fresh_context`."""

    def __init__(self, specification: Specification, budget: Budget) -> None:
        self.specification = specification
        self.budget = budget
        self.translation = Reading(specification, 0, budget)
        self.guesses = list(self.translation.trusted)
        self.kept = self.guesses  # the guessed clauses that have not been dropped
        self.suspects = self._unproved()  # the goals that were open while every guess was kept
        self.open = list(self.suspects)
        # Another guess may have leant on one that is dropped, so prove them all again.
        while dropped := {goal.claim for goal in self.open} & set(self.kept):
            self.kept = [claim for claim in self.kept if claim not in dropped]
            self.open = self._unproved()

    @property
    def proved(self) -> bool:
        return not self.open

    def _unproved(self) -> list[Goal]:
        translation, known, found = self.translation, 0, []
        solver = Solver(premises(translation, 0, self.kept), self.budget, THOROUGH, matching=True)
        for goal in translation.goals:
            if goal.claim in self.kept or goal.claim not in self.guesses:
                solver.add(*translation.logic.facts[known : goal.facts])
                known = goal.facts
                if all(solver.possible(negate(option)) for option in goal.options):
                    found.append(goal)
        return found

    def try_harder(self, effort: int = THOROUGH, skip: Collection[Goal] = ()) -> None:
        """Let the solver search for instances by itself, on each open goal but those to skip."""
        skipped = {goal.key for goal in skip}
        for goal in [goal for goal in self.open if goal.key not in skipped]:
            facts = premises(self.translation, goal.facts, self.kept)
            solvers = (Solver([*facts, negate(o)], self.budget, effort) for o in goal.options)
            if not all(solver.possible() for solver in solvers):
                self.open.remove(goal)

    def requires_can_hold(self, longer_than: int | None = None) -> bool:
        """Return False if no arguments meet `requires`, or none whose sides are all so long."""
        facts = premises(self.translation, self.translation.required)
        if longer_than is not None:
            sides = self.translation.sides.values()
            facts += [side > longer_than for some in sides for side in some]
        return Solver(facts, self.budget, THOROUGH).possible()


def premises(translation: Reading, count: int, kept: Iterable[Claim] = ()) -> list[Formula]:
    guesses = [translation.trusted[claim] for claim in kept]
    return [*translation.logic.axioms, *translation.logic.facts[:count], *guesses]
