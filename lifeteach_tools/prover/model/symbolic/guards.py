"""Where the real code would raise, and where the model would be wrong.

An operation calls `require` if Python raises unless some condition holds. If instead the model is
exact only under a condition, it calls one of three guards, each of which makes that a goal:

guard            gives a number: exact where the condition holds, and unknown elsewhere
rule_out_unless  for when not even the type of the result is known elsewhere
may_overflow     for when Python is sure to raise elsewhere, or else to agree with the model

A guard's goal is not always to be proved: an invariant is assumed at a loop's head, and a measure
is only a guess. There `exactness` gives what those goals ask, and nothing is believed without it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import Enum, auto
from typing import NoReturn

import numpy as np

from lifeteach_tools.prover.model.goals import Detail, Goal, Kind, Limit, Miswritten, Unsupported
from lifeteach_tools.prover.model.symbolic.logic import Bound
from lifeteach_tools.prover.model.symbolic.state import Branch, DeadEnd, Leaving, State, TryBlock
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    both,
    either,
    ite,
    negate,
    simplify,
)
from lifeteach_tools.prover.model.symbolic.values import (
    UNSET,
    Choice,
    Location,
    Num,
    Raising,
    String,
    Unknown,
    V,
    Value,
    boolean,
)

ONLY_READ = (
    "a string is modelled only for `len`, an index, a slice, a `for` loop, `==` and `!=`, and for "
    '`in` with one character, as in `c in "0123456789"`. For a loop that builds a string, prove '
    'the same loop on a list of numbers, with `[]` for `""` and `[c] + r` for `c + r`'
)


class Hazard(Enum):
    """What the real code does if a requirement fails. Only a `try` can tell these apart."""

    INDEX = auto()  # it raises IndexError
    NEGATIVE_INDEX = auto()  # it counts from the end, which the proof does not allow
    OTHER = auto()  # it raises something else


def _show_exact(
    state: State, limit: Limit, condition: Formula, detail: Detail, only_raises: bool = False
) -> Formula:
    """Add a guard's goal, and return its condition. Every guard comes through here."""
    condition = simplify(condition)
    state.show(Kind.EXACT, condition, limit=limit, detail=detail, only_raises=only_raises)
    return condition


def guard(
    state: State,
    limit: Limit,
    condition: Formula,
    exact: Term,
    *operands: Term,
    detail: Detail = "",
) -> Term:
    """Return `exact` where the condition holds, and elsewhere an unknown function of the operands.

    So `x & y` is 0 or 1 where x and y are, and for 6 and 3 it is any number at all.
    """
    condition = _show_exact(state, limit, condition, detail)
    if condition is True:
        return exact
    return ite(condition, exact, state.logic.uninterpreted(f"{limit.name} {detail}", *operands))


def rule_out_unless(state: State, limit: Limit, condition: Formula, detail: Detail = "") -> None:
    """Make it a goal that a condition holds, since the model may be wrong where it does not."""
    _show_exact(state, limit, condition, detail)


def rule_out(state: State, limit: Limit, detail: Detail = "") -> NoReturn:
    """End a path that the model cannot follow. No real run may get here."""
    _show_exact(state, limit, False, detail)
    raise DeadEnd


def may_overflow(state: State, limit: Limit, fits: Formula, detail: Detail = np.int64) -> None:
    """Guard an operation that either raises OverflowError or is exact, such as `np.True_ == n`.

    A clause that is true has not raised, so it may be assumed without this condition.
    """
    _show_exact(state, limit, fits, detail, only_raises=not state.in_try)


def exactness(goals: Iterable[Goal]) -> Formula:
    """Say that a side calculation, which gave these goals, is exact unless Python raises."""
    return both(*(either(*goal.options) for goal in goals if not goal.only_raises))


