"""One student's marks, from all of their notebooks, and the reasons for a human to look."""

import ast
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lifeteach_tools.classroom.marking.collecting.handin import HandIn
from lifeteach_tools.classroom.marking.collecting.notebooks import (
    Assignment,
    Notebook,
    NotebookCell,
    exercise_of,
    released_signatures,
    sets,
    signature,
)
from lifeteach_tools.classroom.marking.executing import supervise
from lifeteach_tools.classroom.marking.executing.protocol import Attempt, JudgedAt
from lifeteach_tools.classroom.marking.executing.supervise import NotebookRun, RunSettings
from lifeteach_tools.classroom.marking.syllabus import Syllabus
from lifeteach_tools.classroom.marking.written import WrittenAnswer, first_line, written_in
from lifeteach_tools.course.exercises import EXERCISES, Verdict
from lifeteach_tools.course.listing import listing

# What code raises here if it uses something that only a newer Python has.
VERSION_ERRORS = {"SyntaxError", "ImportError", "ModuleNotFoundError", "AttributeError"}


@dataclass
class MarkedHandIn:
    handin: HandIn
    notes: list[str]  # about the hand-in as a whole
    attempts: dict[str, Attempt] = field(default_factory=dict)  # the one that counts, by exercise
    doubts: dict[str, list[str]] = field(default_factory=dict)  # by exercise
    # By question. There are several where copies of a notebook differ.
    written: dict[str, list[WrittenAnswer]] = field(default_factory=dict)
    other_prose: list[NotebookCell] = field(default_factory=list)  # under no written question
    handed_in: set[Assignment] = field(default_factory=set)
    worked_on: set[Assignment] = field(default_factory=set)
    unknown: set[str] = field(default_factory=set)  # exercises and questions that nobody has set


def mark(handin: HandIn, syllabus: Syllabus, settings: RunSettings) -> MarkedHandIn:
    books, notes = handin.open()
    marked = MarkedHandIn(handin, notes)
    runs: list[NotebookRun] = []
    for book in sorted(books, key=lambda book: not book.is_helper):  # the last is preferred
        marked.handed_in |= book.assignments
        collect_writing(book, syllabus, marked)
        if is_worth_running(book, syllabus):
            seconds_left = settings.handin_seconds - sum(run.seconds for run in runs)
            run = supervise.run(book, settings, seconds_left)
            runs.append(run)
            marked.notes += remarks_on(run)
            marked.unknown |= run.unknown
    for name in syllabus.exercises:
        choose_attempt(name, books, runs, marked)
    return marked


def collect_writing(book: Notebook, syllabus: Syllabus, marked: MarkedHandIn) -> None:
    answers, other_prose = written_in(book, syllabus)
    for label, answer in answers.items():
        earlier = marked.written.get(label, [])
        differing = [other for other in earlier if signature(other.text) != signature(answer.text)]
        marked.written[label] = [*differing, answer]
        marked.worked_on.add(syllabus.known_questions[label].assignment)
    labels = {cell.answers for cell in book.cells if cell.answers}
    marked.unknown |= labels - syllabus.known_questions.keys()
    is_being_marked = not book.assignments or book.assignments & set(syllabus.assignments)
    if other_prose and is_being_marked:
        marked.other_prose += other_prose
        marked.notes.append(
            f"{book.name} has added text that is under no written question, starting "
            f'"{first_line(other_prose[0].source)[:50]}". It is at the end of the feedback page.'
        )


def is_worth_running(book: Notebook, syllabus: Syllabus) -> bool:
    has_exercises = book.exercises & syllabus.exercises.keys()
    has_unknown_checks = book.checked - EXERCISES.keys()  # which are to be reported
    # A notebook of the student's own may hold anything. Lesson 00 is ours, and has no exercises.
    is_their_own = not (book.assignments or book.is_lesson)
    return not book.is_untouched and bool(has_exercises or has_unknown_checks or is_their_own)


def choose_attempt(
    name: str, books: list[Notebook], runs: list[NotebookRun], marked: MarkedHandIn
) -> None:
    """Choose which notebook's answer to an exercise counts, and note any doubts about it.

    An answer that passes in any copy earns the mark. Otherwise the last copy's is shown.
    """
    tried = {run: attempt for run in runs if (attempt := attempt_in(run, name))}
    begun = [run for run in tried if tried[run].verdict.status != "not attempted"]
    # A helper of this name in another lesson's notebook gives way to the answer in its own.
    meant = []
    for run in begun:
        if assignments := answered_for(run.book, tried[run]):
            marked.worked_on |= assignments
            meant.append(run)

    doubts: list[str] = []
    if candidates := meant or begun or list(tried):
        passing = [run for run in candidates if tried[run].verdict]
        run = (passing or candidates)[-1]
        attempt = tried[run]
        books = [run.book]
        doubts += doubts_about(attempt, run)
        answers = [tried[other] for other in meant if not other.book.is_helper]
        if len({(answer.source, answer.verdict.status) for answer in answers}) > 1:
            doubts.append(f"has different answers in two notebooks: {run.book.name} was marked")
    elif all(run.is_finished for run in runs):
        attempt = unjudged(name, "not attempted", "No answer was found.")
    else:
        attempt = unjudged(name, "not attempted", "Marking stopped before it reached an answer.")

    marked.attempts[name] = attempt
    marked.doubts[name] = [*doubts, *differences_from_saved(attempt.verdict, books)]


