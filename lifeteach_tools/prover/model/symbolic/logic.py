"""How to say "for all", "the sum of", a power and a division to the solver.

For a proof they are quantifiers, and functions with axioms. To find a counterexample, every
length is kept `small` and they are written out in full, which leaves the solver plain arithmetic.
"""

from dataclasses import dataclass
from itertools import count

import z3

from lifeteach_tools.prover.model.goals import Unsupported
from lifeteach_tools.prover.model.symbolic.terms import (
    Formula,
    Term,
    always,
    between,
    both,
    context,
    floor_divide,
    greatest,
    implies,
    ite,
    lift,
    mentions,
    named,
    parts_with,
    remainder,
    same,
    simplify,
    substitute,
)


@dataclass(frozen=True, eq=False)
class Bound:
    """A bound variable, such as the p of `all(... for p in range(low, high))`."""

    variable: z3.ArithRef
    low: Term
    high: Term
    backwards: bool = False

    @property
    def in_range(self) -> Formula:
        return between(self.low, self.variable, self.high)


Bounds = tuple[Bound, ...]


class Logic:
    """The functions and axioms of one translation. `small` is 0 for a proof."""

    def __init__(self, small: int) -> None:
        self.small = small
        self.instances = small + 1  # how many values of a bound variable are written out
        self.axioms: list[Formula] = []  # definitions, which are true wherever they are needed
        self.division_axioms: list[Formula] = []  # held back at first: see `divmod`
        self._defined: dict[str, z3.FuncDeclRef] = {}
        self._serial = count()
        self._triggers: dict[frozenset[int], dict[int, z3.ExprRef]] = {}

    def function(self, name: str, arity: int, boolean: bool = False) -> z3.FuncDeclRef:
        """Return a new uninterpreted function of integers: one of which nothing is known."""
        integer = z3.IntSort(context())
        result = z3.BoolSort(context()) if boolean else integer
        return z3.Function(f"{name}!{next(self._serial)}", *[integer] * arity, result)

    def uninterpreted(self, name: str, *operands: Term) -> Term:
        """Return a number of which it is known only that the same operands give it again."""
        if name not in self._defined:
            self._defined[name] = self.function(name, len(operands))
        return self._defined[name](*operands)

    def add_trigger(self, cell: z3.ExprRef) -> None:
        """Use a "for all" about a changing grid only at the cells of that grid that are spoken of.

        Left to itself, the solver goes from a cell to its neighbours, and on to theirs, for ever.
        """
        indices = frozenset(index.get_id() for index in cell.children())
        self._triggers.setdefault(indices, {})[cell.get_id()] = cell

    def for_all(self, bounds: Bounds, body: Formula) -> Formula:
        """Say that `body` is always true. It must itself be true outside the bounds."""
        if not bounds or isinstance(body, bool):
            return body
        if not self.small:
            variables = [bound.variable for bound in bounds]
            cells = self._triggers.get(frozenset(each.get_id() for each in variables), {})
            return z3.ForAll(variables, body, patterns=list(cells.values()))
        for bound in reversed(bounds):
            body = both(*(substitute(body, pair) for pair in self._written_out(bound)))
        return body

    def _written_out(self, bound: Bound) -> list[tuple[Term, Term]]:
        return [(bound.variable, bound.low + k) for k in range(self.instances)]

    def for_all_and_at_ends(self, bounds: Bounds, body: Formula) -> Formula:
        """Say the same as `for_all`, and say it of the first and last values as well.

        The solver uses a "for all" where it meets one of its entries, such as `a[p]`. A body like
        `p < n` has none, and would otherwise never be used.
        """
        whole = self.for_all(bounds, body)
        if not bounds or self.small:
            return whole
        for bound in reversed(bounds):
            ends = bound.low, bound.high - 1
            body = both(*(substitute(body, (bound.variable, end)) for end in ends))
        return both(body, whole)

    def total(self, bounds: Bounds, condition: Formula, term: Term) -> Term:
        """Add up a term over every choice of the bound variables at which a condition is true."""
        if self.small:
            term = ite(condition, term, 0)
            for bound in reversed(bounds):
                term = sum(substitute(term, pair) for pair in self._written_out(bound))
            return term
        for bound in bounds:  # the ends of each sum say this already
            condition = substitute(condition, (bound.in_range, True))
        term = ite(condition, term, 0)
        for bound in reversed(bounds):
            term = self._sum(bound, simplify(term))
        return term

    def _sum(self, bound: Bound, term: Term) -> Term:
        """Take single entries out, so that a list and that list after a write share one sum.

        After `a[k] = 0`, the term for a[p] is `0 if p == k else old[p]`. Its sum is written as the
        sum of old[p], corrected at k.
        """
        p = bound.variable
        tests = [(t, at) for t in parts_with(term, p) if (at := _solved(t, p)) is not None]
        usual = simplify(substitute(term, *((test, False) for test, _ in tests)))
        result = self._plain_sum(bound, usual)
        for k, (_, at) in enumerate(tests):
            is_new = both(*(at != earlier for _, earlier in tests[:k]))
            counted = both(between(bound.low, at, bound.high), is_new)
            result += ite(counted, substitute(term - usual, (p, at)), 0)
        return result

    def _plain_sum(self, bound: Bound, term: Term) -> Term:
        """Write a sum as `up_to(high) - up_to(low)`, where `up_to` is a running total."""
        if not mentions(term, bound.variable):
            return term * (bound.high - bound.low)
        given: list[z3.ExprRef] = []
        template = _template(lift(term), bound.variable, given)
        name = template.sexpr()
        if name not in self._defined:
            self._defined[name] = self._define_sum(template, len(given))
        up_to = self._defined[name]
        total = up_to(bound.high, *given) - up_to(bound.low, *given)
        return greatest(total, 0) if always(term >= 0) else total  # so that a sum of sums can tell

    def _define_sum(self, template: z3.ExprRef, arity: int) -> z3.FuncDeclRef:
        """Make a running total: `up_to(n + 1)` is `up_to(n)` plus the template's value at n."""
        # Two names for one function, so that using an axiom makes no new occasion to use it.
        outer = self.function("sum", arity + 1)
        inner = self.function("sum", arity + 1)
        given = [named(f"given {k}") for k in range(arity)]
        n, m = map(named, "nm")
        term = z3.substitute(template, (named("position"), n))
        up_to_n = inner(n, *given)
        up_to_m = inner(m, *given)

        last_step = up_to_n == inner(n - 1, *given) + substitute(term, (n, n - 1))
        unfolded = both(outer(n, *given) == up_to_n, last_step)
        self.axioms.append(z3.ForAll([n, *given], unfolded, patterns=[outer(n, *given)]))

        gap = up_to_m - up_to_n
        laws = [implies(m == n + 1, gap == term)]
        if always(term >= 0):
            laws.append(implies(n < m, gap >= term))
        if always(term <= 1):
            laws.append(implies(n <= m, gap <= m - n))
        pair = z3.MultiPattern(up_to_n, up_to_m)
        self.axioms.append(z3.ForAll([n, m, *given], both(*laws), patterns=[pair]))
        return outer

    def power(self, base: Term, exponent: Term) -> Term:
        """Return `base ** exponent` for a proof, where the exponent is unknown."""
        if "power" not in self._defined:
            outer = self.function("power", 2)  # two names for one function, as for a sum
            inner = self.function("power", 2)
            self._defined["power"] = outer
            b, e = map(named, "be")
            unfolded = inner(b, e) == ite(e <= 0, 1, b * inner(b, e - 1))
            law = both(outer(b, e) == inner(b, e), unfolded, implies(b > 0, inner(b, e) > 0))
            self.axioms.append(z3.ForAll([b, e], law, patterns=[outer(b, e)]))
        return self._defined["power"](base, exponent)

    def divmod(self, top: Term, bottom: Term) -> tuple[Term, Term]:
        """Return `top // bottom` and `top % bottom`, as uninterpreted functions if need be.

        The solver is very slow to divide by an unknown, and seldom needs to: trial division is
        correct whatever `%` means. So the definition is kept for goals that are left without it.
        """
        if self.small or isinstance(bottom, int):
            return floor_divide(top, bottom), remainder(top, bottom)
        if not self.division_axioms:
            a, b = map(named, "ab")
            whole = self.uninterpreted("//", a, b)
            rest = self.uninterpreted("%", a, b)
            in_range = ite(b > 0, between(0, rest, b), between(0, -rest, -b))
            self.axioms.append(z3.ForAll([a, b], implies(b != 0, in_range), patterns=[rest]))
            definition = implies(b != 0, a == b * whole + rest)
            self.division_axioms.append(z3.ForAll([a, b], definition, patterns=[whole, rest]))
        return self.uninterpreted("//", top, bottom), self.uninterpreted("%", top, bottom)


