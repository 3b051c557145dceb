"""Our own functions as a student would type them: the text of lessons and worked solutions."""

import ast
import inspect
import re
from collections.abc import Callable

import lifeteach
from lifeteach.public import bare

# A call such as `new_board(`, but not `lt.new_board(` or `my_new_board(`.
PUBLIC_CALL = re.compile(rf"(?<![\w.])(?<!def )({'|'.join(lifeteach.__all__)})\(")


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

    head = f"def {name or tree.name}({ast.unparse(tree.args)}):"
    body = text.splitlines()[tree.body[0].lineno - 1 :]
    return "\n".join([head, *(PUBLIC_CALL.sub(r"lt.\g<0>", line) for line in body)])
