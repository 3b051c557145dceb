"""The class's results: what is being marked, and each student's total and notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lifeteach_tools.classroom.marking import sheets
from lifeteach_tools.classroom.marking.handin import HandIn
from lifeteach_tools.classroom.marking.marks import Marked, title
from lifeteach_tools.classroom.marking.written import Entry, Question
from lifeteach_tools.course.exercises import EXERCISES


def page_names(handins: list[HandIn]) -> dict[str, str]:
    """Name each student's page so that it is safe, and theirs alone, on any file system."""
    pages, taken = {}, set()
    for handin in handins:
        stem = name = re.sub(r"[^\w-]+", "_", handin.student).strip("_-")[:50] or "student"
        copy = 1
        while name.casefold() in taken or re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name):
            copy += 1
            name = f"{stem}_{copy}"
        taken.add(name.casefold())
        pages[handin.key] = f"students/{name}.html"
    return pages


@dataclass
class Results:
    students: list[Marked]
    exercises: list[str]
    questions: list[Question]
    entries: dict[tuple[str, str], Entry]
    pages: dict[str, str]

    def __post_init__(self) -> None:
        # A question counts once somebody has a mark for it. Until then, it may not have been set.
        begun = {label for (_, label), entry in self.entries.items() if entry.mark is not None}
        self.counted = [question for question in self.questions if question.label in begun]
        self.out_of = sum(EXERCISES[name].points for name in self.exercises)
        self.out_of += sum(question.marks for question in self.counted)

    def entry(self, student: Marked, question: Question) -> Entry:
        return self.entries.get((student.handin.key, question.label), Entry(None, "", "", ""))

    def points(self, student: Marked) -> list[float]:
        return [EXERCISES[n].points if student.attempts[n].verdict else 0 for n in self.exercises]

    def total(self, student: Marked) -> float:
        written = (self.entry(student, question).mark or 0 for question in self.questions)
        return round(sum(self.points(student)) + sum(written), 6)

    def unmarked(self, student: Marked) -> list[Question]:
        answered = [question for question in self.questions if question.label in student.written]
        return [question for question in answered if self.entry(student, question).mark is None]

    def notes(self, student: Marked) -> list[str]:
        """List the reasons for a human to look. Exercises with the same one share a sentence."""
        doubts: dict[str, list[str]] = {}
        for name in self.exercises:
            for doubt in student.doubts[name]:
                doubts.setdefault(doubt, []).append(title(name))
        sentences = [
            f"Each of {', '.join(more)} and {last} {doubt}." if more else f"{last} {doubt}."
            for doubt, (*more, last) in doubts.items()
        ]
        return [*student.notes, *sentences, *self.written_notes(student)]

    def written_notes(self, student: Marked) -> Iterator[str]:
        for question in self.questions:
            entry, answer = self.entry(student, question), student.written.get(question.label)
            if entry.mark is None:
                if answer and question in self.counted:
                    yield f"The written answer to {question.label} has no mark yet."
            elif entry.version and entry.version != version(student, question):
                yield (
                    f"The written answer to {question.label} has changed since {entry.place} was "
                    'made. Check its mark, and then clear its "answer" cell.'
                )

    def sheet_notes(self) -> Iterator[str]:
        keys, labels = set(self.pages), {question.label for question in self.questions}
        for (key, label), entry in self.entries.items():
            if entry.mark is not None and not (key in keys and label in labels):
                yield f"{entry.place} has a mark, but matches nothing marked now: {key}, {label}."
        if count := sum(len(self.unmarked(student)) for student in self.students):
            yield (
                f"Written answers with no mark yet, and so in no total: {count}. Enter marks in "
                "written-marks.csv, save it as CSV, and run this command again."
            )

    def missing_rows(self) -> list[list[Any]]:
        return [
            [s.handin.student, q.label, "", q.marks, "", version(s, q), s.handin.key]
            for q in self.questions
            for s in self.students
            if (s.handin.key, q.label) not in self.entries
        ]

    def marks_csv(self) -> bytes:
        rows = (
            [s.handin.student, *self.points(s), self.total(s), " ".join(self.notes(s))]
            for s in self.students
        )
        return sheets.table([["student", *self.exercises, "total", "note"], *rows])

    def totals_csv(self) -> bytes:
        rows: list[list[Any]] = [["id", "student", "exercises"]]
        rows[0] += [*(question.label for question in self.questions), "total", "out of", "page"]
        for student in self.students:
            handin, written = student.handin, [self.entry(student, q).mark for q in self.questions]
            rows.append([handin.id, handin.student, sum(self.points(student))])
            rows[-1] += ["" if mark is None else mark for mark in written]
            rows[-1] += [self.total(student), self.out_of, self.pages[handin.key]]
        return sheets.table(rows)


def version(student: Marked, question: Question) -> str:
    answer = student.written.get(question.label)
    return answer.version if answer else "not attempted"
