"""Reading a notebook however untidy, and telling our own cells from a student's."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lifeteach_tools.checker.registry import known_as
from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.stored import WRITTEN
from lifeteach_tools.course.exercises import EXERCISES

RELEASED = Path(__file__).with_name("released.txt")
CHECK = re.compile(r"^lt\.check\((\w+)\)", re.M)
SAVED_VERDICT = re.compile(r"^(\w+): (passed|failed|not attempted)\b", re.M)
FIRST_5C = "5e068923"  # the id of the one cell for a written answer in 1.0.0, which has no label


def signature(text: str) -> str:
    """Identify a cell or a function, whatever an editor has done to the ends of its lines."""
    lines = filter(None, map(str.rstrip, text.splitlines()))
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:10]


def exercise_of(function: str) -> str:
    """Return the name of the exercise that a function answers, or else its own."""
    return task.name if (task := known_as(function)) else function


@cache
def released() -> frozenset[str]:
    """Return the signatures of the cells and solutions of earlier releases."""
    return frozenset(re.sub("#.*", "", RELEASED.read_text(encoding="utf-8")).split())


def worked_lessons() -> list[Path]:
    return [path.parent / "solutions" / path.name for path in handout.lessons()]


@cache
def our_cells() -> frozenset[str]:
    books = [read(p.name, p.read_bytes()) for p in handout.lessons() + worked_lessons()]
    return released() | {signature(cell.source) for book in books for cell in book.cells}


@dataclass
class Cell:
    source: str
    is_code: bool
    written: str | None  # the label of the question that it answers
    saved: list[tuple[str, str]]  # each exercise and status in its stored output
    attachments: Any
    raised: bool  # its stored output is an error
    is_first_5c: bool  # it answers 5C as 1.0.0 asked it

    @cached_property
    def is_ours(self) -> bool:
        return signature(self.source) in our_cells()

    @cached_property
    def is_demonstration(self) -> bool:
        exercise = "raise NotImplementedError" in self.source or "BEGIN SOLUTION" in self.source
        return self.is_ours and not exercise and not CHECK.fullmatch(self.source.strip())


@dataclass
class Notebook:
    name: str
    cells: list[Cell]
    python: tuple[int, ...]  # the version that saved it, or ()
    beside: dict[str, bytes] = field(default_factory=dict)  # small files that its code may open

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_code]

    @cached_property
    def checked(self) -> set[str]:
        """The exercises that have a check cell here, known to us or not."""
        return {exercise_of(name) for cell in self.code for name in CHECK.findall(cell.source)}

    @cached_property
    def lessons(self) -> set[int | None]:
        """Which lessons its check cells say that it is. None stands for a homework."""
        checks = Counter(EXERCISES[name].lesson for name in self.checked if name in EXERCISES)
        # One check of an earlier exercise, added to a lesson, does not make it two lessons.
        main = {lesson for lesson in checks if checks[lesson] > 1} if self.is_lesson else None
        return main or set(checks)

    @property
    def is_lesson(self) -> bool:
        return 2 * sum(cell.is_ours for cell in self.cells) > len(self.cells)

    @property
    def untouched(self) -> bool:
        return all(c.is_ours and "BEGIN SOLUTION" not in c.source for c in self.code if c.source)

    def exercises(self, cells: list[Cell] | None = None) -> set[str]:
        """Say which exercises its code, or some of it, seems to define."""
        text = "\n".join(cell.source for cell in (self.code if cells is None else cells))
        names = re.findall(r"(?:^[ \t]*def +|^(?=\w+ *= *l))(\w+)", text, re.M)
        return set(map(exercise_of, names)) & set(EXERCISES)

    def saved(self, exercise: str) -> set[str]:
        """Return what the stored outputs of its checks say of an exercise."""
        checks = [cell for cell in self.code if cell.saved and not cell.is_demonstration]
        return {status for cell in checks for name, status in cell.saved if name == exercise}


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def joined(lines: Any) -> str:
    return "".join(map(str, lines)) if isinstance(lines, str | list) else ""


def read_cell(cell: dict[str, Any]) -> Cell:
    source = joined(cell.get("source") or cell.get("input")).lstrip("\ufeff")
    heading = WRITTEN.match(source.lstrip())
    label = dig(cell, "metadata", "lifeteach", "written") or (heading and heading[1])
    is_first_5c = not label and cell.get("id") == FIRST_5C
    outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
    shown = "\n".join(joined(dig(o, "data", "text/plain") or dig(o, "text")) for o in outputs)
    saved = [(exercise_of(name), status) for name, status in SAVED_VERDICT.findall(shown)]
    return Cell(
        source,
        is_code=cell.get("cell_type") == "code",
        written="5C" if is_first_5c else label and str(label),
        saved=saved,
        attachments=cell.get("attachments"),
        raised=any(dig(output, "output_type") == "error" for output in outputs),
        is_first_5c=is_first_5c,
    )


def read(name: str, data: bytes) -> Notebook:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    try:
        notebook = json.loads(text, strict=False)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        cells = [read_cell(cell) for cell in cells if isinstance(cell, dict)]
    except (ValueError, LookupError, TypeError):
        raise ValueError("it is not a whole Jupyter notebook") from None
    version = re.findall(r"\d{1,3}", str(dig(notebook, "metadata", "language_info", "version")))
    return Notebook(name, cells, tuple(map(int, version[:2])))
