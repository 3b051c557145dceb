"""The live board: draw on it, play it, and hand it back to Python."""

import ipywidgets
import numpy as np

from lifeteach import guards
from lifeteach.board import AnyBoard, Board, new_board
from lifeteach.display.grids import side_by_side
from lifeteach.display.scene import Scene
from lifeteach.display.widget import Explorer, menu
from lifeteach.fast import run
from lifeteach.panel import Panel, corner_around
from lifeteach.patterns import CLASSICS, parse, pattern, place

# The pause between frames in milliseconds, and the generations in each frame.
SPEEDS = {"slow": (400, 1), "medium": (100, 1), "fast": (16, 1), "10 at a time": (16, 10)}


class LiveBoard(Explorer):
    help = "A board to draw on. Move with the arrow keys, and press Enter to switch a cell."

    def __init__(self, board: Board) -> None:
        self._board, self.shape = board, board.shape
        self.cursor = self.pen = (len(board) // 2, len(board[0]) // 2)
        self.generation, self.corner, self.ink, self.show_cursor = 0, (0, 0), True, False
        self.play = self.button("Play", self.toggle)
        speed = "medium" if board.size < 10_000 else "fast"
        self.speed = self.control(menu("Speed", list(SPEEDS), value=speed))
        self.classic = menu("Pattern", ["choose…", *CLASSICS])
        self.control(self.classic, self.load_classic)
        self.text = ipywidgets.Textarea(placeholder="Paste RLE or type a picture", rows=1)
        spans = {f"{n} cells": n for n in (200, 40) if n < max(self.shape)}
        self.zoom = menu("View", {"whole board": max(self.shape), **spans})
        self.control(self.zoom, self.centre)
        self.lay_out(
            [
                self.play,
                self.button("Step", lambda: self.advance(1)),
                self.button("Clear", lambda: self.start(new_board(*self.shape))),
                self.button("Randomise", self.randomise),
                self.speed,
                *[self.zoom] * bool(spans),
            ],
            [
                self.classic,
                self.text,
                self.button("Load text", lambda: self.load(parse(self.text.value))),
            ],
        )

    @property
    def board(self) -> Board:
        """A copy of the board as it is now."""
        return self._board.copy()

    def start(self, board: Board) -> None:
        self._board, self.generation = board, 0

    def randomise(self) -> None:
        self.start(np.random.default_rng().integers(100, size=self.shape, dtype=np.uint8) < 35)

    def load(self, shape: Board) -> None:
        self.start(np.asarray(place(new_board(*self.shape), shape)))

    def load_classic(self) -> None:
        if self.classic.index:
            self.load(pattern(self.classic.value))

    def advance(self, generations: int) -> None:
        self._board = run(self._board, generations)
        self.generation += generations
        self.show_cursor = False

    def toggle(self) -> None:
        self.play.description = "Pause" if self.play.description == "Play" else "Play"

    def tick(self) -> None:
        if self.play.description == "Pause":
            self.advance(SPEEDS[self.speed.value][1])

    def centre(self) -> None:
        self.corner = corner_around(self.cursor, self.shape, self.zoom.value)

    def moved(self) -> None:
        self.show_cursor = True
        inside = zip(self.cursor, self.corner, strict=True)
        if not all(0 <= at - start < self.zoom.value for at, start in inside):
            self.centre()

    def pressed(self, dragging: bool) -> None:
        if not dragging:
            self.ink, self.pen = not self._board[self.cursor], self.cursor
        # A fast drag skips cells, so draw a line from the last one.
        length = int(np.abs(np.subtract(self.cursor, self.pen)).max()) + 1
        rows, columns = np.linspace(self.pen, self.cursor, length).round().astype(int).T
        if self.zoom.value <= 300:  # when cells are too small to aim at, a click only points
            self._board[rows, columns] = self.ink
        self.pen, self.show_cursor = self.cursor, True

    def draw(self) -> Scene:
        self.pause = SPEEDS[self.speed.value][0] if self.play.description == "Pause" else None
        (top, left), (i, j), span = self.corner, self.cursor, self.zoom.value
        view = self._board[top : top + span, left : left + span]
        marks = {"focus": [(i - top, j - left)]} if self.show_cursor else {}
        words = f"Generation {self.generation:,}: {np.count_nonzero(self._board):,} alive."
        if self.show_cursor:
            words += f" Cell ({i}, {j}) is {'alive' if self._board[i, j] else 'dead'}."
        words += " Choose a closer view to draw." * (span > 300)
        tallest = 500 if len(view) > 32 else 340
        return side_by_side([Panel("", view, marks, self.corner)], words, tallest)


def live(board: AnyBoard | None = None) -> LiveBoard:
    """Return a copy of `board` to draw on and play. Its `.board` is the state that it is in."""
    board = new_board(20, 40) if board is None else board
    guards.require_board(board)
    return LiveBoard(np.array(board))
