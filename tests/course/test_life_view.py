"""The stepper's view of a step of Life. What it blames is tested in test_wrong_values.py."""

import re

import pytest
from support import define, oracle, picture, soup
from support.steppers import answers, go_to, moment_of, press, texts, variables

import lifeteach as lt
from lifeteach.faulty import late_step
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.prover.clauses import wording
from lifeteach_tools.running.limits import AskedForInput, OutOfTime

BLINKER = picture("...../...../.OOO./...../.....")
SOURCE = str(lt.solution("step_in_place"))
OTHER_NAMES = {"i": "row", "j": "col", "left": "a", "middle": "b", "above": "saved"}
STALE_RIGHT = [(" if j + 1 < width else 0", ""), ("right = col", "if j + 1 < width: right = col")]
SLIDE = "left, middle = middle, right"


def variant(*edits, **names):
    source = SOURCE
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    source = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), source)
    return define(source, "step_in_place", column_sum=lt.life.column_sum, lives=lt.life.lives)


def cell_of(stepper):
    return stepper.view.analysis.cells[stepper.slider.value]


def board_shown(stepper):
    return picture("/".join(re.findall(r"^[.O]+$", stepper.scene.detail, flags=re.M)))


def finds_nothing(stepper, button):
    return press(go_to(stepper, 0), button).slider.value == 0


@pytest.mark.parametrize("names", [{}, {"i": "row", "j": "col", "left": "a", "above": "new"}])
def test_every_cell_of_a_step_shows_the_true_state(names):
    old = soup(4, 6, density=0.5)
    new = oracle(old)
    stepper = lt.stepper(variant(**names), old)
    for k in range(24):
        i, j = divmod(k, 6)
        left, middle, right = [0, *old[max(i - 1, 0) : i + 2].sum(axis=0), 0][j : j + 3]
        true = [4, 6, i, left, middle, j, right, left + middle + right - old[i, j]]
        assert cell_of(stepper) == (i, j)
        assert list(variables(stepper).values()) == [(value, False) for value in true]
        assert list(board_shown(stepper).flat) == [*new.flat[:k], *old.flat[k:]]
        saved = stepper.view.analysis.saved_row(stepper.slider.value, stepper.view.rows[0])
        assert [entry.row for entry in saved] == [i] * j + [i - 1] * (6 - j)
        assert answers(stepper) == [True] * 5
        assert "wrong" not in stepper.scene.marks
        press(stepper, "cell ›")
    assert (board_shown(stepper) == new).all()
    assert (old == soup(4, 6, density=0.5)).all()


def test_released_calls():
    by_position = lt.stepper(lt.step_in_place, BLINKER, lt.INVARIANT, False, (1, 2))
    by_name = lt.stepper(function=lt.step_in_place, board=BLINKER.tolist(), source=False, at=(1, 2))
    assert texts(by_position.scene) == texts(by_name.scene)
    assert cell_of(by_name) == (1, 2)
    assert "board[i][j]" not in "".join([*texts(by_name.scene), repr(by_name)])
    assert answers(lt.stepper(lt.step_in_place, BLINKER, [])) == []
    for function in (lt.step, lt.step_overwriting):
        assert cell_of(lt.stepper(function, BLINKER, lt.INVARIANT, True, (2, 2))) == (2, 2)
    mine = lt.stepper(lt.step_in_place, BLINKER, [lambda above, c: not above[c]])
    assert cell_of(press(mine, "First broken clause")) == (2, 2)
    assert answers(mine) == [False]


def test_the_lessons_invariant_is_asked_of_the_variables_that_do_its_jobs():
    stepper = lt.stepper(variant(**OTHER_NAMES), BLINKER, lt.INVARIANT, at=(2, 2))
    assert answers(stepper) == [True] * 5
    assert finds_nothing(stepper, "First broken clause")

    faulty = variant((SLIDE, "middle = right; left = middle"), **OTHER_NAMES)
    stepper = press(lt.stepper(faulty, BLINKER, lt.INVARIANT), "First broken clause")
    assert cell_of(stepper) == (1, 1)
    assert answers(stepper) == [True, True, True, False, True]


SLIDING_AT_THE_TOP = [
    ("left = 0", "middle = 0"),
    ("middle = column_sum", "right = column_sum"),
    (f"\n            {SLIDE}", ""),
    ("range(width):\n", f"range(width):\n            {SLIDE}\n"),
]
STARTING_IN_THE_LOOP = [
    ("        left = 0\n", ""),
    ("range(width):\n", "range(width):\n            if j == 0: left = 0\n"),
]


@pytest.mark.parametrize("edits", [SLIDING_AT_THE_TOP, STARTING_IN_THE_LOOP])
@pytest.mark.parametrize("invariant", [None, lt.INVARIANT])
def test_a_left_over_value_in_correct_code_breaks_no_clause(edits, invariant):
    stepper = lt.stepper(variant(*edits), soup(4, 5, density=0.6), invariant, at=(2, 2))
    assert answers(stepper) == [True] * 5
    assert finds_nothing(stepper, "First broken clause")
    assert finds_nothing(stepper, "First wrong value")


