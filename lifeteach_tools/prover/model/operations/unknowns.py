"""Values of which only the type is known: a function's arguments, and what a loop has changed."""

from collections.abc import Collection

import numpy as np

from lifeteach_tools.prover.model.operations import arrays, numbers
from lifeteach_tools.prover.model.operations.sequences import new_list
from lifeteach_tools.prover.model.specification import Shape
from lifeteach_tools.prover.model.symbolic.guards import as_number
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Term, both, ite
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    Cells,
    Grid,
    Location,
    Num,
    Seq,
    String,
    Value,
    boolean,
    choose,
)

LONGEST_SIDE = 2**31  # of an argument, so that an index fits in an int64


def unknown_numbers(
    state: State, name: str, kinds: Collection[type], indices: int = 0, *, triggers: bool = False
) -> arrays.Reader:
    """Return a function from some indices to unknown numbers, each of one of these types.

    With no indices it is a single number, and with no types it is NOTHING. For `triggers`, see
    `Logic.add_trigger`.
    """
    logic = state.logic
    ordered = sorted(kinds, key=numbers.KINDS.index)  # which raises for a type that we do not model
    only_booleans = all(kind in numbers.BOOLEANS for kind in ordered)
    unknown = logic.function(name, indices, boolean=only_booleans)
    has_kind = {kind: logic.function(f"{name} type", indices, boolean=True) for kind in ordered[1:]}

    def read(*index: Term) -> Value:
        n = unknown(*index)
        if triggers:
            logic.add_trigger(n)
        result: Value = NOTHING
        for kind in ordered:
            if kind in numbers.BOOLEANS:
                value = boolean(n if only_booleans else n != 0, {kind: True})
            elif kind in numbers.INTEGERS:
                value = Num(ite(numbers.fits(n, kind), n, 0), {kind: True})
            else:
                value = Num(n, {kind: True})
            result = choose(kind not in has_kind or has_kind[kind](*index), value, result)
        return result

    return read


def unknown_length(state: State, name: str, least: int = 0) -> Term:
    length = state.fresh(f"len {name}")
    state.assume_size(length >= least)
    if state.logic.small:
        state.assume(length <= state.logic.small)
    return length


def unknown_items(
    state: State, name: str, kinds: Collection[type], length: Term, container: type = list
) -> Seq:
    """Return the contents of a list or a bytearray. With no kinds, it has never held anything."""
    if container is bytearray:
        items = unknown_items(state, name, [np.uint8], length)
        return items.mapped(lambda _, byte: numbers.retyped(as_number(byte), int))
    return Seq.indexed(length, unknown_numbers(state, name, kinds, 1)) if kinds else Seq()


def unknown_argument(state: State, name: str, shape: Shape) -> tuple[Value, list[Term]]:
    """Return any value of this shape, and the length of each of its sides."""
    sides = [unknown_length(state, name, shape.least) for _ in range(shape.dimensions)]
    state.assume(both(*(side <= LONGEST_SIDE for side in sides)))
    read = unknown_numbers(state, name, [shape.kind], shape.dimensions)
    if shape.container is None:
        return read(), sides
    if shape.container is np.ndarray:
        return arrays.new_array(state, shape.kind, sides, read), sides
    if shape.dimensions == 2:
        location = Location(list, dimensions=2)
        state.store[location] = Cells(read, frozenset([shape.kind]))
        return Grid(location, tuple(sides)), sides
    items = Seq.indexed(sides[0], read)
    return String(items) if shape.container is str else new_list(state, items), sides
