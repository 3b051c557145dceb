"""Widgets about the invariant, for lesson 05.

A cell is "done" or "to do" by where it is: before (i, j), or not. "New" and "old" are kept for the
value that it holds.
"""

import inspect
import math
from itertools import compress, count

import ipywidgets
import numpy as np

import lifeteach as lt
from lifeteach import guards
from lifeteach.board import Cell, cells_of, new_board
from lifeteach.invariant import INVARIANT
from lifeteach_tools.course.figures.explore.boards import small_copy
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.results import badge
from lifeteach_tools.pictures.scene import NARROWEST, Scene
from lifeteach_tools.pictures.widget import Explorer
from lifeteach_tools.prover.proof import Proof


class DoneCellsExplorer(Explorer):
    """A puzzle: mark the cells that the loop has done when it reaches the cell `at`."""

    help = "Click or drag to mark cells, or move with the arrow keys and press Enter."
    marking = True  # whether the present drag marks cells, or clears them

    def __init__(self, shape: Cell, at: Cell) -> None:
        self.shape = shape
        self.ask_about(at)
        self.lay_out(
            [self.button("Check my marks", self.judge), self.button("Another cell", self.another)]
        )

    def ask_about(self, at: Cell) -> None:
        self.at = at
        self.marked = new_board(*self.shape)
        self.judged = False

    def judge(self) -> None:
        self.judged = True

    def another(self) -> None:
        """Jump about a third of the board, by a stride that reaches every cell in turn."""
        i, j = self.at
        width = self.shape[1]
        size = self.marked.size
        stride = next(n for n in count(size // 3) if math.gcd(n, size) == 1)
        self.ask_about(divmod((i * width + j + stride) % size, width))

    def pressed(self, dragging: bool) -> None:
        if not dragging:
            self.marking = not self.marked[self.cursor]
        self.marked[self.cursor] = self.marking
        self.judged = False

    def draw(self) -> Scene:
        # Tuples are compared in reading order, so the done cells are those less than `at`.
        wrong = [cell for cell, marked in np.ndenumerate(self.marked) if marked != (cell < self.at)]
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
            words += "That is correct: the done cells are exactly those that come before it."
        panel = Panel("", new_board(*self.shape), marks)
        scene = side_by_side(
            [panel], words, old="to do", new="done", read="cursor", focus="about to be done"
        )
        scene.detail = as_text(self.marked)
        return scene


def mark_new(height: int, width: int, at: Cell) -> Explorer:
    """Mark which cells are done when the loop reaches a cell, and have the marks checked."""
    shape = small_copy(new_board(height, width)).shape
    return DoneCellsExplorer(shape, guards.require_cell(shape, *at))


class ClausesExplorer(Explorer):
    """A tick box for each clause, and the prover's real result for those that are ticked."""

    help = "Click a clause to drop it or put it back, or reach it with Tab and press Space."
    keys = ()

    def __init__(self) -> None:
        self.boxes = []
        for number, clause in enumerate(INVARIANT, 1):
            sentence = (inspect.getdoc(clause) or "").partition("\n")[0].replace("`", "")
            box = ipywidgets.Checkbox(
                True, description=f"{number}. {sentence}", indent=False, layout={"width": "95%"}
            )
            self.boxes.append(self.control(box, self.prove))
        self.proofs: dict[tuple[bool, ...], Proof] = {self.ticks(): lt.prove(invariant=INVARIANT)}
        self.lay_out(*([box] for box in self.boxes))
        self.canvas.add_class("lifeteach-caption-first")  # a refutation speaks of what is "below"

    def ticks(self) -> tuple[bool, ...]:
        return tuple(box.value for box in self.boxes)

    def prove(self) -> None:
        ticks = self.ticks()
        if ticks not in self.proofs:
            self.redraw()  # a proof takes seconds, and the last verdict must not stand meanwhile
            self.proofs[ticks] = lt.prove(invariant=tuple(compress(INVARIANT, ticks)))

    def draw(self) -> Scene:
        proof = self.proofs.get(self.ticks())
        if proof is None:
            scene = Scene("Proving…")
            scene.text(16, 18, "Proving…", bold=True)
            return scene
        words = f"{proof.status.capitalize()}. {proof.message}"
        scene = side_by_side(proof.panels, words, old="to do", new="done")
        x = scene.width + 16  # beside the pictures, so that all of it fits on a slide
        for line, (obligation, _, status) in enumerate(proof.table):
            y = 20 + 18 * line
            sign, colour = badge(status)
            scene.text(x, y, f"{sign} {status}", 12, colour, bold=True)
            scene.text(x + 70, y, obligation, 12)
        scene.width = max(scene.width, NARROWEST)
        return scene


def clauses() -> Explorer:
    """Drop clauses from the invariant, and see what becomes of the proof."""
    return ClausesExplorer()
