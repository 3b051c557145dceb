"""Marks agree with Run All, and a human is told of each that might be wrong."""

# ruff: noqa: E501

import json
import random
import re
import sys
from unittest.mock import MagicMock

import nbformat
import pytest
from nbclient import NotebookClient
from support import notebook, sample
from support.classes import CHECK, LIVES, STUB, WRONG, edited, grade, old_lesson
from support.classes import without_workers as without_workers

import lifeteach as lt
from lifeteach_tools.classroom.marking.executing import session

TABLE = "def lives(alive, n):\n    return (alive, n) in T"
FULL = "[(0, 3), (1, 3), (1, 2)]"
AGAIN = "fails in Run All, but passes"
HELPED = "def lives(a, n): return f(a, n)"
AT_END = "passes only as it stands at the end"


@pytest.mark.parametrize(
    "sources, mark, note",
    [
        ([WRONG, LIVES, CHECK], 1, ""),
        ([LIVES, CHECK, WRONG, CHECK], 1, ""),
        ([LIVES, WRONG], 0, ""),
        ([WRONG, CHECK, LIVES], 1, AT_END),
        ([LIVES, STUB, CHECK, "lives = 3", "for lives in range(2): pass", "del lives"], 1, AT_END),
        ([LIVES, "from lifeteach.life import lives"], 1, AT_END),
        ([LIVES.replace("lives", "mine"), "lt.check(mine, exercise='2a').require()"], 1, ""),
        (["def f(a, n): return 0", "lt.check(f, 'lives')", LIVES.replace("lives", "f")], 1, AT_END),
        ([LIVES, "from lifeteach import check as c\nfor f in [lives]:\n    print(c(f))"], 1, ""),
        (["input()", "1 / 0", "def broken(:", "exit()", "raise KeyboardInterrupt", LIVES, CHECK], 1, ""),
        ([f"{LIVES}\n{CHECK}\nwhile True: pass"], 1, "was cut short: it ran out of time"),
        ([WRONG, f"while True: {CHECK}"], 0, "was cut short"),
        ([f"import nowhere\nopen('absent.rle')\ninput()\n{LIVES}", CHECK], 1, ""),
        ([f"print(undefined)\n{LIVES}", CHECK], 1, AGAIN),
        ([f"print(undefined)\n{LIVES}\nwhile True: lives(True, 1)"], 1, AGAIN),
        ([WRONG, CHECK, f"1 / 0\n{LIVES}"], 1, AGAIN),
        ([f"1 / 0\n{LIVES}", WRONG, CHECK], 0, ""),
        ([f"1 / 0\n{WRONG}", CHECK], 0, "is in a cell that cannot run"),
        (["T = []", f"def fill(): T.extend({FULL})", "1 / 0\nfill()", TABLE, CHECK], 1, AGAIN),
        ([LIVES.replace("lives", "f"), "for f in range(2): pass", HELPED, CHECK], 1, AGAIN),
        ([f"T = {FULL}", TABLE, "del T"], 1, AGAIN),
        ([f"T = {FULL}", "def f(a, n): return 0", HELPED, CHECK, TABLE.replace("lives", "f"), "T = 5"], 1, AGAIN),
        ([TABLE, "T = make()", CHECK], 0, "needs `T` from the cell"),
        (["def lives(alive, n)\n    pass", CHECK], 0, "is in a cell that cannot run"),
        ([FULL, "None", "[];", f"T = _\n{TABLE}", CHECK], 1, ""),
        ([f"_ = {FULL}", "[]", f"T = _\n{TABLE}", CHECK], 1, ""),
        ([f"import asyncio\nT = await asyncio.sleep(0, {FULL})", TABLE, CHECK], 1, ""),
        (["from math import *", "lives = lambda a, n: floor(n) == 3 or a and n == 2", CHECK], 1, AT_END),
        ([f"def fill():\n    global T\n    T = {FULL}", "fill()", TABLE, CHECK, "T.clear()"], 1, ""),
        (["T = []", TABLE, CHECK, f"T += {FULL}"], 1, AT_END),
        (["T = []", TABLE, CHECK, f"T.extend({FULL})"], 1, AT_END),
        ([f"T = {FULL}", "T.append((0, 0))", TABLE, CHECK, "T.pop()", CHECK], 1, ""),
        (["from lifeteach.display import draw\nget_ipython().events.register('a', print)",
          f"draw.rule().png[0]\nlt.show(1).width * 2\n{LIVES}", CHECK], 1, ""),
        (["def f(a, n): return n == 3", "def lives(a, n): return f(a, n)", CHECK,
          LIVES.replace("lives", "f")], 1, AT_END),
        ([TABLE, "T = make()", f"def make(): return {FULL}", CHECK], 1, AGAIN),
        ([TABLE, CHECK], 0, "uses a name that the notebook never defines"),
        (["from __future__ import annotations", LIVES.replace("n)", "n: Count)"), CHECK], 1, ""),
        ([f"import functools\n@functools.cache\n{LIVES}", CHECK], 1, ""),
        (["import lifeteach.life", "lives = lifeteach.life.lives", CHECK], 0, "lifeteach's own"),
        ([f"{lt.solution('lives')}  # mine", CHECK], 1, "is the worked solution word for word"),
        (["exec(lt.solution('lives'))", CHECK], 1, "its code is not in the notebook"),
        ([LIVES, CHECK, "def pascal(row): pass", "lt.check(pascal)"], 1, "checks pascal, which"),
    ],
)  # fmt: skip
def test_untidy_habits(sources, mark, note, tmp_path, in_process):
    options = ["--timeout", 0.6] if "while True" in sources[-1] else []
    row = grade(tmp_path, {"ann.ipynb": notebook(*sources)}, *options).rows["ann"]
    assert row["lives"] == str(mark)
    assert note in row["note"] if note else row["note"] == "", row["note"]


