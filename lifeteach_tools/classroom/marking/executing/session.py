"""Running one notebook from top to bottom, and judging each answer at its checks and at the end.

While the notebook runs, `lt.check` is `Session.check`, which tells the marker each verdict. An
answer that has still not passed at the end may get a second, more lenient run.
"""

import builtins
import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple

import lifeteach
from lifeteach_tools.checker.registry import find, known_as
from lifeteach_tools.classroom.marking.executing import kernel
from lifeteach_tools.classroom.marking.executing.cells import (
    DEFINED_NAME,
    CellStatement,
    CodeCell,
    compile_cells,
)
from lifeteach_tools.classroom.marking.executing.dataflow import needed, statements_of, unsettled
from lifeteach_tools.classroom.marking.executing.protocol import (
    Attempt,
    CellError,
    Ending,
    Job,
    JudgedAt,
)
from lifeteach_tools.course import exercises as course
from lifeteach_tools.course.exercises import EXERCISES, Verdict, check
from lifeteach_tools.running.limits import Limits, OutOfTime, Stopped, limited
from lifeteach_tools.running.source import codes_within

# These may be our doing, and not have happened to the student. So the rest of the cell still runs.
OUR_DOING = (Stopped, ImportError, OSError, MemoryError)
MOST_CHECKS = 25  # of one exercise by one statement, which is then taken to be looping


class LeftOut(Stopped):
    """The error of a statement that is not run, because it ended an earlier worker."""


class RunningStatement(NamedTuple):
    cell: CodeCell
    step: str
    limits: Limits


