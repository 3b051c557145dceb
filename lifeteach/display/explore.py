"""The lessons' small widgets. Each function returns one, to be the last line of a cell."""

from lifeteach_tools.course.figures.explore import (
    adder,
    aliasing,
    bits,
    clauses,
    mark_new,
    neighbours,
    overwriting,
    still_needed,
)

__all__ = [
    "adder",
    "aliasing",
    "bits",
    "clauses",
    "mark_new",
    "neighbours",
    "overwriting",
    "still_needed",
]
