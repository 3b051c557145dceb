"""`check`: try an answer, and if it is wrong, find the smallest failure and name the mistake."""

import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from lifeteach_tools.checker import reports
from lifeteach_tools.checker.causes import explain_failure
from lifeteach_tools.checker.evidence import Evidence, Unmeasurable, UsedReference
from lifeteach_tools.checker.registry import (
    EXERCISES,
    MISTAKES,
    Examination,
    Exercise,
    entry_for,
    find,
    known_as,
)
from lifeteach_tools.checker.reports import describe_error
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.checker.verdict import Verdict
from lifeteach_tools.prover.proof import MiswrittenCall
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.limits import FATAL, OutOfTime, limited, no_printing
from lifeteach_tools.running.source import own_functions, raised_at

SECONDS_EACH = 1.5  # a call also gets a second for each 1000 cells
SECONDS_IN_ALL = 10

Answer = Callable[..., object]


def check(function: Answer, exercise: str | None = None) -> Verdict:
    """Check an answer. The exercise is the one with the function's name, or the one named."""
    if not callable(function):
        raise MiswrittenCall(
            f"`lt.check` needs the function itself, but was given {brief(function)}. Leave out the "
            "brackets and quotes: write `lt.check(lives)`, and not `lt.check(lives(True, 3))`."
        )
    name = getattr(function, "__name__", "?")
    task = find(name if exercise is None else exercise)
    verdict = verdict_on(function, task)
    if name == task.called and name != task.name:
        verdict.called = name
    if os.environ.get("NBGRADER_EXECUTION"):  # nbgrader gives full marks unless a cell raises
        verdict.require()
    return verdict


def verdict_on(function: Answer, task: Exercise) -> Verdict:
    """Try every case. Then explain the failure, or else make the exercise's last test."""
    if task.decide:
        return _judge_without_cases(function, task, task.decide)
    if complaint := _wrong_signature(function, task):
        return Verdict(task.name, "failed", complaint)

    with limited(SECONDS_EACH, SECONDS_IN_ALL) as limits:
        evidence = Evidence(task, function, limits)
        with no_printing():
            evidence.gather()
            if not evidence.failures:
                return _after_every_case_passed(evidence)
            error = evidence.smallest.error
            if isinstance(error, NotImplementedError) and len(evidence.trials) == 1:
                return _not_attempted(task, error)
            fault = explain_failure(evidence)
        verdict = _with_example(evidence, fault)
    if verdict.mistake or verdict.stopped:
        return verdict
    return _blame_a_helper(function, task, verdict)


def _after_every_case_passed(evidence: Evidence) -> Verdict:
    """Make the exercise's last test, such as of storage, if it has one."""
    task = evidence.exercise
    try:
        fault = task.then(evidence) if task.then else None
    except Unmeasurable as stop:
        mistake = "never-finishes" if isinstance(stop.error, OutOfTime) else None
        lead = "It passes every case, but failed on a further input, made to measure its method."
        fault = Fault(f"{lead} {describe_error(stop.error)}", mistake)
    if fault:
        return replace(_failed(task, fault), hidden=bool(fault.trial and fault.trial.hidden))

    count = len(evidence.trials)
    praise = f"Correct in all {count:,} cases." if count > 1 else "That does it."
    remark = next((trial.remark for trial in evidence.trials if trial.remark), "")
    message = " ".join([praise, *evidence.also, remark]).rstrip()
    return Verdict(task.name, "passed", message, panels=reports.cropped(evidence.trials[0].panels))


def _with_example(evidence: Evidence, fault: Fault) -> Verdict:
    """Return the verdict on a failure, with what the student needs to see it for themselves."""
    trial = fault.trial or evidence.smallest
    verdict = _failed(evidence.exercise, fault, trial.error)
    # The hidden cases come last, so if the first failure is hidden, they all are.
    verdict.hidden = next((each.hidden for each in evidence.trials if each.failed), False)
    verdict.stopped = isinstance(evidence.smallest.error, FATAL)
    if verdict.stopped:
        return verdict
    if trial.args:
        verdict.example = fault.example or reports.example(evidence, trial)
    verdict.printed = evidence.again(trial).outcome.printed.rstrip()
    if fault.stepper_at or not fault.mistake:
        verdict.message += reports.offer_stepper(evidence, trial, fault.stepper_at)
    return verdict


def _blame_a_helper(function: Answer, task: Exercise, verdict: Verdict) -> Verdict:
    """If the answer calls the student's answer to an earlier exercise, the cause may be there."""
    before = takewhile(lambda other: other is not task, EXERCISES.values())
    earlier = [other for other in before if other.is_homework == task.is_homework]
    helpers = own_functions(function)[1:]
    for helper in reversed(helpers):  # the deepest first
        other = known_as(helper.__name__)
        if other is None or other not in earlier:
            continue
        found = verdict_on(helper, other)
        if found.mistake:
            applies = any(m.name == found.mistake and m.applies_to(task.name) for m in MISTAKES)
            lead = f"This calls your `{helper.__name__}`, which fails its own check, as follows."
            return replace(
                found,
                exercise=task.name,
                called=task.called,
                message=f"{lead}\n{found.message}",
                mistake=found.mistake if applies else None,
                hidden=verdict.hidden,
            )
    return verdict


def _judge_without_cases(function: Answer, task: Exercise, decide: Examination) -> Verdict:
    """Judge an answer such as an invariant, which is called only to see that it is written."""
    count = getattr(getattr(function, "__code__", None), "co_argcount", 0)
    with limited(SECONDS_EACH, SECONDS_IN_ALL) as limits:
        evidence = Evidence(task, function, limits)
        outcome = limits.call(function, *[object()] * count, tracer=evidence.watch_calls)
    if isinstance(outcome.error, NotImplementedError):
        return _not_attempted(task, outcome.error)
    if isinstance(outcome.error, UsedReference):
        return _failed(task, Fault(describe_error(outcome.error), "uses-reference"))
    if count == 0:  # then the answer is what it returns
        if outcome.error is not None:
            return _failed(task, Fault(describe_error(outcome.error)), outcome.error)
        evidence.function = outcome.value

    fault = decide(evidence)
    if not fault:
        return Verdict(task.name, "passed", " ".join(evidence.also))
    if outcome.error is None and outcome.value is None:
        fault = replace(fault, mistake="no-return")
    return _failed(task, fault)


def _wrong_signature(function: Answer, task: Exercise) -> str | None:
    """Complain if the answer cannot be called with the exercise's arguments."""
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


def _not_attempted(task: Exercise, error: NotImplementedError) -> Verdict:
    """Point to the stub that raised, which may be that of an earlier exercise."""
    place = raised_at(error)
    name = place.function if place and known_as(place.function) else task.called
    message = (
        f'Replace `raise NotImplementedError` with your answer. Stuck? Run `lt.hint("{name}")`.'
    )
    if known_as(name) is not task:
        message = f"This needs `{name}`, so finish that first. {message}"
    return Verdict(task.name, "not attempted", message)


def _failed(task: Exercise, fault: Fault, error: BaseException | None = None) -> Verdict:
    """Make a verdict that starts with the explanation of the fault's mistake, if it has one."""
    message = fault.text
    if fault.mistake:
        message = f"{entry_for(fault.mistake, task.name).explanation}\n{message}"
    panels = reports.cropped(fault.panels)
    raised = "" if error is None else type(error).__name__
    return Verdict(task.name, "failed", message, fault.mistake, panels, raised=raised)
