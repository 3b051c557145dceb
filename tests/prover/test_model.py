"""The prover's model of Python and NumPy, held against Python and NumPy.

A random function is read once, for arguments of which nothing is known. Then the arguments are
fixed, and the model must allow what really happened: the same values, types and contents, and an
exception exactly when there was one. It may instead say that it is not exact. Each function is
read for a proof, or for a small counterexample, or with its loops cut at an empty invariant.
"""

import random
import re
import textwrap
import warnings
from collections import Counter

import numpy as np
import pytest
from support import DATA, sample
from support.programs import SHAPES, arguments, program

from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.model.rule import Reading
from lifeteach_tools.prover.model.solver import THOROUGH, Solver
from lifeteach_tools.prover.model.terms import both, ite, negate
from lifeteach_tools.prover.model.values import Array, Choice, List, Num, Seq, Unknown
from lifeteach_tools.prover.proof import Unsupported
from lifeteach_tools.prover.refuting.runs import Run
from lifeteach_tools.running.limits import Budget, limited
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.running.source import define, parameters
from lifeteach_tools.running.values import copied


def is_value(model, real, store):
    """Say, as a formula, that a value of the model is this real one."""
    match model:
        case Unknown():
            return True
        case Choice(condition, yes, no):
            return ite(condition, is_value(yes, real, store), is_value(no, real, store))
        case Num(n, kinds):
            whole = type(real) in kinds and (not isinstance(real, float) or real.is_integer())
            return bool(whole) and both(
                kinds[type(real)], n == int(real), model.truth == bool(real)
            )
        case tuple():
            return type(real) is tuple and is_value(Seq.of(model), real, store)
        case List():
            return type(real) is model.kind and is_value(store[model.storage], real, store)
        case Seq():
            entries = [is_value(model.item(k), item, store) for k, item in enumerate(real)]
            return both(model.length == len(real), *entries)
        case Array() if type(real) is np.ndarray and real.ndim == len(model.shape):
            cells = store[model.storage]
            entries = [
                is_value(cells.read(*model.address(at)), real[at], store)
                for at in np.ndindex(real.shape)
            ]
            return both(
                real.dtype == model.kind,
                *map(lambda a, b: a == b, model.shape, real.shape),
                *entries,
            )
    return type(model) is type(real) and model == real


def really(function, args):
    """Return what a call raises, or its result with its arguments as they end up."""
    given = list(map(copied, args))
    with limited(1, 2) as limits:
        if error := limits.call(Run(function, args, ()).go).error:  # or uses a negative index
            return error, None
        outcome = limits.call(function, *given)
    return outcome.error, (outcome.value, *given)


def compare(text, mode, calls):
    """Return how each of a few calls came out, having checked the model against it."""
    with warnings.catch_warnings(action="ignore"):
        function = define(text, "f", {})
    shapes = {name: SHAPES[name] for name in parameters(function)}
    try:
        cut = dict.fromkeys(loops_of(function) if mode == "cut" else (), ())
        reading = Reading(Contract(function, shapes, cut, []), 4 if mode == "small" else 0)
    except Unsupported:
        return ["unsupported"]
    return [check(reading, function, args, text) for args in calls(shapes)]


def check(reading, function, args, text):
    error, real = really(function, args)
    fixed = is_value(tuple(reading.inputs.values()), args, reading.first_store)
    solver = Solver(
        [*reading.logic.axioms, fixed], Budget(60), THOROUGH // 10, matching=not reading.logic.small
    )
    known, story = 0, f"{text[text.index('def f(') :]}\n{args}\n{error!r}\n{real}"
    for goal in (goal for goal in reading.goals if goal.kind != "ends"):
        solver.add(*reading.logic.facts[known : goal.facts])
        known = goal.facts
        if solver.possible(negate(goal.options[0])):
            if goal.kind == "exact" or solver.possible(goal.options[0]) and not error:
                return "inexact"
            assert error or not solver.possible(), f"The model raises.\n{story}"
            return "raises" if error else "too long"
    solver.add(*reading.logic.facts[known:])
    if reading.logic.small and not solver.possible():
        return "too long"
    assert not error, f"The model does not raise.\n{story}"
    claim = is_value((reading.result, *reading.inputs.values()), real, reading.store)
    assert solver.possible(claim, *reading.path), f"The model has another value.\n{story}"
    return "unsure" if solver.possible(negate(claim)) else "same"


@pytest.mark.parametrize("mode", ["proof", "small", "cut"])
@pytest.mark.parametrize("seed", sample(range(5), 5))
def test_the_model_agrees_with_real_execution(seed, mode):
    chance = random.Random(f"{seed} {mode}")

    def calls(shapes):
        return [arguments(shapes, chance) for _ in range(4)]

    found = Counter(each for _ in range(40) for each in compare(program(chance), mode, calls))
    assert found["same"] > 40 and found["raises"] > 10 and found["unsure"] < 35, found


TEXT = (DATA / "styles/corners.txt").read_text(encoding="utf-8")
PREAMBLE, *PARTS = re.split(r"^## (.*)\n", TEXT, flags=re.M)
CORNERS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
GIVEN = {
    "a": [3, 1, 3],
    "row": np.array([True, False, True]),
    "small": np.array([200, 100, 7], np.uint8),
    "grid": np.array([[True, False], [False, True]]),
}


@pytest.mark.parametrize("name", CORNERS)
def test_the_model_agrees_in_a_corner_of_python(name):
    body = textwrap.indent(CORNERS[name], "    ")
    given = {n: value for n, value in GIVEN.items() if n in re.findall(r"\w+", body)}
    text = f"{PREAMBLE}def f({', '.join(given)}):\n{body}"
    for mode in ["proof", "small", "cut"] if "\n    for " in f"\n{body}" else ["proof"]:
        compare(text, mode, lambda _: [tuple(given.values())])
