"""An instructor's own exercises: `lt.exercise`, `lt.mistake`, and loading a module of them."""

import inspect
import linecache
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any

from lifeteach_tools.checker.invariants import declare_proof_mistakes, invariant_of
from lifeteach_tools.checker.registry import (
    EXERCISES,
    MISTAKES,
    Exercise,
    Function,
    known_as,
    register,
    sentences,
)
from lifeteach_tools.classroom.homework.drafts import (
    BadHomework,
    Draft,
    FaultyVersion,
    GivenCases,
    line_of,
)
from lifeteach_tools.classroom.homework.recorded import add_mistake
from lifeteach_tools.course.boards import Boards

DRAFTS: dict[str, Draft] = {}  # by the exercise's name


def exercise(
    *unnamed: object,
    cases: GivenCases = (),
    hidden: GivenCases = (),
    hints: Sequence[str] = (),
    writes: str | None = None,
    points: float = 1,
    may_change: str = "",
    shrinks: bool = True,
    loop: Callable[..., object] | None = None,
    **contract: Any,
) -> Callable[[Function], Function]:
    """Make the decorated function the reference answer to an exercise. See docs/homework.md.

    `cases` and `hidden` are tuples of arguments, smallest first, or a function that yields them.
    With `loop`, and `ensures` and `example` as for `prove`, the answer is that loop's invariant.
    If the course has an exercise of the same name, this one takes its place.
    """
    if unnamed:
        raise TypeError("lt.exercise needs its options by name: @lt.exercise(cases=[...]).")

    def note(reference: Function) -> Function:
        if not inspect.isfunction(inspect.unwrap(reference)):
            raise TypeError("lt.exercise goes above a `def`.")
        task = Exercise(
            reference.__name__,
            reference,
            lesson=None,
            hints=[hints] if isinstance(hints, str) else list(hints),
            points=points,
            writes=writes,
            may_change=may_change.split(),
            domain=Boards(),
            shrinks=shrinks,
        )
        draft = Draft(task, cases, hidden, loop, contract)
        if task.name in DRAFTS and same_module(DRAFTS[task.name].task.reference, reference):
            raise draft.bad("is a name that is taken, by an exercise above")
        draft.require_sensible_options()
        register(task)
        if loop:
            task.decide = invariant_of(loop, **contract)
            declare_proof_mistakes(task.name)
        else:
            task.cases = lambda: draft.tried.visible
            task.hidden = lambda: draft.tried.hidden
        DRAFTS[task.name] = draft
        return reference

    return note


def same_module(one: Callable[..., object], other: Callable[..., object]) -> bool:
    """Say whether one run of one file made both functions. A notebook's cell may be run again."""
    is_one_run = inspect.unwrap(one).__globals__ is inspect.unwrap(other).__globals__
    return is_one_run and one.__module__ != "__main__"


def mistake(exercise: str | Callable[..., object]) -> Callable[[Function], Function]:
    """Make the decorated function a faulty version, named when an answer behaves like it.

    Its docstring is what the student is told.
    """
    wanted = str(getattr(exercise, "__name__", exercise))
    if inspect.isfunction(exercise) and not known_as(wanted):  # `@lt.mistake` with no brackets
        raise BadHomework(exercise, 'lt.mistake needs its exercise: @lt.mistake("its_name").')

    def note(faulty: Function) -> Function:
        name = faulty.__name__.replace("_", "-")
        task = known_as(wanted)
        if not task:
            near = get_close_matches(wanted, EXERCISES, 1)
            advice = f"Did you mean {near[0]!r}?" if near else "Define it first."
            raise BadHomework(faulty, f"There is no exercise called {wanted!r}. {advice}")
        if task.decide:
            raise BadHomework(faulty, f"The prover names the mistakes in `{task.name}`.")
        if not faulty.__doc__:
            raise BadHomework(faulty, f"`{faulty.__name__}` needs a docstring, for the student.")
        for other in [m for m in MISTAKES if m.name == name and m.applies_to(task.name)]:
            if not isinstance(other.fits, FaultyVersion) or same_module(
                other.fits.function, faulty
            ):
                raise BadHomework(faulty, f"`{name}` is a name that is taken, by another mistake.")
            MISTAKES.remove(other)  # from an earlier run of the same code
        add_mistake(task.name, name, sentences(faulty.__doc__), FaultyVersion(faulty, task))
        return faulty

    return note


def load(path: Path | str, proofs: bool = True) -> list[str]:
    """Run an instructor's module, try out all that is in it, and name its exercises.

    Without `proofs`, the instructor's own invariants are taken on trust, which is quicker.
    """
    path = Path(path).resolve()
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    before = dict(DRAFTS)
    run_module(path)
    drafts = [draft for name, draft in DRAFTS.items() if draft is not before.get(name)]
    untried = [
        m.fits for m in MISTAKES if isinstance(m.fits, FaultyVersion) and not m.fits.behaviour
    ]
    if not drafts and not untried:
        raise ValueError(f"{path.name} has no function marked with @lt.exercise.")
    for draft in drafts:
        if not draft.loop:
            draft.task.cases()  # which tries the reference out
        elif proofs:
            draft.require_proof(draft.loop)
    for version in untried:
        version.try_out()
    return [draft.task.name for draft in drafts]


def run_module(path: Path) -> None:
    """Run a file afresh, where `import` would keep the first version that it saw."""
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
