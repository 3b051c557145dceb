import _thread
import importlib.util
import sys
import threading

import pytest
from support import missing, oracle, sample, soup

import lifeteach as lt
from lifeteach import fast


@pytest.fixture(params=["numpy", "numba"])
def engine(request):
    if not importlib.util.find_spec(request.param):
        missing("Numba (the fast extra)")
    return request.param


WIDTHS = [1, 2, *(n + d for n in (32, 64, 128, 192) for d in (-1, 0, 1))]


@pytest.mark.parametrize("width", sample(WIDTHS, 2))
def test_around_word_and_band_boundaries(engine, width, monkeypatch):
    monkeypatch.setattr(fast, "TOGETHER", 4)
    for band_rows in (1, 2, 5):
        monkeypatch.setattr(fast, "BAND", band_rows * (width // 64 + 1))
        for height in range(1, 17):
            board = soup(height, width, seed=height, density=0.5)
            assert (lt.run(board, 6, engine) == oracle(board, 6)).all()


@pytest.mark.parametrize("width", [n + d for n in (2048, 2560) for d in (-1, 0, 1)])
def test_long_rows_with_whole_words_of_padding(engine, width, monkeypatch):
    monkeypatch.setattr(fast, "BAND", 100)
    board = soup(5, width, density=0.5)
    board[:, [0, -1]] = True  # a birth in the padding would show at either end
    assert (lt.run(board, 3, engine) == oracle(board, 3)).all()


@pytest.mark.parametrize("extra", [-1, 0, 1])
@pytest.mark.parametrize("bands", [1, 2])
def test_around_the_real_band_height(engine, bands, extra):
    board = soup(bands * fast.BAND + extra, 3, density=0.6)
    assert (lt.run(board, 2, engine) == oracle(board, 2)).all()


def test_lists_and_views_are_read_and_left_alone(engine):
    board = soup(9, 70)
    for given in (board.tolist(), board.T.copy().T, board[::-1].copy()[::-1]):
        assert (lt.run(given, 4, engine) == oracle(board, 4)).all()
        assert (lt.run(given, 0, engine) == board).all()


def test_refusals():
    with pytest.raises(ValueError, match="numba"):
        lt.run(soup(2, 2), 1, engine="cuda")
    with pytest.raises(ValueError, match="at least 0"):
        lt.run(soup(2, 2), -1)


def test_missing_numba_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.setitem(sys.modules, "numba.extending", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[fast\]"'):
        fast.load_engine.__wrapped__("numba")


def test_progress(capsys):
    lt.run(soup(4, 4), 1200, progress=True)
    assert capsys.readouterr().out.endswith("Generation 1,200 of 1,200\n")


def test_an_interrupt_stops_a_long_run_and_spares_the_board(engine):
    board = soup(200, 200)
    lt.run(board, 1, engine)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        lt.run(board, 10**12, engine)
    assert (board == soup(200, 200)).all()
