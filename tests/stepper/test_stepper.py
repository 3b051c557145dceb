"""The stepper's view of any function. Life's own view is tested in course/test_life_view.py."""

import numpy as np
import pytest
from support import define, soup
from support.steppers import answers, go_to, moment_of, press, texts, variables

import lifeteach as lt
from lifeteach_tools.course.exercises.lesson04 import add_neighbours
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.stepper.loop_view import LoopView
from lifeteach_tools.stepper.view import UNWRITTEN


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


def is_palindrome(word):
    for i in range(len(word) // 2):
        if word[i] != word[len(word) - 1 - i]:
            return False
    return True


def total_of(grid):
    total = 0
    for row in grid:
        for x in row:
            total += x
    return total


def panel_lines(stepper):
    """Return the arrays as text: each one's name, entries, indices and marks."""
    return stepper.scene.detail.splitlines()


@pytest.mark.parametrize("kind", [list, np.array])
def test_any_loop_turn_by_turn(kind):
    values = kind([3, 1, 4])
    stepper = lt.stepper(shift_left, values, invariant=[done, untouched])
    for k, row in enumerate([" 3  1  4", " 1  1  4", " 1  4  4"]):
        assert panel_lines(stepper)[:3] == ["values", row, f"k = {k}"]
        assert answers(stepper) == [True, True]
        assert moment_of(stepper).head.leaving == (k == 2)
        press(stepper, "turn ›")
    assert stepper.slider.value == stepper.slider.max
    assert list(values) == [3, 1, 4]
    assert press(go_to(stepper, 0), "First broken clause").slider.value == 0


def test_opening_at_a_turn_or_an_entry():
    stepper = lt.stepper(shift_left, [3, 1, 4], at=1)
    assert variables(stepper) == {"k": (1, False)}
    assert panel_lines(stepper)[-2:] == ["old: [1] [2]", "new: [0]"]
    press(stepper, "line ›")
    assert {"read", "focus"} <= stepper.scene.marks
    assert lt.stepper(shift_left, [3, 1, 4], at=(1,)).slider.value == stepper.slider.value
    with pytest.raises(ValueError, match="0 to 2"):
        lt.stepper(shift_left, [3, 1, 4], at=3)


def test_a_clause_that_breaks_only_at_the_exit():
    clauses = [done, lambda values, k: values[k + 1] > 0]
    stepper = lt.stepper(shift_left, [3, 1, 4], clauses, at="wrong")
    assert moment_of(stepper).head.leaving
    assert answers(stepper) == [True, False]


def test_the_entry_that_breaks_a_clause_is_marked():
    def same(values, old_values):
        return all(values[p] == old_values[p] for p in range(len(values)))

    stepper = press(lt.stepper(shift_left, [3, 3, 4], invariant=[same]), "First broken clause")
    assert variables(stepper) == {"k": (2, False)}
    assert "wrong: [1]" in panel_lines(stepper)


def test_bounds_are_markers_and_the_last_turns_middle_is_stale():
    stepper = lt.stepper(search, [1, 3, 5, 7], 5, invariant=[lambda lo, hi: lo <= hi], at=1)
    assert "lo = 0, hi = 2, mid = 2" in panel_lines(stepper)
    stale = {"target": (5, False), "lo": (0, False), "hi": (2, False), "mid": (2, True)}
    assert variables(stepper) == stale
    press(press(stepper, "line ›"), "line ›")
    assert variables(stepper)["mid"] == (1, False)


def test_each_loop_has_its_own_clauses():
    stepper = lt.stepper(pascal, 5, invariant=[[lambda i: i <= 5], [lambda rows, i, j: j < 3]])
    assert answers(stepper) == [True, None]
    press(stepper, "First broken clause")
    assert variables(stepper) == {"n": (5, False), "i": (3, False), "j": (3, False)}
    assert answers(stepper) == [True, False]
    with pytest.raises(ValueError):
        lt.stepper(pascal, 5, invariant=[done])


def test_a_string_is_drawn_letter_by_letter():
    stepper = lt.stepper(is_palindrome, "level", at=1)
    assert panel_lines(stepper) == ["word", "'l' 'e' 'v' 'e' 'l'", "i = 1"]


def test_loops_with_no_index_point_at_their_turn_in_a_list_of_lists():
    stepper = lt.stepper(total_of, [[1, 2, 3], [4, 5, 6]], at=1)
    for _ in range(3):
        press(stepper, "turn ›")
    assert variables(stepper)["x"] == (6, False)
    assert panel_lines(stepper)[:4] == ["grid", " 1  2  3", " 4  5  6", "turn = 2"]
    assert "‹ turn" in texts(stepper.scene)


def test_a_list_of_lists_that_is_changed_is_drawn_under_its_old_self():
    stepper = lt.stepper(transpose, [[11, 12], [13, 14]], at=2)
    numbers = [text for text in texts(stepper.scene) if text.startswith("1") and text != "1"]
    assert numbers == ["11", "13", "12", "14", "11", "12", "13", "14"]


def test_a_screen_reader_gets_the_line_the_values_and_the_clauses():
    stepper = press(lt.stepper(shift_left, [3, 1, 4], [done, untouched], at=1), "line ›")
    sent = stepper.canvas.scene["description"] + stepper.canvas.scene["detail"]
    for part in ("values[k] = values[k + 1]", "values[2]", "k = 1", "done", "untouched"):
        assert part in sent


def test_other_work_on_a_board_is_not_judged_as_life():
    assert isinstance(lt.stepper(transpose, soup(4, 4)).view, LoopView)


@pytest.mark.parametrize(
    "values, shown", [([-12, 1234567], {"-12", "1234567"}), ([True], {"True"}), ([], {"empty"})]
)
def test_numbers_and_booleans_are_large_enough_to_read(values, shown):
    shapes = lt.stepper(shift_left, values).scene.shapes
    sizes = {shape["text"]: shape["size"] for shape in shapes if shape["kind"] == "text"}
    assert all(sizes[text] >= 12 for text in shown)


@pytest.mark.parametrize(
    "call",
    [
        (lt.count_neighbours, soup(5, 5), 0, 0),
        (add_neighbours, np.array([1, -2, 3])),
        (pascal, 4),
        (pascal, 0),
        (shift_left, [10**400, None, "text", 0.5, [1]]),
        (search, list(range(500)), 321),
        (is_palindrome, ""),
        (is_palindrome, "ab" * 5 + "<b>" * 300),
        (total_of, [[], [1], [2, 3]]),
        (total_of, [[]]),
        (total_of, [["a"]]),
    ],
)
def test_every_moment_can_be_drawn(call):
    stepper = lt.stepper(*call)
    for k in range(stepper.slider.max + 1):
        assert go_to(stepper, k).scene.description
        assert stepper.scene.width < 820
    assert Picture.of(stepper.scene).png.startswith(b"\x89PNG")


@pytest.mark.parametrize("given", [soup(3, 3), [1, 2]])
def test_a_stub_is_said_to_be_unwritten(given):
    stub = define("def stub(values):\n    raise NotImplementedError", "stub")
    assert UNWRITTEN in lt.stepper(stub, given).scene.description


@pytest.mark.parametrize(
    "call, error, names",
    [
        ((lt.step_in_place, soup(25, 3)), ValueError, "24"),
        ((lt.step_in_place, soup(3, 3).astype(int)), TypeError, "boolean"),
        ((None, soup(3, 3)), TypeError, "function"),
        ((search, [1, 2]), TypeError, "target"),
        ((shift_left, [1], [lambda valeus: True]), ValueError, "valeus"),
        ((shift_left, [1], [], True, "end"), TypeError, "end"),
    ],
)
def test_a_refusal_names_what_is_wrong(call, error, names):
    with pytest.raises(error, match=names):
        lt.stepper(*call)
