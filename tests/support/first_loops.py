"""The loops of a first course, model-written, each with a contract, a fault and a vital clause.

An entry's text defines `f`, `invariant` and `contract`. Its fault is one replacement in that text,
and `needed` is a clause without which the invariant is too weak.
"""

from typing import NamedTuple

from lifeteach_tools.running.source import define

HEADER = """import numpy as np
from math import comb, gcd

def rearranged(a, old_a):
    return sorted(a) == sorted(old_a)

def ascending(a):
    return all(a[p] <= a[q] for p in range(len(a)) for q in range(p, len(a)))
"""


class Entry(NamedTuple):
    text: str
    fault: tuple[str, str]

    def call(self, variant="right"):
        """Return the arguments and the keywords for `prove`."""
        text = self.text
        if variant == "faulty":
            assert self.fault[0] in text
            text = text.replace(*self.fault, 1)
        found = define(f"{HEADER}{text}\nfound = globals()", "found", {})

        def without(clauses):
            if isinstance(clauses, list):
                return [without(each) for each in clauses if each is not found["needed"]]
            return clauses

        invariant = without(found["invariant"]) if variant == "weak" else found["invariant"]
        return (found["f"], invariant), found["contract"]


LOOPS = {}


def loop(name, text, *fault):
    LOOPS[name] = Entry(text, fault)


loop(
    "running total",
    """
def f(a):
    total = 0
    for k in range(len(a)):
        total += a[k]
    return total
def needed(total, a, k):
    return total == sum(a[:k])
invariant = [needed]
contract = dict(ensures=[lambda result, a: result == sum(a)], example=([1, 2],))
""",
    "range(len(a))",
    "range(1, len(a))",
)

loop(
    "count",
    """
def f(a, x):
    n = 0
    for k, value in enumerate(a):
        if value == x:
            n += 1
    return n
def needed(n, a, k, x):
    return n == sum(1 for p in range(k) if a[p] == x)
invariant = [needed]
contract = dict(ensures=[lambda result, a, x: result == a.count(x)], example=([1, 2], 1))
""",
    "n += 1",
    "n = 1",
)

loop(
    "maximum",
    """
def f(a):
    best = a[0]
    for k in range(1, len(a)):
        if a[k] > best:
            best = a[k]
    return best
def needed(best, a, k):
    return best in a[:k]
def none_larger(best, a, k):
    for p in range(k):
        if a[p] > best:
            return False
    return True
invariant = [needed, none_larger]
contract = dict(
    requires=[lambda a: len(a) > 0], ensures=[lambda result, a: result == max(a)], example=([1],)
)
""",
    "best = a[0]",
    "best = 0",
)

loop(
    "linear search",
    """
def f(a, x):
    for k in range(len(a)):
        if a[k] == x:
            return k
    return -1
def needed(a, k, x):
    return x not in a[:k]
def found(result, a, x):
    if result == -1:
        return x not in a
    return a[result] == x and all(a[p] != x for p in range(result))
invariant = [needed]
contract = dict(ensures=[found], example=([1], 1))
""",
    "len(a))",
    "len(a) - 1)",
)

loop(
    "binary search",
    """
def f(a, x):
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        if a[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low
def needed(a, x, low):
    return all(a[p] < x for p in range(low))
def larger(a, x, high):
    return all(value >= x for value in a[high:])
def split(a, x, result):
    return all((a[p] < x) == (p < result) for p in range(len(a)))
invariant = [lambda low, high, a: 0 <= low <= high <= len(a), needed, larger]
contract = dict(requires=[ascending], ensures=[split], example=([1], 1))
""",
    "low = middle + 1",
    "low = middle",
)

loop(
    "prefix sums",
    """
def f(a):
    for k in range(1, len(a)):
        a[k] += a[k - 1]
def done(a, old_a, k):
    return all(a[p] == sum(old_a[: p + 1]) for p in range(min(k, len(a))))
def needed(a, old_a, k):
    return a[k:] == old_a[k:]
def summed(a, old_a):
    return all(a[p] == sum(old_a[: p + 1]) for p in range(len(a)))
invariant = [done, needed]
contract = dict(ensures=[summed], example=([1],))
""",
    "range(1, len(a))",
    "range(len(a) - 1, 0, -1)",
)

loop(
    "division",
    """
def f(n, d):
    q, r = 0, n
    while r >= d:
        q, r = q + 1, r - d
    return q, r
def needed(n, d, q, r):
    return n == q * d + r
invariant = [needed, lambda r: r >= 0]
contract = dict(
    requires=[lambda n, d: n >= 0 and d > 0],
    ensures=[lambda result, n, d: n == result[0] * d + result[1] and 0 <= result[1] < d],
    example=(7, 2),
)
""",
    "r >= d",
    "r > d",
)

