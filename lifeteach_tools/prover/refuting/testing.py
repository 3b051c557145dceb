"""Holding real runs to a contract. Nothing is called refuted unless it is seen to fail here."""

import ast
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from lifeteach_tools.prover.clauses import Claim, State, breach, holds, true_in_python, value_of
from lifeteach_tools.prover.contract import Arguments, Contract
from lifeteach_tools.prover.refuting.refutation import Failure
from lifeteach_tools.prover.refuting.runs import Arrived, Endless, Jump, Run, Visit
from lifeteach_tools.running import shrink
from lifeteach_tools.running.limits import Limits, OutOfTime
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import defaults

Test = Callable[[Arguments], Failure | None]
Watch = Callable[[Loop, int], bool]


def early_turns(loop: Loop, turn: int) -> bool:
    """Each visit copies the whole state, so leave it to the solver to point to any later turn."""
    return turn < 1000


class TooSlow(Exception):
    """A real run took too long to say anything about."""


class Tester:
    def __init__(self, contract: Contract, limits: Limits) -> None:
        self.contract, self.limits = contract, limits
        self.whiles = [
            loop for loop in loops_of(contract.function) if isinstance(loop.node, ast.While)
        ]
        # Hooks make a run slow, so use them only to stop a `while` or to see the last variables.
        code = contract.function.__code__
        arrays = {name for name, shape in contract.shapes.items() if shape.container}
        wanted = {source for claim in contract.ensures for source in claim.sources().values()}
        self.hooked = bool(self.whiles or {*code.co_varnames, *code.co_cellvars} - arrays & wanted)
        self.counts_back = False  # whether `ensures` has been true only by a negative index
        self.stops = False  # whether that has been proved, however long a run may take
        # For each `while` loop, the measures that no run has ruled out.
        self.measures = {loop: list(claims) for loop, claims in contract.measures.items()}

    def guarded(self, action: Callable[..., Any], *args: Any) -> Any:
        """Call something that calls the user's clauses, which might never finish."""
        outcome = self.limits.call(action, *args)
        if outcome.error is not None:
            raise outcome.error if isinstance(outcome.error, Exception) else TooSlow
        return outcome.value

    def starting(self, args: Arguments) -> dict[str, Any]:
        given = defaults(self.contract.function) | dict(
            zip(self.contract.shapes, args, strict=True)
        )
        return given | {f"old_{name}": value for name, value in given.items()}

    def allowed(self, args: Arguments) -> bool:
        shapes = zip(self.contract.shapes.values(), args, strict=True)
        if any(shape.least and min(np.shape(arg)) < shape.least for shape, arg in shapes):
            return False
        return all(self.guarded(holds, c, self.starting(args)) for c in self.contract.requires)

    def trials(self, most: int) -> list[Arguments]:
        """List allowed inputs: the smallest, and then an even spread of the rest."""
        found = filter(self.allowed, self.contract.trials())
        first = list(islice(found, most // 2))
        rest = list(found)
        return first + rest[:: -(len(rest) // len(first) + 1)][::-1] if first else []

    def go(self, run: Run) -> BaseException | None:
        run.patience = min(2 * max(self.contract.constants, default=0), 200_000)
        error = self.limits.call(run.go).error
        if isinstance(error, OutOfTime):
            raise TooSlow
        return error

    def wrong_result(self, args: Arguments) -> Failure | None:
        """Run the function as it is, and see if it raises or breaks `ensures`."""
        run = Run(
            self.contract.function,
            args,
            self.whiles,
            watched=lambda *_: False,
            wraps=True,
            hooked=self.hooked,
        )
        error = self.go(run)
        return self.guarded(self.ending, run, error, None)  # type: ignore[no-any-return]

    def ending(self, run: Run, error: BaseException | None, before: Visit | None) -> Failure | None:
        args = tuple(run.args)
        if isinstance(error, Endless):
            # On large numbers, a loop may have good reason to be long.
            small = all(abs(int(n)) < 10 for arg in args for n in np.ravel(np.array(arg, object)))
            endless = Failure("ends", args, error.loop, before, error=error)
            return endless if small and not self.stops else None
        if error is not None:
            return Failure("safe", args, before=before, error=error)
        state = run.final | self.contract.ghosts(self.starting(args))
        doubted = self.broken(self.contract.ensures, state)
        if broken := [pair for pair in doubted if not true_in_python(pair[0], state, {})]:
            return Failure("exit", args, before=before, final=run.final, broken=broken)
        self.counts_back |= bool(doubted)
        return None

    def broken(self, claims: Iterable[Claim], state: State) -> list[Any]:
        return [(claim, found) for claim in claims if (found := breach(claim, state))]

    def first_fault(self, args: Arguments, watched: Watch = early_turns) -> Failure | None:
        """Follow a real run, head by head, to the first thing that goes wrong."""
        run = Run(
            self.contract.function, args, {*self.contract.invariants, *self.whiles}, watched=watched
        )
        error = self.go(run)
        return self.guarded(self.judge, run, error, 0)  # type: ignore[no-any-return]

    def replay(self, args: Arguments, jumps: list[Jump]) -> Failure | None:
        """Put the real function into a state that the invariant allows, and take one step."""
        run = Run(self.contract.function, args, self.contract.invariants, list(jumps))
        error = self.go(run)
        if run.jumps or len(run.visits) < len(jumps):
            return None
        failure: Failure | None = self.guarded(self.judge, run, error, len(jumps))
        if failure and failure.after in run.visits[: len(jumps)]:
            return None  # the invariant does not allow it after all
        return failure

    def judge(self, run: Run, error: BaseException | None, jumps: int) -> Failure | None:
        """Find the first head that breaks a clause or a measure, or else see how the run ended."""
        args, before, serial = tuple(run.args), None, 0
        ghosts, latest = self.contract.ghosts(self.starting(args)), dict[Loop, Visit]()
        for visit in run.visits[:200] if isinstance(error, Endless) else run.visits:
            loop, again = visit.loop, visit.turn > 0
            before, serial = before if serial + 1 == visit.serial else None, visit.serial
            if loop not in self.contract.invariants:
                continue  # a `while` that is watched only in case it never stops
            claims = self.contract.invariants[loop]
            claims = [c for c in claims if not c.guessed and (c.at_exit or not visit.last)]
            if broken := self.broken(claims, visit.state | ghosts):
                return Failure(
                    "step" if again else "start", args, loop, before, visit, broken=broken
                )
            if again and not visit.last and loop in latest and latest[loop].turn + 1 == visit.turn:
                if stuck := self.no_progress(args, latest[loop], visit, real=not jumps):
                    return stuck
            latest[loop] = before = visit
        if isinstance(error, Arrived):
            return None
        is_last_head = serial == run.arrivals
        return self.ending(
            run, error, before if is_last_head or isinstance(error, Endless) else None
        )

    def no_progress(
        self, args: Arguments, before: Visit, after: Visit, real: bool
    ) -> Failure | None:
        """A measure that was only guessed is dropped if a real run shows that it does not fall."""
        measures = self.measures.get(after.loop, [])
        for claim in measures[:] if real else measures[:1]:
            values: list[Any] = [None, None]
            with suppress(Exception):
                values = [int(value_of(claim, visit.state)) for visit in (before, after)]
            if None in values or not (values[0] >= 0 and values[1] < values[0]):
                if not (real and claim.guessed):
                    measure = claim, values[0], values[1]
                    return Failure("ends", args, after.loop, before, after, measure=measure)
                measures.remove(claim)
        return None

    def smallest(self, test: Test, trials: Sequence[Arguments]) -> Failure | None:
        """Find the simplest input that fails a test. An empty list shows little, so avoid one."""
        failure = self.simplified(test, trials)
        if not failure or _shortest(failure.args) > 0:
            return failure

        def alike(args: Arguments) -> Failure | None:
            other = test(args) if _shortest(args) > 1 else None
            return other if other and other.kind == failure.kind else None

        return self.simplified(alike, trials) or failure

    def simplified(self, test: Test, trials: Sequence[Arguments]) -> Failure | None:
        failure = simpler = next(filter(None, map(test, trials)), None)
        while simpler and sum(map(np.size, simpler.args)) <= 40:
            failure, allowed = simpler, filter(self.allowed, shrink.smaller(simpler.args))
            simpler = next(filter(None, map(test, allowed)), None)
        return failure


def _shortest(args: Arguments) -> int:
    return min((side for arg in args for side in np.shape(arg)), default=2)
