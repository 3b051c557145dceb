"""Our answers to exercises 7A and 7E, for lesson 07 to time without showing them."""

from lifeteach_tools.course.exercises.lesson07 import count_all, step_row

__all__ = ["count_all", "step_row"]
