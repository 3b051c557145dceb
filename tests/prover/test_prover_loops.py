"""`prove` with a contract of the user's own."""

import _thread
import subprocess
import sys
import threading

import numpy as np
import pytest
from released import record
from support import define, sample
from support.first_loops import LOOPS

import lifeteach as lt
from lifeteach_tools.course.exercises.lesson04 import add_neighbours
from lifeteach_tools.running.limits import limited, no_printing


def prove_loop(name, variant="right", **more):
    args, contract = LOOPS[name].call(variant)
    proof = lt.prove(*args, **contract | more)
    if not more:
        record.compare("loops", f"{name}: {variant}", record.of_proof(proof))
    return proof


@pytest.mark.parametrize("name", sample(list(LOOPS), 2))
def test_a_first_course_loop_is_proved(name):
    proof = prove_loop(name)
    assert proof.status == "proved", proof
    assert {result for *_, result in proof.table} == {"holds"}


@pytest.mark.parametrize("name", sample(list(LOOPS), 10))
def test_a_fault_is_told_from_a_missing_clause(name):
    assert prove_loop(name, "faulty").cause == "code wrong"
    assert prove_loop(name, "weak").cause == "invariant too weak"


def total(values):
    so_far = 0
    for k in range(len(values)):
        so_far += values[k]
    return so_far


def prove_total(*clauses, function=total, **more):
    ensures = [lambda result, values: result == sum(values)]
    return lt.prove(function, clauses, **{"ensures": ensures, "example": ([1, 2],)} | more)


def is_sum(so_far, values, k):
    return so_far == sum(values[:k])


def clause(body):
    return define("def claim(so_far, values, old_values, k):\n    " + body, "claim")


@pytest.mark.parametrize(
    "body",
    [
        "t = 0\n    for p in range(k):\n        t += values[p]\n    return t == so_far",
        "if k == 0:\n        return so_far == 0\n    return so_far == sum(v for v in values[:k])",
        "return so_far + sum(values[k:]) == sum(old_values) and 0 <= k <= len(values)",
        "ok = True\n    for v in values:\n        if v != v:\n            ok = False\n"
        "    return ok and so_far == sum([values[p] for p in range(len(values[:k]))])",
    ],
)
def test_a_clause_may_be_written_in_any_style(body):
    assert prove_total(clause(body)).status == "proved"


@pytest.mark.parametrize(
    "body, advice",
    [
        ("return so_far == sum(values[:k]), k >= 0", "with `and`"),
        ("return sum(values[:k])", "returns a number"),
        ("return [values[p] == old_values[p] for p in range(k)]", "all(...)"),
        ("return (values[p] == old_values[p] for p in range(k))", "`all`"),
        ("return all([values[p] == 7] for p in range(k))", "brackets"),
        ("return k >= 0\n    return so_far == sum(values[:k])", "nothing after"),
    ],
)
def test_a_clause_that_cannot_mean_what_it_says_is_refused(body, advice):
    proof = prove_total(clause(body))
    assert proof.status == "unsupported" and advice in proof.message and proof.line


@pytest.mark.parametrize(
    "body, why",
    [
        ("return so_far == sum(values[: k + 1])", "`so_far` is 0"),
        ("return values[k - 1] == old_values[k - 1]", "index -1 is negative"),
        ("return all(values[p] == 0 for p in k)", "not iterable"),
        ("small = all(values[p] < 1 for p in range(k))\n    return k >= 0 and small", "for p = "),
    ],
)
def test_a_false_clause_is_explained(body, why):
    proof = prove_total(is_sum, clause(body))
    assert (proof.cause, proof.clause) == ("invariant false", "claim") and why in proof.message


def test_a_weak_invariant_is_shown_before_and_after_with_the_entry_that_broke():
    proof = prove_loop("shift left", "weak")
    assert (proof.obligation, proof.clause) == ("step", "done")
    assert proof.message.splitlines()[1:4] == [
        "The obligation “step” fails for `f([0, 0])`.",
        "Before: `a` = [0, 1], `k` = 0.",
        "After: `a` = [1, 1], `k` = 1.",
    ]
    before, after = proof.panels[-2:]
    assert (before.pointers, before.marks["wrong"]) == ({"k": 0}, [(0, 1)])
    assert (after.pointers, after.marks["wrong"]) == ({"k": 1}, [(0, 0)])
    assert "<img" in proof._repr_html_() and "`" not in proof._repr_html_().split("<table")[1]


@pytest.mark.parametrize("test", ["k == 700", "values[k] == 123456"])
def test_a_fault_that_no_small_input_shows_is_found(test):
    text = "def f(values):\n so_far = 0\n for k in range(len(values)):\n  so_far += values[k]\n"
    function = define(f"{text}  if {test}: so_far += 1\n return so_far", "f")
    proof = prove_total(is_sum, function=function)
    assert proof.cause == "code wrong", proof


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


def test_a_requirement_that_never_holds_is_not_a_proof():
    proof = prove_total(requires=[lambda values: len(values) < 0])
    assert proof.status == "unknown" and "can never hold" in proof.message


