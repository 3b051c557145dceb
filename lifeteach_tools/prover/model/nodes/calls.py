"""Calls. A built-in has a model in library.py, and any other function has its source run."""

import ast
import inspect
import itertools
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from lifeteach_tools.prover.model.goals import Kind, Unsupported
from lifeteach_tools.prover.model.nodes import functions, recursion
from lifeteach_tools.prover.model.nodes.comprehensions import keywords_of, source_of, stream_of
from lifeteach_tools.prover.model.nodes.dispatch import evaluate, expression
from lifeteach_tools.prover.model.nodes.expressions import attribute
from lifeteach_tools.prover.model.operations import library, streams
from lifeteach_tools.prover.model.symbolic.guards import each
from lifeteach_tools.prover.model.symbolic.state import State, Variable
from lifeteach_tools.prover.model.symbolic.values import Closure, Opaque, Stream, Value
from lifeteach_tools.running.source import assigned_in, in_numpy, is_students, names_in

OVER_A_GRID = (np.ndindex, np.ndenumerate, itertools.product)


@expression.register
def _call(node: ast.Call, state: State) -> Value:
    callee = node.func
    if not isinstance(callee, ast.Attribute):
        return _call_with_arguments(node, state, evaluate(callee, state))

    def call_method(owner: Value) -> Value:
        model = library.METHODS.get(type(owner), {}).get(callee.attr)
        if not model:
            return _call_with_arguments(node, state, attribute(state, callee.attr, owner))
        args = [owner, *(evaluate(argument, state) for argument in node.args)]
        return library.apply(state, callee.attr, model, args, keywords_of(node, state))

    return each(state, evaluate(callee.value, state), call_method)


def _call_with_arguments(node: ast.Call, state: State, function: Value) -> Value:
    args = _arguments(node, state, function)
    options = keywords_of(node, state)
    return each(state, function, lambda option: call(state, option, args, options))


def is_real(value: Value, *candidates: object) -> bool:
    """Say whether a value is one of these real objects."""
    return isinstance(value, Opaque) and any(value.real is each for each in candidates)


def _arguments(node: ast.Call, state: State, function: Value) -> list[Value]:
    """Evaluate the positional arguments. A comprehension that is used up at once is a Stream."""
    match node.args:
        case [ast.ListComp() as source] if is_real(function, len):
            return [stream_of(source, state)]
        case [source] if is_real(function, *library.CONSUMERS) and not node.keywords:
            if is_real(function, all) and isinstance(node.func, ast.Name) and node.func.id == "all":
                source = _flattened(source)
            return [_consumed(source, state)]
        case [ast.GeneratorExp() as source, *rest]:
            takes_more = is_real(function, sum) or is_real(function, max, min) and not rest
            # The generator really runs after the other arguments, so they must change nothing.
            later = (part for other in [*rest, *node.keywords] for part in ast.walk(other))
            if takes_more and not any(isinstance(part, ast.Call) for part in later):
                return [stream_of(source, state), *(evaluate(other, state) for other in rest)]
    return [evaluate(argument, state) for argument in node.args]


def _consumed(node: ast.expr, state: State) -> Value:
    """Evaluate the one argument of a function that goes through it, such as `sum`."""
    if isinstance(node, ast.GeneratorExp):
        return stream_of(node, state)
    if isinstance(node, ast.ListComp):  # which runs to its end, even inside `any`
        return Stream(streams.finished(state, stream_of(node, state).events))
    return source_of(node, state)(state)


def _flattened(node: ast.expr) -> ast.expr:
    """Turn `all(all(... for q) for p)` into one `all`, which the solver finds far easier."""
    match node:
        case ast.GeneratorExp(ast.Call(ast.Name("all"), [ast.GeneratorExp() as inner], []), loops):
            inner_targets = assigned_in(loop.target for loop in inner.generators)
            outer_targets = assigned_in(loop.target for loop in loops)
            outer_names = names_in([*loops, inner.generators[0].iter], ast.expr_context)
            if not outer_names & inner_targets and "all" not in outer_targets | inner_targets:
                merged = ast.GeneratorExp(inner.elt, loops + inner.generators)
                return _flattened(ast.copy_location(merged, node))
    return node


def call(
    state: State, function: Value, args: Sequence[Value], options: Mapping[str, Value]
) -> Value:
    """Call a function: by its model if it has one, or else by running its source."""
    if isinstance(function, Closure):
        return call_closure(state, function, args, options)
    if not isinstance(function, Opaque):
        raise Unsupported("this is not a function")
    name = "print" if is_real(function, library.PRINT) else getattr(function.real, "__name__", "it")
    for table in (state.specification.models, library.FUNCTIONS):
        if model := library.find(table, function):
            return library.apply(state, name, model, args, options)
    if is_real(function, *library.ITERATORS):
        raise Unsupported(f"`{name}` is modelled only straight after `for ... in`")
    if is_real(function, *OVER_A_GRID):
        raise Unsupported(f"in place of `{name}`, put a loop over the columns in one over the rows")
    if is_real(function, str):
        raise Unsupported(
            "`str` is not modelled. For the digits of a number, `n % 10` is the last and `n // 10` "
            "is the others. A clause can use those in a helper that calls itself"
        )
    if is_real(function, input):
        raise Unsupported("`input` is not modelled: give the function a parameter for that value")
    if is_real(function, type):
        raise Unsupported("`type` is not modelled: write `isinstance(x, int)` for `type(x) == int`")
    real = library.find(recursion.STAND_INS, function) or function.real
    if not inspect.isfunction(real) or in_numpy(real):
        raise Unsupported(f"`{name}` is not modelled: if you can, do its work yourself")

    if is_students(real.__code__) or not is_students(state.frame.function.__code__):
        return call_closure(state, functions.closure_of(real, state), args, options)
    # This is a library's function, so put any trouble down to the line that calls it.
    since = len(state.goals)
    try:
        return call_closure(state, functions.closure_of(real, state), args, options)
    except Unsupported:
        raise Unsupported(f"this call of `{name}` is not modelled: do its work yourself") from None
    finally:
        for goal in state.goals[since:]:
            if goal.kind is Kind.EXACT:
                goal.place = state.place


def call_closure(
    state: State, closure: Closure, args: Sequence[Value], options: Mapping[str, Value]
) -> Value:
    """Run a function's source, unless it calls itself."""
    frame = functions.new_frame(state, closure, args, options)
    names_read, has_inner_functions = _survey(closure.node)
    if isinstance(closure.node, ast.FunctionDef) and closure.node.name in names_read - frame.names:
        return recursion.call_recursive(state, closure, frame)
    result = functions.run(state, closure, frame)
    if not has_inner_functions:  # nothing can see its variables now, and joining them takes time
        for name in sorted(frame.names):
            del state.store[Variable(frame, name)]
    return result


@lru_cache(maxsize=256)
def _survey(node: ast.AST) -> tuple[set[str], bool]:
    """Return the names that a function reads, and whether it has functions inside it."""
    inside = [part for part in ast.walk(node) if isinstance(part, ast.FunctionDef | ast.Lambda)]
    return names_in([node], ast.Load), len(inside) > 1
