"""Small tools for the tests, and oracles that share no code with lifeteach."""

import hashlib
import importlib
import json
import linecache
import os
import shutil
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"

slow = pytest.mark.skipif(not os.environ.get("CI"), reason="is slow, so runs only with CI=true")


def oracle(board, generations=1):
    """Life on a set of live cells, each of which votes for its neighbours."""
    height, width = np.shape(board)
    live = {(int(i), int(j)) for i, j in np.argwhere(board)}
    around = [(a, b) for a, b in product((-1, 0, 1), repeat=2) if a or b]
    for _ in range(generations):
        votes = Counter((i + a, j + b) for i, j in live for a, b in around)
        live = {
            (i, j)
            for (i, j), n in votes.items()
            if 0 <= i < height and 0 <= j < width and n + ((i, j) in live) >= 3 >= n
        }
    result = np.zeros((height, width), bool)
    for cell in live:
        result[cell] = True
    return result


def picture(text):
    """Turn "O./.O" into a board."""
    return np.array([[ch == "O" for ch in row] for row in text.split("/")])


def every_board(height, width):
    for cells in product((False, True), repeat=height * width):
        yield np.array(cells).reshape(height, width)


def soup(height, width, seed=0, density=0.35):
    return np.random.default_rng(seed).random((height, width)) < density


def missing(what):
    """Skip on a user's machine, and fail in CI, which must install everything."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed, and CI must run this test")
    pytest.skip(f"{what} is not installed")


def sample(items, every):
    """Return all the items in CI, and elsewhere few enough for the tests to take a few minutes."""
    return items[:: 1 if os.environ.get("CI") else every]


def program(*names):
    """Return the path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def golly(path, generations, scratch):
    """Run Golly on a pattern file. Return its live cells as (row, column) in Golly's own frame."""
    command = [program("bgolly"), "-q", "-q", "-a", "HashLife", "-m", str(generations)]
    # Macrocell is the one output of bgolly that keeps the position.
    subprocess.run([*command, "-o", scratch / "out.mc", path], check=True, capture_output=True)
    nodes, level = [set()], 3
    for line in (scratch / "out.mc").read_text().splitlines():
        if line[0] in ".*$":
            rows = enumerate(line.split("$"))
            nodes.append({(i, j) for i, row in rows for j, ch in enumerate(row) if ch == "*"})
        elif line[0].isdigit():
            level, *quarters = map(int, line.split())
            corners = product((0, 2 ** (level - 1)), repeat=2)
            pairs = zip(quarters, corners, strict=True)
            nodes.append({(i + a, j + b) for k, (a, b) in pairs for i, j in nodes[k]})
    half = 2 ** (level - 1)
    return {(i - half + 1, j - half) for i, j in nodes[-1]}


def define(source, name, **names):
    """Run source as a notebook cell would be run, and return one of its functions."""
    file = f"<cell {hashlib.sha1(source.encode()).hexdigest()}>"
    linecache.cache[file] = (len(source), None, (source + "\n").splitlines(True), file)
    scope = {"np": np, "lt": importlib.import_module("lifeteach"), "__name__": "__main__", **names}
    exec(compile(source, file, "exec"), scope)
    return scope[name]


def notebook(*sources):
    """Return the text of a notebook with these code cells."""
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [{**cell, "source": source, "id": f"c{k}"} for k, source in enumerate(sources)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def lifeteach(*words, **options):
    command = [sys.executable, "-m", "lifeteach", *map(str, words)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )


STUDENT = sorted((ROOT / "notebooks").glob("*.ipynb"))
WORKED = sorted((ROOT / "notebooks/solutions").glob("*.ipynb"))
