"""Running the real function, with a look at its variables at each loop head.

A run can also put a loop into a given state, which is how a counterexample that no run reaches
is replayed.
"""

from collections.abc import Callable, Collection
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
from lifeteach_tools.running.values import Arguments, copied

MOST_TURNS = 10_000  # of one loop, unless the run is told otherwise
MOST_BITS = 100_000  # a number beyond this is running away, and soon one product will take minutes
RANGE_ITERATOR = type(iter(range(0)))
Key = TypeVar("Key")
Watch = Callable[[Loop, int], bool]  # says whether to record a loop's head after so many turns


class CutOff(Stopped):
    """A loop has taken too many turns to follow. That does not mean that it would never stop."""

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
    values: dict[str, object]


def early_turns(loop: Loop, turn: int) -> bool:
    """Each visit copies the whole state, so record only these, and each loop's last head."""
    return turn < 1000


def no_turns(loop: Loop, turn: int) -> bool:
    return False


@dataclass
class Run(Watcher):
    """One call, on copies of the arguments. Use `go` under `limited`."""

    function: Callable[..., object]
    args: Arguments
    followed: Collection[Loop]
    watch: Watch = early_turns
    jumps: list[Jump] | None = None  # of a replay, which stops at the next head after them
    wraps: bool = False  # whether a negative index counts from the end, as it really does
    hooked: bool = True  # if not, the function itself is called, and none of its variables is seen
    error: BaseException | None = None  # what `go` raised, if its caller keeps it here
    final: dict[str, Any] = field(default_factory=dict)  # what `ensures` sees

    def go(self, most_turns: int = MOST_TURNS) -> None:
        """Call the function, forgetting any earlier call. It is cut off after so many turns."""
        super().__init__(self.followed)
        self.most_turns = most_turns
        self.arrivals = 0  # at any loop's head
        self.visits: list[Visit] = []  # those that were recorded
        self.untested: dict[Turns, Visit] = {}  # a head that is recorded, until its test is made
        self.jumped: set[Turns] = set()  # the loops that have just been put into a state
        self.negative: NegativeIndex | None = None
        given = dict(zip(parameters(self.function), self.args, strict=False))
        self.olds = {f"old_{n}": value for n, value in (defaults(self.function) | given).items()}
        given = {name: copied(value) for name, value in given.items()}
        function = self.called(self.function) if self.hooked else self.function
        try:
            result = function(*given.values())
        finally:
            if self.negative:  # which the function's own `except IndexError` may have caught
                raise self.negative
        # The caller sees the arrays that it passed, whatever their names came to mean.
        arrays = {n: value for n, value in given.items() if isinstance(value, list | np.ndarray)}
        self.final = self.final | arrays | self.olds | {"result": result}

    def index(self, key: Key) -> Key:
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
        if type(turns.items) is RANGE_ITERATOR:  # `islice` would count its way through a long one
            turns.items.__setstate__(jump.turn)  # type: ignore[attr-defined]
        elif turns.items:
            turns.items = islice(turns.items, jump.turn, None)
        assigned = assigned_in([jump.loop.node])
        for name, value in jump.values.items():
            if name not in assigned and isinstance(value, list | bytearray | np.ndarray):
                _overwrite(turns.frame.f_locals[name], value)
        return {name: copied(value) for name, value in jump.values.items()}

    def at_head(self, turns: Turns) -> None:
        assert turns.loop
        self.arrivals += 1
        taken = min(turns.turn, self.arrivals)  # a replay has jumped over the earlier turns
        if taken > self.most_turns or (taken < 100 and _runs_away(turns.frame)):
            raise CutOff(turns.loop)
        if self.watch(turns.loop, turns.turn):
            self.record(turns.loop, turns)

    def after_test(self, turns: Turns, goes_on: bool) -> None:
        if not goes_on and turns.loop and turns not in self.untested and self.watch is early_turns:
            self.record(turns.loop, turns)
        if visit := self.untested.pop(turns, None):
            visit.last = not goes_on
            if self.jumps is not None and turns not in self.jumped:
                raise Arrived
        self.jumped.discard(turns)

    def record(self, loop: Loop, turns: Turns) -> None:
        """Copy the state at a head, unless a loop around this one is on an unwatched turn."""
        running = {each.loop: each.turn for each in self.running if each.loop}
        if not all(outer == loop or self.watch(outer, turn) for outer, turn in running.items()):
            return
        variables = turns.frame.f_locals
        state: dict[str, object] = {f"turn_{each.number}": turn for each, turn in running.items()}
        state["turn"] = turns.turn
        state |= {n: copied(variables[n], levels=3) for n in loop.variables if n in variables}
        if loop.counter:
            state |= turns.counter
        visit = Visit(loop, state | self.olds, False, turns.turn, self.arrivals)
        self.untested[turns] = visit
        self.visits.append(visit)


def _overwrite(target: Any, value: Any) -> None:
    """Give a list new entries in place. A grid keeps its rows, which other variables may name."""
    if type(value) is list and value and type(value[0]) is list and len(target) == len(value):
        for row, entries in zip(target, value, strict=True):
            row[:] = entries
    else:
        target[:] = value


def _runs_away(frame: FrameType) -> bool:
    """Say whether a variable has grown too large to go on with, as by squaring on every turn."""
    return any(type(n) is int and n.bit_length() > MOST_BITS for n in frame.f_locals.values())
