"""Formulas and integers for the solver. Whatever is known already stays a Python bool or int.

z3's own operators spend ten times as long on checking their arguments as on their work, so the
commonest are made here with its plain C functions.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, cached_property
from typing import TypeVar, cast

import z3

Formula = z3.BoolRef | bool
Term = z3.ArithRef | int
Expression = z3.ExprRef | int  # either of those
T = TypeVar("T", Formula, Term, Expression)


class Workspace:
    """The z3 context in which one proof's terms are made. See `solver.fresh_context`."""

    def __init__(self) -> None:
        self.integer = cache(lambda n: z3.IntVal(n, self.context))
        self.interrupted = False  # by the user

    @cached_property
    def context(self) -> z3.Context:
        context = z3.Context()
        # Python may free a term on one thread while the solver is at work on another.
        z3.Z3_enable_concurrent_dec_ref(context.ref())
        return context


WORKSPACE: ContextVar[Workspace] = ContextVar("use the prover's model inside fresh_context()")


def context() -> z3.Context:
    return WORKSPACE.get().context


def named(name: str) -> z3.ArithRef:
    """Return the solver's integer variable of this name."""
    return z3.Int(name, context())


def lift(value: Expression) -> z3.ExprRef:
    """Return a bool or an int as the solver's own."""
    if isinstance(value, bool):
        return z3.BoolVal(value, context())
    return _lift_integer(value) if isinstance(value, int) else value


def _lift_integer(n: Term) -> z3.ArithRef:
    return WORKSPACE.get().integer(n) if isinstance(n, int) else n


def both(*conditions: Formula) -> Formula:
    """Say "and"."""
    return _joined(z3.Z3_mk_and, conditions, neutral=True)


def either(*conditions: Formula) -> Formula:
    """Say "or"."""
    return _joined(z3.Z3_mk_or, conditions, neutral=False)


def _joined(make: Callable[..., z3.Ast], conditions: tuple[Formula, ...], neutral: bool) -> Formula:
    """Join formulas with "and", whose neutral value is True, or with "or", whose is False."""
    parts = []
    for condition in conditions:
        if not isinstance(condition, bool):
            parts.append(condition)
        elif condition is not neutral:
            return condition  # which settles it
    if len(parts) < 2:
        return parts[0] if parts else neutral
    array = (z3.Ast * len(parts))(*(part.ast for part in parts))
    return z3.BoolRef(make(parts[0].ctx_ref(), len(parts), array), parts[0].ctx)


def negate(condition: Formula) -> Formula:
    if isinstance(condition, bool):
        return not condition
    return z3.BoolRef(z3.Z3_mk_not(condition.ctx_ref(), condition.ast), condition.ctx)


def implies(condition: Formula, claim: Formula) -> Formula:
    return either(negate(condition), claim)


def simplify(value: T) -> T:
    """Simplify a formula or a term, to a Python bool or int if it is a constant."""
    if isinstance(value, int):
        return value
    simple = z3.simplify(value)
    if isinstance(simple, z3.IntNumRef):
        return simple.as_long()
    if isinstance(simple, z3.BoolRef):
        truth = z3.Z3_get_bool_value(simple.ctx_ref(), simple.ast)
        if truth != z3.Z3_L_UNDEF:
            return truth == z3.Z3_L_TRUE
    return simple


def same(a: Expression, b: Expression) -> bool:
    """Say whether two terms are written alike."""
    if isinstance(a, int) or isinstance(b, int):
        return type(a) is type(b) and a == b
    return bool(a.eq(b))


def ite(condition: Formula, yes: T, no: T) -> T:
    """If, then, else: return `yes if condition else no`, for two terms or two formulas."""
    if isinstance(condition, bool):
        return yes if condition else no
    if same(yes, no):
        return yes
    if isinstance(yes, z3.BoolRef | bool) and isinstance(no, z3.BoolRef | bool):
        return _ite_of_formulas(condition, yes, no)  # type: ignore[return-value]  # T is Formula
    made = z3.Z3_mk_ite(condition.ctx_ref(), condition.ast, lift(yes).ast, lift(no).ast)
    return cast(T, z3.ArithRef(made, condition.ctx))


def _ite_of_formulas(condition: z3.BoolRef, yes: Formula, no: Formula) -> Formula:
    if isinstance(no, bool):
        return implies(condition, yes) if no else both(condition, yes)
    if isinstance(yes, bool):
        return either(condition, no) if yes else both(negate(condition), no)
    made = z3.Z3_mk_ite(condition.ctx_ref(), condition.ast, yes.ast, no.ast)
    return z3.BoolRef(made, condition.ctx)


def least(a: Term, b: Term) -> Term:
    return ite(simplify(a <= b), a, b)


def greatest(a: Term, b: Term) -> Term:
    return ite(simplify(a >= b), a, b)


def absolute(n: Term) -> Term:
    return ite(simplify(n < 0), -n, n)


def between(low: Term, value: Term, high: Term) -> Formula:
    """Say that low <= value < high."""
    return both(_at_most(low, value), negate(_at_most(high, value)))


def _at_most(a: Term, b: Term) -> Formula:
    if isinstance(a, int) and isinstance(b, int):
        return a <= b
    left = lift(a)
    return z3.BoolRef(z3.Z3_mk_le(left.ctx_ref(), left.ast, lift(b).ast), left.ctx)


def floor_divide(a: Term, b: Term) -> Term:
    """Divide as Python does. The solver's own division rounds up when `b` is negative."""
    if isinstance(a, int) and isinstance(b, int):
        return a // b if b else 0
    return ite(simplify(b > 0), _lift_integer(a) / b, _lift_integer(-a) / -b)


def remainder(a: Term, b: Term) -> Term:
    """Take `a % b` as Python does: the result has the sign of `b`."""
    if isinstance(a, int) and isinstance(b, int):
        return a % b if b else 0
    return ite(simplify(b > 0), _lift_integer(a) % b, -(_lift_integer(-a) % -b))


def substitute(value: T, *pairs: tuple[Expression, Expression]) -> T:
    """Replace the first of each pair with the second."""
    if isinstance(value, int):
        return value
    return z3.substitute(value, *((old, lift(new)) for old, new in pairs))


def mentions(value: Expression, variable: Term) -> bool:
    return not same(value, substitute(value, (variable, 0)))


def parts_with(value: Term, variable: Term) -> Iterator[z3.ExprRef]:
    """Yield each part of a term that mentions a variable, once. A "for all" is one part."""
    waiting = [lift(value)]
    seen = set()
    for part in waiting:
        if mentions(part, variable) and part.get_id() not in seen:
            seen.add(part.get_id())
            if not z3.is_quantifier(part):
                waiting += part.children()
            yield part


def always(condition: Formula) -> bool:
    """Say whether a little arithmetic shows a formula to be true, whatever else is known."""
    condition = simplify(condition)
    if isinstance(condition, bool):
        return condition
    solver = z3.SimpleSolver(condition.ctx)
    solver.set(rlimit=50_000, ctrl_c=False)
    solver.add(negate(condition))
    return bool(solver.check() == z3.unsat)
