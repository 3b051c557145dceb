"""The practical fits in one class, and needs no other lesson."""

import re

import nbformat
from support import ROOT

from lifeteach_tools.checker.registry import find
from lifeteach_tools.classroom.editions import exercise_in

CELLS = nbformat.read(ROOT / "notebooks/solutions/practical.ipynb", 4).cells
TEXT = "\n".join(cell.source for cell in CELLS)


def test_it_has_at_most_four_thousand_words_even_counting_its_code():
    assert len(TEXT.split()) <= 4000


def test_its_parts_take_two_hours():
    minutes = re.findall(r"^## .*\((\d+) minutes\)$", TEXT, re.M)
    assert sum(map(int, minutes)) == 120


def test_each_core_lesson_lends_one_exercise_and_is_linked_to():
    names = [name for name in map(exercise_in, CELLS) if name]
    assert [find(name).lesson for name in names] == [1, 2, 3, 4, 5, 6]
    linked = re.findall(r"\]\((\d\d)_\w+\.ipynb\)", TEXT)
    assert set(map(int, linked)) >= {1, 2, 3, 4, 5, 6}
