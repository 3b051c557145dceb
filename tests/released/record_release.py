"""Run at each release, so that later versions' markers still know this one's cells and answers."""

from importlib.metadata import version
from textwrap import fill

from lifeteach_tools.classroom.marking import marks, notebooks
from lifeteach_tools.course.exercises import EXERCISES

if __name__ == "__main__":
    present = notebooks.our_cells() | set(map(marks.solution_wording, EXERCISES))
    if new := sorted(present - notebooks.released()):
        with notebooks.RELEASED.open("a", encoding="utf-8", newline="\n") as file:
            file.write(f"# {version('lifeteach')}\n{fill(' '.join(new), 100)}\n")