def test_a_measure_is_guessed_or_given_and_checked():
    def halve(n):
        steps, going = 0, True
        while going:
            n, steps = n // 2, steps + 1
            going = n > 0
        return steps

    contract = {"ensures": [lambda result: result > 0], "example": (5,)}
    invariant = [lambda steps, going: steps > 0 or going and steps == 0]
    assert "`decreases`" in lt.prove(halve, invariant, **contract).message
    assert lt.prove(halve, invariant, decreases=lambda n: n, **contract).status == "proved"
    wrong = lt.prove(halve, invariant, decreases=lambda steps: steps, **contract)
    assert (wrong.cause, wrong.obligation) == ("invariant false", "termination")


def test_a_list_that_is_only_renamed_is_not_changed_in_place():
    def clear(a):
        a = [0] * len(a)

    assert lt.prove(clear, [], ensures=[lambda a: not any(a)], example=([1],)).cause == "code wrong"


@pytest.mark.parametrize("function", [lt.step, lt.evolve, add_neighbours, total, lt.pack])
def test_no_function_is_called_wrong_for_not_being_life(function):
    proof = lt.prove(function)
    assert (
        proof.status == "unsupported" and "ensures" in proof.message and "wrong" not in str(proof)
    )


@pytest.mark.parametrize(
    "more, error, words",
    [
        ({"example": [1, 2]}, TypeError, "comma"),
        ({"example": None}, TypeError, "`example`"),
        ({"example": ([0.5],)}, TypeError, "values must be"),
        ({"ensures": [True]}, TypeError, "`ensures` is a list of functions"),
        ({"ensures": [lambda answer: True]}, ValueError, "asks for answer"),
        ({"ensures": None}, TypeError, "Give `ensures`"),
        ({"decreases": [len, len]}, ValueError, "each `while` loop"),
    ],
)
def test_bad_arguments_are_named(more, error, words):
    with pytest.raises(error, match=words):
        prove_total(is_sum, **more)


def test_several_loops_need_a_list_each():
    (function, invariant), contract = LOOPS["bubble sort"].call()
    with pytest.raises(ValueError, match="has 2 loops"):
        lt.prove(function, invariant[0], **contract)


def test_a_debugging_print_is_no_obstacle_even_inside_the_checker():
    with no_printing():
        assert prove_total(clause("print(k)\n    return so_far == sum(values[:k])"))


def test_a_variable_that_is_not_filled_in_yet_is_not_a_crash():
    def uses_later(n):
        return later if n == 77777 else n

    proof = lt.prove(uses_later, [], ensures=[lambda result, n: result == n], example=(1,))
    later = 0
    assert proof.cause == "code wrong" and "NameError" in proof.message


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")
def test_annotations_are_never_run():
    text = "def claim(so_far: integer, values: array, k):\n return so_far == sum(values[:k])"
    assert prove_total(define(text, "claim")).status == "proved"


