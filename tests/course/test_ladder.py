"""Lessons 05 and 08: an invariant passes in any style, and a wrong one is told why."""

import pytest
from released import record
from support import define

import lifeteach as lt

THEIR_LOOP = """
def add_weight(possible, weight):
    for place in range(len(possible) - 1, -1, -1):
        if place >= weight and possible[place - weight]:
            possible[place] = True
"""

EMPTY_LOOP = """
def add_weight(possible, weight):
    weight = len(possible)
    for t in range(0):
        pass
"""

WITH_A_SLICE = """
def add_weight(possible, weight):
    for t in range(0):
        pass
    possible[:] = [p or (t >= weight and possible[t - weight]) for t, p in enumerate(possible)]
"""

FROM_A_COPY = """
def add_weight(possible, weight):
    old = possible[:]
    for t in range(len(old)):
        possible[t] = old[t] or (t >= weight and old[t - weight])
def f(possible, old, weight, t):
    return all(
        possible[p] == (old[p] or (p < t and p >= weight and old[p - weight]))
        for p in range(len(old))
    )
"""

WORKED_8J = lt.solution("8J").replace("weight_invariant", "f")
# The contract speaks of the weight that was given, whatever becomes of the variable.
COUNTS_WEIGHT_DOWN = WORKED_8J.replace("[t - weight]\n", "[t - weight]\n    weight = 0\n")


def walking(totals):
    return WORKED_8J.replace("range(len(possible) - 1, weight - 1, -1)", totals)


ANSWERS = [
    ("8A", "passed", "def f(k, values, target): return target not in values[:k]"),
    (
        "8A",
        "passed",
        """def f(values, target, k):
    for p in range(k):
        if values[p] == target:
            return False
    return True""",
    ),
    ("8A", "too-weak", "def f(k): return True"),
    ("8A", "false-clause", "def f(values, target, k): return target not in values[: k + 1]"),
    ("8B", "passed", "def f(values, k, best): return best == max(values[:k])"),
    (
        "8B",
        "passed",
        "def f(values, k, best): return best in values and all(x <= best for x in values[:k])",
    ),
    ("8B", "too-weak", "def f(values, k, best): return all(values[p] <= best for p in range(k))"),
    ("8B", "false-clause", "def f(values, best): return best == max(values)"),
    ("8C", "false-clause", "def f(old_values, k, previous): return previous == old_values[k - 1]"),
    (
        "8C",
        "too-weak",
        "def f(old_values, k, previous): return k == 0 or previous == old_values[k - 1]",
    ),
    (
        "8C",
        "passed",
        """def f(old_values, k, previous):
    if k == 0:
        return previous == 0
    return previous == old_values[k - 1]""",
    ),
    (
        "8D",
        "passed",
        """def f(row, old_row, k):
    sums = [row[p] == old_row[p] + old_row[p - 1] for p in range(len(row)) if p > k]
    return row[: k + 1] == old_row[: k + 1] and all(sums)""",
    ),
    (
        "8D",
        "too-weak",
        """def f(row, old_row, k):
    return all(row[p] == old_row[p] + old_row[p - 1] for p in range(k + 1, len(row)))""",
    ),
    ("8D", "false-clause", "def f(row, old_row, k): return row[k:] == old_row[k:]"),
    (
        "8F",
        "passed",
        """def f(values, old_values, low, high):
    n = len(values)
    return low >= 0 and high == n - 1 - low and all(
        values[p] == (old_values[p] if low <= p <= high else old_values[n - 1 - p])
        for p in range(n)
    )""",
    ),
    ("8F", "false-clause", "def f(low, high): return low <= high"),
    ("8G", "passed", "def f(values, low): return len(values) - low"),
    ("8G", "passed", "def f(high): return high"),
    ("8G", "passed", "def f(low, high): return high - low - 1"),
    ("8G", "passed", "def f(low, high): return (high - low + 1) // 2"),
    (
        "8G",
        "negative-measure",
        "def f(low, high): return high - low - 2",
    ),  # -1 when the last turn begins
    ("8G", None, "def f(low, high): return abs(high - low)"),  # 1 before and after the last turn
    ("8G", "negative-measure", "def f(values, low, high): return high - low - len(values) // 50"),
    ("8G", None, "def f(low): return low"),
    ("8G", "negative-measure", "def f(low): return -low"),
    ("8G", None, "def f(low, high): return low + high"),
    (
        "8H",
        "boundary-off-by-one",
        lt.solution("8H").replace("search", "f").replace("high = middle", "high = middle - 1"),
    ),
    (
        "8H",
        "never-finishes",
        lt.solution("8H").replace("search", "f").replace("middle + 1", "middle"),
    ),
    ("8H", "does-not-halve", "def f(values, target): return sum(x < target for x in values)"),
    ("8I", "passed", THEIR_LOOP + "f = add_weight"),
    (
        "8I",
        "mixed-generations",
        THEIR_LOOP.replace("len(possible) - 1, -1, -1", "len(possible)") + "f = add_weight",
    ),
    (
        "8I",
        "second-board",
        """def f(possible, weight):
    old = possible[:]
    for t in range(weight, len(old)):
        possible[t] = old[t] or old[t - weight]""",
    ),
    (
        "8J",
        "passed",
        THEIR_LOOP
        + """def f(possible, old_possible, weight, place):
    old = old_possible
    return all(
        possible[p] == (old[p] or (p > place and p >= weight and old[p - weight]))
        for p in range(len(old))
    )""",
    ),
    ("8J", "too-weak", THEIR_LOOP + "def f(place): return place >= -1"),
    ("8J", "too-weak", THEIR_LOOP + "def f(): return []"),
    ("8J", "too-weak", THEIR_LOOP + "def f(): return (lambda place: place >= -1,)"),
    ("8J", None, EMPTY_LOOP + "def f(possible): return True"),
    ("8J", None, WITH_A_SLICE + "def f(possible): return True"),
    ("8J", "passed", FROM_A_COPY),
    ("8J", "passed", COUNTS_WEIGHT_DOWN),
    ("8J", "passed", walking("reversed(range(weight, len(possible)))")),
    ("8J", "passed", walking("range(weight, len(possible))[::-1]")),
    ("5A", "passed", "def f(r, c, i, j): return (r, c) < (i, j)"),
    ("5A", None, "def f(r, c, i, j): return r * 4 + c < i * 4 + j"),
    ("5A", None, "def f(r, c, i, j): return r * 100000 + c < i * 100000 + j"),
    (
        "5D",
        "passed",
        """def f(board, old, i, j, r, c):
    print(r, c)
    return r < i or (r == i and c < j) or board[r][c] == old[r][c]""",
    ),
]


