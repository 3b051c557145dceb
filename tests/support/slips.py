"""First-year loops with a beginner's slip in each, model-written, and who is at fault for it.

A slip's text defines `f`, and any of `invariant`, `requires`, `ensures`, `example` and `decreases`.
`mentions` is code that the message must offer, and is never one of its sentences.
"""

from typing import NamedTuple

import lifeteach as lt
from support import define

DEFAULTS = "invariant = requires = ensures = []; example = ([3, 1],); decreases = None\n"


class Slip(NamedTuple):
    verdict: str  # the cause, or else the status
    at_fault: str | None
    mentions: str
    text: str

    def prove(self):
        found = define(f"{DEFAULTS}{self.text}\nfound = globals()", "found")
        contract = {name: found[name] for name in ("requires", "ensures", "example", "decreases")}
        return lt.prove(found["f"], found["invariant"], **contract)


def weak(mentions, text):
    return Slip("invariant too weak", "invariant", mentions, text)


def false(mentions, text):
    return Slip("invariant false", "invariant", mentions, text)


def code(mentions, text):
    return Slip("code wrong", "code", mentions, text)


def contract(mentions, text, verdict="contract wrong"):
    return Slip(verdict, "contract", mentions, text)


def proved(mentions, text):
    return Slip("proved", None, mentions, text)


COUNT_EVENS = """
def f(items):
    n = 0
    at = 0
    while at < len(items):
        if items[at] % 2 == 0:
            n += 1
        at += 1
    return n
ensures = [lambda result: result >= 0]
"""
ALL_POSITIVE = """
def f(items):
    for k in range(len(items)):
        if items[k] <= 0:
            return False
    return True
ensures = [lambda items, result: result == all(x > 0 for x in items)]
"""
ADD_UP = """
def f(marks):
    total = 0
    for mark in marks:
        total += mark
    return total
ensures = [lambda marks, result: result == sum(marks)]
"""
COUNT_LETTER = """
def f(word):
    n = 0
    for k in range(len(word)):
        if word[k] == "a":
            n += 1
    return n
ensures = [lambda word, result: result == sum(1 for ch in word if ch == "a")]
example = ("banana",)
"""
CLEAR_GRID = """
def f(grid):
    for i in range(len(grid)):
        row = grid[i]
        for j in range(len(row)):
            row[j] = 0
def rows_done(grid, i):
    return all(grid[r][c] == 0 for r in range(i) for c in range(len(grid[r])))
def row_done(grid, i, j):
    return all(grid[i][c] == 0 for c in range(j))
ensures = [lambda grid: rows_done(grid, len(grid))]
example = ([[1, 2], [3, 4]],)
"""
LEAST = """
def f(items):
    low = None
    for x in items:
        if low is None or x < low:
            low = x
    return low
ensures = [lambda items, result: all(result <= x for x in items)]
"""
DOUBLE = """
def f(n):
    twice = 0
    while n > 0:
        twice += 2
        n -= 1
    return twice
requires = [lambda n: n >= 0]
example = (3,)
"""
COUNT_TO = """
def f(n):
    k = 0
    while k < n:
        k += 1
    return k
ensures = [lambda n, result: result == n]
example = (3,)
"""
FIRST = """
def f(items):
    return items[0]
"""

