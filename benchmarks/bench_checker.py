"""`check` on every worked solution and every answer in the tests, and `prove`."""

from statistics import median
from time import perf_counter

from common import report
from course.test_answers import ANSWERS
from support import define

import lifeteach as lt
from lifeteach.faulty import borrowed_step
from lifeteach.measure import seconds
from lifeteach_tools.course.exercises import EXERCISES


def main():
    report("prove, first use", seconds(lambda: lt.prove()), "s", at_most=5)
    weak = [lt.INVARIANT[:k] + lt.INVARIANT[k + 1 :] for k in range(5)]
    jobs = [(lt.step_in_place, clauses) for clauses in weak] + [(borrowed_step,)]
    report(
        "prove, slowest of six refutations",
        max(seconds(lt.prove, *j) for j in jobs),
        "s",
        at_most=5,
    )

    answers = [(name, lt.solution(name)) for name in EXERCISES] + [a.values[:2] for a in ANSWERS]
    results = []
    for name, source in answers:
        function = define(source, name)
        start = perf_counter()
        results.append((bool(lt.check(function, name)), perf_counter() - start))
    report(
        f"check, median of {len(results)} answers", median(t for _, t in results), "s", at_most=0.25
    )
    report("check, slowest that passes", max(t for passed, t in results if passed), "s", at_most=3)
    report("check, slowest of all", max(t for _, t in results), "s")
