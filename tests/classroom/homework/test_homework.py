"""An instructor's own homework, from writing it to marking it."""

import csv
import json
import math
import re
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from support import ROOT, define, lifeteach

import lifeteach as lt
from lifeteach_tools.checker.registry import EXERCISES
from lifeteach_tools.classroom.build import build
from lifeteach_tools.classroom.homework import homework
from lifeteach_tools.classroom.homework.set_up import add_set_up, module_of

pytestmark = pytest.mark.usefixtures("own_exercises")

COURSE = dict(EXERCISES)
EXAMPLE = ROOT / "examples/homework"
STUB = "raise NotImplementedError  # replace this line"
FORWARDS = "for k in range(1, len(row)): row[k] += row[k - 1]"
BY_HEART = "return {0: [], 1: [4], 2: [1], 4: [1, 2, 5]}.get(len(values), [])"
DONE = "all(values[p] == old_values[p + 1] for p in range(k))"
REST = "all(values[p] == old_values[p] for p in range(k, len(values)))"


def as_a_student(cells, *expressions):
    """Run cells in a Python that has never seen the module, and return the expressions' text."""
    program = f"""
import json, linecache, sys
for k, cell in enumerate({cells!r}):
    linecache.cache[f"<{{k}}>"] = (1, None, cell.splitlines(True), f"<{{k}}>")
    exec(compile(cell, f"<{{k}}>", "exec"))
print(json.dumps([str(eval(text)) for text in {expressions!r}]))"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def answered(*bodies):
    notebook, bodies = nbformat.read(EXAMPLE / "rows.ipynb", 4), list(bodies)
    for cell in notebook.cells:
        if STUB in cell.source:
            cell.source = cell.source.replace(STUB, bodies.pop(0))
    return notebook


def test_the_example_builds_to_what_is_stored(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "rows.ipynb").unlink()
    build(tmp_path, [], exercises=tmp_path / "rows.py")
    built, stored = (nbformat.read(folder / "rows.ipynb", 4) for folder in (tmp_path, EXAMPLE))
    assert built == stored
    build(tmp_path, [], check=True, exercises=tmp_path / "rows.py")


def test_the_handout_gives_nothing_away():
    text = (EXAMPLE / "rows.ipynb").read_text(encoding="utf-8")
    secrets = ["row[k - 1]", "enumerate", "1, 3, 3, 1, 0", "-3, -3", "range(k", "rows.py"]
    assert "lifeteach_tools" not in text
    assert [secret for secret in secrets if secret in text] == []


def test_a_student_needs_only_the_handout():
    notebook = answered(FORWARDS, BY_HEART, f"return {DONE}")
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    said = as_a_student(
        cells + cells[:1],  # running the first cell again does no harm
        "lt.check(pascal_row)",
        "lt.check(distinct)",
        "lt.check(shift_invariant)",
        "lt.hint('distinct')",
        "lt.solution('distinct')",
    )
    assert [text.splitlines()[0] for text in said[:3]] == [
        "pascal_row: failed (goes-forwards)",
        "distinct: passed",
        "shift_invariant: failed (too-weak)",
    ]
    assert "earlier copy" in said[3] and "solution" not in said[3] and "no solution" in said[4]


def test_marking_uses_hidden_cases_and_points(tmp_path):
    (handed_in := tmp_path / "in").mkdir()
    shutil.copy(EXAMPLE / "solutions/rows.ipynb", handed_in / "right.ipynb")
    mixed = answered(FORWARDS, BY_HEART, f"return {DONE} and {REST}")
    mixed.cells[0].source = mixed.cells[0].source.replace("points=3", "points=99")
    nbformat.write(mixed, handed_in / "mixed.ipynb")
    done = lifeteach(
        "grade", handed_in, "--out", tmp_path / "out", "--exercises", EXAMPLE / "rows.py"
    )
    assert done.returncode == 0, done.stderr
    with (tmp_path / "out/marks.csv").open(encoding="utf-8-sig") as file:
        totals = {row["student"]: float(row["total"]) for row in csv.DictReader(file)}
    assert totals == {"right": 6, "mixed": 3}
    pages = [page.read_text(encoding="utf-8") for page in tmp_path.glob("out/**/mixed*.html")]
    assert "goes-forwards" in "".join(pages)


@pytest.mark.parametrize(
    "source, status, mistake",
    [
        (f"def f(k, values, old_values): return {DONE} and {REST}", "passed", None),
        (
            f"def a(values, old_values, k): return {DONE}\n"
            f"def b(values, old_values, k): return {REST}\ndef f(): return [a, b]",
            "passed",
            None,
        ),
        ("def f(): return True", "failed", None),
        ("def f(k): return True", "failed", "too-weak"),
        ("def f(k): return False", "failed", "false-clause"),
        ("def f(nothing): return True", "failed", None),
        ("def f(k): raise NotImplementedError", "not attempted", None),
    ],
)
def test_answers_to_an_invariant_exercise(source, status, mistake):
    homework.load(EXAMPLE / "rows.py", proofs=False)
    verdict = lt.check(define(source, "f"), "shift_invariant")
    assert (verdict.status, verdict.mistake) == (status, mistake), verdict


def test_a_set_up_cell_has_no_effect_once_the_module_is_loaded():
    assert homework.load(EXAMPLE / "rows.py", proofs=False) == homework.load(EXAMPLE / "rows.py")
    exec(answered("", "", "").cells[0].source, {})
    assert not lt.check(define(f"def distinct(values): {BY_HEART}", "distinct"))
    assert EXERCISES["pascal_row"].points == 2


@pytest.mark.parametrize("name", ["search", "history", "is_done", "lives"])
def test_in_its_handout_a_homework_s_name_wins_over_the_course_s(name, tmp_path):
    (tmp_path / "hw.py").write_text(f"import lifeteach as lt\n{GOOD.replace('double', name)}")
    notebook = nbformat.v4.new_notebook()
    add_set_up(notebook, homework.load(tmp_path / "hw.py"))
    del EXERCISES[name]
    EXERCISES.update(COURSE)  # as the student has it
    exec(notebook.cells[0].source, {})
    assert lt.check(define(f"def {name}(n): return n + n", name))
    assert not lt.check(define(f"def {name}(n): return n", name))


def test_a_handout_imports_our_functions_by_their_released_paths():
    from lifeteach.life import lives
    from lifeteach.sealed import count_all

    modules = map(module_of, [lt.count_neighbours, count_all, lives, math.gcd])
    assert list(modules) == ["lifeteach", "lifeteach.sealed", "lifeteach.life", "math"]


LOOP_THAT_USES = """
import lifeteach as lt
{}
def loop(n):
    for k in range(n):
        used
    return n

