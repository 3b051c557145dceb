"""Lesson 08: finding invariants. The prover is the judge, so any invariant that works passes."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations_with_replacement, product

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.invariants import declare_proof_mistakes, invariant_of, judge_proof
from lifeteach_tools.checker.registry import mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.boards import exercise
from lifeteach_tools.course.diagnosis import storage
from lifeteach_tools.course.exercises import loops
from lifeteach_tools.course.exercises.loops import Numbers
from lifeteach_tools.running.values import Arguments

ONE_LIST, WITH_A_NUMBER = ([3, 1, 4],), ([3, 1, 4], 1)
PROVED = "The proof goes through, for every input."


@exercise(
    8,
    "The drawing speaks of the entries before `k`, so `p` goes over `range(k)`.",
    '"No entry equals it" is the same as "every entry differs from it".',
    decide=invariant_of(loops.find, ensures=[loops.is_first_place], example=WITH_A_NUMBER),
)
def find_invariant(values: Numbers, target: int, k: int) -> bool:
    return all(values[p] != target for p in range(k))


@exercise(
    8,
    "Take each of the two promises, and put `k` in place of the end, and `best` for the result.",
    'One clause says "every entry before `k`", and the other "some entry before `k`".',
    decide=invariant_of(
        loops.largest,
        requires=[loops.not_empty],
        ensures=[loops.none_is_greater, loops.is_an_entry],
        example=ONE_LIST,
    ),
)
def largest_invariant(values: Numbers, k: int, best: int) -> bool:
    none_greater = all(values[p] <= best for p in range(k))
    one_of_them = any(values[p] == best for p in range(k))
    return none_greater and one_of_them


def completes_the_draft(evidence: Evidence) -> Fault | None:
    theirs = evidence.function if isinstance(evidence.function, list) else [evidence.function]
    clauses = [loops.are_differences, loops.rest_are_old, *theirs]
    evidence.also.append(PROVED)
    ensures = [loops.all_are_differences]
    return judge_proof(loops.differences, clauses, ensures=ensures, example=ONE_LIST)


@exercise(
    8,
    "Each region has its clause. Which variable is carried from turn to turn, and has none?",
    "Watch it in `lt.stepper(differences, [3, 4, 8])`. Which old entry does it hold? And at first?",
    decide=completes_the_draft,
)
def missing_clause(values: Numbers, old_values: Numbers, k: int, previous: int) -> bool:
    return previous == (old_values[k - 1] if k > 0 else 0)


@exercise(
    8,
    "The loop goes leftwards, so the done region is on the right. Entry `k` is not in it yet.",
    "You need a clause for `range(k + 1, len(row))`, and another for `range(k + 1)`.",
    decide=invariant_of(
        loops.pascal_backwards,
        requires=[loops.row_not_empty],
        ensures=[loops.is_next_row],
        example=ONE_LIST,
    ),
)
def pascal_invariant(row: Numbers, old_row: Numbers, k: int) -> bool:
    done = all(row[p] == old_row[p] + old_row[p - 1] for p in range(k + 1, len(row)))
    untouched = all(row[p] == old_row[p] for p in range(k + 1))
    return done and untouched


@exercise(
    8,
    "There are three regions: before `low`, from `low` to `high` with both included, and after.",
    "Watch `low + high` in `lt.stepper(reverse, [1, 2, 3, 4, 5])`.",
    "Say too that `low` is not negative. How far past `high` can it get?",
    label="8F",  # 8E is a written answer
    decide=invariant_of(loops.reverse, ensures=[loops.is_reversed], example=ONE_LIST),
)
def reverse_invariant(values: Numbers, old_values: Numbers, low: int, high: int) -> bool:
    last = len(values) - 1
    indices = 0 <= low <= high + 1 and low + high == last
    front = all(values[p] == old_values[last - p] for p in range(low))
    middle = all(values[p] == old_values[p] for p in range(low, high + 1))
    back = all(values[p] == old_values[last - p] for p in range(high + 1, last + 1))
    return indices and front and middle and back


def is_a_measure(evidence: Evidence) -> Fault | None:
    evidence.also.append("It falls on every turn and is never negative, so the loop stops.")
    contract = {"ensures": [], "example": ONE_LIST, "decreases": evidence.function}
    fault = judge_proof(loops.reverse, [loops.ends_are_tied], **contract)
    return fault and Fault(fault.text, panels=fault.panels)  # the invariant is ours, and is right


@exercise(
    8,
    "Which region of your drawing shrinks on every turn?",
    "Return a number, such as the size of that region, and not true or false.",
    decide=is_a_measure,
)
def reverse_measure(values: Numbers, low: int, high: int) -> int:
    return high - low


def sorted_lists() -> Iterator[Arguments]:
    for length in range(6):
        for values in combinations_with_replacement((10, 20, 30), length):
            yield from ((list(values), target) for target in range(5, 40, 5))
    yield from ((list(range(0, 200, 2)), target) for target in range(-1, 201))


def keeps_the_drawing(evidence: Evidence) -> Fault | None:
    evidence.also.append(PROVED)
    contract = {"requires": [loops.is_sorted], "ensures": [loops.is_the_place]}
    fault = judge_proof(
        evidence.function, loops.search_invariant, example=WITH_A_NUMBER, **contract
    )
    lead = (
        "Every result is right, but this is to be a binary search: one `while` loop, in which "
        "`low` and `high` mean what the drawing says. With `search_invariant`, the prover reports:"
    )
    return fault and Fault(f"{lead}\n{fault.text}", panels=fault.panels)


@exercise(
    8,
    "In the drawing, is entry `high` the last unknown one, or the first that is at least `target`?",
    "In the `else` branch you learn about entry `middle`, and nothing about the entry before it.",
    cases=sorted_lists,
    then=keeps_the_drawing,
)
def search(values: Numbers, target: int) -> int:
    """Return the first place in a sorted list whose entry is at least `target`, or its length."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        if values[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low


