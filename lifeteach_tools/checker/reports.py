"""Putting a failed call into words, with a line that repeats it and a picture that fits."""

import ast
import traceback
from dataclasses import replace

import numpy as np

from lifeteach_tools.checker.evidence import Evidence, UsedReference, text_of
from lifeteach_tools.checker.trial import Trial
from lifeteach_tools.pictures.panel import Cell, Panel, corner_around
from lifeteach_tools.running.compare import difference
from lifeteach_tools.running.limits import AskedForInput, OutOfTime
from lifeteach_tools.running.source import Place, definition, raised_at, students_line

WIDEST_FOR_STEPPER = 24


def account(evidence: Evidence, trial: Trial) -> str:
    """Say what went wrong in a call that ran to its end."""
    domain = evidence.exercise.domain
    if trial.changed is not None:
        return f"{domain.given(trial)}, your function changed `{trial.parameters[trial.changed]}`."
    if trial.fault and (text := trial.fault.text):
        return f"{domain.given(trial)}: {continued(text)}" if trial.args else text
    if evidence.wrote_nothing():
        return f"Your function never changes `{trial.writes}`, which is where its result must go."
    text = domain.wrong_result(trial)
    return f"{domain.given(trial)}, {text}" if trial.args else text[0].upper() + text[1:]


def continued(sentence: str) -> str:
    """Drop a sentence's capital letter, so that it can follow other words."""
    return sentence[0].lower() + sentence[1:]


def describe_error(error: BaseException) -> str:
    """Say what stopped the function, and on which of the student's own lines."""
    lines = [what_happened(error)]
    innermost = raised_at(error)
    outermost = students_line(traceback.walk_tb(error.__traceback__))
    if innermost and not isinstance(error, OutOfTime):  # where time ran out is a matter of chance
        lines.append(_quoted("At", innermost))
        if outermost and outermost != innermost:
            lines.append(_quoted("Called from", outermost))
    return "\n".join(lines)


def what_happened(error: BaseException) -> str:
    match error:
        case OutOfTime():
            return "It was stopped while it was still running."
        case UsedReference():
            return f"It calls lifeteach's `{error}`."
        case AskedForInput():
            return "It waits for the keyboard, but should use only its parameters."
        case SystemExit():
            return "It tries to exit Python, but should `return`."
        case RecursionError():
            return "It keeps calling itself, until Python raises RecursionError."
    return f"It raised {type(error).__name__}: {text_of(error)[:300]}".rstrip(": .") + "."


def _quoted(lead: str, place: Place) -> str:
    where = f"{lead} line {place.number}, in {place.function}"
    return f"{where}:\n    {place.text}" if place.text else f"{where}."


def name_of(evidence: Evidence) -> str:
    """Return the name by which the student can call their answer."""
    name = getattr(evidence.function, "__name__", "")
    return name if name.isidentifier() else evidence.exercise.called


def example(evidence: Evidence, trial: Trial) -> str:
    """Write one line that makes the call again and shows its result."""
    exercise = evidence.exercise
    arguments = {name: exercise.domain.literal(value) for name, value in trial.named.items()}
    written = exercise.writes if trial.changed is None else exercise.parameters[trial.changed]
    if written is None:
        return f"{name_of(evidence)}({', '.join(arguments.values())})"
    before = arguments[written]
    arguments[written] = "example"
    return f"example = {before}; {name_of(evidence)}({', '.join(arguments.values())}); example"


def offer_stepper(evidence: Evidence, trial: Trial, at: Cell | str | None = None) -> str:
    """Give the line that opens the stepper at the first wrong value, if it can show the call."""
    tree = definition(evidence.function)
    has_loop = tree and any(isinstance(node, ast.For | ast.While) for node in ast.walk(tree))
    can_be_shown = trial.args and all(map(_fits_the_stepper, trial.args))
    is_mistyped = isinstance(trial.error, NameError | AttributeError)  # it would show no more
    if not has_loop or not can_be_shown or is_mistyped or trial.gave(trial.expected):
        return ""
    where: object = at
    if at is None and trial.writes and not trial.error:
        wrong = difference(trial.got, trial.expected)
        where = wrong and wrong.path
    if not where or where == "wrong":
        where = '"wrong"'
    given = ", ".join(map(evidence.exercise.domain.literal, trial.args))
    return f"\nTo watch it go wrong, run `lt.stepper({name_of(evidence)}, {given}, at={where})`."


def _fits_the_stepper(argument: object) -> bool:
    try:
        array = np.asarray(argument)
    except ValueError:  # a ragged list
        return False
    return array.dtype.kind in "bi" and max(array.shape, default=0) <= WIDEST_FOR_STEPPER


def cropped(panels: list[Panel]) -> list[Panel]:
    """Of large panels, keep the part around the first cell that is marked in the last of them."""
    span = 64 if all(len(panel.cells) < 4 for panel in panels) else 40  # a word has 64 bits
    marked = (cell for panel in panels[::-1] for cells in panel.marks.values() for cell in cells)
    centre = next(marked, (0, 0))
    return [_part_of(panel, centre, span) for panel in panels]


def _part_of(panel: Panel, centre: Cell, span: int) -> Panel:
    """Cut out a square, `span` cells across, and move the marks with it."""
    top, left = corner_around(centre, panel.cells.shape, span)
    rows = range(top, top + span)
    columns = range(left, left + span)
    marks = {
        name: [(i - top, j - left) for i, j in cells if i in rows and j in columns]
        for name, cells in panel.marks.items()
    }
    cells = panel.cells[top : rows.stop, left : columns.stop]
    return replace(panel, cells=cells, marks=marks, origin=(top, left))
