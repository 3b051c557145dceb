"""The scenes behind the lessons' diagrams. Each is drawn from the real objects that it explains."""

from collections.abc import Mapping, Sequence

import numpy as np

from lifeteach.board import Board, Cell, cells_of, new_board
from lifeteach.invariant import is_new
from lifeteach.life import lives
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.scene import FAINT, INK, PAPER, RULED, Scene

LESSONS = [
    ("01", "Allocating the board", "Where do a million cells live?"),
    ("02", "The neighbour rule", "What happens at the edges?"),
    ("03", "The mixed-generation bug", "Why not overwrite as you go?"),
    ("04", "One saved row", "How little need we keep?"),
    ("05", "Proving the invariant", "How can we be sure?"),
    ("06", "Bit indexing", "Can a cell take one bit?"),
    ("07", "A word at a time", "How fast can it go?"),
    ("08", "Find your own invariant", "Why does my loop work?"),
    ("09", "The exam", "Can I do it on paper?"),
]


def course_map() -> Scene:
    scene = Scene(
        "A map of the course. Lessons 01 to 05 follow in order, and 08 follows 05. "
        "Lesson 06 needs only 01, and 07 needs 04 and 06. The exam, 09, needs 08 and 06."
    )
    scene.detail = "\n".join(" ".join(lesson) for lesson in LESSONS)
    down = [(16, 16 + 76 * k) for k in range(6)]
    corners = [*down[:5], (340, 16), (340, 244), down[5], (340, 396)]
    for (number, name, question), (x, y) in zip(LESSONS, corners, strict=True):
        scene.box(x, y, 260, 52, stroke=FAINT, fill=style.PALE_GREY)
        scene.text(x + 12, y + 17, f"{number}  {name}", bold=True)
        scene.text(x + 12, y + 36, question, 12, FAINT)
    for _, y in down[:5]:
        scene.arrow((146, y + 52), (146, y + 75))
    for y in (42, 270, 422):
        scene.arrow((276, y), (339, y))
    scene.arrow((470, 68), (470, 243))
    scene.path([(600, 42), (630, 42), (630, 422)], weight=1.3)
    scene.arrow((630, 422), (601, 422))
    scene.text(16, 470, "An arrow means “is needed for”.", 12, FAINT)
    return scene


def rule() -> Scene:
    fates = np.array([[lives(alive, n) for n in range(9)] for alive in (True, False)])
    born, survives = (" or ".join(map(str, np.flatnonzero(row))) for row in fates[::-1])
    scene = Scene(
        f"A live cell survives with {survives} live neighbours. A dead cell is born with {born}."
    )
    scene.text(190, 18, "Number of live neighbours", bold=True)
    scene.text(165, 70, "A live cell becomes", align="right")
    scene.text(165, 104, "A dead cell becomes", align="right")
    grid(scene, Panel("", fates), 176, 52, 34, rulers="columns")
    style.legend(scene)
    return scene


def references(board: list[list[bool]], cursor: Cell | None = None) -> Scene:
    rows = list({id(row): row for row in board}.values())
    plural = "s" if len(rows) > 1 else ""
    scene = Scene(f"The outer list holds {len(board)} references, to {len(rows)} row list{plural}.")
    scene.description += f" Live cells that you see: {np.count_nonzero(board)}."
    scene.detail = as_text(np.array(board))
    right = 250 + 30 * len(board[0]) + 70
    for x, title in (
        (16, "The outer list"),
        (250, f"{len(rows)} row list{plural}"),
        (right, "What you see"),
    ):
        scene.text(x, 18, title, bold=True)
    for i, row in enumerate(board):
        k = [id(other) for other in rows].index(id(row))
        y, target = 56 + 30 * i, 46 + 40 * k + 20 * (len(board) - len(rows))
        scene.text(84, y + 15, f"board[{i}]", 12, align="right", mono=True)
        scene.box(92, y, 30, 30, stroke=FAINT)
        scene.arrow((107, y + 15), (248, target + 15), style.BLUE)
        if row is not board[i - 1] or i == 0:
            grid(scene, Panel("", np.array([row]), origin=(i, 0)), 250, target, 30, rulers="")
    grid(scene, Panel("", np.array(board), {"focus": [cursor] if cursor else []}), right, 56, 30)
    style.legend(scene)
    return scene


