"""Calling `prove`: with bad arguments, on several threads, and with an interrupt."""

import _thread
import re
import subprocess
import sys
import threading

import pytest
from support import define
from support.first_loops import LOOPS
from support.totals import clause, is_sum, prove_total, total

import lifeteach as lt
from lifeteach_tools.course.exercises.lesson04 import add_neighbours
from lifeteach_tools.running.limits import limited, no_printing


@pytest.mark.parametrize("function", [lt.step, lt.evolve, add_neighbours, total, lt.pack])
def test_no_function_is_called_wrong_for_not_being_life(function):
    proof = lt.prove(function)
    assert (proof.status, proof.at_fault) == ("unsupported", "contract")


@pytest.mark.parametrize(
    "more, error, words",
    [
        ({"example": [1, 2]}, TypeError, "comma"),
        ({"example": None}, TypeError, "`example`"),
        ({"example": ([0.5],)}, TypeError, "values must be"),
        ({"ensures": [True]}, TypeError, "`ensures` is a list of functions"),
        ({"ensures": [lambda answer: True]}, ValueError, "asks for answer"),
        ({"ensures": None}, TypeError, "Give `ensures`"),
        ({"ensure": []}, ValueError, "keyword argument .ensure."),
        ({"decreases": [len, len]}, ValueError, "each `while` loop"),
    ],
)
def test_bad_arguments_are_named(more, error, words):
    with pytest.raises(error, match=words):
        prove_total(is_sum, **more)


def test_a_blank_that_is_left_in_the_template_is_pointed_out():
    proof = prove_total(clause("return ..."))
    assert proof.status == "unsupported" and "`...`" in proof.message


def test_several_loops_need_a_list_each():
    (function, invariant), contract = LOOPS["bubble sort"].call()
    with pytest.raises(ValueError, match="has 2 loops"):
        lt.prove(function, invariant[0], **contract)


def test_a_debugging_print_is_no_obstacle_even_inside_the_checker():
    with no_printing():
        assert prove_total(clause("print(k)\n    return so_far == sum(values[:k])"))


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


@pytest.mark.parametrize("names", ["so_far, i", "k, result"])
def test_a_miswritten_call_has_a_short_traceback_that_offers_the_names(names):
    with pytest.raises(ValueError) as caught:
        prove_total(define(f"def claim({names}): return True", "claim"))
    assert {"so_far", "old_values", "turn"} <= set(re.findall(r"\w+", str(caught.value)))
    assert len(caught.value._render_traceback_()) == 1  # which is all that IPython shows
    assert "require_names" not in [entry.name for entry in caught.traceback]


@pytest.mark.parametrize("example", [[3], [3, 1], 3, "word", ([3], [4]), ()])
def test_an_example_that_is_not_one_call_is_refused(example):
    with pytest.raises(TypeError, match="`example`"):
        prove_total(is_sum, example=example)
