"""`check`: try an answer, and if it is wrong, find the smallest failure and name the mistake."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from lifeteach_tools.checker import verdict
from lifeteach_tools.checker.evidence import Evidence, Unmeasurable, UsedReference, text_of
from lifeteach_tools.checker.method import caret_for_power
from lifeteach_tools.checker.registry import (
    DIAGNOSES,
    EXERCISES,
    MISTAKES,
    UNNAMED,
    Exercise,
    Mistake,
    Test,
    entry_for,
    find,
    known_as,
)
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.checker.verdict import Verdict
from lifeteach_tools.running.limits import FATAL, AskedForInput, OutOfTime, limited, no_printing
from lifeteach_tools.running.source import own_functions, raised_at, students_line
from lifeteach_tools.running.values import brief

SECONDS_EACH, SECONDS_IN_ALL = 1.5, 10  # a call also gets a second for each 1000 cells


def check(function: Callable[..., Any], exercise: str | None = None) -> Verdict:
    """Check an answer. The exercise is the one with the function's name, or the one named."""
    if not callable(function):
        raise TypeError(
            f"check needs the function itself, but was given {brief(function)}. "
            "Leave out the brackets and quotes: lt.check(step), not lt.check(step())."
        )
    task = find(getattr(function, "__name__", "?") if exercise is None else exercise)
    result = judge(function, task)
    if getattr(function, "__name__", None) == task.called != task.name:
        result.called = task.called
    if os.environ.get("NBGRADER_EXECUTION"):  # nbgrader gives full marks unless a cell raises
        result.require()
    return result


def judge(function: Callable[..., Any], task: Exercise) -> Verdict:
    if task.decide:
        return decided(function, task, task.decide)
    if complaint := wrong_signature(function, task):
        return Verdict(task.name, "failed", complaint)

    with limited(SECONDS_EACH, SECONDS_IN_ALL) as limits:
        evidence = Evidence(task, function, limits)
        with no_printing():
            evidence.gather()
            if not evidence.failures:
                fault = last_test(task.then, evidence) if task.then else None
                return failed(task, fault) if fault else passed(evidence)
            trial = evidence.smallest
            if isinstance(trial.error, NotImplementedError) and len(evidence.trials) == 1:
                return not_attempted(task, trial.error)
            result = failed(task, fault := diagnose(evidence))
        result.stopped = isinstance(trial.error, FATAL)
        if not result.stopped:
            trial = fault.trial or trial
            if trial.args:
                result.example = fault.example or verdict.example(evidence, trial)
            result.printed = evidence.again(trial).outcome.printed.rstrip()
            if not result.mistake and "lt.stepper(" not in result.message:
                result.message += verdict.offer_stepper(evidence, trial)
    return result if result.mistake or result.stopped else blame_helper(function, task, result)


def blame_helper(function: Callable[..., Any], task: Exercise, result: Verdict) -> Verdict:
    """If the answer calls the student's answer to an earlier exercise, the cause may be there."""
    before = takewhile(lambda other: other is not task, EXERCISES.values())
    earlier = [other for other in before if (other.lesson is None) == (task.lesson is None)]
    for helper in own_functions(function)[:0:-1]:
        other = known_as(helper.__name__)
        if other in earlier and other and (found := judge(helper, other)).mistake:
            known = any(m.name == found.mistake and m.applies_to(task.name) for m in MISTAKES)
            first = f"This calls your `{helper.__name__}`, which fails its own check, as follows."
            message, name = f"{first}\n{found.message}", found.mistake if known else None
            return replace(
                found, exercise=task.name, called=task.called, message=message, mistake=name
            )
    return result


def decided(function: Callable[..., Any], task: Exercise, decide: Test) -> Verdict:
    """Judge an answer that is not tried on cases."""
    with limited(SECONDS_EACH, SECONDS_IN_ALL) as limits:
        evidence = Evidence(task, function, limits)
        count = getattr(getattr(function, "__code__", None), "co_argcount", 0)
        outcome = limits.call(function, *[object()] * count, tracer=evidence.watch_calls)
    if isinstance(outcome.error, NotImplementedError):
        return not_attempted(task, outcome.error)
    if isinstance(outcome.error, UsedReference):
        return failed(task, Fault(describe_error(outcome.error), "uses-reference"))
    if count == 0:  # then the answer is what it returns
        if outcome.error is not None:
            return failed(task, Fault(describe_error(outcome.error)))
        evidence.function = outcome.value
    fault = decide(evidence)
    if fault and outcome.error is None and outcome.value is None:
        fault = replace(fault, mistake="no-return")
    return failed(task, fault) if fault else Verdict(task.name, "passed", " ".join(evidence.also))


def passed(evidence: Evidence) -> Verdict:
    count = len(evidence.trials)
    praise = f"Right in all {count:,} cases." if count > 1 else "That does it."
    remark = next((trial.remark for trial in evidence.trials if trial.remark), "")
    message = " ".join([praise, *evidence.also, remark]).rstrip()
    panels = verdict.cropped(evidence.trials[0].panels)
    return Verdict(evidence.exercise.name, "passed", message, panels=panels)