def test_answers_that_need_the_rest_of_their_notebook(tmp_path, in_process):
    second = {
        "def expose_careless_count": [
            "b = lt.new_board(5, 5)\nlt.place(b, 'blinker', 4, 0)",
            "def expose_careless_count(): return b",
        ],
        "def count_on_torus": [  # `cells` and `blinker` come from our demonstration
            "def count_on_torus(b, i, j):\n    around = [(r - 1, c - 1) for r, c in cells if r < 3 > c]"
            "\n    return sum(int(b[(i + r) % len(b), (j + c) % len(b[0])]) for r, c in around if r or c)"
        ],
    }  # fmt: skip
    sixth = {
        "def locate": ["class C: pass\nC.W = 32", "def locate(j): return divmod(j, C.W)"],
        "def get_bit": [
            "def bit(w, k): return w >> k & 1\ndef get_bit(w, i, j): return bit(w[i][j // 32], j % 32)"
        ],
        "def set_bit": [
            "def bit(w, k): return w.dtype.type(1) << k",
            "def set_bit2(w, i, j, alive):\n    w[i][j >> 5] &= ~bit(w, j & 31)\n"
            "    if alive: w[i][j >> 5] |= bit(w, j & 31)",
        ],
        "lt.check(set_bit)": ['lt.check(set_bit2, "set_bit")'],
        "np.packbits": ["def get_bit(w, i, j): return w[i][j >> 5] >> (31 - j % 32) & 1"],
    }  # fmt: skip
    files = {
        "ann/2.ipynb": edited(old_lesson("student/02"), second),
        "ann/6.ipynb": edited(old_lesson("student/06"), sixth),
    }
    result = grade(tmp_path, files)
    passed = {name for name, value in result.rows["ann"].items() if value == "1"}
    assert passed == {"expose_careless_count", "count_on_torus", "locate", "get_bit", "set_bit"}
    page = result.text("students/ann.html")
    get_bit = page[page.index("6B (get_bit)</h3>") : page.index("6C (set_bit)</h3>")]
    assert "def bit(w, k): return w &gt;&gt; k" in get_bit and "dtype" not in get_bit
    assert "flip_bit: not attempted" in page


def test_the_student_s_helpers_are_shown_but_not_our_imports(tmp_path, in_process):
    helper = "def f(a, n): return n == 3 + len(lt.new_board(0, 0))  # as lifeteach says"
    book = notebook("import lifeteach as lt", helper, HELPED, CHECK)
    page = grade(tmp_path, {"ann.ipynb": book}).page("students/ann.html")
    assert [pre.text for pre in page.find(id="lives").select("details pre")] == [HELPED, helper]


def test_an_unchanged_answer_is_checked_once(tmp_path, in_process, monkeypatch):
    monkeypatch.setattr(session, "checked", checked := MagicMock(wraps=session.checked))
    grade(tmp_path, {"ann.ipynb": notebook("def f(a, n): return False", HELPED, CHECK, CHECK)})
    assert checked.call_count == 1


def saved(text, output=None, python=None):
    book = json.loads(text)
    book["metadata"] = {"language_info": {"version": python}}
    book["cells"][-1]["outputs"] = [{"data": {"text/plain": [output, "\nMore."]}}] if output else []
    return json.dumps(book)