PADDED = [
    ("np.zeros(width,", "np.zeros(width + 2,"),
    ("above[j] = board", "above[j + 1] = board"),
    ("int(above[j])", "int(above[j + 1])"),
]
TWO_ROWS = [
    ("left = 0", "here = board[i].copy(); left = 0"),
    ("above[j] = board[i][j]", "pass"),
    (SLIDE, f"{SLIDE}\n        above = here"),
]
LEFTWARDS = [
    ("range(width)", "range(width - 1, -1, -1)"),
    ("above, i, 0)", "above, i, width - 1)"),
    ("j + 1) if j + 1 < width", "j - 1) if j > 0"),
]
WRONG_RULE = ("lives(board[i][j], neighbours)", "neighbours == 3")


@pytest.mark.parametrize(
    "edits, expected",
    [(PADDED, [True] * 5), (TWO_ROWS, [True, True, None, True, True]), (LEFTWARDS, [None] * 5)],
)
def test_only_the_lessons_clauses_that_describe_a_step_are_asked_of_it(edits, expected):
    stepper = lt.stepper(variant(*edits), BLINKER, lt.INVARIANT, at=(2, 2))
    assert answers(stepper) == expected
    assert finds_nothing(stepper, "First broken clause")

    faulty = lt.stepper(variant(*edits, WRONG_RULE), BLINKER, lt.INVARIANT, at=(2, 2))
    assert answers(faulty)[1:] == expected[1:]


def test_the_padding_of_a_saved_row_comes_from_no_row():
    stepper = lt.stepper(variant(*PADDED), BLINKER, at=(2, 2))
    saved = stepper.view.analysis.saved_row(stepper.slider.value, stepper.view.rows[0])
    assert [entry.row for entry in saved] == [None, 2, 2, 1, 1, 1, None]


def test_a_row_that_is_replaced_whole_is_not_blamed_for_a_view_beside_it():
    step = variant(*TWO_ROWS, ("board[i].copy()", "board[i]"))
    wrong = lt.stepper(step, soup(4, 5, density=0.6)).view.analysis.wrong_values
    assert wrong and all(each.cell[0] > 0 for each in wrong)


def test_a_students_own_clause_means_the_variable_that_it_names():
    def right_is_this_column(right, old, i, j):
        return right == old[max(i - 1, 0) : i + 2, j].sum()

    def middle_is_this_column(middle, old, i, j):
        return right_is_this_column(middle, old, i, j)

    clauses = [right_is_this_column, middle_is_this_column]
    stepper = lt.stepper(variant(*SLIDING_AT_THE_TOP), BLINKER, clauses, at=(2, 1))
    assert answers(stepper) == [True, False]


def test_a_broken_clause_gives_the_row_before_the_column():
    stepper = lt.stepper(lt.step_in_place, BLINKER, [lambda old, c, r: not old[r][c]])
    assert "row 2, column 1" in stepper.scene.description


def test_a_row_in_which_nothing_was_saved_is_not_said_to_come_from_the_board():
    made = "above = np.zeros(width, dtype=bool)"
    stepper = lt.stepper(variant(("left = 0", f"{made}\n        left = 0")), BLINKER, at=(3, 2))
    saved = stepper.view.analysis.saved_row(stepper.slider.value, stepper.view.rows[0])
    assert [entry.row for entry in saved] == [3, 3, None, None, None]


def test_a_very_faulty_step_is_taken_for_life_whatever_it_is_called():
    step = variant(("left + middle + right", "min(left, 1) + min(middle, 1)"))
    step.__name__ = "advance"
    assert lt.stepper(step, BLINKER, at="wrong").view.analysis.wrong_values


def test_asking_what_is_wrong_is_enough_for_a_step_with_no_likeness_to_life():
    step = variant((WRONG_RULE[0], "neighbours > 4"))
    step.__name__ = "advance"
    assert lt.stepper(step, BLINKER, at="wrong").view.analysis.wrong_values


def test_a_clause_that_cannot_be_asked_is_not_vouched_for():
    stepper = lt.stepper(lt.step_overwriting, BLINKER, lt.INVARIANT)
    assert answers(stepper) == [True, True, None, None, None]
    assert "3, 4, 5" in stepper.scene.description


def test_the_last_cells_values_are_stale_until_they_are_set_again():
    stepper = press(lt.stepper(lt.step_in_place, BLINKER, at=(1, 1)), "line ›")
    while not moment_of(stepper).head:
        press(stepper, "line ›")
    stale = []
    for _ in range(4):
        stale.append([name for name, (_, is_stale) in variables(stepper).items() if is_stale])
        press(stepper, "line ›")
    assert stale == [["right", "neighbours"], ["right", "neighbours"], ["neighbours"], []]


