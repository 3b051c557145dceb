"""The prover's model against real execution, on random functions and on awkward ones."""

import random
import re
import textwrap
from collections import Counter

import numpy as np
import pytest
from support import DATA, sample
from support.modelled import compare, compare_call
from support.programs import SHAPES, arguments, program

MODES = ["proof", "small", "cut"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", sample(range(5), 5))
def test_the_model_agrees_with_real_execution(seed, mode):
    chance = random.Random(f"{seed} {mode}")

    def calls(shapes):
        return [arguments(shapes, chance) for _ in range(4)]

    found = Counter()
    for _ in range(40):
        found.update(compare(program(chance), SHAPES, calls, mode))
    # `compare` raises if the model is wrong. This makes sure that enough was really compared.
    assert found["same"] > 40 and found["raises"] > 5 and found["unsure"] < 35, found


TEXT = (DATA / "styles/corners.txt").read_text(encoding="utf-8")
PREAMBLE, *PARTS = re.split(r"^## (.*)\n", TEXT, flags=re.M)
CORNERS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
GIVEN = {
    "a": [3, 1, 3],
    "row": np.array([True, False, True]),
    "small": np.array([200, 100, 7], np.uint8),
    "grid": np.array([[True, False], [False, True]]),
    "word": "noon",
    "rows": [[1, 2, 3], [4, 5, 6]],
}


def outcome(body, mode="proof"):
    names = [name for name in GIVEN if name in re.findall(r"\w+", body)]
    text = f"{PREAMBLE}def f({', '.join(names)}):\n{textwrap.indent(body, '    ')}"
    return compare_call(text, mode, **GIVEN)


@pytest.mark.parametrize("name", CORNERS)
def test_the_model_agrees_in_a_corner_of_python(name):
    """`compare_call` raises if it does not. tests/released records which of these it refuses."""
    has_loop = "\nfor " in f"\n{CORNERS[name]}"
    for mode in MODES if has_loop else ["proof"]:
        outcome(CORNERS[name], mode)


# To test a new built-in, add its awkward calls here. "same" means that the model has the real
# result and no other, and "raises" that it raises as the real code does.
@pytest.mark.parametrize(
    "body, expected",
    [
        ("return (None if row[1] else a[0]) < 4, 4 >= (a[0] if row[0] else None)", "same"),
        ("return (None if row[0] else a[0]) < 4", "raises"),
        ("return small[0] >= (None if row[0] else a[0])", "raises"),
        ("return divmod(-a[0], 2)", "same"),
        ("return divmod(a[0], a[1] - 1)", "raises"),
        ("return isinstance(a[0] > 0, int), isinstance(row[0], int)", "same"),
        ("return isinstance(a, (tuple, list)), isinstance(small[0], np.integer)", "same"),
        ("return isinstance(a[0] if row[1] else None, int), isinstance(word, str)", "same"),
        ("return isinstance(rows[0], list), isinstance(bytearray(1), list)", "same"),
        ("return isinstance(a[0], 3)", "unsupported"),
        ("return isinstance(sorted(a), list)", "unsupported"),
        ("return len(word), word[1], word[-1], word[1:9], word[::-1] == word", "same"),
        ("return word[0] in 'aeiou', 'o' in word, word != 'noon', bool(word[:0])", "same"),
        ("return [(k, c == 'o') for k, c in enumerate(reversed(word))]", "same"),
        ("return word[4]", "raises"),
        ("return 'oo' in word", "inexact"),
        ("return word + 's'", "unsupported"),
        ("return word.upper()", "unsupported"),
        ("return word < 'z'", "unsupported"),
        ("word[0] = 'm'", "unsupported"),
        ("top = rows[0]\nrows[0][1] = True\nreturn top, rows[1], rows[::-1]", "same"),
        ("same = rows.copy()\nsame[1][0] += 1\nreturn same == rows", "same"),
        ("own = rows[1][:]\nown[0] = 9\nreturn own, rows[1] + own", "same"),
        ("twice = [rows[0]] * 2\ntwice[1][0] = 9\nreturn twice[0][0]", "same"),
        ("return rows[1][3]", "raises"),
        ("rows[0] = rows[1]", "unsupported"),
        ("rows[0].append(1)", "unsupported"),
        ("rows[0] += [1]", "unsupported"),
        ("rows[0][:] = [1]", "unsupported"),
        ("return rows[0, 0]", "unsupported"),
        ("return list(range(a[1], 9, 3)[::-1]), list(reversed(range(a[0], a[1], -1)))", "same"),
        ("return list(range(a[0], a[1])[::-1]), len(range(9, 0, 2)[::-1])", "same"),
        ("return [x for x in reversed(a) if x > 1][0]", "same"),
        ("return [k for k, x in enumerate(a) if x == 3][-1]", "same"),
        ("return [x for r in [a] if len(r) > 5 for x in reversed(r[5:])] + a", "same"),
        ("return sum(1 for r in [a] if len(r) > 5 for x in r[5:])", "same"),
        ("return any(max(bytearray(m)) == 0 for m in (1, -a[0]))", "same"),
        ("return any(len(bytearray(m)) < 0 for m in (1, -a[0]))", "raises"),
        ("return all(all(a[p] >= a[q] for q in range(p)) for p in range(len(a)))", "same"),
        ("return all(all(a[q] > 0 for q in range(p + 2)) for p in range(len(a)))", "raises"),
        ("return a == sorted(a), 2 in sorted(a), max(set(a)), (3, 1) in {(3, 1)}", "same"),
        ("return np.count_nonzero([a[0], 0]), np.sum([1.0, 2.0])", "same"),
        ("return math.factorial(a[1]), math.comb(a[1], 0), math.gcd(-a[0], 0)", "same"),
        ("return math.factorial(-a[1])", "raises"),
        ("return math.comb(a[1], -a[1])", "raises"),
        ("return (a[0] > 0) is True, a[1] is True, a is not None, row[0] == None", "same"),
        ("return row[0] is True", "unsupported"),
        ("print(f'{a[0]:3} {a}', sep='', end='')", "same"),
        ("print(f'{a[3]}')", "raises"),
        ("print(f'{a:3}')", "unsupported"),
        ("ok = True\nfor x in a: ok = ok and x > 1\nreturn ok", "same"),
        ("seen = False\nfor x in a: seen = seen or x == 1\nreturn seen", "same"),
        ("odd = False\nfor x in a: odd = not odd\nreturn odd", "unsupported"),
    ],
)
def test_the_model_of_an_operation(body, expected):
    assert outcome(body) == expected


@pytest.mark.parametrize("use", ["a[row[0]]", "a[row[0] :]", "list(range(row[0]))"])
def test_a_numpy_boolean_is_an_index_only_if_this_numpy_allows_it(use):
    """Raising when Python does not would make a `requires` false, and so excuse wrong code."""
    assert outcome(f"return {use}") == ("same" if hasattr(np.bool_, "__index__") else "raises")
