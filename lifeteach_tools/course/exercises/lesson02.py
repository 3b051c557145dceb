"""Lesson 02: the neighbour rule."""

import numpy as np

from lifeteach import fast, life
from lifeteach.board import Board
from lifeteach.patterns import parse
from lifeteach_tools.checker import method
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import declare_mistake, mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.cases import each_cell, soup
from lifeteach_tools.course.diagnosis.automaton import Automaton
from lifeteach_tools.course.diagnosis.booleans import is_true_test
from lifeteach_tools.course.diagnosis.diagnosis import measure_as
from lifeteach_tools.course.diagnosis.rules import rule_tables
from lifeteach_tools.course.exercises.exposing import exposes
from lifeteach_tools.course.exercises.register import exercise

exercise(
    2,
    "One count makes a cell alive, whether or not it was alive before. Which count is it?",
    "One other count keeps a cell alive, but only if it is alive already.",
    cases=lambda: [(alive, n) for n in range(9) for alive in (False, True, np.False_, np.True_)],
)(life.lives)

exercise(
    2,
    "Use two loops: rows `i - 1` to `i + 1`, and columns `j - 1` to `j + 1`.",
    "Of those nine places, one is not a neighbour, and some may not be on the board.",
    "Test that the row and the column are on the board before you read the cell. `and` stops at "
    "the first part that is false.",
    cases=each_cell,
)(life.count_neighbours)

exercise(
    2,
    "There are two jobs here: counting the neighbours, and applying the rule.",
    "Count the neighbours of (i, j) in `old`, and give that and the cell's state to the rule.",
    cases=each_cell,
    banned=[life.step_in_place, fast.run],
)(life.next_cell)


def require_a_slice(evidence: Evidence) -> Fault | None:
    if method.loops(evidence, soup(5, 5, 1), 2, 2):
        return Fault("Every result is correct, but it goes round a loop.", "uses-loop")
    if not method.is_written_with(evidence.function, "SLICE"):
        return Fault("Every result is correct, but this exercise asks you to use a slice.")
    return None


@exercise(
    2,
    "Print the window for a cell in row 0. What does a slice that starts at -1 select?",
    "A slice may run past the end, but must not start below 0. `max` can see to that.",
    "There is a second fault. Which cell is in the window, but is not a neighbour?",
    cases=each_cell,
    then=require_a_slice,
    banned=[life.count_neighbours],
)
def count_by_slice(board: Board, i: int, j: int) -> int:
    """Count the live neighbours of (i, j) with one slice and no loop."""
    window = board[max(i - 1, 0) : i + 2, max(j - 1, 0) : j + 2]
    return int(window.sum()) - int(board[i][j])


def careless_step(board: Board) -> None:
    """Step as `careless_count` would, but quickly: row -1 and column -1 are the last ones."""
    wrapped = np.pad(board, ((1, 0), (1, 0)), mode="wrap")
    board[:] = fast.run(wrapped, 1)[1:, 1:]


@exercise(
    2,
    "For a cell in row 0, which row does `careless_count` read as the row above?",
    "A wrong count is not enough: it has to change whether a cell lives. Aim for a false birth.",
    judge=exposes(careless_step),
)
def expose_careless_count() -> Board:
    """Return a board whose next generation is wrong if `careless_count` is used."""
    return parse("...../...../...../.OOO.")


@exercise(
    2,
    "On a torus no neighbour is ever missing, so there is no bounds test.",
    "`r % height` turns -1 into the last row, and `height` into row 0.",
    cases=lambda: (case for case in each_cell() if min(case[0].shape) >= 3),
    shrinks=False,
)
def count_on_torus(board: Board, i: int, j: int) -> int:
    """Count the live neighbours of (i, j) when opposite edges are joined."""
    height, width = board.shape
    count = 0
    for r in (i - 1, i, i + 1):
        for c in (j - 1, j, j + 1):
            if (r, c) != (i, j) and board[r % height][c % width]:
                count += 1
    return count


measure_as("count_neighbours count_by_slice", Automaton())
measure_as("next_cell", Automaton(rule=life.lives))
measure_as("count_on_torus", Automaton(wraps=True))

declare_mistake(
    "uses-loop",
    "count_by_slice",
    "2.4 Slices and sums",
    """This exercise is about doing without a loop, and a comprehension is a loop too. One slice
    cuts out the whole window, and `.sum()` adds it up.""",
)


@mistake("lives", "2.1 The rule")
def wrong_rule(evidence: Evidence) -> Fault | None:
    """That is not quite the rule of Life. Go through the counts for a live cell, and then for a
    dead one."""
    # Only a result that can stand for a fate is drawn: `alive and count` gives 2 or 3 for True.
    if not all(any(map(trial.gave, range(4))) for trial in evidence.trials):
        return None
    correct = np.array([[life.lives(alive, n) for n in range(9)] for alive in (False, True)])
    yours = correct.copy()
    for trial in evidence.failures:
        alive, count = trial.args
        yours[int(alive), count] = trial.got
    fault = rule_tables(evidence, correct, yours)
    fault.text = (fault.text + is_true_test(evidence)).strip()
    return fault


@mistake("lives next_cell", "2.1 The rule")
def not_boolean(evidence: Evidence) -> bool:
    """Your result should say whether the cell lives: `True` or `False`, without quotes. A word or a
    count will not do, because `if` takes every word, and every count but 0, as true."""
    counts = evidence.exercise.name == "next_cell" and evidence.behaves_like(life.count_neighbours)
    return counts or isinstance(evidence.smallest.got, str)
