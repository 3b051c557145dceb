"""Measuring whether an answer takes packed words apart.

The answer is watched on two sets of cells, one word wide. Whatever is the same both times, such as
a mask that is built bit by bit, has nothing to do with the cells. Of the rest, two things give it
away: a value with an entry for each cell, and a line that is run for each bit in turn.
"""

import dis
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType

import numpy as np

from lifeteach.fast import to_words
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.course.cases import soup
from lifeteach_tools.running.limits import Tracer
from lifeteach_tools.running.source import is_students

MOST_BITS = 48  # of the 64 in a word; nothing in an adder comes in such numbers

# For each line that runs, and each time that it does, the values of the variables that it names.
# Line 0 stands for a function's result.
ValuesByLine = dict[tuple[CodeType, int], list[dict[str, Hashable]]]


def unpacks(evidence: Evidence) -> bool:
    """Say whether the answer deals with the cells of a word one at a time."""
    other_run = watch(evidence, seed=2)
    for line, visits in watch(evidence, seed=1).items():
        if visits == other_run[line]:
            continue
        for name in visits[0]:
            values = {visit[name] for visit in visits}
            of_these_cells = values - {visit[name] for visit in other_run[line]}
            once_for_each_bit = sum(type(value) is int for value in values) >= MOST_BITS
            if once_for_each_bit or any(map(has_an_entry_for_each_cell, of_these_cells)):
                return True
    return False


def watch(evidence: Evidence, seed: int) -> ValuesByLine:
    """Run the answer on random words, and note what each of its lines works with."""
    seen: ValuesByLine = defaultdict(list)

    def note(frame: FrameType, event: str, returned: object) -> Tracer | None:
        code = frame.f_code
        if not is_students(code):
            if code.co_name == "unpackbits":  # NumPy's, whether called directly or by lifeteach
                seen[code, 0].append({"cells": frozen(np.unpackbits(frame.f_locals["a"]))})
            return None
        if event == "return":
            seen[code, 0].append({"result": frozen(returned)})
        elif event == "line":
            names = names_by_line(code)[frame.f_lineno]
            seen[code, frame.f_lineno].append({n: frozen(frame.f_locals.get(n)) for n in names})
        return note

    rows = to_words(soup(3, 64, 0.5, seed), 1).reshape(3, 1)
    # `step_row` takes the width too, and `full_adder` does not.
    evidence.must_run(*[*rows, 64][: len(evidence.exercise.parameters)], tracer=note)
    return seen


@cache
def names_by_line(code: CodeType) -> dict[int | None, set[str]]:
    """Name the local variables that each line uses. This needs no source, which may be gone."""
    names = defaultdict(set)
    for op in dis.get_instructions(code):
        if op.positions and ("FAST" in op.opname or "DEREF" in op.opname):
            # From Python 3.13, one instruction can use two variables.
            names[op.positions.lineno].update(np.ravel(op.argval).tolist())
    return names


def frozen(value: object) -> Hashable:
    """Return a number or a string as it is, and anything with entries as a flat tuple of them."""
    if isinstance(value, str):
        return value
    if isinstance(value, int | np.integer):
        return int(value)
    with suppress(ValueError, TypeError):  # it is ragged, or its entries cannot be hashed
        if isinstance(value, list | tuple | np.ndarray):
            flat = tuple(np.ravel(value).tolist())
            hash(flat)
            return flat[0] if len(flat) == 1 else flat
    return None


def has_an_entry_for_each_cell(value: Hashable) -> bool:
    """Say whether a frozen value is a long run of states, counts or binary digits."""
    is_long = isinstance(value, str | tuple) and len(value) >= MOST_BITS
    return is_long and set(value) <= {*range(10), *"01b"}  # type: ignore[call-overload]
