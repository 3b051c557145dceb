"""`lifeteach grade` with real worker processes: what it survives, and what they can reach."""

import os
import signal
import socket
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from nbclient import NotebookClient
from support import STUDENT, WORKED, lifeteach, missing, notebook, sample
from support.classes import (
    CHECK,
    GOOD,
    LIVES,
    LOCATE,
    WRONG,
    first_release,
    grade,
    lay_out,
    rows_of,
    zipped,
)

from lifeteach_tools.classroom.marking.collecting import notebooks
from lifeteach_tools.classroom.marking.executing import sandbox
from lifeteach_tools.course.exercises import EXERCISES


@pytest.mark.parametrize("release", sample(["1.0.0", "present"], 2))
def test_the_worked_edition_gets_full_marks_and_the_student_edition_none(release, tmp_path):
    files = first_release("worked/") | first_release("student/")
    if release == "present":
        files = {f"worked/{path.name}": path.read_bytes() for path in WORKED}
        files |= {f"student/{path.name}": path.read_bytes() for path in STUDENT}
    books = [notebooks.read(name, data) for name, data in files.items()]
    assert all(cell.is_ours for book in books for cell in book.cells)
    rows = grade(tmp_path, files, "--timeout", 120).rows
    asked = {name for book in books for name in book.checked} & set(EXERCISES)
    assert len(asked) == (len(EXERCISES) if release == "present" else 36)
    assert {name: float(rows["worked"][name]) for name in asked} == {
        name: EXERCISES[name].points for name in asked
    }
    assert (rows["student"]["total"], rows["student"]["note"]) == ("0", "")
    assert rows["worked"]["note"].endswith("is the worked solution word for word.")
    assert rows["worked"]["note"].count(".") == 1


OLD = sorted(first_release("worked/") | first_release("student/"))


