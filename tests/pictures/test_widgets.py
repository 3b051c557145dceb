"""The small widgets, sent the events that a browser sends. test_browser.py has the real one."""

from support import picture, soup
from support.widgets import click, drag, press

from lifeteach_tools.course.figures import explore


def test_the_overwriting_widget_ends_where_the_real_function_does():
    widget = explore.overwriting(picture("...../...../.OOO./...../....."), at=(1, 3))
    assert "true count is 2, and overwriting counts 3" in widget.scene.description
    assert "read after it was overwritten: (1, 2)\nwrong: (1, 3)" in widget.scene.detail
    widget.way.value = "reverse"
    widget.slider.value = 24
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


def test_the_arrow_keys_cross_from_word_to_word():
    widget = explore.bits(soup(1, 70)[0], 31)
    seen = []
    for key in ("ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown", "ArrowDown", "ArrowRight"):
        press(widget, key)
        seen.append(widget.column.value)
    assert seen == [32, 31, 31, 63, 69, 69]


def test_marking_the_done_cells_of_every_position():
    widget = explore.mark_new(3, 4, (1, 2))
    seen = set()
    for _ in range(12):
        seen.add(widget.at)
        for k in range(widget.at[0] * 4 + widget.at[1]):
            drag(widget, divmod(k, 4))
        click(widget, "Check my marks")
        assert widget.judged and "wrong" not in widget.scene.marks
        drag(widget, widget.at)
        click(widget, "Check my marks")
        assert "wrong" in widget.scene.marks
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
    dead, wrapping, untested = explore.neighbours(soup(5, 7), (0, 6), edges=True).windows().values()
    assert set(dead) == {(0, 5), (1, 5), (1, 6)}
    assert set(untested) == set(dead) | {(4, 5), (4, 6)}
    assert set(wrapping) == set(untested) | {(4, 0), (0, 0), (1, 0)}


def test_one_write_changes_a_whole_column_only_when_the_rows_are_shared():
    widget = explore.aliasing()
    drag(widget, (0, 2))
    assert widget.scene.detail == "..O.\n..O.\n..O."
    widget.way.index = 1
    drag(widget, (0, 2))
    assert widget.scene.detail == "..O.\n....\n...."


def test_the_adder_adds_every_column():
    widget = explore.adder()
    drag(widget, (0, 0))
    a, b, ones, twos = picture(widget.scene.detail.replace("\n", "/")).astype(int)
    assert a[0] == 1 and set(a + b) == {0, 1, 2}
    assert (a + b == ones + 2 * twos).all()
