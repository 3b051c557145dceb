"""Asking the clauses of an invariant at one moment of a run, and showing the answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import product, starmap

import numpy as np

from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.scene import FAINT, Scene
from lifeteach_tools.prover.clauses import Clause, breach, holds, needs, wording
from lifeteach_tools.prover.model.specification import Every
from lifeteach_tools.prover.refuting.reasons import Breach


class Answer(Enum):
    """What became of a clause: its sign in the picture, its colour, and its words."""

    HOLDS = "✓ holds", style.GREEN, "holds"
    BROKEN = "✗ broken", style.RED, "is broken"
    UNASKED = "–", FAINT, "is not checked here"


@dataclass
class Check:
    """One clause, and the state to ask it in. There is no state until its loop is reached."""

    number: int
    clause: Clause
    state: Mapping[str, object] | None
    note: str = ""  # anything more that the reader should know, such as why there is no state
    is_ours: bool = False  # so it uses no negative index, and can be asked far more quickly

    @cached_property
    def answer(self) -> Answer:
        if self.state is None:
            return Answer.UNASKED
        ask = _holds_quickly if self.is_ours else holds
        return Answer.HOLDS if ask(self.clause, self.state) else Answer.BROKEN

    @property
    def is_broken(self) -> bool:
        return self.answer is Answer.BROKEN

    @cached_property
    def breach(self) -> Breach | None:
        """Where and why the clause is false, if it is."""
        return breach(self.clause, self.state) if self.state and self.is_broken else None

    def draw(
        self, scene: Scene, x: float, right: float, y: float, reason: Callable[[Breach], str]
    ) -> float:
        """Draw the clause, and add it to the scene's text. Return the y below it."""
        sign, colour, words = self.answer.value
        text = wording(self.clause)
        if more := f"{reason(self.breach) if self.breach else ''} {self.note}".strip():
            text = f"{text.removesuffix('.')}. {more}"
        text = text.replace("`", "")
        scene.detail += f"Clause {self.number} {words}: {text}\n"
        if self.is_broken:
            scene.description += f" Clause {self.number} {words}: {text}"
        scene.text(x, y, sign, 12, colour, bold=True)
        return scene.paragraph(x + 72, y, f"{self.number}. {text}", right - x - 66, size=12) + 2


def _holds_quickly(clause: Clause, state: Mapping[str, object]) -> bool:
    """Ask a clause of plain lists, without the prover's watch for negative indices."""
    choices = [_choices(state.get(name)) for name in needs(clause)]
    try:
        return all(starmap(clause, product(*choices)))
    except (IndexError, TypeError):
        return False


def _choices(value: object) -> Iterable[object]:
    """List the values to try for one parameter: each index for `r` or `c`, and otherwise one."""
    if isinstance(value, Every):
        return range(value.size)
    return [value.tolist() if isinstance(value, np.ndarray) else value]


def good_news(checks: Sequence[Check]) -> str:
    """Say that nothing is broken, if that is so, without vouching for a clause that was skipped."""
    answers = {check.answer for check in checks}
    if Answer.BROKEN in answers or Answer.HOLDS not in answers:
        return ""
    skipped = [str(check.number) for check in checks if check.answer is Answer.UNASKED]
    if skipped:
        which = f"clause{'s' if skipped[1:] else ''} {', '.join(skipped)}"
        return f" Not checked here: {which}. The rest of the invariant holds."
    return " Every clause holds."
