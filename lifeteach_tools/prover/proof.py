"""The result of `prove`. Nothing here needs the solver."""

from dataclasses import dataclass, field

from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.results import Rich
from lifeteach_tools.prover.model.goals import Kind as Kind
from lifeteach_tools.prover.model.goals import Miswritten as Miswritten
from lifeteach_tools.prover.model.goals import Unsupported as Unsupported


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
