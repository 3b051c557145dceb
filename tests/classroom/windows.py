"""What only Windows shows. CI runs it under Wine: `bash .ci/run wine`."""

import _winapi
import csv
import os
import shutil
from contextlib import contextmanager

from support import STUDENT, WORKED, lifeteach

CP1252 = {**os.environ, "PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
FILE_SHARE_READ = 1


@contextmanager
def open_in_excel(path):
    """Hold a file as Excel does: others may read it, but not write, rename or delete it."""
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    handle = _winapi.CreateFile(str(path), access, FILE_SHARE_READ, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def contents(folder):
    """Read every file but the marker's hidden record of what it may replace."""
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def marks_for_1a(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row["new_board"] for row in csv.DictReader(file)}


def test_lessons_are_copied_to_a_name_that_the_console_cannot_print(tmp_path):
    done = lifeteach("copy", "Łukasz", cwd=tmp_path, env=CP1252)
    assert done.returncode == 0, done.stderr
    copied = sorted(tmp_path.glob("Łukasz/*.ipynb"))
    assert [path.read_bytes() for path in copied] == [path.read_bytes() for path in STUDENT]


def test_marking_again_while_the_marks_are_open_replaces_all_or_nothing(tmp_path):
    handins = tmp_path / "class"
    out = tmp_path / "marks"
    handins.mkdir()
    shutil.copy(WORKED[1], handins / "Łukasz.ipynb")
    shutil.copy(STUDENT[1], handins / "ann.ipynb")
    first = lifeteach("grade", handins, "--out", out, env=CP1252)
    assert first.returncode == 0, first.stderr
    assert marks_for_1a(out) == {"ann": "0", "Łukasz": "1"}

    before = contents(out)
    shutil.copy(WORKED[1], handins / "ann.ipynb")
    with open_in_excel(out / "marks.csv"):
        refused = lifeteach("grade", handins, "--out", out, env=CP1252)
    assert refused.returncode == 1
    assert "marks.csv" in refused.stderr and "Traceback" not in refused.stderr
    assert contents(out) == before

    again = lifeteach("grade", handins, "--out", out, env=CP1252)
    assert again.returncode == 0, again.stderr
    assert marks_for_1a(out) == {"ann": "1", "Łukasz": "1"}
