"""Havoc: replacing everything that a loop may change with unknowns.

Which variables and lists those are, and what sorts of value they hold, is found by a dry run of one
turn. `widened` notes all that it changed, and `havoc` puts unknowns of those sorts in their place.
loops.py repeats that until a turn shows nothing new.
"""

from dataclasses import replace

from lifeteach_tools.prover.model.operations.arrays import new_array
from lifeteach_tools.prover.model.operations.sequences import new_list
from lifeteach_tools.prover.model.operations.unknowns import (
    unknown_items,
    unknown_length,
    unknown_numbers,
)
from lifeteach_tools.prover.model.symbolic.state import Sorts, State, Store, Variable
from lifeteach_tools.prover.model.symbolic.terms import Term, always, same
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    UNSET,
    Array,
    Cells,
    Choice,
    List,
    Location,
    Num,
    Reference,
    Seq,
    Sort,
    String,
    Unknown,
    Value,
    choose,
)


def _is_unusable(sort: Sort) -> bool:
    """Say whether no unknown can stand for a sort, so that using the value has to be refused."""
    # A row that is first made inside the loop is a temporary, and may well be an alias.
    is_temporary = bool(sort.rows) and UNSET in sort.others
    is_mixed = len(sort.rows) > 1 or len(set(map(len, sort.tuples))) > 1
    return sort.unmodelled or is_temporary or is_mixed


def _sort_of(state: State, store: Store, value: Value, length: Term | None) -> Sort:
    """Describe a value. `length` is what it must have to count as not resized."""

    def is_resized(size: Term) -> bool:
        return length is None or not always(size == length)

    match value:
        case Choice(_, yes, no):
            return _sort_of(state, store, yes, length) | _sort_of(state, store, no, length)
        case Num():
            return Sort(kinds=frozenset(value.kinds))
        case String():
            return Sort(character=True) if same(value.codes.length, 1) else Sort(text=True)
        case tuple():
            parts = tuple(frozenset(part.kinds) for part in value if isinstance(part, Num))
            if len(parts) == len(value):
                return Sort(tuples=frozenset([parts]))
        case Seq():
            typical = [span.at(state.fresh("index")) for span in value.spans]
            if all(isinstance(each, Num) or each is NOTHING for each in typical):
                kinds = [kind for each in typical if isinstance(each, Num) for kind in each.kinds]
                return Sort(entries=frozenset(kinds), resized=is_resized(value.length))
        case Cells():
            return Sort(entries=value.kinds)
        case List() if value.location.writable:
            entries = _sort_of(state, store, store[value.location], length)
            return entries | Sort(rows=frozenset([value.kind]))
        case Array(shape=(size,), is_view=False) if isinstance(store[value.location], Cells):
            if value.location.writable:
                return Sort(rows=frozenset([value.kind]), resized=is_resized(size))
        case None:
            return Sort(others=frozenset([None]))
        case Unknown() if value is UNSET:
            return Sort(others=frozenset([UNSET]))
    return Sort(unmodelled=True)


def _length_of(store: Store, value: Value) -> Term | None:
    if isinstance(value, Array):
        return value.shape[0]
    items = store[value.location] if isinstance(value, List) else value
    return items.length if isinstance(items, Seq) else None


def _locations(value: Value) -> set[Location]:
    if isinstance(value, Choice):
        return _locations(value.yes) | _locations(value.no)
    return {value.location} if isinstance(value, Reference) else set()


