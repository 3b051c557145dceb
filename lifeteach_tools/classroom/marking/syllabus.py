"""What is being marked: which assignments, and their exercises and written questions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lifeteach_tools.classroom.handout import Lesson, lesson_of
from lifeteach_tools.classroom.marking.collecting import notebooks
from lifeteach_tools.classroom.marking.collecting.notebooks import Assignment, sets, title_of
from lifeteach_tools.classroom.stored import WRITTEN
from lifeteach_tools.course.exercises import EXERCISES


class Question(NamedTuple):
    """A question that is answered in words, and marked by the instructor."""

    label: str
    assignment: Assignment
    marks: int
    text: str
    scheme: str  # the model answer and its mark scheme


@dataclass
class Syllabus:
    assignments: list[Assignment]
    known_questions: dict[str, Question]  # by label, whether or not their assignment is marked
    set_cells: set[str]  # the signatures of the cells that we or the instructor wrote
    module: Path | None  # the homework's

    @property
    def title(self) -> str:
        """Such as "lesson 06, the homework rows.py". The homework, if there is one, comes last."""
        titles = ", ".join(map(title_of, self.assignments))
        return (
            f"{titles} {self.module.name}" if None in self.assignments and self.module else titles
        )

    @cached_property
    def exercises(self) -> dict[str, Assignment]:
        """Each exercise that is marked, and the first assignment that sets it."""
        return {
            name: assignment
            for name in EXERCISES
            for assignment in reversed(self.assignments)
            if sets(assignment, name)
        }

    @cached_property
    def questions(self) -> list[Question]:
        return [q for q in self.known_questions.values() if q.assignment in self.assignments]


def syllabus_for(
    lessons: list[Lesson], homework: list[Path], module: Path | None = None
) -> Syllabus:
    """Cover these lessons, or else all, and the homework with these worked notebooks and module."""
    questions = {
        question.label: question
        for path in notebooks.worked_lessons()
        for question in questions_in(path, lesson_of(path))
    }
    everything: list[Assignment] = [*map(lesson_of, notebooks.worked_lessons()), None]
    offered = [each for each in everything if any(sets(each, name) for name in EXERCISES)]
    for lesson in lessons:
        if lesson not in offered:
            raise ValueError(
                f"There is nothing to mark in {title_of(lesson)}. "
                f"Choose from {', '.join(map(str, filter(None, offered)))}."
            )
    asked_in: dict[str, Path] = {}
    for path in homework:
        for question in questions_in(path, None):
            questions[question.label] = question
            if asked_in.setdefault(question.label, path) != path:
                raise ValueError(
                    f"{asked_in[question.label]} and {path} both ask a question {question.label}. "
                    "Give one another label, or give each homework a folder of its own."
                )
    chosen = [each for each in offered if each in [*lessons, None] or not lessons]
    set_cells = notebooks.our_signatures() | notebooks.signatures_in(homework)
    return Syllabus(chosen, questions, set_cells, module)


def questions_in(path: Path, assignment: Assignment) -> Iterator[Question]:
    """Read a worked notebook's questions. Each is the text cell above a cell for its answer."""
    text = ""
    for cell in notebooks.read_file(path).cells:
        if heading := WRITTEN.match(cell.source):
            scheme = re.sub(r"<!-- (BEGIN|END) SOLUTION -->", "", cell.source[heading.end() :])
            yield Question(heading[1], assignment, int(heading[2]), text, scheme.strip())
        elif not cell.is_code:
            text = cell.source
