"""On a faulty step, the stepper blames only a value that is really wrong."""

import io
import re
import tokenize
from contextlib import suppress

import numpy as np
import pytest
from support import DATA, define, oracle, picture, sample, soup

import lifeteach as lt
from lifeteach_tools.course.invariant.checking import check_given
from lifeteach_tools.prover.clauses import wording

LESSON = str(lt.solution("step_in_place"))
TEXT = (DATA / "styles/one_row.txt").read_text(encoding="utf-8")
PREAMBLE, *PARTS = re.split(r"^## (.*)\n", TEXT, flags=re.M)
STYLES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
OLD = picture("OO.OO./O.OO.O/.OO.O./O..OOO")
# A token may be mistyped as any other of its group.
ALIKE = [
    ["i", "j", "0", "1"],
    ["height", "width"],
    ["left", "middle", "right", "neighbours"],
    ["board", "above"],
    ["+", "-"],
    ["<", "<=", ">"],
    ["zeros", "ones"],
    ["bool", "int"],
]


def mutants(source):
    """Yield the source with one token of its body mistyped, or with one `+ 1` left out."""
    lines = source.splitlines(keepends=True)

    def changed(row, start, end, new):
        line = lines[row - 1][:start] + new + lines[row - 1][end:]
        return line.strip(), "".join([*lines[: row - 1], line, *lines[row:]])

    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        (row, start), (_, end) = token.start, token.end
        group = next((group for group in ALIKE if token.string in group and row > 1), [])
        yield from (changed(row, start, end, new) for new in group if new != token.string)
        if token.line[start:].startswith("+ 1") and token.string == "+":
            yield changed(row, start, start + 3, "")


def compiles(source):
    with suppress(SyntaxError):  # as for `for 0 in range(height)`
        return bool(compile(source, "mutant", "exec"))
    return False


HELPER, DEF, BODY = LESSON.partition("def step_in_place")
MUTANTS = {line: HELPER + source for line, source in mutants(DEF + BODY) if compiles(source)}


def true_values(old, i, j):
    """What the lesson's variables should be at cell (i, j), worked out from the old board alone."""
    padded = np.pad(old, 3).astype(int)
    left, middle, right = padded[i + 2 : i + 5, j + 2 : j + 5].sum(axis=0)
    count = left + middle + right - padded[i + 3, j + 3]
    above = {f"above[{c}]": padded[i + 2 + (c < j), c + 3] for c in range(old.shape[1] + 3)}
    return {"left": left, "middle": middle, "right": right, "neighbours": count, **above}


def view_of(source, old, **options):
    return lt.stepper(define(PREAMBLE + source, "step_in_place"), old, **options).view


def assert_blames_truly(view, old):
    for wrong in view.analysis.wrong_values:
        values = view.moments[wrong.moment].values
        if wrong.variable is None:
            assert view.run.result[wrong.cell] != oracle(old)[wrong.cell] == wrong.should_be
        else:
            true = true_values(old, values["i"], values["j"])
            assert eval(wrong.variable, {}, values) != true[wrong.variable] == wrong.should_be


@pytest.mark.parametrize("line", sample(list(MUTANTS), 17))
def test_no_one_token_slip_gets_a_correct_value_blamed(line):
    view = view_of(MUTANTS[line], OLD)
    assert_blames_truly(view, OLD)
    if not view.run.error and (view.run.result != oracle(OLD)).any():
        assert view.analysis.wrong_values
    if view.analysis.is_faulty:  # it is held to the lesson's clauses, and to none of our invention
        for k in view.stops["cell"]:
            shown = {wording(check.clause) for check in view.checks(k)[1]}
            assert shown <= set(map(wording, lt.INVARIANT))
        for cell, span in view.analysis.spans:  # and no other variable stands in for the sums
            values = view.moments[span.start].values
            _, checks = check_given(view.analysis, span.start, lt.INVARIANT[3:])
            for name, check in zip(("left", "middle"), checks, strict=True):
                assert not check.is_broken or values[name] != true_values(OLD, *cell)[name]


def edited(source, *edits):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


