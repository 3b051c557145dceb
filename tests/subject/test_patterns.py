import os
import re
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracle, picture, soup

import lifeteach as lt
from lifeteach.patterns import CLASSICS

S = ".OO/OO."
READINGS = [
    ("x = 1, y = 4\no3$o!", "O/././O"),
    ("x=3, y=3, rule=B3/S23\n3o$3b$obo!", "OOO/.../O.O"),
    ("b2o$2o!", S),
    ("3o!", "OOO"),
    ("x = 3, y = 2, rule = B3/S23 b2o$2o!", S),
    ("x = 3, y = 2, rule = B3/S23b2o$2o!", S),
    ("x = 3, y = 2 b2o$2o!", S),
    ("#N S #C a shape x = 3, y = 2, rule = B3/S23 b2o$2o!", S),
    ("#P 1 2\n#R -3 4\n#\n#C look!\nx = 3, y = 2\n\nb 2o$\n#C here!\n2o! and 3o$ prose\nx = 1", S),
    ("x = 1, y = 1\nb2o$2o", S),
    ("x = 3, y = 2\nb2o$2ob", S),
    ("x = 0, y = 0\nbxy$zA!", S),
    ("x = 4, y = 4\n$o$$o!", "..../O.../..../O..."),
    ("x = 0, y = 0\nb!", "."),
    ("x = 0, y = 0\n!", "."),
    ("x = 12, y = 1\n1\n2\no!", "O" * 12),
    ("x = 3, y = 1\n3 o!", "OOO"),
    ("#r 23/36\nx = 1, y = 1, rule = Life\no!", "O"),
    ("x = 3, y = 2, rule = LifeHistory\nBAC$EAD!", S),
    ("x = 1, y = 1, rule = B3/S23:P3,2\no!", ".../.O."),
    ("x = 1, y = 1, rule = B3/S23:P0,3\no!", "./O/."),
    *[
        (f"x = 3, y = 2, rule = {rule}\nb2o$2o!", S)
        for rule in ["23/3", "s23/b3", "B3S23", "B3/S32", "Life", "B3 / S23", "Conway's Life"]
    ],
    ("!Name: gap\n!x = 3 costs $2\n.O\n\nOO\n", ".O/../OO"),
    ("!Name: margin\n\nO\n", "./O"),
    ("#Life 1.06\n#D note\n5 -2\n6 -2\n5 -1\n5 -1", "OO/O."),
    ("#Life 1.05\n#N\n#R 23/3\n#P\n*\n\n.\n*\n#P -2 1\n*", "..O/O../..O"),
    ("#P 0 0\n.**\n#P 0 1\n**", S),
    *[(f".{x}{x}\n{x}{x}.", S) for x in "O#*X"],
    ("##.\n#\n# \n", "OO./O../O.."),
    ("# a remark\n# # .\n. # #", "OO./.OO"),
    ("011\n110", S),
    ("0 1 1\n1 1 0", S),
    ("0, 1, 1,\n1,1,0", S),
    ("1 1\n1 1", "OO/OO"),
    ('"0","1","1"\n"1","1","0"', S),
    ('"!Name: quoted"\n".";"O";"O"\n"O";"O";"."', S),
    ('".OO"\n"OO."', S),
    ("0.0,1.0,1.0\n1.000e+00,1.000e+00,0.000e+00", S),
    ("x = 3, y = 2\nb2o$2o$", S),
    ("x = 0, y = 0, rule = B3/S23:P3,2\no!", "O../..."),
    (".OO\n     OO.\n   ", S),
    (S, S),
]


@pytest.mark.parametrize("text, expected", READINGS)
def test_readings_however_they_were_saved(text, expected, tmp_path):
    indented = "\n" + "".join(f"    {line}\n" for line in text.split("\n")) + "  "
    forms = [text, text.lower(), indented, "\ufeff" + text]
    forms += [text.replace("\n", end) for end in ("\r\n", "\r")]
    forms += [] if "zA" in text else [text.upper()]
    for form in forms:
        assert lt.parse(form).tolist() == picture(expected).tolist(), form
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        (tmp_path / "p").write_bytes(text.encode(encoding))
        assert lt.load(tmp_path / "p").tolist() == picture(expected).tolist()


def test_no_beginning_of_an_rle_file_is_read_in_silence():
    text = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$b2o!"
    for length in range(text.index("=") + 1, len(text) - 1):
        with warnings.catch_warnings(action="error"), pytest.raises((ValueError, UserWarning)):
            lt.parse(text[:length])
    with pytest.warns(UserWarning, match="cut short"):
        assert lt.parse(text[:-3]).tolist() == picture(".O./..O/...").tolist()


