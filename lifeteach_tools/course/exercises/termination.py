"""Judging 8G, whose answer is a measure: a number that shows that a loop stops."""

import inspect
from collections.abc import Callable

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.invariants import judge_proof
from lifeteach_tools.checker.reports import describe_error
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.exercises.loops import ends_are_tied
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.source import parameters
from lifeteach_tools.running.values import built_in

LONGEST = 128  # the longest list on which a wrong measure is tried


def reverse(values: list[int]) -> None:
    """The lesson's loop, with its test moved inside.

    To show that a loop stops, the prover needs a measure only on the turns that are followed by
    another. The lesson asks for one on every turn, and here the last real turn is followed by one
    more, which only leaves.
    """
    low = 0
    high = len(values) - 1
    while True:
        if low >= high:
            break
        values[low], values[high] = values[high], values[low]
        low += 1
        high -= 1


def require_a_measure(evidence: Evidence) -> Fault | None:
    """Pass any measure with which the prover shows that `reverse` stops."""
    evidence.also.append("It is never negative when a turn begins, and falls on every turn.")
    fault = judge_proof(
        reverse, ends_are_tied, ensures=[], example=([3, 1, 4],), decreases=evidence.function
    )
    if not fault:
        return None
    # The prover speaks of a call that the student did not write, so prefer our own words.
    if inspect.isfunction(evidence.submitted) and (in_a_run := bad_turn(evidence.submitted)):
        return in_a_run
    if fault.mistake == "too-weak":
        return Fault(
            "The check knows only where `low` and `high` are, and from that it cannot show that "
            "your measure always falls and is never negative. Build it from `low`, `high` and "
            "`len(values)`."
        )
    return Fault(f"The check gives your measure to the prover, as `decreases`.\n{fault.text}")


def measure_after(measure: Callable[..., object], length: int, turns: int) -> object:
    """Call a measure on the variables that `reverse` has after some turns, on a list of zeros."""
    variables = {
        "values": [0] * length,
        "old_values": [0] * length,
        "low": turns,
        "high": length - 1 - turns,
        "turn": turns,
    }
    return measure(*[variables[name] for name in parameters(measure)])


def bad_turn(measure: Callable[..., object]) -> Fault | None:
    """Find a real turn of `reverse` on which a measure is not what it should be."""
    turns = [(length, low) for length in range(2, LONGEST + 1) for low in range(length // 2)]
    with limited(2, 2) as limits:
        for length, low in turns:
            before = limits.call(measure_after, measure, length, low)
            after = limits.call(measure_after, measure, length, low + 1)
            turn = (
                f"On a list of {length} entries, a turn begins with `low` = {low} and `high` = "
                f"{length - 1 - low}."
            )
            if error := before.error or after.error:
                if isinstance(error, KeyError):  # an unknown name, which the prover explains
                    return None
                return Fault(f"{turn} Your measure fails on that turn. {describe_error(error)}")

            first = built_in(before.value)
            second = built_in(after.value)
            seen = f"{turn} Your measure is {brief(first)} before it, and {brief(second)} after it."
            if type(first) is not int or type(second) is not int:
                mistake = "no-return" if first is None else None
                return Fault(f"{seen} It has to be a whole number.", mistake)
            if second >= first:
                return Fault(
                    f"{seen} It has to get smaller on every turn, so count the entries that are "
                    "still to be swapped."
                )
            if first < 0:
                return Fault(seen, "negative-measure")
    return None
