"""Magics do what they do in IPython, except that no other program is ever started."""

import nbformat
import pytest
from nbclient import NotebookClient
from support import notebook, slow
from support.classes import CHECK, LIVES, WRONG, grade, lay_out
from support.classes import without_workers as without_workers

BORN = "def lives(alive, n):\n    return n == X or alive and n == 2"  # correct if X is 3
BESIDE = {
    "given.py": "import sys\nX = int(sys.argv[1])",
    "tools.ipynb": notebook("X = 3"),
    "lib/deep.py": "X = 3",
}
CORRECT = {
    "run with arguments": ["%run given.py 3", BORN],
    "run with options": ["%run -i -t given 3", BORN],
    "run a notebook": ["%run tools.ipynb", BORN],
    "run with no percent sign": ["run given.py 3", BORN],
    "append": ["%%writefile a.py\nX = 1\n", "%%writefile --append a.py\nX += 2", "%run a.py", BORN],
    "quoted name": [f'%%writefile "b.py"\n{LIVES}', "from b import lives"],
    "variable in a name": ["f = 'c.py'", "%%writefile $f\nX = 3", "%run {f}", BORN],
    "prun": ["def f():\n    global X\n    X = 3", "%prun -q -l 5 f()", BORN],
    "time with two targets": ["X, Y = %time divmod(11, 3)", BORN],
    "time in a function": ["def f(k):\n    y = %time k + 1\n    return y", "X = f(2)", BORN],
    "time a cell": [f"%%time\n{LIVES}\n{CHECK}"],
    "prun a cell": [f"%%prun -q\n{LIVES}"],
    "capture": ["%%capture out\nprint(3)", "X = int(out.stdout)", BORN],
    "capture a definition": [f"%%capture\n{LIVES}"],
    "timeit": ["t = %timeit -o -q -n 2 -r 3 sum(range(9))\nX = len(t.timings)", BORN],
    "cd": [
        "import os\nos.mkdir('sub')\n%cd sub",
        "%%writefile d.py\nX = 3",
        "from d import X\n%cd ..\nopen('sub/d.py').close()",
        BORN,
    ],
    "cd to a folder that was handed in": ["%cd lib", "from deep import X", BORN],
    "underscore": ["%pwd", "3", f"X = _\n{BORN}"],
}


def hand_in(student, sources):
    files = {"work.ipynb": notebook(*sources, CHECK), **BESIDE}
    return {f"{student}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_answer_with_magics_gets_its_mark_and_no_doubt(name, tmp_path, in_process):
    row = grade(tmp_path, hand_in("ann", CORRECT[name])).rows["ann"]
    assert row["lives"] == "1" and "(lives)" not in row["note"] and "cell" not in row["note"]


@slow
def test_those_answers_pass_in_a_real_kernel(tmp_path):
    start = ["%reset -f", f"import lifeteach as lt\n%cd {lay_out(tmp_path, BESIDE)}"]
    end = f"{CHECK}.status"  # not printed, since a kernel may send one line in several pieces
    sources = [source for cells in CORRECT.values() for source in [*start, *cells, end]]
    book = NotebookClient(nbformat.reads(notebook(*sources), 4), timeout=120).execute()
    statuses = [cell.outputs[-1].data["text/plain"] for cell in book.cells if cell.source == end]
    assert statuses == ["'passed'"] * len(CORRECT)


def test_a_wrong_answer_is_still_wrong_and_its_code_is_shown(tmp_path, in_process):
    result = grade(tmp_path, hand_in("ann", [f"%%time\n{WRONG}"]))
    assert result.rows["ann"]["lives"] == "0"
    assert WRONG in result.page("students/ann.html").find(id="lives").details.text


def test_in_a_real_worker_no_program_is_started_and_nothing_stops_the_cell(tmp_path):
    touch = f"touch {tmp_path / 'started'}"
    lines = ["%matplotlib inline", "%load_ext nowhere", "%autosave 5", "%run absent.py", "len?"]
    lines += [f"!{touch}", f"x = !{touch}", f"%sx {touch}", f"%mkdir {tmp_path / 'started'}"]
    lines += ["%timeit sum(range(10 ** 6))", "%reset -f"]
    cells = [f"%%{magic}\n{touch}" for magic in ("bash", "sh", "script sh", "!", "system")]
    book = notebook(*cells, "\n".join([*lines, LIVES]), CHECK)
    row = grade(tmp_path, {"ann.ipynb": book}, "--isolate", "no").rows["ann"]
    assert (row["lives"], row["note"]) == ("1", "")
    assert not (tmp_path / "started").exists()
