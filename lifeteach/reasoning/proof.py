"""The result of `prove`, and how a counterexample is put into words and pictures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lifeteach.board import Cell
from lifeteach.invariant import is_new
from lifeteach.panel import Panel, Rich
from lifeteach.reasoning.clauses import needs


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

    def __str__(self) -> str:
        table = "\n".join(f"{result:8} {name}: {words}" for name, words, result in self.table)
        return "\n\n".join(
            filter(None, [f"{self.status}\n{self.message}", table, *map(str, self.panels)])
        )


def state_panel(
    title: str, state: dict[str, Any], broken: list[Any], window: tuple[slice, slice]
) -> Panel:
    """Draw the board, with `above` and the sums, marking where a clause is false."""
    board, i, j = np.asarray(state["board"]), state["i"], state["j"]
    top, left = window[0].start, window[1].start
    shown = board[window]
    marks: dict[str, list[Cell]] = {"old": [], "new": [], "wrong": []}
    for r, c in np.ndindex(shown.shape):
        marks["new" if is_new(r + top, c + left, i, j) else "old"].append((r, c))
    marks["focus"] = [(i - top, j - left)] * ("left" in state)
    for clause, places in broken:
        row = -1 if clause and "above" in needs(clause) else None
        for place in places:
            if "c" in place and (row or "r" in place):
                marks["wrong"].append((row or place["r"] - top, place["c"] - left))
    marks["wrong"] = [
        (r, c) for r, c in marks["wrong"] if r < len(shown) and 0 <= c < shown.shape[1]
    ]
    sums = ", ".join(f"{name} = {state[name]}" for name in ("left", "middle") if name in state)
    above = np.array(list(state["above"]), dtype=bool)[window[1]]
    return Panel(title, shown, marks, (top, left), above, sums)


def around(shape: Cell, at: Cell, span: int = 7) -> tuple[slice, slice]:
    """Return the part of a board, at most `span` across, that surrounds a cell."""
    top, left = (max(0, min(k - span // 2, size - span)) for k, size in zip(at, shape, strict=True))
    return slice(top, top + span), slice(left, left + span)
