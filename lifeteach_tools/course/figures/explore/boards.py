"""Widgets about boards and steps, for lessons 01 to 04."""

from collections.abc import Callable

import ipywidgets
import numpy as np

from lifeteach import guards, life
from lifeteach.board import AnyBoard, Board, Cell, cells_of, new_board
from lifeteach_tools.course.figures import diagrams
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import ARROWS, PRESS, Explorer, menu, small_copy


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


def aliasing() -> Explorer:
    """Write to a list of lists, made in either of two ways, and watch its references."""
    return Aliasing()


class Neighbours(Explorer):
    help = "Click a cell, or move with the arrow keys, to see its window. Enter switches it."

    def __init__(self, board: Board, at: Cell, edges: bool) -> None:
        self.board, self.shape, self.cursor, self.edges = board, board.shape, at, edges
        self.lay_out([self.button("Switch this cell", self.switch)])

    def switch(self) -> None:
        self.board[self.cursor] ^= True

    def key(self, key: str, shift: bool) -> None:
        if key in PRESS:
            self.switch()
        else:
            super().key(key, shift)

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
            words += f" {title}: it" if self.edges else " It"
            words += f" has {len(window)} neighbours, {count} of them alive, so it {fate}."
        if not self.edges:
            panels.append(Panel("Next generation", life.evolve(self.board, 1), {"focus": [(i, j)]}))
        return side_by_side(panels, words, window="neighbour")


def neighbours(board: AnyBoard, at: Cell = (0, 0), edges: bool = False) -> Explorer:
    """See any cell's window, count and fate. edges=True adds a torus and an untested index -1."""
    cells = small_copy(board)
    return Neighbours(cells, guards.require_cell(cells.shape, *at), edges)


class Walk(Explorer):
    """A widget that goes through the cells one at a time."""

    help = "Click a cell, or use the arrow keys, to go to it."
    keys = tuple(ARROWS)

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
        verdict = "right" if board[i, j] == right[i, j] else "wrong"
        words += f" It comes out {outcome}, which is {verdict}."
        return side_by_side(panels, words)


def overwriting(board: AnyBoard, at: Cell = (0, 0)) -> Explorer:
    """Overwrite a board cell by cell, in any order, beside the right result."""
    cells = small_copy(board)
    return Overwriting(cells, guards.require_cell(cells.shape, *at))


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
        words = f"Just before cell {self.cursor}, {len(done)} cells have been overwritten. "
        words += f"The old values of {len(needed)} of them are still needed."
        return side_by_side(
            [Panel("", new_board(*self.shape), marks)],
            words,
            saved="overwritten, but still needed",
            new="overwritten, and finished with",
        )


def still_needed(height: int, width: int, at: Cell = (0, 0)) -> Explorer:
    """See which overwritten cells are still a neighbour of some cell that is not done."""
    shape = small_copy(new_board(height, width)).shape
    return StillNeeded(shape, guards.require_cell(shape, *at))
