"""Making a function, and running its source in a frame of its own."""

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.nodes.dispatch import evaluate, execute, expression, statement
from lifeteach_tools.prover.model.operations import library
from lifeteach_tools.prover.model.symbolic.state import Leaving, State, Variable
from lifeteach_tools.prover.model.symbolic.values import UNSET, Closure, Frame, Value
from lifeteach_tools.prover.model.syntax import require_readable
from lifeteach_tools.running.source import assigned_in, defaults, surroundings

NO_RECURSION = (
    "a function that calls itself is modelled only as a helper for a clause. Write the code with a "
    "loop, and use the recursive version in `ensures`"
)


def closure_of(function: Callable[..., object], state: State) -> Closure:
    """Model a real function."""
    node = require_readable(function)
    given = {name: library.from_python(state, real) for name, real in defaults(function).items()}
    return Closure(node, function, given)


@expression.register
def _lambda(node: ast.Lambda | ast.FunctionDef, state: State) -> Value:
    """Make a function that is written inside another. Its defaults are evaluated now."""
    signature = node.args
    positional = signature.posonlyargs + signature.args
    optional = positional[len(positional) - len(signature.defaults) :] + signature.kwonlyargs
    pairs = zip(optional, [*signature.defaults, *signature.kw_defaults], strict=True)
    given = {name.arg: evaluate(default, state) for name, default in pairs if default}
    return Closure(node, state.frame.function, given, state.frame)


@statement.register
def _def(node: ast.FunctionDef, state: State) -> None:
    state.store[Variable(state.frame, node.name)] = _lambda(node, state)
    notes = [part.annotation for part in ast.walk(node.args) if isinstance(part, ast.arg)]
    for note in filter(None, [*notes, node.returns]):
        if not _is_harmless(note, state):
            raise Unsupported(f"take out the annotation `{ast.unparse(note)}`")


def _is_harmless(annotation: ast.expr, state: State) -> bool:
    """Before Python 3.14, a `def` works out its annotations, and they can raise."""
    for part in ast.walk(annotation):
        if isinstance(part, ast.Call) or isinstance(part, ast.Name) and state.variable(part.id):
            return False
    try:
        eval(ast.unparse(annotation), surroundings(state.frame.function))
    except Exception:
        return False
    return True


def new_frame(
    state: State, closure: Closure, args: Sequence[Value], options: Mapping[str, Value]
) -> Frame:
    """Match a call's arguments to the parameters, and put them in the store."""
    signature = closure.node.args
    positional = [each.arg for each in signature.posonlyargs + signature.args]
    nameable = {each.arg for each in signature.args + signature.kwonlyargs}
    by_position = dict(zip(positional, args, strict=False))
    values = {**closure.defaults, **by_position, **options}
    too_many = len(args) > len(positional)
    badly_named = options.keys() - (nameable - by_position.keys())
    if too_many or badly_named or values.keys() != {*positional, *nameable}:
        raise Unsupported("the arguments do not match the function's parameters")
    body = closure.node.body if isinstance(closure.node, ast.FunctionDef) else []
    names = values.keys() | assigned_in(body)
    calls = (*state.frame.calls, closure.node)
    frame = Frame(closure.function, names, closure.parent, state.frame.role, calls)
    for name in sorted(names):
        state.store[Variable(frame, name)] = values.get(name, UNSET)
    return frame


def run(state: State, closure: Closure, frame: Frame) -> Value:
    """Run a function's body, and return what it returns."""
    node = closure.node
    if state.frame.calls.count(node) > state.logic.instances + 1:  # by way of another function
        raise Unsupported(NO_RECURSION)
    with state.in_frame(frame), state.at(node):
        if isinstance(node, ast.Lambda):
            return evaluate(node.body, state)
        return state.gather(Leaving.RETURN, partial(execute, node.body, state))
