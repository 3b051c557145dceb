"""From a download of hand-ins to marks, feedback and a class report."""

import io
import os
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from lifeteach_tools.classroom.marking import layouts, sandbox, written
from lifeteach_tools.classroom.marking.gradebook import Gradebook
from lifeteach_tools.classroom.marking.handin import HandIn
from lifeteach_tools.classroom.marking.marks import Marked, mark
from lifeteach_tools.classroom.marking.outbox import Outbox
from lifeteach_tools.classroom.marking.pages import Pages, Pictures, page
from lifeteach_tools.classroom.marking.results import Results, page_names
from lifeteach_tools.classroom.marking.supervise import Settings
from lifeteach_tools.classroom.marking.written import Question
from lifeteach_tools.course.exercises import EXERCISES


@dataclass
class Options:
    """The command's options. `lifeteach grade --help` explains them."""

    submissions: Path
    out: Path
    lessons: list[int]
    exercises: Path | None
    layout: str | None
    gradebook: Path | None
    column: str | None
    isolate: str
    timeout: float
    handin_timeout: float
    memory: int
    jobs: int | None

    def __post_init__(self) -> None:
        source, out = self.submissions.resolve(), self.out.resolve()
        if out.is_relative_to(source) or source.is_relative_to(out / "students"):
            raise ValueError("The hand-ins are never changed, so --out must be apart from them.")
        if self.memory < 512:
            raise ValueError("--memory must be at least 512: Python and NumPy need much of that.")
        if self.column and not self.gradebook:
            raise ValueError("--column names a column of the --gradebook file, so give that too.")


def grade(options: Options) -> None:
    module = options.exercises and options.exercises.resolve()
    shown = load_homework(module) if module else []
    questions, out = written.questions(module), options.out
    exercises = candidates(options.lessons, questions)
    with ExitStack() as stack:
        layout, handins, strays = layouts.collect(options.submissions, stack, options.layout)
        if not handins:
            raise ValueError(f"There are no hand-ins in {options.submissions}.")
        # Whatever can be refused is refused now, and not after the marking.
        book = options.gradebook and Gradebook(options.gradebook, layout, options.column)
        written.entries(out, questions)
        files = ["marks.csv", "totals.csv"] + (["gradebook.csv"] if book else [])
        files += ["feedback.zip"] if layout == "moodle" else []
        names = page_names(handins)
        outbox = Outbox(out, [*files, "report.html", *names.values()], stack)
        hidden = list(filter(None, [options.submissions, out, options.gradebook]))
        box = sandbox.choose(options.isolate, shown, hidden)
        loads = "from lifeteach_tools.classroom.homework.homework import load; "
        loads += f"load({str(module)!r}, False)"
        if module and (why := box.complaint(loads)):
            raise ValueError(f"{module.name} cannot load with only its Python files in view: {why}")
        about = [f"Layout: {layouts.TITLES[layout]}. Hand-ins: {len(handins)}.", box.description]
        print(*about, sep="\n", flush=True)

        limits = options.timeout, options.handin_timeout, options.memory * 2**20
        settings, pictures = Settings(exercises, *limits, box, module), Pictures()
        students = mark_all(handins, settings, options.jobs, pictures)
        lessons, remarks = choose_lessons(students, questions, options)
        results = Results(
            students,
            [name for name in exercises if EXERCISES[name].lesson in lessons],
            [question for question in questions.values() if question.lesson in lessons],
            written.entries(out, questions),  # again, as they may have been saved meanwhile
            names,
        )
        remarks += [*unknown_work(students, questions), *results.sheet_notes()]
        remarks += [f"Files that belong to no hand-in: {', '.join(strays)}."] if strays else []
        if book:
            totals = [(student.handin, results.total(student)) for student in students]
            remarks += book.fill(totals, results.out_of)
            outbox.write("gradebook.csv", bytes(book.sheet))
        write_pages(Pages(results, pictures), outbox, about + remarks, files)
        outbox.write("totals.csv", results.totals_csv())
        outbox.write("marks.csv", results.marks_csv())
        for name in outbox.deliver():
            remarks.append(f"{name} is from an earlier run. It was edited, so it has been kept.")
    # A sheet is never replaced, so forgetting --exercises must not leave one of the lessons'.
    is_unknown = any(s.unknown for s in students) and not any(s.present for s in students)
    if not is_unknown and (rows := results.missing_rows()):
        remarks.append(f"New sheet for written answers' marks: {written.add_sheet(out, rows)}")
    print(*remarks, f"Class report: {out / 'report.html'}", sep="\n")
    print(f"Marks: {', '.join(str(out / name) for name in files)}")
    print(f"Hand-ins that need a human look: {sum(bool(results.notes(s)) for s in students)}.")