def test_the_overwriting_step_keeps_its_words_its_picture_and_its_variables_in_order():
    stepper = lt.stepper(lt.step_overwriting, BLINKER, invariant=[])
    press(stepper, "First read of a changed cell")
    assert cell_of(stepper) == (1, 3)
    assert stepper.view.stale_reads_at(stepper.slider.value) == [(1, 2)]
    assert variables(stepper)["alive"] == (True, True)  # that of cell (1, 2)

    press(stepper, "line ›")
    assert not board_shown(stepper)[1, 3]
    assert "about to be made alive" in stepper.scene.description
    for _ in range(4):
        assert list(variables(press(stepper, "line ›"))) == ["order", "i", "j", "alive"]
        assert board_shown(stepper)[1, 3]


def test_a_screen_reader_gets_the_line_the_values_and_the_clauses():
    stepper = lt.stepper(lt.step_in_place, BLINKER, lt.INVARIANT, at=(1, 2))
    sent = stepper.canvas.scene["description"] + stepper.canvas.scene["detail"]
    clauses = [wording(clause).replace("`", "") for clause in lt.INVARIANT]
    for part in ("above[j] = board[i][j]", "left = 1", "neighbours = 3", *clauses):
        assert part in sent


def test_moving_by_row_and_back():
    stepper = lt.stepper(lt.step_in_place, soup(24, 24), at=(5, 7))
    for key, cell in [("ArrowDown", (6, 0)), ("ArrowLeft", (5, 23)), ("ArrowUp", (5, 0))]:
        stepper.key(key, False)
        assert cell_of(stepper) == cell


def test_jump_to_the_first_broken_clause():
    stepper = press(lt.stepper(late_step, BLINKER), "First broken clause")
    assert cell_of(stepper) == (1, 3)
    assert answers(stepper) == [True, True, False, True, True]
    assert "wrong" in stepper.scene.marks


def test_a_wrong_sum_is_crossed_out():
    stepper = lt.stepper(variant(*STALE_RIGHT, j="col"), picture("..O/..O"), at="wrong")
    assert cell_of(stepper) == (0, 2)
    assert [text for text in texts(stepper.scene) if "✗" in text] == ["✗ right = 2"]


def test_a_starting_value_that_is_never_used_breaks_no_clause():
    step = variant(*STALE_RIGHT, ("    for i in", "    right = 0\n    for i in"))
    stepper = press(lt.stepper(step, picture("O.O/..O")), "First broken clause")
    assert answers(stepper)[:3] == [False, True, True]
    assert False not in answers(stepper)[3:]


def test_a_cell_that_is_never_reached_is_a_wrong_value():
    stepper = lt.stepper(variant(("range(height)", "range(1)")), BLINKER, at="wrong")
    assert stepper.slider.value == stepper.slider.max
    wrong = [each.cell for each in stepper.view.analysis.wrong_values]
    assert wrong == [(1, 2), (2, 1), (2, 3), (3, 2)]


@pytest.mark.parametrize(
    "fault, error",
    [
        ("raise KeyError('x')", KeyError),
        ("while True: pass", OutOfTime),
        ("input()", AskedForInput),
    ],
)
def test_a_run_that_does_not_finish_says_so(fault, error, monkeypatch):
    monkeypatch.setattr("lifeteach_tools.course.invariant.analysis.SECONDS", 1)
    faulty = f"{SLIDE}\n            if (i, j) == (1, 2):\n                {fault}"
    stepper = lt.stepper(variant((SLIDE, faulty)), BLINKER)
    view = stepper.view
    assert isinstance(view.run.error, error)
    assert view.why_stopped(0) and view.why_stopped(0) in stepper.scene.description
    press(stepper, "First broken clause")
    assert stepper.slider.value == view.last
    assert view.why_stopped(view.last) in stepper.scene.description
    assert board_shown(stepper)[1, 2]


@pytest.mark.parametrize("step", [lt.step, late_step, lambda board: board.fill(0)])
def test_every_moment_can_be_drawn(step):
    stepper = lt.stepper(step, picture("OO/O./.O"))
    for k in range(stepper.slider.max + 1):
        assert go_to(stepper, k).scene.description
        assert stepper.scene.width < 820
    assert Picture.of(stepper.scene).png.startswith(b"\x89PNG")


def test_working_on_a_copy_is_not_shown_as_a_fault():
    source = """def copying(board):
    new = board.copy()
    for i in range(5):
        for j in range(5):
            new[i][j] = lt.next_cell(board, i, j)
    board[:] = new"""
    stepper = lt.stepper(define(source, "copying"), BLINKER, at=(4, 4))
    assert cell_of(stepper) == (4, 4)
    assert "wrong" not in stepper.scene.marks
    assert finds_nothing(stepper, "First read of a changed cell")
