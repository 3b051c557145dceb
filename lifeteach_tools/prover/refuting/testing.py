"""Holding real runs to a contract. Nothing is called refuted unless it is seen to fail here.

A run is limited by counting its turns and its calls, so a busy machine changes no result. The
limit in seconds is only for what cannot be counted, such as one enormous multiplication.
"""

import ast
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from math import prod
from types import FrameType
from typing import Literal, TypeVar, cast

from lifeteach_tools.prover import inputs
from lifeteach_tools.prover.clauses import Variables, breach, truth, value_of
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.model.goals import Kind, Undecided
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.refuting import pitfalls
from lifeteach_tools.prover.refuting.endless import never_stops
from lifeteach_tools.prover.refuting.failure import BrokenClause, Failure, StuckMeasure
from lifeteach_tools.prover.refuting.reasons import Truth
from lifeteach_tools.prover.refuting.runs import (
    MOST_TURNS,
    Arrived,
    CutOff,
    Jump,
    Run,
    Visit,
    Watch,
    early_turns,
    no_turns,
)
from lifeteach_tools.running import shrink
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.limits import (
    AskedForInput,
    Budget,
    Limits,
    Outcome,
    OutOfTime,
    Stopped,
)
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import defaults, names_in
from lifeteach_tools.running.values import Arguments

Test = Callable[[Arguments], Failure | None]
Result = TypeVar("Result")

TRIALS = 500  # inputs that are tried before the code is taken to be correct
PATIENT_TURNS = 1_200_000  # shared between the first few runs that need more
MOST_CALLS = 20_000  # of recursive functions, in one run
SMALL = 20  # on an input up to this size, a clause has no need to call itself too deeply
MOST_UNFINISHED = 5  # a search gives up after this many runs that were too long


class Unfinished(Stopped):
    """A run was too long or too deep, or asked for input. That shows nothing either way."""


