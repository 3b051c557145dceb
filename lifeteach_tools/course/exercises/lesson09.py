"""Lesson 09: the checked parts of the exam's unseen paper."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lifeteach.board import Board
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import mistake
from lifeteach_tools.course.cases import each_board, each_cell
from lifeteach_tools.course.diagnosis import storage
from lifeteach_tools.course.diagnosis.addressing import bit_read
from lifeteach_tools.course.diagnosis.automaton import Automaton
from lifeteach_tools.course.diagnosis.diagnosis import measure_as
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import Arguments

SIX = (-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1)


@exercise(
    9,
    "It is Life's neighbour count, with two corners of the window left out.",
    "Test that a neighbour is on the board before you read it. Index -1 raises no error.",
    cases=each_cell,
    points=3,
)
def hex_count(board: Board, i: int, j: int) -> int:
    count = 0
    for down, across in [(-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1)]:
        r, c = i + down, j + across
        if 0 <= r < len(board) and 0 <= c < len(board[0]) and board[r][c]:
            count += 1
    return count


@exercise(
    9,
    "Draw the board half done. Which three of the six neighbours have been overwritten?",
    "Two of those three are in a saved row. The third has just been pushed out of it.",
    cases=each_board,
    writes="board",
    then=storage.one_row_only,
    points=6,
)
def hex_step(board: Board) -> None:
    height, width = len(board), len(board[0])
    above = np.zeros(width, dtype=bool)
    for i in range(height):
        corner = False
        for j in range(width):
            count = int(corner) + int(above[j])
            if j > 0:
                count += int(above[j - 1])
            if j + 1 < width:
                count += int(board[i][j + 1])
            if i + 1 < height:
                count += int(board[i + 1][j])
            if i + 1 < height and j + 1 < width:
                count += int(board[i + 1][j + 1])
            corner = above[j]
            above[j] = board[i][j]
            board[i][j] = 3 <= count <= 4 if board[i][j] else count == 2


measure_as("hex_count", Automaton(SIX))
measure_as("hex_step", Automaton(SIX, lambda alive, n: n in (3, 4) if alive else n == 2))


def short_words() -> Iterator[Arguments]:
    """Yield each bit alone, alive and then dead, and then random rows of several words."""
    single = [np.array([[1 << bit]], np.uint16) for bit in reversed(range(16))]
    random = np.random.RandomState(16)
    larger = [random.randint(2**16, size=shape).astype(np.uint16) for shape in [(2, 3), (3, 20)]]
    for words in [*single, *[~word for word in single], *larger]:
        yield from ((words, i, j) for i, j in np.ndindex(len(words), 16 * len(words[0])))


def as_cells(evidence: Evidence) -> list[Panel]:
    words, i, j = evidence.smallest.args
    cells = np.unpackbits(words.astype(">u2").view(np.uint8), axis=1).astype(bool)
    return [Panel("The cells in words, each word from bit 15 to bit 0", cells, {"focus": [(i, j)]})]


@exercise(
    9,
    "Find the word and the offset as in lesson 06, with 16 in place of 32.",
    "Offset 0 is bit 15, and offset 15 is bit 0.",
    label="9D",  # 9C is a written answer
    cases=short_words,
    draw=as_cells,
    shrinks=False,
    points=3,
)
def read_cell(words: NDArray[np.uint16], i: int, j: int) -> bool:
    return (int(words[i][j >> 4]) >> (15 - (j & 15))) & 1 == 1


@mistake("read_cell", "Paper 2: Life in a honeycomb")
def lsb_first(evidence: Evidence) -> bool:
    """You count the offset from the least significant bit, as lesson 06 did. On this machine the
    leftmost cell of a word is in its most significant bit."""
    used = {j: bit_read(evidence, j, np.uint16) for j in (0, 1, 15, 18)}
    return all(bit and bit.offset == j % 16 for j, bit in used.items())
