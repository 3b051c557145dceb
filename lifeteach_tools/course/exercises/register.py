"""The decorator that adds an exercise to a lesson. docs/maintainers/diagnosis.md has an example."""

from collections.abc import Callable
from typing import Any

from lifeteach_tools.checker.registry import EXERCISES, Exercise, Function
from lifeteach_tools.course.boards import IN_LESSONS


def exercise(
    lesson: int, *hints: str, name: str | None = None, **options: Any
) -> Callable[[Function], Function]:
    """Register the decorated function as the reference answer of an exercise in a lesson.

    The options are the fields of `Exercise`, in checker/registry.py. Unless a `label` is given, the
    exercise takes the letter after that of the lesson's latest.

    If the reference is one of lifeteach's own functions, write `exercise(...)(life.lives)`.
    """

    def register(reference: Function) -> Function:
        letters = [task.label[-1] for task in EXERCISES.values() if task.lesson == lesson]
        letter = chr(ord(letters[-1]) + 1) if letters else "A"
        options.setdefault("label", f"{lesson}{letter}")
        options.setdefault("domain", IN_LESSONS)
        task = Exercise(name or reference.__name__, reference, lesson, hints, **options)
        EXERCISES[task.name] = task
        return reference

    return register