class Tester:
    """Runs one function on real inputs, and remembers what the runs have shown."""

    def __init__(self, contract: Contract, limits: Limits, budget: Budget) -> None:
        self.contract = contract
        self.limits = limits
        self.budget = budget
        self.loops = loops_of(contract.function)
        self.recursive = _recursive_names(contract)
        self.needs_watching = _needs_watching(contract, self.loops)
        self.readable = False  # whether the model has read the code, which so has no hidden state
        self.stops = False  # whether every loop is proved to stop
        self.proved = False  # and so no clause calls itself for ever
        # The turns left for long runs, both when looking at results and when looking at heads.
        self.patience = {"results": PATIENT_TURNS, "heads": PATIENT_TURNS}
        self.cut_off: list[Arguments] = []  # inputs of long runs that were not proved endless
        self.too_deep = False  # whether some input went untested because of recursion
        self.counts_back = False  # whether `ensures` has been true only by a negative index
        self.dropped: list[Arguments] = []  # inputs for which `requires` gives no answer
        self.wrapped: list[Arguments] = []  # inputs for which it uses a negative index
        self.has_effect = False  # whether any run has returned a value, or changed an argument
        self.passed = 0  # runs in which the whole invariant held
        self.visits: list[Visit] = []  # the first and the last heads of those runs
        # For each `while` loop, the measures that no run has ruled out.
        self.measures = {loop: list(claims) for loop, claims in contract.measures.items()}

    # Choosing inputs

    def starting(self, args: Arguments) -> dict[str, object]:
        """Return the state at the call, which is what `requires` sees."""
        given = defaults(self.contract.function)
        given.update(zip(self.contract.shapes, args, strict=True))
        return given | {f"old_{name}": value for name, value in given.items()}

    def allows(self, args: Arguments) -> bool:
        """Say whether the contract covers an input, noting any that `requires` cannot judge."""
        for shape, arg in zip(self.contract.shapes.values(), args, strict=True):
            if shape.least and min(inputs.sides(arg)) < shape.least:
                return False
        answers = set()
        with suppress(Unfinished):
            for claim in self.contract.requires:
                answers.add(self.call(truth, claim, self.starting(args)))
                if Truth.FALSE in answers:
                    return False
            if answers <= {Truth.TRUE}:
                return True
            if Truth.NEGATIVE_INDEX in answers:
                self.wrapped.append(args)
            elif not self.out_of_reach(answers, args):
                self.dropped.append(args)
        return False

    def out_of_reach(self, answers: Iterable[Truth], args: Arguments) -> bool:
        """Say whether a clause called itself too deeply, when the input's size could explain it."""
        return Truth.TOO_DEEP in answers and (self.proved or inputs.size(args) > SMALL)

    @cached_property
    def allowed(self) -> list[Arguments]:
        """List every input that we have to offer and that the contract covers."""
        return list(filter(self.allows, self.contract.trials()))

    def trials(self, most: int = TRIALS) -> list[Arguments]:
        """List allowed inputs: the smallest, and then an even spread of the rest."""
        half = most // 2
        rest = self.allowed[half:]
        stride = len(rest) // half + 1
        return self.allowed[:half] + rest[::-stride][::-1]  # which is sure to take in the last

    def unanswered(self, args: Arguments) -> Failure:
        """Explain why `requires` gives no answer for one of the inputs that it dropped."""
        broken = self.broken(self.contract.requires, self.starting(args), args)
        return Failure(Kind.START, args, broken=broken)

    # Running

    def attempt(self, action: Callable[..., object], *args: object) -> Outcome:
        """Call something that calls the user's code, which might never finish."""
        calls = count()

        def count_calls(frame: FrameType, *_: object) -> None:
            if frame.f_code.co_name in self.recursive and next(calls) > MOST_CALLS:
                raise Unfinished

        outcome = self.limits.call(action, *args, tracer=count_calls if self.recursive else None)
        if isinstance(outcome.error, OutOfTime) or self.budget.spent():
            raise Undecided
        if isinstance(outcome.error, Unfinished | RecursionError | AskedForInput):
            self.too_deep = bool(self.recursive)
            raise Unfinished
        return outcome

    def call(self, action: Callable[..., Result], *args: object) -> Result:
        """Call one of our functions that calls the user's clauses."""
        outcome = self.attempt(action, *args)
        if isinstance(outcome.error, Exception):
            raise outcome.error
        if outcome.error:  # a clause has called `exit()`
            raise Unfinished
        return cast(Result, outcome.value)

    def go(self, run: Run, most_turns: int = MOST_TURNS) -> Run:
        """Make a run, leaving in `run.error` whatever the function raised."""
        most_turns += 10 * min(inputs.size(run.args), 20_000)
        run.error = self.attempt(run.go, most_turns).error
        return run

    def go_on(self, run: Run, purpose: Literal["results", "heads"]) -> None:
        """Make a run again if it was cut off, with far more turns, while there are any to spare."""
        if isinstance(run.error, CutOff) and self.patience[purpose] > 0:
            self.go(run, self.patience[purpose])
            self.patience[purpose] -= max(run.arrivals, PATIENT_TURNS // 3)

    # The tests. Each returns what went wrong, if anything did, or else raises Unfinished.

    def wrong_result(self, args: Arguments) -> Failure | None:
        """Run the function as it is, and see if it raises, never stops or breaks `ensures`."""
        function = self.contract.function
        run = Run(function, args, self.loops, no_turns, wraps=True, hooked=self.needs_watching)
        self.go(run)
        if isinstance(run.error, CutOff) and not self.stops and len(self.cut_off) < MOST_UNFINISHED:
            seen = self.go(Run(function, args, self.loops, wraps=True))
            if never_stops(run.error.loop, seen.visits, self.readable, self.budget):
                self.patience["heads"] = 0
                early = [v for v in seen.visits if v.loop == run.error.loop and v.turn <= 10]
                return Failure(Kind.ENDS, args, run.error.loop, before=early[-1])
            self.cut_off.append(args)
        self.go_on(run, "results")
        return self.call(self.ending, run, None)

    def wrong_code(self, args: Arguments) -> Failure | None:
        """Like `wrong_result`, but pass over what is the contract's fault."""
        failure = self.wrong_result(args)
        return None if failure and failure.blames_contract else failure

    def first_fault(self, args: Arguments, watch: Watch = early_turns) -> Failure | None:
        """Follow a real run, head by head, to the first thing that goes wrong."""
        run = self.go(Run(self.contract.function, args, self.loops, watch))
        with suppress(Unfinished):
            return self.judged(run)
        self.go_on(run, "heads")
        return self.judged(run)

    def judged(self, run: Run) -> Failure | None:
        """Judge a run, and keep it as evidence for the invariant if nothing went wrong."""
        failure = self.call(self.judge, run)
        if not failure:
            self.passed += 1
            self.visits += run.visits[:20] + run.visits[20:][-20:]
        return failure

    def replay(self, args: Arguments, jumps: list[Jump]) -> Failure | None:
        """Put the real function into a state that the invariant allows, and take one step."""
        function = self.contract.function
        run = self.go(Run(function, args, self.contract.invariants, _every_turn, list(jumps)))
        if run.jumps or len(run.visits) < len(jumps):
            return None
        failure = self.call(self.judge, run)
        if failure and failure.after in run.visits[: len(jumps)]:
            return None  # the invariant does not allow that state after all
        return failure

    # Judging a run

    def broken(
        self, claims: Iterable[Claim], state: Variables, args: Arguments
    ) -> list[BrokenClause]:
        """List the clauses that are not true in a state, in a run on these arguments."""
        broken = [BrokenClause(c, found) for c in claims if (found := breach(c, state))]
        if self.out_of_reach([clause.breach.truth for clause in broken], args):
            raise Unfinished
        return broken

    def judge(self, run: Run) -> Failure | None:
        """Find the first head that breaks a clause or a measure, or else see how the run ended."""
        ghosts = self.contract.ghosts(self.starting(run.args))
        before: Visit | None = None  # the head just before this one, if it was recorded
        latest: dict[Loop, Visit] = {}
        serial = 0
        for visit in run.visits:
            loop = visit.loop
            if visit.serial != serial + 1:
                before = None
            serial = visit.serial
            if loop not in self.contract.invariants:
                continue
            claims = self.contract.invariants[loop]
            due = [c for c in claims if not c.guessed and (c.at_exit or not visit.last)]
            if broken := self.broken(due, visit.state | ghosts, run.args):
                kind = Kind.STEP if visit.turn else Kind.START
                return Failure(kind, run.args, loop, before, visit, broken=broken)
            if not visit.last and loop in latest and latest[loop].turn + 1 == visit.turn:
                if stuck := self.stuck_measure(latest[loop], visit, real=run.jumps is None):
                    return Failure(Kind.ENDS, run.args, loop, latest[loop], visit, measure=stuck)
            latest[loop] = before = visit
        if isinstance(run.error, Arrived):
            return None
        return self.ending(run, before if serial == run.arrivals else None)

    def ending(self, run: Run, before: Visit | None) -> Failure | None:
        """Judge how a run ended. `before` is its last loop head."""
        if isinstance(run.error, CutOff):
            raise Unfinished
        if run.error is not None:
            if before and before.last and not before.loop.own:
                before = None  # a helper's loop is over, and the error may be in a later call
            refusal = pitfalls.refusal_behind(run.error, self.contract)
            return Failure(Kind.SAFE, run.args, before=before, error=run.error, refusal=refusal)
        if not self.has_effect:
            kept = (same(run.final[name], run.final[f"old_{name}"]) for name in self.contract.lists)
            self.has_effect = run.final["result"] is not None or not all(kept)
        state = run.final | self.contract.ghosts(self.starting(run.args))
        doubted = self.broken(self.contract.ensures, state, run.args)
        broken = [each for each in doubted if each.breach.truth is not Truth.NEGATIVE_INDEX]
        self.counts_back |= len(broken) < len(doubted)
        if not broken:
            return None
        false = [each for each in broken if each.breach.truth is Truth.FALSE]
        return Failure(Kind.EXIT, run.args, before=before, final=run.final, broken=false or broken)

    def stuck_measure(self, before: Visit, after: Visit, real: bool) -> StuckMeasure | None:
        """See whether a turn brought the measure down. A real run drops a guess that it did not."""
        measures = self.measures.get(after.loop, [])
        for claim in measures[:] if real else measures[:1]:
            old = new = None
            with suppress(Exception):
                old, new = (int(value_of(claim, visit.state)) for visit in (before, after))
            if old is None or new is None or old < 0 or new >= old:
                if not (real and claim.guessed):
                    return StuckMeasure(claim, old, new)
                measures.remove(claim)
        return None

    # Searching

    def first(self, test: Test, trials: Iterable[Arguments]) -> Failure | None:
        """Return the failure of the first input that fails a test."""
        unfinished = 0
        for args in trials:
            try:
                if failure := test(args):
                    return failure
            except Unfinished:
                unfinished += 1
                if unfinished == MOST_UNFINISHED:
                    break
        return None

    def shrunk(self, test: Test, trials: Sequence[Arguments]) -> Failure | None:
        """Find an input that fails a test, and then simplify it for as long as it still fails."""
        failure = simpler = self.first(test, trials)
        while simpler and sum(prod(inputs.sides(arg)) for arg in simpler.args) <= 40:
            failure = simpler
            simpler = self.first(test, filter(self.allows, shrink.smaller(simpler.args)))
        return failure

    def smallest(self, test: Test, trials: Sequence[Arguments]) -> Failure | None:
        """Find the simplest input that fails a test. An empty list shows little, so avoid one."""
        failure = self.shrunk(test, trials)
        if not failure or _shortest(failure.args) > 0:
            return failure

        def fails_alike(args: Arguments) -> Failure | None:
            other = test(args) if _shortest(args) > 1 else None
            return other if other and other.kind == failure.kind else None

        return self.shrunk(fails_alike, trials) or failure


def _every_turn(loop: Loop, turn: int) -> bool:
    return True


def _shortest(args: Arguments) -> int:
    """Return the shortest side of any list or array. An input with none counts as roomy."""
    return min((side for arg in args for side in inputs.sides(arg)), default=2)


def _needs_watching(contract: Contract, loops: list[Loop]) -> bool:
    """Watching makes a run slow, so do it only to stop a long loop or to see the last variables."""
    arrays = set(contract.lists)
    code = contract.function.__code__
    variables = {*code.co_varnames, *code.co_cellvars} - arrays
    return (
        any(isinstance(loop.node, ast.While) for loop in loops)
        or len(arrays) < max(len(contract.shapes), 1)  # a number may set the length of a loop
        or any(variables.intersection(claim.sources().values()) for claim in contract.ensures)
    )


def _recursive_names(contract: Contract) -> set[str]:
    """Name the functions that call themselves, in the code and in the clauses."""
    return {
        node.name
        for node in contract.all_nodes
        if isinstance(node, ast.FunctionDef) and node.name in names_in(node.body, ast.Load)
    }
