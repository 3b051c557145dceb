"""The process that runs one notebook. It reads a job, and writes a line of JSON for each event.

The job is a pickle, since it comes from the marker. Nothing that a worker says is ever unpickled.
"""

import gc
import json
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from lifeteach_tools.classroom.marking.session import Session
from lifeteach_tools.course.exercises import EXERCISES
from lifeteach_tools.pictures.panel import label


def end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # returns only when the marker has gone
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def limit(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_AS: memory, resource.RLIMIT_FSIZE: 2**25, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # macOS refuses to limit memory
                resource.setrlimit(kind, (most, most))


def plain(value: Any) -> Any:
    """Reduce what JSON cannot hold. A picture of a list may have any value in it."""
    if isinstance(value, np.ndarray):
        return {"values": value.tolist(), "dtype": value.dtype.str}
    return value.item() if isinstance(value, np.generic) else label(value)


def adopt_cases(name: str, data: bytes) -> None:
    """Give an exercise the cases and right results that the marker has worked out already."""
    cases, results = zip(*pickle.loads(data), strict=True)
    task = EXERCISES[name]
    task.cases, task.hidden, task.results = lambda: cases, tuple, results


def main() -> None:
    job = pickle.load(sys.stdin.buffer)
    events = os.fdopen(os.dup(1), "w", encoding="ascii", buffering=1)
    threading.Thread(target=end_with_parent, args=[os.dup(0)], daemon=True).start()
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    limit(job["memory"])

    def tell(**event: Any) -> None:
        events.write(json.dumps(event, default=plain, skipkeys=True) + "\n")

    for name, data in job["cases"].items():
        adopt_cases(name, data)
    gc.freeze()  # all that is loaded so far is here to stay
    gc.enable()
    if job["homework"]:
        from lifeteach_tools.classroom.homework import homework

        homework.load(Path(job["homework"]), proofs=False)
    Session(job, tell).run()
    tell(done=True)
