"""What an exercise and a known mistake are, and the lists of them."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, TypeVar

from lifeteach_tools.checker.trial import Domain, Fault, Trial
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.running.values import Arguments

Function = TypeVar("Function", bound=Callable[..., Any])
Cases = Callable[[], Iterable[Arguments]]
Test = Callable[[Any], Any]  # it is given the Evidence


@dataclass(eq=False)
class Exercise:
    name: str
    reference: Callable[..., Any]  # gives the signature, the right results and the worked solution
    lesson: int | None  # None for homework
    hints: Sequence[str]
    label: str = ""  # what the lesson calls it, such as "6B"
    called: str = ""  # the function's name in today's lesson, if that is no longer `name`
    points: float = 1
    cases: Cases = lambda: [()]  # smallest first
    hidden: Cases = list  # more cases, which a handout leaves out
    results: Sequence[Any] | None = None  # for each case, in a handout, which has no reference
    parameters: list[str] = field(default_factory=list)  # the reference's, unless they are given
    writes: str | None = None  # the parameter that holds the result, if it is not returned
    may_change: Sequence[str] = ()  # other parameters that an answer is free to change
    domain: Domain = Domain()
    judge: Callable[[Trial], Fault | None] | None = None  # instead of comparing results
    then: Test | None = None  # a last test, once all cases pass, which may give a Fault
    decide: Test | None = None  # instead of any cases, and for an answer with any parameters
    before: Callable[..., None] | None = None  # called with the arguments, just before each call
    draw: Callable[[Any], list[Panel]] | None = None  # instead of the usual picture
    shrinks: bool = True  # False if a failing case, cut down, might break the precondition
    banned: Sequence[Callable[..., Any]] = ()  # functions, besides the reference, that do the job

    def __post_init__(self) -> None:
        self.called = self.called or self.name
        code = inspect.unwrap(self.reference).__code__
        self.parameters = self.parameters or list(code.co_varnames[: code.co_argcount])


@dataclass
class Mistake:
    """A known cause of failure."""

    name: str  # empty if it is worth a sentence, but not a name
    exercises: list[str]  # empty for all
    section: str  # the heading in the lessons to read again
    explanation: str
    fits: Test | None = None  # true if it does; a string or a Fault has more to show
    calls_again: bool = True  # so it is not tried on an answer that had to be stopped
    shows: Callable[[Trial], Any] | None = None  # whether its cause can be seen in a failure

    def applies_to(self, exercise: str) -> bool:
        return not self.exercises or exercise in self.exercises


EXERCISES: dict[str, Exercise] = {}
MISTAKES: list[Mistake] = []  # the first that fits is named
DIAGNOSES: dict[str, Test] = {}  # by exercise: tried next, and may give a Fault with any name
UNNAMED: list[Mistake] = []  # tried when there is still no name
SHOWN: list[Callable[..., Any]] = []


def mistake(
    exercises: str,
    section: str = "",
    name: str | None = None,
    *,
    named: bool = True,
    shows: Callable[[Trial], Any] | None = None,
    calls_again: bool = True,
) -> Callable[[Function], Function]:
    """Register a test for a mistake, named after the function and explained by its docstring."""

    def register(fits: Function) -> Function:
        key = (name or fits.__name__.replace("_", "-")) if named else ""
        entry = Mistake(
            key, exercises.split(), section, sentences(fits.__doc__), fits, calls_again, shows
        )
        (MISTAKES if named else UNNAMED).append(entry)
        return fits

    return register


def declare_mistake(name: str, exercises: str, section: str, explanation: str) -> None:
    """Register a mistake that has no test of its own: the exercise names it, in a Fault."""
    MISTAKES.append(Mistake(name, exercises.split(), section, sentences(explanation)))


def shown(function: Function) -> Function:
    """Note that a lesson prints this function, so that `build` keeps the two copies the same."""
    SHOWN.append(function)
    return function


def sentences(text: str | None) -> str:
    return " ".join((text or "").split())


def entry_for(name: str, exercise: str) -> Mistake:
    entries = [m for m in MISTAKES if m.name == name and m.applies_to(exercise)]
    return min(entries, key=lambda entry: not entry.exercises)  # the exercise's own comes first


def known_as(name: str) -> Exercise | None:
    """Return the exercise that a function of this name answers."""
    return EXERCISES.get(name) or next((t for t in EXERCISES.values() if t.called == name), None)


def find(exercise: Any) -> Exercise:
    """Look an exercise up by its name or label, or by a function of that name."""
    name = getattr(exercise, "__name__", exercise)
    if not isinstance(name, str):
        raise TypeError(f'Name the exercise in quotes, such as "step", not with {exercise!r}.')
    labelled = {task.label: task for task in EXERCISES.values() if task.label}
    if task := known_as(name) or labelled.get(name.upper()):
        return task
    near = get_close_matches(name.lower(), EXERCISES, 1)
    advice = f"Did you mean {near[0]!r}?" if near else f"They are: {', '.join(EXERCISES)}."
    raise ValueError(
        f"There is no exercise called {name!r}. {advice} To check a function of another name, "
        f'say which exercise it answers: lt.check(function, "{(near or ["step"])[0]}"). '
        "In homework, run the first cell first."
    )


def tip(exercises: str) -> Callable[[Function], Function]:
    """Register a function that may return a sentence of help, for a failure that has no name."""

    def register(helps: Function) -> Function:
        UNNAMED.append(Mistake("", exercises.split(), "", "", helps))
        return helps

    return register
