"""Every stub and solution, and how the checker reports."""

import _thread
import ast
import json
import re
import sys
import threading

import numpy as np
import pytest
from support import WORKED, define, sample, soup

import lifeteach as lt
from lifeteach_tools.course.exercises import EXERCISES, MISTAKES
from lifeteach_tools.course.exercises.lesson06 import hasty_population
from lifeteach_tools.course.written import WRITTEN_EXERCISES

JUNK = [
    "'text'",
    "[]",
    "np.ones((2, 2, 2))",
    "{1: 2}",
    "[[1], [2, 3]]",
    "(None, 1.5)",
    "1 / 0",
    "iter([])",
]
COUNT = str(lt.solution("count_neighbours"))


def check(source, name):
    return lt.check(define(source, name))


@pytest.mark.parametrize("name", EXERCISES)
def test_solution_stub_and_nonsense(name):
    task = EXERCISES[name]
    verdict = check(lt.solution(name), name)
    assert verdict.status == "passed" and verdict.require() is None, verdict
    assert lt.check(task.reference, name).mistake == "uses-reference"

    head = f"def {name}({', '.join(task.parameters)}):\n    "
    stub = check(head + "raise NotImplementedError", name)
    assert (stub.status, stub.mistake) == ("not attempted", None)
    with pytest.raises(AssertionError, match="not attempted"):
        stub.require()
    idle = check(head + "pass", name).mistake
    assert idle in (None, "never-writes") if task.writes else idle == "no-return"
    for junk in sample(JUNK, 4):
        verdict = check(f"{head}return {junk}", name)
        assert verdict.status == "failed" and verdict.message, junk

    hints = [lt.hint(name) for _ in task.hints]
    assert len(set(hints)) in (2, 3) and "lt.solution" in hints[-1]


def test_each_mistake_is_explained_in_two_sentences():
    assert {len(re.findall(r"[.?](?: [A-Z`]|$)", m.explanation)) for m in MISTAKES} == {2}


def model_answers():
    """Return each written exercise's model answer, by its label, from the worked notebooks."""
    cells = [cell for path in WORKED for cell in json.loads(path.read_bytes())["cells"]]
    labels = [cell["metadata"].get("lifeteach", {}).get("written") for cell in cells]
    return {label: "".join(c["source"]) for label, c in zip(labels, cells, strict=True) if label}


def test_every_written_exercise_has_hints_and_a_checklist():
    assert set(model_answers()) == set(WRITTEN_EXERCISES)
    for label, written in WRITTEN_EXERCISES.items():
        hints = {lt.hint(label.lower()) for _ in written.hints}
        assert len(hints) == len(written.hints) >= 2
        assert all(point in lt.solution(label) for point in written.checklist)


@pytest.mark.parametrize(
    "label, secrets", [("9C", ["corner", "above["]), ("9E", ["63", "FF", "8"]), ("9F", ["k - 1"])]
)
def test_help_gives_away_no_written_answer_of_the_exam(label, secrets):
    shown = "".join([lt.solution(label), *(lt.hint(label) for _ in range(3))])
    assert all(secret in model_answers()[label] and secret not in shown for secret in secrets)


def test_a_solution_lists_its_helpers_and_nothing_else():
    def functions(label):
        return {node.name for node in ast.parse(lt.solution(label)).body}

    assert functions("7E") == {"step_row", "full_adder", "left_neighbours", "clear_padding"}
    assert functions("evolve") == {"evolve"}
    assert functions("8J") == {"weight_invariant", "add_weight"}


def test_a_failure_shows_the_smallest_board_and_a_line_that_repeats_it():
    function = define(COUNT.replace("0 <= r < height", "r < height"), "count_neighbours")
    verdict = lt.check(function)
    assert verdict.mistake == "negative-index" and verdict.panels[0].cells.shape == (3, 3)
    assert eval(verdict.example, {"lt": lt, "count_neighbours": function}) == 1
    assert str(verdict) == str(lt.check(function)) and "<img" in verdict._repr_html_()


