"""Giving each loop of a function its part of an invariant."""

from collections.abc import Callable, Iterable

from lifeteach_tools.prover.clauses import Clause, as_clauses, require_names
from lifeteach_tools.prover.proof import MiswrittenCall
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import parameters

ABOUT_TURN = (
    " `turn` is the number of turns that the loop has finished. So in `for x in values`, the "
    "entries done so far are `values[:turn]`."
)


def names_at(function: Callable[..., object], loop: Loop) -> list[str]:
    """List what a clause may ask for at a loop's head. `turn_1` is the `turn` of loop 1."""
    names = [*loop.variables, *(f"old_{name}" for name in parameters(function)), "turn"]
    outer = loop.parent
    while outer:
        names.append(f"turn_{outer.number}")
        outer = outer.parent
    return names


def assign(
    function: Callable[..., object], invariant: object, also: Iterable[str] = ()
) -> dict[Loop, tuple[Clause, ...]]:
    """Read a list of clauses, or one such list for each loop.

    The lists may be for the function's own loops, for those that are not short, or for every loop,
    its helpers' too: their number tells which. `also` is more names that a clause may ask for.
    """
    given = list(invariant) if isinstance(invariant, list | tuple) else [invariant]
    nested = any(isinstance(entry, list | tuple) for entry in given)
    lists = [as_clauses(entry) for entry in given] if nested else [as_clauses(given)]
    every = loops_of(function)
    own = [loop for loop in every if loop.own]
    long = [loop for loop in own if not loop.short] or [loop for loop in every if not loop.short]
    if not given:
        return dict.fromkeys(long, ())
    loops = next((some for some in (own, long, every) if len(some) == len(lists)), None)
    if loops is None:
        raise MiswrittenCall(_miscounted(function.__name__, long or own, len(lists)))
    for loop, clauses in zip(loops, lists, strict=True):
        require_names(clauses, [*names_at(function, loop), *also], ABOUT_TURN)
    return dict(zip(loops, lists, strict=True))


def _miscounted(name: str, loops: list[Loop], given: int) -> str:
    if not loops:
        return f"`{name}` has no loop, so its invariant must be the empty list, `[]`."
    if len(loops) == 1:
        return f"`{name}` has one loop, so its invariant is one list of clauses, not {given}."
    lines = ", ".join(str(loop.place.number) for loop in loops)
    return (
        f"`{name}` has {len(loops)} loops (lines {lines}), and you gave clauses for {given}. Give "
        "one list of clauses for each loop, in the order in which they are written, and put those "
        "lists in a list. For two loops, that is `[[first_clause], [second_clause]]`."
    )
