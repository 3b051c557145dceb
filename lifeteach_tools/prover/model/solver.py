"""Putting questions to z3: with a limit on its effort, interruptibly, and repeatably."""

import gc
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import FrameType

import z3

from lifeteach_tools.prover.model.goals import Undecided
from lifeteach_tools.prover.model.symbolic.terms import WORKSPACE, Formula, Workspace, context, lift
from lifeteach_tools.running.limits import Budget
from lifeteach_tools.running.watchdog import HAS_THREADS

# Effort is counted in the solver's own steps, so a busy machine changes no answer.
QUICK = 300_000
THOROUGH = 6_000_000
WITH_DIVISION = 1_000_000  # such steps are slow, and this limit should come before the clock's


@contextmanager
def fresh_context() -> Iterator[None]:
    """Make the proof inside this `with` independent of everything that ran before it.

    z3's search depends on the order in which it has numbered its terms, and it reuses the numbers
    of those that are freed. So each proof has a context of its own, and Python's collector of
    cycles, which frees terms at no fixed moment, waits until the end.
    """
    workspace = Workspace()

    def hear(usual: Callable[..., object], number: int, frame: FrameType | None) -> None:
        workspace.interrupted = True
        usual(number, frame)

    with ExitStack() as stack:
        stack.callback(WORKSPACE.reset, WORKSPACE.set(workspace))
        if was_collecting := gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        # z3's wrapper swallows an interrupt that comes while it frees a term, so make a note of it.
        usual = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is threading.main_thread() and callable(usual):
            stack.callback(signal.signal, signal.SIGINT, usual)
            signal.signal(signal.SIGINT, partial(hear, usual))
        try:
            yield
        finally:
            if was_collecting:
                gc.collect(0)  # which is all that was made meanwhile
            if workspace.interrupted:
                raise KeyboardInterrupt from None


def keep_time(budget: Budget) -> None:
    """Raise if the user has interrupted, or if time has run out."""
    if WORKSPACE.get().interrupted:
        raise KeyboardInterrupt
    if budget.spent():
        raise Undecided("The solver did not find an answer in the time allowed.")


class Solver:
    """Some facts, to ask questions about.

    With `matching`, a "for all" is used only at the entries that are spoken of (z3 calls this
    E-matching). That is quick, and enough for most proofs, but can never confirm a counterexample.
    """

    def __init__(
        self,
        facts: Iterable[Formula],
        budget: Budget,
        effort: int = THOROUGH,
        matching: bool = False,
    ) -> None:
        self.budget = budget
        self.solver = z3.SimpleSolver(context())
        self.solver.set(
            ctrl_c=False, rlimit=effort, mbqi=not matching, pull_nested_quantifiers=True
        )
        if matching:
            self.solver.set(
                "qi.eager_threshold", 4.0, "qi.lazy_threshold", 4.0, "auto_config", False
            )
        self.add(*facts)

    def add(self, *facts: Formula) -> None:
        for fact in facts:
            z3.Z3_solver_assert(self.solver.ctx.ref(), self.solver.solver, lift(fact).as_ast())

    def possible(self, *conditions: Formula) -> bool:
        """Return False only if the facts are proved to rule these out."""
        return bool(self._check(conditions) != z3.unsat)

    def finds_example(self, *conditions: Formula) -> bool:
        """Return True only if it finds values that meet these and the facts. `model` has them."""
        return bool(self._check(conditions) == z3.sat)

    def _check(self, conditions: Iterable[Formula]) -> z3.CheckSatResult:
        """Ask whether the facts and these conditions can all be true, and keep only the facts."""
        keep_time(self.budget)
        self.solver.push()
        try:
            self.add(*conditions)
            # With no threads, as in a browser, only the limit on effort can stop it.
            answer = self._check_on_a_thread() if HAS_THREADS else self.solver.check()
            if answer == z3.sat:
                self.model = self.solver.model()
            return answer
        finally:
            self.solver.pop()

    def _check_on_a_thread(self) -> z3.CheckSatResult:
        """Leave this thread free to hear an interrupt, and to see that time has run out."""
        answers = [z3.unknown]
        done = threading.Event()

        def solve() -> None:
            try:
                answers.append(self.solver.check())
            finally:
                done.set()

        try:
            threading.Thread(target=solve, daemon=True).start()
            while not done.wait(0.05):
                keep_time(self.budget)
        finally:
            while not done.is_set():
                self.solver.interrupt()
                done.wait(0.01)
        return answers[-1]