loop(
    "square root",
    """
def f(n):
    r = 0
    while (r + 1) * (r + 1) <= n:
        r += 1
    return r
def needed(r, n):
    return r * r <= n
invariant = [needed, lambda r: r >= 0]
contract = dict(
    requires=[lambda n: n >= 0], ensures=[lambda result, n: result**2 <= n < (result + 1) ** 2],
    example=(7,),
)
""",
    "<= n:",
    "< n:",
)

loop(
    "power",
    """
def f(x, n):
    result = 1
    for k in range(n):
        result *= x
    return result
def needed(result, x, k):
    return result == x**k
invariant = [needed]
contract = dict(
    requires=[lambda n: n >= 0], ensures=[lambda result, x, n: result == x**n], example=(2, 3)
)
""",
    "result = 1",
    "result = x",
)

loop(
    "palindrome",
    """
def f(a):
    for k in range(len(a) // 2):
        if a[k] != a[len(a) - 1 - k]:
            return False
    return True
def needed(a, k):
    return all(a[p] == a[len(a) - 1 - p] for p in range(k))
invariant = [needed]
contract = dict(ensures=[lambda result, a: result == (a == a[::-1])], example=([1],))
""",
    "len(a) // 2",
    "(len(a) - 1) // 2",
)

loop(
    "reverse",
    """
def f(a):
    i, j = 0, len(a) - 1
    while i < j:
        a[i], a[j] = a[j], a[i]
        i += 1
        j -= 1
def ends(a, old_a, i, j):
    n = len(a)
    return all(a[p] == old_a[n - 1 - p] for p in range(n) if p < i or p > j)
def needed(a, old_a, i, j):
    return all(a[p] == old_a[p] for p in range(i, j + 1))
invariant = [lambda a, i, j: i >= 0 and i + j == len(a) - 1, ends, needed]
contract = dict(ensures=[lambda a, old_a: a == old_a[::-1]], example=([1],))
""",
    "a[i], a[j] = a[j], a[i]",
    "a[i] = a[j]; a[j] = a[i]",
)

loop(
    "shift left",
    """
def f(a):
    for k in range(len(a) - 1):
        a[k] = a[k + 1]
def done(a, old_a, k):
    return all(a[p] == old_a[p + 1] for p in range(k))
def needed(a, old_a, k):
    return all(a[p] == old_a[p] for p in range(k, len(a)))
invariant = [done, needed]
contract = dict(ensures=[lambda a, old_a: a[:-1] == old_a[1:]], example=([3, 1, 4],))
""",
    "len(a) - 1",
    "len(a)",
)

loop(
    "insert",
    """
def f(a, at, x):
    a.append(0)
    for k in range(len(a) - 1, at, -1):
        a[k] = a[k - 1]
    a[at] = x
def moved(a, old_a, k):
    return all(a[p] == old_a[p - 1] for p in range(k + 1, len(a)))
def needed(a, old_a, k):
    return a[:k] == old_a[:k]
invariant = [moved, needed]
contract = dict(
    requires=[lambda a, at: 0 <= at <= len(a)],
    ensures=[lambda a, old_a, at, x: a == old_a[:at] + [x] + old_a[at:]],
    example=([1], 0, 5),
)
""",
    "range(len(a) - 1, at, -1)",
    "range(at + 1, len(a))",
)

loop(
    "filter",
    """
def f(a):
    kept = []
    for k in range(len(a)):
        if a[k] > 0:
            kept.append(a[k])
    return kept
def needed(kept, a, k):
    return kept == [x for x in a[:k] if x > 0]
invariant = [needed]
contract = dict(ensures=[lambda result, a: result == [x for x in a if x > 0]], example=([1],))
""",
    "a[k] > 0",
    "a[k] >= 0",
)

loop(
    "partition",
    """
def f(a, pivot):
    edge = 0
    for k in range(len(a)):
        if a[k] < pivot:
            a[edge], a[k] = a[k], a[edge]
            edge += 1
    return edge
def needed(a, edge, k, pivot):
    return all(a[p] >= pivot for p in range(edge, k))
def split(a, result, pivot):
    return all(x < pivot for x in a[:result]) and all(x >= pivot for x in a[result:])
invariant = [
    lambda edge, k: 0 <= edge <= k, lambda a, edge, pivot: all(x < pivot for x in a[:edge]),
    needed, rearranged,
]
contract = dict(ensures=[split, rearranged], example=([1], 1))
""",
    "a[edge], a[k] = a[k], a[edge]",
    "a[edge] = a[k]",
)

