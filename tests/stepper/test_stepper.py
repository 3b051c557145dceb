import re

import numpy as np
import pytest
from support import define, oracle, picture, soup

import lifeteach as lt
from lifeteach_tools.course.exercises.lesson04 import add_neighbours, late_step
from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.picture import Picture

BLINKER = picture("...../...../.OOO./...../.....")
SOURCE = str(lt.solution("step_in_place"))


def said(stepper):
    assert stepper.problem.value == ""
    return stepper.scene.description


def texts(scene):
    return [shape["text"] for shape in scene.shapes if shape["kind"] == "text"]


def press(stepper, label):
    next(b for b in stepper.box.children[0].children if b.description == label).click()
    return said(stepper)


def variant(*edits, **names):
    source = SOURCE
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    for old, new in names.items():
        source = re.sub(rf"\b{old}\b", new, source)
    return define(source, "step_in_place", column_sum=lt.life.column_sum, lives=lt.life.lives)


def shift_left(values):
    for k in range(len(values) - 1):
        values[k] = values[k + 1]


def done(values, old_values, k):
    return all(values[p] == old_values[p + 1] for p in range(k))


def untouched(values, old_values, k):
    return all(values[p] == old_values[p] for p in range(k, len(values)))


def search(values, target):
    lo, hi = 0, len(values)
    while lo < hi:
        mid = (lo + hi) // 2
        if values[mid] < target:
            lo = mid + 1
        else:
            hi = mid
    return lo


def pascal(n):
    rows = [[1] * (i + 1) for i in range(n)]
    for i in range(n):
        for j in range(1, i):
            rows[i][j] = rows[i - 1][j - 1] + rows[i - 1][j]
    return rows[-1]


def transpose(board):
    for i in range(len(board)):
        for j in range(i):
            board[i][j], board[j][i] = board[j][i], board[i][j]


@pytest.mark.parametrize("kind", [list, np.array])
def test_any_loop_turn_by_turn(kind):
    values = kind([3, 1, 4])
    stepper = lt.stepper(shift_left, values, invariant=[done, untouched])
    for k, row in enumerate([" 3  1  4", " 1  1  4", " 1  4  4"]):
        assert f"values\n{row}\nk = {k}\n" in stepper.scene.detail
        assert texts(stepper.scene).count("✓ holds") == 2
        assert ("exit" in said(stepper)) == (k == 2)
        press(stepper, "turn ›")
    assert "Finished" in said(stepper) and list(values) == [3, 1, 4]
    assert "No clause is ever broken" in press(stepper, "First broken clause")


def test_opening_at_a_turn_or_an_entry():
    stepper = lt.stepper(shift_left, [3, 1, 4], at=1)
    assert "old: [1] [2]\nnew: [0]" in stepper.scene.detail
    assert "reads values[2]. This line writes values[1]." in press(stepper, "line ›")
    assert said(lt.stepper(shift_left, [3, 1, 4], at=(1,))) == said(stepper)
    with pytest.raises(ValueError, match="from 0 to 2, not 3"):
        lt.stepper(shift_left, [3, 1, 4], at=3)


def test_a_clause_that_breaks_only_at_the_exit():
    stepper = lt.stepper(
        shift_left, [3, 1, 4], [done, lambda values, k: values[k + 1] > 0], at="wrong"
    )
    assert "exit after 2 turns" in said(stepper) and "Broken: clause 2." in said(stepper)


def test_the_entry_that_breaks_a_clause_is_marked():
    def same(values, old_values):
        return all(values[p] == old_values[p] for p in range(len(values)))

    stepper = lt.stepper(shift_left, [3, 3, 4], invariant=[same])
    assert "(k = 2)" in press(stepper, "First broken clause")
    assert "wrong: [1]" in stepper.scene.detail


def test_several_arguments_and_bounds_as_markers():
    stepper = lt.stepper(search, [1, 3, 5, 7], 5, invariant=[lambda lo, hi: lo <= hi], at=1)
    assert "\nlo = 0, hi = 2, mid = 2\n" in stepper.scene.detail
    assert "target = 5" in texts(stepper.scene)
    stepper.act(lambda: stepper.key("End", False))
    assert "It returned 2." in said(stepper)


def test_each_loop_has_its_own_clauses():
    stepper = lt.stepper(pascal, 5, invariant=[[lambda i: i <= 5], [lambda rows, i, j: j < 3]])
    assert "i = 3, j = 3. Broken: clause 2." in press(stepper, "First broken clause")
    with pytest.raises(ValueError, match="2 loops"):
        lt.stepper(pascal, 5, invariant=[done])


