"""Life a word at a time: 64 cells in each operation.

The board lives in one flat array of uint64 words, row after row, with bit 0 leftmost. Every row
ends in at least one dead padding bit, which keeps it apart from the next row, and there is a dead
row and a dead word at each end of the array. So no word needs a test for an edge.

Operators such as |= are used wherever they can be, because they save making another array.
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
    twos |= ones & c
    ones ^= c
    return ones, twos


def row_sums(before: Bits, word: Bits, after: Bits) -> tuple[Bits, Bits]:
    """Add up each cell's two side neighbours: without it, and with it."""
    left, right = word << 1, word >> 1
    left |= before >> 63  # the carry between words
    right |= after << 63
    ones, twos = left ^ right, left & right
    return (ones, twos), (ones ^ word, twos | (ones & word))


def next_word(alive: Bits, above: Bits, beside: Bits, below: Bits) -> Bits:
    """Apply the rule, given (ones, twos) sums from three rows."""
    ones, a = full_adder(above[0], beside[0], below[0])
    b, c, d = above[1], beside[1], below[1]  # count = ones + 2 * (a + b + c + d)
    result = a ^ b
    result ^= c ^ d  # one of the four is set, or three are...
    a |= b
    result &= a ^ (c | d)  # ...and a pair is empty, so not three: count is 2 or 3
    ones |= alive
    result &= ones  # it is 3, or the cell is alive
    return result


def band_by_slices(old: Flat, new: Flat, keep: Flat, stride: int) -> None:
    """Fill `new` from `old`, which has a row and a word more at each end."""
    two, three = row_sums(old[:-2], old[1:-1], old[2:])
    above, beside, below = [
        (ones[start : start + len(new)], twos[start : start + len(new)])
        for start, (ones, twos) in [(0, three), (stride, two), (2 * stride, three)]
    ]
    alive = old[stride + 1 : -stride - 1]
    np.bitwise_and(next_word(alive, above, beside, below), keep[: len(new)], out=new)


def band_by_words(old: Flat, new: Flat, keep: Flat, stride: int) -> None:
    """The same as a loop, for Numba to compile."""
    top, mid, low = old, old[stride:], old[2 * stride :]
    for k in range(len(new)):
        _, above = row_sums(top[k], top[k + 1], top[k + 2])
        beside, _ = row_sums(mid[k], mid[k + 1], mid[k + 2])
        _, below = row_sums(low[k], low[k + 1], low[k + 2])
        new[k] = next_word(mid[k + 1], above, beside, below) & keep[k]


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


def sweep(words: Flat, new: Flat, keep: Flat, stride: int, step_band: Any) -> Iterator[None]:
    """Advance `words` one generation in place, pausing after each band. `new` is scratch space."""
    margin = stride + 1
    size, saved = len(words) - 2 * margin, np.zeros(margin, dtype=np.uint64)
    for start in range(0, size, len(keep)):
        count = min(len(keep), size - start)
        old = words[start : start + count + 2 * margin]
        step_band(old, new[margin : margin + count], keep, stride)
        # One saved row: the next band still needs this band's last old row, so the new version
        # of that row waits in `saved`, and is written along with the next band.
        new[:margin] = saved
        saved[:] = new[count : count + margin]
        ready = count if start + count < size else count + margin
        old[:ready] = new[:ready]
        yield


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
    step_band = load_engine(engine)

    stride = width // 64 + 1  # words in a row, with room for the padding bit
    band_rows = min(height, max(4, BAND // stride))
    keep = np.tile(to_words(np.ones((1, width), dtype=bool), stride), band_rows)  # not padding
    words = np.pad(to_words(board, stride), stride + 1)
    new = np.zeros(stride + 1 + len(keep), dtype=np.uint64)

    told = time.monotonic()
    for done in range(0, generations, TOGETHER):
        # Each generation follows one band behind the last, while that band is still in the cache.
        count = min(TOGETHER, generations - done)
        sweeps = [chain(range(k), sweep(words, new, keep, stride, step_band)) for k in range(count)]
        for _ in zip_longest(*sweeps):
            pass
        last = done + count == generations
        if progress and (last or time.monotonic() > told + 0.2):
            print(f"\rGeneration {done + count:,} of {generations:,}", end="\n" * last, flush=True)
            told = time.monotonic()
    return to_cells(words[stride + 1 : -stride - 1], height, width)
