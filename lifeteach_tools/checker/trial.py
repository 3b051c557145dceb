"""One call of an answer, and how it is judged and put into words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lifeteach_tools.pictures.panel import Cell, Panel
from lifeteach_tools.running import shrink
from lifeteach_tools.running.compare import Gap, difference, same
from lifeteach_tools.running.describe import brief, kind_of, literal
from lifeteach_tools.running.limits import Outcome
from lifeteach_tools.running.values import SIZED, Arguments, built_in


@dataclass
class Fault:
    """What a student is shown of one failure. Its cause, if that is known, is a `Mistake`."""

    text: str = ""  # what is particular to this answer; the mistake has its own explanation
    mistake: str | None = None
    panels: list[Panel] = field(default_factory=list)
    example: str | None = None  # instead of the usual line to paste
    trial: "Trial | None" = None  # the call that shows it best, instead of the smallest failure
    marks: dict[str, list[Cell]] = field(default_factory=dict)  # for that call's first picture
    stepper_at: Cell | str | None = None  # offer the stepper, opened at this cell or at "wrong"


@dataclass
class Trial:
    """One call of an answer, on one case."""

    parameters: list[str]
    writes: str | None  # the parameter that holds the result, if it is not returned
    args: Arguments  # as they were before the call
    after: Arguments  # the copies that the function was given
    outcome: Outcome
    got: Any  # the answer's result: the argument that it writes, or else what it returned
    expected: Any  # the reference's result
    changed: int | None  # which argument was changed, though it should only be read
    fault: Fault | None = None  # set if the result is wrong
    hidden: bool = False  # whether it is of a case that a handout leaves out
    remark: str = ""  # on a result that is correct, but not quite as asked
    panels: list[Panel] = field(default_factory=list)  # a judge may draw its own picture

    @property
    def named(self) -> dict[str, Any]:
        """The arguments, as they were before the call, by the names of their parameters."""
        return dict(zip(self.parameters, self.args, strict=True))

    @property
    def error(self) -> BaseException | None:
        return self.outcome.error

    @property
    def failed(self) -> bool:
        return bool(self.error is not None or self.fault or self.changed is not None)

    def gave(self, value: object) -> bool:
        """Say whether the call ran to its end, with this result."""
        return self.error is None and same(self.got, value)


@dataclass(frozen=True)
class Domain:
    """How ordinary values are treated. A course overrides this for values of its own."""

    allows: Gap = Gap.STYLE  # the widest difference that passes, with a remark

    def compare(self, trial: Trial) -> Fault | None:
        """Return a fault unless the result is the expected one, or near enough."""
        found = difference(trial.got, trial.expected)
        if found is None:
            return None
        if found.gap is Gap.VALUE:
            return Fault()  # it is put into words only if it is the one that is shown
        part = f"item {found.place} of your result" if found.path else "your result"
        kinds = f"{part} is {kind_of(found.got)}, and {kind_of(found.expected)} was asked for"
        if found.gap > self.allows:
            return Fault(f"The value, {brief(trial.got)}, is correct, but {kinds}.")
        trial.remark = f"Note that {kinds}."
        return None

    def smaller(self, trial: Trial, cases: Sequence[Arguments]) -> Iterator[Arguments]:
        """Yield smaller cases that are worth trying after a failure."""
        return shrink.smaller(trial.args, cases)

    def literal(self, value: object) -> str:
        """Write a value as Python that the student can paste."""
        return literal(value)

    def panels(self, trial: Trial) -> list[Panel]:
        """Draw a failed call."""
        return []

    def given(self, trial: Trial) -> str:
        """Begin a sentence with the arguments."""
        return "With " + ", ".join(f"{name} = {brief(a)}" for name, a in trial.named.items())

    def wrong_result(self, trial: Trial) -> str:
        """End that sentence with what is wrong."""
        expected = brief(trial.expected)
        got = brief(trial.got)
        subject = f"`{trial.writes}` should end as" if trial.writes else "the result should be"
        text = f"{subject} {expected}, but yours is {got}."
        found = difference(trial.got, trial.expected)
        if found and found.path and len(expected) > 30:
            text += (
                f" Item {found.place} should be {brief(found.expected)}, not {brief(found.got)}."
            )
        elif isinstance(trial.got, Iterator) and isinstance(trial.expected, list):
            text += " `list(...)` collects its items."
        elif expected == got or expected != brief(trial.expected, 200):
            text += _unseen_difference(trial.got, trial.expected)
        return text


def _unseen_difference(got: Any, expected: Any) -> str:
    """Say how two values differ, when they are too long to be written out in full."""
    got = built_in(got)
    expected = built_in(expected)
    if type(got) is type(expected) and type(got) in SIZED and len(got) != len(expected):
        return f" Its length should be {len(expected):,}, not {len(got):,}."
    return " They differ in a part that is not shown." if brief(got) == brief(expected) else ""
