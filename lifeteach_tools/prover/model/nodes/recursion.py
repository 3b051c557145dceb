"""A function that calls itself, as a clause may use to say what a loop works out.

It becomes two uninterpreted functions of its numbers: whether it returns, and what. Its body gives
an equation for each, which is true of the real function even if that sometimes never returns.
For `def f(n): return 0 if n == 0 else n + f(n - 1)`, they are:

    returns(n) == (n == 0 or returns(n - 1))
    if returns(n), then value(n) == (0 if n == 0 else n + value(n - 1))
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import z3

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.nodes import functions
from lifeteach_tools.prover.model.operations.sequences import sequence
from lifeteach_tools.prover.model.symbolic.guards import attempt, number, require
from lifeteach_tools.prover.model.symbolic.logic import Bound
from lifeteach_tools.prover.model.symbolic.state import DeadEnd, Recurrence, State, Variable
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    always,
    between,
    both,
    implies,
    lift,
    mentions,
)
from lifeteach_tools.prover.model.symbolic.values import (
    NOTHING,
    Array,
    Closure,
    Frame,
    List,
    Num,
    Role,
    String,
    Value,
    boolean,
)
from lifeteach_tools.running.source import parameters

DEPTH = 2  # how many times the solver may use the equation, starting from one call
RULES = "a function that calls itself must take and return integers, and pass any list on as it is"


def _factorial(n: int) -> int:
    return 1 if n <= 0 else n * _factorial(n - 1)


def _comb(n: int, k: int) -> int:
    return 0 if k > n else 1 if k <= 0 else _comb(n - 1, k - 1) + _comb(n - 1, k)


def _gcd(a: int, b: int) -> int:
    return abs(a) if b == 0 else _gcd(b, a % b)


def factorial(n: int, /) -> int:
    assert len(range(n, 0)) == 0  # which raises, as the real one does, unless n is 0, 1, 2, ...
    return _factorial(int(n))


def comb(n: int, k: int, /) -> int:
    assert len(range(n, 0)) == 0 and len(range(k, 0)) == 0
    return _comb(int(n), int(k))


def gcd(a: int, b: int, /) -> int:
    range(a, b)  # which raises unless both are integers
    return _gcd(int(a), int(b))


# The model reads the source of these in place of the real ones, which have none.
STAND_INS: dict[object, Callable[..., Any]] = {
    math.factorial: factorial,
    math.comb: comb,
    math.gcd: gcd,
}
ALWAYS_RETURN = (_factorial, _comb, _gcd)


def call_recursive(state: State, closure: Closure, frame: Frame) -> Value:
    """Call a function that names itself. The frame holds the arguments."""
    if closure.parent or frame.role is Role.CODE and closure.function not in ALWAYS_RETURN:
        raise Unsupported(functions.NO_RECURSION)
    depth = state.frame.calls.count(closure.node)
    if state.logic.small:  # a counterexample is small, so the calls can be followed
        if depth > state.logic.instances:
            state.assume(False)
            raise DeadEnd
        return functions.run(state, closure, frame)

    given = {name: state.store[Variable(frame, name)] for name in parameters(closure.function)}
    numbers = [value.n for value in given.values() if isinstance(value, Num)]
    key = (closure.function, *(_identity(state, value) for value in given.values()))
    if key not in state.recurrences:
        if depth or not numbers:
            raise Unsupported(RULES)
        _define(state, closure, given, key)
    recurrence = state.recurrences[key]
    require(state, closure.function in ALWAYS_RETURN or recurrence.returns(*numbers))
    n = recurrence.value(*numbers)
    return boolean(n != 0) if recurrence.kind is bool else Num(n)


def _identity(state: State, argument: Value) -> object:
    """Identify an argument apart from its number. Another list means another function."""
    match argument:
        case Num() if list(argument.kinds) == [int]:
            return int
        case String():
            return argument
        case Array(is_view=False):
            return state.store[argument.location]
        case List():  # a list inside it could change while it stays the same, so allow none
            items = sequence(state, argument)
            typical = items.item(state.fresh("index"))
            if isinstance(typical, Num) or typical is NOTHING:
                return argument.kind, items
    raise Unsupported(RULES)


def _lengths(state: State, argument: Value) -> Iterable[Term]:
    """Return the length of each side of an array, or of each span of a list."""
    if isinstance(argument, Array):
        return argument.shape
    return [] if isinstance(argument, Num) else [s.length for s in sequence(state, argument).spans]


def _define(
    state: State, closure: Closure, given: dict[str, Value], key: tuple[object, ...]
) -> None:
    """Make the Recurrence for a function and these lists, and add its equations as axioms."""
    logic = state.logic
    unknowns = {n: logic.function(n, 0)() for n, value in given.items() if isinstance(value, Num)}
    variables = list(unknowns.values())
    arguments = given | {name: Num(unknown) for name, unknown in unknowns.items()}
    # An axiom holds on every path, and on another one a slice's length may come out negative.
    makes_sense = both(*(n >= 0 for value in given.values() for n in _lengths(state, value)))

    def body(inner: Recurrence) -> tuple[Formula, Term] | None:
        """Run the body for any numbers, with `inner` standing for the calls that it makes.

        Return when it returns, and what. None means that no plain equation can say so.
        """
        side = replace(
            state,
            path=(),
            bounds=tuple(Bound(variable, 0, 0) for variable in variables),
            sizes=(),
            facts=[],
            goals=[],
        )
        state.recurrences[key] = inner
        try:
            returns, result = attempt(side, run)
        finally:
            del state.recurrences[key]
        if returns is False or list(result.kinds) != [inner.kind] or side.facts or side.goals:
            return None
        return returns, result.n

    def run(now: State) -> Num:
        frame = functions.new_frame(now, closure, list(arguments.values()), {})
        return number(now, functions.run(now, closure, frame))

    def plainly_returns(recurrence: Recurrence, k: int) -> bool:
        """Prove by induction that it returns, if each call has a smaller k-th number."""
        found = body(recurrence._replace(returns=lambda *n: between(0, n[k], variables[k])))
        return found is not None and always(found[0])

    def equation(outer: Recurrence, inner: Recurrence) -> Formula | None:
        """Define `outer` by the body, whose own calls are to `inner`, and say that they agree."""
        found = body(inner)
        if found is None:
            return None
        returns, n = found
        value = outer.value(*variables)
        does_return = outer.returns(*variables)
        law = both(
            value == inner.value(*variables),
            does_return == inner.returns(*variables),
            does_return == lift(returns),
            implies(both(makes_sense, returns), value == n),
        )
        if any(mentions(law, bound.variable) for bound in state.bounds):
            return None  # its list is another for each p of an `all(...)`, as `a[:p]` is
        axiom: Formula = z3.ForAll(variables, law, patterns=[value, does_return])
        return axiom

    for kind in (int, bool):  # what it might return
        # Each level has its own names, so that using an equation cannot go on for ever.
        levels = [
            Recurrence(
                logic.function("value", len(variables)),
                logic.function("returns", len(variables), boolean=True),
                kind,
            )
            for _ in range(DEPTH + 1)
        ]
        equations = [e for pair in pairwise(levels) if (e := equation(*pair)) is not None]
        if len(equations) == DEPTH:
            logic.axioms += equations
            recurrence = levels[0]
            if any(plainly_returns(recurrence, k) for k in range(len(variables))):
                logic.axioms.append(z3.ForAll(variables, recurrence.returns(*variables)))
            state.recurrences[key] = recurrence
            return
    raise Unsupported(RULES)
