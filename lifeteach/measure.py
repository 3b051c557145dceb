"""Measuring a call: how much memory it takes, and how long."""

import time
import tracemalloc
from collections.abc import Callable


def peak_bytes(function: Callable[..., object], *args: object, repeats: int = 3) -> int:
    """Return the most memory that `function(*args)` has allocated at any one time.

    Other threads allocate too, so this is the least of several runs.
    """
    already = tracemalloc.is_tracing()
    peaks = []
    tracemalloc.start()
    try:
        for _ in range(repeats):
            tracemalloc.reset_peak()
            start = tracemalloc.get_traced_memory()[0]
            function(*args)
            peaks.append(tracemalloc.get_traced_memory()[1] - start)
    finally:
        if not already:
            tracemalloc.stop()
    return min(peaks)


def seconds(function: Callable[..., object], *args: object, repeats: int = 1) -> float:
    """Return how long `function(*args)` takes: the least of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function(*args)
        times.append(time.perf_counter() - start)
    return min(times)
