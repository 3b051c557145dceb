"""What `lt.check` returns."""

from dataclasses import dataclass, field
from html import escape

from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.results import Rich


@dataclass(repr=False)
class Verdict(Rich):
    """The result of a check. It is true if the answer passed."""

    exercise: str
    status: str  # "passed", "failed" or "not attempted"
    message: str
    mistake: str | None = None
    panels: list[Panel] = field(default_factory=list)
    example: str = ""  # a line of Python that repeats the failure
    printed: str = ""  # what the function printed when it failed
    stopped: bool = False  # it hung, tried to exit, or had to be stopped for some other reason
    called: str = ""  # the function's name in the lesson, if that is not the exercise's
    raised: str = ""  # the class of the exception that it raised, such as "NameError"
    hidden: bool = False  # it fails only on cases that a handout leaves out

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

    def __str__(self) -> str:
        parts = [f"{self.heading}\n{self.message}", *map(str, self.panels)]
        if self.printed:
            parts.append(f"It printed:\n{self.printed}")
        if self.example:
            parts.append(f"To see it yourself:\n{self.example}")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        # These are saved with the notebook, where `lt.progress` reads them.
        data = f'data-exercise="{escape(self.exercise)}" data-status="{self.status}"'
        return f"<div {data}>{super()._repr_html_()}</div>"
