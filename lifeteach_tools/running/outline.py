"""What a trace needs to know of a function's source: its statements, loops and counters."""

import ast
import builtins
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, SimpleNamespace
from typing import Any, NamedTuple, cast

from lifeteach_tools.running.source import definition, names_in

HARMLESS = {"range", "reversed", "list", "len", "min", "max", "abs", "int"}


class Counter(NamedTuple):
    """The variable that a `for` loop counts with."""

    name: str
    start: int
    step: int


@dataclass(frozen=True)
class Loop:
    code: CodeType
    node: ast.For | ast.While

    @property
    def key(self) -> tuple[str, int]:
        return self.code.co_filename, self.node.lineno

    @property
    def targets(self) -> set[str]:
        return names_in([self.node.target], ast.Store) if isinstance(self.node, ast.For) else set()

    def has_in_body(self, line: int) -> bool:
        return self.node.body[0].lineno <= line <= (self.node.body[-1].end_lineno or 0)

    def counter(self, scope: Mapping[str, Any]) -> Counter | None:
        """Work out how a loop over `range` or `enumerate` counts, from the state as it begins."""
        try:
            match self.node:
                case ast.For(
                    target=ast.Tuple(elts=[ast.Name(id=name), _]),
                    iter=ast.Call(func=ast.Name(id="enumerate"), args=args, keywords=keywords),
                ):
                    start = [*args[1:], *(keyword.value for keyword in keywords), ast.Constant(0)]
                    return Counter(name, _value(start[0], scope), 1)
                case ast.For(target=ast.Name(id=name), iter=source):
                    return Counter(name, *_start_and_step(source, scope))
        except Exception:  # if the fault is the function's own, the run is about to show it
            pass
        return None


def _start_and_step(source: ast.expr, scope: Mapping[str, Any]) -> tuple[int, int]:
    match source:
        case ast.Call(func=ast.Name(id="list"), args=[inner]):
            return _start_and_step(inner, scope)
        case ast.Call(func=ast.Name(id="reversed"), args=[inner]):
            numbers = _value(inner, scope)[::-1]
        case _:
            numbers = _value(source, scope)
    return numbers.start, numbers.step


def _value(node: ast.expr, scope: Mapping[str, Any]) -> Any:
    calls = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
    if not all(isinstance(call, ast.Name) and call.id in HARMLESS for call in calls):
        raise ValueError("Evaluating this a second time might change something.")
    harmless = {name: getattr(builtins, name) for name in HARMLESS}
    return eval(ast.unparse(node), {**scope, **harmless})


class Outline:
    """One function's source. If that cannot be found, it has no statements and no loops."""

    def __init__(self, code: CodeType) -> None:
        self.tree = definition(cast(Any, SimpleNamespace(__code__=code)))
        self.statements: dict[int, ast.stmt] = {}  # the one that each line belongs to
        self.loops: dict[ast.stmt, Loop] = {}  # in source order
        self._uses: dict[ast.stmt, tuple[set[str], set[str]]] = {}
        if isinstance(self.tree, ast.FunctionDef):
            self._add(self.tree, code)

    def _add(self, parent: ast.AST, code: CodeType) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.stmt):
                first = self.statements.get(node.lineno)
                shares_line = first and first.lineno == node.lineno  # as in `if found: break`
                for line in range(node.lineno + bool(shares_line), (node.end_lineno or 0) + 1):
                    self.statements[line] = first if first and shares_line else node
            if isinstance(node, ast.For | ast.While):
                self.loops[node] = Loop(code, node)
            if not isinstance(node, ast.expr | ast.FunctionDef | ast.ClassDef):
                self._add(node, code)

    def uses(self, statement: ast.stmt) -> tuple[set[str], set[str]]:
        """Return what a statement may read and what it surely assigns, leaving out its body."""
        if statement not in self._uses:
            own = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
            beside = [
                part for part in getattr(statement, "body", []) if part.lineno == statement.lineno
            ]
            nodes = [node for part in [*own, *beside] for node in ast.walk(part)]
            private = names_in(
                [n.target for n in nodes if isinstance(n, ast.comprehension)], ast.Store
            )
            read, assigned = names_in([*own, *beside], ast.Load), names_in(own, ast.Store) - private
            read = read - private | (assigned if isinstance(statement, ast.AugAssign) else set())
            for inner in self.statements.values():
                if isinstance(inner, ast.FunctionDef) and inner.name in read:
                    its_own = names_in(inner.body, ast.Store) | {a.arg for a in inner.args.args}
                    shared = [n.names for n in inner.body if isinstance(n, ast.Nonlocal)]
                    read |= names_in(inner.body, ast.Load) - its_own.difference(*shared)
            self._uses[statement] = read, assigned
        return self._uses[statement]


def assigned_beside(statement: ast.stmt, scope: Mapping[str, Any]) -> set[str]:
    """Return what `if test: name = ...` is about to assign, which no line event will show."""
    match statement:
        case ast.If(test, [ast.Assign(targets) as first, *_]) if first.lineno == statement.lineno:
            with suppress(Exception):
                names = names_in(targets, ast.Store)
                return names if names and _value(test, scope) else set()
    return set()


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
