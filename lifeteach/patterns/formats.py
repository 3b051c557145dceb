"""Telling the formats apart by their content, and reading and writing files."""

import json
import os
import re
from pathlib import Path

import numpy as np

from lifeteach import guards
from lifeteach.board import AnyBoard, Board
from lifeteach.files import write_atomically
from lifeteach.patterns import lif, plaintext, rle
from lifeteach.patterns.common import Line

MAX_BYTES = 512 * 2**20  # enough for the largest board in either format that we write
OTHER_FILES = {
    r"\[M2\]": "a Golly macrocell file. Open it in Golly and save it as RLE",
    r"#MCell": "an MCell file. Open it in Golly and save it as RLE",
    r"<": "a saved web page (HTML). Download the pattern file itself, or paste its RLE",
    r"\{\\rtf": "a rich text document. Save it as plain text",
    "\x1f\x8b|PK\x03\x04": "a compressed file. Unpack it first",
}


def parse(text: str) -> Board:
    """Return the board that RLE, plaintext, Life 1.05, Life 1.06 or a typed picture describes."""
    if not isinstance(text, str):
        raise TypeError(f"parse needs text, not {type(text).__name__}. For a file, use lt.load.")
    # Not splitlines(), which also splits at some characters that may be in a comment.
    raw = re.split(r"\r\n|\r|\n", text.replace("\ufeff", "").rstrip("\x1a"))
    lines = [Line(n, s.strip(), len(s) - len(s.lstrip())) for n, s in enumerate(raw, 1)]
    filled = [line for line in lines if line.text]
    if not filled:
        raise ValueError("line 1: there is no pattern here: the text is empty.")
    first = filled[0]
    for start, what in OTHER_FILES.items():
        if re.match(start, raw[first.number - 1].lstrip(" \t"), re.I):
            raise first.error(f"this is {what}.")

    content = [line for line in filled if line.text[0] not in "#!"]
    header = next((line for line in content if rle.STARTS_HEADER.match(line.text)), None)
    if header and header is not content[0]:
        raise content[0].error("this comes before the RLE header. Delete it, or start it with #C.")
    if header:
        return rle.read(lines)
    if version := re.match(r"#\s*Life\s*(1\.[0-9]+)", first.text, re.I):
        if version[1] not in ("1.05", "1.06") or version.end() < len(first.text) and not content:
            raise first.error(
                "a Life file starts with a line of its own: #Life 1.05 or #Life 1.06."
            )
        return lif.read(lines, coordinates=version[1] == "1.06")
    if is_bare_rle(content):
        return rle.read(lines)
    if content and any(lif.BLOCK.match(line.text) for line in filled):
        return lif.read(lines, coordinates=False)
    if all(map(plaintext.is_comment, filled)):
        for line in filled:  # a whole RLE file, comments and all, pasted on one line
            if found := rle.HEADER.search(line.text):
                return rle.read([Line(line.number, line.text[found.start() :])])
        raise filled[-1].cut_short("there are only comments here, perhaps run into one line")
    return plaintext.read(lines)


def is_bare_rle(content: list[Line]) -> bool:
    """Say whether these lines are RLE with no header, rather than a picture."""
    if any("$" in line.text for line in content):
        return True
    text = "".join(line.text for line in content).lower()
    one_row = re.fullmatch(r"[0-9bo\s]*[bo]\s*!?", text) and re.search(r"[2-9b!]|1[0-9]", text)
    return bool(one_row and (len(content) == 1 or text.endswith("!") and text.strip("o!")))


def load(path: str | os.PathLike[str]) -> Board:
    """Return the board in a pattern file, in any format that `parse` reads."""
    if isinstance(path, str) and "\n" in path:
        raise ValueError("load needs the name of a file. For text like this, use lt.parse.")
    file = Path(path).expanduser()
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"{file.name} is too large: the limit is {MAX_BYTES // 2**20} MiB.")
    data = file.read_bytes()
    # This reads every form of Unicode. A Latin-1 letter becomes, say, \xe9: harmless in a comment.
    text = data.decode(json.detect_encoding(data), "backslashreplace")
    try:
        return parse(text.replace(r"\xa0", " "))  # a no-break space, as copied from a web page
    except ValueError as error:
        raise ValueError(f"{file.name}, {error}") from None


def save(board: AnyBoard, path: str | os.PathLike[str]) -> None:
    """Write the whole board, as RLE to a .rle file or as plaintext to a .cells or .txt file."""
    guards.require_board(board)
    file = Path(path).expanduser()
    writers = {".rle": rle.write, ".cells": plaintext.write, ".txt": plaintext.write}
    if file.suffix.lower() not in writers:
        raise ValueError(f"End the name {file.name!r} with .rle for RLE, or .cells for plaintext.")
    write_atomically(file, writers[file.suffix.lower()](np.asarray(board)).encode())
