"""The lessons' small widgets. Each function returns one, to be the last line of a cell."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np

from lifeteach import fast, guards, life
from lifeteach.bits import pack
from lifeteach.board import AnyBoard, Board, Cell, cells_of, new_board
from lifeteach.display import diagrams, style
from lifeteach.display.grids import grid, side_by_side
from lifeteach.display.scene import FAINT, Scene
from lifeteach.display.widget import Explorer, menu
from lifeteach.invariant import INVARIANT, is_new
from lifeteach.panel import Panel, as_text
from lifeteach.reasoning.clauses import wording
from lifeteach.reasoning.prover import prove

__all__ = [
    "adder",
    "aliasing",
    "bits",
    "clauses",
    "mark_new",
    "neighbours",
    "overwriting",
    "still_needed",
]


def small_copy(board: AnyBoard, most: int = 24) -> Board:
    if max(guards.require_board(board)) > most:
        raise ValueError(f"This widget takes a board of up to {most} x {most}.")
    return np.array(board)


class Aliasing(Explorer):
    shape = (3, 4)
    WAYS: dict[str, Callable[[], list[list[bool]]]] = {
        "[[False] * 4] * 3": lambda: [[False] * 4] * 3,
        "three rows, written out": lambda: [[False] * 4, [False] * 4, [False] * 4],
    }

    def __init__(self) -> None:
        self.way = self.control(menu("board =", list(self.WAYS)), self.allocate)
        self.allocate()
        self.lay_out([self.way])

    def allocate(self) -> None:
        self.board, self.last = self.WAYS[self.way.value](), "Click a cell to write to it."

    def pressed(self, dragging: bool) -> None:
        if not dragging:
            (i, j), before = self.cursor, np.array(self.board)
            self.board[i][j] = not self.board[i][j]
            changed = np.count_nonzero(before != self.board)
            self.last = (
                f"board[{i}][{j}] = {self.board[i][j]} changed {changed} of the cells that you see."
            )

    def draw(self) -> Scene:
        scene = diagrams.references(self.board, self.cursor)
        scene.description += f" {self.last}"
        return scene


class Neighbours(Explorer):
    help = "Click a cell, or move with the arrow keys, to see its window. Enter switches it."

    def __init__(self, board: Board, at: Cell, edges: bool) -> None:
        self.board, self.shape, self.cursor, self.edges = board, board.shape, at, edges
        self.lay_out([self.button("Switch this cell", self.switch)])

    def switch(self) -> None:
        self.board[self.cursor] ^= True

    def key(self, key: str, shift: bool) -> None:
        self.switch() if key in ("Enter", " ") else super().key(key, shift)

    def draw(self) -> Scene:
        (i, j), (height, width) = self.cursor, self.shape
        around = [(r, c) for r in (i - 1, i, i + 1) for c in (j - 1, j, j + 1) if (r, c) != (i, j)]
        windows = {"Dead edges": [(r, c) for r, c in around if 0 <= r < height and 0 <= c < width]}
        if self.edges:
            windows["Wrapping edges"] = [(r % height, c % width) for r, c in around]
            windows["No test for -1"] = [
                (r % height, c % width) for r, c in around if r < height and c < width
            ]
        alive, panels = bool(self.board[i, j]), []
        words = f"Cell ({i}, {j}) is {'alive' if alive else 'dead'}."
        for title, window in windows.items():
            count = sum(int(self.board[cell]) for cell in window)
            fate = [["stays dead", "is born"], ["dies", "survives"]][alive][
                life.lives(alive, count)
            ]
            marks = {"window": window, "focus": [(i, j)]}
            panels.append(
                Panel(
                    title if self.edges else "Now",
                    self.board,
                    marks,
                    note=f"{count} alive of {len(window)}: {fate}",
                )
            )
            words += (
                f" {title}:" * self.edges
                + f" {count} of its {len(window)} neighbours {'is' if count == 1 else 'are'} alive, so it {fate}."
            )
        if not self.edges:
            panels.append(Panel("Next generation", life.evolve(self.board, 1), {"focus": [(i, j)]}))
        return side_by_side(panels, words, window="neighbour")


class Walk(Explorer):
    """A widget that goes through the cells one at a time."""

    help = "Click a cell, or use the arrow keys, to go to it."

    def __init__(self, shape: Cell, at: Cell, *controls: ipywidgets.Widget) -> None:
        self.shape, self.cursor = shape, at
        self.slider = ipywidgets.IntSlider(
            self.order().index(at), max=shape[0] * shape[1] - 1, description="Cell", readout=False
        )
        self.control(self.slider, lambda: self.go(0))
        back, on = (
            self.button("‹ Back", lambda: self.go(-1)),
            self.button("Next ›", lambda: self.go(1)),
        )
        self.lay_out([back, on, self.slider, *controls])

    def order(self) -> list[Cell]:
        return life.visiting_order(new_board(*self.shape), "rows")

    def go(self, by: int) -> None:
        self.slider.value += by
        self.cursor = self.order()[self.slider.value]

    def moved(self) -> None:
        self.slider.value = self.order().index(self.cursor)


class Overwriting(Walk):
    def __init__(self, board: Board, at: Cell) -> None:
        self.old = board
        self.way = self.control(menu("Order", life.ORDERS), lambda: self.go(0))
        super().__init__(board.shape, at, self.way)

    def order(self) -> list[Cell]:
        return life.visiting_order(self.old, self.way.value)

    def draw(self) -> Scene:
        (i, j), right, final = self.cursor, life.evolve(self.old, 1), self.old.copy()
        life.step_overwriting(final, self.way.value)
        done = self.order()[: self.slider.value + 1]
        board = self.old.copy()
        for cell in done:  # each cell is written once, so its final value is the one written then
            board[cell] = final[cell]
        misled = [c for c in cells_of(board != self.old) if max(abs(c[0] - i), abs(c[1] - j)) == 1]
        marks = {"old": self.order()[len(done) :], "new": done, "focus": [(i, j)]}
        faults = {"cause": misled, "wrong": [cell for cell in done if board[cell] != right[cell]]}
        true, seen = (life.count_neighbours(b, i, j) for b in (self.old, board))
        panels = [
            Panel("Old generation", self.old, {"old": self.order(), "focus": [(i, j)]}),
            Panel("Overwriting", board, marks | faults, note=f"counts {seen}"),
            Panel(
                "Right result",
                right,
                {"new": self.order(), "focus": [(i, j)]},
                note=f"counts {true}",
            ),
        ]
        words = f"For cell ({i}, {j}) the true count is {true}, and overwriting counts {seen}."
        words += f" It read the new value of {' and '.join(map(str, misled))}." if misled else ""
        outcome = "alive" if board[i, j] else "dead"
        words += f" It comes out {outcome}, which is {'right' if board[i, j] == right[i, j] else 'wrong'}."
        return side_by_side(panels, words)


class StillNeeded(Walk):
    def draw(self) -> Scene:
        cells, k = self.order(), self.slider.value
        done, waiting = cells[:k], cells[k:]
        needed = [
            (r, c) for r, c in done if any(abs(r - a) < 2 and abs(c - b) < 2 for a, b in waiting)
        ]
        marks = {
            "old": waiting,
            "new": [c for c in done if c not in needed],
            "saved": needed,
            "focus": [self.cursor],
        }
        words = f"Just before cell {self.cursor}, {len(done)} cells have been overwritten. The old values of {len(needed)} of them are still needed."
        return side_by_side(
            [Panel("", new_board(*self.shape), marks)],
            words,
            saved="overwritten, but still needed",
            new="overwritten, and finished with",
        )


class MarkNew(Explorer):
    def __init__(self, shape: Cell, at: Cell) -> None:
        self.shape, self.at, self.marked, self.judged, self.ink = (
            shape,
            at,
            new_board(*shape),
            False,
            True,
        )
        self.lay_out(
            [self.button("Check my marks", self.judge), self.button("Another cell", self.another)]
        )

    def judge(self) -> None:
        self.judged = True

    def another(self) -> None:
        height, width = self.shape
        self.at = (self.at[0] + 2) % height, (self.at[1] + 3) % width
        self.marked, self.judged = new_board(*self.shape), False

    def pressed(self, dragging: bool) -> None:
        self.ink = self.ink if dragging else not self.marked[self.cursor]
        self.marked[self.cursor], self.judged = self.ink, False

    def draw(self) -> Scene:
        wrong = [
            c for c in np.ndindex(self.shape) if self.marked[c] != is_new(c[0], c[1], *self.at)
        ]
        marks = {
            "old": cells_of(~self.marked),
            "new": cells_of(self.marked),
            "focus": [self.at],
            "read": [self.cursor],
            "wrong": wrong * self.judged,
        }
        words = f"The loop is about to do cell {self.at}. Mark every cell that is new: you have marked {self.marked.sum()}."
        if self.judged:
            words = (
                f"Not yet: the {len(wrong)} crossed out should be changed."
                if wrong
                else "That is exactly right."
            )
        return side_by_side(
            [Panel("", new_board(*self.shape), marks)],
            words,
            read="cursor",
            focus="about to be done",
        )


class Clauses(Explorer):
    help = "The proof's counterexample, for the clauses that are ticked."

    def __init__(self) -> None:
        labels = [
            f"{n}. {wording(clause)}".replace("`", "") for n, clause in enumerate(INVARIANT, 1)
        ]
        self.boxes = [
            ipywidgets.Checkbox(True, description=text, indent=False, layout={"width": "95%"})
            for text in labels
        ]
        self.proofs: dict[tuple[Any, ...], Any] = {}
        self.lay_out(*[[self.control(box)] for box in self.boxes])

    def draw(self) -> Scene:
        kept = tuple(clause for clause, box in zip(INVARIANT, self.boxes, strict=True) if box.value)
        proof = self.proofs[kept] = (
            self.proofs[kept] if kept in self.proofs else prove(invariant=kept)
        )
        words = f"{proof.status.capitalize()}. {proof.message}".replace("`", "").replace("\n", " ")
        scene = side_by_side(proof.panels, words) if proof.panels else Scene(words)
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


class Bits(Explorer):
    help = "Click a cell, or use the left and right arrows, to choose a column."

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

    def moved(self) -> None:
        self.column.value = self.cursor[0] * 32 + self.cursor[1]
        self.follow()

    def draw(self) -> Scene:
        j, (k, offset), mirrored = self.column.value, self.cursor, self.convention.index == 1
        word, shift = int(self.words[k]), 31 - offset if mirrored else offset
        word = int(f"{word:032b}"[::-1], 2) if mirrored else word
        bit = (word >> shift) & 1
        scene = Scene(
            f"Column {j} is in word {j} >> 5 = {k}, at offset {j} & 31 = {offset}. Shift right by "
            f"{f'31 - {offset} = ' * mirrored}{shift} and mask with 1 to get {bit}: the cell is {'alive' if bit else 'dead'}."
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


class Adder(Explorer):
    shape = (2, 16)

    def __init__(self) -> None:
        self.cells = np.array([[n >> k & 1 for n in range(16)] for k in (1, 0)], dtype=bool)
        self.lay_out([self.button("Clear", lambda: self.cells.fill(False))])

    def pressed(self, dragging: bool) -> None:
        self.cells[self.cursor] ^= not dragging

    def draw(self) -> Scene:
        a, b = fast.to_words(self.cells, 1)
        sums = np.array(
            [[word >> np.uint64(j) & 1 for j in range(16)] for word in (a ^ b, a & b)], dtype=bool
        )
        j = self.cursor[1]
        scene = Scene(
            f"In column {j}, {int(self.cells[0, j])} + {int(self.cells[1, j])} is {int(sums[1, j])}{int(sums[0, j])} in binary. Click a cell of a or b to switch it."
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


def aliasing() -> Explorer:
    """Write to a list of lists, made in either of two ways, and watch its references."""
    return Aliasing()


def neighbours(board: AnyBoard, at: Cell = (0, 0), edges: bool = False) -> Explorer:
    """See any cell's window, count and fate. edges=True adds a torus and an untested index -1."""
    cells = small_copy(board)
    return Neighbours(cells, guards.require_cell(cells.shape, *at), edges)


