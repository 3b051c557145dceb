"""`prove` on correct loops in many styles, and on the loops of a first course."""

import numpy as np
import pytest
from released import record
from support import define, sample
from support.first_loops import LOOPS
from support.totals import clause, prove_total

import lifeteach as lt


def prove_loop(name, variant="right"):
    args, contract = LOOPS[name].call(variant)
    proof = lt.prove(*args, **contract)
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


def test_a_list_may_end_up_holding_more_than_numbers():
    grown = [lambda a, old_a: len(a) == len(old_a) + 1]
    assert lt.prove(lambda a: a.append((1, 2)), [], ensures=grown, example=([1],))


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


def test_an_argument_that_sizes_an_array_is_taken_to_be_of_a_size_that_could():
    contract = {"ensures": [lambda result: len(result) == 0], "example": (1,)}
    proof = lt.prove(lambda n: np.zeros((0, n + 1)), requires=[lambda n: n >= 0], **contract)
    assert proof.status == "proved" and "int32" in proof.message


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
    assert proof.status == status, proof
    assert status == "refuted" or "int64" in proof.message
