"""Guessing a measure: a number that goes down on every turn of a `while` loop, and so stops it."""

import ast
from collections.abc import Iterator

from lifeteach_tools.prover.clauses import as_lambda
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import define, surroundings


def guessed_measures(loop: Loop) -> list[Claim]:
    """Guess from the loop's test, from any test that leaves it, and from what it counts.

    For `while low < high`, the first guess is `high - low`.
    """
    assert isinstance(loop.node, ast.While)
    guesses = list(_gaps(loop.node.test, holds=True))
    if len(guesses) > 1:  # as in a merge, where each turn narrows one gap or the other
        guesses.append(" + ".join(f"max({gap}, 0)" for gap in guesses))
    for node in ast.walk(loop.node):
        match node:
            case ast.If(test, [*_, ast.Break() | ast.Return()]):
                guesses += _gaps(test, holds=False)
            case ast.AugAssign(ast.Name(name), ast.Sub() | ast.FloorDiv()):
                guesses.append(name)
            case ast.Subscript(ast.Name(array), ast.Name(name)):
                guesses.append(f"len({array}) - {name}")
    return [guessed_claim(loop, text) for text in dict.fromkeys(guesses)]


def guessed_claim(loop: Loop, expression: str) -> Claim:
    """Turn an expression in a loop's variables into a clause or a measure."""
    source = f"guess = {as_lambda(expression, loop.variables)}"
    return Claim(define(source, "guess", surroundings(loop.function)), guessed=True)


def _gaps(test: ast.expr, holds: bool) -> Iterator[str]:
    """Yield numbers that are not negative while the test holds, or else while it fails."""
    match test:
        case ast.BoolOp(_, parts):
            for part in parts:
                yield from _gaps(part, holds)
        case ast.UnaryOp(ast.Not(), part):
            yield from _gaps(part, not holds)
        case ast.Compare(first, operators, rest):
            for left, operator, right in zip([first, *rest], operators, rest, strict=False):
                rising = _minus(right, left)
                falling = _minus(left, right)
                if isinstance(operator, ast.Lt | ast.LtE):
                    yield rising if holds else falling
                elif isinstance(operator, ast.Gt | ast.GtE):
                    yield falling if holds else rising
                elif isinstance(operator, ast.NotEq if holds else ast.Eq):
                    total = ast.unparse(ast.BinOp(left, ast.Add(), right))
                    yield from (rising, falling, f"abs({rising})", total)
        case ast.Name(name) if holds:
            yield from (f"abs({name})", f"len({name})")


def _minus(left: ast.expr, right: ast.expr) -> str:
    return ast.unparse(left if ast.unparse(right) == "0" else ast.BinOp(left, ast.Sub(), right))
