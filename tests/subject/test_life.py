import subprocess
import sys
import tracemalloc
from itertools import product

import numpy as np
import pytest
from support import every_board, oracle, picture, soup

import lifeteach as lt
from lifeteach.board import cells_of

BLINKER = "...../...../.OOO./...../....."


def assert_all_steps_right(board):
    expected, before = oracle(board), board.copy()
    new, in_place = ~expected, board.copy()
    lt.step(board, new)
    lt.step_in_place(in_place)
    assert (new == expected).all() and (in_place == expected).all() and (board == before).all()


@pytest.mark.parametrize("shape", [*product((1, 2, 3), (1, 2, 3, 4)), (4, 1), (4, 2), (4, 3)])
def test_every_small_board(shape):
    for board in every_board(*shape):
        assert_all_steps_right(board)


@pytest.mark.parametrize("width", [1, 5, 17, 31, 32, 33, 63, 64, 65])
def test_random_rectangles(width):
    for height in (1, 2, 7, 20):
        board = soup(height, width, seed=height * width)
        assert_all_steps_right(board)
        assert (lt.evolve(board, 3) == oracle(board, 3)).all()


def test_counts_and_fates():
    board = soup(6, 9, density=0.5)
    padded, after = np.pad(board, 1), oracle(board)
    for i, j in np.ndindex(board.shape):
        count = lt.count_neighbours(board, np.uint8(i), np.uint8(j))
        assert type(count) is int and count == padded[i : i + 3, j : j + 3].sum() - board[i, j]
        assert lt.next_cell(board, i, j) is bool(after[i, j])


def test_lists_work_and_stay_lists_of_python_booleans():
    board = soup(5, 7)
    rows, new = board.tolist(), lt.new_board(5, 7).tolist()
    assert (lt.evolve(rows, 2) == oracle(board, 2)).all()
    lt.step(rows, new)
    lt.step_in_place(rows)
    assert rows == new == oracle(board).tolist()
    assert {type(cell) for row in rows + new for cell in row} == {bool}


def test_views_of_one_array_that_do_not_overlap_are_boards():
    both = soup(6, 10)
    expected = oracle(both[::-1, ::2])
    lt.step(both[::-1, ::2], both[:, 1::2])
    assert (both[:, 1::2] == expected).all()


def test_evolve_never_hands_back_its_argument():
    board = picture(BLINKER)
    assert not np.shares_memory(lt.evolve(board, 0), board)


@pytest.mark.parametrize(
    "order, cells",
    [
        ("rows", [(1, 2), (1, 3), (2, 1), (2, 3)]),
        ("reverse", [(2, 1), (2, 3), (3, 1), (3, 2)]),
        ("columns", []),
    ],
)
def test_overwriting_depends_on_the_order(order, cells):
    board = picture(BLINKER)
    lt.step_overwriting(board, order)
    assert cells_of(board) == cells


def test_step_in_place_keeps_one_row():
    board = soup(12, 3000)
    tracemalloc.start()
    lt.step_in_place(board)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 3000 <= peak < 6000


@pytest.mark.parametrize("width", [1, 31, 32, 33, 63, 64, 65, 1000])
@pytest.mark.parametrize("kind", [np.uint32, np.int32])
def test_bits(width, kind):
    board = soup(3, width, density=0.5)
    sums = [
        [sum(int(x) << k for k, x in enumerate(row[at : at + 32])) for at in range(0, width, 32)]
        for row in board
    ]
    assert lt.pack(board).dtype == np.uint32 and lt.pack(board.tolist()).tolist() == sums
    words = lt.pack(board).view(kind)
    assert (lt.unpack(np.asfortranarray(words), width) == board).all()
    for i, j in np.ndindex(board.shape):
        assert lt.get_bit(words, i, j) is bool(board[i, j])
        lt.set_bit(words, i, j, not board[i, j])
    assert (words.view(np.uint32) == lt.pack(~board)).all()


