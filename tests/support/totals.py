"""One small loop, a running total, for the tests that vary something else about a proof."""

import lifeteach as lt
from support import define


def total(values):
    so_far = 0
    for k in range(len(values)):
        so_far += values[k]
    return so_far


def prove_total(*clauses, function=total, **more):
    ensures = [lambda result, values: result == sum(values)]
    return lt.prove(function, clauses, **{"ensures": ensures, "example": ([1, 2],)} | more)


def is_sum(so_far, values, k):
    return so_far == sum(values[:k])


def clause(body):
    return define("def claim(so_far, values, old_values, k):\n    " + body, "claim")
