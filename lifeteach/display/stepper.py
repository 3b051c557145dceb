"""The stepper: scrub through a real run of a function, with its invariant checked as it goes."""

import inspect
import linecache
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import numpy as np

from lifeteach import guards, life
from lifeteach.board import AnyBoard, Board, Cell, cells_of
from lifeteach.display import style
from lifeteach.display.grids import grid
from lifeteach.display.scene import FAINT, INK, Scene
from lifeteach.display.widget import Explorer
from lifeteach.invariant import INVARIANT, cell
from lifeteach.panel import Panel
from lifeteach.public import bare
from lifeteach.reasoning.clauses import Clause, breaches, needs, require_clauses, wording
from lifeteach.reasoning.limits import OutOfTime, limited
from lifeteach.reasoning.trace import Moment, Trace

MAX_SIDE = 24
SUMS = ("left", "middle", "right")


class Stepper(Explorer):
    help = (
        "A run to step through. Left and right arrows move by cell, or with Shift by line. "
        "Up and down arrows move by row."
    )

    def __init__(self, trace: Trace, invariant: Sequence[Clause], source: bool) -> None:
        self.trace, self.moments, self.new = trace, trace.moments, life.evolve(trace.old, 1)
        has_sums = any(m.starts_cell and len(m.values) > 1 for m in self.moments)
        self.invariant = invariant if trace.named and has_sums else ()
        self.has_above = any("above" in moment.values for moment in self.moments)
        self.source = source and trace.tree is not None
        self._checked: dict[int, list[Any]] = {}
        self.notice = ""

        last = len(self.moments) - 1
        cells = {k: m.cell for k, m in enumerate(self.moments) if m.starts_cell and m.cell}
        self.starts = list(cells)
        rows = [
            k
            for k, b in zip(cells, [None, *cells], strict=False)
            if b is None or cells[b][0] != cells[k][0]
        ]
        self.stops = {"row": [*rows, last], "cell": [*cells, last], "line": range(last + 1)}
        self.slider = ipywidgets.IntSlider(
            min(cells, default=0),
            max=last,
            description="Scrub",
            readout=False,
            layout={"width": "560px"},
        )
        units = ["row", "cell", "line"] if self.source else ["row", "cell"]
        buttons = [self._mover(unit, -1) for unit in units] + [
            self._mover(u, 1) for u in units[::-1]
        ]
        jump = "First broken clause" if self.invariant else "First read of a changed cell"
        self.lay_out([*buttons, self.button(jump, self.jump)], [self.control(self.slider)])

    def _mover(self, unit: str, way: int) -> ipywidgets.Button:
        label, tip = (f"{unit} ›", f"Next {unit}") if way > 0 else (f"‹ {unit}", f"Previous {unit}")
        return self.button(label, lambda: self.move(unit, way), tip)

    def move(self, unit: str, way: int) -> None:
        stops, now = self.stops[unit], self.slider.value
        k = bisect_right(stops, now) if way > 0 else bisect_left(stops, now) - 1
        self.slider.value = stops[min(k, len(stops) - 1)] if k >= 0 else 0

    def key(self, key: str, shift: bool) -> None:
        if key in ("ArrowLeft", "ArrowRight"):
            self.move("line" if shift else "cell", 1 if key == "ArrowRight" else -1)
        elif key in ("ArrowUp", "ArrowDown"):
            self.move("row", 1 if key == "ArrowDown" else -1)
        elif key in ("Home", "End"):
            self.slider.value = 0 if key == "Home" else self.slider.max

    def moved(self) -> None:
        visits = (k for k in self.starts if self.moments[k].cell == self.cursor)
        self.slider.value = next(visits, self.slider.value)

    def jump(self) -> None:
        if self.invariant:
            found = (k for k in self.stops["cell"] if any(self.check(k)))
            nothing = "No clause is ever broken on this board. "
        else:
            found = (read.moment for read in self.trace.stale)
            nothing = "No changed cell is ever read on this board. "
        k = next(found, None)
        self.slider.value, self.notice = (self.slider.value, nothing) if k is None else (k, "")

    def check(self, k: int) -> list[Any]:
        """For each clause at moment k: where it is false, or None if it does not apply."""
        if k not in self._checked:
            moment = self.moments[k]
            state = {"old": self.trace.old, "new": self.new, "board": moment.board}
            if moment.starts_cell and moment.cell:
                state |= {**moment.values, **dict(zip("ij", moment.cell, strict=True))}
            elif moment.line is None and not self.trace.outcome.error:
                state |= {"i": len(self.new), "j": 0}  # type: ignore[dict-item]
            known = {*state, "r", "c"}
            self._checked[k] = [
                breaches(clause, state) if known.issuperset(needs(clause)) else None
                for clause in self.invariant
            ]
        return self._checked[k]

    def draw(self) -> Scene:
        k = self.slider.value
        moment, (height, width) = self.moments[k], self.trace.old.shape
        checked = (
            k
            if moment.line is None
            else self.starts[max(0, bisect_right(self.starts, k) - 1)]
            if self.starts
            else k
        )
        results = self.check(checked) if checked <= k else [None] * len(self.invariant)
        stale = [read.cell for read in self.trace.stale if read.moment == k]
        scene = Scene(self.notice + self._describe(moment, stale, results))
        self.notice = ""

        size, x, y = min(32, 312 // max(height, width)), 64, 30
        if self.has_above:
            self._draw_above(scene, moment, x, y + 12, size)
            y += size + 40
        marks = {
            "old": [c for c in np.ndindex(height, width) if c not in moment.done],
            "new": sorted(moment.done),
            "read": moment.reads if self.source else [],
            "focus": [moment.cell] if moment.cell else [],
            "cause": stale,
            "wrong": [c for c in cells_of(moment.board != self.new) if c in moment.done],
        }
        scene.text(10, y - 9, "new" if len(self.trace.args) > 1 else "board", 12, bold=True)
        if len(self.trace.args) > 1:
            scene.text(x + width * size + 16, y - 9, "old", 12, bold=True)
            read = Panel("", self.trace.old, {"read": marks.pop("read")})
            grid(scene, read, x + width * size + 60, y, size)
        grid(scene, Panel("", moment.board, marks), x, y, size)
        scene.detail = str(Panel("board", moment.board))

        side = max(scene.width + 16, 280)
        below = self._draw_sums(scene, moment, side, 18) if self.has_above else 18
        self._draw_clauses(scene, results, self.moments[checked], side, below)
        style.legend(scene)
        if self.source:
            self._draw_source(scene, moment)
        scene.width = max(scene.width, 780)  # so that the canvas keeps its size while scrubbing
        return scene

    def _describe(self, moment: Moment, stale: list[Cell], results: list[Any]) -> str:
        error = self.trace.outcome.error
        if moment.line is not None:
            words = f"Working on cell {moment.cell}." if moment.cell else "Between cells."
        elif isinstance(error, OutOfTime):
            words = "The function had not finished, so it was stopped here."
        elif error:
            words = f"The function stopped here with {type(error).__name__}: {error}"
        else:
            words = f"Finished, with {np.count_nonzero(moment.board != self.new)} cells wrong."
        if error and moment.line is not None:
            words += " This run does not finish: go to the end to see why."
        words += "".join(
            f" {name} is {moment.values[name]}." for name in SUMS if name in moment.values
        )
        for verb, cells in (("reads", moment.reads), ("writes", moment.writes)):
            if cells and self.source:
                words += (
                    f" This line {verb} {', '.join(map(str, cells[:9]))}{' …' * (len(cells) > 9)}."
                )
        if stale:
            words += f" Cell {stale[0]} has already been overwritten and changed."
        broken = [str(n) for n, found in enumerate(results, 1) if found]
        if broken:
            return f"{words} Broken: clause {' and '.join(broken)}."
        return words + " No clause is broken." * ([] in results)

    def _draw_above(self, scene: Scene, moment: Moment, x: float, y: float, size: float) -> None:
        scene.text(10, y + size / 2, "above", 12, bold=True)
        row = moment.values.get("above", np.zeros(0))[: len(self.new[0]) + 2]
        if len(row):
            marks = {"saved": [(0, c) for c in range(len(row))], "wrong": []}
            labels = []
            for c in range(len(row)):
                origin = moment.origins.get(c)
                labels.append(
                    str(origin.cell[0]) if origin else "?" if c in moment.origins else "–"
                )
                scene.text(x + (c + 0.5) * size, y - 9, labels[-1], 10, FAINT, "center")
                marks["wrong"] += [(0, c)] * bool(origin and row[c] != self.trace.old[origin.cell])
            scene.text(10, y - 9, "from row", 10, FAINT)
            grid(scene, Panel("", row[None], marks), x, y, size, rulers="")
            scene.description += f" above came from rows {' '.join(labels)}."

    def _draw_sums(self, scene: Scene, moment: Moment, x: float, y: float) -> float:
        scene.text(x, y, "The old cells of the three columns", bold=True)
        for k, name in enumerate(SUMS):
            left = x + 90 + 96 * k
            scene.text(
                left + 11,
                y + 118,
                f"{name} = {moment.values.get(name, '–')}",
                12,
                INK,
                "center",
                mono=True,
            )
            if moment.cell:
                i, c = moment.cell[0], moment.cell[1] + k - 1
                column = np.array([[cell(self.trace.old, r, c)] for r in (i - 1, i, i + 1)])
                on_board = 0 <= c < len(self.new[0])
                inside = [(r, 0) for r in range(3) if on_board and 0 <= i + r - 1 < len(self.new)]
                scene.text(
                    left + 11,
                    y + 26,
                    f"column {c}" if on_board else "off the board",
                    10,
                    FAINT,
                    "center",
                )
                grid(scene, Panel("", column, {"window": inside}), left, y + 37, 22, rulers="")
                scene.text(x, y + 48 + 22 * k, f"row {i + k - 1}", 10, FAINT)
        return y + 150

    def _draw_clauses(
        self, scene: Scene, results: list[Any], when: Moment, x: float, y: float
    ) -> None:
        if self.invariant:
            scene.text(
                x,
                y,
                f"The invariant, {f'just before cell {when.cell}' if when.line else 'at the end'}",
                bold=True,
            )
        y += 22
        for n, (clause, found) in enumerate(zip(self.invariant, results, strict=True), 1):
            sign, colour = (
                ("–", FAINT)
                if found is None
                else ("✗ broken", style.RED)
                if found
                else ("✓ holds", style.GREEN)
            )
            scene.text(x, y, sign, 12, colour, bold=True)
            text = f"{n}. {wording(clause).replace('`', '')}"
            if found and found[0]:
                text += " False for " + ", ".join(f"{k} = {v}" for k, v in found[0].items()) + "."
            y = scene.paragraph(x + 72, y, text, max(300, 740 - x - 40), size=12) + 2

    def _draw_source(self, scene: Scene, moment: Moment) -> None:
        tree, y = self.trace.tree, scene.height + 6
        assert tree and tree.end_lineno
        first = max(tree.lineno, min((moment.line or tree.end_lineno) - 12, tree.end_lineno - 24))
        for number in range(first, min(tree.end_lineno, first + 24) + 1):
            if number == moment.line:
                scene.box(12, y - 8.5, 754, 17, stroke=None, fill="#fff3b0")
                scene.text(16, y, "▶", 10)
            text = linecache.getline(self.trace.code.co_filename, number).rstrip().expandtabs(4)
            scene.text(32, y, text[:100], 12, mono=True)
            y += 17


def stepper(
    function: Callable[..., Any],
    board: AnyBoard,
    invariant: Sequence[Clause] = INVARIANT,
    source: bool = True,
) -> Stepper:
    """Run `function` on a copy of the board, up to 24 x 24, and return the run to scrub through.

    A function of two boards, like `step`, is given a dead one to fill. source=False hides the code.
    """
    function = bare(function)
    if not inspect.isfunction(function):
        raise TypeError("The stepper needs a function, named without brackets, and then a board.")
    height, width = guards.require_board(board)
    if max(height, width) > MAX_SIDE:
        raise ValueError(
            f"The stepper takes up to {MAX_SIDE} x {MAX_SIDE}, not {height} x {width}."
        )
    invariant = require_clauses(invariant)
    wanted = function.__code__.co_argcount - len(function.__defaults__ or ())
    old: Board = np.array(board)
    with limited(3, 3) as limits:
        trace = Trace(limits, function, *([old, np.zeros_like(old)] if wanted == 2 else [old]))
    return Stepper(trace, invariant, source)
