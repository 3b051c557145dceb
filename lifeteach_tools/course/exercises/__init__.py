"""The exercises and their checker. docs/checker.md shows how to add to them.

Each lessonNN.py holds that lesson's exercises (so, their answers), hints and known mistakes.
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
