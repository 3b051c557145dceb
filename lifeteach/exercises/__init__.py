"""The exercises and their checker. docs/checker.md shows how to add to them.

Each lessonNN.py holds that lesson's exercises (so, their answers), hints and known mistakes.
"""

from lifeteach.exercises import (  # noqa: F401 - importing these registers their entries, in order
    general,
    lesson01,
    lesson02,
    lesson03,
    lesson04,
    lesson05,
    lesson06,
    lesson07,
)
from lifeteach.exercises.checker import check
from lifeteach.exercises.help import hint, solution
from lifeteach.exercises.registry import EXERCISES, MISTAKES
from lifeteach.exercises.verdict import Verdict

__all__ = ["EXERCISES", "MISTAKES", "Verdict", "check", "hint", "solution"]
