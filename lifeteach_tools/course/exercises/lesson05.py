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
from lifeteach_tools.checker.registry import declare_mistake, mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.boards import as_grid, exercise
from lifeteach_tools.course.cases import boards, each_board, exposes, soup
from lifeteach_tools.course.diagnosis import storage
from lifeteach_tools.course.diagnosis.measuring import board_with
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import Arguments

DIAGRAM, PREDICATES = "5.1 The diagram", "5.3 From words to Python"
MENDING = "5.6 Break it and mend it"
DRAWN = 3, 6


def places() -> Iterator[Arguments]:
    """Every pair of cells on the board that is drawn, and then cells of far larger boards."""
    for i, j in product((1, 0, 2), (2, 0, 1, 3, 4, 5)):
        yield from ((r, c, i, j) for r, c in np.ndindex(DRAWN))
    for far in (20, 1500, 10**12):
        yield from product((0, 1, far, far + 1), repeat=4)


def diagrams(evidence: Evidence) -> list[Panel]:
    if max(evidence.smallest.args) >= max(DRAWN):
        return []
    i, j = evidence.smallest.args[2:]
    right, yours = new_board(*DRAWN), new_board(*DRAWN)
    for r, c in np.ndindex(DRAWN):
        trial = evidence.run((r, c, i, j))
        right[r, c], yours[r, c] = trial.expected, trial.gave(True)

    def diagram(title: str, done: Board) -> Panel:
        marks = {"old": cells_of(~done), "new": cells_of(done), "wrong": cells_of(done != right)}
        return Panel(title, new_board(*DRAWN), marks | {"focus": [(i, j)]}, note="Striped: done")

    return [diagram("Expected", right), diagram("Yours", yours)]


exercise(
    5,
    "There are two ways to be done: by being in an earlier row, or by being in the same row and...",
    "(i, j) is about to be done, so it is not done yet.",
    name="is_new",
    called="is_done",
    cases=places,
    draw=diagrams,
)(is_done)


def saved_rows() -> Iterator[Arguments]:
    for old in [board for board in boards() if board.size <= 4] + [soup(4, 6), ~soup(4, 6)]:
        height, width = old.shape
        for i, j, c, alive in product(range(height), range(width), range(width), (False, True)):
            yield (np.arange(width) == c) == alive, old, i, j, c


exercise(
    5,
    "There are two cases, depending on which side of j column c is. Column j is not done yet.",
    "In each case, return whether `above[c]` equals one cell of `old`.",
    "When i is 0, row i - 1 is off the board. `cell(old, r, c)` allows for that.",
    cases=saved_rows,
)(invariant.above_holds_old_cells)


def real_states() -> Iterator[Arguments]:
    for old in [board for board in boards() if board.size <= 3] + [soup(3, 4), ~soup(3, 4)]:
        new, cells = fast.run(old, 1), list(np.ndindex(old.shape))
        for k, (i, j) in enumerate(cells):
            board = np.where(np.arange(old.size).reshape(old.shape) < k, new, old)
            yield from ((board, old, i, j, r, c) for r, c in cells)


def proves(evidence: Evidence, *arguments: Any) -> Fault | None:
    from lifeteach_tools.course.invariant.contract import (
        prove,  # z3 is loaded only when it is needed
    )

    try:
        proof = prove(*arguments)
    except (TypeError, ValueError) as error:
        return Fault(str(error))
    if proof.status == "proved":
        evidence.also.append("The proof goes through for every size.")
        return None
    weak = proof.cause == "invariant too weak" and evidence.exercise.name == "other_cells_are_old"
    return Fault(
        f"It passes every test, but the proof is {proof.status}. {proof.message}",
        "too-weak" if weak else None,
        proof.panels,
    )


exercise(
    5,
    "Look at the counterexample. Which cell was neither new nor old, and which clause covers it?",
    "Clause 1 speaks of some cells. This clause has to speak of all the rest.",
    label="5D",  # 5C is a written answer
    cases=real_states,
    then=lambda e: proves(e, life.step_in_place, [INVARIANT[0], e.function, *INVARIANT[2:]]),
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
    then=lambda e: storage.one_row_only(e) or proves(e, e.function),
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
    """It is right on a narrow board. Compare rows and columns directly, without assuming a size."""
    return all(max(trial.args) > 2 for trial in evidence.failures)


def rows_compared(evidence: Evidence, i: int, c: int) -> list[int]:
    """Measure which rows of `old` make a difference to the clause, for column c when j is 1."""
    dead = new_board(4, 3)
    usual = evidence.run((dead[0], dead, i, 1, c))
    trials = [evidence.run((dead[0], board_with((4, 3), [(r, c)]), i, 1, c)) for r in range(4)]
    return [r for r, t in enumerate(trials) if t.error is None and not t.gave(usual.got)]


@mistake("above_holds_old_cells", PREDICATES)
def boundary_off_by_one(evidence: Evidence) -> bool:
    """Your clause puts column j on the wrong side of the step. Just before cell (i, j), that cell
    has not been saved yet."""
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
    """Your clause is false at a moment that a correct run really reaches. It may claim only that
    cells are old if they have not been overwritten."""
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
    """You return what `above[c]` should be. A predicate returns whether it is that."""
    old = new_board(2, 2)
    ignores_above = all(
        evidence.run((above, old, 1, 1, 0)).gave(False) for above in (old[0], ~old[0])
    )
    return ignores_above and rows_compared(evidence, 2, 0) == [2]


@mistake("above_holds_old_cells", named=False)
def half_a_clause(evidence: Evidence) -> bool:
    """You use one old row for every column, but `above` has two."""
    before, after = (rows_compared(evidence, 2, c) for c in (0, 2))
    return before == after and len(before) == 1


@mistake("expose_borrowed_step", named=False)
def broken_is_not_wrong(evidence: Evidence) -> bool:
    """A broken clause is not yet a wrong result: a later row has to read the wrong entry."""
    return bool(np.shape(as_grid(evidence.smallest.got))[1:] > (700,))
