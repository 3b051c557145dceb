"""Written answers: the questions, what students wrote, and the marks that an instructor enters."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from lifeteach_tools.classroom.marking import notebooks, sheets
from lifeteach_tools.classroom.marking.notebooks import Cell, Notebook, signature
from lifeteach_tools.classroom.stored import UNWRITTEN, WRITTEN

SHEET = re.compile(r"written-marks(?:-(\d+))?\.csv")
COLUMNS = ["student", "question", "mark", "out of", "comment", "answer", "key"]
PLACEHOLDERS = [UNWRITTEN, "*Double-click here to write your five answers.*"]  # the second: 1.0.0
FIRST_5C = (
    "This answers the first release's 5C, which asked about all five clauses, and had the answers "
    "folded under it. The mark scheme covers only clauses 1 and 4."
)


class Question(NamedTuple):
    label: str
    lesson: int | None
    marks: int
    text: str
    scheme: str  # the model answer and its mark scheme


class Answer(NamedTuple):
    text: str
    attachments: dict[str, Any]  # pictures pasted into its cells
    caution: str  # for whoever marks it

    @property
    def version(self) -> str:
        return f"v-{signature(self.text)}"


class Entry(NamedTuple):
    """One row of the instructor's sheet."""

    mark: float | None
    comment: str
    version: str  # of the answer, when the row was written
    place: str


def questions_in(path: Path, lesson: int | None) -> Iterator[Question]:
    text = ""
    for cell in notebooks.read(path.name, path.read_bytes()).cells:
        if heading := WRITTEN.match(cell.source):
            scheme = re.sub(r"<!-- (BEGIN|END) SOLUTION -->", "", cell.source[heading.end() :])
            yield Question(heading[1], lesson, int(heading[2]), text, scheme.strip())
        elif not cell.is_code:
            text = cell.source


def questions(homework: Path | None) -> dict[str, Question]:
    found = [questions_in(path, int(path.name[:2])) for path in notebooks.worked_lessons()]
    if homework:
        home = homework.parent
        folder = home if home.name == "solutions" else home / "solutions"
        found += [questions_in(path, None) for path in sorted(folder.glob("*.ipynb"))]
    return {question.label: question for question in chain(*found)}


def continues(cell: Cell) -> bool:
    """Say whether a cell next to an answer is more of it."""
    return not (cell.is_code or cell.written or cell.is_ours or cell.source.startswith("#"))


def written_in(book: Notebook) -> dict[str, Answer]:
    """Return the questions that a notebook answers. A cell that was copied or split is joined."""
    cells: dict[str, list[Cell]] = {}
    for k, cell in enumerate(book.cells):
        if cell.written:
            parts = cells.setdefault(cell.written, [])
            # In a notebook that is not ours, the cells on either side may be questions.
            near = book.cells if book.is_lesson else []
            above = [] if parts else [*takewhile(continues, reversed(near[:k]))]
            parts += [*reversed(above), cell, *takewhile(continues, near[k + 1 :])]
    answers = {}
    for label, parts in cells.items():
        text = WRITTEN.sub("", "\n\n".join(part.source for part in parts))
        for placeholder in PLACEHOLDERS:
            text = text.replace(placeholder, "")
        pictures = [part.attachments for part in parts if isinstance(part.attachments, dict)]
        if text.strip():
            pasted = {name: data for each in pictures for name, data in each.items()}
            caution = FIRST_5C if any(part.is_first_5c for part in parts) else ""
            answers[label] = Answer(text.strip(), pasted, caution)
    return answers


def sheets_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("written-marks*") if SHEET.fullmatch(path.name))


def entries(folder: Path, asked: dict[str, Question]) -> dict[tuple[str, str], Entry]:
    """Read what has been entered, by student's key and question."""
    found: dict[tuple[str, str], Entry] = {}
    for path in sheets_in(folder):
        for place, row in rows_of(path):
            label, mark = row["question"].upper(), sheets.number(row["mark"])
            label = next((known for known in asked if known.upper() == label), label)
            most = asked[label].marks if label in asked else float("inf")
            if row["mark"] and (mark is None or mark > most):
                raise ValueError(
                    f'{place}: the mark "{row["mark"]}" should be a number from 0 to {most}.'
                )
            entry = Entry(mark, row["comment"], row.get("answer", ""), place)
            earlier = found.setdefault((row["key"], label), entry)
            if earlier.mark is None and not earlier.comment:
                found[row["key"], label] = entry
            elif entry[:2] not in (earlier[:2], (None, "")):
                raise ValueError(f"{earlier.place} and {place} mark the same answer. Clear one.")
    return found


def rows_of(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    head: list[str] = []
    for number, row in enumerate(sheets.read(path).rows, 1):
        cells = [cell.strip() for cell in row]
        named = dict.fromkeys(head, "") | dict(zip(head, cells, strict=False))
        if head and (named["key"] or named["question"]):  # and so not a row of totals
            yield f"{path.name}, row {number}", named
        elif {"key", "question", "mark", "comment"} <= {cell.casefold() for cell in cells}:
            head = [cell.casefold() for cell in cells]
    if not head:
        raise ValueError(f"{path} needs its headings: question, mark, comment and key.")


def add_sheet(folder: Path, rows: list[list[Any]]) -> Path:
    """Write rows that no sheet has yet in a new one. A sheet that exists is never touched."""
    names = (f"written-marks{f'-{k}' if k > 1 else ''}.csv" for k in range(1, 10_000))
    path = next(folder / name for name in names if not (folder / name).exists())
    with path.open("xb") as file:
        file.write(sheets.table([COLUMNS, *rows]))
    return path
