"""Lesson 03: two boards, and the mixed-generation bug."""

from collections.abc import Iterator
from itertools import combinations
from types import FrameType
from typing import Any

import numpy as np

from lifeteach import fast, life
from lifeteach.board import Board
from lifeteach.life import evolve, step_overwriting
from lifeteach.patterns import parse
from lifeteach_tools.checker import method
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import exercise, is_board, not_a_board
from lifeteach_tools.course.cases import boards, exposes, is_roomy, stepped_both_ways
from lifeteach_tools.course.diagnosis.diagnosis import measure_as
from lifeteach_tools.course.diagnosis.measuring import Automaton
from lifeteach_tools.running.source import is_students
from lifeteach_tools.running.values import Arguments, same

SWAP = "3.2 The swap"
GLIDER = parse(".O.../..O../OOO../...../.....")  # no two of its first generations are alike


def clean_and_dirty() -> Iterator[Arguments]:
    for board in boards():
        if board.size < 400:
            yield board, np.zeros_like(board)
        yield board, ~fast.run(board, 1)  # wrong in every cell, until it is written


def generations() -> Iterator[Arguments]:
    for k, board in enumerate(boards()):
        more = [0, 2, 3, 4, 7] if board.size < 5 or k % 9 == 0 and board.size < 200 else []
        yield from ((board, n) for n in [1, *more])
    yield parse(".O......./..O....../OOO......" + "/." * 6), 33


exercise(
    3,
    "Visit every cell with two loops. Read from one board only, and write to the other only.",
    "`new` may arrive full of rubbish, so dead cells have to be written too.",
    cases=clean_and_dirty,
    writes="new",
    banned=[life.step_in_place, fast.run],
)(life.step)

exercise(
    3,
    "You need two boards of your own, since the caller's must not change.",
    "After each step, the board that was written is the one to read next, and the other is spare.",
    "`a, b = b, a` exchanges two names. Which of them is the answer after the last exchange?",
    cases=generations,
    banned=[fast.run],
)(life.evolve)


@exercise(
    3,
    "How many boards does the faulty code ever make? How many entries has its list?",
    "A list holds references. Each entry needs a board that nothing will write to again.",
    cases=lambda: [(board, n) for board in boards()[::40] if board.size < 50 for n in range(5)],
)
def history(board: Board, generations: int) -> list[Board]:
    """Return a list of the board and each of its next `generations` generations."""
    seen = [board.copy()]
    for _ in range(generations):
        seen.append(evolve(seen[-1], 1))
    return seen


@exercise(
    3,
    "An early cell has to change, and a later cell's fate has to depend on it.",
    "A cell needs two neighbours to survive. What shape gives one of three cells two neighbours?",
    judge=exposes(step_overwriting, most=3),
)
def expose_overwriting() -> Board:
    """Return a board of at most three cells that overwriting gets wrong."""
    return parse("OOO")


def hides(trial: Trial) -> Fault | None:
    if fault := not_a_board(trial.got, most=400):
        return fault
    board, right, result = stepped_both_ways(trial, step_overwriting, "Overwriting")
    if not (right & ~board).any():
        return Fault("No cell is born on your board.")
    return Fault("Overwriting gets your board wrong.") if (result != right).any() else None


@exercise(
    3,
    "A changed cell does harm only to cells that are visited after it.",
    "Which cell is visited last? Let that be the only one that changes.",
    judge=hides,
)
def hide_overwriting() -> Board:
    """Return a board on which a cell is born, and yet overwriting gets every cell right."""
    return parse("OO/O.")


measure_as("step", Automaton(rule=life.lives, arguments=lambda old: (old, np.zeros_like(old))))
measure_as("evolve", Automaton(rule=life.lives, arguments=lambda board: (board, 1)))


def generation_of(board: Any) -> int | None:
    """Say which generation of the glider a result is, if any."""
    return next((n for n in range(9) if same(board, fast.run(GLIDER, n))), None)


def returned(evidence: Evidence) -> list[int | None]:
    """Measure which generation an `evolve` gives, when it is asked for 1, 2, 3 and 4."""
    return [generation_of(evidence.run((GLIDER, n)).got) for n in range(1, 5)]


def held(evidence: Evidence, generations: int) -> list[Board]:
    """Return the boards that an `evolve` has names for when it ends."""
    variables = method.own_variables(evidence, GLIDER.copy(), generations)
    return list(filter(is_board, variables.values()))


