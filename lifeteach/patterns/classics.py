"""Well-known patterns, and putting a pattern on a board."""

import re
from difflib import get_close_matches

import numpy as np

from lifeteach import guards
from lifeteach.board import AnyBoard, Board, cells_of
from lifeteach.patterns.formats import parse

_PULSAR_HALF = ["..OOO...OOO..", ".", *["O....O.O....O"] * 3, "..OOO...OOO.."]
CLASSICS = {
    "block": "OO/OO",
    "beehive": ".OO./O..O/.OO.",
    "loaf": ".OO./O..O/.O.O/..O.",
    "boat": "OO./O.O/.O.",
    "blinker": "OOO",
    "toad": ".OOO/OOO.",
    "beacon": "OO../OO../..OO/..OO",
    "pulsar": "/".join([*_PULSAR_HALF, ".", *reversed(_PULSAR_HALF)]),
    "pentadecathlon": "..O....O../OO.OOOO.OO/..O....O..",
    "glider": ".O./..O/OOO",
    "lightweight spaceship": "O..O./....O/O...O/.OOOO",
    "r-pentomino": ".OO/OO./.O.",
    "diehard": "......O./OO....../.O...OOO",
    "acorn": ".O...../...O.../OO..OOO",
    "gosper glider gun": """
        ........................O...........
        ......................O.O...........
        ............OO......OO............OO
        ...........O...O....OO............OO
        OO........O.....O...OO..............
        OO........O...O.OO....O.O...........
        ..........O.....O.......O...........
        ...........O...O....................
        ............OO......................
    """,
}
NICKNAMES = {"lwss": "lightweight spaceship", "glider gun": "gosper glider gun"}


def pattern(name: str) -> Board:
    """Return a classic pattern, such as "glider", on a board just large enough to hold it."""
    if not isinstance(name, str):
        raise TypeError(f'A name must be text, such as "glider", not {type(name).__name__}.')
    wanted, *known = (re.sub(r"[\s_-]", "", n.lower()) for n in [name, *CLASSICS, *NICKNAMES])
    names = dict(zip(known, [*CLASSICS, *NICKNAMES.values()], strict=True))
    if wanted in names:
        return parse(CLASSICS[names[wanted]])
    near = get_close_matches(wanted, known, 1) or [key for key in known if wanted in key]
    advice = f" Did you mean {names[near[0]]!r}?" if near and wanted else ""
    raise ValueError(f"No pattern is called {name!r}.{advice} The names: {', '.join(CLASSICS)}.")


def place(
    board: AnyBoard, shape: AnyBoard | str, i: int | None = None, j: int | None = None
) -> AnyBoard:
    """Add the live cells of `shape` (a board, or a classic's name) to `board`, and return `board`.

    The shape's top left corner goes at (i, j), or else the shape is centred.
    """
    height, width = guards.require_board(board, writing=True)
    cells = pattern(shape) if isinstance(shape, str) else shape
    rows, columns = guards.require_board(cells, "shape")
    top, left = guards.require_cell(
        (height, width),
        max(0, (height - rows) // 2) if i is None else i,
        max(0, (width - columns) // 2) if j is None else j,
    )
    if top + rows > height or left + columns > width:
        raise ValueError(
            f"At ({top}, {left}) this pattern needs {top + rows} rows and {left + columns} "
            f"columns, but the board is {height} x {width}."
        )
    if isinstance(board, np.ndarray):
        board[top : top + rows, left : left + columns] |= np.asarray(cells)
    else:
        for r, c in cells_of(cells):
            board[top + r][left + c] = True
    return board
