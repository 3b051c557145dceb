"""Measuring an answer's rule, and drawing its table beside the right one."""

import ast
from itertools import combinations

import numpy as np

from lifeteach import life
from lifeteach.board import Board, cells_of
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.method import last_variables
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.cases import is_roomy
from lifeteach_tools.course.diagnosis import filling, neighbourhood
from lifeteach_tools.course.diagnosis.measuring import Measurement, board_with
from lifeteach_tools.course.diagnosis.weights import fates
from lifeteach_tools.course.phrases import joined
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.source import definition, own_functions
from lifeteach_tools.running.values import same


def count_makes_no_difference(m: Measurement) -> Fault | None:
    """No result shows how the count was made, so look at what the variables held."""
    assert m.automaton.rule
    trial = m.evidence.clearest(is_roomy)
    if not m.one_cell and (m.holds(m.automaton.rule) or (m.results == m.boards).all()):
        return Fault("No cell's fate ever reaches the result.", "never-writes", trial=trial)
    if m.holds(lambda _, count: count):
        return wrong_rule(m)
    text = "Your result never depends on the neighbours."
    if m.holds(lambda _, count: min(count, 1)):
        return Fault(f"{text} The count does not get past 1.", "stops-counting", trial=trial)
    if m.evidence.exercise.name != "evolve" and not m.results.any() and m.holds(lambda *_: 0):
        return Fault(f"{text} Is the count always 0?", "misses-neighbours", trial=trial)
    return Fault(text, trial=trial)


def wrong_rule(m: Measurement) -> Fault:
    if filling.never_stores_false(m):
        trial = m.evidence.clearest(is_roomy)
        return Fault("No death is ever written.", "stale-cells", trial=trial)
    right, full = m.right(m.middle), m.arguments(~m.boards[0], m.last)
    for code, end in last_variables(m.evidence, *full, also=life).items():
        state = end.get(code.co_varnames[0]) if code.co_argcount else None
        if code.co_name == "lives" and same(state, m.right(m.last).old.sum()):
            text = "You give `lives` the count first, but it takes the cell's state first."
            return Fault(text, "wrong-rule", trial=m.evidence.clearest(is_roomy))
    counts, states = np.arange(right.old.sum() + 1), [[0], [1]]
    yours, should = (fates(t, states, counts) > 0 for t in (m.learn(right), m.right_table))
    fault = rule_tables(should, yours)
    part, cell = neighbourhood.around(m, m.middle, right.old > 0)
    near = cells_of(right.old[part] > 0)
    examples = [[*near[:n], cell] if alive else near[:n] for alive, n in cells_of(yours != should)]
    boards = [board_with(right.old[part].shape, cells) for cells in examples]
    if trial := m.first_failure(boards, [cell] * len(boards)):
        fault.trial, fault.marks = trial, {"focus": [cell]}
    fault.text = f"{fault.text}\n{or_three(m.evidence)}".strip()
    return fault


def state_of_another_cell(m: Measurement) -> Fault | None:
    """See whether the right rule and the right count are put with some other cell's state."""
    for cell in m.cells[:2]:  # the middle, and a cell whose row and column differ
        right = m.right(cell)
        counts, near = m.counts(right), cells_of(right.old > 0)
        for other in m.cells if not m.predicts(right, cell) else ():
            if (fates(m.right_table, m.boards[:, *other], counts) == m.at(cell)).all():
                part, there = neighbourhood.around(m, cell, board_with(m.shape, [*near, other]))
                few = (cells for n in range(5) for cells in combinations(near, n))
                boards = [board_with(m.shape, [*cells, other])[part] for cells in few]
                trial = m.first_failure(boards, [there] * len(boards))
                read = cells_of(board_with(m.shape, [other])[part])
                text = f"For cell {there}, you use the state of cell {read[0]}."
                marks = {"focus": [there], "fault": read} if trial else {}
                return Fault(text, "wrong-cell", trial=trial, marks=marks)
    return None


def fate_of_another_cell(m: Measurement) -> Fault | None:
    """See whether a fate is worked out rightly, and then put in the wrong place."""
    for other in m.cells[1:]:
        fate = fates(m.right_table, m.boards[:, *other], m.counts(m.right(other)))
        if (fate == m.at(m.middle)).all():
            boards = sorted(m.boards, key=np.count_nonzero)
            text = f"Cell {m.middle} gets the fate of cell {other}."
            if trial := m.first_failure(boards, [m.middle] * len(boards)):
                marks = {"focus": [m.middle], "fault": [other]}
                return Fault(text, "wrong-cell", trial=trial, marks=marks)
    return None


def rule_tables(right: Board, yours: Board) -> Fault:
    """Draw two rules side by side: a row for each state of a cell, and a column for each count."""
    parts = []
    for alive, fate in enumerate(["A dead cell is born", "A live cell survives"]):
        if (right[alive] != yours[alive]).any():
            got, wanted = (
                joined(np.flatnonzero(table[alive]).tolist() or ["no count"], "or")
                for table in (yours, right)
            )
            parts.append(f"{fate} on {wanted}, but by your rule on {got}.")
    right, yours, names = right[::-1], yours[::-1], ("live", "dead")  # as the lessons draw it
    panels = [
        Panel("The rule", right, note="What a cell becomes, for each count.", row_names=names),
        Panel("Your rule", yours, {"wrong": cells_of(right != yours)}, row_names=names),
    ]
    return Fault(" ".join(parts), "wrong-rule", panels)


def or_three(evidence: Evidence) -> str:
    """Point out a test such as `n == 2 or 3`."""
    trees = filter(None, map(definition, own_functions(evidence.function)))
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.BoolOp(ast.Or(), [*_, ast.Compare() as test, ast.Constant(2 | 3 as number)]):
                left = ast.unparse(test)
                return (
                    f"`{left} or {number}` means `({left}) or {number}`, which is never false. "
                    "Each side needs its own test."
                )
    return ""
