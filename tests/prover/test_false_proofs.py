"""Wrong code that a careless prover would prove."""

import sys

import numpy as np
import pytest
from support import define
from support.totals import prove_total

import lifeteach as lt


def test_a_sort_that_erases_its_list_is_not_proved():
    def erase(a):
        for k in range(len(a)):
            a[k] = 0

    ascending = [lambda a: all(a[p] <= a[p + 1] for p in range(len(a) - 1))]
    blank = [lambda a, k: not any(a[:k])]
    assert lt.prove(erase, blank, ensures=ascending, example=([1],)).status == "proved"
    ensures = [*ascending, lambda a, old_a: sorted(a) == sorted(old_a)]
    assert lt.prove(erase, blank, ensures=ensures, example=([1],)).cause == "code wrong"


def test_numpy_overflow_is_real():
    grows = [lambda result, values: result >= 0]
    positive = [lambda values: all(v > 0 for v in values)]
    for example, status in ([1], "proved"), (np.array([1]), "refuted"):
        proof = prove_total(
            lambda so_far: so_far >= 0, ensures=grows, requires=positive, example=(example,)
        )
        assert proof.status == status, proof


def test_a_list_that_is_only_renamed_is_not_changed_in_place():
    def clear(a):
        a = [0] * len(a)

    assert lt.prove(clear, [], ensures=[lambda a: not any(a)], example=([1],)).cause == "code wrong"


SCAN = """
def scan(a):
    last = 0
    for k in range(len(a)):
        gap = k - last
        if k == BIG: last = None
    return 0
def f(a):
    for k in range(len(a)): pass
    return scan(a)
"""
TRY = "try: {}\n  except IndexError: pass"
RAISING = ["len(range(2**70))", "[0] * -2**70", "[1].pop(-1.0)", TRY.format("[1].pop(2**70)")]
RAISING += [TRY.format("np.zeros(3, int)[2**63]")]


@pytest.mark.parametrize(
    "text, ensures",
    [
        ("def f(a):\n old_a = a\n if len(a) == BIG: a[0] += 1", lambda a, old_a: a == old_a),
        (
            "def f(result): return [7] if len(result) > BIG else result",
            lambda result, old_result: result == old_result,
        ),
        (
            "def f(a):\n k = 0\n for k, k in enumerate(a): pass\n return k if len(a) > BIG else 0",
            lambda result: result >= 0,
        ),
        (
            "def f(a):\n row = [0]\n for k in range(len(a)):\n  if k == BIG: row[0] = 1\n"
            "  row = ZEROS\n return ZEROS[0]",
            lambda result: result == 0,
        ),
        (SCAN, lambda result: result == 0),
        ("def f(a): return len(LOOP[0][0][0][0])", lambda result: result == 7),
        *[(f"def f(a):\n if len(a) == BIG:\n  {line}", lambda: True) for line in RAISING],
    ],
)
def test_a_fault_that_hides_in_a_corner_of_python_is_not_proved(text, ensures):
    (loop := []).append(loop)
    function = define(text, "f", BIG=1500, ZEROS=[0], LOOP=loop)
    proof = lt.prove(function, [], ensures=[ensures], example=([1],))
    assert proof.status != "proved"


def test_a_list_that_grows_for_ever_does_not_stop():
    function = define("def f(n):\n out = []\n while n == 1500: out.append(0)", "f")
    proof = lt.prove(function, [], ensures=[], example=(1,), decreases=lambda out: 2**31 - len(out))
    assert proof.status != "proved"


@pytest.mark.parametrize(
    "requires",
    [lambda a: not a or a[-1] > 0, lambda a: all(a[p - 1] <= a[p] for p in range(len(a)))],
)
def test_a_negative_index_in_requires_does_not_excuse_wrong_code(requires):
    contract = {"ensures": [lambda result: result == 0], "example": ([1],)}
    proof = lt.prove(lambda a: len(a), [], requires=[requires], **contract)
    assert proof.status == "unsupported" and "negative" in proof.message