def load_homework(module: Path) -> list[Path]:
    """Register the instructor's exercises. Return the files that a worker needs to do the same."""
    from lifeteach_tools.classroom.homework import homework

    before = set(sys.modules)
    homework.load(module)
    files = (getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - before)
    return [module, *(Path(f) for f in files if f and Path(f).is_relative_to(module.parent))]


def candidates(lessons: list[int], questions: dict[str, Question]) -> list[str]:
    """List the exercises to look for: a homework's, and those of the lessons given or of all."""
    known = {task.lesson for task in EXERCISES.values()} | {q.lesson for q in questions.values()}
    if unknown := set(lessons) - known:
        choice = ", ".join(map(str, sorted(filter(None, known))))
        raise ValueError(f"Lesson {min(unknown):02} has no exercises. Choose from {choice}.")
    return [name for name, task in EXERCISES.items() if task.lesson in {None, *(lessons or known)}]


def choose_lessons(
    students: list[Marked], questions: dict[str, Question], options: Options
) -> tuple[set[int | None], list[str]]:
    """Mark the lessons that were asked for, or else those that anyone has worked on."""
    counts: Counter[int | None] = Counter()
    for student in students:
        answered = {questions[label].lesson for label in student.written if label in questions}
        counts.update(student.attempted | answered)
    homework = {task.lesson for task in EXERCISES.values()} & {None}
    lessons: set[int | None] = {*options.lessons, *homework}
    present = {lesson for student in students for lesson in student.present}
    lessons = lessons or set(counts) or present or {task.lesson for task in EXERCISES.values()}
    named = [f"lesson {lesson:02}" for lesson in sorted(filter(None, lessons))]
    remarks = [f"Marked: {', '.join(named + (['the homework'] if None in lessons else []))}."]
    odd = [
        f"{counts[lesson]} on lesson {lesson:02}"
        for lesson in sorted(filter(None, counts))
        if lesson not in lessons or 2 * counts[lesson] < len(students)
    ]
    if odd and not options.lessons:
        remarks.append(
            f"Hand-ins with work, of {len(students)}: {', '.join(odd)}. "
            "To choose the lessons that count, give --lessons."
        )
    return lessons, remarks


def unknown_work(students: list[Marked], questions: dict[str, Question]) -> Iterator[str]:
    names = {name for s in students for name in s.unknown | set(s.written) - set(questions)}
    if names:
        yield (
            f"Not marked, because no such exercise is known: {', '.join(sorted(names))}. "
            "For a homework of your own, give its module with --exercises."
        )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def mark_all(
    handins: list[HandIn], settings: Settings, jobs: int | None, pictures: Pictures
) -> list[Marked]:
    pool = ThreadPoolExecutor(jobs or cores())  # each thread only waits for its process
    try:
        futures = [pool.submit(mark, handin, settings) for handin in handins]
        for count, future in enumerate(as_completed(futures), 1):
            pictures.prepare(future.result())
            line, last = f"Marked {count} of {len(handins)}", count == len(handins)
            if sys.stdout.isatty():
                print(f"\r{line}", end="\n" if last else "", flush=True)
            elif last or count % max(1, len(handins) // 10) == 0:
                print(line, flush=True)
        return [future.result() for future in futures]
    finally:
        settings.stopping.set()
        pool.shutdown(cancel_futures=True)


def write_pages(pages: Pages, outbox: Outbox, about: list[str], files: list[str]) -> None:
    results = pages.results
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for student in results.students:
            handin, feedback = student.handin, pages.feedback(student)
            outbox.write(results.pages[handin.key], pages.student(student, feedback))
            if "feedback.zip" in files and handin.id:
                # Moodle splits the name at underscores to find the ID.
                name = re.sub(r"[_\\]", " ", handin.student.removesuffix(f" {handin.id}"))
                entry = zipfile.ZipInfo(f"{name}_{handin.id}_assignsubmission_file/feedback.html")
                alone = page(f"Feedback for {handin.student}", feedback, navigation="")
                archive.writestr(entry, alone, zipfile.ZIP_DEFLATED)
    if "feedback.zip" in files:
        outbox.write("feedback.zip", data.getvalue())
    for question in results.questions:
        outbox.write(f"written/{question.label}.html", pages.question(question))
    outbox.write("report.html", pages.report(about, files))
