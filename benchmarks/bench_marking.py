"""`lifeteach grade` and nbgrader on one class of model-written hand-ins."""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from common import report
from course.test_answers import ANSWERS
from support import WORKED

import lifeteach as lt

CLASS, FEW = 120, 12  # nbgrader takes minutes over a whole class
SCRATCH = ["print(board.sum())", "undefined_name", "for i in range(3:", "lt.hint('step')"]


def hand_in(released, seed):
    """Answer 7 exercises in 10 rightly and 2 wrongly, and leave 1 blank."""
    chance, book = random.Random(seed), nbformat.read(released, 4)
    for cell in book.cells:
        role, luck = cell.metadata.get("nbgrader", {}), chance.random()
        if role.get("solution") and luck < 0.9:
            name = role["grade_id"]
            pool = [
                a.values[1]
                for a in ANSWERS
                if a.values[0] == name and (a.values[2] == ["passed"]) == (luck < 0.7)
            ]
            cell.source = chance.choice(pool or [str(lt.solution(name))])
    book.cells.insert(chance.randrange(5, 30), nbformat.v4.new_code_cell(chance.choice(SCRATCH)))
    return book


def measure(folder, *words):
    """Return a command's seconds, and the most megabytes that all its processes held at once."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-m", *words], cwd=folder, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
        time.sleep(0.2)
    assert process.returncode == 0, words
    return time.perf_counter() - start, peak / 1e6


def totals(path, name, total):
    with path.open(encoding="utf-8-sig") as file:
        return {row[name]: float(row[total]) for row in csv.DictReader(file)}


def write_class(folder, lesson, sizes):
    """Release a lesson through nbgrader, and write a folder of hand-ins for each size of class."""
    (folder / "source/life").mkdir(parents=True)
    shutil.copy(lesson, folder / "source/life")
    measure(folder, "nbgrader", "generate_assignment", "life")
    for k in range(max(sizes.values())):
        book = hand_in(folder / "release/life" / lesson.name, k)
        for root in (root for root, size in sizes.items() if k < size):
            (target := folder / root / f"s{k:04}/life").mkdir(parents=True)
            nbformat.write(book, target / lesson.name)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, other = Path(name, "06"), Path(name, "04")
        write_class(folder, WORKED[6], {"class": CLASS, "large": 4 * CLASS, "submitted": FEW})
        ours, memory = measure(folder, "lifeteach", "grade", "class", "--out", "a")
        report(f"{CLASS} hand-ins of lesson 06", ours, "s", at_most=60)
        report("Memory of all processes", memory, "MB")
        more, memory = measure(folder, "lifeteach", "grade", "large", "--out", "b")
        report(f"{4 * CLASS} hand-ins of lesson 06", more / ours, "times as long", at_most=4.4)
        report("Memory of all processes", memory, "MB")

        write_class(other, WORKED[4], {"submitted": CLASS})
        time, _ = measure(other, "lifeteach", "grade", "submitted", "--out", "a")
        report(f"{CLASS} hand-ins of lesson 04", time, "s", at_most=60)

        theirs, _ = measure(folder, "nbgrader", "autograde", "life")
        report(f"nbgrader on the first {FEW} of lesson 06", theirs, "s")
        report(
            "Against nbgrader, for each hand-in",
            theirs / FEW / (ours / CLASS),
            "times faster",
            at_least=5,
        )
        measure(folder, "nbgrader", "export")
        marks = totals(folder / "a/marks.csv", "student", "total")
        scores = totals(folder / "grades.csv", "student_id", "score")
        assert len(scores) == FEW and scores.items() <= marks.items(), "the marks differ"
