"""`prove` with no contract, on steps of Life: other styles, faults, and mutants."""

import ast
import copy
import importlib.util
import re
import sys
from contextlib import suppress

import numpy as np
import pytest
from support import define, every_board, oracle, sample, soup
from support.verified import is_proved

import lifeteach as lt
from lifeteach.invariant import cell, old_sum
from lifeteach_tools.course.invariant.contract import Life, read_invariant
from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.running.limits import limited

SOURCE = str(lt.solution("step_in_place"))
ONE, TWO, THREE, FOUR, FIVE = lt.INVARIANT
SLIDE = "            left, middle = middle, right"


def variant(*swaps):
    source = SOURCE
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return define(source, "step_in_place")


def solver_proves(function, invariant):
    """Make the whole of the solver's attempt, without the slow search for a counterexample."""
    with suppress(Unsupported):
        return is_proved(Life(function, read_invariant(function, invariant)))
    return False


def test_our_own_step_is_proved_with_every_obligation():
    assert solver_proves(variant(), lt.INVARIANT)
    proof = lt.prove()
    assert proof.status == lt.prove(lt.step_in_place).status == "proved"
    names = ["start", "row start", "cell step", "row end", "exit"]
    names += ["every index in range", "termination"]
    assert [(row.obligation, row.result) for row in proof.table] == [(n, "holds") for n in names]
    assert "cell step" in proof._repr_html_()


def test_a_short_while_among_the_lessons_loops_does_not_change_the_verdict():
    short = "k = 0\n            while k < 2: k += 1\n            "
    plain, other = (
        lt.prove(variant(SLIDE.strip(), more + "left = right"), lt.INVARIANT)
        for more in ("", short)
    )
    assert (
        (other.cause, other.obligation)
        == (plain.cause, plain.obligation)
        == ("code wrong", "cell step")
    )


OWN_STYLE = """
BIRTH, SURVIVAL = {3}, (2, 3)
def step_in_place(board):
    rows, cols = board.shape
    above = [False] * cols
    def col(r, c):
        if c >= cols:
            return 0
        n = 1 if above[c] else 0
        for k in range(r, min(r + 2, rows)):
            if board[k, c]:
                n += 1
        return n
    for i in range(0, rows):
        row = board[i]
        left, middle = 0, col(i, 0)
        for j in range(len(row)):
            ahead: int = col(i, j + 1)
            was = above[j] = row[j]
            n = sum([left, middle, ahead]) - was
            print(f"cell {i}, {j}", n)
            left = middle
            middle = ahead
            if not was:
                row[j] = n in BIRTH
                continue
            elif not 2 <= n <= 3:
                row[j] = 0
    return board
"""
ZEROS = "np.zeros(width, dtype=bool)"


@pytest.mark.parametrize(
    "function",
    sample(
        [
            define(OWN_STYLE, "step_in_place"),
            variant("board[i][j]", "board[i, j]", ZEROS, "np.zeros_like(board[0])"),
            variant(ZEROS, "[0 for _ in range(width)]"),
            variant(
                ZEROS, "bytearray(width)", "above[j] = board[i][j]", "above[j] = int(board[i][j])"
            ),
            variant(ZEROS, "np.zeros(width, np.uint8)"),
            variant("int(above[j]) + int(board[i][j])", "0 + above[j] + board[i][j]"),
            variant(
                ZEROS,
                "np.full(width, False)",
                "    above =",
                "    if not width:\n        return\n    above =",
            ),
            variant(ZEROS, "np.array(width * [False])"),
            variant(ZEROS, "lt.new_board(1, width)[0]"),
            variant(
                ZEROS,
                "[False] * (width + 1)",
                "if j + 1 < width else 0",
                "if j + 1 < width else above[width] + 0",
            ),
            variant("    for i in", "    if height == 0:\n        return\n    for i in"),
        ],
        3,
    ),
)
def test_other_right_styles_are_proved(function):
    proof = lt.prove(function)
    assert proof.status == "proved", proof