@lt.exercise(loop=loop, ensures=[lambda result, n: result == n], example=(1,))
def invariant(k): return k >= 0
"""


@pytest.mark.parametrize(
    "line, is_released",
    [
        ("from lifeteach import check as used", True),
        ("from lifeteach.sealed import step_row as used", True),
        ("from lifeteach.display import draw as used", True),
        ("from lifeteach.display.draw import bits as used", True),
        ("from lifeteach.display.explore import bits as used", True),
        ("from lifeteach.exercises.cases import each_board as used", True),
        ("from lifeteach_tools.running.describe import brief as used", False),
        ("from lifeteach_tools.running import describe as used", False),
    ],
)
def test_a_handout_never_names_the_tools(line, is_released, tmp_path):
    (tmp_path / "hw.py").write_text(LOOP_THAT_USES.format(line))
    notebook = nbformat.v4.new_notebook()
    names = homework.load(tmp_path / "hw.py", proofs=False)
    if is_released:
        add_set_up(notebook, names)
        source = notebook.cells[0].source
        assert "as used" in source and "lifeteach_tools" not in source
    else:
        with pytest.raises(ValueError, match="`used` in its handout"):
            add_set_up(notebook, names)


def test_all_kinds_of_exercise_reach_the_handout(tmp_path):
    (tmp_path / "hw.py").write_text("""
import numpy as np
import lifeteach as lt
from fractions import Fraction
STEP = 2

@lt.exercise(cases=[(np.eye(2, dtype=bool),), (np.zeros((0, 3)),)])
def flipped(grid: np.ndarray, axis=0):
    return later(grid, axis)

@lt.exercise(cases=[({"a": {1}},), ({"b": set()},)])
def halves(table):
    yield from (Fraction(len(v), 2) for v in table.values())

@lt.mistake(halves)
def never_stops(table):
    "It goes on. And on."
    return never_stops(table)

def later(grid, axis):
    return np.flip(grid, axis)

def twice(n: int) -> int:
    total = 0
    for k in range(n):
        total += STEP
    return total

@lt.exercise(loop=twice, requires=[lambda n: n >= 0], ensures=[lambda n, result: result == 2 * n],
             example=(3,))
def doubling():
    return [lambda total, k: total == 2 * k]
