"""Every statement but a loop or a `def`."""

import ast
from functools import partial

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.nodes.calls import is_real
from lifeteach_tools.prover.model.nodes.dispatch import assign, evaluate, execute, statement, test
from lifeteach_tools.prover.model.nodes.expressions import key_of, operation_of
from lifeteach_tools.prover.model.operations import library, numbers, subscripts
from lifeteach_tools.prover.model.symbolic.guards import each, fail, number, require
from lifeteach_tools.prover.model.symbolic.state import Leaving, State, TryBlock
from lifeteach_tools.prover.model.symbolic.values import AnyList, List, Value

CATCH_AN_INDEX_ERROR = (IndexError, LookupError, Exception)


@statement.register
def _expression(node: ast.Expr, state: State) -> None:
    evaluate(node.value, state)


@statement.register
def _pass(node: ast.Pass, state: State) -> None:
    pass


@statement.register
def _assignment(node: ast.Assign, state: State) -> None:
    value = evaluate(node.value, state)
    for target in node.targets:
        assign(target, state, value)


@statement.register
def _annotated_assignment(node: ast.AnnAssign, state: State) -> None:
    if node.value:
        assign(node.target, state, evaluate(node.value, state))


@statement.register
def _augmented_assignment(node: ast.AugAssign, state: State) -> None:
    """Model `+=` and its kind. On a list, `+=` changes the list itself."""

    def updated(old: Value) -> Value:
        change = evaluate(node.value, state)
        is_plus = isinstance(node.op, ast.Add)
        if is_plus and isinstance(old, List) and isinstance(change, AnyList | tuple):
            library.extend(state, old, change)
            return old
        operands = number(state, old), number(state, change)
        return numbers.arithmetic(state, operation_of(node.op), *operands)

    def update_entry(key: subscripts.Key, container: Value) -> None:
        subscripts.store(state, container, key, updated(subscripts.load(state, container, key)))

    if isinstance(node.target, ast.Subscript):
        container = evaluate(node.target.value, state)
        each(state, container, partial(update_entry, key_of(node.target, state)))
    else:
        assign(node.target, state, updated(evaluate(node.target, state)))


@statement.register
def _if(node: ast.If, state: State) -> None:
    sides = (partial(execute, side, state) for side in (node.body, node.orelse))
    state.branch(test(node.test, state), *sides)


@statement.register
def _return(node: ast.Return, state: State) -> None:
    state.leave(Leaving.RETURN, evaluate(node.value, state) if node.value else None)


@statement.register
def _break(node: ast.Break, state: State) -> None:
    state.leave(Leaving.BREAK)


@statement.register
def _continue(node: ast.Continue, state: State) -> None:
    state.leave(Leaving.CONTINUE)


@statement.register
def _assert(node: ast.Assert, state: State) -> None:
    require(state, test(node.test, state))


@statement.register
def _raise(node: ast.Raise, state: State) -> None:
    fail(state)


@statement.register
def _try(node: ast.Try, state: State) -> None:
    """Model `try` with one `except`, which is entered only by an index that is too large."""
    (handler,) = node.handlers

    def handle() -> None:
        if handler.type and not is_real(evaluate(handler.type, state), *CATCH_AN_INDEX_ERROR):
            raise Unsupported("only `except IndexError` is modelled: test with `if` instead")
        execute(handler.body, state)

    since = len(state.exits)
    with state.handled_by(TryBlock()):
        finished = state.follow(state.here(), partial(execute, node.body, state))
    raised = state.take_exits(Leaving.INDEX_ERROR, since)
    ends = state.follow(finished[0], partial(execute, node.orelse, state)) if finished else []
    if raised:
        state.join(raised)
        ends += state.follow(state.here(), handle)
    state.join(ends)
