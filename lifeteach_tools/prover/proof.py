"""The result of `prove`. Nothing here needs the solver."""

from dataclasses import dataclass, field
from enum import StrEnum

from lifeteach_tools.pictures.card import Rich
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.source import Place


class Kind(StrEnum):
    """What a verification condition asks for, or what a real run was seen to break."""

    START = "start"  # the invariant holds when the loop is reached
    STEP = "step"  # a turn of the loop keeps the invariant
    EXIT = "exit"  # `ensures` holds when the function returns
    SAFE = "safe"  # nothing raises, and no index is negative
    ENDS = "ends"  # a `while` loop stops
    EXACT = "exact"  # the model does what Python does


class Unsupported(Exception):
    """The prover does not model this.

    `reason` is a phrase in lower case, with no full stop. `bits` is set when the only obstacle is
    a number that may not fit in NumPy's integers of that width.
    """

    def __init__(self, reason: str, place: Place | None = None, bits: int | None = None) -> None:
        super().__init__(reason)
        self.place = place
        self.bits = bits


class Miswritten(Unsupported):
    """A clause does not say what it was plainly meant to, and so is not worth testing."""


@dataclass(repr=False)
class Proof(Rich):
    status: str  # "proved", "refuted", "unknown" or "unsupported"
    message: str
    table: list[tuple[str, str, str]] = field(default_factory=list)  # obligation, words, result
    cause: str | None = None  # "code wrong", "invariant too weak" or "invariant false"
    obligation: str | None = None
    clause: str | None = None
    line: int | None = None
    panels: list[Panel] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def heading(self) -> str:
        return self.status

    def __str__(self) -> str:
        table = "\n".join(f"{result:8} {name}: {words}" for name, words, result in self.table)
        return "\n\n".join(
            filter(None, [f"{self.status}\n{self.message}", table, *map(str, self.panels)])
        )
