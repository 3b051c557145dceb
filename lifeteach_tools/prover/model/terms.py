"""Formulas and integers for the solver. Whatever is known already stays a Python bool or int.

z3's own operators spend ten times as long on checking their arguments as on their work, so the
commonest are made here with its plain C functions.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import z3

Cond = Any  # a z3 formula, or a bool
Formula = Any
Term = Any  # a z3 integer, or an int


def both(*conditions: Cond) -> Cond:
    open_ = [c for c in conditions if c is not True]
    if any(c is False for c in open_):
        return False
    return True if not open_ else open_[0] if len(open_) == 1 else _joined(z3.Z3_mk_and, open_)


def either(*conditions: Cond) -> Cond:
    open_ = [c for c in conditions if c is not False]
    if any(c is True for c in open_):
        return True
    return False if not open_ else open_[0] if len(open_) == 1 else _joined(z3.Z3_mk_or, open_)


def _joined(make: Any, parts: list[Cond]) -> Cond:
    array = (z3.Ast * len(parts))(*(part.ast for part in parts))
    return z3.BoolRef(make(parts[0].ctx_ref(), len(parts), array), parts[0].ctx)


def negate(condition: Cond) -> Cond:
    if isinstance(condition, bool):
        return not condition
    return z3.BoolRef(z3.Z3_mk_not(condition.ctx_ref(), condition.ast), condition.ctx)


def implies(condition: Cond, claim: Cond) -> Cond:
    return either(negate(condition), claim)


_integer = lru_cache(maxsize=256)(z3.IntVal)


def lift(value: Any) -> Any:
    """Return a bool or an int as the solver's own."""
    if isinstance(value, bool):
        return z3.BoolVal(value)
    return _integer(value) if isinstance(value, int) else value


def known(value: Any) -> Any:
    """Simplify a formula or a term, to a Python bool or int if it is a constant."""
    if isinstance(value, int):
        return value
    simple = z3.simplify(value)
    if isinstance(simple, z3.IntNumRef):
        return simple.as_long()
    if isinstance(simple, z3.BoolRef):
        return {1: True, -1: False}.get(z3.Z3_get_bool_value(simple.ctx_ref(), simple.ast), simple)
    return simple


def same(a: Any, b: Any) -> bool:
    """Say whether two terms are written alike."""
    if isinstance(a, int) or isinstance(b, int):
        return type(a) is type(b) and a == b
    return bool(a.eq(b))


def ite(condition: Cond, yes: Any, no: Any) -> Any:
    """Return `yes if condition else no`, for two terms or two formulas."""
    if condition is True or same(yes, no):
        return yes
    if condition is False:
        return no
    if isinstance(no, bool):
        return implies(condition, yes) if no else both(condition, yes)
    if isinstance(yes, bool):
        return either(condition, no) if yes else both(negate(condition), no)
    yes, no = lift(yes), lift(no)
    made = z3.Z3_mk_ite(condition.ctx_ref(), condition.ast, yes.ast, no.ast)
    return (z3.BoolRef if isinstance(yes, z3.BoolRef) else z3.ArithRef)(made, condition.ctx)


def least(a: Term, b: Term) -> Term:
    return ite(known(a <= b), a, b)


def greatest(a: Term, b: Term) -> Term:
    return ite(known(a >= b), a, b)


def between(low: Term, value: Term, high: Term) -> Cond:
    return both(_at_most(low, value), negate(_at_most(high, value)))


def _at_most(a: Term, b: Term) -> Cond:
    if isinstance(a, int) and isinstance(b, int):
        return a <= b
    a, b = lift(a), lift(b)
    return z3.BoolRef(z3.Z3_mk_le(a.ctx_ref(), a.ast, b.ast), a.ctx)


def floor_divide(a: Term, b: Term) -> Term:
    """Divide as Python does. The solver's own division rounds up when `b` is negative."""
    if isinstance(a, int) and isinstance(b, int):
        return a // b if b else 0
    return ite(known(b > 0), lift(a) / b, lift(-a) / -b)


def remainder(a: Term, b: Term) -> Term:
    if isinstance(a, int) and isinstance(b, int):
        return a % b if b else 0
    return ite(known(b > 0), lift(a) % b, -(lift(-a) % -b))


def substitute(value: Any, *pairs: tuple[Any, Any]) -> Any:
    if isinstance(value, int):
        return value
    return z3.substitute(value, *((old, lift(new)) for old, new in pairs))


def mentions(value: Any, variable: Term) -> bool:
    return not same(value, substitute(value, (variable, 0)))


def parts_with(value: Any, variable: Term) -> Iterator[Any]:
    """Yield each part of a term that mentions a variable, once. A "for all" is one part."""
    waiting, seen = [value], set()
    for part in waiting:
        if mentions(part, variable) and part.get_id() not in seen:
            seen.add(part.get_id())
            waiting += [] if z3.is_quantifier(part) else part.children()
            yield part


def always(condition: Cond) -> bool:
    """Say whether a little arithmetic shows a formula to be true, whatever else is known."""
    if isinstance(condition := known(condition), bool):
        return condition
    solver = z3.SimpleSolver()
    solver.set(rlimit=50_000, ctrl_c=False)
    solver.add(negate(condition))
    return bool(solver.check() == z3.unsat)
