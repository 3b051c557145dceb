"""Fitting an invariant to a correct step of Life, from real runs.

For each loop we find the variables that it carries from turn to turn, and fit a formula to each.
The result is only a guess, which counts for nothing until it is proved. It describes what the code
does, so the stepper never shows it for a faulty step: see intent.py for that.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from math import isnan
from types import FunctionType

from lifeteach_tools.course.invariant.formulas import as_number, fit_formula
from lifeteach_tools.course.invariant.guesses import (
    LENGTH,
    Guess,
    NumberGuess,
    Quantity,
    RowGuess,
    board_clauses,
    counter_clauses,
    is_row,
    none_clauses,
    observe,
    observe_row,
)
from lifeteach_tools.course.invariant.runs import HeadState, sample_runs, turn_name
from lifeteach_tools.course.invariant.sweeps import SHORT, Sweep, Sweeps, find_sweeps
from lifeteach_tools.prover.clauses import Clause
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import names_in

SPLITS = (0, 1, -1, 2, -2, 3)  # where a saved row may change, counted from the loop's column
RESIZING = ("append", "pop", "insert", "clear", "extend")
Fitter = Callable[[Sweep, Quantity, Sequence[HeadState]], Guess | None]


@dataclass
class Fit:
    """The guesses for one loop, and the `clauses` of the invariant that they make."""

    sweep: Sweep
    guesses: list[Guess]
    bookkeeping: Sequence[Clause] = ()  # clauses about counters and None, which a proof needs
    unexplained: Sequence[Quantity] = ()  # the loop changes these, and no formula fits them
    by_name: Sequence[Quantity] = ()  # in a faulty step, these are taken to be as in the lesson

    def __post_init__(self) -> None:
        guessed = {guess.clause(self.sweep): guess for guess in self.guesses}
        self.clauses = [*board_clauses(self.sweep), *guessed, *self.bookkeeping]
        self.about_numbers = {c for c, guess in guessed.items() if isinstance(guess, NumberGuess)}


def fit(function: FunctionType) -> dict[Loop, list[Claim]]:
    """Guess an invariant for each loop of a step that crosses the board."""
    loops = loops_of(function)
    turns = {turn_name(loop): f"turn_{loop.number}" for loop in loops}
    claims = {}
    for loop, sweep in _sweeps_of(function).items():
        if sweep and loop in loops:
            names = turns | {turn_name(loop): "turn"}
            claims[loop] = [Claim(each, names, guessed=True) for each in fit_loop(sweep).clauses]
    return claims


def advice(function: FunctionType) -> str:
    """Say what to change in a step whose guessed invariant does not carry the proof."""
    found = _sweeps_of(function).values()
    sweeps = [sweep for sweep in found if sweep]
    if None in found or not any(sweep.by_cell for sweep in sweeps):
        return (
            "Use one loop over the rows, and inside it one over the columns, "
            "and write each cell as you reach it."
        )
    for sweep in sorted(sweeps, key=lambda sweep: not sweep.by_cell):
        for quantity in fit_loop(sweep).unexplained:
            return (
                f"The loop on line {sweep.loop.node.lineno} carries `{quantity.variable}` "
                "from one turn to the next, and no sum of old cells matches it. "
                "Carry only old cells or sums of them, or work it out afresh in each turn."
            )
    return (
        "Keep the row in a list or an array of the board's width, start the sums before each row's "
        "loop, and slide them along at the end of each turn."
    )


def _sweeps_of(function: FunctionType) -> Sweeps:
    with limited(5, 15) as limits:
        return find_sweeps(sample_runs(limits, function))


def fit_loop(sweep: Sweep) -> Fit:
    """Make a guess about each thing that one loop carries."""
    guesses = []
    unexplained = []
    rows, numbers = carried(sweep)
    for quantity in rows + numbers:
        found = fit_with_exceptions(sweep, quantity, fit_row if quantity in rows else fit_number)
        # A constant such as `width` needs no clause.
        if (found and found[0].has_cells) or _changes(sweep, quantity):
            guesses += found
            if not found:
                unexplained.append(quantity)
    return Fit(sweep, guesses, [*counter_clauses(sweep), *none_clauses(sweep)], unexplained)


def carried(sweep: Sweep) -> tuple[list[Quantity], list[Quantity]]:
    """List the long rows, and then the numbers, whose values at this loop's head are used later.

    A short list, such as one of three sums, counts as several numbers.
    """
    rows = []
    numbers = []
    for name in dict.fromkeys(name for state in sweep.states for name in state.moment.values):
        if name in sweep.loop.targets:
            continue
        states = [state for state in sweep.states if state.needs(name)]
        # A view of the board is not in `arrays`, and the board's own clauses cover it.
        lists = [
            state.values[name]
            for state in states
            if name in state.moment.arrays or isinstance(state.values[name], tuple)
        ]
        lengths = set(map(len, lists))
        if any(len(each) and is_row(each[0]) for each in lists):
            if lengths == {1}:  # a board of one row
                rows.append(Quantity(name, "{}[0]"))
        elif lists:
            numbers.append(Quantity(name, LENGTH))
            widest = max(state.values["_width"] for state in states)
            if len(lengths) == 1 and max(lengths) < min(widest, SHORT + 1):
                numbers += [Quantity(name, f"{{}}[{k}]") for k in range(max(lengths))]
            else:
                rows.append(Quantity(name))
        elif not all(isnan(as_number(state.values[name])) for state in states):
            numbers.append(Quantity(name))
    return rows, numbers


def fit_with_exceptions(sweep: Sweep, quantity: Quantity, fitter: Fitter) -> list[Guess]:
    """Fit one guess to every head, or failing that, set as few edges apart as will do.

    The general guess comes first. An edge at which the value is used gets a guess of its own, so
    that "`left` is the old sum of column j-1, unless j is width" may be followed by "`left` is 0
    when j is width".
    """
    edges = [*dict.fromkeys(sweep.ends), *sweep.edge_rows]
    for apart in chain.from_iterable(combinations(edges, size) for size in range(4)):
        others = [state for state in sweep.states if not any(edge.has(state) for edge in apart)]
        if general := fitter(sweep, quantity, others):
            break
    else:
        return []
    guesses = [replace(general, unless=apart)]
    for k, edge in enumerate(apart):
        where = replace(general, unless=apart[:k], only=edge)
        is_used = any(edge.has(state) and state.needs(quantity.variable) for state in sweep.states)
        if is_used and (special := fitter(sweep, quantity, [*filter(where.applies, sweep.states)])):
            guesses.append(replace(special, unless=where.unless, only=edge))
    return guesses


def fit_number(sweep: Sweep, quantity: Quantity, states: Sequence[HeadState]) -> Guess | None:
    """Find the one formula that a number equals in all these states."""
    formula = fit_formula([observe(sweep, state, quantity) for state in states])
    return NumberGuess(quantity=quantity, formula=formula) if formula else None


def fit_row(sweep: Sweep, quantity: Quantity, states: Sequence[HeadState]) -> Guess | None:
    """Fit the entries well behind the loop's column, and those well ahead, and find the split."""
    entries = [entry for state in states for entry in observe_row(sweep, state, quantity)]
    behind = [entry for distance, entry in entries if distance < min(SPLITS)]
    beyond = [entry for distance, entry in entries if distance >= max(SPLITS)]
    near = [(distance, entry) for distance, entry in entries if distance in SPLITS]
    passed = fit_formula(behind or beyond)
    ahead = fit_formula(beyond or behind)
    if not (passed and ahead):
        return None
    for split in SPLITS:
        guess = RowGuess(quantity=quantity, passed=passed, ahead=ahead, split=split)
        if all(guess.formula(distance).value(entry) == entry.value for distance, entry in near):
            return guess
    return None


def _changes(sweep: Sweep, quantity: Quantity) -> bool:
    """Say whether the loop can change a number, so that a proof must be told what it is."""
    if quantity.variable in names_in(sweep.loop.node.body, ast.Store):
        return str(quantity) not in (sweep.row.base, sweep.anchor.base)  # see `counter_clauses`
    for node in ast.walk(sweep.loop.node):
        match node:
            case ast.Attribute(ast.Name(name), method) if method in RESIZING:
                if quantity == (name, LENGTH):
                    return True
    return sweep.changes(lambda state: as_number(quantity.value(state.values)))