def memory(board: np.ndarray, arrays: Mapping[str, np.ndarray]) -> Scene:
    scene = Scene(f"One block of {board.nbytes} bytes, row after row.")
    block, x, size = board.reshape(1, -1), 170, min(30, 600 / board.size)
    scene.text(x - 10, 66, "board", 12, align="right", mono=True)
    grid(scene, Panel("", block), x, 52, size, rulers="columns")
    for i in range(len(board)):
        start = x + i * len(board[0]) * size
        scene.box(start, 52, len(board[0]) * size, size, weight=2)
        scene.text(start + len(board[0]) * size / 2, 22, f"row {i}", 12, align="center", bold=True)
    for k, (name, array) in enumerate(arrays.items()):
        y = 104 + 44 * k
        seen = [(0, n) for n in range(board.size) if np.shares_memory(block[0, n : n + 1], array)]
        scene.text(x - 10, y + size / 2, name, 12, align="right", mono=True)
        if seen:
            grid(scene, Panel("", block, {"window": seen}), x, y, size, rulers="")
            scene.description += f" {name} looks at bytes {', '.join(str(n) for _, n in seen)}."
        else:
            scene.text(
                x, y + size / 2, f"none of these: it has {array.nbytes} bytes of its own", 12
            )
            scene.description += f" {name} has a block of its own."
    scene.detail = as_text(block)
    style.legend(scene, window="a byte that this view looks at")
    return scene


def invariant(height: int, width: int, i: int, j: int, reads: bool) -> Scene:
    scene = Scene(
        f"A {height} x {width} board just before cell ({i}, {j}). "
        f"The rows above row {i}, and the first {j} cells of row {i}, are new. The rest are old. "
        f"above holds old row {i} before column {j}, and old row {i - 1} from there on."
    )
    x, y, size = 70, 122, 40
    done = np.array([[is_new(r, c, i, j) for c in range(width)] for r in range(height)])
    marks = {"new": cells_of(done), "old": cells_of(~done), "focus": [(i, j)]}
    saved = {"saved": [(0, c) for c in range(width)]}
    if reads:
        marks["read"] = [(r, j + 1) for r in (i, i + 1)]
        saved["read"] = [(0, j + 1)]
        scene.description += (
            f" The step reads above[{j + 1}], ({i}, {j + 1}) and ({i + 1}, {j + 1})."
        )
    grid(scene, Panel("", new_board(1, width), saved), x, 50, size, rulers="")
    grid(scene, Panel("", new_board(height, width), marks), x, y, size)
    scene.text(x - 12, 70, "above", 12, align="right", mono=True)
    for c in range(width):
        row = i if c < j else i - 1
        scene.text(
            x + (c + 0.5) * size, 73, f"{row},{c}" if row >= 0 else "dead", 11, align="center"
        )
    for start, stop, name in ((0, j, "old row i"), (j, width, "old row i − 1")):
        if stop > start:
            a, b = x + start * size + 3, x + stop * size - 3
            scene.path([(a, 45), (a, 38), (b, 38), (b, 45)])
            scene.text((a + b) / 2, 26, name, 12, align="center")
    edge = [(0, i + 1), (j, i + 1), (j, i), (width, i)][0 if j else 2 :]
    scene.path([(x + c * size, y + r * size) for c, r in edge], style.BLUE, 3.5)
    scene.text(x + width * size + 10, y + (i + 0.5) * size, f"← row i = {i}", 12)
    bottom = y + height * size
    names = ["left", "middle", "right"] if reads else ["left", "middle"]
    for c, name in zip((j - 1, j, j + 1), names, strict=False):
        scene.text(x + (c + 0.5) * size, bottom + 12, "↑", 12, align="center")
        scene.text(
            x + (c + 0.5) * size + 5 * (c - j), bottom + 27, name, 11, align="center", mono=True
        )
    scene.text(x + (j + 0.5) * size, bottom + 43, f"column j = {j}", 12, align="center")
    style.legend(
        scene,
        focus="cell (i, j), about to be done",
        read="read to make right",
        saved="saved: the label says which old cell",
    )
    return scene


def sliding_sums(old: Board, i: int, columns: range) -> Scene:
    """Draw the three old rows round row i, and under them the three sums at each of `columns`."""
    x, y, size, last = 96, 40, 48, columns[-1]
    rows = np.pad(old, [(1, 1), (0, 0)])[i : i + 3]
    totals = rows.sum(axis=0)
    scene = Scene(f"Old rows {i - 1} to {i + 1}, with column sums {', '.join(map(str, totals))}.")
    scene.detail = as_text(rows)
    for c in (last - 1, last, last + 1):
        scene.box(x + c * size + 3, y, size - 6, 3 * size, stroke=None, fill=style.PALE_GREEN)
    grid(scene, Panel("", rows, {"focus": [(1, last)]}, (i - 1, 0)), x, y, size)
    for step, j in enumerate(columns):
        top = y + 3 * size + 18 + 54 * step
        scene.text(x - 14, top + 18, f"at ({i}, {j})", 12, align="right")
        for name, c in (("left", j - 1), ("middle", j), ("right", j + 1)):
            centre, kept = x + (c + 0.5) * size, step > 0 and c <= j
            fill = PAPER if kept else style.PALE_GREEN
            scene.box(centre - 22, top, 44, 36, stroke=FAINT, fill=fill)
            scene.text(centre, top + 10, name, 10, FAINT, "center", mono=True)
            scene.text(centre, top + 25, str(totals[c]), 15, align="center", bold=True)
            if kept:
                scene.arrow((centre, top - 18), (centre, top - 1), style.BLUE)
        three, itself = totals[j - 1 : j + 2], int(old[i, j])
        count = f"{' + '.join(map(str, three))} − {itself} = {three.sum() - itself} neighbours"
        scene.text(x + len(totals) * size + 16, top + 18, count)
        scene.description += f" At ({i}, {j}): {count}."
    if len(columns) > 1:
        note = "A green sum is added up from the board. An arrow hands a sum on, under a new name."
        scene.text(14, scene.height + 4, note, 12, FAINT)
        scene.description += " At each move, middle becomes left and right becomes middle."
    style.legend(scene, focus=f"cell ({i}, {last})")
    return scene


