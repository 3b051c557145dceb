"""What the marker and a worker say to each other.

The marker sends one `Job`, as a pickle. The worker answers with a line of JSON for each event.
Nothing that a worker says is ever unpickled, since a student's code runs in it.

    {"step": "12.0"}     it is about to run this statement or check, which may be its last
    {"attempt": {...}}   an `Attempt`
    {"error": {...}}     a `CellError`
    {"unknown": "name"}  the notebook checks an exercise that the marker does not know
    {"done": true}       the notebook has run to its end
"""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from lifeteach_tools.checker.verdict import Verdict
from lifeteach_tools.classroom.marking.executing.cells import CodeCell


class Ending(StrEnum):
    """How a step ended its worker."""

    OUT_OF_TIME = "it ran out of time, and had to be stopped"
    CRASHED = "it ended Python, by exiting, crashing or using too much memory"
    UNREADABLE = "it gave a result that could not be read"


@dataclass
class Job:
    cells: list[CodeCell]  # not yet compiled
    exercises: list[str]  # those to report on
    homework: Path | None  # the instructor's module
    statement_seconds: float
    memory: int  # bytes
    fatal_steps: dict[str, Ending]  # those that ended an earlier worker, and are to be left out


class JudgedAt(StrEnum):
    CHECK = "check"  # the notebook's own `lt.check`
    END = "end"  # of the notebook
    SECOND_RUN = "second run"


@dataclass
class Attempt:
    """One answer to an exercise, and the verdict on it."""

    verdict: Verdict
    judged_at: JudgedAt | None = None  # None if it never reached the checker
    source: str = ""
    helpers: str = ""  # the source of the student's own functions and values that it uses
    uses: list[str] = field(default_factory=list)  # the global names that it reads


@dataclass
class CellError:
    cell: int
    kind: str  # the name of the exception's class
    why: str  # for a person to read
    lost_names: list[str]  # those that may be missing or wrong because of it
    was_cut_short: bool  # we stopped it, and the student's own Jupyter may not have
    is_in_def: bool  # it was raised by a `def` line, and not by a call