def read_only():
    board = picture(BLINKER)
    board.flags.writeable = False
    return board


def overlapping():
    return np.lib.stride_tricks.as_strided(np.ones(9, bool), (3, 4), (2, 1))


@pytest.mark.parametrize(
    "board, error, words",
    [
        ([], ValueError, "at least one row"),
        ([[]], ValueError, "at least one row"),
        (np.zeros((0, 3), bool), ValueError, "at least one row"),
        (np.zeros(3, bool), ValueError, "rows and columns"),
        ([[True, True], [True]], ValueError, "ragged"),
        ([[True, True], [True, 1]], TypeError, r"\(1, 1\) is 1"),
        (np.ones((2, 2)), TypeError, "float64"),
        ([[True] * 3] * 3, ValueError, "aliased"),
        (np.broadcast_to(np.ones(3, bool), (3, 3)), ValueError, "aliased"),
        (overlapping(), ValueError, "aliased"),
        (np.broadcast_to(True, (20_000, 20_000)), ValueError, "too large"),
        ("OO", TypeError, "lt.parse"),
        (None, TypeError, "NoneType"),
    ],
)
def test_bad_boards_are_refused_untouched(board, error, words):
    before = repr(board)
    for call in (
        lt.step_in_place,
        lt.step_overwriting,
        lt.pack,
        lambda b: lt.evolve(b, 1),
        lambda b: lt.next_cell(b, 0, 0),
        lambda b: lt.count_neighbours(b, 0, 0),
        lambda b: lt.step(lt.new_board(3, 3), b),
    ):
        with pytest.raises(error, match=words):
            call(board)
    assert repr(board) == before


BOARD, ROWS, WORDS = picture(BLINKER), picture(BLINKER).tolist(), np.zeros((2, 2), np.uint32)


@pytest.mark.parametrize(
    "function, arguments, error, words",
    [
        (lt.step, (BOARD, BOARD), ValueError, "shares storage"),
        (lt.step, (BOARD, BOARD.T), ValueError, "shares storage"),
        (lt.step, (ROWS, ROWS[::-1]), ValueError, "shares storage"),
        (lt.step, (BOARD, lt.new_board(5, 4)), ValueError, "same shape"),
        (lt.step_in_place, (read_only(),), ValueError, "read-only"),
        (lt.step_overwriting, (BOARD, "spiral"), ValueError, "columns"),
        (lt.count_neighbours, (BOARD, -1, 0), IndexError, "off the board"),
        (lt.next_cell, (BOARD, 0, 5), IndexError, "off the board"),
        (lt.next_cell, (BOARD, 0.0, 1), TypeError, "whole number"),
        (lt.evolve, (BOARD, -1), ValueError, "at least 0"),
        (lt.new_board, (0, 3), ValueError, "at least one"),
        (lt.new_board, (np.int32(70_000), np.int32(70_000)), ValueError, "too large"),
        (lt.new_board, (True, 3), TypeError, "whole number"),
        (lt.get_bit, (WORDS, 0, -1), IndexError, "off the board"),
        (lt.get_bit, (BOARD, 0, 0), TypeError, "uint32"),
        (lt.set_bit, (WORDS, 0, 64, True), IndexError, "off the board"),
        (lt.set_bit, (WORDS, 0, 0, "no"), TypeError, "True or False"),
        (lt.unpack, (WORDS, 32), ValueError, "from 33 to 64"),
    ],
)
def test_bad_arguments_are_refused_before_any_write(function, arguments, error, words):
    with pytest.raises(error, match=words):
        function(*arguments)
    assert BOARD.tolist() == ROWS == picture(BLINKER).tolist() and not WORDS.any()


def test_the_limit_is_above_ten_thousand_square():
    assert lt.new_board(10_001, 10_001).shape == (10_001, 10_001)


def test_importing_loads_nothing_heavy():
    heavy = "{'matplotlib', 'ipywidgets', 'anywidget', 'z3', 'numba'}"
    code = f"import sys, lifeteach; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
