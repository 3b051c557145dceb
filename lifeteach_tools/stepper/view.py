"""What the stepper's two views share: checking clauses, and drawing numbers and the source."""

import ast
import linecache
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product, starmap
from typing import Any, NamedTuple

import numpy as np

from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.panel import label
from lifeteach_tools.pictures.scene import FAINT, INK, Scene
from lifeteach_tools.prover.clauses import Clause, Every, breach, holds, needs, wording
from lifeteach_tools.prover.refuting.reasons import Breach
from lifeteach_tools.running.limits import AskedForInput, OutOfTime
from lifeteach_tools.running.source import is_students, raised_at
from lifeteach_tools.running.trace import Entry, Moment, Trace

UNWRITTEN = (
    "This function is not written yet. Finish it, run its cell, and then run this one again."
)
WIDTH = 780  # always the same, so that the canvas keeps its size while scrubbing


@dataclass
class Check:
    """A clause and the state to ask it in, which is None until its loop is reached."""

    clause: Clause
    state: Mapping[str, Any] | None
    is_ours: bool = False  # so it uses no negative index, and can be asked far more quickly

    @cached_property
    def is_broken(self) -> bool:
        if self.state is None:
            return False
        if not self.is_ours:
            return not holds(self.clause, self.state)
        try:
            values = [self.state.get(name) for name in needs(self.clause)]
            return not all(starmap(self.clause, product(*map(_choices, values))))
        except (IndexError, TypeError):
            return True

    @cached_property
    def breach(self) -> Breach | None:
        return breach(self.clause, self.state) if self.state and self.is_broken else None


def _choices(value: Any) -> Iterable[Any]:
    if isinstance(value, Every):
        return range(value.size)
    return [value.tolist() if isinstance(value, np.ndarray) else value]


class Search(NamedTuple):
    """What a button looks for: the moments, in order, and what to say if there are none."""

    moments: Callable[[], Iterable[int]]
    nothing: str


