"""Finding, from a function's source, the variables that say where it is in each array."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from lifeteach_tools.running.source import names_in

Axis = tuple[str, int]  # an array's name, and 0 for its rows or entries, or 1 for its columns


def index_variables(tree: ast.AST) -> dict[Axis, set[str]]:
    """Name the indices along each axis. For `grid[r][c + 1]`, they are `r` and then `c`."""
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
    moving = names_in(loops, ast.Store)
    keys: dict[Axis, list[set[str]]] = defaultdict(list)  # the names in each subscript
    for axis, key in _subscripts(tree, moving):
        keys[axis].append(names_in([key], ast.Load))

    found = {}
    for axis, used in keys.items():
        # In row[c] and row[c - weight], c is a place and weight is not.
        alone = {name for names in used if len(names) == 1 for name in names}
        indices = alone or (set().union(*used) & moving)
        found[axis] = indices | (_related(tree, indices) & moving)
    return found


def _subscripts(tree: ast.AST, moving: set[str]) -> Iterator[tuple[Axis, ast.expr]]:
    """Yield each expression that is used as an index. `moving` names what the loops assign to."""
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(ast.Name(array), ast.Tuple(keys)):
                yield from (((array, axis), key) for axis, key in enumerate(keys))
            case ast.Subscript(ast.Name(array), ast.Slice(lower, upper)):
                yield from (((array, 0), key) for key in (lower, upper) if key)
            case ast.Subscript(ast.Name(array), key):
                yield (array, 0), key
            case ast.Subscript(ast.Subscript(ast.Name(array)), key):
                yield (array, 1), key
            case ast.For(
                ast.Tuple([ast.Name(k), _]), ast.Call(ast.Name("enumerate"), [ast.Name(array), *_])
            ):
                yield (array, 0), ast.Name(k, ast.Load())
            case ast.Call(ast.Name(), [ast.Name(array), *keys]):  # as in swap(values, i, j)
                yield from (((array, 0), key) for key in keys if names_in([key], ast.Load) & moving)


def _related(tree: ast.AST, indices: set[str]) -> set[str]:
    """Find variables that indices are set from or copied to, like a binary search's two bounds."""
    related = set()
    for node in ast.walk(tree):
        if not isinstance(node, ast.Assign):
            continue
        sources = names_in([node.value], ast.Load)
        targets = names_in(node.targets, ast.Store)
        looks_up = any(isinstance(part, ast.Subscript | ast.Call) for part in ast.walk(node.value))
        is_arithmetic = sources and len(targets) == 1 and not looks_up  # as in `low = mid + 1`
        if is_arithmetic and (targets <= indices or sources <= indices):
            related |= sources | targets
    return related
