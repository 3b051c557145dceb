"""The ways in which a contract may not say what its author meant. Each is found in the syntax."""

import ast
import builtins
from dataclasses import replace

import numpy as np

from lifeteach_tools.prover.clauses import Clause, needs
from lifeteach_tools.prover.contract import Contract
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


def _statements(contract: Contract) -> list[ast.stmt]:
    tree = definition(contract.function)
    return tree.body if isinstance(tree, ast.FunctionDef) else []


def _promised(contract: Contract) -> set[str]:
    """Name everything that `ensures` asks for."""
    return {name for claim in contract.ensures for name in needs(claim.clause)}


def mutable(contract: Contract) -> list[str]:
    """Name the arguments that are lists or arrays."""
    return [n for n, shape in contract.shapes.items() if shape.container in (list, np.ndarray)]


def reassigned(contract: Contract) -> list[str]:
    """Name the parameters that the function assigns to, and that `ensures` asks for."""
    names = assigned_in(_statements(contract)) & _promised(contract) - {"result"}
    return [name for name in parameters(contract.function) if name in names]


def as_passed(contract: Contract) -> Contract | None:
    """Return the contract with `old_b` for each `b` that `ensures` may have meant as it was passed.

    A clause that asks for both `b` and `old_b` plainly knows the difference, and is left alone. So
    is one such as `b == 0`, which asks for no result or list, and so must be about the end.
    """
    names = [name for name in reassigned(contract) if name not in mutable(contract)]
    ensures = []
    for claim in contract.ensures:
        asked = needs(claim.clause)
        olds = {n: f"old_{n}" for n in names if n in asked and f"old_{n}" not in asked}
        about_the_outcome = {"result", *mutable(contract)}.intersection(asked)
        ensures.append(replace(claim, names=olds) if about_the_outcome else claim)
    return replace(contract, ensures=ensures) if any(c.names for c in ensures) else None


def clashing_parameter(contract: Contract) -> str | None:
    """Name a parameter that a clause asks for, although in a clause its name means another thing.

    A parameter called `result` is let through if the function returns something, as the clause
    may well mean that.
    """
    names = parameters(contract.function)
    returns = any(isinstance(node, ast.Return) and node.value for node in contract.nodes)
    if "result" in names and "result" in _promised(contract) and not returns:
        return "result"
    claims = [*contract.requires, *contract.ensures, *contract.clauses]
    asked = {name for claim in claims for name in needs(claim.clause)}
    return next((f"old_{n}" for n in names if f"old_{n}" in asked.intersection(names)), None)


def promises_result_parameter(contract: Contract) -> bool:
    return "result" in _promised(contract).intersection(parameters(contract.function))


def left_out(contract: Contract) -> dict[str, object]:
    """Return the parameters that `example` leaves out, each with its default."""
    return {
        n: value for n, value in defaults(contract.function).items() if n not in contract.shapes
    }


def written(contract: Contract) -> set[str]:
    """Name the lists and arrays whose entries the code assigns."""
    names = set()
    for node in contract.nodes:
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            while isinstance(node, ast.Subscript):
                node = node.value
            names.add(ast.unparse(node))
    return names


def unasked_variables(contract: Contract) -> list[tuple[Clause, str]]:
    """Find each variable of the function that a clause uses without having it as a parameter.

    The clause then gets a variable of that name from the notebook, if there is one, and no error.
    """
    names = parameters(contract.function)
    variables = {*names, *(f"old_{name}" for name in names), "result", "turn"}
    variables |= assigned_in(_statements(contract))
    found = []
    for claim in (*contract.requires, *contract.ensures, *contract.clauses):
        if tree := definition(claim.clause):
            own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
            free = (
                names_in([tree], ast.Load) - names_in([tree], ast.Store) - own - set(dir(builtins))
            )
            for name in sorted(free & variables):
                if not callable(claim.clause.__globals__.get(name)):
                    found.append((claim.clause, name))
    return found


def in_invariant(place: Place | None, contract: Contract) -> bool:
    """Say whether a line is in a clause of the invariant, or in a function that one calls."""
    lines = {
        place_of(function, node)
        for claim in contract.clauses
        for function, tree in family(claim.clause)
        for node in ast.walk(tree)
    }
    return place in lines


def refusal_behind(error: BaseException, contract: Contract) -> ast.stmt | None:
    """Return the statement by which the function refused its input on purpose, if it did.

    That is a guard, `if n < 0: raise ...` or `assert n >= 0`, on arguments that are still as they
    were passed. With no `requires` at all, it is any other `raise` too.
    """
    place = raised_at(error)
    if not place or place.function != contract.function.__name__ or not contract.may_require:
        return None
    changed: set[str] = set()
    for statement in _statements(contract):
        for node in ast.walk(statement):
            deliberate = isinstance(node, ast.Raise) and node.exc is not None
            deliberate |= isinstance(node, ast.Assert) and isinstance(error, AssertionError)
            if deliberate and isinstance(node, ast.stmt) and node.lineno == place.number:
                match statement:
                    case ast.Assert(test) | ast.If(test, [*_, ast.Raise()], []):
                        if not names_in([test], ast.Load) & changed:
                            return statement
                return node if isinstance(node, ast.Raise) and not contract.requires else None
        changed |= assigned_in([statement])
        if isinstance(statement, ast.For | ast.While):
            changed.update(mutable(contract))
    return None
