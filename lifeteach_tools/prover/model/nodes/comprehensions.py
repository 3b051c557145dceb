"""Comprehensions, and whatever else comes after `for ... in`."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lifeteach_tools.prover.model.goals import Limit, Miswritten
from lifeteach_tools.prover.model.nodes.dispatch import assign, evaluate, expression, test
from lifeteach_tools.prover.model.operations import comparisons, library, streams
from lifeteach_tools.prover.model.operations.sequences import new_list, sequence
from lifeteach_tools.prover.model.symbolic.guards import rule_out_unless
from lifeteach_tools.prover.model.symbolic.state import State, Variable
from lifeteach_tools.prover.model.symbolic.terms import Term
from lifeteach_tools.prover.model.symbolic.values import Frame, Seq, Stream, Unknown, Value
from lifeteach_tools.running.source import assigned_in

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp
Source = Callable[[State], Value]  # reads what a `for` goes through, as it is in a given state


def keywords_of(node: ast.Call, state: State) -> dict[str, Value]:
    return {str(keyword.arg): evaluate(keyword.value, state) for keyword in node.keywords}


def source_of(node: ast.expr, state: State) -> Source:
    """Evaluate what comes after `in`, and return a function that reads it.

    A loop over `enumerate(a)` sees what is written to `a` meanwhile, so it reads it on each turn.
    """
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if model := library.find(library.ITERATORS, evaluate(node.func, state)):
            name = node.func.id
            sources = [source_of(argument, state) for argument in node.args]
            options = keywords_of(node, state)

            def read(now: State) -> Value:
                return library.apply(now, name, model, [each(now) for each in sources], options)

            return partial(same_length, read, sequence(state, read(state)).length)
    value = evaluate(node, state)
    return lambda _: value


def same_length(source: Source, length: Term, state: State) -> Seq:
    """Read what is being gone through. Its entries may have changed, but not its length."""
    items = sequence(state, source(state))
    rule_out_unless(state, Limit.RESIZED, items.length == length)
    return items


def stream_of(node: Comprehension, state: State) -> Stream:
    """Run a comprehension, once for each value of a short range and once for a long one."""
    loops = node.generators

    def go_through(level: int, source: Source) -> None:
        streams.each_item(state, sequence(state, source(state)), partial(take_turn, level))

    def take_turn(level: int, item: Value) -> None:
        target = loops[level].target
        with state.in_frame(_inner_frame(state, assigned_in([target]))):
            assign(target, state, item)
            apply_filters(level, loops[level].ifs)

    def apply_filters(level: int, filters: list[ast.expr]) -> None:
        if filters:
            passes = test(filters[0], state)
            state.branch(passes, partial(apply_filters, level, filters[1:]), lambda: None)
        elif level + 1 < len(loops):
            go_through(level + 1, source_of(loops[level + 1].iter, state))
        else:
            collector.add(state, evaluate(node.elt, state))

    first = source_of(loops[0].iter, state)(state)  # Python does this one outside the comprehension
    scope = _inner_frame(state, assigned_in(loop.target for loop in loops))
    for name in sorted(scope.names):
        state.store[Variable(scope, name)] = Unknown(f"`{name}` is used before its `for`")
    with state.in_frame(scope), state.collecting() as collector:
        go_through(0, lambda _: first)
    return Stream(collector.events)


def _inner_frame(state: State, names: set[str]) -> Frame:
    return replace(state.frame, names=names, parent=state.frame)


@expression.register
def _generator(node: ast.GeneratorExp, state: State) -> Value:
    raise Miswritten("put `all`, `any`, `sum` or `list` in front of this `(... for ...)`")


@expression.register
def _list(node: ast.ListComp, state: State) -> Value:
    return new_list(state, streams.listed(state, stream_of(node, state)))


@expression.register
def _set(node: ast.SetComp, state: State) -> Value:
    return comparisons.bag(state, stream_of(node, state), set)
