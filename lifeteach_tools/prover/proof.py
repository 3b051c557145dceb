"""The result of `prove`, and the error for a call that makes no sense. Neither needs z3."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Literal, NamedTuple, ParamSpec

from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.results import Rich

Parameters = ParamSpec("Parameters")
Status = Literal["proved", "refuted", "unknown", "unsupported"]
Cause = Literal["code wrong", "contract wrong", "invariant false", "invariant too weak"]
Party = Literal["code", "contract", "invariant", "solver"]


class MiswrittenCall(TypeError, ValueError):
    """The arguments of `prove` make no sense. Callers may catch it as either built-in error."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the message alone, since the fault is in the cell that was just run."""
        return [f"This call needs a change. {self}"]


class Row(NamedTuple):
    """A row of a proof's table."""

    obligation: str
    meaning: str
    result: str  # "holds", "fails" or "unknown"


@dataclass(repr=False)
class Proof(Rich):
    """What `prove` found. It is true only if the function was proved. See docs/prover.md."""

    status: Status
    message: str
    table: list[Row] = field(default_factory=list)
    cause: Cause | None = None  # of a refutation
    obligation: str | None = None  # the one that fails, or that was left unproved
    clause: str | None = None  # the name of the clause that is concerned
    line: int | None = None
    panels: list[Panel] = field(default_factory=list)
    at_fault: Party | None = None  # None when it is proved

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        table = "\n".join(f"{result:8} {name}: {meaning}" for name, meaning, result in self.table)
        parts = [f"{self.status}\n{self.message}", table, *map(str, self.panels)]
        return "\n\n".join(filter(None, parts))


def checks_its_call(prove: Callable[Parameters, Proof]) -> Callable[Parameters, Proof]:
    """Make a misspelt keyword, or a contract given by position, a MiswrittenCall too."""
    signature = inspect.signature(prove)

    @wraps(prove)
    def checked(*args: Parameters.args, **options: Parameters.kwargs) -> Proof:
        try:
            signature.bind(*args, **options)
        except TypeError as error:
            raise MiswrittenCall(
                f"`prove` cannot take these arguments ({error}). Write the call like this: "
                "`lt.prove(function, [clause], requires=[...], ensures=[...], example=(...))`."
            ) from None
        return prove(*args, **options)

    return checked
