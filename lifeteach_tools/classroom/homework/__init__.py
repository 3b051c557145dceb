"""An instructor's own exercises. docs/homework.md is the guide for instructors.

Open homework.py first: it has `lt.exercise` and `lt.mistake`, and loads a module of them.

    drafts.py      trying out what the instructor wrote, and saying what is wrong with it
    set_up.py      writing the first cell of a handout, which describes its exercises as data
    recorded.py    what that cell calls, in the student's own notebook
    worked.py      which of a folder's worked notebooks belong to a module
"""

import lifeteach_tools.course.exercises  # noqa: F401 - the course's entries are registered first