def test_a_mark_is_compared_with_the_saved_check_and_the_saved_python(tmp_path, in_process):
    newer = f"3.{sys.version_info.minor + 1}.0"
    files = {
        "agrees.ipynb": saved(notebook(LIVES, CHECK), "lives: passed", newer),
        "better.ipynb": saved(notebook(LIVES, CHECK), "lives: failed (wrong-rule)"),
        "unchecked.ipynb": saved(notebook(LIVES, CHECK), "lives: not attempted"),
        "worse.ipynb": saved(notebook(WRONG, CHECK), "lives: passed"),
        "gone.ipynb": saved(notebook(CHECK), "lives: passed"),
        "modern.ipynb": saved(notebook(LIVES.replace("(", "?(", 1), CHECK), None, newer),
        # It does not say which Python saved it, but that one ran this cell without an error.
        "unsaid.ipynb": notebook("type Count = (int", WRONG).replace("null", "1"),
        "never_run.ipynb": notebook("type Count = (int", WRONG),
        "scratch.ipynb": saved(notebook("undefined", LIVES, CHECK), None, "3.99.0"),
    }
    notes = {name: row["note"] for name, row in grade(tmp_path, files).rows.items()}
    assert notes["agrees"] == notes["scratch"] == notes["never_run"] == notes["unchecked"] == ""
    assert "newer Python" in notes["unsaid"]
    assert 'its saved check says "failed"' in notes["better"]
    assert all('its saved check says "passed"' in notes[name] for name in ("worse", "gone"))
    assert f"may need a newer Python: it was saved by Python {newer[:-2]}" in notes["modern"]


ANSWERS = {  # a constant, a helper, and an answer that uses them
    "lives": ("2", "def helper(a, n): return n == 3 or a and n == {K}", "a, n"),
    "locate": ("32", "def helper(j): return divmod(j, {K})", "j"),
    "full_adder": ("1", "def helper(a, b, c): return a ^ b ^ c, (a & b | c & (a | b)) * {K}", "a, b, c"),
}  # fmt: skip
STORES = [
    ("K = {}", "K"),
    ("class C: pass\nC.W = {}", "C.W"),
    ("T = dict()\nfor k in lt.new_board(1, 1)[0]:\n    T[0] = {}", "T[0]"),
    ("np.random.seed(3)\nR = np.random.randint(99) - 24 + {}", "R"),
    ("%%time\nL = []\nalias = L\nalias.append({})", "L[0]"),
]
NOISE = ["1 / 0", "for i in range(3:", "%pwd", "print(K)", "K = 7", "del helper", "T.clear()"]


def untidy(chance):
    sources = []
    for name in chance.sample(sorted(ANSWERS), len(ANSWERS)):
        right, helper, parameters = ANSWERS[name]
        store, load = chance.choice(STORES)
        called = chance.choice([name, name, f"my_{name}"])
        part = [store.format(chance.choice([right, "4"])), helper.format(K=load)]
        part += [f"def {called}({parameters}):\n    return helper({parameters})"]
        part += [f"print(lt.check({called}, '{name}'))"]
        for extra in (chance.choice(NOISE), store.format(right), part[-1]):
            if chance.random() < 0.4:
                part.insert(chance.randrange(len(part) + 1), extra)
        k = chance.randrange(len(part) - 1)
        if chance.random() < 0.3:
            part[k : k + 2] = part[k + 1], part[k]
        elif not part[k + 1].startswith("%%"):
            part[k : k + 2] = [f"{part[k]}\n{part[k + 1]}"]
        if called != name:  # only a check that runs can say what such a function answers
            part.append(f"print(lt.check({called}, '{name}'))")
        sources += part
    return ["import numpy as np\nimport lifeteach as lt", *sources]


def test_generated_notebooks_get_the_marks_of_a_real_run_all(tmp_path, in_process):
    books = {f"s{seed}": untidy(random.Random(seed)) for seed in sample(range(40), 10)}
    at_end = [f"print(lt.check({my}{name}, '{name}'))" for name in ANSWERS for my in ("", "my_")]
    everything = [s for book in books.values() for s in ["%reset -f", *book, *at_end]]
    real = nbformat.reads(notebook(*everything), 4)
    NotebookClient(real, allow_errors=True, timeout=120, kernel_name="python3").execute()
    printed = [
        "\nNEXT\n" if cell.source == "%reset -f" else "".join(o.get("text", "") for o in cell.outputs)
        for cell in real.cells
    ]  # fmt: skip
    passes = [set(re.findall(r"(\w+): passed", t)) for t in "".join(printed).split("NEXT")[1:]]
    rows = grade(tmp_path, {f"{name}.ipynb": notebook(*book) for name, book in books.items()}).rows
    for book, real in zip(books, passes, strict=True):
        flagged = "".join(re.findall(rf"[^.]*{AGAIN}", rows[book]["note"]))
        extra = {name for name in ANSWERS if name in flagged}
        assert {name for name in ANSWERS if rows[book][name] == "1"} == real | extra
        assert not real & extra
    assert 0.2 < sum(map(len, passes)) / len(books) / len(ANSWERS) < 0.8
