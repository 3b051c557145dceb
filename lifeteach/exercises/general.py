"""Mistakes that can be made in any exercise."""

from lifeteach.exercises.evidence import Evidence, UsedReference
from lifeteach.exercises.registry import mistake
from lifeteach.reasoning.limits import OutOfTime

SECTION = "0.4 How the exercises work"


@mistake("", SECTION)
def never_finishes(evidence: Evidence) -> bool:
    """Your function ran out of time on a job that should take a moment. Look for a loop whose
    condition never becomes false, or one that does far more work than it needs to."""
    return evidence.raised(OutOfTime)


@mistake("", SECTION)
def uses_reference(evidence: Evidence) -> bool:
    """Your function hands the job to lifeteach's own answer. You may use functions from earlier
    exercises, but this part has to be your own."""
    return evidence.raised(UsedReference)


@mistake("", SECTION)
def no_return(evidence: Evidence) -> bool:
    """Your function returned None, as Python does when it reaches the end without a `return`.
    Printing a value does not return it, and every path through an `if` needs an answer."""
    trial = evidence.smallest
    return trial.error is None and trial.got is None


@mistake("", "1.3 One block, many views")
def changes_input(evidence: Evidence) -> bool:
    """Your function wrote to an array that it should only read. The caller has the same array as
    you, not a copy, and so has any other name or slice that you make from it."""
    return evidence.smallest.changed is not None
