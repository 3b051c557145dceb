"""Reading the arguments of `prove` into a contract, and refusing any that make no sense."""

import ast
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lifeteach_tools.prover import inputs
from lifeteach_tools.prover.clauses import as_clauses, require_names
from lifeteach_tools.prover.loops import assign, names_at
from lifeteach_tools.prover.measures import guessed_measures
from lifeteach_tools.prover.model.specification import Claim, Shape, Specification
from lifeteach_tools.prover.proof import MiswrittenCall
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in, defaults, definition, family, parameters
from lifeteach_tools.running.values import Arguments


def nodes_of(*functions: Callable[..., object]) -> list[ast.AST]:
    """List every syntax node of some functions and their helpers."""
    return [node for each in functions for _, tree in family(each) for node in ast.walk(tree)]


@dataclass
class Contract(Specification):
    """What is to be proved, and the inputs to test it on. Life has a subclass with its own."""

    sparse: int = 1  # the invariant is tested on one input in so many
    may_require: bool = True  # whether it is up to the user which inputs are allowed
    bits: int | None = None  # the width that integer arguments are taken to fit, if any
    mixed: Sequence[str] = ()  # the lists whose example holds both integers and booleans

    def __post_init__(self) -> None:
        for loop in self.invariants:
            if isinstance(loop.node, ast.While) and loop not in self.measures:
                self.measures[loop] = guessed_measures(loop)

    @property
    def nodes(self) -> list[ast.AST]:
        """List every syntax node of the function and its helpers."""
        return nodes_of(self.function)

    @property
    def all_nodes(self) -> list[ast.AST]:
        """List those, and the nodes of every clause as well."""
        return nodes_of(self.function, *(claim.clause for claim in self.claims))

    @property
    def lists(self) -> list[str]:
        """Name the arguments that can be changed in place: the lists and the arrays."""
        return [n for n, shape in self.shapes.items() if shape.container in (list, np.ndarray)]

    @property
    def integers(self) -> list[str]:
        """Name the arguments that are Python's integers."""
        return [name for name, shape in self.shapes.items() if shape == Shape(int)]

    @property
    def constants(self) -> list[int]:
        """List the whole numbers that are written in the code, near which faults often lie."""
        written = {node.value for node in self.nodes if isinstance(node, ast.Constant)}
        return sorted(value for value in written if type(value) is int)

    @property
    def clauses(self) -> list[Claim]:
        """List the clauses of every loop's invariant, leaving out our own guesses."""
        return [c for claims in self.invariants.values() for c in claims if not c.guessed]

    @property
    def claims(self) -> list[Claim]:
        """List every clause that the user gave, in the contract or in the invariant."""
        return [*self.requires, *self.ensures, *self.clauses]

    def trials(self) -> Iterator[Arguments]:
        """Yield inputs to test on, smallest first."""
        return inputs.trials(list(self.shapes.values()), self.constants)

    def like(self, args: Arguments) -> Iterator[Arguments]:
        """Yield other inputs of about the size of one that the solver suspects."""
        chance = random.Random(0)
        for _ in range(8):
            yield tuple(inputs.refilled(arg, chance) for arg in args)

    def large(self) -> Iterable[Arguments]:
        """List a few large inputs, to be tried before the invariant gets the blame."""
        return ()


def read_contract(
    function: Callable[..., object],
    invariant: object,
    ensures: object,
    requires: object,
    example: object,
    decreases: object,
) -> Contract:
    """Check the arguments of `prove` against a function whose source is known."""
    given = _example(function, example)
    try:
        shapes = {name: Shape.of(name, value) for name, value in given.items()}
    except TypeError as error:
        raise MiswrittenCall(str(error)) from None
    promises = as_clauses(ensures, "`ensures`")
    conditions = as_clauses(requires, "`requires`")
    names = with_olds(function)
    require_names(conditions, names, " `requires` can speak only of the arguments.")
    names += ["result", *sorted(assigned_in(statements_of(function)))]
    require_names(promises, names, " `result` is what is returned.")
    loops = assign(function, [] if invariant is None else invariant)
    return Contract(
        function,
        shapes,
        invariants={loop: tuple(map(Claim, clauses)) for loop, clauses in loops.items()},
        ensures=tuple(map(Claim, promises)),
        requires=tuple(map(Claim, conditions)),
        measures=_measures(function, list(loops), decreases),
        mixed=[n for n, v in given.items() if type(v) is list and set(map(type, v)) == {int, bool}],
    )


def statements_of(function: Callable[..., object]) -> list[ast.stmt]:
    """List the statements of a function's body. A lambda has none."""
    tree = definition(function)
    return tree.body if isinstance(tree, ast.FunctionDef) else []


def with_olds(function: Callable[..., object]) -> list[str]:
    """List a function's parameters, and then each again with `old_` in front."""
    return [prefix + name for prefix in ("", "old_") for name in parameters(function)]


def _example(function: Callable[..., object], example: object) -> dict[str, object]:
    """Match the items of `example` with the function's parameters."""
    names = parameters(function)[: function.__code__.co_argcount]
    needed = [name for name in names if name not in defaults(function)]
    if by_name := sorted(set(parameters(function)) - {*names, *defaults(function)}):
        raise MiswrittenCall(f"`example` cannot give `{by_name[0]}` by name, so take out the `*`.")
    # A list will do for the tuple, but `example=([3])` is one list that has lost its comma.
    if isinstance(example, list) and (len(names) != 1 or all(map(inputs.sides, example))):
        example = tuple(example)
    if not isinstance(example, tuple) or not len(needed) <= len(example) <= len(names):
        raise MiswrittenCall(
            "`example` is a sample input, written as a tuple with an item for each parameter: "
            f"`({', '.join(names)}{',' if len(names) == 1 else ''})`. A tuple of one item needs a "
            "comma, as in `example=([3, 1, 4],)` or `example=(5,)`."
        )
    return dict(zip(names, example, strict=False))


def _measures(
    function: Callable[..., object], loops: list[Loop], decreases: object
) -> dict[Loop, Sequence[Claim]]:
    if decreases is None:
        return {}
    given = list(decreases) if isinstance(decreases, list | tuple) else [decreases]
    whiles = [loop for loop in loops if isinstance(loop.node, ast.While)]
    if len(given) not in (len(whiles), len(loops)):
        raise MiswrittenCall(
            f"`decreases` needs one function for each `while` loop, and there are {len(whiles)}. "
            "Put None for any that is to be guessed."
        )
    measures: dict[Loop, Sequence[Claim]] = {}
    for loop, measure in zip(whiles if len(given) == len(whiles) else loops, given, strict=True):
        if measure is not None and loop in whiles:
            clauses = as_clauses([measure], "`decreases`")
            require_names(clauses, names_at(function, loop))
            measures[loop] = [Claim(clauses[0])]
    return measures
