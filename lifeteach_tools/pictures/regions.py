"""The drawing from which an invariant is read: a list half done, cut into named regions."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lifeteach_tools.pictures.grids import grid, pointers
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import FAINT, LETTER, Scene

SHADES = {"#": "new", ".": "old"}
SIZE = 40  # of an entry
TOP = 46  # of the list, which leaves room for the labels


def regions(
    name: str, entries: str, labels: Sequence[str], note: str = "", **indices: int
) -> Picture:
    """Draw a list typed as "###....", with a label for each run, and keywords as its indices.

        draw.regions("values", "###.....", ["done", "to do"], "carried: total", k=3)

    `#` is striped, `.` is grey and `?` is left blank. `note` says what the loop carries.
    """
    lengths = [len(list(run)) for _, run in groupby(entries)]
    if not lengths or set(entries) - set("#.?") or len(labels) != len(lengths):
        raise ValueError('Type the list with "#", "." and "?", and give one label for each run.')
    marks = {
        mark: [(0, place) for place, entry in enumerate(entries) if entry == letter]
        for letter, mark in SHADES.items()
    }
    panel = Panel("", np.zeros((1, len(entries)), dtype=bool), marks, pointers=indices)
    scene = Scene()
    x = 30 + len(name) * 13 * LETTER
    scene.text(x - 12, TOP + SIZE / 2, name, align="right", mono=True)
    grid(scene, panel, x, TOP, SIZE, rulers="")

    phrases = []
    start = 0
    for label, length in zip(labels, lengths, strict=True):
        scene.box(x + start * SIZE, TOP, length * SIZE, SIZE, weight=2)
        bracket(scene, x + start * SIZE, x + (start + length) * SIZE, TOP, label)
        ends = {start + length - 1: "last", start: "first"}
        held = [f"{index} at its {ends[at]} entry" for index, at in indices.items() if at in ends]
        phrases.append(f"“{label}”" + (f" (with {' and '.join(held)})" if held else ""))
        start += length

    bottom = pointers(scene, panel, x, TOP + SIZE, SIZE)
    for number, line in enumerate(note.splitlines(), 1):
        scene.text(x, bottom + 18 * number, line)
    scene.description = f"The list {name}, in regions: {', then '.join(phrases)}. {note}".strip()
    return Picture.of(scene)


def bracket(scene: Scene, left: float, right: float, top: float, label: str) -> None:
    """Name the cells between `left` and `right`, of a row whose upper edge is at `top`."""
    left += 4
    right -= 4
    scene.path([(left, top - 5), (left, top - 12), (right, top - 12), (right, top - 5)], FAINT)
    scene.text((left + right) / 2, top - 24, label, align="center")