def overwriting(board: AnyBoard, at: Cell = (0, 0)) -> Explorer:
    """Overwrite a board cell by cell, in any order, beside the right result."""
    cells = small_copy(board)
    return Overwriting(cells, guards.require_cell(cells.shape, *at))


def still_needed(height: int, width: int, at: Cell = (0, 0)) -> Explorer:
    """See which overwritten cells are still a neighbour of some cell that is not done."""
    shape = small_copy(new_board(height, width)).shape
    return StillNeeded(shape, guards.require_cell(shape, *at))


def mark_new(height: int, width: int, at: Cell) -> Explorer:
    """Mark which cells are new just before a cell is done, and have the marks checked."""
    shape = small_copy(new_board(height, width)).shape
    return MarkNew(shape, guards.require_cell(shape, *at))


def clauses() -> Explorer:
    """Drop clauses from the invariant, and see what becomes of the proof."""
    return Clauses()


def bits(row: Board, j: int = 0) -> Explorer:
    """Pick a column of one row, of up to 256 cells, and watch it being read from its word."""
    cells = small_copy(np.asarray(row)[None], 256)
    return Bits(cells[0], guards.require_cell(cells.shape, 0, j)[1])


def adder() -> Explorer:
    """Add two rows of bits with a half adder, every column at once."""
    return Adder()
