"""The allow-list of syntax, and what to write in place of the rest.

The rest is refused even where it could never run: a `yield` or an `import` changes a function
just by being there. A node or a field that a later Python adds is refused until it is listed here.
"""

import ast
import builtins
from collections.abc import Callable, Iterator
from dis import get_instructions
from functools import lru_cache
from itertools import combinations

from lifeteach_tools.prover.model.goals import Miswritten, Unsupported
from lifeteach_tools.running.source import (
    codes_within,
    definition,
    family,
    indices_of,
    is_students,
    is_written_negative,
    names_in,
    place_of,
)

# Each kind of node that may appear, with those of its fields that may be filled in.
ALLOWED = {
    ast.FunctionDef: "name args body returns",
    ast.Lambda: "args body",
    ast.arguments: "posonlyargs args kwonlyargs kw_defaults defaults",
    ast.arg: "arg annotation",
    ast.Assign: "targets value",
    ast.AnnAssign: "target annotation value simple",
    ast.AugAssign: "target op value",
    ast.Expr: "value",
    ast.If: "test body orelse",
    ast.For: "target iter body orelse",
    ast.While: "test body orelse",
    ast.Return: "value",
    ast.Assert: "test msg",
    ast.Raise: "exc cause",
    ast.Try: "body handlers orelse",
    ast.ExceptHandler: "type body",
    ast.Pass: "",
    ast.Break: "",
    ast.Continue: "",
    ast.Name: "id ctx",
    ast.Constant: "value kind",
    ast.Attribute: "value attr ctx",
    ast.Subscript: "value slice ctx",
    ast.Slice: "lower upper step",
    ast.UnaryOp: "op operand",
    ast.BinOp: "left op right",
    ast.BoolOp: "op values",
    ast.Compare: "left ops comparators",
    ast.IfExp: "test body orelse",
    ast.Call: "func args keywords",
    ast.keyword: "arg value",
    ast.Tuple: "elts ctx",
    ast.List: "elts ctx",
    ast.Set: "elts",
    ast.Dict: "keys values",  # harmless in an error's message, and refused if it is ever reached
    ast.GeneratorExp: "elt generators",
    ast.ListComp: "elt generators",
    ast.SetComp: "elt generators",
    ast.comprehension: "target iter ifs",
    ast.JoinedStr: "values",
    ast.FormattedValue: "value conversion format_spec",
}
# These have no fields. expressions.py has its own tables of the operators that it can apply.
SYMBOLS = ast.operator | ast.unaryop | ast.boolop | ast.cmpop | ast.expr_context
# A real function exists already, so these parts of its `def` have done all that they will do.
ALREADY_RUN = ("decorator_list", "type_params")

# What to write in place of a kind of node, or of a field.
ADVICE: dict[type | str, str] = {
    **dict.fromkeys(
        [ast.Import, ast.ImportFrom],
        "an `import` inside a function is not modelled: move it above the `def`",
    ),
    **dict.fromkeys(
        [ast.Global, ast.Nonlocal],
        "`global` and `nonlocal` are not modelled: pass the value in, and return it",
    ),
    **dict.fromkeys(
        [ast.Yield, ast.YieldFrom, ast.Await],
        "`yield` and `await` are not modelled: put the values in a list",
    ),
    **dict.fromkeys(
        ["handlers", "finalbody", "name"],
        "`try` is modelled only with one plain `except IndexError:`",
    ),
    ast.NamedExpr: "`:=` is not modelled: assign the variable on a line of its own",
    ast.Match: "`match` is not modelled: use `if` and `elif`",
    ast.Delete: "`del` is not modelled: use `pop` to take an entry out of a list",
    ast.Starred: "`*` before a list is not modelled: index it or slice it",
    ast.DictComp: "a dictionary is not modelled: use a list",
    "decorator_list": "a decorator is not modelled: take it off",
    "type_params": "a type parameter is not modelled: take out the square brackets",
    "vararg": "a `*` parameter is not modelled: take the `*` off, and pass the values in one list",
    "kwarg": "a `**` parameter is not modelled: name each parameter",
    "is_async": "`async` is not modelled: do without it",
}


def require_readable(function: Callable[..., object]) -> ast.FunctionDef | ast.Lambda:
    """Return a function's syntax tree, or refuse the first line of it that is not allowed."""
    tree = definition(function)
    if not tree:
        raise Unsupported(
            f"the source of `{function.__name__}` cannot be found, or has changed since it was "
            "run. Run its `def` again"
        )
    if refusal := _first_refusal(tree):
        node, why = refusal
        raise Unsupported(why, place_of(function, node))
    return tree


@lru_cache(maxsize=256)
def _first_refusal(tree: ast.AST) -> tuple[ast.AST, str] | None:
    return next(_refusals(tree, tree, ALREADY_RUN), None)


def _refusals(
    node: ast.AST, located: ast.AST, ignored: tuple[str, ...] = ()
) -> Iterator[tuple[ast.AST, str]]:
    """Yield each fault under a node, with the nearest node that has a line number."""
    if isinstance(node, SYMBOLS):
        return
    located = node if hasattr(node, "lineno") else located
    if type(node) not in ALLOWED:
        first_word = ast.unparse(node).split()[0]
        yield located, ADVICE.get(type(node), f"`{first_word}` is not modelled: do without it")
        return
    if why := _bad_combination(node):
        yield located, why
    for name, value in ast.iter_fields(node):
        if name in ALLOWED[type(node)].split():
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, ast.AST):
                    yield from _refusals(part, located)
        elif value and name not in ignored:
            yield located, ADVICE.get(name, "this way of writing it is not modelled")


def _bad_combination(node: ast.AST) -> str | None:
    """Refuse allowed parts that together would not mean what the model takes them to."""
    match node:
        case ast.Try(handlers=[] | [_, _, *_]):
            return ADVICE["handlers"]
        case ast.AnnAssign(simple=0):
            return "only a variable's annotation is modelled: take this one out"
        case ast.keyword(arg=None):
            return "`**` in a call is not modelled: name each argument"
        case ast.Name(name) if name.startswith("__") and not name.endswith("__"):
            return f"inside a class, `{name}` would mean something else: rename it"
        case ast.GeneratorExp(_, loops) | ast.ListComp(_, loops) | ast.SetComp(_, loops):
            if any(isinstance(part, ast.Lambda) for part in ast.walk(node)):
                return "a `lambda` inside a comprehension is not modelled: give it a name outside"
            targets = [names_in([loop.target], ast.Store) for loop in loops]
            if any(a & b & names_in([node], ast.Load) for a, b in combinations(targets, 2)):
                return "two `for`s in one comprehension share a variable: rename one"
    return None


def require_no_slip(clause: Callable[..., object]) -> None:
    """Refuse what would make a clause of a contract false, and so blame or excuse the code."""
    for function, tree in family(clause):
        if not is_students(function.__code__):
            continue
        codes = codes_within(function.__code__)
        steps = (step for code in codes for step in get_instructions(code))
        wanted = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        missing = wanted - {*function.__globals__, *vars(builtins)}
        for node in ast.walk(tree):
            match node:
                case ast.Name(name) if name in missing:
                    raise Miswritten(f"`{name}` is not defined", place_of(function, node))
                case ast.Subscript() if any(map(is_written_negative, indices_of(node))):
                    why = "a clause may not use a negative index: count from `len(...)`"
                    raise Miswritten(why, place_of(function, node))
