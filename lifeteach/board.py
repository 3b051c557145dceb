"""What a board is.

A board has `height` rows and `width` columns. Cell (i, j) is in row i and column j, counted from
zero with row 0 on top. Everything outside the board is dead, and nothing wraps round.
"""

import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.bool_]
AnyBoard = Board | list[list[bool]]
Cell = tuple[int, int]


def new_board(height: int, width: int) -> Board:
    """Return a board of `height` rows and `width` columns, all dead."""
    return np.zeros((height, width), dtype=bool)


def cells_of(board: AnyBoard) -> list[Cell]:
    """List the live cells in reading order: row by row, each row from left to right."""
    return [(int(i), int(j)) for i, j in np.argwhere(board)]
