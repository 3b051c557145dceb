"""The stepper's controls: a slider, buttons and keys, which all move between a view's moments."""

from bisect import bisect_left, bisect_right
from functools import partial
from typing import Literal

import ipywidgets

from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.pictures.widget import ARROWS, Explorer
from lifeteach_tools.running.limits import Stopped, limited
from lifeteach_tools.running.watched import Index
from lifeteach_tools.stepper.view import Search, View

SECONDS = 5  # for the run, and again for its clauses
At = int | Index | Literal["wrong"] | None  # a number of turns, or an entry, or the first fault


class Stepper(Explorer):
    """The widget. Its slider holds the present moment, and every button and key just sets that."""

    keys = (*ARROWS, "Home", "End")

    def __init__(self, view: View, at: At) -> None:
        self.view = view
        self.notice = ""  # said once, in the next caption
        self.tallest = 0.0  # of the scenes drawn so far
        self.stops = {**view.stops, "line": range(view.last + 1)}

        # A stride is a unit to move by, such as "row", "cell" or "turn". Up and down take the
        # longest, and left and right the shortest that is not a line.
        strides = list(view.stops) or ["line"]
        self.long = strides[0]
        self.short = strides[-1]
        upwards = f", ↑ ↓ by {self.long}" if self.long != self.short else ""
        self.help = (
            f"Click the picture. Then ← → move by {self.short}{upwards}, Shift ← → by line, "
            "and Home and End go to either end."
        )

        self.slider = ipywidgets.IntSlider(
            _opening(view, at), max=view.last, description="Moment", readout=False
        )
        self.slider.layout.width = "560px"
        units = list(self.stops) if view.shows_source else strides
        buttons = [self._mover(unit, -1) for unit in units]
        buttons += [self._mover(unit, 1) for unit in reversed(units)]
        for text, search in view.searches.items():
            buttons.append(self.button(text, partial(self.jump, search)))
        self.lay_out(buttons, [self.control(self.slider)])

    def _mover(self, unit: str, way: int) -> ipywidgets.Button:
        label, tip = (f"{unit} ›", f"Next {unit}") if way > 0 else (f"‹ {unit}", f"Previous {unit}")
        return self.button(label, partial(self.move, unit, way), tip)

    def move(self, unit: str, way: int) -> None:
        """Go to the next stop of this size if `way` is 1, or the previous one if it is -1."""
        stops = self.stops[unit]
        now = self.slider.value
        k = bisect_right(stops, now) if way > 0 else bisect_left(stops, now) - 1
        self.slider.value = stops[min(k, len(stops) - 1)] if k >= 0 else 0

    def key(self, key: str, shift: bool) -> None:
        down, across = ARROWS.get(key, (0, 0))
        if across:
            self.move("line" if shift else self.short, across)
        elif down:
            self.move(self.long, down)
        else:
            self.slider.value = 0 if key == "Home" else self.slider.max

    def moved(self) -> None:
        self.slider.value = self.view.locate(self.cursor)

    def jump(self, search: Search) -> None:
        found = search.first()
        if found is not None:
            self.slider.value = found
        elif self.view.trace.outcome.error:
            self.slider.value = self.slider.max
            self.notice = "Nothing was found as far as the run got, but it did not finish. "
        else:
            self.notice = f"{search.nothing} in this run. "

    def draw(self) -> Scene:
        scene = self.view.draw(self.slider.value)
        scene.description = self.notice + scene.description
        self.notice = ""
        self.tallest = max(self.tallest, scene.height)
        scene.height = self.tallest  # if it ever shrank, the page would jump
        return scene


def _opening(view: View, at: At) -> int:
    """Find the moment to open at, and try drawing it: a user's clause may run for ever."""

    def find() -> int:
        start = view.first_fault() if isinstance(at, str) else view.locate(at)
        view.draw(start)
        return start

    with limited(SECONDS, SECONDS) as limits:
        outcome = limits.call(find)
    if isinstance(outcome.error, Stopped):
        raise ValueError("A clause was stopped, because it did not finish. Look at its loops.")
    if outcome.error:
        raise outcome.error
    return int(outcome.value)
