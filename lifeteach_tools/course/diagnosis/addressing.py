"""Measuring which bit of a packed board an answer reads or writes, for each of several columns."""

from typing import Any, NamedTuple

import numpy as np

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.running.values import Arguments

# Wide enough that a wrong choice of word is still on the board, where it can be seen.
SHAPE, ROW = (4, 16), 2
COLUMNS = (0, 1, 2, 3, 7, 8, 15, 16, 17, 30, 31, 32, 33, 40, 63, 64, 70, 100)


class Bit(NamedTuple):
    row: int
    word: int
    offset: int


def arguments(evidence: Evidence, words: Any, i: int, j: int, alive: bool) -> Arguments:
    """Only `set_bit` is told what the cell is to be."""
    return (words, i, j, alive)[: len(evidence.exercise.parameters)]


def bit_read(evidence: Evidence, j: int, kind: Any = np.uint32) -> Bit | None:
    """Find the first row, word and offset at which live cells change the result."""
    blank, size = np.zeros(SHAPE, kind), np.iinfo(kind).bits

    def matters(where: Any, offset: int) -> bool:
        words = blank.copy()
        words[where] = 1 << offset
        trial = evidence.run((words, ROW, j))
        return trial.error is None and not trial.gave(usual.got)

    usual = evidence.run((blank, ROW, j))
    offset = next((k for k in range(size) if matters(np.s_[:], k)), None)
    if offset is None or not usual.gave(False):
        return None
    row = next((i for i in range(SHAPE[0]) if matters(i, offset)), ROW)
    return next((Bit(row, k, offset) for k in range(SHAPE[1]) if matters((row, k), offset)), None)


def bit_written(evidence: Evidence, j: int) -> Bit | None:
    """Find the bit that comes alive on a dead board, if just one does."""
    words = evidence.run(arguments(evidence, np.zeros(SHAPE, np.uint32), ROW, j, alive=True)).got
    bits = [
        Bit(row, word, offset)
        for row, word in np.argwhere(words).tolist()
        for offset in range(32)
        if words[row, word] >> offset & 1
    ]
    return bits[0] if len(bits) == 1 else None


def diagnose(evidence: Evidence) -> Fault | None:
    """Look at the row, then the word, then the offset, and last at what is done with the bit."""
    measure = bit_written if evidence.exercise.writes else bit_read
    used = {j: bit for j in COLUMNS if (bit := measure(evidence, j))}
    if len({bit.row for bit in used.values()}) > 1:
        return Fault("", "rows-columns-swapped")
    if any(bit.row != ROW for bit in used.values()):
        return Fault("You use some other row than row `i`.")
    for j, bit in used.items():
        if bit.word != j // 32:
            text = f"Column {j} is in word {j // 32}, but you use word {bit.word}."
            return Fault(text, "wrong-word", trial=plain_failure(evidence, j, bit))
    if len(used) == len(COLUMNS) and all(bit.offset == 31 - j % 32 for j, bit in used.items()):
        return Fault("", "msb-first")
    for j, bit in used.items():
        if bit.offset != j % 32:
            text = f"Column {j} is at offset {j % 32} of its word, but you use offset {bit.offset}."
            return Fault(text, trial=plain_failure(evidence, j, bit))
    if list(used) == [j for j in COLUMNS if j < 32] and not evidence.raised(IndexError):
        return Fault("", "no-offset-mask")
    if len(used) == len(COLUMNS):
        return after_a_write(evidence) if evidence.exercise.writes else after_a_read(evidence)
    if used and not evidence.exercise.writes and all(j % 32 == 0 for j in used):
        return Fault(
            "You find a live cell only at offset 0. A mask leaves the bit where it is, so a live "
            "cell gives 1, 2, 4, 8 and so on: test for `!= 0`, or shift the bit down first."
        )
    return None


def plain_failure(evidence: Evidence, j: int, used: Bit) -> Trial | None:
    """Read or write one live cell, in a row that is long enough to show the bit that is used."""
    words = np.zeros((1, max(used.word, j // 32) + 1), np.uint32)
    if not evidence.exercise.writes:
        words[0, j // 32] = 1 << j % 32
    trial = evidence.run(arguments(evidence, words, 0, j, alive=True))
    return trial if trial.failed else None


def after_a_read(evidence: Evidence) -> Fault | None:
    """The right bit is read. See whether the bits above it count too, or it is not moved down."""
    alone, with_higher, only_higher = (
        evidence.run((np.array([[word]], np.uint32), 0, 1)) for word in (0b010, 0b110, 0b100)
    )
    if not (with_higher.gave(alone.got) and only_higher.gave(False)):
        return Fault("", "no-final-mask")
    if alone.gave(0b010):
        return Fault("You pick out the right bit, but leave it where it is, so it is not worth 1.")
    return None


def after_a_write(evidence: Evidence) -> Fault | None:
    """The right bit is set. See what happens when it should be cleared, in a full word."""
    full = np.array([[2**32 - 1]], np.uint32)
    trial = evidence.run(arguments(evidence, full, 0, 1, alive=False))
    if trial.gave(full):
        return Fault("", "cannot-clear")
    if trial.error is None and not np.array_equal(trial.got | 0b10, full):
        return Fault("You change other cells of the word. A mask has to keep them.", trial=trial)
    return None