def differences_from_saved(verdict: Verdict, books: list[Notebook]) -> Iterator[str]:
    """Yield a doubt if the student was shown another verdict when they last ran the check."""
    saved = {
        status
        for book in books
        for cell in book.code
        for name, status in cell.saved_verdicts
        if name == verdict.exercise and not cell.is_demonstration
    }
    said = "passed" if "passed" in saved else "failed"
    if verdict.hidden and said == "passed":
        yield "passes the cases in the handout, but fails on a hidden case"
    elif saved and bool(verdict) != (said == "passed"):
        yield f'is "{verdict.status}" here, but its saved check says "{said}"'


def answered_for(book: Notebook, attempt: Attempt) -> set[Assignment]:
    """Return the assignments in which a function is an answer. A mere helper has none."""
    name = attempt.verdict.exercise
    if not book.assignments or (attempt.judged_at == JudgedAt.CHECK and not book.is_lesson):
        return {EXERCISES[name].lesson}
    return {assignment for assignment in book.assignments if sets(assignment, name)}


def unjudged(name: str, status: str, message: str, source: str = "") -> Attempt:
    """Make the attempt for an answer that never reached the checker."""
    return Attempt(Verdict(name, status, message, called=EXERCISES[name].called), source=source)


def attempt_in(run: NotebookRun, name: str) -> Attempt | None:
    """Return a notebook's answer. One that an error kept from being defined has failed."""
    attempt = run.attempts.get(name)
    if attempt and attempt.verdict.status != "not attempted":
        return attempt
    for error in run.errors:
        if name in map(exercise_of, error.lost_names):
            message = f"The cell with this answer stopped before it was defined: {error.why}."
            return unjudged(name, "failed", message, run.book.cells[error.cell].source)
    return attempt


def describe_cell(run: NotebookRun, number: int) -> str:
    """Name a cell by its first line, since a notebook does not show which number it is."""
    return f"the cell that starts `{first_line(run.book.cells[number].source)[:50].strip()}`"


def doubts_about(attempt: Attempt, run: NotebookRun) -> Iterator[str]:
    """Yield the rest of each sentence that starts with the exercise's name."""
    verdict = attempt.verdict
    if verdict:
        if attempt.judged_at == JudgedAt.END:
            yield "passes only as it stands at the end of the notebook, and at no check"
        elif attempt.judged_at == JudgedAt.SECOND_RUN:
            yield "fails in Run All, but passes if the cells run out of order and past their errors"
        wording = wording_of(attempt.source)
        if not attempt.source:
            yield "passes, but its code is not in the notebook"
        elif wording == solution_wording(verdict.exercise) or wording in released_signatures():
            yield "is the worked solution word for word"
        return
    if verdict.status == "not attempted":
        return
    if verdict.mistake == "never-finishes":
        yield "ran out of time, and had to be stopped"
    elif verdict.mistake == "uses-reference":
        yield "hands the job to lifeteach's own answer"
    elif verdict.stopped:
        yield f"was cut short ({first_line(verdict.message).rstrip('.')})"
    if not attempt.judged_at:
        yield "is in a cell that cannot run"
        return
    causes = [(e, lost) for e in run.errors if (lost := set(e.lost_names) & set(attempt.uses))]
    for error, lost in causes[:3]:
        cell = describe_cell(run, error.cell)
        yield f"needs `{min(lost)}` from {cell}, which stopped: {error.why}"
    if verdict.raised == "NameError" and not causes:
        yield "uses a name that the notebook never defines"


def wording_of(source: str) -> str:
    """Identify a function, apart from its name, docstring, comments and layout."""
    with suppress(SyntaxError, ValueError, IndexError, RecursionError):
        node = ast.parse(source).body[0]
        if isinstance(node, ast.FunctionDef):
            node.name = "f"
            if ast.get_docstring(node):
                del node.body[0]
            source = ast.unparse(node)
    return signature(source)


def solution_wording(name: str) -> str:
    with suppress(OSError, TypeError, AssertionError):  # a homework's reference may be a lambda
        return wording_of(listing(EXERCISES[name].reference))
    return ""


def remarks_on(run: NotebookRun) -> Iterator[str]:
    book = run.book
    if not run.is_finished:
        yield f"{book.name} could not be run to its end, for lack of time or memory."
    if run.unknown:
        yield f"{book.name} checks {', '.join(sorted(run.unknown))}, which is no known exercise."
    for error in run.errors:
        if error.was_cut_short:
            yield f"In {book.name}, {describe_cell(run, error.cell)} was cut short: {error.why}."
    if needs_newer_python(run):
        theirs = f"Python {'.'.join(map(str, book.python))}" if book.python else "another Python"
        yield (
            f"{book.name} may need a newer Python: it was saved by {theirs}, and has errors under "
            f"the marker's {platform.python_version()}. Mark it again with the newer one."
        )


def needs_newer_python(run: NotebookRun) -> bool:
    """Say whether there are errors here that a newer Python might not have given the student."""
    book = run.book
    ours = sys.version_info[:2]
    errors = [error for error in run.errors if not book.cells[error.cell].raised]
    if not book.python:  # Colab does not say, so look for a cell that compiled for the student
        return any(e.kind == "SyntaxError" and book.cells[e.cell].was_run for e in errors)
    # From 3.14, an annotation in a `def` line may use a name that does not exist.
    if ours < (3, 14) <= book.python and any(e.kind == "NameError" and e.is_in_def for e in errors):
        return True
    kinds = {error.kind for error in errors} | {a.verdict.raised for a in run.attempts.values()}
    return book.python > ours and bool(kinds & VERSION_ERRORS)
