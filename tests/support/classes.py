"""Tools for the tests of marking: making a class's hand-ins, and reading what was written."""

import builtins
import csv
import io
import json
import sys
import tempfile
import zipfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from released.archives import files_of

import lifeteach
from lifeteach_tools.classroom import cli
from lifeteach_tools.classroom.marking import marks
from lifeteach_tools.classroom.marking.executing import sandbox, supervise, worker
from lifeteach_tools.classroom.marking.executing.session import Session
from lifeteach_tools.course import exercises as course
from support import notebook

LIVES = "def lives(alive, n):\n    return n == 3 or alive and n == 2"
WRONG = "def lives(alive, n):\n    return n == 3"
STUB = "def lives(alive, n):\n    raise NotImplementedError"
LOCATE = "def locate(j): return divmod(j, 32)"
CHECK = "lt.check(lives)"
GOOD = notebook(LIVES, CHECK)
BAD = notebook(WRONG, CHECK)


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def grade(folder, files, *options, code=0):
    """Put the files in folder/in, and mark them into folder/out without starting a new Python."""
    words = ["grade", lay_out(folder / "in", files), "--out", folder / "out", *options]
    with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
        assert cli.main(list(map(str, words))) == code, said.getvalue()
    out = folder / "out"
    return SimpleNamespace(
        out=out,
        said=said.getvalue(),
        rows={} if code else {row["student"]: row for row in rows_of(out / "marks.csv")},
        text=lambda name: (out / name).read_text(encoding="utf-8"),
        page=lambda name: BeautifulSoup((out / name).read_bytes(), "html.parser"),
    )


def rows_of(path):
    data = path.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def edited(data, changes):
    """Replace the first cell that holds each of these texts with some code cells."""
    book = json.loads(data)
    for text, sources in changes.items():
        k = next(k for k, cell in enumerate(book["cells"]) if text in "".join(cell["source"]))
        cells = json.loads(notebook(*sources))["cells"]
        book["cells"][k : k + 1] = [{**cell, "id": f"new{k}-{cell['id']}"} for cell in cells]
    return json.dumps(book)


def text_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def code_cell(source):
    return {**text_cell(source), "cell_type": "code", "outputs": [], "execution_count": None}


def with_cells(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def first_release(prefix):
    """Return files that 1.0.0 wrote: student/ and worked/ with only checks' outputs, and marks/."""
    return files_of("release-1.0.0", prefix)


def old_lesson(prefix, release="1.0.0"):
    (data,) = files_of(f"release-{release}", prefix).values()
    return data


def enter_marks(path, question, marks, encoding="utf-8-sig", delimiter=","):
    """Give students a mark and a comment each, and sort and save the sheet as a person might."""
    rows = rows_of(path)
    for row in rows:
        if row["question"] == question and row["student"] in marks:
            row["mark"], row["comment"] = marks[row["student"]]
    text = io.StringIO()
    table = csv.DictWriter(text, rows[0], delimiter=delimiter)
    table.writeheader()
    table.writerows(reversed(rows))
    path.write_bytes(text.getvalue().encode(encoding, errors="replace"))


@pytest.fixture(name="in_process")
def without_workers(monkeypatch, tmp_path):
    """Run well-behaved notebooks in this process, which saves starting Python for each."""

    def run(book, settings, seconds):
        result = supervise.NotebookRun(book)

        def tell(**event):
            result.record(json.loads(worker.as_json(event)))

        with as_a_worker(Path(tempfile.mkdtemp(dir=tmp_path)), book.beside):
            Session(supervise.job_for(book, settings), tell).run()
        tell(done=True)
        return result

    def in_turn(handins, syllabus, settings, *_):
        return [marks.mark(handin, syllabus, settings) for handin in handins]

    monkeypatch.setattr(supervise, "run", run)
    monkeypatch.setattr("lifeteach_tools.classroom.marking.grade.mark_all", in_turn)
    monkeypatch.setattr(sandbox, "choose", lambda *_: sandbox.Sandbox([], "In this process."))


@contextmanager
def as_a_worker(folder, files):
    """Work in a folder of these files, and afterwards undo all that a worker does to Python."""
    touched = [
        (sys.modules, "__main__ lifeteach.display.draw lifeteach.display.explore"),
        (vars(lifeteach), "check show stepper"),
        (vars(course), "check"),
        (vars(builtins), "display __IPYTHON__ _"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        for names, keys in touched:
            for key in keys.split():
                patch.setitem(names, key, None)  # so that it is put back afterwards
        patch.setattr(sys, "path", list(sys.path))
        patch.setenv("IPYTHONDIR", str(folder / ".ipython"))
        patch.chdir(lay_out(folder, files))
        try:
            yield
        finally:
            if magics := sys.modules.get(f"{worker.__package__}.magics"):
                magics.shell.cache_clear()
                magics.MarkingShell.clear_instance()
            for name, module in list(sys.modules.items()):
                if str(vars(module).get("__file__") if module else "").startswith(str(folder)):
                    del sys.modules[name]
