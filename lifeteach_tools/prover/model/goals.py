"""Verification conditions, which this package calls goals, and the ways to give up on a proof.

Nothing here loads the solver, so the code that words a result can import it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, unique
from typing import TYPE_CHECKING

import numpy as np

from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import Place

if TYPE_CHECKING:
    from lifeteach_tools.prover.model.symbolic.terms import Formula

# What a guard is about: the type that a number must fit, the operation, or some words of advice.
Detail = Callable[..., object] | str


class Kind(StrEnum):
    """What a verification condition asks for, or what a real run was seen to break."""

    START = "start"  # the invariant holds when the loop is reached
    STEP = "step"  # a turn of the loop keeps the invariant
    EXIT = "exit"  # `ensures` holds when the function returns
    SAFE = "safe"  # nothing raises, and no index is negative
    ENDS = "ends"  # a `while` loop stops
    EXACT = "exact"  # the model does what Python does


@unique
class Limit(Enum):
    """Every guard: a place where the model is exact only for some values.

    Each has the words to show when its condition cannot be proved, with room for one detail.
    Each also has a program in tests/prover/test_guards.py that the model gets wrong without it.
    """

    OPERAND = "a number may not fit in {}. Use a list, or bound it in a clause"
    COMPARISON = "a number may be too large for NumPy to compare. Bound it in a clause"
    CONVERSION = "this number may not fit in {}. Use a list, or bound it in a clause"
    CONVERTED_ENTRY = "an entry may not fit in {}. Use a list, or bound the entries in a clause"
    SUM_START = "the start of this sum may not fit in {}. Bound it in a clause"
    FILL_VALUE = "the value to fill this array with may not fit in {}. Bound it in a clause"
    RANGE_LENGTH = "the length of this range may not fit in {}. Bound it in a clause"
    REPEAT_SIZE = "the number of copies may not fit in {}. Bound it in a clause"
    LARGE_INDEX = "this index may not fit in {}. Bound it in a clause"
    LARGE_POSITION = "this index may be too large. Bound it in a clause"
    WIDE_ARRAY = "a side may be longer than NumPy allows. Use a list, or bound it in a clause"
    LARGE_FLOAT = "a float may be too large to be exact: use integers"
    FLOAT_SUM = "this sum of floats may be too large to be exact: use integers"
    NUMPY_DIVISION = "NumPy may divide by zero here"
    NEGATIVE_POWER = "a negative power or shift is not modelled"
    BITWISE = (
        "&, | and ^ are modelled on 0 and 1, and & with masks such as 31. They bind more "
        "tightly than ==, so a comparison beside one needs brackets"
    )
    REPEAT_TYPE = "put `int(...)` round the number of copies"
    BYTES_TYPE = "put `int(...)` round the length of this bytearray"
    INDEX_TYPE = "the index of an array must be an integer, not a boolean or a float"
    INDEX_IN_REQUIRES = "this index may be negative: first put in `requires` that it is 0 or more"
    POP_INDEX = "to count from the end, write `pop()`"
    ITEM_INDEX = "this `item` is not modelled: use square brackets"
    WRITTEN_SHAPES = "the two sides may have different shapes"
    COMPARED_SHAPES = "the arrays may differ in shape: compare them with `np.array_equal`"
    EMPTY_LIST = "an empty list makes an array of floats: give a `dtype`"
    SUBSTRING = "`in` is modelled for one character of a string: compare slices to find more"
    RESIZED = "a list changes length while `for` goes through it"
    TRY = "`try` is modelled only for an index that is too large"
    LONG_WHILE = "this loop can be long, so {}"
    LONG_FOR = (
        "a long loop with no invariant of its own may only search, count or add up. "
        "Say this with `all`, `any`, `sum` or `max`"
    )
    UNREAD = "{}"  # a path that the model cannot follow at all. The detail says why.


@dataclass(eq=False)
class Goal:
    """A verification condition: something to prove from the facts that came before it."""

    kind: Kind
    options: list["Formula"]  # it is enough to prove any one of these
    facts: int  # how many facts had been assumed when it came up
    place: Place | None
    loop: Loop | None = None
    claim: Claim | None = None
    limit: Limit | None = None  # of an EXACT goal
    detail: Detail = ""  # of that limit
    only_raises: bool = False  # whether Python is sure to raise, or else be exact, past the limit

    @property
    def why(self) -> str:
        """Say what is not modelled, if this is an EXACT goal."""
        words = getattr(self.detail, "__name__", self.detail)
        return self.limit.value.format(words) if self.limit else ""

    @property
    def bits(self) -> int | None:
        """Give the width of NumPy integer that a number has to fit, if that is all this asks."""
        if self.limit is Limit.WIDE_ARRAY:
            return 32
        return 64 if self.detail is np.int64 else None

    @property
    def key(self) -> tuple[object, ...]:
        """Identify this goal across two translations of the same function."""
        return self.kind, self.loop, self.claim, self.place, self.limit, self.detail


class Unsupported(Exception):
    """The prover does not model this.

    `reason` is a phrase in lower case, with no full stop. `bits` is set when the only obstacle is
    a number that may not fit in NumPy's integers of that width.
    """

    def __init__(self, reason: str, place: Place | None = None, bits: int | None = None) -> None:
        super().__init__(reason)
        self.place = place
        self.bits = bits


class Miswritten(Unsupported):
    """A clause does not say what it was plainly meant to, and so is not worth testing."""


class Undecided(Exception):
    """The prover has to stop without an answer."""
