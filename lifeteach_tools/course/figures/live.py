"""The live board: draw on it, play it, and hand it back to Python."""

import re
import warnings
from collections import deque
from typing import NamedTuple

import ipywidgets
import numpy as np
from IPython.core.getipython import get_ipython

from lifeteach import guards
from lifeteach.board import AnyBoard, Board, Cell, new_board
from lifeteach.fast import run
from lifeteach.patterns import CLASSICS, parse, pattern, place
from lifeteach_tools.course.phrases import alive_or_dead
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel, corner_around
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import Explorer, menu

# The pause between frames in milliseconds, and the generations in each frame.
SPEEDS = {"slow": (400, 1), "medium": (100, 1), "fast": (16, 1), "10 at a time": (16, 10)}
ROOM_TO_RUN = 10  # dead cells round a pattern that the board has had to grow for
WIDEST_TO_DRAW_ON = 300  # in a wider view the cells are too small to aim at
MOST_UNDO_BYTES = 2**27
MOST_UNDO_STEPS = 1000


class UndoStep(NamedTuple):
    """A board as it once was, with eight cells in a byte."""

    bits: bytes
    shape: Cell
    generation: int


class LiveBoard(Explorer):
    """The widget that `lt.live` returns. Whatever changes the board first calls `remember`."""

    help = "Click or drag to draw. Arrow keys move (by ten with Shift), and Enter switches a cell."

    def __init__(self, board: Board, generation: int, view: int | None) -> None:
        self._board = board
        self.generation = generation
        self.first_shape = board.shape
        self.view_sizes = sorted({200, 40, view or 40}, reverse=True)
        self.history: deque[UndoStep] = deque(maxlen=MOST_UNDO_STEPS)
        self.playing = False
        self.drawing_alive = True  # whether the present drag makes cells alive or dead
        self.show_cursor = False

        self.play = self.button("Play", self.play_or_pause)
        self.play.layout.min_width = "60px"  # room for "Pause", or its neighbours would shift
        self.speed = self.control(menu("Speed", list(SPEEDS)))
        self.speed.value = "medium" if board.size < 10_000 else "fast"
        self.zoom = self.control(menu("View", []), self.centre_view)
        self.classic = self.control(menu("Pattern", ["choose…", *CLASSICS]), self.load_classic)
        self.text = ipywidgets.Textarea(
            placeholder="Type a picture (O is alive, . is dead), or paste a pattern file", rows=5
        )
        self.resize(board.shape, view)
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

    # Undo

    def as_undo_step(self) -> UndoStep:
        return UndoStep(np.packbits(self._board).tobytes(), self.shape, self.generation)

    def remember(self) -> None:
        """Keep the board for Undo, as it is about to change."""
        self.history.append(self.as_undo_step())
        while sum(len(step.bits) for step in self.history) > MOST_UNDO_BYTES:
            self.history.popleft()

    def undo(self) -> None:
        if not self.history:
            raise ValueError("There is nothing to undo.")
        bits, (height, width), generation = self.history.pop()
        cells = np.unpackbits(np.frombuffer(bits, np.uint8), count=height * width)
        self.replace(cells.view(bool).reshape(height, width), generation)
        self.playing = False  # or what has just come back would be gone again

    def take_over_from(self, earlier: "LiveBoard") -> None:
        """Let Undo go back to what was on the board before its cell was run again."""
        self.text.value = earlier.text.value
        if earlier.history:
            if earlier.as_undo_step() != self.as_undo_step():
                earlier.remember()
            self.history = earlier.history.copy()
            self.alert("The cell ran again. Press Undo to bring back the board that you had.")

    # Putting another board in

    def replace(self, board: Board, generation: int) -> None:
        if board.shape != self.shape:
            self.resize(board.shape)
        self._board = board
        self.generation = generation
        self.classic.index = 0  # the board no longer shows that pattern, so it can be chosen again

    def start(self, board: Board) -> None:
        """Begin again, from this board as generation 0."""
        if self.generation or not np.array_equal(board, self._board):
            self.remember()
        self.replace(board, 0)

    def randomise(self) -> None:
        self.start(np.random.default_rng().integers(100, size=self.shape, dtype=np.uint8) < 35)

    def load(self, cells: Board, margin: int = ROOM_TO_RUN) -> None:
        """Start again with a pattern in the middle, on a larger board if it needs one."""
        height, width = self.first_shape
        rows, columns = cells.shape
        if rows > height or columns > width:
            height = max(height, rows + 2 * margin)
            width = max(width, columns + 2 * margin)
            self.alert(f"The board has grown to {height} x {width} to fit the pattern.")
        self.start(np.asarray(place(new_board(height, width), cells)))

    def load_classic(self) -> None:
        if chosen := self.classic.index:
            self.load(pattern(self.classic.value))
            self.classic.index = chosen

    def load_text(self) -> None:
        with warnings.catch_warnings(record=True, action="always") as doubts:
            cells = parse(self.text.value)
        # A rule such as B3/S23:P50,30, which `save` writes, says where the board's edges are.
        has_edges = re.search(r":\s*P[0-9]", self.text.value, re.I)
        self.load(cells, 0 if has_edges else ROOM_TO_RUN)
        if doubts:
            self.alert(" ".join(str(doubt.message) for doubt in doubts))

    # Playing

    def advance(self, generations: int) -> None:
        self.replace(run(self._board, generations), self.generation + generations)
        self.show_cursor = False

    def step(self) -> None:
        self.remember()
        self.advance(1)

    def play_or_pause(self) -> None:
        self.playing = not self.playing
        if self.playing:
            self.remember()

    def tick(self) -> None:
        if self.playing:
            _, generations = SPEEDS[self.speed.value]
            self.advance(generations)

    # Looking and drawing. The view is a square, `zoom.value` cells across, from `corner`.

    def resize(self, shape: Cell, view: int | None = None) -> None:
        """Offer the views that suit a board of this shape, and look at its middle."""
        self.shape = shape
        self.cursor = (shape[0] // 2, shape[1] // 2)
        side = max(shape)
        closer = {f"{size} cells": size for size in self.view_sizes if size < side}
        self.zoom.options = {"whole board": side, **closer}
        self.zoom.value = min(view or side, side)
        self.zoom.layout.display = None if closer else "none"
        self.centre_view()

    def centre_view(self) -> None:
        self.corner = corner_around(self.cursor, self.shape, self.zoom.value)

    def moved(self) -> None:
        self.show_cursor = True
        offsets = np.subtract(self.cursor, self.corner)
        if offsets.min() < 0 or offsets.max() >= self.zoom.value:
            self.centre_view()

    def pressed(self, dragging: bool) -> None:
        self.show_cursor = True
        if self.zoom.value > WIDEST_TO_DRAW_ON:
            return
        if not dragging:
            self.remember()
            self.drawing_alive = not self._board[self.cursor]
            self.classic.index = 0
        # A fast drag skips cells, so draw a line from the last one.
        start = self.dragged_from if dragging and self.dragged_from else self.cursor
        length = int(np.abs(np.subtract(self.cursor, start)).max()) + 1
        rows, columns = np.linspace(start, self.cursor, length).round().astype(int).T
        self._board[rows, columns] = self.drawing_alive

    def draw(self) -> Scene:
        self.play.description = "Pause" if self.playing else "Play"
        self.pause = SPEEDS[self.speed.value][0] if self.playing else None
        top, left = self.corner
        span = self.zoom.value
        panel = Panel("", self._board[top : top + span, left : left + span], origin=self.corner)
        words = f"Generation {self.generation:,}: {np.count_nonzero(self._board):,} alive."
        if self.show_cursor:
            i, j = self.cursor
            panel.marks["focus"] = [(i - top, j - left)]
            words += f" Cell ({i}, {j}) is {alive_or_dead(self._board[i, j])}."
        if span > WIDEST_TO_DRAW_ON:
            words += " Choose a closer view to draw."
        tallest = 400 if len(panel.cells) > 32 else 340  # with its buttons, it fits in 700 pixels
        return side_by_side([panel], words, tallest)


LATEST: dict[str | UndoStep, LiveBoard] = {}  # the board that each notebook cell made last


def live(
    board: AnyBoard | None = None, *, generation: int = 0, view: int | None = None
) -> LiveBoard:
    """Return a copy of `board` to draw on and play. Its `.board` is the state that it is in.

    The count starts from `generation`, and `view` shows only that many cells across the middle.
    If its cell is run again it starts afresh, and Undo brings back what was there.
    """
    if board is None:
        board = new_board(20, 40)
    guards.require_board(board)
    generation = guards.whole_number(generation, "generation", least=0)
    if view is not None:
        view = guards.whole_number(view, "view", least=1)
    game = LiveBoard(np.array(board), generation, view)

    # JupyterLab says which cell is running. Elsewhere, a cell is known by the board that it makes.
    request = getattr(get_ipython(), "parent_header", {})
    cell = request.get("metadata", {}).get("cellId") or game.as_undo_step()
    if cell in LATEST:
        game.take_over_from(LATEST[cell])
    LATEST[cell] = game
    return game