@pytest.mark.parametrize(
    "swaps, obligation, clause",
    sample(
        [
            (
                (SLIDE, f"{SLIDE}\n            if j == 700: left = 0"),
                "cell step",
                "left_is_old_sum",
            ),
            (
                (SLIDE, f"{SLIDE}\n            if i == 900: above[j] = False"),
                "cell step",
                THREE.__name__,
            ),
            ((SLIDE, f"{SLIDE}\n            if j == 700: break"), "termination", None),
            (
                ("        left = 0", "        if i > 500: return\n        left = 0"),
                "termination",
                None,
            ),
            (("range(width)", "range(min(width, 700))"), "termination", None),
            (("range(height)", "range(1, height)"), "termination", None),
            (
                ("int(above[j]) + int(board[i][j])", "int(above[j] + board[i][j])"),
                "row start",
                FIVE.__name__,
            ),
            (("j + 1 < width", "j < width"), "every index in range", None),
            (
                ("        left = 0\n", "", "    for i in", "    left = 0\n    for i in"),
                "row start",
                FOUR.__name__,
            ),
            ((SLIDE, f"{SLIDE}\n        if i == 300: board[i][0] = True"), "row end", ONE.__name__),
            ((SLIDE, f"{SLIDE}\n    if width == 701: board[0][0] = True"), "exit", None),
        ],
        4,
    ),
)
def test_wrong_code_is_refuted_where_it_goes_wrong(swaps, obligation, clause):
    proof = lt.prove(variant(*swaps))
    assert (proof.status, proof.cause) == ("refuted", "code wrong"), proof
    assert (proof.obligation, proof.clause) == (obligation, clause)
    assert "<img" in proof._repr_html_()


@pytest.mark.parametrize(
    "dropped, failing",
    sample(
        [
            (0, {"exit"}),
            (1, {"row start", "cell step"}),
            (2, {"row start", "cell step"}),
            (3, {"cell step"}),
            (4, {"cell step"}),
        ],
        2,
    ),
)
def test_every_clause_is_needed_just_as_lesson_05_says(dropped, failing):
    proof = lt.prove(invariant=lt.INVARIANT[:dropped] + lt.INVARIANT[dropped + 1 :])
    assert (proof.status, proof.cause) == ("refuted", "invariant too weak")
    assert {name for name, _, result in proof.table if result == "fails"} == failing
    assert [panel.title for panel in proof.panels] == ["old", "new", "Before", "After"]


@pytest.mark.parametrize(
    "clause",
    sample(
        [
            "def claim(left, old, i, j): return left == old_sum(old, i, j)",
            "def claim(middle): return middle < 3",
            "def claim(j): return j < 700",
            "def claim(above, old, i, c): return above[c] == cell(old, i - 1, c)",
            "def claim(above, old, i, j, c): return c < j or above[c] == old[i - 1][c]",
            "def claim(): return False",
        ],
        3,
    ),
)
def test_a_false_clause_is_called_false(clause):
    claim = define(clause, "claim", cell=cell, old_sum=old_sum)
    proof = lt.prove(invariant=[*lt.INVARIANT, claim])
    assert (proof.status, proof.cause, proof.clause) == ("refuted", "invariant false", "claim")


@pytest.mark.parametrize(
    "extra",
    sample(
        [
            "x = board.cumsum()",
            "x = j / 2",
            "import math",
            "x = 0.5 * j",
            "x = board[i][j] is True",
        ],
        2,
    ),
)
def test_what_is_not_modelled_is_unsupported_with_its_line(extra):
    proof = lt.prove(variant(SLIDE, f"{SLIDE}\n            {extra}"))
    assert (proof.status, proof.line) == ("unsupported", len(SOURCE.splitlines()) + 1), proof


LATE = f"{SLIDE}\n            if j == 700: left = 0"


@pytest.mark.parametrize(
    "swaps, clause",
    sample(
        [
            ((SLIDE, LATE), "def claim(j): return sum(1 for k in range(j + 4)) >= 0"),
            ((SLIDE, f"{SLIDE}\n            if j == 700: print({{above}})"), None),
            (
                (
                    ZEROS,
                    "[False] * (width + 1)",
                    SLIDE,
                    f"{SLIDE}\n            above[width] += 1"
                    "\n            if above[width] > 700: left = 0",
                ),
                None,
            ),
            (
                (
                    "            right =",
                    "            if j > 700 and left - 9 > 0: return\n            right =",
                    SLIDE,
                    f"{SLIDE}\n            left = np.zeros(1, np.uint8)[0] + left",
                ),
                None,
            ),
        ],
        4,
    ),
)
def test_nothing_is_proved_where_the_model_would_be_inexact(swaps, clause):
    invariant = [*lt.INVARIANT, *([define(clause, "claim")] if clause else [])]
    assert not solver_proves(variant(*swaps), invariant)


def test_a_time_out_is_unknown():
    assert lt.prove(timeout=0).status == "unknown"


