"""Calling the clauses of an invariant on a real state."""

import inspect
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

Clause = Callable[..., Any]


def needs(clause: Clause) -> list[str]:
    """List the names that a clause asks for."""
    return list(inspect.signature(clause).parameters)


def wording(clause: Clause) -> str:
    """Return the clause as a sentence: the first line of its docstring, or else its name."""
    return (inspect.getdoc(clause) or clause.__name__).splitlines()[0]


def breaches(clause: Clause, state: Mapping[str, Any]) -> list[dict[str, int]]:
    """List each choice of r and c for which the clause is false in `state`; [] if it holds."""
    names = needs(clause)
    height, width = state["old"].shape
    ranges = {name: range(size) for name, size in (("r", height), ("c", width)) if name in names}
    fixed = {name: state[name] for name in names if name not in ranges}
    choices = (dict(zip(ranges, values, strict=True)) for values in product(*ranges.values()))
    return [choice for choice in choices if not clause(**fixed, **choice)]