@pytest.mark.parametrize("text", ["24bo$22bobo$12b2o6b2o12b2o$11bo3bo", "bo$2bo$3o", "bo$", "3o"])
def test_rle_with_no_header_and_no_end_gets_a_warning(text):
    with pytest.warns(UserWarning, match="cut short"):
        board = lt.parse(text)
    with warnings.catch_warnings(action="error"):
        assert (lt.parse(text + "!") == board).all()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-16"])
def test_no_break_spaces_are_spaces(encoding, tmp_path):
    (tmp_path / "p").write_bytes("x\xa0=\xa02, y = 1\n\xa0bo!".encode(encoding))
    assert lt.load(tmp_path / "p").tolist() == [[False, True]]


def test_a_stray_latin_1_letter_is_refused_and_not_dropped(tmp_path):
    (tmp_path / "p").write_bytes(".O.\n·O·".encode("latin-1"))
    with pytest.raises(ValueError, match="line 2: .*xb7"):
        lt.load(tmp_path / "p")


def test_latin_1_comments(tmp_path):
    (tmp_path / "p").write_bytes(b"#C caf\xe9 \x85 3o\nx = 1, y = 1\no!")
    assert lt.load(tmp_path / "p").tolist() == [[True]]


@pytest.mark.parametrize(
    "text, line, cause",
    [
        *[
            (f"#C\nx = 2, y = 1, rule = {rule}\n2o!", 2, rule)
            for rule in [
                "B2/S",
                "3/23",
                "23/36",
                "23/3/3",
                "B3/S23-ijn4a",
                "B3/S234",
                "Life Worker",
            ]
        ],
        ("#r 23/36\nx = 1, y = 1\no!", 1, "23/36"),
        ("#Life 1.05\n#R 23/36\n*", 2, "23/36"),
        ("x = 1, y = 1, rule = LifeHistory\nF!", 2, "LifeHistory"),
        ("x = 2, y = 1\nAB!", 2, "other rule"),
        ("x = 3, y = 1, rule = B3/S233o!", 1, "where the rule ends"),
        ("x = 3, y = 1, rule = B3/S23:P2,2\n3o!", 1, "outside"),
        ("x = 3, y = 1, rule = B3/S23:Q2\n3o!", 1, "board size"),
        ("x = -3, y = 1\n3o!", 1, "header"),
        ("x = 3, y = 1\noqo!", 2, "'q'"),
        ("x = 3, y = 1\n1 2o!", 2, "two counts"),
        ("x = 3, y = 1\n0o!", 2, "zero"),
        ("x = 3, y = 1\no$3", 2, "cut short"),
        ("x = 3, y = 3\nbo$2bo$", 2, "after 2 of its 3 rows"),
        ("x = 36, y = 9\n", 1, "cut short"),
        ("x = 0, y = 0", 1, "cut short"),
        ("$", 1, "cut short"),
        ("#N Glider", 1, "cut short"),
        ("#Life 1.06", 1, "cut short"),
        ("#Life 1.05\n#P 0 0\n**\n#P 4 4", 4, "cut short"),
        ('"0","1\n"1","0"', 1, "is not a cell"),
        ("Select all\nx = 1, y = 1\no!", 1, "before the RLE header"),
        ("Look at this!\nx = 1, y = 1\no!", 1, "before the RLE header"),
        ("o!\nx = 2, y = 1\n2o!", 1, "before the RLE header"),
        ("#Life 1.06\n1 2 3", 2, "two whole numbers"),
        ("#Life 1.06 0 0 1 0", 1, "line of its own"),
        ("#Life 1.05\n.*?", 2, "'?'"),
        ("5 -2\n6 -2", 1, "#Life 1.06"),
        ("XO\nOX", 1, "mixes"),
        (".0.\n000", 1, "mixes"),
        (" O\n  O\nOOO", 2, "indented"),
        ("O O\nO O", 1, "a space"),
        (".O.\nO O", 1, "separate every cell"),
        ("1,,1", 1, "separate every cell"),
        ("010\n11", 2, "2 cells"),
        ("0,1\n1,1\n,", 3, "0 cells"),
        ("#DIV/0!,1\n0,1", 1, "'D'"),
        (".O. ! top\nOOO", 1, "'!'"),
        ("!Name: flat .O ..O OOO", 1, "only comments"),
        (" \n", 1, "empty"),
        ("[M2] (golly 3.3)\n#R B3/S23\n.*$", 1, "macrocell"),
        ("\n<!DOCTYPE html>\n<pre>\nx = 1, y = 1\no!", 2, "web page"),
    ],
)
def test_refusals_give_the_line_and_the_cause(text, line, cause):
    with pytest.raises(ValueError, match=f"^line {line}: .*{re.escape(cause)}"):
        lt.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "x = 200000, y = 200000\no!",
        "x = 1, y = 1, rule = B3/S23:P200000,200000\no!",
        "o200000$200000bo!",
        "200000$200000bo!",
        "9" * 5000 + "o!",
        "#Life 1.06\n0 0\n200000 -200000",
        "#Life 1.05\n*\n#P 200000 200000\n*",
        "O" * 20_000 + "\n" * 20_000 + "O",
    ],
    ids=range(8),
)
def test_vast_boards_are_refused_before_allocation(text):
    lt.parse("O")
    tracemalloc.start()
    with pytest.raises(ValueError, match="too large"):
        lt.parse(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("surface", ["T5,5", "T0,68", "K4*,4+1", "C5,5", "S5"])
def test_joined_surfaces_load_with_a_warning(surface):
    with pytest.warns(UserWarning, match="edges are dead"):
        assert lt.parse(f"x = 3, y = 1, rule = B3/S23:{surface}\n3o!").tolist() == [[True] * 3]


PIECES = [*"ob$!.O#*01 ,/-\n\rA\x00é²", "12", "x = 2, y = 3", ", rule = ", "B3/S23", ":P4,4", ":T"]
PIECES += ["#Life 1.05\n", "#Life 1.06\n", "#P ", "#R ", "#CXRLE Pos=1,1\n", "9999999"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_a_board_or_a_value_error_with_a_line(text):
    with warnings.catch_warnings(action="ignore"):
        try:
            board = lt.parse(text)
        except ValueError as error:
            assert re.match(r"line \d+: ", str(error))
        else:
            assert board.dtype == bool and board.ndim == 2 and board.size


@given(st.integers(1, 9), st.integers(1, 200), st.sampled_from([0, 0.02, 0.5, 1]), st.integers(0))
def test_save_then_load_keeps_every_cell(tmp_path_factory, height, width, density, seed):
    board, folder = soup(height, width, seed, density), tmp_path_factory.getbasetemp()
    for name in ("b.cells", "b.rle"):
        lt.save(board.tolist(), folder / name)
        assert lt.load(folder / name).tolist() == board.tolist()
    assert max(map(len, (folder / "b.rle").read_text().splitlines())) <= 70


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    lt.save(picture(S), tmp_path / "p.rle")
    with pytest.raises(ValueError, match=".cells"):
        lt.save(picture(S), tmp_path / "p.ipynb")
    monkeypatch.setattr(os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        lt.save(picture("O"), tmp_path / "p.rle")
    assert os.listdir(tmp_path) == ["p.rle"] and (lt.load(tmp_path / "p.rle") == picture(S)).all()


MOTIONS = {  # period, and the rows and columns moved in it
    **dict.fromkeys(["block", "beehive", "loaf", "boat"], (1, 0, 0)),
    **dict.fromkeys(["blinker", "toad", "beacon"], (2, 0, 0)),
    "pulsar": (3, 0, 0),
    "pentadecathlon": (15, 0, 0),
    "glider": (4, 1, 1),
    "lightweight spaceship": (4, 0, 2),
}
LIFESPANS = {"diehard": (130, 0, 100), "r-pentomino": (1103, 116, 700), "acorn": (5206, 633, 2700)}


def test_every_classic_has_a_test():
    assert {*MOTIONS, *LIFESPANS, "gosper glider gun"} == set(CLASSICS)


@pytest.mark.parametrize("name", MOTIONS)
def test_periods_and_displacements(name):
    period, down, across = MOTIONS[name]
    board = lt.place(lt.new_board(25, 25), name)
    moved = np.roll(board, (down, across), (0, 1))
    assert [(oracle(board, n) == moved).all() for n in range(1, period + 1)].index(
        True
    ) == period - 1


@pytest.mark.parametrize("name", LIFESPANS)
def test_lifespans(name):
    lifespan, population, side = LIFESPANS[name]
    board = lt.run(lt.place(lt.new_board(side, side), name), lifespan - 1)
    counts = [lt.run(board, n).sum() for n in range(8)]
    assert counts[0] != population and set(counts[1:]) == {population}


def test_the_gun_makes_a_glider_every_thirty_generations():
    board = lt.place(lt.new_board(50, 60), "Glider_Gun", 1, 1)
    assert [oracle(board, n).sum() for n in (0, 30, 60)] == [36, 41, 46]


def test_near_names_and_room():
    with pytest.raises(ValueError, match="Did you mean 'glider'"):
        lt.pattern("glidder")
    board = lt.new_board(10, 10)
    with pytest.raises(ValueError, match="12 columns"):
        lt.place(board, lt.parse("12o!"))
    with pytest.raises(IndexError):
        lt.place(board, "block", -1, 0)
    assert not board.any()
    assert lt.place(picture("O../...").tolist(), [[True]], 1, 2) == picture("O../..O").tolist()