def not_attempted(task: Exercise, error: NotImplementedError) -> Verdict:
    place = raised_at(error)
    name = place.function if place and known_as(place.function) else task.called
    first = f"This needs `{name}`, so finish that first. " if known_as(name) is not task else ""
    advice = (
        f'Replace `raise NotImplementedError` with your answer. Stuck? Run `lt.hint("{name}")`.'
    )
    return Verdict(task.name, "not attempted", first + advice)


def last_test(test: Callable[[Evidence], Fault | None], evidence: Evidence) -> Fault | None:
    try:
        return test(evidence)
    except Unmeasurable as stop:
        name = "never-finishes" if isinstance(stop.args[0], OutOfTime) else None
        return Fault(f"Its storage could not be measured. {describe_error(stop.args[0])}", name)


def wrong_signature(function: Callable[..., Any], task: Exercise) -> str | None:
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):  # it would evaluate annotations, which may name anything
        from annotationlib import Format

        options["annotation_format"] = Format.STRING
    try:
        signature = inspect.signature(function, follow_wrapped=False, **options)
    except Exception:  # some built-in functions have none
        return None
    try:
        signature.bind(*task.parameters)
    except TypeError:
        return (
            f"This exercise is called as `{task.called}({', '.join(task.parameters)})`, but your "
            f"function takes `({', '.join(signature.parameters)})`. Change its `def` line to match."
        )
    return None


def failed(task: Exercise, fault: Fault) -> Verdict:
    explanation = [entry_for(fault.mistake, task.name).explanation] if fault.mistake else []
    message = "\n".join([*explanation, fault.text])
    return Verdict(task.name, "failed", message, fault.mistake, verdict.cropped(fault.panels))


def diagnose(evidence: Evidence) -> Fault:
    """Find the cause if it can be found, and describe the failure that shows it best."""
    task, cause = evidence.exercise, find_cause(evidence)
    trial = cause.trial or evidence.smallest
    crashed, panels = trial.error is not None, []
    if task.draw and not crashed:
        panels = task.draw(evidence)
    elif not isinstance(trial.error, UsedReference):
        # Where many results are right, the reference's is not "expected", and gives the game away.
        drawn = replace(trial, expected=None) if task.judge else trial
        panels = trial.panels or task.domain.panels(drawn)
    for panel in panels[:1]:
        panel.marks |= cause.marks

    if trial.error is None:
        lines = [verdict.account(evidence, trial)]
    else:
        lines = [describe_error(trial.error)]
        if trial.args and not panels and not isinstance(trial.error, UsedReference):
            lines.append(f"That was {verdict.continued(task.domain.given(trial))}.")
    text = "\n".join(filter(None, [*lines, cause.text, caret_for_power(evidence.function)]))
    return replace(cause, text=text, panels=panels + cause.panels)


def find_cause(evidence: Evidence) -> Fault:
    """Try the known mistakes, then the exercise's own diagnosis, then the sentences of help."""
    name = evidence.exercise.name
    if isinstance(evidence.smallest.error, FATAL):  # the other tests may run it again
        safe = [mistake for mistake in MISTAKES + UNNAMED if not mistake.calls_again]
        return first_fit(safe, evidence) or Fault("")
    if cause := first_fit(MISTAKES, evidence):
        return cause
    measured: Fault | None = DIAGNOSES[name](evidence) if name in DIAGNOSES else None
    if measured and measured.mistake:
        return measured
    return first_fit(UNNAMED, evidence) or measured or Fault("")


def first_fit(mistakes: list[Mistake], evidence: Evidence) -> Fault | None:
    for mistake in mistakes:
        if mistake.fits and mistake.applies_to(evidence.exercise.name):
            if found := mistake.fits(evidence):
                cause = (
                    found if type(found) is Fault else Fault(found if type(found) is str else "")
                )
                if mistake.shows and not cause.trial:
                    cause.trial = evidence.clearest(mistake.shows)
                if mistake.name:
                    return replace(cause, mistake=mistake.name)
                return replace(cause, text=f"{mistake.explanation}\n{cause.text}".strip())
    return None


def describe_error(error: BaseException) -> str:
    """Say what stopped the function, and on which of the student's own lines."""
    if isinstance(error, OutOfTime):
        return "It was stopped while it was still running."  # on which line is a matter of chance
    if isinstance(error, UsedReference):
        what = f"It calls lifeteach's `{error}`"
    elif isinstance(error, AskedForInput):
        what = "It waits for the keyboard, but should use only its parameters"
    elif isinstance(error, SystemExit):
        what = "It tries to exit Python, but should `return`"
    elif isinstance(error, RecursionError):
        what = "It keeps calling itself, until Python raises RecursionError"
    else:
        what = f"It raised {type(error).__name__}: {text_of(error)[:300]}".rstrip(": .")
    frames = list(traceback.walk_tb(error.__traceback__))
    inner, outer = raised_at(error), students_line(frames)
    lines = [f"{what}.", f"At {inner}"] if inner else [f"{what}."]
    return "\n".join(lines if outer == inner else [*lines, f"Called from {outer}"])
