"""The widgets, sent the events that a browser sends. test_browser.py has the real one."""

import numpy as np
import pytest
from support import oracle, picture, soup

import lifeteach as lt
from lifeteach_tools.course.figures import explore, live

SIMKIN = """x = 33, y = 21, rule = B3/S23
2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!"""


@pytest.fixture(autouse=True)
def no_earlier_boards():
    live.LATEST.clear()


def send(widget, **event):
    widget.canvas._handle_custom_msg(event, [])


def press(widget, *keys):
    for key in keys:
        send(widget, kind="key", key=key, shift=False)


def drag(widget, *cells):
    """Put the mouse down on the first cell, and move it through the rest."""
    x, y, size, _, _ = widget.scene.click_areas[0]
    for k, (i, j) in enumerate(cells):
        send(widget, kind="drag" if k else "click", x=x + (j + 0.5) * size, y=y + (i + 0.5) * size)


def click(widget, label):
    rows = [getattr(row, "children", ()) for row in widget.box.children]
    (button,) = [control for row in rows for control in row if control.description == label]
    button.click()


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


def test_the_overwriting_widget_ends_where_the_real_function_does():
    widget = explore.overwriting(picture("...../...../.OOO./...../....."), at=(1, 3))
    assert "true count is 2, and overwriting counts 3" in widget.scene.description
    assert "read after it was overwritten: (1, 2)\nwrong: (1, 3)" in widget.scene.detail
    widget.way.value, widget.slider.value = "reverse", 24
    assert "Overwriting\n.....\n.....\n.O.O.\n.OO..\n....." in widget.scene.detail


def test_one_row_and_one_cell_are_still_needed():
    assert "of 10 of them" in explore.still_needed(6, 9, at=(3, 4)).scene.description


def test_both_bit_conventions_read_the_same_cell():
    row = soup(1, 70)[0]
    widget = explore.bits(row)
    for convention in ("bit 31", "bit 0"):
        widget.convention.value = convention
        for j in reversed(range(70)):
            widget.column.value = j
            assert widget.scene.description.endswith("alive." if row[j] else "dead.")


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
    assert game.scene.description.startswith("Generation 7:")
    click(game, "Undo")
    assert "nothing to undo" in game.problem.value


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


def test_the_arrow_keys_cross_from_word_to_word():
    widget, seen = explore.bits(soup(1, 70)[0], 31), []
    for key in ("ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown", "ArrowDown", "ArrowRight"):
        press(widget, key)
        seen.append(widget.column.value)
    assert seen == [32, 31, 31, 63, 69, 69]


def test_marking_the_done_cells_of_every_position():
    widget, seen = explore.mark_new(3, 4, (1, 2)), set()
    for _ in range(12):
        seen.add(widget.at)
        for k in range(widget.at[0] * 4 + widget.at[1]):
            drag(widget, divmod(k, 4))
        click(widget, "Check my marks")
        assert "That is correct" in widget.scene.description
        drag(widget, widget.at)
        click(widget, "Check my marks")
        assert "change the 1 crossed out" in widget.scene.description
        click(widget, "Another cell")
    assert len(seen) == 12


def test_a_place_is_done_or_to_do_and_never_new_or_old():
    clauses = explore.clauses()
    said = []
    clauses.canvas.observe(lambda change: said.append(change.new["description"][:7]), "scene")
    clauses.boxes[0].value = False
    assert said == ["Proving", "Refuted"]
    for widget in (explore.mark_new(3, 4, (1, 2)), clauses):
        legend = {shape["text"] for shape in widget.scene.shapes if shape.get("size") == 12}
        assert legend & {"done", "to do"} and not legend & {"new", "old"}


def test_the_three_kinds_of_edge_differ_at_the_top_right():
    words = explore.neighbours(soup(5, 7), at=(0, 6), edges=True).scene.description
    assert [part.split()[0] for part in words.split("it has ")[1:]] == ["3", "8", "5"]
