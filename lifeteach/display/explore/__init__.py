"""The lessons' small widgets. Each function returns one, to be the last line of a cell."""

from lifeteach.display.explore.boards import aliasing, neighbours, overwriting, still_needed
from lifeteach.display.explore.proofs import clauses, mark_new
from lifeteach.display.explore.words import adder, bits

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
