"""The stepper: scrub through a real run of a function, with its invariant checked as it goes."""

import inspect
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ipywidgets
import numpy as np

from lifeteach import guards
from lifeteach.public import bare
from lifeteach_tools.course.figures.life_view import LifeView
from lifeteach_tools.course.invariant.refutations import NAMES
from lifeteach_tools.course.invariant.walk import Walk
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import ARROWS, Explorer
from lifeteach_tools.prover.clauses import as_clauses, needs, require_names
from lifeteach_tools.prover.loops import assign
from lifeteach_tools.running.limits import Stopped, limited
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.running.trace import Trace
from lifeteach_tools.stepper.loop_view import LoopView
from lifeteach_tools.stepper.view import Search, View

MAX_SIDE = 24
SECONDS = 5
NOTHING: Any = object()


class Stepper(Explorer):
    keys = (*ARROWS, "Home", "End")

    def __init__(self, view: View, start: int) -> None:
        self.view, self.notice, self.tallest = view, "", 0.0
        self.stops = {**view.stops, "line": range(view.last + 1)}
        # Up and down take the longest strides, and left and right the shortest that are not lines.
        strides = list(view.stops) or ["line"]
        self.long, self.short = strides[0], strides[-1]
        self.help = f"Click the picture, then ← → move by {self.short}"
        self.help += f", ↑ ↓ by {self.long}" if self.long != self.short else ""
        self.help += ", Shift ← → by line, and Home, End."

        self.slider = ipywidgets.IntSlider(
            start, max=view.last, description="Moment", readout=False
        )
        self.slider.layout.width = "560px"
        units = list(self.stops) if view.source else strides
        buttons = [self._mover(unit, -1) for unit in units]
        buttons += [self._mover(unit, 1) for unit in reversed(units)]
        buttons += [self.button(text, partial(self.jump, s)) for text, s in view.searches.items()]
        self.lay_out(buttons, [self.control(self.slider)])

    def _mover(self, unit: str, way: int) -> ipywidgets.Button:
        label, tip = (f"{unit} ›", f"Next {unit}") if way > 0 else (f"‹ {unit}", f"Previous {unit}")
        return self.button(label, lambda: self.move(unit, way), tip)

    def move(self, unit: str, way: int) -> None:
        stops, now = self.stops[unit], self.slider.value
        k = bisect_right(stops, now) if way > 0 else bisect_left(stops, now) - 1
        self.slider.value = stops[min(k, len(stops) - 1)] if k >= 0 else 0

    def key(self, key: str, shift: bool) -> None:
        if key in ("ArrowLeft", "ArrowRight"):
            self.move("line" if shift else self.short, 1 if key == "ArrowRight" else -1)
        elif key in ("ArrowUp", "ArrowDown"):
            self.move(self.long, 1 if key == "ArrowDown" else -1)
        elif key in ("Home", "End"):
            self.slider.value = 0 if key == "Home" else self.slider.max

    def moved(self) -> None:
        self.slider.value = self.view.locate(self.cursor)

    def jump(self, search: Search) -> None:
        if (found := next(iter(search.moments()), None)) is not None:
            self.slider.value = found
        elif self.view.trace.outcome.error:
            self.slider.value = self.slider.max
            self.notice = "Nothing is found as far as the run got, but it did not finish. "
        else:
            self.notice = f"{search.nothing} in this run. "

    def draw(self) -> Scene:
        scene = self.view.draw(self.slider.value)
        scene.description, self.notice = self.notice + scene.description, ""
        scene.height = self.tallest = max(self.tallest, scene.height)  # or the page would jump
        return scene


def stepper(
    function: Callable[..., Any],
    board: Any = NOTHING,
    *more: Any,
    invariant: Any = None,
    source: bool = True,
    at: Any = None,
) -> Stepper:
    """Run `function` on copies of its arguments, and return the run to scrub through.

        lt.stepper(shift_left, [3, 1, 4], invariant=[done, untouched], at=1)
        lt.stepper(step_in_place, board, at=(2, 3))

    `invariant` is as for `prove`, and is checked at every loop head. For a step of Life, on a board
    of up to 24 x 24, one is fitted to the code if none is given. source=False hides the code.
    `at` is where to open: after a number of turns, at a cell or an entry, or at what is "wrong".
    """
    function = bare(function)
    if not inspect.isfunction(function):
        raise TypeError(
            "The stepper needs a function, named without brackets, and then its arguments."
        )
    if inspect.isgeneratorfunction(function):
        raise TypeError(f"{function.__name__} uses `yield`, so calling it runs none of its lines.")
    args, options = _split(function, [] if board is NOTHING else [board, *more])
    options += [invariant, source, at][len(options) :]
    invariant, source, at = options
    at = tuple(at) if isinstance(at, list) else at
    if not (at is None or isinstance(at, int | np.integer | tuple) or at == "wrong"):
        raise TypeError(
            f'`at` is a number of turns, a cell such as (1, 2), or "wrong", not {at!r}.'
        )
    view = _life_view(function, args, invariant, source, at)
    view = view or _any_view(function, args, invariant, source)
    return Stepper(view, _opening(view, at))