def packed_rows(rows: Mapping[str, Board], columns: range) -> Scene:
    """Draw some columns of each named row, with a thick line wherever two 64-bit words meet."""
    scene = Scene(f"Columns {columns[0]} to {columns[-1]} of packed rows.")
    x, size = 24 + 7.2 * max(map(len, rows)), min(30, 640 // len(columns))
    for k, (name, row) in enumerate(rows.items()):
        y, rulers = 30 + (size + 8) * k, "columns" if k == 0 else ""
        scene.text(x - 10, y + size / 2, name, 12, align="right", mono=True)
        grid(scene, Panel("", row[None, columns], origin=(0, columns[0])), x, y, size, rulers)
        ones = ", ".join(str(j) for j in columns if row[j])
        scene.description += f" {name} has 1 in {f'columns {ones}' if ones else 'no column'}."
    bottom = scene.height - 8
    for j in (j for j in columns[1:] if j % 64 == 0):
        edge = x + (j - columns[0]) * size
        scene.path([(edge, 28), (edge, bottom + 16)], style.BLUE, 3)
        scene.text(edge - 8, bottom + 10, f"word {j // 64 - 1}", 12, align="right")
        scene.text(edge + 8, bottom + 10, f"word {j // 64}", 12)
    style.legend(scene, alive="1", dead="0")
    return scene


def counter() -> Scene:
    scene = Scene(
        "A circuit of three boxes. A half adder adds a row of neighbours to ones. "
        "A second adds its carry to twos. The carry from that is joined to too_many with or."
    )
    stages = [("neighbours", "ones", "half adder"), ("carry", "twos", "half adder")]
    for k, (arriving, digit, gate) in enumerate([*stages, ("overflow", "too_many", "or")]):
        x = 110 + 196 * k
        scene.text(x - 50, 72, arriving, 12, align="center", mono=True)
        scene.arrow((x - 96, 84), (x - 1, 84), style.BLUE)
        scene.box(x, 62, 100, 44, stroke=FAINT, fill=style.PALE_GREY)
        scene.text(x + 50, 84, gate, align="center", bold=True)
        scene.text(x + 50, 20, f"{digit}, before", 12, align="center", mono=True)
        scene.arrow((x + 50, 32), (x + 50, 61))
        scene.arrow((x + 50, 106), (x + 50, 136))
        scene.text(x + 50, 148, f"{digit}, after", 12, align="center", mono=True)
    return scene


def bits(words: Sequence[tuple[str, int, int | None]], scene: Scene | None = None) -> Scene:
    """Draw each (name, word, bit to frame) below whatever is in the scene already."""
    values = "; ".join(f"{name} is {int(word) % 2**32:b}" for name, word, _ in words)
    scene = scene or Scene(f"Words in binary, with bit 0 on the right: {values}.")
    x, top, size = 160, scene.height + 28, 17
    scene.text(x - 10, top - 10, "bit", 10, FAINT, "right")
    for k in (31, 24, 16, 8, 0):
        scene.text(x + (31.5 - k) * size, top - 10, str(k), 10, FAINT, "center")
    for n, (name, word, mark) in enumerate(words):
        y, digits = top + 27 * n, f"{int(word) % 2**32:032b}"
        scene.text(x - 10, y + size / 2, name, 12, align="right", mono=True)
        for k, digit in enumerate(digits):
            one = digit == "1"
            scene.box(
                x + k * size, y, size, size, stroke=RULED, fill=style.PALE_GREY if one else PAPER
            )
            scene.text(
                x + (k + 0.5) * size,
                y + size / 2,
                digit,
                11,
                INK if one else FAINT,
                "center",
                bold=one,
            )
        if mark is not None:
            scene.box(x + (31 - mark) * size, y - 1, size, size + 2, weight=2)
        scene.text(x + 32 * size + 8, y + size / 2, f"= {int(word)}", 12, mono=True)
        scene.detail += f"\n{name}: {digits} = {int(word)}"
    return scene
