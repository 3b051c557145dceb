"""Arithmetic on whole numbers and booleans, Python's and NumPy's.

The type of a result is found by trying the operation on real values, so it is NumPy's own answer.
"""

import operator
import warnings
from collections.abc import Callable
from functools import cache
from itertools import product
from math import prod
from typing import Any

import numpy as np

from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.symbolic.guards import guard, may_overflow, number, require
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    absolute,
    between,
    both,
    either,
    floor_divide,
    implies,
    ite,
    negate,
    remainder,
    simplify,
)
from lifeteach_tools.prover.model.symbolic.values import Kinds, Num, Value, boolean

Operation = Callable[..., Any]  # such as operator.add, which takes real numbers and terms alike

BOOLEANS = (bool, np.bool_)
FLOATS = (float, np.float64)
INTEGERS = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64)
KINDS = (int, *BOOLEANS, *FLOATS, *INTEGERS)
EXACT_FLOAT = 2**53  # every whole number up to this is a float


@cache
def kind_of(operation: Operation, *kinds: type) -> type | None:
    """Return the type of an operation's result, or None if these types do not allow it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return type(operation(*(kind(1) for kind in kinds)))
    except (TypeError, AttributeError):
        return None


def is_one_of(value: Num, kinds: tuple[type, ...]) -> Formula:
    """Say that a number has one of these types."""
    if all(kind in kinds for kind in value.kinds):
        return True
    return either(*(when for kind, when in value.kinds.items() if kind in kinds))


def is_boolean(value: Num) -> bool:
    """Say whether a number is a boolean on every path."""
    return is_one_of(value, BOOLEANS) is True


def fits(n: Term, kind: type = np.int64) -> Formula:
    """Say that a number can be held exactly by one of NumPy's integers, or by a float."""
    if kind in FLOATS:
        return between(1 - EXACT_FLOAT, n, EXACT_FLOAT)
    limits = np.iinfo(kind)
    return between(int(limits.min), n, int(limits.max) + 1)


def manageable(n: Term) -> Term:
    """Refuse a huge constant. The solver is given each as text, and Python limits its length."""
    if isinstance(n, int) and n.bit_length() > 4000:
        raise Unsupported("a number of over 1,200 digits is not modelled: use a smaller one")
    return n


def wrapped(n: Term, kind: type) -> Term:
    """Return what is left of a number in one of NumPy's integers, which overflow in silence."""
    limits = np.iinfo(kind)
    low = int(limits.min)
    return ite(simplify(fits(n, kind)), n, remainder(n - low, 2**limits.bits) + low)


def result_kinds(state: State, operation: Operation, *operands: Num) -> Kinds:
    """Work out the type of a result for each way in which the operands may be typed."""
    kinds: dict[type, Formula] = {}
    for case in product(*(operand.kinds.items() for operand in operands)):
        types, conditions = zip(*case, strict=True)
        kind = kind_of(operation, *types)
        when = both(*conditions)
        if kind is None:
            require(state, negate(when))
        elif kind not in KINDS:
            raise Unsupported(f"numbers of type {kind.__name__} are not modelled")
        else:
            kinds[kind] = either(kinds.get(kind, False), when)
    if len(kinds) > 1:
        return kinds
    return dict.fromkeys(kinds or [int], True)  # with none, it has raised and any type will do


def _typed(state: State, operation: Operation, exact: Term, kinds: Kinds, *operands: Num) -> Num:
    """Turn the mathematical result of an operation into the value that its type can hold."""
    exact = manageable(simplify(exact))
    n = exact
    for kind, when in kinds.items():
        if kind is np.bool_:  # on NumPy's booleans, + is "or"
            n = ite(when, ite(simplify(exact != 0), 1, 0), n)
        elif kind in INTEGERS:  # NumPy first turns any Python int into this type
            plain = (implies(is_one_of(x, (int,)), fits(x.n, kind)) for x in operands)
            may_overflow(state, Limit.OPERAND, implies(when, both(*plain)), kind)
            n = ite(when, wrapped(exact, kind), n)
        elif kind in FLOATS:
            terms = [x.n for x in operands]
            small = implies(when, both(*(fits(x, kind) for x in (exact, *terms))))
            n = guard(state, Limit.LARGE_FLOAT, small, n, *terms, detail=operation)
    return Num(n, kinds)


def arithmetic(state: State, operation: Operation, a: Num, b: Num) -> Num:
    """Apply a binary operator: find the mathematical result, and then fit it to its type."""
    kinds = result_kinds(state, operation, a, b)
    match operation:
        case operator.floordiv | operator.mod:
            exact = _divide(state, operation, a.n, b.n, kinds)
        case operator.and_ | operator.or_ | operator.xor:
            exact = _bitwise(state, operation, a, b)
        case operator.pow:
            exact = _power(state, a.n, b.n)
        case operator.lshift:
            exact = a.n * _power(state, 2, b.n)
        case operator.rshift:
            exact = floor_divide(a.n, _power(state, 2, b.n))
        case operator.mul if is_boolean(a):  # said without a product, which the solver finds hard
            exact = ite(a.truth, b.n, 0)
        case operator.mul if is_boolean(b):
            exact = ite(b.truth, a.n, 0)
        case _:
            exact = operation(a.n, b.n)
    return _typed(state, operation, exact, kinds, a, b)


