import re
from functools import cache

import numpy as np
import pytest
from released import record
from support import DATA, define, oracle, sample, soup

import lifeteach as lt
from lifeteach_tools.course.invariant import fitting
from lifeteach_tools.prover.clauses import Every, holds, wording
from lifeteach_tools.prover.refuting.runs import Run
from lifeteach_tools.running.loops import loops_of

TEXT = (DATA / "styles/one_row.txt").read_text(encoding="utf-8")
PREAMBLE, *PARTS = re.split(r"^## (.*)\n", TEXT, flags=re.M)
STYLES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


def step(style, *edits):
    source = STYLES[style]
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return define(PREAMBLE + source, "step_in_place")


@cache
def fitted(style):
    return (function := step(style)), fitting.fit(function)


def words(fit):
    return [wording(claim.clause) for claims in fit.values() for claim in claims]


def test_our_own_step_is_given_the_lesson_s_invariant():
    assert words(fitting.fit(lt.life.step_in_place))[-5:] == [
        wording(clause) for clause in lt.INVARIANT
    ]


@pytest.mark.parametrize(
    "style, clause",
    [
        ("other names", "`a` is the old sum of column c-1."),
        ("sliding at the top", "`right` is the old sum of column j."),
        ("starting under if j == 0", "`left` is the old sum of column j-1, unless j is 0."),
        ("resetting in the last turn", "`left` is 0 when j is width."),
        ("a corner and no sums", "`corner` is old cell (i-1, j-1)."),
        ("one running total", "`window` is the old sum of the cells from (i-1, j-1) to (i+1, j)."),
    ],
)
def test_clauses_are_in_the_student_s_names(style, clause):
    assert clause in words(fitted(style)[1])


def test_clauses_read_well_with_long_names_and_no_name_for_the_width():
    source = re.sub(r"\bi\b", "row", re.sub(r"\bj\b", "col", STYLES["resetting in the last turn"]))
    source = source.replace("height, width =", "height, _ =").replace("width", "len(board[0])")
    found = words(fitting.fit(define(PREAMBLE + source, "step_in_place")))
    assert "`left` is 0 when col is len(board[0])." in found
    assert not re.search(r"row row|column col|width", " ".join(found))


@pytest.mark.parametrize("style", sample(list(STYLES), 9))
def test_the_guesses_hold_on_a_board_that_the_fit_never_saw_and_are_proved(style, monkeypatch):
    (function, claims), old = fitted(style), soup(5, 4, seed=9, density=0.5)
    ghosts = {"_old": old, "_new": oracle(old), "_r": Every(5), "_c": Every(4)}
    (run := Run(function, (old,), loops_of(function), wraps=True)).go()
    asked = [
        holds(claim, visit.state | ghosts)
        for visit in run.visits
        for claim in claims.get(visit.loop, ())
        if "_board" not in claim.sources()
    ]
    assert len(asked) > 50 and all(asked)

    monkeypatch.setattr(fitting, "fit", lambda _: claims)  # which takes as long as the proof
    proof = lt.prove(function, timeout=120)
    assert proof.status == "proved", proof
    record.compare("styles", f"{style}: proved", record.of_proof(proof))
    record.compare("styles", f"{style}: checked", record.of_verdict(lt.check(function)))


def test_a_fitted_clause_about_a_cell_asks_for_its_row_before_its_column():
    for claims in fitted("other names")[1].values():
        assert [name for name in claims[0].sources() if name in ("_r", "_c")] == ["_r", "_c"]


def test_advice_names_the_variable_that_fits_nothing():
    packed = step(
        "middle afresh",
        ("left = middle", "left = middle * middle"),
        ("left + middle", "int(np.sqrt(left)) + middle"),
    )
    assert "`left`" in fitting.advice(packed)
    assert "one loop over the rows" in fitting.advice(lambda board: np.copyto(board, oracle(board)))
