"""Run-length encoding, the format of LifeWiki and Golly."""

import re
import warnings
from collections.abc import Iterator

import numpy as np

from lifeteach.board import Board, Cell
from lifeteach.guards import MAX_SIDE
from lifeteach.patterns.common import LIFE, Line, Rule, Runs, read_rule

STARTS_HEADER = re.compile(r"x\s*=", re.I)
HEADER = re.compile(r"x\s*=\s*([0-9]+)[\s,]+y\s*=\s*([0-9]+)(?![^\s,])[\s,]*(rule\s*=\s*)?", re.I)
RULE = re.compile(r"(?:conway'?s\s+)?[^\s/:,]*(?:\s*[/:,]\s*[^\s/:,]*)*", re.I)
POSITION = re.compile(r"#CXRLE\b.*?\bPos\s*=\s*(-?[0-9]+)\s*,\s*(-?[0-9]+)", re.I)
TOKEN = re.compile(r"([0-9]+)|(\\x..|\S)")


def read(lines: list[Line]) -> Board:
    """Read RLE, whose header is optional."""
    first = next(line for line in lines if line.text and line.text[0] not in "#!")
    comments = [line for line in lines if line.number < first.number]
    body = [line for line in lines if line.number >= first.number and line.text[:1] != "#"]
    height = width = 0
    rule = position = None
    if STARTS_HEADER.match(first.text):
        height, width, spelt, rest = read_header(first)
        rule = read_rule(first, spelt) if spelt else None
        body[0] = Line(first.number, rest)
    for line in comments:
        if found := POSITION.match(line.text):
            position = line.integer(found[2]), line.integer(found[1])
        # "#R 23/36" is a rule, but "#R 3 -4" is a position, which changes nothing.
        elif rule is None and re.match(r"#r\s+(?![-+0-9\s]+$)", line.text, re.I):
            rule = read_rule(line, line.text[2:].strip())
    rule = rule or Rule()

    runs, written = read_body(body, rule, (height, width))
    frame = (max(height, runs.bottom), max(width, runs.right)) if height and width else written
    corner = [0, 0]
    shape = list(frame)
    # Golly centres a bounded plane on (0, 0). Unless told where, it centres the header's box too,
    # but a box that is empty or does not fit goes in the plane's top left corner.
    fits = all(0 < n <= (size or n) for n, size in zip((height, width), rule.plane, strict=True))
    box = (height, width) if fits else rule.plane
    for axis, low, high in [(0, runs.top, runs.bottom), (1, runs.left, runs.right)]:
        if size := rule.plane[axis]:
            start = position[axis] if position else -(box[axis] // 2)
            corner[axis] = -(size // 2) - start
            shape[axis] = size
            if runs.runs and not corner[axis] <= low < high <= corner[axis] + size:
                raise first.error(
                    f"live cells lie outside the rule's bounded board of {size} "
                    f"{('rows', 'columns')[axis]}. Enlarge it, or delete the rule's :P ending."
                )
    first.require_size(*shape)
    return runs.paint(*corner, *shape)


def read_header(line: Line) -> tuple[int, int, str, str]:
    """Return the height, the width, the rule, and any of the body that is on the same line."""
    header = HEADER.match(line.text)
    if not header:
        raise line.cut_short("the header should look like x = 3, y = 2, rule = B3/S23")
    spelt = ""
    rest = line.text[header.end() :]
    if header[3] and (rule := RULE.match(rest)):
        spelt = rule[0]
        if "$" in spelt or "!" in spelt:  # pasted with no space before the body
            life = LIFE.match(spelt.lower())
            if not life or spelt[life.end()] not in "boBO$!":
                raise line.error(f"cannot tell where the rule ends in {spelt[:40]}. Add a space.")
            spelt = spelt[: life.end()]
        elif re.match(r"\s*[a-z]*[c-np-w]", rest[len(spelt) :], re.I):  # a name of several words
            spelt = rest
        rest = rest[len(spelt) :]
    return line.integer(header[2]), line.integer(header[1]), spelt.rstrip(", "), rest


def items(lines: list[Line]) -> Iterator[tuple[Line, int, str]]:
    """Yield each count and its letter, up to the "!". A count may run over a line break."""
    digits = ""
    counted = lines[0]  # the line on which those digits are
    for line in lines:
        for number, letter in map(re.Match.groups, TOKEN.finditer(line.text)):
            if number and digits and counted is line:
                raise line.error(f"two counts, {digits} and {number[:18]}, have no letter between.")
            if number:
                digits += number
                counted = line
                count = line.integer(digits)
            elif letter == "!":
                break
            elif digits and count == 0:
                raise line.error(f"a count cannot be zero, as in {digits}{letter}.")
            else:
                yield line, count if digits else 1, letter
                digits = ""
        if "!" in line.text:
            break
    if digits:
        raise counted.cut_short(f"the count {digits} has no letter after it")


def read_body(lines: list[Line], rule: Rule, stated: Cell) -> tuple[Runs, tuple[int, int]]:
    """Return the live cells, and the height and width that were written, dead cells included."""
    live = "oace" if rule.history else "oaxyz"
    dead = "b.d" if rule.history else "b."
    runs = Runs()
    seen = set()
    i = j = height = width = 0
    for line, count, letter in items(lines):
        seen.add(letter)
        if count > MAX_SIDE:
            line.require_size(*((count, 1) if letter == "$" else (1, count)))
        if letter == "$":
            i += count
            j = 0
            continue
        if letter.lower() in live:
            runs.add(line, i, j, count)
        elif rule.history and letter in "Ff":
            raise line.error("state F of LifeHistory can never be born, so this is not plain Life.")
        elif letter.lower() not in dead:
            raise line.error(f"{letter!r} is not part of RLE, which uses counts, b, o, $ and !.")
        if letter in "AB" and not rule.history and {"A", "B"} <= seen:
            raise line.error("A and B are two live states of some other rule, which is not named.")
        j += count
        height = i + 1
        width = max(width, j)
    if not any("!" in line.text for line in lines):
        last = next((line for line in reversed(lines) if line.text), lines[0])
        if not width:
            raise last.cut_short("there are no cells, and no closing !")
        require_whole(last, (i, j), stated)
    return runs, (height, width)


def require_whole(last: Line, end: Cell, stated: Cell) -> None:
    """Judge a body with no closing "!", from where it ends and the size that its header states."""
    i, j = end
    height, width = stated  # both 0 if there is no header
    rows = i + 1 if j else i
    if rows < height:
        raise last.cut_short(f"it stops after {rows} of its {height} rows, with no closing !")
    # A row may leave out its last dead cells, so a short last row proves nothing.
    if not height or (i < height and j < width):
        warnings.warn("This pattern has no closing !. Is the text cut short?", stacklevel=5)


def write(board: Board) -> str:
    """Write RLE that Golly opens as the same bounded board."""
    height, width = board.shape
    lines = [
        f"#CXRLE Pos={-(width // 2)},{-(height // 2)}",
        f"x = {width}, y = {height}, rule = B3/S23:P{width},{height}",
        "",
    ]

    def add(count: int, letter: str) -> None:
        item = "" if count == 0 else letter if count == 1 else f"{count}{letter}"
        if len(lines[-1]) + len(item) > 70:
            lines.append("")
        lines[-1] += item

    last = 0
    for i in np.flatnonzero(board.any(axis=1)).tolist():
        add(i - last, "$")
        changes = np.flatnonzero(np.diff(board[i], prepend=False, append=False))
        for k, count in enumerate(np.diff(changes, prepend=0).tolist()):
            add(count, "bo"[k % 2])
        last = i
    add(1, "!")
    return "\n".join(lines) + "\n"
