"""The checker on exercises about ordinary Python values, as a homework sets them."""

import ast
import copy
import random

import pytest
from support import define

import lifeteach as lt

pytestmark = pytest.mark.usefixtures("own_exercises")


def set_exercise(source, **options):
    name = ast.parse(source).body[-1].name
    lt.exercise(**options)(define(source, name))
    return lambda answer: lt.check(define(answer, name))


UNIQUE = "def unique(items):\n    return list(dict.fromkeys(items))"
LISTS = [([],), ([1],), ([2, 1, 2],), ([5, 3, 5, 9, 3, 1, 9, 4],)]


@pytest.mark.parametrize(
    "body, mistake, words",
    [
        ("return tuple(dict.fromkeys(items))", None, "a tuple, and a list was asked for"),
        ("return [float(x) for x in dict.fromkeys(items)]", None, "a float, and an int"),
        ("yield from dict.fromkeys(items)", None, "yours is a generator"),
        ("return sorted(set(items))", None, "should be [2, 1], but yours is [1, 2]"),
        ("print(list(dict.fromkeys(items)))", "no-return", "yours is None"),
        ("items[:] = dict.fromkeys(items); return items", "changes-input", "changed `items`"),
        (
            "seen += [x for x in dict.fromkeys(items) if x not in seen]; return seen",
            "keeps-state",
            "",
        ),
        ("return [10**5000]", None, "should be []"),
        ("raise KeyError(10**5000)", None, "KeyError"),
        ("items.append(items); return items", "changes-input", "changed `items`"),
        ("return unique(items)", None, "calling itself"),
        ("return [items[0]]", None, "items = []"),
        ("return type('X', (), {'__repr__': None, '__eq__': lambda *_: True})()", None, "a X"),
        ("return np.array([[1, 2], None], object)", None, "[[1, 2], None]"),
    ],
)
def test_wrong_answers_to_a_list_exercise(body, mistake, words):
    check = set_exercise(UNIQUE, cases=LISTS)
    verdict = check(f"def unique(items, seen=[]):\n    {body}")
    assert (verdict.status, verdict.mistake) == ("failed", mistake) and words in verdict.message
    assert "failed" in verdict._repr_html_()
    assert check(UNIQUE), "one answer spoilt the cases for the next"


def test_recursion_printing_and_annotations_are_no_fault():
    answer = define(
        "def unique(items):\n    print(items)\n"
        "    return items and [items[0]] + unique([x for x in items if x != items[0]])",
        "unique",
    )
    if hasattr(answer, "__annotate__"):  # from Python 3.14, an annotation is run only on demand
        answer = define(UNIQUE.replace("(items):", "(items: lst[nothing]) -> 1 / 0:"), "unique")
    set_exercise(UNIQUE, cases=LISTS)
    assert lt.check(answer)


def test_none_can_be_the_right_result():
    source = "def find(items, x):\n    if x in items:\n        return items.index(x)"
    check = set_exercise(source, cases=[([], 1), ([4, 1], 1), ([4], 2)])
    assert check(source)
    verdict = check(source + "\n    return -1")
    assert verdict.mistake is None and "should be None, but yours is -1" in verdict.message


def test_an_answer_in_place_has_to_do_something():
    source = "def reverse(items):\n    items.reverse()"
    check = set_exercise(source, cases=LISTS)
    assert "never changes `items`" in check("def reverse(items):\n    return items[::-1]").message
    assert check(source)


def test_both_results_count_if_one_is_written_and_one_returned():
    source = "def drain(items):\n    n = len(items)\n    items.clear()\n    return n"
    check = set_exercise(source, cases=LISTS, writes="items")
    assert check(source) and "should return 1, not 0" in check(source + " * 0").message


def test_an_answer_may_change_what_the_reference_changes():
    check = set_exercise("def top(items):\n    items.sort()\n    return items[-1:]", cases=LISTS)
    assert check("def top(items):\n    return sorted(items)[-1:]")
    assert check("def top(items):\n    items.sort(reverse=True)\n    return items[:1]")


def test_generators_are_run_out_when_the_reference_is_one():
    check = set_exercise("def each(items):\n    yield from items", cases=LISTS)
    assert check("def each(items):\n    return iter(items)")
    assert not check("def each(items):\n    while True:\n        yield 1")


def test_a_long_case_is_cut_down():
    cases = [([],), (random.Random(0).sample(range(100), 60),)]
    check = set_exercise(UNIQUE, cases=cases)
    verdict = check("def unique(items):\n    return sorted(items)")
    [items] = eval(verdict.example, {"unique": lambda *args: args})
    assert len(items) == 2 and items[0] > items[1]


def shuffled(n):
    return random.Random(n).sample(range(n), n)


@pytest.mark.parametrize(
    "make, fair",
    [
        (lambda n: (sorted(shuffled(n)), n - 1), lambda a, b: a == sorted(a) and b in a),
        (lambda n: (shuffled(n), 0), lambda a, b: sorted(a) == list(range(len(a)))),
        (lambda n: ([7] * n, n // 2), lambda a, b: b < len(a)),
        (lambda n: (shuffled(n), [n] * n), lambda a, b: len(a) == len(b) > 0),
        (lambda n: ([shuffled(n)] * n, 0), lambda a, b: {len(row) for row in a} == {len(a)}),
        (lambda n: (shuffled(n) + shuffled(n)[::-1], 0), lambda a, b: a == a[::-1]),
        (lambda n: ([("M", k) for k in range(n)], 0), lambda a, b: set(map(len, a)) == {2}),
        (lambda n: ({k: [(k + 1) % n] for k in range(n)}, 0), lambda a, b: len(a) in (2, 5, 9)),
    ],
)
def test_a_case_that_is_cut_down_keeps_what_every_case_keeps(make, fair):
    check = set_exercise("def size(a, b):\n    return len(a)", cases=list(map(make, (9, 2, 5))))
    verdict = check("def size(a, b):\n    return -1")
    assert eval(verdict.example, {"size": fair}), verdict.example


def test_the_cases_themselves_are_left_alone():
    cases = copy.deepcopy(LISTS)
    set_exercise(UNIQUE, cases=cases)("def unique(items):\n    items.clear()")
    assert cases == LISTS
