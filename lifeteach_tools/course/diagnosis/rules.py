"""Answers whose count is correct, but whose rule is wrong or is applied to the wrong cell."""

import ast

import numpy as np

from lifeteach import life
from lifeteach.board import Board, cells_of
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.method import last_variables, syntax_of
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.diagnosis.automaton import board_with
from lifeteach_tools.course.diagnosis.booleans import values_stored
from lifeteach_tools.course.diagnosis.illustrating import part_around
from lifeteach_tools.course.diagnosis.measuring import Measurement, Window
from lifeteach_tools.course.diagnosis.weights import fates
from lifeteach_tools.course.phrases import joined
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.compare import same


def count_makes_no_difference(measured: Measurement) -> Fault:
    """No result shows how the count was made, so look at what the answer's variables held."""
    counts = measured.last_counts
    if not measured.one_cell_a_call:
        correct = fates(measured.correct_table, measured.last_states, counts)
        if measured.has_variable(correct) or (measured.results == measured.boards).all():
            return Fault("No cell's fate ever reaches the result.", "never-writes")
    if measured.has_variable(counts):
        return wrong_rule(measured)
    text = "Your result never depends on the neighbours."
    if measured.has_variable(np.minimum(counts, 1)):
        return Fault(f"{text} The count does not get past 1.", "stops-counting")
    # In `evolve`, the counter of a loop of one turn is always 0, and that is no fault.
    is_evolve = measured.evidence.exercise.name == "evolve"
    if not is_evolve and not measured.results.any() and measured.has_variable(0 * counts):
        return Fault(f"{text} Is the count always 0?", "misses-neighbours")
    return Fault(text)


def wrong_rule(measured: Measurement) -> Fault:
    """Show the answer's own rule, unless something else is what makes that rule look wrong."""
    if never_writes_a_death(measured):
        return Fault("No death is ever written.", "stale-cells")
    if gives_the_count_first(measured):
        text = "You give `lives` the count first, but it takes the cell's state first."
        return Fault(text, "wrong-rule")

    weights = measured.correct(measured.middle)
    states = [[0], [1]]
    counts = range(weights.sum() + 1)
    correct = fates(measured.correct_table, states, counts) > 0
    yours = fates(measured.learn_rule(Window(weights)), states, counts) > 0
    fault = rule_tables(measured.evidence, correct, yours)

    part, cell = part_around(measured.middle, weights > 0)
    neighbours = cells_of(weights[part] > 0)
    boards = (
        board_with(weights[part].shape, neighbours[:count] + [cell] * alive)
        for alive, count in cells_of(yours != correct)
    )
    fault.trial = measured.first_failure(boards, cell)
    fault.marks = {"focus": [cell]}
    return fault


def never_writes_a_death(measured: Measurement) -> bool:
    """Say whether an in-place step stores its births in the board, but never stores False."""
    deaths = measured.results < measured.boards
    if not measured.in_place or deaths.any():
        return False
    return False not in values_stored(measured.evidence, measured.boards[-2], only_in_first=True)


def gives_the_count_first(measured: Measurement) -> bool:
    """Say whether the answer calls `lives(count, alive)`, as seen on a board that is all alive."""
    all_alive = measured.arguments(~measured.boards[0], measured.last)
    count = measured.correct(measured.last).sum()
    return any(
        code.co_name == "lives" and code.co_argcount and same(ends.get(code.co_varnames[0]), count)
        for code, ends in last_variables(measured.evidence, *all_alive, also=life).items()
    )


def wrong_cell(measured: Measurement) -> Fault | None:
    """Find a correct count that is used with another cell's state, or for another cell's fate."""
    for cell in measured.cells[:2]:  # the middle, and a cell whose row and column differ
        own = Window(measured.correct(cell))
        if measured.predicts(own, cell):
            continue
        for other in measured.cells:
            if measured.predicts(own, cell, state_of=other):
                text = f"For cell {cell}, you use the state of cell {other}."
            elif measured.predicts(Window(measured.correct(other)), cell, state_of=other):
                text = f"Cell {cell} gets the fate of cell {other}."
            else:
                continue
            trial = measured.first_failure(measured.boards, cell)
            return Fault(text, "wrong-cell", trial=trial, marks={"focus": [cell], "fault": [other]})
    return None


def rule_tables(evidence: Evidence, correct: Board, yours: Board) -> Fault:
    """Describe and draw two rules. Each has a row for a dead cell and a row for a live one."""

    def when(row: Board) -> str:
        counts = np.flatnonzero(row).tolist()
        return f"when its count is {joined(counts, 'or')}" if counts else "for no count at all"

    outcomes = ["A dead cell should be born", "A live cell should survive"]
    sentences = [
        f"{outcome} {when(should)}, but by your rule that happens {when(does)}."
        for outcome, should, does in zip(outcomes, correct, yours, strict=True)
        if (should != does).any()
    ]
    # The lessons draw the live row on top.
    correct = correct[::-1]
    yours = yours[::-1]
    names = "live", "dead"
    panels = [
        Panel("The rule", correct, note="What a cell becomes, for each count.", row_names=names),
        Panel("Your rule", yours, {"wrong": cells_of(correct != yours)}, row_names=names),
    ]
    return Fault(" ".join(sentences) + bare_number_after_or(evidence), "wrong-rule", panels)


def bare_number_after_or(evidence: Evidence) -> str:
    """Point out a test such as `n == 2 or 3`, on a line of its own."""
    for node in syntax_of(evidence.function):
        match node:
            case ast.BoolOp(ast.Or(), [*_, ast.Compare() as test, ast.Constant(2 | 3 as number)]):
                left = ast.unparse(test)
                return (
                    f"\n`{left} or {number}` means `({left}) or {number}`, which is never false. "
                    "Each side of `or` needs a test of its own."
                )
    return ""
