"""Real runs of a step of Life, and where on the board each of its loops has got to.

Nothing here goes by a name. A loop's position is whichever pair of expressions, such as
(row, col - 1), comes after every cell written so far and before every cell written later.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lifeteach import fast
from lifeteach.board import Board, Cell
from lifeteach_tools.running.limits import Limits, Stopped
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.trace import Head, Trace
from lifeteach_tools.running.watched import Storage

# Thin boards show what happens at the edges, and one large board what happens away from them.
SHAPES = ((7, 8), (13, 13), (1, 1), (1, 4), (4, 1), (2, 2), (3, 3), (2, 7), (7, 2))
SHORT = 9  # a loop of no more turns, or a list of no more entries, is within one window
MOST_VISITS = 200  # to one loop in one run: more would add time, and show nothing new
OFFSETS = (0, -1, 1, -2, 2)
SIZES = ("", "_height", "_width")


class Term(NamedTuple):
    """An expression in the function's variables, plus a number."""

    base: str
    offset: int = 0

    def __str__(self) -> str:
        if not self.base:
            return str(self.offset)
        return f"{self.base}{self.offset:+}" if self.offset else self.base

    def plus(self, more: int) -> "Term":
        return Term(self.base, self.offset + more)

    def value(self, state: Mapping[str, Any]) -> int:
        return int(eval(_compiled(self.base or "0"), {}, state)) + self.offset


@cache
def _compiled(text: str) -> Any:
    return compile(text, "<term>", "eval")


class Edge(NamedTuple):
    """The heads at which a counter has one value, such as its first."""

    counter: Term
    value: Term

    def has(self, visit: "Visit") -> bool:
        return self.counter.value(visit.state) == self.value.value(visit.state)


class Run:
    """One traced step. A function of two boards fills the second."""

    def __init__(self, limits: Limits, function: Callable[..., Any], *boards: Board) -> None:
        self.old = np.array(boards[0])
        self.new = fast.run(self.old, 1)
        if function.__code__.co_argcount - len(function.__defaults__ or ()) > len(boards):
            boards = (*boards, np.zeros_like(self.old))
        self.trace = Trace(limits, function, *boards)
        self.target = self.trace.given[-1]
        self.result: Board = self.target.states[-1]
        self.is_right = not self.trace.outcome.error and np.array_equal(self.result, self.new)
        self.surroundings: dict[Cell, Any] = {}  # of each place, as meanings.py needs them

    @cached_property
    def canvas(self) -> Storage:
        """The board that is written a cell at a time, which may be one of the function's own."""
        writes = [storage for m in self.trace.moments for storage in {s for s, _ in m.writes}]
        boards = [s for s in dict.fromkeys(writes) if getattr(s.live, "shape", 0) == self.old.shape]
        return max([*boards, self.target], key=writes.count)

    @cached_property
    def writes(self) -> Any:
        """The moment, row and column of each write to the canvas."""
        found = [
            (k, *index)
            for k, moment in enumerate(self.trace.moments)
            for storage, index in moment.writes
            if storage is self.canvas
        ]
        return np.array(found, int).reshape(-1, 3).T


def sample_runs(limits: Limits, function: Callable[..., Any]) -> list[Run]:
    random, runs = np.random.default_rng(5), []
    for shape in SHAPES:
        runs.append(Run(limits, function, random.random(shape) < 0.42))
        if isinstance(runs[-1].trace.outcome.error, Stopped):
            break
    return runs


def turn_name(loop: Loop) -> str:
    """Name the number of turns that a loop has finished, for a loop that keeps no count."""
    return f"_turns{loop.node.lineno}"


class Visit:
    """One run's arrival at one loop head."""

    def __init__(self, run: Run, head: Head) -> None:
        self.run, self.head, self.moment = run, head, run.trace.moments[head.moment]
        turns = {turn_name(outer.loop): outer.turn for outer in self.moment.inside}
        sizes = dict(zip(SIZES[1:], run.old.shape, strict=True))
        self.state: dict[str, Any] = self.moment.values | turns | sizes

    def needs(self, name: str) -> bool:
        return name in self.run.trace.needed[self.head.moment]


@dataclass
class Sweep:
    """A loop that crosses the board. At its head, the cells before (row, column) are written."""

    loop: Loop
    visits: list[Visit]
    row: Term
    column: Term
    down: int  # 1, or -1 if the rows are taken from the bottom
    across: int  # 1, or -1 if the columns are taken from the right

    def moves(self, term: Term) -> bool:
        pairs = zip(self.visits, self.visits[1:], strict=False)
        return any(b.head.turn and term.value(a.state) != term.value(b.state) for a, b in pairs)

    @cached_property
    def by_cell(self) -> bool:
        return self.moves(self.column)

    @cached_property
    def anchor(self) -> Term:
        """The column that the variables speak of. A loop that writes no cell has its own."""
        if self.by_cell or self.moves(self.row):
            return self.column
        return next((Term(n) for n in counters(self.visits) if self.moves(Term(n))), self.column)

    @cached_property
    def counter(self) -> Term:
        """The expression that says how far the loop has got."""
        return Term((self.anchor if self.moves(self.anchor) else self.row).base)

    @cached_property
    def ends(self) -> list[Edge]:
        """The loop's first head and its last, in terms of the board's size."""
        firsts = [visit for visit in self.visits if not visit.head.turn]
        lasts = [visit for visit in self.visits if visit.head.leaving]
        return [
            Edge(self.counter, usual_value(self.counter, seen)) for seen in (firsts, lasts) if seen
        ]

    @property
    def edge_rows(self) -> list[Edge]:
        rows = (Term("", 0), Term("_height", -1)) if self.by_cell and self.row.base else ()
        return [Edge(self.row, row) for row in rows]

    def can_place(self, visit: Visit) -> bool:
        """A loop over pairs of indices has no position at its last head."""
        names = re.findall(r"[^\W\d]\w*", f"{self.row} {self.column} {self.anchor}")
        return all(is_whole(visit.state.get(name)) for name in names)