def any_shared(values: list[Any]) -> bool:
    pairs = combinations([value for value in values if isinstance(value, np.ndarray | list)], 2)
    return any(a is b or is_board(a) and is_board(b) and np.shares_memory(a, b) for a, b in pairs)


def after_two_steps(trial: Trial) -> bool:
    return is_roomy(trial) and trial.args[1] >= 2


@mistake("evolve", SWAP, shows=after_two_steps)
def stops_early(evidence: Evidence) -> bool:
    """You take one step, however many are asked for. Look for a `return` or a `break` inside the
    loop, where it ends the first turn."""
    if returned(evidence) != [1] * 4:
        return False
    return method.lines_run(evidence, GLIDER, 2) == method.lines_run(evidence, GLIDER, 4)


@mistake("evolve", SWAP, name="aliased-boards", shows=is_roomy)
def one_board_from_the_start(evidence: Evidence) -> bool:
    """Your two names are on one board before the first step, so exchanging them changes nothing.
    Each needs a board of its own: `a = b = ...` makes only one."""
    return "shares storage" in str(evidence.run((GLIDER, 1)).error)


@mistake("evolve", SWAP, shows=after_two_steps)
def no_swap(evidence: Evidence) -> bool:
    """The first step is worked out, but the two boards do not then change places. Follow your
    names through two steps: either both end up on one board, or the same board is read again."""
    found = returned(evidence)
    if found == [0] * 4 or found == [1] * 4:  # then no board gets past the first generation
        return max(generation_of(board) or 0 for board in held(evidence, 3)) == 1
    if "shares storage" in str(evidence.run((GLIDER, 2)).error):
        return True
    return (
        found[0] == 1 and found != [1, 2, 3, 4] and None in found and any_shared(held(evidence, 2))
    )


@mistake("evolve", "3.1 Two boards", shows=after_two_steps)
def stale_cells(evidence: Evidence) -> bool:
    """Some cells end up with whatever was there two generations before. A cell that should be
    dead has to be written, just as one that should be alive does."""
    results = [evidence.run((GLIDER, n)).got for n in range(5)]
    if not all(is_board(board) and board.shape == GLIDER.shape for board in results):
        return False
    added = {n: results[n - 2] | fast.run(results[n - 1], 1) for n in (2, 3, 4)}
    return all(same(results[n], board) for n, board in added.items())


@mistake("history", SWAP, shows=lambda trial: is_roomy(trial) and trial.args[1])
def aliased_boards(evidence: Evidence) -> bool | str:
    """A board in your list is there more than once, or is also one that you go on working in. A
    list holds references, so writing to that board again rewrites the earlier entry too."""
    were_right: dict[int, Any] = {}

    def watch(frame: FrameType, *_: Any) -> Any:
        if not is_students(frame.f_code):
            return None
        for entries in (value for value in frame.f_locals.values() if type(value) is list):
            were_right.update((k, b) for k, b in enumerate(entries[:4]) if same(b, right[k]))
        return watch

    right = history(GLIDER, 3)
    got = evidence.limits.call(evidence.function, GLIDER.copy(), 3, tracer=watch).value
    entries = got[:9] if isinstance(got, list) else []
    for k, board in enumerate(entries):
        if k in were_right and were_right[k] is board and not same(board, right[k]):
            return f"Entry {k} was right when it went into the list, and was written to afterwards."
    return any_shared(entries)


@mistake("evolve history", SWAP)
def wrong_generation(evidence: Evidence) -> Fault | None:
    """Your steps are right, but what you return is not the generation that was asked for. Count
    the turns of your loop, and follow which name holds the latest board."""
    if evidence.exercise.name == "history":
        trial = evidence.run((GLIDER, 3))
        found = [generation_of(b) for b in trial.got[:9]] if isinstance(trial.got, list) else []
        text = f"Asked for generations [0, 1, 2, 3], you return {found}."
        return Fault(text, trial=trial) if found and None not in found and trial.failed else None
    if None in (found := returned(evidence)) or evidence.smallest.error:
        return None
    if found != [1, 2, 3, 4]:
        near = "before" if found == [0, 1, 2, 3] else "after" if found == [2, 3, 4, 5] else None
        text = f"Asked for generations [1, 2, 3, 4], you return {found}."
        text = f"You return the generation {near} the right one." if near else text
        return Fault(text, trial=evidence.clearest(is_roomy))
    only_at_zero = all(trial.args[1] == 0 for trial in evidence.failures)
    text = "It goes wrong only when there are no steps to take."
    return Fault(text, trial=evidence.clearest(is_roomy)) if only_at_zero else None
