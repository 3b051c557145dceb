"""Two questions about which statements depend on which. Both err towards running more code."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterable

from lifeteach_tools.classroom.marking.executing.cells import CellStatement, CodeCell
from lifeteach_tools.running.source import names_in

READS_ANYTHING = {"globals", "locals", "vars", "eval", "exec", "dir"}
BUILT_IN = set(dir(builtins)) - {"_"}


def statements_of(cells: Iterable[CodeCell]) -> list[CellStatement]:
    return [statement for cell in cells for statement in cell.statements]


def needed(cells: list[CodeCell]) -> list[CodeCell]:
    """Keep the student's cells, and each demonstration that may set or change what they read.

    This is a liveness analysis: going up the notebook, a name is *live* if a cell further down
    reads it before assigning it. A demonstration that is kept has needs of its own, so the pass is
    repeated until it adds nothing.
    """
    kept = {cell for cell in cells if not cell.is_demonstration}
    ours = statements_of(set(cells) - kept)
    unchanging = {name for s in ours if s.only_defines for name in s.binds}
    while True:
        count = len(kept)
        always_live = {name for s in statements_of(kept) for name in s.reads_later}
        live: set[str] = set()
        for cell in reversed(cells):
            if cell not in kept:
                # To mention an array may be to change it: `lt.step(old, new)`.
                touched = {n for s in cell.statements for n in s.binds | (s.reads - unchanging)}
                if (live | always_live).isdisjoint(READS_ANYTHING | (touched - BUILT_IN)):
                    continue
                kept.add(cell)
            for statement in reversed(cell.statements):
                live -= assigned_by(statement.node)
                live |= statement.reads - loop_variables(statement.node)
        if len(kept) == count:
            return [cell for cell in cells if cell in kept]


def assigned_by(node: ast.stmt) -> set[str]:
    return names_in(node.targets, ast.Store) if isinstance(node, ast.Assign) else set()


def loop_variables(node: ast.stmt) -> set[str]:
    """Return a `for` loop's own variables, which it sets before it reads them."""
    if not isinstance(node, ast.For):
        return set()
    return names_in([node.target], ast.Store) - names_in([node.iter], ast.Load)


def unsettled(cells: list[CodeCell], lost: Iterable[CellStatement]) -> set[str]:
    """Return the student's names that may have had other values in the student's own Jupyter.

    Those are the names that depend on a `lost` statement, which an error kept from running, or on
    a name that is set twice, whose value depends on the order in which the cells were run.
    """
    statements = [s for s in statements_of(cells) if not s.is_import]
    times_set = Counter(name for s in statements for name in s.binds)
    names = {name for name in times_set if times_set[name] > 1}
    read_by_function = {name: s.reads for s in statements if s.is_def for name in s.binds}
    for statement in lost:
        names |= statement.binds
        # To mention a table, or a function that fills it, may be to change it.
        for name in statement.reads:
            names |= times_set.keys() & read_by_function.get(name, {name})
    while more := {name for s in statements if s.reads & names for name in s.binds} - names:
        names |= more
    theirs = statements_of(cell for cell in cells if not cell.is_demonstration)
    return names & {name for s in theirs if not s.is_stub for name in s.binds}
