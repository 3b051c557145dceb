"""Hints, one at a time, and worked solutions."""

from collections import Counter
from typing import Any

from lifeteach_tools.checker.registry import find
from lifeteach_tools.course.listing import Code, Markdown, listing, with_helpers

_asked: Counter[str] = Counter()


def hint(exercise: Any) -> Markdown:
    """Return the next hint for an exercise. After the last, they start again."""
    task = find(exercise)
    if not task.hints:
        return Markdown(f"There are no hints for `{task.called}`.")
    number, count = _asked[task.name] % len(task.hints) + 1, len(task.hints)
    _asked[task.name] += 1
    if number < count:
        after = "Run this again for another."
    elif task.lesson is None:
        after = "That is the last hint."
    else:
        after = f'For the answer, run `lt.solution("{task.called}")`.'
    return Markdown(f"Hint {number} of {count}: {task.hints[number - 1]}\n\n{after}")


def solution(exercise: Any) -> Markdown:
    """Return the worked answer to an exercise, with any helpers that it needs."""
    task = find(exercise)
    if task.lesson is None:
        return Markdown(f"There is no solution to show: `{task.called}` is homework.")
    text = "\n\n\n".join(map(listing, with_helpers(task.reference)))
    name = task.name if getattr(exercise, "__name__", exercise) == task.name else task.called
    return Code(text.replace(f"def {task.reference.__name__}(", f"def {name}("))
