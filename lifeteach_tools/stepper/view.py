"""What every view of a run shares: the source, the caption, and where the buttons stop."""

import ast
import linecache
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.running.limits import AskedForInput, OutOfTime
from lifeteach_tools.running.source import is_students
from lifeteach_tools.running.trace import Entry, Moment, Trace
from lifeteach_tools.running.watched import Index
from lifeteach_tools.stepper.checks import Check, good_news
from lifeteach_tools.stepper.variables import GREY, Variables

WIDTH = 780  # always the same, so that the canvas keeps its size while scrubbing
RIGHT = WIDTH - 14  # where text must end
MOST_LINES = 30  # of source
MOST_LETTERS = 100  # in a line of source
MOST_ENTRIES = 9  # that a caption lists
STALE = "A value in grey brackets is left over from an earlier turn."
UNWRITTEN = (
    "This function is not written yet. Finish it, run its cell, and then run this one again."
)


class Search(NamedTuple):
    """What a button looks for: the moments, in order, and what to say if there are none."""

    moments: Callable[[], Iterable[int]]
    nothing: str

    def first(self) -> int | None:
        return next(iter(self.moments()), None)


class View:
    """A way to draw the moments of a trace. A subclass also fills in `stops` and `searches`."""

    def __init__(self, trace: Trace, source: bool) -> None:
        self.trace = trace
        self.moments = trace.moments
        self.last = len(trace.moments) - 1
        self.shows_source = source and trace.outlines[trace.code].tree is not None
        self.variables = Variables(trace)
        self.stale_reads = [read for read in trace.stale if read.of_argument]
        self.stops: dict[str, Sequence[int]] = {}  # where "row" or "turn" stops, longest first
        self.searches: dict[str, Search] = {}  # by the label of its button
        self._lowest = 0.0  # the furthest down that the legend has been

    def draw(self, k: int) -> Scene:
        raise NotImplementedError

    def locate(self, at: int | Index | None) -> int:
        """Return the moment that the stepper's `at` means."""
        raise NotImplementedError

    def first_fault(self) -> int:
        """Return the moment that at="wrong" means."""
        firsts = [search.first() for search in self.searches.values()]
        return min((k for k in firsts if k is not None), default=self.last)

    def offer_broken_clauses(
        self, due: Iterable[int], checks_at: Callable[[int], list[Check]]
    ) -> None:
        """Add the button that finds a broken clause, among the moments at which clauses are due."""
        self.searches["First broken clause"] = Search(
            lambda: (k for k in due if any(check.is_broken for check in checks_at(k))),
            "No broken clause was found",
        )

    def offer_stale_reads(self, thing: str) -> None:
        """Add the button that finds the mixed-generation bug. `thing` is "cell" or "entry"."""
        self.searches[f"First read of a changed {thing}"] = Search(
            lambda: (read.moment for read in self.stale_reads), f"No changed {thing} is ever read"
        )

    def stale_reads_at(self, k: int) -> list[Index]:
        """List the entries that a moment reads after they were overwritten and changed."""
        return [read.cell for read in self.stale_reads if read.moment == k]

    def why_stopped(self, k: int) -> str:
        """Say why the run did not finish, or nothing if it did."""
        error = self.trace.outcome.error
        if not error:
            return ""
        if isinstance(error, NotImplementedError) and (k == self.last or not self.trace.heads):
            return UNWRITTEN
        if k < self.last:
            return "This run does not finish: go to the end to see why."
        if isinstance(error, OutOfTime):
            return "The function had not finished, so it was stopped here."
        if isinstance(error, AskedForInput):
            return "The function was stopped here, because it waited for the keyboard."
        what = f"{type(error).__name__}: {error}".rstrip(".: ")
        return f"The function crashed here with {what}."

    def caption(self, k: int, opening: str, name: Callable[[Iterable[Entry]], list[str]]) -> str:
        """Say in words what the picture shows. `name` writes out the entries that a line uses."""
        sentences = [opening, self.why_stopped(k)]
        moment = self._moment_of_line(k)
        if self.shows_source and moment.line:
            which = "The next line is" if moment is self.moments[k] else "The line was"
            sentences.append(f"{which} `{_source_line(moment, moment.line).strip()}`.")
            for verb, entries in (("reads", moment.reads), ("writes", moment.writes)):
                if names := name(entries):
                    more = " and more" if len(names) > MOST_ENTRIES else ""
                    sentences.append(f"It {verb} {', '.join(names[:MOST_ENTRIES])}{more}.")
        variables = self.variables.at(k).values()
        if current := [str(variable) for variable in variables if not variable.is_stale]:
            sentences.append(f"Now {', '.join(current)}.")
        return " ".join(filter(None, sentences))

    def finish(self, scene: Scene, k: int, checks: Sequence[Check], **wording: str) -> None:
        """Say if the `checks` hold, and add the legend and the source.

        Those two only ever move down, so that they do not jiggle as the slider is dragged.
        """
        if not self.trace.outcome.error:
            scene.description += good_news(checks)
        scene.width = max(scene.width, WIDTH)
        self._lowest = max(self._lowest, scene.height)
        scene.height = self._lowest
        style.legend(scene, **wording)
        y = max(scene.height, self._lowest + 32)
        if any(variable.is_stale for variable in self.variables.at(k).values()):
            scene.text(14, y - 2, STALE, 12, GREY)
        scene.height = y + 14
        if self.shows_source:
            self._draw_source(scene, k)
        if k == self.last:
            words = self.why_stopped(k)[:400]
            scene.paragraph(14, scene.height + 4, words, WIDTH - 60, size=12, fill=style.RED)

    def _moment_of_line(self, k: int) -> Moment:
        """Return moment k, or at the end of a run that failed, the moment that was under way."""
        failed = 0 < k == self.last and self.trace.outcome.error
        return self.moments[k - 1 if failed else k]

    def _draw_source(self, scene: Scene, k: int) -> None:
        moment = self._moment_of_line(k)
        tree = moment.call.outline.tree
        if not (tree and tree.end_lineno):
            return
        sign, colour = ("▶", "#fff3b0") if moment is self.moments[k] else ("✗", "#fbd9c3")
        end = tree.end_lineno
        first = max(tree.lineno, min((moment.line or end) - MOST_LINES // 2, end - MOST_LINES))
        y = scene.height + 6
        for number in range(first, min(end, first + MOST_LINES) + 1):
            if number == moment.line:
                scene.box(12, y - 8.5, 754, 17, stroke=None, fill=colour)
                scene.text(16, y, sign, 10)
            scene.text(32, y, _source_line(moment, number), 12, mono=True)
            y += 17


def _source_line(moment: Moment, number: int) -> str:
    """Return one line of the running function. Our own are shown without their annotations."""
    tree = moment.call.outline.tree
    code = moment.call.frame.f_code
    text = linecache.getline(code.co_filename, number).rstrip()
    if isinstance(tree, ast.FunctionDef):
        text = text[tree.col_offset :].expandtabs(4)
        if number == tree.lineno and not is_students(code):
            names = [ast.arg(parameter.arg) for parameter in tree.args.args]
            plain = ast.arguments([], names, None, [], [], None, tree.args.defaults)
            text = f"def {tree.name}({ast.unparse(plain)}):"
    return text if len(text) <= MOST_LETTERS else text[:MOST_LETTERS] + "…"