loop(
    "three-way partition",
    """
def f(a):
    low, k, high = 0, 0, len(a)
    while k < high:
        if a[k] < 0:
            a[low], a[k] = a[k], a[low]
            low += 1
            k += 1
        elif a[k] == 0:
            k += 1
        else:
            high -= 1
            a[high], a[k] = a[k], a[high]
    return low, high
def needed(a, low, k):
    return all(a[p] == 0 for p in range(low, k))
def bands(a, result):
    low, high = result
    return all(a[p] < 0 if p < low else a[p] == 0 if p < high else a[p] > 0 for p in range(len(a)))
invariant = [
    lambda a, low, k, high: 0 <= low <= k <= high <= len(a),
    lambda a, low: all(a[p] < 0 for p in range(low)),
    needed,
    lambda a, high: all(a[p] > 0 for p in range(high, len(a))),
    rearranged,
]
contract = dict(ensures=[bands, rearranged], example=([1],))
""",
    "a[k], a[high]\n",
    "a[k], a[high]; k += 1\n",
)

loop(
    "selection sort",
    """
def f(a):
    for i in range(len(a)):
        least = i
        for j in range(i + 1, len(a)):
            if a[j] < a[least]:
                least = j
        a[i], a[least] = a[least], a[i]
def placed(a, i):
    return all(a[p] <= a[q] for p in range(i) for q in range(p, len(a)))
def needed(a, i, j, least):
    return all(a[least] <= a[p] for p in range(i, j))
invariant = [[placed, rearranged], [lambda i, least, j: i <= least < j, needed]]
contract = dict(ensures=[lambda a, old_a: a == sorted(old_a)], example=([1],))
""",
    "a[i], a[least] = a[least], a[i]",
    "a[i] = a[least]",
)

loop(
    "insertion sort",
    """
def f(a):
    for i in range(len(a)):
        key, j = a[i], i
        while j > 0 and a[j - 1] > key:
            a[j] = a[j - 1]
            j -= 1
        a[j] = key
def in_order(a, i, j):
    return all(a[p] <= a[q] for q in range(i + 1) for p in range(q) if p != j and q != j)
def needed(a, i, j, key):
    return all(key < a[p] for p in range(j + 1, i + 1))
def with_key(a, old_a, j, key):
    return sorted(a[:j] + [key] + a[j + 1 :]) == sorted(old_a)
invariant = [
    [lambda a, i: ascending(a[:i]), rearranged],
    [lambda i, j: 0 <= j <= i, in_order, needed, with_key],
]
contract = dict(ensures=[ascending, rearranged], example=([1],))
""",
    "j > 0",
    "j > 1",
)

loop(
    "bubble sort",
    """
def f(a):
    for end in range(len(a) - 1, 0, -1):
        for j in range(end):
            if a[j] > a[j + 1]:
                a[j], a[j + 1] = a[j + 1], a[j]
def settled(a, end):
    return all(a[p] <= a[q] for q in range(end + 1, len(a)) for p in range(q))
def needed(a, j):
    return all(a[p] <= a[j] for p in range(j))
invariant = [[settled, rearranged], [settled, needed, rearranged]]
contract = dict(ensures=[ascending, rearranged], example=([1],))
""",
    "range(end)",
    "range(end - 1)",
)

loop(
    "Pascal's row",
    """
def f(row):
    for k in range(len(row) - 1, 0, -1):
        row[k] += row[k - 1]
def done(row, old_row, k):
    return all(row[p] == old_row[p] + old_row[p - 1] for p in range(max(k, 0) + 1, len(row)))
def needed(row, old_row, k):
    return row[: k + 1] == old_row[: k + 1]
def added(row, old_row):
    return all(row[p] == old_row[p] + (old_row[p - 1] if p else 0) for p in range(len(row)))
invariant = [done, needed]
contract = dict(ensures=[added], example=([1, 1, 0],))
""",
    "range(len(row) - 1, 0, -1)",
    "range(1, len(row))",
)

loop(
    "knapsack row",
    """
def f(best, weight, value):
    for w in range(len(best) - 1, weight - 1, -1):
        best[w] = max(best[w], best[w - weight] + value)
def wanted(old_best, weight, value, p):
    return old_best[p] if p < weight else max(old_best[p], old_best[p - weight] + value)
def done(best, old_best, weight, value, w):
    return all(best[p] == wanted(old_best, weight, value, p) for p in range(w + 1, len(best)))
def needed(best, old_best, w):
    return all(best[p] == old_best[p] for p in range(w + 1))
invariant = [done, needed]
contract = dict(
    requires=[lambda weight: weight > 0],
    ensures=[lambda best, old_best, weight, value: done(best, old_best, weight, value, -1)],
    example=([0, 0], 1, 1),
)
""",
    "range(len(best) - 1, weight - 1, -1)",
    "range(weight, len(best))",
)

