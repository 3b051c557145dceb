"""The syntax that the prover reads, and what to write in place of the rest.

The rest is refused even where it could never run: a `yield` or an `import` changes a function
just by being there.
"""

import ast
import builtins
from collections.abc import Callable
from dis import get_instructions
from functools import lru_cache
from itertools import combinations
from typing import Any

from lifeteach_tools.prover.proof import Miswritten, Unsupported
from lifeteach_tools.running.source import (
    codes_within,
    family,
    indices_of,
    is_students,
    is_written_negative,
    names_in,
    place_of,
)

STATEMENTS = (
    *(ast.FunctionDef, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass, ast.If),
    *(ast.For, ast.While, ast.Break, ast.Continue, ast.Return, ast.Assert, ast.Raise, ast.Try),
)


def require_readable(function: Callable[..., Any], tree: ast.AST) -> None:
    if refusal := _first_refusal(tree):
        raise Unsupported(refusal[1], place_of(function, refusal[0]))


def require_no_slip(clause: Callable[..., Any]) -> None:
    """Refuse what would make a clause of a contract false, and so blame or excuse the code."""
    for function, tree in family(clause):
        steps = (
            step for code in codes_within(function.__code__) for step in get_instructions(code)
        )
        wanted = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        missing = wanted - {*function.__globals__, *vars(builtins)}
        for node in ast.walk(tree) if is_students(function.__code__) else ():
            match node:
                case ast.Name(name) if name in missing:
                    raise Miswritten(f"`{name}` is not defined", place_of(function, node))
                case ast.Subscript() if any(map(is_written_negative, indices_of(node))):
                    why = "a clause may not use a negative index: count from `len(...)`"
                    raise Miswritten(why, place_of(function, node))


@lru_cache(maxsize=256)
def _first_refusal(tree: ast.AST) -> tuple[Any, str] | None:
    found = [(node, why) for node in ast.walk(tree) if (why := _refusal(node, tree))]
    return min(found, key=lambda pair: getattr(pair[0], "lineno", 0), default=None)


def _refusal(node: ast.AST, tree: ast.AST) -> str | None:
    match node:
        case ast.Import() | ast.ImportFrom():
            return "an `import` inside a function is not modelled: move it above the `def`"
        case ast.Global() | ast.Nonlocal():
            return "`global` and `nonlocal` are not modelled: pass the value in, and return it"
        case ast.Yield() | ast.YieldFrom() | ast.Await():
            return "`yield` and `await` are not modelled: put the values in a list"
        case ast.NamedExpr():
            return "`:=` is not modelled: assign the variable on a line of its own"
        case ast.Match():
            return "`match` is not modelled: use `if` and `elif`"
        case ast.Delete():
            return "`del` is not modelled: use `pop` to take an entry out of a list"
        case ast.FunctionDef(decorator_list=[_, *_]) if node is not tree:
            return "a decorator is not modelled: take it off"
        case ast.FunctionDef() if node is not tree and getattr(node, "type_params", None):
            return "a type parameter is not modelled: take out the square brackets"
        case ast.FunctionDef(args=given) | ast.Lambda(args=given) if given.vararg or given.kwarg:
            return "`*` and `**` parameters are not modelled: name each parameter"
        case ast.Try(handlers=handlers, finalbody=last) if (
            last or len(handlers) != 1 or handlers[0].name
        ):
            return "`try` is modelled only with one plain `except IndexError:`"
        case ast.AnnAssign(simple=0):
            return "only a variable's annotation is modelled: take this one out"
        case ast.Name(name) if name.startswith("__") and not name.endswith("__"):
            return f"inside a class, `{name}` would mean something else: rename it"
        case ast.Starred():
            return "`*` before a list is not modelled: index it or slice it"
        case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() if any(
            isinstance(part, ast.Lambda) for part in ast.walk(node)
        ):
            return "a `lambda` inside a comprehension is not modelled: give it a name outside"
        case ast.GeneratorExp(_, loops) | ast.ListComp(_, loops) | ast.SetComp(_, loops):
            if any(loop.is_async for loop in loops):
                return "`async` is not modelled: do without it"
            targets = [names_in([loop.target], ast.Store) for loop in loops]
            if any(a & b & names_in([node], ast.Load) for a, b in combinations(targets, 2)):
                return "two `for`s in one comprehension share a variable: rename one"
        case ast.stmt() if not isinstance(node, STATEMENTS):
            return f"`{ast.unparse(node).split()[0]}` is not modelled: do without it"
    return None
