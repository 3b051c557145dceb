"""Measuring which bit of a packed board an answer reads or writes, and what it does with it."""

import ast
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifeteach.board import Cell, cells_of
from lifeteach_tools.checker.evidence import Evidence, text_of
from lifeteach_tools.checker.method import syntax_of
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import bits_of
from lifeteach_tools.course.phrases import alive_or_dead

SHAPE = 4, 16  # so many words that a wrong choice is still on the board, where it can be seen
ROW = 2
COLUMNS = (0, 1, 2, 3, 7, 8, 15, 16, 17, 30, 31, 32, 33, 40, 63, 64, 70, 100)
FULL_WORD = 2**32 - 1
EVERY_WORD = slice(None)
WordType = type[np.unsignedinteger]


class Bit(NamedTuple):
    row: int
    word: int
    offset: int


def call(
    evidence: Evidence, words: NDArray[np.unsignedinteger], i: int, j: int, alive: bool = True
) -> Trial:
    """Run the answer. Only `set_bit` takes `alive`."""
    return evidence.run((words, i, j, alive)[: len(evidence.exercise.parameters)])


def on_one_word(evidence: Evidence, word: int, alive: bool = True) -> Trial:
    """Run the answer on column 1 of a board of one word. That is the bit 0b10."""
    return call(evidence, np.array([[word]], np.uint32), 0, 1, alive)


def is_read(
    evidence: Evidence, j: int, where: slice | int | Cell, offset: int, kind: WordType = np.uint32
) -> bool:
    """Say whether column j seems alive, when only this offset is alive in the words `where`."""
    words = np.zeros(SHAPE, kind)
    words[where] = 1 << offset
    trial = call(evidence, words, ROW, j)
    return trial.error is None and not trial.gave(False)


def bit_read(evidence: Evidence, j: int, kind: WordType = np.uint32) -> Bit | None:
    """Find the first offset, row and word at which live cells change the result for column j."""
    matters = partial(is_read, evidence, j, kind=kind)
    offset = next((k for k in range(np.iinfo(kind).bits) if matters(EVERY_WORD, k)), None)
    if offset is None or not call(evidence, np.zeros(SHAPE, kind), ROW, j).gave(False):
        return None
    row = next((i for i in range(SHAPE[0]) if matters(i, offset)), ROW)
    return next((Bit(row, k, offset) for k in range(SHAPE[1]) if matters((row, k), offset)), None)


def bit_written(evidence: Evidence, j: int) -> Bit | None:
    """Find the bit that comes alive on a dead board, if just one does."""
    match cells_of(bits_of(call(evidence, np.zeros(SHAPE, np.uint32), ROW, j).got)):
        case [(row, column)]:
            return Bit(row, *divmod(column, 32))
    return None


