"""Copying, comparing and describing values, held to Python's own == on copies."""

from collections import Counter, namedtuple
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifeteach_tools.running.compare import Gap, difference, same
from lifeteach_tools.running.describe import brief, literal
from lifeteach_tools.running.values import copied

ATOMS = st.none() | st.booleans() | st.integers(-3, 3) | st.text("ab'\n", max_size=2)
VALUES = st.recursive(
    ATOMS,
    lambda parts: (
        st.lists(parts, max_size=3)
        | st.tuples(parts)
        | st.tuples(parts, parts)
        | st.sets(ATOMS, max_size=3)
        | st.dictionaries(ATOMS, parts, max_size=2)
    ),
    max_leaves=6,
)


class Agrees:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 1


class Broken(list):
    def fail(self, *_):
        raise RuntimeError

    __repr__ = __eq__ = __iter__ = __len__ = fail


@dataclass
class Point:
    x: int


def holds_itself():
    loop = []
    loop += [loop, loop]
    return loop


@given(VALUES, VALUES)
def test_comparison_agrees_with_python(one, other):
    for a, b in [(one, other), ([one, 1], [other, 1]), (copied(one), one)]:
        found = difference(a, b)
        assert (found is None or found.gap is Gap.STYLE) == (a == b)


@given(VALUES | st.floats(allow_nan=False) | st.just(10**5000))
def test_a_literal_makes_the_value_again(value):
    assert eval(literal(value)) == value


@pytest.mark.parametrize(
    "got, expected, gap",
    [
        (0.1 + 0.2, 0.3, None),
        (3, 3.0, None),
        (float("nan"), float("nan"), None),
        (np.int8(3), 3, None),
        (Counter("aab"), {"a": 2, "b": 1}, None),
        (namedtuple("Pair", "a b")(1, 2), (1, 2), None),
        (Broken([1]), [1], None),
        (Point(1), Point(1), None),
        (Fraction(1, 3), Fraction(1, 3), None),
        (1, True, Gap.STYLE),
        (np.arange(2), [0, 1], Gap.STYLE),
        ([(1, 2)], [[1, 2]], Gap.CONTAINER),
        ((), [], Gap.CONTAINER),
        ([1, 2.0], [1, 2], Gap.NUMBER),
        ({2.0}, {2}, Gap.NUMBER),
        (np.ones(2), np.ones(2, int), Gap.NUMBER),
        (0.3001, 0.3, Gap.VALUE),
        ([10**5000], [1.0], Gap.VALUE),
        ("banana", "alive", Gap.VALUE),
        (["a"], "a", Gap.VALUE),
        (None, [], Gap.VALUE),
        (0, None, Gap.VALUE),
        (Point(1), Point(2), Gap.VALUE),
        (Agrees(), 1, Gap.VALUE),
        ([Agrees()], [1], Gap.VALUE),
        ({Agrees()}, {1}, Gap.VALUE),
        ({Agrees(): 0}, {1: 0}, Gap.VALUE),
        (holds_itself(), [[], []], Gap.VALUE),
        (iter([1]), [1], Gap.VALUE),
    ],
    ids=lambda _: "",
)
def test_each_kind_of_difference(got, expected, gap):
    found = difference(got, expected)
    assert (found and found.gap) == gap
    assert len(brief(got)) <= 90


def test_a_description_calls_nothing_that_a_student_wrote():
    value = [Broken([Point(Broken())]), {(1,): set()}, Fraction(10**5000), lambda: 0]
    assert brief(value) == "[[Point(x=[])], {(1,): set()}, a Fraction, a function]"


def test_a_copy_shares_nothing():
    value = {"rows": [[0] * 2] * 2, "more": (np.zeros(2), {1}, Point(1))}
    other = copied(value)
    other["rows"][0][0] = other["more"][0][0] = other["more"][2].x = 5
    assert other["rows"] == [[5, 0], [0, 0]]
    assert same(value, {"rows": [[0, 0], [0, 0]], "more": (np.zeros(2), {1}, Point(1))})
