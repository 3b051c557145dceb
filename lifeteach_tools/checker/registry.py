"""What an exercise and a known mistake are, and the lists of them."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, TypeVar

from lifeteach_tools.checker.trial import Domain, Fault, Trial
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.prover.proof import MiswrittenCall
from lifeteach_tools.running.values import Arguments

if TYPE_CHECKING:
    from lifeteach_tools.checker.evidence import Evidence

Function = TypeVar("Function", bound=Callable[..., object])
Cases = Callable[[], Iterable[Arguments]]
Test = Callable[["Evidence"], object]  # true if a mistake fits; a string or a Fault says more
Examination = Callable[["Evidence"], Fault | None]


@dataclass(eq=False)
class Exercise:
    """A function for a student to write, and how it is judged."""

    name: str
    reference: Callable[..., Any]  # gives the signature, correct results and the worked solution
    lesson: int | None  # None for homework
    hints: Sequence[str]
    label: str = ""  # what the lesson calls it, such as "6B"
    called: str = ""  # the function's name in today's lesson, if that is no longer `name`
    points: float = 1
    cases: Cases = lambda: [()]  # smallest first
    hidden: Cases = list  # more cases, which a handout leaves out
    results: Sequence[object] | None = None  # for each case, in a handout, which has no reference
    parameters: list[str] = field(default_factory=list)  # the reference's, unless they are given
    writes: str | None = None  # the parameter that holds the result, if it is not returned
    may_change: Sequence[str] = ()  # other parameters that an answer is free to change
    domain: Domain = Domain()
    judge: Callable[[Trial], Fault | None] | None = None  # instead of comparing results
    then: Examination | None = None  # a last test, once all cases pass
    decide: Examination | None = None  # instead of any cases, and for an answer with any parameters
    before: Callable[..., None] | None = None  # called with the arguments, just before each call
    draw: Callable[["Evidence"], list[Panel]] | None = None  # instead of the usual picture
    shrinks: bool = True  # False if a failing case, cut down, might break the precondition
    banned: Sequence[Callable[..., object]] = ()  # others, besides the reference, that do the job

    def __post_init__(self) -> None:
        self.called = self.called or self.name
        code = inspect.unwrap(self.reference).__code__
        self.parameters = self.parameters or list(code.co_varnames[: code.co_argcount])

    @property
    def is_homework(self) -> bool:
        return self.lesson is None


@dataclass
class Mistake:
    """A known cause of failure."""

    name: str  # empty if it is worth a sentence, but not a name
    exercises: list[str]  # empty for all
    section: str  # the heading in the lessons to read again
    explanation: str
    fits: Test | None = None
    calls_again: bool = True  # so it is not tried on an answer that had to be stopped
    shows: Callable[[Trial], object] | None = None  # whether its cause can be seen in a failure

    def applies_to(self, exercise: str) -> bool:
        return not self.exercises or exercise in self.exercises


EXERCISES: dict[str, Exercise] = {}
MISTAKES: list[Mistake] = []  # the first that fits is named
DIAGNOSES: dict[str, Examination] = {}  # by exercise: tried next, and may name any mistake
UNNAMED: list[Mistake] = []  # tried when there is still no name
SHOWN: list[Callable[..., object]] = []  # the functions that lessons print


def register(task: Exercise) -> None:
    """Add a homework's exercise, in place of any exercise of that name.

    The mistakes of the one that it replaces do not apply to it. So a homework may be called `step`,
    and adding to the course breaks nobody's homework.
    """
    EXERCISES.pop(task.name, None)  # so that it goes last
    EXERCISES[task.name] = task
    DIAGNOSES.pop(task.name, None)
    for entries in (MISTAKES, UNNAMED):
        entries[:] = [
            replace(entry, exercises=[name for name in entry.exercises if name != task.name])
            for entry in entries
            if entry.exercises != [task.name]
        ]


def mistake(
    exercises: str,
    section: str = "",
    name: str | None = None,
    *,
    named: bool = True,
    shows: Callable[[Trial], object] | None = None,
    calls_again: bool = True,
) -> Callable[[Function], Function]:
    """Register a test for a mistake, named after the function and explained by its docstring.

    `exercises` holds names with spaces between them, and "" means every exercise. With
    `named=False`, the docstring is shown only as a tip. For the other options, see `Mistake`.
    """

    def note(fits: Function) -> Function:
        key = (name or fits.__name__.replace("_", "-")) if named else ""
        explanation = sentences(fits.__doc__)
        entry = Mistake(key, exercises.split(), section, explanation, fits, calls_again, shows)
        (MISTAKES if named else UNNAMED).append(entry)
        return fits

    return note


def tip(exercises: str) -> Callable[[Function], Function]:
    """Register a function that may return a sentence of help, for a failure that has no name."""

    def note(helps: Function) -> Function:
        UNNAMED.append(Mistake("", exercises.split(), "", "", helps))
        return helps

    return note


def declare_mistake(name: str, exercises: str, section: str, explanation: str) -> None:
    """Register a mistake that has no test of its own: the exercise names it, in a Fault."""
    MISTAKES.append(Mistake(name, exercises.split(), section, sentences(explanation)))


def shown(function: Function) -> Function:
    """Note that a lesson prints this function, so that `build` keeps the two copies the same."""
    SHOWN.append(function)
    return function


def sentences(text: str | None) -> str:
    """Join the lines of a docstring into one."""
    return " ".join((text or "").split())


def entry_for(name: str, exercise: str) -> Mistake:
    """Look up a mistake, which may be explained differently for different exercises."""
    entries = [m for m in MISTAKES if m.name == name and m.applies_to(exercise)]
    return min(entries, key=lambda entry: not entry.exercises)  # the exercise's own comes first


def known_as(name: str) -> Exercise | None:
    """Return the exercise that a function of this name answers."""
    return EXERCISES.get(name) or next((t for t in EXERCISES.values() if t.called == name), None)


def find(exercise: object) -> Exercise:
    """Look an exercise up by its name or label, or by a function of that name."""
    name = getattr(exercise, "__name__", exercise)
    if not isinstance(name, str):
        raise MiswrittenCall(f'Name the exercise in quotes, such as "1A", not with {exercise!r}.')
    labelled = {task.label: task for task in EXERCISES.values() if task.label}
    if task := known_as(name) or labelled.get(name.upper()):
        return task
    near = get_close_matches(name.lower(), EXERCISES, 1)
    advice = f"Did you mean {near[0]!r}?" if near else f"They are: {', '.join(EXERCISES)}."
    raise MiswrittenCall(
        f"There is no exercise called {name!r}. {advice} To check a function of another name, "
        f'say which exercise it answers: lt.check(function, "{(near or ["step"])[0]}"). '
        "In homework, run the first cell first."
    )