def test_other_work_on_a_board_is_not_judged_as_life():
    stepper = lt.stepper(transpose, soup(4, 4))
    stepper.slider.value = stepper.slider.max
    assert "wrong" not in said(stepper) and "wrong" not in stepper.scene.marks


def test_numbers_and_booleans_read_well():
    for values, shown in [
        ([-12, 1234567], {"-12", "1234567"}),
        ([True], {"True"}),
        ([], {"empty"}),
    ]:
        for scene in (
            lt.stepper(shift_left, values).scene,
            side_by_side([Panel("a", np.array(values))]),
        ):
            sizes = {s["text"]: s["size"] for s in scene.shapes if s["kind"] == "text"}
            assert all(sizes[text] >= 12 for text in shown)
    assert texts(side_by_side([Panel("a", np.array([[7, 8]]))])) == ["a", "7", "8", "0", "1"]


@pytest.mark.parametrize("names", [{}, {"i": "row", "j": "col", "left": "a", "above": "new"}])
def test_every_cell_of_a_step_shows_the_true_state(names):
    old = soup(4, 6, density=0.5)
    stepper, new = lt.stepper(variant(**names), old), oracle(old)
    for k in range(24):
        i, j = divmod(k, 6)
        left, middle, right = [0, *old[max(i - 1, 0) : i + 2].sum(axis=0), 0][j : j + 3]
        count = left + middle + right - old[i, j]
        assert f"cell ({i}, {j}). It has {count} live" in said(stepper)
        assert f" is {left}. middle is {middle}. right is {right}. neighbours is {count}." in said(
            stepper
        )
        board = "".join(stepper.scene.detail.split("\n")[1:])
        assert [c == "O" for c in board] == [*new.flat[:k], *old.flat[k:]]
        assert (f"{j} from row {i}, then" in said(stepper)) == (j > 0)
        assert texts(stepper.scene).count("✓ holds") == 5 and "wrong" not in stepper.scene.marks
        press(stepper, "cell ›")
    assert "Finished, with 0 cells wrong" in said(stepper)
    assert (old == soup(4, 6, density=0.5)).all()


def test_released_calls():
    by_position = lt.stepper(lt.step_in_place, BLINKER, lt.INVARIANT, False, (1, 2))
    by_name = lt.stepper(function=lt.step_in_place, board=BLINKER.tolist(), source=False, at=(1, 2))
    assert texts(by_position.scene) == texts(by_name.scene) and "cell (1, 2)" in said(by_name)
    assert not any("for j in" in text for text in texts(by_name.scene))
    assert "✓ holds" not in texts(lt.stepper(lt.step_in_place, BLINKER, []).scene)
    for function in (lt.step, lt.step_overwriting):
        assert "cell (2, 2)" in said(lt.stepper(function, BLINKER, lt.INVARIANT, True, (2, 2)))
    mine = lt.stepper(lt.step_in_place, BLINKER, [lambda above, c: not above[c]])
    assert "Broken: clause 1" in press(mine, "First broken clause")
    assert "just before cell (2, 2)" in " ".join(texts(mine.scene))


def test_moving_by_row_and_back():
    stepper = lt.stepper(lt.step_in_place, soup(24, 24), at=(5, 7))
    for key, cell in [("ArrowDown", (6, 0)), ("ArrowLeft", (5, 23)), ("ArrowUp", (5, 0))]:
        stepper.act(lambda key=key: stepper.key(key, False))
        assert f"Working on cell {cell}" in said(stepper)


def test_jump_to_the_first_read_of_a_changed_cell():
    words = press(lt.stepper(lt.step_overwriting, BLINKER), "First read of a changed cell")
    assert "on cell (1, 3)" in words and "Cell (1, 2) has already been overwritten" in words


def test_jump_to_the_first_broken_clause():
    stepper = lt.stepper(late_step, BLINKER)
    words = press(stepper, "First broken clause")
    assert "on cell (1, 3)" in words and "Broken: clause 3." in words
    assert "wrong" in stepper.scene.marks


