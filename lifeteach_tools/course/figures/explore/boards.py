"""Widgets about boards and steps, for lessons 01 to 04."""

from collections.abc import Callable
from itertools import product

import ipywidgets
import numpy as np

from lifeteach import guards, life
from lifeteach.board import AnyBoard, Board, Cell, cells_of, new_board
from lifeteach_tools.course.figures import diagrams
from lifeteach_tools.course.phrases import alive_or_dead, joined
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import ARROWS, PRESS, Explorer, menu

# By whether a cell is alive now, and then by whether it is alive in the next generation.
FATES = [["stays dead", "is born"], ["dies", "survives"]]


def small_copy(board: AnyBoard, most: int = 24) -> Board:
    """Copy a board for a widget to keep, and refuse one that is too large to draw."""
    if max(guards.require_board(board)) > most:
        raise ValueError(f"This widget takes a board of up to {most} x {most}.")
    return np.array(board)


def are_neighbours(one: Cell, other: Cell) -> bool:
    return max(abs(one[0] - other[0]), abs(one[1] - other[1])) == 1


class AliasingExplorer(Explorer):
    """A real list of lists. A click writes to it, so any aliasing that you see is Python's own."""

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
        self.board = self.WAYS[self.way.value]()
        self.news = "Click a cell to write to it."

    def pressed(self, dragging: bool) -> None:
        if dragging:
            return
        i, j = self.cursor
        before = np.array(self.board)
        alive = not self.board[i][j]
        self.board[i][j] = alive
        changed = np.count_nonzero(before != self.board)
        self.news = f"`board[{i}][{j}] = {alive}` changed {changed} of the cells that you see."

    def draw(self) -> Scene:
        scene = diagrams.references(self.board, self.cursor)
        scene.description += f" {self.news}"
        return scene


def aliasing() -> Explorer:
    """Write to a list of lists, made in either of two ways, and watch its references."""
    return AliasingExplorer()


class NeighboursExplorer(Explorer):
    """A click only chooses a cell. The button, or Enter, switches it."""

    help = "Click a cell, or move with the arrow keys, to see its window. Enter switches it."

    def __init__(self, board: Board, at: Cell, edges: bool) -> None:
        self.board = board
        self.shape = board.shape
        self.cursor = guards.require_cell(self.shape, *at)
        self.compares_edges = edges
        self.lay_out([self.button("Switch this cell", self.switch)])

    def switch(self) -> None:
        self.board[self.cursor] ^= True

    def key(self, key: str, shift: bool) -> None:
        if key in PRESS:
            self.switch()
        else:
            super().key(key, shift)

    def windows(self) -> dict[str, list[Cell]]:
        """Return the cursor's neighbours, under a title for each way of treating the edges."""
        i, j = self.cursor
        height, width = self.shape
        around = list(product((i - 1, i, i + 1), (j - 1, j, j + 1)))
        around.remove(self.cursor)
        not_too_large = [(r, c) for r, c in around if r < height and c < width]
        on_the_board = [cell for cell in not_too_large if min(cell) >= 0]
        if not self.compares_edges:
            return {"Now": on_the_board}
        return {
            "Dead edges": on_the_board,
            "Wrapping edges": [(r % height, c % width) for r, c in around],
            "No test for -1": [(r % height, c % width) for r, c in not_too_large],
        }

    def draw(self) -> Scene:
        alive = bool(self.board[self.cursor])
        focus = {"focus": [self.cursor]}
        words = f"Cell {self.cursor} is {alive_or_dead(alive)}."
        panels = []
        for title, window in self.windows().items():
            count = sum(int(self.board[cell]) for cell in window)
            fate = FATES[alive][life.lives(alive, count)]
            note = f"{count} alive of {len(window)}: {fate}"
            panels.append(Panel(title, self.board, {"window": window} | focus, note=note))
            words += f" {title}: it" if self.compares_edges else " It"
            words += f" has {len(window)} neighbours, {count} of them alive, so it {fate}."
        if not self.compares_edges:
            panels.append(Panel("Next generation", life.evolve(self.board, 1), focus))
        return side_by_side(panels, words, window="neighbour")