SLIPS = {
    # The invariant is at fault.
    "no lower bound": weak("`0 <= at`", COUNT_EVENS + "invariant = [lambda n: n >= 0]"),
    "no upper bound": weak("`k <= n`", COUNT_TO + "requires = [lambda n: n >= 0]"),
    "no bound on a carried index": weak(
        "`0 <= kept`",
        """
def f(items):
    kept = 0
    for k in range(len(items)):
        if items[k] != 0:
            items[kept] = items[k]
            kept += 1
invariant = [lambda kept, k: kept <= k]
""",
    ),
    "no bound going down": weak(
        "`k < len(items)`",
        """
def f(items):
    k = len(items) - 1
    while k >= 0:
        items[k] = 0
        k -= 1
""",
    ),
    "a search with nothing said": weak("entries that `k`", ALL_POSITIVE),
    "a search that says too little": weak(
        "entries that `k`",
        ALL_POSITIVE + "invariant = [lambda items, k: all(items[p] > 0 for p in range(k - 1))]",
    ),
    "a None with nothing said": weak("`low`", LEAST),
    "a total with nothing said": weak("`turn`", ADD_UP),
    "the inner loop forgets the rows": weak(
        "says `rows_done`", CLEAR_GRID + "invariant = [[rows_done], [row_done]]"
    ),
    "letters with nothing said": weak("`n` = ", COUNT_LETTER),
    "the loop's test as a clause": false(
        "`k < n`", COUNT_TO + "requires = [lambda n: n > 0]\ninvariant = [lambda k, n: k < n]"
    ),
    "a clause about the item": false(
        "`turn`", ADD_UP + "invariant = [lambda total, mark: total >= mark]"
    ),
    "a clause that is one ahead": false(
        "`total` is 0",
        ADD_UP + "invariant = [lambda total, marks, turn: total == sum(marks[: turn + 1])]",
    ),
    "a clause that uses the notebook's list": false(
        "Add `marks`",
        ADD_UP + "marks = [5, 5]\ninvariant = [lambda total, turn: total == sum(marks[:turn])]",
    ),
    "a clause with no last return": false(
        "`return`",
        ALL_POSITIVE
        + """
def seen(items, k):
    for p in range(k):
        if items[p] <= 0:
            return False
invariant = [seen]
""",
    ),
    "a bound that needs a requires": false(
        "lambda n: n >= 0", COUNT_TO + "ensures = []\ninvariant = [lambda k, n: k <= n]"
    ),
    "a long while loop": false(
        "30000",
        """
SECONDS = 30_000
def f(n):
    t = 0
    while t < SECONDS:
        t += 1
    return t
invariant = [lambda t: t < SECONDS]
example = (1,)
""",
    ),
    "a long for loop": false(
        "5000",
        """
def f(n):
    t = 0
    for k in range(5000):
        t += 1
    return t
invariant = [lambda t, k: t == k, lambda k: k < 5000]
requires = [lambda n: n == 0]
example = (1,)
""",
    ),
    "a variable hides a built-in": false(
        "own `sum`",
        ADD_UP.replace("total", "sum")
        + "invariant = [lambda sum, marks, turn: sum == sum(marks[:turn])]",
    ),
    "a method that lists do not have": false(
        "'list'", ADD_UP + "invariant = [lambda marks, turn: turn <= marks.length]"
    ),
    "a measure that goes up": false("`decreases`", COUNT_EVENS + "decreases = lambda at: at"),
    # The code is at fault.
    "the index never moves": code("while", COUNT_EVENS.replace("        at += 1", "")),
    "the counter steps over its end": code(
        "f(1)",
        COUNT_TO.replace("k < n", "k != n").replace("k += 1", "k += 2")
        + "requires = [lambda n: n >= 0]",
    ),
    "the counter goes the wrong way": code("f(1)", DOUBLE.replace("n -= 1", "n += 1")),
    "no return": code("`return`", ADD_UP.replace("return total", "")),
    "a print for a return, and ensures raises": code(
        "`return`",
        ADD_UP.replace("return total", "print(total)")
        + "ensures = [lambda marks, result: result >= sum(marks)]",
    ),
    "a total that is never started": code(
        "total += mark",
        ADD_UP.replace("total = 0", "") + "invariant = [lambda total: total == total]",
    ),
    "a total that is kept between calls": code(
        "`global`", ADD_UP.replace("total = 0", "global total") + "total = 0"
    ),
    "an empty list is allowed": code("lambda items: len(items) > 0", FIRST),
    "a negative number is allowed": code("lambda n: n >= 0", COUNT_TO),
    "a whole word is allowed for a letter": code(
        "lambda letter: len(letter) == 1",
        """
def f(word, letter):
    for each in word:
        if each == letter:
            return True
    return False
ensures = [lambda word, letter, result: result == (letter in word)]
example = ("banana", "a")
""",
    ),
    "a letter is missed": code("f('a')", COUNT_LETTER.replace("range(len", "range(1, len")),
    "a column is missed": code(
        "[[1]]",
        CLEAR_GRID.replace("range(len(row))", "range(len(row) - 1)")
        + "invariant = [[rows_done], [rows_done, row_done]]",
    ),
    "an assert about the result": code(
        "assert", ADD_UP.replace("return total", "assert total >= 0\n    return total")
    ),
    "wrong, and counted down too": code(
        "`old_n`", DOUBLE.replace("+= 2", "+= 3") + "ensures = [lambda n, result: result == 2 * n]"
    ),
    # The contract is at fault.
    "a guard that raises": contract(
        "lambda items: len(items) != 0",
        """
def f(items):
    if len(items) == 0:
        raise ValueError("no items")
    return items[0]
""",
    ),
    "ensures forgets that None is an answer": contract(
        "result is None or",
        ALL_POSITIVE.replace("False", "k").replace("True", "None")
        + "ensures = [lambda items, result: items[result] <= 0]",
    ),
    "ensures asks for the result of a change in place": contract(
        "`result`", CLEAR_GRID + "ensures = [lambda grid, result: len(result) == len(grid)]"
    ),
    "a guard that refuses the example's type": contract(
        "`example`", "def f(word):\n if not isinstance(word, str): raise TypeError"
    ),
    "requires goes off the end of each row": contract(
        "`f([[0]])`",
        "def f(g): return 0\nexample = ([[1]],)\n"
        "requires = [lambda g: all(row[c] <= row[c + 1] for row in g for c in range(len(row)))]",
        "unsupported",
    ),
    "requires goes off the start": contract(
        "`f([0])`",
        "def f(a): return 0\nrequires = [lambda a: all(a[p - 1] <= a[p] for p in range(len(a)))]",
        "unsupported",
    ),
    "a guard that asserts": contract(
        "lambda d: d > 0", "def f(n, d):\n assert d > 0\n return n // d\nexample = (7, 2)"
    ),
    "a guard in an elif": contract(
        "lambda n: n >= 0",
        """
def f(n):
    if not isinstance(n, int):
        raise TypeError("not a number")
    elif n < 0:
        raise ValueError("negative")
    return n
example = (3,)
""",
    ),
    "a guard with no comparison": contract(
        "lambda items: len(items) > 0", "def f(items):\n if not items: raise ValueError\n return 0"
    ),
    "ensures never stops calling itself": contract(
        "`if n <= 0`",
        DOUBLE
        + """
def doubled(n):
    return 2 + doubled(n - 1)
ensures = [lambda old_n, result: result == doubled(old_n)]
""",
    ),
    "ensures means the list before it was used up": contract(
        "`old_items`",
        """
def f(items):
    total = 0
    while items:
        total += items.pop()
    return total
ensures = [lambda items, result: result == sum(items)]
""",
    ),
    "a search that raises": contract(
        "requires",
        """
def f(items, wanted):
    for k in range(len(items)):
        if items[k] == wanted:
            return k
    raise ValueError("not there")
example = ([1], 1)
""",
    ),
    "ensures means the argument": contract(
        "`old_n`",
        DOUBLE
        + """
invariant = [lambda n, old_n, twice: n >= 0 and twice == 2 * (old_n - n)]
ensures = [lambda n, result: result == 2 * n]
""",
    ),
    "ensures is true only of the end": contract(
        "`old_n`",
        DOUBLE.replace("twice += 2", "pass")
        + "invariant = [lambda n: n >= 0]\nensures = [lambda n, result: result == 2 * n]",
        "unsupported",
    ),
    "ensures goes off the end": contract(
        "items[p + 1]",
        """
def f(items):
    for k in range(len(items)):
        items[k] = 7
ensures = [lambda items: all(items[p] == items[p + 1] for p in range(len(items)))]
""",
    ),
    "ensures uses the notebook's list": contract(
        "Add `marks`", ADD_UP + "marks = [5]\nensures = [lambda result: result == sum(marks)]"
    ),
    "ensures only asserts": contract(
        "`return`",
        ADD_UP + "def adds(marks, result): assert result == sum(marks)\nensures = [adds]",
    ),
    "ensures takes the least of nothing": contract(
        "len(marks) > 0", ADD_UP + "ensures = [lambda marks, result: min(marks) <= max(marks)]"
    ),
    "ensures overflows": contract(
        "int(x)",
        ADD_UP.replace("+= mark", "+= int(mark)")
        + """
invariant = [lambda total, marks, turn: total == sum(int(x) for x in marks[:turn])]
example = (np.array([1], np.int8),)
""",
    ),
    "ensures is a number": contract(
        "==", ADD_UP + "ensures = [lambda result: result]", "unsupported"
    ),
    "requires goes off the end": contract(
        "items[p + 1]",
        """
def f(items):
    return 0
requires = [lambda items: all(items[p] != items[p + 1] for p in range(len(items)))]
""",
        "unsupported",
    ),
    "requires has no last return": contract(
        "`return`",
        FIRST
        + """
def no_zeros(items):
    for x in items:
        if x == 0:
            return False
requires = [no_zeros]
""",
        "unsupported",
    ),
    "requires never holds": contract(
        "`requires`", FIRST + "requires = [lambda items: len(items) < 0]", "unknown"
    ),
    "a parameter is called result": contract(
        "`result`",
        "def f(result):\n result.append(0)\nensures = [lambda result: len(result) > 0]",
        "unsupported",
    ),
    "a parameter is called old_x": contract(
        "`old_x`",
        "def f(x, old_x):\n return 0\nensures = [lambda x, old_x: x == old_x]\nexample = (1, 2)",
        "unsupported",
    ),
    # The solver is at fault.
    "too much arithmetic": Slip(
        "unknown",
        "solver",
        "`result % 6 == 0`",
        """
def f(n):
    return 7**n - 1
requires = [lambda n: n >= 0]
ensures = [lambda result: result % 6 == 0]
example = (1,)
""",
    ),
    "counting from the end": Slip(
        "unsupported",
        "solver",
        "len(word) - 1 - i",
        """
def f(word):
    for i in range(len(word)):
        if word[i] != word[-1 - i]:
            return False
    return True
example = ("noon",)
""",
    ),
    "an index that comes out negative": Slip(
        "unsupported",
        "solver",
        "len(word) - 1 - i",
        "def f(items):\n for k in range(len(items)): items[k] = items[k - 1]",
    ),
    "recursion": Slip(
        "unsupported",
        "solver",
        "loop",
        """
def f(n):
    return n if n < 2 else f(n - 1) + f(n - 2)
requires = [lambda n: 0 <= n < 100]
ensures = [lambda result: result >= 0]
example = (5,)
""",
    ),
    "the digits as a string": Slip(
        "unsupported",
        "solver",
        "`n // 10`",
        COUNT_TO + "requires = [lambda n: n >= 0]\nensures = [lambda result: len(str(result)) > 0]",
    ),
    "the size of a set": Slip(
        "unsupported",
        "solver",
        "for p in range(q)",
        ADD_UP + "ensures = [lambda marks: len(set(marks)) <= len(marks)]",
    ),
    "any number of arguments": Slip("unsupported", "solver", "`*", "def f(*items):\n return 0"),
    "a type is compared": Slip(
        "unsupported", "solver", "isinstance(", "def f(items):\n return type(items) == list"
    ),
    "the keyboard is read": Slip(
        "unsupported", "solver", "`input` ", "def f(items):\n return int(input())"
    ),
    # Nobody is, but the proof must say what it leaves out.
    "requires drops a corner": proved(
        "`f([])`", FIRST + "requires = [lambda items: max(items) < 9]"
    ),
    "requires is true only of an empty list": proved(
        "`items`",
        "def f(items): return 0\n"
        "requires = [lambda items: all(x != y for x in items for y in items)]",
    ),
    "the best so far starts as None": proved(
        "", LEAST + "invariant = [lambda items, turn, low: all(low <= x for x in items[:turn])]"
    ),
    "example leaves out a default": proved("`scale=1`", "def f(items, scale=1):\n return scale"),
    "ensures means the end": proved(
        "`old_n`", DOUBLE + "invariant = [lambda n: n >= 0]\nensures = [lambda n: n == 0]"
    ),
    "a loop with no index": proved(
        "", ADD_UP + "invariant = [lambda total, marks, turn: total == sum(marks[:turn])]"
    ),
    "one list is appended to another": proved(
        "`source` and `target`",
        "def f(source, target):\n target.append(len(source))\nexample = ([1], [2])",
    ),
    "a grid": proved("rows", CLEAR_GRID + "invariant = [[rows_done], [rows_done, row_done]]"),
    "a range that is reversed and may be empty": proved(
        "",
        """
def f(items, start):
    for t in reversed(range(start, len(items))):
        items[t] = 0
requires = [lambda start: start >= 0]
invariant = [lambda items, old_items, t: all(items[p] == old_items[p] for p in range(t + 1))]
example = ([1], 1)
""",
    ),
}
