"""Lesson 07: a word at a time."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifeteach import fast, life
from lifeteach.board import Board
from lifeteach.fast import full_adder, to_words
from lifeteach.tuning import Flat
from lifeteach_tools.checker import method
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import declare_mistake, mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import as_grid, as_words, bits_of
from lifeteach_tools.course.cases import each_board, soup
from lifeteach_tools.course.diagnosis.automaton import Automaton
from lifeteach_tools.course.diagnosis.diagnosis import measure_as
from lifeteach_tools.course.diagnosis.sharing import overlap
from lifeteach_tools.course.diagnosis.unpacking import unpacks
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.running.values import Arguments

# NumPy's type hints say that `row << 1` is signed, though a uint64 stays a uint64. So `step_row`,
# which mixes shifted rows with the others, takes `NDArray[Any]`.

ROW = "7.3 A whole row"
WIDTHS = (3, 5, 63, 64, 65, 70, 127, 128, 129, 200, 1, 32, 33)


def words_of(row: Board) -> Flat:
    """Pack one row of cells into as few 64-bit words as will hold it."""
    return to_words(row[None], (len(row) + 63) // 64)


def require_all_at_once(evidence: Evidence) -> Fault | None:
    """Complain if the number of lines that are run grows with the area of the board."""
    shapes = product((6, 26), repeat=2)
    small, wide, tall, large = (method.lines_run(evidence, soup(*shape)) for shape in shapes)
    if (large - tall) - (wide - small) > 40:  # more columns cost more when there are more rows
        text = f"It runs {small:,} lines for a 6 x 6 board, and {large:,} for one of 26 x 26."
        return Fault(f"Every result is correct. {text}", "uses-loop")
    if large > small + 10:
        evidence.also.append("It goes a row or a column at a time, though, and need not.")
    return None


def require_whole_words(evidence: Evidence) -> Fault | None:
    if unpacks(evidence):
        return Fault("Every result is correct, but it takes the words apart.", "unpacks")
    return require_new_words(evidence)


def require_new_words(evidence: Evidence) -> Fault | None:
    """Complain if a result is one of the arguments, and remark on words of another type."""
    for trial in evidence.trials:
        for name, given in zip(trial.parameters, trial.after, strict=True):
            if overlap(trial.got, given):
                when = f"When width is {trial.args[-1]}" if "width" in trial.named else "At times"
                return Fault(f"{when}, you return `{name}` or a view of it.", "shares-storage")
        if isinstance(trial.got, np.ndarray) and trial.got.dtype != np.uint64:
            trial.remark = f"Note that its words are {trial.got.dtype}, and uint64 was asked for."
    return None


@exercise(
    7,
    "Turn the cells into integers, and put a dead border round them. Then no slice goes off it.",
    "`padded[r : r + height, c : c + width]` is the whole board, shifted. Add up eight of those.",
    cases=each_board,
    then=require_all_at_once,
    banned=[life.count_neighbours],
)
def count_all(board: Board) -> NDArray[np.uint8]:
    """Return every cell's neighbour count, as an array of the board's shape."""
    height, width = board.shape
    padded = np.pad(board, 1).astype(np.uint8)
    counts = np.zeros((height, width), dtype=np.uint8)
    for r in range(3):
        for c in range(3):
            if (r, c) != (1, 1):
                counts += padded[r : r + height, c : c + width]
    return counts


def triples() -> Iterator[Arguments]:
    for bits in [*product((0, 1), repeat=3), (0b11110000, 0b11001100, 0b10101010)]:
        yield tuple(np.array([bit], dtype=np.uint64) for bit in bits)
    yield tuple(map(words_of, soup(3, 192, 0.5)))


exercise(
    7,
    "Add `a` and `b` with a half adder. Then use a second half adder to add `c` to the ones bit.",
    "Each half adder may produce a twos bit. Can both do so at once?",
    cases=triples,
    then=require_whole_words,
)(full_adder)


def rows() -> Iterator[Arguments]:
    """Yield rows with one live cell at or beside the end of a word, and random rows."""
    for width in (64, 128, 256):
        for j in range(width):
            if j % 64 in (0, 1, 63):
                yield (words_of(np.arange(width) == j),)
        yield (words_of(soup(1, width)[0]),)


@exercise(
    7,
    "Bit 0 is leftmost, so a cell's left neighbour is one bit lower. Which shift lines them up?",
    "Bit 0 of each word needs bit 63 of the word before it. The first word has no word before it.",
    cases=rows,
    then=require_new_words,
)
def left_neighbours(row: Flat) -> NDArray[np.integer]:
    """Return words in which column j holds the cell from column j - 1 of `row`."""
    shifted = row << 1
    shifted[1:] |= row[:-1] >> 63
    return shifted


@exercise(
    7,
    "Only the last word has padding. How many of its bits are real cells?",
    "`(1 << n) - 1` has its lowest n bits set. Try your n with a width of 64.",
    cases=lambda: [
        (words_of(soup(1, (width + 63) // 64 * 64, density)[0]), width)
        for width in WIDTHS
        for density in (1, 0.5)
    ],
    then=require_new_words,
)
def clear_padding(row: Flat, width: int) -> Flat:
    """Return a copy of `row` in which every bit from column `width` onwards is dead."""
    cleared = row.copy()
    used = width - 64 * (len(row) - 1)
    cleared[-1] &= np.uint64((1 << used) - 1)
    return cleared


def three_rows() -> Iterator[Arguments]:
    """Yield random rows of each width, and then all 512 neighbourhoods side by side."""
    for width in WIDTHS:
        for seed, density in enumerate([1, 0.3, 0.3, 0.4, 0.4, 0.5, 0.6, 0.8]):
            yield *map(words_of, soup(3, width, density, seed)), width
    every = np.array(list(product((False, True), repeat=9))).reshape(512, 3, 3)
    yield *map(words_of, np.hstack(list(every))), 1536


@exercise(
    7,
    "Make four pairs of rows of neighbours: `above` and `below`, and the left and right "
    "neighbours of each of the three rows.",
    "Keep the counts in `ones`, `twos` and `too_many`, and add a pair at a time with `add_pair`, "
    "which uses the full adder of 7B.",
    "Three live cells in the last column would give a birth in the padding, so clear it last.",
    cases=three_rows,
    then=require_whole_words,
    banned=[fast.run, life.next_cell, life.step_in_place],
)
def step_row(above: NDArray[Any], row: NDArray[Any], below: NDArray[Any], width: int) -> Flat:
    """Return the next generation of `row`, given the rows above and below it."""
    pairs = [(above, below)]
    for words in (above, row, below):
        right = words >> 1
        right[:-1] |= words[1:] << 63
        pairs.append((left_neighbours(words), right))
    ones = twos = too_many = np.zeros_like(row)
    for first, second in pairs:
        ones, carry = full_adder(ones, first, second)
        too_many = too_many | (twos & carry)
        twos = twos ^ carry
    return clear_padding(twos & ~too_many & (ones | row), width)


measure_as("count_all", Automaton())

declare_mistake(
    "uses-loop",
    "count_all",
    "7.1 From cells to slices",
    """Your function visits the cells one by one, which is what makes Python slow. Let each
    operation work on the whole board, so that a larger board takes no more lines.""",
)
declare_mistake(
    "unpacks",
    "full_adder step_row",
    "7.2 Adding bits",
    """Your function deals with the cells one bit at a time, so packing them has gained nothing. Use
    `&`, `|`, `^` and shifts on whole words, and each operation does 64 cells.""",
)
declare_mistake(
    "shares-storage",
    "left_neighbours clear_padding step_row",
    "1.3 One block, many views",
    """Your result has the correct bits, but it is not a new array. A caller who writes to it would
    change the input too.""",
)


@mistake("full_adder", "7.2 Adding bits")
def misses_a_carry(evidence: Evidence) -> bool:
    """Your ones bit is correct, but your twos bit misses some of the ways to reach two. It should
    be set whenever any two of the three inputs are."""
    table = evidence.trials[:8]  # each way to have three single bits
    wrong = [trial for trial in table if trial.failed]
    return bool(wrong) and all(t.gave((t.expected[0], [0])) and t.expected[1][0] for t in wrong)


def wrong_places(trial: Trial) -> set[str]:
    """Say where a row is wrong: in "column 0", the "padding", at a "join" of words, "elsewhere"."""
    got = trial.got
    expected = trial.expected
    if trial.error or getattr(got, "dtype", None) != np.uint64 or got.shape != expected.shape:
        return {"elsewhere"}
    width = trial.named.get("width", 64 * len(got))

    def place(j: int) -> str:
        if j >= width:
            return "padding"
        if j == 0:
            return "column 0"
        is_before_a_join = j % 64 == 63 and j + 1 < width
        return "join" if j % 64 == 0 or is_before_a_join else "elsewhere"

    return set(map(place, np.flatnonzero(bits_of(got ^ expected)).tolist()))


def ever_wrong(evidence: Evidence) -> set[str]:
    """Gather the `wrong_places` of all the failures."""
    return set().union(*map(wrong_places, evidence.failures))


@mistake("clear_padding step_row", ROW)
def live_padding(evidence: Evidence) -> bool:
    """Every real cell is correct, but a padding bit is alive. It is off the board, and in the next
    generation the last column would count it as a neighbour."""
    return ever_wrong(evidence) == {"padding"}


@mistake("left_neighbours", ROW)
def wraps_around(evidence: Evidence) -> bool:
    """The last cell of the row has come round to column 0. To the left of column 0 there is only
    the dead edge."""
    return ever_wrong(evidence) == {"column 0"}


def moved_to(evidence: Evidence, column: int) -> tuple[Trial, set[int]]:
    """Run `left_neighbours` on three words with one live cell, and list the result's live cells."""
    trial = evidence.run((words_of(np.arange(192) == column),))
    return trial, set(np.flatnonzero(as_grid(as_words(trial.got))).tolist())


