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
from lifeteach_tools.running import preconditions
from lifeteach_tools.running.compare import difference
from lifeteach_tools.running.limits import FATAL, Limits, Stopped, Tracer, use_tracer
from lifeteach_tools.running.trace import Trace
from lifeteach_tools.running.values import Arguments, copies

ASK_THE_REFERENCE = object()  # None will not do, since it may be the correct result
ENDS_THE_CHECK = (*FATAL, NotImplementedError)
SHRINKING_TRIES = 400


class UsedReference(Stopped):
    """The answer called the function of ours that it is meant to replace."""


class Unmeasurable(Exception):
    """The answer raised, or ran out of time, on an input that was made to measure it."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class Yielded(list[object]):
    """What a reference that is a generator gave. An answer may then be a generator too."""


def result_of(exercise: Exercise, args: Arguments, returned: object) -> Any:
    """Return a call's result: the argument that it writes, or else what it returned."""
    return args[exercise.parameters.index(exercise.writes)] if exercise.writes else returned


def result_by(function: Callable[..., object], exercise: Exercise, args: Arguments) -> Any:
    """Return what a trusted function, such as the reference, gives on copies of the arguments."""
    given = copies(args)
    result = result_of(exercise, given, function(*given))
    return Yielded(result) if isinstance(result, Iterator) else result


@cache
def cases_of(exercise: Exercise) -> list[tuple[Arguments, Any]]:
    """List each case with its correct result, the hidden ones last."""
    cases = [*exercise.cases(), *exercise.hidden()]
    results = exercise.results or [result_by(exercise.reference, exercise, args) for args in cases]
    return list(zip(cases, results, strict=True))


@cache
def precondition(exercise: Exercise) -> set[Hashable]:
    """Guess what an answer may assume, such as "sorted": whatever is true of every case."""
    return preconditions.kept_by([args for args, _ in cases_of(exercise)])


def size_of(args: Arguments) -> int:
    """Return roughly how many values the first argument holds."""
    first = args[0] if args else None
    return len(first) if isinstance(first, list | tuple | str) else getattr(first, "size", 0)


