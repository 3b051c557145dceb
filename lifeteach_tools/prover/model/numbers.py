"""Arithmetic on whole numbers and booleans, Python's and NumPy's.

The type of a result is found by trying the operation on real values, so it is NumPy's own answer.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from math import prod
from typing import Any

import numpy as np

from lifeteach_tools.prover.model.machine import Machine
from lifeteach_tools.prover.model.terms import (
    Cond,
    Term,
    between,
    both,
    either,
    floor_divide,
    implies,
    ite,
    known,
    negate,
    remainder,
)
from lifeteach_tools.prover.model.values import Num, boolean
from lifeteach_tools.prover.proof import Unsupported

BOOLEANS, FLOATS = (bool, np.bool_), (float, np.float64)
INTEGERS = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64)
KINDS = (int, *BOOLEANS, *FLOATS, *INTEGERS)
EXACT_FLOAT = 2**53  # every whole number up to this is a float

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@cache
def kind_of(operation: Callable[..., Any], *kinds: type) -> type | None:
    """Return the type of an operation's result, or None if these types do not allow it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return type(operation(*(kind(1) for kind in kinds)))
    except (TypeError, AttributeError):
        return None


def is_one_of(value: Num, kinds: tuple[type, ...]) -> Cond:
    if all(kind in kinds for kind in value.kinds):
        return True
    return either(*(when for kind, when in value.kinds.items() if kind in kinds))


def fits(n: Term, kind: type) -> Cond:
    if kind in FLOATS:
        return between(-EXACT_FLOAT, n, EXACT_FLOAT)
    limits = np.iinfo(kind)
    return between(int(limits.min), n, int(limits.max) + 1)


def too_large(kind: type = np.int64) -> str:
    return f"a number may not fit in {kind.__name__}. Use a list, or bound it in a clause"


def manageable(n: Term) -> Term:
    """The solver is given each number as text, of which Python makes only so much."""
    if isinstance(n, int) and n.bit_length() > 4000:
        raise Unsupported("a number of over 1,200 digits is not modelled: use a smaller one")
    return n


def wrapped(n: Term, kind: type) -> Term:
    """Return what is left of a number in one of NumPy's integers, which overflow in silence."""
    limits = np.iinfo(kind)
    low = int(limits.min)
    return ite(known(fits(n, kind)), n, remainder(n - low, 2**limits.bits) + low)


def result_kinds(m: Machine, operation: Callable[..., Any], *args: Num) -> Mapping[type, Cond]:
    kinds: dict[type, Cond] = {}
    for case in product(*(arg.kinds.items() for arg in args)):
        kind, when = kind_of(operation, *(k for k, _ in case)), both(*(w for _, w in case))
        if kind is None:
            m.require(negate(when))
        elif kind not in KINDS:
            m.limit(negate(when), f"numbers of type {kind.__name__} are not modelled")
        else:
            kinds[kind] = either(kinds.get(kind, False), when)
    return dict.fromkeys(kinds, True) if len(kinds) == 1 else kinds or {int: True}


def _settled(m: Machine, exact: Term, kinds: Mapping[type, Cond], *args: Num) -> Num:
    """Turn the mathematical result of an operation into the value of the right type."""
    n = exact = manageable(known(exact))
    for kind, when in kinds.items():
        if kind is np.bool_:  # on NumPy's booleans, + is "or"
            n = ite(when, ite(known(exact != 0), 1, 0), n)
        elif kind in INTEGERS:
            plain = (implies(is_one_of(a, (int,)), fits(a.n, kind)) for a in args)
            m.limit(implies(when, both(*plain)), too_large(kind))
            n = ite(when, wrapped(exact, kind), n)
        elif kind in FLOATS:
            sizes = both(fits(exact, kind), *(fits(a.n, kind) for a in args))
            m.limit(implies(when, sizes), "a float may be too large to be exact: use integers")
    return Num(n, kinds)


def arithmetic(m: Machine, op: type, a: Num, b: Num) -> Num:
    if op not in OPERATORS:
        raise Unsupported("only whole numbers are modelled, so write `//` in place of `/`")
    kinds = result_kinds(m, OPERATORS[op], a, b)
    if op in (ast.FloorDiv, ast.Mod):
        by_numpy = either(*(when for kind, when in kinds.items() if kind not in (int, float)))
        m.limit(implies(by_numpy, b.n != 0), "NumPy may divide by zero here")
        m.require(either(by_numpy, b.n != 0))
        exact = floor_divide(a.n, b.n) if op is ast.FloorDiv else _remainder(m, a.n, b.n)
    elif op in (ast.BitAnd, ast.BitOr, ast.BitXor):
        exact = _bitwise(m, op, a, b)
    elif op is ast.Pow:
        exact = _power(m, a.n, b.n)
    elif op in (ast.LShift, ast.RShift):
        scale = _power(m, 2, b.n)
        exact = a.n * scale if op is ast.LShift else floor_divide(a.n, scale)
    elif op is ast.Mult and (flags := [x for x in (a, b) if is_one_of(x, BOOLEANS) is True]):
        exact = ite(flags[0].truth, (b if flags[0] is a else a).n, 0)  # and so it stays linear
    else:
        exact = OPERATORS[op](a.n, b.n)
    return _settled(m, exact, kinds, a, b)


