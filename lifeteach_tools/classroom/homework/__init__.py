"""An instructor's own exercises. Start at homework.py."""

import lifeteach_tools.course.exercises  # noqa: F401 - the course's entries are registered first
