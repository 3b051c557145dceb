"""Compiling a notebook's cells a statement at a time, and finding the names that each one uses."""

import __future__

import ast
import dis
import linecache
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

from lifeteach_tools.running.source import codes_within

LOADS = ("LOAD_NAME", "LOAD_GLOBAL")
STORES = ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME")
# IPython is slow to load, so a cell that is not Python is given to it only if it might have a
# magic, a pasted prompt or an indented first line.
MAY_BE_IPYTHON = re.compile(r"[%!?]|\A(\s|(cd|run|time|timeit|prun) )|^\s*(>>>|In \[|[,;/])", re.M)
DEFINED_NAME = re.compile(r"^\s*(?:def +|class +|(?=\w+ *=))(\w+)", re.M)  # in uncompiled text


def global_names(codes: Iterable[CodeType], operations: tuple[str, ...]) -> set[str]:
    """Return the names that some bytecode loads or stores. The compiler knows which are global."""
    instructions = (op for code in codes for op in dis.get_instructions(code))
    return {op.argval for op in instructions if op.opname in operations}


@dataclass(eq=False)
class CellStatement:
    """One statement at the top level of a cell."""

    node: ast.stmt
    code: CodeType
    text: str
    is_shown: bool  # it is the cell's last expression, whose value Jupyter keeps as `_`

    @cached_property
    def magic_text(self) -> str:
        """The code that it hands to IPython, in which our compiler sees only strings.

        `%time y = f(x)` has become `get_ipython().run_line_magic("time", "y = f(x)")`.
        """
        if not any("get_ipython" in code.co_names for code in codes_within(self.code)):
            return ""
        constants = (node for node in ast.walk(self.node) if isinstance(node, ast.Constant))
        return "\n".join(str(constant.value) for constant in constants)

    @cached_property
    def binds(self) -> set[str]:
        """The global names that it sets or deletes."""
        names = global_names([self.code], STORES) | set(DEFINED_NAME.findall(self.magic_text))
        return names | {"_"} if self.is_shown else names

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it reads, also inside any function that it defines."""
        return global_names([self.code], LOADS) | self.inner_reads

    @cached_property
    def inner_reads(self) -> set[str]:
        """Those that its functions, classes, comprehensions and magics read."""
        _, *inner = codes_within(self.code)
        return global_names(inner, LOADS) | set(re.findall(r"\w+", self.magic_text))

    @cached_property
    def reads_later(self) -> set[str]:
        """Those that it reads whenever one of its functions is called."""
        functions = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
        has_function = any(isinstance(node, functions) for node in ast.walk(self.node))
        return self.inner_reads if has_function or self.magic_text else set()

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def imports_lifeteach(self) -> bool:
        match self.node:
            case ast.ImportFrom(str(module)) | ast.Import([ast.alias(module), *_]):
                return module.startswith("lifeteach")
        return False

    @property
    def is_def(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)

    @property
    def only_defines(self) -> bool:
        return self.is_import or self.is_def

    @property
    def deletes_a_name(self) -> bool:
        return isinstance(self.node, ast.Delete) and bool(self.binds)

    @cached_property
    def is_stub(self) -> bool:
        """Whether it is an exercise's function as it was handed out."""
        match self.node:
            case ast.FunctionDef(body=[only] | [ast.Expr(ast.Constant()), only]):  # a docstring
                return isinstance(only, ast.Raise) and "NotImplementedError" in self.reads
        return False


@dataclass(eq=False)
class CodeCell:
    number: int
    source: str
    is_demonstration: bool
    statements: list[CellStatement] = field(default_factory=list)
    error: Exception | None = None  # why it does not compile


def compile_cells(cells: list[CodeCell]) -> None:
    """Fill in each cell's statements, or its error."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for cell in cells:
        file = f"cell {cell.number}"
        try:
            source, tree = parse(re.sub(r"\r\n?", "\n", cell.source))
            lines = [f"{line}\n" for line in source.split("\n")]
            linecache.cache[file] = (len(source), None, lines, file)  # the prover reads it there
            for node in tree.body:
                first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
                text = "".join(lines[first - 1 : node.end_lineno]).rstrip()
                if cell.source.lstrip().startswith("%%"):
                    text = cell.source
                is_shown = False
                part: ast.Module | ast.Expression = ast.Module([node], [])
                if node is tree.body[-1] and isinstance(node, ast.Expr) and text[-1:] != ";":
                    is_shown = True
                    part = ast.Expression(node.value)
                code = compile(part, file, "eval" if is_shown else "exec", flags, dont_inherit=True)
                # `from __future__ import annotations` holds for all later cells.
                flags |= code.co_flags & __future__.annotations.compiler_flag
                cell.statements.append(CellStatement(node, code, text, is_shown))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cell.error = error


def parse(source: str) -> tuple[str, ast.Module]:
    """Return a cell as plain Python, and its syntax tree. Start IPython if the cell needs it."""
    try:
        if "get_ipython" not in source:
            return source, ast.parse(source)
    except SyntaxError:
        if not MAY_BE_IPYTHON.search(source):
            raise
    from lifeteach_tools.classroom.marking.executing import magics

    source = magics.shell().transform_cell(source)
    return source, ast.parse(source)
