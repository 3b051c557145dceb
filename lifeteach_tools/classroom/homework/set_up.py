"""Writing a handout's set-up cell, which holds all that students may know of its exercises."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from types import FunctionType
from typing import cast

import nbformat
import numpy as np
from nbformat import NotebookNode

from lifeteach_tools.checker.evidence import Yielded, cases_of
from lifeteach_tools.checker.registry import MISTAKES
from lifeteach_tools.classroom.homework.drafts import Draft, FaultyVersion
from lifeteach_tools.classroom.homework.homework import DRAFTS
from lifeteach_tools.running.compare import difference
from lifeteach_tools.running.describe import brief, literal
from lifeteach_tools.running.source import definition, names_in, surroundings

TAG = "lifeteach-setup"
OPENING = """\
# Run this cell first. It tells lt.check and lt.hint about the exercises, and needs no changes.
import lifeteach as lt
from lifeteach.classroom import homework
"""
IMPORTS = {
    "np.array(": "import numpy as np\n",
    "Fraction(": "from fractions import Fraction\n",
    "Decimal(": "from decimal import Decimal\n",
}
# These pass on functions from lifeteach_tools, which is internal, so a handout must not name it.
RELEASED_PATHS = [
    "lifeteach",
    "lifeteach.sealed",
    "lifeteach.display.draw",
    "lifeteach.display.explore",
    "lifeteach.exercises.cases",
]


def add_set_up(notebook: NotebookNode, names: list[str]) -> None:
    """Put the cell for these exercises first, in place of any earlier one."""
    notebook.cells = [cell for cell in notebook.cells if TAG not in cell.metadata.get("tags", [])]
    if not names:
        return
    calls = "\n".join(install_call(DRAFTS[name]) for name in names)
    imports = "".join(line for sign, line in IMPORTS.items() if sign in calls)
    cell = nbformat.v4.new_code_cell(f"{OPENING}{imports}\n{calls}", id=TAG)
    cell.metadata = {"tags": [TAG], "jupyter": {"source_hidden": True}}
    notebook.cells.insert(0, cell)


def install_call(draft: Draft) -> str:
    """Return the text of the call to `recorded.install` that describes one exercise."""
    task = draft.task
    options: dict[str, object] = {"hints": task.hints, "points": task.points}
    options |= {"proof": proof_of(draft)} if draft.loop else recorded(draft)
    lines = [f"    {key}={as_code(draft, value)},\n" for key, value in options.items() if value]
    return f"homework.install(\n    {task.name!r},\n{''.join(lines)})"


def recorded(draft: Draft) -> dict[str, object]:
    """Return what the reference and the faulty versions do, on the visible cases only."""
    task = draft.task
    cases = draft.tried.visible
    results = [result for _, result in cases_of(task)[: len(cases)]]
    mistakes = []
    for entry in MISTAKES:
        if isinstance(entry.fits, FaultyVersion) and entry.fits.task is task:
            calls = entry.fits.try_out().calls[: entry.fits.visible]
            if any(call.failed for call in calls) and can_be_written(calls):
                mistakes.append((entry.name, entry.explanation, calls))
    return {
        "parameters": task.parameters,
        "writes": task.writes,
        "may_change": task.may_change,
        "cases": cases,
        "results": results,
        "yields": isinstance(results[0], Yielded),
        "returns": (draft.returns or [])[: len(cases)],
        "mistakes": mistakes,
    }


def can_be_written(value: object) -> bool:
    """Say whether a value comes back the same from the code that we would write for it."""
    with suppress(Exception):
        again = eval(literal(value), {"np": np, "Fraction": Fraction, "Decimal": Decimal})
        return difference(again, value) is None
    return False


def as_code(draft: Draft, value: object) -> str:
    if not can_be_written(value):
        raise draft.bad(
            f"needs {brief(value)} in its handout, which can hold only numbers, strings, None, "
            "lists, tuples, sets, dicts and NumPy arrays"
        )
    return literal(value)


def proof_of(draft: Draft) -> str:
    """Return a program that defines the loop and its contract, and ends by making `decide`."""
    statements: dict[str, str] = {}  # by the name that each defines

    def released(module: str, name: str) -> str:
        if module.startswith("lifeteach_tools"):
            raise draft.bad(
                f"needs `{name}` in its handout, but that is from lifeteach_tools, which may "
                "change before your students run it. Write your own version in this module"
            )
        return module

    def expression(value: object) -> str:
        """Return code for a value, and add to `statements` whatever that code needs."""
        if isinstance(value, list | tuple) and value and all(map(callable, value)):
            return f"[{', '.join(map(expression, value))}]"
        if not callable(value):
            return as_code(draft, value)
        value = cast(FunctionType, value)
        node = definition(value)
        if node is None or any(value is other.task.reference for other in DRAFTS.values()):
            raise draft.bad(f"needs `{value.__name__}` in its handout, which must not show that")
        if value.__name__ in statements:
            return value.__name__
        if isinstance(node, ast.FunctionDef):
            statements[node.name] = without_annotations(node)
        for name, used in outside_names(value, node):
            if inspect.ismodule(used):
                statements[name] = f"import {released(used.__name__, name)} as {name}"
            elif callable(used) and getattr(used, "__globals__", None) is not value.__globals__:
                used = cast(FunctionType, used)
                module = released(module_of(used), name)
                statements[name] = f"from {module} import {used.__name__} as {name}"
            elif (code := expression(used)) != name:
                statements[name] = f"{name} = {code}"
        return node.name if isinstance(node, ast.FunctionDef) else ast.unparse(node)

    contract = "".join(f", {key}={expression(value)}" for key, value in draft.contract.items())
    last = f"decide = invariant_of({expression(draft.loop)}{contract})"
    return "\n".join(["import numpy as np", *statements.values(), last])


def module_of(function: Callable[..., object]) -> str:
    """Name the module from which a handout should import a function."""
    for path in RELEASED_PATHS:
        if getattr(import_module(path), function.__name__, None) is function:
            return path
    return function.__module__


def without_annotations(node: ast.FunctionDef) -> str:
    """Return a definition as text, with none of the names that only its `def` line needs."""
    bare = ast.parse(ast.unparse(node)).body[0]  # a copy
    assert isinstance(bare, ast.FunctionDef)
    bare.returns = None
    bare.decorator_list = []
    for argument in bare.args.args:
        argument.annotation = None
    return ast.unparse(bare)


def outside_names(
    function: Callable[..., object], node: ast.FunctionDef | ast.Lambda
) -> Iterator[tuple[str, object]]:
    """Yield the name and the value of each variable that a function reads from outside itself."""
    outside = surroundings(function)
    body: list[ast.AST] = [*node.body] if isinstance(node, ast.FunctionDef) else [node.body]
    code = function.__code__
    own = {*code.co_varnames, *code.co_cellvars, *names_in(body, ast.Store)}
    used = names_in([*body, *node.args.defaults], ast.Load) - own
    return ((name, outside[name]) for name in sorted(used) if name in outside)
