"""The clauses of an invariant or a contract, and calling them on a real state."""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from itertools import product
from typing import Any

from lifeteach_tools.prover.model.specification import Claim as Claim
from lifeteach_tools.prover.model.specification import Every as Every
from lifeteach_tools.prover.refuting.reasons import Breach, NegativeIndex, explain, strict
from lifeteach_tools.running.source import defaults, definition, parameters

Clause = Callable[..., Any]
State = Mapping[str, Any]


def as_claim(clause: Clause | Claim) -> Claim:
    return clause if isinstance(clause, Claim) else Claim(clause)


def as_clauses(given: Any, what: str = "An invariant") -> tuple[Clause, ...]:
    """Accept one function or several, and refuse anything else."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    clauses = tuple(given) if several else (given,)
    for clause in clauses:
        if not inspect.isfunction(clause):
            raise TypeError(
                f"{what} is a list of functions, named without brackets, not {clause!r}."
            )
    return clauses


def require_names(clauses: Iterable[Clause], names: Iterable[str]) -> None:
    """Refuse a clause that asks for something that is not among the names."""
    names = list(dict.fromkeys(names))
    for clause in clauses:
        if unknown := [n for n in needs(clause) if n not in names and n not in defaults(clause)]:
            usual = ", ".join(name for name in names if name.partition("_")[0] != "turn")
            raise ValueError(f"{title(clause)} asks for {unknown[0]}. Choose from: {usual}.")


def needs(clause: Clause) -> list[str]:
    """List the names that a clause asks for."""
    return parameters(clause)


def title(clause: Clause) -> str:
    """Return a clause's name, or what it says if it is a lambda."""
    node = definition(clause)
    return ast.unparse(node.body) if isinstance(node, ast.Lambda) else clause.__name__


def wording(clause: Clause) -> str:
    """Return the clause as a sentence: the first line of its docstring, or else its title."""
    return (inspect.getdoc(clause) or title(clause)).splitlines()[0]


def holds(clause: Clause | Claim, state: State) -> bool:
    """Say whether a clause is true in a real state."""
    return next(_failures(as_claim(clause), state), None) is None


def breach(clause: Clause | Claim, state: State) -> Breach | None:
    """Say where and why a clause is first false in a real state, or return None if it holds."""
    claim = as_claim(clause)
    for arguments, choice in _failures(claim, state):
        found = explain(claim.clause, arguments | choice)
        found.at = choice | found.at
        found.entries = [(str(claim.names.get(name, name)), at) for name, at in found.entries]
        return found
    return None


def value_of(claim: Claim, state: State) -> Any:
    """Call a clause, or a measure, on a real state."""
    return claim.clause(**_arguments(claim, state))


def _arguments(claim: Claim, state: State, wrap: Callable[[Any], Any] = strict) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, source in claim.sources().items():
        if isinstance(source, int):
            given[name] = source
        elif source in state:
            given[name] = wrap(state[source])
        else:
            given[name] = defaults(claim.clause).get(name, _Unset(name))
    return given


def _failures(claim: Claim, state: State) -> Iterator[tuple[dict[str, Any], dict[str, int]]]:
    """Yield the arguments, and the choice for each `Every`, for which the clause is false."""
    given = _arguments(claim, state)
    ranges = {name: range(value.size) for name, value in given.items() if isinstance(value, Every)}
    for values in product(*ranges.values()):
        choice = dict(zip(ranges, values, strict=True))
        if not _is_true(claim, state, given, choice):
            yield given, choice


def _is_true(claim: Claim, state: State, given: dict[str, Any], choice: dict[str, int]) -> bool:
    """A clause that cannot be asked, as with an index off the end, is false."""
    try:
        if claim.clause(**given | choice):
            return True
    except NegativeIndex:
        return False
    except Exception:
        pass
    # It may be false only of the strict stand-ins, as `result is values` would be.
    return true_in_python(claim, state, choice)


def true_in_python(claim: Claim, state: State, choice: dict[str, int]) -> bool:
    """Ask a clause of plain copies, in which a negative index counts from the end."""
    with suppress(Exception):
        return bool(claim.clause(**deepcopy(_arguments(claim, state, lambda v: v)) | choice))
    return False


class _Unset:
    """A variable that has no value yet. A clause may ask for it, but is false if it uses it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _refuse(self, *_: Any) -> Any:
        raise NameError(f"`{self.name}` has no value yet")

    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __index__ = __len__ = __getitem__ = __add__ = __radd__ = __sub__ = __rsub__ = _refuse
