"""Compiling a notebook's cells as Jupyter does, and choosing which demonstrations to leave out."""

import __future__

import ast
import builtins
import dis
import linecache
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

from lifeteach_tools.running.source import codes_within, names_in

# These magics only wrap the code after them.
WRAPPERS = re.compile(
    r"\A\s*%%(?:time|capture|prun)\b.*|^([ \t]*(?:\w+ *= *)?)%(?:time|prun) +", re.M
)
READS_ANYTHING = {"globals", "locals", "vars", "eval", "exec", "dir"}
BUILT_IN = set(dir(builtins)) - {"_"}
LOADS, STORES = ("LOAD_NAME", "LOAD_GLOBAL"), ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME")


def names_for(instructions: Iterable[dis.Instruction], operations: tuple[str, ...]) -> set[str]:
    return {op.argval for op in instructions if op.opname in operations}


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    code: CodeType
    text: str
    is_shown: bool  # it is the cell's last expression, whose value Jupyter keeps as `_`

    @cached_property
    def instructions(self) -> list[dis.Instruction]:
        return list(dis.get_instructions(self.code))

    @cached_property
    def inner_reads(self) -> set[str]:
        """The global names that its functions, classes and comprehensions read."""
        inner = list(codes_within(self.code))[1:]
        return names_for((op for code in inner for op in dis.get_instructions(code)), LOADS)

    @cached_property
    def binds(self) -> set[str]:
        return names_for(self.instructions, STORES) | ({"_"} if self.is_shown else set())

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it reads, also inside any function that it defines."""
        return names_for(self.instructions, LOADS) | self.inner_reads

    @cached_property
    def reads_later(self) -> set[str]:
        """Those that it reads whenever one of its functions is called."""
        return self.inner_reads if re.search(r"\b(def|lambda)\b", self.text) else set()

    @cached_property
    def imports(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def deletes(self) -> bool:
        return isinstance(self.node, ast.Delete) and bool(self.binds)

    @cached_property
    def only_defines(self) -> bool:
        return self.imports or isinstance(self.node, ast.FunctionDef)

    @cached_property
    def is_stub(self) -> bool:
        if not isinstance(self.node, ast.FunctionDef):
            return False
        body = self.node.body[1:] if ast.get_docstring(self.node) else self.node.body
        return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")

    def is_as_written(self, scope: dict[str, Any]) -> bool:
        """Say whether its text tells all about what it made: a function, or an unchanged table."""
        if isinstance(self.node, ast.Assign):
            with suppress(Exception):  # it is no literal, or its name has since been deleted
                written = repr(ast.literal_eval(self.node.value))
                return all(repr(scope[name]) == written for name in self.binds)
        return self.only_defines


@dataclass(eq=False)
class Cell:
    number: int
    source: str
    is_demonstration: bool
    statements: list[Statement] = field(default_factory=list)
    error: Exception | None = None  # why it does not compile


def parse(source: str) -> tuple[str, ast.Module]:
    try:
        return source, ast.parse(source)
    except SyntaxError:  # perhaps only because of magics, a pasted prompt or an indented cell
        if not re.search(r"[%!?]|\A\s|^\s*(>>>|In \[|[,;/])", source, re.MULTILINE):
            raise
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import

        source = TransformerManager().transform_cell(WRAPPERS.sub(r"\1", source))
        return source, ast.parse(source)


def compile_cells(cells: list[Cell]) -> None:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for cell in cells:
        file = f"cell {cell.number}"
        try:
            source, tree = parse(re.sub(r"\r\n?", "\n", cell.source))
            lines = [f"{line}\n" for line in source.split("\n")]
            linecache.cache[file] = len(source), None, lines, file  # the prover reads it there
            for node in tree.body:
                first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                text = "".join(lines[first - 1 : node.end_lineno]).rstrip()
                is_shown = False
                if node is tree.body[-1] and isinstance(node, ast.Expr) and text[-1:] != ";":
                    is_shown, value = True, ast.Expression(node.value)
                    code = compile(value, file, "eval", flags, dont_inherit=True)
                else:
                    code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                cell.statements.append(Statement(node, code, text, is_shown))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cell.error = error


def needed(cells: list[Cell]) -> list[Cell]:
    """Keep the student's cells, and each demonstration that may set or change what they read."""
    ours = [s for cell in cells if cell.is_demonstration for s in cell.statements]
    constant = {name for s in ours if s.only_defines for name in s.binds}
    kept = {cell for cell in cells if not cell.is_demonstration}
    while True:
        count, live = len(kept), set[str]()  # `live` is what is read further down
        anytime = {name for cell in kept for s in cell.statements for name in s.reads_later}
        for cell in reversed(cells):
            wanted = live | anytime
            if cell not in kept:
                # To mention an array may be to change it: `lt.step(old, new)`.
                touched = {name for s in cell.statements for name in s.binds | s.reads - constant}
                if not wanted & (READS_ANYTHING | touched - BUILT_IN):
                    continue
                kept.add(cell)
            for statement in reversed(cell.statements):
                live = live - replaces(statement.node) | statement.reads - counts(statement.node)
        if len(kept) == count:
            return [cell for cell in cells if cell in kept]


def unsettled(cells: list[Cell], lost: Iterable[Statement]) -> set[str]:
    """Return the student's names that depend on a lost statement, or on a name given twice."""
    everything = [s for cell in cells for s in cell.statements if not s.imports]
    given = Counter(name for s in everything for name in s.binds)
    names = {name for name in given if given[name] > 1}
    names |= {name for s in lost for name in s.binds}
    # To mention a table, or a function that fills it, may be to change it.
    functions = {name: s.reads for s in everything if s.only_defines for name in s.binds}
    names |= given.keys() & {key for s in lost for n in s.reads for key in functions.get(n, [n])}
    while more := {name for s in everything if s.reads & names for name in s.binds} - names:
        names |= more
    theirs = (s for cell in cells if not cell.is_demonstration for s in cell.statements)
    return names & {name for s in theirs if not s.is_stub for name in s.binds}


def replaces(node: ast.stmt) -> set[str]:
    return names_in(node.targets, ast.Store) if isinstance(node, ast.Assign) else set()


def counts(node: ast.stmt) -> set[str]:
    """Return a loop's own variables, which it sets before it reads them."""
    if not isinstance(node, ast.For):
        return set()
    return names_in([node.target], ast.Store) - names_in([node.iter], ast.Load)