@pytest.mark.parametrize("name", sample(OLD[::-1][1:] + OLD[-1:], 16))
def test_the_first_release_s_notebooks_still_run(name, tmp_path):
    book = nbformat.reads(first_release(name)[name].decode(), 4)
    before = notebooks.read(name, first_release(name)[name])
    NotebookClient(book, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    after = notebooks.read(name, nbformat.writes(book).encode())
    assert [c.saved_verdicts for c in after.cells] == [c.saved_verdicts for c in before.cells]
    assert any(cell.saved_verdicts for cell in after.cells)


def test_a_messy_class(tmp_path):
    def wild(body):
        return notebook(f"def lives(alive, n):\n    {body}", CHECK, LOCATE, "lt.check(locate)")

    files = {
        "=SUM(1).ipynb": wild("raise ValueError('<script>alert(1)</script>')"),
        "../../escape.ipynb": "\ufeff" + wild("return n == 3"),
        "loops.ipynb": wild("while True: print('x' * 999)"),
        "sleeps.ipynb": wild("import time; time.sleep(999)"),
        "exits.ipynb": wild("import os; os._exit(0)"),
        "greedy.ipynb": wild("return len(bytearray(2**40))"),
        "dies.ipynb": notebook("import os", f"os._exit(0)\n{LIVES}", LOCATE),
        "corrupt.ipynb": GOOD[:-20],
        "nested/work.zip": zipped(
            {"a.ipynb": notebook("from mine import lives", CHECK), "mine.py": LIVES}
        ),
        "twice/a.ipynb": notebook(WRONG),
        "twice/b.ipynb": GOOD,
    }
    result = grade(tmp_path, {"all.zip": zipped(files)}, "--timeout", 8)
    assert {
        n: r["lives"] + r["locate"] + "!" * bool(r["note"]) for n, r in result.rows.items()
    } == {
        **dict.fromkeys(["'=SUM(1)", "escape"], "01"),
        **dict.fromkeys(["loops", "sleeps", "exits", "greedy"], "01!"),
        **dict.fromkeys(["nested", "twice"], "10!"),
        "dies": "11!",
        "corrupt": "00!",
    }
    assert result.rows["sleeps"]["note"] == "2A (lives) ran out of time, and had to be stopped."
    assert "it ended Python" in result.rows["exits"]["note"] and not list(tmp_path.rglob("*.ipynb"))
    page = result.text("students/SUM_1.html")
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert "wrong-rule in 2A (lives): 1 of 10" in result.text("report.html")


def test_an_annotation_that_names_nothing_does_not_end_python(tmp_path):
    files = {"ann.ipynb": notebook(LIVES.replace("alive,", "alive: boolean,"), CHECK)}
    row = grade(tmp_path, files).rows["ann"]
    assert row["lives"] == ("1" if sys.version_info >= (3, 14) else "0")
    assert "ended Python" not in row["note"]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")
@pytest.mark.parametrize("isolate", ["auto", "no"])
def test_what_a_hand_in_can_reach(isolate, tmp_path, monkeypatch):
    if not sandbox.choose("auto", [], []).wrapper:
        missing("A working bubblewrap")
    monkeypatch.setenv("SECRET", "x")
    lay_out(tmp_path, {"exam.txt": "", "out/earlier.csv": ""})
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = {
            "files": f"open({str(tmp_path / 'exam.txt')!r})",
            "others": f"open({str(tmp_path / 'in/bo.pdf')!r})",
            "marks": f"open({str(tmp_path / 'out/earlier.csv')!r})",
            "network": f"socket.create_connection({server.getsockname()!r}, 5)",
            "environment": "os.environ['SECRET']",
        }
        child = "[sys.executable, '-c', 'import time; time.sleep(300)', " + f"{str(tmp_path)!r}]"
        book = notebook(
            "import os, socket, subprocess, sys\nreached = []",
            f"subprocess.Popen({child}, start_new_session=True)",
            *(f"reached += [{what!r}] * bool({code})" for what, code in tries.items()),
            "def lives(alive, n): raise ValueError(f'reached({\" \".join(reached)})')",
        )
        result = grade(tmp_path, {"ann.ipynb": book, "bo.pdf": ""}, "--isolate", isolate)
    reached = "files others marks network" if isolate == "no" else ""
    assert f"reached({reached})" in result.text("students/ann.html")
    words = "was not isolated" if isolate == "no" else "was isolated with bubblewrap"
    assert words in result.said and words in result.text("report.html")
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in (p.info["cmdline"] or [])
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")
def test_marks_are_hidden_even_inside_a_folder_that_is_shown(tmp_path):
    lay_out(tmp_path, {"library.txt": "x", "out/marks.csv": "x", "sheet.csv": "x"})
    box = sandbox.choose("auto", [tmp_path], [tmp_path / "out", tmp_path / "sheet.csv"])
    if not box.wrapper:
        missing("A working bubblewrap")
    names = "library.txt", "out/marks.csv", "sheet.csv"
    refused = [box.complaint(f"assert open({str(tmp_path / name)!r}).read()") for name in names]
    assert list(map(bool, refused)) == [False, True, True]
    assert "Read-only" in box.complaint(f"open({str(tmp_path / 'library.txt')!r}, 'w')")


def test_isolation_can_be_required(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    said = grade(tmp_path, {"ann.pdf": ""}, "--isolate", "yes", code=1).said
    assert "bubblewrap" in said and not (tmp_path / "out/marks.csv").exists()
    assert "not a sandbox" in grade(tmp_path, {}).said
    assert "not a sandbox" in " ".join(lifeteach("grade", "--help").stdout.split())


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupted_run_leaves_no_marks_and_no_process(tmp_path):
    record = tmp_path / "pid"
    code = f"import os, time\nopen({str(record)!r}, 'w').write(str(os.getpid()))\ntime.sleep(300)"
    source = lay_out(tmp_path / "in", {"ann.ipynb": notebook(code)})
    words = ["grade", source, "--out", tmp_path / "out", "--isolate", "no"]
    process = subprocess.Popen([sys.executable, "-m", "lifeteach", *words])
    while process.poll() is None and not (record.exists() and record.read_text()):
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 130 and not psutil.pid_exists(int(record.read_text()))
    assert os.listdir(tmp_path / "out") == []


def test_a_homework_is_marked_with_its_hidden_cases_points_and_written_questions(tmp_path):
    module = '''import lifeteach as lt
from more_cases import HIDDEN

@lt.exercise(cases=[(2,)], hidden=HIDDEN, points=2.5)
def double(n):
    return 2 * n

@lt.mistake("double")
def squares(n):
    """You square it."""
    return n * n
'''
    heading = "**Your answer to Q1** (2 marks)\n\n"
    worked = f"{heading}<!-- BEGIN SOLUTION -->**Mark scheme** Any.<!-- END SOLUTION -->"

    def book(code, text):
        cells = [nbformat.v4.new_code_cell(source) for source in (code, "lt.check(double)")]
        cells += [nbformat.v4.new_markdown_cell(source) for source in ("Why?", text, "Next?")]
        return nbformat.writes(nbformat.v4.new_notebook(cells=cells))

    own = {
        "hw.py": module,
        "more_cases.py": "HIDDEN = [(3,)]",
        "solutions/w.ipynb": book("", worked),
    }
    files = {
        "ann.ipynb": book("def double(n): return n + n", f"{heading}Because."),
        "bo.ipynb": book("def double(n): return n ** 2", heading),
    }
    assert "no such exercise is known: Q1, double" in grade(tmp_path, files).said
    assert not (tmp_path / "out/written-marks.csv").exists()
    options = "--out", (out := tmp_path / "hw"), "--exercises", lay_out(tmp_path, own) / "hw.py"
    lifeteach("grade", tmp_path / "in", *options, check=True)
    assert rows_of(out / "marks.csv") == [
        {"student": "ann", "double": "2.5", "total": "2.5", "note": ""},
        {"student": "bo", "double": "0", "total": "0", "note": ""},
    ]
    assert "squares in double: 1 of 2" in (out / "report.html").read_text(encoding="utf-8")
    page = (out / "written/Q1.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Why?", "Any.", "Because.")) and "Next?" not in page
    lay_out(tmp_path, {"more_cases.py": "HIDDEN = [(len(open('hw.py').read()),)]"})
    assert "cannot load with only" in lifeteach("grade", "in", *options, cwd=tmp_path).stderr
