"""Finding the loops in a function's source, and what can be told about each without running it."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field

from lifeteach_tools.running.source import Place, assigned_in, family, names_in, place_of


@dataclass(frozen=True)
class Loop:
    """A `for` or `while` statement. Its head is the moment before each test, the last included."""

    node: ast.For | ast.While
    number: int = field(compare=False)  # from 1
    function: Callable[..., object] = field(compare=False)  # the one whose source holds it
    parent: "Loop | None" = field(compare=False)  # the loop around it, in the same `def`
    own: bool = field(compare=False)  # False if it is in a function that is only called
    variables: tuple[str, ...] = field(compare=False)  # those that its clauses can see

    @property
    def place(self) -> Place:
        return place_of(self.function, self.node)

    @property
    def targets(self) -> set[str]:
        """The variables between `for` and `in`."""
        return assigned_in([self.node.target]) if isinstance(self.node, ast.For) else set()

    @property
    def short(self) -> bool:
        """Whether it plainly takes a few turns, and so can do without an invariant."""
        match self.node:
            case ast.For(iter=ast.Tuple() | ast.List()):
                return True
            case ast.For(iter=ast.Call(ast.Name("range"), bounds)):
                numbers = [ast.unparse(bound).lstrip("-") for bound in bounds]
                return all(number.isdigit() and int(number) < 5 for number in numbers)
        return False

    @property
    def counter(self) -> str | None:
        """The index of a loop over `range` or `enumerate`, which has a value at every head."""
        match self.node:
            case ast.For(ast.Tuple([ast.Name(name), item]), ast.Call(ast.Name("enumerate"))):
                return None if name in assigned_in([item]) else name
            case ast.For(ast.Name(name), source) if is_range(source):
                return name
        return None

    def starts_afresh(self, name: str) -> bool:
        """Say whether every turn plainly sets a variable before it uses it."""
        if name == self.counter:
            return False
        header = self.node.test if isinstance(self.node, ast.While) else self.node.target
        for node in (header, *self.node.body):
            if name not in names_in([node], ast.expr_context):
                continue
            if isinstance(node, ast.For):
                return name in assigned_in([node.target])
            if isinstance(node, ast.If | ast.AugAssign | ast.While):
                return False
            return name not in names_in([node], ast.Load)
        return False


def is_range(node: ast.expr) -> bool:
    """Say whether an expression is `range(...)`, forwards or backwards."""
    match reversal_of(node) or node:
        case ast.Call(ast.Name("range")):
            return True
    return False


def reversal_of(node: ast.expr) -> ast.expr | None:
    """Return the x of `reversed(x)` or of `x[::-1]`."""
    match node:
        case ast.Call(ast.Name("reversed"), [inner]):
            return inner
        case ast.Subscript(inner, ast.Slice(None, None, ast.UnaryOp(ast.USub(), ast.Constant(1)))):
            return inner
    return None


def loops_of(function: Callable[..., object]) -> list[Loop]:
    """List a function's loops in source order, and then those of the functions that it calls."""
    loops: list[Loop] = []

    def search(
        node: ast.AST, owner: Callable[..., object], parent: Loop | None, variables: list[str]
    ) -> None:
        if isinstance(node, ast.FunctionDef):
            parent = None
            variables = _variables_of(node, outer=variables)
        if isinstance(node, ast.For | ast.While):
            parent = Loop(node, len(loops) + 1, owner, parent, owner is function, tuple(variables))
            loops.append(parent)
        for part in ast.iter_child_nodes(node):
            search(part, owner, parent, variables)

    for member, tree in family(function):
        search(tree, member, None, [])
    return loops


def _variables_of(function: ast.FunctionDef, outer: list[str]) -> list[str]:
    """List a function's parameters, its locals, and those outer variables that it reads."""
    parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    read = names_in([function], ast.Load)
    borrowed = [name for name in outer if name in read]
    return list(dict.fromkeys([*parameters, *sorted(assigned_in(function.body)), *borrowed]))
