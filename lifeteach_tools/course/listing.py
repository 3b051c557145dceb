"""Our own functions as a student would type them: the text of lessons and worked solutions."""

import ast
import inspect
from collections.abc import Callable

import lifeteach
from lifeteach.public import bare


class Markdown(str):
    """Text that Jupyter formats and a prompt prints plainly."""

    __repr__ = str.__str__

    def _repr_markdown_(self) -> str:
        return str(self)


class Code(Markdown):
    """Python that Jupyter shows in colour."""

    def _repr_markdown_(self) -> str:
        return f"```python\n{self}\n```"


def listing(function: Callable[..., object], name: str | None = None) -> str:
    """Return the source without annotations or decorators, and with `lt.` on public names.

    The body is edited as text, so that it keeps its comments and its layout.
    """
    text = inspect.getsource(bare(function))
    tree = ast.parse(text).body[0]
    assert isinstance(tree, ast.FunctionDef)
    for argument in tree.args.args:
        argument.annotation = None

    lines = text.splitlines()
    for called in reversed(names_called(tree)):  # from the end, so that no edit moves the others
        if called.id in lifeteach.__all__:
            line = lines[called.lineno - 1]
            lines[called.lineno - 1] = f"{line[: called.col_offset]}lt.{line[called.col_offset :]}"
    head = f"def {name or tree.name}({ast.unparse(tree.args)}):"
    return "\n".join([head, *lines[tree.body[0].lineno - 1 :]])


def names_called(tree: ast.FunctionDef) -> list[ast.Name]:
    """List the names that the body of a function calls, in the order in which they are written."""
    calls = [n for statement in tree.body for n in ast.walk(statement) if isinstance(n, ast.Call)]
    names = [call.func for call in calls if isinstance(call.func, ast.Name)]
    return sorted(names, key=lambda name: (name.lineno, name.col_offset))
