"""CSV files, as spreadsheets and learning systems really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from lifeteach_tools.classroom.marking.collecting.download import MAX_FILE_BYTES

SPREADSHEET_FILE = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # how .xlsx or .ods starts, and how .xls does


@dataclass
class CsvSheet:
    """Some rows, and how they are to be saved. The defaults are what Excel opens correctly."""

    rows: list[list[str]]
    byte_order_mark: bytes = b"\xef\xbb\xbf"
    encoding: str = "utf-8"
    delimiter: str = ","
    line_ending: str = "\r\n"

    def __bytes__(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator=self.line_ending)
        writer.writerows(self.rows)
        return self.byte_order_mark + text.getvalue().encode(self.encoding, errors="replace")

    def cautions(self, path: Path) -> list[str]:
        """Say so if we had to guess what its letters are. Plain ASCII is read as UTF-8."""
        if self.encoding.startswith("utf"):
            return []
        return [
            f"{path.name} is not Unicode, so its letters were read as Western European "
            f"({self.encoding}), and any others will be garbled. To be sure of them, open it in "
            'your spreadsheet, save it as "CSV UTF-8", and run this command again.'
        ]


def read(path: Path) -> CsvSheet:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB for a sheet.")
    if data.startswith(SPREADSHEET_FILE):
        raise ValueError(f'{path} is a spreadsheet\'s own file. Save it as "CSV UTF-8".')
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    text = decoded.unicode_markup or ""

    def rows(delimiter: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))

    csv.field_size_limit(MAX_FILE_BYTES)  # a Moodle worksheet may hold whole essays
    # The delimiter is the one that splits the most rows into three or more.
    delimiter = max(",;\t", key=lambda mark: sum(len(row) > 2 for row in rows(mark)))
    return CsvSheet(
        rows(delimiter),
        byte_order_mark=data.removesuffix(decoded.markup),
        encoding=decoded.original_encoding or "utf-8",
        delimiter=delimiter,
        line_ending="\r\n" if "\r\n" in text else "\n",
    )


def table(rows: Iterable[Iterable[str | float | None]]) -> CsvSheet:
    """Make a sheet of our own, in which no text can be taken for a formula."""
    return CsvSheet([list(map(as_cell, row)) for row in rows])


def as_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return f"{value:g}"
    return "'" + value if re.match(r"\s*[=+\-@]|[\t\r]", value) else value


def number(text: str) -> float | None:
    """Read a mark, with a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip()
    is_number = re.fullmatch(r"(\d+([.,]\d*)?|[.,]\d+)(E[+-]\d\d)?", text)
    return float(text.replace(",", ".")) if is_number else None
