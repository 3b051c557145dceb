"""The live board: draw on it, play it, and hand it back to Python."""

import re
import warnings
from collections import deque

import ipywidgets
import numpy as np
from numpy.typing import NDArray

from lifeteach import guards
from lifeteach.board import AnyBoard, Board, Cell, new_board
from lifeteach.fast import run
from lifeteach.patterns import CLASSICS, parse, pattern, place
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel, corner_around
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import Explorer, menu

# The pause between frames in milliseconds, and the generations in each frame.
SPEEDS = {"slow": (400, 1), "medium": (100, 1), "fast": (16, 1), "10 at a time": (16, 10)}
MARGIN = 10  # dead cells round a pattern that the board has grown for, so that it has room to run
WIDEST_TO_DRAW_ON = (
    300  # in a wider view the cells are too small to aim at, and a click only points
)
UNDO_BYTES, UNDO_STEPS = 2**27, 1000


class LiveBoard(Explorer):
    help = "Click or drag to draw. Arrow keys move (by ten with Shift), and Enter switches a cell."

    def __init__(self, board: Board, generation: int, view: int | None) -> None:
        self.home, self.spans = board.shape, sorted({200, 40, view or 40}, reverse=True)
        self.history: deque[tuple[NDArray[np.uint8], Cell, int]] = deque(maxlen=UNDO_STEPS)
        self.ink, self.show_cursor = True, False
        self.play = self.button("Play", self.toggle)
        self.play.layout.min_width = "60px"  # room for "Pause", or its neighbours would shift
        speed = "medium" if board.size < 10_000 else "fast"
        self.speed = self.control(menu("Speed", list(SPEEDS), value=speed))
        self.zoom = self.control(menu("View", []), self.centre)
        self.classic = self.control(menu("Pattern", ["choose…", *CLASSICS]), self.load_classic)
        self.text = ipywidgets.Textarea(placeholder="Paste RLE or type a picture", rows=5)
        self.resize(board.shape, view)
        self._board, self.generation = board, generation
        self.lay_out(
            [
                self.play,
                self.button("Step", self.step),
                self.button("Clear", lambda: self.start(new_board(*self.shape))),
                self.button("Randomise", self.randomise),
                self.button("Undo", self.undo, "Go back to before the last thing that you did"),
                self.speed,
                self.zoom,
            ],
            below=[self.classic, self.text, self.button("Load text", self.load_text)],
        )

    @property
    def board(self) -> Board:
        """A copy of the board as it is now."""
        return self._board.copy()

    @property
    def playing(self) -> bool:
        return bool(self.play.description == "Pause")

    def resize(self, shape: Cell, view: int | None = None) -> None:
        """Offer the views that suit a board of this shape, and look at its middle."""
        self.shape, self.cursor, side = shape, (shape[0] // 2, shape[1] // 2), max(shape)
        closer = {f"{n} cells": n for n in self.spans if n < side}
        self.zoom.options = {"whole board": side, **closer}
        self.zoom.value = min(view or side, side)
        self.zoom.layout.display = None if closer else "none"
        self.centre()

    def remember(self) -> None:
        """Keep the board for Undo, as it is about to change."""
        self.history.append((np.packbits(self._board), self.shape, self.generation))
        while sum(cells.nbytes for cells, _, _ in self.history) > UNDO_BYTES:
            self.history.popleft()

    def replace(self, board: Board, generation: int) -> None:
        if board.shape != self.shape:
            self.resize(board.shape)
        self._board, self.generation = board, generation
        self.classic.index = 0  # the board no longer shows that pattern, so it can be chosen again

    def undo(self) -> None:
        if not self.history:
            raise ValueError("There is nothing to undo.")
        cells, shape, generation = self.history.pop()
        board = np.unpackbits(cells, count=shape[0] * shape[1]).view(bool).reshape(shape)
        self.replace(board, generation)
        self.play.description = "Play"  # or what has just come back would be gone again

    def start(self, board: Board) -> None:
        if self.generation or not np.array_equal(board, self._board):
            self.remember()
        self.replace(board, 0)

    def randomise(self) -> None:
        self.start(np.random.default_rng().integers(100, size=self.shape, dtype=np.uint8) < 35)

    def load(self, cells: Board, margin: int = MARGIN) -> None:
        """Start again with a pattern in the middle, on a larger board if it needs one."""
        (height, width), (rows, columns) = self.home, cells.shape
        if rows > height or columns > width:
            height, width = max(height, rows + 2 * margin), max(width, columns + 2 * margin)
        self.start(np.asarray(place(new_board(height, width), cells)))
        if self.shape != self.home:
            self.alert(f"The board has grown to {height} x {width} to fit the pattern.")

    def load_classic(self) -> None:
        if chosen := self.classic.index:
            self.load(pattern(self.classic.value))
            self.classic.index = chosen

    def load_text(self) -> None:
        with warnings.catch_warnings(record=True, action="always") as doubts:
            cells = parse(self.text.value)
        bounded = re.search(r":\s*P[0-9]", self.text.value, re.I)  # it comes with its own edges
        self.load(cells, 0 if bounded else MARGIN)
        if doubts:
            self.alert(" ".join(str(doubt.message) for doubt in doubts))

    def advance(self, generations: int) -> None:
        self.replace(run(self._board, generations), self.generation + generations)
        self.show_cursor = False

    def step(self) -> None:
        self.remember()
        self.advance(1)

    def toggle(self) -> None:
        if not self.playing:
            self.remember()
        self.play.description = "Play" if self.playing else "Pause"

    def tick(self) -> None:
        if self.playing:
            self.advance(SPEEDS[self.speed.value][1])

    def centre(self) -> None:
        self.corner = corner_around(self.cursor, self.shape, self.zoom.value)

    def moved(self) -> None:
        self.show_cursor = True
        inside = zip(self.cursor, self.corner, strict=True)
        if not all(0 <= at - start < self.zoom.value for at, start in inside):
            self.centre()

    def pressed(self, dragging: bool) -> None:
        self.show_cursor = True
        if self.zoom.value > WIDEST_TO_DRAW_ON:
            return
        if not dragging:
            self.remember()
            self.ink, self.classic.index = not self._board[self.cursor], 0
        # A fast drag skips cells, so draw a line from the last one.
        start = self.pen if dragging and self.pen else self.cursor
        length = int(np.abs(np.subtract(self.cursor, start)).max()) + 1
        rows, columns = np.linspace(start, self.cursor, length).round().astype(int).T
        self._board[rows, columns] = self.ink

    def draw(self) -> Scene:
        self.pause = SPEEDS[self.speed.value][0] if self.playing else None
        (top, left), (i, j), span = self.corner, self.cursor, self.zoom.value
        view = self._board[top : top + span, left : left + span]
        marks = {"focus": [(i - top, j - left)]} if self.show_cursor else {}
        words = f"Generation {self.generation:,}: {np.count_nonzero(self._board):,} alive."
        if self.show_cursor:
            words += f" Cell ({i}, {j}) is {'alive' if self._board[i, j] else 'dead'}."
        if span > WIDEST_TO_DRAW_ON:
            words += " Choose a closer view to draw."
        tallest = 400 if len(view) > 32 else 340  # with its buttons, it fits a screen 700 high
        return side_by_side([Panel("", view, marks, self.corner)], words, tallest)


def live(
    board: AnyBoard | None = None, *, generation: int = 0, view: int | None = None
) -> LiveBoard:
    """Return a copy of `board` to draw on and play. Its `.board` is the state that it is in.

    The count starts from `generation`, and `view` shows only that many cells across the middle.
    """
    board = new_board(20, 40) if board is None else board
    guards.require_board(board)
    generation = guards.whole_number(generation, "generation", least=0)
    view = None if view is None else guards.whole_number(view, "view", least=1)
    return LiveBoard(np.array(board), generation, view)
