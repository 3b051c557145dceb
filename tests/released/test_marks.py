"""The stored classes get the marks that they got."""

import csv

import pytest
from support import lifeteach, sample

from released import record
from released.archives import files_of, unpack

CLASSES = ["saved-outputs", "habits", "generated", "needs-the-rest", "moodle", "untouched"]
CLASSES += ["runaways", "messy", "1.1.0"]
WITH_RUNAWAYS = ["runaways", "messy"]


def hand_ins(name):
    if name == "1.1.0":
        return files_of("release-1.1.0", ("student/", "worked/"))
    files = files_of("classes", f"{name}/")
    return {path.removeprefix(f"{name}/"): data for path, data in files.items()}


def marks_in(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: record.of_marks(row) for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", sample(CLASSES, len(CLASSES)))
def test_a_class_gets_its_recorded_marks(name, tmp_path):
    source = unpack(hand_ins(name), tmp_path / "in")
    timeout = 8 if name in WITH_RUNAWAYS else 120
    run = lifeteach("grade", source, "--out", tmp_path / "out", "--timeout", timeout)
    assert run.returncode == 0, run.stderr
    found = {f"{name}: {student}": marks for student, marks in marks_in(tmp_path / "out").items()}
    assert set(found) == {key for key in record.lines("marks") if key.startswith(f"{name}: ")}
    for key, marks in found.items():
        record.compare("marks", key, marks)