OWN_COLUMN = ("i, j + 1) if", "i, j) if")
NO_SAVE = ("            above[j] = board[i][j]\n", "")
MIDDLE_AT_0 = ("middle = column_sum(board, above, i, 0)", "middle = 0")
SLIDE = "left, middle = middle, right"
LESSON_FAULTS = {
    "j for j + 1": ([OWN_COLUMN], "right", (0, 0)),
    "stale right": (
        [(" if j + 1 < width else 0", ""), ("right = col", "if j + 1 < width: right = col")],
        "right",
        (0, 5),
    ),
    "left not reset": (
        [("        left = 0\n", ""), ("    for i in", "    left = 0\n    for i in")],
        "left",
        (1, 0),
    ),
    "middle starts at 0": ([MIDDLE_AT_0], "middle", (0, 0)),
    "slid in the wrong order": ([(SLIDE, "middle = right; left = middle")], "left", (0, 1)),
    "never slid": ([(SLIDE, "pass")], "left", (0, 1)),
    "saved late": ([NO_SAVE, (SLIDE, f"above[j] = board[i][j]; {SLIDE}")], "above[2]", (1, 3)),
    "never saved": ([NO_SAVE], "above[0]", (0, 1)),
    "starts alive": ([("np.zeros", "np.ones")], "above[0]", (0, 0)),
    "counts itself": ([(" - int(board[i][j])", "")], None, (0, 1)),
    "j for j + 1, and middle at 0": ([OWN_COLUMN, MIDDLE_AT_0], "middle", (0, 0)),
    "j for j + 1, and never saved": ([OWN_COLUMN, NO_SAVE], "right", (0, 0)),
    "never saved, and middle at 0": ([NO_SAVE, MIDDLE_AT_0], "middle", (0, 0)),
}


@pytest.mark.parametrize("fault", sample(list(LESSON_FAULTS), 7))
def test_the_first_wrong_value_is_the_fault_in_any_names(fault):
    edits, variable, cell = LESSON_FAULTS[fault]
    source = edited(LESSON, *edits)
    assert_blames_truly(view_of(source, OLD), OLD)

    # The worst names that a student could choose: the lesson's own, with other jobs.
    names = {"left": "right", "right": "middle", "middle": "left", "above": "new", "j": "col"}

    def renamed(text):
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    wrong = view_of(renamed(source), OLD).analysis.first_wrong_value()
    assert (wrong.variable, wrong.cell) == (variable and renamed(variable), cell)


@pytest.mark.parametrize("style", sample(list(STYLES), 14))
def test_with_only_the_rule_wrong_no_variable_is_blamed_in_any_style(style):
    """Every sum and saved cell is as it is in the correct step, so only cells can be wrong."""
    source = STYLES[style].replace("== 3", "== 1").replace("(2, 3)", "(2,)")
    source = "def lives(alive, n):\n    return n in (3, 4)\n" + source
    view = view_of(source, soup(5, 6, density=0.5))
    assert {wrong.variable for wrong in view.analysis.wrong_values} == {None}
    for k in view.stops["cell"]:
        assert not any(check.is_broken for check in view.checks(k)[1][2:])
        _, lessons = check_given(view.analysis, k, lt.INVARIANT[2:])
        assert not any(check.is_broken for check in lessons)


@pytest.mark.parametrize(
    "style, edit, variable",
    [
        ("sliding at the top", ("i, j + 1) if", "i, j) if"), "right"),
        ("from the bottom right", ("total(i, j - 1)", "total(i, j)"), "left"),
        ("counting from one", ("0, column(board, above, i - 1, 0)", "0, 0"), "middle"),
        ("a function for one row", ("above[j] = was", "above[j] = board[i][j]"), "above"),
        ("a padded row", ("above[j + 1] = int(board[i, j])", "above[j + 1] = 0"), "above"),
        ("a corner and no sums", ("corner = above[j]", "corner = above[j - 1]"), None),
    ],
)
def test_a_fault_in_another_style(style, edit, variable):
    wrong = view_of(edited(STYLES[style], edit), OLD).analysis.first_wrong_value()
    assert (wrong.variable and wrong.variable.partition("[")[0]) == variable
