"""`lt.hint` and `lt.solution`: hints, one at a time, and worked solutions."""

from collections import Counter

import lifeteach
from lifeteach.public import bare
from lifeteach_tools.checker.registry import find
from lifeteach_tools.course.listing import Code, Markdown, listing
from lifeteach_tools.course.written import WRITTEN_EXERCISES
from lifeteach_tools.running.source import functions_reached

_hints_given: Counter[str] = Counter()


def hint(exercise: object) -> Markdown:
    """Return the next hint for an exercise, such as "2B". After the last, they start again."""
    key = str(exercise).upper()
    if written := WRITTEN_EXERCISES.get(key):
        hints = written.hints
        at_the_end = f'To see what a full answer covers, run `lt.solution("{key}")`.'
    else:
        task = find(exercise)
        key = task.called
        hints = task.hints
        at_the_end = f'For the answer, run `lt.solution("{key}")`.'
        if task.lesson is None:
            at_the_end = "That is the last hint."
    if not hints:
        return Markdown(f"There are no hints for `{key}`.")

    number = _hints_given[key] % len(hints) + 1
    _hints_given[key] += 1
    after = "Run this again for another." if number < len(hints) else at_the_end
    return Markdown(f"Hint {number} of {len(hints)}: {hints[number - 1]}\n\n{after}")


def solution(exercise: object) -> Markdown:
    """Return the worked answer to an exercise, with any helpers that it needs.

    For a written exercise, return what a full answer has to cover.
    """
    if written := WRITTEN_EXERCISES.get(str(exercise).upper()):
        return Markdown(
            "This is a written exercise, so your instructor marks it and has the model answer. "
            "Read yours again, and see whether it does each of these things.\n\n- "
            + "\n- ".join(written.checklist)
        )
    task = find(exercise)
    if task.lesson is None:
        return Markdown(f"There is no solution to show: `{task.called}` is homework.")

    # What `lt` offers is called as `lt.name`, and need not be listed.
    answer, *helpers = functions_reached(
        bare(task.reference), lambda helper: helper.__name__ not in lifeteach.__all__
    )
    parts = list(map(listing, helpers))
    if task.name == "weight_invariant":  # 8J means nothing without the loop that it is for
        parts.append(solution("add_weight"))
    # 5A has two names: use the one that was asked for.
    name = task.name if getattr(exercise, "__name__", exercise) == task.name else task.called
    return Code("\n\n\n".join([*parts, listing(answer, name)]))
