"""Reading a notebook however untidy it is, and telling our own cells from a student's.

A cell is *ours* if its text is that of a cell in the lessons, today's or an earlier release's.
Only a signature of each earlier cell is kept, in released.txt.
"""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from lifeteach_tools.checker.registry import known_as
from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.handout import PRACTICAL, Lesson
from lifeteach_tools.classroom.stored import WRITTEN
from lifeteach_tools.course.exercises import EXERCISES

RELEASED = Path(__file__).parents[1] / "released.txt"
FIRST_5C = "5e068923"  # the id of the one cell for a written answer in 1.0.0, which has no label

# These two read code as text, because a cell that does not compile must be recognised too.
CHECK = re.compile(r"^lt\.check\((\w+)\)", re.M)
DEFINITION = re.compile(r"(?:^[ \t]*def +|^(?=\w+ *= *l))(\w+)", re.M)  # `def f` or `f = lambda`
# The first line of a check's output, as every release has stored it.
# Every handout comes with "not attempted" stored, so that tells us nothing of the student.
SAVED_VERDICT = re.compile(r"^(\w+): (passed|failed)\b", re.M)

Assignment = Lesson | None  # a lesson's number, PRACTICAL, or None for the instructor's homework


def title_of(assignment: Assignment) -> str:
    if isinstance(assignment, int):
        return f"lesson {assignment:02}"
    return f"the {assignment or 'homework'}"


def sets(assignment: Assignment, exercise: str) -> bool:
    """Say whether an assignment sets an exercise. The practical borrows its own from lessons."""
    lesson = EXERCISES[exercise].lesson
    if assignment == PRACTICAL:
        return lesson is not None and exercise in practical_exercises()
    return lesson == assignment


@cache
def practical_exercises() -> set[str]:
    return read_file(handout.lessons([PRACTICAL])[0]).checked


def exercise_of(function: str) -> str:
    """Return the name of the exercise that a function answers, or else the function's own."""
    exercise = known_as(function)
    return exercise.name if exercise else function


def signature(text: str) -> str:
    """Identify a cell or a function, whatever an editor has done to the ends of its lines."""
    lines = filter(None, map(str.rstrip, text.splitlines()))
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:10]


def signatures_in(paths: list[Path]) -> set[str]:
    return {signature(cell.source) for path in paths for cell in read_file(path).cells}


@cache
def released_signatures() -> set[str]:
    """Return the signatures of the cells and worked solutions of earlier releases."""
    return set(re.sub("#.*", "", RELEASED.read_text(encoding="utf-8")).split())


@cache
def our_signatures() -> set[str]:
    return released_signatures() | signatures_in(handout.lessons() + worked_lessons())


def worked_lessons() -> list[Path]:
    return [path.parent / "solutions" / path.name for path in handout.lessons()]


@dataclass
class NotebookCell:
    source: str
    is_code: bool
    answers: str | None  # the label of the written question that it is the answer cell for
    is_first_5c: bool  # it answers 5C as 1.0.0 asked it
    pictures: list[str]  # those pasted into it, each as a data: address
    saved_verdicts: list[tuple[str, str]]  # each exercise and status in its stored output
    was_run: bool  # in the student's own Jupyter
    raised: bool  # its stored output is an error

    @cached_property
    def is_ours(self) -> bool:
        return signature(self.source) in our_signatures()

    @property
    def is_worked_answer(self) -> bool:
        return "BEGIN SOLUTION" in self.source

    @cached_property
    def is_demonstration(self) -> bool:
        """Whether it is an untouched cell of ours that is neither an exercise nor its check."""
        is_exercise = "raise NotImplementedError" in self.source or self.is_worked_answer
        return self.is_ours and not is_exercise and not CHECK.fullmatch(self.source.strip())

    @cached_property
    def defined(self) -> set[str]:
        """The exercises that its code seems to define."""
        return set(map(exercise_of, DEFINITION.findall(self.source))) & EXERCISES.keys()