def usual_value(term: Term, visits: Sequence[Visit]) -> Term:
    """Return what a term most often is at these visits, as a number or by the board's size."""
    values = [
        Term(size, term.value(visit.state) - Term(size).value(visit.state))
        for size in SIZES
        for visit in {visit.run: visit for visit in visits}.values()
    ]
    return max(values, key=values.count)


def counters(visits: Sequence[Visit]) -> list[str]:
    """List the variables that are whole numbers at every visit, the likeliest indices first."""
    first = visits[0]
    names = [n for n in first.state if all(is_whole(visit.state.get(n)) for visit in visits)]
    own = {name for head in first.moment.inside for name in head.loop.targets}
    return sorted(set(names) - set(SIZES), key=lambda n: (n not in own, n.startswith("_turns"), n))


def is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def sweeps(runs: Iterable[Run]) -> dict[Loop, Sweep | None]:
    """Place each loop whose length grows with the board, or give None if it follows no order."""
    visits: dict[Loop, list[Visit]] = {}
    for run in runs:
        taken = Counter[Loop]()
        for head in run.trace.heads:
            taken[head.loop] += 1
            if taken[head.loop] <= MOST_VISITS and not _has_lost_its_indices(head, run):
                visits.setdefault(head.loop, []).append(Visit(run, head))
    return {loop: _place(loop, seen) for loop, seen in visits.items() if _is_long(seen)}


def _has_lost_its_indices(head: Head, run: Run) -> bool:
    """Say whether this is the exit of a loop over indices, which then have no value."""
    if not head.leaving or head.counter or not head.loop.targets:
        return False
    values = run.trace.moments[head.moment + 1].values
    return any(is_whole(values.get(name)) for name in head.loop.targets)


def _is_long(visits: list[Visit]) -> bool:
    if max(visit.head.turn for visit in visits) > SHORT:
        return True
    # A run that fails may never get far, so a loop that writes the board counts as well.
    return any(
        head.loop == visit.head.loop
        for visit in {visit.run: visit for visit in visits}.values()
        for k in visit.run.writes[0, :40]
        for head in visit.run.trace.moments[k].inside
    )


def _place(loop: Loop, visits: list[Visit]) -> Sweep | None:
    """Try each order, row and column in turn, for a position that fits every visit."""
    names = counters(visits)
    rows = ["", "_height", *names, *(f"{name} // _width" for name in names)]
    columns = ["", "_width", *names, *(f"{name} % _width" for name in names)]
    if not all(visit.run.is_right for visit in visits):  # few writes fit anything: prefer to move
        rows, columns = _counting_first(rows, visits, 0), _counting_first(columns, visits, 1)
    values = {
        base: np.array([Term(base).value(v.state) for v in visits]) for base in rows + columns
    }
    height, width = values["_height"], values["_width"]

    for down, across in product((1, -1), repeat=2):
        least, most = np.array([_limits(visit, down, across) for visit in visits]).T
        for row in _terms(rows):
            start = _forwards(values[row.base] + row.offset, down, height) * width
            if (start + width < least).any() or (np.minimum(start, height * width) > most).any():
                continue
            for column in _terms(columns):
                along = _forwards(values[column.base] + column.offset, across, width)
                done = np.clip(start + np.clip(along, 0, width), 0, height * width)
                if ((least <= done) & (done <= most)).all():
                    return Sweep(loop, visits, row, column, down, across)
    return None


def _counting_first(bases: list[str], visits: list[Visit], level: int) -> list[str]:
    """Put first the counter of the loop at this depth."""
    heads = visits[0].moment.inside
    counter = heads[level].counter if level < len(heads) else None
    return sorted(bases, key=lambda base: not counter or base != counter.name)


def _terms(bases: list[str]) -> list[Term]:
    return [Term(base, offset) for base in bases for offset in OFFSETS]


def _forwards(index: Any, step: int, size: Any) -> Any:
    return index if step > 0 else size - 1 - index


def _limits(visit: Visit, down: int, across: int) -> tuple[int, int]:
    """Return the fewest and the most cells that can be finished, in this order, at a visit."""
    (when, rows, columns), (height, width) = visit.run.writes, visit.run.old.shape
    ranks = _forwards(rows, down, height) * width + _forwards(columns, across, width)
    k = when.searchsorted(visit.head.moment)
    return ranks[:k].max(initial=-1) + 1, ranks[k:].min(initial=height * width)
