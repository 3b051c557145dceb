"""The ways in which a contract may not say what its author meant. Each is found in the syntax."""

import ast
import builtins
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lifeteach_tools.prover.clauses import Clause, needs
from lifeteach_tools.prover.contract import Contract, nodes_of, statements_of, with_olds
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.refuting.failure import BrokenClause, Failure
from lifeteach_tools.running.source import (
    Place,
    assigned_in,
    defaults,
    definition,
    family,
    names_in,
    parameters,
    place_of,
    raised_at,
)


def asked_for(claims: Iterable[Claim]) -> set[str]:
    """Name everything that some clauses ask for."""
    return {name for claim in claims for name in needs(claim.clause)}


def reassigned(contract: Contract) -> list[str]:
    """Name the parameters that the function assigns to, and that `ensures` asks for."""
    names = assigned_in(statements_of(contract.function)) & asked_for(contract.ensures) - {"result"}
    return [name for name in parameters(contract.function) if name in names]


def used_up(contract: Contract) -> list[str]:
    """Name the lists that `ensures` ties to the result, although the function pops entries off."""
    promised = asked_for(contract.ensures)
    methods = {ast.unparse(node) for node in contract.nodes if isinstance(node, ast.Attribute)}
    return [
        name
        for name in contract.lists
        if f"{name}.pop" in methods and {name, "result"} <= promised
        if f"old_{name}" not in promised
    ]


def meant_as_passed(contract: Contract) -> list[str]:
    """Name the parameters for which `ensures` may have meant the value that was passed in."""
    return [n for n in reassigned(contract) if n not in contract.lists] + used_up(contract)


def as_passed(contract: Contract) -> Contract | None:
    """Return the contract with `old_b` for each `b` that `ensures` may have meant as it was passed.

    A clause that asks for both `b` and `old_b` plainly knows the difference, and is left alone. So
    is one such as `b == 0`, which asks for no result or list, and so must be about the end.
    """
    names = meant_as_passed(contract)
    outcomes = {"result", *contract.lists}.difference(names)
    ensures = []
    for claim in contract.ensures:
        asked = needs(claim.clause)
        olds = {n: f"old_{n}" for n in names if n in asked and f"old_{n}" not in asked}
        changes = olds and outcomes.intersection(asked)
        ensures.append(replace(claim, names=olds) if changes else claim)
    return replace(contract, ensures=ensures) if ensures != list(contract.ensures) else None


def clashing_parameter(contract: Contract) -> str | None:
    """Name a parameter that a clause asks for, although in a clause its name means another thing.

    A parameter called `result` is let through if the function returns something, as the clause
    may well mean that.
    """
    names = parameters(contract.function)
    returns = any(isinstance(node, ast.Return) and node.value for node in contract.nodes)
    if promises_result_parameter(contract) and not returns:
        return "result"
    asked = asked_for(contract.claims)
    return next((f"old_{n}" for n in names if f"old_{n}" in asked.intersection(names)), None)


def promises_result_parameter(contract: Contract) -> bool:
    return "result" in asked_for(contract.ensures).intersection(parameters(contract.function))


def left_out(contract: Contract) -> dict[str, object]:
    """Return the parameters that `example` leaves out, each with its default."""
    return {
        n: value for n, value in defaults(contract.function).items() if n not in contract.shapes
    }


def written(contract: Contract) -> set[str]:
    """Name the lists and arrays that the code changes, as by `a[i][j] = 0` or `a.append(0)`."""
    names = set()
    for node in contract.nodes:
        match node:
            case ast.Subscript(target, _, ast.Store()) | ast.Attribute(
                target, "append" | "extend" | "insert" | "pop" | "reverse"
            ):
                names.add(ast.unparse(target).partition("[")[0])
    return names


