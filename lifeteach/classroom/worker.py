"""The process that checks one hand-in. It reads a JSON job, and writes a line for each answer."""

import json
import os
import re
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from lifeteach.classroom.answers import Notebook
from lifeteach.exercises import Verdict, check


def mark(name: str, notebooks: list[Notebook]) -> dict[str, Any]:
    """Check the answer to one exercise. `look` is a reason for a human to look at it."""
    loaded = [(book, *book.load(name)) for book in notebooks if book.definitions(name)]
    answers = [(book, function, text) for book, function, text in loaded if callable(function)]
    # A helper of this name in another lesson's notebook gives way to the answer in its own.
    own = [
        answer
        for answer in answers
        if any(f"lt.check({name})" in s.text for s in answer[0].statements)
    ]
    answers, look, text = own or answers, "", ""
    if answers:
        book, function, text = answers[-1]
        verdict = check(function, name)
        if len({text for _, _, text in answers}) > 1:
            look = f"{name} has different answers in several notebooks, and {book.name} was marked."
        if verdict.stopped:
            look += f" {name}: {verdict.mistake or verdict.message.splitlines()[0]}"
    else:
        verdict = Verdict(name, "not attempted", "No answer was found.")
        for cell, error in (pair for book in notebooks for pair in book.unreadable):
            if re.search(rf"\bdef +{name}\b", cell):
                verdict = Verdict(name, "failed", f"The cell with this answer cannot run. {error}")
                text, look = cell, f"{name}: its cell has a syntax error."
    return {"verdict": asdict(verdict), "source": text[:5000], "look": look.strip()}


def end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # returns only when the marker has gone
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    results = os.fdopen(os.dup(1), "w", encoding="ascii")
    threading.Thread(target=end_with_parent, args=[os.dup(0)], daemon=True).start()
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_AS, job["memory"]),
            (resource.RLIMIT_FSIZE, 2**25),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError, OSError):  # macOS refuses to limit memory
                resource.setrlimit(kind, (most, most))

    notebooks = [Notebook(name, cells) for name, cells in job["notebooks"]]
    results.write("ready\n")
    for name in job["exercises"]:
        results.flush()
        results.write(
            json.dumps(mark(name, notebooks), default=lambda array: array.tolist()) + "\n"
        )
    results.flush()
