"""A function's source and its helpers, and the student's own line in a stack of calls."""

import ast
import hashlib
import inspect
import linecache
import os
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, cast

import numpy as np

Definition = ast.FunctionDef | ast.Lambda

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
    """Say whether some code is from anywhere but lifeteach, Python itself or a library."""
    return not code.co_filename.startswith(LIBRARIES)


def students_line(innermost_first: Iterable[tuple[FrameType, int]]) -> Place | None:
    """Return the innermost line that is not in lifeteach or another library."""
    for frame, number in innermost_first:
        if is_students(frame.f_code):
            return _place(frame.f_code, number)
    return None


def raised_at(error: BaseException) -> Place | None:
    return students_line(reversed(list(traceback.walk_tb(error.__traceback__))))


def definition(function: Callable[..., object]) -> Definition | None:
    """Return the syntax tree of a function, or None if the source that it came from is gone."""
    code = getattr(function, "__code__", None)
    return _definition(code, "".join(linecache.getlines(code.co_filename))) if code else None


@cache
def _definition(code: CodeType, text: str) -> Definition | None:
    """A file may have been edited since it ran, so accept only text that compiles to this code."""
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        statements = ast.parse(text).body
        for statement in statements:
            functions = [node for node in ast.walk(statement) if isinstance(node, Definition)]
            start = (code.co_name, code.co_firstlineno)
            candidates = [node for node in functions if start_of(node) == start]
            if not candidates:
                continue
            # IPython compiles one statement at a time, and Python the whole file.
            for body in ([statement], statements):
                compiled = compile(ast.Module(body, []), "", "exec", dont_inherit=True)
                for other in codes_within(compiled):
                    if _meaning(other) == _meaning(code) and (node := _choose(other, candidates)):
                        return node
    return None


def _choose(code: CodeType, candidates: list[Definition]) -> Definition | None:
    """Choose among the functions that start on a line. Lambdas are told apart by their columns."""
    if code.co_name != "<lambda>":
        return candidates[0]
    starts = [(line, column) for line, _, column, end in code.co_positions() if end]
    ends = [(line, column) for _, line, _, column in code.co_positions() if column]
    around = [
        node
        for node in candidates
        if isinstance(node, ast.Lambda)
        and starts
        and (node.body.lineno, node.body.col_offset) <= min(starts)
        and max(ends) <= (node.body.end_lineno, node.body.end_col_offset)
    ]
    return max(around, key=lambda node: node.col_offset, default=None)  # the innermost


def functions_reached(
    function: Callable[..., object], wanted: Callable[[FunctionType], bool]
) -> list[FunctionType]:
    """List a function, and each wanted function that it names, directly or through another."""
    found = [function] if inspect.isfunction(function) else []
    for member in found:
        for other in _things_named(member):
            if inspect.isfunction(other) and other not in found and wanted(other):
                found.append(other)
    return found


def _things_named(function: FunctionType) -> Iterator[object]:
    """Yield the value of each outer name, or `module.name`, that a function uses."""
    scope = surroundings(function)
    tree = definition(function)
    if not tree:  # it was typed at a prompt, or given to `exec`
        for code in codes_within(function.__code__):
            yield from map(scope.get, code.co_names)
        return
    decorators = getattr(tree, "decorator_list", [])  # they have run, and no call uses them
    parts = [part for part in ast.iter_child_nodes(tree) if part not in decorators]
    for node in (node for part in parts for node in ast.walk(part)):
        match node:
            case ast.Name(name) if name not in function.__code__.co_varnames:
                yield scope.get(name)
            case ast.Attribute(ast.Name(owner), name) if inspect.ismodule(scope.get(owner)):
                yield vars(scope[owner]).get(name)


def own_functions(answer: Callable[..., object]) -> list[FunctionType]:
    """List an answer, and the student's other functions that it uses."""
    return functions_reached(answer, lambda helper: is_students(helper.__code__))


def family(function: Callable[..., object]) -> Iterator[tuple[FunctionType, Definition]]:
    """Yield a function and all that it uses, ours too but not NumPy's, each with its source."""
    for member in functions_reached(function, lambda helper: not in_numpy(helper)):
        if tree := definition(member):
            yield member, tree


def in_numpy(function: Callable[..., object]) -> bool:
    return str(function.__module__).partition(".")[0] == "numpy"


def define(text: str, name: str, scope: Mapping[str, object]) -> FunctionType:
    """Run the text of a `def` with these globals, and return a function whose source is known."""
    filename = f"<written {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    found = dict(scope)
    exec(compile(text, filename, "exec", dont_inherit=True), found)
    return cast(FunctionType, found[name])


def parameters(function: Callable[..., object]) -> list[str]:
    """Name a function's parameters. `inspect.signature` would run its annotations on 3.14."""
    code = function.__code__
    return list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])


def defaults(function: Callable[..., object]) -> dict[str, Any]:
    """Return the default value of each parameter that has one."""
    names = parameters(function)[: function.__code__.co_argcount]
    last = zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)
    return dict(last) | (function.__kwdefaults__ or {})


def surroundings(function: Callable[..., object]) -> dict[str, Any]:
    """Return the globals of a function, and the variables of the functions around it."""
    scope = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            scope[name] = cell.cell_contents
        except ValueError:  # not given a value yet, though it still hides any global
            scope.pop(name, None)
    return scope


def place_of(function: Callable[..., object], node: ast.AST) -> Place:
    """Return the line on which a part of a function starts."""
    code = function.__code__
    return _place(code, getattr(node, "lineno", code.co_firstlineno))


def _place(code: CodeType, number: int) -> Place:
    return Place(code.co_name, number, linecache.getline(code.co_filename, number).strip())


def start_of(node: Definition) -> tuple[str, int]:
    """Return the name and the first line that a function's code object will have."""
    if isinstance(node, ast.Lambda):
        return "<lambda>", node.lineno
    return node.name, min([node.lineno, *(part.lineno for part in node.decorator_list)])


def codes_within(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of each function or comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_within(constant)


def _meaning(code: CodeType) -> CodeType:
    """Leave out what depends on how a text was compiled. `==` on the rest tells 1 from True."""
    constants = [_meaning(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.replace(co_flags=0, co_linetable=b"", co_consts=tuple(constants))


def names_in(nodes: Iterable[ast.AST], use: type[ast.expr_context]) -> set[str]:
    """Return the variables that these nodes read (ast.Load) or assign (ast.Store)."""
    names = set()
    for node in nodes:
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and isinstance(part.ctx, use):
                names.add(part.id)
            elif isinstance(part, ast.FunctionDef) and use is ast.Store:
                names.add(part.name)
    return names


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


def is_written_negative(index: ast.expr) -> bool:
    """`values[-1]` means what it says, unlike an index that only comes out negative."""
    return isinstance(index, ast.UnaryOp) and isinstance(index.operand, ast.Constant)


def indices_of(node: ast.Subscript) -> list[ast.expr]:
    """Return `[i, j]` for `board[i, j]`, and `[k]` for `values[k]`."""
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
