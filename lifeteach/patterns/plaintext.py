"""Plaintext (.cells) files, and pictures that people type."""

import re

import numpy as np

from lifeteach.board import Board
from lifeteach.patterns.common import Line

STRAY = re.compile(r"\\x..|[^.O#*X01,;\s]", re.I)


def undressed(text: str) -> str:
    """Drop the quotes that a spreadsheet puts round a cell, and np.savetxt's decimal places."""
    text = re.sub(r'"([^"]*)"', r"\1", text)
    return re.sub(r"(?<![^\s,;])([01])\.0+(e\+0+)?(?![^\s,;])", r"\1", text, flags=re.I).strip()


def is_comment(line: Line) -> bool:
    """A line that starts with # may be a row: it is a comment only if it has words in it."""
    return line.text[:1] == "!" or bool(
        re.match(r"#[a-z]?\s", line.text, re.I) and STRAY.search(line.text)
    )


def read(lines: list[Line]) -> Board:
    """Read a picture. An empty line is a dead row, and short rows end in dead cells."""
    lines = [line._replace(text=undressed(line.text)) for line in lines]
    filled = [line for line in lines if line.text]
    if all(map(is_comment, filled)):
        raise lines[0].error("there are no cells here.")
    start = filled[0].number
    end = max(line.number for line in filled if not is_comment(line))
    rows = [line for line in lines if start <= line.number <= end and not is_comment(line)]
    if len(rows) == 1:  # one line can hold the whole board, with / between its rows
        rows = [Line(rows[0].number, text.strip()) for text in rows[0].text.split("/")]

    live, dead = symbols(rows)
    spaced = any(re.search(r"[\s,;]", row.text) for row in rows)
    cells = [
        without_separators(row, bool(dead) or live == "1") if spaced else row.text for row in rows
    ]
    typed = [(row, text) for row, text in zip(rows, cells, strict=True) if text]
    if not typed:
        raise rows[0].error("there are no cells here.")
    width = max(map(len, cells))
    ragged = any(len(text) < width for _, text in typed)
    for row, _ in typed:
        if row.indent != typed[0][0].indent and (ragged or not dead):
            raise row.error("the rows are indented differently. Line them up, with . for dead.")
    for row, text in zip(rows, cells, strict=True):
        if len(text) < width and dead == "0":
            raise row.error(f"this row has {len(text)} cells, but another has {width}.")

    rows[-1].require_size(len(rows), width)
    board = np.zeros((len(rows), width), dtype=bool)
    for i, text in enumerate(cells):
        board[i, : len(text)] = np.frombuffer(text.upper().encode(), np.uint8) == ord(live)
    return board


def symbols(rows: list[Line]) -> tuple[str, str]:
    """Find the one symbol for live and the one for dead ("" if no cell is written dead)."""
    used: set[str] = set()
    for row in rows:
        if stray := STRAY.search(row.text):
            raise row.error(
                f"{stray[0]!r} is not a cell. A picture uses . with one of O # * X, or 0 with 1. "
                "RLE needs its $ and !, and Life 1.06 its first line, #Life 1.06."
            )
        used |= set(row.text.upper()) & set(".O#*X01")
        if len(used - set(".0")) > 1 or ("0" in used and used - set("01")):
            mixed = " ".join(sorted(used))
            raise row.error(
                f"the picture mixes {mixed}, so it is not clear which cells are alive. "
                "Use . for dead and the letter O for alive."
            )
    return "".join(used - set(".0")) or "O", "".join(used & set(".0"))


def without_separators(row: Line, spaces_separate: bool) -> str:
    """Turn "0, 1, 0" or ". O ." into one character for each cell."""
    text = row.text.rstrip(",; \t")
    by_comma = "," in row.text or ";" in row.text
    parts = [part.strip() for part in re.split("[,;]", text)] if by_comma else text.split()
    if text and any(len(part) != 1 for part in parts):
        raise row.error(
            "separate every cell from the next, or none of them. Use . for a dead cell."
        )
    if len(parts) > 1 and not (by_comma or spaces_separate):
        raise row.error("a space here could be a dead cell or only a gap. Use . for a dead cell.")
    return "".join(parts)


def write(board: Board) -> str:
    """Write every cell, so that dead margins are kept."""
    text = np.full((len(board), len(board[0]) + 1), ord("."), dtype=np.uint8)
    text[:, :-1][board] = ord("O")
    text[:, -1] = ord("\n")
    return text.tobytes().decode()