def totals() -> Iterator[Arguments]:
    for length in range(7):
        for possible, weight in product(product((True, False), repeat=length), range(1, 8)):
            yield list(possible), weight
    yield from (([t % 17 == 0 for t in range(300)], weight) for weight in (1, 5, 299, 1000))


@exercise(
    8,
    "Entry `t` reads itself and an entry to its left, as in Pascal's row. Both must be old.",
    "Go from the last entry downwards. Which is the lowest that can change?",
    cases=totals,
    writes="possible",
    then=lambda e: storage.grows_with_length(e, lambda n: ([t % 2 == 0 for t in range(n)], 3)),
)
def add_weight(possible: list[bool], weight: int) -> None:
    for t in range(len(possible) - 1, weight - 1, -1):
        possible[t] = possible[t] or possible[t - weight]


def proves_their_loop(evidence: Evidence) -> Fault | None:
    clause: object = evidence.function
    clause = clause[0] if isinstance(clause, list) and clause else clause
    loop = getattr(clause, "__globals__", {}).get("add_weight")
    if not callable(loop):
        return Fault("This is an invariant for your own `add_weight`, so run that cell first.")
    evidence.also.append("The proof of your own loop goes through, for every input.")
    contract = {"requires": [loops.weight_is_positive], "ensures": [loops.weight_is_added]}
    return judge_proof(loop, evidence.function, example=([True, False], 1), **contract)


@exercise(
    8,
    "Draw it: which side of your index is done? Take the promise, and say it of that region only.",
    "Then say that every other entry is old. Between them, the two regions cover the list.",
    decide=proves_their_loop,
)
def weight_invariant(possible: list[bool], old_possible: list[bool], weight: int, t: int) -> bool:
    """The invariant of your add_weight(possible, weight)."""
    done = all(
        possible[p] == (old_possible[p] or old_possible[p - weight])
        for p in range(t + 1, len(possible))
    )
    untouched = all(possible[p] == old_possible[p] for p in range(t + 1))
    return done and untouched


declare_proof_mistakes(
    "find_invariant largest_invariant missing_clause pascal_invariant reverse_invariant "
    "weight_invariant",
    "8.1 A method",
)


@mistake("search", "8.6 The invariant finds the bug")
def boundary_off_by_one(evidence: Evidence) -> bool:
    """Your answer is never more than one place out, so a boundary moves one place too far or starts
    one place short. Set each line that assigns to `low` or `high` beside the drawing."""
    return all(
        trial.gave(bisect_left(*trial.args) - 1) or trial.gave(bisect_left(*trial.args) + 1)
        for trial in evidence.failures
    )


@mistake("add_weight", "8.4 From the code alone")
def mixed_generations(evidence: Evidence) -> bool:
    """You read an entry that this same loop has already overwritten, so the weight is used again
    and again. Choose the direction in which the entry that you read is still to do."""
    return evidence.run(([True, False, False, False, False], 2)).gave([True, False] * 2 + [True])


@mistake("add_weight", "2.3 Index -1")
def negative_index(evidence: Evidence) -> Fault | None:
    """When `t` is less than the weight, `t - weight` is negative, and Python counts it from the far
    end of the list. Those totals are too small to use the weight, so leave them as they are."""
    trial = evidence.run(([False, False, True], 1))
    return Fault("", trial=trial) if trial.gave([True, False, True]) else None
