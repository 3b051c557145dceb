"""Trying a student's function, and keeping what happened for the diagnoses to look at."""

import inspect
import sys
from collections.abc import Callable, Hashable, Iterator
from functools import cache, cached_property
from itertools import islice
from types import FrameType
from typing import Any

from lifeteach_tools.checker.registry import Exercise
from lifeteach_tools.checker.trial import Trial
from lifeteach_tools.running import shrink
from lifeteach_tools.running.limits import FATAL, Limits, Stopped, use_tracer
from lifeteach_tools.running.trace import Trace
from lifeteach_tools.running.values import Arguments, copies, difference

ASK_THE_REFERENCE = object()  # None will not do, since it may be the right result
ENDS_THE_CHECK = (*FATAL, NotImplementedError)


class UsedReference(Stopped):
    pass


class Unmeasurable(Exception):
    """The answer raised, or ran out of time, on an input that was made to measure it."""


class Yielded(list[Any]):
    """What a reference that is a generator gave. An answer may then be a generator too."""


def result_of(exercise: Exercise, args: Arguments, returned: Any) -> Any:
    return args[exercise.parameters.index(exercise.writes)] if exercise.writes else returned


def result_by(function: Callable[..., Any], exercise: Exercise, args: Arguments) -> Any:
    """Return what one of our own functions gives."""
    given = copies(args)
    result = result_of(exercise, given, function(*given))
    return Yielded(result) if isinstance(result, Iterator) else result


@cache
def cases_of(exercise: Exercise) -> list[tuple[Arguments, Any]]:
    cases = [*exercise.cases(), *exercise.hidden()]
    results = exercise.results or [result_by(exercise.reference, exercise, args) for args in cases]
    return list(zip(cases, results, strict=True))


@cache
def precondition(exercise: Exercise) -> set[Hashable]:
    return shrink.kept_by([args for args, _ in cases_of(exercise)])


def size_of(args: Arguments) -> int:
    """Return roughly how many values the first argument holds."""
    first = args[0] if args else None
    return len(first) if isinstance(first, list | tuple | str) else getattr(first, "size", 0)


