"""Running one notebook in a process of its own, and making sure that the process ends."""

import io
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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from lifeteach_tools.checker.evidence import cases_of
from lifeteach_tools.checker.verdict import Verdict
from lifeteach_tools.classroom.marking.notebooks import Notebook
from lifeteach_tools.classroom.marking.sandbox import WORKER, Sandbox, environment
from lifeteach_tools.course.exercises import EXERCISES
from lifeteach_tools.pictures.panel import Panel

# Collecting garbage finds none in what is imported, and slows every worker's start. `main` turns
# it on again.
START = f"import gc; gc.disable(); from {WORKER} import main; main()"
MAX_LINE = 2**22
ENDED = "it ended Python, by exiting, crashing or using too much memory"


@dataclass
class Settings:
    exercises: list[str]
    step_seconds: float
    handin_seconds: float
    memory: int  # bytes
    sandbox: Sandbox
    homework: Path | None = None
    stopping: threading.Event = field(default_factory=threading.Event)


@dataclass
class Attempt:
    verdict: Verdict
    when: str = ""  # "check", "end", or "again" for the second run
    source: str = ""
    helpers: str = ""
    uses: list[str] = field(default_factory=list)  # the global names that it reads


@dataclass
class Run:
    """What happened in one notebook."""

    book: Notebook
    attempts: dict[str, Attempt] = field(default_factory=dict)  # the first pass, or else the last
    errors: dict[tuple[int, str], list[str]] = field(default_factory=dict)  # cell, why: names lost
    unknown: set[str] = field(default_factory=set)  # checked, but no exercise of ours
    finished: bool = False

    def record(self, event: dict[str, Any]) -> None:
        if "verdict" in event:
            fields = event.pop("verdict")
            verdict = Verdict(**fields | {"panels": []})
            with suppress(Exception):  # a picture is not worth a mark
                verdict.panels = list(map(as_panel, fields["panels"]))
            earlier = self.attempts.get(verdict.exercise)
            if not (earlier and earlier.verdict):
                self.attempts[verdict.exercise] = Attempt(verdict, **event)
        elif "cell" in event:
            self.errors[int(event["cell"]), str(event["why"])] = list(map(str, event["names"]))
        elif "unknown" in event:
            self.unknown.add(str(event["unknown"]))
        self.finished = "done" in event


def as_panel(fields: Any) -> Panel:
    for key in ("cells", "above") if fields["above"] else ("cells",):
        fields[key] = np.array(fields[key]["values"], fields[key]["dtype"])
    fields["marks"] = {mark: list(map(tuple, cells)) for mark, cells in fields["marks"].items()}
    return Panel(**fields | {"origin": tuple(fields["origin"])})


@contextmanager
def worker(
    job: dict[str, Any], files: dict[str, bytes], settings: Settings
) -> Iterator[Callable[[float], bytes]]:
    """Start a worker in a folder of these files. Yield a function that waits for its next line."""
    with tempfile.TemporaryDirectory(prefix="lifeteach-", ignore_cleanup_errors=True) as folder:
        for name, data in files.items():
            with suppress(OSError):
                Path(folder, name).write_bytes(data)
        process = subprocess.Popen(
            settings.sandbox.command(folder, START),
            cwd=folder,
            env=environment(folder),
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        lines: queue.Queue[bytes] = queue.Queue()

        def talk() -> None:
            assert process.stdin and process.stdout
            with suppress(OSError, ValueError), process.stdout:
                process.stdin.write(pickle.dumps(job))
                process.stdin.flush()
                while line := process.stdout.readline(MAX_LINE):
                    lines.put(line)
            lines.put(b"")

        def next_line(seconds: float) -> bytes:
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline and not settings.stopping.is_set():
                with suppress(queue.Empty):
                    return lines.get(timeout=0.1)
            raise TimeoutError

        threading.Thread(target=talk, daemon=True).start()
        try:
            yield next_line
        finally:
            end(process, None if settings.sandbox.wrapper else folder)


def end(process: "subprocess.Popen[bytes]", folder: str | None) -> None:
    """End a worker and all that it started. Outside bubblewrap, its folder gives strays away."""
    family = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for other in psutil.process_iter() if folder else family:
        with suppress(psutil.Error, OSError):
            if other in family or other.environ().get("LIFETEACH_HANDIN") == folder:
                other.kill()
    process.wait()
    with suppress(OSError):
        assert process.stdin
        process.stdin.close()


class CasePickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # NumPy's own way makes a copy of the dtype, which an answer's `is` could tell apart.
        return (np.dtype, (value.char,)) if isinstance(value, np.dtype) else NotImplemented


@cache
def pickled_cases(name: str) -> bytes:
    """Work out an exercise's cases and right results once, and not again in every worker."""
    CasePickler(data := io.BytesIO()).dump(cases_of(EXERCISES[name]))
    return data.getvalue()


def job_for(book: Notebook, settings: Settings, fatal: dict[str, str]) -> dict[str, Any]:
    # A homework's cases may hold objects that cannot be pickled, and a proof has no cases.
    tasks = [EXERCISES[name] for name in book.exercises()]
    shared = [task.name for task in tasks if task.lesson is not None and not task.decide]
    return {
        "cases": {name: pickled_cases(name) for name in shared},
        "cells": [(k, c.source, c.is_demonstration) for k, c in enumerate(book.cells) if c.is_code],
        "exercises": settings.exercises,
        "homework": settings.homework and str(settings.homework),
        "seconds": settings.step_seconds / 3,
        "memory": settings.memory,
        "fatal": fatal,
    }


def run(book: Notebook, settings: Settings, deadline: float) -> Run:
    """Run a notebook. If a step kills or hangs its worker, a new one starts again without it."""
    result, fatal = Run(book), dict[str, str]()
    while not (result.finished or settings.stopping.is_set()) and time.monotonic() < deadline:
        step, line = None, b""
        with worker(job_for(book, settings, fatal), book.beside, settings) as next_line:
            try:
                while not result.finished:
                    left = deadline - time.monotonic()
                    line = next_line(min(left, settings.step_seconds) if step else left)
                    event = json.loads(line)
                    step = event.get("step", step)
                    result.record(event)
            except TimeoutError:
                why = "it ran out of time, and had to be stopped"
            except (ValueError, LookupError, TypeError, AttributeError):
                why = "it gave a result that could not be read" if line else ENDED
        # With no new step to leave out, another worker would end in the same way.
        if result.finished or not isinstance(step, str) or step in fatal:
            break
        fatal[step] = why
    return result
