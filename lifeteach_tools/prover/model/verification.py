"""Deciding which goals are true. A function is proved when no goal is left open.

A goal is true if the solver shows that its negation contradicts the facts that came before it.
Any other answer, "unknown" included, leaves it open.
"""

from collections.abc import Collection, Iterable

from lifeteach_tools.prover.model.goals import Goal
from lifeteach_tools.prover.model.solver import QUICK, THOROUGH, WITH_DIVISION, Solver
from lifeteach_tools.prover.model.specification import Claim, Specification
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Formula, negate
from lifeteach_tools.prover.model.translation import translate
from lifeteach_tools.running.limits import Budget


class Verification:
    """One attempt at a proof. Making it tries every goal once. Use it in a `fresh_context`.

    The goals that are not proved are in `open`. Some clauses may be only guesses. Each of those is
    assumed under a flag of its own, so that one which cannot be proved is dropped by leaving its
    flag out, with no need to translate again. This is the Houdini algorithm.
    """

    def __init__(self, specification: Specification, budget: Budget) -> None:
        self.specification = specification
        self.budget = budget
        self.translation = translate(specification, budget)
        self.state = self.translation.state
        self.guesses = list(self.state.guess_flags)
        self.kept = self.guesses  # the guessed clauses that have not been dropped
        self.suspects = self._unproved()  # the goals that were open while every guess was kept
        self.open = list(self.suspects)
        # Another guess may have leant on one that is dropped, so prove them all again.
        while dropped := {goal.claim for goal in self.open} & set(self.kept):
            self.kept = [claim for claim in self.kept if claim not in dropped]
            self.open = self._unproved()

    def _unproved(self) -> list[Goal]:
        """Try every goal by matching, which proves nearly all that are true."""
        solver = Solver(premises(self.state, 0, self.kept), self.budget, matching=True)
        added = 0
        unproved = []
        for goal in self.state.goals:
            is_dropped = goal.claim in self.guesses and goal.claim not in self.kept
            if not is_dropped:
                solver.add(*self.state.facts[added : goal.facts])
                added = goal.facts
                if all(solver.possible(negate(option)) for option in goal.options):
                    unproved.append(goal)
        if self.state.logic.division_axioms:
            return [goal for goal in unproved if not self._proves(goal, QUICK)]
        return unproved

    def try_harder(self, effort: int = THOROUGH, skip: Collection[Goal] = ()) -> None:
        """Let the solver search for instances by itself, on each open goal but those to skip."""
        skipped = {goal.key for goal in skip}
        for goal in list(self.open):
            if goal.key not in skipped and self._proves(goal, effort):
                self.open.remove(goal)

    def _proves(self, goal: Goal, effort: int) -> bool:
        """Try one goal by itself, and this time tell the solver what division means."""
        division = self.state.logic.division_axioms
        facts = premises(self.state, goal.facts, self.kept) + division
        if division:  # a guess gets no second try, as it is dropped if this one fails
            effort = THOROUGH if goal.claim in self.guesses else min(effort, WITH_DIVISION)
        solvers = (Solver([*facts, negate(option)], self.budget, effort) for option in goal.options)
        return not all(solver.possible() for solver in solvers)

    def requires_can_hold(self) -> bool:
        """Return False if it is proved that no arguments meet `requires`."""
        facts = premises(self.state, self.translation.required) + self.state.logic.division_axioms
        return Solver(facts, self.budget).possible()


def premises(state: State, count: int, kept: Iterable[Claim] = ()) -> list[Formula]:
    """Return the axioms, the first so many facts, and the flags that switch these guesses on."""
    flags = [state.guess_flags[claim] for claim in kept]
    return [*state.logic.axioms, *state.facts[:count], *flags]
