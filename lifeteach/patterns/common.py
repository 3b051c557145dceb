"""What the formats share: numbered lines, errors, rules, and live cells gathered as runs."""

import re
import warnings
from array import array
from typing import NamedTuple

import numpy as np

from lifeteach import guards
from lifeteach.board import Board


class Line(NamedTuple):
    number: int
    text: str  # without the space around it
    indent: int = 0

    def error(self, cause: str) -> ValueError:
        return ValueError(f"line {self.number}: {cause}")

    def cut_short(self, sign: str) -> ValueError:
        return self.error(f"{sign}. Is the text cut short?")

    def integer(self, digits: str) -> int:
        if len(digits) > 18:
            raise self.error(f"the number {digits[:18]}... is too large, far past the limit.")
        return int(digits)

    def require_size(self, height: int, width: int) -> None:
        try:
            guards.require_size(max(height, 1), max(width, 1))
        except ValueError as error:
            raise self.error(str(error)) from None


class Runs:
    """Live cells as runs along rows, so that a pattern's size is known before it is allocated."""

    def __init__(self) -> None:
        self.runs = array("q")
        self.top = self.left = self.bottom = self.right = 0  # the last two are one past the end

    def add(self, line: Line, i: int, j: int, length: int = 1) -> None:
        if not self.runs:
            self.top = self.bottom = i
            self.left = self.right = j
        if i < self.top or j < self.left or i >= self.bottom or j + length > self.right:
            self.top = min(self.top, i)
            self.left = min(self.left, j)
            self.bottom = max(self.bottom, i + 1)
            self.right = max(self.right, j + length)
            line.require_size(self.bottom - self.top, self.right - self.left)
        self.runs.extend((i, j, length))

    def paint(self, top: int, left: int, height: int, width: int) -> Board:
        """Return the board whose first cell is (top, left). An empty pattern is one dead cell."""
        board = np.zeros((max(height, 1), max(width, 1)), dtype=bool)
        numbers = iter(self.runs)
        for i, j, length in zip(numbers, numbers, numbers, strict=True):
            board[i - top, j - left : j - left + length] = True
        return board


class Rule(NamedTuple):
    history: bool = False  # LifeHistory: Life, with marked cells
    plane: tuple[int, int] = (0, 0)  # the height and width of a bounded board; 0 is unbounded


LIFE = re.compile(
    r"(life|conway'?s?life|b3[/_]?s(23|32)|s(23|32)[/_]?b3|(23|32)/3)(?P<history>history)?"
)


def read_rule(line: Line, spelt: str) -> Rule:
    """Refuse any rule but Life, and warn of a surface whose edges are joined."""
    name, _, surface = "".join(spelt.lower().split()).partition(":")
    life = LIFE.fullmatch(name or "life")
    if not life:
        raise line.error(f"the rule is {spelt[:200]}, and lifeteach plays only Life (B3/S23).")
    history = bool(life["history"])
    if plane := re.fullmatch(r"p([0-9]+)(?:,([0-9]+))?", surface):
        return Rule(history, (line.integer(plane[2] or plane[1]), line.integer(plane[1])))
    if re.fullmatch(r"[tkcs][0-9][0-9,*+-]*", surface):
        kind = {"t": "torus", "k": "Klein bottle", "c": "cross-surface", "s": "sphere"}[surface[0]]
        warnings.warn(
            f"This pattern was made for a {kind} ({spelt}), whose edges are joined. "
            "Our edges are dead, so it may evolve differently here.",
            stacklevel=5,
        )
    elif surface:
        raise line.error(f"the rule {spelt[:200]} ends in a board size that cannot be read.")
    return Rule(history)
