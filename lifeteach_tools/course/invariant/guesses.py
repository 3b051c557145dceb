"""What may be claimed at a loop's head, as a sentence and a clause, in the student's names.

A clause is written out as Python source, because the prover reads source. Besides the student's
variables it may use `_old`, `_new` and `_board`, and `_r` and `_c` for any row and any column.
"""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeGuard

from lifeteach.invariant import cell
from lifeteach_tools.course.invariant.formulas import Formula, Observation, as_number, is_label
from lifeteach_tools.course.invariant.runs import HeadState, turn_name
from lifeteach_tools.course.invariant.sweeps import Edge, Sweep, Term, compiled, usual_value
from lifeteach_tools.prover.clauses import Clause
from lifeteach_tools.running.source import define, names_in
from lifeteach_tools.running.trace import Entry, Moment
from lifeteach_tools.stepper.variables import is_array

LENGTH = "len({})"


class Quantity(NamedTuple):
    """Something that a loop carries: a variable, or a part of one such as `sums[0]`."""

    variable: str
    template: str = "{}"

    def __str__(self) -> str:
        return self.template.format(self.variable)

    def value(self, values: Mapping[str, object]) -> object:
        """Return its value among these variables, or None if it has none yet."""
        try:
            return eval(compiled(str(self)), {}, values)
        except (NameError, IndexError, TypeError):
            return None

    def entries(self, values: Mapping[str, object]) -> list[object]:
        """Return its entries. Until it is a row, it has just one, which is None."""
        row = self.value(values)
        return list(row) if is_row(row) else [None]


def is_row(value: object) -> TypeGuard[Iterable[object]]:
    return is_array(value) or isinstance(value, tuple)


def columns_of(row: Quantity, moment: Moment, entries: Iterable[Entry]) -> list[int]:
    """Among the entries that a moment reads or writes, find those of one saved row."""
    return [index[-1] for array, index in entries if array is moment.arrays.get(row.variable)]


def observe(sweep: Sweep, state: HeadState, quantity: Quantity) -> Observation:
    """Observe a number at the loop's position."""
    value = as_number(quantity.value(state.values))
    return Observation(state.run, sweep.row.at(state), sweep.anchor.at(state), value)


def observe_row(sweep: Sweep, state: HeadState, row: Quantity) -> list[tuple[int, Observation]]:
    """Observe each entry at its own column, and say how far it is ahead of the loop's column."""
    run, i, j, _ = observe(sweep, state, row)
    return [
        ((c - j) * sweep.across, Observation(run, i, c, as_number(entry)))
        for c, entry in enumerate(row.entries(state.values))
    ]


@dataclass(frozen=True, kw_only=True)
class Guess(ABC):
    """What a quantity holds at a loop's heads. The edges of the board may be exceptions."""

    quantity: Quantity
    unless: Sequence[Edge] = ()
    only: Edge | None = None

    @abstractmethod
    def code(self, sweep: Sweep) -> str:
        """Write the claim in Python, leaving out its exceptions."""

    @abstractmethod
    def words(self, sweep: Sweep) -> str:
        """Write the same in English."""

    @property
    def has_cells(self) -> bool:
        """Whether it speaks of the board, and not only of indices and constants."""
        return True

    def applies(self, state: HeadState) -> bool:
        excused = any(edge.has(state) for edge in self.unless)
        return not excused and (self.only is None or self.only.has(state))

    def clause(self, sweep: Sweep) -> Clause:
        """Return the whole claim, with its exceptions."""
        excuses = [edge.code for edge in self.unless]
        words = self.words(sweep)
        if self.only:
            excuses.append(f"not {self.only.code}")
            words += f" when {self.only}"
        if self.unless:
            words += ", unless " + " or ".join(map(str, self.unless))
        return as_clause(sweep, words, " or ".join([*excuses, self.code(sweep)]))


@dataclass(frozen=True, kw_only=True)
class NumberGuess(Guess):
    """A number always equals one formula."""

    formula: Formula

    @property
    def has_cells(self) -> bool:
        return bool(self.formula.cells)

    def code(self, sweep: Sweep) -> str:
        return f"{self.quantity} == {self.formula.code(sweep.row, sweep.anchor)}"

    def words(self, sweep: Sweep) -> str:
        return f"`{self.quantity}` is {self.formula.words(sweep.row, sweep.anchor)}"


@dataclass(frozen=True, kw_only=True)
class RowGuess(Guess):
    """A row holds one thing in the entries that the loop has passed, and another in the rest."""

    passed: Formula
    ahead: Formula
    split: int = 0  # where the rest begins, counted from the loop's column

    def formula(self, distance: int) -> Formula:
        """Say what an entry holds, by how far it is ahead of the loop's column."""
        return self.passed if distance < self.split else self.ahead

    def code(self, sweep: Sweep) -> str:
        entry = self.ahead.code(sweep.row, Term("_k"))
        if self.passed != self.ahead:
            passed = self.passed.code(sweep.row, Term("_k"))
            entry = f"({passed} if {self._is_passed(sweep, '_k')} else {entry})"
        return f"all({self.quantity}[_k] == {entry} for _k in range(len({self.quantity})))"

    def words(self, sweep: Sweep) -> str:
        sides = (self.passed, self.ahead)
        is_copy = all(f.is_plain_sum and [near.across for near in f.cells] == [0] for f in sides)
        if is_copy and is_label(sweep.row) and is_label(sweep.anchor):
            subject = str(self.quantity)
            passed, ahead = (
                f"{side.cells[0].board} row {sweep.row.plus(side.cells[0].down)}" for side in sides
            )
            where = "before" if sweep.across > 0 else "to the right of"
            where += f" column {sweep.anchor.plus(self.split * sweep.across)}"
        else:
            index = next(n for n in ("c", "k", "p", "_k") if n not in sweep.states[0].values)
            subject = f"{self.quantity}[{index}]"
            passed, ahead = (side.words(sweep.row, Term(index)) for side in sides)
            where = f"where {self._is_passed(sweep, index)}"
        if passed == ahead:
            return f"`{subject}` is {ahead}"
        return f"`{subject}` is {passed} {where}, and {ahead} from there on"

    def _is_passed(self, sweep: Sweep, index: str) -> str:
        return f"{index} {_before(sweep.across)} {sweep.anchor.plus(self.split * sweep.across)}"