class Evidence:
    """An answer, and its trials so far. A test for a mistake looks here, and may run more."""

    def __init__(self, exercise: Exercise, function: Callable[..., Any], limits: Limits) -> None:
        self.exercise = exercise
        self.submitted = function
        self.function = function  # the same, unless the answer returns a list of clauses
        self.limits = limits
        ours = [inspect.unwrap(exercise.reference), *exercise.banned]
        self.banned = {id(f.__code__) for f in ours}
        self.trials: list[Trial] = []
        self.failures: list[Trial] = []
        self.also: list[str] = []  # more to say of an answer that passes

    def gather(self) -> None:
        """Try every case, unless one ends so badly that there is no point in going on."""
        cases = cases_of(self.exercise)
        first_hidden = len(cases) - len(list(self.exercise.hidden()))
        debugger = sys.gettrace()
        use_tracer(None)  # put it aside once, and not for each of thousands of calls
        try:
            for k, (args, expected) in enumerate(cases):
                # Once the verdict is known, a sample of the small cases is enough to find why.
                is_settled = len(self.failures) >= 20 and len(cases) > 500
                if is_settled and (k % 7 or size_of(args) > 100):
                    continue
                # Watching for the reference doubles the time, and a sample is enough to see it.
                is_near_an_end = k <= 30 or k >= len(cases) - 4
                trial = self.run(args, expected, watched=is_near_an_end or k % 13 == 0)
                trial.hidden = k >= first_hidden
                self.trials.append(trial)
                if isinstance(trial.error, ENDS_THE_CHECK):
                    self.failures = [trial]
                    return
                if trial.failed:
                    self.failures.append(trial)
        finally:
            use_tracer(debugger)
        if not self.failures and self.failure_on_repeat:
            self.failures = [self.failure_on_repeat]

    def run(
        self, args: Arguments, expected: object = ASK_THE_REFERENCE, watched: bool = True
    ) -> Trial:
        """Call the answer on copies of the arguments, and judge what it does.

        If it is `watched`, a call of the reference or of a banned function stops it.
        """
        exercise = self.exercise
        given = copies(args)
        if expected is ASK_THE_REFERENCE:
            expected = result_by(exercise.reference, exercise, args)
        if exercise.before:
            exercise.before(*args)

        tracer = self.watch_calls if watched else None
        more = size_of(args) / 1000  # extra seconds
        outcome = self.limits.call(self.function, *given, tracer=tracer, more=more)
        if isinstance(expected, Yielded) and isinstance(outcome.value, Iterator):
            items = islice(outcome.value, len(expected) + 1)  # it may never end
            outcome = self.limits.call(list, items, tracer=tracer, more=more)

        got = result_of(exercise, given, outcome.value)
        changed = self._wrongly_changed(args, given)
        trial = Trial(
            exercise.parameters, exercise.writes, args, given, outcome, got, expected, changed
        )
        if outcome.error is None:
            trial.fault = (exercise.judge or exercise.domain.compare)(trial)
        if type(got) in (list, dict, set):
            trial.got = got.copy()  # the answer may have kept it, to add to in its next call
        return trial

    def _wrongly_changed(self, before: Arguments, after: Arguments) -> int | None:
        """Return the position of an argument that should only have been read, but was changed."""
        for k, name in enumerate(self.exercise.parameters):
            is_read_only = name != self.exercise.writes and name not in self.exercise.may_change
            if is_read_only and after[k] is not before[k] and difference(after[k], before[k]):
                return k
        return None

    def again(self, trial: Trial) -> Trial:
        return self.run(trial.args, trial.expected)

    def must_run(self, *args: object, tracer: Tracer | None = None) -> None:
        """Call an answer that has passed every case, to measure it. It may change `args`."""
        outcome = self.limits.call(self.function, *args, tracer=tracer, more=4)
        if outcome.error is not None:
            raise Unmeasurable(outcome.error)

    def watch_calls(self, frame: FrameType, *_: object) -> None:
        """As a tracer, stop an answer that calls a function that would do the job for it."""
        if self.limits.budget and id(frame.f_code) in self.banned:
            raise UsedReference(frame.f_code.co_name)

    @cached_property
    def failure_on_repeat(self) -> Trial | None:
        """A failure on one of the first cases, which passed when it was first tried."""
        if self.exercise.before:  # then the calls are not alike
            return None
        passed = [trial for trial in self.trials[:3] if trial.args and not trial.failed]
        return next((again for again in map(self.again, passed) if again.failed), None)

    @cached_property
    def smallest(self) -> Trial:
        """The first failure, shrunk for as long as it still fails in the same way.

        A write to the input matters more than the wrong results that come with it.
        """
        best = min(self.failures, key=lambda trial: trial.changed is None)
        if isinstance(best.error, ENDS_THE_CHECK):
            return best
        return self.failure_on_repeat or self.shrink(best, lambda _: True)

    def clearest(self, shows: Callable[[Trial], object]) -> Trial | None:
        """Return the smallest failure in which some cause can be seen, if there is one."""
        first = next(filter(shows, self.failures), None)
        return self.shrink(first, shows) if first else None

    def shrink(self, best: Trial, shows: Callable[[Trial], object]) -> Trial:
        """Shrink a failure for as long as it fails in the same way, and `shows` is true of it."""
        tries_left = SHRINKING_TRIES
        is_shrinking = self.exercise.shrinks
        while is_shrinking:
            is_shrinking = False
            for args, expected in self.smaller_cases(best):
                trial = self.run(args, expected)
                tries_left -= 1 + size_of(args) // 400  # a large case costs more
                if tries_left < 0 or isinstance(trial.error, FATAL):
                    return best
                alike = type(trial.error) is type(best.error) and trial.changed == best.changed
                if trial.failed and alike and shows(trial):
                    best = trial
                    is_shrinking = True
                    break
        return best

    def smaller_cases(self, trial: Trial) -> Iterator[tuple[Arguments, object]]:
        """Yield smaller cases that the exercise might have set, each with its correct result."""
        exercise = self.exercise
        cuts = exercise.domain.smaller(trial, [args for args, _ in cases_of(exercise)])
        for args in islice(cuts, SHRINKING_TRIES):
            if self.limits.in_all.spent():
                return
            if precondition(exercise) <= preconditions.facts(args):
                correct = self.limits.call(result_by, exercise.reference, exercise, args)
                if isinstance(correct.error, FATAL):
                    return
                if correct.error is None:
                    yield args, correct.value

    def trace(self, *args: object) -> Trace | None:
        """Record a whole run, unless the answer is no plain function."""
        if not inspect.isfunction(self.function):
            return None
        return Trace(self.limits, self.function, *args)

    def wrote_nothing(self) -> bool:
        """Say whether the argument that should hold the result was never changed."""
        writes = self.exercise.writes
        return bool(writes and all(trial.gave(trial.named[writes]) for trial in self.trials))

    def raised(self, kind: type[BaseException], *words: str) -> bool:
        """Say whether the smallest failure is this exception, with any of these words."""
        error = self.smallest.error
        return isinstance(error, kind) and any(word in text_of(error) for word in words or [""])

    def behaves_like(self, *models: Callable[..., object], on: list[Trial] | None = None) -> bool:
        """Say whether the answer gave the same as one of these faulty functions, in every trial."""
        return any(
            all(t.gave(result_by(model, self.exercise, t.args)) for t in on or self.trials)
            for model in models
        )


def text_of(error: BaseException) -> str:
    """Return the message of a student's exception, or nothing if it cannot be written."""
    try:
        return str(error)
    except Exception:  # it holds a number too long to write, or something whose repr is broken
        return ""