AGAIN = """
def f(n):
    x, y = [0], [0]
    for t in (0, 1):
        for k in range(n):
            if t == 1: break
            x, y = [0], [0]
        x[0], y[0] = 1, 2
        if n == BIG: assert x[0] == 1
        x = y
"""
EITHER = "def f(n):\n x, y, t = [0], [1], ()\n c = x if n else y\n "


@pytest.mark.parametrize(
    "text, more",
    [
        (AGAIN, {}),
        (
            EITHER + "for k in range(n): x, y = [0], [1]\n assert n != BIG",
            {"invariant": [lambda c: c[0] >= 0]},
        ),
        (
            EITHER + "while n == BIG: t = (1,)",
            {"decreases": lambda c, t, n: c.count(len(t) + 5) if n == 1500 else 9},
        ),
    ],
)
def test_nothing_is_proved_from_what_a_loop_has_forgotten(text, more):
    assert not lt.prove(define(text, "f", BIG=1500), ensures=[], example=(1,), **more)


STEADY = "def f(n):\n x = 2\n for k in range(n): x = 2\n assert n != BIG"
ENDLESS = "def f(n):\n x, b = 2, np.ones(3, int)\n c = np.ones(n % 2 + 2, int)\n while n == BIG: "


@pytest.mark.parametrize(
    "text, clause, decreases",
    [
        (STEADY, lambda x: x ^ 1 == 3, None),
        (STEADY, lambda x: x | 4 == 6, None),
        (STEADY, lambda x: 7 & x == 2, None),
        (ENDLESS + "x = 2", lambda x: x == 2, lambda x: 1 - (x & x)),
        (ENDLESS + "c = np.ones(2, int)", lambda c: c[0] == 1, lambda b, c: int((c == b)[0])),
    ],
)
def test_a_clause_means_the_same_of_an_unknown_as_of_a_constant(text, clause, decreases):
    function = define(text, "f", BIG=1500)
    assert not lt.prove(function, [clause], ensures=[], example=(1,), decreases=decreases)


GIVEN_UP = """
def g(n):
    if n == BIG: return 0
    return n / 2
def f(n):
    k = 3
    while k > 0:
        k -= 1
        if False:
            if k > g(n): break
    return int(n == BIG)
"""


def test_a_guessed_measure_that_cannot_be_read_does_not_return_for_the_function():
    function = define(GIVEN_UP, "f", BIG=1500)
    proof = lt.prove(function, [], ensures=[lambda result: result == 0], example=(1,))
    assert proof.cause == "code wrong"


def test_an_array_from_empty_like_holds_only_what_is_put_in_it():
    function = define("def f(a):\n out = np.empty_like(a)\n out[1:] = a[1:]\n return out", "f")
    contract = {"invariant": [], "example": (np.array([1]),)}
    assert lt.prove(function, ensures=[lambda a, result: all(result[1:] == a[1:])], **contract)
    assert not lt.prove(function, ensures=[lambda result: not any(result[:1])], **contract)


def test_a_recursive_helper_is_not_one_function_for_the_lists_of_every_index():
    helper = "def head(c, k): return c[0] if k <= 0 else head(c, k - 1)\n"
    text = "def claim(a): return len(a) < BIG or not all(head([p], 0) == a[p] for p in range(BIG))"
    contract = {"requires": [lambda a: a[0] != a[1]], "example": ([1],)}
    ensures = [define(helper + text, "claim", BIG=1500)]
    assert lt.prove(lambda a: None, [], ensures=ensures, **contract).status == "unsupported"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="type parameters came with Python 3.12")
def test_a_type_parameter_is_not_read_as_the_global_that_it_hides():
    source = "def f(n):\n    def g[T]():\n        return T\n    return g() if n == FAR else 0"
    function = define(source, "f", T=0, FAR=1500)
    proof = lt.prove(function, [], ensures=[lambda result: result == 0], example=(1,))
    assert proof.status == "unsupported" and "type parameter" in proof.message
