"""What may be claimed at a loop's head, as a sentence and a clause, in the student's names."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product
from typing import Any

from lifeteach.invariant import cell
from lifeteach_tools.course.invariant.meanings import Meaning, Seen, is_label, number
from lifeteach_tools.course.invariant.sweeps import (
    SIZES,
    Edge,
    Sweep,
    Term,
    Visit,
    turn_name,
    usual_value,
)
from lifeteach_tools.prover.clauses import Clause
from lifeteach_tools.running.source import define, names_in

Expectation = tuple[str, Seen, Meaning]


@dataclass(frozen=True)
class Held:
    """What one number holds: a variable, an entry of a short list, or a list's length."""

    name: str
    meaning: Meaning

    def expectations(self, sweep: Sweep, visit: Visit) -> Iterator[Expectation]:
        yield self.name, seen(sweep, visit, self.name), self.meaning

    def code(self, sweep: Sweep) -> str:
        return f"{self.name} == {self.meaning.code(sweep.row, sweep.anchor)}"

    def words(self, sweep: Sweep) -> str:
        return f"`{self.name}` is {self.meaning.words(sweep.row, sweep.anchor)}"


@dataclass(frozen=True)
class Saved:
    """What a row holds: one thing in the entries that the loop has passed, another in the rest."""

    name: str
    passed: Meaning
    ahead: Meaning
    split: int

    def expectations(self, sweep: Sweep, visit: Visit) -> Iterator[Expectation]:
        for distance, entry in row_entries(sweep, visit, self.name):
            meaning = self.passed if distance < self.split else self.ahead
            yield f"{self.name}[{entry.j}]", entry, meaning

    def code(self, sweep: Sweep) -> str:
        passed, ahead = (m.code(sweep.row, Term("_k")) for m in (self.passed, self.ahead))
        value = (
            ahead if passed == ahead else f"({passed} if {self._test(sweep, '_k')} else {ahead})"
        )
        return f"all({self.name}[_k] == {value} for _k in range(len({self.name})))"

    def _test(self, sweep: Sweep, index: str) -> str:
        sign = "<" if sweep.across > 0 else ">"
        return f"{index} {sign} {sweep.anchor.plus(self.split * sweep.across)}"

    def words(self, sweep: Sweep) -> str:
        sides = (self.passed, self.ahead)
        is_copy = all(m.is_plain_sum and [near.across for near in m.cells] == [0] for m in sides)
        if is_copy and is_label(sweep.row) and is_label(sweep.anchor):
            subject = self.name
            passed, ahead = (
                f"{m.cells[0].board} row {sweep.row.plus(m.cells[0].down)}" for m in sides
            )
            where = "before" if sweep.across > 0 else "to the right of"
            where += f" column {sweep.anchor.plus(self.split * sweep.across)}"
        else:
            index = next(
                name for name in ("c", "k", "p", "_k") if name not in sweep.visits[0].state
            )
            subject, where = f"{self.name}[{index}]", f"where {self._test(sweep, index)}"
            passed, ahead = (m.words(sweep.row, Term(index)) for m in sides)
        if passed == ahead:
            return f"`{subject}` is {ahead}"
        return f"`{subject}` is {passed} {where}, and {ahead} from there on"


@dataclass(frozen=True)
class Guess:
    """A meaning, and the heads at which it is claimed. The edges of the board may differ."""

    found: Held | Saved
    unless: tuple[Edge, ...] = ()
    only: Edge | None = None

    def applies(self, visit: Visit) -> bool:
        excused = any(edge.has(visit) for edge in self.unless)
        return not excused and (self.only is None or self.only.has(visit))

    def clause(self, sweep: Sweep) -> Clause:
        tests = [f"{counter} == {value}" for counter, value in self.unless]
        words = self.found.words(sweep)
        if self.only is not None:
            tests.append(f"{self.only.counter} != {self.only.value}")
            words += f" when {self.only.counter} is {self.only.value}"
        if self.unless:
            words += ", unless " + " or ".join(f"{name} is {value}" for name, value in self.unless)
        return as_clause(sweep, words, " or ".join([*tests, self.found.code(sweep)]))


def value_of(name: str, state: Mapping[str, Any]) -> Any:
    """Return a variable, an entry or a length, or None if it has no value yet."""
    try:
        return state[name] if name in state else eval(name, {}, state)
    except (NameError, IndexError, TypeError):
        return None


def variable_of(name: str) -> str:
    return name.removeprefix("len(").removesuffix(")").partition("[")[0]


def seen(sweep: Sweep, visit: Visit, name: str) -> Seen:
    i, j = sweep.row.value(visit.state), sweep.anchor.value(visit.state)
    return Seen(visit.run, i, j, number(value_of(name, visit.state)))