def test_a_fault_on_a_wide_board_is_found_and_cut_down():
    source = str(lt.solution("step")).replace(
        "lt.next_cell(old, i, j)", "j != 700 and lt.next_cell(old, i, j)"
    )
    verdict = check(source, "step")
    scope = {"lt": lt, "step": define(source, "step")}
    exec(verdict.example, scope)
    assert verdict.mistake is None and 700 < scope["example"].size < 2200
    assert verdict.panels[-1].marks["wrong"] and verdict.panels[-1].cells.shape[1] == 64


def test_mixed_generations_points_to_the_students_own_line():
    source = f"""{COUNT}
def step_in_place(board):
    for i, j in np.ndindex(board.shape):
        n = count_neighbours(board, i, j)
        board[i, j] = n == 3 or n == 2 and board[i, j]"""
    verdict = check(source, "step_in_place")
    assert verdict.mistake == "mixed-generations" and verdict.panels[0].cells.tolist() == [
        [True] * 3
    ]
    assert (
        "cell (0, 0)" in verdict.message
        and "line 8, in count_neighbours: if on_board" in verdict.message
    )
    assert verdict.panels[2].marks["wrong"] == [(0, 1)]


def test_an_exception_shows_their_line_and_their_prints_as_text():
    source = (
        "def next_cell(old, i, j):\n    print('<b>hi')\n    return lt.count_neighbours(old, i, 'j')"
    )
    verdict = check(source, "next_cell")
    assert "line 3, in next_cell" in verdict.message and "guards" not in str(verdict)
    assert "&lt;b&gt;hi" in verdict._repr_html_()