def neighbours(board: AnyBoard, at: Cell = (0, 0), edges: bool = False) -> Explorer:
    """See any cell's window, count and fate. edges=True adds a torus and an untested index -1."""
    return NeighboursExplorer(small_copy(board), at, edges)


class CellByCellExplorer(Explorer):
    """A widget that goes through the cells one at a time. Its slider is a place in `order`."""

    help = "Click a cell, or use the arrow keys, to go to it."
    keys = tuple(ARROWS)

    def __init__(self, board: Board, at: Cell, *controls: ipywidgets.Widget) -> None:
        self.old = board
        self.shape = board.shape
        self.cursor = guards.require_cell(self.shape, *at)
        order = self.order()
        self.slider = ipywidgets.IntSlider(
            order.index(self.cursor), max=len(order) - 1, description="Cell", readout=False
        )
        self.control(self.slider, self.follow_slider)
        back = self.button("‹ Back", lambda: self.move(-1))
        forward = self.button("Next ›", lambda: self.move(1))
        self.lay_out([back, forward, self.slider, *controls])

    def order(self) -> list[Cell]:
        return life.visiting_order(self.old, "rows")

    def move(self, by: int) -> None:
        self.slider.value += by
        self.follow_slider()

    def follow_slider(self) -> None:
        self.cursor = self.order()[self.slider.value]

    def moved(self) -> None:
        self.slider.value = self.order().index(self.cursor)


class OverwritingExplorer(CellByCellExplorer):
    """Shows the board just after the cursor's cell has been overwritten."""

    def __init__(self, board: Board, at: Cell) -> None:
        self.way = self.control(menu("Order", life.ORDERS), self.follow_slider)
        super().__init__(board, at, self.way)

    def order(self) -> list[Cell]:
        return life.visiting_order(self.old, self.way.value)

    def draw(self) -> Scene:
        here = self.cursor
        order = self.order()
        done = order[: self.slider.value + 1]
        board = self.old.copy()
        for cell in done:  # as `step_overwriting` does
            board[cell] = life.next_cell(board, *cell)
        correct = life.evolve(self.old, 1)
        misread = [cell for cell in cells_of(board != self.old) if are_neighbours(cell, here)]
        wrong = [cell for cell in done if board[cell] != correct[cell]]
        true_count = life.count_neighbours(self.old, *here)
        count = life.count_neighbours(board, *here)

        words = f"For cell {here} the true count is {true_count}, and overwriting counts {count}."
        if misread:
            words += f" It read the new value of {joined(misread)}."
        outcome = alive_or_dead(board[here])
        words += f" It comes out {outcome}, which is {'wrong' if here in wrong else 'correct'}."

        focus = {"focus": [here]}
        marks = {"old": order[len(done) :], "new": done, **focus, "cause": misread, "wrong": wrong}
        panels = [
            Panel("Old generation", self.old, {"old": order} | focus),
            Panel("Overwriting", board, marks, note=f"counts {count}"),
            Panel("Correct result", correct, {"new": order} | focus, note=f"counts {true_count}"),
        ]
        return side_by_side(panels, words)


def overwriting(board: AnyBoard, at: Cell = (0, 0)) -> Explorer:
    """Overwrite a board cell by cell, in any order, beside the correct result."""
    return OverwritingExplorer(small_copy(board), at)


class StillNeededExplorer(CellByCellExplorer):
    """Shows the board just before the cursor's cell is overwritten."""

    def draw(self) -> Scene:
        done = self.order()[: self.slider.value]
        to_do = self.order()[self.slider.value :]
        needed = [cell for cell in done if any(are_neighbours(cell, other) for other in to_do)]
        marks = {
            "old": to_do,
            "new": [cell for cell in done if cell not in needed],
            "saved": needed,
            "focus": [self.cursor],
        }
        return side_by_side(
            [Panel("", self.old, marks)],
            f"Just before cell {self.cursor}, {len(done)} cells have been overwritten. "
            f"The old values of {len(needed)} of them are still needed.",
            saved="overwritten, but still needed",
            new="overwritten, and finished with",
        )


def still_needed(height: int, width: int, at: Cell = (0, 0)) -> Explorer:
    """See which overwritten cells are still a neighbour of some cell that is not done."""
    return StillNeededExplorer(small_copy(new_board(height, width)), at)