def test_source_that_is_not_what_runs_is_never_proved(tmp_path):
    wrong = "import numpy as np\n" + SOURCE.replace("j + 1 < width", "j + 1 < min(width, 700)")
    (path := tmp_path / "answer.py").write_text(wrong)
    spec = importlib.util.spec_from_file_location("answer", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    path.write_text("import numpy as np\n" + SOURCE)
    assert lt.prove(module.step_in_place).status == "unsupported"

    wrapped = "\nimport functools\nf = functools.wraps(step_in_place)(lambda board: None)"
    assert lt.prove(define(SOURCE + wrapped, "f")).status == "unsupported"


def test_bad_arguments():
    with pytest.raises(TypeError, match="without brackets"):
        lt.prove(None)
    with pytest.raises(ValueError, match="asks for centre"):
        lt.prove(invariant=[lambda centre: True])


MISTAKEN_FOR = {"i": "j", "j": "i", "left": "middle", "middle": "right", "right": "left"}
MISTAKEN_FOR |= {"height": "width", "width": "height"}


def changes(node):
    """Yield every small change to one node."""
    text = ast.unparse(node)
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + d) for d in (-1, 1))
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and text in MISTAKEN_FOR:
        for other in (MISTAKEN_FOR[text], f"{text} + 1", f"{text} - 1", f"min({text}, 700)"):
            yield ast.parse(other, mode="eval").body
    elif isinstance(node, ast.BinOp):
        yield ast.BinOp(
            node.left, ast.Sub() if isinstance(node.op, ast.Add) else ast.Add(), node.right
        )
    elif isinstance(node, ast.Compare):
        yield from (
            ast.Compare(node.left, [op()], node.comparators) for op in (ast.LtE, ast.GtE, ast.NotEq)
        )
    elif isinstance(node, ast.BoolOp):
        yield ast.BoolOp(ast.Or() if isinstance(node.op, ast.And) else ast.And(), node.values)
    elif text.startswith(("int(", "bool(")) and isinstance(node, ast.Call):
        yield node.args[0]
    elif isinstance(node, ast.Assign | ast.AugAssign):
        yield ast.Pass()
    if isinstance(node, ast.For):
        for k in range(len(node.body)):
            body = node.body
            leave = f"if {node.target.id} == 700: "
            moved = [body[:k] + [body[k + 1], body[k]] + body[k + 2 :]] if k + 1 < len(body) else []
            exits = [
                body[:k] + ast.parse(leave + how).body + body[k:]
                for how in ("break", "continue", "return")
            ]
            yield from (ast.For(node.target, node.iter, new, []) for new in moved + exits)
    if text == "int(above[j]) + int(board[i][j])" and isinstance(node, ast.BinOp):
        yield ast.parse("above[j] + board[i][j]", mode="eval").body


def mutants():
    tree = ast.parse(SOURCE)
    for k, node in enumerate(ast.walk(tree)):
        for change in changes(node) if isinstance(node, ast.expr | ast.stmt) else ():
            clone = copy.deepcopy(tree)
            target = list(ast.walk(clone))[k]
            target.__class__ = type(change)
            target.__dict__ = dict(vars(change))
            yield ast.unparse(ast.fix_missing_locations(clone))


MUTANTS = list(dict.fromkeys(mutants()))
BOARDS = [
    *every_board(1, 2),
    *every_board(2, 3),
    soup(704, 1, density=1),
    soup(7, 9),
    soup(9, 7),
    soup(8, 704),
    soup(704, 8),
]
EXPECTED = [oracle(board) for board in BOARDS]


def is_wrong(function):
    with limited(10, 60) as limits:
        runs = ((limits.call(function, result := board.copy()).error, result) for board in BOARDS)
        return any(e or not np.array_equal(r, x) for (e, r), x in zip(runs, EXPECTED, strict=True))


@pytest.mark.parametrize("number", sample(range(0, len(MUTANTS), 5), 7))
def test_each_mutant_gets_the_verdict_that_the_oracle_gives_it(number):
    function = define(MUTANTS[number], "step_in_place")
    proof = lt.prove(function, lt.INVARIANT, timeout=120)
    expected = "code wrong" if is_wrong(function) else "proved"
    assert (proof.cause or proof.status) == expected, f"{MUTANTS[number]}\n{proof}"


def test_a_view_of_the_board_is_not_a_saved_row():
    proof = lt.prove(variant(ZEROS, "board[0]"))
    assert proof.cause == "code wrong"


