"""Running one notebook from top to bottom, and judging each answer at its checks and at the end."""

import builtins
import inspect
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import lifeteach
from lifeteach_tools.checker.registry import find, known_as
from lifeteach_tools.classroom.marking import kernel
from lifeteach_tools.classroom.marking.cells import (
    Cell,
    Statement,
    compile_cells,
    needed,
    unsettled,
)
from lifeteach_tools.course import exercises as course
from lifeteach_tools.course.exercises import EXERCISES, Verdict, check
from lifeteach_tools.running.limits import Limits, OutOfTime, Stopped, limited
from lifeteach_tools.running.source import codes_within

# These may be our doing, and not have happened to the student. So the rest of the cell still runs.
OUR_DOING = (Stopped, ImportError, OSError, MemoryError)
MOST_CHECKS = 25  # of one exercise by one statement, which is then taken to be looping


class Session:
    """Reports through `tell`. Each step is announced first, in case it is the process's last."""

    def __init__(self, job: dict[str, Any], tell: Callable[..., None]) -> None:
        self.tell, self.seconds = tell, job["seconds"]
        self.fatal: dict[str, str] = job["fatal"]  # steps that ended an earlier process, and how
        self.known, self.wanted = set(EXERCISES), set(job["exercises"])
        self.cells = [Cell(*cell) for cell in job["cells"]]
        self.scope = kernel.start("\n".join(cell.source for cell in self.cells))
        self.made: dict[str, Statement] = {}  # the statement that gave each name its value
        self.answers: dict[str, Any] = {}  # the last function that the student gave each name
        self.aliases: dict[str, str] = {}  # from lt.check(set_bit2, "set_bit")
        self.verdicts: dict[str, Verdict] = {}  # by the text that they depend on
        self.passed: set[str] = set()
        self.checks: Counter[str] = Counter()
        self.running: tuple[Cell, str, Limits] | None = None
        self.lost: dict[Statement, BaseException] = {}  # what did not run to its end, and why
        self.lenient = False  # true in the second run
        vars(lifeteach)["check"] = vars(course)["check"] = self.check

    def run(self) -> None:
        compile_cells(self.cells)
        cells = needed(self.cells)
        for cell in cells:
            for number, statement in enumerate(cell.statements):
                error = self.execute(cell, statement, f"{cell.number}.{number}")
                if error is not None and not isinstance(error, OUR_DOING):
                    self.stopped(cell, error, cell.statements[number:])
                    break
                if error is not None:
                    self.stopped(cell, error, [statement])
            else:
                if cell.error:
                    self.stopped(cell, cell.error, [])
        self.judge_at_end()
        doubtful = {task.name for name in unsettled(cells, self.lost) if (task := known_as(name))}
        self.wanted &= doubtful - self.passed
        if self.wanted:
            self.run_leniently(cells)
            self.judge_at_end()

    def run_leniently(self, cells: list[Cell]) -> None:
        """Run again as the student may have: out of order, and past each error.

        Every function has its last definition from the start, and nothing but a function undoes it.
        """
        self.lenient = True
        steps = [(c, s) for c in cells for s in c.statements if not (s.is_stub or s.deletes)]
        imports = [(c, s) for c, s in steps if s.imports]
        rest = [(c, s) for c, s in steps if not s.imports]
        last = {name: s for _, s in rest if s.only_defines for name in s.binds}
        rest = [(c, s) for c, s in rest if not s.only_defines or s in last.values()]
        first = imports + [(c, s) for c, s in rest if s.only_defines]
        for number, (cell, statement) in enumerate(first + rest):
            if not isinstance(self.lost.get(statement), Stopped):
                before = {k: f for k in statement.binds if callable(f := self.scope.get(k))}
                self.execute(cell, statement, f"again {number}")
                self.scope |= {k: f for k, f in before.items() if not callable(self.scope.get(k))}

    def judge_at_end(self) -> None:
        self.running = None
        for name in sorted(self.wanted):
            others = [
                self.scope.get(alias) for alias in self.aliases if self.aliases[alias] == name
            ]
            for answer in (*others, self.answers.get(name)):
                if callable(answer) and name not in self.passed:
                    self.judge(answer, name, "end")

    def execute(self, cell: Cell, statement: Statement, step: str) -> BaseException | None:
        if step in self.fatal:
            return Stopped(self.fatal[step])
        self.tell(step=step)
        self.checks.clear()
        before = dict(self.scope)
        seconds = 3 * self.seconds if statement.imports else self.seconds
        with limited(seconds, float("inf")) as limits:
            self.running = cell, step, limits
            try:
                error = limits.call(self.evaluate, statement).error
            except KeyboardInterrupt as interrupt:  # only the cell itself can have raised it
                error = interrupt
        for name, value in list(self.scope.items()):
            if name not in before or before[name] is not value:
                self.made[name] = statement
                task = known_as(name)
                if task and callable(value) and self.is_answer(task.name, cell, statement):
                    self.answers[task.name] = value
        return error

    def evaluate(self, statement: Statement) -> None:
        result = eval(statement.code, self.scope)
        if statement.code.co_flags & inspect.CO_COROUTINE:  # it has an `await`
            import asyncio

            result = asyncio.run(result)
        if result is not None:
            vars(builtins)["_"] = result  # so that a student's own `_` still comes first

    def is_answer(self, name: str, cell: Cell, statement: Statement) -> bool:
        """Neither our stub, nor an import of our function, takes the place of a student's."""
        if statement.imports and "lifeteach" in statement.text:
            return not (name in self.answers or name in kernel.PROVIDED or "*" in statement.text)
        return not (statement.is_stub or cell.is_demonstration)

    def stopped(self, cell: Cell, error: BaseException, lost: list[Statement]) -> None:
        """Report an error, with the names that may be missing or wrong because of it."""
        self.lost |= dict.fromkeys(lost, error)
        names = {name for s in lost if not s.is_stub for name in s.binds}
        if error is cell.error:
            names = set(re.findall(r"^\s*(?:def +|class +|(?=\w+ *=))(\w+)", cell.source, re.M))
        why = f"{type(error).__name__}: {error}"[:200].rstrip(": .")
        why = "it ran out of time" if isinstance(error, OutOfTime) else why
        why = str(error) if type(error) is Stopped else why
        self.tell(cell=cell.number, why=why, names=sorted(names))

    def check(self, function: Any, exercise: Any = None) -> Verdict:
        """Stand in for `lt.check`."""
        if not callable(function) or not self.running:
            return check(function, exercise)
        cell, step, limits = self.running
        asked = getattr(function, "__name__", "?") if exercise is None else exercise
        try:
            name = find(asked).name
        except ValueError:
            name = str(asked)
        if name not in self.known:
            if name.isidentifier() or exercise:  # a lambda has no name to look up
                self.tell(unknown=name[:80])
            return check(function, exercise)
        self.checks[name] += 1
        if self.checks[name] > MOST_CHECKS:
            raise OutOfTime
        if self.lenient and name not in self.wanted:  # it is settled, and a proof is slow
            return Verdict(name, "passed", "")
        if not (known_as(alias := getattr(function, "__name__", name)) or cell.is_demonstration):
            self.aliases[alias] = name
        # A check has limits of its own, and its time is not the statement's.
        self.running = None
        try:
            with limits.paused():
                return self.judge(function, name, None if cell.is_demonstration else "check")
        finally:
            self.running = (cell, step, limits)
            self.tell(step=step)

    def judge(self, function: Any, name: str, when: str | None) -> Verdict:
        parts = self.parts(function, name)
        texts = [part.text for part in parts] or [source_elsewhere(function)]
        step = "\n".join([name, *texts])[:20_000]
        # The same text gives the same verdict, unless something has been changed behind it.
        # A proof may look further than the names that the answer uses.
        as_written = parts and all(part.is_as_written(self.scope) for part in parts)
        has_attributes = getattr(function, "__dict__", None)
        repeatable = as_written and not has_attributes and not EXERCISES[name].decide
        if why := self.fatal.get(step):
            verdict = unchecked(name, why, "never-finishes" if "out of time" in why else None)
        elif repeatable and step in self.verdicts:
            verdict = self.verdicts[step]
        else:
            self.tell(step=step)
            verdict = checked(function, name)
            if repeatable:
                self.verdicts[step] = verdict
        if when and self.lenient:  # a failure is best explained by the first run
            when = "again" if verdict else None
        if when and name in self.wanted:
            self.passed |= {name} if verdict else set()
            helpers = [text for text in texts[:0:-1] if "lifeteach" not in text]
            answer = {"source": texts[0][:5000], "helpers": "\n\n".join(helpers)[:10_000]}
            uses = sorted({name for part in parts for name in part.reads})
            try:
                self.tell(verdict=asdict(verdict), when=when, uses=uses, **answer)
            except Exception:  # its picture holds something strange, such as 10 ** 5000
                self.tell(verdict=vars(verdict) | {"panels": []}, when=when, uses=uses, **answer)
        return verdict

    def parts(self, function: Any, name: str) -> list[Statement]:
        """List the statement that defines a function, and those that made the names it uses."""
        code = getattr(inspect.unwrap(function), "__code__", None)
        everything = (statement for cell in self.cells for statement in cell.statements)
        found = [s for s in everything if any(code is inner for inner in codes_within(s.code))]
        if self.scope.get(name) is function and name in self.made and not found and not code:
            found = [self.made[name]]
        for statement in found:  # it grows as we go
            used = (self.made[key] for key in sorted(statement.reads) if key in self.made)
            found += [other for other in dict.fromkeys(used) if other not in found]
        return found


def source_elsewhere(function: Any) -> str:
    with suppress(OSError, TypeError):
        return inspect.getsource(function)
    return ""


def checked(function: Any, name: str) -> Verdict:
    try:
        return check(function, name)
    except (Exception, KeyboardInterrupt) as error:
        return unchecked(name, f"{type(error).__name__}: {str(error)[:200]}")


def unchecked(name: str, why: str, mistake: str | None = None) -> Verdict:
    return Verdict(name, "failed", f"It could not be checked: {why}.", mistake, stopped=True)
