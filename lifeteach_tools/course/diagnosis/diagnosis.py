"""From a wrong answer to its cause, for any exercise that counts neighbours or applies a rule."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lifeteach.board import Board, cells_of
from lifeteach_tools.checker.evidence import Evidence, result_of
from lifeteach_tools.checker.method import is_written_with
from lifeteach_tools.checker.registry import DIAGNOSES, declare_mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.cases import is_roomy, soup
from lifeteach_tools.course.diagnosis import filling, neighbourhood, rules
from lifeteach_tools.course.diagnosis.measuring import Automaton, Measurement, NoResults
from lifeteach_tools.course.diagnosis.mistakes import EXPLANATIONS
from lifeteach_tools.running.values import same


def measure_as(exercises: str, automaton: Automaton) -> None:
    """Have wrong answers to these exercises measured against the automaton, and named."""
    DIAGNOSES.update(dict.fromkeys(exercises.split(), partial(diagnose, automaton=automaton)))
    for section, texts in EXPLANATIONS.items():
        for name, text in texts.items():
            declare_mistake(name, exercises, section, text)


def diagnose(evidence: Evidence, automaton: Automaton) -> Fault | None:
    """Try first the causes that would spoil a measurement."""
    if all(trial.gave(trial.expected) for trial in evidence.failures):
        return None  # only the type is wrong
    for test in (filling.nothing_written, bool_addition, swapped, past_the_end):
        if fault := test(evidence):
            return fault
    try:
        fault = filling.marker_values(evidence) or measured(m := Measurement(evidence, automaton))
        if not fault and automaton.rule and not m.usual:  # far from right takes more boards
            fault = measured(Measurement(evidence, automaton, many=840))
            fault = fault or two_faults(evidence, automaton)
    except NoResults:
        fault = None
    if text := tests_with_is(evidence):
        fault = fault if fault and fault.mistake else Fault("", "misses-neighbours")
        fault.text = f"{fault.text}\n{text}".strip()
    return fault


def measured(m: Measurement) -> Fault | None:
    slices = is_written_with(m.evidence.function, "SLICE")
    if finding := neighbourhood.count_carried_on(m) or neighbourhood.turned_over(m):
        return neighbourhood.illustrated(m, finding)
    if fault := neighbourhood.wrong_test_of_life(m) or filling.cells_left_out(m, slices):
        return fault
    if finding := neighbourhood.window_fault(m, slices):
        if finding.name == "mixed-generations":
            return filling.new_values_counted(m, finding.window, finding.cell)
        return row_above_missed(m, finding) or neighbourhood.illustrated(m, finding)
    if not m.automaton.rule:
        return neighbourhood.stops_counting(m)
    if m.idle.all():
        return rules.count_makes_no_difference(m)
    if m.usual and (m.table != m.right_table).any():
        return rules.wrong_rule(m)
    return rules.state_of_another_cell(m) or rules.fate_of_another_cell(m)


def two_faults(evidence: Evidence, automaton: Automaton) -> Fault | None:
    """No window fits. Look for a cause that shows by itself, whatever else is wrong."""

    def with_integers(board: Board, *cell: int) -> Any:
        return automaton.arguments(as_integers(board), *cell)

    if evidence.exercise.writes == "board":
        trace = evidence.trace(soup(4, 14, 0.5))
        reads = Counter(read.cell for read in trace.stale) if trace else Counter()
        if max(reads.values(), default=0) > 2:  # so it is not only being saved, or printed
            trial = evidence.clearest(lambda t: (run := evidence.trace(*t.args)) and run.stale)
            return filling.first_stale_read(evidence, trial or evidence.smallest)
    if Measurement(evidence, replace(automaton, arguments=with_integers)).usual:
        return Fault("", "bool-addition", trial=evidence.clearest(is_roomy))
    return None


def row_above_missed(m: Measurement, finding: neighbourhood.Finding) -> Fault | None:
    """In place, the row above has to be saved, so its loss is no fault of the window's."""
    above = [cell for cell in cells_of(m.right(m.middle).old > 0) if cell[0] < m.middle[0]]
    if m.evidence.exercise.writes != "board" or finding.at_fault != above:
        return None
    if finding.window.old[m.middle[0] - 1].any():
        return None
    text = "The row above is never counted. Does anything get saved, and is it still there later?"
    return replace(neighbourhood.illustrated(m, finding), text=text, mistake="misses-neighbours")


def right_with(evidence: Evidence, convert: Callable[[Any], Any]) -> bool:
    """Say whether the failures go away when NumPy's booleans are replaced by something else."""
    for trial in evidence.failures[:: len(evidence.failures) // 60 + 1]:
        is_boolean = [np.asarray(a).dtype == bool and not isinstance(a, bool) for a in trial.args]
        args = tuple(convert(a) if b else a for a, b in zip(trial.args, is_boolean, strict=True))
        if trial.error is not None or not any(is_boolean):
            return False
        outcome = evidence.limits.call(evidence.function, *args)
        got = result_of(evidence.exercise, args, outcome.value)
        if outcome.error is not None or not same(got, trial.expected):
            return False
    return True


def tests_with_is(evidence: Evidence) -> str:
    def as_pythons(value: Any) -> Any:
        return value.astype(object) if value.ndim else bool(value)

    if not is_written_with(evidence.function, "IS_OP") or not right_with(evidence, as_pythons):
        return ""
    return (
        "The cause is a test such as `is True`. It asks for Python's own True, and a cell of a "
        "NumPy board is never that. Write `if alive:`, or use `==`."
    )


def as_integers(board: Board) -> Any:
    """Return the board as 0 and 1, which add up as numbers do. It still stores only 0 and 1."""
    cells = board.astype(int)

    class Integers(np.ndarray):
        def __setitem__(self, key: Any, value: Any) -> None:
            super().__setitem__(key, value)
            np.not_equal(cells, 0, out=cells, casting="unsafe")

    return cells.view(Integers)


def bool_addition(evidence: Evidence) -> Fault | None:
    if evidence.raised(TypeError, "numpy boolean"):
        return Fault("", "bool-addition")
    if right_with(evidence, as_integers):
        return Fault("", "bool-addition", trial=evidence.clearest(is_roomy))
    return None


def swapped(evidence: Evidence) -> Fault | None:
    """Rows and columns are mixed up if only oblongs go wrong, or the result is turned over."""
    if np.ndim(evidence.smallest.args[0]) != 2:
        return None
    square = [t for t in evidence.trials if len(t.args[0]) == len(t.args[0][0])]
    oblong = [t for t in evidence.failures if 3 <= min(t.args[0].shape) < max(t.args[0].shape)]
    if any(t.error is not None for t in square) or not any(t.args[0].size < 50 for t in oblong):
        return None
    if any(isinstance(t.error, IndexError) for t in oblong) or not any(t.failed for t in square):
        fits = any(max(t.args[0].shape) <= 4 for t in evidence.failures)  # and not just when long
    else:
        fits = all(t.gave(np.transpose(t.expected)) for t in square)

    def shows(trial: Trial) -> bool:
        return bool(2 <= min(trial.args[0].shape) < max(trial.args[0].shape))

    return Fault("", "rows-columns-swapped", trial=evidence.clearest(shows)) if fits else None


def past_the_end(evidence: Evidence) -> Fault | None:
    if not evidence.raised(IndexError, "out of bounds", "out of range", "off the board"):
        return None
    trial = evidence.clearest(lambda t: is_roomy(t) and isinstance(t.error, IndexError))
    return Fault("", "out-of-bounds", trial=trial)
