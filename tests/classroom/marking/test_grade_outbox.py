"""The output folder changes all at once or not at all. CI runs this file under Wine too."""

import errno
import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.classes import BAD, GOOD, first_release, grade, lay_out, without_workers  # noqa: F401

pytestmark = pytest.mark.usefixtures("in_process")
ANN, BO = (f"{name}_assignsubmission_file/x.ipynb" for name in ("Ann_1", "Bo_2"))


def contents(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name[0] != "."}


@contextmanager
def held_open(path, monkeypatch):
    """Hold a file as Excel does: others may read it, but not change, move or delete it."""
    if sys.platform == "win32":
        import _winapi as api

        handle = api.CreateFile(str(path), api.GENERIC_READ | api.GENERIC_WRITE, 1, 0, 3, 0, 0)
        try:
            yield
        finally:
            api.CloseHandle(handle)
        return

    def refusing(source, target, replace=os.replace):
        if path in (Path(source), Path(target)):
            raise PermissionError(13, "Sharing violation", str(source), None, str(target))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refusing)
        yield


@pytest.mark.parametrize(
    "name",
    ["marks.csv", "gradebook.csv", "feedback.zip", "report.html", "students/Ann.html",
     "students/Bo.html", ".lifeteach-grade.json"],
)  # fmt: skip
def test_a_file_that_is_held_open_stops_every_file_from_changing(name, tmp_path, monkeypatch):
    sheet = "Identifier,Grade,Maximum Grade\nParticipant 1,,9.00\n"
    options = "--gradebook", lay_out(tmp_path, {"sheet.csv": sheet}) / "sheet.csv"
    out = grade(tmp_path, {ANN: BAD, BO: BAD}, *options).out
    before = contents(out)
    (tmp_path / "in" / BO).unlink()
    (tmp_path / "in" / BO).parent.rmdir()
    with held_open(out / name, monkeypatch):
        said = grade(tmp_path, {ANN: GOOD}, *options, code=1).said
    assert Path(name).name in said and "close it" in said and contents(out) == before
    assert grade(tmp_path, {}).rows["Ann"]["total"] == "1"
    assert os.listdir(out / "students") == ["Ann.html"] and not (out / "gradebook.csv").exists()


def test_an_edited_file_is_never_replaced(tmp_path):
    out = grade(tmp_path, {"ann.ipynb": BAD, "bo.ipynb": BAD}).out
    (tmp_path / "in/bo.ipynb").unlink()
    lay_out(out, {"students/bo.html": "mine"})
    assert "students/bo.html is from an earlier run" in grade(tmp_path, {}).said
    before = contents(lay_out(out, {"marks.csv": "mine"}))
    assert "has been edited" in grade(tmp_path, {"ann.ipynb": GOOD}, code=1).said
    assert contents(out) == before and before[out / "students/bo.html"] == b"mine"
    assert "apart from them" in grade(tmp_path, {}, "--out", tmp_path / "in/out", code=1).said


def test_the_first_release_s_folder_can_be_marked_into(tmp_path):
    old = {name.removeprefix("marks/"): data for name, data in first_release("marks/").items()}
    lay_out(tmp_path / "out", old)
    result = grade(tmp_path, {"ann.ipynb": GOOD})
    heading = (result.out / "marks.csv").read_bytes().splitlines()[0]
    assert heading == old["marks.csv"].splitlines()[0] and result.rows["ann"]["total"] == "1"
    assert os.listdir(result.out / "students") == ["ann.html"]
    assert json.loads(result.text(".lifeteach-grade.json"))["format"] == 1


def test_the_marks_that_changed_are_listed(tmp_path):
    grade(tmp_path, {"ann.ipynb": GOOD, "bo.ipynb": BAD, "cy.ipynb": GOOD, "di.ipynb": GOOD})
    (tmp_path / "in/di.ipynb").unlink()
    result = grade(tmp_path, {"ann.ipynb": BAD, "bo.ipynb": GOOD, "late.ipynb": GOOD})
    for said in (result.said, result.page("report.html").get_text("\n")):
        ann, bo, di = (line for line in said.splitlines() if line.startswith("Changed"))
        assert "ann, lives from 1 to 0, total from 1 to 0" in ann
        assert "bo, lives from 0 to 1" in bo and "di has no hand-in" in di
    assert "Changed" not in grade(tmp_path, {}).said


@pytest.mark.parametrize("function", ["os.fsync", "pathlib.Path.write_bytes", "os.replace"])
def test_a_full_disk_is_named_and_changes_nothing(function, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    out = grade(tmp_path, {"ann.ipynb": BAD}).out
    before = contents(out)
    lay_out(tmp_path / "in", {"ann.ipynb": GOOD})
    monkeypatch.setattr(function, full)
    assert "disk is full" in grade(tmp_path, {}, code=1).said
    assert contents(out) == before


def test_a_killed_run_s_drafts_are_cleared_but_not_a_live_run_s(tmp_path):
    live = f".drafts-{os.getpid()}-x"
    names = [live, ".drafts-999999999-x", ".drafts-k3j2h1"]
    lay_out(tmp_path / "out", {f"{name}/marks.csv": "" for name in names})
    out = grade(tmp_path, {"ann.ipynb": GOOD}).out
    assert [path.name for path in out.glob(".drafts-*")] == [live]
