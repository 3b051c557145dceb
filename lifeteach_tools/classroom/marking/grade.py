"""The command itself: the steps from a download of hand-ins to the output folder, in order."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from lifeteach_tools.classroom.handout import Lesson
from lifeteach_tools.classroom.homework import homework
from lifeteach_tools.classroom.homework.worked import worked_notebooks
from lifeteach_tools.classroom.marking.collecting import layouts
from lifeteach_tools.classroom.marking.collecting.handin import HandIn
from lifeteach_tools.classroom.marking.collecting.notebooks import title_of
from lifeteach_tools.classroom.marking.executing import sandbox
from lifeteach_tools.classroom.marking.executing.supervise import FULL_DISK, RunSettings
from lifeteach_tools.classroom.marking.marks import MarkedHandIn, mark
from lifeteach_tools.classroom.marking.reporting import written_marks
from lifeteach_tools.classroom.marking.reporting.gradebook import open_gradebook
from lifeteach_tools.classroom.marking.reporting.outbox import Outbox
from lifeteach_tools.classroom.marking.reporting.pages import write_pages
from lifeteach_tools.classroom.marking.reporting.results import ClassResults
from lifeteach_tools.classroom.marking.syllabus import Syllabus, syllabus_for


@dataclass
class GradeOptions:
    """The command's options. `lifeteach grade --help` explains them."""

    submissions: Path
    out: Path
    lessons: list[Lesson]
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
        source = self.submissions.resolve()
        out = self.out.resolve()
        if out.is_relative_to(source) or source.is_relative_to(out / "students"):
            raise ValueError("The hand-ins are never changed, so --out must be apart from them.")
        if self.memory < 512:
            raise ValueError("--memory must be at least 512: Python and NumPy need much of that.")
        if self.column and not self.gradebook:
            raise ValueError("--column names a column of the --gradebook file, so give that too.")


def grade(options: GradeOptions) -> None:
    out = options.out
    with explaining_a_full_disk(out), ExitStack() as stack:
        # 1. Read everything. Whatever can be refused is refused now, and not after the marking.
        module = options.exercises and options.exercises.resolve()
        module_files, worked = load_homework(module) if module else ([], [])
        syllabus = syllabus_for(options.lessons, worked, module)
        layout, handins, strays = layouts.collect(options.submissions, stack, options.layout)
        if not handins:
            raise ValueError(f"There are no hand-ins in {options.submissions}.")
        gradebook = options.gradebook and open_gradebook(options.gradebook, layout, options.column)
        written_marks.read(out, syllabus.known_questions)
        downloads = ["marks.csv", "totals.csv"]
        if gradebook:
            downloads.append("gradebook.csv")
        if layout == "moodle":
            downloads.append("feedback.zip")
        pages = [handin.page for handin in handins]
        outbox = Outbox(out, [*downloads, "report.html", *pages], stack)

        # 2. Run the notebooks.
        settings = run_settings(options, syllabus, module, module_files)
        about = [
            f"Layout: {layouts.TITLES[layout]}. Hand-ins: {len(handins)}.",
            settings.sandbox.description,
        ]
        print(*about, sep="\n", flush=True)
        students = mark_all(handins, syllabus, settings, options.jobs)

        # 3. Add up. The written marks are read again, as they may have been saved meanwhile.
        syllabus, remarks = choose_assignments(students, syllabus, bool(options.lessons))
        entered, cautions = written_marks.read(out, syllabus.known_questions)
        results = ClassResults(students, syllabus, entered)
        remarks += [*cautions, *results.remarks(), *results.changes_since(out / "marks.csv")]
        if layout == "moodle" and (no_id := [handin.page for handin in handins if not handin.id]):
            remarks.append(
                f"Not in feedback.zip, for lack of a Moodle ID: {', '.join(no_id)}. "
                "Please send that feedback yourself."
            )
        if strays:
            remarks.append(f"Files that belong to no hand-in: {', '.join(strays)}.")

        # 4. Write.
        if gradebook:
            remarks += gradebook.fill(results)
            outbox.write("gradebook.csv", bytes(gradebook.sheet))
        write_pages(results, outbox, about + remarks, downloads)
        outbox.write("totals.csv", bytes(results.totals_sheet()))
        outbox.write("marks.csv", bytes(results.marks_sheet()))
        for name in outbox.deliver():
            remarks.append(f"{name} is from an earlier run. It was edited, so it has been kept.")
        if rows := results.rows_to_enter():
            sheet = written_marks.add_sheet(out, rows)
            remarks.append(f"New sheet for written answers' marks: {sheet}")

    print(f"Marked: {syllabus.title}.", *remarks, f"Class report: {out / 'report.html'}", sep="\n")
    print(f"Marks: {', '.join(str(out / name) for name in downloads)}")
    print(f"Hand-ins that need a human look: {len(list(filter(results.notes, students)))}.")