loop(
    "add neighbours",
    """
def f(a):
    previous = 0
    for k in range(len(a)):
        following = a[k + 1] if k + 1 < len(a) else 0
        current = a[k]
        a[k] = previous + current + following
        previous = current
def at(a, p):
    return a[p] if 0 <= p < len(a) else 0
def done(a, old_a, k):
    return all(a[p] == at(old_a, p - 1) + old_a[p] + at(old_a, p + 1) for p in range(k))
def needed(previous, old_a, k):
    return previous == at(old_a, k - 1)
invariant = [done, lambda a, old_a, k: np.array_equal(a[k:], old_a[k:]), needed]
contract = dict(ensures=[lambda a, old_a: done(a, old_a, len(a))], example=(np.array([1, 2]),))
""",
    "previous = current",
    "previous = a[k]",
)

loop(
    "rule 90",
    """
def f(cells):
    left = False
    for k in range(len(cells)):
        right = k + 1 < len(cells) and cells[k + 1]
        left, cells[k] = cells[k], left != right
def at(cells, p):
    return 0 <= p < len(cells) and cells[p]
def done(cells, old_cells, k):
    return all(cells[p] == at(old_cells, p - 1) ^ at(old_cells, p + 1) for p in range(k))
def needed(cells, old_cells, k):
    return cells[k:] == old_cells[k:]
invariant = [done, needed, lambda left, old_cells, k: left == at(old_cells, k - 1)]
contract = dict(
    ensures=[lambda cells, old_cells: done(cells, old_cells, len(cells))], example=([True],)
)
""",
    "left, cells[k] = cells[k], left != right",
    "left = cells[k] = left != right",
)

loop(
    "every other entry",
    """
def f(a):
    for k in range(0, len(a), 2):
        a[k] = 0
def done(a, k):
    return all(a[p] == 0 for p in range(0, k, 2))
def needed(a, old_a):
    return all(a[p] == old_a[p] for p in range(len(a)) if p % 2 == 1)
def cleared(a, old_a):
    return all(a[p] == (old_a[p] if p % 2 else 0) for p in range(len(a)))
invariant = [done, needed]
contract = dict(ensures=[cleared], example=([1],))
""",
    "len(a), 2",
    "len(a) - 1, 2",
)

loop(
    "count a grid",
    """
def f(grid):
    total = 0
    for i in range(grid.shape[0]):
        for j in range(grid.shape[1]):
            if grid[i, j]:
                total += 1
    return total
def rows(grid, i):
    return sum(int(grid[r, c]) for r in range(i) for c in range(grid.shape[1]))
def needed(total, grid, i, j):
    return total == rows(grid, i) + sum(int(grid[i, c]) for c in range(j))
invariant = [[lambda total, grid, i: total == rows(grid, i)], [needed]]
contract = dict(
    ensures=[lambda result, grid: result == rows(grid, len(grid))], example=(np.eye(2, dtype=bool),)
)
""",
    "total += 1",
    "total += 1; break",
)

loop(
    "Fibonacci",
    """
def f(n):
    a, b = 0, 1
    for k in range(n):
        a, b = b, a + b
    return a
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def needed(b, k):
    return b == fib(k + 1)
invariant = [lambda a, k: a == fib(k), needed]
contract = dict(
    requires=[lambda n: n >= 0], ensures=[lambda result, n: result == fib(n)], example=(5,)
)
""",
    "a, b = b, a + b",
    "a = b; b = a + b",
)

loop(
    "Euclid",
    """
def f(a, b):
    while b != 0:
        a, b = b, a % b
    return a
def needed(a, b, old_a, old_b):
    return gcd(a, b) == gcd(old_a, old_b)
invariant = [needed, lambda a, b: a >= 0 and b >= 0]
contract = dict(
    requires=[lambda a, b: a >= 0 and b >= 0],
    ensures=[lambda result, old_a, old_b: result == gcd(old_a, old_b)], example=(4, 6),
)
""",
    "b != 0",
    "b > 1",
)

loop(
    "Pascal's triangle",
    """
def f(n):
    row = [1] + [0] * n
    for i in range(n):
        for k in range(i + 1, 0, -1):
            row[k] += row[k - 1]
    return row
def needed(row, i, k):
    return all(row[p] == comb(i + 1 if p > k else i, p) for p in range(len(row)))
def row_of(row, i):
    return all(row[p] == comb(i, p) for p in range(len(row)))
invariant = [[row_of], [needed]]
contract = dict(
    requires=[lambda n: n >= 0], ensures=[lambda result, n: row_of(result, n)], example=(3,)
)
""",
    "range(i + 1, 0, -1)",
    "range(1, i + 2)",
)