def row_entries(sweep: Sweep, visit: Visit, name: str) -> list[tuple[int, Seen]]:
    """List a row's entries, each with how far it is ahead of the current column."""
    (run, i, j, _), row = seen(sweep, visit, name), value_of(name, visit.state)
    entries = enumerate(row if is_row(row) else [None])
    return [((c - j) * sweep.across, Seen(run, i, c, number(entry))) for c, entry in entries]


def is_row(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _board_name(sweep: Sweep) -> str:
    first = sweep.visits[0]
    names = (name for name, storage in first.moment.arrays.items() if storage is first.run.canvas)
    return next(names, "_board")


def board_clauses(sweep: Sweep) -> list[Clause]:
    row, column, first, board = sweep.row, sweep.column, sweep.visits[0], _board_name(sweep)
    entry = f"{board}[_r][_c]"
    up, left = ("<" if step > 0 else ">" for step in (sweep.down, sweep.across))
    done = f"(_r {up} {row} or (_r == {row} and _c {left} {column}))"
    ways = [way for way, step in (("up", sweep.down), ("leftwards", sweep.across)) if step < 0]
    order = f", going {' and '.join(ways)}," if ways else ""
    if first.run.canvas is not first.run.target:  # the function is filling a board of its own
        words = f"Every cell of `{board}` before ({row}, {column}){order} is new"
        code = f"not {done} or {entry} == _new[_r][_c]"
        return [] if board == "_board" else [as_clause(sweep, words, code)]
    return [
        as_clause(
            sweep,
            f"Every cell before ({row}, {column}){order} is new",
            f"not {done} or {entry} == _new[_r][_c]",
        ),
        as_clause(sweep, "Every other cell is old", f"{done} or {entry} == _old[_r][_c]"),
    ]


def counter_clauses(sweep: Sweep) -> Iterator[Clause]:
    """A `for` loop's own counter needs no clause, but one that the code advances itself does."""
    loop, runs = sweep.loop, [[*same] for _, same in groupby(sweep.visits, lambda v: v.run)]
    for term, step in ((sweep.row, sweep.down), (sweep.anchor, sweep.across)):
        if (counter := Term(term.base)).base not in names_in(loop.node.body, ast.Store):
            continue
        if isinstance(loop.node, ast.For):
            first = usual_value(counter, [visits[0] for visits in runs])
            code = f"{counter} == {first} {'+' if step > 0 else '-'} {turn_name(loop)}"
            yield as_clause(sweep, f"`{counter}` counts the turns, from {first}", code)
            continue
        ordered = [sorted(visits, key=partial(_value, counter)) for visits in runs]
        low, high = (usual_value(counter, [visits[k] for visits in ordered]) for k in (0, -1))
        code = f"{low} <= {counter} <= {high}"
        if not all(eval(code, {}, visit.state) for visit in sweep.visits):  # on a very thin board
            code = f"{counter} == {low if step > 0 else high} or {code}"
        yield as_clause(sweep, f"`{counter}` is between {low} and {high}", code)


def none_clauses(sweep: Sweep) -> Iterator[Clause]:
    """A variable that starts as None is how the code tells its first turn from the others."""
    for edge, name in product(sweep.ends[:1], sweep.visits[0].moment.values):
        if all((visit.state.get(name, 0) is None) == edge.has(visit) for visit in sweep.visits):
            words = f"`{name}` is None just when {edge.counter} is {edge.value}"
            yield as_clause(sweep, words, f"({name} is None) == ({edge.counter} == {edge.value})")


def _value(term: Term, visit: Visit) -> int:
    return term.value(visit.state)


def in_words(sweep: Sweep, text: str) -> str:
    """Call each side of the board what the student does, or else write it with `len`."""
    states, board = [visit.state for visit in sweep.visits], _board_name(sweep).lstrip("_")
    for size, written in zip(SIZES[1:], (f"len({board})", f"len({board}[0])"), strict=True):
        names = (n for n in states[0] if all(number(s.get(n)) == s[size] for s in states))
        text = re.sub(rf"\b{size}\b", next((n for n in names if n[0] != "_"), written), text)
    return re.sub(r"\b_turns\d+", "turn", text)


def as_clause(sweep: Sweep, words: str, code: str) -> Clause:
    code = re.sub(r"\b_width\b", "len(_old[0])", re.sub(r"\b_height\b", "len(_old)", code))
    names = sorted(
        names_in([ast.parse(code)], ast.Load) - {"all", "int", "len", "range", "_cell", "_k"}
    )
    sentence = f"{in_words(sweep, words)}."
    text = f"def clause({', '.join(names)}):\n    {sentence!r}\n    return {code}\n"
    return define(text, "clause", {"_cell": cell})