@contextmanager
def explaining_a_full_disk(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in FULL_DISK:
            raise
        raise ValueError(
            f"The disk is full, either under {out} or under the system's temporary folder. "
            "No file is half written. Free some space, and run this command again."
        ) from None


def load_homework(module: Path) -> tuple[list[Path], list[Path]]:
    """Register the instructor's exercises.

    Return the Python files that a worker needs to do the same, and the homework's worked notebooks.
    """
    before = set(sys.modules)
    names = homework.load(module)
    files = [module]
    for name in set(sys.modules) - before:
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        if file.is_relative_to(module.parent):
            files.append(file)
    home = module.parent
    solutions = home if home.name == "solutions" else home / "solutions"
    return files, worked_notebooks(solutions, module, names)


def run_settings(
    options: GradeOptions, syllabus: Syllabus, module: Path | None, module_files: list[Path]
) -> RunSettings:
    hidden = [path for path in (options.submissions, options.out, options.gradebook) if path]
    box = sandbox.choose(options.isolate, module_files, hidden)
    if module:
        load = f"from {homework.__name__} import load; load({str(module)!r}, proofs=False)"
        if why := box.complaint(load):
            raise ValueError(f"{module.name} cannot load with only its Python files in view: {why}")
    return RunSettings(
        exercises=list(syllabus.exercises),
        step_seconds=options.timeout,
        handin_seconds=options.handin_timeout,
        memory=options.memory * 2**20,
        sandbox=box,
        homework=module,
    )


def mark_all(
    handins: list[HandIn], syllabus: Syllabus, settings: RunSettings, jobs: int | None
) -> list[MarkedHandIn]:
    pool = ThreadPoolExecutor(jobs or cores())  # each thread only waits for its process
    try:
        students = []
        for student in pool.map(lambda handin: mark(handin, syllabus, settings), handins):
            students.append(student)
            show_progress(len(students), len(handins))
        return students
    finally:
        settings.stopping.set()
        pool.shutdown(cancel_futures=True)


def cores() -> int | None:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def show_progress(done: int, total: int) -> None:
    """Keep one line up to date on a terminal. To a file, write about ten lines in all."""
    line = f"Marked {done} of {total}"
    if sys.stdout.isatty():
        print(f"\r{line}", end="\n" if done == total else "", flush=True)
    elif done == total or done % max(1, total // 10) == 0:
        print(line, flush=True)


def choose_assignments(
    students: list[MarkedHandIn], offered: Syllabus, were_named: bool
) -> tuple[Syllabus, list[str]]:
    """Decide which assignments count towards the total, and return any caution about that.

    They are those that the instructor named, with --lessons or --exercises. Failing that, they are
    those that anyone has worked on, or else those that anyone has handed in, or else all.
    """
    named = {each for each in offered.assignments if were_named or each is None}
    counts = Counter(assignment for student in students for assignment in student.worked_on)
    handed_in = {assignment for student in students for assignment in student.handed_in}
    wanted = named or set(counts) or handed_in or set(offered.assignments)
    chosen = [assignment for assignment in offered.assignments if assignment in wanted]
    remarks = []
    doubtful = [
        f"{counts[lesson]} on {title_of(lesson)}"
        for lesson in offered.assignments
        if lesson
        and counts[lesson]
        and (lesson not in chosen or 2 * counts[lesson] < len(students))
    ]
    if doubtful and not were_named:
        remarks.append(
            f"Hand-ins with work, of {len(students)}: {', '.join(doubtful)}. "
            "To choose the lessons that count, give --lessons."
        )
    return replace(offered, assignments=chosen), remarks
