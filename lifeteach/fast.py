"""Life a word at a time: 64 cells in each operation.

The board lives in one flat array of uint64 words, row after row, with bit 0 leftmost. Every row
ends in at least one dead padding bit, which keeps it apart from the next row, and there is a dead
row after the last. So no word needs a test for an edge.

It is updated in place, a band of rows at a time. As in lesson 04, we save what the next band needs
of what this one overwrites: `above`, the sums along one old row.

This file is the algorithm. tuning.py has the tricks that suit it to the CPU.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from lifeteach import guards, tuning
from lifeteach.board import AnyBoard, Board
from lifeteach.tuning import Flat

Bits = Any  # one word, or an array of words: the same code serves both

BAND = 16_000  # words worked on together: few enough for the results to stay in the CPU's cache
TOGETHER = 16  # generations that share one trip through the board


def full_adder(a: Bits, b: Bits, c: Bits) -> tuple[Bits, Bits]:
    """Add three bits at every position. Return the ones bit and the twos bit of each sum."""
    ones, twos = a ^ b, a & b  # a half adder
    return ones ^ c, twos | (ones & c)


def row_sums(before: Bits, word: Bits, after: Bits) -> tuple[Bits, Bits]:
    """Add up each cell's two side neighbours: without it, and with it."""
    left = (word << 1) | (before >> 63)  # with the carry between words
    right = (word >> 1) | (after << 63)
    return (left ^ right, left & right), full_adder(left, right, word)


def next_word(alive: Bits, above: Bits, beside: Bits, below: Bits) -> Bits:
    """Apply the rule, given (ones, twos) sums from three rows."""
    ones, a = full_adder(above[0], beside[0], below[0])
    b, c, d = above[1], beside[1], below[1]  # count = ones + 2 * (a + b + c + d)
    two_or_three = (a ^ b ^ c ^ d) & ((a | b) ^ (c | d))  # exactly one is set
    return two_or_three & (ones | alive)  # it is 3, or the cell is alive


def band_by_words(band: Flat, above: Flat, keep: Flat, scratch: Flat) -> None:
    """Advance a band in place, in loops for Numba to compile.

    `band` comes with the row below it, and one more word at each end. `keep` has a 1 for each
    real cell in the last words of a row, and a 0 for each padding bit.
    """
    stride = above.shape[1]
    size = len(band) - stride - 2
    ones = scratch[0]  # sums of three, starting at the row above the band...
    twos = scratch[1]
    ones_here = ones[stride:]  # ...at its first row...
    twos_here = twos[stride:]
    ones_below = ones[2 * stride :]  # ...and at its second
    twos_below = twos[2 * stride :]
    for k in range(size + stride):
        _, (ones_here[k], twos_here[k]) = row_sums(band[k], band[k + 1], band[k + 2])
    for k in range(stride):
        ones[k] = above[0, k]
        twos[k] = above[1, k]
        above[0, k] = ones[size + k]
        above[1, k] = twos[size + k]
    for k in range(size):
        alive = band[k + 1]
        beside = ones_here[k] ^ alive, twos_here[k] & (ones_here[k] | ~alive)  # less the cell
        band[k + 1] = next_word(alive, (ones[k], twos[k]), beside, (ones_below[k], twos_below[k]))
    for column, mask in enumerate(keep, stride - len(keep)):
        for k in range(column, size, stride):
            band[k + 1] &= mask


@cache
def load_engine(engine: str) -> Any:
    """Return the function that steps one band."""
    if engine == "numpy":
        return tuning.band_by_slices
    return tuning.compiled(band_by_words, full_adder, row_sums, next_word)


def to_words(board: AnyBoard, stride: int) -> Flat:
    """Pack a board into rows of `stride` words, end to end."""
    packed = np.packbits(board, axis=1, bitorder="little")
    rows = np.zeros((len(packed), stride * 8), dtype=np.uint8)
    rows[:, : packed.shape[1]] = packed
    return rows.view("<u8").ravel()


def to_cells(words: Flat, height: int, width: int) -> Board:
    """Undo `to_words`."""
    rows = words.view(np.uint8).reshape(height, -1)
    return np.unpackbits(rows, axis=1, count=width, bitorder="little").view(bool)


def run(board: AnyBoard, generations: int, engine: str = "numpy", progress: bool = False) -> Board:
    """Return the board `generations` steps later, as `evolve` does, but a word at a time.

    engine="numba" compiles the same logic. progress=True counts the generations as they go.
    """
    height, width = guards.require_board(board)
    generations = guards.whole_number(generations, "generations", least=0)
    if engine not in ("numpy", "numba"):
        raise ValueError(f'engine must be "numpy" or "numba", not {engine!r}.')
    step_band = load_engine(engine)  # row_sums and then next_word, for every word of a band

    stride = tuning.words_in_row(width)
    words, bands, scratch = tuning.in_bands(to_words(board, stride), stride, BAND)
    keep = to_words(np.ones((1, width), dtype=bool), stride)[width // 64 :]  # 0 for padding

    def one_generation() -> Iterator[None]:
        above = np.zeros((2, stride), dtype=np.uint64)  # the row above the board is dead
        for band in bands:
            step_band(band, above, keep, scratch)  # in place, saving its last old row in `above`
            yield  # the next generation may now follow, one band behind

    tuning.repeat(one_generation, generations, TOGETHER, progress)
    return to_cells(words, height, width)