def unasked_variables(contract: Contract) -> list[tuple[Clause, str]]:
    """Find each variable of the function that a clause uses without having it as a parameter.

    The clause then gets a variable of that name from the notebook, if there is one, and no error.
    """
    variables = {*with_olds(contract.function), "result", "turn"}
    variables |= assigned_in(statements_of(contract.function))
    found = []
    for claim in contract.claims:
        if tree := definition(claim.clause):
            own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
            own |= names_in([tree], ast.Store)
            for name in sorted(names_in([tree], ast.Load) & variables - own - set(dir(builtins))):
                if not callable(claim.clause.__globals__.get(name)):
                    found.append((claim.clause, name))
    return found


def misses_variable(broken: Sequence[BrokenClause], contract: Contract) -> bool:
    """Say whether the first of some broken clauses uses a variable that it has not asked for."""
    return bool(broken) and broken[0].claim.clause in dict(unasked_variables(contract))


def hidden_builtins(contract: Contract) -> set[str]:
    """Name each built-in that a clause calls, although it has a parameter of the same name."""
    called = {
        ast.unparse(node.func)
        for claim in contract.claims
        for node in nodes_of(claim.clause)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in needs(claim.clause)
    }
    return called.intersection(dir(builtins))


def in_clauses(place: Place | None, claims: Iterable[Claim]) -> bool:
    """Say whether a line is in one of these clauses, or in a function that one calls."""
    lines = {
        place_of(function, node)
        for claim in claims
        for function, tree in family(claim.clause)
        for node in ast.walk(tree)
    }
    return place in lines


def refusal_behind(error: BaseException, contract: Contract) -> ast.stmt | None:
    """Return the statement by which the function refused its input on purpose, if it did.

    That is a guard, `if n < 0: raise ...` or `assert n >= 0`, on arguments that are still as they
    were passed. A `for` loop that has such an `if` is returned with nothing else in its body. With
    no `requires` at all, it is any other `raise` too.
    """
    place = raised_at(error)
    if not place or place.function != contract.function.__name__ or not contract.may_require:
        return None
    changed: set[str] = set()
    for statement in statements_of(contract.function):
        for guard in _with_elifs(statement):
            match guard:
                case (ast.Assert(test) as last) | ast.If(test, [*_, ast.Raise() as last]):
                    if _raised_by(last, error, place) and not names_in([test], ast.Load) & changed:
                        return guard
                case ast.For(target, source, body):
                    varying = changed | assigned_in(body) | written(contract)
                    for inner in body:
                        match inner:
                            case ast.If(test, [*_, ast.Raise() as last]):
                                steady = not names_in([source, test], ast.Load) & varying
                                if steady and _raised_by(last, error, place):
                                    return ast.For(target, source, [inner], [])
        for node in ast.walk(statement):
            if isinstance(node, ast.Raise) and _raised_by(node, error, place):
                return None if contract.requires else node
        changed |= assigned_in([statement])
        if isinstance(statement, ast.For | ast.While):
            changed.update(contract.lists)
    return None


def raised_on_purpose(wrong: Failure, contract: Contract) -> bool:
    """Say whether a run ended at a `raise` statement, in the function or in a helper."""
    place = raised_at(wrong.error) if wrong.error else None
    return any(
        isinstance(node, ast.Raise) and node.exc and place_of(function, node) == place
        for function, tree in family(contract.function)
        for node in ast.walk(tree)
    )


def _with_elifs(statement: ast.stmt) -> list[ast.stmt]:
    """List a statement, and each `elif` that it has."""
    match statement:
        case ast.If(orelse=[following]):
            return [statement, *_with_elifs(following)]
    return [statement]


def _raised_by(statement: ast.Assert | ast.Raise, error: BaseException, place: Place) -> bool:
    """Say whether a statement raised an error on purpose, and not while working out its test."""
    if statement.lineno != place.number:
        return False
    if isinstance(statement, ast.Raise):
        return statement.exc is not None  # a bare `raise` only passes an error on
    return type(error) is AssertionError
