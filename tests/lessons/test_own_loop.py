"""Section 8.8: the folded answers to its tasks, and the clauses that it recommends, are proved."""

import re

import nbformat
import pytest
from support import STUDENT, define

CELLS = nbformat.read(STUDENT[8], 4).cells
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