@pytest.mark.parametrize(
    "body, words",
    [
        ("while True: pass", "out of time"),
        ("while True: print('x' * 999); __import__('sys').stdout.write('y')", "out of time"),
        (
            "while True:\n        try:\n            while True: pass\n        except: pass",
            "out of time",
        ),
        ("return lives(alive, n)", "calling itself"),
        ("return input()", "keyboard"),
        ("__import__('sys').exit()", "exit Python"),
    ],
)
def test_wild_answers_get_a_verdict_and_leave_everything_as_it_was(body, words, capsys):
    before = sys.stdout, sys.stdin, sys.gettrace(), input, print
    assert words in check(f"def lives(alive, n):\n    {body}", "lives").message
    assert (sys.stdout, sys.stdin, sys.gettrace(), input, print) == before
    assert check(lt.solution("lives"), "lives") and capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "name, old, new, words",
    [
        ("new_board", "(height, width), dtype=bool", "height, width", "own pair of brackets"),
        ("snapshot", "copy()", "copy", "brackets missing"),
        ("snapshot", "return", "raise", "write `return`"),
        ("step", "lt.next_cell", "next_cell", "`lt.next_cell`"),
        ("with_border", "height, width = board.shape", "", "a value before"),
        ("step_in_place", "above[j] = board", "above = board", "a single value"),
        ("get_bit", "bool((word >> (j & 31)) & 1)", "word & (j & 31)", "with the offset itself"),
        ("get_bit", "(word >> (j & 31)) & 1", "word & (j & 31)", "with the offset itself"),
        ("step_in_place", "above[j] = board[i][j]", "above = False", "a single value"),
        ("step", "lt.next_cell", "lt.lives", "without `lt.`"),
        ("add_weight", "weight - 1, -1", "weight - 1", "line 2 never makes a turn"),
        ("add_neighbours", "range(len(values))", "range(len(values), 0)", "never makes a turn"),
        ("with_border", "1:-1, 1:-1", ":-2, :-2", "top 0, bottom 2, left 0, right 2"),
        ("with_border", "= board\n", "= False\n", "never copy"),
        ("with_border", "zeros", "ones", "ring is alive"),
        (
            "next_cell",
            "def next_cell",
            "b = lt.new_board(9, 9)\ndef next_cell(o, i, j): return b[0, 0]\ndef f",
            "uses `b`",
        ),
        (
            "next_cell",
            "return neighbours == 3 or (neighbours == 2 and bool(alive))",
            "return neighbours == 2 or 3",
            "never false",
        ),
        ("count_neighbours", "(r, c) != (i, j)", "r != i and c != j", "diagonal"),
        ("count_neighbours", "and board[r][c]", "and board[r][c] is True", "always 0"),
        ("step", "new[i][j] =", "new[i] =", "Cell (2, 2) gets the fate of cell (2, 4)"),
        ("step", "new[i][j] =", "new[i][j - 1] =", "gets the fate of cell (2, 3)"),
        ("step", "next_cell(old, i, j)", "count_neighbours(old, i, j)", "its count is 1, 2"),
        ("get_bit", "words[i]", "words[0]", "some other row"),
        ("evolve", "return old", "return new", "generation before"),
        ("evolve", "range(generations)", "range(generations + 1)", "generation after"),
        ("history", "board.copy()", "~board", "entry 0"),
        ("step_in_place", "above[j] = board[i][j]", "pass", "never counted"),
        (
            "step_in_place",
            "left, middle = middle, right",
            "left = middle = right",
            "`left` is 1, but it should be 0",
        ),
        ("step_in_place", "if j + 1 < width else 0", "", "Called from line"),
        ("above_holds_old_cells", "above[c] == ", "", "Return whether"),
        ("above_holds_old_cells", "c < j", "False", "one old row"),
        ("expose_borrowed_step", "board[:, 700]", "board[2, 700]", "not yet a wrong result"),
        ("locate", "j >> 5", "j / 32", "`//`"),
        (
            "get_bit",
            "bool((word >> (j & 31)) & 1)",
            "int(word) & 1 << j % 32",
            "leave it where it is",
        ),
        ("get_bit", "(word >> (j & 31)) & 1", "(int(word) & 1 << j % 32) == 1", "1, 2, 4, 8"),
        ("get_bit", "(word >> (j & 31)) & 1", "words[i][j >> 5] & 1 << j % 32", "`int(...)`"),
        ("get_bit", "(j & 31)", "(j % 31)", "offset 31 of its word, but you use offset 0"),
        ("get_bit", "j >> 5", "j", "Column 1 is in word 0, but you use word 1"),
        ("flip_bit", "^=", "=", "other cells of the word"),
        ("count_neighbours", " and board[r][c]", "", "all the neighbours"),
        ("count_neighbours", "board[r][c]", "board[i][j]", "reads the centre's value"),
        ("flip_bit", "^= np.uint32(1) << (j & 31)", "&= ~(1 << j % 32)", "`np.uint32(1)`"),
        ("count_by_slice", "int(board[i][j])", "1", "even when it is dead"),
        ("with_border", "1:-1, 1:-1", "1:height, 1:width", "shape (3,3) into shape (2,2)"),
        ("with_border", "1:-1, 1:-1", "1:-1, 1:", "stops just before"),
        ("clear_padding", "(1 << used) - 1", "2^used - 1", "not a power"),
        ("pack_row", "1 << (j & 31)", "2 ^ (j % 32)", "not a power"),
        ("pack_row", "(len(row) + 31) // 32", "len(row) // 32 + 1", "one word too many"),
        (
            "left_neighbours",
            "shifted[1:] |= row[:-1]",
            "shifted |= row",
            "put it in bit 0 of word 1",
        ),
        ("left_neighbours", "[1:] |= row[:-1]", "[:-1] |= row[1:]", "put it in bit 0 of word 0"),
        ("left_neighbours", "[1:] |=", "[1:] =", "not put in its place"),
        ("flip_bit", "words[i][j >> 5] ^=", "word = words[i][j >> 5] ^", "store it back"),
        ("search", "] < target", "] <= target", "entries that equal"),
        ("search", "// 2", "/ 2", "divide with `//`"),
        ("add_weight", "len(possible) - 1", "len(possible)", "off the list"),
        ("add_weight", "possible[t] or ", "", "stops being so"),
    ],
)
def test_common_slips_get_a_pointer(name, old, new, words):
    assert words in check(lt.solution(name).replace(old, new), name).message


