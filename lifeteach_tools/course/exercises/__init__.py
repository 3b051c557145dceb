"""The course's exercises. Open one lesson's file first: lesson02.py is the shortest.

    lessonNN.py      that lesson's exercises (and so their answers), hints and known mistakes
    general.py       mistakes that can be made in any exercise
    register.py      the `exercise` decorator
    exposing.py      the judge of "find a board that this code gets wrong"
    termination.py   the judge of "give a measure for this loop"
    loops.py         the loops that lesson 08 shows, and their contracts

A function named `require_...` is an exercise's `judge`, `then` or `decide`. It returns a `Fault` if
the answer falls short, and None if it passes.

docs/maintainers/diagnosis.md shows how to add an exercise or a mistake.
"""

from lifeteach_tools.checker.checker import check
from lifeteach_tools.checker.registry import EXERCISES, MISTAKES
from lifeteach_tools.checker.verdict import Verdict
from lifeteach_tools.course.exercises import (  # noqa: F401 - importing these registers their entries, in order
    general,
    lesson01,
    lesson02,
    lesson03,
    lesson04,
    lesson05,
    lesson06,
    lesson07,
    lesson08,
    lesson09,
)
from lifeteach_tools.course.help import hint, solution

__all__ = ["EXERCISES", "MISTAKES", "Verdict", "check", "hint", "solution"]
