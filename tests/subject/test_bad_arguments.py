"""A large list board is tested in full once, and after that only where it is read."""

import pytest
from support import oracle, soup

import lifeteach as lt
from lifeteach import guards


def test_a_list_is_not_read_again_for_every_cell(monkeypatch):
    board, whole, tests = soup(12, 9), guards.require_board, []
    monkeypatch.setattr(guards, "require_board", lambda *a: tests.append(a) or whole(*a))
    rows = board.tolist()
    fates = [[lt.next_cell(rows, i, j) for j in range(9)] for i in range(12)]
    assert fates == oracle(board).tolist() and len(tests) == 1


@pytest.mark.parametrize(
    "spoil, error",
    [
        (lambda rows: rows[5].pop(), ValueError),
        (lambda rows: rows[3].__setitem__(3, 2), TypeError),
        (lambda rows: rows.__setitem__(4, "OO."), TypeError),
        (lambda rows: rows.__delitem__(slice(4, None)), IndexError),
        (lambda rows: rows.clear(), ValueError),
    ],
)
def test_a_later_change_to_the_cells_that_are_read_is_still_refused(spoil, error):
    rows = soup(12, 9).tolist()
    lt.count_neighbours(rows, 4, 4)
    spoil(rows)
    with pytest.raises(error):
        lt.count_neighbours(rows, 4, 4)
