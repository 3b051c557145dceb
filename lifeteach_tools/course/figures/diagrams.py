"""The diagrams of boards, for lessons 01 to 05. Each is drawn from the objects that it explains."""

from collections.abc import Mapping

import numpy as np

from lifeteach.board import Board, Cell, new_board
from lifeteach.invariant import is_new
from lifeteach.life import lives
from lifeteach_tools.course.phrases import counted, joined
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.regions import bracket
from lifeteach_tools.pictures.scene import FAINT, PAPER, Scene

SUMS = ("left", "middle", "right")  # of columns j - 1, j and j + 1


def rule() -> Scene:
    fates = np.array([[lives(alive, count) for count in range(9)] for alive in (True, False)])
    survives, born = (joined(np.flatnonzero(row), "or") for row in fates)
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
    """Draw the outer list, an arrow from each entry to its row list, and the board as it looks."""
    row_ids = [id(row) for row in board]
    distinct = list(dict.fromkeys(row_ids))
    how_many = counted(len(distinct), "row list")
    scene = Scene(
        f"The outer list holds {counted(len(board), 'reference')}, to {how_many}. "
        f"You see {counted(np.count_nonzero(board), 'live cell')}."
    )
    scene.detail = as_text(np.array(board))
    board_x = 320 + 30 * len(board[0])
    scene.text(16, 18, "The outer list", bold=True)
    scene.text(250, 18, how_many, bold=True)
    scene.text(board_x, 18, "What you see", bold=True)
    for i, row in enumerate(board):
        entry_y = 56 + 30 * i
        row_y = 46 + 40 * distinct.index(id(row)) + 20 * (len(board) - len(distinct))
        scene.row_name(84, entry_y + 15, f"board[{i}]")
        scene.box(92, entry_y, 30, 30, stroke=FAINT)
        scene.arrow((107, entry_y + 15), (248, row_y + 15), style.BLUE)
        if row_ids.index(id(row)) == i:  # a shared row is drawn only once
            row_list = Panel("", np.array([row]), origin=(i, 0))
            grid(scene, row_list, 250, row_y, 30, rulers="", clickable=True)
    marks = {"focus": [cursor] if cursor else []}
    grid(scene, Panel("", np.array(board), marks), board_x, 56, 30, clickable=True)
    style.legend(scene)
    return scene


def memory(board: Board, arrays: Mapping[str, np.ndarray]) -> Scene:
    """Draw the board's bytes in one line, and under it a line for each of the other arrays."""
    scene = Scene(f"One block of {board.nbytes} bytes, row after row.")
    block = board.reshape(1, -1)
    x = 170
    size = min(30, 600 / board.size)
    row_width = len(board[0]) * size
    scene.row_name(x - 10, 66, "board")
    grid(scene, Panel("", block), x, 52, size, rulers="columns")
    for i in range(len(board)):
        scene.box(x + i * row_width, 52, row_width, size, weight=2)
        scene.text(x + (i + 0.5) * row_width, 22, f"row {i}", 12, align="center", bold=True)

    for line, (name, array) in enumerate(arrays.items()):
        y = 104 + 44 * line
        scene.row_name(x - 10, y + size / 2, name)
        shared = [n for n in range(board.size) if np.shares_memory(block[0, n : n + 1], array)]
        if shared:
            grid(scene, Panel("", block, {"window": [(0, n) for n in shared]}), x, y, size, "")
            scene.description += f" {name} looks at bytes {', '.join(map(str, shared))}."
        else:
            words = f"none of these: it has {array.nbytes} bytes of its own"
            scene.text(x, y + size / 2, words, 12)
            scene.description += f" {name} has a block of its own."
    scene.detail = as_text(block)
    style.legend(scene, window="a byte that this view looks at")
    return scene


