"""Working out what to try next. Each hint is a field or a piece of code: advice.py words it."""

import ast
from collections.abc import Iterable, Iterator
from itertools import combinations

from lifeteach_tools.prover.clauses import Variables, as_lambda, holds, title, truth
from lifeteach_tools.prover.contract import Contract, nodes_of
from lifeteach_tools.prover.measures import guessed_claim
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.refuting.failure import Failure, Weakness
from lifeteach_tools.prover.refuting.pitfalls import asked_for
from lifeteach_tools.prover.refuting.reasons import Truth
from lifeteach_tools.prover.refuting.runs import Jump, Run, Visit
from lifeteach_tools.prover.refuting.testing import Test, Tester
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in, define, names_in, parameters, surroundings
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
    indices = [name for name in _indices(loop) if type(before.state.get(name)) is int]
    usual, left_early = _as_far_as(before, real, indices)
    carried = {
        name: jump.loop  # of nested loops that both change it, the inner one
        for jump in jumps
        for name in jump.values
        if name in before.state and not jump.loop.starts_afresh(name) and name != jump.loop.counter
    }
    odd = {n: by for n, by in carried.items() if n in usual and not same(before.state[n], usual[n])}

    # A bound, an outer loop's clause or a promise may be just what rules this state out.
    invariants = tester.contract.invariants
    bounds = {each: _true_bounds(each, tester) for each in invariants}
    outer = invariants.get(loop.parent, ()) if loop.parent else ()
    candidates = [*bounds[loop], *outer, *tester.contract.ensures]
    broken = (claim for claim in candidates if truth(claim, before.state) is Truth.FALSE)
    missing = next((claim for claim in broken if _always_held(claim, loop, tester)), None)
    if missing in bounds[loop]:
        bounds[loop].remove(missing)

    asked = asked_for(invariants[loop])
    return Weakness(
        usual=usual,
        odd=odd,
        missing=missing,
        bounds={each: _unstated(bounds[each], invariants[each]) for each in invariants},
        left_early=left_early,
        unmentioned=[name for name in carried if carried[name] == loop and name not in asked],
        index=loop.counter or next(iter(indices), None),
        unreachable=not real.error and len(real.visits) == real.arrivals,
    )


def _as_far_as(before: Visit, real: Run, indices: list[str]) -> tuple[Variables, bool]:
    """Return a real run's state when it has got as far as this, and whether it left before that.

    The state is empty if there is none. The solver cannot know how many turns a `while` loop has
    taken, so there we go by all of its indices, or failing that by the first.
    """
    loop = before.loop
    outer_turns = [n for n in before.state if n.startswith("turn_") and n != f"turn_{loop.number}"]
    visits = [v for v in real.visits if v.loop == loop and _agree(v, before, outer_turns)]
    progress = indices if isinstance(loop.node, ast.While) else ["turn"]
    if not visits or not progress:
        return {}, False
    for names in (progress, progress[:1]):
        for visit in visits:
            if _agree(visit, before, names):
                return visit.state, False
    reached = [visit.state.get(progress[0], 0) for visit in visits]
    beyond = not min(reached) <= before.state[progress[0]] <= max(reached)
    searches = isinstance(getattr(loop.node, "test", None), ast.BoolOp)  # k < n and a[k] != 0
    return {}, beyond and not real.error and (searches or not visits[-1].last)


def _agree(one: Visit, other: Visit, names: list[str]) -> bool:
    return all(same(one.state.get(name), other.state.get(name)) for name in names)


def _indices(loop: Loop) -> list[str]:
    """Name the variables that a loop changes, and that it tests at its head or indexes with."""
    parts = [node.slice for node in ast.walk(loop.node) if isinstance(node, ast.Subscript)]
    if isinstance(loop.node, ast.While):
        parts.append(loop.node.test)
    names = names_in(parts, ast.Load) & assigned_in(loop.node.body)
    return sorted(name for name in names if not loop.starts_afresh(name))


def _always_held(claim: Claim, loop: Loop, tester: Tester) -> bool:
    """Say whether a clause was true at this loop's head in every test that reached it."""
    states = [visit.state for visit in tester.visits if visit.loop == loop]
    return bool(states) and all(holds(claim, state) for state in states)


def _true_bounds(loop: Loop, tester: Tester) -> list[Claim]:
    """List the usual bounds on a loop's indices, each in the strongest form that always held."""
    found = {}
    for forms in _usual_bounds(loop):
        for form in forms:
            claim = guessed_claim(loop, form)
            if _always_held(claim, loop, tester):
                found[form] = claim
                break
    return list(found.values())


def _unstated(bounds: list[Claim], clauses: Iterable[Claim]) -> list[str]:
    """Write out the bounds that no clause gives. `n >= k >= 0` gives `0 <= k` and `k <= n`."""
    stated = _orderings(clauses)
    return [title(bound.clause) for bound in bounds if not _orderings([bound]) <= stated]