def _remainder(m: Machine, a: Term, b: Term) -> Term:
    """The solver is slow to divide by an unknown, and `(k + 1) % n` has no need to."""
    if isinstance(b, int):
        return remainder(a, b)
    near, once_round = between(-b, a, 2 * b), ite(a < 0, a + b, ite(a < b, a, a - b))
    return ite(m.decided(near), once_round, remainder(a, b))


def _bitwise(m: Machine, op: type, a: Num, b: Num) -> Term:
    if isinstance(a.n, int) and isinstance(b.n, int):
        return OPERATORS[op](a.n, b.n)
    if op is ast.BitAnd and isinstance(b.n, int) and b.n >= 0 and b.n & (b.n + 1) == 0:
        return remainder(a.n, b.n + 1)
    small = both(between(0, a.n, 2), between(0, b.n, 2))
    m.limit(
        small,
        "&, | and ^ are modelled on 0 and 1, and & with masks such as 31. They bind more "
        "tightly than ==, so a comparison beside one needs brackets",
    )
    ones = a.n + b.n
    on = known(ones == 2 if op is ast.BitAnd else ones > 0 if op is ast.BitOr else ones == 1)
    if all(is_one_of(x, BOOLEANS) is True for x in (a, b)):
        return ite(on, 1, 0)
    # A clause that was exact of constants is assumed of unknowns, so a wrong value will not do.
    return ite(known(small), ite(on, 1, 0), m.logic.unmodelled(op.__name__, a.n, b.n))


def _power(m: Machine, base: Term, exponent: Term) -> Term:
    m.limit(exponent >= 0, "a negative power or shift is not modelled")
    if not isinstance(exponent, int):
        return m.logic.power(base, exponent, m.assume)
    if exponent > (1000 if isinstance(base, int) else 8):
        raise Unsupported("this power is too high to be modelled")
    return prod([base] * exponent)


def unary(m: Machine, operation: Callable[..., Any], a: Num) -> Num:
    kinds = result_kinds(m, operation, a)
    if operation is operator.invert:  # which is `not` on NumPy's booleans
        exact = ite(is_one_of(a, (np.bool_,)), 1 - a.n, -a.n - 1)
    else:
        exact = ite(known(a.n < 0), -a.n, a.n) if operation is abs else operation(a.n)
    return _settled(m, exact, kinds)


def compare(m: Machine, op: type, a: Num, b: Num) -> Num:
    for x, y in ((a, b), (b, a)):
        whole = is_one_of(y, (int, np.int64))
        for kind, room in ((np.bool_, np.int64), (np.float64, float), (float, float)):
            if kind in x.kinds and whole is not False:
                mixed = both(x.kinds[kind], whole)
                m.limit(implies(mixed, fits(y.n, room)), too_large())
    return compared(op, a, b, result_kinds(m, OPERATORS[op], a, b))


def compared(op: type, a: Num, b: Num, kinds: Mapping[type, Cond]) -> Num:
    if op in (ast.Eq, ast.NotEq) and all(is_one_of(x, BOOLEANS) is True for x in (a, b)):
        return boolean(known(OPERATORS[op](a.truth, b.truth)), kinds)
    return boolean(known(OPERATORS[op](a.n, b.n)), kinds)


def as_index(m: Machine, value: Any) -> Term:
    """Return a number that Python would take as an index, a length or the end of a range."""
    number = m.number(value)
    m.require(is_one_of(number, (int, bool, *INTEGERS)))
    return number.n


def converted(m: Machine, value: Any, kind: type) -> Num:
    """Return a number as it is after being stored in an array of this type."""
    number = m.number(value)
    if kind in INTEGERS or kind in FLOATS:
        alike = is_one_of(number, (kind, *BOOLEANS))
        m.limit(either(alike, fits(number.n, kind)), too_large(kind))
    return retyped(number, kind)


def retyped(number: Num, kind: type) -> Num:
    return boolean(number.truth, {kind: True}) if kind in BOOLEANS else Num(number.n, {kind: True})
