"""When there is no proof, `prove` names who is at fault, and shows the evidence."""

import re

import pytest
from support import define, sample
from support.first_loops import LOOPS
from support.slips import SLIPS, code, weak
from support.totals import clause, is_sum, prove_total

import lifeteach as lt
from lifeteach_tools.prover.refuting import testing


@pytest.mark.parametrize("name", sample(list(SLIPS), 5))
def test_a_slip_is_put_down_to_whoever_made_it(name):
    slip = SLIPS[name]
    proof = slip.prove()
    assert (proof.cause or proof.status, proof.at_fault) == (slip.verdict, slip.at_fault), proof
    assert slip.mentions in proof.message


def offered(proof, pattern):
    """Return each piece of code in a message that matches a pattern."""
    quoted = re.findall(r"`([^`]+)`", proof.message)
    return [text for text in quoted if re.fullmatch(pattern, text)]


def mended(slip, line):
    return slip._replace(text=f"{slip.text}\n{line}").prove()


def test_the_requirement_that_is_offered_gives_a_proof():
    slip = SLIPS["a guard that raises"]
    (clause,) = offered(slip.prove(), "lambda.*")
    assert mended(slip, f"requires = [{clause}]").status == "proved"


@pytest.mark.parametrize(
    "at_fault, text",
    [
        ("contract", "def f(a):\n for x in a:\n  if x > 100: raise ValueError"),
        ("contract", "def f(a):\n n = len(a)\n if n == 0: raise ValueError"),
        ("contract", "def f(a):\n if len(a) > 0: return 0\n else: raise ValueError"),
        ("contract", "def check(a):\n if not a: raise ValueError\ndef f(a): check(a)"),
        ("contract", "def f(a, most=1):\n if len(a) > most: raise ValueError"),
        ("code", "def f(a, n):\n for k in range(n): print(a[k])\nexample = ([1], 1)"),
        ("code", "def f(a):\n for k in range(len(a)): print(a[k][k])\nexample = ([[1]],)"),
    ],
)
def test_the_requirement_that_is_offered_can_join_those_that_are_there(at_fault, text):
    slip = code("", f"{text}\nrequires = [lambda a: len(a) < 99]")
    proof = slip.prove()
    (clause,) = offered(proof, "lambda.*")
    assert proof.at_fault == at_fault
    assert mended(slip, f"requires.append({clause})").status == "proved"


def test_a_raise_that_depends_on_what_the_loop_did_is_not_a_guard():
    text = "def f(a):\n n = 0\n for x in a:\n  n += 1\n  if n > 2: raise ValueError"
    assert code("", f"{text}\nrequires = [lambda a: len(a) < 99]").prove().at_fault == "code"


def test_an_invariant_that_gives_no_answer_is_not_shown_as_the_sign_of_wrong_code():
    proof = mended(SLIPS["a letter is missed"], "invariant = [lambda word, k: word[k + 1] == 'a']")
    assert (proof.cause, proof.obligation) == ("code wrong", "exit")


def test_a_long_loop_with_no_arguments_is_cut_off(monkeypatch):
    monkeypatch.setattr(testing, "PATIENT_TURNS", 0)
    text = "def f():\n for k in range(10**9): pass\ninvariant = [lambda k: k < 10**9]\nexample = ()"
    assert weak("", text).prove().at_fault == "invariant"


BISECT = """
def f(items, x):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low
ensures = [lambda items, result: result in range(len(items) + 1)]
example = ([1], 1)
"""
PLACE_OF_LARGEST = """
def f(items):
    best = 0
    k = 1
    while k < len(items):
        if items[k] > items[best]:
            best = k
        k += 1
    return items[best]
requires = [lambda items: len(items) > 0]
"""


@pytest.mark.parametrize(
    "text, names", [(BISECT, "items, low, high"), (PLACE_OF_LARGEST, "items, k, best")]
)
def test_all_the_missing_bounds_are_offered_at_once(text, names):
    slip = weak("", text)
    bounds = " and ".join(offered(slip.prove(), ".*<.*"))
    assert mended(slip, f"invariant = [lambda {names}: {bounds}]").status == "proved"


@pytest.mark.parametrize(
    "loop, promise",
    [
        ("k = 100\n while k > 0: k -= 1", "result == 0"),
        ("k = 0\n while k < 100: k += 3", "result == 102"),
    ],
)
def test_a_bound_that_is_offered_is_true_to_the_end_of_a_longer_loop(loop, promise):
    slip = weak("", f"def f(a):\n {loop}\n return k\nensures = [lambda result: {promise}]")
    bounds = " and ".join(offered(slip.prove(), ".*<=.*"))
    assert bounds
    assert mended(slip, f"invariant = [lambda k: {bounds}]").cause != "invariant false"


def test_a_bound_that_is_there_already_is_not_offered():
    proof = mended(weak("", BISECT), "invariant = [lambda low, high: high >= low >= 0]")
    assert set(offered(proof, ".*<.*")) == {"high <= len(items)", "low <= len(items)"}