class Evidence:
    def __init__(self, exercise: Exercise, function: Callable[..., Any], limits: Limits) -> None:
        self.exercise, self.function, self.limits = exercise, function, limits
        ours = [inspect.unwrap(exercise.reference), *exercise.banned]
        self.banned = {id(f.__code__) for f in ours}
        self.trials: list[Trial] = []
        self.failures: list[Trial] = []
        self.also: list[str] = []  # more to say of an answer that passes

    def gather(self) -> None:
        """Try every case, unless one ends so badly that there is no point in going on."""
        cases, previous = cases_of(self.exercise), sys.gettrace()
        use_tracer(None)  # put a debugger aside once, and not for each of thousands of calls
        try:
            for k, (args, expected) in enumerate(cases):
                if len(self.failures) >= 20 and len(cases) > 500 and (k % 7 or size_of(args) > 100):
                    continue  # the verdict is known, and a sample is enough to find the cause
                # Watching for the reference doubles the time, and a sample is enough to see it.
                watched = k % 13 == 0 or not 30 < k < len(cases) - 4
                self.trials.append(trial := self.run(args, expected, watched))
                if trial.failed:
                    self.failures.append(trial)
                if isinstance(trial.error, ENDS_THE_CHECK):
                    self.failures = [trial]
                    return
        finally:
            use_tracer(previous)
        if not self.failures and self.unsteady:
            self.failures = [self.unsteady]

    def run(
        self, args: Arguments, expected: Any = ASK_THE_REFERENCE, watched: bool = True
    ) -> Trial:
        exercise, given = self.exercise, copies(args)
        if expected is ASK_THE_REFERENCE:
            expected = result_by(exercise.reference, exercise, args)
        if exercise.before:
            exercise.before(*args)
        watch, more = self.watch_calls if watched else None, size_of(args) / 1000
        outcome = self.limits.call(self.function, *given, tracer=watch, more=more)
        if isinstance(expected, Yielded) and isinstance(outcome.value, Iterator):
            items = islice(outcome.value, len(expected) + 1)  # it may never end
            outcome = self.limits.call(list, items, tracer=watch, more=more)
        got = result_of(exercise, given, outcome.value)
        changed = (
            k
            for k, name in enumerate(exercise.parameters)
            if given[k] is not args[k] and name != exercise.writes
            if name not in exercise.may_change and difference(given[k], args[k])
        )
        names, writes = exercise.parameters, exercise.writes
        trial = Trial(names, writes, args, given, outcome, got, expected, next(changed, None))
        if outcome.error is None:
            trial.fault = (exercise.judge or exercise.domain.compare)(trial)
        if type(got) in (list, dict, set):
            trial.got = got.copy()  # the answer may have kept it, to add to in its next call
        return trial

    def again(self, trial: Trial) -> Trial:
        return self.run(trial.args, trial.expected)

    def watch_calls(self, frame: FrameType, *_: Any) -> None:
        if self.limits.budget and id(frame.f_code) in self.banned:
            raise UsedReference(frame.f_code.co_name)

    @cached_property
    def unsteady(self) -> Trial | None:
        """A failure on one of the first cases, which passed when it was first tried."""
        if self.exercise.before:  # then the calls are not alike
            return None
        passed = [trial for trial in self.trials[:3] if trial.args and not trial.failed]
        return next((again for again in map(self.again, passed) if again.failed), None)

    @cached_property
    def smallest(self) -> Trial:
        """The first failure, cut down for as long as it still fails in the same way.

        A write to the input matters more than the wrong results that come with it.
        """
        best = min(self.failures, key=lambda trial: trial.changed is None)
        if isinstance(best.error, ENDS_THE_CHECK):
            return best
        return self.unsteady or self.cut_down(best, lambda _: True)

    def clearest(self, shows: Callable[[Trial], Any]) -> Trial | None:
        """Return the smallest failure in which some cause can be seen, if there is one."""
        first = next(filter(shows, self.failures), None)
        return self.cut_down(first, shows) if first else None

    def cut_down(self, best: Trial, shows: Callable[[Trial], Any]) -> Trial:
        tries = 400
        while self.exercise.shrinks:
            for args, expected in self.fair_cuts(best):
                trial, tries = self.run(args, expected), tries - 1 - size_of(args) // 400
                if tries < 0 or isinstance(trial.error, FATAL):
                    return best
                alike = type(trial.error) is type(best.error) and trial.changed == best.changed
                if trial.failed and alike and shows(trial):
                    best = trial
                    break
            else:
                break
        return best

    def fair_cuts(self, trial: Trial) -> Iterator[tuple[Arguments, Any]]:
        """Yield smaller cases that the exercise might have set, each with its right result."""
        exercise = self.exercise
        cuts = exercise.domain.smaller(trial, [args for args, _ in cases_of(exercise)])
        for args in islice(cuts, 400):
            if self.limits.in_all.spent():
                return
            if precondition(exercise) <= shrink.facts(args):
                right = self.limits.call(result_by, exercise.reference, exercise, args)
                if isinstance(right.error, FATAL):
                    return
                if right.error is None:
                    yield args, right.value

    def trace(self, *args: Any) -> Trace | None:
        return (
            Trace(self.limits, self.function, *args) if inspect.isfunction(self.function) else None
        )

    def wrote_nothing(self) -> bool:
        """Say whether the argument that should hold the result was never changed."""
        writes = self.exercise.writes
        return bool(writes and all(trial.gave(trial.named[writes]) for trial in self.trials))

    def raised(self, kind: type[BaseException], *words: str) -> bool:
        """Say whether the smallest failure is this exception, with any of these words."""
        error = self.smallest.error
        return isinstance(error, kind) and any(word in text_of(error) for word in words or [""])

    def behaves_like(self, *models: Callable[..., Any], on: list[Trial] | None = None) -> bool:
        """Say whether the function gave the same as one of these faulty ones, in every trial."""
        return any(
            all(t.gave(result_by(model, self.exercise, t.args)) for t in on or self.trials)
            for model in models
        )


def text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # it holds a number too long to write, or something whose repr is broken
        return ""
