"""The decorators that add an exercise or a mistake to the course."""

from lifeteach_tools.checker.registry import EXERCISES, MISTAKES, mistake, tip
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.course.exercises.register import exercise

__all__ = ["EXERCISES", "MISTAKES", "Fault", "exercise", "mistake", "tip"]
