"""What the model proves and refuses, and what it tells the code above it."""

import ast
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, define
from support.verified import is_proved, open_goals, specification

from lifeteach_tools.prover.model import solver, syntax
from lifeteach_tools.prover.model.goals import Kind, Unsupported
from lifeteach_tools.prover.model.specification import Shape
from lifeteach_tools.prover.model.verification import Verification
from lifeteach_tools.running.limits import Budget

PRIME = """
import lifeteach as lt

def is_prime(n):
    if n < 2:
        return False
    for d in range(2, n):
        if n % d == 0:
            return False
    return True

def no_divisor(n, d): return all(n % q != 0 for q in range(2, d))
def says_whether(n, result): return result == (n >= 2 and no_divisor(n, n))
def prove(): return lt.prove(is_prime, [no_divisor], ensures=[says_whether], example=(7,))
"""


def test_trial_division_is_proved():
    assert define(PRIME, "prove")().status == "proved"


def test_the_small_loop_of_the_manual_has_the_goals_that_it_describes():
    page = (ROOT / "docs/maintainers/prover-model.md").read_text(encoding="utf-8")
    code = page.split("```python")[1].split("lt.prove")[0]
    clear, done, blank = define(f"{code}parts = clear, done, blank", "parts")
    with solver.fresh_context():
        contract = specification(clear, [[done]], ensures=[blank], example=([3, 1, 4],))
        verification = Verification(contract, Budget(60))
    assert [goal.kind for goal in verification.state.goals] == [Kind.SAFE, Kind.STEP, Kind.EXIT]
    assert not verification.open


