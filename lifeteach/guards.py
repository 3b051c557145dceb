"""Tests of arguments. Each raises a sentence that says what to change, or returns quietly."""

from typing import Any

import numpy as np

MAX_CELLS = 16_384 * 16_384  # 256 MiB as a board
MAX_SIDE = 1_000_000
_last_list: list[Any] = []  # the large list board that `require_window` last tested in full


class SharedStorage(ValueError):
    """Two boards that must be separate have cells in common."""


class OffTheBoard(IndexError):
    """A cell is not on the board."""


def whole_number(value: object, name: str, least: int | None = None) -> int:
    """Return `value` as a Python int, which cannot overflow as NumPy's can."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, not the {type(value).__name__} {value!r}.")
    if least is not None and value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")
    return int(value)


def require_size(height: int, width: int) -> None:
    """Refuse a board that is empty or past the limits."""
    if height < 1 or width < 1:
        raise ValueError(f"A board needs at least one row and one column, not {height} x {width}.")
    if height * width > MAX_CELLS or max(height, width) > MAX_SIDE:
        raise ValueError(
            f"A board of {height:,} x {width:,} is too large. The limit is {MAX_CELLS:,} cells "
            f"(16,384 x 16,384), and {MAX_SIDE:,} along one side."
        )


def require_cells(board: object, name: str = "board") -> tuple[int, int]:
    """Refuse anything but a rectangle of booleans. Return its height and width."""
    if isinstance(board, list):
        return _require_lists(board, name)
    if not isinstance(board, np.ndarray) or isinstance(board, np.matrix):
        advice = " Turn text into a board with lt.parse(text)." if isinstance(board, str) else ""
        raise TypeError(
            f"{name} must be a NumPy array or a list of lists, not {type(board).__name__}.{advice}"
        )
    if board.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {board.shape}.")
    height, width = board.shape
    require_size(height, width)
    if board.dtype != bool:
        held = "strings" if board.dtype.kind in "SU" else board.dtype
        raise TypeError(
            f"{name} must hold booleans, not {held}. "
            f"Make it with dtype=bool, or convert it with {name}.astype(bool)."
        )
    return height, width


def _require_lists(board: list[Any], name: str) -> tuple[int, int]:
    for i, row in enumerate(board):
        if not isinstance(row, list):
            raise TypeError(f"Row {i} of {name} must be a list, not {type(row).__name__}.")
        if len(row) != len(board[0]):
            raise ValueError(
                f"{name} is ragged: row 0 has {len(board[0])} cells but row {i} has {len(row)}."
            )
    height = len(board)
    width = len(board[0]) if board else 0
    require_size(height, width)
    for i, row in enumerate(board):
        if not set(map(type, row)) <= {bool, np.bool_}:
            j = next(j for j, value in enumerate(row) if not isinstance(value, bool | np.bool_))
            raise TypeError(f"{name} must hold booleans (True or False): ({i}, {j}) is {row[j]!r}.")
    return height, width


def require_board(board: Any, name: str = "board", *, writing: bool = False) -> tuple[int, int]:
    """As `require_cells`, and every cell must have storage of its own."""
    height, width = require_cells(board, name)
    if isinstance(board, np.ndarray):
        _require_own_storage(board, name, writing)
    elif len(set(map(id, board))) < height:
        raise ValueError(
            f"{name} has aliased rows: one list is used for several rows, as [row] * height does. "
            "Make a new list for each row, or use lt.new_board."
        )
    return height, width


def require_window(board: Any, i: object, j: object, name: str = "board") -> tuple[int, int]:
    """Refuse a bad board or cell, for a function that reads only the 3 x 3 round that cell.

    Testing a list reads all of it, and these functions are called for every cell. So when the same
    large list comes again, only the cells that will be read are tested.
    """
    global _last_list
    if board is _last_list:
        cell = whole_number(i, "The row"), whole_number(j, "The column")
        if _is_sound_around(board, *cell):
            return cell
    shape = require_board(board, name)
    if isinstance(board, list) and shape[0] * shape[1] > 64:
        _last_list = board
    return require_cell(shape, i, j)


def _is_sound_around(board: list[Any], i: int, j: int) -> bool:
    if not 0 <= i < len(board):
        return False
    for row in (board[0], *board[max(i - 1, 0) : i + 2]):
        if type(row) is not list or not 0 <= j < len(row) == len(board[0]):
            return False
        if not set(map(type, row[max(j - 1, 0) : j + 2])) <= {bool, np.bool_}:
            return False
    return True


def _require_own_storage(array: np.ndarray, name: str, writing: bool) -> None:
    if not array.flags.forc:
        # Strides are the same everywhere, so if any two cells overlap, one in row 0 does.
        repeats_in_a_row = array.shape[1] > 1 and array.strides[1] == 0
        if repeats_in_a_row or np.shares_memory(array[:1], array[1:]):
            raise ValueError(f"{name} has aliased rows or cells, which share storage. Copy it.")
    if writing and not array.flags.writeable:
        raise ValueError(f"{name} is read-only. Use {name}.copy().")


def require_pair(old: Any, new: Any) -> None:
    """Refuse two boards unless they have one shape and no storage in common."""
    shape = require_board(old, "old")
    new_shape = require_board(new, "new", writing=True)
    if shape != new_shape:
        raise ValueError(f"new must have the same shape as old, {shape}, not {new_shape}.")
    if isinstance(old, list) and isinstance(new, list):
        shared = not set(map(id, old)).isdisjoint(map(id, new))
    else:
        shared = type(old) is not list and type(new) is not list and np.shares_memory(old, new)
    if shared:
        raise SharedStorage(
            "new shares storage with old, so writing it would change cells that are still to be "
            "read. They must be two separate boards."
        )


def require_words(words: object, *, writing: bool = False) -> tuple[int, int]:
    """Refuse anything but a packed board. Return its height, and how many bits a row has."""
    if not isinstance(words, np.ndarray) or words.dtype not in (np.uint32, np.int32):
        found = words.dtype if isinstance(words, np.ndarray) else type(words).__name__
        raise TypeError(f"words must be an array of uint32 or int32, not {found}. See lt.pack.")
    if words.ndim != 2 or words.size == 0:
        raise ValueError(f"words must have rows and columns, but its shape is {words.shape}.")
    _require_own_storage(words, "words", writing)
    return words.shape[0], words.shape[1] * 32


def require_cell(shape: tuple[int, int], i: object, j: object) -> tuple[int, int]:
    """Refuse a cell that is off a board of this shape. Return it as Python ints."""
    row = whole_number(i, "The row")
    column = whole_number(j, "The column")
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        raise OffTheBoard(
            f"Cell ({row}, {column}) is off the board: rows run from 0 to {shape[0] - 1} "
            f"and columns from 0 to {shape[1] - 1}."
        )
    return row, column
