"""What a course imports to add exercises of its own. The code is in lifeteach_tools."""

from lifeteach_tools.course.exercises import EXERCISES, MISTAKES, Verdict, check, hint, solution

__all__ = ["EXERCISES", "MISTAKES", "Verdict", "check", "hint", "solution"]
