"""Holding the prover's model of Python and NumPy against Python and NumPy.

A function is translated once, for arguments of which nothing is known. Then the arguments are
fixed, and the model must allow what really happened: the same values, types and contents, and an
exception exactly when there was one. It may instead say that it is not exact.
"""

import warnings

import numpy as np

from lifeteach_tools.prover.model.goals import Kind, Unsupported
from lifeteach_tools.prover.model.solver import THOROUGH, Solver, fresh_context
from lifeteach_tools.prover.model.specification import Shape, Specification
from lifeteach_tools.prover.model.symbolic.terms import both, ite, negate
from lifeteach_tools.prover.model.symbolic.values import (
    Array,
    Choice,
    Grid,
    GridRow,
    List,
    Num,
    Opaque,
    Seq,
    String,
    Unknown,
)
from lifeteach_tools.prover.model.translation import translate
from lifeteach_tools.running.heads import Watcher
from lifeteach_tools.running.limits import Budget, limited
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.running.source import define, parameters
from lifeteach_tools.running.values import copied


class ModelIsWrong(AssertionError):
    pass


class NoNegativeIndex(Watcher):
    """The model counts an index that only comes out negative as an error, which no `try` stops."""

    is_negative = False

    def index(self, key):
        if isinstance(key, int | np.integer) and key < 0:
            self.is_negative = True
        return key


def is_value(model, real, store):
    """Say, as a formula, that a value of the model is this real one."""
    match model:
        case Unknown():
            return True
        case Choice(condition, yes, no):
            return ite(condition, is_value(yes, real, store), is_value(no, real, store))
        case Num(n, kinds):
            if type(real) not in kinds or isinstance(real, float) and not real.is_integer():
                return False
            return both(kinds[type(real)], n == int(real), model.truth == bool(real))
        case Seq():
            entries = [is_value(model.item(k), item, store) for k, item in enumerate(real)]
            return both(model.length == len(real), *entries)
        case tuple():
            return type(real) is tuple and is_value(Seq.of(model), real, store)
        case String(codes):
            return type(real) is str and is_value(codes, list(map(ord, real)), store)
        case List(location):
            return type(real) is model.kind and is_value(store[location], real, store)
        case Grid(location, (height, width)):
            rows = Seq.indexed(height, lambda r: GridRow(location, r, width))
            return type(real) is list and is_value(rows, real, store)
        case GridRow(location, r, width):
            entries = Seq.indexed(width, lambda c: store[location].read(r, c))
            return type(real) is list and is_value(entries, real, store)
        case Array() if type(real) is np.ndarray and real.ndim == len(model.shape):
            read = store[model.location].read
            entries = [
                is_value(read(*model.address(at)), real[at], store) for at in np.ndindex(real.shape)
            ]
            sides = [ours == theirs for ours, theirs in zip(model.shape, real.shape, strict=True)]
            return both(real.dtype == model.kind, *sides, *entries)
        case Opaque():
            return model.real == real
    return model is None and real is None


def really(function, args):
    """Return what a call raises, or its result with its arguments as they end up."""
    given = list(map(copied, args))
    with limited(1, 2) as limits:
        watcher = NoNegativeIndex(())
        limits.call(watcher.called(function), *map(copied, args))
        if watcher.is_negative:
            return IndexError("a negative index"), None
        outcome = limits.call(function, *given)
    return outcome.error, (outcome.value, *given)


def compare(text, shapes, calls, mode="proof"):
    """Check the model of a function `f` against some calls, and return a word for each.

    `mode` is "proof", or "small" as for a counterexample, or "cut" to give every loop an empty
    invariant. `calls` takes the shapes of f's parameters, and returns tuples of arguments.
    """
    with warnings.catch_warnings(action="ignore"):
        function = define(text, "f", {})
    shapes = {name: shapes[name] for name in parameters(function)}
    invariants = dict.fromkeys(loops_of(function) if mode == "cut" else (), ())
    specification = Specification(function, shapes, invariants, [])
    with fresh_context():
        try:
            translation = translate(specification, Budget(60), 4 if mode == "small" else 0)
        except Unsupported:
            return ["unsupported"]
        return [_check(translation, function, args, text) for args in calls(shapes)]


def compare_call(text, mode="proof", **given):
    """Check the model of a function `f` against one call, and return a word for how it went."""
    shapes = {name: Shape.of(name, value) for name, value in given.items()}
    return compare(text, shapes, lambda wanted: [tuple(map(given.get, wanted))], mode)[0]


def _check(translation, function, args, text):
    def expect(condition, complaint):
        if not condition:
            source = text[text.index("def f(") :]
            raise ModelIsWrong(f"{complaint}\n{source}\n{args}\n{error!r}\n{real}")

    error, real = really(function, args)
    state = translation.state
    logic = state.logic
    fixed = is_value(tuple(translation.inputs.values()), args, translation.first_store)
    premises = [*logic.axioms, *logic.division_axioms, fixed]
    solver = Solver(premises, Budget(60), THOROUGH // 10, matching=not logic.small)
    added = 0
    for goal in (goal for goal in state.goals if goal.kind is not Kind.ENDS):
        solver.add(*state.facts[added : goal.facts])
        added = goal.facts
        if solver.possible(negate(goal.options[0])):
            if goal.kind is Kind.EXACT or solver.possible(goal.options[0]) and not error:
                return "inexact"
            expect(error or not solver.possible(), "The model raises.")
            return "raises" if error else "too long"
    solver.add(*state.facts[added:])
    if logic.small and not solver.possible():
        return "too long"
    expect(not error, "The model does not raise.")
    claim = is_value((translation.result, *translation.inputs.values()), real, state.store)
    expect(solver.possible(claim, *state.path), "The model has another value.")
    return "unsure" if solver.possible(negate(claim)) else "same"
