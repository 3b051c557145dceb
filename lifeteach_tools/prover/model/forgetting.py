"""Forgetting what a loop changes: which variables and arrays, and what sorts of value they hold.

rule.py tries a turn of the loop, `widened` notes all that it changed, and `forget` puts unknowns of
those sorts in their place. That is repeated until a turn shows nothing new.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import z3

from lifeteach_tools.prover.model import arrays, numbers
from lifeteach_tools.prover.model.machine import Machine
from lifeteach_tools.prover.model.terms import Term, always, ite, known, same
from lifeteach_tools.prover.model.values import (
    NOTHING,
    UNSET,
    Array,
    Cells,
    Choice,
    List,
    Num,
    Seq,
    Span,
    Storage,
    Unknown,
    boolean,
    choose,
)

Store = dict[Any, Any]


@dataclass(frozen=True)
class Sort:
    """Everything that a variable, or an array's storage, may hold at a loop's head."""

    kinds: frozenset[type] = frozenset()  # of numbers
    others: frozenset[Any] = frozenset()  # None and UNSET
    rows: frozenset[type] = frozenset()  # list, bytearray, or the dtype of a NumPy row
    entries: frozenset[type] = frozenset()  # the kinds of number in such a row, or in the storage
    tuples: frozenset[tuple[frozenset[type], ...]] = frozenset()  # the kinds of each one's parts
    resized: bool = False
    beyond_us: bool = False

    def __or__(self, other: "Sort") -> "Sort":
        return Sort(
            *(a | b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def lost(self) -> bool:
        """A row that is first made inside the loop is a temporary, and may well be an alias."""
        temporary = bool(self.rows) and UNSET in self.others
        mixed = len(self.rows) > 1 or len(set(map(len, self.tuples))) > 1
        return self.beyond_us or temporary or mixed


def unknown_number(
    m: Machine, name: str, kinds: Any, indices: int = 0, *, changing: bool = False
) -> Any:
    """Return a function from some indices to numbers, of which only the types are known."""
    ordered = [kind for kind in numbers.KINDS if kind in kinds]
    only_booleans = all(kind in numbers.BOOLEANS for kind in ordered)
    value = m.logic.function(name, indices, z3.BoolSort() if only_booleans else None)
    which = [m.logic.function(f"{name} type", indices, z3.BoolSort()) for _ in ordered[1:]]

    def of_kind(kind: type, n: Term) -> Num:
        if kind in numbers.BOOLEANS:
            return boolean(n if only_booleans else n != 0, {kind: True})
        return Num(
            ite(numbers.fits(n, kind), n, 0) if kind in numbers.INTEGERS else n, {kind: True}
        )

    def read(*index: Term) -> Any:
        n = value(*index)
        if changing and indices == 2:
            m.logic.note_cell(n)
        result = of_kind(ordered[0], n) if ordered else NOTHING
        for kind, test in zip(ordered[1:], which, strict=True):
            result = choose(test(*index), of_kind(kind, n), result)
        return result

    return read


def unknown_length(m: Machine, name: str, least: int = 0) -> Term:
    length = m.fresh(f"len {name}")
    m.bound(length >= least)
    if m.logic.small:
        m.assume(length <= m.logic.small)
    return length


def unknown_list(m: Machine, name: str, kinds: Any, length: Term, container: type = list) -> Seq:
    if container is bytearray:
        items = unknown_list(m, name, [np.uint8], length)
        return items.mapped(lambda _, value: numbers.retyped(value, int))
    return Seq((Span(0, length, unknown_number(m, name, kinds, 1)),) if kinds else ())


def sort_of(m: Machine, store: Store, value: Any, length: Term | None) -> Sort:
    """Describe a value. `length` is what it must have to count as not resized."""
    match value:
        case Choice():
            return sort_of(m, store, value.yes, length) | sort_of(m, store, value.no, length)
        case Num():
            return Sort(kinds=frozenset(value.kinds))
        case tuple() if all(isinstance(part, Num) for part in value):
            return Sort(tuples=frozenset([tuple(frozenset(part.kinds) for part in value)]))
        case Seq():
            typical = [span.at(m.fresh("index")) for span in value.spans]
            typical = [each for each in typical if each is not NOTHING]
            if all(isinstance(each, Num) for each in typical):
                kinds = frozenset(kind for each in typical for kind in each.kinds)
                return Sort(entries=kinds, resized=_differs(value.length, length))
        case Cells():
            return Sort()
        case List() if value.storage.writable:
            return sort_of(m, store, store[value.storage], length) | Sort(
                rows=frozenset([value.kind])
            )
        case Array(shape=(size,), is_view=False) if isinstance(store[value.storage], Cells):
            return Sort(rows=frozenset([value.kind]), resized=_differs(size, length))
        case _ if value is None or value is UNSET:
            return Sort(others=frozenset([value]))
    return Sort(beyond_us=True)


def _differs(size: Term, length: Term | None) -> bool:
    return length is None or not (same(known(size - length), 0) or always(size == length))


def length_of(store: Store, value: Any) -> Term | None:
    value = store[value.storage] if isinstance(value, List) else value
    if isinstance(value, Array):
        return value.shape[0]
    return value.length if isinstance(value, Seq) else None


def widened(
    m: Machine, sorts: dict[Any, Sort], entry: Store, head: Store, back: Store
) -> dict[Any, Sort]:
    """Add what one turn changed, between the head and coming back to it."""
    result = dict(sorts)
    for key, first in entry.items():
        if key in sorts or back[key] is not head[key]:
            found = sort_of(m, entry, first, length_of(entry, first))
            found |= sort_of(m, back, back[key], length_of(head, head[key]))
            result[key] = sorts.get(key, Sort()) | found
    # A variable that is given a new row on each turn must be the only one to hold that row.
    carried = [k for k, sort in result.items() if k in entry and sort.rows and not sort.lost]
    ours = {storage for key in carried for storage in _storages(head[key])}
    for key in carried:
        shared = any(
            _storages(store[key]) & _storages(store[other])
            for store in (entry, back)
            for other in carried
            if other != key
        )
        if shared or (_storages(back[key]) & head.keys()) - ours:
            result[key] = replace(result[key], beyond_us=True)
    return result


def _storages(value: Any) -> set[Storage]:
    if isinstance(value, Choice):
        return _storages(value.yes) | _storages(value.no)
    return {value.storage} if isinstance(value, List | Array) else set()


def forget(m: Machine, sorts: dict[Any, Sort]) -> None:
    """Put an unknown of the right sort in place of everything that the loop changes."""
    entry = dict(m.store)
    changed = {key: sort for key, sort in sorts.items() if key in entry}
    for key, sort in changed.items():
        if isinstance(key, Storage):
            m.store[key] = _unknown_contents(m, key, entry[key], sort)
    for key, sort in changed.items():
        if not isinstance(key, Storage):
            m.store[key] = _unknown_variable(
                m, key[1], entry[key], sort, length_of(entry, entry[key])
            )


def _unknown_contents(m: Machine, storage: Storage, contents: Any, sort: Sort) -> Any:
    if sort.lost:
        return Unknown("a list that a loop changes may hold only numbers and booleans")
    if isinstance(contents, Cells):
        return Cells(unknown_number(m, "entry", [storage.kind], storage.dimensions, changing=True))
    length = unknown_length(m, "list") if sort.resized else contents.length
    return unknown_list(m, "entry", sort.entries, length, storage.kind)


def _unknown_variable(m: Machine, name: str, first: Any, sort: Sort, length: Term | None) -> Any:
    if sort.lost:
        return Unknown(
            f"`{name}` is kept from one turn of a loop to the next, which is modelled only for a "
            "number, a tuple of numbers or a row of its own. Set it afresh in each turn, or copy "
            "into it"
        )
    result = unknown_number(m, name, sort.kinds)()
    if sort.tuples:
        kinds = [frozenset().union(*each) for each in zip(*sort.tuples, strict=True)]
        parts = tuple(unknown_number(m, name, each)() for each in kinds)
        result = choose(m.flag(f"{name} is not a tuple"), result, parts)
    for kind in sort.rows:
        for storage in _storages(first):  # the variable may or may not still be its name
            m.store[storage] = Unknown(f"the loop gives `{name}` a new row, so write to it instead")
        size = unknown_length(m, name) if sort.resized or length is None else length
        if kind in (list, bytearray):
            row: Any = arrays.new_list(m, unknown_list(m, name, sort.entries, size, kind), kind)
        else:
            row = arrays.new_array(m, kind, (size,), unknown_number(m, name, [kind], 1))
        result = choose(m.flag(f"{name} is a number"), result, row)
    for other in (None, UNSET):
        if other in sort.others:
            result = choose(m.flag(f"{name} is set"), result, other)
    return result