@pytest.mark.parametrize(
    "body, example",
    [
        ("return x.sum() >= 0", "np.array([1])"),
        ("return int(x + x) == 2 * int(x)", "np.int8(1)"),
        ("return len(x) < 500", "[True]"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_the_call_that_is_shown_fails_when_it_is_typed_in(body, example):
    text = f"def f(x): {body}\nensures = [lambda result: result]\nexample = ({example},)"
    call = offered(code("", text).prove(), r"f\(.*")[0]
    assert not define(f"{text}\nresult = {call}", "result")


def test_a_bool_around_a_clause_does_not_hide_its_values():
    proof = prove_total(clause("return bool(so_far == sum(values[:k]) + 7)"))
    assert offered(proof, r"sum\(.*") == ["sum(values[:k]) + 7"]


def test_a_result_does_not_depend_on_what_ran_before():
    first = str(SLIPS["no upper bound"].prove())
    SLIPS["the index never moves"].prove()
    assert str(SLIPS["no upper bound"].prove()) == first


def test_a_loop_too_long_to_follow_is_not_called_endless_or_its_state_impossible(monkeypatch):
    monkeypatch.setattr(testing, "PATIENT_TURNS", 0)
    proof = SLIPS["a long while loop"].prove()
    assert proof.at_fault == "invariant" and "never gets there" not in proof.message


def test_a_weak_invariant_is_drawn_before_and_after_with_the_entry_that_broke():
    args, contract = LOOPS["shift left"].call("weak")
    proof = lt.prove(*args, **contract)
    assert (proof.obligation, proof.clause) == ("step", "done")
    before, after = proof.panels[-2:]
    assert (before.cells.tolist(), after.cells.tolist()) == ([[0, 1]], [[1, 1]])
    assert (before.pointers, before.marks["wrong"]) == ({"k": 0}, [(0, 1)])
    assert (after.pointers, after.marks["wrong"]) == ({"k": 1}, [(0, 0)])
    assert "<img" in proof._repr_html_()


def test_a_string_is_drawn_with_its_index():
    before = SLIPS["letters with nothing said"].prove().panels[0]
    assert (before.cells.tolist(), before.pointers) == ([["a", "a"]], {"k": 2})


def test_a_grid_is_drawn_with_the_entry_that_broke():
    panels = {
        panel.title: panel for panel in SLIPS["the inner loop forgets the rows"].prove().panels
    }
    assert panels["After: grid"].cells.tolist() == [[1], [0]]
    assert panels["After: grid"].marks == panels["Before: grid"].marks == {"wrong": [(0, 0)]}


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


@pytest.mark.parametrize("test", ["k == 700", "values[k] == 123456"])
def test_a_fault_that_no_small_input_shows_is_found(test):
    text = "def f(values):\n so_far = 0\n for k in range(len(values)):\n  so_far += values[k]\n"
    function = define(f"{text}  if {test}: so_far += 1\n return so_far", "f")
    proof = prove_total(is_sum, function=function)
    assert proof.cause == "code wrong", proof


def test_a_requirement_that_never_holds_is_not_a_proof():
    proof = prove_total(requires=[lambda values: len(values) < 0])
    assert (proof.status, proof.at_fault) == ("unknown", "contract")


def test_a_variable_that_is_not_filled_in_yet_is_not_a_crash():
    def uses_later(n):
        return later if n == 77777 else n

    proof = lt.prove(uses_later, [], ensures=[lambda result, n: result == n], example=(1,))
    later = 0
    assert proof.cause == "code wrong" and "NameError" in proof.message


def test_right_code_is_not_blamed_for_being_slow_or_for_a_negative_index_in_ensures():
    slow = define("def f(n):\n k = 0\n while k < 20000: k += 1\n return 0", "f")
    contract = {"requires": [lambda n: n == 0], "example": (1,)}
    assert lt.prove(slow, [], ensures=[lambda result: result == 0], **contract).status == "proved"
    push = define("def f(a): a.append(4)", "f")
    proof = lt.prove(push, [], ensures=[lambda a: a[-1] == 4], example=([1],))
    assert proof.status == "unsupported" and "len(" in proof.message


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


def test_an_entry_that_the_loop_only_reads_is_framed_and_not_crossed_out():
    proof = prove_total(is_sum, lambda values, k: all(values[p] < 1 for p in range(k)))
    assert proof.panels[-1].marks == {"focus": [(0, 0)]}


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


@pytest.mark.parametrize(
    "loop",
    [
        "k = np.int16(0)\n while k >= 0: k += 1",
        "a = []\n b = a\n while len(b) < 15000: a.append(0)",
    ],
)
def test_a_long_loop_that_stops_for_a_hidden_reason_is_not_called_endless(loop):
    function = define(f"def f():\n {loop}", "f")
    assert lt.prove(function, [], ensures=[], example=()).at_fault != "code"
