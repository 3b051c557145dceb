"""The diagrams of bits and words, for lessons 06 and 07."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lifeteach.board import Board
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.scene import FAINT, INK, PAPER, RULED, Scene


class NamedWord(NamedTuple):
    name: str
    value: int  # of 32 bits, and perhaps negative
    framed_bit: int | None


def binary_words(scene: Scene, words: Sequence[NamedWord]) -> None:
    """Draw words as binary numbers, below whatever is in the scene already."""
    x = 160
    size = 17
    top = scene.height + 28
    scene.text(x - 10, top - 10, "bit", 10, FAINT, "right")
    for bit in (31, 24, 16, 8, 0):
        scene.text(x + (31.5 - bit) * size, top - 10, str(bit), 10, FAINT, "center")
    for line, (name, value, framed_bit) in enumerate(words):
        y = top + 27 * line
        middle = y + size / 2
        digits = f"{value % 2**32:032b}"
        scene.row_name(x - 10, middle, name)
        for place, digit in enumerate(digits):
            left = x + place * size
            is_set = digit == "1"
            scene.box(left, y, size, size, RULED, fill=style.PALE_GREY if is_set else PAPER)
            scene.text(
                left + size / 2, middle, digit, 11, INK if is_set else FAINT, "center", is_set
            )
        if framed_bit is not None:
            scene.box(x + (31 - framed_bit) * size, y - 1, size, size + 2, weight=2)
        scene.text(x + 32 * size + 8, middle, f"= {value}", 12, mono=True)
        scene.detail += f"\n{name}: {digits} = {value}"


def packed_rows(rows: Mapping[str, Board], columns: range) -> Scene:
    """Draw some columns of each named row, with a thick line wherever two 64-bit words meet."""
    first = columns[0]
    scene = Scene(f"Columns {first} to {columns[-1]} of packed rows.")
    x = 24 + 7.2 * max(map(len, rows))
    size = min(30, 640 // len(columns))
    for line, (name, row) in enumerate(rows.items()):
        y = 30 + (size + 8) * line
        scene.row_name(x - 10, y + size / 2, name)
        panel = Panel("", row[None, columns], origin=(0, first))
        grid(scene, panel, x, y, size, rulers="" if line else "columns")
        ones = ", ".join(str(j) for j in columns if row[j])
        scene.description += f" {name} has 1 in {f'columns {ones}' if ones else 'no column'}."
    bottom = scene.height - 8
    for j in columns[1:]:
        if j % 64 == 0:
            edge = x + (j - first) * size
            scene.path([(edge, 28), (edge, bottom + 16)], style.BLUE, 3)
            scene.text(edge - 8, bottom + 10, f"word {j // 64 - 1}", 12, align="right")
            scene.text(edge + 8, bottom + 10, f"word {j // 64}", 12)
    style.legend(scene, alive="1", dead="0")
    return scene


def counter() -> Scene:
    scene = Scene(
        "A circuit of three boxes. A full adder adds two rows of neighbours, first and second, to "
        "ones. A half adder adds its carry to twos. The carry from that is joined to too_many "
        "with or."
    )
    # What comes in from the left, and at what height; the box; the digit that it updates.
    stages = [
        ({"first": 73, "second": 97}, "full adder", "ones"),
        ({"carry": 84}, "half adder", "twos"),
        ({"overflow": 84}, "or", "too_many"),
    ]
    for number, (inputs, gate, digit) in enumerate(stages):
        left = 110 + 196 * number
        middle = left + 50
        for name, y in inputs.items():
            scene.text(left - 50, y - 9, name, 12, align="center", mono=True)
            scene.arrow((left - 96, y), (left - 1, y), style.BLUE)
        scene.box(left, 62, 100, 44, stroke=FAINT, fill=style.PALE_GREY)
        scene.text(middle, 84, gate, align="center", bold=True)
        scene.text(middle, 20, f"{digit}, before", 12, align="center", mono=True)
        scene.arrow((middle, 32), (middle, 61))
        scene.arrow((middle, 106), (middle, 136))
        scene.text(middle, 148, f"{digit}, after", 12, align="center", mono=True)
    return scene