@pytest.mark.parametrize("row, is_shallow", [("row", True), ("row.copy()", False)])
def test_a_shallow_copy_is_pointed_out_even_if_lifeteach_refuses_it(row, is_shallow):
    source = f"""def step_in_place(board):
    old = [{row} for row in board]
    for i, j in np.ndindex(board.shape):
        board[i, j] = lt.next_cell(old, i, j)"""
    assert ("the very same rows" in check(source, "step_in_place").message) == is_shallow


def test_a_correct_shift_is_not_blamed_when_the_words_come_in_a_list():
    verdict = check("def left_neighbours(row): return list(row << 1)", "left_neighbours")
    assert not verdict and "you put it in" not in verdict.message
    assert verdict.panels[-1].marks["wrong"] == [(0, 64 - verdict.panels[-1].origin[1])]


def test_an_interrupt_gets_through():
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        check("def lives(alive, n):\n    while True: pass", "lives")


def test_misuse_gets_a_helpful_sentence():
    with pytest.raises(ValueError, match="Did you mean 'count_neighbours'"):
        check("def count_neighbors(b, i, j): pass", "count_neighbors")
    for value in (None, np.zeros((2, 2), bool), "step"):
        with pytest.raises(TypeError, match="Leave out the brackets") as caught:
            lt.check(value)
        assert len(caught.value._render_traceback_()) == 1  # which is all that IPython shows
    assert "step(old, new)" in check("def step(board): pass", "step").message


@pytest.mark.parametrize(
    "source, remark",
    [
        ("def new_board(h, w): return [[False] * w for _ in range(h)]", "a NumPy array was asked"),
        ("def new_board(h, w): return np.array([[False] * w for _ in range(h)])", "uses a loop"),
        ("def locate(j): return [j // 32, j % 32]", "a tuple was asked"),
        ("def get_bit(w, i, j): return w[i, j // 32] >> j % 32 & 1", "cases."),
        ("def flip_bit(w, i, j): w[i, j // 32] ^= 1 << j % 32; return w", "caller's array."),
    ],
)
def test_right_but_not_as_asked_passes_with_a_remark(source, remark):
    verdict = check(source, source[4 : source.index("(")])
    assert (
        verdict and remark in verdict.message and ("Note" in verdict.message) == ("ask" in remark)
    )


@pytest.mark.parametrize(
    "source",
    ["def new_board(h, w): return [[False] * w] * h", "def snapshot(b): return [r[:] for r in b]"],
)
def test_shared_cells_are_shown_before_and_after_a_write(source):
    name = source[4 : source.index("(")]
    verdict, scope = check(source, name), {"lt": lt, name: define(source, name)}
    before, after = verdict.panels
    *steps, last = verdict.example.split("; ")
    exec("; ".join(steps), scope)
    assert np.array_equal(eval(last, scope), after.cells) and min(after.cells.shape) >= 3
    assert "before" in before.title and (before.cells != after.cells).any()


def test_with_two_faults_the_picture_shows_the_one_that_is_named():
    flip = "def flip_bit(w, i, j): w[i][j >> 4] ^= np.uint32(1) << (31 - (j & 31))"
    verdict = check(flip, "flip_bit")
    assert verdict.mistake == "wrong-word" and verdict.panels[0].cells.shape[1] > 32

    source = lt.solution("step_row").replace("right[:-1] |= words[1:] << 63", "pass")
    verdict = check(source.replace("return cleared", "return row"), "step_row")
    assert verdict.mistake == "lost-carry" and verdict.panels[-1].marks["wrong"]
    assert "column 63 comes out wrong" in verdict.message


@pytest.mark.parametrize("shape", [(1, 31), (1, 32), (3, 70), (50, 100)])
def test_the_hasty_count_is_the_faulty_codes_own(shape):
    board = soup(*shape, seed=1, density=0.8)
    count = hasty_population(lt.pack(board).view(np.int32))
    verdict = lt.check(lambda: board, "6D")
    assert verdict.panels[0].note == f"{board.sum():,} alive; counted as {count:,}"
    assert bool(verdict) == (count != board.sum())