def bit_name(column: int) -> str:
    return f"bit {column % 64} of word {column // 64}"


def carried_elsewhere(evidence: Evidence) -> Fault | None:
    """Find a `left_neighbours` that is correct inside a word, but misplaces the bit at its end."""
    if moved_to(evidence, 5)[0].failed:
        return None
    for column in (127, 64):
        trial, live = moved_to(evidence, column)
        if strays := live - {column + 1}:
            text = (
                f"The live cell is {bit_name(column)}. It should go only to "
                f"{bit_name(column + 1)}, but you put it in {bit_name(min(strays))}."
            )
            return Fault(text, trial=trial)
    return None


@mistake("left_neighbours step_row", ROW, shows=lambda trial: wrong_places(trial) == {"join"})
def lost_carry(evidence: Evidence) -> Fault | bool:
    """Cells go wrong where two words meet. The bit that a shift pushes off the end of a word is the
    neighbour of a cell in the word beside it, and has to be carried there."""
    if evidence.exercise.name == "left_neighbours" and (fault := carried_elsewhere(evidence)):
        return fault
    return ever_wrong(evidence) - {"padding"} == {"join"}


@mistake("left_neighbours", ROW)
def wrong_direction(evidence: Evidence) -> bool:
    """You shift the wrong way, which gives each cell the neighbour on its right. Bit 0 is the
    leftmost cell, so the board runs the opposite way to a written binary number."""
    return moved_to(evidence, 5)[1] == {4}


@mistake("clear_padding", ROW)
def clears_full_word(evidence: Evidence) -> bool:
    """When the width is a multiple of 64, you clear the whole of the last word. A remainder of 0
    means that the word is full, not that it is empty."""
    return all(
        t.args[1] % 64 == 0 and t.gave(np.append(t.expected[:-1], np.uint64(0)))
        for t in evidence.failures
    )


@mistake("left_neighbours", named=False)
def carry_replaces_the_word(evidence: Evidence) -> bool:
    """Only the first word keeps its shifted cells. In the others, the carry has to be joined to
    the shifted word with `|`, and not put in its place."""
    return moved_to(evidence, 5)[1] == {6} and moved_to(evidence, 69)[0].gave([0, 0, 0])
