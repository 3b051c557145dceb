"""One student's files: which are notebooks to mark, and what else is there."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote

from lifeteach_tools.classroom.marking import notebooks
from lifeteach_tools.classroom.marking.download import File, unzipped
from lifeteach_tools.classroom.marking.notebooks import Notebook

USABLE = re.compile(r"\w[\w .()-]{0,99}\.(py|rle|cells|lif|txt|csv|json|npy)", re.I)
MAX_BESIDE = 2**22  # bytes of such files for one notebook
# What a clone of the course holds besides its notebooks.
REPOSITORY = re.compile(
    r"(.*/)?((lifeteach|tests|benchmarks|examples)/.*|docs/(.*\.md|screenshot\.png)"
    r"|README\.md|LICENSE|pyproject\.toml|environment\.yml|uv\.lock|(conftest|run)\.py)"
)


@dataclass
class HandIn:
    student: str
    id: str = ""  # as the learning system knows them
    files: list[File] = field(default_factory=list)  # named as the student named them
    notes: list[str] = field(default_factory=list)
    is_clone: bool = False

    @property
    def key(self) -> str:
        """Identify the student from run to run, in text that no spreadsheet will alter."""
        return ("id:" if self.id else "name:") + quote(self.id or self.student, errors="replace")

    def open(self) -> tuple[list[Notebook], list[str]]:
        """Return the notebooks to mark, and sentences about everything else."""
        files, notes = self.unpacked()
        others = [file for file in files if not file.is_notebook]
        books = []
        for file in (file for file in files if file.is_notebook):
            try:
                book = notebooks.read(file.name, file.read())
            except Exception as error:  # a damaged archive can raise almost anything
                notes.append(unreadable(file, error))
                continue
            if not is_our_solution(book):
                book.beside = beside(file, others)
                books.append(book)
        worked_on = [book for book in books if not book.untouched]
        for lesson, count in Counter(n for book in worked_on for n in book.lessons).items():
            if count > 1 and lesson is not None:
                notes.append(f"{count} notebooks are lesson {lesson:02}: are they one student's?")
        if not books and not notes:
            notes.append("No notebook of the student's own was handed in.")
        elif self.is_clone and not worked_on:
            notes.append("The clone's lessons are untouched. Was the work committed and pushed?")
        if names := [file.name for file in others]:
            more = f" and {len(names) - 30} more" if len(names) > 30 else ""
            notes.append(f"Also handed in, and not marked: {', '.join(names[:30])}{more}.")
        return books, self.notes + notes

    def unpacked(self) -> tuple[list[File], list[str]]:
        files, notes = [], []
        for file in self.files:
            try:
                files += unzipped(file) if file.name.lower().endswith(".zip") else [file]
            except Exception as error:
                notes.append(unreadable(file, error))
        if self.is_clone or any(file.name.endswith("lifeteach/__init__.py") for file in files):
            files = [file for file in files if not REPOSITORY.fullmatch(file.name)]
        return [file for file in files if file.parts[-1]], notes


def unreadable(file: File, error: Exception) -> str:
    return f"{file.name} is corrupt or could not be read: {error}."


def is_our_solution(book: Notebook) -> bool:
    """Tell our solutions/ folder, handed in with the rest, from a student's folder of that name."""
    theirs = [cell for cell in book.code if not cell.is_ours]
    worked = any("BEGIN SOLUTION" in cell.source for cell in book.cells if cell.is_ours)
    return "solutions" in book.name.split("/") and worked and not book.exercises(theirs)


def beside(notebook: File, others: list[File]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for file in others:
        if file.parts[:-1] == notebook.parts[:-1] and USABLE.fullmatch(file.parts[-1]):
            with suppress(Exception):  # the cell that needs it will say so
                if len(data := file.read()) + sum(map(len, found.values())) <= MAX_BESIDE:
                    found[file.parts[-1]] = data
    return found