def require(state: State, condition: Formula, hazard: Hazard = Hazard.OTHER) -> None:
    """Note that the real code raises unless a condition holds.

    In plain code that is a goal. In a clause or a comprehension it is noted for later, and in a
    `try` an IndexError sends the path to the `except`.
    """
    condition = simplify(condition)
    if condition is True:
        return
    if hazard is Hazard.INDEX and state.handlers and isinstance(state.handlers[-1], TryBlock):
        caught = (*state.path, negate(condition))
        state.exits.append(Branch(caught, dict(state.store), leaving=Leaving.INDEX_ERROR))
        state.path += (condition,)
    elif state.in_try and hazard is not Hazard.NEGATIVE_INDEX:
        rule_out_unless(state, Limit.TRY, condition)
    elif state.collectors:
        state.collectors[-1].add_raising(state, negate(condition))
    else:
        state.show(Kind.SAFE, condition)
        if not state.bounds:
            state.assume(condition)
    if condition is False:
        raise DeadEnd


def fail(state: State) -> NoReturn:
    """Note that the real code raises here."""
    require(state, False)
    raise DeadEnd


def can_raise(state: State, events: Iterable[object]) -> Formula:
    """Say that one of the exceptions among a Collector's events can be reached."""
    groups: dict[tuple[Bound, ...], list[Formula]] = {}
    for event in events:
        if isinstance(event, Raising):
            groups.setdefault(event.bounds, []).append(event.condition)
    never = (
        state.logic.for_all_and_at_ends(bounds, negate(either(*conditions)))
        for bounds, conditions in groups.items()
    )
    return either(*map(negate, never))


def attempt(state: State, action: Callable[[State], Num]) -> tuple[Formula, Num]:
    """Work a number out on the side, where an exception is no fault.

    Return the condition under which it does not raise, and the number.
    """
    side = replace(state, handlers=(), exits=[])
    result = None
    with side.collecting() as collector, side.within(True):
        result = action(side)
    if result is None:
        return False, Num(0)
    return negate(can_raise(state, collector.events)), result


def each(state: State, value: Value, use: Callable[[Value], Value]) -> Value:
    """Use a value. If it is a Choice, such as "a number or None", use each side on its own path.

    If `use` refuses one side, it becomes a goal that no run takes that path.
    """
    if value is UNSET:
        fail(state)
    if isinstance(value, Unknown):
        raise Unsupported(value.why)
    if not isinstance(value, Choice):
        return use(value)

    def use_or_rule_out(option: Value) -> Value:
        path = state.path
        exits = len(state.exits)
        try:
            return each(state, option, use)
        except Miswritten:
            raise
        except Unsupported as error:
            state.path = path
            del state.exits[exits:]
            rule_out(state, Limit.UNREAD, str(error))

    return state.branch(
        value.condition, lambda: use_or_rule_out(value.yes), lambda: use_or_rule_out(value.no)
    )


def each_test(state: State, value: Value, test: Callable[[Value], Formula]) -> Formula:
    """Like `each`, for a test."""
    return as_number(each(state, value, lambda option: boolean(test(option)))).truth


def usable(state: State, value: Value) -> Value:
    """Return a value, on the paths where there is one."""
    return each(state, value, lambda option: option)


def as_number(value: Value) -> Num:
    """Refuse anything but a number, even a Choice that has one in it."""
    if value is None:
        raise Unsupported(
            "this may be None where a number is needed. If a variable starts as None, add a clause "
            "that says when it is, such as `(best is None) == (turn == 0)`. Otherwise, look for a "
            "missing `return`"
        )
    if isinstance(value, String):
        raise Unsupported(ONLY_READ)
    if not isinstance(value, Num):
        raise Unsupported("a single whole number or boolean is needed here")
    return value


def number(state: State, value: Value) -> Num:
    """Return a value as a number, ruling out the paths on which it is anything else."""
    return as_number(each(state, value, as_number))


def contents(state: State, location: Location, expected: type[V]) -> V:
    """Return what a list or an array holds just now."""
    found = usable(state, state.store[location])
    if not isinstance(found, expected):
        raise Unsupported("this list is reshaped in too many different ways: give it a new name")
    return found


def write(state: State, location: Location, new: Value) -> None:
    """Give a list or an array new contents. A global, or an `old_` copy, may not change."""
    if not location.writable:
        raise Unsupported("only a list or an array that was passed in or made here may change")
    state.store[location] = new
