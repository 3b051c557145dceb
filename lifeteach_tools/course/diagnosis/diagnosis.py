"""From a wrong answer to its cause, for any exercise that counts neighbours or applies a rule.

This file holds the order in which causes are tried, and the first that is found is the one named.
Read `diagnose`, and then `from_measurement`.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from lifeteach.board import Board
from lifeteach.guards import OffTheBoard
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.method import is_written_with
from lifeteach_tools.checker.registry import DIAGNOSES, declare_mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.cases import is_roomy
from lifeteach_tools.course.diagnosis import (
    booleans,
    counting,
    filling,
    overwriting,
    rules,
    windows,
)
from lifeteach_tools.course.diagnosis.automaton import Automaton
from lifeteach_tools.course.diagnosis.illustrating import illustrate
from lifeteach_tools.course.diagnosis.measuring import Measurement, NoResults
from lifeteach_tools.course.diagnosis.mistakes import EXPLANATIONS
from lifeteach_tools.running.values import Arguments


def measure_as(exercises: str, automaton: Automaton) -> None:
    """Have wrong answers to these exercises measured against the automaton, and named."""
    DIAGNOSES.update(dict.fromkeys(exercises.split(), partial(diagnose, automaton=automaton)))
    for section, explanations in EXPLANATIONS.items():
        for mistake, explanation in explanations.items():
            declare_mistake(mistake, exercises, section, explanation)


def diagnose(evidence: Evidence, automaton: Automaton) -> Fault | None:
    """Return the cause of an answer's failures, if it can be found."""
    if all(trial.gave(trial.expected) for trial in evidence.failures):
        return None  # only the type of the result is wrong

    # These causes would spoil a measurement, so they come first.
    fault = (
        filling.nothing_written(evidence)
        or booleans.bool_addition(evidence)
        or height_for_width(evidence)
        or past_the_end(evidence)
        or booleans.marker_values(evidence)
        or overwriting.refused_shallow_copy(evidence)
    )
    if not fault:
        with suppress(NoResults):
            fault = measure(evidence, automaton)
        if remark := booleans.is_true_test(evidence):
            if not (fault and fault.mistake):
                fault = Fault(mistake="misses-neighbours")
            fault.text += remark
    if not fault:
        return None

    if not fault.trial:  # the cause has no example of its own, so its marks have no board
        fault.trial = evidence.clearest(is_roomy)
        fault.marks = {}
    fault.text = fault.text.strip()
    return fault


def measure(evidence: Evidence, automaton: Automaton) -> Fault | None:
    """Measure on a few hundred boards, and on more if no window fits those."""
    measured = Measurement(evidence, automaton)
    fault = from_measurement(measured)
    if fault or measured.middle_window or not automaton.rule:
        return fault
    # A window that is far from the correct one takes more boards to fit.
    measured = Measurement(evidence, automaton, random_boards=840)
    return from_measurement(measured) or one_of_two_faults(measured)


def from_measurement(measured: Measurement) -> Fault | None:
    """Look at how the count is made, then at which cells get one, and last at the rule."""
    uses_slices = is_written_with(measured.evidence.function, "SLICE")
    if finding := windows.count_carried_on(measured) or windows.count_transposed(measured):
        return illustrate(measured, finding)
    if fault := counting.wrong_test_of_a_neighbour(measured):
        return fault
    if fault := filling.cells_left_out(measured, uses_slices):
        return fault
    if finding := windows.window_fault(measured, uses_slices):
        if finding.mistake == "mixed-generations":
            return overwriting.new_values_counted(measured, finding)
        fault = illustrate(measured, finding)
        if misses_the_saved_row(measured, finding):
            fault.mistake = "misses-neighbours"
            fault.text = "The row above is never counted. Do you save it, and is it there later?"
        return fault
    if not measured.automaton.rule:
        return counting.stops_counting(measured)
    if measured.idle.all():
        return rules.count_makes_no_difference(measured)
    if (measured.table != measured.correct_table).any():
        return rules.wrong_rule(measured)
    return rules.wrong_cell(measured)


def misses_the_saved_row(measured: Measurement, finding: windows.Finding) -> bool:
    """Say whether an in-place step loses just the row above, which it had to save."""
    row = measured.middle[0]
    above = measured.correct(measured.middle) > 0
    above[row:] = False
    is_missed = np.array_equal(finding.at_fault, above) and not finding.window.old[row - 1].any()
    return measured.in_place and is_missed


def one_of_two_faults(measured: Measurement) -> Fault | None:
    """No window fits. Look for a cause that shows by itself, whatever else is wrong."""
    evidence = measured.evidence

    def has_stale_read(trial: Trial) -> object:
        trace = evidence.trace(*trial.args)
        return trace and trace.stale

    def with_integers(board: Board, *cell: int) -> Arguments:
        return measured.automaton.arguments(booleans.as_integers(board), *cell)

    # Up to two reads may be only for saving the cell and printing it.
    if measured.in_place and overwriting.most_stale_reads(evidence) > 2:
        return overwriting.first_stale_read(evidence, evidence.clearest(has_stale_read))
    if Measurement(evidence, replace(measured.automaton, arguments=with_integers)).middle_window:
        return Fault(mistake="bool-addition")
    return None


def height_for_width(evidence: Evidence) -> Fault | None:
    """Rows and columns are mixed up if only oblong boards go wrong, or results are transposed."""
    if np.ndim(evidence.smallest.args[0]) != 2:
        return None

    def is_oblong(trial: Trial, shortest_side: int = 0) -> bool:
        short, long = sorted(trial.args[0].shape)
        return bool(shortest_side <= short < long)

    square = [trial for trial in evidence.trials if not is_oblong(trial)]
    oblong = [trial for trial in evidence.failures if is_oblong(trial, 3)]
    if any(trial.error for trial in square) or all(trial.args[0].size >= 50 for trial in oblong):
        return None
    runs_off_an_oblong = any(isinstance(trial.error, IndexError) for trial in oblong)
    if runs_off_an_oblong or not any(trial.failed for trial in square):
        # If only long boards fail, the answer has assumed a size, which is another mistake.
        fits = any(max(trial.args[0].shape) <= 4 for trial in evidence.failures)
    else:
        fits = all(trial.gave(np.transpose(trial.expected)) for trial in square)
    if not fits:
        return None
    return Fault(mistake="rows-columns-swapped", trial=evidence.clearest(lambda t: is_oblong(t, 2)))


def past_the_end(evidence: Evidence) -> Fault | None:
    """Find an index that is too large, and show it on a board with room to see why."""
    # NumPy and Python raise IndexError for a float as an index too, so their words must decide.
    if evidence.raised(IndexError, "out of bounds", "out of range") or evidence.raised(OffTheBoard):
        trial = evidence.clearest(lambda t: is_roomy(t) and isinstance(t.error, IndexError))
        return Fault(mistake="out-of-bounds", trial=trial or evidence.smallest)
    return None
