"""Drawing a faulty window beside the correct one, with a small board on which the fault shows."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np

from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.diagnosis.automaton import SAMPLE, board_with
from lifeteach_tools.course.diagnosis.measuring import Measurement, NoResults
from lifeteach_tools.course.diagnosis.weights import Numbers, fates
from lifeteach_tools.course.diagnosis.windows import Finding
from lifeteach_tools.course.phrases import joined
from lifeteach_tools.pictures.panel import Panel

Part = tuple[Numbers | slice, ...]  # an index that picks some rows and columns out of a probe
WEIGHT_IN_WORDS = {
    0: "leaves out {}",
    1: "includes {}",
    2: "includes {} twice",
    -1: "takes away {}",
}


def illustrate(measured: Measurement, finding: Finding) -> Fault:
    """Put a finding into words and pictures, with a real failure that has this very cause."""
    part, cell = smallest_part(measured, finding)
    yours = finding.window.both[part]
    correct = measured.correct(finding.cell)[part]
    at_fault = finding.at_fault[part]
    start = finding.window.start

    # The window as it would be if this fault were mended, and any other were left.
    mended = np.where(at_fault, correct, yours)
    mended_start = 0 if finding.mistake in ("count-offset", "counts-dead-cells") else start

    def shows_the_fault(board: Board) -> bool:
        def result(table: Numbers, weights: Numbers, start: int = 0) -> Numbers:
            return fates(table, board[cell], (board * weights).sum() + start)

        return result(measured.table, yours, start) not in (
            result(measured.correct_table, correct),
            result(measured.table, mended, mended_start),
        )

    relevant = dict.fromkeys([*cells_of(at_fault), *cells_of(abs(yours) + correct > 0), cell])
    boards = (
        board_with(correct.shape, cells)
        for few in range(6)
        for cells in combinations(relevant, few)
    )
    trial = measured.first_failure(islice(filter(shows_the_fault, boards), 5), cell)
    marks = {"focus": [cell]}
    if trial:
        marks["fault"] = cells_of(at_fault & (trial.args[0] != 0))

    correct_panel, your_panel = (
        Panel(title, weights, {"window": cells_of(weights != 0), "focus": [cell]})
        for title, weights in (("Correct window", correct), ("Your window", yours))
    )
    correct_panel.note = "How often each cell goes\ninto the count."
    your_panel.marks["fault"] = cells_of(at_fault)

    if finding.mistake == "count-offset":
        text = describe_offset(start, int(yours[cell] - correct[cell]))
    else:
        text = describe_weights(measured, cell, yours, start, cells_of(at_fault))
    across_an_edge = replace(measured.automaton, wraps=False).weights(correct.shape, cell) < correct
    if finding.mistake == "misses-neighbours" and across_an_edge[at_fault].all():
        text += " On a torus, those are its neighbours across the edge."
    return Fault(text, finding.mistake, [correct_panel, your_panel], trial=trial, marks=marks)


def part_around(cell: Cell, needed: Board, least: Cell = (3, 3), way: int = 1) -> tuple[Part, Cell]:
    """Choose the rows and columns of a probe that hold `cell` and the `needed` cells.

    The nearest others are added until the part has the shape `least`. Of two that are equally near,
    the earlier is taken if `way` is 1, and the later if it is -1. Return the part, and where `cell`
    is in it.
    """
    kept = []
    for axis, at in enumerate(cell):
        is_needed = np.asarray(needed.any(axis=1 - axis))
        is_needed[at] = True
        lines = np.arange(len(is_needed))
        best_first = np.lexsort((way * lines, abs(lines - at), ~is_needed))  # by the last key first
        kept.append(sorted(best_first[: max(least[axis], is_needed.sum())]))
    return np.ix_(*kept), (kept[0].index(cell[0]), kept[1].index(cell[1]))


def smallest_part(measured: Measurement, finding: Finding) -> tuple[Part, Cell]:
    """Drop the rows and columns that play no part, if the answer does the same without them."""
    correct = measured.correct(finding.cell)
    needed = abs(finding.window.old) + abs(finding.window.new) + correct > 0
    results = measured.results_at(finding.cell)[-SAMPLE:]
    for least, way in product([(3, 3), (3, 4), (4, 3), (4, 4)], (1, -1)):
        part, cell = part_around(finding.cell, needed, least, way)
        boards = measured.boards[-SAMPLE:, *part]
        with suppress(NoResults):
            if (measured.automaton.weights(boards[0].shape, cell) == correct[part]).all():
                if (measured.results_on(boards, only=cell)[:, *cell] == results).all():
                    return part, cell
    return np.s_[:, :], finding.cell


def describe_offset(start: int, centre: int) -> str:
    """Describe a count that is out by `start`, and by `centre` more if the cell is alive."""
    sentences = []
    if (start, centre) == (-1, 1):
        sentences.append("You take 1 away for the cell in the centre, even when it is dead.")
    if (start, centre) == (0, -1):
        sentences.append("You take away the cell in the centre, although it was never added.")
    errors = {"a dead cell": start, "a live cell": start + centre}
    if not centre:
        errors = {"the marked cell": start}
    for which, error in errors.items():
        if error:
            direction = "high" if error > 0 else "low"
            sentences.append(f"The count for {which} is {abs(error)} too {direction}.")
    return " ".join(sentences)


def describe_weights(
    measured: Measurement, cell: Cell, yours: Numbers, start: int, at_fault: list[Cell]
) -> str:
    """Say how often each of the cells at fault goes into the count for `cell`."""
    name_of = measured.automaton.entry
    subject = f"Your count for {name_of(cell, cell)}"
    if not yours.any():
        return f"{subject} is always {start}."

    is_diagonal = (np.argwhere(yours > 0) != cell).all(axis=1)
    if len(at_fault) == yours.sum() == 4 and not yours[cell] and len(set(is_diagonal)) == 1:
        return f"{'Only' if is_diagonal[0] else 'None of'} the diagonal neighbours are counted."

    itself = "the cell itself" if measured.shape[0] > 1 else "the entry itself"
    phrases = []
    for weight in sorted({yours[place] for place in at_fault}, reverse=True):
        places = [place for place in at_fault if yours[place] == weight]
        names = [name_of(place, cell) for place in places if place != cell]
        if cell in places:
            names.append(itself)
        phrase = WEIGHT_IN_WORDS.get(weight, f"includes {{}} {weight} times")
        phrases.append(phrase.format(joined(names)))
    return f"{subject} {', and '.join(phrases)}."
