"""What is to be proved of a function: for which arguments, what it achieves, and why."""

import ast
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lifeteach_tools.prover import inputs
from lifeteach_tools.prover.clauses import Claim, as_clauses, require_names
from lifeteach_tools.prover.inputs import Shape
from lifeteach_tools.prover.loops import assign, names_at
from lifeteach_tools.prover.measures import guessed_measures
from lifeteach_tools.prover.refuting.refutation import Wording
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in, defaults, definition, family, parameters

Arguments = tuple[Any, ...]


@dataclass
class Contract:
    """A contract for any function. A subclass can add names for clauses, inputs and words."""

    function: Callable[..., Any]
    shapes: dict[str, Shape]  # of each argument
    invariants: Mapping[Loop, Sequence[Claim]]
    ensures: Sequence[Claim]
    requires: Sequence[Claim] = ()
    measures: dict[Loop, Sequence[Claim]] = field(default_factory=dict)  # any one of which will do
    models: Mapping[Any, Callable[..., Any]] = field(default_factory=dict)  # as in library.py
    small: int = 4  # the longest side of a counterexample that is looked for first
    tests: int = 500  # how many inputs are tried before the code is taken to be right
    sparse: int = 1  # the invariant is tested on one in so many of them

    def __post_init__(self) -> None:
        for loop in self.invariants:
            if isinstance(loop.node, ast.While) and loop not in self.measures:
                self.measures[loop] = guessed_measures(loop)
        trees = [tree for _, tree in family(self.function)]
        constants = {n.value for t in trees for n in ast.walk(t) if isinstance(n, ast.Constant)}
        self.constants = sorted(n for n in constants if type(n) is int)

    def ghosts(self, given: dict[str, Any], entry_by_entry: Any = None) -> dict[str, Any]:
        """Return more names for clauses to ask for, given the arguments and their old values."""
        return {}

    def trials(self) -> Iterator[Arguments]:
        """Yield inputs to test on, smallest first."""
        return inputs.trials(list(self.shapes.values()), self.constants)

    def like(self, args: Arguments) -> Iterator[Arguments]:
        """Yield other inputs of about the size of this one, which the solver has its doubts of."""
        chance = random.Random(0)
        for _ in range(8):
            yield tuple(inputs.refilled(arg, chance) for arg in args)

    def large(self) -> Iterable[Arguments]:
        """List a few large inputs, to be tried before the invariant gets the blame."""
        return ()

    def wording(self) -> Wording:
        return Wording(self.function, list(self.invariants))


def general(
    function: Callable[..., Any],
    invariant: Any,
    ensures: Any,
    requires: Any,
    example: Any,
    decreases: Any,
) -> Contract:
    """Read the arguments of `prove`, and refuse any that make no sense."""
    shapes = _shapes(function, example)
    names = parameters(function)
    olds = [f"old_{name}" for name in names]
    ensures, requires = as_clauses(ensures, "`ensures`"), as_clauses(requires, "`requires`")
    tree = definition(function)
    own = sorted(assigned_in(tree.body)) if isinstance(tree, ast.FunctionDef) else []
    require_names(requires, [*names, *olds])
    loops = {}
    if tree:  # if not, the prover will say so
        require_names(ensures, [*names, *olds, "result", *own])
        loops = assign(function, invariant)
    invariants = {loop: tuple(map(Claim, clauses)) for loop, clauses in loops.items()}
    measures = _measures(function, list(loops), decreases) if tree else {}
    claims = [tuple(map(Claim, clauses)) for clauses in (ensures, requires)]
    return Contract(function, shapes, invariants, claims[0], claims[1], measures)


def _shapes(function: Callable[..., Any], example: Any) -> dict[str, Shape]:
    names = parameters(function)[: function.__code__.co_argcount]
    needed = [name for name in names if name not in defaults(function)]
    if unfilled := sorted(set(parameters(function)) - {*names, *defaults(function)}):
        raise TypeError(f"`example` cannot give `{unfilled[0]}` by name, so take out the `*`.")
    counted = isinstance(example, tuple | list) and len(needed) <= len(example) <= len(names)
    lacks_comma = isinstance(example, list) and len(names) == 1 and np.ndim(example) == 1
    if not counted or lacks_comma:
        sample = ", ".join(names) + ("," if len(names) == 1 else "")
        raise TypeError(
            f"`example` must be a tuple of the arguments of one call: ({sample}). "
            "One list needs a comma after it, as in example=([3, 1, 4],)."
        )
    return {name: Shape.of(name, value) for name, value in zip(names, example, strict=False)}


def _measures(
    function: Callable[..., Any], loops: list[Loop], decreases: Any
) -> dict[Loop, Sequence[Claim]]:
    if decreases is None:
        return {}
    given = list(decreases) if isinstance(decreases, list | tuple) else [decreases]
    whiles = [loop for loop in loops if isinstance(loop.node, ast.While)]
    if len(given) not in (len(whiles), len(loops)):
        raise ValueError(
            f"`decreases` needs one function for each `while` loop, and there are {len(whiles)}. "
            "Put None for any that is to be guessed."
        )
    measures: dict[Loop, Sequence[Claim]] = {}
    for loop, measure in zip(whiles if len(given) == len(whiles) else loops, given, strict=True):
        if measure is not None and loop in whiles:
            require_names(clauses := as_clauses([measure], "`decreases`"), names_at(function, loop))
            measures[loop] = [Claim(clauses[0])]
    return measures
