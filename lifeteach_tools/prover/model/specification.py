"""What is to be proved of a function. This is all that the model is told."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import parameters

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
        if type(example) in (int, bool):
            return Shape(type(example))
        if isinstance(example, np.generic) and example.dtype.kind in "bi":
            return Shape(np.dtype(example.dtype.name).type)  # by name, so longlong is int64
        if type(example) is str:
            return Shape(int, str, 1)
        if type(example) is list:
            is_grid = set(map(type, example)) == {list}
            kinds = set(map(type, _entries_of_grid(name, example) if is_grid else example))
            if kinds <= {int, bool}:
                return Shape(bool if kinds == {bool} else int, list, 2 if is_grid else 1)
        if type(example) is np.ndarray and example.ndim in (1, 2):
            if example.dtype.kind in "biu" and example.dtype != np.uint64:
                return Shape(np.dtype(example.dtype.name).type, np.ndarray, example.ndim)
        raise TypeError(
            f"In `example`, {name} must be an int, a boolean or a string, or else a list, a list "
            "of lists or a NumPy array (with one or two dimensions) of integers or booleans. "
            f"The prover cannot work with {example!r:.60}."
        )


def _entries_of_grid(name: str, rows: list[list[object]]) -> list[object]:
    if len(set(map(len, rows))) > 1:
        raise TypeError(
            f"In `example`, the rows of {name} differ in length. The prover works with a list of "
            "lists only if it is rectangular, such as [[0, 1, 0], [1, 1, 0]]."
        )
    if len(set(map(id, rows))) < len(rows):
        raise TypeError(
            f"In `example`, two rows of {name} are the very same list, so writing to one would "
            "change the other. That is what `[[0] * 3] * 2` makes. The prover works with separate "
            "rows: write `[[0] * 3 for _ in range(2)]`."
        )
    return [entry for row in rows for entry in row]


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
    invariants: Mapping[Loop, Sequence[Claim]]
    ensures: Sequence[Claim]
    requires: Sequence[Claim] = ()
    measures: dict[Loop, Sequence[Claim]] = field(default_factory=dict)  # any one will do
    models: Mapping[object, Callable[..., Any]] = field(default_factory=dict)  # as in library.py
    small: int = 4  # the longest side of a counterexample that is looked for first

    def ghosts(self, given: dict[str, Any], entry_by_entry: Any = None) -> dict[str, Any]:
        """Return more names for clauses to ask for, given the arguments and their old values.

        It is given real values in a test, and symbolic ones in a proof. Only then is there an
        `entry_by_entry(rule, array)`, which makes the array of `rule(array, r, c)`.
        """
        return {}
