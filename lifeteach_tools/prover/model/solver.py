"""Putting questions to z3: with a limit on its effort, interruptibly, and for the least answer."""

import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import z3

from lifeteach_tools.prover.model.goals import Undecided as Undecided
from lifeteach_tools.prover.model.terms import Cond, Term, ite, lift
from lifeteach_tools.running.limits import Budget

# Effort is counted in the solver's own steps, so a busy machine changes no answer.
QUICK, THOROUGH = 300_000, 6_000_000

# Python may free a term on one thread while the solver is at work on another.
z3.Z3_enable_concurrent_dec_ref(z3.main_ctx().ref())


@contextmanager
def fresh_context() -> Iterator[None]:
    """Raise an interrupt again if z3's wrapper swallows it, as it does while freeing a term."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return

    def hear(*args: Any) -> None:
        Solver.interrupted = True
        usual(*args)

    signal.signal(signal.SIGINT, hear)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if Solver.interrupted:
            Solver.interrupted = False
            raise KeyboardInterrupt from None


def keep_time(budget: Budget) -> None:
    if Solver.interrupted:
        raise KeyboardInterrupt
    if budget.spent():
        raise Undecided("The solver did not find an answer in the time allowed.")


class Solver:
    """`matching` uses a "for all" only at the entries that are spoken of. That is quick, and
    enough for most proofs, but it can never be sure of a counterexample."""

    interrupted = False

    def __init__(
        self, facts: Iterable[Cond], budget: Budget, effort: int = 0, matching: bool = False
    ) -> None:
        self.budget, self.solver = budget, z3.SimpleSolver()
        self.solver.set(
            ctrl_c=False, rlimit=effort, mbqi=not matching, pull_nested_quantifiers=True
        )
        if matching:
            self.solver.set(
                "qi.eager_threshold", 4.0, "qi.lazy_threshold", 4.0, "auto_config", False
            )
        self.add(*facts)

    def add(self, *facts: Cond) -> None:
        for fact in facts:
            z3.Z3_solver_assert(self.solver.ctx.ref(), self.solver.solver, lift(fact).as_ast())

    def check(self, *conditions: Cond) -> Any:
        """Return z3.sat, z3.unsat or z3.unknown. After z3.sat, `value` reads the example."""
        self.solver.push()
        try:
            self.add(*conditions)
            if (answer := self._wait()) == z3.sat:
                self.model = self.solver.model()
            return answer
        finally:
            self.solver.pop()

    def _wait(self) -> Any:
        # The solver gets a thread of its own, so that this one can hear an interrupt.
        answers, done = [z3.unknown], threading.Event()

        def solve() -> None:
            try:
                answers.append(self.solver.check())
            finally:
                done.set()

        keep_time(self.budget)
        try:
            threading.Thread(target=solve, daemon=True).start()
            while not done.wait(0.05):
                keep_time(self.budget)
        finally:
            while not done.is_set():
                self.solver.interrupt()
                done.wait(0.01)
        return answers[-1]

    def possible(self, *conditions: Cond) -> bool:
        return bool(self.check(*conditions) != z3.unsat)

    def value(self, term: Term) -> int:
        return int(self.model.eval(lift(term), model_completion=True).as_long())

    def pin(self, term: Term) -> int:
        """Fix a term that is not negative at the least that it can be, whatever the solver.

        `check` must have found an example first.
        """
        low, high = 0, self.value(term)
        while low < high:
            middle = min(2 * low, (low + high) // 2)
            if self.check(term <= middle) == z3.sat:
                high = self.value(term)
            else:
                low = middle + 1
        self.add(term == high)
        return high

    def pin_flag(self, condition: Cond, usual: bool) -> bool:
        return usual != bool(self.pin(ite(condition, int(not usual), int(usual))))

    def pin_near(self, term: Term, usual: int) -> int:
        distance = self.pin(ite(term > usual, 2 * (term - usual) - 1, 2 * (usual - term)))
        return usual + (distance + 1) // 2 if distance % 2 else usual - distance // 2

    def least_possible(self, term: Term, most: int) -> int | None:
        """Fix a term at the least that cannot be ruled out, unless that is more than `most`."""
        if not self.possible(term <= most):
            return None
        low, high = 0, most
        while low < high:
            middle = min(2 * low, (low + high) // 2)
            low, high = (low, middle) if self.possible(term <= middle) else (middle + 1, high)
        self.add(term == low)
        return low
