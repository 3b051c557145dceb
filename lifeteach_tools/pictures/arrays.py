"""The arrays of a traced run, each with its index variables, in places that never move."""

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from lifeteach_tools.course.invariant.sweeps import is_whole
from lifeteach_tools.pictures.grids import detail, grid, pointers, width_for
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.scene import FAINT, INK, Scene
from lifeteach_tools.running.source import names_in
from lifeteach_tools.running.trace import Entry, Moment, Trace
from lifeteach_tools.running.watched import Index, Storage, entries

ROOM = 740  # for a name, its entries and a marker past the end
MOST_ROWS, MOST_ARRAYS = 24, 10
Marks = dict[str, list[Index]]
Blamed = list[tuple[str, Index]]  # entries that break a clause, by the name of their array
MarksOf = Callable[[Storage], Marks]


class Slot:
    """Where one variable's array is drawn: room enough for it at its largest."""

    def __init__(self, name: str, storages: list[Storage], left: float) -> None:
        self.name, self.left = name, left
        states = [state for storage in storages for state in storage.states]
        samples = [as_cells(state) for state in [*states[:: len(states) // 40 + 1], states[-1]]]
        tables = [cells for cells in samples if cells.ndim == 2]
        self.rows = min(max([1, *map(len, tables)]), MOST_ROWS)
        self.size = min(30, 360 // self.rows)
        texts = [cells for cells in samples if cells.ndim == 1 or cells.dtype != bool]
        self.wide = max([self.size, *(width_for(cells.flat[:600]) for cells in texts)])
        self.span = max(1, int((ROOM - left) // self.wide) - 1)
        # A list that is given and then changed has its old self drawn over it.
        self.old = storages[0].given if storages[0].written and not tables else None
        self.top = 0 if self.old is None else self.size + 4

    def panel(self, state: Any, marks: Marks, indices: dict[str, int]) -> Panel:
        """Cut an array that is too long down to the part round what is happening."""
        cells = as_cells(state)
        busy = [index[-1] for mark in ("wrong", "focus", "read") for index in marks[mark]]
        middle = next(iter([*busy, *reversed(indices.values())]), 0)
        first = max(0, min(middle - self.span // 2, cells.shape[-1] - self.span))
        shown = range(first, first + self.span)
        placed = {
            mark: sorted((i[0] if i[1:] else 0, i[-1] - first) for i in found if i[-1] in shown)
            for mark, found in marks.items()
        }
        cut = cells[..., first : shown.stop][: MOST_ROWS if cells.ndim == 2 else None]
        note = "" if cut.shape == cells.shape else f"part of {' x '.join(map(str, cells.shape))}"
        return Panel(self.name, cut, placed, (0, first), note=note, pointers=indices)

    def draw(self, scene: Scene, panel: Panel, y: float, rows: dict[str, int]) -> None:
        """Draw the array, with its index variables under it and any row variables beside it."""
        y, (height, width) = y + self.top, panel.cells.shape
        grid(scene, panel, self.left, y, self.size, "" if self.top else "rows columns", self.wide)
        pointers(scene, panel, self.left, y + height * self.size, self.wide)
        scene.text(14, y + self.size + 4, panel.note, 10, FAINT)
        for row in {min(max(at, -1), height) for at in rows.values()}:
            names = ", ".join(name for name, at in rows.items() if min(max(at, -1), height) == row)
            x = self.left + width * self.wide + 6
            scene.text(x, y + (row + 0.5) * self.size, f"‹ {names}", 12)
        scene.detail += detail(panel) + "\n"

    def draw_old(self, scene: Scene, now: Panel, y: float, blamed: list[Index]) -> None:
        first = now.origin[1]
        marks = {"wrong": [(0, index[-1] - first) for index in blamed]}
        old = Panel("", as_cells(self.old)[first : first + self.span], marks)
        scene.text(14, y + self.size / 2, f"old_{self.name}"[:20], 12, FAINT)
        grid(scene, old, self.left, y, self.size, "", self.wide)
        for c in range(max(old.cells.size, now.cells.size)):
            x = self.left + (c + 0.5) * self.wide
            scene.text(x, y - 8, str(first + c), 10, FAINT, "center")


class Shelf:
    """A slot for each array of a run, one under another."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.names: dict[Storage, str] = {}  # the first that each array has
        for moment in trace.moments:
            self.names |= {s: n for n, s in reversed(moment.arrays.items()) if s not in self.names}
        shown = [
            *dict.fromkeys(n for m in trace.moments for n in m.arrays if n in self.names.values())
        ]
        left = 76 + 7.6 * min(max(map(len, shown), default=0), 16)
        self.slots = [
            Slot(name, [storage for storage, first in self.names.items() if first == name], left)
            for name in shown[:MOST_ARRAYS]
        ]
        trees = {code: outline.tree for code, outline in trace.outlines.items()}
        self.indices = {code: index_variables(tree) for code, tree in trees.items() if tree}

    def name(self, k: int, touched: Iterable[Entry]) -> list[str]:
        """Write entries as the function would."""
        names = self.names | {s: name for name, s in reversed(self.trace.moments[k].arrays.items())}
        return [names[s] + "".join(f"[{n}]" for n in index) for s, index in touched if s in names]

    def draw(self, scene: Scene, k: int, blamed: Blamed, more: MarksOf) -> float:
        """Draw every array at moment k, and return the y below them."""
        moment, y = self.trace.moments[k], 30.0
        # An array stays in its slot when it is passed to a function that has another name for it.
        arrays = {
            self.names[s]: s
            for s in [*self.trace.given, *moment.arrays.values()]
            if s in self.names
        }
        for slot in self.slots:
            storage = moment.arrays.get(slot.name) or arrays.get(slot.name)
            colour = INK if storage else FAINT
            scene.text(14, y + slot.top + slot.size / 2, slot.name[:20], 12, colour, bold=True)
            if storage:
                self._fill(scene, slot, storage, k, y, blamed, more(storage))
            y += slot.top + slot.rows * slot.size + 60
        return y - 16

    def _fill(
        self,
        scene: Scene,
        slot: Slot,
        storage: Storage,
        k: int,
        y: float,
        blamed: Blamed,
        more: Marks,
    ) -> None:
        moment, state, new = self.trace.moments[k], storage.at(k), storage.written_before(k)
        aliases = [name for name, other in moment.arrays.items() if other is storage]
        given = entries(storage.given) if storage in self.trace.given else {}
        wrong = [index for name, index in blamed if name in aliases]
        marks = {"old": [*given.keys() - new], "new": new, **more, "wrong": wrong}
        *rows, columns = (self._indices(moment, aliases, n) for n in range(as_cells(state).ndim))
        panel = slot.panel(state, marks, columns)
        if slot.old is not None:
            slot.draw_old(scene, panel, y, [i for name, i in blamed if name == f"old_{slot.name}"])
        slot.draw(scene, panel, y, rows[0] if rows else {})

    def _indices(self, moment: Moment, aliases: list[str], axis: int) -> dict[str, int]:
        found = self.indices.get(moment.call.frame.f_code, {})
        names = {name for alias in aliases for name in found.get((alias, axis), ())}
        return {
            n: int(value) for n, value in moment.values.items() if n in names and is_whole(value)
        }


class Gap:
    """The end of a row that is shorter than the others."""

    def __repr__(self) -> str:
        return " "


def as_cells(state: Any) -> Any:
    """Turn a snapshot into an array of one or two dimensions."""
    if isinstance(state, np.ndarray):
        return state
    found = entries(state)
    is_table = bool(state) and all(isinstance(row, list) for row in state)
    cells = np.full((len(state), max(map(len, state))) if is_table else len(state), Gap(), object)
    for index, value in found.items():
        cells[index] = value
    is_board = is_table and all(isinstance(value, bool | np.bool_) for value in cells.flat)
    return cells.astype(bool) if is_board else cells


def index_variables(tree: ast.AST) -> dict[tuple[str, int], set[str]]:
    """Find the variables that say where a function is in each array, along each axis."""
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
    moving = names_in(loops, ast.Store)
    keys: dict[tuple[str, int], list[ast.expr]] = {}
    for array, axis, key in _subscripts(tree, moving):
        keys.setdefault((array, axis), []).append(key)
    found = {}
    for where, used in keys.items():
        # In row[c] and row[c - weight], c is a place and weight is not.
        plain = [key for key in used if len(names_in([key], ast.Load)) == 1]
        names = names_in(plain, ast.Load) or names_in(used, ast.Load) & moving
        found[where] = names | _related(tree, names, moving)
    return found


def _subscripts(tree: ast.AST, moving: set[str]) -> Iterator[tuple[str, int, ast.expr]]:
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(ast.Name(array), ast.Tuple(keys)):
                yield from ((array, axis, key) for axis, key in enumerate(keys))
            case ast.Subscript(ast.Name(array), ast.Slice(lower, upper)):
                yield from ((array, 0, key) for key in (lower, upper) if key)
            case ast.Subscript(ast.Name(array), key):
                yield array, 0, key
            case ast.Subscript(ast.Subscript(ast.Name(array)), key):
                yield array, 1, key
            case ast.For(
                ast.Tuple([ast.Name(k), _]), ast.Call(ast.Name("enumerate"), [ast.Name(array), *_])
            ):
                yield array, 0, ast.Name(k, ast.Load())
            case ast.Call(ast.Name(), [ast.Name(array), *keys]):  # as in swap(values, i, j)
                yield from ((array, 0, key) for key in keys if names_in([key], ast.Load) & moving)


def _related(tree: ast.AST, names: set[str], moving: set[str]) -> set[str]:
    """Find variables that indices are set from or copied to, like a binary search's two bounds."""
    related = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            parts = list(ast.walk(node.value))
            sources, targets = names_in(parts, ast.Load), names_in(node.targets, ast.Store)
            if len(targets) == 1 and not any(
                isinstance(p, ast.Subscript | ast.Call) for p in parts
            ):
                related |= sources if targets <= names else set()
                related |= targets if sources and sources <= names else set()
    return related & moving