def board_clauses(sweep: Sweep) -> Iterator[Clause]:
    """Claim that the cells before the loop's position are new, and the others old."""
    run = sweep.states[0].run
    board = _board_name(sweep)
    earlier_row = f"_r {_before(sweep.down)} {sweep.row}"
    earlier_column = f"_c {_before(sweep.across)} {sweep.column}"
    done = f"({earlier_row} or (_r == {sweep.row} and {earlier_column}))"
    ways = [way for way, step in (("up", sweep.down), ("leftwards", sweep.across)) if step < 0]
    order = f", going {' and '.join(ways)}," if ways else ""
    before = f"before ({sweep.row}, {sweep.column}){order}"
    is_new = f"not {done} or {board}[_r][_c] == _new[_r][_c]"
    if run.canvas is run.target:
        yield as_clause(sweep, f"Every cell {before} is new", is_new)
        is_old = f"{done} or {board}[_r][_c] == _old[_r][_c]"
        yield as_clause(sweep, "Every other cell is old", is_old)
    elif board != "_board":  # the function is filling a board of its own, and we know its name
        yield as_clause(sweep, f"Every cell of `{board}` {before} is new", is_new)


def counter_clauses(sweep: Sweep) -> Iterator[Clause]:
    """Bound each counter that the code advances itself. A `for` loop's own needs no clause."""
    loop = sweep.loop
    runs = [list(states) for _, states in groupby(sweep.states, lambda state: state.run)]
    for term, step in ((sweep.row, sweep.down), (sweep.anchor, sweep.across)):
        counter = Term(term.base)
        if counter.base not in names_in(loop.node.body, ast.Store):
            continue
        if isinstance(loop.node, ast.For):
            first = usual_value(counter, [states[0] for states in runs])
            code = f"{counter} == {first} {'+' if step > 0 else '-'} {turn_name(loop)}"
            yield as_clause(sweep, f"`{counter}` counts the turns, from {first}", code)
            continue
        low = usual_value(counter, [min(states, key=counter.at) for states in runs])
        high = usual_value(counter, [max(states, key=counter.at) for states in runs])
        code = f"{low} <= {counter} <= {high}"
        if not all(eval(code, {}, state.values) for state in sweep.states):  # on a very thin board
            code = f"{counter} == {low if step > 0 else high} or {code}"
        yield as_clause(sweep, f"`{counter}` is between {low} and {high}", code)


def none_clauses(sweep: Sweep) -> Iterator[Clause]:
    """Describe each variable that starts as None, to tell the first turn from the others."""
    for first in sweep.ends[:1]:
        at_first = list(map(first.has, sweep.states))
        for name in sweep.states[0].moment.values:
            if [state.values.get(name, 0) is None for state in sweep.states] == at_first:
                words = f"`{name}` is None just when {first}"
                yield as_clause(sweep, words, f"({name} is None) == ({first.code})")


def as_clause(sweep: Sweep, words: str, code: str) -> Clause:
    """Make a function that returns `code`, with `words` as its docstring."""
    code = _renamed(code, {"_height": "len(_old)", "_width": "len(_old[0])"})
    names = names_in([ast.parse(code)], ast.Load) - {"all", "int", "len", "range", "_cell", "_k"}
    sentence = _renamed(words, _spoken_names(sweep)) + "."
    parameters = ", ".join(sorted(names, reverse=True))  # so that a message has `_r` before `_c`
    text = f"def clause({parameters}):\n    {sentence!r}\n    return {code}\n"
    return define(text, "clause", {"_cell": cell})


def _spoken_names(sweep: Sweep) -> dict[str, str]:
    """Say what to call our own names in a sentence: the student's name, where there is one."""
    board = _board_name(sweep).lstrip("_")
    first = sweep.states[0].moment
    spoken = {"_height": f"len({board})", "_width": f"len({board}[0])"}
    for size in spoken:
        for name in sorted(first.values.keys() - {"_"}, reverse=True):
            if all(as_number(s.values.get(name)) == s.values[size] for s in sweep.states):
                spoken[size] = name
    return spoken | {turn_name(head.loop): "turn" for head in first.inside}


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """Replace whole words."""
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)


def _board_name(sweep: Sweep) -> str:
    """Return the student's name for the board that is being written, or failing that ours."""
    first = sweep.states[0]
    names = (name for name, array in first.moment.arrays.items() if array is first.run.canvas)
    return next(names, "_board")


def _before(step: int) -> str:
    """Return the comparison that means "earlier", for a loop that goes this way."""
    return "<" if step > 0 else ">"
