"""Section 8.8: the folded answers to its tasks, and the clauses that it recommends, are proved."""

import re

import nbformat
import pytest
from support import WORKED, define

CELLS = nbformat.read(WORKED[8], 4).cells
PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.S)


def cell_with(text):
    (source,) = [cell.source for cell in CELLS if text in cell.source]
    return source


def block_in_cell_with(text):
    return PYTHON_BLOCK.search(cell_with(text))[1]


def last_value(*sources):
    """Run some cells, and return the value of the last line."""
    *lines, last = "\n".join(sources).splitlines()
    return define("\n".join([*lines, f"value = {last}"]), "value")


def test_only_the_stronger_contract_tells_the_two_functions_apart():
    set_up = [
        cell_with("def zero_negatives"),
        cell_with("def rest_are_old"),
        cell_with("def all_are_cleared"),
    ]
    statuses = (
        "[lt.prove(f, clauses, ensures=[all_are_cleared], example=([1],)).status"
        " for f in (zero_negatives, zero_everything)]"
    )
    assert last_value(*set_up, statuses) == ["proved", "proved"]
    stronger = [block_in_cell_with("An answer to task 1"), "clauses = [are_cleared, rest_are_old]"]
    assert last_value(*set_up, *stronger, statuses) == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("task", "function"), [(2, "count_negatives"), (3, "is_palindrome"), (4, "add_up_grid")]
)
def test_a_folded_answer_is_proved(task, function):
    answer = block_in_cell_with(f"An answer to task {task}")
    assert last_value(cell_with(f"def {function}"), answer).status == "proved"


# For each row of the table of clauses: the variable, its first value, and one turn of a loop.
LOOPS = {
    "adding up": ("total", "0", "total += values[k]"),
    "counting": ("count", "0", "if values[k] > 0: count += 1"),
    "building a list": ("kept", "[]", "if values[k] > 0: kept.append(values[k])"),
    "keeping a flag": ("found", "False", "if values[k] > 0: found = True"),
    "keeping the best so far": ("best", "values[0]", "if values[k] > best: best = values[k]"),
    "checking that no two entries are equal": (
        "different",
        "True",
        "if values[k] in values[:k]: different = False",
    ),
}
PROOF = """
def loop(values):
    {name} = {start}
    for k in range(len(values)):
        {turn}
    return {name}
def invariant(values, k, {name}):
    return {clause}
def promise(values, result):
    return invariant(values, len(values), result)
def not_empty(values):
    return len(values) > 0
lt.prove(loop, [invariant], requires=[not_empty], ensures=[promise], example=([1],))"""


@pytest.mark.parametrize("kind", LOOPS)
def test_a_clause_from_the_table_proves_its_kind_of_loop(kind):
    clause = re.search(rf"^\| {kind} \| `(.*)` \|$", cell_with("A clause for it"), re.M)[1]
    name, start, turn = LOOPS[kind]
    source = PROOF.format(name=name, start=start, turn=turn, clause=clause)
    assert last_value(source).status == "proved"


def test_the_helper_that_calls_itself_proves_a_product():
    clause = "product == product_of(values, k)"
    source = PROOF.format(name="product", start="1", turn="product *= values[k]", clause=clause)
    assert last_value(block_in_cell_with("def product_of"), source).status == "proved"


def test_the_advice_on_digits_proves_a_digit_sum():
    clause, promise = re.findall(r"`([^`]*== digit_sum[^`]*)`", cell_with("def digit_sum"))
    source = f"""
def loop(n):
    total = 0
    while n > 0:
        total = total + n % 10
        n = n // 10
    return total
ensures = [lambda old_n, result: {promise}]
lt.prove(loop, [lambda n, old_n, total: {clause}], ensures=ensures, example=(7,))"""
    assert last_value(block_in_cell_with("def digit_sum"), source).status == "proved"


def test_a_loop_that_builds_a_string_is_proved_on_a_list():
    source = """
def loop(word):
    backwards = {start}
    for c in word:
        backwards = {entry} + backwards
    return backwards
invariant = [lambda word, turn, backwards: backwards == word[:turn][::-1]]
ensures = [lambda word, result: result == word[::-1]]
lt.prove(loop, invariant, ensures=ensures, example=({start},))"""
    assert last_value(source.format(start='""', entry="c")).status == "unsupported"
    assert last_value(source.format(start="[]", entry="[c]")).status == "proved"


def test_nested_loops_with_no_index_are_proved_with_turn_1():
    source = """
def loop(grid):
    total = 0
    for row in grid:
        for x in row:
            total = total + x
    return total
def outer(grid, turn, total):
    return total == sum(sum(row) for row in grid[:turn])
def inner(grid, turn_1, row, turn, total):
    return outer(grid, turn_1, total - sum(row[:turn]))
def promise(grid, result):
    return outer(grid, len(grid), result)
lt.prove(loop, [[outer], [inner]], ensures=[promise], example=([[1]],))"""
    assert last_value(source).status == "proved"


def test_the_mean_shows_what_unsupported_looks_like():
    assert last_value(cell_with("def mean"), cell_with("def is_mean")).status == "unsupported"


def test_the_division_is_proved_once_its_contract_is_mended():
    allowed = cell_with("def allowed").replace("size >= 0", "size > 0")
    call = " ".join(cell_with("ensures=[is_quotient]").split())
    assert last_value(cell_with("def divide"), allowed, call).status == "proved"
