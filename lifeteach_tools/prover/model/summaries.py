"""A long `for` loop that has no invariant, as a beginner writes one inside a clause.

Such a loop is `all`, `any` or `sum` by another name: it leaves as soon as it finds something, or
lowers or raises a flag, or adds to a total. Any other needs an invariant.
"""

import ast
from functools import partial
from typing import Any

from lifeteach_tools.prover.model import streams
from lifeteach_tools.prover.model.interpreter import Interpreter
from lifeteach_tools.prover.model.machine import Outcome, Piece
from lifeteach_tools.prover.model.terms import (
    Cond,
    always,
    both,
    either,
    implies,
    known,
    same,
    substitute,
)
from lifeteach_tools.prover.model.values import Num, Seq, Span, Unknown, boolean
from lifeteach_tools.prover.proof import Unsupported
from lifeteach_tools.running.source import assigned_in

ADVICE = (
    "a long loop with no invariant of its own may only search, count or add up. "
    "Say this with `all`, `any`, `sum` or `max`"
)


def summarise(m: Interpreter, node: ast.For, items: Seq) -> None:
    def turns() -> None:
        for span in items.spans:
            _Summary(m, node, span).apply()

    m.finish_loop(node, turns)


class _Summary:
    """One turn, at any position, with an unknown in place of each number that is handed on."""

    def __init__(self, m: Interpreter, node: ast.For, span: Span) -> None:
        self.m, self.node = m, node
        keys = [(m.frame, name) for name in sorted(assigned_in([node.target, *node.body]))]
        lost = {key: Unknown(f"`{key[1]}` comes from a loop that has no invariant") for key in keys}
        self.first = {
            key: value
            for key in keys
            if isinstance(value := m.store[key], Num)
            and list(value.kinds) in ([int], [bool])
            and key[1] not in assigned_in([node.target])
        }
        self.piece = m.any_of(span.low, span.high)
        with m.within(self.piece):  # so that each turn may be handed something different
            self.handed = {
                key: boolean(m.flag("flag")) if bool in value.kinds else Num(m.fresh("total"))
                for key, value in self.first.items()
            }
        m.store |= lost
        start, since = Outcome(m.path, m.store), len(m.exits)
        inside = Outcome((*m.path, self.piece.guard), m.store | self.handed)
        with m.collecting() as (self.raises, _), m.setting(bounds=m.bounds + self.piece.bounds):
            self.ends = m.follow(inside, partial(m.take_turn, node, span.at(self.piece.value)))
        self.exits, m.exits[since:] = m.exits[since:], []
        m.path, m.store = start.path, dict(start.store)
        others = [key for key in start.store if key not in lost]
        for end in self.ends + self.exits:
            if any(end.store[key] is not start.store[key] for key in others):
                raise Unsupported("this loop changes a list, so it needs an invariant")

    def condition(self, outcome: Outcome) -> Cond:
        return both(*outcome.path[len(self.m.path) :])

    def depends(self, term: Any, *more: Any) -> bool:
        """Say whether a term depends on what earlier turns did."""
        blanks = [(v.test, False) if v.test is not None else (v.n, 0) for v in self.handed.values()]
        return not same(term, substitute(term, *blanks, *((p, 0) for p in more)))

    def apply(self) -> None:
        m, (bounds, _, p) = self.m, self.piece
        leaving = either(*map(self.condition, self.exits))
        handed_on = [(end.store[key], self.first[key]) for end in self.ends for key in self.first]
        if self.depends(leaving) or any(
            not isinstance(after, Num) or list(after.kinds) != list(first.kinds)
            for after, first in handed_on
        ):
            raise Unsupported(ADVICE)
        for piece in self.raises:
            if self.depends(piece.guard):
                with m.within(piece):
                    m.limit(False, ADVICE)
        raises = [piece for piece in self.raises if not self.depends(piece.guard)]
        stays = streams.all_true(m, [*raises, Piece(bounds, leaving, False)])
        m.branch(stays, self.run_to_end, partial(self.leave_early, p))

    def leave_early(self, p: Any) -> None:
        """Leave as the loop does, which must be the same way wherever that happens."""
        first = self.exits[0]
        for each in self.exits:
            if each.how is not first.how or not self.fixed([e.value for e in (first, each)], p):
                raise Unsupported(ADVICE)
        for key, handed in self.handed.items():
            values = [each.store[key] for each in self.exits]
            if self.fixed(values, p):
                self.m.store[key] = values[0]
            elif all(each.store[key] is handed for each in self.exits + self.ends):
                self.m.store[key] = self.first[key]
        self.m.leave(first.how, first.value)

    def fixed(self, values: list[Any], p: Any) -> bool:
        """Say whether values are one and the same, whatever the turn."""
        if not all(isinstance(value, Num) and len(value.kinds) == 1 for value in values):
            return all(value is None for value in values)
        first = values[0]
        alike = all(same(v.n, first.n) and v.kinds == first.kinds for v in values)
        return alike and not self.depends(first.n, p)

    def run_to_end(self) -> None:
        for key, first in self.first.items():
            after = self.ends[0].store[key] if self.ends else self.handed[key]
            method = self.flag if bool in first.kinds else self.total
            self.m.store[key] = method(first, self.handed[key], after) or self.m.store[key]

    def total(self, first: Num, before: Num, after: Num) -> Num | None:
        bounds, inside, _ = self.piece
        step = known(substitute(after.n, (before.n, 0)))
        if self.depends(step) or not always(after.n == before.n + step):
            return None
        return Num(known(first.n + self.m.logic.total(bounds, inside, step)))

    def flag(self, first: Num, before: Num, after: Num) -> Num | None:
        bounds, inside, _ = self.piece
        raised, kept = (known(substitute(after.truth, (before.truth, v))) for v in (False, True))
        if self.depends(raised) or self.depends(kept):
            return None
        if raised is False:
            return boolean(both(first.truth, self.m.logic.for_all(bounds, implies(inside, kept))))
        if kept is True:
            return boolean(either(first.truth, self.m.logic.exists(bounds, both(inside, raised))))
        return None
