"""What a trace needs to know of a function's source: its statements, and what each one uses."""

import ast
import builtins
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from lifeteach_tools.running.source import Definition, assigned_in, names_in

HARMLESS = {"range", "reversed", "list", "len", "min", "max", "abs", "int"}  # to call twice


class Outline:
    """One function's source. If that cannot be found, it has no statements."""

    def __init__(self, tree: Definition | None) -> None:
        self.tree = tree
        self.statements: dict[int, ast.stmt] = {}  # the one that each line belongs to
        self.uses = cache(self._uses)
        if isinstance(tree, ast.FunctionDef):
            self._add_statements(tree)
        self.has_loop = any(isinstance(s, ast.For | ast.While) for s in self.statements.values())

    def _add_statements(self, parent: ast.AST) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.stmt):
                earlier = self.statements.get(node.lineno)
                # `if found: break` is one statement, since Python reports only its line.
                owner = earlier if earlier and earlier.lineno == node.lineno else node
                for line in range(node.lineno, (node.end_lineno or 0) + 1):
                    self.statements[line] = owner
            if not isinstance(node, ast.expr | ast.FunctionDef | ast.ClassDef):
                self._add_statements(node)

    def _uses(self, statement: ast.stmt) -> tuple[set[str], set[str]]:
        """Return what a statement may read and what it surely assigns, leaving out its body."""
        header = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
        body = getattr(statement, "body", [])
        on_its_line = header + [part for part in body if part.lineno == statement.lineno]
        of_comprehensions = names_in(on_its_line, ast.Store) - assigned_in(on_its_line)

        assigned = assigned_in(header)
        read = names_in(on_its_line, ast.Load) - of_comprehensions
        if isinstance(statement, ast.AugAssign):
            read |= assigned
        for inner in self.statements.values():
            if isinstance(inner, ast.FunctionDef) and inner.name in read:
                read |= _borrowed_by(inner)
        return read, assigned


def _borrowed_by(inner: ast.FunctionDef) -> set[str]:
    """Name the outer variables that a nested function reads."""
    its_own = names_in(inner.body, ast.Store) | {argument.arg for argument in inner.args.args}
    shared = [node.names for node in inner.body if isinstance(node, ast.Nonlocal)]
    return names_in(inner.body, ast.Load) - its_own.difference(*shared)


def assigned_beside(statement: ast.stmt, scope: Mapping[str, object]) -> set[str]:
    """Return what `if test: name = ...` is about to assign, which no line event will show."""
    match statement:
        case ast.If(test, [ast.Assign(targets) as first, *_]) if first.lineno == statement.lineno:
            if _is_surely_true(test, scope):
                return names_in(targets, ast.Store)
    return set()


def _is_surely_true(test: ast.expr, scope: Mapping[str, object]) -> bool:
    """Work a test out again, unless that might change something."""
    called = [part.func for part in ast.walk(test) if isinstance(part, ast.Call)]
    if all(isinstance(name, ast.Name) and name.id in HARMLESS for name in called):
        harmless = {name: getattr(builtins, name) for name in HARMLESS}
        with suppress(Exception):
            return bool(eval(ast.unparse(test), {**scope, **harmless}))
    return False


def fresh_levels(node: ast.expr) -> int:
    """Say how many levels of list an expression makes anew, which nothing else can refer to."""
    match node:
        case ast.ListComp(elt=entry):
            return 1 + fresh_levels(entry)
        case ast.List(elts=entries):
            return 1 + min(map(fresh_levels, entries), default=0)
        case ast.BinOp() | ast.Subscript(slice=ast.Slice()):
            return 1
        case ast.Call(func=ast.Name(id="list" | "sorted") | ast.Attribute(attr="copy" | "tolist")):
            return 1
    return 0