@dataclass
class Notebook:
    name: str
    cells: list[NotebookCell]
    python: tuple[int, ...]  # the version that saved it, such as (3, 12), or () if it does not say
    beside: dict[str, bytes] = field(default_factory=dict)  # small files that its code may open
    is_helper: bool = False  # another of the student's notebooks runs it

    @property
    def code(self) -> list[NotebookCell]:
        return [cell for cell in self.cells if cell.is_code]

    @cached_property
    def checked(self) -> set[str]:
        """The exercises that have a check cell here, known to us or not."""
        return {exercise_of(name) for cell in self.code for name in CHECK.findall(cell.source)}

    @cached_property
    def exercises(self) -> set[str]:
        """The exercises that it checks or defines."""
        return self.checked.union(*(cell.defined for cell in self.code))

    @cached_property
    def assignments(self) -> set[Assignment]:
        """Which assignments it is, going by its check cells, since students rename files."""
        checks: Counter[Assignment] = Counter(
            EXERCISES[name].lesson for name in self.checked if name in EXERCISES
        )
        if not self.is_lesson:
            return set(checks)
        practical = practical_exercises()
        if 2 * len(self.checked & practical) > len(self.checked | practical):
            return {PRACTICAL}
        # One check of an earlier exercise, added to a lesson, does not make it two lessons.
        return {lesson for lesson in checks if checks[lesson] > 1} or set(checks)

    @property
    def is_lesson(self) -> bool:
        """Whether most of its cells are ours, as in a lesson or the practical."""
        return 2 * sum(cell.is_ours for cell in self.cells) > len(self.cells)

    @property
    def is_untouched(self) -> bool:
        """Whether its code is still just that of the student edition."""
        return all(cell.is_ours and not cell.is_worked_answer for cell in self.code if cell.source)


def read_file(path: Path) -> Notebook:
    """Read one of our own notebooks, or of the instructor's."""
    try:
        return read(path.name, path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} cannot be read: {error}.") from None


def read(name: str, data: bytes) -> Notebook:
    """Read a notebook of format 3 or 4. nbformat would refuse many that can still be marked."""
    try:
        notebook = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
        sheet = notebook if "cells" in notebook else notebook["worksheets"][0]
        cells = [read_cell(cell) for cell in sheet["cells"] if isinstance(cell, dict)]
    except (ValueError, LookupError, TypeError):
        raise ValueError("it is not a whole Jupyter notebook") from None
    version = re.findall(r"\d{1,3}", text_at(notebook, "metadata", "language_info", "version"))
    return Notebook(name, cells, tuple(map(int, version[:2])))


def read_cell(cell: dict[str, object]) -> NotebookCell:
    source = (text_at(cell, "source") or text_at(cell, "input")).lstrip("\ufeff")
    heading = WRITTEN.match(source.lstrip())
    label = text_at(cell, "metadata", "lifeteach", "written") or (heading and heading[1])
    is_first_5c = not label and cell.get("id") == FIRST_5C
    outputs = members(cell, "outputs")
    shown = "\n".join(text_at(out, "data", "text/plain") or text_at(out, "text") for out in outputs)
    return NotebookCell(
        source,
        is_code=cell.get("cell_type") == "code",
        answers="5C" if is_first_5c else label,
        is_first_5c=is_first_5c,
        pictures=[
            f"data:{kind};base64,{data}"
            for attachment in members(cell, "attachments")
            for kind in ("image/png", "image/jpeg", "image/gif")
            if (data := text_at(attachment, kind))
        ],
        saved_verdicts=[(exercise_of(name), said) for name, said in SAVED_VERDICT.findall(shown)],
        was_run=bool(cell.get("execution_count")),
        raised=any(text_at(output, "output_type") == "error" for output in outputs),
    )


def text_at(value: object, *keys: str) -> str:
    """Return `value[key][key]...` as text, or "" if it is missing. Text may be a list of lines."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return "".join(map(str, value)) if isinstance(value, str | list) else ""


def members(cell: dict[str, object], key: str) -> list[object]:
    """Return the items of the list, or the values of the dict, that a cell has under this key."""
    value = cell.get(key)
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
