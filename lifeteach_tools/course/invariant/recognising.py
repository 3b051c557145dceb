"""Telling an attempt at Life from other work on a board, so that only the first is called wrong."""

import ast
from collections.abc import Callable

import numpy as np

from lifeteach.invariant import INVARIANT
from lifeteach_tools.course.invariant.analysis import StepAnalysis
from lifeteach_tools.course.invariant.runs import StepRun
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.running.source import defaults, family, parameters

LEAST_LEAD = 0.35  # see `_behaves_like_life`: a correct step has 2, and unrelated work about 0


def is_meant_for_life(function: Callable[..., object], invariant: object) -> bool:
    """Look for signs of Life in the source of a function that has been given to `prove`."""
    names = parameters(function)
    if not names or not set(names[1:]) <= set(defaults(function)):
        return False
    if isinstance(invariant, list | tuple) and any(clause in INVARIANT for clause in invariant):
        return True
    has_cells = any(map(_is_two_dimensional, _nodes(function))) or len(loops_of(function)) > 1
    is_named_so = any(word in function.__name__.lower() for word in ("step", "life"))
    return has_cells and (is_named_so or not _numbers_tested(function).isdisjoint({3, 4}))


def resembles_life(analysis: StepAnalysis) -> bool:
    """Look for signs of Life in a function that has been given to the stepper, and in its runs."""
    largest = max(analysis.samples, key=lambda run: run.old.size, default=analysis.run)
    if analysis.run.is_correct or analysis.run.error or largest.error:
        return True
    # The rule tests for 2 and 3, or for 3 and 4 if the cell counts itself.
    tested = _numbers_tested(analysis.function)
    return tested >= {2, 3} or tested >= {3, 4} or _behaves_like_life(largest)


def _behaves_like_life(run: StepRun) -> bool:
    """Say whether, among cells that began alike, those that Life makes alive more often live."""
    returned = run.trace.outcome.value
    is_board = getattr(returned, "shape", None) == run.old.shape
    result = np.array(returned if is_board else run.result, bool)
    lead = sum(
        result[began & run.new].mean() - result[began & ~run.new].mean()
        for began in (run.old, ~run.old)
    )
    return bool(lead > LEAST_LEAD)


def _nodes(function: Callable[..., object]) -> list[ast.AST]:
    return [node for _, tree in family(function) for node in ast.walk(tree)]


def _is_two_dimensional(node: ast.AST) -> bool:
    """Recognise `board[i][j]`, `board[i, j]`, `len(board[0])` and `board.shape`."""
    match node:
        case (
            ast.Subscript(ast.Subscript())
            | ast.Subscript(_, ast.Tuple())
            | ast.Call(_, [ast.Subscript(_, ast.Constant(0))])
            | ast.Attribute(_, "shape")
        ):
            return True
    return False


def _numbers_tested(function: Callable[..., object]) -> set[object]:
    """Return the 3 of each `n == 3`, and the 2 and the 3 of each `(2, 3)`."""
    found: set[object] = set()
    for node in _nodes(function):
        numbers = [n.value for n in ast.iter_child_nodes(node) if isinstance(n, ast.Constant)]
        is_pair = isinstance(node, ast.Tuple | ast.List | ast.Set) and numbers == [2, 3]
        if is_pair or isinstance(node, ast.Compare):
            found.update(numbers)
    return found
