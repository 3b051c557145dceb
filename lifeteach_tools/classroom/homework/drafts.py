"""Trying out an instructor's reference answers and faulty versions.

A function may call helpers that are defined below it, so a decorator only notes it down. It is
tried out when the module has finished loading, or failing that at the first check.
"""

import inspect
import math
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from lifeteach_tools.checker.evidence import Evidence, Yielded, result_of
from lifeteach_tools.checker.invariants import judge_proof
from lifeteach_tools.checker.registry import Exercise
from lifeteach_tools.checker.reports import describe_error
from lifeteach_tools.classroom.homework.recorded import Behaviour, RecordedCall, also_returns
from lifeteach_tools.running.compare import difference
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.source import defaults
from lifeteach_tools.running.values import Arguments, copies

GivenCases = Iterable[Arguments] | Callable[[], Iterable[Arguments]]
SECONDS_EACH = 5
SECONDS_IN_ALL = 120


class BadHomework(ValueError):
    """Something wrong in an instructor's module. The message starts with its file and line."""

    def __init__(
        self, function: Callable[..., object], text: str, error: BaseException | None = None
    ) -> None:
        code = inspect.unwrap(function).__code__
        line = line_of(error, code.co_filename) or code.co_firstlineno
        super().__init__(f"{Path(code.co_filename).name}, line {line}: {text}")


def line_of(error: BaseException | None, filename: str) -> int | None:
    """Return the last line of this file that was running when an error was raised."""
    if isinstance(error, SyntaxError) and error.filename == filename:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    lines = [line for frame, line in frames if frame.f_code.co_filename == filename]
    return lines[-1] if lines else None


def in_a_line(error: BaseException) -> str:
    return describe_error(error).splitlines()[0]


class ReferenceCall(NamedTuple):
    before: Arguments
    after: Arguments  # as the reference left them
    returned: object


class TriedCases(NamedTuple):
    visible: list[Arguments]
    hidden: list[Arguments]


