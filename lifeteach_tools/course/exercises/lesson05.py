"""Lesson 05: the invariant and its proof."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from lifeteach import fast, invariant, life
from lifeteach.board import Board, cells_of, new_board
from lifeteach.faulty import borrowed_step
from lifeteach.invariant import INVARIANT, is_done
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.invariants import PROVED, judge_proof
from lifeteach_tools.checker.registry import declare_mistake, mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.boards import as_grid
from lifeteach_tools.course.cases import boards, each_board, soup
from lifeteach_tools.course.diagnosis import storage
from lifeteach_tools.course.diagnosis.automaton import board_with
from lifeteach_tools.course.exercises.exposing import exposes
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.prover.proof import Proof
from lifeteach_tools.running.values import Arguments

DIAGRAM = "5.1 The diagram"
PREDICATES = "5.3 From words to Python"
MENDING = "5.6 Break it and mend it"
DRAWN = 3, 6  # the board on which 5A is drawn


def places() -> Iterator[Arguments]:
    """Yield every pair of cells on the board that is drawn, and then cells of huge boards."""
    for i, j in product((1, 0, 2), (2, 0, 1, 3, 4, 5)):
        yield from ((r, c, i, j) for r, c in np.ndindex(DRAWN))
    for far in (20, 1500, 10**12):
        yield from product((0, 1, far, far + 1), repeat=4)


def diagrams(evidence: Evidence) -> list[Panel]:
    """Draw which cells are done, beside those that the answer says are."""
    if max(evidence.smallest.args) >= max(DRAWN):
        return []
    i, j = evidence.smallest.args[2:]
    trials = [evidence.run((r, c, i, j)) for r, c in np.ndindex(DRAWN)]
    correct = np.reshape([trial.expected for trial in trials], DRAWN)
    yours = np.reshape([trial.gave(True) for trial in trials], DRAWN)

    def diagram(title: str, done: Board) -> Panel:
        marks = {
            "old": cells_of(~done),
            "new": cells_of(done),
            "wrong": cells_of(done != correct),
            "focus": [(i, j)],
        }
        return Panel(title, new_board(*DRAWN), marks, note="Striped: done")

    return [diagram("Expected", correct), diagram("Yours", yours)]


exercise(
    5,
    "A cell is done if it is in an earlier row. When is a cell in the same row done?",
    "(i, j) is about to be done, so it is not done yet.",
    name="is_new",
    called="is_done",
    cases=places,
    draw=diagrams,
)(is_done)


def saved_rows() -> Iterator[Arguments]:
    """Yield cases in which `above` is alive only in column c, and dead only there."""
    for old in [board for board in boards() if board.size <= 4] + [soup(4, 6), ~soup(4, 6)]:
        height, width = old.shape
        for i, j, c, alive in product(range(height), range(width), range(width), (False, True)):
            only_c = np.arange(width) == c
            yield only_c if alive else ~only_c, old, i, j, c


exercise(
    5,
    "There are two cases: column `c` has been done in this row, or it has not. Column `j` has not.",
    "In each case, return whether `above[c]` equals one cell of `old`.",
    "When `i` is 0, row `i - 1` is off the board. `cell(old, r, c)` allows for that.",
    cases=saved_rows,
)(invariant.above_holds_old_cells)


def real_states() -> Iterator[Arguments]:
    """Yield every cell (r, c) of the board as a correct step has it, just before each (i, j)."""
    for old in [board for board in boards() if board.size <= 3] + [soup(3, 4), ~soup(3, 4)]:
        new = fast.run(old, 1)
        board = old.copy()
        for i, j in np.ndindex(old.shape):
            for r, c in np.ndindex(old.shape):
                yield board.copy(), old, i, j, r, c
            board[i, j] = new[i, j]


def prove_life(*arguments: Any) -> Proof:
    from lifeteach_tools.course.invariant.contract import prove  # z3 is loaded only when needed

    return prove(*arguments)


def require_a_whole_invariant(evidence: Evidence) -> Fault | None:
    """Prove the lesson's step, with the student's clause in place of the one that is missing."""
    evidence.also.append(PROVED)
    others = [clause for clause in INVARIANT if clause is not invariant.other_cells_are_old]
    return judge_proof(life.step_in_place, evidence.function, others, prove_life)


def require_a_proof(evidence: Evidence) -> Fault | None:
    """Prove the student's own step. The prover fits the invariant to their variables."""
    if fault := storage.one_row_only(evidence):
        return fault
    evidence.also.append(PROVED)
    proof = prove_life(evidence.function)
    text = f"It passes every test, but the proof is {proof.status}. {proof.message}"
    return None if proof else Fault(text, panels=proof.panels)


