"""Widgets about the invariant, for lesson 05.

A cell is "done" or "to do" by where it is: before (i, j), or not. "New" and "old" are kept for the
value that it holds.
"""

import inspect
import math
from itertools import count
from typing import Any

import ipywidgets
import numpy as np

import lifeteach as lt
from lifeteach import guards
from lifeteach.board import Cell, cells_of, new_board
from lifeteach.invariant import INVARIANT
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import Explorer, small_copy


class MarkDone(Explorer):
    help = "Click or drag to mark cells, or move with the arrow keys and press Enter."

    def __init__(self, shape: Cell, at: Cell) -> None:
        self.shape, self.at, self.marked = shape, at, new_board(*shape)
        self.judged, self.ink = False, True
        self.lay_out(
            [self.button("Check my marks", self.judge), self.button("Another cell", self.another)]
        )

    def judge(self) -> None:
        self.judged = True

    def another(self) -> None:
        """Jump about a third of the board, by a stride that reaches every cell in turn."""
        (i, j), width, size = self.at, self.shape[1], self.marked.size
        stride = next(n for n in count(size // 3) if math.gcd(n, size) == 1)
        self.at = divmod((i * width + j + stride) % size, width)
        self.marked, self.judged = new_board(*self.shape), False

    def pressed(self, dragging: bool) -> None:
        self.ink = self.ink if dragging else not self.marked[self.cursor]
        self.marked[self.cursor], self.judged = self.ink, False

    def draw(self) -> Scene:
        wrong = [cell for cell in np.ndindex(self.shape) if self.marked[cell] != (cell < self.at)]
        marks = {
            "old": cells_of(~self.marked),
            "new": cells_of(self.marked),
            "focus": [self.at],
            "read": [self.cursor],
            "wrong": wrong if self.judged else [],
        }
        words = f"The loop is about to do cell {self.at}. "
        if not self.judged:
            words += f"Mark every cell that is done: you have marked {self.marked.sum()}."
        elif wrong:
            words += f"Not yet: change the {len(wrong)} crossed out."
        else:
            words += "That is exactly right: the done cells are those that come before it."
        panel = Panel("", new_board(*self.shape), marks)
        scene = side_by_side(
            [panel], words, old="to do", new="done", read="cursor", focus="about to be done"
        )
        scene.detail = as_text(self.marked)
        return scene


def mark_new(height: int, width: int, at: Cell) -> Explorer:
    """Mark which cells are done when the loop reaches a cell, and have the marks checked."""
    shape = small_copy(new_board(height, width)).shape
    return MarkDone(shape, guards.require_cell(shape, *at))


class Clauses(Explorer):
    help = "Click a clause to drop it or put it back, or reach it with Tab and press Space."
    keys = ()

    def __init__(self) -> None:
        sentences = [(inspect.getdoc(clause) or "").partition("\n")[0] for clause in INVARIANT]
        labels = [f"{n}. {text}".replace("`", "") for n, text in enumerate(sentences, 1)]
        self.boxes = [
            ipywidgets.Checkbox(True, description=text, indent=False, layout={"width": "95%"})
            for text in labels
        ]
        self.proofs: dict[tuple[Any, ...], Any] = {}
        self.proofs[self.kept()] = lt.prove(invariant=INVARIANT)
        self.lay_out(*[[self.control(box, self.prove)] for box in self.boxes])

    def kept(self) -> tuple[Any, ...]:
        return tuple(clause for clause, box in zip(INVARIANT, self.boxes, strict=True) if box.value)

    def prove(self) -> None:
        if (kept := self.kept()) not in self.proofs:
            self._redraw()  # a proof takes seconds, and the last verdict must not stand meanwhile
            self.proofs[kept] = lt.prove(invariant=kept)

    def draw(self) -> Scene:
        if (proof := self.proofs.get(self.kept())) is None:
            (scene := Scene("Proving…")).text(16, 18, "Proving…", bold=True)
            return scene
        words = f"{proof.status.capitalize()}. {proof.message}".replace("`", "").replace("\n", " ")
        scene = Scene(words)
        if proof.panels:
            scene = side_by_side(proof.panels, words, old="to do", new="done")
        y = scene.height + 18
        for name, _, result in proof.table:
            holds = result == "holds"
            scene.text(
                16,
                y,
                f"{'✓' if holds else '✗'} {result}",
                12,
                style.GREEN if holds else style.RED,
                bold=True,
            )
            scene.text(96, y, name, 12)
            y += 18
        scene.width = max(scene.width, 440)
        return scene


def clauses() -> Explorer:
    """Drop clauses from the invariant, and see what becomes of the proof."""
    return Clauses()
