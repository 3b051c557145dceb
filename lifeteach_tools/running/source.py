"""Finding the source of a function, and the student's own line in a stack of calls."""

import ast
import hashlib
import linecache
import os
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

INSTALLED_IN = Path(__file__).parents[2]  # the folder that holds both of our packages
LIBRARIES = (
    f"{INSTALLED_IN / 'lifeteach'}{os.sep}",
    f"{INSTALLED_IN / 'lifeteach_tools'}{os.sep}",
    str(Path(np.__file__).parent.parent),
    sysconfig.get_path("stdlib"),
    "<frozen",
)


class Place(NamedTuple):
    """A line of code."""

    function: str
    number: int
    text: str

    def __str__(self) -> str:
        return f"line {self.number}, in {self.function}" + (f": {self.text}" if self.text else "")


def is_students(code: CodeType) -> bool:
    return not code.co_filename.startswith(LIBRARIES)


def students_line(innermost_first: Iterable[tuple[FrameType, int]]) -> Place | None:
    """Return the innermost line that is not in lifeteach or another library."""
    for frame, number in innermost_first:
        if is_students(code := frame.f_code):
            return Place(code.co_name, number, linecache.getline(code.co_filename, number).strip())
    return None


def raised_at(error: BaseException) -> Place | None:
    return students_line(reversed(list(traceback.walk_tb(error.__traceback__))))


def definition(function: Callable[..., Any]) -> ast.FunctionDef | ast.Lambda | None:
    """Return the syntax tree of a function, or None if the source that it came from is gone."""
    code = getattr(function, "__code__", None)
    return _definition(code, "".join(linecache.getlines(code.co_filename))) if code else None


@cache
def _definition(code: CodeType, text: str) -> ast.FunctionDef | ast.Lambda | None:
    # A file may have been edited since it ran, so accept only text that compiles to this code.
    # Python compiles a file whole, and IPython one statement at a time.
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        for top in tree.body:
            nodes = [n for n in ast.walk(top) if isinstance(n, ast.FunctionDef | ast.Lambda)]
            nodes = [n for n in nodes if _starts(n) == (code.co_name, code.co_firstlineno)]
            for body in ([top], tree.body) if nodes else ():
                compiled = compile(ast.Module(body, []), "", "exec", dont_inherit=True)
                for other in codes_within(compiled):
                    if _meaning(other) == _meaning(code) and (node := _written_as(other, nodes)):
                        return node
    return None


def _written_as(
    code: CodeType, nodes: list[ast.FunctionDef | ast.Lambda]
) -> ast.FunctionDef | ast.Lambda | None:
    """Choose among the functions that start on a line. Lambdas are told apart by their columns."""
    if code.co_name != "<lambda>":
        return nodes[0]
    spans = [(line, start, last, end) for line, last, start, end in code.co_positions() if end]
    around = [
        node
        for node in nodes
        if isinstance(node, ast.Lambda)
        and all(
            (node.body.lineno, node.body.col_offset) <= (line or 0, start or 0)
            and (last or 0, end) <= (node.body.end_lineno or 0, node.body.end_col_offset or 0)
            for line, start, last, end in spans
        )
    ]
    return max(around, key=lambda node: node.col_offset) if spans and around else None


def define(text: str, name: str, scope: Mapping[str, Any]) -> Callable[..., Any]:
    """Run the text of a `def` with these globals, and return a function whose source is known."""
    filename = f"<written {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    found = dict(scope)
    exec(compile(text, filename, "exec", dont_inherit=True), found)
    function: Callable[..., Any] = found[name]
    return function


def parameters(function: Callable[..., Any]) -> list[str]:
    """Name a function's parameters. `inspect.signature` would run its annotations on 3.14."""
    code = function.__code__
    return list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])


def defaults(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the default value of each parameter that has one."""
    names = parameters(function)[: function.__code__.co_argcount]
    last = zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)
    return dict(last) | (function.__kwdefaults__ or {})


def surroundings(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the globals of a function, and the variables of the functions around it."""
    scope = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            scope[name] = cell.cell_contents
        except ValueError:  # not given a value yet, though it still hides any global
            scope.pop(name, None)
    return scope


def place_of(function: Callable[..., Any], node: ast.AST) -> Place:
    """Return the line on which a part of a function starts."""
    code = function.__code__
    number = getattr(node, "lineno", code.co_firstlineno)
    return Place(code.co_name, number, linecache.getline(code.co_filename, number).strip())


def _starts(node: ast.FunctionDef | ast.Lambda) -> tuple[str, int]:
    if isinstance(node, ast.Lambda):
        return "<lambda>", node.lineno
    return node.name, min([node.lineno, *(part.lineno for part in node.decorator_list)])


def codes_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_within(constant)


def _meaning(code: CodeType) -> Any:
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars
    shape = code.co_firstlineno, code.co_argcount, code.co_kwonlyargcount, code.co_exceptiontable
    return code.co_code, names, shape, _typed(code.co_consts)


def _typed(constant: Any) -> Any:
    """Describe a constant so that 1, 1.0 and True differ."""
    if isinstance(constant, tuple):
        return tuple(map(_typed, constant))
    return _meaning(constant) if isinstance(constant, CodeType) else (type(constant), constant)


def names_in(nodes: Iterable[ast.AST], use: type[ast.expr_context]) -> set[str]:
    """Return the variables that these nodes read (ast.Load) or assign (ast.Store)."""
    inside = [part for node in nodes for part in ast.walk(node)]
    names = {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, use)}
    return names | {n.name for n in inside if isinstance(n, ast.FunctionDef) and use is ast.Store}