def test_the_solver_still_knows_what_division_is():
    def proves(claim):
        contract = {"requires": [lambda b: b != 0], "ensures": [claim], "example": (7, 2)}
        return is_proved(specification(lambda a, b: (a // b, a % b), **contract))

    assert proves(lambda a, b, result: result[0] * b + result[1] == a)
    assert not proves(lambda result: result[1] >= 0)


def test_the_solver_runs_where_there_are_no_threads(monkeypatch):
    monkeypatch.setattr(solver, "HAS_THREADS", False)
    monkeypatch.delattr(solver.threading, "Thread")
    assert is_proved(specification(lambda n: n, ensures=[lambda n: n % 2 < 2], example=(7,)))


EFFORT = """
import sys
from support import define
from support.first_loops import LOOPS
import lifeteach as lt
from lifeteach_tools.prover.model.solver import Solver

def counting(self, conditions, check=Solver._check):
    answer = check(self, conditions)
    steps.append(self.solver.statistics().get_key_value("rlimit count"))
    return answer

def prove(name):
    args, contract = LOOPS[name].call("right")
    lt.prove(*args, **contract)

_, prime, *earlier = sys.argv
for name in earlier:
    prove(name)
steps = []
Solver._check = counting
define(prime, "prove")()
prove("shift left")
print(steps)
"""


def test_the_solver_takes_the_very_same_steps_whatever_ran_before():
    def steps(*earlier):
        command = [sys.executable, "-c", EFFORT, PRIME, *earlier]
        return ast.literal_eval(subprocess.check_output(command, cwd=ROOT / "tests", text=True))

    assert steps() == steps("linear search") != []


def digit_sum(n):
    return 0 if n <= 0 else n % 10 + digit_sum(n // 10)


def never_returns(n):
    return 0 if n == 0 else never_returns(n - 1)


def test_a_recursive_helper_is_known_to_return_only_if_it_does():
    def proves(claim):
        return is_proved(specification(lambda n: n, ensures=[claim], example=(1,)))

    assert proves(lambda n: digit_sum(n) == digit_sum(n))
    assert not proves(lambda n: never_returns(n) == never_returns(n))


def test_a_recursive_helper_is_not_one_function_of_a_list_whose_rows_change():
    text = """
def first(rows, n): return rows[0][0] if n <= 0 else first(rows, n - 1)
def f(n):
    rows = [[0]]
    for k in range(1): rows[0][0] = 1
    return rows
def always_zero(rows): return first(rows, 0) == 0
"""
    invariant = [[define(text, "always_zero")]]
    assert not is_proved(specification(define(text, "f"), invariant, example=(1,)))


def test_a_slice_under_a_filter_is_empty_where_the_filter_fails():
    def rest(a, b):
        return [x for row in [b] if len(a) <= len(row) for x in row[len(a) :]]

    def proves(claim):
        return is_proved(specification(rest, ensures=[claim], example=([1], [1])))

    assert proves(lambda a, b, result: len(result) == max(len(b) - len(a), 0))
    assert not proves(lambda a, b, result: len(result) == len(b) - len(a))


def weight(row, n):
    """With a length of -1, this would say that `weight == 1 - weight`."""
    return 1 + sum(weight(row, n) for _ in row)


def weight_of_top(rows, n):
    return 1 + sum(weight_of_top(rows, n) for _ in rows[0])


@pytest.mark.parametrize(
    "claim",
    [
        lambda a: (len(a) != 8 or weight(a[8:], 0) == 1) and len(a) != 7,
        lambda a: (len(a) != 8 or weight_of_top(np.zeros((1, len(a) - 8)), 0) == 1) and len(a) != 7,
    ],
    ids=["slice", "array"],
)
def test_a_recursive_helper_says_nothing_of_a_path_on_which_it_is_not_called(claim):
    assert not is_proved(specification(lambda a: None, ensures=[claim], example=([1],)))


def test_an_argument_of_an_unusual_numpy_type_is_not_forgotten():
    def f(x, n):
        if n:
            x = 0
        return x

    example = (np.longlong(1), 1)
    assert not is_proved(specification(f, ensures=[lambda result: result == 0], example=example))
    with pytest.raises(TypeError):
        Shape.of("x", np.timedelta64(1, "s"))


@pytest.mark.parametrize(
    "line",
    ["return a[3]", "if a: raise ValueError", "assert a", "return 1 // len(a)", "return max(a)"],
)
def test_whatever_may_raise_leaves_a_goal_at_its_line(line):
    (goal,) = open_goals(specification(define(f"def f(a):\n {line}", "f"), example=([1],)))
    assert (goal.kind, goal.place.number) == (Kind.SAFE, 2)


@pytest.mark.parametrize(
    "indices",
    ["range(len(a) - 1, n - 1, -1)", "reversed(range(n, len(a)))", "range(n, len(a))[::-1]"],
)
def test_the_ways_to_count_down_share_an_invariant(indices):
    function = define(f"def f(a, n):\n for k in {indices}: a[k] = 0", "f")

    def cleared(a, k):
        return k < len(a) and all(a[p] == 0 for p in range(k + 1, len(a)))

    contract = {"ensures": [lambda a, n: not any(a[n:])], "requires": [lambda n: n >= 0]}
    assert is_proved(specification(function, [[cleared]], example=([1], 0), **contract))


PALINDROME = """
def f(word):
    for k in range(len(word) // 2):
        if word[k] != word[len(word) - 1 - k]:
            return False
    return True
invariants = [[lambda word, k: all(word[p] == word[len(word) - 1 - p] for p in range(k))]]
def claim(word, result):
    return result == all(word[p] == word[len(word) - 1 - p] for p in range(len(word)))
"""
VOWELS = """
def f(word):
    count = 0
    for letter in word:
        if letter in "aeiou":
            count += 1
    return count
invariants = [[lambda word, turn, count: count == sum(1 for c in word[:turn] if c in "aeiou")]]
def claim(word, result): return result == sum(c in "aeiou" for c in word)
"""
GRID_TOTAL = """
def f(grid):
    total = 0
    for i in range(len(grid)):
        for j in range(len(grid[i])):
            total += grid[i][j]
    return total
invariants = [
    [lambda grid, i, total: total == sum(sum(grid[r]) for r in range(i))],
    [lambda grid, i, j, total: total == sum(sum(grid[r]) for r in range(i)) + sum(grid[i][:j])],
]
def claim(grid, result): return result == sum(sum(row) for row in grid)
"""
CLEAR_ROWS = """
def f(grid):
    for row in grid:
        for j in range(len(row)):
            row[j] = 0
def blank(rows): return all(x == 0 for row in rows for x in row)
invariants = [
    [lambda grid, turn: blank(grid[:turn])],
    [lambda grid, turn_1: blank(grid[:turn_1]), lambda row, j: not any(row[:j])],
]
def claim(grid): return blank(grid)
"""
GUARDED = """
def f(values):
    if not isinstance(values, list):
        raise TypeError(f"not a list: {values}")
    total = 0
    for value in values:
        if isinstance(value, (int, float)):
            total += value
    return total
invariants = [[lambda values, turn, total: total == sum(values[:turn])]]
def claim(values, result): return result == sum(values)
"""


@pytest.mark.parametrize(
    "text, example, correct, faulty",
    [
        (PALINDROME, "noon", "len(word) // 2", "len(word) // 2 - 1"),
        (VOWELS, "noon", 'letter in "aeiou"', 'letter in "aeio"'),
        (GRID_TOTAL, [[1, 2]], "+= grid[i][j]", "+= grid[i][0]"),
        (CLEAR_ROWS, [[1, 2]], "row[j] = 0", "grid[0][j] = 0"),
        (GUARDED, [1], "(int, float)", "(bool, float)"),
    ],
    ids=["palindrome", "vowels", "grid total", "clear rows", "isinstance"],
)
def test_strings_grids_and_type_checks_are_proved_only_when_correct(text, example, correct, faulty):
    def proves(source):
        function, invariants, claim = define(f"{source}parts = f, invariants, claim", "parts")
        return is_proved(specification(function, invariants, ensures=[claim], example=(example,)))

    assert proves(text)
    assert not proves(text.replace(correct, faulty))


@pytest.mark.parametrize("example", [[[0] * 2] * 2, [[1], [1, 2]], [[1], 2], [["a"]], ["a"]])
def test_a_grid_has_separate_rows_of_numbers_and_of_one_length(example):
    with pytest.raises(TypeError):
        Shape.of("grid", example)


@pytest.mark.parametrize(
    "text, advice",
    [
        ("def f(a):\n for i in range(9): a[-1 - i]", "`len(a) - 1 - i`"),
        ("def f(a):\n a[-len(a)]", "`len(a) - len(a)`"),
        ("def f(a):\n best = float('-inf')", "`best = values[0]`"),
        ("def f(a):\n best = -np.inf", "`best = values[0]`"),
        ("def f(a):\n def g(*args): pass", "one list"),
        ("def f(a):\n return f(a)", "calls itself"),
        ("def g(a):\n return f(a) + f(a)\ndef f(a): return g(a) + g(a)", "calls itself"),
        ("def f(a):\n return str(a[0])", "`n % 10`"),
        ("def f(a):\n return len(set(a))", "no two entries are equal"),
        ("def f(a):\n return '' + 'a'", "on a list of numbers"),
        ("def f(a):\n with a: pass", "`with`"),
        ("def f(a):\n if False: yield", "`yield`"),
    ],
)
def test_a_refusal_says_what_to_write_instead(text, advice):
    with pytest.raises(Unsupported) as refusal:
        open_goals(specification(define(text, "f"), example=([1],)))
    assert advice in str(refusal.value) and refusal.value.place


def test_a_field_that_is_not_on_the_allow_list_is_refused(monkeypatch):
    """As a new field of a later Python would be."""
    monkeypatch.setitem(syntax.ALLOWED, ast.While, "test body")
    syntax.require_readable(define("def f():\n while 0: pass", "f"))
    with pytest.raises(Unsupported):
        syntax.require_readable(define("def f():\n while 0: pass\n else: pass", "f"))
