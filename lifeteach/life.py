"""The rule of Life, and three ways to apply it: with two boards, wrongly, and with one saved row.

These are the bare algorithms. `lt.step` and the rest test their arguments first: see public.py.
"""

import numpy as np

from lifeteach.board import AnyBoard, Board, Cell, new_board

ORDERS = ("rows", "reverse", "columns")


def lives(alive: bool, neighbours: int) -> bool:
    """Say whether a cell is alive next: birth on three neighbours, survival on two or three."""
    return neighbours == 3 or (neighbours == 2 and bool(alive))


def count_neighbours(board: AnyBoard, i: int, j: int) -> int:
    """Count the live cells among the up to eight that touch (i, j)."""
    height, width = len(board), len(board[0])
    count = 0
    for r in (i - 1, i, i + 1):
        for c in (j - 1, j, j + 1):
            on_board = 0 <= r < height and 0 <= c < width
            if on_board and (r, c) != (i, j) and board[r][c]:
                count += 1
    return count


def next_cell(old: AnyBoard, i: int, j: int) -> bool:
    """Say whether cell (i, j) is alive in the generation after `old`."""
    return lives(old[i][j], count_neighbours(old, i, j))


def step(old: AnyBoard, new: AnyBoard) -> None:
    """Fill `new` with the generation after `old`, which is left unchanged."""
    for i in range(len(old)):
        for j in range(len(old[0])):
            new[i][j] = next_cell(old, i, j)


def evolve(board: AnyBoard, generations: int) -> Board:
    """Return the board as it is `generations` steps later. `board` is left unchanged."""
    old = np.array(board)
    new = new_board(len(old), len(old[0]))
    for _ in range(generations):
        step(old, new)
        old, new = new, old
    return old


def visiting_order(board: AnyBoard, order: str) -> list[Cell]:
    """List every cell of the board in one of the three ORDERS."""
    rows, columns = range(len(board)), range(len(board[0]))
    if order == "columns":
        return [(i, j) for j in columns for i in rows]
    cells = [(i, j) for i in rows for j in columns]
    return cells[::-1] if order == "reverse" else cells


def step_overwriting(board: AnyBoard, order: str = "rows") -> None:
    """WRONG on purpose: overwrite each cell while others still need it."""
    for i, j in visiting_order(board, order):
        alive = next_cell(board, i, j)
        board[i][j] = alive


def column_sum(board: AnyBoard, above: Board, i: int, j: int) -> int:
    """Count the live cells of column j in rows i-1 (kept in `above`), i and i+1."""
    total = int(above[j]) + int(board[i][j])
    if i + 1 < len(board):
        total += int(board[i + 1][j])
    return total


def step_in_place(board: AnyBoard) -> None:
    """Advance `board` one generation, with one saved row and three sums."""
    height, width = len(board), len(board[0])
    above = np.zeros(width, dtype=bool)
    for i in range(height):
        left = 0
        middle = column_sum(board, above, i, 0)
        for j in range(width):
            right = column_sum(board, above, i, j + 1) if j + 1 < width else 0
            neighbours = left + middle + right - int(board[i][j])
            above[j] = board[i][j]
            board[i][j] = lives(board[i][j], neighbours)
            left, middle = middle, right