def diagnose_access(evidence: Evidence) -> Fault | None:
    """Look at the row, then the word, then the offset, and last at what is done with the bit."""
    writes = evidence.exercise.writes
    if uses_a_whole_row(evidence):
        return Fault(mistake="whole-row")
    if not writes and (fault := no_bit_chosen(evidence)):
        return fault
    measure = bit_written if writes else bit_read
    used = {j: bit for j in COLUMNS if (bit := measure(evidence, j))}

    rows = {bit.row for bit in used.values()}
    if len(rows) > 1:
        return Fault(mistake="rows-columns-swapped")
    if rows - {ROW}:
        return Fault("You use some other row than row `i`.")
    places: dict[int, Sequence[int]] = {j: (bit.word, bit.offset) for j, bit in used.items()}
    if places == {j: (j // 32, 31 - j % 32) for j in COLUMNS}:
        return Fault(mistake="msb-first")
    if found := wrong_place(places):
        j, fault = found
        # Show one live cell, in a row that is long enough to include the word that is used.
        words = np.zeros((1, max(used[j].word, j // 32) + 1), np.uint32)
        if not writes:
            words[0, j // 32] = 1 << j % 32
        trial = call(evidence, words, 0, j)
        fault.trial = trial if trial.failed else None
        return fault

    if len(used) == len(COLUMNS):
        return after_a_write(evidence) if writes else after_a_read(evidence)
    if list(used) == [j for j in COLUMNS if j < 32] and not evidence.raised(IndexError):
        return Fault(mistake="no-offset-mask")
    if shift := backwards_shift(evidence):
        return Fault(f"Look at `{shift}`.", "wrong-direction")
    if evidence.wrote_nothing():
        return Fault("A word that you take out of the array is a copy. Do you store it back?")
    if used and not writes and all(j % 32 == 0 for j in used):
        return Fault(
            "You find a live cell only at offset 0. A mask leaves the bit where it is, so a live "
            "cell gives 1, 2, 4, 8 and so on. Test for `!= 0`, or shift the bit down first."
        )
    return None


def uses_a_whole_row(evidence: Evidence) -> bool:
    """Say whether an index is left out, as in `words[j >> 5]`."""
    trial = call(evidence, np.zeros(SHAPE, np.uint32), ROW, 1)
    if trial.error:  # NumPy refuses to make a row into one `int` or `bool`
        return "array" in text_of(trial.error) and isinstance(trial.error, TypeError | ValueError)
    if evidence.exercise.writes:
        return bool(trial.got.all(axis=1).any())
    return isinstance(trial.got, np.ndarray) and trial.got.size >= SHAPE[1]


def no_bit_chosen(evidence: Evidence) -> Fault | None:
    """Find a read that picks out no single bit, so that it would be false to name an offset."""
    for_2, for_7 = ([k for k in range(32) if is_read(evidence, j, EVERY_WORD, k)] for j in (2, 7))
    if for_2 == [1] and for_7 == [0, 1, 2]:  # the bits of 2 and of 7
        return Fault("You mask the word with the offset itself, and not with a 1 at that offset.")
    if not for_2 or for_2 != for_7 or not on_one_word(evidence, 0).gave(False):
        return None
    if len(for_2) > 1 or on_one_word(evidence, FULL_WORD).gave(False):  # such as `word == 1`
        return Fault(mistake="whole-word")
    return None


def wrong_place(used: dict[int, Sequence[int]]) -> tuple[int, Fault] | None:
    """Return the first column whose word is wrong, or else whose offset is, and the fault.

    `used` has the word and the offset that the answer uses for each column.
    """
    for j, (word, _) in used.items():
        if word != j // 32:
            text = f"Column {j} is in word {j // 32}, but you use word {word}."
            return j, Fault(text, "wrong-word")
    for j, (_, offset) in used.items():
        if offset != j % 32:
            text = f"Column {j} is at offset {j % 32} of its word, but you use offset {offset}."
            return j, Fault(text, "wrong-offset")
    return None


def backwards_shift(evidence: Evidence) -> str:
    """Return the text of a shift that cannot be meant as it is written, if there is one."""
    nodes = list(syntax_of(evidence.function))
    names_of_one: list[str] = []  # such as `one`, after `one = np.uint32(1)`

    def is_one(node: ast.expr) -> bool:
        match node:
            case ast.Constant(1) | ast.Call(args=[ast.Constant(1)]):
                return True
        return ast.unparse(node) in names_of_one

    for node in nodes:
        if isinstance(node, ast.Assign) and is_one(node.value):
            names_of_one += map(ast.unparse, node.targets)
    for node in nodes:
        match node:
            case ast.BinOp(left, ast.RShift()) if is_one(left):  # a mask that is moved down
                return ast.unparse(node)
            case ast.BinOp(_, ast.LShift(), ast.Constant(5)):  # `j << 5`, to find the word
                if evidence.raised(IndexError):
                    return ast.unparse(node)
            case ast.BinOp(left, ast.LShift()) | ast.AugAssign(left, ast.LShift()):
                # A word that is moved up. An answer that writes may be moving `alive` up.
                if not is_one(left) and not evidence.exercise.writes:
                    return ast.unparse(node)
    return ""


def after_a_read(evidence: Evidence) -> Fault | None:
    """The correct bit is read. See whether the bits above it count too, or it is not moved down."""
    alone = on_one_word(evidence, 0b010)
    with_the_next = on_one_word(evidence, 0b110)
    only_the_next = on_one_word(evidence, 0b100)
    if not with_the_next.gave(alone.got) or not only_the_next.gave(0):
        return Fault(mistake="no-final-mask")
    if alone.gave(0b010):
        return Fault(
            "You pick out the correct bit, but leave it where it is, so it is not worth 1."
        )
    return None


def after_a_write(evidence: Evidence) -> Fault | None:
    """The correct bit comes alive on a dead board. Try the three other cases."""
    clearing = on_one_word(evidence, FULL_WORD, alive=False)
    if clearing.gave([[FULL_WORD]]):
        return Fault(mistake="cannot-clear")
    if clearing.error is None and clearing.got[0, 0] | 0b10 != FULL_WORD:
        text = "You change other cells of the word. A mask has to keep them."
        return Fault(text, trial=clearing)
    for word, alive in ((0, False), (0b10, True)):
        again = on_one_word(evidence, word, alive)
        if again.error is None and again.failed:
            text = f"This cell is already {alive_or_dead(alive)}, so nothing should change."
            return Fault(text, "flips-bit", trial=again)
    return None
