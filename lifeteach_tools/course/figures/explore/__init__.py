"""The lessons' small widgets. Each function returns one, to be the last line of a cell.

Open boards.py first: it has those for lessons 01 to 04, and its first is the simplest. proofs.py
has lesson 05's, and words.py those for 06 and 07. Each is an `Explorer` (pictures/widget.py).
"""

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