def _opening(view: View, at: Any) -> int:
    """Find the moment to open at, and try drawing it: the clauses are the user's code too."""

    def find() -> int:
        view.draw(start := view.first_fault() if isinstance(at, str) else view.locate(at))
        return start

    with limited(SECONDS, SECONDS) as limits:
        outcome = limits.call(find)
    if isinstance(outcome.error, Stopped):
        raise ValueError("A clause was stopped, because it did not finish.")
    if outcome.error:
        raise outcome.error
    return int(outcome.value)


def _split(function: Callable[..., Any], given: list[Any]) -> tuple[list[Any], list[Any]]:
    """Tell the function's arguments from an `invariant`, `source` and `at` that follow them."""
    code = function.__code__
    if given[1:] and _is_board(given[0]) and _is_invariant(given[1]):  # a second board is optional
        return given[:1], given[1:4]
    if not code.co_flags & inspect.CO_VARARGS and given[code.co_argcount :]:
        if _is_invariant(given[code.co_argcount]):
            return given[: code.co_argcount], given[code.co_argcount :][:3]
    return given, []


def _is_invariant(value: Any) -> bool:
    if isinstance(value, list | tuple | set):
        return all(map(_is_invariant, value))
    return value is None or inspect.isfunction(value) or isinstance(value, Iterator)


def _is_board(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 2 and value.dtype == bool
    rows = isinstance(value, list) and value and all(isinstance(row, list) and row for row in value)
    return bool(rows) and all(isinstance(cell, bool | np.bool_) for row in value for cell in row)


def _life_view(
    function: Callable[..., Any], args: list[Any], invariant: Any, source: bool, at: Any
) -> View | None:
    """Return Life's view, unless the function was not meant as a step of Life."""
    wanted = function.__code__.co_argcount - len(function.__defaults__ or ())
    named = "step" in function.__name__
    takes_a_board = function.__code__.co_varnames[:1] in (("board",), ("old",))
    if named and takes_a_board and wanted < 3 and args:
        guards.require_board(args[0])  # a board of the wrong kind is a slip, and not another task
    if not (0 < len(args) <= 2 and 0 < wanted <= 2 and all(map(_is_board, args))):
        return None
    if isinstance(at, int | np.integer) or _is_for_any_loop(invariant):
        return None
    clauses = None if invariant is None else as_clauses(invariant)
    height, width = guards.require_board(args[0])
    if max(height, width) > MAX_SIDE:
        raise ValueError(
            f"The stepper takes up to {MAX_SIDE} x {MAX_SIDE}, not {height} x {width}."
        )
    if any(np.shape(other) != (height, width) for other in args):
        return None
    with limited(SECONDS, 3 * SECONDS) as limits:
        walk = Walk(limits, function, *map(np.array, args))
    if not (named or clauses or isinstance(at, tuple) or walk.resembles_life):
        return None
    require_names(
        clauses or (), [*NAMES, *(n for loop in loops_of(function) for n in loop.variables)]
    )
    return LifeView(walk, source, clauses)


def _is_for_any_loop(invariant: Any) -> bool:
    """Life's clauses are one list, and speak of `old` where others speak of `old_board`."""
    if not isinstance(invariant, list | tuple):
        return False
    nested = any(isinstance(entry, list | tuple) for entry in invariant)
    return nested or any(n.startswith("old_") for c in as_clauses(invariant) for n in needs(c))


def _any_view(function: Callable[..., Any], args: list[Any], invariant: Any, source: bool) -> View:
    try:
        inspect.signature(function).bind(*args)
    except TypeError as error:
        raise TypeError(f"Give {function.__name__} its arguments after it: {error}.") from None
    clauses = dict.fromkeys(loops_of(function), ()) | assign(function, invariant or [])
    with limited(SECONDS, SECONDS) as limits:
        trace = Trace(limits, function, *args)
    return LoopView(trace, source, function, clauses)
