"""The facts of a proof, and the two ways to say "for all" and "the sum of".

For a proof they are quantifiers, and functions with axioms. To find a counterexample, every
length is kept `small` and they are written out in full, which leaves the solver plain arithmetic.
"""

from collections.abc import Callable
from itertools import count
from math import prod
from typing import Any, NamedTuple

import z3

from lifeteach_tools.prover.model.terms import (
    Cond,
    Term,
    always,
    between,
    both,
    greatest,
    implies,
    ite,
    known,
    lift,
    mentions,
    negate,
    parts_with,
    same,
    substitute,
)
from lifeteach_tools.prover.proof import Unsupported


class Bound(NamedTuple):
    variable: Term
    low: Term
    high: Term
    backwards: bool = False


class Logic:
    def __init__(self, small: int = 0) -> None:
        self.small, self.instances = small, small + 1
        self.facts: list[Cond] = []
        self.axioms: list[Cond] = []  # definitions, which are true wherever they are needed
        self.defined: dict[str, Any] = {}
        self.names = count()
        self.cells: dict[frozenset[int], dict[int, Term]] = {}

    def function(self, name: str, arity: int, sort: Any = None) -> Any:
        integer = z3.IntSort()
        result = integer if sort is None else sort
        return z3.Function(f"{name}!{next(self.names)}", *[integer] * arity, result)

    def unmodelled(self, name: str, *args: Term) -> Term:
        """Return the result of an operation of which nothing is known."""
        if name not in self.defined:
            self.defined[name] = self.function(name, len(args))
        return self.defined[name](*args)

    def add(self, bounds: tuple[Bound, ...], fact: Cond) -> None:
        if (fact := self.for_all(bounds, fact)) is not True:
            self.facts.append(fact)

    def note_cell(self, cell: Term) -> None:
        """Use a "for all" about a changing grid only at the cells of that grid that are spoken of.

        Left to itself, the solver goes from a cell to its neighbours, and on to theirs, for ever.
        """
        key = frozenset(index.get_id() for index in cell.children())
        self.cells.setdefault(key, {})[cell.get_id()] = cell

    def for_all(self, bounds: tuple[Bound, ...], body: Cond) -> Cond:
        """`body` must itself be true outside the bounds."""
        if not bounds or isinstance(body, bool):
            return body
        if not self.small:
            variables = [bound.variable for bound in bounds]
            cells = self.cells.get(frozenset(v.get_id() for v in variables), {})
            return z3.ForAll(variables, body, patterns=list(cells.values()))
        for p, low, *_ in reversed(bounds):
            body = both(*(substitute(body, (p, low + k)) for k in range(self.instances)))
        return body

    def exists(self, bounds: tuple[Bound, ...], body: Cond) -> Cond:
        return negate(self.for_all(bounds, negate(body)))

    def at_ends_too(self, bounds: tuple[Bound, ...], body: Cond) -> Cond:
        """Say the same as `for_all`, where `body` may have no entry for the solver to match."""
        whole = self.for_all(bounds, body)
        if not bounds or self.small:
            return whole
        for p, low, high, _ in reversed(bounds):
            body = both(substitute(body, (p, low)), substitute(body, (p, high - 1)))
        return both(body, whole)

    def total(self, bounds: tuple[Bound, ...], guard: Cond, term: Term) -> Term:
        """Add up a term over every choice of the bound variables at which the guard is true."""
        if not bounds or self.small:
            term = ite(guard, term, 0)
            for p, low, *_ in reversed(bounds):
                term = sum(substitute(term, (p, low + k)) for k in range(self.instances))
            return term
        for p, low, high, _ in bounds:  # the ends of each sum say this already
            guard = substitute(guard, (between(low, p, high), True))
        term = ite(guard, term, 0)
        for bound in reversed(bounds):
            term = self._sum(bound, known(term))
        return term

    def _sum(self, bound: Bound, term: Term) -> Term:
        """Take single entries out, so that a list and that list after a write share one sum."""
        p, low, high, _ = bound
        tests = [(t, at) for t in parts_with(term, p) if (at := _solved(t, p)) is not None]
        usual = known(substitute(term, *((test, False) for test, _ in tests)))
        result = self._plain_sum(bound, usual)
        for k, (_, at) in enumerate(tests):
            counted = both(between(low, at, high), *(at != other for _, other in tests[:k]))
            result += ite(counted, substitute(term - usual, (p, at)), 0)
        return result

    def _plain_sum(self, bound: Bound, term: Term) -> Term:
        p, low, high, _ = bound
        if not mentions(term, p):
            return term * (high - low)
        given: list[Term] = []
        pattern = _pattern(term, p, given)
        if pattern.sexpr() not in self.defined:
            self.defined[pattern.sexpr()] = self._define_sum(pattern, len(given))
        up_to = self.defined[pattern.sexpr()]
        total = up_to(high, *given) - up_to(low, *given)
        return greatest(total, 0) if always(term >= 0) else total  # so that a sum of sums can tell

    def _define_sum(self, pattern: Term, arity: int) -> Any:
        """Make the function whose value goes up by the pattern's at n, between n and n + 1."""
        outer, inner = (self.function("sum", arity + 1) for _ in range(2))
        given, (n, m) = [z3.Int(f"given {k}") for k in range(arity)], z3.Ints("n m")

        def term(at: Term) -> Term:
            return substitute(pattern, (z3.Int("position"), at))

        # Two names for one function, so that using an axiom makes no new occasion to use it.
        here, steps = outer(n, *given), inner(n, *given)
        unfolded = both(here == steps, steps == inner(n - 1, *given) + term(n - 1))
        self.axioms.append(z3.ForAll([n, *given], unfolded, patterns=[here]))
        gap = inner(m, *given) - steps
        laws = [implies(m == n + 1, gap == term(n))]
        if always(term(n) >= 0):
            laws.append(implies(n < m, gap >= term(n)))
        if always(term(n) <= 1):
            laws.append(implies(n <= m, gap <= m - n))
        pair = z3.MultiPattern(steps, inner(m, *given))
        self.axioms.append(z3.ForAll([n, m, *given], both(*laws), patterns=[pair]))
        return outer

    def power(self, base: Term, exponent: Term, assume: Callable[[Cond], None]) -> Term:
        if self.small:
            assume(exponent <= self.instances)
            powers = [ite(exponent == k, prod([base] * k), 0) for k in range(self.instances + 1)]
            return sum(powers)
        if "power" not in self.defined:
            outer, inner = (self.function("power", 2) for _ in range(2))
            b, e = z3.Ints("b e")
            unfolded = inner(b, e) == ite(e <= 0, 1, b * inner(b, e - 1))
            law = both(outer(b, e) == inner(b, e), unfolded, implies(b > 0, inner(b, e) > 0))
            self.axioms.append(z3.ForAll([b, e], law, patterns=[outer(b, e)]))
            self.defined["power"] = outer
        return self.defined["power"](base, exponent)


def _solved(test: Any, p: Term) -> Term | None:
    """If a test is true for just one p, such as `p + 1 == k`, return that p."""
    if z3.is_eq(test) and z3.is_int(test.arg(0)):
        gap = test.arg(0) - test.arg(1)
        for at in (known(p - gap), known(p + gap)):
            if not mentions(at, p):
                return at
    return None


def _pattern(term: Any, p: Term, given: list[Term]) -> Any:
    """Rewrite a term so that the numbers in it that do not depend on p are parameters."""
    if same(term, p):
        return z3.Int("position")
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
        return _pattern(parts[0], p, given) == _parameter(parts[1], given)
    return term.decl()(*(_pattern(part, p, given) for part in parts))


def _parameter(term: Any, given: list[Term]) -> Term:
    number = lift(term if z3.is_int(term) else ite(term, 1, 0))
    if not any(same(number, other) for other in given):
        given.append(number)
    return z3.Int(f"given {[same(number, other) for other in given].index(True)}")
