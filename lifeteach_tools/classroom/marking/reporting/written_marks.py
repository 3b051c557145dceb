"""written-marks.csv, in which the instructor marks the written answers.

A sheet that exists is theirs, and is never rewritten. New rows go in written-marks-2.csv.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lifeteach.files import write_atomically
from lifeteach_tools.classroom.marking.reporting import sheets
from lifeteach_tools.classroom.marking.reporting.sheets import CsvSheet
from lifeteach_tools.classroom.marking.syllabus import Question

SHEET_NAME = re.compile(r"written-marks(-\d+)?\.csv")
COLUMNS = ["student", "question", "mark", "out of", "comment", "answer", "key"]
NEEDED_COLUMNS = {"question", "mark", "comment", "key"}


class WrittenMark(NamedTuple):
    """One row of a sheet."""

    mark: float | None = None
    comment: str = ""
    version: str = ""  # of the answer, when the row was made
    place: str = ""  # the file and the row

    @property
    def is_blank(self) -> bool:
        return self.mark is None and not self.comment


WrittenMarks = dict[tuple[str, str], WrittenMark]  # by the student's key and the question's label


def read(folder: Path, questions: dict[str, Question]) -> tuple[WrittenMarks, list[str]]:
    """Return what has been entered in all the sheets, and any cautions about how they were read."""
    found: WrittenMarks = {}
    cautions = []
    for path in sorted(folder.glob("written-marks*")):
        if not SHEET_NAME.fullmatch(path.name):
            continue
        sheet = sheets.read(path)
        cautions += sheet.cautions(path)
        for place, row in rows_of(sheet, path):
            label = row["question"].upper()
            label = next((known for known in questions if known.upper() == label), label)
            mark = sheets.number(row["mark"])
            most = questions[label].marks if label in questions else float("inf")
            if row["mark"] and (mark is None or mark > most):
                raise ValueError(
                    f'{place}: the mark "{row["mark"]}" should be a number from 0 to {most}.'
                )
            entry = WrittenMark(mark, row["comment"], row.get("answer", ""), place)
            earlier = found.get((row["key"], label), WrittenMark())
            if earlier.is_blank:
                found[row["key"], label] = entry
            elif not entry.is_blank and (mark, entry.comment) != (earlier.mark, earlier.comment):
                raise ValueError(f"{earlier.place} and {place} mark the same answer. Clear one.")
    return found, cautions


def rows_of(sheet: CsvSheet, path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield where each row is, and its cells by heading. Pass over titles and rows of totals."""
    headings: list[str] = []
    for number, row in enumerate(sheet.rows, 1):
        cells = [cell.strip() for cell in row]
        named = dict.fromkeys(headings, "") | dict(zip(headings, cells, strict=False))
        if headings and (named["key"] or named["question"]):
            yield f"{path.name}, row {number}", named
        elif NEEDED_COLUMNS <= set(map(str.casefold, cells)):
            headings = list(map(str.casefold, cells))
    if not headings:
        raise ValueError(f"{path} needs its headings: question, mark, comment and key.")


def add_sheet(folder: Path, rows: list[list[str | float]]) -> Path:
    """Write rows, in the order of COLUMNS, to the first sheet that does not exist yet."""
    paths = (folder / f"written-marks{f'-{k}' if k > 1 else ''}.csv" for k in count(1))
    path = next(path for path in paths if not path.exists())
    write_atomically(path, bytes(sheets.table([COLUMNS, *rows])))
    return path