def _divide(state: State, operation: Operation, a: Term, b: Term, kinds: Kinds) -> Term:
    """Model `//` and `%`."""
    by_numpy = either(*(when for kind, when in kinds.items() if kind not in (int, float)))
    require(state, either(by_numpy, b != 0))  # NumPy only warns
    quotient, rest = state.logic.divmod(a, b)
    exact = quotient if operation is operator.floordiv else rest
    if operation is operator.mod and not isinstance(b, int):  # `(k + 1) % n` needs no division
        once_round = ite(a < 0, a + b, ite(a < b, a, a - b))
        exact = ite(state.decided(between(-b, a, 2 * b)), once_round, exact)
    allowed = implies(by_numpy, b != 0)
    return guard(state, Limit.NUMPY_DIVISION, allowed, exact, a, b, detail=operation)


def _bitwise(state: State, operation: Operation, a: Num, b: Num) -> Term:
    """Model `&`, `|` and `^`: on constants, on 0 and 1, and `&` with a mask such as 31."""
    if isinstance(a.n, int) and isinstance(b.n, int):
        return int(operation(a.n, b.n))
    is_mask = isinstance(b.n, int) and b.n >= 0 and b.n & (b.n + 1) == 0
    if operation is operator.and_ and is_mask:
        return remainder(a.n, b.n + 1)
    ones = a.n + b.n
    is_set = {operator.and_: ones == 2, operator.or_: ones > 0, operator.xor: ones == 1}[operation]
    bits = both(*(is_boolean(x) or between(0, x.n, 2) for x in (a, b)))
    exact = ite(simplify(is_set), 1, 0)
    return guard(state, Limit.BITWISE, bits, exact, a.n, b.n, detail=operation)


def _power(state: State, base: Term, exponent: Term) -> Term:
    """Model `**`. An unknown exponent is written out for a counterexample, or else has an axiom."""
    if isinstance(exponent, int):
        if exponent > (1000 if isinstance(base, int) else 8):
            raise Unsupported("this power is too high to be modelled")
        exact = prod([base] * max(exponent, 0))
    elif state.logic.small:
        most = state.logic.instances
        state.assume(exponent <= most)
        exact = sum(ite(exponent == k, prod([base] * k), 0) for k in range(most + 1))
    else:
        exact = state.logic.power(base, exponent)
    return guard(state, Limit.NEGATIVE_POWER, exponent >= 0, exact, base, exponent)


def unary(state: State, operation: Operation, a: Num) -> Num:
    """Apply `-`, `+`, `~` or `abs`."""
    kinds = result_kinds(state, operation, a)
    if operation is operator.invert:  # which is `not` on NumPy's booleans
        exact = ite(is_one_of(a, (np.bool_,)), 1 - a.n, -a.n - 1)
    elif operation is abs:
        exact = absolute(a.n)
    else:
        exact = operation(a.n)
    return _typed(state, operation, exact, kinds, a)


def compare(state: State, operation: Operation, a: Num, b: Num) -> Num:
    """Compare two numbers. To meet a boolean or a float, NumPy first converts a Python int."""
    for x, y in ((a, b), (b, a)):
        for kind, room in ((np.bool_, np.int_), (np.float64, float)):
            if kind in x.kinds and int in y.kinds:
                mixed = both(x.kinds[kind], y.kinds[int])
                may_overflow(state, Limit.COMPARISON, implies(mixed, fits(y.n, room)))
    return compared(operation, a, b, result_kinds(state, operation, a, b))


def compared(operation: Operation, a: Num, b: Num, kinds: Kinds) -> Num:
    """Compare two numbers whose types `compare` has already allowed."""
    if operation in (operator.eq, operator.ne) and is_boolean(a) and is_boolean(b):
        return boolean(simplify(operation(a.truth, b.truth)), kinds)
    return boolean(simplify(operation(a.n, b.n)), kinds)


def as_index(state: State, value: Value) -> Term:
    """Return a number that Python would take as an index, a length or the end of a range."""
    found = number(state, value)
    result_kinds(state, operator.index, found)  # only older NumPys allow their booleans here
    return found.n


def convertible(value: Num, kind: type) -> Formula:
    """Say that a number keeps its value when it is given this type, or becomes a boolean."""
    if kind in INTEGERS or kind in FLOATS:
        return either(is_one_of(value, (kind, *BOOLEANS)), fits(value.n, kind))
    return True


def converted(state: State, value: Value, kind: type) -> Num:
    """Return a number as it is after being stored in an array of this type."""
    found = number(state, value)
    if kind in BOOLEANS:
        return retyped(found, kind)
    unchanged = convertible(found, kind)
    n = guard(state, Limit.CONVERSION, unchanged, found.n, found.n, detail=kind)
    return Num(n, {kind: True})


def retyped(value: Num, kind: type) -> Num:
    """Give another type to a number that is `convertible` to it."""
    return boolean(value.truth, {kind: True}) if kind in BOOLEANS else Num(value.n, {kind: True})
