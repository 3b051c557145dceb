"""Finding the loops of a function, and giving each its part of an invariant."""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lifeteach_tools.prover.clauses import Clause, as_clauses, require_names
from lifeteach_tools.running.source import (
    Place,
    definition,
    names_in,
    parameters,
    place_of,
    surroundings,
)


@dataclass(frozen=True)
class Loop:
    """A `for` or `while` statement. Its head is the moment before each test, the last included."""

    node: ast.For | ast.While
    number: int = field(compare=False)  # from 1
    function: Callable[..., Any] = field(compare=False)  # the one whose source holds it
    parent: "Loop | None" = field(compare=False)  # the loop around it, in the same `def`
    own: bool = field(compare=False)  # False if it is in a function that is only called
    variables: tuple[str, ...] = field(compare=False)  # those that its clauses can see

    @property
    def place(self) -> Place:
        return place_of(self.function, self.node)

    @property
    def short(self) -> bool:
        """Say whether it plainly takes a few turns, and so can do without an invariant."""
        match self.node:
            case ast.For(iter=ast.Tuple() | ast.List()):
                return True
            case ast.For(iter=ast.Call(ast.Name("range"), bounds)):
                numbers = [ast.unparse(bound).lstrip("-") for bound in bounds]
                return all(number.isdigit() and int(number) < 5 for number in numbers)
        return False

    @property
    def counter(self) -> str | None:
        """Name the index of a loop over `range` or `enumerate`, which is known at every head."""
        match self.node:
            case ast.For(ast.Tuple([ast.Name(name), item]), ast.Call(ast.Name("enumerate"))):
                return None if name in assigned_in([item]) else name
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"))):
                return name
            case ast.For(
                ast.Name(name), ast.Call(ast.Name("reversed"), [ast.Call(ast.Name("range"))])
            ):
                return name
        return None

    def starts_afresh(self, name: str) -> bool:
        """Say whether every turn plainly sets a variable before it uses it."""
        header = self.node.test if isinstance(self.node, ast.While) else self.node.target
        for node in (header, *self.node.body):
            if name in names_in([node], ast.expr_context) and name != self.counter:
                if isinstance(node, ast.For):
                    return name in assigned_in([node.target])
                return not isinstance(
                    node, ast.If | ast.AugAssign | ast.While
                ) and name not in names_in([node], ast.Load)
        return False


def loops_of(function: Callable[..., Any]) -> list[Loop]:
    """List a function's loops in source order, and then those of the functions that it calls."""
    loops: list[Loop] = []

    def search(node: ast.AST, owner: Any, parent: Loop | None, variables: list[str]) -> None:
        if isinstance(node, ast.FunctionDef):
            used = names_in([node], ast.Load)
            own = [a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)]
            own += sorted(assigned_in(node.body))
            parent, variables = None, own + [name for name in variables if name in used]
        if isinstance(node, ast.For | ast.While):
            visible = tuple(dict.fromkeys(variables))
            parent = Loop(node, len(loops) + 1, owner, parent, owner is function, visible)
            loops.append(parent)
        for part in ast.iter_child_nodes(node):
            search(part, owner, parent, variables)

    for member, tree in family(function):
        search(tree, member, None, [])
    return loops


def family(function: Callable[..., Any]) -> Iterator[tuple[Any, ast.FunctionDef | ast.Lambda]]:
    """Yield a function and every function that it names, at any depth, each with its source."""
    members = [function]
    for member in members:
        if not (tree := definition(member)):
            continue
        yield member, tree
        scope = surroundings(member)
        for node in ast.walk(tree):
            match node:
                case ast.Name(name):
                    found = scope.get(name)
                case ast.Attribute(ast.Name(owner), name) if inspect.ismodule(scope.get(owner)):
                    found = vars(scope[owner]).get(name)
                case _:
                    continue
            if inspect.isfunction(found) and found not in members and not in_numpy(found):
                members.append(found)


def in_numpy(function: Callable[..., Any]) -> bool:
    return str(function.__module__).partition(".")[0] == "numpy"


def assigned_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Name the variables that statements assign in their own scope, and not in an inner one."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            names |= assigned_in(ast.iter_child_nodes(node))
    return names


def names_at(function: Callable[..., Any], loop: Loop) -> list[str]:
    """List what a clause may ask for at a loop's head."""
    turns, outer = ["turn"], loop.parent
    while outer:
        turns, outer = [*turns, f"turn_{outer.number}"], outer.parent
    return [*loop.variables, *(f"old_{name}" for name in parameters(function)), *turns]


def assign(
    function: Callable[..., Any], invariant: Any, also: Iterable[str] = ()
) -> dict[Loop, tuple[Clause, ...]]:
    """Read a list of clauses, or one such list for each loop. Short loops may be left out."""
    given = list(invariant) if isinstance(invariant, list | tuple) else [invariant]
    nested = any(isinstance(entry, list | tuple) for entry in given)
    lists = [as_clauses(entry) for entry in given] if nested else [as_clauses(given)]
    every = loops_of(function)
    own = [loop for loop in every if loop.own]
    long = [loop for loop in own if not loop.short] or [loop for loop in every if not loop.short]
    loops = next((some for some in (own, long, every) if len(some) == len(lists)), None)
    if not given:
        return dict.fromkeys(long, ())
    if loops is None:
        raise ValueError(_miscounted(function.__name__, long or own, len(lists)))
    for loop, clauses in zip(loops, lists, strict=True):
        require_names(clauses, [*names_at(function, loop), *also])
    return dict(zip(loops, lists, strict=True))


def _miscounted(name: str, loops: list[Loop], given: int) -> str:
    if not loops:
        return f"{name} has no loop, so its invariant must be the empty list []."
    if len(loops) == 1:
        return f"{name} has one loop, so its invariant is one list of clauses, not {given}."
    lines = ", ".join(str(loop.place.number) for loop in loops)
    return (
        f"{name} has {len(loops)} loops (lines {lines}), so give one list of clauses for each, "
        f"in that order, as in [[first, second], [third]]. You gave {given}."
    )
