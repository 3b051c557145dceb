"""Asking an invariant of a step of Life at one moment of a run: ours, or one that is given.

Each function says when the invariant was last due, and returns its clauses as they were then.
"""

from bisect import bisect_right
from collections.abc import Sequence

from lifeteach.invariant import INVARIANT
from lifeteach_tools.course.invariant.analysis import StepAnalysis
from lifeteach_tools.course.invariant.formulas import column_sum, old_cells
from lifeteach_tools.course.invariant.guesses import NumberGuess, Quantity, RowGuess
from lifeteach_tools.prover.clauses import Clause, needs
from lifeteach_tools.prover.model.specification import Every
from lifeteach_tools.stepper.checks import Check

NOT_YET = "not yet in the loops"


def check_fitted(analysis: StepAnalysis, k: int) -> tuple[str, list[Check]]:
    """Ask the clauses that were fitted to the code, at the latest loop head."""
    if not (last := analysis.last_head(k)):
        clauses = next(fit.clauses for fit in analysis.fits if fit.sweep.by_cell)
        return NOT_YET, [Check(n, clause, None) for n, clause in enumerate(clauses, 1)]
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
        for guess, check in zip(reversed(fit.guesses), reversed(checks), strict=False):
            if isinstance(guess, NumberGuess):
                check.state = None
    return f"leaving the loop over row {row}", checks


def check_given(
    analysis: StepAnalysis, k: int, clauses: Sequence[Clause]
) -> tuple[str, list[Check]]:
    """Ask the user's clauses just before the latest cell. Those about no sum are due at the end."""
    moments = analysis.trace.moments
    passed = bisect_right(analysis.spans, k, key=lambda pair: pair[1].start)
    if k == len(moments) - 1 and not analysis.run.error:
        when = "at the end"
        i, j = len(analysis.run.old), 0
        values = {name: moments[k].values[name] for name in moments[k].arrays}
    elif passed:
        (i, j), span = analysis.spans[passed - 1]
        when = f"just before cell {i, j}"
        k = span.start
        values = dict(moments[k].values)
    else:
        return NOT_YET, [Check(n, clause, None) for n, clause in enumerate(clauses, 1)]

    stand_ins = {
        name: quantity
        for name, quantity in _lesson_names(analysis, k).items()
        if name not in moments[k].values and quantity.variable in values
    }
    values |= {name: quantity.value(values) for name, quantity in stand_ins.items()}
    values |= {"i": i, "j": j, **_ghosts(analysis, k)}
    checks = []
    for number, clause in enumerate(clauses, 1):
        names = needs(clause)
        missing = [name for name in names if name not in values]
        notes = [
            f"In your code, `{name}` is called `{stand_ins[name]}`."
            for name in names
            if name in stand_ins
        ]
        if missing and analysis.cells[k]:
            notes = [f"It cannot be checked, because the function has no `{missing[0]}` here."]
        state = None if missing else values
        checks.append(Check(number, clause, state, " ".join(notes), is_ours=clause in INVARIANT))
    return when, checks


def _lesson_names(analysis: StepAnalysis, k: int) -> dict[str, Quantity]:
    """Find the variables that do the jobs of the lesson's `above`, `left` and `middle`."""
    if not (last := analysis.last_head(k)):
        return {}
    fit, state = last
    found = {}
    for guess in fit.guesses:
        match guess:
            case _ if k == state.head.moment and not guess.applies(state):
                pass
            case RowGuess(passed=passed, ahead=ahead, split=0):
                if ahead == old_cells((-1, 0)) and passed in (ahead, old_cells((0, 0))):
                    found["above"] = guess.quantity
            case NumberGuess(formula=formula) if formula == column_sum(-1):
                found["left"] = guess.quantity
            case NumberGuess(formula=formula) if formula == column_sum(0):
                found["middle"] = guess.quantity
    return found


def _ghosts(analysis: StepAnalysis, k: int) -> dict[str, object]:
    """Return what a clause may ask for besides the function's variables: see invariant.py."""
    run = analysis.run
    rows, columns = map(Every, run.old.shape)
    return {"board": analysis.board(k), "old": run.old, "new": run.new, "r": rows, "c": columns}
