"""The lists, arrays and strings of a traced run, with their indices, in places that never move."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lifeteach_tools.pictures.grids import detail, grid, pointers, width_for
from lifeteach_tools.pictures.indices import index_variables
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.scene import FAINT, INK, MARGIN, Scene
from lifeteach_tools.running.trace import Entry, Moment, Trace
from lifeteach_tools.running.watched import Index, Storage, entries

ROOM = 740  # for a name, its entries and a marker past the end
MOST_ROWS = 24
MOST_ARRAYS = 10
Cells = NDArray[np.generic]  # of one dimension or two
Marks = dict[str, list[Index]]  # keyed as panel.MARKS
Indices = dict[str, int]  # the index variables along one axis, and their values
Blamed = list[tuple[str, Index]]  # the entries that break a clause, each with its array's name


class Slot:
    """Where one variable's array is drawn, with room enough for it at its largest.

    `states` are the values that it takes. `old` is an argument as it was given, if the function
    changes it, and is drawn over the array so that the two can be compared.
    """

    def __init__(self, name: str, states: Sequence[object], old: object, left: float) -> None:
        self.name = name
        self.left = left
        stride = len(states) // 40 + 1  # a long run has too many states to measure them all
        samples = [as_cells(state) for state in [*states[::stride], states[-1]]]
        self.rows = min(max(len(np.atleast_2d(cells)) for cells in samples) or 1, MOST_ROWS)
        self.size = min(30, 360 // self.rows)  # the height of a cell, whose width is `wide`
        written_out = [cells for cells in samples if cells.ndim == 1 or cells.dtype != bool]
        self.wide = max([self.size, *(width_for(cells.flat[:600]) for cells in written_out)])
        self.span = max(1, int((ROOM - left) // self.wide) - 1)  # how many columns will fit
        self.old = None if old is None or self.rows > 8 else as_cells(old)
        self.top = 0 if self.old is None else self.rows * self.size + 22  # where the array starts

    def first_column(self, cells: Cells, marks: Marks, columns: Indices) -> int:
        """Choose where to start an array that is too long, so as to show what is happening."""
        busy = [index[-1] for mark in ("wrong", "focus", "read") for index in marks.get(mark, [])]
        middle = [*busy, *reversed(columns.values()), 0][0]
        return max(0, min(middle - self.span // 2, cells.shape[-1] - self.span))

    def panel(self, cells: Cells, marks: Marks, first: int, columns: Indices) -> Panel:
        """Cut out the columns that fit, from `first` on, and move the marks to match."""
        shown = range(first, first + self.span)
        placed = {}
        for mark, indices in marks.items():
            places = [(0, *index)[-2:] for index in indices]  # a list is drawn as row 0
            placed[mark] = sorted((i, j - first) for i, j in places if j in shown)
        part = cells[..., first : shown.stop][: MOST_ROWS if cells.ndim == 2 else None]
        note = "" if part.shape == cells.shape else f"part of {' x '.join(map(str, cells.shape))}"
        return Panel(self.name, part, placed, (0, first), note=note, pointers=columns)

    def draw(self, scene: Scene, panel: Panel, y: float, rows: Indices) -> None:
        """Draw the array, with its index variables under it and any row variables beside it."""
        height, width = panel.cells.shape
        grid(scene, panel, self.left, y, self.size, wide=self.wide)
        pointers(scene, panel, self.left, y + height * self.size, self.wide)
        scene.text(MARGIN, y + self.size + 4, panel.note, 10, FAINT)
        beside = defaultdict(list)
        for name, row in rows.items():
            beside[min(max(row, -1), height)].append(name)
        for row, names in beside.items():
            x = self.left + width * self.wide + 6
            scene.text(x, y + (row + 0.5) * self.size, f"‹ {', '.join(names)}", 12)

    def draw_old(self, scene: Scene, first: int, y: float, blamed: Blamed) -> None:
        """Draw the same columns of the argument as it was given, if the function changes it."""
        if self.old is not None:
            old_name = f"old_{self.name}"
            wrong = [index for name, index in blamed if name == old_name]
            self.write_name(scene, old_name, y, FAINT)
            self.draw(scene, self.panel(self.old, {"wrong": wrong}, first, {}), y, {})

    def write_name(
        self, scene: Scene, name: str, y: float, colour: str, bold: bool = False
    ) -> None:
        scene.text(MARGIN, y + self.size / 2, name[:20], 12, colour, bold=bold)


class Shelf:
    """A slot for each array of a run, and for each string that it reads, one under another."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        trees = {code: outline.tree for code, outline in trace.outlines.items()}
        self.indices = {code: index_variables(tree) for code, tree in trees.items() if tree}
        # A string gets a slot only if it is an argument, or is indexed. Others are just messages.
        indexed = {name for found in self.indices.values() for name, _ in found}
        indexed.update(trace.moments[0].values)

        self.names: dict[Storage, str] = {}  # the first name that each array has
        states: dict[str, list[object]] = defaultdict(list)  # every value of each, by that name
        for moment in trace.moments:
            for name, value in moment.values.items():
                array = moment.arrays.get(name)
                if array and array not in self.names:
                    self.names[array] = name
                    states[name] += array.states
                elif isinstance(value, str) and name in indexed:
                    states[name].append(value)

        old = {self.names.get(array): array.given for array in trace.given if array.written}
        left = 76 + 7.6 * min(max(map(len, states), default=0), 16)  # room for the longest name
        self.slots = [Slot(n, states[n], old.get(n), left) for n in list(states)[:MOST_ARRAYS]]

    def name(self, k: int, touched: Iterable[Entry]) -> list[str]:
        """Write entries as the function would at moment k, as in `grid[1][2]`."""
        local = {array: name for name, array in reversed(self.trace.moments[k].arrays.items())}
        names = self.names | local
        return [
            names[array] + "".join(f"[{n}]" for n in index)
            for array, index in touched
            if array in names
        ]

    def draw(
        self, scene: Scene, k: int, blamed: Blamed, marks_of: Callable[[Storage], Marks]
    ) -> float:
        """Draw every array at moment k, crossing out the `blamed` entries. Return the y below."""
        moment = self.trace.moments[k]
        # An array stays in its slot when it is passed to a function that has another name for it.
        arrays = {
            self.names.get(each): each for each in [*self.trace.given, *moment.arrays.values()]
        }
        arrays.update(moment.arrays)
        y = 30.0
        for slot in self.slots:
            array = arrays.get(slot.name)
            state = array.at(k) if array else moment.values.get(slot.name)
            exists = array or isinstance(state, str)
            slot.write_name(scene, slot.name, y + slot.top, INK if exists else FAINT, bold=True)
            if exists:
                aliases = [name for name, each in moment.arrays.items() if each is array]
                aliases = aliases or [slot.name]  # a string, or an array that this call cannot see
                marks = self._progress(array, k) | marks_of(array) if array else {}
                marks["wrong"] = [index for name, index in blamed if name in aliases]
                cells = as_cells(state)
                columns = self._indices(moment, aliases, cells.ndim - 1)
                rows = self._indices(moment, aliases, 0) if cells.ndim == 2 else {}

                first = slot.first_column(cells, marks, columns)
                panel = slot.panel(cells, marks, first, columns)
                slot.draw(scene, panel, y + slot.top, rows)
                slot.draw_old(scene, first, y, blamed)
                scene.detail += detail(panel) + "\n"
            y += slot.top + slot.rows * slot.size + 60
        return y - 16

    def _progress(self, array: Storage, k: int) -> Marks:
        """Mark the entries that have been written by moment k, and an argument's that have not."""
        new = array.written_before(k)
        given = entries(array.given) if array in self.trace.given else {}
        return {"old": list(given.keys() - new), "new": new}

    def _indices(self, moment: Moment, aliases: list[str], axis: int) -> Indices:
        """Find where the function is along one axis of the array that has these names."""
        known = self.indices.get(moment.call.frame.f_code, {})
        names = {name for alias in aliases for name in known.get((alias, axis), ())}
        found = {n: int(at) for n, at in moment.values.items() if n in names and is_whole(at)}
        # `for row in grid` has no index, and nor has `for x in row` inside it. Show their turns.
        depth = 0
        for head in moment.inside:
            match head.loop.node:
                case ast.For(ast.Name(item), ast.Name(source)) if source in aliases:
                    if depth == axis:
                        found["turn"] = head.turn
                    aliases = [item]
                    depth += 1
        return found


def is_whole(value: object) -> bool:
    """Say whether a value could be an index: an integer, and not a boolean."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


class Blank:
    """What is drawn past the end of a row that is shorter than the others."""

    def __repr__(self) -> str:
        return " "


def as_cells(state: object) -> Cells:
    """Turn a string, or a snapshot of a list or an array, into cells to draw."""
    if isinstance(state, np.ndarray):
        return state
    assert isinstance(state, list | str)
    is_table = bool(state) and all(isinstance(row, list) for row in state)
    shape = (len(state), max(map(len, state))) if is_table else len(state)
    cells = np.full(shape, Blank(), object)
    for index, value in entries(list(state)).items():
        cells[index] = value
    is_board = is_table and all(isinstance(value, bool | np.bool_) for value in cells.flat)
    return cells.astype(bool) if is_board else cells
