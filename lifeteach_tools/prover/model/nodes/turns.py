"""What every loop has: a turn, and an end. A short loop is unrolled here, turn by turn."""

import ast
from collections.abc import Callable
from functools import partial

from lifeteach_tools.prover.model.goals import Limit
from lifeteach_tools.prover.model.nodes.comprehensions import Source, same_length
from lifeteach_tools.prover.model.nodes.dispatch import assign, execute, test
from lifeteach_tools.prover.model.symbolic.guards import rule_out
from lifeteach_tools.prover.model.symbolic.state import DeadEnd, Leaving, State
from lifeteach_tools.prover.model.symbolic.terms import Term
from lifeteach_tools.prover.model.symbolic.values import NOTHING, Role, Seq, Value

MOST_UNROLLED = 9  # turns of a `while` loop that has no invariant


def take_turn(node: ast.For | ast.While, state: State, item: Value = NOTHING) -> None:
    """Run a loop's body once. `item` is the value that a `for` has come to."""
    if isinstance(node, ast.For):
        if item is NOTHING:
            raise DeadEnd  # the sequence is empty
        assign(node.target, state, item)
    state.gather(Leaving.CONTINUE, partial(execute, node.body, state))


def run_loop(node: ast.For | ast.While, state: State, turns: Callable[[], None]) -> None:
    """Run a loop's turns and its `else`, and go on with every path that gets out of it."""
    since = len(state.exits)
    finished = state.follow(state.here(), partial(state.gather, Leaving.LOOP_TEST, turns))
    ends = state.take_exits(Leaving.BREAK, since)
    if finished:
        ends += state.follow(finished[0], partial(execute, node.orelse, state))
    state.join(ends)


def unroll_for(node: ast.For, state: State, source: Source, length: Term, most: int) -> None:
    """Run a loop of at most so many turns, such as one over the three rows of a window."""

    def turn(items: Seq, k: int) -> None:
        take_turn(node, state, items.item(k))

    for k in range(most + 1):
        one_more = partial(turn, same_length(source, length, state), k)
        state.branch(k < most and k < length, one_more, partial(state.leave, Leaving.LOOP_TEST))


def unroll_while(node: ast.While, state: State) -> None:
    """Run a few turns. That there are no more is left as a goal."""
    stop = partial(state.leave, Leaving.LOOP_TEST)
    for _ in range(MOST_UNROLLED):
        state.branch(test(node.test, state), partial(take_turn, node, state), stop)
    in_code = state.frame.role is Role.CODE
    advice = "it needs an invariant" if in_code else "write it with `for` or `all(...)`"
    state.branch(test(node.test, state), partial(rule_out, state, Limit.LONG_WHILE, advice), stop)
