"""Getting one answer out of a notebook, by running only the statements that it depends on.

Demonstrations and scratch work are never run, so they cost no time and cannot cost a mark.
"""

import ast
import dis
import inspect
import linecache
import re
from dataclasses import dataclass
from types import CodeType
from typing import Any

import numpy as np

import lifeteach
from lifeteach import invariant, life
from lifeteach.reasoning.limits import FATAL, limited
from lifeteach.reasoning.source import codes_within, is_students

SECONDS = 3  # for each statement
# What the lessons' own set-up cells provide, in case they have been deleted.
PROVIDED = {
    "np": np,
    "lt": lifeteach,
    "lives": life.lives,
    "column_sum": life.column_sum,
    "cell": invariant.cell,
}


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    code: CodeType
    text: str
    reads: set[str]  # global names, including those read inside any function that it defines
    binds: set[str]
    alters: set[str]  # names whose contents it may change, now or whenever its function is called


def parse_cell(source: str) -> tuple[str, ast.Module]:
    try:
        return source, ast.parse(source)
    except SyntaxError:  # perhaps only because of magics
        from IPython.core.inputtransformer2 import TransformerManager

        source = re.sub(r"\A\s*%%(time|capture|prun)\b.*|^%time +", "", source, flags=re.M)
        source = TransformerManager().transform_cell(source)
        return source, ast.parse(source)


def root(node: ast.AST) -> str:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def analyse(node: ast.stmt, file: str, source: str) -> Statement:
    code = compile(ast.Module([node], []), file, "exec", dont_inherit=True)
    uses = [
        (inner is code, op) for inner in codes_within(code) for op in dis.get_instructions(inner)
    ]
    reads = {op.argval for _, op in uses if op.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    binds = {op.argval for top, op in uses if top and op.opname in ("STORE_NAME", "STORE_GLOBAL")}
    alters = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store):
            alters.add(root(part))
        elif isinstance(part, ast.Expr) and isinstance(call := part.value, ast.Call):
            if isinstance(call.func, ast.Attribute):
                alters.add(root(call.func))  # table.append(...)
            elif root(call.func) not in ("print", "display"):
                alters.update(map(root, call.args))  # fill(table)
    alters = alters & reads | {op.argval for _, op in uses if op.opname == "STORE_GLOBAL"}
    return Statement(node, code, ast.get_source_segment(source, node) or "", reads, binds, alters)


def is_stub(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")


class Notebook:
    def __init__(self, name: str, cells: list[str]) -> None:
        self.name, self.statements = name, list[Statement]()
        self.unreadable: list[tuple[str, str]] = []  # each cell with a syntax error, and the error
        for number, cell in enumerate(cells, 1):
            file = f"cell {number} of {name}"
            try:
                source, tree = parse_cell(cell.lstrip("\ufeff"))
                linecache.cache[file] = len(source), None, source.splitlines(True), file
                self.statements += [
                    analyse(node, file, source) for node in tree.body if not is_stub(node)
                ]
            except (SyntaxError, ValueError, RecursionError) as error:
                self.unreadable.append((cell, f"{type(error).__name__}: {error}"))

    def definitions(self, name: str) -> list[Statement]:
        """List the statements that may give a name a function, apart from the lessons' imports."""
        return [
            s
            for s in self.statements
            if name in s.binds and not (isinstance(s.node, ast.ImportFrom) and name in PROVIDED)
        ]

    def needed_for(self, name: str) -> list[Statement]:
        defs = [s for s in self.statements if isinstance(s.node, ast.FunctionDef | ast.ClassDef)]
        imports = [s for s in self.statements if isinstance(s.node, ast.Import | ast.ImportFrom)]
        fixed = {bound for s in defs + imports for bound in s.binds} | set(PROVIDED)
        wanted, chosen = {name}, list[Statement]()
        while True:
            data = wanted - fixed
            fillers = {bound for s in defs if s.alters & data for bound in s.binds} - {name}
            more = [
                s
                for s in self.statements
                if s.binds & wanted
                or s.text.endswith("import *")
                or s not in defs
                and (s.alters & data or s.reads & fillers and name not in s.reads)
            ]
            if len(more) == len(chosen):
                return chosen
            chosen = more
            wanted |= {read for s in chosen for read in s.reads}

    def load(self, name: str) -> tuple[Any, str]:
        """Return the last function that was given this name, if any, and its source."""
        scope: dict[str, Any] = {"__name__": "__main__", "display": print, **PROVIDED}
        statements, text = self.needed_for(name), ""
        scope.pop(name, None)
        for _ in range(2):  # the second time round mends cells that are in the wrong order
            errors = []
            for statement in list(statements):
                before = {
                    key: scope[key] for key in statement.binds if inspect.isfunction(scope.get(key))
                }
                with limited(SECONDS, SECONDS) as limits:
                    errors.append(limits.call(exec, statement.code, scope).error)
                if isinstance(errors[-1], FATAL):
                    statements.remove(statement)
                for key, function in before.items():
                    # Neither `for step in ...` nor a later import of ours undoes a definition.
                    imported = isinstance(statement.node, ast.ImportFrom) and is_students(
                        function.__code__
                    )
                    if not callable(scope.get(key)) or imported:
                        scope[key] = function
                if name in statement.binds and scope.get(name) is not before.get(name):
                    text = statement.text
            if not any(isinstance(error, NameError) for error in errors):
                break
        return scope.get(name), text
