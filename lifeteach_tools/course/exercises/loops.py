"""The loops that lesson 08 shows, and their contracts.

A function marked `@shown` is printed in the lesson, and `lifeteach build` keeps the two the same.
"""

from lifeteach_tools.checker.registry import shown


@shown
def find(values: list[int], target: int) -> int:
    for k in range(len(values)):
        if values[k] == target:
            return k
    return -1


def is_first_place(values: list[int], target: int, result: int) -> bool:
    """The result is the first place of `target`, or -1 if it is nowhere."""
    if result == -1:
        return all(values[p] != target for p in range(len(values)))
    return values[result] == target and all(values[p] != target for p in range(result))


@shown
def largest(values: list[int]) -> int:
    best = values[0]
    for k in range(1, len(values)):
        if values[k] > best:
            best = values[k]
    return best


def not_empty(values: list[int]) -> bool:
    return len(values) > 0


def none_is_greater(values: list[int], result: int) -> bool:
    """No entry is greater than the result."""
    return all(values[p] <= result for p in range(len(values)))


def is_an_entry(values: list[int], result: int) -> bool:
    """The result is one of the entries."""
    return any(values[p] == result for p in range(len(values)))


@shown
def differences(values: list[int]) -> None:
    previous = 0
    for k in range(len(values)):
        current = values[k]
        values[k] = current - previous
        previous = current


@shown
def are_differences(values: list[int], old_values: list[int], k: int) -> bool:
    """Every entry before k is its old value, less the old value on its left."""
    return all(values[p] == old_values[p] - (old_values[p - 1] if p > 0 else 0) for p in range(k))


@shown
def rest_are_old(values: list[int], old_values: list[int], k: int) -> bool:
    """Every entry from k on is old."""
    return all(values[p] == old_values[p] for p in range(k, len(values)))


@shown
def all_are_differences(values: list[int], old_values: list[int]) -> bool:
    return are_differences(values, old_values, len(values))


@shown
def pascal_backwards(row: list[int]) -> None:
    for k in range(len(row) - 1, 0, -1):
        row[k] = row[k] + row[k - 1]


def row_not_empty(row: list[int]) -> bool:
    return len(row) > 0


def is_next_row(row: list[int], old_row: list[int]) -> bool:
    """Entry 0 is old, and every other is its old value plus the old value on its left."""
    return all(row[p] == old_row[p] + (old_row[p - 1] if p > 0 else 0) for p in range(len(row)))


@shown
def reverse(values: list[int]) -> None:
    low, high = 0, len(values) - 1
    while low < high:
        values[low], values[high] = values[high], values[low]
        low, high = low + 1, high - 1


def is_reversed(values: list[int], old_values: list[int]) -> bool:
    """Each entry p is old entry len(values) - 1 - p."""
    return all(values[p] == old_values[len(values) - 1 - p] for p in range(len(values)))


def ends_are_tied(values: list[int], low: int, high: int) -> bool:
    """`low` and `high` are equally far from their ends, and have at most just crossed."""
    return 0 <= low <= high + 1 and low + high == len(values) - 1


@shown
def search_invariant(values: list[int], target: int, low: int, high: int) -> bool:
    smaller = all(values[p] < target for p in range(low))
    not_smaller = all(values[p] >= target for p in range(high, len(values)))
    return 0 <= low <= high <= len(values) and smaller and not_smaller


@shown
def is_sorted(values: list[int]) -> bool:
    """For every place q, and every place p before it, entry p is at most entry q."""
    return all(values[p] <= values[q] for q in range(len(values)) for p in range(q))


@shown
def is_the_place(values: list[int], target: int, result: int) -> bool:
    return search_invariant(values, target, result, result)


def weight_is_positive(weight: int) -> bool:
    return weight >= 1


def weight_is_added(possible: list[bool], old_possible: list[bool], old_weight: int) -> bool:
    """A total is possible if it was before, or if it is `weight` more than one that was."""
    return all(
        possible[t] == (old_possible[t] or (t >= old_weight and old_possible[t - old_weight]))
        for t in range(len(possible))
    )
