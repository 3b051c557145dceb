"""The lessons' small widgets. Each function returns one, to be the last line of a cell."""

from lifeteach_tools.course.figures.explore.boards import (
    aliasing,
    neighbours,
    overwriting,
    still_needed,
)
from lifeteach_tools.course.figures.explore.proofs import clauses, mark_new
from lifeteach_tools.course.figures.explore.words import adder, bits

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
