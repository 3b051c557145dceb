"""The checker's answer, and how a failed call is put into words."""

import ast
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.trial import Trial
from lifeteach_tools.pictures.panel import Panel, corner_around
from lifeteach_tools.pictures.results import Rich
from lifeteach_tools.running.source import definition
from lifeteach_tools.running.values import difference


@dataclass(repr=False)
class Verdict(Rich):
    exercise: str
    status: str  # "passed", "failed" or "not attempted"
    message: str
    mistake: str | None = None
    panels: list[Panel] = field(default_factory=list)
    example: str = ""  # a line of Python that repeats the failure
    printed: str = ""  # what the function printed when it failed
    stopped: bool = False  # it hung, tried to exit, or had to be stopped for some other reason
    called: str = ""  # the function's name in the lesson, if that is not the exercise's

    def require(self) -> None:
        """Raise AssertionError unless the answer passed."""
        if not self:
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        return self.status == "passed"

    @property
    def heading(self) -> str:
        heading = f"{self.called or self.exercise}: {self.status}"
        return f"{heading} ({self.mistake})" if self.mistake else heading

    def _repr_html_(self) -> str:
        """The attributes are saved with a notebook, for `lt.progress` and `lifeteach build`."""
        data = f'data-exercise="{escape(self.exercise)}" data-status="{self.status}"'
        return f"<div {data}>{super()._repr_html_()}</div>"

    def __str__(self) -> str:
        parts = [f"{self.heading}\n{self.message}", *map(str, self.panels)]
        parts += [f"It printed:\n{self.printed}"] if self.printed else []
        parts += [f"To see it yourself:\n{self.example}"] if self.example else []
        return "\n\n".join(parts)


def name_of(evidence: Evidence) -> str:
    name = getattr(evidence.function, "__name__", "")
    return name if name.isidentifier() else evidence.exercise.called


def offer_stepper(evidence: Evidence, trial: Trial, at: Any = None) -> str:
    """Give the line that opens the stepper at the first wrong value, if it can show the call."""
    tree = definition(evidence.function)
    if not tree or not any(isinstance(node, ast.For | ast.While) for node in ast.walk(tree)):
        return ""
    try:
        arrays = [np.asarray(argument) for argument in trial.args]
    except ValueError:  # a ragged list
        return ""
    fits = arrays and all(a.dtype.kind in "bi" and max(a.shape, default=0) <= 24 for a in arrays)
    if not fits or trial.gave(trial.expected):
        return ""
    if at is None and trial.writes and not trial.error:
        at = (found := difference(trial.got, trial.expected)) and found.path
    given = ", ".join(map(evidence.exercise.domain.literal, trial.args))
    where = at if isinstance(at, tuple) and at else '"wrong"'
    line = f"lt.stepper({name_of(evidence)}, {given}, at={where})"
    return f"\nTo watch it go wrong, run `{line}`."


def example(evidence: Evidence, trial: Trial) -> str:
    """Write one line that makes the call again and shows its result."""
    exercise, name = evidence.exercise, name_of(evidence)
    values = {key: exercise.domain.literal(value) for key, value in trial.named.items()}
    result = exercise.writes if trial.changed is None else exercise.parameters[trial.changed]
    if result is None:
        return f"{name}({', '.join(values.values())})"
    value, values[result] = values[result], "example"
    return f"example = {value}; {name}({', '.join(values.values())}); example"


def cropped(found: list[Panel]) -> list[Panel]:
    """Of large panels, keep the part around the first marked cell."""
    most = 64 if all(len(panel.cells) < 4 for panel in found) else 40
    marked = [cell for panel in found[::-1] for cells in panel.marks.values() for cell in cells]
    result = []
    for panel in found:
        top, left = corner_around(marked[0] if marked else (0, 0), panel.cells.shape, most)
        marks = {
            name: [(i - top, j - left) for i, j in cells if 0 <= i - top < most > j - left >= 0]
            for name, cells in panel.marks.items()
        }
        cells = panel.cells[top : top + most, left : left + most]
        result.append(replace(panel, cells=cells, marks=marks, origin=(top, left)))
    return result


def account(evidence: Evidence, trial: Trial) -> str:
    """Say what went wrong in a call that ran to its end."""
    domain, writes = evidence.exercise.domain, trial.writes
    if trial.changed is not None:
        return f"{domain.given(trial)}, your function changed {trial.parameters[trial.changed]}."
    if trial.fault and (text := trial.fault.text):
        if not trial.args:
            return text
        return f"{domain.given(trial)}: {continued(text)}"
    if evidence.wrote_nothing():
        return f"Your function never changes {writes}, which is where its result must go."
    text = domain.wrong_result(trial)
    return f"{domain.given(trial)}, {text}" if trial.args else text[0].upper() + text[1:]


def continued(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
