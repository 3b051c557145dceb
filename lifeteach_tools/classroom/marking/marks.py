"""From the runs of a student's notebooks to their marks, and the reasons for a human to look."""

import ast
import platform
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from lifeteach_tools.classroom.marking import supervise
from lifeteach_tools.classroom.marking.handin import HandIn
from lifeteach_tools.classroom.marking.notebooks import Notebook, exercise_of, released, signature
from lifeteach_tools.classroom.marking.supervise import Attempt, Run, Settings
from lifeteach_tools.classroom.marking.written import Answer, written_in
from lifeteach_tools.course.exercises import EXERCISES, Verdict
from lifeteach_tools.course.listing import listing

NEWER_ERRORS = re.compile(r"\b(Syntax|Import|ModuleNotFound|Attribute)Error")
NEWER_SYNTAX = re.compile(r"""^type \w+|(def|class) \w+\[|\bt["']|\bf(["']).*\{[^}]*\2""", re.M)
ANNOTATED = re.compile(r"def .*(: *\w.*\)|->)")


@dataclass
class Marked:
    handin: HandIn
    notes: list[str]  # about the hand-in as a whole
    attempts: dict[str, Attempt] = field(default_factory=dict)
    doubts: dict[str, list[str]] = field(default_factory=dict)  # by exercise
    written: dict[str, Answer] = field(default_factory=dict)
    present: set[int | None] = field(default_factory=set)  # the lessons handed in
    attempted: set[int | None] = field(default_factory=set)  # and those that were worked on
    unknown: set[str] = field(default_factory=set)


def title(exercise: str) -> str:
    task = EXERCISES[exercise]
    return f"{task.label} ({task.called})" if task.label else task.called


def plain_verdict(exercise: str, status: str, message: str) -> Verdict:
    return Verdict(exercise, status, message, called=EXERCISES[exercise].called)


def mark(handin: HandIn, settings: Settings) -> Marked:
    books, notes = handin.open()
    marked, runs = Marked(handin, notes), []
    deadline = time.monotonic() + settings.handin_seconds
    for book in books:
        marked.written |= written_in(book)
        marked.present |= book.lessons
        if is_worth_running(book, settings.exercises):
            runs.append(run := supervise.run(book, settings, deadline))
            marked.notes += remarks(run)
            marked.unknown |= run.unknown
    for name in settings.exercises:
        decide(name, books, runs, marked)
    return marked


def is_worth_running(book: Notebook, exercises: list[str]) -> bool:
    has_exercises = (book.checked | book.exercises()) & set(exercises)
    has_unknown_checks = book.checked - set(EXERCISES)  # which are to be reported
    # A notebook of the student's own may hold anything. Lesson 00 is ours, and has no exercises.
    is_their_own = not (book.lessons or book.is_lesson)
    return not book.untouched and bool(has_exercises or has_unknown_checks or is_their_own)


def decide(name: str, books: list[Notebook], runs: list[Run], marked: Marked) -> None:
    """Choose which notebook's answer to an exercise counts, and note any doubts about it."""
    tried = [(run, attempt) for run in runs if (attempt := attempt_in(run, name))]
    begun = [(run, attempt) for run, attempt in tried if attempt.verdict.status != "not attempted"]
    # A helper of this name in another lesson's notebook gives way to the answer in its own.
    own = [(run, attempt) for run, attempt in begun if is_at_home(run.book, attempt)]
    marked.attempted |= {EXERCISES[name].lesson} if own else set()
    doubts = marked.doubts[name] = []
    if tried:
        run, attempt = (own or begun or tried)[-1]
        doubts += doubts_about(attempt, run)
        if len({(other.source, other.verdict.status) for _, other in own}) > 1:
            doubts.append(f"has different answers in two notebooks: {run.book.name} was marked")
        books = [run.book]
    else:
        whole = all(run.finished for run in runs)
        message = (
            "No answer was found." if whole else "Marking stopped before it reached an answer."
        )
        attempt = Attempt(plain_verdict(name, "not attempted", message))
    marked.attempts[name] = attempt
    saved = {status for book in books for status in book.saved(name)}
    if saved and bool(attempt.verdict) != ("passed" in saved):
        said = "passed" if "passed" in saved else min(saved)
        doubts.append(f'is "{attempt.verdict.status}" here, but its saved check says "{said}"')


def is_at_home(book: Notebook, attempt: Attempt) -> bool:
    """Say whether a function is meant as an answer, and is not a helper from an earlier lesson."""
    lesson = EXERCISES[attempt.verdict.exercise].lesson
    return lesson in (book.lessons or {lesson}) or attempt.when == "check" and not book.is_lesson


