"""The still pictures: their pixels, their descriptions, and their arguments."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from support import WORKED, picture, soup

import lifeteach as lt
from lifeteach_tools.classroom.stored import steady
from lifeteach_tools.course.figures import draw, overview
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.panel import MARKS
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import SHARPNESS, Scene


def grey(image):
    return np.array(Image.open(io.BytesIO(image.png)).convert("L"))


@pytest.mark.parametrize("shape", [(3, 5), (70, 120)])
def test_the_pixels_show_the_board(shape):
    board = soup(*shape)
    scene = lt.live(board).scene
    pixels = grey(Picture.of(scene))
    x, y, size, _, _ = scene.click_areas[0]
    rows, columns = (
        ((np.arange(n) + 0.5) * size + at) * SHARPNESS for n, at in zip(shape, (y, x), strict=True)
    )
    assert ((pixels[np.ix_(rows.astype(int), columns.astype(int))] < 128) == board).all()


@pytest.mark.parametrize("shape", [(4, 4), (1200, 1200), (1, 5000)])
def test_the_text_of_a_picture_changes_when_one_cell_moves(shape):
    one = lt.new_board(*shape)
    other = one.copy()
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


def test_a_description_names_the_cells_that_matter():
    shown = lt.show(picture(".O/.."), title="Part", corner=(4, 7), mark=[(5, 7)])
    assert shown.description == "Part: 2 x 2, 1 alive at (4, 8); marked at (5, 7)."
    compared = draw.compare(picture("O."), {"Mine": picture("OO")})
    assert compared.description.endswith("2 alive at (0, 0), (0, 1); wrong at (0, 1).")
    assert lt.show(np.ones((3, 3), bool)).description == "A board: 3 x 3, 9 alive."
    assert "x is 1101" in draw.bits({"x": 13}).description
    assert "big: 1,200 ms" in draw.bars({"big": 1200}, "time", unit="ms").description


def test_a_plot_gives_its_figures_but_two_runs_compare_equal():
    one, other = (draw.lines([0, 1, 2], {"a": [5, peak, 116]}, "x", "y") for peak in (319, 4321))
    assert "starts at roughly 5, peaks at roughly 320 and ends at roughly 120." in repr(one)
    assert repr(one) != repr(other) and steady(repr(one)) == steady(repr(other))


def test_the_sliding_sums_give_the_true_counts():
    board = soup(4, 7, density=0.5)
    for i in range(4):
        drawn = draw.sums(board, i, range(1, 6))
        counts = [lt.count_neighbours(board, i, j) for j in range(1, 6)]
        assert re.findall(r"= (\d) neighbour", drawn.description) == list(map(str, counts))
    with pytest.raises(ValueError, match=r"within range\(1, 6\)"):
        draw.sums(board, 1, range(3))


def test_packed_rows_are_drawn_by_column_across_words():
    row = np.array([1 << 63, 0b10], dtype=np.uint64)
    drawn = draw.rows({"row": row, "none": row & 0}, range(60, 70))
    assert "row has 1 in columns 63, 65. none has 1 in no column." in repr(drawn) and drawn.png
    with pytest.raises(TypeError, match="'mine' should be"):
        draw.rows({"mine": None}, range(4))
    with pytest.raises(ValueError, match="within"):
        draw.rows({"row": row}, range(120, 130))


def test_references_and_views_are_read_from_the_real_objects():
    assert "to 1 row list" in repr(draw.references([[True] * 2] * 3))
    assert "to 2 row lists" in repr(draw.references([[True], [True]]))
    board = lt.new_board(2, 3)
    text = repr(draw.memory(board, {"v": board[:, 1], "c": board.copy()}))
    assert "v looks at bytes 1, 4." in text and "c has a block of its own" in text


def test_the_map_has_every_lesson_in_its_part():
    parts = {"course": overview.THE_COURSE, "further": overview.GOING_FURTHER}
    numbers = {part: [name[:2] for name, _ in lessons] for part, lessons in parts.items()}
    files = [path.name[:2] for path in WORKED if path.name[0].isdigit()]
    assert numbers == {"course": files[1:7], "further": files[7:]}
    assert "practical" in draw.course_map().detail
