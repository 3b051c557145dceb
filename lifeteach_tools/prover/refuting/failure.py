"""What went wrong in a real run. This is all data: wording.py turns it into sentences."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from lifeteach_tools.prover.clauses import Variables
from lifeteach_tools.prover.model.goals import Kind
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.refuting.reasons import Breach, Truth
from lifeteach_tools.prover.refuting.runs import Visit
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.values import Arguments


class BrokenClause(NamedTuple):
    claim: Claim
    breach: Breach


class StuckMeasure(NamedTuple):
    """A measure that did not go down in one turn. A value is None if it cannot be worked out."""

    claim: Claim
    before: int | None
    after: int | None


@dataclass
class Weakness:
    """How a state that the invariant allows differs from what real runs hold."""

    usual: Variables  # a real run's state at the same point. It is empty if none gets that far.
    odd: dict[str, Loop]  # the variables that differ from it, and the loop that must explain each
    missing: Claim | None  # such as `0 <= k`: true at this head in every test, but false here
    bounds: dict[Loop, list[str]]  # other bounds that held in every test, but are in no clause
    left_early: bool  # whether a real run has returned, or broken out, before this point
    unmentioned: list[str]  # variables that the loop carries, and that no clause asks for
    index: str | None  # the variable that says how far the loop has got
    unreachable: bool  # False if the real run was too long to follow, and so may get here


@dataclass
class Failure:
    """Something that the real code was seen to do."""

    kind: Kind
    args: Arguments
    loop: Loop | None = None
    before: Visit | None = None  # the last loop head before it went wrong
    after: Visit | None = None  # the head at which it had gone wrong
    final: Variables | None = None  # or else the state at the end
    broken: list[BrokenClause] = field(default_factory=list)
    error: BaseException | None = None
    refusal: ast.stmt | None = None  # the guard or `raise` by which the function refused its input
    measure: StuckMeasure | None = None
    weakness: Weakness | None = None  # only when the run began from a state of the solver's
    requirement: str | None = None  # such as "n >= 0": with that required, every test passes
    only_at_exit: bool = False  # whether the invariant was false only at the loop's last head

    @property
    def lacks_result(self) -> bool:
        """Say whether the function returned None, and a broken clause asks for `result`."""
        asked = any("result" in clause.claim.sources() for clause in self.broken)
        return self.final is not None and self.final["result"] is None and asked

    @property
    def blames_contract(self) -> bool:
        """Say whether the function refused its input, or `ensures` gave no true-or-false answer."""
        unanswered = self.kind is Kind.EXIT and self.broken[0].breach.truth is not Truth.FALSE
        return unanswered or self.refusal is not None

    @property
    def states(self) -> dict[str, Variables]:
        """Return the states to show, by their headings."""
        states: dict[str, Variables] = {}
        if self.before:
            states["Before"] = self.before.state
        if self.after:
            states["After" if self.before or self.after.turn else "At the start"] = self.after.state
        elif self.final is not None:
            states["After"] = self.final
        return states
