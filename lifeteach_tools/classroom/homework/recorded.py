"""Homework as a handout holds it: results where the instructor has code.

`install` is what a handout's set-up cell calls. Handouts outlive releases, so its parameters stay.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from lifeteach_tools.checker.evidence import Evidence, Yielded
from lifeteach_tools.checker.invariants import declare_proof_mistakes, invariant_of
from lifeteach_tools.checker.registry import (
    EXERCISES,
    MISTAKES,
    Examination,
    Exercise,
    Mistake,
    Test,
    register,
)
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import Boards
from lifeteach_tools.running.compare import Gap, difference
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.source import define
from lifeteach_tools.running.values import Arguments


class RecordedCall(NamedTuple):
    """What a faulty version did in one case."""

    failed: bool
    error: str  # the name of what it raised, or ""
    result: object

    @classmethod
    def of(cls, trial: Trial) -> "RecordedCall":
        if trial.error is None:
            return cls(trial.failed, "", trial.got)
        return cls(trial.failed, type(trial.error).__name__, None)

    def matches(self, trial: Trial) -> bool:
        failed, error, _ = RecordedCall.of(trial)
        if failed != self.failed or error != self.error:
            return False
        return bool(error) or trial.gave(self.result)


@dataclass
class Behaviour:
    """What a faulty version did in each case. As a test, it says whether an answer did the same."""

    calls: list[RecordedCall]

    def __call__(self, evidence: Evidence) -> bool:
        if len(evidence.trials) != len(self.calls):
            return False
        return all(map(RecordedCall.matches, self.calls, evidence.trials))


def also_returns(values: Sequence[object]) -> Examination:
    """Return a last test, for an exercise that writes one result and returns another."""

    def examine(evidence: Evidence) -> Fault | None:
        for trial, expected in zip(evidence.trials, values, strict=False):
            found = difference(trial.outcome.value, expected)
            if found and found.gap > Gap.STYLE:
                return Fault(
                    f"{evidence.exercise.domain.given(trial)}, {trial.writes} ends up correct, but "
                    f"you should return {brief(expected)}, not {brief(trial.outcome.value)}.",
                    trial=trial,
                )
        return None

    return examine


def add_mistake(exercise: str, name: str, explanation: str, fits: Test) -> None:
    """Add a mistake ahead of lifeteach's own, which say less, and after the instructor's others."""
    place = next(k for k, entry in enumerate(MISTAKES) if entry.section)
    MISTAKES.insert(place, Mistake(name, [exercise], "", explanation, fits, calls_again=False))


def withheld(*_: object) -> NoReturn:
    """Stands in for the reference answer."""
    raise LookupError("A handout has no reference answer.")


def install(
    name: str,
    *,
    parameters: Sequence[str] = (),
    hints: Sequence[str] = (),
    points: float = 1,
    writes: str | None = None,
    may_change: Sequence[str] = (),
    cases: Sequence[Arguments] = (),
    results: Sequence[Any] = (),
    yields: bool = False,
    returns: Sequence[object] = (),
    mistakes: Sequence[tuple[str, str, Sequence[tuple[bool, str, object]]]] = (),
    proof: str = "",
) -> None:
    """Let `check` and `hint` know one exercise, in place of any of the course's with its name.

    In marking, the instructor's own module has been loaded first, and then this does nothing.
    """
    earlier = EXERCISES.get(name)
    if earlier and earlier.is_homework and earlier.reference is not withheld:
        return
    task = Exercise(
        name,
        withheld,
        lesson=None,
        hints=hints,
        points=points,
        cases=lambda: cases,
        results=list(map(Yielded, results)) if yields else results,
        parameters=list(parameters),
        writes=writes,
        may_change=may_change,
        domain=Boards(),
        then=also_returns(returns) if returns else None,
        shrinks=False,  # only the reference knows the correct result of a smaller case
    )
    register(task)
    for label, explanation, calls in mistakes:
        add_mistake(name, label, explanation, Behaviour([RecordedCall(*call) for call in calls]))
    if proof:
        task.decide = define(proof, "decide", {"invariant_of": invariant_of})
        declare_proof_mistakes(name)