@pytest.mark.parametrize(
    "swaps",
    sample(
        [
            (
                "def step_in_place",
                "same = lambda j: j; slot = lambda j: j % 1500\ndef step_in_place",
                "above[j] = board",
                "above[slot(j)] = board",
            ),
            (SLIDE, f"{SLIDE}\n            if j == 1500: board[i][j] < 2 * 9223372036854775808"),
            (
                SLIDE,
                f"{SLIDE}\n            if j == 1500:\n                def g(x: undefined): ...",
            ),
            (ZEROS, "lt.new_board(1, width + 1)[0]"),
            (SLIDE, f"{SLIDE}\n            if j == 1500: lt.new_board(1, 1, _old=board)"),
            (SLIDE, f"{SLIDE}\n            if j == 1500: lt.new_board(True, 1)"),
            (SLIDE, f"{SLIDE}\n            if j == 1500: above[j] + 2**63"),
            ("        left = 0", "        if i == 1500: board = board.copy()\n        left = 0"),
            ("        left = 0", "        if i == 1500: above = board[i - 1]\n        left = 0"),
            (
                "left + middle + right",
                "(sum({left, middle, right}) if j == 1500 else left + middle + right)",
            ),
            ("above[j] = board", "above[np.uint8(0) + j] = board"),
            ("above[j] = board", "above[np.int16(j) * 32 // 32] = board"),
        ],
        3,
    ),
)
def test_what_fails_only_on_a_very_wide_board_is_not_proved(swaps):
    if "undefined" in swaps[1] and sys.version_info >= (3, 14):
        pytest.skip("annotations are lazy from Python 3.14")
    assert not solver_proves(variant(*swaps), lt.INVARIANT)


def test_the_entry_that_broke_a_clause_is_in_view():
    proof = lt.prove(variant("above[j] = board", "above[j % 700] = board"))
    column = int(re.search(r"for c = (\d+)", proof.message)[1])
    after = proof.panels[-1]
    assert (-1, column - after.origin[1]) in after.marks["wrong"]


def test_a_step_in_other_names_is_proved_and_its_invariant_shown():
    proof = lt.prove(variant("left", "west", "above", "saved"))
    assert proof.status == "proved" and "`west` is the old sum of column j-1" in proof.message
    wrong = lt.prove(variant("left", "west", "above", "saved", "j + 1 <", "j + 2 <"))
    assert (wrong.cause, wrong.clause) == ("code wrong", None)
    assert "holds" not in [result for *_, result in wrong.table[:4]]


AT_THE_TOP = (
    *("left = 0", "middle = 0", "middle = column_sum", "right = column_sum"),
    *(f"\n{SLIDE}", "", "range(width):\n", f"range(width):\n{SLIDE}\n"),
)


@pytest.mark.parametrize(
    "swaps, obligation",
    [
        (("left = 0", "left = 1", "left", "west"), "row start"),
        (("j + 1 <", "j + 2 <", "left", "west"), "cell step"),
        (("j + 1 <", "j + 2 <", *AT_THE_TOP), "cell step"),  # whose `middle` is not the lesson's
        (("j + 1 <", "j + 2 <", "left = 0", "left = round(0.1)"), "cell step"),  # not modelled
    ],
)
def test_a_fault_is_placed_without_the_lessons_invariant(swaps, obligation):
    proof = lt.prove(variant(*swaps))
    assert (proof.status, proof.at_fault) == ("refuted", "code")
    assert (proof.obligation, proof.clause) == (obligation, None)


def test_a_step_that_only_yields_is_wrong_for_that_reason():
    proof = lt.prove(variant(SLIDE, f"{SLIDE}\n            yield"))
    assert proof.cause == "code wrong" and "`yield`" in proof.message


def test_a_refutation_gives_a_call_that_opens_the_stepper_at_the_fault():
    step = variant("board", "grid", "left", "west", "j + 1 <", "j + 2 <")
    call = re.search(r"`(lt\.stepper.*)`", lt.prove(step).message)[1]
    stepper = eval(call, {"lt": lt, "step_in_place": step})
    wrong = stepper.view.analysis.first_wrong_value()
    assert (wrong.variable, wrong.moment) == ("right", stepper.slider.value)


@pytest.mark.parametrize(
    "fault", ["k += 1\n            if k < 0: left = 0", "if j == 700: width = j"]
)
def test_a_fault_on_a_wide_board_is_not_put_down_to_the_invariant(fault):
    swaps = "left = 0", "left, k = 0, np.int8(0)", SLIDE, f"{SLIDE}\n            {fault}"
    assert lt.prove(variant(*swaps), lt.INVARIANT).cause == "code wrong"


def test_a_row_that_is_replaced_late_is_not_proved():
    late = f"        if i == 1500: above = {ZEROS}\n        left = 0"
    assert not solver_proves(variant("        left = 0", late), lt.INVARIANT)


@pytest.mark.parametrize("name", ["result", "_new"])
def test_the_board_is_not_taken_for_something_else_of_its_name(name):
    assert f"`{name}`" in lt.prove(variant("board", name)).message
