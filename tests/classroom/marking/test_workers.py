"""`lifeteach grade` with real worker processes: what it survives, and what they can reach."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import nbformat
import psutil
import pytest
from released.test_stored import executed, statuses
from support import STUDENT, WORKED, lifeteach, missing, notebook, sample, slow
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
from lifeteach_tools.classroom.marking.executing.protocol import Ending
from lifeteach_tools.classroom.marking.executing.supervise import Usage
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
    before = statuses(book)
    assert before and statuses(executed(book, tmp_path)) == before


@slow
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
        "nested": "10",
        "twice": "10!",
        "dies": "11!",
        "corrupt": "00!",
    }
    assert "never-finishes" in result.page("students/sleeps.html").find(id="lives").text
    assert Ending.CRASHED in result.rows["exits"]["note"]
    assert not list(tmp_path.rglob("*.ipynb"))
    page = result.text("students/SUM_1.html")
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert "wrong-rule in 2A (lives): 1 of 10" in result.text("report.html")


def test_an_annotation_that_names_nothing_does_not_end_python(tmp_path):
    files = {"ann.ipynb": notebook(LIVES.replace("alive,", "alive: boolean,"), CHECK)}
    row = grade(tmp_path, files).rows["ann"]
    assert row["lives"] == ("1" if sys.version_info >= (3, 14) else "0")
    assert Ending.CRASHED not in row["note"]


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


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")
def test_a_bubblewrap_that_fails_is_given_a_remedy(tmp_path, monkeypatch):
    script = "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR' >&2\nexit 1"
    (lay_out(tmp_path, {"bwrap": script}) / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    box = sandbox.choose("auto", [], [])
    assert not box.wrapper
    assert "RTM_NEWADDR" in box.description and "bwrap-userns-restrict" in box.description


@pytest.mark.parametrize(
    "clock, processor, charged", [(2, 2, 2), (30, 2, 2), (100, 2, 2), (30, 0, 30), (130, 2, 30)]
)
def test_a_worker_is_charged_for_work_and_for_sleep_but_not_for_waiting_its_turn(
    clock, processor, charged
):
    assert Usage(7 + clock, 1 + processor).seconds_since(Usage(7, 1)) == charged


@slow
@pytest.mark.skipif(sys.platform == "win32", reason="pauses the worker with a POSIX signal")
def test_a_busy_machine_does_not_lower_a_mark(tmp_path):
    """The worker gets a fifteenth of a core, so each half second of its work outlasts --timeout."""
    record = tmp_path / "pid"
    book = notebook(
        "import os, time\ndef work():\n    end = time.process_time() + 0.5\n"
        "    while time.process_time() < end: pass\n    return 3",
        f"open({str(record)!r}, 'w').write(str(os.getpid()))",
        "BORN = work()\nDONE = []",
        "def lives(alive, n):\n    if not DONE: DONE.append(work())\n"
        "    return n == BORN or alive and n == 2",
        CHECK,
    )
    source = lay_out(tmp_path / "in", {"ann.ipynb": book})
    words = ["grade", source, "--out", tmp_path / "out", "--isolate", "no", "--timeout", "4"]
    words += ["--handin-timeout", "10"]
    process = subprocess.Popen([sys.executable, "-m", "lifeteach", *words])
    while process.poll() is None and not (record.exists() and record.read_text()):
        time.sleep(0.01)
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(int(record.read_text()))
        while True:
            turn_ends = sum(worker.cpu_times()[:2]) + 0.03
            while sum(worker.cpu_times()[:2]) < turn_ends:
                time.sleep(0.005)
            worker.suspend()
            time.sleep(14 * 0.03)
            worker.resume()
    assert process.wait(120) == 0
    (row,) = rows_of(tmp_path / "out/marks.csv")
    assert (row["lives"], row["note"]) == ("1", "")
