"""Our own functions as a student would type them: the text of lessons and worked solutions."""

import ast
import inspect
import re
from collections.abc import Callable
from typing import Any

import lifeteach
from lifeteach.public import bare


class Markdown(str):
    """Text that Jupyter formats and a prompt prints plainly."""

    __repr__ = str.__str__

    def _repr_markdown_(self) -> str:
        return str(self)


class Code(Markdown):
    def _repr_markdown_(self) -> str:
        return f"```python\n{self}\n```"


def listing(function: Callable[..., Any]) -> str:
    """Return the source without annotations or decorators, and with `lt.` on public names."""
    text = inspect.getsource(bare(function))
    node = ast.parse(text).body[0]
    assert isinstance(node, ast.FunctionDef)
    for argument in node.args.args:
        argument.annotation = None
    body = "".join(text.splitlines(keepends=True)[node.body[0].lineno - 1 :])
    public = "|".join(lifeteach.__all__)
    body = re.sub(rf"(?<![\w.])({public})\(", r"lt.\1(", body)
    return f"def {node.name}({ast.unparse(node.args)}):\n{body.rstrip()}"


def with_helpers(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """List the function after the helpers that it calls, leaving out those that `lt` offers."""
    function = bare(function)
    found = []
    for name in dict.fromkeys(re.findall(r"(?<![\w.])(\w+)\(", listing(function))):
        helper = function.__globals__.get(name)
        if inspect.isfunction(helper) and helper is not function:
            found += with_helpers(helper)
    return [*dict.fromkeys(found), function]
