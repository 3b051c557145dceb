"""What is to be proved of a function. This is all that the model is told."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from lifeteach_tools.running.source import parameters

if TYPE_CHECKING:
    from lifeteach_tools.running.loops import Loop

Clause = Callable[..., object]


@dataclass(frozen=True)
class Shape:
    """The type of an argument. A proof covers every value of that type, of every length."""

    kind: type  # of a number, or of each entry. A string's entries are its characters' numbers.
    container: type | None = None  # list, str or np.ndarray
    dimensions: int = 0  # a list with two is a grid: a list of separate rows of one length
    least: int = 0  # the shortest that a side can be

    @staticmethod
    def of(name: str, example: object) -> "Shape":
        """Return the shape of the example that was given for a parameter, or raise TypeError."""
        if type(example) in (int, bool) or isinstance(example, np.bool_ | np.signedinteger):
            return Shape(type(example))
        if type(example) is list and (kind := _kind_of(example)):
            return Shape(kind, list, 1)
        if type(example) is np.ndarray and example.ndim in (1, 2):
            if example.dtype.kind in "biu" and example.dtype != np.uint64:
                return Shape(np.dtype(example.dtype.name).type, np.ndarray, example.ndim)
        raise TypeError(
            f"In `example`, {name} must be an int, a boolean, a flat list of either, or a NumPy "
            f"array of integers or booleans with one or two dimensions, not {example!r:.60}."
        )


def _kind_of(entries: list[object]) -> type | None:
    kinds = set(map(type, entries))
    if kinds == {bool}:
        return bool
    return int if kinds <= {int, bool} else None


@dataclass(frozen=True)
class Every:
    """In a state, a name that stands for each of 0 to size - 1: a clause must hold for them all."""

    size: Any  # an int in a real run, and a term of the solver's in the model


@dataclass(frozen=True, eq=False)
class Claim:
    """A clause, and how it is to be read."""

    clause: Clause
    names: Mapping[str, str | int] = field(default_factory=dict)  # parameter: variable or constant
    at_exit: bool = True  # whether it is claimed when the loop is about to finish, too
    guessed: bool = False  # a guess that cannot be proved is dropped, and is nobody's fault

    def sources(self) -> dict[str, str | int]:
        """Say where each parameter gets its value from."""
        return {name: self.names.get(name, name) for name in parameters(self.clause)}


@dataclass
class Specification:
    """A function, the arguments that it may be given, what it achieves, and why."""

    function: Callable[..., object]
    shapes: dict[str, Shape]  # of each argument
    invariants: Mapping["Loop", Sequence[Claim]]
    ensures: Sequence[Claim]
    requires: Sequence[Claim] = ()
    measures: dict["Loop", Sequence[Claim]] = field(
        default_factory=dict
    )  # any one of which will do
    models: Mapping[object, Callable[..., Any]] = field(default_factory=dict)  # as in library.py
    small: int = 4  # the longest side of a counterexample that is looked for first

    def ghosts(self, given: dict[str, Any], entry_by_entry: Any = None) -> dict[str, Any]:
        """Return more names for clauses to ask for, given the arguments and their old values."""
        return {}