@dataclass
class Draft:
    """An exercise as the instructor wrote it, and what trying it out has shown."""

    task: Exercise
    cases: GivenCases
    hidden: GivenCases
    loop: Callable[..., object] | None  # if the answer is this loop's invariant
    contract: dict[str, Any]  # the loop's, as the instructor's own arguments for `prove`
    returns: list[object] | None = None  # by case, if it writes one result and returns another

    def bad(self, text: str, error: BaseException | None = None) -> BadHomework:
        return BadHomework(self.task.reference, f"`{self.task.name}` {text.rstrip('.')}.", error)

    def require_sensible_options(self) -> None:
        task = self.task
        if type(task.points) not in (int, float) or not 0 <= task.points < math.inf:
            raise self.bad(f"needs a number from 0 up for `points`, not {task.points!r}")
        if not all(isinstance(hint, str) for hint in task.hints):
            raise self.bad("needs a list of strings for `hints`")
        for name in filter(None, [task.writes, *task.may_change]):
            if name not in task.parameters:
                raise self.bad(f"has no parameter called {name!r}")
        allowed = {"ensures", "example", "requires", "decreases"} if self.loop else set()
        if unknown := self.contract.keys() - allowed:
            raise self.bad(f"is given `{min(unknown)}`, which is not an option of this exercise")
        if self.loop:
            if self.cases or self.hidden or {"ensures", "example"} - self.contract.keys():
                raise self.bad("has a `loop`, so it needs `ensures` and `example`, and no cases")
        elif not self.cases:
            raise self.bad("needs `cases`, a list of tuples of arguments")

    def require_proof(self, loop: Callable[..., object]) -> None:
        """The instructor's own invariant must prove their loop."""
        try:
            invariant = self.task.reference if self.task.parameters else self.task.reference()
        except Exception as error:
            raise self.bad(f"raised {error!r}", error) from None
        if fault := judge_proof(loop, invariant, **self.contract):
            raise self.bad(f"does not prove its own loop. {fault.text}")

    @cached_property
    def tried(self) -> TriedCases:
        """The cases, once the reference has been run on them all."""
        visible = self.listed(self.cases)
        hidden = self.listed(self.hidden)
        if not visible:
            raise self.bad("needs at least one of `cases`, for students to check against")
        self.learn_from(list(map(self.call, visible + hidden)))
        return TriedCases(visible, hidden)

    def listed(self, cases: GivenCases) -> list[Arguments]:
        """Return copies of some cases, with any arguments that they leave out filled in."""
        names = self.task.parameters
        optional = defaults(inspect.unwrap(self.task.reference))
        try:
            found = list(cases() if callable(cases) else cases)
        except Exception as error:
            raise self.bad(f"has cases that cannot be listed: {error!r}", error) from None
        for case in found:
            if not isinstance(case, tuple):
                raise self.bad(
                    f"has the case {brief(case)}, which is not a tuple of arguments. "
                    f"For one argument, write ({brief(case)},)"
                )
            if len(case) > len(names) or set(names[len(case) :]) - optional.keys():
                raise self.bad(f"takes ({', '.join(names)}), but has the case {brief(case)}")
        try:
            return [copies((*case, *map(optional.get, names[len(case) :]))) for case in found]
        except TypeError as error:
            raise self.bad(f"has a case that cannot be copied for each call: {error}") from None

    def call(self, args: Arguments) -> ReferenceCall:
        """Run the reference on one case twice, since it must do the same every time."""

        def in_full(given: Arguments) -> tuple[Arguments, object]:
            value = self.task.reference(*given)
            return given, Yielded(value) if hasattr(value, "__next__") else value

        with limited(SECONDS_EACH, SECONDS_IN_ALL) as limits:
            first = limits.call(in_full, copies(args))
            second = first if first.error else limits.call(in_full, copies(args))
        if error := second.error:
            raise self.bad(f"fails on its own case {brief(args)}. {in_a_line(error)}", error)
        if difference(first.value, second.value):
            raise self.bad(f"gives two different results for the case {brief(args)}")
        return ReferenceCall(args, *first.value)

    def learn_from(self, calls: list[ReferenceCall]) -> None:
        """Work out from the reference where the result is, and what an answer may change."""
        task = self.task
        changed = [
            name
            for k, name in enumerate(task.parameters)
            if any(difference(call.after[k], call.before[k]) for call in calls)
        ]
        returning = [call for call in calls if call.returned is not None]
        if not task.writes and not returning:
            if len(changed) != 1:
                raise self.bad("always returns None. Return its result, or name it with `writes`")
            task.writes = changed[0]
        if task.writes and task.writes not in changed:
            raise self.bad(f"never changes `{task.writes}`, so an empty answer would pass")
        task.may_change = sorted({*task.may_change, *changed} - {task.writes or ""})
        if any(
            returned is not result_of(task, after, returned) for _, after, returned in returning
        ):
            self.returns = [call.returned for call in calls]
            task.then = also_returns(self.returns)


@dataclass
class FaultyVersion:
    """As the test for its mistake, it says whether an answer behaves as it does."""

    function: Callable[..., object]
    task: Exercise
    behaviour: Behaviour | None = None  # once it has been tried out
    visible: int = 0  # how many of the calls in its behaviour are on visible cases

    def try_out(self) -> Behaviour:
        if self.behaviour:
            return self.behaviour
        visible = set(map(id, self.task.cases()))
        with limited(1.5, SECONDS_IN_ALL) as limits:
            evidence = Evidence(self.task, self.function, limits)
            evidence.banned.clear()  # it may well be the reference with a twist
            evidence.gather()
        name = self.function.__name__
        if not evidence.failures:
            text = f"passes every case of `{self.task.name}`. Add a case that it gets wrong."
            raise BadHomework(self.function, f"`{name}` {text}")
        error = evidence.failures[0].error
        if error and all(isinstance(t.error, NameError | TypeError) for t in evidence.trials):
            raise BadHomework(self.function, f"`{name}` cannot be run. {in_a_line(error)}", error)
        self.behaviour = Behaviour(list(map(RecordedCall.of, evidence.trials)))
        self.visible = sum(id(trial.args) in visible for trial in evidence.trials)
        return self.behaviour

    def __call__(self, evidence: Evidence) -> bool:
        return self.try_out()(evidence)
