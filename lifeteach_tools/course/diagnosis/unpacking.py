"""Measuring whether an answer takes packed words apart.

The answer is watched on two sets of cells, one word wide. Whatever is the same both times, such as
a mask that is built bit by bit, has nothing to do with the cells. Of the rest, two things give it
away: a value with an entry for each cell, and a line that is run for each bit in turn.
"""

import dis
from collections import defaultdict
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from lifeteach.fast import to_words
from lifeteach_tools.checker.evidence import Evidence, Unmeasurable
from lifeteach_tools.course.cases import soup
from lifeteach_tools.running.source import is_students

MOST_BITS = 48  # of the 64 in a word; nothing in an adder comes in such numbers
Record = dict[tuple[CodeType, int], list[dict[str, Any]]]  # for each line, its values at each visit


def unpacks(evidence: Evidence) -> bool:
    first, second = watch(evidence, seed=1), watch(evidence, seed=2)
    for line, visits in first.items():
        again = second.get(line, [])
        for name in visits[0] if visits != again else ():
            values, others = ({visit.get(name) for visit in each} for each in (visits, again))
            for_each_bit = sum(type(value) is int for value in values) >= MOST_BITS
            if for_each_bit or any(map(is_cells, values - others)):
                return True
    return False


def watch(evidence: Evidence, seed: int) -> Record:
    record: Record = defaultdict(list)

    def note(frame: FrameType, event: str, returned: Any) -> Any:
        code = frame.f_code
        if not is_students(code):
            if code.co_name == "unpackbits":  # NumPy's, whether called directly or by lifeteach
                record[code, 0].append({"cells": frozen(np.unpackbits(frame.f_locals["a"]))})
            return None
        if event == "return":
            record[code, 0].append({"result": frozen(returned)})
        elif event == "line":
            names = names_by_line(code)[frame.f_lineno]
            record[code, frame.f_lineno].append({n: frozen(frame.f_locals.get(n)) for n in names})
        return note

    rows = [to_words(row[None], 1) for row in soup(3, 64, 0.5, seed)]
    args = [*rows, 64][: len(evidence.exercise.parameters)]
    outcome = evidence.limits.call(evidence.function, *args, tracer=note, more=4)
    if outcome.error is not None:
        raise Unmeasurable(outcome.error)
    return record


@cache
def names_by_line(code: CodeType) -> dict[int | None, set[str]]:
    names: dict[int | None, set[str]] = defaultdict(set)
    for op in dis.get_instructions(code):
        if op.positions and ("FAST" in op.opname or "DEREF" in op.opname):
            names[op.positions.lineno] |= set(
                op.argval if type(op.argval) is tuple else [op.argval]
            )
    return names


def frozen(value: Any) -> Any:
    """Return a number or a string as it is, and anything with entries as a flat tuple of them."""
    if isinstance(value, int | np.integer | str):
        return value if isinstance(value, str) else int(value)
    with suppress(ValueError, TypeError):
        if isinstance(value, list | tuple | np.ndarray) and (array := np.asarray(value)).size:
            flat = tuple(array.ravel().tolist())
            hash(flat)
            return flat[0] if len(flat) == 1 else flat
    return None


def is_cells(value: Any) -> bool:
    """Say whether a frozen value has an entry for each cell: a digit, a state or a count."""
    if not isinstance(value, str | tuple) or len(value) < MOST_BITS:
        return False
    return set(value) <= {*range(10), *"01b"}
