"""The exam's board, drawn as the six-sided cells that it stands for."""

import cmath
import math

import numpy as np

from lifeteach import guards
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import FAINT, PAPER, Scene, closed
from lifeteach_tools.pictures.style import PALE_GREEN, PALE_GREY

SIZE = 52  # from the centre of a cell to the centre of a neighbour
RADIUS = SIZE / math.sqrt(3)  # from the centre to a corner


def honeycomb(height: int, width: int, i: int, j: int) -> Picture:
    """Draw each row half a cell to the left of the row above, and shade what touches (i, j)."""
    guards.require_cell((height, width), i, j)

    def centre(r: int, c: int) -> complex:
        """Return a point as x + yj, since complex numbers can be added and turned."""
        return complex(c + (height - r) / 2 + 0.3, r * math.sqrt(3) / 2 + 0.85) * SIZE

    scene = Scene()
    touching = []
    for r, c in np.ndindex(height, width):
        here = centre(r, c)
        distance = round(abs(here - centre(i, j)) / SIZE)
        corners = [here + cmath.rect(RADIUS, math.radians(angle)) for angle in range(30, 360, 60)]
        fill = {0: PALE_GREY, 1: PALE_GREEN}.get(distance, PAPER)
        scene.path(closed([(corner.real, corner.imag) for corner in corners]), FAINT, fill=fill)
        scene.text(here.real, here.imag, f"{r}, {c}", 12, align="center", bold=distance <= 1)
        if distance == 1:
            touching.append(f"({r}, {c})")
    scene.description = f"In a honeycomb, cell ({i}, {j}) touches {', '.join(touching)}."
    scene.text(16, scene.height + 6, f"The neighbours of ({i}, {j}) are shaded, and in bold.", 12)
    return Picture.of(scene)
