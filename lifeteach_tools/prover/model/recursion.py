"""A function that calls itself, as a clause may use to say what a loop works out.

It becomes two unknown functions of its numbers: whether it returns, and what. Its body gives an
equation for each, which is true of the real function even if that sometimes never returns.
"""

import math
from collections.abc import Callable
from typing import Any

import z3

from lifeteach_tools.prover.model.logic import Bound
from lifeteach_tools.prover.model.machine import Machine
from lifeteach_tools.prover.model.terms import Cond, Term, both, implies, lift, mentions
from lifeteach_tools.prover.model.values import Array, List, Num, boolean
from lifeteach_tools.prover.proof import Unsupported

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


STAND_INS = [(math.factorial, factorial), (math.comb, comb), (math.gcd, gcd)]
ALWAYS_RETURN = (_factorial, _comb, _gcd)


def fixed_part(m: Machine, value: Any) -> Any:
    """Identify an argument that is not a number: another of these means another function."""
    if isinstance(value, Num) and list(value.kinds) == [int]:
        return int
    if isinstance(value, List) or isinstance(value, Array) and not value.is_view:
        return m.store[value.storage]
    raise Unsupported(RULES)


class Definition:
    def __init__(self, m: Machine, arity: int, kind: type, always_returns: bool) -> None:
        self.kind, self.level, self.always_returns = kind, 0, always_returns
        self.values = [m.logic.function("value", arity) for _ in range(DEPTH + 1)]
        self.returns = [m.logic.function("returns", arity, z3.BoolSort()) for _ in self.values]

    def call(self, m: Machine, numbers: list[Term]) -> Num:
        m.require(self.always_returns or self.returns[self.level](*numbers))
        n = self.values[self.level](*numbers)
        return boolean(n != 0) if self.kind is bool else Num(n)

    def state(self, m: Machine, body: Callable[[list[Term]], tuple[Cond, Any]]) -> bool:
        """Add the equations, unless the body turns out to return another type."""
        given = [m.logic.function("given", 0)() for _ in range(self.values[0].arity())]
        before, axioms = (len(m.logic.facts), len(m.goals)), []
        for level in range(DEPTH):
            self.level = level + 1
            with m.setting(path=(), bounds=tuple(Bound(n, 0, 0) for n in given), sizes=()):
                fine, result = body(given)
            if (
                result is None
                or list(result.kinds) != [self.kind]
                or (len(m.logic.facts), len(m.goals)) != before
            ):
                return False
            (value, inner), (returns, inside) = (
                [f(*given) for f in each[level : level + 2]] for each in (self.values, self.returns)
            )
            law = both(value == inner, returns == inside, returns == lift(fine))
            law = both(law, implies(fine, value == result.n))
            if any(mentions(law, bound.variable) for bound in m.bounds):
                return False  # its list is another for each p of an `all(...)`, as `a[:p]` is
            axioms.append(z3.ForAll(given, law, patterns=[value, returns]))
        m.logic.axioms += axioms
        self.level = 0
        return True
