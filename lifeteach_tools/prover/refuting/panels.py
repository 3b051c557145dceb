"""The pictures of a refutation: each list before and after, with the entries that matter marked."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from lifeteach_tools.pictures.indices import index_variables
from lifeteach_tools.pictures.panel import Panel, corner_around
from lifeteach_tools.prover.clauses import Variables, needs
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.refuting import pitfalls
from lifeteach_tools.prover.refuting.failure import Failure
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import family, names_in, parameters
from lifeteach_tools.running.watched import Index, differences

SPAN = 12  # the most entries that are drawn along one side


def worth_showing(failure: Failure, state: Variables, contract: Contract) -> dict[str, object]:
    """Pick the variables that a reader needs, leaving out any that is about to be set."""
    arguments = parameters(contract.function)
    names = arguments
    for visit in (failure.before, failure.after):
        if visit and state is visit.state:
            going_on = visit is failure.before and not visit.last
            loop = visit.loop
            names = [n for n in loop.variables if n not in _stale(loop)]
            if going_on:
                names = [n for n in names if not loop.starts_afresh(n)]
            if isinstance(loop.node, ast.For) and not loop.counter:
                names.append("turn")
    asked = [name for claim, _ in failure.broken for name in needs(claim.clause)]
    olds = [f"old_{name}" for name in arguments]  # the call shows these
    return {
        name: state[name]
        for name in (*names, *asked)
        if name in state and name not in olds and not callable(state[name])
    }


def _stale(loop: Loop) -> set[str]:
    """Name the `for` variables that, at this head, only hold what is left from an earlier turn."""
    targets = [node.target for node in ast.walk(loop.node) if isinstance(node, ast.For)]
    return names_in(targets, ast.Store) - {loop.counter}


def draw(failure: Failure, contract: Contract) -> list[Panel]:
    """Draw each argument that has changed as it was passed, and then every list in each state."""
    panels = []
    states = failure.states
    usual = failure.weakness.usual if failure.weakness else {}
    only_read = set()  # no entry of these is wrong, so the one that a clause is about is framed
    for name, value in zip(parameters(contract.function), failure.args, strict=False):
        if all(same(state.get(name, value), value) for state in states.values()):
            only_read |= {name} - pitfalls.written(contract)
        elif (cells := _cells(value)) is not None:
            marks = {"focus": _entries(failure, f"old_{name}")}
            panels.append(_panel(f"old_{name}", cells, marks, {}, {}))
    for heading, state in states.items():
        variables = worth_showing(failure, state, contract)
        numbers = {name: value for name, value in variables.items() if _is_number(value)}
        for name, value in variables.items():
            if (cells := _cells(value)) is None:
                continue
            if heading == "Before":
                marks = {"wrong": _unusual_entries(cells, _cells(usual.get(name)))}
            else:
                marks = {"focus" if name in only_read else "wrong": _entries(failure, name)}
            pointers = {}
            if state is not failure.final and cells.ndim == 1:
                pointers = _pointers(name, variables, len(cells), contract)
            panels.append(_panel(f"{heading}: {name}", cells, marks, pointers, numbers))
            numbers = {}  # they are written once, under the first picture
    return panels


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.generic)


def _cells(value: Any) -> np.ndarray | None:
    """Return a list, a string, a grid or an array as an array, or None if it cannot be drawn."""
    if not isinstance(value, str | list | np.ndarray) or getattr(value, "ndim", 1) not in (1, 2):
        return None
    if isinstance(value, str) or all(map(_is_number, value)):
        return np.array(list(value), object)
    with suppress(ValueError):  # the rows differ in length
        grid = np.array(value)
        if grid.ndim == 2 and grid.size:
            return grid
    return None


def _entries(failure: Failure, array: str) -> list[Index]:
    """List the entries of an array that the broken clauses are about."""
    return [at for _, breach in failure.broken for name, at in breach.entries if name == array]


def _unusual_entries(cells: np.ndarray, usual: np.ndarray | None) -> list[Index]:
    """List the entries that are not as a real run would have them."""
    if usual is None or cells.shape != usual.shape:
        return []
    return differences(usual, cells)


def _pointers(array: str, variables: Variables, length: int, contract: Contract) -> dict[str, int]:
    """Find the variables that mark a place in an array, as `low`, `middle` and `high` do."""
    names = set()
    for _, tree in family(contract.function):
        names |= index_variables(tree).get((array, 0), set())
    for loop in contract.invariants:
        if isinstance(loop.node, ast.For) and ast.unparse(loop.node.iter) == array:
            names.add("turn")
    found = {name: variables[name] for name in sorted(names) if type(variables.get(name)) is int}
    return {name: at for name, at in found.items() if -1 <= at <= length}


def _panel(
    heading: str,
    cells: np.ndarray,
    marks: Mapping[str, Sequence[Index]],
    pointers: dict[str, int],
    numbers: Mapping[str, object],
) -> Panel:
    """Draw an array, or the part of a large one around its first mark."""
    cells = np.atleast_2d(cells)  # a list is drawn as row 0, so its entry k becomes (0, k)
    marked = {mark: [(0, *at)[-2:] for at in some] for mark, some in marks.items()}
    spots = [at for some in marked.values() for at in some] + [(0, k) for k in pointers.values()]
    row, column = spots[0] if spots else (0, 0)
    top, left = corner_around((row, column), cells.shape, SPAN)
    cells = cells[top : top + SPAN, left : left + SPAN]
    inside = {
        mark: sorted({(r - top, c - left) for r, c in some} & set(np.ndindex(cells.shape)))
        for mark, some in marked.items()
    }
    near = {name: at for name, at in pointers.items() if left - 1 <= at <= left + cells.shape[1]}
    note = "\n".join(f"{name} = {brief(n)}" for name, n in numbers.items() if name not in near)
    return Panel(heading, cells, inside, (top, left), pointers=near, note=note)
