"""The drawing from which an invariant is read: a list half done, cut into named regions."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lifeteach_tools.pictures.grids import grid, pointers
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import FAINT, LETTER, Scene

SHADES = {"#": "new", ".": "old", "?": None}
SIZE, TOP = 40, 46


def regions(
    name: str, entries: str, labels: Sequence[str], note: str = "", **indices: int
) -> Picture:
    """Draw a list typed as "###....", with a label for each run, and keywords as its indices.

    `#` is striped, `.` is grey and `?` is left blank. `note` says what the loop carries.
    """
    runs = [len(list(run)) for _, run in groupby(entries)]
    if not runs or set(entries) - set(SHADES) or len(labels) != len(runs):
        raise ValueError('Type the list with "#", "." and "?", and give one label for each run.')
    marks = {
        mark: [(0, p) for p, entry in enumerate(entries) if entry == letter]
        for letter, mark in SHADES.items()
        if mark
    }
    panel = Panel("", np.zeros((1, len(entries)), dtype=bool), marks, pointers=indices)
    scene, x = Scene(), 30 + len(name) * 13 * LETTER
    scene.text(x - 12, TOP + SIZE / 2, name, align="right", mono=True)
    grid(scene, panel, x, TOP, SIZE, rulers="")

    words, start = [], 0
    for label, length in zip(labels, runs, strict=True):
        a, b = x + start * SIZE, x + (start + length) * SIZE
        scene.box(a, TOP, b - a, SIZE, weight=2)
        scene.path(
            [(a + 4, TOP - 5), (a + 4, TOP - 12), (b - 4, TOP - 12), (b - 4, TOP - 5)], FAINT
        )
        scene.text((a + b) / 2, TOP - 24, label, align="center")
        ends = {start + length - 1: "last", start: "first"}
        held = [f"{index} at its {ends[at]} entry" for index, at in indices.items() if at in ends]
        words.append(f"“{label}”" + (f" (with {' and '.join(held)})" if held else ""))
        start += length

    bottom = pointers(scene, panel, x, TOP + SIZE, SIZE)
    for k, line in enumerate(note.splitlines()):
        scene.text(x, bottom + 18 + 18 * k, line)
    scene.description = f"The list {name}, in regions: {', then '.join(words)}. {note}".strip()
    return Picture.of(scene)
