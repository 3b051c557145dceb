"""Running one notebook in a process of its own, and making sure that the process ends."""

import errno
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from lifeteach_tools.checker.verdict import Verdict
from lifeteach_tools.classroom.marking.collecting.notebooks import Notebook
from lifeteach_tools.classroom.marking.executing.cells import CodeCell
from lifeteach_tools.classroom.marking.executing.protocol import Attempt, CellError, Ending, Job
from lifeteach_tools.classroom.marking.executing.sandbox import WORKER, Sandbox, environment
from lifeteach_tools.pictures.panel import Panel

# Collecting garbage finds none in what is imported, and slows every worker's start. `main` turns
# it on again.
START = f"import gc; gc.disable(); from {WORKER} import main; main()"
MAX_LINE_BYTES = 2**22
FULL_DISK = (errno.ENOSPC, errno.EDQUOT)
POLL_SECONDS = 0.25
MOST_SHARING = 50  # a worker with less than a fiftieth of a core is taken to be asleep


@dataclass
class RunSettings:
    exercises: list[str]
    step_seconds: float  # for one statement or check
    handin_seconds: float
    memory: int  # bytes
    sandbox: Sandbox
    homework: Path | None = None
    stopping: threading.Event = field(default_factory=threading.Event)  # set by Ctrl+C


@dataclass(eq=False)
class NotebookRun:
    """What happened in one notebook."""

    book: Notebook
    attempts: dict[str, Attempt] = field(default_factory=dict)  # the first to pass, or the last
    errors: list[CellError] = field(default_factory=list)
    unknown: set[str] = field(default_factory=set)  # checked, but no exercise of ours
    is_finished: bool = False
    seconds: float = 0  # charged to the hand-in

    def record(self, event: dict[str, Any]) -> None:
        """Take note of an event. protocol.py lists them."""
        match event:
            case {"attempt": fields}:
                attempt = Attempt(**fields | {"verdict": as_verdict(fields["verdict"])})
                earlier = self.attempts.get(attempt.verdict.exercise)
                if not (earlier and earlier.verdict):
                    self.attempts[attempt.verdict.exercise] = attempt
            case {"error": fields}:
                error = CellError(**fields)
                if error not in self.errors:  # a second worker meets the first one's errors again
                    self.errors.append(error)
            case {"unknown": str(name)}:
                self.unknown.add(name)
            case {"done": True}:
                self.is_finished = True


def as_verdict(fields: dict[str, Any]) -> Verdict:
    panels = fields.pop("panels")
    verdict = Verdict(**fields)
    with suppress(Exception):  # a picture is not worth a mark
        verdict.panels = list(map(as_panel, panels))
    return verdict


def as_panel(fields: dict[str, Any]) -> Panel:
    """Restore the arrays and tuples that JSON turned into lists."""
    for key in ("cells", "above"):
        if array := fields[key]:
            fields[key] = np.array(array["values"], array["dtype"])
    fields["marks"] = {mark: list(map(tuple, cells)) for mark, cells in fields["marks"].items()}
    fields["origin"] = tuple(fields["origin"])
    return Panel(**fields)


def run(book: Notebook, settings: RunSettings, seconds: float) -> NotebookRun:
    """Run a notebook. If a step kills or hangs its worker, a new one starts again without it."""
    result = NotebookRun(book)
    job = job_for(book, settings)
    while not settings.stopping.is_set() and result.seconds < seconds:
        with started(job, book.beside, settings.sandbox) as worker:
            ending = worker.follow(result, settings, seconds - result.seconds)
        result.seconds += worker.now.seconds_since(worker.start)
        # With no new step to leave out, another worker would end in the same way.
        if not ending or not worker.step or worker.step in job.fatal_steps:
            break
        job.fatal_steps[worker.step] = ending
    return result


def job_for(book: Notebook, settings: RunSettings) -> Job:
    return Job(
        [
            CodeCell(k, cell.source, cell.is_demonstration)
            for k, cell in enumerate(book.cells)
            if cell.is_code
        ],
        settings.exercises,
        settings.homework,
        # The worker interrupts a statement well before we would kill it, so that it can go on.
        statement_seconds=settings.step_seconds / 3,
        memory=settings.memory,
        fatal_steps={},
    )


