"""Asking an invariant of a step of Life at one moment of a run: ours, or one that is given.

`check_fitted` and `check_given` say when the invariant was last due, and return its clauses as they
were then. The stepper draws those, and a proof uses them to place a fault.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from lifeteach.invariant import INVARIANT
from lifeteach_tools.course.invariant.analysis import StepAnalysis
from lifeteach_tools.course.invariant.formulas import old_cells
from lifeteach_tools.course.invariant.guesses import Guess, NumberGuess, Quantity, RowGuess
from lifeteach_tools.course.invariant.sweeps import Sweep
from lifeteach_tools.prover.clauses import Clause, needs
from lifeteach_tools.prover.model.specification import Every
from lifeteach_tools.stepper.checks import Check

SUMS: dict[int | None, str] = {-1: "left", 0: "middle"}  # by how far across their columns are
OTHER_METHOD = "It is about the lesson's method, and this function works in another way."
Answers = tuple[str, list[Check]]


def check_fitted(analysis: StepAnalysis, k: int) -> Answers:
    """Ask the clauses that were fitted to the code, at the latest loop head."""
    if not (last := analysis.last_head(k)):
        clauses = next(fit.clauses for fit in analysis.fits if fit.sweep.by_cell)
        return _not_yet(clauses)
    fit, state = last
    ghosts = _ghosts(analysis, state.head.moment)
    values = state.values | {f"_{name}": value for name, value in ghosts.items()}
    checks = [Check(n, clause, values, is_ours=True) for n, clause in enumerate(fit.clauses, 1)]

    row = fit.sweep.row.at(state)
    if not fit.sweep.by_cell:
        return f"just before row {row}" if analysis.run.has_cell(row, 0) else "at the end", checks
    if cell := analysis.cells[state.head.moment]:
        return f"just before cell {cell}", checks
    if analysis.is_faulty:  # we cannot tell what the sums should be, now that no cell will use them
        for check in checks:
            if check.clause in fit.about_numbers:
                check.state = None
    return f"leaving the loop over row {row}", checks


def check_given(analysis: StepAnalysis, k: int, clauses: Sequence[Clause]) -> Answers:
    """Ask the user's clauses just before the latest cell. Those about no sum are due at the end."""
    moments = analysis.trace.moments
    passed = bisect_right(analysis.spans, k, key=lambda pair: pair[1].start)
    if k == len(moments) - 1 and not analysis.run.error:
        when = "at the end"
        i = len(analysis.run.old)
        j = 0
        variables = {name: moments[k].values[name] for name in moments[k].arrays}
    elif passed:
        (i, j), span = analysis.spans[passed - 1]
        when = f"just before cell {i, j}"
        k = span.start
        variables = moments[k].values
    else:
        return _not_yet(clauses)

    jobs = lesson_jobs(analysis, k)
    own = {name: Quantity(name) for name in variables}
    known = {"i": i, "j": j, **_ghosts(analysis, k)}
    checks = []
    for number, clause in enumerate(clauses, 1):
        # The lesson's `left` means whichever variable does that job. In a student's own clause, it
        # means the variable of that name, if there is one.
        meanings = jobs if clause in INVARIANT else jobs | own
        check = _ask(number, clause, meanings, variables, known)
        # A correct step that breaks one of the lesson's clauses has simply not used that method.
        is_misfit = check.is_ours and not analysis.is_faulty and check.is_broken
        if is_misfit or (check.is_ours and analysis.cells[k] and not analysis.sweeps_as_in_lesson):
            check = Check(number, clause, None, OTHER_METHOD)
        checks.append(check)
    return when, checks


def _ask(
    number: int,
    clause: Clause,
    meanings: Mapping[str, Quantity],
    variables: Mapping[str, object],
    known: Mapping[str, object],
) -> Check:
    """Give a clause a value for each of its names, and note any that stands for another."""
    state = dict(known)
    notes = []
    for name in needs(clause):
        if name in known:
            continue
        if name not in meanings or meanings[name].variable not in variables:
            return Check(number, clause, None, f"No variable was found to act as `{name}` here.")
        state[name] = meanings[name].value(variables)
        if meanings[name] != Quantity(name):
            notes.append(f"Here `{name}` stands for your `{meanings[name]}`.")
    return Check(number, clause, state, " ".join(notes), is_ours=clause in INVARIANT)


def _not_yet(clauses: Sequence[Clause]) -> Answers:
    return "not yet in the loops", [Check(n, clause, None) for n, clause in enumerate(clauses, 1)]


def lesson_jobs(analysis: StepAnalysis, k: int) -> dict[str, Quantity]:
    """Find the variables that do the jobs of the lesson's `above`, `left` and `middle`."""
    if not (last := analysis.last_head(k)):
        return {}
    fit, state = last
    jobs = {quantity.variable: quantity for quantity in fit.by_name}
    # If two hold the same sum, the one with exceptions is only a left-over.
    for guess in sorted(fit.guesses, key=lambda guess: len(guess.unless)):
        if guess.applies(state) and (found := _job_of(guess, fit.sweep)):
            jobs.setdefault(*found)
    return jobs


def _job_of(guess: Guess, sweep: Sweep) -> tuple[str, Quantity] | None:
    """Return the lesson's name for what a guess describes, and the part of it that is meant."""
    if isinstance(guess, NumberGuess) and guess.formula.column in SUMS:
        return SUMS[guess.formula.column], guess.quantity
    if isinstance(guess, RowGuess):
        for pad in (0, 1):  # a padded row has a spare entry before column 0's
            has_saved = guess.passed == old_cells((0, -pad)) and guess.split == pad
            if guess.ahead == old_cells((-1, -pad)) and (has_saved or not sweep.by_cell):
                variable, template = guess.quantity
                return "above", Quantity(variable, template + "[1:]" * pad)
    return None


def has_the_lessons_names(analysis: StepAnalysis) -> bool:
    """Say whether `above`, `left` and `middle` mean what they do in the lesson, at every cell."""
    expected = {name: Quantity(name) for name in ("above", "left", "middle")}
    found = (lesson_jobs(analysis, span.start) for _, span in analysis.spans)
    return analysis.sweeps_as_in_lesson and all(jobs == expected for jobs in found)


def first_broken_obligation(analysis: StepAnalysis) -> str | None:
    """Name the obligation that a faulty run breaks first, by the invariant it was meant to keep."""
    for fit, state in analysis.heads:
        _, checks = check_fitted(analysis, state.head.moment)
        broken = {check.clause for check in checks if check.is_broken}
        if broken and state.head.turn:
            return "cell step"
        if broken:  # the board or the saved row may have been spoilt before this row was begun
            return "row start" if broken <= fit.about_numbers else None
    return None


def _ghosts(analysis: StepAnalysis, k: int) -> dict[str, object]:
    """Return what a clause may ask for besides the function's variables: see invariant.py."""
    run = analysis.run
    rows, columns = map(Every, run.old.shape)
    return {"board": analysis.board(k), "old": run.old, "new": run.new, "r": rows, "c": columns}
