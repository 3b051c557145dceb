"""The course's one visual language. Every mark has its own shape, as well as its own colour.

The hues are Okabe and Ito's, which stay distinct under the common kinds of colour blindness.
"""

from lifeteach_tools.pictures.panel import MARKS
from lifeteach_tools.pictures.scene import FAINT, INK, RULED, Scene

BLUE, ORANGE, GREEN, RED, PURPLE = "#0072b2", "#e69f00", "#007a5a", "#d55e00", "#a8478a"
PALE_BLUE, PALE_ORANGE, PALE_GREY, PALE_GREEN = "#dcedf9", "#fdeec6", "#e9e9e6", "#dcf2e8"
BACKGROUNDS = ("old", "new", "saved", "padding", "unwritten", "window")


def mark(scene: Scene, name: str, x: float, y: float, size: float, wide: float = 0) -> None:
    """Draw one mark on the cell whose top left corner is (x, y). It is square unless `wide`."""
    wide = wide or size
    scene.marks.add(name)

    def at(*fractions: float) -> list[tuple[float, float]]:
        pairs = zip(fractions[::2], fractions[1::2], strict=True)
        return [(x + a * wide, y + b * size) for a, b in pairs]

    def frame(inset: float, **style: object) -> None:
        scene.box(x + inset, y + inset, wide - 2 * inset, size - 2 * inset, **style)

    weight = max(1.5, size / 12)
    if name == "old":  # plain
        frame(0, stroke=None, fill=PALE_GREY)
    elif name == "new":  # striped
        frame(0, stroke=None, fill=PALE_BLUE)
        for stripe in (at(0, 0.5, 0.5, 0), at(0, 1, 1, 0), at(0.5, 1, 1, 0.5)):
            scene.path(stripe, "#7fb5da")
    elif name == "saved":  # a folded corner, like a kept page
        frame(0, stroke=None, fill=PALE_ORANGE)
        scene.path(at(0.6, 0, 1, 0, 1, 0.4), None, fill=ORANGE)
    elif name == "padding":  # barred
        for height in (0.2, 0.4, 0.6, 0.8):
            scene.path(at(0, height, 1, height), "#9aa1a9")
    elif name == "unwritten":  # fenced
        for across in (0.2, 0.4, 0.6, 0.8):
            scene.path(at(across, 0, across, 1), "#9aa1a9")
    elif name == "fault":  # a stop sign
        corners = at(0.3, 0, 0.7, 0, 1, 0.3, 1, 0.7, 0.7, 1, 0.3, 1, 0, 0.7, 0, 0.3)
        scene.path([*corners, *corners[:2]], PURPLE, weight)
    elif name == "window":
        frame(2, stroke=GREEN, fill=PALE_GREEN, dashed=True)
    elif name == "read":
        frame(2.5, stroke=GREEN, weight=1.6, dashed=True)
    elif name == "focus":
        frame(1, stroke=INK, weight=weight)
    elif name == "cause":
        scene.path(at(0.5, 0, 1, 0.5, 0.5, 1, 0, 0.5, 0.5, 0, 1, 0.5), PURPLE, weight)
    elif name == "wrong":
        for stroke in (at(0.1, 0.1, 0.9, 0.9), at(0.1, 0.9, 0.9, 0.1)):
            scene.path(stroke, RED, weight)


def legend(scene: Scene, **wording: str) -> None:
    """Explain every mark that the scene uses, below it. Keywords replace the usual wording."""
    names = {"alive": "alive", "dead": "dead", **MARKS, **wording}
    x, y, limit = 14.0, scene.height, max(scene.width, 440)
    for name in [name for name in names if name in scene.marks]:
        reach = 38 + 6.6 * len(names[name])
        if x > 14 and x + reach > limit:
            x, y = 14, y + 24
        mark(scene, name, x, y, 18)
        scene.box(x, y, 18, 18, stroke=RULED)
        if name == "alive" and any(shape["kind"] == "bitmap" for shape in scene.shapes):
            scene.box(x, y, 18, 18, fill=INK)
        elif name == "alive":
            scene.disc(x + 9, y + 9, 5.5)
        scene.text(x + 24, y + 9, names[name], 12, FAINT)
        x += reach