@pytest.mark.parametrize("label, expected, source", ANSWERS, ids=[a[0] for a in ANSWERS])
def test_an_answer(label, expected, source):
    verdict = lt.check(define(source, "f"), label)
    assert ("passed" if verdict else verdict.mistake) == expected, verdict
    record.compare("ladder", record.answer_key(label, source), record.of_verdict(verdict))
    assert verdict.status != "not attempted"
    assert verdict.panels or expected not in ("too-weak", "false-clause")


@pytest.mark.parametrize(
    "label, source, given",
    [
        ("8C", "def f(k): return True", "are_differences"),
        ("8C", "def f(): return (lambda previous: previous == previous,)", "are_differences"),
        ("5D", "def f(board, old, i, j, r, c): return r <= i or board[r][c] == old[r][c]", "_old_"),
    ],
)
def test_a_clause_that_the_student_cannot_edit_is_not_blamed(label, source, given):
    verdict = lt.check(define(source, "f"), label)
    assert verdict.mistake == "too-weak" and verdict.panels and given not in verdict.message


@pytest.mark.parametrize(
    "measure, words",
    [
        ("high - low - 2", "is -1 before it, and -3 after"),
        ("low - high", "is -1 before it, and 1 after"),
        ("np.int64(low)", "get smaller"),
        ("low < high", "a whole number"),
        ("values[100]", "IndexError"),
    ],
)
def test_a_wrong_measure_is_shown_on_a_real_turn(measure, words):
    verdict = lt.check(define(f"def f(values, low, high): return {measure}", "f"), "8G")
    assert words in verdict.message and "`low` = 0 and `high` = 1" in verdict.message


def test_8h_never_asks_for_another_invariant():
    source = "from bisect import bisect_left\ndef f(values, x): return bisect_left(values, x)"
    verdict = lt.check(define(source, "f"), "8H")
    assert not verdict and verdict.message.endswith("change your code to keep it.")


@pytest.mark.parametrize("answer", ["True", "[]", "()", "[lt.INVARIANT[0]]"])
def test_8j_asks_for_the_loop_only_when_it_is_missing(answer):
    source = f"def f(): return {answer}"
    assert "run that cell" in lt.check(define(source, "f"), "8J").message
    assert "run that cell" not in lt.check(define(THEIR_LOOP + source, "f"), "8J").message


def test_an_entry_that_the_loop_only_reads_is_never_crossed_out():
    verdict = lt.check(define("def f(values, best): return best in values", "f"), "8B")
    marks = [panel.marks for panel in verdict.panels]
    assert any(each.get("focus") for each in marks) and not any(each.get("wrong") for each in marks)


@pytest.mark.parametrize("name", ["is_new", "is_done"])
def test_5a_answers_to_both_of_its_names(name):
    verdict = lt.check(define(lt.solution(name), name))
    assert verdict and verdict.exercise == "is_new"
