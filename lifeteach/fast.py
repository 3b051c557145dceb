"""Life a word at a time: 64 cells in each operation.

The board lives in one flat array of uint64 words, row after row, with bit 0 leftmost. Every row
ends in at least one dead padding bit, which keeps it apart from the next row, and there is a dead
row after the last. So no word needs a test for an edge.

It is updated in place, a band of rows at a time. As in lesson 04, we save what the next band needs
of what this one overwrites: `above`, the sums along one old row.
"""

import time
from collections.abc import Iterator
from functools import cache
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifeteach import guards
from lifeteach.board import AnyBoard, Board

Bits = Any  # one word, or an array of words: the same code serves both
Flat = NDArray[Any]  # uint64 words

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
    ones, twos = scratch[0], scratch[1]  # sums of three, starting at the row above the band...
    ones_here, twos_here = ones[stride:], twos[stride:]  # ...at its first row...
    ones_below, twos_below = ones[2 * stride :], twos[2 * stride :]  # ...and at its second
    for k in range(size + stride):
        _, (ones_here[k], twos_here[k]) = row_sums(band[k], band[k + 1], band[k + 2])
    for k in range(stride):
        ones[k], twos[k] = above[0, k], above[1, k]
        above[0, k], above[1, k] = ones[size + k], twos[size + k]
    for k in range(size):
        alive = band[k + 1]
        beside = ones_here[k] ^ alive, twos_here[k] & (ones_here[k] | ~alive)  # less the cell
        band[k + 1] = next_word(alive, (ones[k], twos[k]), beside, (ones_below[k], twos_below[k]))
    for column, mask in enumerate(keep, stride - len(keep)):
        for k in range(column, size, stride):
            band[k + 1] &= mask


def band_by_slices(band: Flat, above: Flat, keep: Flat, scratch: Flat) -> None:
    """The same for NumPy: `row_sums`, then `next_word`, spelt out an operation at a time.

    Each result replaces one that is finished with, because new arrays would crowd the cache.
    """
    stride = above.shape[1]
    size = len(band) - stride - 2
    word = band[1:-1]
    ones, twos, ones_of_two, twos_of_two, spare = scratch[:, stride : size + 2 * stride]
    left = np.left_shift(word, 1, out=ones)
    left |= np.right_shift(band[:-2], 63, out=spare)
    right = np.right_shift(word, 1, out=twos)
    right |= np.left_shift(band[2:], 63, out=spare)
    np.bitwise_xor(left, right, out=ones_of_two)
    np.bitwise_and(left, right, out=twos_of_two)
    np.bitwise_xor(ones_of_two, word, out=ones)
    np.bitwise_and(ones_of_two, word, out=twos)
    twos |= twos_of_two
    scratch[:2, :stride] = above
    above[:] = scratch[:2, size : size + stride]

    ones, b = scratch[:2, :size]  # from the rows above
    ones_below, d = scratch[:2, 2 * stride : 2 * stride + size]
    new, half, c, a = word[:size], ones_of_two[:size], twos_of_two[:size], spare[:size]
    half ^= ones_below
    np.bitwise_xor(ones, ones_below, out=a)
    ones ^= half
    a |= half  # 1 unless the three ones bits agree...
    a ^= ones  # ...and then the twos bit of their sum is the opposite of its ones bit
    new |= ones
    odd = np.bitwise_xor(a, b, out=half)
    odd ^= c
    odd ^= d
    new &= odd
    a |= b
    c |= d
    a ^= c
    new &= a
    new.reshape(-1, stride)[:, -len(keep) :] &= keep


@cache
def load_engine(engine: str) -> Any:
    """Return the function that steps one band."""
    if engine == "numpy":
        return band_by_slices
    try:
        import numba.extending
    except ImportError as error:
        raise ImportError(
            'engine="numba" needs Numba. Install the "fast" extra with: pip install ".[fast]" in '
            "the lifeteach folder (with uv: uv run --extra fast lifeteach lab; with conda: "
            'conda install numba). Or use engine="numpy".'
        ) from error
    for helper in (full_adder, row_sums, next_word):
        numba.extending.register_jitable(helper)
    return numba.njit(band_by_words)


def sweep(bands: list[Flat], keep: Flat, scratch: Flat, stride: int, step: Any) -> Iterator[None]:
    """Advance the board one generation, pausing after each band."""
    above = np.zeros((2, stride), dtype=np.uint64)  # the row above the board is dead
    for band in bands:
        step(band, above, keep, scratch)
        yield


def zero_words(count: int, start: int = 0) -> Flat:
    """Make `count` words, with number `start` at a multiple of 64 bytes: CPUs fetch those whole."""
    words = np.zeros(count + 8, dtype=np.uint64)
    skip = -(words.ctypes.data // 8 + start) % 8
    return words[skip : skip + count]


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
    step = load_engine(engine)

    stride = width // 64 + 1  # words in a row, with room for the padding bit
    if stride > 32:
        stride += -stride % 8  # long rows can afford more, so that each starts on 64 bytes
    size, keep = height * stride, to_words(np.ones((1, width), dtype=bool), stride)[width // 64 :]
    words = zero_words(1 + size + stride + 1, start=1)
    words[1 : 1 + size] = to_words(board, stride)
    length = min(height, max(1, BAND // stride)) * stride
    bands = [words[k : k + length + stride + 2] for k in range(0, size, length)]
    scratch = zero_words(5 * 8 * ((length + 2 * stride) // 8 + 1), start=stride).reshape(5, -1)

    told = time.monotonic()
    for done in range(0, generations, TOGETHER):
        # Each generation follows one band behind the last, while that band is still in the cache.
        count = min(TOGETHER, generations - done)
        sweeps = [chain(range(k), sweep(bands, keep, scratch, stride, step)) for k in range(count)]
        for _ in zip_longest(*sweeps):
            pass
        last = done + count == generations
        if progress and (last or time.monotonic() > told + 0.2):
            print(f"\rGeneration {done + count:,} of {generations:,}", end="\n" * last, flush=True)
            told = time.monotonic()
    return to_cells(words[1 : 1 + size], height, width)
