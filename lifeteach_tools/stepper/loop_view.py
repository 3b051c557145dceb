"""The stepper's view of any function: its arrays with their indices, and each loop's clauses."""

import inspect
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from types import FunctionType

from lifeteach_tools.pictures.arrays import Marks, Shelf
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.prover.loops import assign
from lifeteach_tools.prover.refuting.reasons import Breach
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import parameters
from lifeteach_tools.running.trace import Head, Trace
from lifeteach_tools.running.watched import Index, Storage
from lifeteach_tools.stepper.checks import Check
from lifeteach_tools.stepper.variables import draw_variables
from lifeteach_tools.stepper.view import RIGHT, View
from lifeteach_tools.stepper.widget import SECONDS

LatestChecks = dict[Loop, tuple[Head | None, list[Check]]]  # each loop's last head, and its clauses


class LoopView(View):
    """A run of `function(*args)`. `invariant` is written as for `prove`."""

    def __init__(
        self, function: FunctionType, args: Sequence[object], invariant: object, source: bool
    ) -> None:
        try:
            inspect.signature(function).bind(*args)
        except TypeError as error:
            raise TypeError(f"Give {function.__name__} its arguments after it: {error}.") from None
        given = assign(function, invariant or [])
        with limited(SECONDS, SECONDS) as limits:
            trace = Trace(limits, function, *args)
        super().__init__(trace, source)

        self.invariant = {loop: clauses for loop, clauses in given.items() if clauses}
        self.heads = {
            loop: [head for head in trace.heads if head.loop == loop] for loop in self.invariant
        }
        start = self.moments[0].values
        self.old = {f"old_{name}": start[name] for name in parameters(function) if name in start}
        self.shelf = Shelf(trace)

        turns = [head.moment for head in trace.heads]
        self.outer_turns = [k for k in turns if len(self.moments[k].inside) == 1]
        if self.outer_turns != turns:
            self.stops["outer turn"] = [*self.outer_turns, self.last]
        if turns:
            self.stops["turn"] = [*turns, self.last]
        if self.invariant:
            self.offer_broken_clauses(turns, self._checks_due)
        elif any(storage.written for storage in trace.given):
            self.offer_stale_reads("entry")

    def locate(self, at: int | Index | None) -> int:
        if isinstance(at, tuple):
            writes = [array.written[at] for array in self.trace.given if at in array.written]
            return writes[-1] if writes else self.last
        if at is None:
            return self.outer_turns[0] if self.outer_turns else 0
        if not self.outer_turns:
            raise ValueError("`at` counts the turns of a loop, and this run has no loop.")
        if not 0 <= at < len(self.outer_turns):
            most = len(self.outer_turns) - 1
            raise ValueError(f"For this run, `at` is a number of turns from 0 to {most}, not {at}.")
        return self.outer_turns[at]

    def _checks(self, k: int) -> LatestChecks:
        """For each loop, return its latest head by moment k, and its clauses as they were then."""
        found = {}
        first = 1
        for loop, clauses in self.invariant.items():
            passed = bisect_right(self.heads[loop], k, key=lambda head: head.moment)
            head = self.heads[loop][passed - 1] if passed else None
            state = self._state(head) if head else None
            found[loop] = head, [Check(n, clause, state) for n, clause in enumerate(clauses, first)]
            first += len(clauses)
        return found

    def _state(self, head: Head) -> dict[str, object]:
        """Return everything that a clause may ask for at a loop's head."""
        moment = self.moments[head.moment]
        turns = {f"turn_{each.loop.number}": each.turn for each in moment.inside}
        return {**turns, "turn": head.turn, **self.old, **moment.values}

    def _checks_due(self, k: int) -> list[Check]:
        """Return the clauses of the loop whose head is moment k, if there is one."""
        return _due_at(k, self._checks(k))

    def draw(self, k: int) -> Scene:
        scene = Scene(self.caption(k, self._where(k), partial(self.shelf.name, k)))
        if self.stale_reads_at(k) and not self.invariant:
            scene.description += " It reads an entry that was overwritten and changed."
        # An entry is crossed out only at the head itself, since it may change afterwards.
        latest = self._checks(k)
        breaches = [check.breach for check in _due_at(k, latest) if check.breach]
        blamed = [entry for breach in breaches for entry in breach.entries]
        y = self.shelf.draw(scene, k, blamed, partial(self._touched, k))
        y = draw_variables(scene, list(self.variables.at(k).values()), 14, RIGHT, y + 8)

        every_check = []
        for loop, (head, checks) in latest.items():
            which = f" of loop {loop.number}" if len(self.invariant) > 1 else ""
            when = self._when(head) if head else "not yet reached"
            scene.text(14, y + 12, f"The invariant{which}, {when}", bold=True)
            y += 34
            for check in checks:
                y = check.draw(scene, 14, RIGHT, y, _reason)
            every_check += checks
        self.finish(scene, k, every_check, wrong="breaks a clause", focus="written by this line")
        return scene

    def _touched(self, k: int, array: Storage) -> Marks:
        """Mark what the line that is about to run does to an array."""
        moment = self.moments[k]
        marks = {}
        if self.shows_source:
            marks["read"] = [index for each, index in moment.reads if each is array]
            marks["focus"] = [index for each, index in moment.writes if each is array]
        if array in self.trace.given and not self.invariant:
            marks["cause"] = [at for at in self.stale_reads_at(k) if (array, at) in moment.reads]
        return marks

    def _when(self, head: Head) -> str:
        """Write a loop's head as in "at the loop's head after 2 turns (k = 2)"."""
        turns = {0: "before any turn", 1: "after 1 turn"}.get(head.turn, f"after {head.turn} turns")
        words = f"at the loop's {'exit' if head.leaving else 'head'} {turns}"
        if head.counter:
            name = head.counter.name
            words += f" ({name} = {self.moments[head.moment].values[name]})"
        return words

    def _where(self, k: int) -> str:
        moment = self.moments[k]
        outcome = self.trace.outcome
        if moment.head:
            return f"We are {self._when(moment.head)}."
        if moment.inside:
            return f"We are in turn {moment.inside[-1].turn + 1} of the loop."
        if k < self.last:
            return "We are outside any loop."
        if outcome.value is not None:
            return f"The function has finished, and returned {brief(outcome.value, 120)}."
        return "" if outcome.error else "The function has finished."


def _due_at(k: int, latest: LatestChecks) -> list[Check]:
    """Pick out the clauses of the loop whose latest head is moment k itself."""
    return next((checks for head, checks in latest.values() if head and head.moment == k), [])


def _reason(breach: Breach) -> str:
    at = ", ".join(f"{name} = {brief(value, 14)}" for name, value in breach.at.items())
    place = f"At {at}" if at else "Here"
    return f"{place}, {breach.words or 'it is false'}."
