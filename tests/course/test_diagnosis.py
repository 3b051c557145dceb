"""The measurements, held to answers whose windows and rules are known because they were made so."""

import random
import re
from itertools import product

import numpy as np
import pytest
from support import ROOT, define

import lifeteach as lt
from lifeteach_tools.course.exercises import lesson02

NEAR = [offset for offset in product((-1, 0, 1), repeat=2) if any(offset)]
WEIGHTED = """
def count(board, i, j):
    cells = [(i + a, j + b) for a, b in {offsets}]
    return sum(int(board[r][c]) for r, c in cells if 0 <= r < len(board) and 0 <= c < len(board[0]))
def count_neighbours(board, i, j):
    return count(board, i, j)
def next_cell(old, i, j):
    return count(old, i, j) in {rule}[int(old[i][j])]
def step(old, new):
    for i, j in np.ndindex(old.shape):
        new[i, j] = next_cell(old, i, j)
"""


def weighted(name, offsets=NEAR, rule=((3,), (2, 3))):
    return lt.check(define(WEIGHTED.format(offsets=offsets, rule=rule), name))


def changed(name, old, new):
    source = str(lt.solution(name))
    assert old in source
    helpers = {"column_sum": lt.life.column_sum, "lives": lt.life.lives}
    return define(source.replace(old, new), name, **helpers)


def panel(verdict, title):
    return next(each for each in verdict.panels if each.title == title)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_window_is_found_exactly(seed):
    dice = random.Random(seed)
    offsets = dice.sample(NEAR, dice.randint(5, 7))
    extra = [[], [dice.choice(offsets)], [dice.choice([(-2, 1), (0, 2), (2, -2)])]][seed % 3]
    verdict = weighted(["count_neighbours", "next_cell", "step"][seed // 4], offsets + extra)
    assert verdict.mistake == ["misses-neighbours", "counts-twice", "counts-far-cells"][seed % 3]

    yours = panel(verdict, "Your window")
    expected = np.zeros_like(yours.cells)
    for offset in offsets + extra:
        expected[tuple(np.add(yours.marks["focus"][0], offset))] += 1
    assert yours.cells.tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_a_random_rule_is_found_exactly(seed):
    dice = random.Random(seed)
    rule = [dice.sample(range(9), 3) for _ in range(2)]
    verdict = weighted(["next_cell", "step"][seed % 2], rule=rule)
    assert verdict.mistake == "wrong-rule"
    found = [np.flatnonzero(row).tolist() for row in panel(verdict, "Your rule").cells]
    assert found == [sorted(counts) for counts in rule[::-1]]  # the live row is on top


TESTED = """
def count_neighbours(board, i, j):
    n, own = 0, board[i][j]
    for r in range(max(i - 1, 0), min(i + 2, len(board))):
        for c in range(max(j - 1, 0), min(j + 2, len(board[0]))):
            other = board[r][c]
            if (r, c) != (i, j):
                {}
    return n
def next_cell(old, i, j):
    return lt.life.lives(old[i][j], count_neighbours(old, i, j))
def step(old, new):
    for i, j in np.ndindex(old.shape):
        new[i, j] = next_cell(old, i, j)
"""


@pytest.mark.parametrize("name", ["count_neighbours", "next_cell", "step"])
@pytest.mark.parametrize(
    "line, mistake, words",
    [
        ("n += int(other and other != own)", "misses-neighbours", "always 0 for a live one"),
        ("n += int(other != own)", "counts-dead-cells", "dead neighbours for a live one"),
        ("n += int(own)", "misses-neighbours", "always 0 for a dead cell"),
        ("n += 1", "counts-dead-cells", "all the neighbours"),
        ("n += 1 if other else -1", "counts-dead-cells", "less the dead ones"),
        ("n = n + 1 if other else 0", "stops-counting", "not counted here"),
        (
            "n += int(other)\n                if not other: return n",
            "stops-counting",
            "not counted",
        ),
    ],
)
def test_a_count_that_no_window_explains(name, line, mistake, words):
    verdict = lt.check(define(TESTED.format(line), name))
    assert verdict.mistake == mistake and words in verdict.message


@pytest.mark.parametrize(
    "name, old, new, words",
    [
        ("count_on_torus", "(r, c) != (i, j)", "(r, c) != (i, j) and r >= 0", "across the edge"),
        ("step_in_place", "board[i][j], neighbours", "neighbours, board[i][j]", "the count first"),
    ],
)
def test_a_wide_name_comes_with_its_cause(name, old, new, words):
    assert words in lt.check(changed(name, old, new)).message


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("np.zeros(width, dtype=bool)", "board[0]", "Index -1"),
        ("above[j] = board[i][j]", "board[i][j] = above[j]", "along an edge"),
        ("i, j + 1)", "i, j)", "`middle` is"),
    ],
)
def test_an_innocent_part_is_not_blamed(old, new, words):
    verdict = lt.check(changed("step_in_place", old, new))
    assert verdict.status == "failed" and words not in verdict.message


