"""Widgets about bits and words, for lessons 06 and 07."""

import math

import ipywidgets
import numpy as np

from lifeteach import guards
from lifeteach.bits import pack
from lifeteach.board import Board
from lifeteach_tools.course.figures.bit_diagrams import NamedWord, binary_words
from lifeteach_tools.course.figures.explore.boards import small_copy
from lifeteach_tools.course.phrases import alive_or_dead
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.scene import FAINT, Scene
from lifeteach_tools.pictures.widget import ARROWS, Explorer, menu


class BitsExplorer(Explorer):
    """One row, drawn with a line for each word, so that the cursor is at (word, offset)."""

    help = "Click a cell, or use the arrow keys: left and right by column, up and down by word."
    keys = tuple(ARROWS)

    def __init__(self, row: Board, j: int) -> None:
        self.row = row
        self.shape = (math.ceil(len(row) / 32), 32)
        slider = ipywidgets.IntSlider(j, max=len(row) - 1, description="Column j")
        self.column = self.control(slider, self.follow_slider)
        self.convention = self.control(menu("Leftmost cell in", ["bit 0", "bit 31"]))
        self.follow_slider()
        self.lay_out([self.column, self.convention])

    def follow_slider(self) -> None:
        self.cursor = divmod(self.column.value, 32)

    def key(self, key: str, shift: bool) -> None:
        """The words make up one row, so left and right run on from one word into the next."""
        words, columns = ARROWS[key]
        if 0 <= self.cursor[0] + words < self.shape[0]:
            self.column.value += 32 * words + columns * (10 if shift else 1)
            self.follow_slider()

    def moved(self) -> None:
        self.column.value = self.cursor[0] * 32 + self.cursor[1]
        self.follow_slider()  # the slider stops at the last column, short of the padding

    def draw(self) -> Scene:
        j = self.column.value
        index, offset = self.cursor
        word = int(pack(self.row[None])[0, index])
        shift = offset
        working = str(offset)
        if self.convention.value == "bit 31":
            word = int(f"{word:032b}"[::-1], 2)
            shift = 31 - offset
            working = f"31 - {offset} = {shift}"
        bit = (word >> shift) & 1
        scene = Scene(
            f"Column {j} is in word {j} >> 5 = {index}, at offset {j} & 31 = {offset}. "
            f"Shift right by {working} and mask with 1 to get {bit}: "
            f"the cell is {alive_or_dead(bit)}."
        )
        self.draw_row(scene)
        scene.text(160, scene.height + 8, f"Word {index} as a binary number", bold=True)
        scene.height -= 14  # bring the digits up to their heading
        steps = [
            NamedWord(f"word {index}", word, shift),
            NamedWord(f"shifted: >> {shift}", word >> shift, 0),
            NamedWord("masked: & 1", bit, 0),
        ]
        binary_words(scene, steps)
        return scene

    def draw_row(self, scene: Scene) -> None:
        width = len(self.row)
        cells = np.pad(self.row, (0, -width % 32)).reshape(self.shape)
        padding = [divmod(j, 32) for j in range(width, cells.size)]
        panel = Panel("", cells, {"padding": padding, "focus": [self.cursor]})
        scene.text(160, 16, "One row of the board, cut into groups of 32", bold=True)
        scene.text(150, 36, "offset", 10, FAINT, "right")
        grid(scene, panel, 160, 44, 17, rulers="columns", clickable=True)
        for index in range(len(cells)):
            y = 53 + 17 * index
            is_chosen = index == self.cursor[0]
            last = min(32 * index + 31, width - 1)
            scene.text(150, y, f"word {index}", 12, align="right", mono=True, bold=is_chosen)
            scene.text(712, y, f"j = {32 * index} to {last}", 11, FAINT)
        scene.detail = as_text(cells)
        style.legend(scene)


def bits(row: Board, j: int = 0) -> Explorer:
    """Pick a column of one row, of up to 256 cells, and watch it being read from its word."""
    cells = small_copy(np.asarray(row)[None], 256)
    _, j = guards.require_cell(cells.shape, 0, j)
    return BitsExplorer(cells[0], j)


class AdderExplorer(Explorer):
    """Two rows of bits, `a` and `b`, over the digits of their sum in each column."""

    help = "Click a cell of a or b to switch it, or move with the arrow keys and press Enter."
    shape = (2, 16)

    def __init__(self) -> None:
        self.cells = np.tile([[False, False, True, True], [False, True, False, True]], 4)
        self.lay_out([self.button("Clear", lambda: self.cells.fill(False))])

    def pressed(self, dragging: bool) -> None:
        if not dragging:
            self.cells[self.cursor] ^= True

    def draw(self) -> Scene:
        a, b = self.cells
        ones = a ^ b
        twos = a & b
        j = self.cursor[1]
        scene = Scene(
            f"In column {j}, {int(a[j])} + {int(b[j])} is {int(twos[j])}{int(ones[j])} in binary."
        )
        inputs = Panel("", self.cells, {"focus": [self.cursor]})
        grid(scene, inputs, 150, 28, 28, rulers="columns", clickable=True)
        grid(scene, Panel("", np.array([ones, twos])), 150, 100, 28, rulers="")
        grid(scene, Panel("", ones + 2 * twos), 150, 172, 28, rulers="")
        names = {"a": 42, "b": 70, "ones = a ^ b": 114, "twos = a & b": 142, "ones + 2 * twos": 186}
        for name, y in names.items():
            scene.row_name(140, y, name)
        scene.detail = as_text(np.array([a, b, ones, twos]))
        style.legend(scene, alive="1", dead="0", focus="cursor")
        return scene


def adder() -> Explorer:
    """Add two rows of bits with a half adder, every column at once."""
    return AdderExplorer()
