"""Working out what to try next. Each hint is a field or a piece of code: advice.py words it."""

import ast
from collections.abc import Iterator
from itertools import chain

from lifeteach_tools.prover.clauses import holds, needs, truth
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.measures import guessed_claim
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.refuting.failure import Failure, Weakness
from lifeteach_tools.prover.refuting.reasons import Truth
from lifeteach_tools.prover.refuting.runs import Jump, Run, Visit
from lifeteach_tools.prover.refuting.testing import Test, Tester
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in, define, names_in
from lifeteach_tools.running.values import Arguments

OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}


def weakness(before: Visit, jumps: list[Jump], real: Run, tester: Tester) -> Weakness:
    """Compare a state that the invariant allows with a real run on the same input."""
    loop = before.loop
    outer_turns = [n for n in before.state if n.startswith("turn_") and n != f"turn_{loop.number}"]
    visits = [v for v in real.visits if v.loop == loop and _agree(v, before, outer_turns)]
    # The solver cannot know how many turns a `while` loop has taken, so go by its indices.
    indices = [name for name in _indices(loop) if type(before.state.get(name)) is int]
    clock = indices if isinstance(loop.node, ast.While) else ["turn"]
    alike = (v for names in (clock, clock[:1]) for v in visits if _agree(v, before, names))
    usual = next((visit.state for visit in alike if clock), None)
    left_early = False
    if visits and clock and not usual and not real.error:
        reached = [visit.state.get(clock[0], 0) for visit in visits]
        beyond = not min(reached) <= before.state[clock[0]] <= max(reached)
        searches = isinstance(getattr(loop.node, "test", None), ast.BoolOp)  # k < n and a[k] != 0
        left_early = beyond and (searches or not visits[-1].last)
    carried = {
        name: jump.loop  # of nested loops that both change it, the inner one
        for jump in jumps
        for name in jump.values
        if name in before.state and not jump.loop.starts_afresh(name) and name != jump.loop.counter
    }
    asked = {name for claim in tester.contract.invariants[loop] for name in needs(claim.clause)}
    return Weakness(
        usual=usual,
        odd={
            name: changer
            for name, changer in carried.items()
            if usual and name in usual and not same(before.state[name], usual[name])
        },
        missing=_missing_clause(before, tester),
        left_early=left_early,
        unmentioned=[name for name in carried if carried[name] == loop and name not in asked],
        indices=indices,
        unreachable=not real.error and len(real.visits) == real.arrivals,
    )


def _agree(one: Visit, other: Visit, names: list[str]) -> bool:
    return all(same(one.state.get(name), other.state.get(name)) for name in names)


def _indices(loop: Loop) -> list[str]:
    """Name the variables that a loop changes, and that it tests at its head or indexes with."""
    parts = [node.slice for node in ast.walk(loop.node) if isinstance(node, ast.Subscript)]
    if isinstance(loop.node, ast.While):
        parts.append(loop.node.test)
    names = names_in(parts, ast.Load) & assigned_in(loop.node.body)
    return sorted(name for name in names if not loop.starts_afresh(name))


def _missing_clause(before: Visit, tester: Tester) -> Claim | None:
    """Find a clause that rules this state out, and that was true of every real one.

    It may be a bound, or one that the user has written for an outer loop or for `ensures`.
    """
    loop = before.loop
    contract = tester.contract
    states = [visit.state for visit in tester.visits if visit.loop == loop]
    outer = contract.invariants.get(loop.parent, ()) if loop.parent else ()
    bounds = (guessed_claim(loop, bound) for bound in _bounds(loop))
    for claim in chain(bounds, outer, contract.ensures):
        if states and truth(claim, before.state) is Truth.FALSE:
            if all(holds(claim, state) for state in states):
                return claim
    return None


def _bounds(loop: Loop) -> Iterator[str]:
    """Yield the bounds that are often left out of an invariant, the likeliest first."""
    indices = _indices(loop)
    for name in indices:
        yield from (f"0 <= {name}", f"-1 <= {name}")
        if loop.counter:
            yield f"{name} <= {loop.counter}"
    for node in ast.walk(loop.node.test) if isinstance(loop.node, ast.While) else ():
        match node:
            case ast.Compare(low, [ast.Lt() | ast.LtE() | ast.NotEq()], [high]) | ast.Compare(
                high, [ast.Gt() | ast.GtE()], [low]
            ):
                bound = f"{ast.unparse(low)} <= {ast.unparse(high)}"
                yield from (bound, f"{bound} + 1")
    for node in ast.walk(loop.node):
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
            for name in indices:
                yield from (f"{name} < len({node.value.id})", f"{name} <= len({node.value.id})")


def only_at_exit(fault: Failure, tester: Tester) -> bool:
    """Say whether a false invariant is true at every head but the last, as `k < n` would be."""

    def fails_earlier(args: Arguments) -> Failure | None:
        other = tester.first_fault(args)
        return other if other and other.after and not other.after.last else None

    return bool(fault.after and fault.after.last) and not tester.first(
        fails_earlier, tester.trials(40)
    )


def requirement(wrong: Failure, test: Test, tester: Tester) -> str | None:
    """Find a condition for `requires` that rules out this input, and any other that fails."""
    match wrong.refusal:
        case ast.Assert(asserted):
            return _as_lambda(asserted, tester.contract)
        case ast.If(refused):
            return _as_lambda(_negated(refused), tester.contract)
    for condition in _usual_requirements(tester.contract):
        text = _as_lambda(ast.parse(condition), tester.contract)
        clause = define(f"clause = {text}", "clause", {})
        if not holds(clause, tester.starting(wrong.args)):
            trials = [args for args in tester.trials() if holds(clause, tester.starting(args))]
            if trials and not tester.first(test, trials):
                return text
    return None


def _usual_requirements(contract: Contract) -> Iterator[str]:
    lists = [name for name, shape in contract.shapes.items() if shape.container and not shape.least]
    numbers = [
        n for n, shape in contract.shapes.items() if shape.kind is int and not shape.container
    ]
    yield from (f"len({name}) > 0" for name in lists)
    yield from (f"{name} {bound}" for bound in (">= 0", "> 0") for name in numbers)
    if len(numbers) > 1:
        yield " and ".join(f"{name} >= 0" for name in numbers)
    if len(lists) == 2:
        yield f"len({lists[0]}) == len({lists[1]})"


def _as_lambda(condition: ast.AST, contract: Contract) -> str:
    used = names_in([condition], ast.Load)
    return f"lambda {', '.join(n for n in contract.shapes if n in used)}: {ast.unparse(condition)}"


def _negated(test: ast.expr) -> ast.expr:
    """Return the opposite of a test as a person would write it: `n >= 0` for `n < 0`."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.BoolOp(ast.Or(), parts):
            return ast.BoolOp(ast.And(), list(map(_negated, parts)))
        case ast.Compare(left, [operator], right) if type(operator) in OPPOSITES:
            return ast.Compare(left, [OPPOSITES[type(operator)]()], right)
    return ast.UnaryOp(ast.Not(), test)
