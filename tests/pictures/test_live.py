"""The live board, sent the events that a browser sends. test_browser.py has the real one."""

import ipywidgets
import numpy as np
import pytest
from support import oracle, picture, soup
from support.widgets import click, drag, send

import lifeteach as lt
from lifeteach_tools.classroom.stored import WIDGET_VIEW
from lifeteach_tools.course.figures import live

SIMKIN = """x = 33, y = 21, rule = B3/S23
2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!"""


@pytest.fixture(autouse=True)
def no_earlier_boards():
    live.LATEST.clear()


def paste(game, text):
    game.text.value = text
    click(game, "Load text")


def test_the_live_board_steps_loads_and_hands_its_board_back():
    board = soup(9, 9)
    game = lt.live(board)
    game.act(lambda: game.advance(2))
    assert (game.board == oracle(board, 2)).all() and (board == soup(9, 9)).all()
    game.classic.value = "glider"
    assert (game.board[3:6, 3:6] == lt.pattern("glider")).all()


def test_an_error_in_a_callback_is_shown_as_text():
    game = lt.live()
    game.act(lambda: lt.parse("x = 1, y = 1, rule = <b>\no"))
    assert "&lt;b&gt;" in game.problem.value


@pytest.mark.parametrize(
    "change",
    [
        lambda game: click(game, "Clear"),
        lambda game: click(game, "Randomise"),
        lambda game: click(game, "Step"),
        lambda game: (click(game, "Play"), send(game, kind="tick"), send(game, kind="tick")),
        lambda game: (click(game, "Clear"), click(game, "Clear")),
        lambda game: paste(game, SIMKIN),
        lambda game: setattr(game.classic, "value", "glider"),
        lambda game: drag(game, (0, 0), (8, 8)),
    ],
)
def test_undo_brings_back_the_board_and_its_generation(change):
    game = lt.live(soup(9, 11), generation=7)
    change(game)
    assert not np.array_equal(game.board, soup(9, 11))
    click(game, "Undo")
    send(game, kind="tick")
    assert np.array_equal(game.board, soup(9, 11))
    assert game.generation == 7
    click(game, "Undo")
    assert game.problem.value and np.array_equal(game.board, soup(9, 11))


def test_text_that_is_cut_short_spares_the_drawing():
    game = lt.live(soup(9, 9))
    paste(game, SIMKIN[:60])
    assert "cut short" in game.problem.value and (game.board == soup(9, 9)).all()


def test_a_torus_loads_with_its_warning_every_time():
    game = lt.live()
    for _ in range(2):
        paste(game, "x = 3, y = 1, rule = B3/S23:T5,5\n3o!")
        assert "torus" in game.problem.value and game.board.sum() == 3


def test_the_board_grows_enough_for_a_gun_to_work():
    game = lt.live()
    paste(game, SIMKIN)
    assert lt.run(game.board, 120).sum() == lt.parse(SIMKIN).sum() + 5  # one glider
    game.classic.value = "glider"
    assert game.board.shape == (20, 40)


def test_a_saved_board_keeps_its_own_edges(tmp_path):
    lt.save(soup(30, 50), tmp_path / "b.rle")
    paste(game := lt.live(), (tmp_path / "b.rle").read_text())
    assert np.array_equal(game.board, soup(30, 50))


def test_a_pattern_can_be_chosen_twice_running():
    game = lt.live()
    for change in (lambda: click(game, "Clear"), lambda: drag(game, (0, 0)), lambda: None):
        game.classic.value = "glider"
        assert game.board.sum() == 5
        change()


def test_a_drag_draws_only_where_the_mouse_went():
    game = lt.live(lt.new_board(3, 5))
    drag(game, (0, 4))
    drag(game, (2, -1), (2, 0), (2, 2), (3, 2), (1, -1), (0, 0))  # from the row numbers, and back
    assert game.board.tolist() == picture("O...O/...../OOO..").tolist()


def test_a_view_opens_on_the_middle():
    game = lt.live(lt.new_board(1000, 1000), view=100)
    drag(game, (0, 0))
    assert np.argwhere(game.board).tolist() == [[450, 450]]
    with pytest.raises(ValueError, match="view"):
        lt.live(view=0)


@pytest.mark.parametrize("runs", [1, 3])
def test_undo_brings_back_what_was_there_before_the_cell_ran_again(runs):
    first = lt.live(soup(9, 11))
    drag(first, (0, 0), (8, 8))
    drawing = first.board
    click(first, "Step")
    first.text.value = "half typed"
    for _ in range(runs):
        again = lt.live(soup(9, 11))
    assert np.array_equal(again.board, soup(9, 11)) and again.text.value == "half typed"
    for expected in (oracle(drawing), drawing, soup(9, 11)):
        click(again, "Undo")
        assert np.array_equal(again.board, expected)
    assert not again.history


def test_a_board_takes_nothing_from_another_or_from_one_that_was_not_touched():
    drag(lt.live(soup(9, 11)), (0, 0))
    lt.live(soup(5, 5))
    other = lt.live(soup(5, 5))
    assert not other.history and not other.problem.value


def test_with_ipywidgets_7_there_is_only_a_picture(monkeypatch):
    game = lt.live()
    data, _ = game._repr_mimebundle_()
    assert set(data) == {WIDGET_VIEW, "image/png", "text/plain"}
    monkeypatch.setattr(ipywidgets, "__version__", "7.7.1")
    data, _ = game._repr_mimebundle_()
    assert set(data) == {"image/png", "text/plain"}
