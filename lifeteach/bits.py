"""A board packed 32 cells to a word. Bit 0 of each word is the leftmost cell of its group."""

import numpy as np
from numpy.typing import NDArray

from lifeteach.board import AnyBoard, Board

Words = NDArray[np.uint32 | np.int32]


def pack(board: AnyBoard) -> NDArray[np.uint32]:
    """Return the board as rows of uint32 words. Spare bits at the end of a row are dead."""
    height, width = len(board), len(board[0])
    padded = np.zeros((height, (width + 31) // 32 * 32), dtype=bool)
    padded[:, :width] = board
    # Both "little" and "<" mean lowest first: bits within a byte, and bytes within a word.
    return np.packbits(padded, axis=1, bitorder="little").view("<u4").astype(np.uint32)


def unpack(words: Words, width: int) -> Board:
    """Return the board, `width` columns wide, that `words` holds. Spare bits are not read."""
    as_bytes = np.ascontiguousarray(words, dtype="<u4").view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=width, bitorder="little").astype(bool)


def get_bit(words: Words, i: int, j: int) -> bool:
    """Say whether cell (i, j) of a packed board is alive."""
    word = words[i][j >> 5]
    return bool((word >> (j & 31)) & 1)


def set_bit(words: Words, i: int, j: int, alive: bool) -> None:
    """Make cell (i, j) of a packed board alive or dead, and change no other."""
    one = words.dtype.type(1)  # a 1 of the words' own type, so that the mask has 32 bits too
    mask = one << (j & 31)
    if alive:
        words[i][j >> 5] |= mask
    else:
        words[i][j >> 5] &= ~mask
