"""Reading and writing with square brackets. A write puts new contents in the store."""

from typing import NamedTuple

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.operations import arrays, numbers, sequences
from lifeteach_tools.prover.model.operations.sequences import Slice, Subscript, sequence
from lifeteach_tools.prover.model.symbolic.guards import ONLY_READ, contents, number, require, write
from lifeteach_tools.prover.model.symbolic.state import DeadEnd, State
from lifeteach_tools.prover.model.symbolic.terms import (
    Term,
    between,
    both,
    greatest,
    same,
    simplify,
)
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    AnyList,
    Array,
    Cells,
    Grid,
    GridRow,
    List,
    Num,
    Range,
    Seq,
    String,
    Value,
    choose,
)

ONLY_ENTRIES = (
    "a list of lists is modelled only while its rows stay where they are, and keep their length: "
    "write one entry at a time, as in `grid[r][c] = 0`"
)


class Key(NamedTuple):
    """What stands between square brackets."""

    parts: tuple[Subscript, ...]
    has_comma: bool = False

    @property
    def single(self) -> Subscript:
        if self.has_comma:
            raise Unsupported("only a NumPy array takes two indices: write `[i][j]` for a list")
        return self.parts[0]


def load(state: State, container: Value, key: Key) -> Value:
    """Model `container[key]`."""
    if isinstance(container, Array):
        view = arrays.view(state, container, key.parts)
        return view if view.shape else arrays.reader(state, view)()
    part = key.single
    if isinstance(part, Slice):
        return _load_slice(state, container, part)
    items = sequence(state, container)
    item = items.item(sequences.index(state, part, items.length))
    if item is NOTHING:
        raise DeadEnd  # the sequence is empty
    return item


def _load_slice(state: State, container: Value, key: Slice) -> Value:
    match container, key:
        case String(codes), _:
            return String(sequences.sliced(state, codes, key))
        case Range() as counting, Slice(None, None, Num() as step):
            if same(numbers.as_index(state, step), -1):
                return counting.reverse()
    items = sequences.sliced(state, sequence(state, container), key)
    if isinstance(container, AnyList):
        return sequences.new_list(state, items, container.kind)
    if isinstance(container, tuple) and isinstance(items.length, int):
        return tuple(map(items.item, range(items.length)))
    raise Unsupported("this slice is modelled only for a list, a string or an array")


def store(state: State, container: Value, key: Key, value: Value) -> None:
    """Model `container[key] = value`."""
    match container:
        case Array():
            arrays.fill(state, arrays.view(state, container, key.parts), value)
        case List():
            _store_in_list(state, container, key.single, value)
        case GridRow():
            _store_in_row(state, container, key.single, value)
        case Grid():
            raise Unsupported(ONLY_ENTRIES)
        case String():
            raise Unsupported(ONLY_READ)
        case _:
            raise Unsupported("only a list or an array can be written to")


def as_entry(state: State, container: List, value: Value) -> Value:
    """Return a value as it is after being put into a list or a bytearray."""
    if container.kind is list:
        return value
    byte = numbers.as_index(state, value)
    require(state, between(0, byte, 256))
    return Num(byte)


def _store_in_list(state: State, target: List, key: Subscript, value: Value) -> None:
    items = sequence(state, target)
    if not isinstance(key, Slice):
        entry = as_entry(state, target, value)  # a bytearray tests the value before the index
        k = sequences.index(state, key, items.length)
        changed = items.mapped(lambda p, old: choose(simplify(p == k), entry, old))
    elif key.step is None and target.kind is list:
        picked = sequences.clipped(state, key, items.length)
        stop = greatest(picked.start, picked.stop)
        before = Seq() if key.start is None else items.part(0, picked.start)
        after = Seq() if key.stop is None else items.part(stop, items.length)
        changed = before + sequence(state, value) + after
    else:
        raise Unsupported("writing to this slice is not modelled: use a loop")
    write(state, target.location, changed)


def _store_in_row(state: State, row: GridRow, key: Subscript, value: Value) -> None:
    if isinstance(key, Slice):
        raise Unsupported(ONLY_ENTRIES)
    entry = number(state, value)
    column = sequences.index(state, key, row.length)
    before = contents(state, row.location, Cells)

    def after(r: Term, c: Term) -> Value:
        return choose(simplify(both(r == row.index, c == column)), entry, before.read(r, c))

    write(state, row.location, Cells(after, before.kinds.union(entry.kinds)))