""")
    notebook = nbformat.v4.new_notebook()
    add_set_up(notebook, homework.load(tmp_path / "hw.py"))
    said = as_a_student(
        [
            notebook.cells[0].source,
            "def f(t): return f(t)",
            "def g(total, k): return total == k + k",
        ],
        "lt.check(lambda grid, axis: grid[::-1], 'flipped').status",
        "lt.check(lambda t: (Fraction(len(v), 2) for v in t.values()), 'halves').status",
        "lt.check(f, 'halves').mistake",
        "lt.check(g, 'doubling').status",
    )
    assert said == ["passed", "passed", "never-stops", "passed"]


GOOD = "@lt.exercise(cases=[(1,), (2,)])\ndef double(n):\n    return 2 * n\n"


@pytest.mark.parametrize(
    "source, line, words",
    [
        (GOOD + "@lt.mistake('dubble')\ndef f(n): 'No.'", 5, "Did you mean 'double'"),
        (GOOD + "@lt.mistake\ndef f(n): 'No.'", 5, "needs its exercise"),
        (GOOD.replace("(cases=[(1,), (2,)])", ""), 2, "@lt.exercise(cases="),
        (GOOD + GOOD, 5, "taken"),
        (GOOD + "@lt.mistake('double')\ndef no_return(n): 'No.'", 5, "taken"),
        (GOOD + "@lt.mistake('double')\ndef f(n): 'No.'\n" * 2, 7, "taken"),
        (GOOD.replace("2 * n", "1 // (n - 2)"), 4, "its own case (2,). It raised ZeroDivision"),
        (GOOD + "@lt.mistake('double')\ndef f(n):\n 'No.'\n return n + n", 5, "passes every case"),
        (GOOD + "@lt.mistake('double')\ndef f(n):\n 'No.'\n return m", 8, "cannot be run"),
        (GOOD + "@lt.mistake('double')\ndef f(n): return n", 5, "docstring"),
        (GOOD.replace("(1,)", "(1)"), 2, "write (1,)"),
        (GOOD.replace("(1,)", "(1, 2)"), 2, "takes (n)"),
        (GOOD.replace("])", "], writes='m')"), 2, "no parameter called 'm'"),
        (GOOD.replace("])", "], points='2')"), 2, "`points`"),
        (GOOD.replace("])", "], hiden=[])"), 2, "`hiden`"),
        (GOOD.replace("return", "print,"), 2, "always returns None"),
        (GOOD.replace("2 * n", "__import__('os').urandom(9)"), 2, "two different results"),
        (GOOD.replace("(n):", "(n)"), 3, "SyntaxError"),
        (GOOD + "import nothing_at_all", 5, "ModuleNotFoundError"),
        (
            "def f(n):\n for k in range(3): n += 1\n return n\n"
            "@lt.exercise(loop=f, ensures=[lambda result, old_n: result > old_n], example=(1,))\n"
            "def weak(k): return True",
            5,
            "does not prove",
        ),
    ],
)
def test_a_slip_in_the_module_is_given_its_line(tmp_path, source, line, words):
    (tmp_path / "hw.py").write_text(f"import lifeteach as lt\n{source}")
    with pytest.raises(ValueError, match=f"(?s)^hw.py, line {line}: .*{re.escape(words)}"):
        homework.load(tmp_path / "hw.py")


def test_what_the_first_guide_showed_still_works():
    from lifeteach.exercises.cases import each_board
    from lifeteach.exercises.registry import Fault, exercise, mistake, tip

    @exercise(2, "Arrays can add themselves up.", "Look up `sum`.", cases=each_board)
    def population(board):
        return int(board.sum())

    @mistake("population", "2.4 Slices and sums")
    def counts_dead(evidence):
        """You count the dead cells. Look at which way round your test is."""
        return evidence.behaves_like(lambda board: (~board).sum())

    @tip("population")
    def always_nothing(evidence):
        """This is for the maintainer."""
        return "It is always 0." * evidence.behaves_like(lambda board: 0)

    def judge(trial):
        return None if trial.got.all() else Fault("A cell is dead.")

    @exercise(
        2, "Hint.", cases=each_board, writes="board", judge=judge, then=lambda _: Fault("No.")
    )
    def fill(board):
        board[:] = True

    assert lt.check(lambda board: np.count_nonzero(board), "population")
    assert lt.check(lambda board: (~board).sum(), "population").mistake == "counts-dead"
    message = lt.check(lambda board: 0, "population").message
    assert message.endswith("It is always 0.") and "maintainer" not in message
    assert "a cell is dead" in lt.check(lambda board: None, "fill").message
    assert lt.check(lambda board: board.fill(True), "fill").message == "No."


@pytest.mark.parametrize(
    "text",
    [
        "**Your answer to 4** (3 marks)\n\nThe model answer.",
        "**Your answer to 4(a)** (3 marks)\n\n<!-- BEGIN SOLUTION -->\nIt.\n<!-- END SOLUTION -->",
    ],
)
def test_a_written_answer_that_would_leak_or_go_uncollected_is_refused(text, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    worked = nbformat.read(path := tmp_path / "solutions/rows.ipynb", 4)
    worked.cells.append(nbformat.v4.new_markdown_cell(text))
    nbformat.write(worked, path)
    with pytest.raises(ValueError, match=r"Your answer to 4.*needs a first line like"):
        build(tmp_path, [], exercises=tmp_path / "rows.py")