def widened(state: State, sorts: Sorts, entry: Store, head: Store, back: Store) -> Sorts:
    """Add what one turn changed. The stores are before the loop, and before and after the turn."""
    result = dict(sorts)
    for key, first in entry.items():
        if key in sorts or back[key] is not head[key]:
            before = _sort_of(state, entry, first, _length_of(entry, first))
            after = _sort_of(state, back, back[key], _length_of(head, head[key]))
            result[key] = sorts.get(key, Sort()) | before | after
    # A variable that is given a new row on each turn must be the only one to hold that row, since
    # havoc gives each variable a separate one. `above, here = here, above` is fine, but after
    # `above = here` alone a write to either would change both.
    carried = [
        k for k, sort in result.items() if k in entry and sort.rows and not _is_unusable(sort)
    ]
    their_rows = {location for key in carried for location in _locations(head[key])}
    for key in carried:
        is_shared = any(
            _locations(store[key]) & _locations(store[other])
            for store in (entry, back)
            for other in carried
            if other != key
        )
        takes_an_old_row = (_locations(back[key]) & head.keys()) - their_rows
        if is_shared or takes_an_old_row:
            result[key] = replace(result[key], unmodelled=True)
    return result


def havoc(state: State, sorts: Sorts) -> None:
    """Put an unknown of the right sort in place of everything that the loop changes."""
    entry = dict(state.store)
    changed = {key: sort for key, sort in sorts.items() if key in entry}
    for key, sort in changed.items():
        if isinstance(key, Location):
            state.store[key] = _unknown_contents(state, key, entry[key], sort)
    for key, sort in changed.items():
        if isinstance(key, Variable):
            state.store[key] = _unknown_variable(state, key, entry, sort)


def _unknown_contents(state: State, location: Location, first: Value, sort: Sort) -> Value:
    """Return what a list or an array may hold after any number of turns."""
    if _is_unusable(sort):
        return Unknown(
            "a list that a loop changes may hold only numbers and booleans. In place of a list of "
            "characters, prove the same loop with a list of numbers as its `example`"
        )
    if isinstance(first, Cells):
        sides = location.dimensions
        read = unknown_numbers(state, "entry", sort.entries, sides, triggers=sides == 2)
        return Cells(read, sort.entries)
    if isinstance(first, Seq) and not sort.resized:
        length = first.length
    else:
        length = unknown_length(state, "list")
    return unknown_items(state, "entry", sort.entries, length, location.kind)


def _unknown_variable(state: State, variable: Variable, entry: Store, sort: Sort) -> Value:
    """Return what a variable may hold after any number of turns: any value of its sort."""
    name = variable.name
    if _is_unusable(sort):
        return Unknown(
            f"what `{name}` holds from one turn to the next is not modelled. A loop can carry a "
            "number, a tuple of numbers, or a list of numbers that has no other name. If it is "
            "building text, prove the same loop on a list of numbers. If it is another name for a "
            "list, copy the entries into it"
        )
    options: list[Value] = []
    if sort.tuples:
        kinds = [frozenset[type]().union(*each) for each in zip(*sort.tuples, strict=True)]
        options.append(tuple(unknown_numbers(state, name, each)() for each in kinds))
    if sort.text or sort.character:
        length = unknown_length(state, name) if sort.text else 1
        options.append(String(unknown_items(state, name, [int], length)))
    for kind in sort.rows:
        options.append(_unknown_row(state, variable, entry, sort, kind))
    options += [other for other in (None, UNSET) if other in sort.others]
    result = unknown_numbers(state, name, sort.kinds)()
    for option in options:
        result = choose(state.flag(f"sort of {name}"), result, option)
    return result


def _unknown_row(state: State, variable: Variable, entry: Store, sort: Sort, kind: type) -> Value:
    """Return a new list or array, for a variable that the loop keeps giving another."""
    name = variable.name
    for location in _locations(entry[variable]):  # the variable may or may not still be its name
        state.store[location] = Unknown(
            f"the loop gives `{name}` a new row, so write to it instead"
        )
    length = _length_of(entry, entry[variable])
    if sort.resized or length is None:
        length = unknown_length(state, name)
    if kind in (list, bytearray):
        return new_list(state, unknown_items(state, name, sort.entries, length, kind), kind)
    return new_array(state, kind, [length], unknown_numbers(state, name, [kind], 1))
