"""Widgets about bits and words, for lessons 06 and 07."""

import ipywidgets
import numpy as np

from lifeteach import fast, guards
from lifeteach.bits import pack
from lifeteach.board import Board
from lifeteach_tools.course.figures import diagrams
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.scene import FAINT, Scene
from lifeteach_tools.pictures.widget import ARROWS, Explorer, menu, small_copy


class Bits(Explorer):
    help = "Click a cell, or use the arrow keys: left and right by column, up and down by word."
    keys = tuple(ARROWS)

    def __init__(self, row: Board, j: int) -> None:
        self.row, self.words, self.shape = row, pack(row[None])[0], (-(-len(row) // 32), 32)
        self.column = self.control(
            ipywidgets.IntSlider(j, max=len(row) - 1, description="Column j"), self.follow
        )
        self.convention = self.control(menu("Leftmost cell in", ["bit 0", "bit 31"]))
        self.follow()
        self.lay_out([self.column, self.convention])

    def follow(self) -> None:
        self.cursor = divmod(self.column.value, 32)

    def key(self, key: str, shift: bool) -> None:
        # The groups are one row, so left and right run on through them.
        words, columns = ARROWS[key]
        if words and not 0 <= self.cursor[0] + words < self.shape[0]:
            return
        self.column.value += 32 * words + columns * (10 if shift else 1)
        self.follow()

    def moved(self) -> None:
        self.column.value = self.cursor[0] * 32 + self.cursor[1]
        self.follow()

    def draw(self) -> Scene:
        j, (k, offset), mirrored = self.column.value, self.cursor, self.convention.index == 1
        word, shift = int(self.words[k]), 31 - offset if mirrored else offset
        word = int(f"{word:032b}"[::-1], 2) if mirrored else word
        bit = (word >> shift) & 1
        working = f"31 - {offset} = {shift}" if mirrored else shift
        scene = Scene(
            f"Column {j} is in word {j} >> 5 = {k}, at offset {j} & 31 = {offset}. Shift right by "
            f"{working} and mask with 1 to get {bit}: "
            f"the cell is {'alive' if bit else 'dead'}."
        )
        cells = np.pad(self.row, (0, -len(self.row) % 32)).reshape(self.shape)
        marks = {
            "padding": [divmod(n, 32) for n in range(len(self.row), cells.size)],
            "focus": [self.cursor],
        }
        scene.text(160, 16, "One row of the board, cut into groups of 32", bold=True)
        scene.text(150, 36, "offset", 10, FAINT, "right")
        grid(scene, Panel("", cells, marks), 160, 44, 17, rulers="columns")
        for n in range(len(cells)):
            scene.text(150, 53 + 17 * n, f"word {n}", 12, align="right", mono=True, bold=n == k)
            scene.text(
                712,
                53 + 17 * n,
                f"j = {32 * n} to {min(32 * n + 31, len(self.row) - 1)}",
                11,
                FAINT,
            )
        scene.detail = as_text(cells)
        style.legend(scene)
        scene.text(160, scene.height + 8, f"Word {k} as a binary number", bold=True)
        scene.height -= 14
        rows = [
            (f"word {k}", word, shift),
            (f"shifted: >> {shift}", word >> shift, 0),
            ("masked: & 1", bit, 0),
        ]
        return diagrams.bits(rows, scene)


def bits(row: Board, j: int = 0) -> Explorer:
    """Pick a column of one row, of up to 256 cells, and watch it being read from its word."""
    cells = small_copy(np.asarray(row)[None], 256)
    return Bits(cells[0], guards.require_cell(cells.shape, 0, j)[1])


class Adder(Explorer):
    help = "Click a cell of a or b to switch it, or move with the arrow keys and press Enter."
    shape = (2, 16)

    def __init__(self) -> None:
        self.cells = np.array([[n >> k & 1 for n in range(16)] for k in (1, 0)], dtype=bool)
        self.lay_out([self.button("Clear", lambda: self.cells.fill(False))])

    def pressed(self, dragging: bool) -> None:
        if not dragging:
            self.cells[self.cursor] ^= True

    def draw(self) -> Scene:
        a, b = fast.to_words(self.cells, 1)
        sums = np.array(
            [[word >> np.uint64(j) & 1 for j in range(16)] for word in (a ^ b, a & b)], dtype=bool
        )
        j = self.cursor[1]
        scene = Scene(
            f"In column {j}, {int(self.cells[0, j])} + {int(self.cells[1, j])} is "
            f"{int(sums[1, j])}{int(sums[0, j])} in binary."
        )
        grid(scene, Panel("", self.cells, {"focus": [self.cursor]}), 150, 28, 28, rulers="columns")
        scene.clickable = False
        grid(scene, Panel("", sums), 150, 100, 28, rulers="")
        grid(scene, Panel("", (sums[0] + 2 * sums[1])[None]), 150, 172, 28, rulers="")
        for y, name in zip(
            (42, 70, 114, 142, 186),
            ["a", "b", "ones = a ^ b", "twos = a & b", "ones + 2 * twos"],
            strict=True,
        ):
            scene.text(140, y, name, 12, align="right", mono=True)
        scene.detail = as_text(np.vstack([self.cells, sums]))
        style.legend(scene, alive="1", dead="0", focus="cursor")
        return scene


def adder() -> Explorer:
    """Add two rows of bits with a half adder, every column at once."""
    return Adder()
