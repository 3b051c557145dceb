"""An instructor's own exercises: `lt.exercise`, `lt.mistake`, and loading a module of them.

A function may call helpers that are defined below it, so a decorator only notes it down. It is
tried out when the module has finished loading, or failing that at the first check.
"""

import inspect
import linecache
import math
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any

from lifeteach_tools.checker.evidence import Evidence, Yielded, result_of
from lifeteach_tools.checker.invariants import declare_proof_mistakes, invariant_of, judge_proof
from lifeteach_tools.checker.registry import (
    EXERCISES,
    MISTAKES,
    Exercise,
    Function,
    known_as,
    sentences,
)
from lifeteach_tools.checker.reports import describe_error
from lifeteach_tools.classroom.homework.recorded import (
    Behaviour,
    add_mistake,
    also_returns,
    install,
    register,
)
from lifeteach_tools.course.boards import Boards
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.source import defaults
from lifeteach_tools.running.values import Arguments, brief, copies, difference

__all__ = ["exercise", "install", "load", "mistake"]

Cases = Iterable[Arguments] | Callable[[], Iterable[Arguments]]
SECONDS_EACH, SECONDS_IN_ALL = 5, 120


class BadHomework(ValueError):
    """Something wrong in an instructor's module. The message starts with its file and line."""

    def __init__(self, function: Any, text: str, error: BaseException | None = None) -> None:
        code = inspect.unwrap(function).__code__
        line = line_of(error, code.co_filename) or code.co_firstlineno
        super().__init__(f"{Path(code.co_filename).name}, line {line}: {text}")


