"""Putting a corner program to `lt.prove`, with a contract that says what Python really does."""

import copy
import re
import textwrap
import warnings

import numpy as np
from support import define

import lifeteach as lt

GIVEN = {
    "a": [3, 1, 3],
    "row": np.array([True, False, True]),
    "small": np.array([200, 100, 7], np.uint8),
    "grid": np.array([[True, False], [False, True]]),
}
ONLY_THE_GIVEN = {
    "a": "len(a) == 3 and a[0] == 3 and a[1] == 1 and a[2] == 3",
    "row": "len(row) == 3 and row[0] and not row[1] and row[2]",
    "small": "len(small) == 3 and small[0] == 200 and small[1] == 100 and small[2] == 7",
    "grid": "grid.shape == (2, 2) and grid[0, 0] and grid[1, 1] and not (grid[0, 1] or grid[1, 0])",
}


def read(path):
    """Return the programs of a file of corners, by name. Each defines a function `f`."""
    preamble, *parts = re.split(r"^## (.*)\n", path.read_text(encoding="utf-8"), flags=re.M)
    programs = {}
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        words = re.findall(r"\w+", body)
        parameters = [parameter for parameter in GIVEN if parameter in words] or ["a"]
        body = textwrap.indent(body, "    ")
        programs[name] = (f"{preamble}def f({', '.join(parameters)}):\n{body}", parameters)
    return programs


def prove(source, parameters):
    """Try to prove that `f` returns what it really returns, for the given arguments only."""
    example = tuple(GIVEN[name] for name in parameters)
    with warnings.catch_warnings(action="ignore"):
        try:
            real = define(source, "f")(*copy.deepcopy(example))
        except Exception:
            real = None
        if isinstance(real, np.generic):
            real = real.item()
        promise = f"result == {real!r}" if isinstance(real, int | float) else "True"
        ensures = define(f"def gives(result): return {promise}", "gives")
        requires = [
            define(f"def given({name}): return {ONLY_THE_GIVEN[name]}", "given")
            for name in parameters
        ]
        function = define(source, "f")
        return lt.prove(function, None, 120, ensures=[ensures], requires=requires, example=example)
