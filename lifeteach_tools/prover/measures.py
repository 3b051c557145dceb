"""Guessing a number that goes down on every turn of a `while` loop."""

import ast
from collections.abc import Iterator

from lifeteach_tools.prover.clauses import Claim
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import define, names_in, surroundings


def guessed_measures(loop: Loop) -> list[Claim]:
    """Guess from the loop's test, from any test that leaves it, and from what it counts."""
    assert isinstance(loop.node, ast.While)
    gaps = list(_gaps(loop.node.test, holds=True))
    guesses = [*gaps, " + ".join(f"max({gap}, 0)" for gap in gaps)] if gaps[1:] else gaps[:]
    for node in ast.walk(loop.node):
        match node:
            case ast.If(test, [*_, ast.Break() | ast.Return()]):
                guesses += _gaps(test, holds=False)
            case ast.AugAssign(ast.Name(name), ast.Sub() | ast.FloorDiv()):
                guesses.append(name)
            case ast.Subscript(ast.Name(array), ast.Name(name)):
                guesses.append(f"len({array}) - {name}")
    return [_claim(loop, text) for text in dict.fromkeys(guesses)]


def _gaps(test: ast.expr, holds: bool) -> Iterator[str]:
    """Yield numbers that are not negative while the test holds, or else while it fails."""
    match test:
        case ast.BoolOp(_, parts):
            for part in parts:
                yield from _gaps(part, holds)
        case ast.UnaryOp(ast.Not(), part):
            yield from _gaps(part, not holds)
        case ast.Compare(first, ops, rest):
            for left, op, right in zip([first, *rest], ops, rest, strict=False):
                rising, falling = _minus(right, left), _minus(left, right)
                if isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                    yield rising if isinstance(op, ast.Lt | ast.LtE) == holds else falling
                elif isinstance(op, ast.NotEq if holds else ast.Eq):
                    total = ast.unparse(ast.BinOp(left, ast.Add(), right))
                    yield from (rising, falling, f"abs({rising})", total)
        case ast.Name(name) if holds:
            yield from (f"abs({name})", f"len({name})")


def _minus(a: ast.expr, b: ast.expr) -> str:
    return ast.unparse(a if ast.unparse(b) == "0" else ast.BinOp(a, ast.Sub(), b))


def _claim(loop: Loop, text: str) -> Claim:
    names = sorted(names_in([ast.parse(text)], ast.Load) & set(loop.variables))
    source = f"measure = lambda {', '.join(names)}: {text}"
    return Claim(define(source, "measure", surroundings(loop.function)), guessed=True)
