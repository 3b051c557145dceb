"""Lesson 06: bit indexing."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lifeteach import bits
from lifeteach.bits import Words
from lifeteach.board import Board, cells_of, new_board
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import DIAGNOSES, declare_mistake, mistake, shown
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import as_grid, not_a_board, same_value
from lifeteach_tools.course.cases import soup
from lifeteach_tools.course.diagnosis import addressing
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import Arguments

ACCESS = "get_bit set_bit flip_bit"
FLOAT_DIVISION = "`/` gives a float. For a whole-number quotient, use `//`."
WHERE = "6.1 Which word, which bit?"
SHIFT = "6.2 Shift and mask"


def packed_cells(*kinds: type[np.integer]) -> Iterator[Arguments]:
    """Yield each cell of ever larger boards: all dead, alive alone, dead alone, and at random."""
    for height, width in [(1, 32), (1, 64), (2, 32), (1, 96), (3, 1056)]:
        some_columns = [0, 255, 256, 511, 512, 700, 999, 1023, 1024, 1055]
        blank = bits.pack(new_board(height, width))
        random = bits.pack(soup(height, width, 0.5))
        for i, j in product(range(height), range(width) if width < 200 else some_columns):
            alone = blank.copy()
            bits.set_bit(alone, i, j, True)
            for words, kind in product([blank, alone, ~alone, random], kinds):
                yield words.view(kind), i, j


@exercise(
    6,
    "Column 70 has two whole words before it, and is six places into the next.",
    "One number is a quotient and the other a remainder.",
    cases=lambda: [(j,) for j in [*range(1100), 8192, 65_567, 999_999]],
)
def locate(j: int) -> tuple[int, int]:
    """Return the word that holds column j, and the offset of its bit in that word."""
    return j >> 5, j & 31


def remark_on_a_return(evidence: Evidence) -> None:
    if any(trial.outcome.value is not None for trial in evidence.trials):
        evidence.also.append("It need not return anything, since it changes the caller's array.")


def cells_to_set() -> Iterator[Arguments]:
    for words, i, j in packed_cells(np.uint32):
        states = (np.True_, np.False_) if j == 5 else (True, False)  # as if read from a board
        yield from ((words, i, j, alive) for alive in states)


exercise(
    6,
    "Column `j` is in word `j // 32` of its row, at offset `j % 32`. Pick out that word, and "
    "move the bit that you want down to position 0.",
    "After the shift, the higher bits are still there. One mask removes them all.",
    cases=lambda: packed_cells(np.uint32, np.int32),
    judge=same_value,  # 1 is as good as True
)(bits.get_bit)

exercise(
    6,
    "Make a mask with one bit set. Then `| mask` sets that bit, and `& ~mask` clears it.",
    "`~` on a Python int gives a negative number, which a uint32 cannot hold.",
    "Start the mask from `np.uint32(1)`, and it has exactly 32 bits.",
    cases=cells_to_set,
    writes="words",
    then=remark_on_a_return,
)(bits.set_bit)


@shown
def hasty_population(words: Words) -> int:
    """Count the live cells, but wrongly for some int32 words."""
    count = 0
    for word in words.flat:
        while word > 0:
            count += int(word & 1)
            word >>= 1
    return count


def require_a_miscount(trial: Trial) -> Fault | None:
    """Pass a board that `hasty_population` miscounts, and cross out the cells that it misses."""
    if fault := not_a_board(trial.got):
        return fault
    board = np.array(trial.got)
    # The faulty loop is too slow to run on a large board. It skips just the words whose bit 31 is
    # set, which are negative.
    skipped = np.repeat(board[:, 31::32], 32, axis=1)
    missed = board[:, : skipped.shape[1]] & skipped
    note = f"{board.sum():,} alive; counted as {board.sum() - missed.sum():,}"
    if not missed.any():
        trial.panels = [Panel("Your board", board, note=note)]
        return Fault("The faulty code counts this board correctly.")
    # Only the cells near the first will be drawn, and there may be millions of others.
    top, first = divmod(int(missed.argmax()), missed.shape[1])
    left = max(0, first - 64)
    marks = [(top + i, left + j) for i, j in cells_of(missed[top : top + 40, left : left + 128])]
    trial.panels = [Panel("Your board", board, {"wrong": marks}, note=note)]
    return None


@exercise(
    6,
    "For which words does the `while` loop never start?",
    "Which column makes a signed word negative?",
    judge=require_a_miscount,
)
def expose_hasty_population() -> Board:
    """Return a board that `hasty_population` miscounts when it is packed in int32 words."""
    board = new_board(1, 32)
    board[0][31] = True
    return board


@exercise(
    6,
    "Flip cell (0, 0) with the faulty code, and read it with `lt.get_bit`. Which cell changed?",
    "There is a second fault. Which word does the faulty code pick for column 32?",
    cases=lambda: packed_cells(np.uint32),
    writes="words",
    then=remark_on_a_return,
)
def flip_bit(words: Words, i: int, j: int) -> None:
    """Make cell (i, j) dead if it is alive, and alive if it is dead."""
    words[i][j >> 5] ^= np.uint32(1) << (j & 31)


@exercise(
    6,
    "Start with enough zero words. A row of 33 cells needs two.",
    "For each live cell, set its bit, as `set_bit` does. Python's own ints cannot overflow.",
    cases=lambda: [
        (soup(1, w, d)[0],) for w in (1, 2, 5, 31, 32, 33, 64, 65, 96, 1030) for d in (0, 0.5, 1)
    ],
    banned=[bits.pack],
)
def pack_row(row: Board) -> list[int]:
    """Return one row of booleans as a list of 32-bit words, with dead padding."""
    words = [0] * ((len(row) + 31) // 32)
    for j in range(len(row)):
        if row[j]:
            words[j >> 5] |= 1 << (j & 31)
    return words


DIAGNOSES.update(dict.fromkeys(ACCESS.split(), addressing.diagnose_access))
declare_mistake(
    "msb-first",
    ACCESS,
    "6.4 Two conventions",
    """You count bits from the top of the word, but these words were packed with the leftmost cell
    in bit 0. Either convention works, but mixing the two reverses every group of 32 cells.""",
)
declare_mistake(
    "no-offset-mask",
    ACCESS,
    WHERE,
    """You shift by the whole column number, which works only in the first word. Java would reduce
    the shift for you, but Python really does shift that far.""",
)
declare_mistake(
    "rows-columns-swapped",
    ACCESS,
    WHERE,
    """The row and the column are mixed up. The first index picks the row, and only the column is
    split into a word and an offset.""",
)
declare_mistake(
    "whole-row",
    ACCESS,
    WHERE,
    """You take a whole row of words, where you need just one word. A packed board takes two
    indices: first the row, `i`, and then the word of that row which holds column `j`.""",
)
declare_mistake(
    "whole-word",
    "get_bit",
    SHIFT,
    """You never pick one bit out of the word, so all of its 32 cells get the same result. Shift the
    bit that you want down to position 0, and then mask off the others.""",
)
declare_mistake(
    "no-final-mask",
    "get_bit",
    SHIFT,
    """The shift brings the correct bit down, but the bits above it are still there. They belong to
    other cells, and have to be removed.""",
)
declare_mistake(
    "cannot-clear",
    "set_bit flip_bit",
    SHIFT,
    """Your function can make a cell alive, but never dead. `|` can only turn bits on, so
    clearing one takes a different operation.""",
)


declare_mistake(
    "flips-bit",
    "set_bit",
    SHIFT,
    """Your function changes the bit even when it already has the value that was asked for, as `^`,
    `+` and `-` do. Use `|` to set a bit and `& ~` to clear it, which work whatever it was.""",
)
declare_mistake(
    "wrong-direction",
    ACCESS,
    SHIFT,
    """One of your shifts goes the wrong way. `>>` brings a bit of the word down to position 0, and
    `<<` moves a 1 up to make a mask.""",
)
declare_mistake(
    "wrong-offset",
    f"{ACCESS} locate",
    WHERE,
    """You pick the wrong bit of the word. The offset is the remainder after dividing by 32,
    which you can write as `j % 32` or as `j & 31`.""",
)


@mistake(f"{ACCESS} locate", WHERE)
def wrong_word(evidence: Evidence) -> bool | str:
    """You pick the wrong word of the row. Each word holds 32 columns, so work out by hand which
    words columns 31 and 32 are in, and compare that with your code."""
    # A wrong word that is a whole number is found by measuring.
    return evidence.raised(IndexError, "only integers") and FLOAT_DIVISION


@mistake(f"{ACCESS} pack_row clear_padding left_neighbours step_row", "6.3 Bit 31")
def overflow(evidence: Evidence) -> bool | str:
    """A Python integer in your mask does not fit the word's type, so NumPy refuses it. Python's
    integers have no fixed width: `~mask` is negative, and `1 << 31` is too large for an int32."""
    if evidence.smallest.named.get("j", 0) >= 32:  # the mask fits, until the shift is too long
        return False
    size = 64 if evidence.exercise.lesson == 7 else 32
    cure = f"Start the mask from `np.uint{size}(1)`, and only then shift it or invert it."
    if evidence.exercise.name in ("get_bit", "pack_row"):  # these store nothing in a NumPy word
        cure = "Put `int(...)` round each value from the array, so that you use only Python's ints."
    return evidence.raised(OverflowError) and cure


def diagnose_locate(evidence: Evidence) -> Fault | None:
    """Say which of the two numbers that `locate` returns is wrong."""
    used = {}
    for trial in evidence.trials:
        numbers = as_grid(trial.got)
        if numbers.shape != (1, 2):
            return None
        used[trial.args[0]] = numbers[0].tolist()
    if evidence.behaves_like(lambda j: (j % 32, j // 32)):
        return Fault("The two numbers are correct, but the word comes first.")
    if any(word % 1 for word, _ in used.values()):
        return Fault(FLOAT_DIVISION)
    if found := addressing.wrong_place(used):
        j, fault = found
        fault.trial = evidence.run((j,))
        return fault
    return None


DIAGNOSES["locate"] = diagnose_locate


@mistake("pack_row", named=False)
def spare_word(evidence: Evidence) -> bool:
    """You make one word too many when the row fills its words exactly, as 32 cells do."""
    return all(trial.gave([*trial.expected, 0]) for trial in evidence.failures)
