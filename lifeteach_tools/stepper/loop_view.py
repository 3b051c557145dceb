"""The stepper's view of any function: its arrays with their indices, and each loop's clauses."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, count
from typing import Any

from lifeteach_tools.course.phrases import counted
from lifeteach_tools.pictures.arrays import Shelf
from lifeteach_tools.pictures.panel import label
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.prover.clauses import Clause
from lifeteach_tools.prover.refuting.reasons import Breach
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import parameters
from lifeteach_tools.running.trace import Head, Trace
from lifeteach_tools.running.watched import Index, Storage
from lifeteach_tools.stepper.view import Check, View, draw_check, draw_numbers, numbers_of


class LoopView(View):
    def __init__(
        self,
        trace: Trace,
        source: bool,
        function: Callable[..., Any],
        invariant: Mapping[Loop, Sequence[Clause]],
    ) -> None:
        super().__init__(trace, source)
        self.invariant = {loop: clauses for loop, clauses in invariant.items() if clauses}
        self.heads = {
            loop: [head for head in trace.heads if head.loop == loop] for loop in invariant
        }
        self.numbers = {loop: loop.number for loop in invariant}
        first = self.moments[0].values
        self.old = {f"old_{name}": first[name] for name in parameters(function) if name in first}
        self.shelf = Shelf(trace)

        turns = [head.moment for head in trace.heads]
        self.outer = [k for k in turns if len(self.moments[k].inside) == 1]
        if self.outer != turns:
            self.stops["outer turn"] = [*self.outer, self.last]
        if turns:
            self.stops["turn"] = [*turns, self.last]
        if self.invariant:
            self.offer_clauses(self._broken)
        elif any(storage.written for storage in trace.given):
            self.offer_stale_reads("entry")

    def locate(self, at: Any) -> int:
        if at is None:
            return self.outer[0] if self.outer else 0
        if isinstance(at, tuple):
            writes = [s.written[at] for s in reversed(self.trace.given) if at in s.written]
            return writes[0] if writes else self.last
        if not 0 <= at < len(self.outer):
            most = (
                f"from 0 to {len(self.outer) - 1}" if self.outer else "of a loop, and it has none"
            )
            raise ValueError(f"For this run, `at` is a number of turns {most}, not {at}.")
        return self.outer[int(at)]

    def _checks(self, loop: Loop, head: Head | None) -> list[Check]:
        state = None
        if head:
            moment = self.moments[head.moment]
            turns = {f"turn_{self.numbers.get(h.loop)}": h.turn for h in moment.inside}
            state = {"turn": head.turn, **turns, **self.old, **moment.values}
        return [Check(clause, state) for clause in self.invariant[loop]]

    def _broken(self) -> Iterable[int]:
        heads = [(head, loop) for loop in self.invariant for head in self.heads[loop]]
        for head, loop in sorted(heads, key=lambda pair: pair[0].moment):
            if any(check.is_broken for check in self._checks(loop, head)):
                yield head.moment

    def _latest(self, loop: Loop, k: int) -> Head | None:
        passed = bisect_right(self.heads[loop], k, key=lambda head: head.moment)
        return self.heads[loop][passed - 1] if passed else None

    def draw(self, k: int) -> Scene:
        heads = {loop: self._latest(loop, k) for loop in self.invariant}
        checks = {loop: self._checks(loop, head) for loop, head in heads.items()}
        scene = Scene(self._describe(k) + self.verdict([*chain(*checks.values())]))
        scene.clickable = False
        # An entry is crossed out only at the head itself, since it may change afterwards.
        due = [c for loop in heads if heads[loop] is self.moments[k].head for c in checks[loop]]
        blamed = [entry for check in due if check.breach for entry in check.breach.entries]
        y = self.shelf.draw(scene, k, blamed, partial(self._touched, k))
        y = draw_numbers(scene, numbers_of(self.moments[k]), 14, y + 8)

        numbers = count(1)
        for loop, head in heads.items():
            title = "The invariant" if len(heads) == 1 else f"The invariant of loop {loop.number}"
            scene.text(14, y + 12, f"{title}, {self._when(head)}", bold=True)
            y += 34
            for check in checks[loop]:
                y = draw_check(scene, 14, y, next(numbers), check, _reason)
        self.finish(scene, k, wrong="breaks a clause", focus="written by this line")
        return scene

    def _touched(self, k: int, storage: Storage) -> dict[str, list[Index]]:
        """Mark what the line that is about to run does to an array."""
        moment = self.moments[k]
        reads = [index for array, index in moment.reads if array is storage]
        stale = [] if self.invariant else self.stale_at(k)
        return {
            "read": reads if self.source else [],
            "focus": [index for array, index in moment.writes if array is storage and self.source],
            "cause": [index for index in reads if index in stale and storage in self.trace.given],
        }

    def _when(self, head: Head | None) -> str:
        if not head:
            return "not yet reached"
        turns = f"after {counted(head.turn, 'turn')}" if head.turn else "before any turn"
        name = head.counter.name if head.counter else None
        counter = f" ({name} = {self.moments[head.moment].values[name]})" if name else ""
        return f"at the loop's {'exit' if head.leaving else 'head'} {turns}{counter}"

    def _describe(self, k: int) -> str:
        moment, value = self.moments[k], self.trace.outcome.value
        if k == self.last:
            returned = "" if value is None else f" It returned {label(value, 120)}."
            words = self.stopped(k) or f"Finished.{returned}"
        elif moment.head:
            words = f"Now {self._when(moment.head)}.{self.stopped(k)}"
        elif moment.inside:
            words = f"In turn {moment.inside[-1].turn + 1} of the loop.{self.stopped(k)}"
        else:
            words = f"Outside any loop.{self.stopped(k)}"
        words += f" {', '.join(numbers_of(moment))}." if numbers_of(moment) else ""
        words += self.accesses(k, partial(self.shelf.name, k))
        if not self.invariant and self.stale_at(k):
            words += " It reads an entry that has already been overwritten and changed."
        return words


def _reason(found: Breach) -> str:
    at = ", ".join(f"{name} = {label(value)}" for name, value in found.at.items())
    return f"{f'At {at}' if at else 'Here'}, {found.words or 'it is false'}."