def invariant(height: int, width: int, i: int, j: int, reads: bool) -> Scene:
    """Draw the saved row, the board with its border between new and old, and the column sums."""
    scene = Scene(
        f"A {height} x {width} board just before cell ({i}, {j}). "
        f"The rows above row {i}, and the first {j} cells of row {i}, are new. The rest are old. "
        f"above holds old row {i} before column {j}, and old row {i - 1} from there on."
    )
    x = 70
    y = 122
    size = 40
    board_marks: dict[str, list[Cell]] = {"new": [], "old": [], "focus": [(i, j)]}
    for r, c in np.ndindex(height, width):
        board_marks["new" if is_new(r, c, i, j) else "old"].append((r, c))
    above_marks = {"saved": [(0, c) for c in range(width)]}
    if reads:
        board_marks["read"] = [(i, j + 1), (i + 1, j + 1)]
        above_marks["read"] = [(0, j + 1)]
        scene.description += (
            f" The step reads above[{j + 1}], ({i}, {j + 1}) and ({i + 1}, {j + 1})."
        )

    grid(scene, Panel("", new_board(1, width), above_marks), x, 50, size, rulers="")
    scene.row_name(x - 12, 70, "above")
    for c in range(width):
        saved_row = i if c < j else i - 1
        holds = f"{saved_row},{c}" if saved_row >= 0 else "dead"
        scene.text(x + (c + 0.5) * size, 73, holds, 11, align="center")
    if j:
        bracket(scene, x, x + j * size, 50, "old row i")
    bracket(scene, x + j * size, x + width * size, 50, "old row i − 1")

    grid(scene, Panel("", new_board(height, width), board_marks), x, y, size)
    border = [(i, j), (i, width)]
    if j:
        border = [(i + 1, 0), (i + 1, j), *border]
    scene.path([(x + c * size, y + r * size) for r, c in border], style.BLUE, 3.5)
    scene.text(x + width * size + 10, y + (i + 0.5) * size, f"← row i = {i}", 12)

    bottom = y + height * size
    middle = x + (j + 0.5) * size
    for offset, name in enumerate(SUMS if reads else SUMS[:2], -1):
        scene.text(middle + offset * size, bottom + 12, "↑", 12, align="center")
        scene.text(middle + offset * (size + 5), bottom + 27, name, 11, align="center", mono=True)
    scene.text(middle, bottom + 43, f"column j = {j}", 12, align="center")
    style.legend(
        scene,
        focus="cell (i, j), about to be done",
        read="added up into the sum “right”",
        saved="saved: the label says which old cell",
    )
    return scene


def sliding_sums(old: Board, i: int, columns: range) -> Scene:
    """Draw the three old rows round row i, and under them the three sums at each of `columns`."""
    x = 96
    y = 40
    size = 48
    last = columns[-1]
    rows = np.pad(old, [(1, 1), (0, 0)])[i : i + 3]
    totals = rows.sum(axis=0)
    scene = Scene(f"Old rows {i - 1} to {i + 1}, with column sums {', '.join(map(str, totals))}.")
    scene.detail = as_text(rows)
    for c in (last - 1, last, last + 1):
        scene.box(x + c * size + 3, y, size - 6, 3 * size, stroke=None, fill=style.PALE_GREEN)
    grid(scene, Panel("", rows, {"focus": [(1, last)]}, (i - 1, 0)), x, y, size)

    for turn, j in enumerate(columns):
        top = y + 3 * size + 18 + 54 * turn
        scene.text(x - 14, top + 18, f"at ({i}, {j})", 12, align="right")
        for c, name in enumerate(SUMS, j - 1):
            centre = x + (c + 0.5) * size
            handed_on = turn > 0 and c <= j
            fill = PAPER if handed_on else style.PALE_GREEN
            scene.box(centre - 22, top, 44, 36, stroke=FAINT, fill=fill)
            scene.text(centre, top + 10, name, 10, FAINT, "center", mono=True)
            scene.text(centre, top + 25, str(totals[c]), 15, align="center", bold=True)
            if handed_on:
                scene.arrow((centre, top - 18), (centre, top - 1), style.BLUE)
        three = totals[j - 1 : j + 2]
        itself = int(old[i, j])
        count = counted(three.sum() - itself, "neighbour")
        working = f"{' + '.join(map(str, three))} − {itself} = {count}"
        scene.text(x + len(totals) * size + 16, top + 18, working)
        scene.description += f" At ({i}, {j}): {working}."
    if len(columns) > 1:
        note = "A green sum is added up from the board. An arrow hands a sum on, under a new name."
        scene.text(14, scene.height + 4, note, 12, FAINT)
        scene.description += " At each move, middle becomes left and right becomes middle."
    style.legend(scene, focus=f"cell ({i}, {last})")
    return scene