exercise(
    5,
    "Look at the counterexample. Which cell was neither new nor old, and which clause covers it?",
    "Clause 1 speaks of some cells. This clause has to speak of all the rest.",
    label="5D",  # 5C is a written answer
    cases=real_states,
    then=require_a_whole_invariant,
    shrinks=False,
)(invariant.other_cells_are_old)


@exercise(
    5,
    "Read the size of the board in the counterexample. Which entry of `above` is wrong there?",
    "A broken clause is not yet a wrong result. The next row must read that entry of `above`.",
    judge=exposes(borrowed_step),
)
def expose_borrowed_step() -> Board:
    """Return a board that `borrowed_step` gets wrong."""
    board = new_board(3, 701)
    board[:, 700] = True
    return board


exercise(
    5,
    "Use one loop over the rows, and inside it one over the columns. The names are up to you.",
    "Run `lt.prove(provable_step)`: it gives the line of anything that it cannot read.",
    name="provable_step",
    cases=each_board,
    writes="board",
    then=require_a_proof,
    banned=[fast.run],
)(life.step_in_place)


@mistake("is_new", DIAGRAM)
def current_cell_new(evidence: Evidence) -> bool:
    """You count (i, j) itself as done. The diagram shows the moment just before that cell."""
    return all(t.args[:2] == t.args[2:] and t.gave(True) for t in evidence.failures)


@mistake("is_new", DIAGRAM)
def not_reading_order(evidence: Evidence) -> bool:
    """You compare the column in every row. The earlier rows are finished and the later ones not
    begun, so the column matters in one row only."""
    ends = ([evidence.run((r, c, 1, 1)) for c in (0, 2)] for r in (0, 2))
    return any(left.gave(True) and right.gave(False) for left, right in ends)


@mistake("is_new", named=False)
def assumes_a_width(evidence: Evidence) -> bool:
    """Your test works only on a narrow board. Compare the rows and the columns directly."""
    return all(max(trial.args) > 2 for trial in evidence.failures)


def rows_compared(evidence: Evidence, i: int, c: int) -> list[int]:
    """Measure which rows of `old` make a difference to the clause, for column c when j is 1."""
    dead = new_board(4, 3)
    usual = evidence.run((dead[0], dead, i, 1, c))
    trials = [evidence.run((dead[0], board_with((4, 3), [(r, c)]), i, 1, c)) for r in range(4)]
    return [r for r, t in enumerate(trials) if t.error is None and not t.gave(usual.got)]


@mistake("above_holds_old_cells", PREDICATES)
def boundary_off_by_one(evidence: Evidence) -> bool:
    """Your clause puts column j on the wrong side of the boundary. Just before the loop does cell
    (i, j), that cell has not been saved yet."""
    return [rows_compared(evidence, 2, c) for c in range(3)] == [[2], [2], [1]]


@mistake(
    "above_holds_old_cells",
    "2.3 Index -1",
    shows=lambda t: t.named["i"] == 0 and len(t.named["old"]) > 1,
)
def negative_index(evidence: Evidence) -> bool:
    """When i is 0, index -1 wraps round to the bottom row. The row above the top one is off the
    board, and so dead."""
    return rows_compared(evidence, 0, 2) == [3]


@mistake("other_cells_are_old", MENDING)
def false_clause(evidence: Evidence) -> bool:
    """Your clause is false at a moment that a correct run really reaches. It may say that a cell is
    old only if that cell has not been overwritten yet."""
    return all(trial.gave(False) for trial in evidence.failures)


declare_mistake(
    "too-weak",
    "other_cells_are_old",
    MENDING,
    """Your clause is true on every real run, but it says too little to carry the proof. The step
    reads a cell about which the invariant promises nothing.""",
)


@mistake("above_holds_old_cells", named=False)
def returns_the_value(evidence: Evidence) -> bool:
    """You return what `above[c]` should be. Return whether `above[c]` equals that instead."""
    old = new_board(2, 2)
    ignores_above = all(
        evidence.run((above, old, 1, 1, 0)).gave(False) for above in (old[0], ~old[0])
    )
    return ignores_above and rows_compared(evidence, 2, 0) == [2]


@mistake("above_holds_old_cells", named=False)
def half_a_clause(evidence: Evidence) -> bool:
    """You use one old row for every column, but `above` holds parts of two rows."""
    before, after = (rows_compared(evidence, 2, c) for c in (0, 2))
    return before == after and len(before) == 1


@mistake("expose_borrowed_step", named=False)
def broken_is_not_wrong(evidence: Evidence) -> bool:
    """A broken clause is not yet a wrong result: a later row has to read the wrong entry."""
    return bool(as_grid(evidence.smallest.got).shape[1] > 700)