def _solved(test: z3.ExprRef, p: Term) -> Term | None:
    """If a test is true for just one p, such as `p + 1 == k`, return that p."""
    if z3.is_eq(test) and z3.is_int(test.arg(0)):
        gap = test.arg(0) - test.arg(1)
        for at in (simplify(p - gap), simplify(p + gap)):
            if not mentions(at, p):
                return at
    return None


def _template(term: z3.ExprRef, p: Term, given: list[z3.ExprRef]) -> z3.ExprRef:
    """Rewrite a term so that the numbers in it that do not depend on p are parameters.

    `a[p] == x` and `a[p] == y + 1` have one template, and so their sums are one function.
    """
    if same(term, p):
        return named("position")
    if not mentions(term, p):
        if z3.is_int_value(term):
            return term
        return _parameter(term, given) if z3.is_int(term) else _parameter(term, given) == 1
    if z3.is_quantifier(term):
        raise Unsupported("a sum over a long range cannot have `all`, `any` or `in` inside it")
    parts = term.children()
    if z3.is_eq(term) or z3.is_add(term) or z3.is_and(term) or z3.is_or(term):
        parts.sort(key=lambda part: (not mentions(part, p), part.sexpr()))
    if z3.is_eq(term) and z3.is_int_value(parts[1]):  # so that count(0) is a case of count(x)
        return _template(parts[0], p, given) == _parameter(parts[1], given)
    return term.decl()(*(_template(part, p, given) for part in parts))


def _parameter(term: z3.ExprRef, given: list[z3.ExprRef]) -> z3.ArithRef:
    """Return the parameter that stands for a term, and add the term to `given` if it is new."""
    number = lift(ite(term, 1, 0)) if isinstance(term, z3.BoolRef) else term
    if not any(same(number, other) for other in given):
        given.append(number)
    position = [same(number, other) for other in given].index(True)
    return named(f"given {position}")
