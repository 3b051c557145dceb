"""Finding what a student wrote. There is one rule, so that nothing can be lost between cases.

Whatever a student added or changed between one question and the next belongs to that question.
Any other prose that they added is kept too, and flagged.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lifeteach_tools.classroom.marking.collecting.notebooks import (
    Notebook,
    NotebookCell,
    exercise_of,
    signature,
)
from lifeteach_tools.classroom.marking.syllabus import Question, Syllabus
from lifeteach_tools.classroom.stored import UNWRITTEN, WRITTEN

# How every release has headed a question, whether it is answered in words or in code.
HEADING = re.compile(r"\s*#+ (?:Exercise|Question) (\d\w*)")
PLACEHOLDERS = [
    UNWRITTEN,
    "*Double-click here to write your five answers.*",  # 1.0.0's
    "YOUR ANSWER HERE",  # nbgrader's
]
LONGEST_QUESTION = 100  # in lines


@dataclass
class WrittenAnswer:
    notebook: str
    cells: list[NotebookCell]  # with only the student's own part of each
    code: list[str]  # their answers to the exercises that the question speaks of

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells).strip()


def written_in(
    book: Notebook, syllabus: Syllabus
) -> tuple[dict[str, WrittenAnswer], list[NotebookCell]]:
    """Return a notebook's answers by label, and the student's prose that is under no question."""
    cells_under: dict[str | None, list[NotebookCell]] = defaultdict(list)
    for label, cell in labelled_cells(book, syllabus.known_questions):
        text = students_part(cell, syllabus.set_cells)
        if text.strip():
            cells_under[label].append(replace(cell, source=text))
    answers = {
        label: WrittenAnswer(book.name, cells, code_for(syllabus.known_questions[label], book))
        for label, cells in cells_under.items()
        if label
    }
    return answers, [cell for cell in cells_under[None] if not cell.is_code]


def labelled_cells(
    book: Notebook, questions: dict[str, Question]
) -> Iterator[tuple[str | None, NotebookCell]]:
    """Yield each cell with the label of the written question that it is under, or None.

    A written question begins at its own text or at its answer cell, since either may have been
    deleted. It ends where the next question begins. An exercise begins at its heading or at its
    `def`, but only the first time: a proof may well quote the function that it is about.
    """
    label = None
    begun: set[str] = set()
    for cell in book.cells:
        heading = HEADING.match(cell.source)
        begins = set(heading.groups()) if heading else set()
        if cell.is_code:
            begins = cell.defined & book.checked
        if cell.answers in questions:
            label = cell.answers
        elif question := question_asked_in(cell, questions):
            label = question.label
        elif heading and heading[1] in questions:
            label = heading[1]
        elif begins - begun:
            label = None
        begun |= begins
        yield label, cell


def question_asked_in(cell: NotebookCell, questions: dict[str, Question]) -> Question | None:
    """Find the question whose first line a cell starts with. Of several, it is the most alike."""
    alike = [q for q in questions.values() if q.text and cell.source.startswith(first_line(q.text))]
    return max(alike, key=lambda q: len(os.path.commonprefix([q.text, cell.source])), default=None)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def students_part(cell: NotebookCell, set_cells: set[str]) -> str:
    """Return what a student put in a cell.

    That is any lines that follow a cell that they were given. If they changed that cell in any
    other way, it is the whole of it.
    """
    if cell.answers:
        text = WRITTEN.sub("", cell.source)
    elif signature(cell.source) in set_cells:
        return ""
    else:
        lines = cell.source.splitlines(keepends=True)
        lengths = range(min(len(lines), LONGEST_QUESTION))
        given = max((n for n in lengths if signature("".join(lines[:n])) in set_cells), default=0)
        text = "".join(lines[given:])
    for placeholder in PLACEHOLDERS:
        text = text.replace(placeholder, "")
    return text


def code_for(question: Question, book: Notebook) -> list[str]:
    """Return the student's cells for each exercise that a question names in backticks."""
    named = set(map(exercise_of, re.findall(r"`(\w+)", question.text)))
    return [cell.source for cell in book.code if cell.defined & named]
