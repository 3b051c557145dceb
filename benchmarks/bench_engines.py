"""`run` against Golly and against NumPy slices, and the pattern reader's growth."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import report
from support import program, soup

import lifeteach as lt
from lifeteach.measure import peak_bytes, seconds
from lifeteach.patterns import rle

GENERATIONS, ROUNDS = 1000, 7


def slices(board, generations):
    padded = np.pad(board, 1).astype(np.uint8)
    p, inner = padded, padded[1:-1, 1:-1]
    for _ in range(generations):
        n = p[:-2, :-2] + p[:-2, 1:-1] + p[:-2, 2:] + p[1:-1, :-2] + p[1:-1, 2:]
        n += p[2:, :-2] + p[2:, 1:-1] + p[2:, 2:]
        inner[...] = (n == 3) | ((n == 2) & inner.view(bool))
    return inner.astype(bool)


def bgolly(path, generations, *more):
    steps = ["-m", str(generations), "-i", str(generations or 1)]
    subprocess.run(
        [program("bgolly"), "-q", "-q", *steps, *more, path], check=True, capture_output=True
    )


def cropped(board):
    rows, columns = np.nonzero(board)
    return board[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def same_as_golly(path, generations, board, *more):
    bgolly(path, generations, "-o", out := path.with_name("out.rle"), *more)
    text = out.read_text().replace(":P1000,1000", "")
    assert np.array_equal(cropped(lt.parse(text)), cropped(board))


def least(jobs, rounds):
    """Time the jobs in turn, several times over, so that all meet the same disturbances."""
    times = [[seconds(*job) for job in jobs.values()] for _ in range(rounds)]
    return dict(zip(jobs, np.min(times, axis=0), strict=True))


def main():
    board = soup(1000, 1000)
    large, gun = np.tile(board, (10, 10)), lt.place(lt.new_board(1000, 1000), "glider gun", 10, 10)
    report("Numba: import and compile", seconds(lt.run, board, 1, "numba"), "s")
    with tempfile.TemporaryDirectory() as folder:
        bounded, plane, sparse = (
            Path(folder, f"{name}.rle") for name in ("bounded", "plane", "gun")
        )
        lt.save(board, bounded)
        for path, cells in ((plane, board), (sparse, gun)):
            path.write_text(rle.write(cells).replace(":P1000,1000", ""))
        result = lt.run(board, GENERATIONS)
        assert np.array_equal(result, lt.run(board, GENERATIONS, "numba"))
        assert np.array_equal(result, slices(board, GENERATIONS))
        same_as_golly(bounded, GENERATIONS, result)
        same_as_golly(sparse, 3000, lt.run(gun, 3000))

        jobs = {
            "Golly, starting and loading only": (bgolly, bounded, 0),
            "Golly, same bounded board": (bgolly, bounded, GENERATIONS),
            "Golly, unbounded plane": (bgolly, plane, GENERATIONS),
            "eight shifted slices": (slices, board, GENERATIONS),
            "NumPy engine": (lt.run, board, GENERATIONS),
            "Numba engine": (lt.run, board, GENERATIONS, "numba"),
            "Glider gun, 3000 generations: Golly, with its start": (bgolly, sparse, 3000),
            "Glider gun, 3000 generations: NumPy engine": (lt.run, gun, 3000),
            "Glider gun, 3000 generations: Numba engine": (lt.run, gun, 3000, "numba"),
        }
        times = least(jobs, ROUNDS)
    for name, time in times.items():
        report(name, time * 1000, "ms")
    start, on_board, on_plane, sliced, numpy, numba, *_ = times.values()
    report("NumPy engine against Golly, bounded", (on_board - start) / numpy, "times faster", 10)
    report("NumPy engine against slices", sliced / numpy, "times faster", 5)
    report("Numba engine against Golly, unbounded", (on_plane - start) / numba, "times faster", 8)

    assert np.array_equal(lt.run(large, 3, "numba"), slices(large, 3))
    assert np.array_equal(lt.run(large, 3), slices(large, 3))
    for engine, small in (("NumPy", numpy), ("Numba", numba)):
        time = seconds(lt.run, large, GENERATIONS, engine.lower(), repeats=3)
        report(
            f"{engine}: cost per cell at 10,000 x 10,000", time / 100 / small, "times", at_most=1.5
        )
        for cells in (board, large):
            peak = peak_bytes(lt.run, cells, 2, engine.lower())
            report(
                f"{engine}: peak memory at side {len(cells):,}, with the result", peak / 1e6, "MB"
            )

    texts = [rle.write(soup(side, side)) for side in (500, 2000)]
    small, big = (seconds(lt.parse, text, repeats=2) / len(text) for text in texts)
    report("Reading RLE: time per byte at 16 times the size", big / small, "times")
