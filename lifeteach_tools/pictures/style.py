"""How each mark looks. Every mark has its own shape, as well as its own colour.

The hues are Okabe and Ito's, which stay distinct under the common kinds of colour blindness.
"""

from lifeteach_tools.pictures.panel import MARKS
from lifeteach_tools.pictures.scene import (
    FAINT,
    INK,
    MARGIN,
    NARROWEST,
    RULED,
    Point,
    Scene,
    closed,
)

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#007a5a"
RED = "#d55e00"
PURPLE = "#a8478a"
PALE_BLUE = "#dcedf9"
PALE_ORANGE = "#fdeec6"
PALE_GREY = "#e9e9e6"
PALE_GREEN = "#dcf2e8"

# These marks are drawn behind a cell's contents, and the others in front.
BACKGROUNDS = ("old", "new", "saved", "padding", "unwritten", "window")


def mark(scene: Scene, name: str, x: float, y: float, size: float, wide: float = 0) -> None:
    """Draw one mark on the cell whose top left corner is (x, y). It is square unless `wide`."""
    wide = wide or size
    thick = max(1.5, size / 12)
    scene.marks.add(name)

    def at(*fractions: float) -> list[Point]:
        """Read x, y, x, y, ... as fractions of the cell: at(0, 0, 1, 1) is its diagonal."""
        pairs = zip(fractions[::2], fractions[1::2], strict=True)
        return [(x + across * wide, y + down * size) for across, down in pairs]

    def inset(gap: float) -> tuple[float, float, float, float]:
        return x + gap, y + gap, wide - 2 * gap, size - 2 * gap

    match name:
        case "old":  # plain
            scene.box(*inset(0), stroke=None, fill=PALE_GREY)
        case "new":  # striped
            scene.box(*inset(0), stroke=None, fill=PALE_BLUE)
            for stripe in (at(0, 0.5, 0.5, 0), at(0, 1, 1, 0), at(0.5, 1, 1, 0.5)):
                scene.path(stripe, "#7fb5da")
        case "saved":  # a folded corner, like a kept page
            scene.box(*inset(0), stroke=None, fill=PALE_ORANGE)
            scene.path(at(0.6, 0, 1, 0, 1, 0.4), None, fill=ORANGE)
        case "padding":  # horizontal bars
            for down in (0.2, 0.4, 0.6, 0.8):
                scene.path(at(0, down, 1, down), "#9aa1a9")
        case "unwritten":  # vertical bars
            for across in (0.2, 0.4, 0.6, 0.8):
                scene.path(at(across, 0, across, 1), "#9aa1a9")
        case "fault":  # an octagon, like a stop sign
            corners = at(0.3, 0, 0.7, 0, 1, 0.3, 1, 0.7, 0.7, 1, 0.3, 1, 0, 0.7, 0, 0.3)
            scene.path(closed(corners), PURPLE, thick)
        case "window":
            scene.box(*inset(2), stroke=GREEN, fill=PALE_GREEN, dashed=True)
        case "read":
            scene.box(*inset(2.5), stroke=GREEN, weight=1.6, dashed=True)
        case "focus":
            scene.box(*inset(1), weight=thick)
        case "cause":  # a diamond
            scene.path(closed(at(0.5, 0, 1, 0.5, 0.5, 1, 0, 0.5)), PURPLE, thick)
        case "wrong":  # a cross
            scene.path(at(0.1, 0.1, 0.9, 0.9), RED, thick)
            scene.path(at(0.1, 0.9, 0.9, 0.1), RED, thick)


def legend(scene: Scene, **wording: str) -> None:
    """Explain every mark that the scene uses, below it. Keywords replace the usual wording."""
    meanings = {"alive": "alive", "dead": "dead", **MARKS, **wording}
    right_edge = max(scene.width, NARROWEST)
    x: float = MARGIN
    y = scene.height
    for name, meaning in meanings.items():
        if name not in scene.marks:
            continue
        width = 38 + 6.6 * len(meaning)
        if x > MARGIN and x + width > right_edge:
            x = MARGIN
            y += 24
        mark(scene, name, x, y, 18)
        scene.box(x, y, 18, 18, stroke=RULED)
        if name == "alive":  # a square in a bitmap, and otherwise a dot
            if any(shape["kind"] == "bitmap" for shape in scene.shapes):
                scene.box(x, y, 18, 18, fill=INK)
            else:
                scene.disc(x + 9, y + 9, 5.5)
        scene.text(x + 24, y + 9, meaning, 12, FAINT)
        x += width
