import io

import numpy as np
import pytest
from PIL import Image
from support import oracle, picture, soup

import lifeteach as lt
from lifeteach.display import draw, explore, style
from lifeteach.display.picture import SHARPNESS, Picture
from lifeteach.display.scene import Scene
from lifeteach.panel import MARKS


def grey(image):
    return np.array(Image.open(io.BytesIO(image.png)).convert("L"))


@pytest.mark.parametrize("shape", [(3, 5), (70, 120)])
def test_the_pixels_show_the_board(shape):
    board = soup(*shape)
    scene = lt.live(board).scene
    pixels, (x, y, size, _, _) = grey(Picture.of(scene)), scene._targets[0]
    rows, columns = (
        ((np.arange(n) + 0.5) * size + at) * SHARPNESS for n, at in zip(shape, (y, x), strict=True)
    )
    assert ((pixels[np.ix_(rows.astype(int), columns.astype(int))] < 128) == board).all()


@pytest.mark.parametrize("shape", [(4, 4), (1200, 1200), (1, 5000)])
def test_the_text_of_a_picture_changes_when_one_cell_moves(shape):
    one, other = lt.new_board(*shape), lt.new_board(*shape)
    one[0, 0] = other[0, 1] = True
    assert repr(lt.show(one)) != repr(lt.show(other)) and lt.show(one).png


def test_marks_differ_in_shape_and_not_only_in_colour():
    outlines = set()
    for name in MARKS:
        style.mark(scene := Scene(), name, 0, 0, 30)
        outlines.add(str([(s["points"], s["dashed"], bool(s["fill"])) for s in scene.shapes]))
    assert len(outlines) == len(MARKS)


def test_a_title_is_text_and_bad_boards_are_refused():
    assert lt.show([[True]], title=r"$\oops{$ <b>").png
    with pytest.raises(TypeError, match="float64"):
        lt.show(np.zeros((2, 2)))
    with pytest.raises(IndexError):
        lt.show([[True]], mark=[(0, -1)])


def test_references_and_views_are_read_from_the_real_objects():
    assert "to 1 row list" in repr(draw.references([[True] * 2] * 3))
    assert "to 2 row lists" in repr(draw.references([[True], [True]]))
    board = lt.new_board(2, 3)
    text = repr(draw.memory(board, {"v": board[:, 1], "c": board.copy()}))
    assert "v looks at bytes 1, 4." in text and "c has a block of its own" in text


def test_the_live_board_steps_loads_and_hands_its_board_back():
    board = soup(9, 9)
    game = lt.live(board)
    game.act(lambda: game.advance(2))
    assert (game.board == oracle(board, 2)).all() and (board == soup(9, 9)).all()
    game.classic.value = "glider"
    assert (game.board[3:6, 3:6] == lt.pattern("glider")).all()
    game.classic.value = "pulsar"
    assert "needs 13 rows" in game.problem.value and game.board.sum() == 5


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