class Usage(NamedTuple):
    """The time by the clock, and the processor time that a worker had used by then."""

    clock: float
    processor: float

    def seconds_since(self, earlier: "Usage") -> float:
        """Return the time to charge a worker, which must not depend on how busy the machine is.

        That is its processor time, unless it has had next to none. So 2 s of work that took 30 s
        on a busy machine costs 2 s, and a `sleep` of 30 s costs 30 s.
        """
        work = self.processor - earlier.processor
        return max(work, self.clock - earlier.clock - MOST_SHARING * work)


class Worker:
    """The marker's end of a worker process."""

    def __init__(self, process: "subprocess.Popen[bytes]", job: Job) -> None:
        self.process = process
        self.step = ""  # the last that it announced
        self.start = self.now = Usage(time.monotonic(), 0)
        self.lines: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self.talk, args=[job], daemon=True).start()

    def talk(self, job: Job) -> None:
        """Send the job, and queue the replies. A pipe cannot be read with a time-out on Windows."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError), self.process.stdout as replies:
            self.process.stdin.write(pickle.dumps(job))
            self.process.stdin.flush()
            while line := replies.readline(MAX_LINE_BYTES):
                self.lines.put(line)
        self.lines.put(b"")

    def follow(self, result: NotebookRun, settings: RunSettings, seconds: float) -> Ending | None:
        """Record its events until the notebook is finished, or else say how it ended."""
        last_heard = self.now
        while not result.is_finished:
            self.measure()
            is_stuck = self.step and self.now.seconds_since(last_heard) > settings.step_seconds
            is_overdue = self.now.seconds_since(self.start) > seconds
            if is_stuck or is_overdue or settings.stopping.is_set():
                return Ending.OUT_OF_TIME
            try:
                line = self.lines.get(timeout=POLL_SECONDS)
                if not line:
                    return Ending.CRASHED
                event = json.loads(line)
                self.step = str(event.get("step", self.step))
                result.record(event)
                last_heard = self.now
            except queue.Empty:
                continue
            except (ValueError, LookupError, TypeError, AttributeError):
                return Ending.UNREADABLE
        return None

    def measure(self) -> None:
        """Bring `now` up to date, though not for every event, since finding the family is slow."""
        if time.monotonic() - self.now.clock >= POLL_SECONDS:
            used = 0.0
            for member in self.family():
                with suppress(psutil.Error):
                    used += sum(member.cpu_times()[:4])  # its own, and its finished children's
            self.now = Usage(time.monotonic(), max(used, self.now.processor))

    def family(self) -> list[psutil.Process]:
        """List the process and all that it started. Under bubblewrap, Python is a grandchild."""
        with suppress(psutil.Error):
            first = psutil.Process(self.process.pid)
            return [first, *first.children(recursive=True)]
        return []

    def end(self, folder: str | None) -> None:
        """Kill its family. Given its folder, kill also what has left the family but names that."""
        family = self.family()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        for other in psutil.process_iter() if folder else family:
            with suppress(psutil.Error, OSError):
                if other in family or other.environ().get("LIFETEACH_HANDIN") == folder:
                    other.kill()
        self.process.wait()
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


@contextmanager
def started(job: Job, files: dict[str, bytes], sandbox: Sandbox) -> Iterator[Worker]:
    """Start a worker in a new folder that holds these files, and end it after the `with`."""
    with tempfile.TemporaryDirectory(prefix="lifeteach-", ignore_cleanup_errors=True) as folder:
        for name, data in files.items():
            path = Path(folder, name)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            except OSError as error:  # this system may refuse the name, which costs only that file
                if error.errno in FULL_DISK:
                    raise
        process = subprocess.Popen(
            sandbox.command(folder, START),
            cwd=folder,
            env=environment(folder),
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        worker = Worker(process, job)
        try:
            yield worker
        finally:
            worker.end(None if sandbox.wrapper else folder)  # nothing can leave bubblewrap