def where(run: Run, number: int) -> str:
    """Name a cell by its first line, since a notebook does not show which number it is."""
    first = run.book.cells[number].source.strip().split("\n")[0]
    return f"the cell that starts `{first[:50].strip()}`"


def attempt_in(run: Run, name: str) -> Attempt | None:
    """Return a notebook's answer. One that an error kept from being defined has failed."""
    attempt = run.attempts.get(name)
    for (number, why), lost in run.errors.items():
        if name in map(exercise_of, lost) and (
            not attempt or attempt.verdict.status == "not attempted"
        ):
            message = f"The cell with this answer stopped before it was defined: {why}."
            return Attempt(
                plain_verdict(name, "failed", message), "", run.book.cells[number].source
            )
    return attempt


def doubts_about(attempt: Attempt, run: Run) -> Iterator[str]:
    """Yield the rest of each sentence that starts with the exercise's name."""
    verdict, name = attempt.verdict, attempt.verdict.exercise
    if verdict:
        if attempt.when == "end":
            yield "passes only as it stands at the end of the notebook, and at no check"
        elif attempt.when == "again":
            yield "fails in Run All, but passes if the cells run out of order and past their errors"
        if not attempt.source:
            yield "passes, but its code is not in the notebook"
        elif wording(attempt.source) in {solution_wording(name), *released()}:
            yield "is the worked solution word for word"
        return
    if verdict.status == "not attempted":
        return
    if verdict.mistake == "never-finishes":
        yield "ran out of time, and had to be stopped"
    elif verdict.mistake == "uses-reference":
        yield "hands the job to lifeteach's own answer"
    elif verdict.stopped:
        yield f"was cut short ({verdict.message.splitlines()[0].rstrip('.')})"
    if not attempt.when:
        yield "is in a cell that cannot run"
        return
    lost = {place: set(names) & set(attempt.uses) for place, names in run.errors.items()}
    for (number, why), names in [pair for pair in lost.items() if pair[1]][:3]:
        yield f"needs `{min(names)}` from {where(run, number)}, which stopped: {why}"
    if "NameError" in verdict.message and not any(lost.values()):
        yield "uses a name that the notebook never defines"


def wording(source: str) -> str:
    """Identify a function, apart from its name, docstring, comments and layout."""
    with suppress(SyntaxError, ValueError, IndexError, RecursionError):
        if isinstance(node := ast.parse(source).body[0], ast.FunctionDef):
            node.name, node.body = "f", node.body[1:] if ast.get_docstring(node) else node.body
            source = ast.unparse(node)
    return signature(source)


@cache
def solution_wording(name: str) -> str:
    with suppress(OSError, TypeError, AssertionError):  # a homework's reference may be a lambda
        return wording(listing(EXERCISES[name].reference))
    return ""


def remarks(run: Run) -> Iterator[str]:
    book = run.book
    if not run.finished:
        yield f"{book.name} could not be run to its end, for lack of time or memory."
    if run.unknown:
        yield f"{book.name} checks {', '.join(sorted(run.unknown))}, which is no known exercise."
    for number, why in run.errors:
        if why.startswith("it "):  # we stopped it, and the student's Jupyter may not have
            yield f"In {book.name}, {where(run, number)} was cut short: {why}."
    if needs_newer_python(run):
        theirs = (
            f"Python {book.python[0]}.{book.python[1]}" if book.python[1:] else "another Python"
        )
        yield (
            f"{book.name} may need a newer Python: it was saved by {theirs}, and has errors under "
            f"the marker's {platform.python_version()}. Mark it again with the newer one."
        )


def needs_newer_python(run: Run) -> bool:
    """Say whether there are errors here that a newer Python might not have given the student."""
    book, ours = run.book, sys.version_info[:2]
    errors = [(book.cells[k], why) for k, why in run.errors if not book.cells[k].raised]
    if not book.python:
        return any("SyntaxError" in why and NEWER_SYNTAX.search(c.source) for c, why in errors)
    said = [why for _, why in errors] + [a.verdict.message for a in run.attempts.values()]
    # From 3.14, an annotation may use a name that does not exist.
    annotated = any("NameError" in why and ANNOTATED.search(c.source) for c, why in errors)
    lazy = annotated and ours < (3, 14) <= book.python
    return book.python > ours and (lazy or any(map(NEWER_ERRORS.search, said)))
