"""Lesson 08: finding invariants. The prover is the judge, so any invariant that works passes."""

import inspect
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product

from lifeteach_tools.checker import method
from lifeteach_tools.checker.checker import verdict_on
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.invariants import (
    PROVED,
    declare_proof_mistakes,
    invariant_of,
    judge_proof,
)
from lifeteach_tools.checker.registry import EXERCISES, declare_mistake, mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.diagnosis import storage
from lifeteach_tools.course.exercises import loops
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.course.exercises.termination import require_a_measure
from lifeteach_tools.running.limits import limited
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.running.source import parameters
from lifeteach_tools.running.trace import Trace
from lifeteach_tools.running.values import Arguments

ONE_LIST = ([3, 1, 4],)
WITH_A_NUMBER = ([3, 1, 4], 1)
FINDING_THE_BUG = "8.6 The invariant finds the bug"


@exercise(
    8,
    "The drawing speaks of the entries before `k`, so `p` goes over `range(k)`.",
    '"No entry equals it" is the same as "every entry differs from it".',
    decide=invariant_of(loops.find, ensures=[loops.is_first_place], example=WITH_A_NUMBER),
)
def find_invariant(values: list[int], target: int, k: int) -> bool:
    return all(values[p] != target for p in range(k))


@exercise(
    8,
    "Take the two things that it ensures. In each, put `k` for the end and `best` for the result.",
    'One clause says "every entry before `k`", and the other "some entry before `k`".',
    decide=invariant_of(
        loops.largest,
        requires=[loops.not_empty],
        ensures=[loops.none_is_greater, loops.is_an_entry],
        example=ONE_LIST,
    ),
)
def largest_invariant(values: list[int], k: int, best: int) -> bool:
    none_greater = all(values[p] <= best for p in range(k))
    one_of_them = any(values[p] == best for p in range(k))
    return none_greater and one_of_them


@exercise(
    8,
    "Each region already has a clause. Which variable is carried from turn to turn, and has none?",
    "Watch it in `lt.stepper(differences, [3, 4, 8])`. Which old entry does it hold, and what "
    "does it hold before the first turn?",
    decide=invariant_of(
        loops.differences,
        given=[loops.are_differences, loops.rest_are_old],
        ensures=[loops.all_are_differences],
        example=ONE_LIST,
    ),
)
def missing_clause(values: list[int], old_values: list[int], k: int, previous: int) -> bool:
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
def pascal_invariant(row: list[int], old_row: list[int], k: int) -> bool:
    done = all(row[p] == old_row[p] + old_row[p - 1] for p in range(k + 1, len(row)))
    untouched = all(row[p] == old_row[p] for p in range(k + 1))
    return done and untouched


@exercise(
    8,
    "There are three regions: before `low`, from `low` to `high` with both included, and after.",
    "Watch `low + high` in `lt.stepper(reverse, [1, 2, 3, 4, 5])`.",
    "Say that `low` is not negative, too. How far past `high` can it get?",
    label="8F",  # 8E is a written answer
    decide=invariant_of(loops.reverse, ensures=[loops.is_reversed], example=ONE_LIST),
)
def reverse_invariant(values: list[int], old_values: list[int], low: int, high: int) -> bool:
    last = len(values) - 1
    indices = 0 <= low <= high + 1 and low + high == last
    front = all(values[p] == old_values[last - p] for p in range(low))
    middle = all(values[p] == old_values[p] for p in range(low, high + 1))
    back = all(values[p] == old_values[last - p] for p in range(high + 1, last + 1))
    return indices and front and middle and back


@exercise(
    8,
    "Which region of your drawing shrinks on every turn?",
    "Return a number, such as the size of that region, and not true or false.",
    decide=require_a_measure,
)
def reverse_measure(values: list[int], low: int, high: int) -> int:
    return high - low


