"""What makes fast.py faster and changes none of its results: caches, alignment and compiling."""

import time
from collections.abc import Callable, Iterator
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

Flat = NDArray[np.uint64]


def words_in_row(width: int) -> int:
    """Leave room for a padding bit. Long rows can afford more, so that each starts on 64 bytes."""
    stride = width // 64 + 1
    return stride + -stride % 8 if stride > 32 else stride


def zero_words(count: int, start: int = 0) -> Flat:
    """Make `count` words, with number `start` at a multiple of 64 bytes: CPUs fetch those whole."""
    words = np.zeros(count + 8, dtype=np.uint64)
    skip = -(words.ctypes.data // 8 + start) % 8
    return words[skip : skip + count]


def in_bands(cells: Flat, stride: int, most: int) -> tuple[Flat, list[Flat], Flat]:
    """Return an aligned copy of the words, views of it in bands of whole rows, and scratch space.

    Each band has up to `most` words, and comes with the row below and a word more at each end.
    """
    size = len(cells)
    words = zero_words(1 + size + stride + 1, start=1)
    words[1 : 1 + size] = cells
    length = min(size, max(1, most // stride) * stride)
    bands = [words[k : k + length + stride + 2] for k in range(0, size, length)]
    scratch = zero_words(5 * 8 * ((length + 2 * stride) // 8 + 1), start=stride).reshape(5, -1)
    return words[1 : 1 + size], bands, scratch


def repeat(sweep: Callable[[], Iterator[None]], times: int, together: int, progress: bool) -> None:
    """Run a sweep many times, each one band behind the last, while that band is in the cache."""
    told = time.monotonic()
    for done in range(0, times, together):
        count = min(together, times - done)
        for _ in zip_longest(*(chain(range(k), sweep()) for k in range(count))):
            pass
        last = done + count == times
        if progress and (last or time.monotonic() > told + 0.2):
            print(
                f"\rGeneration {done + count:,} of {times:,}", end="\n" if last else "", flush=True
            )
            told = time.monotonic()


def band_by_slices(band: Flat, above: Flat, keep: Flat, scratch: Flat) -> None:
    """`fast.band_by_words` for NumPy: `row_sums`, then `next_word`, an operation at a time.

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
    new = word[:size]
    half = ones_of_two[:size]
    c = twos_of_two[:size]
    a = spare[:size]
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


def compiled(function: Callable[..., None], *helpers: Callable[..., object]) -> Any:
    """Compile a function, and the helpers that it calls, with Numba."""
    try:
        import numba.extending
    except ImportError as error:
        raise ImportError(
            'engine="numba" needs Numba. In the lifeteach folder, start with: python3 run.py '
            '--extra fast lifeteach lab (with pip: pip install ".[fast]"; with conda: '
            'conda install numba). Or use engine="numpy".'
        ) from error
    for helper in helpers:
        numba.extending.register_jitable(helper)
    return numba.njit(function)
