"""Ready-made cases for an added exercise."""

from lifeteach_tools.course.cases import each_board

__all__ = ["each_board"]
