"""Deciding a contract: prove each goal, or else find and replay a counterexample.

See docs/prover.md. A proof comes only from the solver, and a refutation only from a real run.
"""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from lifeteach_tools.prover.clauses import Claim, title
from lifeteach_tools.prover.contract import Arguments, Contract, general
from lifeteach_tools.prover.inputs import Shape
from lifeteach_tools.prover.model.goals import Goal, Limit, Undecided
from lifeteach_tools.prover.model.solver import QUICK, fresh_context
from lifeteach_tools.prover.model.verification import Verification
from lifeteach_tools.prover.proof import Miswritten, Proof, Unsupported
from lifeteach_tools.prover.refuting.counterexamples import Counterexamples, real_state
from lifeteach_tools.prover.refuting.reasons import NegativeIndex
from lifeteach_tools.prover.refuting.refutation import Failure
from lifeteach_tools.prover.refuting.runs import Run
from lifeteach_tools.prover.refuting.testing import Tester, TooSlow, Watch, early_turns
from lifeteach_tools.running.limits import Budget, limited, no_printing
from lifeteach_tools.running.source import definition, raised_at

# What to show, and a run with a wrong result if there is one.
Found = tuple[Failure, Failure | None]


@fresh_context()
def prove(
    function: Callable[..., Any],
    invariant: Any = None,
    timeout: float = 30,
    *,
    ensures: Any,
    requires: Any = (),
    example: Any = None,
    decreases: Any = None,
) -> Proof:
    """Try to prove that a function meets a contract. `lt.prove` says what the arguments mean."""
    if (refused := refusal(function, timeout)) is not None:
        return refused
    invariant = [] if invariant is None else invariant
    contract = general(function, invariant, ensures, requires, example, decreases)
    proof = decide(contract, budget := Budget(timeout))
    whole = [name for name, shape in contract.shapes.items() if shape == Shape(int)]
    # An argument is stored in an array or used as a length. Nobody means one that cannot be.
    latest = proof
    for reason, bits in (("int64", 64), (Limit.WIDE_ARRAY.value, 32)):
        if latest.status == "unsupported" and reason in latest.message and whole:
            fitting = [Claim(_fits, {"n": name, "half": 2 ** (bits - 1)}) for name in whole]
            if latest := decide(replace(contract, requires=[*fitting, *contract.requires]), budget):
                latest.message += f" This takes `{'`, `'.join(whole)}` to fit in NumPy's int{bits}."
                return latest
    return proof


def _fits(n: int, half: int) -> bool:
    return -half <= n < half


def refusal(function: Any, timeout: Any) -> Proof | None:
    """Refuse what no contract could be proved of."""
    if not callable(function):
        raise TypeError("prove needs the function itself, named without brackets.")
    if not isinstance(timeout, int | float) or timeout != timeout:
        raise TypeError(f"timeout must be a number of seconds, not {timeout!r}.")
    if not inspect.isfunction(function):
        return Proof("unsupported", "The prover can read only a function that was made with `def`.")
    return None


def decide(contract: Contract, budget: Budget) -> Proof:
    """Prove or refute a contract, unless the budget runs out first."""
    with limited(10, 60) as limits, no_printing(), fresh_context():
        prover = Prover(contract, Tester(contract, limits), budget)
        try:
            proof = prover.decide()
        except Unsupported as error:
            return prover.unreadable(error)
        except Undecided as error:
            proof = Proof("unknown", f"{error} Nothing is proved, and nothing is refuted.")
        except TooSlow:
            proof = Proof("unknown", "A test of the function or of a clause did not finish.")
        proof.table = prover.table(proof)
        return proof


