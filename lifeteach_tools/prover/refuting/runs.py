"""Running the real function, with a look at its variables at each loop head.

A run can also put a loop into a given state, which is how a counterexample that no run reaches
is replayed.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from lifeteach_tools.prover.refuting.reasons import NegativeIndex, not_negative
from lifeteach_tools.running.heads import Turns, Watcher
from lifeteach_tools.running.limits import Stopped
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import assigned_in, defaults, parameters
from lifeteach_tools.running.values import copied

MOST_TURNS = 10_000  # of one `while` loop, unless the input is large
T = TypeVar("T")


class Endless(Stopped):
    """A `while` loop has taken far more turns than its input can account for."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop


class Arrived(Stopped):
    """A replay has taken the step that it was asked for."""


@dataclass(eq=False)
class Visit:
    """One arrival at a loop's head."""

    loop: Loop
    state: dict[str, Any]
    last: bool  # whether the loop's test is about to fail
    turn: int
    serial: int  # counts every visit, whether it was recorded or not


@dataclass
class Jump:
    """A state to put a loop in as soon as it is reached."""

    loop: Loop
    turn: int
    values: dict[str, Any]


@dataclass
class Run(Watcher):
    """One call, on copies of the arguments. Use `go` under `limited`."""

    function: Callable[..., Any]
    args: Sequence[Any]
    followed: Collection[Loop]
    jumps: list[Jump] | None = None
    watched: Callable[[Loop, int], bool] = lambda loop, turn: True  # the turns to record
    wraps: bool = False  # whether a negative index counts from the end, as it really does
    hooked: bool = True  # if not, the function itself is called, and none of its variables is seen
    patience: int = 0  # more turns for a `while` loop, as the numbers in the code may call for
    arrivals: int = 0
    visits: list[Visit] = field(default_factory=list)
    final: dict[str, Any] = field(default_factory=dict)  # what `ensures` sees

    def go(self) -> None:
        super().__init__(self.followed)
        self.latest: dict[Turns, Visit] = {}  # a head that is recorded, until its test is made
        self.jumped: set[Turns] = set()
        given = dict(zip(parameters(self.function), self.args, strict=False))
        self.olds = {f"old_{n}": value for n, value in (defaults(self.function) | given).items()}
        given = {name: copied(value) for name, value in given.items()}
        size = sum(abs(int(a)) if np.ndim(a) == 0 else np.size(a) for a in self.args)
        self.most_turns = MOST_TURNS + 10 * size + self.patience
        self.negative: NegativeIndex | None = None
        try:
            function = self.called(self.function) if self.hooked else self.function
            result = function(*given.values())
        finally:
            if self.negative:  # which the function's own `except IndexError` may have caught
                raise self.negative
        # The caller sees the arrays that it passed, whatever their names came to mean.
        arrays = {n: v for n, v in given.items() if isinstance(v, list | np.ndarray)}
        self.final = self.final | arrays | self.olds | {"result": result}

    def index(self, key: T) -> T:
        try:
            return key if self.wraps else not_negative(key)
        except NegativeIndex as error:
            self.negative = error
            raise

    def at_return(self, frame: FrameType) -> None:
        self.final = dict(frame.f_locals)  # the function itself is the last to leave

    def jump(self, turns: Turns) -> dict[str, object]:
        """Take up the next state of a replay."""
        if not self.jumps or self.jumps[0].loop != turns.loop:
            return {}
        jump = self.jumps.pop(0)
        self.jumped.add(turns)
        turns.turn = jump.turn - 1
        turns.items = turns.items and islice(turns.items, jump.turn, None)
        assigned = assigned_in([jump.loop.node])
        for name, value in jump.values.items():
            if name not in assigned and isinstance(value, list | bytearray | np.ndarray):
                turns.frame.f_locals[name][:] = value
        return {name: copied(value) for name, value in jump.values.items()}

    def at_head(self, turns: Turns) -> None:
        assert turns.loop
        self.arrivals += 1
        is_while = turns.items is None
        if is_while and (turns.turn > self.most_turns or _huge(turns.frame.f_locals.values())):
            raise Endless(turns.loop)
        if all(self.watched(t.loop, t.turn) for t in self.running if t.loop):
            self.record(turns.loop, turns)

    def record(self, loop: Loop, turns: Turns) -> None:
        variables = turns.frame.f_locals
        state = {f"turn_{t.loop.number}": t.turn for t in self.running if t.loop}
        state["turn"] = turns.turn
        state |= {n: copied(variables[n], levels=3) for n in loop.variables if n in variables}
        if loop.counter:
            state |= turns.counter
        state |= self.olds
        self.latest[turns] = Visit(loop, state, False, turns.turn, self.arrivals)
        self.visits.append(self.latest[turns])

    def after_test(self, turns: Turns, goes_on: bool) -> None:
        if visit := self.latest.pop(turns, None):
            visit.last = not goes_on
            if self.jumps is not None and turns not in self.jumped:
                raise Arrived
        self.jumped.discard(turns)


def _huge(values: Iterable[object]) -> bool:
    """Notice a number that is running away before one multiplication takes minutes."""
    return any(type(value) is int and value.bit_length() > 100_000 for value in values)
