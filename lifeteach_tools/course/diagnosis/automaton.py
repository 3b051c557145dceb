"""What an exercise should work out for each cell, and the boards that an answer is probed with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product

import numpy as np

from lifeteach.board import Board, Cell
from lifeteach_tools.course.cases import soup
from lifeteach_tools.course.diagnosis.weights import Numbers
from lifeteach_tools.running.values import Arguments

EIGHT_NEIGHBOURS = tuple(offset for offset in product((-1, 0, 1), repeat=2) if any(offset))
DENSITIES = (0.15, 0.3, 0.45, 0.25, 0.6, 0.35, 0.8)
SAMPLE = 21  # the last probes are always random boards: this many make a quick test


@dataclass(frozen=True)
class Automaton:
    """A cellular automaton: which cells are counted, and what is done with the count.

    `Automaton()` is Life's neighbour count, and `Automaton(rule=lives)` is a step of Life.
    """

    # Each is (rows down, columns across) from the cell.
    neighbours: tuple[tuple[int, ...], ...] = EIGHT_NEIGHBOURS
    # Gives a cell's fate from its state and its count. None if the result is the count itself.
    rule: Callable[[bool, int], int] | None = None
    # Whether opposite edges are joined.
    wraps: bool = False
    # Makes the answer's arguments from a board, and from i and j if the answer takes them.
    arguments: Callable[..., Arguments] = lambda *given: given
    # Says what a message calls a cell, in the count for another.
    entry: Callable[[Cell, Cell], str] = lambda cell, _: str(cell)

    @property
    def shape(self) -> Cell:
        """The size of a probe: the middle cell's window, with one more ring of cells round it.

        It is square, so that an answer which confuses height and width can still be measured.
        """
        reach = np.abs(self.neighbours).max(axis=0)
        side = 2 * int(reach.max()) + 3
        return side if reach[0] else 1, side

    @property
    def middle(self) -> Cell:
        height, width = self.shape
        return height // 2, width // 2

    def weights(self, shape: tuple[int, ...], cell: Cell) -> Numbers:
        """Return how many times each cell of a board should go into the count for one cell."""
        weights = np.zeros(shape, np.int64)
        for place in np.add(self.neighbours, cell):
            if self.wraps or (place == place % shape).all():
                weights[*place % shape] += 1
        return weights


def board_with(shape: tuple[int, ...], live_cells: Iterable[Iterable[int]]) -> Board:
    board = np.zeros(shape, bool)
    for cell in live_cells:
        board[*cell] = True
    return board


@lru_cache(32)
def probes(automaton: Automaton, random_boards: int) -> Board:
    """Return a stack of boards to run an answer on.

    The first is dead. For a count, each cell is then alive alone, in reading order, and then each
    pair of the middle's neighbours. Next the middle gets each count in each state. The rest are
    random.
    """
    shape = automaton.shape
    neighbours = np.add(automaton.neighbours, automaton.middle).tolist()
    chosen: list[Iterable[Iterable[int]]] = [[]]
    if not automaton.rule:
        chosen += combinations(np.ndindex(shape), 1)
        chosen += combinations(neighbours, 2)
        random_boards = SAMPLE
    for count in range(len(neighbours) + 1):
        chosen += [neighbours[:count], [*neighbours[:count], automaton.middle]]
    soups = [soup(*shape, DENSITIES[seed % 7], seed) for seed in range(random_boards)]
    return np.array([board_with(shape, cells) for cells in chosen] + soups)