class Session:
    """Reports through `tell`. Each step is announced first, in case it is the process's last."""

    def __init__(self, job: Job, tell: Callable[..., None]) -> None:
        self.job = job
        self.tell = tell
        self.cells = job.cells
        self.scope = kernel.start("\n".join(cell.source for cell in self.cells))
        self.running: RunningStatement | None = None
        self.is_second_run = False
        self.lost: dict[CellStatement, BaseException] = {}  # what did not run to its end, and why
        self.set_by: dict[str, CellStatement] = {}  # the statement that gave each name its value

        self.known = dict(EXERCISES)  # before a handout's first cell can add any of its own
        self.wanted = set(job.exercises)
        self.passed: set[str] = set()
        self.answers: dict[str, object] = {}  # the student's last function for each exercise
        self.aliases: dict[str, str] = {}  # from lt.check(set_bit2, "set_bit")
        self.verdicts: dict[str, Verdict] = {}  # the latest, by the text of all the code behind it
        self.checks: Counter[str] = Counter()  # made by the statement that is running
        vars(lifeteach)["check"] = vars(course)["check"] = self.check

    def run(self) -> None:
        compile_cells(self.cells)
        cells = needed(self.cells)
        for cell in cells:
            self.run_cell(cell)
        self.judge_at_end()
        doubtful = {found.name for name in unsettled(cells, self.lost) if (found := known_as(name))}
        self.wanted &= doubtful - self.passed
        if self.wanted:
            self.run_leniently(cells)
            self.judge_at_end()

    # Running the cells

    def run_cell(self, cell: CodeCell) -> None:
        for number, statement in enumerate(cell.statements):
            error = self.execute(cell, statement, f"{cell.number}.{number}")
            if error is None:
                continue
            # `%run absent.py` raises a plain Exception, from an OSError.
            if not (isinstance(error, OUR_DOING) or isinstance(error.__cause__, OUR_DOING)):
                self.report_error(cell, error, cell.statements[number:])
                return
            self.report_error(cell, error, [statement])
        if cell.error:
            self.report_error(cell, cell.error, [])

    def run_leniently(self, cells: list[CodeCell]) -> None:
        """Run again as the student may have: out of order, and past each error.

        Every function has its last definition from the start, and nothing but a function undoes it.
        """
        self.is_second_run = True
        cell_of = {statement: cell for cell in cells for statement in cell.statements}
        statements = [s for s in cell_of if not (s.is_stub or s.deletes_a_name)]
        last_def = {name: s for s in statements if s.is_def for name in s.binds}
        current = [s for s in statements if not s.is_def or s in last_def.values()]
        imports = [s for s in current if s.is_import]
        functions = [s for s in current if s.is_def]
        in_order = [s for s in current if not s.is_import]
        for number, statement in enumerate(imports + functions + in_order):
            if isinstance(self.lost.get(statement), Stopped):
                continue
            before = dict(self.scope)
            self.execute(cell_of[statement], statement, f"again {number}")
            for name in statement.binds:
                if callable(before.get(name)) and not callable(self.scope.get(name)):
                    self.scope[name] = before[name]

    def execute(self, cell: CodeCell, statement: CellStatement, step: str) -> BaseException | None:
        """Run one statement under a time limit, note what it defined, and return any error."""
        if step in self.job.fatal_steps:
            return LeftOut(self.job.fatal_steps[step])
        self.tell(step=step)
        self.checks.clear()
        before = dict(self.scope)
        seconds = self.job.statement_seconds * (3 if statement.is_import else 1)
        with limited(seconds, float("inf")) as limits:
            self.running = RunningStatement(cell, step, limits)
            try:
                error = limits.call(self.evaluate, statement).error
            except KeyboardInterrupt as interrupt:  # only the cell itself can have raised it
                error = interrupt
        for name, value in list(self.scope.items()):
            if name not in before or before[name] is not value:
                self.set_by[name] = statement
                exercise = known_as(name)
                if exercise and callable(value) and self.is_answer(exercise.name, cell, statement):
                    self.answers[exercise.name] = value
        return error

    def evaluate(self, statement: CellStatement) -> None:
        result = eval(statement.code, self.scope)
        if statement.code.co_flags & inspect.CO_COROUTINE:  # it has an `await`
            import asyncio

            result = asyncio.run(result)
        if result is not None:
            vars(builtins)["_"] = result  # so that a student's own `_` still comes first

    def is_answer(self, name: str, cell: CodeCell, statement: CellStatement) -> bool:
        """Neither our stub, nor an import of our function, takes the place of a student's."""
        if statement.imports_lifeteach:
            is_star = not statement.binds  # `import *` names nothing
            return not (name in self.answers or name in kernel.PROVIDED or is_star)
        return not (statement.is_stub or cell.is_demonstration)

    def report_error(self, cell: CodeCell, error: BaseException, lost: list[CellStatement]) -> None:
        """Tell the marker of an error. `lost` starts with the statement that raised it."""
        self.lost |= dict.fromkeys(lost, error)
        names = {name for statement in lost if not statement.is_stub for name in statement.binds}
        if not lost:  # the cell does not compile
            names = set(DEFINED_NAME.findall(cell.source))
        kind = type(error).__name__
        if isinstance(error, OutOfTime):
            why = "it ran out of time"
        elif isinstance(error, LeftOut):
            why = str(error)
        else:
            why = f"{kind}: {error}"[:200].rstrip(": .")
        was_cut_short = isinstance(error, OutOfTime | LeftOut)
        is_in_def = bool(lost) and lost[0].is_def
        report = CellError(cell.number, kind, why, sorted(names), was_cut_short, is_in_def)
        self.tell(error=asdict(report))

    # Judging the answers

    def check(self, function: Callable[..., object], exercise: str | None = None) -> Verdict:
        """Stand in for `lt.check`."""
        running = self.running
        if not callable(function) or not running:
            return check(function, exercise)
        called = getattr(function, "__name__", "?")
        name = called if exercise is None else exercise
        with suppress(ValueError):
            name = find(name).name
        if not self.is_known(name):
            if exercise or called.isidentifier():  # a lambda has no name to look up
                self.tell(unknown=str(name)[:80])
            return check(function, exercise)
        self.checks[name] += 1
        if self.checks[name] > MOST_CHECKS:
            raise OutOfTime
        if self.is_second_run and name not in self.wanted:  # it is settled, and a proof is slow
            return Verdict(name, "passed", "")
        if not (known_as(called) or running.cell.is_demonstration):
            self.aliases[called] = name
        self.running = None  # a check that the answer itself makes is none of our business
        try:
            with running.limits.paused():  # a check has limits of its own
                when = None if running.cell.is_demonstration else JudgedAt.CHECK
                return self.judge(function, name, when)
        finally:
            self.running = running
            self.tell(step=running.step)

    def is_known(self, name: str) -> bool:
        """A handout whose module we lack may have put an exercise of its own under this name."""
        return name in self.known and self.known[name] is EXERCISES.get(name)

    def judge_at_end(self) -> None:
        self.running = None
        for name in filter(self.is_known, sorted(self.wanted)):
            aliases = [alias for alias in self.aliases if self.aliases[alias] == name]
            for answer in (*map(self.scope.get, aliases), self.answers.get(name)):
                if callable(answer) and name not in self.passed:
                    self.judge(answer, name, JudgedAt.END)

    def judge(self, function: Callable[..., object], name: str, when: JudgedAt | None) -> Verdict:
        """Check an answer, and tell the marker unless `when` is None."""
        statements = self.statements_behind(function, name)
        source, *used = [statement.text for statement in statements] or [source_in_file(function)]
        step = "\n".join([name, source, *used])[:20_000]
        if ending := self.job.fatal_steps.get(step):
            mistake = "never-finishes" if ending == Ending.OUT_OF_TIME else None
            self.verdicts[step] = unchecked(name, ending, mistake)
        elif step not in self.verdicts or not is_repeatable(function, name, statements):
            self.tell(step=step)
            self.verdicts[step] = checked(function, name)
        verdict = self.verdicts[step]

        if when and self.is_second_run:  # a failure is best explained by the first run
            when = JudgedAt.SECOND_RUN if verdict else None
        if when and name in self.wanted:
            if verdict:
                self.passed.add(name)
            helpers = [s.text for s in reversed(statements[1:]) if not s.imports_lifeteach]
            uses = sorted({read for statement in statements for read in statement.reads})
            attempt = Attempt(verdict, when, source[:5000], "\n\n".join(helpers)[:10_000], uses)
            try:
                self.tell(attempt=asdict(attempt))
            except Exception:  # its picture holds something strange, such as 10 ** 5000
                verdict.panels = []
                self.tell(attempt=asdict(attempt))
        return verdict

    def statements_behind(self, function: Callable[..., object], name: str) -> list[CellStatement]:
        """List the statement that defines a function, and then those that set the names it uses."""
        code = getattr(inspect.unwrap(function), "__code__", None)
        everything = statements_of(self.cells)
        if code is None:  # such as a `functools.partial`
            is_named = self.scope.get(name) is function and name in self.set_by
            found = [self.set_by[name]] if is_named else []
        elif code.co_filename.startswith("<"):  # IPython compiled it, for a magic such as %%time
            found = [s for s in everything if s.magic_text and code.co_name in s.binds][-1:]
        else:
            found = [s for s in everything if any(code is own for own in codes_within(s.code))]
        for statement in found:  # it grows as we go
            for read in sorted(statement.reads):
                if read in self.set_by and self.set_by[read] not in found:
                    found.append(self.set_by[read])
        return found


def is_repeatable(function: object, name: str, statements: list[CellStatement]) -> bool:
    """Say whether the text of these statements is all that a verdict can depend on.

    It is not if the answer reads a variable or has attributes, since those can change. And a proof
    may look further than the names that the answer uses.
    """
    if EXERCISES[name].decide or not statements or getattr(function, "__dict__", None):
        return False
    return all(statement.only_defines for statement in statements)


def source_in_file(function: Callable[..., object]) -> str:
    with suppress(OSError, TypeError):
        return inspect.getsource(function)
    return ""


def checked(function: Callable[..., object], name: str) -> Verdict:
    try:
        return check(function, name)
    except (Exception, KeyboardInterrupt) as error:
        return unchecked(name, f"{type(error).__name__}: {str(error)[:200]}")


def unchecked(name: str, why: str, mistake: str | None = None) -> Verdict:
    return Verdict(name, "failed", f"It could not be checked: {why}.", mistake, stopped=True)