def line_of(error: BaseException | None, filename: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == filename:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    lines = [line for frame, line in frames if frame.f_code.co_filename == filename]
    return lines[-1] if lines else None


@dataclass
class Draft:
    """An exercise as the instructor wrote it, and what trying it out has shown."""

    task: Exercise
    cases: Cases
    hidden: Cases
    loop: Callable[..., Any] | None = None
    contract: dict[str, Any] = field(default_factory=dict)
    tried: tuple[list[Arguments], list[Arguments]] | None = None
    returns: list[Any] | None = None  # for each case, if it writes one result and returns another

    def try_out(self) -> tuple[list[Arguments], list[Arguments]]:
        """Return the visible cases and the hidden ones, once the reference has run on them all."""
        if self.tried is None:
            visible, hidden = self.listed(self.cases), self.listed(self.hidden)
            if not visible:
                raise self.bad("needs at least one of `cases`, for students to check against")
            self.learn_from([self.call(args) for args in visible + hidden], visible + hidden)
            self.tried = visible, hidden
        return self.tried

    def prove(self, loop: Callable[..., Any]) -> None:
        try:
            invariant = self.task.reference if self.task.parameters else self.task.reference()
        except Exception as error:
            raise self.bad(f"raised {error!r}", error) from None
        if fault := judge_proof(loop, invariant, **self.contract):
            raise self.bad(f"does not prove its own loop. {fault.text}")

    def bad(self, text: str, error: BaseException | None = None) -> BadHomework:
        return BadHomework(self.task.reference, f"`{self.task.name}` {text.rstrip('.')}.", error)

    def listed(self, cases: Cases) -> list[Arguments]:
        names, optional = self.task.parameters, defaults(inspect.unwrap(self.task.reference))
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
            if len(case) > len(names) or not set(names[len(case) :]) <= set(optional):
                raise self.bad(f"takes ({', '.join(names)}), but has the case {brief(case)}")
        try:
            return [copies((*case, *map(optional.get, names[len(case) :]))) for case in found]
        except TypeError as error:
            raise self.bad(f"has a case that cannot be copied for each call: {error}") from None

    def call(self, args: Arguments) -> tuple[Arguments, Any]:
        """Return the arguments as the reference leaves them, and what it returns."""

        def in_full(given: Arguments) -> tuple[Arguments, Any]:
            value = self.task.reference(*given)
            return given, Yielded(value) if hasattr(value, "__next__") else value

        with limited(SECONDS_EACH, SECONDS_IN_ALL) as limits:
            first = limits.call(in_full, copies(args))
            second = first if first.error else limits.call(in_full, copies(args))
        if error := second.error:
            what = describe_error(error).splitlines()[0]
            raise self.bad(f"fails on its own case {brief(args)}. {what}", error)
        if difference(first.value, second.value):
            raise self.bad(f"gives two different results for the case {brief(args)}")
        return first.value[0], first.value[1]

    def learn_from(self, calls: list[tuple[Arguments, Any]], cases: list[Arguments]) -> None:
        """Work out from the reference where the result is, and what an answer may change."""
        task, names = self.task, self.task.parameters
        changed = [
            name
            for k, name in enumerate(names)
            if any(difference(a[k], b[k]) for (a, _), b in zip(calls, cases, strict=True))
        ]
        if not task.writes and all(value is None for _, value in calls):
            if len(changed) != 1:
                raise self.bad("always returns None. Return its result, or name it with `writes`")
            task.writes = changed[0]
        if task.writes and task.writes not in changed:
            raise self.bad(f"never changes `{task.writes}`, so an empty answer would pass")
        task.may_change = sorted({*task.may_change, *changed} - {task.writes or ""})
        if any(v is not None and v is not result_of(task, after, v) for after, v in calls):
            self.returns = [value for _, value in calls]
            task.then = also_returns(self.returns)


@dataclass
class Faulty:
    """A faulty version. As the test for its mistake, it says whether an answer behaves like it."""

    function: Callable[..., Any]
    task: Exercise
    seen: Behaviour | None = None
    visible: int = 0  # how many of the calls that were seen are on visible cases

    def try_out(self) -> Behaviour:
        if self.seen is None:
            visible = set(map(id, self.task.cases()))
            with limited(1.5, SECONDS_IN_ALL) as limits:
                evidence = Evidence(self.task, self.function, limits)
                evidence.banned.clear()  # it may well be the reference with a twist
                evidence.gather()
            if not evidence.failures:
                text = f"passes every case of `{self.task.name}`. Add a case that it gets wrong"
                raise BadHomework(self.function, f"`{self.function.__name__}` {text}.")
            error = evidence.failures[0].error
            if all(isinstance(t.error, NameError | TypeError) for t in evidence.trials) and error:
                text = f"cannot be run. {describe_error(error).splitlines()[0]}"
                raise BadHomework(self.function, f"`{self.function.__name__}` {text}", error)
            self.seen = Behaviour.of(evidence.trials)
            self.visible = sum(id(trial.args) in visible for trial in evidence.trials)
        return self.seen

    def __call__(self, evidence: Evidence) -> bool:
        return self.try_out()(evidence)


DRAFTS: dict[str, Draft] = {}


def exercise(
    *unnamed: Any,
    cases: Cases = (),
    hidden: Cases = (),
    hints: Sequence[str] = (),
    writes: str | None = None,
    points: float = 1,
    may_change: str = "",
    shrinks: bool = True,
    loop: Callable[..., Any] | None = None,
    **contract: Any,
) -> Callable[[Function], Function]:
    """Make the decorated function the reference answer to an exercise. See docs/homework.md.

    `cases` and `hidden` are tuples of arguments, smallest first, or a function that yields them.
    With `loop`, and `ensures` and `example` as for `prove`, the answer is that loop's invariant.
    """
    if unnamed:
        raise TypeError("lt.exercise needs its options by name: @lt.exercise(cases=[...]).")

    def note(reference: Function) -> Function:
        if not inspect.isfunction(inspect.unwrap(reference)):
            raise TypeError("lt.exercise goes above a `def`.")
        task = Exercise(
            reference.__name__,
            reference,
            None,
            [hints] if isinstance(hints, str) else list(hints),
            points=points,
            writes=writes,
            may_change=may_change.split(),
            domain=Boards(),
            shrinks=shrinks,
        )
        draft = Draft(task, cases, hidden, loop, contract)
        require_sense(draft)
        register(task)
        if loop:
            task.decide = invariant_of(loop, **contract)
            declare_proof_mistakes(task.name)
        else:
            task.cases, task.hidden = lambda: draft.try_out()[0], lambda: draft.try_out()[1]
        DRAFTS[task.name] = draft
        return reference

    return note


def require_sense(draft: Draft) -> None:
    task, earlier = draft.task, known_as(draft.task.name)
    if earlier and earlier.lesson is not None:
        raise draft.bad(f"is a name that is taken, by exercise {earlier.label} of the course")
    if earlier and same_module(earlier.reference, task.reference):
        raise draft.bad("is a name that is taken, by an exercise above")
    if type(task.points) not in (int, float) or not 0 <= task.points < math.inf:
        raise draft.bad(f"needs a number from 0 up for `points`, not {task.points!r}")
    if not all(isinstance(hint, str) for hint in task.hints):
        raise draft.bad("needs a list of strings for `hints`")
    for name in filter(None, [task.writes, *task.may_change]):
        if name not in task.parameters:
            raise draft.bad(f"has no parameter called {name!r}")
    allowed = {"ensures", "example", "requires", "decreases"} if draft.loop else set()
    if unknown := set(draft.contract) - allowed:
        raise draft.bad(f"is given `{min(unknown)}`, which is not an option of this exercise")
    if draft.loop and (draft.cases or draft.hidden or {"ensures", "example"} - set(draft.contract)):
        raise draft.bad("has a `loop`, so it needs `ensures` and `example`, and no cases")
    if not draft.loop and not draft.cases:
        raise draft.bad("needs `cases`, a list of tuples of arguments")


def same_module(one: Any, other: Any) -> bool:
    """Say whether one run of one file made both. A notebook's cell may be run again."""
    one, other = inspect.unwrap(one), inspect.unwrap(other)
    return one.__globals__ is other.__globals__ and one.__module__ != "__main__"


def mistake(exercise: Any) -> Callable[[Function], Function]:
    """Make the decorated function a faulty version, named when an answer behaves like it.

    Its docstring is what the student is told.
    """
    if inspect.isfunction(exercise) and not known_as(exercise.__name__):  # it has no brackets
        raise BadHomework(exercise, 'lt.mistake needs its exercise: @lt.mistake("its_name").')

    def note(faulty: Function) -> Function:
        name, wanted = faulty.__name__.replace("_", "-"), getattr(exercise, "__name__", exercise)
        if not (task := known_as(wanted)):
            near = get_close_matches(str(wanted), EXERCISES, 1)
            advice = f"Did you mean {near[0]!r}?" if near else "Define it first."
            raise BadHomework(faulty, f"There is no exercise called {wanted!r}. {advice}")
        if task.decide:
            raise BadHomework(faulty, f"The prover names the mistakes in `{task.name}`.")
        if not faulty.__doc__:
            raise BadHomework(faulty, f"`{faulty.__name__}` needs a docstring, for the student.")
        for other in [m for m in MISTAKES if m.name == name and m.applies_to(task.name)]:
            if not isinstance(other.fits, Faulty) or same_module(other.fits.function, faulty):
                raise BadHomework(faulty, f"`{name}` is a name that is taken, by another mistake.")
            MISTAKES.remove(other)
        add_mistake(task.name, name, sentences(faulty.__doc__), Faulty(faulty, task))
        return faulty

    return note


def load(path: Path | str, proofs: bool = True) -> list[str]:
    """Run an instructor's module, try out all that is in it, and name its exercises.

    Without `proofs`, the instructor's own invariants are taken on trust, which is quicker.
    """
    path, before = Path(path).resolve(), dict(DRAFTS)
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    run(path)
    drafts = [draft for name, draft in DRAFTS.items() if draft is not before.get(name)]
    faulty = [m.fits for m in MISTAKES if isinstance(m.fits, Faulty) and m.fits.seen is None]
    if not drafts and not faulty:
        raise ValueError(f"{path.name} has no function marked with @lt.exercise.")
    for draft in drafts:
        if not draft.loop:
            draft.try_out()
        elif proofs:
            draft.prove(draft.loop)
    for version in faulty:
        version.try_out()
    return [draft.task.name for draft in drafts]


def run(path: Path) -> None:
    module = ModuleType("lifeteach_homework")
    module.__file__ = str(path)
    linecache.checkcache(str(path))  # the prover reads its source
    sys.modules[module.__name__] = module  # as a dataclass needs, but only while it loads
    sys.path.append(str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BadHomework:
        raise
    except (Exception, SystemExit) as error:
        what = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        raise ValueError(f"{path.name}, line {line_of(error, str(path)) or 1}: {what}") from None
    finally:
        del sys.modules[module.__name__]
        sys.path.remove(str(path.parent))
