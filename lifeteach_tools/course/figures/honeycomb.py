"""The exam's board, drawn as the six-sided cells that it stands for."""

import cmath
import math

import numpy as np

from lifeteach import guards
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import FAINT, PAPER, Scene
from lifeteach_tools.pictures.style import PALE_GREEN, PALE_GREY

SIZE = 52  # from the centre of a cell to the centre of a neighbour


def honeycomb(height: int, width: int, i: int, j: int) -> Picture:
    """Draw each row half a cell to the left of the row above, and shade what touches (i, j)."""
    guards.require_cell((height, width), i, j)

    def centre(r: int, c: int) -> complex:
        return complex(c + (height - r) / 2 + 0.3, r * math.sqrt(3) / 2 + 0.85) * SIZE

    scene, touching = Scene(), []
    for r, c in np.ndindex(height, width):
        here = centre(r, c)
        distance = round(abs(here - centre(i, j)) / SIZE)
        corners = [
            here + cmath.rect(SIZE / math.sqrt(3), math.pi * (k + 0.5) / 3) for k in range(8)
        ]
        fill = {0: PALE_GREY, 1: PALE_GREEN}.get(distance, PAPER)
        scene.path([(z.real, z.imag) for z in corners], FAINT, fill=fill)
        scene.text(here.real, here.imag, f"{r}, {c}", 12, align="center", bold=distance <= 1)
        if distance == 1:
            touching.append(f"({r}, {c})")
    scene.description = f"In a honeycomb, cell ({i}, {j}) touches {', '.join(touching)}."
    scene.text(16, scene.height + 6, f"The neighbours of ({i}, {j}) are shaded, and in bold.", 12)
    return Picture.of(scene)
