"""Asking an invariant of a step of Life at one moment of a run: ours, or one that is given.

Each function says when the invariant was last due, and returns its clauses as they were then.
"""

from bisect import bisect_right
from collections.abc import Collection, Sequence

from lifeteach.invariant import INVARIANT
from lifeteach_tools.course.invariant.analysis import StepAnalysis
from lifeteach_tools.course.invariant.formulas import old_cells
from lifeteach_tools.course.invariant.guesses import NumberGuess, Quantity, RowGuess
from lifeteach_tools.prover.clauses import Clause, needs
from lifeteach_tools.prover.model.specification import Every
from lifeteach_tools.stepper.checks import Check

SUMS: dict[int | None, str] = {-1: "left", 0: "middle"}  # by how far across their columns are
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
        # The guesses are the last of the clauses.
        for guess, check in zip(reversed(fit.guesses), reversed(checks), strict=False):
            if isinstance(guess, NumberGuess):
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

    checks = []
    for number, clause in enumerate(clauses, 1):
        meanings = _meanings(analysis, k, clause, variables)
        state = {name: quantity.value(variables) for name, quantity in meanings.items()}
        state |= {"i": i, "j": j, **_ghosts(analysis, k)}
        check = Check(number, clause, state, is_ours=clause in INVARIANT)
        for name in needs(clause):
            if name not in state:
                check.state = None
                if analysis.cells[k]:
                    check.note = f"It cannot be checked, as the function carries no `{name}` here."
                break
            if name in meanings and meanings[name] != Quantity(name):
                check.note += f"Here `{name}` stands for your `{meanings[name]}`. "
        checks.append(check)
    return when, checks


def _not_yet(clauses: Sequence[Clause]) -> Answers:
    return "not yet in the loops", [Check(n, clause, None) for n, clause in enumerate(clauses, 1)]


def _meanings(
    analysis: StepAnalysis, k: int, clause: Clause, variables: Collection[str]
) -> dict[str, Quantity]:
    """Say which of the function's variables each name in a clause means.

    A student's own clause means the variable of that name, if there is one. The lesson's `left`
    means whichever variable does that job, and never a left-over value that will not be used.
    """
    jobs = {n: job for n, job in _lesson_jobs(analysis, k).items() if job.variable in variables}
    if clause not in INVARIANT:
        return jobs | {name: Quantity(name) for name in variables}
    live = analysis.trace.needed.get(k, variables)
    return {name: Quantity(name) for name in variables if name in live} | jobs


def _lesson_jobs(analysis: StepAnalysis, k: int) -> dict[str, Quantity]:
    """Find the first variables that do the jobs of the lesson's `above`, `left` and `middle`."""
    if not (last := analysis.last_head(k)):
        return {}
    fit, state = last
    found = {}
    for guess in reversed(fit.guesses):
        match guess:
            case _ if k == state.head.moment and not guess.applies(state):
                pass
            case RowGuess(passed=passed, ahead=ahead, split=0):
                if ahead == old_cells((-1, 0)) and passed in (ahead, old_cells((0, 0))):
                    found["above"] = guess.quantity
            case NumberGuess(formula=formula) if formula.column in SUMS:
                found[SUMS[formula.column]] = guess.quantity
    return found


def _ghosts(analysis: StepAnalysis, k: int) -> dict[str, object]:
    """Return what a clause may ask for besides the function's variables: see invariant.py."""
    run = analysis.run
    rows, columns = map(Every, run.old.shape)
    return {"board": analysis.board(k), "old": run.old, "new": run.new, "r": rows, "c": columns}
