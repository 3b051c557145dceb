"""Deciding a contract: prove it, or else find out who is at fault.

A proof comes only from the solver, and a refutation only from a real run. When a goal is left
open, the suspects are questioned in this order, and the first that is found out is blamed:

    the code        some input gives a wrong result
    the contract    the function refuses an input that it allows, or `ensures` gives no answer
    the invariant   it is false on a real run, or it allows a state from which a step goes wrong
    the solver      nothing was found, so the proof may only be too hard

This file has no sentences: they are in refuting/wording.py.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lifeteach_tools.prover import inputs
from lifeteach_tools.prover.contract import Contract, read_contract
from lifeteach_tools.prover.model.goals import Goal, Kind, Miswritten, Undecided, Unsupported
from lifeteach_tools.prover.model.solver import QUICK, fresh_context
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.model.syntax import require_readable
from lifeteach_tools.prover.model.verification import Verification
from lifeteach_tools.prover.proof import MiswrittenCall, Proof, Row
from lifeteach_tools.prover.refuting import hints, pitfalls, wording
from lifeteach_tools.prover.refuting.counterexamples import Counterexamples
from lifeteach_tools.prover.refuting.failure import Failure
from lifeteach_tools.prover.refuting.reasons import NegativeIndex
from lifeteach_tools.prover.refuting.runs import Run, Watch, early_turns
from lifeteach_tools.prover.refuting.testing import Tester, Unfinished
from lifeteach_tools.prover.refuting.wording import Wording
from lifeteach_tools.running.limits import Budget, limited, no_printing
from lifeteach_tools.running.source import definition
from lifeteach_tools.running.values import Arguments

MOST_SUSPECTS = 4  # goals for which the solver is asked about large inputs


def prove(
    function: Callable[..., object],
    invariant: object = None,
    timeout: float = 30,
    *,
    ensures: object,
    requires: object = (),
    example: object = None,
    decreases: object = None,
) -> Proof:
    """Try to prove that a function meets a contract. `lt.prove` says what the arguments mean."""
    if (refused := refusal(function, timeout)) is not None:
        return refused
    contract = read_contract(function, invariant, ensures, requires, example, decreases)
    if name := pitfalls.clashing_parameter(contract):
        return wording.clashing_parameter(name)
    return decide(contract, Wording, Budget(timeout))


def refusal(function: object, timeout: object) -> Proof | None:
    """Refuse what no contract could be proved of, or even tested on."""
    if not callable(function):
        raise MiswrittenCall("`prove` needs the function itself, named without brackets.")
    if not isinstance(timeout, int | float) or timeout != timeout:
        raise MiswrittenCall(
            "The third argument is `timeout`, a number of seconds. Give the contract by name, as "
            "in `lt.prove(function, [clause], ensures=[promise], example=([3, 1, 4],))`."
        )
    if not inspect.isfunction(function):
        return wording.not_a_def()
    starred = function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    try:
        if starred or not definition(function):
            require_readable(function)
    except Unsupported as error:
        return wording.unreadable(error)
    return None


def decide(contract: Contract, style: type[Wording], budget: Budget) -> Proof:
    """Prove or refute a contract, unless the budget runs out first."""
    words = style(contract)
    with limited(10, 600) as limits, no_printing(), fresh_context():
        prover = Prover(Tester(contract, limits, budget), words)
        proof = prover.decide()
    # A number that is stored in an array, or is its length, is never meant to be too large for it.
    if prover.bits and (narrower := _fitting(contract, prover.bits)):
        return decide(narrower, style, budget) or proof
    return proof


def _fitting(contract: Contract, bits: int) -> Contract | None:
    """Require each integer argument to fit in so many bits, unless there is none or it must now."""
    if not contract.integers or contract.bits in (bits, 32):
        return None
    fits = [Claim(_fits, {"n": name, "half": 2 ** (bits - 1)}) for name in contract.integers]
    return replace(contract, requires=[*fits, *contract.requires], bits=bits)


def _fits(n: int, half: int) -> bool:
    """A clause for `requires`, as are `_further`, `_longer` and `_wider` below."""
    return -half <= n < half


class Prover:
    """One attempt to decide one contract."""

    def __init__(self, tester: Tester, words: Wording) -> None:
        self.tester = tester
        self.words = words
        self.contract = tester.contract
        self.counterexamples: Counterexamples | None = None  # once the solver has tried each goal
        self.bits: int | None = None  # the width that a number may not fit, if only that stopped us

    def decide(self) -> Proof:
        """Give the verdict, with its table and its notes, even if the model has to give up."""
        try:
            try:
                proof = self.verdict(Verification(self.contract, self.tester.budget))
            except Unsupported as error:
                self.bits = error.bits
                self.counterexamples = None
                proof = self.unreadable(error)
        except Undecided:
            goals = self.counterexamples.verification.open if self.counterexamples else []
            left = [goal for goal in goals if goal.kind is not Kind.EXACT]
            proof = self.words.unknown(left, self.tester, timed_out=True)
        if proof.status != "unsupported" and proof.at_fault != "contract":
            proof.table = self.table(proof)
        self.words.add_notes(proof, self.tester)
        return proof

    def verdict(self, verification: Verification) -> Proof:
        """The solver has tried each goal once. Refute any that it left, or else try harder."""
        counterexamples = self.counterexamples = Counterexamples(verification)
        self.tester.readable = True
        self.tester.stops = all(goal.kind is Kind.EXIT for goal in verification.open)
        if dropped := self.cut_out(verification):
            return self.words.cuts_out(self.tester.unanswered(dropped))
        if verification.open:
            refutation = self.real_failure(counterexamples)
            if refutation is None:
                refutation = self.too_weak(counterexamples)
            if refutation is not None:
                with suppress(Undecided):  # the other goals change only the table
                    verification.try_harder(QUICK, skip=counterexamples.failing)
                return refutation
            verification.try_harder(skip=counterexamples.failing)
        if verification.open:
            return self.give_up(verification.open)
        return self.proved(verification)

    def cut_out(self, verification: Verification) -> Arguments | None:
        """Return an input that `requires` drops by accident, if it so drops all the larger ones."""
        if not self.contract.requires:
            return None
        allowed = self.tester.allowed
        for position, name in enumerate(self.contract.shapes):
            largest = max((_size(args[position]) for args in allowed), default=-1)
            larger = [args for args in self.tester.dropped if _size(args[position]) > largest]
            if larger:
                clause = (_further, _longer, _wider)[len(inputs.sides(larger[0][position]))]
                beyond = Claim(clause, {"value": name, "size": largest})
                narrowed = replace(self.contract, requires=[*self.contract.requires, beyond])
                if not Verification(narrowed, verification.budget).requires_can_hold():
                    return larger[0]
        return None

    def proved(self, verification: Verification) -> Proof:
        """Make sure that the proof is about something, and that a few real runs agree with it."""
        tester = self.tester
        tester.proved = True
        tester.stops = True
        tester.patience["results"] = 0  # a long run is not worth waiting for
        if not tester.allowed and not verification.requires_can_hold():
            return wording.never_allowed()
        with suppress(Undecided):  # a slow test takes nothing away from a proof
            if tester.first(tester.wrong_result, tester.trials(16)):
                self.counterexamples = None
                return wording.proved_but_fails_a_test()
        # `result == a * b` is true of any function that counts `b` down to 0 and returns 0.
        other = self.as_passed()
        if other and not pitfalls.used_up(self.contract):
            wrong = other.smallest(other.wrong_code, other.trials())
            if wrong and wrong.broken and "result" in wrong.broken[0].claim.sources():
                return self.words.proves_another_thing(wrong)
        return self.words.proved(verification.kept)

    def as_passed(self) -> Tester | None:
        """Return a tester for which `ensures` means each reassigned argument as it was passed."""
        if contract := pitfalls.as_passed(self.contract):
            tester = Tester(contract, self.tester.limits, self.tester.budget)
            tester.stops = True  # it is asked only about results
            return tester
        return None

    def unreadable(self, error: Unsupported) -> Proof:
        """A real run can show that something is wrong, even where the model cannot read it."""
        if not isinstance(error, Miswritten):
            with suppress(Undecided):
                if wrong := self.wrong_result(self.tester.trials()):
                    return self.code_or_contract(wrong, wrong)
                if (fault := self.first_fault()) and fault.broken:
                    return self.invariant_or_index(fault)
                if wrapped := self.tester.wrapped:
                    return self.words.requires_counts_back(self.tester.unanswered(wrapped[0]))
        return self.words.unsupported(error)

    def wrong_result(self, trials: list[Arguments]) -> Failure | None:
        """Find the smallest input with a wrong result, for choice one that is the code's fault."""
        tester = self.tester
        wrong = tester.smallest(tester.wrong_result, trials)
        if wrong and wrong.blames_contract:
            return tester.smallest(tester.wrong_code, trials) or wrong
        return wrong

    def first_fault(self) -> Failure | None:
        """Find the smallest input on which anything goes wrong, at a loop's head or at the end."""
        trials = self.tester.trials()[:: self.contract.sparse]
        return self.tester.smallest(self.tester.first_fault, trials)

    def real_failure(self, counterexamples: Counterexamples) -> Proof | None:
        """Look for a real run that goes wrong: on small inputs, then where the solver points."""
        tester = self.tester
        if wrong := self.wrong_result(tester.trials()):
            fault = tester.first(tester.first_fault, [wrong.args])
            return self.code_or_contract(fault or wrong, wrong)
        if fault := self.first_fault():
            return self.invariant_or_index(fault)
        # Blame the first measure that no real run has ruled out.
        counterexamples.blamed_measures = {
            loop: measures[0] for loop, measures in tester.measures.items() if measures
        }
        small = {goal.key for goal in counterexamples.failing}
        suspects = counterexamples.verification.suspects
        large = [goal for goal in suspects if goal.key not in small and goal.kind is not Kind.EXACT]
        for goal in large[:MOST_SUSPECTS]:
            if suspect := counterexamples.large_suspect(goal):
                if (refutation := self.try_input(*suspect)) is not None:
                    return refutation
        wrong = self.wrong_result(list(self.contract.large()))
        return self.code_or_contract(wrong, wrong) if wrong else None

    def try_input(self, args: Arguments, watch: Watch = early_turns) -> Proof | None:
        """Run the function on an input that the solver suggests, and on others like it."""
        tester = self.tester
        trials = list(filter(tester.allows, [args, *self.contract.like(args)]))
        fault = tester.smallest(partial(tester.first_fault, watch=watch), trials[:9])
        if wrong := self.wrong_result(trials):
            return self.code_or_contract(fault or wrong, wrong)
        return self.invariant_or_index(fault) if fault else None

    def too_weak(self, counterexamples: Counterexamples) -> Proof | None:
        """Find a state that the invariant allows, from which the real code goes wrong."""
        tester = self.tester
        for goal in counterexamples.failing:
            if goal.kind is Kind.ENDS and goal.loop not in counterexamples.blamed_measures:
                continue  # no measure is left to fail
            example = None if goal.kind is Kind.EXACT else counterexamples.example(goal)
            if not example:
                continue
            if (refutation := self.try_input(example.args)) is not None:
                return refutation
            if counterexamples.verification.guesses and not self.contract.clauses:
                continue  # that a guess is too weak is not the user's business
            with suppress(Unfinished):
                real = tester.go(Run(self.contract.function, example.args, tester.loops))
                jumps = example.jumps(real.visits)
                if (failure := tester.replay(example.args, jumps)) and failure.before:
                    failure.weakness = tester.call(
                        hints.weakness, failure.before, jumps, real, tester
                    )
                    return self.words.too_weak(failure)
        return None

    def invariant_or_index(self, fault: Failure) -> Proof:
        """Lay the blame for a real run that goes wrong on the way, when no result was wrong."""
        if fault.blames_contract:
            return self.code_or_contract(fault, fault)
        if isinstance(fault.error, NegativeIndex):
            return wording.counts_from_the_end(fault.error)
        if self.contract.may_require and fault.broken:
            if fault.kind is Kind.START:
                fault.requirement = hints.requirement(fault, self.tester.first_fault, self.tester)
            if not fault.requirement:
                fault.only_at_exit = hints.only_at_exit(fault, self.tester)
        return self.words.invariant_false(fault)

    def code_or_contract(self, fault: Failure, wrong: Failure) -> Proof:
        """Blame a wrong result on the code, unless the contract has one of the usual slips.

        `wrong` is a run with that result, and `fault` is the first sign of trouble in such a run.
        """
        tester = self.tester
        if not self.contract.may_require:  # the contract is ours
            return self.words.code_wrong(fault, wrong)
        if pitfalls.misses_variable(wrong.broken, self.contract):
            return self.words.misses_variable(wrong)
        if wrong.kind is Kind.EXIT and (other := self.as_passed()):
            if not other.first(other.wrong_result, [wrong.args, *other.trials()]):
                return self.words.means_the_end(wrong)
            # Show an input that is wrong whichever was meant.
            either = (args for args in other.trials() if other.first(other.wrong_result, [args]))
            fault = wrong = tester.first(tester.wrong_code, either) or wrong
        wrong.requirement = hints.requirement(wrong, tester.wrong_result, tester)
        if wrong.refusal or (
            wrong.requirement and pitfalls.raised_on_purpose(wrong, self.contract)
        ):
            return self.words.refuses_input(wrong)
        does_nothing = wrong.lacks_result and not tester.has_effect
        if wrong.blames_contract and not does_nothing:
            return self.words.no_answer(wrong)
        # A broken clause shows where a wrong value began, but only if it is plainly false.
        if fault.broken and (wrong.error or not fault.broken[0].breach.is_plainly_false):
            fault = wrong
        return self.words.code_wrong(fault, wrong)

    def give_up(self, left: list[Goal]) -> Proof:
        """Nothing was found to be wrong, but some goals are not proved."""
        if gap := next((goal for goal in left if goal.kind is Kind.EXACT), None):
            raise Unsupported(gap.why, gap.place, gap.bits)
        if self.tester.counts_back:
            raise Miswritten(wording.COUNTS_BACK)
        return self.words.unknown(left, self.tester, timed_out=False)

    def table(self, proof: Proof) -> list[Row]:
        """Say of each obligation whether it holds, fails, or is not known."""

        def obligations(goals: list[Goal]) -> set[str | None]:
            return {self.words.obligation(goal.kind, goal.loop) for goal in goals}

        meanings = self.words.obligations()
        results = dict.fromkeys(meanings, "unknown")
        failing = {proof.obligation}
        if self.counterexamples:
            left = obligations(self.counterexamples.verification.open)
            failing |= obligations(self.counterexamples.found)
            if Kind.EXACT not in left:  # or else the model may be wrong about all of them
                results.update({name: "holds" for name in meanings if name not in left})
        if proof.status == "refuted":
            results.update({name: "fails" for name in meanings if name in failing})
        return [Row(name, meanings[name], results[name]) for name in meanings]


def _size(value: object) -> int:
    """Return the shortest side of a list or a grid, or how far a number is from 0."""
    sides = inputs.sides(value)
    return min(sides) if sides else abs(int(value))  # type: ignore[call-overload]


def _longer(value: list[int], size: int) -> bool:
    return len(value) > size


def _wider(value: list[list[int]], size: int) -> bool:
    return len(value) > size and len(value[0]) > size


def _further(value: int, size: int) -> bool:
    return abs(int(value)) > size
