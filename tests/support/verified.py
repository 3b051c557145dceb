"""The prover's own decision, without the real runs that back it up or explain it."""

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.solver import QUICK, fresh_context
from lifeteach_tools.prover.model.specification import Claim, Shape, Specification
from lifeteach_tools.prover.model.verification import Verification
from lifeteach_tools.running.limits import Budget
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.running.source import parameters


def specification(function, invariants=(), *, ensures=(), requires=(), example):
    """`invariants` has a list of clauses for each of the first few loops."""
    pairs = zip(parameters(function), example, strict=True)
    loops = zip(loops_of(function), invariants, strict=False)
    return Specification(
        function,
        {name: Shape.of(name, value) for name, value in pairs},
        {loop: list(map(Claim, clauses)) for loop, clauses in loops},
        list(map(Claim, ensures)),
        list(map(Claim, requires)),
    )


def open_goals(specification, effort=QUICK):
    with fresh_context():
        verification = Verification(specification, Budget(60))
        verification.try_harder(effort)
        return verification.open


def is_proved(specification, effort=QUICK):
    try:
        return not open_goals(specification, effort)
    except Unsupported:
        return False
