"""Golly as the oracle: it must open our RLE as the same bounded board, and evolve it as we do."""

import numpy as np
import pytest
from support import golly, soup

import lifeteach as lt

SHAPES = [(1, 9), (9, 1), (3, 4), (7, 31), (8, 32), (5, 33), (6, 63), (11, 64), (10, 65), (40, 23)]


@pytest.mark.parametrize("height, width", SHAPES)
@pytest.mark.parametrize("generations", [0, 1, 12])
def test_every_way_of_stepping_agrees_with_golly(height, width, generations, tmp_path):
    board = soup(height, width, seed=width, density=0.5)
    lt.save(board, tmp_path / "board.rle")
    expected = golly(tmp_path / "board.rle", generations, tmp_path)
    results = [lt.evolve(board, generations), lt.run(board, generations), board]
    for _ in range(generations):
        lt.step_in_place(board)
    for result in results:
        assert {(i - height // 2, j - width // 2) for i, j in np.argwhere(result)} == expected


@pytest.mark.parametrize("first", ["", "#CXRLE Pos=-4,1\n"])
@pytest.mark.parametrize("x, y", [(3, 2), (8, 7), (9, 8), (0, 0), (0, 2), (3, 0), (10, 2), (3, 9)])
def test_a_pattern_lands_on_a_bounded_plane_where_golly_puts_it(first, x, y, tmp_path):
    path = tmp_path / "plane.rle"
    path.write_text(f"{first}x = {x}, y = {y}, rule = B3/S23:P9,8\nb2o$2o!\n")
    board = lt.load(path)
    assert board.shape == (8, 9)
    assert {(i - 4, j - 4) for i, j in np.argwhere(board)} == golly(path, 0, tmp_path)
