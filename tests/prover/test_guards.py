"""Every guard is needed: each has a program on which the model is wrong without it."""

import ast
import textwrap
from collections import Counter

import numpy as np
import pytest
from support import ROOT, define
from support.modelled import ModelIsWrong, compare_call
from support.verified import is_proved, open_goals, specification

from lifeteach_tools.prover.model.goals import Kind, Limit
from lifeteach_tools.prover.model.symbolic import guards

GIVEN = {
    "a": [3, 1, 3],
    "huge": 2**70,
    "row": np.array([True, False, True]),
    "small": np.array([200, 100, 7], np.uint8),
    "word": "noon",
}
PROGRAMS = {
    Limit.OPERAND: "return small[0] + 100 * a[0]",
    Limit.COMPARISON: "return row[0] == huge",
    Limit.CONVERSION: "small[0] = -a[0]",
    Limit.CONVERTED_ENTRY: "return np.array([-a[0]], np.uint8)[0]",
    Limit.SUM_START: "return sum(small, 100 * a[0])",
    Limit.FILL_VALUE: "return np.full(1, huge, bool)[0]",
    Limit.RANGE_LENGTH: "return len(range(huge))",
    Limit.REPEAT_SIZE: "return [0] * -huge",
    Limit.LARGE_INDEX: "try:\n    small[2**63]\nexcept IndexError:\n    pass",
    Limit.LARGE_POSITION: "a.insert(huge, 0)",
    Limit.WIDE_ARRAY: "return len(np.zeros((0, huge)))",
    Limit.LARGE_FLOAT: "return 1.0 + huge == huge",
    Limit.FLOAT_SUM: "b = 2.0**52 + a[0]\nreturn np.sum([-b, 0.0, b, b - 1, -b, 0.0, 0.0, 0.0])",
    Limit.NUMPY_DIVISION: "return np.ones(1)[0] // 0",
    Limit.NEGATIVE_POWER: "return 2 ** -a[0]",
    Limit.BITWISE: "return a[0] & a[2]",
    Limit.REPEAT_TYPE: "return [0] * row[0]",
    Limit.BYTES_TYPE: "return bytearray(1.0)",
    Limit.INDEX_TYPE: "return small[True]",
    Limit.POP_INDEX: "return a.pop(-2)",
    Limit.ITEM_INDEX: "return small.item(-1)",
    Limit.WRITTEN_SHAPES: "small[:] = a[:2]",
    Limit.COMPARED_SHAPES: "return (small == small[:2]).all()",
    Limit.EMPTY_LIST: "return np.array(a[3:])",
    Limit.SUBSTRING: "return 'oo' in word",
    Limit.RESIZED: "b = [1]\nfor x in b:\n    b += [2] * (2 - x)\nreturn x",
    Limit.TRY: "try:\n    return 1 // (a[0] - 3)\nexcept IndexError:\n    return 0",
    Limit.LONG_WHILE: "k = 0\nwhile k < 10 * a[0]:\n    k += 1\nreturn k",
    Limit.LONG_FOR: "t = 0\nfor x in a:\n    assert t < 2\n    t += 1",
    Limit.UNREAD: "return (None if row[0] else 1) + 1",
}


def switch_off(limit, monkeypatch):
    """Make one guard add no goal, and take its condition to be true."""
    usual = guards._show_exact

    def unless_off(state, which, *args, **options):
        return which is limit or usual(state, which, *args, **options)

    monkeypatch.setattr(guards, "_show_exact", unless_off)


@pytest.mark.parametrize("limit", PROGRAMS, ids=lambda limit: limit.name)
def test_the_model_is_wrong_without_each_guard(limit, monkeypatch):
    body = textwrap.indent(PROGRAMS[limit], "    ")
    text = f"import numpy as np\ndef f({', '.join(GIVEN)}):\n{body}\n"
    assert compare_call(text, **GIVEN) == "inexact"
    switch_off(limit, monkeypatch)
    with pytest.raises(ModelIsWrong):
        compare_call(text, **GIVEN)


def test_a_negative_index_in_requires_would_excuse_wrong_code(monkeypatch):
    contract = specification(
        lambda a: len(a),
        requires=[lambda a: all(a[p - 1] <= a[p] for p in range(len(a)))],
        ensures=[lambda result: result == 0],  # false of [7], which `requires` really allows
        example=([1],),
    )
    assert [goal.limit for goal in open_goals(contract)] == [Limit.INDEX_IN_REQUIRES]
    switch_off(Limit.INDEX_IN_REQUIRES, monkeypatch)
    assert is_proved(contract)


def test_each_guard_has_a_limit_of_its_own_and_so_a_test():
    used = Counter()
    for path in (ROOT / "lifeteach_tools/prover/model").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for argument in call.args if isinstance(call, ast.Call) else ():
                match argument:
                    case ast.Attribute(ast.Name("Limit"), name):
                        used[Limit[name]] += 1
    assert used == Counter([*PROGRAMS, Limit.INDEX_IN_REQUIRES]) == Counter(Limit)


STEADY = "def f(n):\n x = 2\n for k in range(n): x = 2\n assert n != 1500"


@pytest.mark.parametrize(
    "clause",
    [
        lambda x: x ^ 1 == 3,
        lambda x: 7 & x == 2,
        lambda x: np.array([5, 6, 7]).item(x) == 7 and x | 4 == 6,
        lambda x: len([0] * (x if x > 5 else 2)) == x and x & x == 2,
    ],
)
def test_a_clause_that_is_exact_only_of_constants_is_not_assumed_wrongly(clause):
    """Each is true when x is 2, and would be a contradiction if `^` were only for 0 and 1."""
    goals = open_goals(specification(define(STEADY, "f"), [[clause]], example=(1,)))
    assert Kind.SAFE in {goal.kind for goal in goals}


@pytest.mark.parametrize(
    "make_row",
    [
        "row = np.zeros(n, dtype=bool)",
        "row = bytearray(n)",
        "row = np.ones((n, 1))",
        "row = [0] * max(n + 1, 0); row.pop()",
    ],
)
@pytest.mark.parametrize(
    "use",
    ["[count(m) for m in (n,)]", "sum(count(m) for m in (n, n))", "any(count(m) for m in [n])"],
)
def test_a_negative_size_in_a_comprehension_proves_nothing(make_row, use):
    text = f"def count(n):\n {make_row}\n for x in row: pass\n return 0\ndef f(n): return {use}"
    function = define(text, "f")

    def proved_if(requires):
        return is_proved(specification(function, [[]], requires=[requires], example=(1,)))

    assert proved_if(lambda n: 0 <= n < 1000)
    assert not proved_if(lambda n: -1000 < n < 1000)