def test_right_code_that_slides_at_the_top_is_never_broken():
    stepper = lt.stepper(
        variant(
            ("left = 0", "middle = 0"),
            ("middle = column_sum", "right = column_sum"),
            ("\n            left, middle = middle, right", ""),
            ("range(width):\n", "range(width):\n            left, middle = middle, right\n"),
        ),
        soup(4, 5),
    )
    assert "No clause is ever broken" in press(stepper, "First broken clause")
    assert "No value is ever wrong" in press(stepper, "First wrong value")


def test_a_stale_sum_is_shown_and_blamed():
    stale = variant(
        (" if j + 1 < width else 0", ""), ("right = col", "if j + 1 < width: right = col"), j="col"
    )
    stepper = lt.stepper(stale, picture("..O/..O"), at="wrong")
    assert "At cell (0, 2), `right` is 2, but it should be 0" in said(stepper)
    assert "✗ right = 2" in texts(stepper.scene)


@pytest.mark.parametrize("gap", [" ", "\n" + " " * 16])
def test_a_starting_value_that_is_never_used_breaks_no_clause(gap):
    stale = variant(
        (" if j + 1 < width else 0", ""),
        ("right = col", f"if j + 1 < width:{gap}right = col"),
        ("    for i in", "    right = 0\n    for i in"),
    )
    stepper = lt.stepper(stale, picture("O.O/..O"))
    assert "Broken: clause 1." in press(stepper, "First broken clause")
    assert "wrong" in stepper.scene.marks


def test_a_cell_that_is_never_reached_is_a_wrong_value():
    stepper = lt.stepper(variant(("range(height)", "range(1)")), BLINKER)
    words = press(stepper, "First wrong value")
    assert "4 cells wrong" in words and "Cell (1, 2) was dead with 3 live neighbours" in words


@pytest.mark.parametrize(
    "fault, words",
    [
        ("raise KeyError('x')", "crashed here with KeyError"),
        ("while True: pass", "had not finished"),
        ("input()", "keyboard"),
    ],
)
def test_a_run_that_does_not_finish_says_so(fault, words, monkeypatch):
    monkeypatch.setattr("lifeteach_tools.course.figures.stepper.SECONDS", 1)
    slide = "left, middle = middle, right"
    stepper = lt.stepper(
        variant((slide, f"{slide}\n            if (i, j) == (1, 2):\n                {fault}")),
        BLINKER,
    )
    assert "does not finish" in said(stepper)
    assert words in press(stepper, "First broken clause") and "No clause" not in said(stepper)
    assert stepper.scene.detail.split("\n")[2] == "..O.."


@pytest.mark.parametrize(
    "call",
    [
        *((f, picture("OO/O./.O")) for f in (lt.step, late_step, lambda board: board.fill(0))),
        (lt.count_neighbours, BLINKER, 0, 0),
        (add_neighbours, np.array([1, -2, 3])),
        (pascal, 4),
        (pascal, 0),
        (shift_left, [10**400, None, "text", 0.5, [1]]),
        (search, list(range(500)), 321),
    ],
)
def test_every_moment_can_be_drawn(call):
    stepper = lt.stepper(*call)
    for k in range(stepper.slider.max + 1):
        stepper.slider.value = k
        assert said(stepper) and stepper.scene.width < 820
    assert Picture.of(stepper.scene).png.startswith(b"\x89PNG")


@pytest.mark.parametrize("given", [BLINKER, [1, 2]])
def test_a_stub_is_said_to_be_unwritten(given):
    stub = define("def stub(values):\n    raise NotImplementedError", "stub")
    assert "not written yet" in said(lt.stepper(stub, given))


def test_working_on_a_copy_is_not_shown_as_a_fault():
    source = """def copying(board):
    new = board.copy()
    for i in range(5):
        for j in range(5):
            new[i][j] = lt.next_cell(board, i, j)
    board[:] = new"""
    stepper = lt.stepper(define(source, "copying"), BLINKER, at=(4, 4))
    assert "cell (4, 4)" in said(stepper) and "wrong" not in stepper.scene.marks
    assert "No changed cell" in press(stepper, "First read of a changed cell")


@pytest.mark.parametrize(
    "call, words",
    [
        ((lt.step_in_place, soup(25, 3)), "24 x 24"),
        ((lt.step_in_place, BLINKER.astype(int)), "must hold booleans"),
        ((None, BLINKER), "without brackets"),
        ((search, [1, 2]), "target"),
        ((shift_left, [1], [lambda valeus: True]), "asks for valeus"),
    ],
)
def test_refusals(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        lt.stepper(*call)