def test_proofs_on_two_threads_take_turns_and_other_output_is_kept(capsys):
    found = []
    threads = [threading.Thread(target=lambda: found.append(prove_total(is_sum))) for _ in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [proof.status for proof in found] == ["proved"] * 3

    ready = threading.Event()
    (cell := threading.Thread(target=lambda: ready.wait() and print("from a cell"))).start()
    with limited(5, 5), no_printing():
        ready.set()
        cell.join()
    assert capsys.readouterr().out == "from a cell\n"


@pytest.mark.parametrize("delay", [0.02, 1])
def test_an_interrupt_interrupts(delay):
    def cubes(a, b, c):
        return a**3 + b**3 + c**3

    (timer := threading.Timer(delay, _thread.interrupt_main)).start()
    with pytest.raises(KeyboardInterrupt):
        for _ in range(5):
            lt.prove(cubes, [], 5, ensures=[lambda result: result != 114], example=(1, 1, 1))
    timer.join()
    assert prove_total(is_sum).status == "proved"


def test_a_proof_can_be_imported_without_the_solver():
    code = "import sys, lifeteach_tools.prover.refuting.runs; sys.exit('z3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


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


def test_right_code_is_not_blamed_for_being_slow_or_for_a_negative_index_in_ensures():
    slow = define("def f(n):\n k = 0\n while k < 20000: k += 1\n return 0", "f")
    contract = {"requires": [lambda n: n == 0], "example": (1,)}
    assert lt.prove(slow, [], ensures=[lambda result: result == 0], **contract).status == "proved"
    push = define("def f(a): a.append(4)", "f")
    proof = lt.prove(push, [], ensures=[lambda a: a[-1] == 4], example=([1],))
    assert proof.status == "unsupported" and "len(" in proof.message


def test_a_list_may_end_up_holding_more_than_numbers():
    grown = [lambda a, old_a: len(a) == len(old_a) + 1]
    assert lt.prove(lambda a: a.append((1, 2)), [], ensures=grown, example=([1],))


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


def rule_90(cells):
    n, new = len(cells), cells[:]
    for k in range(n):
        new[k] = cells[(k - 1) % n] ^ cells[(k + 1) % n]
    return new


def test_an_index_may_wrap_round():
    def done(cells, new, n, k):
        return all(new[p] == (cells[(p - 1) % n] != cells[(p + 1) % n]) for p in range(k))

    ensures = [lambda cells, result, n: done(cells, result, n, n)]
    assert lt.prove(rule_90, [done], ensures=ensures, example=([True],))


def test_an_array_from_empty_like_holds_only_what_is_put_in_it():
    function = define("def f(a):\n out = np.empty_like(a)\n out[1:] = a[1:]\n return out", "f")
    contract = {"invariant": [], "example": (np.array([1]),)}
    assert lt.prove(function, ensures=[lambda a, result: all(result[1:] == a[1:])], **contract)
    assert not lt.prove(function, ensures=[lambda result: not any(result[:1])], **contract)


@pytest.mark.parametrize(
    "function, ensures",
    [
        (lambda a: a, lambda result, a: result is a),
        (lambda a: a[:], lambda result: type(result) is list),
        (lambda a: a.sort(), lambda a: not a or a[-1] == max(a)),
        (lambda a: a.reverse(), lambda a, old_a: all(a[k] == old_a[-k - 1] for k in range(len(a)))),
        (lambda a: a.sort(), lambda result: reslt == 0),  # noqa: F821
    ],
)
def test_right_code_is_not_blamed_for_how_ensures_is_written(function, ensures):
    assert lt.prove(function, ensures=[ensures], example=([1],)).status == "unsupported"


def test_a_long_loop_that_is_proved_to_stop_is_not_called_endless():
    slow = define("def f(n):\n k = 0\n while k < BIG: k += 1\n return k", "f", BIG=20_000)
    contract = {"requires": [lambda n: n == 0], "example": (1,)}
    proof = lt.prove(slow, [], ensures=[lambda result: result == 20_000], **contract)
    assert proof.cause == "invariant too weak"


def test_an_argument_that_sizes_an_array_is_taken_to_be_of_a_size_that_could():
    contract = {"ensures": [lambda result: len(result) == 0], "example": (1,)}
    proof = lt.prove(lambda n: np.zeros((0, n + 1)), requires=[lambda n: n >= 0], **contract)
    assert proof.status == "proved" and "int32" in proof.message


def test_an_entry_that_the_loop_only_reads_is_framed_and_not_crossed_out():
    proof = prove_total(is_sum, lambda values, k: all(values[p] < 1 for p in range(k)))
    assert proof.panels[-1].marks == {"focus": [(0, 0)]}


def test_a_recursive_helper_is_not_one_function_for_the_lists_of_every_index():
    helper = "def head(c, k): return c[0] if k <= 0 else head(c, k - 1)\n"
    text = "def claim(a): return len(a) < BIG or not all(head([p], 0) == a[p] for p in range(BIG))"
    contract = {"requires": [lambda a: a[0] != a[1]], "example": ([1],)}
    ensures = [define(helper + text, "claim", BIG=1500)]
    assert lt.prove(lambda a: None, [], ensures=ensures, **contract).status == "unsupported"


@pytest.mark.parametrize(
    "line, example, status",
    [
        ("row[0] = n", (np.array([1]), 1), "proved"),
        ("row[0] = n + (n > BIG)", (np.array([1]), 1), "unsupported"),
        ("row[0] = n + 1", (np.array([1]), np.int8(1)), "refuted"),
        ("row[0] = n", (np.array([1], np.uint8), 1), "refuted"),
    ],
)
def test_an_argument_may_overflow_numpy_s_integers(line, example, status):
    function = define(f"def f(row, n):\n {line}", "f", BIG=10**6)
    contract = {"requires": [lambda row: len(row) > 0], "example": example}
    proof = lt.prove(function, [], ensures=[lambda row, n: row[0] >= n], **contract)
    assert proof.status == status and ("int64" in proof.message) == (status != "refuted"), proof


@pytest.mark.parametrize(
    "text, status",
    [
        ("f = lambda n: n", "proved"),
        ("def f(n):\n locals = n\n return locals", "proved"),
        ("def same(n):\n same = n\n return same\ndef f(n): return same(n)", "proved"),
        ("def g(): return x\ndef f(n):\n global x\n x = n\n return g()", "unsupported"),
        ("def g(x):\n def f(n):\n  nonlocal x\n  return n\n return f\nf = g(0)", "unsupported"),
    ],
)
def test_right_code_is_not_blamed_for_its_names(text, status):
    ensures = [lambda result, n: result == n]
    assert lt.prove(define(text, "f"), [], ensures=ensures, example=(1,)).status == status


@pytest.mark.skipif(sys.version_info < (3, 12), reason="type parameters came with Python 3.12")
def test_a_type_parameter_is_not_read_as_the_global_that_it_hides():
    source = "def f(n):\n    def g[T]():\n        return T\n    return g() if n == FAR else 0"
    function = define(source, "f", T=0, FAR=1500)
    proof = lt.prove(function, [], ensures=[lambda result: result == 0], example=(1,))
    assert proof.status == "unsupported" and "type parameter" in proof.message
