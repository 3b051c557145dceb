"""The class's results: each student's total and notes, and the sheets that list them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from lifeteach_tools.classroom.marking.collecting.notebooks import signature
from lifeteach_tools.classroom.marking.marks import MarkedHandIn
from lifeteach_tools.classroom.marking.reporting import sheets
from lifeteach_tools.classroom.marking.reporting.sheets import CsvSheet
from lifeteach_tools.classroom.marking.reporting.written_marks import WrittenMark, WrittenMarks
from lifeteach_tools.classroom.marking.syllabus import Question, Syllabus
from lifeteach_tools.course.exercises import EXERCISES


def exercise_title(name: str) -> str:
    exercise = EXERCISES[name]
    return f"{exercise.label} ({exercise.called})" if exercise.label else exercise.called


@dataclass
class ClassResults:
    students: list[MarkedHandIn]
    syllabus: Syllabus
    entered: WrittenMarks

    def __post_init__(self) -> None:
        self.exercises = self.syllabus.exercises
        self.questions = self.syllabus.questions
        self.unknown = sorted({name for student in self.students for name in student.unknown})
        # A question counts once somebody has a mark for it. Until then, it may not have been set.
        begun = {label for (_, label), entry in self.entered.items() if entry.mark is not None}
        self.counted = [question for question in self.questions if question.label in begun]
        self.out_of = sum(EXERCISES[name].points for name in self.exercises)
        self.out_of += sum(question.marks for question in self.counted)

    def entry(self, student: MarkedHandIn, question: Question) -> WrittenMark:
        return self.entered.get((student.handin.key, question.label), WrittenMark())

    def points(self, student: MarkedHandIn) -> list[float]:
        return [EXERCISES[n].points if student.attempts[n].verdict else 0 for n in self.exercises]

    def passes(self, student: MarkedHandIn) -> int:
        return sum(bool(student.attempts[name].verdict) for name in self.exercises)

    def written_marks(self, student: MarkedHandIn) -> list[float | None]:
        return [self.entry(student, question).mark for question in self.questions]

    def total(self, student: MarkedHandIn) -> float:
        return round(sum(self.points(student)) + sum(filter(None, self.written_marks(student))), 6)

    def notes(self, student: MarkedHandIn) -> list[str]:
        """List all the reasons for a human to look at a hand-in."""
        return [*student.notes, *self.doubts(student)]

    def doubts(self, student: MarkedHandIn) -> Iterator[str]:
        """Yield the notes on single marks, which are for the marker and not for the student."""
        exercises_with = defaultdict(list)  # those with the same doubt share a sentence
        for name in self.exercises:
            for doubt in student.doubts[name]:
                exercises_with[doubt].append(exercise_title(name))
        for doubt, (*more, last) in exercises_with.items():
            yield f"Each of {', '.join(more)} and {last} {doubt}." if more else f"{last} {doubt}."
        for question in self.questions:
            entry = self.entry(student, question)
            if len(student.written.get(question.label, [])) > 1:
                yield f"The written answer to {question.label} differs between notebooks."
            if entry.mark is None:
                if question.label in student.written and question in self.counted:
                    yield f"The written answer to {question.label} has no mark yet."
            elif entry.version and entry.version != version_of(student, question):
                yield (
                    f"The written answer to {question.label} has changed since {entry.place} was "
                    'made. Check its mark, and then clear its "answer" cell.'
                )

    def remarks(self) -> Iterator[str]:
        """Yield what the instructor should know about the class as a whole."""
        unknown = ", ".join(self.unknown)
        if unknown and self.syllabus.module:
            yield (
                f"Not marked, because neither {self.syllabus.module.name} nor a notebook in the "
                f"solutions/ folder beside it sets them: {unknown}. Somebody may have handed in "
                "another homework's notebook."
            )
        elif unknown:
            yield (
                f"Not marked, because the course does not set them: {unknown}. For a homework of "
                "your own, give its module with --exercises."
            )
        unmatched = dict(self.entered)
        unmarked = 0
        for student, question in product(self.students, self.questions):
            entry = unmatched.pop((student.handin.key, question.label), WrittenMark())
            if entry.mark is None and question.label in student.written:
                unmarked += 1
        for (key, label), entry in unmatched.items():
            if entry.mark is not None:
                yield f"{entry.place} has a mark, but matches nothing marked now: {key}, {label}."
        if unmarked:
            yield (
                f"Written answers with no mark yet, and so in no total: {unmarked}. Enter marks in "
                'written-marks.csv, save it as "CSV UTF-8", and run this command again.'
            )

    def changes_since(self, earlier_marks: Path) -> Iterator[str]:
        """Yield a sentence for each student whose marks are not those in an earlier marks.csv."""
        before = marks_by_student(sheets.read(earlier_marks)) if earlier_marks.exists() else {}
        after = marks_by_student(self.marks_sheet())
        for student, marks in before.items():
            if student not in after:
                yield f"Changed since the last run: {student} has no hand-in now."
                continue
            changes = [
                f"{column} from {old} to {new}"
                for column, old in marks.items()
                if (new := after[student].get(column, "0")) != old
            ]
            if changes:
                yield f"Changed since the last run: {student}, {', '.join(changes)}."

    def rows_to_enter(self) -> list[list[str | float]]:
        """List the rows that no sheet of written marks has yet."""
        # A sheet is never replaced, so forgetting --exercises must not leave one of the lessons'.
        if self.unknown and not any(student.worked_on for student in self.students):
            return []
        return [
            [s.handin.student, q.label, "", q.marks, "", version_of(s, q), s.handin.key]
            for q in self.questions
            for s in self.students
            if (s.handin.key, q.label) not in self.entered
        ]

    def marks_sheet(self) -> CsvSheet:
        rows: list[list[str | float]] = [
            [s.handin.student, *self.points(s), self.total(s), " ".join(self.notes(s))]
            for s in self.students
        ]
        return sheets.table([["student", *self.exercises, "total", "note"], *rows])

    def totals_sheet(self) -> CsvSheet:
        labels = [question.label for question in self.questions]
        headings = ["id", "student", "exercises", *labels, "total", "out of", "page"]
        rows = (
            [
                student.handin.id,
                student.handin.student,
                sum(self.points(student)),
                *self.written_marks(student),
                self.total(student),
                self.out_of,
                student.handin.page,
            ]
            for student in self.students
        )
        return sheets.table([headings, *rows])


def marks_by_student(marks: CsvSheet) -> dict[str, dict[str, str]]:
    """Take from marks.csv all that is between each student's name and their note."""
    headings, *rows = marks.rows
    return {row[0]: dict(zip(headings[1:-1], row[1:], strict=False)) for row in rows}


def version_of(student: MarkedHandIn, question: Question) -> str:
    """Identify a written answer, so that a later run can tell whether it has changed."""
    texts = [answer.text for answer in student.written.get(question.label, [])]
    return "v-" + signature("\n".join(texts)) if texts else "not attempted"
