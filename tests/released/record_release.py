"""Run this last at each release, so that later markers still know its cells and worked answers.

python3 run.py python tests/released/record_release.py
"""

from importlib.metadata import version
from textwrap import fill

from lifeteach_tools.classroom.marking import marks
from lifeteach_tools.classroom.marking.collecting import notebooks
from lifeteach_tools.course.exercises import EXERCISES

if __name__ == "__main__":
    present = notebooks.our_signatures() | set(map(marks.solution_wording, EXERCISES))
    if new := sorted(present - notebooks.released_signatures()):
        with notebooks.RELEASED.open("a", encoding="utf-8", newline="\n") as file:
            file.write(f"# {version('lifeteach')}\n{fill(' '.join(new), 100)}\n")