def sorted_lists() -> Iterator[Arguments]:
    """Yield short lists with repeated entries, and then a long one, each with every target."""
    for length in range(6):
        for values in combinations_with_replacement((10, 20, 30), length):
            yield from ((list(values), target) for target in range(5, 40, 5))
    yield from ((list(range(0, 200, 2)), target) for target in range(-1, 201))


def require_binary_search(evidence: Evidence) -> Fault | None:
    """Complain unless the search halves the list, and keeps the invariant that the lesson gives."""
    # From 100 entries to 10,000, halving takes twice as many turns. Try each end, the middle, and
    # a list that is all one value.
    for share, spacing in [(0, 1), (0.4, 1), (1, 1), (0, 0)]:
        short, long = (
            method.lines_run(evidence, [spacing * p for p in range(size)], int(share * size))
            for size in (100, 10_000)
        )
        if long > 4 * short + 200:
            text = f"It runs {short:,} lines on 100 entries, but {long:,} on 10,000."
            return Fault(f"Every result is correct. {text}", "does-not-halve")

    evidence.also.append(PROVED)
    fault = judge_proof(
        evidence.function,
        loops.search_invariant,
        requires=[loops.is_sorted],
        ensures=[loops.is_the_place],
        example=WITH_A_NUMBER,
    )
    if not fault:
        return None
    lead = (
        "Every result is correct, but the proof needs one `while` loop, in which `low` and `high` "
        "mean what the drawing says. `search_invariant` is fixed, so change your code to keep it."
    )
    if not any({"low", "high"} <= set(loop.variables) for loop in loops_of(evidence.function)):
        return Fault(lead)  # the prover would ask for another invariant
    return Fault(f"{lead}\n{fault.text}", panels=fault.panels)


