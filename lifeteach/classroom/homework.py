"""What a handout's first cell calls."""

from lifeteach_tools.classroom.homework.homework import exercise, mistake
from lifeteach_tools.classroom.homework.recorded import install

__all__ = ["exercise", "install", "mistake"]
