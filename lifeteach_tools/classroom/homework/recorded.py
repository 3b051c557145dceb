"""Homework as a handout holds it: results where the instructor has code.

`install` is what a handout's set-up cell calls. Handouts outlive releases, so its parameters stay.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from lifeteach_tools.checker.evidence import Evidence, Yielded
from lifeteach_tools.checker.invariants import declare_proof_mistakes, invariant_of
from lifeteach_tools.checker.registry import EXERCISES, MISTAKES, Exercise, Mistake, Test
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import Boards
from lifeteach_tools.running.source import define
from lifeteach_tools.running.values import Arguments, Gap, brief, difference


class Seen(NamedTuple):
    """What a faulty version did in one case."""

    failed: bool
    error: str  # the name of what it raised
    result: Any


@dataclass
class Behaviour:
    """What a faulty version did in each. As a test, it says whether an answer did the same."""

    cases: list[Seen]

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Behaviour":
        return cls([Seen(t.failed, error_in(t), None if t.error else t.got) for t in trials])

    def __call__(self, evidence: Evidence) -> bool:
        return len(evidence.trials) == len(self.cases) and all(
            (trial.failed, error_in(trial)) == (failed, error) and (error or trial.gave(result))
            for trial, (failed, error, result) in zip(evidence.trials, self.cases, strict=True)
        )


def error_in(trial: Trial) -> str:
    return "" if trial.error is None else type(trial.error).__name__


def also_returns(values: Sequence[Any]) -> Test:
    """Return a last test, for an exercise that writes one result and returns another."""

    def test(evidence: Evidence) -> Fault | None:
        for trial, expected in zip(evidence.trials, values, strict=False):
            found = difference(trial.outcome.value, expected)
            if found and found.gap > Gap.STYLE:
                return Fault(
                    f"{evidence.exercise.domain.given(trial)}, {trial.writes} ends up right, but "
                    f"you should return {brief(expected)}, not {brief(trial.outcome.value)}."
                )
        return None

    return test


def register(task: Exercise) -> None:
    """Add an exercise, in place of any earlier one of its name and that one's mistakes."""
    EXERCISES.pop(task.name, None)
    EXERCISES[task.name] = task
    MISTAKES[:] = [entry for entry in MISTAKES if entry.exercises != [task.name]]


def add_mistake(exercise: str, name: str, explanation: str, fits: Test) -> None:
    """Add a mistake ahead of lifeteach's own, which say less, and after the instructor's others."""
    place = next(k for k, entry in enumerate(MISTAKES) if entry.section)
    MISTAKES.insert(place, Mistake(name, [exercise], "", explanation, fits, calls_again=False))


def withheld(*_: Any) -> NoReturn:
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
    returns: Sequence[Any] = (),
    mistakes: Sequence[tuple[str, str, Sequence[tuple[bool, str, Any]]]] = (),
    proof: str = "",
) -> None:
    """Let `check` and `hint` know one exercise, unless the instructor's own is already there."""
    if name in EXERCISES and EXERCISES[name].reference is not withheld:
        return
    task = Exercise(
        name,
        withheld,
        None,
        hints,
        points=points,
        cases=lambda: cases,
        results=[Yielded(result) if yields else result for result in results],
        parameters=list(parameters),
        writes=writes,
        may_change=may_change,
        domain=Boards(),
        then=also_returns(returns) if returns else None,
        shrinks=False,  # only the reference knows the right result of a smaller case
    )
    register(task)
    for label, explanation, seen in mistakes:
        add_mistake(name, label, explanation, Behaviour([Seen(*case) for case in seen]))
    if proof:
        task.decide = define(proof, "decide", {"invariant_of": invariant_of})
        declare_proof_mistakes(name)
