"""The entry point of the process that runs one notebook. protocol.py says how it is spoken to."""

import gc
import json
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress

import numpy as np

from lifeteach_tools.classroom.marking.executing.protocol import Job
from lifeteach_tools.classroom.marking.executing.session import Session
from lifeteach_tools.running.describe import brief

MAX_FILE_BYTES = 2**25  # for a file that the notebook writes


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    # Keep copies of the two pipes for ourselves, so that the notebook cannot print into them.
    events = os.fdopen(os.dup(1), "w", encoding="ascii", buffering=1)
    threading.Thread(target=end_with_parent, args=[os.dup(0)], daemon=True).start()
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    limit_resources(job.memory)

    def tell(**event: object) -> None:
        events.write(as_json(event) + "\n")

    gc.freeze()  # all that is loaded so far is here to stay
    gc.enable()
    if job.homework:
        from lifeteach_tools.classroom.homework import homework

        homework.load(job.homework, proofs=False)
    Session(job, tell).run()
    tell(done=True)


def end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # returns only when the marker has gone
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def limit_resources(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_AS: memory,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # macOS refuses to limit memory
                resource.setrlimit(kind, (most, most))


def as_json(event: dict[str, object]) -> str:
    return json.dumps(event, default=plain, skipkeys=True)


def plain(value: object) -> object:
    """Reduce what JSON cannot hold. A picture of a list may have any value in it."""
    if isinstance(value, np.ndarray):
        return {"values": value.tolist(), "dtype": value.dtype.str}
    return value.item() if isinstance(value, np.generic) else brief(value, 14)