@exercise(
    8,
    "In the drawing, is entry `high` the last unknown one, or the first that is at least `target`?",
    "In the `else` branch you learn about entry `middle`, and nothing about the entry before it.",
    cases=sorted_lists,
    then=require_binary_search,
)
def search(values: list[int], target: int) -> int:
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
    """Yield every list of up to six totals with each small weight, and then a long list."""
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
    then=partial(storage.grows_with_length, arguments=lambda n: ([True, False] * (n // 2), 3)),
)
def add_weight(possible: list[bool], weight: int) -> None:
    for t in range(len(possible) - 1, weight - 1, -1):
        possible[t] = possible[t] or possible[t - weight]


def does_the_work(add_weight: Callable[..., object]) -> bool:
    """Say whether a student's 8I gives correct results, with a loop that really goes round.

    It may use a second list. That costs the mark for 8I, but the loop can still be proved.
    """
    verdict = verdict_on(add_weight, EXERCISES["add_weight"])
    if not verdict and verdict.mistake != "second-board":
        return False
    with limited(2, 2) as limits:
        return any(head.turn for head in Trace(limits, add_weight, [True, False] * 3, 1).heads)


def require_proof_of_their_loop(evidence: Evidence) -> Fault | None:
    """Prove the student's own `add_weight`, from the notebook in which their answer was made."""
    loop = getattr(inspect.unwrap(evidence.submitted), "__globals__", {}).get("add_weight")
    if not inspect.isfunction(loop):
        return Fault("This is an invariant for your own `add_weight`, so run that cell first.")
    if not does_the_work(loop):
        return Fault(
            "This proves your own `add_weight`, which first has to do its job with one loop. Run "
            "`lt.check(add_weight)`, and mend what it finds."
        )
    if parameters(loop) != ["possible", "weight"]:
        return Fault(
            "The contract uses the names `possible` and `weight`, so `add_weight` must too."
        )
    evidence.also.append("The proof of your own loop goes through, for every input.")
    return judge_proof(
        loop,
        evidence.function,
        requires=[loops.weight_is_positive],
        ensures=[loops.weight_is_added],
        example=([True, False], 1),
    )


@exercise(
    8,
    "Draw the list. Which side of your index is done? Say what is ensured, of that region only.",
    "Then say that every other entry is old. Between them, the two regions cover the list.",
    decide=require_proof_of_their_loop,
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


declare_mistake(
    "negative-measure",
    "reverse_measure",
    "8.5 A loop that might not stop",
    """Your measure is below 0 when a turn begins, and a number that may be negative can fall for
    ever. Count something that runs out, such as the entries that are still to be swapped.""",
)
declare_mistake(
    "does-not-halve",
    "search",
    FINDING_THE_BUG,
    """Your search takes far more turns on a longer list, so it is not a binary search. Each turn
    should look at the middle of the unknown region, and move `low` or `high` all the way there.""",
)


@mistake("search", FINDING_THE_BUG)
def boundary_off_by_one(evidence: Evidence) -> bool:
    """Your answer is never more than one place out, so a boundary moves one place too far or starts
    one place short. Compare each line that assigns to `low` or `high` with the drawing."""
    return all(
        trial.gave(trial.expected - 1) or trial.gave(trial.expected + 1)
        for trial in evidence.failures
    )


@mistake("search", named=False)
def passes_equal_entries(evidence: Evidence) -> bool:
    """You go past the entries that equal `target`. Only smaller entries belong before `low`."""
    return evidence.behaves_like(bisect_right)


@mistake("search add_weight", named=False)
def past_the_end(evidence: Evidence) -> bool:
    """An index went off the list. Remember that the last index is one less than the length."""
    return evidence.raised(IndexError)


@mistake("add_weight", "8.4 From the code alone")
def never_writes(evidence: Evidence) -> Fault | None:
    """Your function leaves the list as it was. Check that your loop makes some turns, and that it
    assigns to entries of `possible` itself, and not to a copy."""
    possible = [True, False] * 3
    trial = evidence.run((possible, 1))
    # A range the wrong way round is not empty for the shortest lists, so those may raise.
    others = [each for each in evidence.trials if each.error is None]
    if trial.gave(possible) and all(each.gave(each.args[0]) for each in others):
        return Fault(method.empty_loop(evidence, *trial.args), trial=trial)
    return None


@mistake("add_weight", "8.4 From the code alone")
def mixed_generations(evidence: Evidence) -> bool:
    """You read an entry that this same loop has already overwritten, so the weight is used again
    and again. Choose the direction in which the entry that you read is still to do."""
    # Only total 3 is possible, and only a weight that is used twice can get from there to 7.
    trial = evidence.run(([total == 3 for total in range(10)], 2))
    return trial.error is None and trial.got[7:8] == [True] and not trial.got[6]


@mistake("add_weight", "2.3 Index -1")
def negative_index(evidence: Evidence) -> Fault | None:
    """When `t` is less than the weight, `t - weight` is negative, and Python counts it from the far
    end of the list. Those totals are too small to use the weight, so leave them as they are."""
    trial = evidence.run(([False, False, True], 1))
    return Fault(trial=trial) if trial.gave([True, False, True]) else None


@mistake("add_weight", "8.4 From the code alone", name="boundary-off-by-one")
def misses_an_end(evidence: Evidence) -> str:
    """Your loop leaves out a total at one end. Write down the first and the last value of your
    index, and remember that a range stops just before its second number."""
    # With a weight of 2, this list should gain every total from 2 to 7 that it lacks.
    trial = evidence.run(([True, True, False, False, True, True, False, False], 2))
    ends = {
        2: "The total that equals `weight` is never made possible, though 0 + `weight` gives it.",
        7: "The last total in the list is never made possible.",
    }
    for missed in ([2], [7], [2, 7]):
        if trial.gave([total not in missed for total in range(8)]):
            return " ".join(ends[total] for total in missed)
    return ""


@mistake("add_weight", named=False)
def forgets_a_total(evidence: Evidence) -> bool:
    """A total that was possible stops being so. It is still possible without the new weight."""
    return evidence.run(([False, False, True], 1)).gave([False] * 3)