class View:
    """What every view of a trace shares."""

    def __init__(self, trace: Trace, source: bool) -> None:
        self.trace, self.moments, self.last = trace, trace.moments, len(trace.moments) - 1
        self.source = source and trace.outlines[trace.code].tree is not None
        self.stale = [read for read in trace.stale if read.of_argument]
        self.lowest = 0.0
        self.stops: dict[str, Sequence[int]] = {}  # for each size of stride, the longest first
        self.searches: dict[str, Search] = {}  # by the label of its button

    def draw(self, k: int) -> Scene:
        raise NotImplementedError

    def locate(self, at: Any) -> int:
        """Return the moment that the stepper's `at` means."""
        raise NotImplementedError

    def first_fault(self) -> int:
        found = (next(iter(search.moments()), self.last) for search in self.searches.values())
        return min(found, default=self.last)

    def offer_clauses(self, broken: Callable[[], Iterable[int]]) -> None:
        self.searches["First broken clause"] = Search(broken, "No clause is ever broken")

    def offer_stale_reads(self, thing: str) -> None:
        self.searches[f"First read of a changed {thing}"] = Search(
            lambda: (read.moment for read in self.stale), f"No changed {thing} is ever read"
        )

    def stopped(self, k: int) -> str:
        """Say why the run did not finish, or nothing if it did."""
        error = self.trace.outcome.error
        if isinstance(error, NotImplementedError) and (k == self.last or not self.trace.heads):
            return f"{'' if k == self.last else ' '}{UNWRITTEN}"
        if error and k < self.last:
            return " This run does not finish: go to the end to see why."
        if isinstance(error, OutOfTime):
            return "The function had not finished, so it was stopped here."
        if isinstance(error, AskedForInput):
            return "The function was stopped here, because it waited for the keyboard."
        if not error:
            return ""
        place = raised_at(error) if self.source else None
        where = f" The line was `{place.text}`." if place and place.text else ""
        what = f"{type(error).__name__}: {error}".rstrip(".: ")
        return f"The function crashed here with {what}.{where}"

    def stale_at(self, k: int) -> list[Any]:
        """List the entries that a moment reads after they were overwritten and changed."""
        return [read.cell for read in self.stale if read.moment == k]

    def accesses(self, k: int, named: Callable[[Iterable[Entry]], list[Any]]) -> str:
        """Say what the line that is about to run reads and writes."""
        words, moment = "", self.moments[k]
        for verb, entries in (("reads", moment.reads), ("writes", moment.writes)):
            if self.source and (names := named(entries)):
                more = " …" if names[9:] else ""
                words += f" This line {verb} {', '.join(map(str, names[:9]))}{more}."
        return words

    def verdict(self, checks: Sequence[Check]) -> str:
        if broken := [str(n) for n, check in enumerate(checks, 1) if check.breach]:
            return f" Broken: clause {' and '.join(broken)}."
        asked = any(check.state is not None for check in checks)
        return " No clause is broken." if asked and not self.trace.outcome.error else ""

    def finish(self, scene: Scene, k: int, **wording: str) -> None:
        """Add the legend and the source. They only ever move down, so that they do not jiggle."""
        scene.width = max(scene.width, WIDTH)
        scene.height = self.lowest = max(self.lowest, scene.height)
        style.legend(scene, **wording)
        scene.height = max(scene.height, self.lowest + 32)
        self._draw_source(scene, k)
        if k == self.last and self.stopped(k):
            words = self.stopped(k).replace("`", "")[:400]
            scene.paragraph(14, scene.height + 4, words, WIDTH - 60, size=12, fill=style.RED)

    def _draw_source(self, scene: Scene, k: int, most: int = 30) -> None:
        crashed = k == self.last and self.trace.outcome.error and k
        moment = self.moments[k - 1 if crashed else k]
        tree, code, y = moment.call.outline.tree, moment.call.frame.f_code, scene.height + 6
        if not (self.source and tree and tree.end_lineno):
            return
        line, end = moment.line, tree.end_lineno
        first = max(tree.lineno, min((line or end) - most // 2, end - most))
        indent = tree.col_offset if isinstance(tree, ast.FunctionDef) else 0
        for n in range(first, min(end, first + most) + 1):
            if n == line:
                scene.box(
                    12, y - 8.5, 754, 17, stroke=None, fill="#fbd9c3" if crashed else "#fff3b0"
                )
                scene.text(16, y, "✗" if crashed else "▶", 10)
            text = linecache.getline(code.co_filename, n).rstrip()[indent:].expandtabs(4)
            if text.startswith("def ") and not is_students(code):  # without annotations
                text = re.sub(r": [\w\[\]]+| -> [\w\[\]]+", "", text).replace(" = ", "=")
            scene.text(32, y, text if len(text) <= 101 else text[:100] + "…", 12, mono=True)
            y += 17


def draw_check(
    scene: Scene, x: float, y: float, number: int, check: Check, reason: Callable[[Breach], str]
) -> float:
    """Draw one clause, with the reason if it is broken, and return the y below it."""
    sign, colour = ("✗ broken", style.RED) if check.breach else ("✓ holds", style.GREEN)
    if check.state is None:
        sign, colour = "–", FAINT
    scene.text(x, y, sign, 12, colour, bold=True)
    text = f"{number}. {wording(check.clause)}"
    if check.breach and (why := reason(check.breach)):
        text = f"{text.removesuffix('.')}. {why}"
    return scene.paragraph(x + 72, y, text.replace("`", ""), max(300, WIDTH - 80 - x), size=12) + 2


def numbers_of(moment: Moment, but: Iterable[str] = ()) -> list[str]:
    """Write out each variable that is not an array."""
    return [
        f"{name} = {label(value, 24)}"
        for name, value in moment.values.items()
        if name not in but and not isinstance(value, list) and not getattr(value, "ndim", 0)
    ]


def draw_numbers(scene: Scene, numbers: list[str], x: float, y: float) -> float:
    """Write variables side by side, on as many lines as they need, and return the y below."""
    at = x
    for text in numbers:
        if at > x and at + 7.3 * len(text) > WIDTH - 14:
            at, y = x, y + 18
        scene.text(at, y, text, 12, INK, mono=True)
        at += 7.3 * len(text) + 22
    return y + 18
