"""Giving each loop of a function its part of an invariant."""

from collections.abc import Callable, Iterable
from typing import Any

from lifeteach_tools.prover.clauses import Clause, as_clauses, require_names
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import parameters


def names_at(function: Callable[..., Any], loop: Loop) -> list[str]:
    """List what a clause may ask for at a loop's head."""
    turns, outer = ["turn"], loop.parent
    while outer:
        turns, outer = [*turns, f"turn_{outer.number}"], outer.parent
    return [*loop.variables, *(f"old_{name}" for name in parameters(function)), *turns]


def assign(
    function: Callable[..., Any], invariant: Any, also: Iterable[str] = ()
) -> dict[Loop, tuple[Clause, ...]]:
    """Read a list of clauses, or one such list for each loop. Short loops may be left out."""
    given = list(invariant) if isinstance(invariant, list | tuple) else [invariant]
    nested = any(isinstance(entry, list | tuple) for entry in given)
    lists = [as_clauses(entry) for entry in given] if nested else [as_clauses(given)]
    every = loops_of(function)
    own = [loop for loop in every if loop.own]
    long = [loop for loop in own if not loop.short] or [loop for loop in every if not loop.short]
    loops = next((some for some in (own, long, every) if len(some) == len(lists)), None)
    if not given:
        return dict.fromkeys(long, ())
    if loops is None:
        raise ValueError(_miscounted(function.__name__, long or own, len(lists)))
    for loop, clauses in zip(loops, lists, strict=True):
        require_names(clauses, [*names_at(function, loop), *also])
    return dict(zip(loops, lists, strict=True))


def _miscounted(name: str, loops: list[Loop], given: int) -> str:
    if not loops:
        return f"{name} has no loop, so its invariant must be the empty list []."
    if len(loops) == 1:
        return f"{name} has one loop, so its invariant is one list of clauses, not {given}."
    lines = ", ".join(str(loop.place.number) for loop in loops)
    return (
        f"{name} has {len(loops)} loops (lines {lines}), so give one list of clauses for each, "
        f"in that order, as in [[first, second], [third]]. You gave {given}."
    )
