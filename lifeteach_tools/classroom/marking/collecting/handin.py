"""One student's files: which are notebooks to mark, and what else is there."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from textwrap import shorten
from urllib.parse import quote

from lifeteach_tools.classroom.marking.collecting import notebooks
from lifeteach_tools.classroom.marking.collecting.download import (
    NOTEBOOK_ENDING,
    SubmittedFile,
    unzipped,
)
from lifeteach_tools.classroom.marking.collecting.notebooks import Notebook, title_of

# The files that a notebook's code is given, by their paths from it. Such a path is safe to write.
USABLE = re.compile(
    r"(\w[\w .()-]{0,99}/)*\w[\w .()-]{0,99}\.(py|ipynb|rle|cells|lif|txt|csv|json|npy)", re.I
)
MAX_BYTES_BESIDE = 2**24  # of those files, for one notebook
# What Canvas adds to a file that is handed in again, and a browser to one downloaded again.
COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))(?=\.\w+$)")
# What a clone of the course holds besides its notebooks.
REPOSITORY = re.compile(
    r"(.*/)?((lifeteach|lifeteach_tools|tests|benchmarks|examples)/.*|docs/(.*\.md|screenshot\.png)"
    r"|README\.md|LICENSE|pyproject\.toml|environment\.yml|uv\.lock|(conftest|run)\.py)"
)


@dataclass(eq=False)
class HandIn:
    student: str  # or a group's name. No two hand-ins have the same.
    id: str = ""  # as the learning system knows them
    files: list[SubmittedFile] = field(default_factory=list)  # named as the student named them
    notes: list[str] = field(default_factory=list)
    is_clone: bool = False  # of a git repository
    is_anonymous: bool = False
    page: str = ""  # where its feedback goes, in the output folder

    @property
    def key(self) -> str:
        """Identify the student from run to run, in text that no spreadsheet will alter."""
        return ("id:" if self.id else "name:") + quote(self.id or self.student, errors="replace")

    def open(self) -> tuple[list[Notebook], list[str]]:
        """Return the notebooks to mark, and sentences about everything else."""
        notes: list[str] = []
        files = self.unpacked(notes)
        books = []
        for file in files:
            if not file.is_notebook:
                continue
            try:
                book = notebooks.read(file.name, file.read())
            except Exception as error:  # a damaged archive can raise almost anything
                notes.append(unreadable(file, error))
                continue
            if not is_our_solution(book):
                book.beside = {} if book.is_untouched else files_beside(file, files)
                books.append(book)

        helpers = {name for book in books for name in files_used_by(book)}
        for book in books:
            book.is_helper = original_name(book.name) in helpers
        if not books and not notes:
            notes.append("No notebook of the student's own was handed in.")
        elif self.is_clone and all(book.is_untouched for book in books):
            notes.append("The clone's lessons are untouched. Was the work committed and pushed?")
        notes += notes_on_copies(books)
        others = [f.name for f in files if not (f.is_notebook or original_name(f.name) in helpers)]
        if others:
            notes.append(f"Also handed in, and not marked: {shorten(', '.join(others), 1000)}.")
        return books, self.notes + notes

    def unpacked(self, notes: list[str]) -> list[SubmittedFile]:
        """List the student's own files, those in zips too. Add a note for each damaged zip."""
        files = []
        for file in self.files:
            try:
                files += unzipped(file) if file.is_zip else [file]
            except Exception as error:
                notes.append(unreadable(file, error))
        if self.is_clone or any(file.name.endswith("lifeteach/__init__.py") for file in files):
            files = [file for file in files if not REPOSITORY.fullmatch(file.name)]
        return [file for file in files if file.parts[-1]]


def notes_on_copies(books: list[Notebook]) -> Iterator[str]:
    worked_on = [book for book in books if not (book.is_untouched or book.is_helper)]
    copies = Counter(assignment for book in worked_on for assignment in book.assignments)
    for assignment, count in copies.items():
        if count > 1 and assignment is not None:  # a homework may well have several notebooks
            yield f"{count} notebooks are {title_of(assignment)}: are they one student's?"


def unreadable(file: SubmittedFile, error: Exception) -> str:
    return f"{file.name} is corrupt or could not be read: {error}."


def is_our_solution(book: Notebook) -> bool:
    """Tell our solutions/ folder, handed in with the rest, from a student's folder of that name."""
    return (
        "solutions" in book.name.split("/")
        and any(cell.is_worked_answer and cell.is_ours for cell in book.code)
        and not any(cell.defined and not cell.is_ours for cell in book.code)
    )


def files_beside(notebook: SubmittedFile, files: list[SubmittedFile]) -> dict[str, bytes]:
    """Read the small files in and below a notebook's folder, under the names that its code uses.

    `tools-1.py` is there as `tools.py` too. If there is a real `tools.py`, that keeps its name,
    except beside `work-1.ipynb`, which was handed in together with the second copy.
    """
    folder = notebook.name[: notebook.name.rfind("/") + 1]
    found: dict[str, bytes] = {}
    room = MAX_BYTES_BESIDE
    for file in sorted(files, key=lambda file: file.is_notebook):  # these are large, so go last
        name = file.name.removeprefix(folder)
        if file is not notebook and file.name.startswith(folder) and USABLE.fullmatch(name):
            with suppress(Exception):  # if it cannot be read, the cell that needs it will say so
                data = file.read()
                if len(data) <= room:
                    room -= len(data)
                    found[name] = data

    for name, data in list(found.items()):
        original = original_name(name)
        came_together = COPY_NUMBER.findall(name) == COPY_NUMBER.findall(notebook.name)
        if came_together or original not in found:
            found[original] = data
    return found


def original_name(name: str) -> str:
    """Undo what Canvas or a browser does to a name: `a.ipynb-1.txt` was `a.ipynb`."""
    return COPY_NUMBER.sub("", NOTEBOOK_ENDING.sub(".ipynb", name))


def files_used_by(book: Notebook) -> Iterator[str]:
    """Yield the paths of the files that a notebook imports, runs or opens, or that those do."""
    unused = dict(book.beside)
    texts = ["\n".join(cell.source for cell in book.code)]
    for text in texts:  # it grows as we go
        for name in list(unused):
            if is_used_in(text, PurePosixPath(name)):
                texts.append(unused.pop(name).decode(errors="replace"))
                yield original_name(book.name[: book.name.rfind("/") + 1] + name)


def is_used_in(code: str, path: PurePosixPath) -> bool:
    """Look for `"glider.rle"`, `import tools` or `%run tools`. A mere mention does not count."""
    in_quotes = rf"""["'/]{re.escape(path.name)}["']"""
    # In a notebook's file, each line of code starts with a quotation mark.
    imported = rf'^[ \t"]*%?(import|from|run) [^#\n]*\b{re.escape(path.stem)}\b'
    is_program = path.suffix in (".py", ".ipynb")
    return bool(re.search(f"{in_quotes}|{imported}" if is_program else in_quotes, code, re.M))