def _orderings(claims: Iterable[Claim]) -> set[tuple[str, str]]:
    """Find each pair of things that some clauses put in order, with the smaller first."""
    pairs: set[tuple[str, str]] = set()
    for node in nodes_of(*(claim.clause for claim in claims)):
        if isinstance(node, ast.Compare):
            sides = [ast.unparse(side) for side in (node.left, *node.comparators)]
            if isinstance(node.ops[0], ast.Gt | ast.GtE):
                sides.reverse()
            pairs.update(combinations(sides, 2))
    return pairs


def _usual_bounds(loop: Loop) -> Iterator[list[str]]:
    """Yield each bound that is often left out of an invariant, in its forms from strong to weak."""
    indices = _indices(loop)
    for name in indices:
        yield [f"{least} <= {name}" for least in (2, 1, 0, -1)]
        for each in (loop, loop.parent):
            if each and each.counter:
                yield [f"{name} <= {each.counter}"]
    for node in ast.walk(loop.node.test) if isinstance(loop.node, ast.While) else ():
        match node:
            case ast.Compare(low, [ast.Lt() | ast.LtE() | ast.NotEq()], [high]) | ast.Compare(
                high, [ast.Gt() | ast.GtE()], [low]
            ):
                if ast.unparse(low) != "0":  # which the lower bounds above have covered
                    bound = f"{ast.unparse(low)} <= {ast.unparse(high)}"
                    yield [bound, f"{bound} + 1"]
    for node in ast.walk(loop.node):
        match node:
            case ast.Subscript(ast.Name(array)):
                for name in indices:
                    yield [f"{name} < len({array})", f"{name} <= len({array})"]


def only_at_exit(fault: Failure, tester: Tester) -> bool:
    """Say whether a false invariant is true at every head but the last, as `k < n` would be."""

    def fails_earlier(args: Arguments) -> Failure | None:
        other = tester.first_fault(args)
        return other if other and other.after and not other.after.last else None

    if not fault.after or not fault.after.last:
        return False
    return not tester.first(fails_earlier, tester.trials(40))


def requirement(wrong: Failure, test: Test, tester: Tester) -> str | None:
    """Find a condition for `requires` that rules out this input, and any other that fails."""
    contract = tester.contract
    accepted = _accepted_by(wrong.refusal, contract)
    for condition in [accepted] if accepted else _usual_requirements(contract):
        text = as_lambda(condition, parameters(contract.function))
        clause = define(f"clause = {text}", "clause", surroundings(contract.function))
        if not holds(clause, tester.starting(wrong.args)):
            trials = [args for args in tester.trials() if holds(clause, tester.starting(args))]
            if trials and (accepted or not tester.first(test, trials)):
                return text
    return None


def _accepted_by(guard: ast.stmt | None, contract: Contract) -> str | None:
    """Write the condition under which a guard lets its input through."""
    match guard:
        case ast.Assert(asserted):
            return _spelt_out(asserted, True, contract)
        case ast.If(refused):
            return _spelt_out(refused, False, contract)
        case ast.For(target, source, [inner]):
            loop = f"for {ast.unparse(target)} in {ast.unparse(source)}"
            return f"all({_accepted_by(inner, contract)} {loop})"
    return None


def _usual_requirements(contract: Contract) -> list[str]:
    """List the conditions that beginners most often leave out of `requires`, likeliest first."""
    lists = [name for name, shape in contract.shapes.items() if shape.container]
    strings = [name for name in lists if name not in contract.lists]
    numbers = contract.integers
    usual = [f"len({name}) > 0" for name in lists]
    usual += [f"{name} {bound}" for bound in (">= 0", "> 0") for name in numbers]
    if len(numbers) > 1:
        usual.append(" and ".join(f"{name} >= 0" for name in numbers))
    if len(lists) == 2:
        usual += [f"len({name}) == 1" for name in reversed(strings)]  # a letter to look for
        usual.append(f"len({lists[0]}) == len({lists[1]})")
    for name in lists:
        usual += [f"0 <= {n} {below} len({name})" for n in numbers for below in ("<=", "<")]
        if contract.shapes[name].dimensions == 2:
            usual.append(f"len({name}) > 0 and len({name}[0]) > 0")
            usual.append(f"len({name}) > 0 and len({name}[0]) == len({name})")
    return usual


def _spelt_out(test: ast.expr, true: bool, contract: Contract) -> str:
    """Say that a test is true, or else false, as a person would: `n >= 0` for `n < 0` false."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return _spelt_out(operand, not true, contract)
        case ast.BoolOp(operator, parts) if isinstance(operator, ast.And) == true:
            return " and ".join(_spelt_out(part, true, contract) for part in parts)
        case ast.Name(name) if true and name in contract.shapes:  # a clause must give a boolean
            return f"len({name}) > 0" if contract.shapes[name].container else f"{name} != 0"
        case ast.Compare(left, [operator], right) if not true and type(operator) in OPPOSITES:
            return ast.unparse(ast.Compare(left, [OPPOSITES[type(operator)]()], right))
    if not true:
        return ast.unparse(ast.UnaryOp(ast.Not(), test))
    return f"({ast.unparse(test)})" if isinstance(test, ast.BoolOp) else ast.unparse(test)