def test_with_two_faults_the_example_has_only_the_one_that_is_named():
    source = "def count_by_slice(b, i, j): return int(b[i - 1 : i + 2, j - 1 : j + 2].sum())"
    function = define(source, "count_by_slice")
    verdict = lt.check(function)
    board, (cell,) = verdict.panels[0].cells, verdict.panels[0].marks["focus"]
    assert verdict.mistake == "empty-slice" and board.shape == (3, 3)
    assert not board[cell] and function(board, *cell) == 0 < lt.count_neighbours(board, *cell)


def test_an_edge_fault_marks_the_cell_that_was_wrongly_counted():
    verdict = lt.check(changed("count_neighbours", "0 <= r < height", "r < height"))
    first = verdict.panels[0]
    assert first.marks == {"focus": [(0, 1)], "fault": [(2, 0)]} and first.cells.sum() == 1


def test_the_cells_that_were_written_are_drawn():
    verdict = lt.check(changed("step", "(old, i, j)", "(old, i, j)\n        return"))
    assert verdict.mistake == "stops-early"
    assert panel(verdict, "Cells written").marks["new"] == [(0, 0), (0, 1), (0, 2)]


def test_is_true_is_explained_and_its_example_repeats_it():
    function = changed("lives", "bool(alive)", "alive is True")
    verdict = lt.check(function)
    assert "`is True`" in verdict.message
    assert eval(verdict.example, {"np": np, "lives": function}) is False


def test_a_sum_that_is_not_reset_is_named_in_the_students_own_words():
    source = str(lt.solution("step_in_place")).replace("        left = 0\n", "")
    source = source.replace("    for i in", "    left = 0\n    for i in")
    for old, new in [("left", "west"), ("middle", "here"), ("i", "row"), ("j", "col")]:
        source = re.sub(rf"\b{old}\b", new, source)
    verdict = lt.check(define(source, "step_in_place"))
    assert verdict.mistake == "sum-not-reset" and "`west` is" in verdict.message


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("step", "lt.next_cell(old, i, j)", "lt.next_cell(old, i, j) and len(old) != 7"),
        ("add_neighbours", "previous = current", "previous = abs(current)"),
    ],
)
def test_a_failure_with_no_name_offers_a_stepper_that_opens_at_the_fault(name, old, new):
    verdict = lt.check(function := changed(name, old, new))
    (line,) = re.findall(r"`(lt\.stepper\(.*\))`", verdict.message)
    stepper = eval(line, {"lt": lt, "np": np, name: function})
    assert verdict.mistake is None and 0 < stepper.slider.value < stepper.slider.max


PAGE = (ROOT / "docs/maintainers/diagnosis.md").read_text(encoding="utf-8")
ADDED_EXERCISE, _, ADDED_MISTAKE, TWO_FAULTS = re.findall(r"```python\n(.*?)```", PAGE, re.S)


def test_the_maintainers_page_adds_an_exercise_and_a_mistake(own_exercises):
    define(ADDED_EXERCISE + ADDED_MISTAKE, "population", **vars(lesson02))
    assert lt.check(lambda board: np.count_nonzero(board), "2G")
    assert lt.check(lambda board: board.size - board.sum(), "2G").mistake == "counts-dead"


def test_the_maintainers_page_follows_two_faults_to_their_names():
    assert lt.check(define(TWO_FAULTS, "count_neighbours")).mistake == "negative-index"
    one_mended = TWO_FAULTS.replace("if r <", "if 0 <= r <").replace("and c <", "and 0 <= c <")
    assert lt.check(define(one_mended, "count_neighbours")).mistake == "counts-centre"
