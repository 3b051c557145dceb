"""The clauses of an invariant or a contract, and calling them on a real state."""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from itertools import product
from typing import Any

import numpy as np

from lifeteach_tools.prover.model.specification import Claim, Every
from lifeteach_tools.prover.proof import MiswrittenCall
from lifeteach_tools.prover.refuting.reasons import (
    Breach,
    NegativeIndex,
    Truth,
    Unset,
    as_written,
    explain,
    strict,
)
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.source import defaults, definition, names_in, parameters
from lifeteach_tools.running.values import copied

Clause = Callable[..., object]
Variables = Mapping[str, Any]  # a student's variables, by name


def as_clauses(given: object, what: str = "An invariant") -> tuple[Clause, ...]:
    """Accept one function or several, and refuse anything else."""
    clauses = tuple(given) if isinstance(given, Iterable) and type(given) is not str else (given,)
    for clause in clauses:
        if not inspect.isfunction(clause):
            raise MiswrittenCall(
                f"{what} is a list of functions, and {brief(clause)} is not a function. Write each "
                "clause with `def` or `lambda`, and give its name without brackets after it."
            )
    return clauses


def require_names(clauses: Iterable[Clause], names: Iterable[str], advice: str = "") -> None:
    """Refuse a clause that has a parameter which is not among the names."""
    names = list(dict.fromkeys(names))
    for clause in clauses:
        for name in needs(clause):
            if name not in names and name not in defaults(clause):
                raise MiswrittenCall(
                    f"The clause `{title(clause)}` asks for {name}, which means nothing here. Its "
                    f"parameters are filled in by name, so choose from: {', '.join(names)}.{advice}"
                )


def needs(clause: Clause) -> list[str]:
    """List the names that a clause asks for."""
    return parameters(clause)


def title(clause: Clause) -> str:
    """Return a clause's name, or what it says if it is a lambda."""
    node = definition(clause)
    return as_written(node.body) if isinstance(node, ast.Lambda) else clause.__name__


def wording(clause: Clause) -> str:
    """Return the clause as a sentence: the first line of its docstring, or else its title."""
    return (inspect.getdoc(clause) or title(clause)).splitlines()[0]


def as_lambda(expression: str, variables: Iterable[str]) -> str:
    """Write a clause that asks for the variables which it uses, as in `lambda n: n >= 0`."""
    used = names_in([ast.parse(expression)], ast.Load)
    return f"lambda {', '.join(name for name in variables if name in used)}: {expression}"


def truth(clause: Clause | Claim, state: Variables) -> Truth:
    """Say what comes of calling a clause on a real state."""
    outcome, _ = _evaluate(_as_claim(clause), state)
    return outcome


def holds(clause: Clause | Claim, state: Variables) -> bool:
    """Say whether a clause is true in a real state."""
    return truth(clause, state) is Truth.TRUE


def breach(clause: Clause | Claim, state: Variables) -> Breach | None:
    """Say where and why a clause is first not true in a real state, or return None if it holds."""
    claim = _as_claim(clause)
    outcome, choice = _evaluate(claim, state)
    if outcome is Truth.TRUE:
        return None
    found = explain(claim.clause, _arguments(claim, state) | choice, outcome)
    found.at = choice | found.at
    found.entries = [(str(claim.names.get(name, name)), at) for name, at in found.entries]
    return found


def value_of(claim: Claim, state: Variables) -> Any:
    """Call a measure on a real state."""
    return claim.clause(**_arguments(claim, state))


def _as_claim(clause: Clause | Claim) -> Claim:
    return clause if isinstance(clause, Claim) else Claim(clause)


def _arguments(
    claim: Claim, state: Variables, convert: Callable[[object], object] = strict
) -> dict[str, object]:
    arguments: dict[str, object] = {}
    for name, source in claim.sources().items():
        if isinstance(source, int):
            arguments[name] = source
        elif source in state:
            arguments[name] = convert(state[source])
        else:
            arguments[name] = defaults(claim.clause).get(name, Unset())
    return arguments


def _evaluate(claim: Claim, state: Variables) -> tuple[Truth, dict[str, int]]:
    """Call a clause for each value of each `Every`, and stop at the first where it is not true."""
    arguments = _arguments(claim, state)
    ranges = {n: range(value.size) for n, value in arguments.items() if isinstance(value, Every)}
    for values in product(*ranges.values()):
        choice = dict(zip(ranges, values, strict=True))
        strictly = _call(claim.clause, arguments | choice)
        if strictly is Truth.TRUE:
            continue
        # Ask again as Python would, since the strict stand-ins make `result is values` false.
        # Unlike `copied`, `deepcopy` keeps two names for one list as they are.
        outcome = _call(claim.clause, deepcopy(_arguments(claim, state, lambda v: v)) | choice)
        if outcome is Truth.TRUE and strictly is Truth.NEGATIVE_INDEX:
            outcome = strictly
        elif outcome is Truth.FALSE:
            if _call(claim.clause, _arguments(claim, state, _unbounded) | choice) is Truth.TRUE:
                outcome = Truth.OVERFLOWS
        if outcome is not Truth.TRUE:
            return outcome, choice
    return Truth.TRUE, {}


def _call(clause: Clause, arguments: dict[str, object]) -> Truth:
    try:
        answer = clause(**arguments)
        if answer is None:
            return Truth.RETURNS_NOTHING
        return Truth.TRUE if answer else Truth.FALSE
    except NegativeIndex:
        return Truth.NEGATIVE_INDEX
    except RecursionError:
        return Truth.TOO_DEEP
    except Exception:
        return Truth.RAISES


def _unbounded(value: object) -> object:
    """Return a copy in which NumPy's integers are Python's, which cannot overflow."""
    if isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu":
        return value.astype(object)
    return copied(value)
