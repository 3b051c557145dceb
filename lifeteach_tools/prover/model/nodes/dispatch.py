"""`evaluate` an expression and `execute` a statement, by the function registered for its node.

For `ast.If` that is the one in statements.py whose first parameter is annotated `ast.If`. Going
through here lets expressions, calls and statements use each other without importing each other.
"""

import ast
from functools import singledispatch

from lifeteach_tools.prover.model.goals import Miswritten, Unsupported
from lifeteach_tools.prover.model.operations.streams import truth
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import Formula
from lifeteach_tools.prover.model.symbolic.values import Role, Value


@singledispatch
def expression(node: ast.AST, state: State) -> Value:
    raise Unsupported(f"`{ast.unparse(node)}` is not modelled here")


@singledispatch
def statement(node: ast.AST, state: State) -> None:
    raise Unsupported("this statement is not modelled")


@singledispatch
def assign(target: ast.AST, state: State, value: Value) -> None:
    raise Unsupported("only a variable or an entry can be assigned to")


def evaluate(node: ast.expr, state: State) -> Value:
    if state.place and node.lineno != state.place.number:
        with state.at(node):
            return expression(node, state)
    return expression(node, state)


def test(node: ast.expr, state: State) -> Formula:
    """Evaluate the condition of an `if` or the like."""
    return truth(state, evaluate(node, state))


def execute(block: list[ast.stmt], state: State) -> None:
    for node in block:
        with state.at(node):
            is_early_return = isinstance(node, ast.Return) and node is not block[-1]
            if is_early_return and state.frame.role is not Role.CODE:
                raise Miswritten("nothing after this `return` is run. Join the claims with `and`")
            statement(node, state)
