import numpy as np
import pytest

from lifeteach_tools.running import shrink


def minimal(args, fails):
    while smaller := next(filter(lambda less: fails(*less), shrink.smaller(args)), None):
        args = smaller
    return args


@pytest.mark.parametrize(
    "args, fails, expected",
    [
        (([4, -7, 9, 2],), lambda a: min(a, default=0) < 0, ([-1],)),
        (("banana",), lambda word: word.count("n") == 2, ("nn",)),
        (([[1, 2, 3], [4, 50, 6]],), lambda g: any(n > 9 for row in g for n in row), ([[10]],)),
        ((40, True), lambda n, flag: n > 6, (7, False)),
    ],
)
def test_without_cases_an_input_shrinks_to_the_least_that_fails(args, fails, expected):
    assert minimal(args, fails) == expected


def test_a_grid_stays_rectangular_and_an_array_keeps_its_type():
    for grid, array in shrink.smaller(([[1, 2], [3, 4], [5, 6]], np.array([-128, 3], np.int8))):
        assert len(set(map(len, grid))) <= 1
        assert array.dtype == np.int8


def test_a_cropped_board_keeps_its_index_on_the_same_cell():
    board = np.arange(35).reshape(5, 7)
    found = list(shrink.cropped((board, 4, board[0]), axes={0: 1, 2: 0}, index=1))
    assert len(found) == 3
    for less, j, first_row in found:
        assert less[0, j] == 4 and less.shape[1] < 7
        assert (less[0] == first_row).all()
