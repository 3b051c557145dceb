import copy

import numpy as np
import pytest
from support import define

from lifeteach_tools.running.limits import OutOfTime, limited
from lifeteach_tools.running.trace import Trace


def traced(source, *args):
    with limited(5, 5) as limits:
        return Trace(limits, define(source, "f"), *args)


def heads(trace, name):
    return [(trace.moments[head.moment].values.get(name), head.leaving) for head in trace.heads]


def touched(trace, action):
    names = {s: name for moment in trace.moments for name, s in moment.arrays.items()}
    return [(names[s], *index) for m in trace.moments for s, index in getattr(m, action)]


@pytest.mark.parametrize(
    "loop, values",
    [
        ("for k in range(n):\n        pass", [0, 1, 2, 3]),
        ("for k in range(n): n += 1", [0, 1, 2, 3]),
        ("for k in range(\n        7, n, -2\n    ):\n        continue", [7, 5, 3]),
        ("for k in range(n, 0):\n        pass", [3]),
        ("for k in reversed(range(n)):\n        pass", [2, 1, 0, -1]),
        ("for k, x in enumerate([7, 8], start=1):\n        [y for y in (x, x)]", [1, 2, 3]),
        ("for k in reversed(range(5, n)):\n        pass", [2]),
        ("for k in range(5, n)[::-1]:\n        pass", [2]),
        ("for k in list(range(n)):\n        pass", [0, 1, 2, 3]),
        ("for _, (k, _) in enumerate([[4, 0], [6, 0]]):\n        pass", [4, 6, None]),
        ("for k in [5, 9]:\n        pass", [5, 9, None]),
        ("k = 0\n    while k < n:\n        k += 1", [0, 1, 2, 3]),
        (
            "k = 0\n    while (k < n\n           and n):\n        k += 1\n        continue",
            [0, 1, 2, 3],
        ),
        ("k = 0\n    while k < n: k += 1", [0, 1, 2, 3]),
    ],
)
@pytest.mark.parametrize("after", ["", "\n    return n"])
def test_every_head_has_the_value_about_to_be_used(loop, values, after):
    trace = traced(f"def f(n):\n    {loop}{after}", 3)
    assert heads(trace, "k") == [(k, n == len(values)) for n, k in enumerate(values, 1)]
    assert [head.turn for head in trace.heads] == list(range(len(values)))


def test_break_and_a_crash_are_not_exits():
    source = "def f(a):\n    k = 0\n    while True:\n        if a[k]: break\n        k += 1"
    assert heads(traced(source, [0, 1]), "k") == [(0, False), (1, False)]
    crashed = traced("def f(a):\n    k = 0\n    while a[k]:\n        k += 1", [1])
    assert heads(crashed, "k") == [(0, False), (1, False)]
    assert isinstance(crashed.outcome.error, IndexError)


def test_loops_in_a_function_that_is_called():
    source = """def total(a, n):
    s = 0
    for k in range(n):
        s += a[k]
    return s
def f(a):
    for i in (1, 0):
        a[i] = total(a, i + 1)"""
    trace = traced(source, [3, 4])
    depths = [len(trace.moments[head.moment].inside) for head in trace.heads]
    assert depths == [1, 2, 2, 2, 1, 2, 2, 1]
    assert [m.line for m in trace.moments if m.writes] == [8, 8]
    assert trace.given[0].states == [[3, 4], [3, 7]]


@pytest.mark.parametrize("kind", [list, np.array])
@pytest.mark.parametrize("made", ["[0] * 2", "np.zeros(2, int)", "[0 for _ in (1, 2)]"])
def test_reads_and_writes_of_arguments_and_of_local_arrays(kind, made):
    source = f"def f(a):\n    b = {made}\n    b[1] = a[-1]\n    a[0] = b[0] + sum(a[1:])"
    trace = traced(source, kind([5, 6, 7]))
    assert touched(trace, "reads") == [("a", 2), ("b", 0), ("a", 1), ("a", 2)]
    assert touched(trace, "writes") == [("b", 1), ("a", 0)]


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_row_of_a_table_is_part_of_the_table(kind):
    source = "def f(t):\n    for row in t:\n        row[0] = row[1]\n    return t[0][0]"
    trace = traced(source, kind([[1, 2], [3, 4]]))
    assert touched(trace, "writes") == [("t", 0, 0), ("t", 1, 0)]
    assert [(read.cell, read.place.number) for read in trace.stale] == [((0, 0), 4)]


@pytest.mark.parametrize(
    "body",
    [
        "b = a\n    b.append(1)\n    return a",
        "b = c = [1]\n    b[0] = 2\n    return c",
        "row = [0]\n    t = [row, row]\n    t[0][0] = 5\n    return t, row",
        "t = [[0] * 2] * 2\n    t[0][0] = 5\n    return t",
        "t = []\n    t.append([1])\n    row = t[0]\n    row[0] = 9\n    return t",
        "b = a[:]\n    b.sort()\n    a[1:] = b\n    del a[0]\n    return a + b",
        "a[:] = []\n    a[5:] = [1, 2]\n    return a",
        "for x in a:\n        a.remove(x)\n    return a",
        "import copy\n    b = copy.deepcopy(a)\n    b[0] = 0\n    return b, a == b",
        "b = np.array(a)\n    c = b[::-1]\n    c[0] = 0\n    b += 1\n    return b.tolist()",
        "b = np.zeros(2)\n    def g():\n        b[0] = 1\n    g()\n    return list(b)",
        "return a[0] + f(a[1:]) if a else 0",
        "a.append(a)\n    return len(a)",
    ],
)
def test_watching_changes_nothing(body):
    source, given = f"def f(a):\n    {body}", [3, 1, 2]
    trace = traced(source, given)
    assert trace.outcome.error is None and given == [3, 1, 2]
    assert trace.outcome.value == define(source, "f")(copy.copy(given))


def test_a_list_that_grows_for_ever_is_stopped():
    trace = traced("def f(a):\n    while True:\n        a.append(0)", [])
    assert isinstance(trace.outcome.error, OutOfTime)
    assert sum(map(len, trace.given[0].states)) < 3_000_000