class Prover:
    def __init__(self, contract: Contract, tester: Tester, budget: Budget) -> None:
        self.contract, self.tester, self.budget = contract, tester, budget
        self.wording = contract.wording()
        self.open: list[Goal] | None = None  # the goals that have not been proved
        self.failing: list[Goal] = []  # goals, of the small translation, with a counterexample

    def decide(self) -> Proof:
        verification = self.verification = Verification(self.contract, self.budget)
        self.search = Counterexamples(verification)
        self.open = verification.open
        self.tester.stops = all(goal.kind == "exit" for goal in self.open)
        if self.open:
            if found := self.real_failure(verification.suspects) or self.too_weak():
                return self.refuted(*found)
            verification.try_harder(skip=self.failing)
        if self.open:
            self.give_up(self.open)
        return self.proved()

    def proved(self) -> Proof:
        """Make sure that the proof is about something, and that a few real runs agree with it."""
        trials = self.tester.trials(16)
        if not trials:
            if not self.verification.requires_can_hold():
                self.open = None
                raise Undecided("`requires` can never hold: no arguments make all of it true.")
        self.tester.stops = True
        if any(map(self.tester.wrong_result, trials)):
            self.open = None
            raise Undecided(
                "The function fails a test, so it does something that its source hides."
            )
        return self.wording.proved(self.verification.kept)

    @cached_property
    def trials(self) -> list[Arguments]:
        return self.tester.trials(self.contract.tests)

    def unreadable(self, error: Unsupported) -> Proof:
        """A real run can show that something is wrong, even where the model cannot read it."""
        tester = self.tester
        with suppress(TooSlow):
            if not isinstance(error, Miswritten) and definition(self.contract.function):
                if wrong := tester.smallest(tester.wrong_result, self.trials):
                    return self.wording.unsupported(error, wrong)
                fault = tester.smallest(tester.first_fault, self.trials[:: self.contract.sparse])
                if fault and fault.broken:
                    return self.wording.refuted(fault, None)
        return self.wording.unsupported(error, None)

    def real_failure(self, suspects: list[Goal]) -> Found | None:
        """Look for a real run that goes wrong: on small inputs, then where the solver points."""
        tester = self.tester
        if wrong := tester.smallest(tester.wrong_result, self.trials):
            return tester.first_fault(wrong.args) or wrong, wrong
        if fault := tester.smallest(tester.first_fault, self.trials[:: self.contract.sparse]):
            return fault, None
        self.find_small_failures()
        failing = {goal.key for goal in self.failing}
        for goal in [g for g in suspects if g.key not in failing and g.kind != "exact"][:4]:
            if suspect := self.search.large_suspect(goal):
                if found := self.try_input(*suspect):
                    return found
        wrong = tester.smallest(tester.wrong_result, list(self.contract.large()))
        return (wrong, wrong) if wrong else None

    def try_input(self, args: Arguments, watched: Watch = early_turns) -> Found | None:
        """Run the function on an input that the solver suggests, and on others like it."""
        tester = self.tester
        trials = list(filter(tester.allowed, [args, *self.contract.like(args)]))
        fault = tester.smallest(partial(tester.first_fault, watched=watched), trials[:9])
        wrong = tester.smallest(tester.wrong_result, trials)
        shown = fault or wrong
        return (shown, wrong) if shown else None

    def refuted(self, failure: Failure, wrong: Failure | None) -> Proof:
        if isinstance(failure.error, NegativeIndex) and not wrong:
            raise Unsupported(
                f"{failure.error} here, so Python counts from the end. Its results look right, but "
                "the proof needs every index to be 0 or more: test it before you use it",
                raised_at(failure.error),
            )
        self.settle_the_rest()
        return self.wording.refuted(failure, wrong)

    def settle_the_rest(self) -> None:
        """Decide the other goals if time allows. That changes only the table, not the verdict."""
        with suppress(Undecided):
            self.find_small_failures()
            self.verification.try_harder(QUICK, self.failing)

    def find_small_failures(self) -> None:
        self.search.choose_measures = {
            k: some[0] for k, some in self.tester.measures.items() if some
        }
        self.failing = self.search.failing

    def too_weak(self) -> Found | None:
        """Find a state that the invariant allows, from which the real code goes wrong."""
        for goal in self.failing:
            if goal.kind == "exact" or goal.kind == "ends" and not self.tester.measures[goal.loop]:
                continue
            if not (example := self.search.example(goal)):
                continue
            if found := self.try_input(example.args):
                return found
            if self.verification.guesses and all(
                c.guessed for cs in self.contract.invariants.values() for c in cs
            ):
                continue  # that a guess is too weak is not the user's business
            real = Run(self.contract.function, example.args, self.contract.invariants)
            self.tester.go(real)
            if failure := self.tester.replay(example.args, example.jumps(real.visits)):
                if failure.before:
                    turns = {n: v for n, v in failure.before.state.items() if n.startswith("turn_")}
                    usual = real_state(real.visits, failure.before.loop, turns)
                    return replace(failure, usual=usual), None
        return None

    def give_up(self, goals: list[Goal]) -> None:
        if gap := next((goal for goal in goals if goal.kind == "exact"), None):
            raise Unsupported(gap.why, gap.place)
        if self.tester.counts_back:
            raise Unsupported("an index in `ensures` comes out negative: count from `len(...)`")
        goal = goals[0]
        if goal.kind == "ends" and all(m.guessed for m in self.contract.measures[goal.loop]):
            raise Undecided(
                f"The prover cannot see why the loop on line {goal.loop.place.number} stops. Give "
                "`decreases`: a function whose value is 0 or more, and goes down on every turn."
            )
        about = (
            f", for `{title(goal.claim.clause)}`," if goal.claim and not goal.claim.guessed else ""
        )
        raise Undecided(
            f"The solver could not show “{self.wording.obligation(goal.kind, goal.loop)}”{about} "
            "though it held in every test. Try saying it more directly: one entry at a time, "
            "or of the `old_` values."
        )

    def table(self, proof: Proof) -> list[tuple[str, str, str]]:
        def names(goals: Iterable[Goal]) -> set[str | None]:
            return {self.wording.obligation(g.kind, g.loop) for g in goals if g.kind != "exact"}

        failing = names(self.failing) | {proof.obligation} if proof.status == "refuted" else set()
        doubtful = self.open is None or any(goal.kind == "exact" for goal in self.open)
        rows = []
        for name, words in self.wording.obligations().items():
            unknown = doubtful or name in names(self.open or ())
            rows.append(
                (name, words, "fails" if name in failing else "unknown" if unknown else "holds")
            )
        return rows
