"""Finding why an answer fails: which known mistake fits, and which failure shows it best."""

from dataclasses import replace

from lifeteach_tools.checker import reports
from lifeteach_tools.checker.evidence import Evidence, UsedReference
from lifeteach_tools.checker.method import caret_for_power
from lifeteach_tools.checker.registry import DIAGNOSES, MISTAKES, UNNAMED, Mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.limits import FATAL


def explain_failure(evidence: Evidence) -> Fault:
    """Find the cause if it can be found, and describe the failure that shows it best."""
    cause = find_cause(evidence)
    trial = cause.trial or evidence.smallest
    panels = _pictures_of(evidence, trial)
    if panels:
        panels[0].marks |= cause.marks

    if trial.error is None:
        lines = [reports.account(evidence, trial)]
    else:
        lines = [reports.describe_error(trial.error)]
        if trial.args and not panels and not isinstance(trial.error, UsedReference):
            lines.append(f"That was {reports.continued(evidence.exercise.domain.given(trial))}.")
    lines += [cause.text, caret_for_power(evidence.function)]
    return replace(cause, text="\n".join(filter(None, lines)), panels=panels + cause.panels)


def find_cause(evidence: Evidence) -> Fault:
    """Try the named mistakes, then the exercise's own diagnosis, then the unnamed tips."""
    if isinstance(evidence.smallest.error, FATAL):  # so it must not be run again
        safe = [mistake for mistake in MISTAKES + UNNAMED if not mistake.calls_again]
        return _first_that_fits(safe, evidence) or Fault()
    if cause := _first_that_fits(MISTAKES, evidence):
        return cause
    measure = DIAGNOSES.get(evidence.exercise.name)
    measured = measure(evidence) if measure else None
    if measured and measured.mistake:
        return measured
    return _first_that_fits(UNNAMED, evidence) or measured or Fault()


def _first_that_fits(mistakes: list[Mistake], evidence: Evidence) -> Fault | None:
    """Try each mistake's test. It may return a Fault, a sentence to add, or just True."""
    for mistake in mistakes:
        if not mistake.fits or not mistake.applies_to(evidence.exercise.name):
            continue
        found = mistake.fits(evidence)
        if not found:
            continue
        if not isinstance(found, Fault):
            found = Fault(found if isinstance(found, str) else "")
        if mistake.shows and not found.trial:
            found.trial = evidence.clearest(mistake.shows)
        if mistake.name:
            return replace(found, mistake=mistake.name)
        return replace(found, text=f"{mistake.explanation}\n{found.text}".strip())
    return None


def _pictures_of(evidence: Evidence, trial: Trial) -> list[Panel]:
    """Draw a failed call: in the exercise's own way, or as its judge did, or as its domain does."""
    exercise = evidence.exercise
    if exercise.draw and trial.error is None:
        return exercise.draw(evidence)
    if isinstance(trial.error, UsedReference):
        return []
    if exercise.judge:  # many results are correct, and showing ours would give one away
        trial = replace(trial, expected=None)
    return trial.panels or exercise.domain.panels(trial)
