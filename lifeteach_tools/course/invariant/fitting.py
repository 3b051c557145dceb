"""Fitting an invariant to a student's own step of Life, from real runs.

sweeps.py finds where each loop has got to, and meanings.py what a value is in terms of the cells
round there. Here each variable that a loop carries gets its meaning, and becomes a clause. These
are only guesses: they count for nothing until they are proved.
"""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import isnan
from typing import Any

from lifeteach_tools.course.invariant.guesses import (
    Guess,
    Held,
    Saved,
    board_clauses,
    counter_clauses,
    is_row,
    none_clauses,
    row_entries,
    seen,
    variable_of,
)
from lifeteach_tools.course.invariant.meanings import (
    Meaning,
    Near,
    Seen,
    explain,
    intended,
    number,
    told_apart,
)
from lifeteach_tools.course.invariant.sweeps import (
    SHORT,
    Edge,
    Run,
    Sweep,
    Visit,
    sample_runs,
    sweeps,
    turn_name,
)
from lifeteach_tools.prover.clauses import Claim, Clause
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import names_in

SPLITS = (0, 1, -1, 2, -2, 3)  # where a saved row may change, counted from the current column


@dataclass
class Fit:
    """The guesses for one loop."""

    sweep: Sweep
    faulty: bool  # so fit what the code was meant to do, and let the runs show where it does not
    guesses: list[Guess] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        rows, numbers = self._variables()
        for name in rows:
            self._add(name, self._fit_row)
        for name in numbers:
            self._add(name, self._fit_number)
        if self.faulty:
            self._separate_sums()

    def _variables(self) -> tuple[list[str], list[str]]:
        """Name the long rows and the numbers whose values at this head are needed later."""
        sweep, rows, numbers = self.sweep, [], []
        for name in dict.fromkeys(name for visit in sweep.visits for name in visit.moment.values):
            visits = [v for v in sweep.visits if v.needs(name) and name in v.state]
            if name in sweep.loop.targets or (self.faulty and 2 * len(visits) < len(sweep.visits)):
                continue  # in faulty code, what is seldom needed may be left over by mistake
            values = [visit.state[name] for visit in visits]
            # A view of the board is no variable of its own: the board's clauses cover it.
            own = [v.state[name] for v in visits if name in v.moment.arrays]
            own += [value for value in values if isinstance(value, tuple)]
            sizes = {len(row) for row in own}
            if any(len(row) and is_row(row[0]) for row in own):
                rows += [f"{name}[0]"] if sizes == {1} else []  # a board of one row
            elif own:
                widest = max(visit.run.old.shape[1] for visit in visits)
                is_short = len(sizes) == 1 and max(sizes) < min(widest, SHORT + 1)
                rows += [] if is_short else [name]
                numbers += [
                    f"len({name})",
                    *(f"{name}[{k}]" for k in range(max(sizes)) if is_short),
                ]
            elif not all(isnan(number(value)) for value in values):
                numbers.append(name)
        return rows, numbers

    def _add(self, name: str, fit: Callable[[str, Sequence[Visit]], Held | Saved | None]) -> None:
        """Fit one meaning to every head, or failing that, set as few edges apart as will do."""
        sweep, edges = self.sweep, [*dict.fromkeys(self.sweep.ends), *self.sweep.edge_rows]
        if self.faulty:  # if it is needed at another edge, a slip there is the likelier reason
            last = sweep.ends[1:]
            edges = [edge for edge in edges if edge in last or not self._needed_at(edge, name)]
        for apart in (some for size in range(4) for some in combinations(edges, size)):
            if found := fit(name, [v for v in sweep.visits if not any(e.has(v) for e in apart)]):
                break
        else:
            apart = tuple(edge for edge in edges if not self._needed_at(edge, name))
            found = self._intended(name, fit == self._fit_row) if self.faulty else None
        if not found:
            self.unexplained += [name] if self._changes(name) else []
        elif isinstance(found, Saved) or found.meaning.cells or self._changes(name):
            self.guesses.append(Guess(found, apart))
            for k, edge in enumerate(apart):
                guess = Guess(found, apart[:k], edge)
                there = [visit for visit in sweep.visits if guess.applies(visit)]
                if self._needed_at(edge, name) and (special := fit(name, there)):
                    self.guesses.append(replace(guess, found=special))

    def _needed_at(self, edge: Edge, name: str) -> bool:
        variable = variable_of(name)
        visits = [visit for visit in self.sweep.visits if edge.has(visit)]
        return any(visit.needs(variable) and variable in visit.state for visit in visits)

    def _changes(self, name: str) -> bool:
        """Say whether the loop can change a number, so that a proof must be told what it is."""
        sweep, variable = self.sweep, variable_of(name)
        resized = name.startswith("len") and re.search(
            rf"\b{variable}\.(append|pop|insert|clear|extend)", ast.unparse(sweep.loop.node)
        )
        if resized or variable in names_in(sweep.loop.node.body, ast.Store):
            return name not in (sweep.row.base, sweep.anchor.base)
        values = [seen(sweep, visit, name).value for visit in sweep.visits]
        steps = zip(sweep.visits[1:], values, values[1:], strict=False)
        return any(visit.head.turn and abs(a - b) > 0 for visit, a, b in steps)

    def _fit_number(self, name: str, visits: Sequence[Visit]) -> Held | None:
        meaning = explain([seen(self.sweep, visit, name) for visit in visits])
        if meaning and self.faulty and any(near.board == "new" for near in meaning.cells):
            return None
        return Held(name, meaning) if meaning else None

    def _fit_row(self, name: str, visits: Sequence[Visit]) -> Saved | None:
        entries = [entry for visit in visits for entry in row_entries(self.sweep, visit, name)]
        passed, ahead = sides(entries, explain)
        if not (passed and ahead):
            return None
        if self.faulty and not all(m.cells and m == m.as_old() for m in (passed, ahead)):
            return None
        near = [(d, e) for d, e in entries if min(SPLITS) <= d < max(SPLITS)]
        for split in SPLITS:
            if all((passed if d < split else ahead).expected(e) == e.value for d, e in near):
                return Saved(name, passed, ahead, split)
        return None

    def _intended(self, name: str, is_a_row: bool) -> Held | Saved | None:
        sweep = self.sweep
        if not is_a_row:
            meaning = intended([seen(sweep, visit, name) for visit in sweep.visits])
            return Held(name, meaning) if meaning else None
        if not sweep.by_cell or any(isinstance(guess.found, Saved) for guess in self.guesses):
            return None
        entries = [entry for visit in sweep.visits for entry in row_entries(sweep, visit, name)]
        passed, ahead = sides([entry for entry in entries if entry[1].is_inland()], explain)
        if passed and ahead and len(passed.cells) == len(ahead.cells) == 1:
            passed, ahead = passed.as_old(), ahead.as_old()
        elif any(not 0 <= entry.value <= 1 for _, entry in entries):
            return None
        else:  # it shows nothing, so expect what lesson 04 does
            spare = max(entry.j + 1 - entry.run.old.shape[1] for _, entry in entries)
            passed = Meaning({Near("old", 0, -(spare // 2)): 1})
            return Saved(name, passed, passed.moved(-sweep.down, 0), spare // 2 * sweep.across)

        def misses(split: int) -> int:
            return sum((passed if d < split else ahead).expected(e) != e.value for d, e in entries)

        own = -passed.cells[0].across * sweep.across
        return Saved(name, passed, ahead, min((own, own - 1), key=misses))

    def _separate_sums(self) -> None:
        sweep, held = self.sweep, [g.found for g in self.guesses if isinstance(g.found, Held)]
        values = {h.name: [seen(sweep, visit, h.name) for visit in sweep.visits] for h in held}
        meanings = told_apart({h.name: h.meaning for h in held}, values, sweep.across)
        for k, guess in enumerate(self.guesses):
            if isinstance(guess.found, Held) and guess.only is None:
                name = guess.found.name
                self.guesses[k] = replace(guess, found=Held(name, meanings[name]))

    @property
    def carries_cells(self) -> bool:
        return any(isinstance(g.found, Saved) or g.found.meaning.cells for g in self.guesses)

    @cached_property
    def clauses(self) -> list[Clause]:
        sweep = self.sweep
        guessed = [guess.clause(sweep) for guess in self.guesses]
        return [*board_clauses(sweep), *guessed, *counter_clauses(sweep), *none_clauses(sweep)]


def sides(
    entries: list[tuple[int, Seen]], fit: Callable[[list[Seen]], Meaning | None]
) -> tuple[Meaning | None, Meaning | None]:
    """Fit the entries that are well behind the current column, and those well ahead of it."""
    passed = [entry for distance, entry in entries if distance < min(SPLITS)]
    ahead = [entry for distance, entry in entries if distance >= max(SPLITS)]
    return fit(passed or ahead), fit(ahead or passed)


def fit_runs(runs: Sequence[Run]) -> dict[Any, Fit | None]:
    """Fit each long loop of these runs, or give None for one that follows no order."""
    faulty = not all(run.is_right for run in runs)
    return {loop: Fit(sweep, faulty) if sweep else None for loop, sweep in sweeps(runs).items()}


def _fit_function(function: Callable[..., Any]) -> dict[Any, Fit | None]:
    with limited(5, 15) as limits:
        return fit_runs(sample_runs(limits, function))


def fit(function: Callable[..., Any]) -> dict[Loop, list[Claim]]:
    """Guess an invariant for each loop of a step that crosses the board."""
    loops = loops_of(function)
    claims: dict[Loop, list[Claim]] = {}
    for loop, found in _fit_function(function).items():
        if found and loop in loops:
            around = [head.loop for head in found.sweep.visits[0].moment.inside]
            turns = {turn_name(outer): f"turn_{outer.number}" for outer in around if outer in loops}
            names = turns | {turn_name(loop): "turn"}
            claims[loop] = [Claim(c, names, guessed=True) for c in found.clauses]
    return claims


def advice(function: Callable[..., Any]) -> str:
    """Say what to change in a step whose guessed invariant does not carry the proof."""
    fits = _fit_function(function)
    crossing = [found for found in fits.values() if found and found.sweep.by_cell]
    if not crossing or None in fits.values():
        return (
            "Use one loop over the rows, and inside it one over the columns, "
            "and write each cell as you reach it."
        )
    for found in crossing + [found for found in fits.values() if found]:
        for name in found.unexplained:
            return (
                f"The loop on line {found.sweep.loop.node.lineno} carries `{variable_of(name)}` "
                "from one turn to the next, and no sum of old cells matches it. "
                "Keep only old cells or sums of them, or work it out afresh in each turn."
            )
    return (
        "Keep the row in a list or an array of the board's width, start the sums before each row's "
        "loop, and slide them at the end of each turn."
    )
