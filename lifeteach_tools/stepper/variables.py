"""The plain variables of a run, in an order that never changes, and which of them are stale."""

import ast
from collections import defaultdict
from typing import NamedTuple

from lifeteach_tools.pictures.scene import INK, Scene
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.outline import assigned_beside
from lifeteach_tools.running.source import names_in
from lifeteach_tools.running.trace import Call, Trace

GREY = "#6e7781"  # as pale as small text can be and still be read
LETTER_WIDTH = 7.3


class ShownVariable(NamedTuple):
    name: str
    value: object
    is_stale: bool  # an earlier turn left this value, and this turn will not use it

    def __str__(self) -> str:
        text = f"{self.name} = {brief(self.value, 24)}"
        return f"({text})" if self.is_stale else text

    @property
    def colour(self) -> str:
        return GREY if self.is_stale else INK


class Variables:
    """Every variable of a trace that is not an array, in the order in which they first appear."""

    def __init__(self, trace: Trace) -> None:
        self.moments = trace.moments
        self.names = dict.fromkeys(name for moment in trace.moments for name in moment.values)
        self.stale = _stale_names(trace)

    def at(self, k: int) -> dict[str, ShownVariable]:
        values = self.moments[k].values
        return {
            name: ShownVariable(name, values[name], name in self.stale[k])
            for name in self.names
            if name in values and not is_array(values[name])
        }


def is_array(value: object) -> bool:
    """Say whether a value is drawn as a grid: a list, or a NumPy array with some dimensions."""
    return isinstance(value, list) or getattr(value, "ndim", 0) > 0


def _stale_names(trace: Trace) -> list[set[str]]:
    """For each moment, name the variables that a loop sets afresh, and has not yet set this turn.

    In `for k in ...: square = k * k; total += square`, no turn uses the `square` of the turn
    before, so it is stale from the loop's head until its line has run. `total` is never stale.
    """
    afresh: dict[Loop, set[str]] = {}
    for head in trace.heads:
        if head.loop not in afresh:
            afresh[head.loop] = names_in(head.loop.node.body, ast.Store) - head.loop.targets
        afresh[head.loop] -= trace.needed[head.moment]

    stale: dict[Call, set[str]] = defaultdict(set)
    found = []
    for moment in trace.moments:
        names = stale[moment.call]
        if moment.head and not moment.head.leaving:
            names = (names | afresh[moment.head.loop]) - moment.head.loop.targets
        found.append(names)
        if names and moment.statement:
            _, assigned = moment.call.outline.uses(moment.statement)
            names = names - assigned - assigned_beside(moment.statement, moment.values)
        stale[moment.call] = names
    return found


def draw_variables(
    scene: Scene, variables: list[ShownVariable], left: float, right: float, y: float
) -> float:
    """Write variables side by side, on as many lines as they need. Return the y below them."""
    x = left
    for variable in variables:
        width = LETTER_WIDTH * len(str(variable))
        if x > left and x + width > right:
            x = left
            y += 18
        scene.text(x, y, str(variable), 12, variable.colour, mono=True)
        x += width + 22
    return y + 18
