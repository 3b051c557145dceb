"""CSV files, as spreadsheets and learning systems really save them."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Sheet:
    rows: list[list[str]]
    encoding: str = "utf-8-sig"  # Excel needs the BOM
    delimiter: str = ","
    ending: str = "\r\n"

    def __bytes__(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.ending).writerows(self.rows)
        return text.getvalue().encode(self.encoding, errors="replace")


def read(path: Path) -> Sheet:
    data = path.read_bytes()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{path} is a spreadsheet's own file. Save it as CSV.")
    marks = {codecs.BOM_UTF8: "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
    marked = [encoding for mark, encoding in marks.items() if data.startswith(mark)]
    for encoding in [*marked, "utf-8", "cp1252", "latin-1"]:
        try:
            text = data.decode(encoding)
            break
        except UnicodeError:
            continue

    def rows(delimiter: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))

    csv.field_size_limit(2**30)  # a Moodle worksheet may hold whole essays
    # The delimiter is the one that splits the most rows into three or more.
    delimiter = max(",;\t", key=lambda mark: sum(len(row) > 2 for row in rows(mark)))
    return Sheet(rows(delimiter), encoding, delimiter, "\r\n" if "\r\n" in text else "\n")


def table(rows: Iterable[Iterable[Any]]) -> bytes:
    """Write a sheet of our own, in which no text can be taken for a formula."""

    def cell(value: Any) -> str:
        if not isinstance(value, str):
            return f"{value:g}"
        return "'" + value if re.match(r"\s*[=+\-@]|[\t\r]", value) else value

    return bytes(Sheet([list(map(cell, row)) for row in rows]))


def number(text: str) -> float | None:
    """Read a mark, with a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip()
    found = re.fullmatch(r"(\d+([.,]\d*)?|[.,]\d+)(E[+-]\d\d)?", text)
    return float(found[0].replace(",", ".")) if found else None
