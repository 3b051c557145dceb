"""Lesson 03: two boards, and the mixed-generation bug."""

from collections.abc import Iterator
from types import FrameType

import numpy as np

from lifeteach import fast, life
from lifeteach.board import Board
from lifeteach.guards import SharedStorage
from lifeteach.life import evolve, step_overwriting
from lifeteach.patterns import parse
from lifeteach_tools.checker import method
from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import mistake
from lifeteach_tools.checker.trial import Fault, Trial
from lifeteach_tools.course.boards import is_board, not_a_board
from lifeteach_tools.course.cases import boards, is_roomy
from lifeteach_tools.course.diagnosis.automaton import Automaton
from lifeteach_tools.course.diagnosis.diagnosis import measure_as
from lifeteach_tools.course.diagnosis.sharing import any_overlap
from lifeteach_tools.course.exercises.exposing import exposes, goes_wrong
from lifeteach_tools.course.exercises.register import exercise
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.limits import Tracer
from lifeteach_tools.running.source import is_students
from lifeteach_tools.running.values import Arguments

SWAP = "3.2 The swap"
GLIDER = parse(".O.../..O../OOO../...../.....")  # no two of its first generations are alike


def clean_and_dirty() -> Iterator[Arguments]:
    """Yield each board with a `new` that is dead, and with one that is full of rubbish."""
    for board in boards():
        if board.size < 400:
            yield board, np.zeros_like(board)
        yield board, ~fast.run(board, 1)  # wrong in every cell, until it is written


def generations() -> Iterator[Arguments]:
    """Yield each board for one generation, and some of the small ones for several."""
    for k, board in enumerate(boards()):
        yield board, 1
        if board.size < 5 or (k % 9 == 0 and board.size < 200):
            for steps in (0, 2, 3, 4, 7):
                yield board, steps
    yield parse(".O......./..O....../OOO......" + "/." * 6), 33  # a glider, until it hits a corner


exercise(
    3,
    "Visit every cell, with two loops. Read only from `old`, and write only to `new`.",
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
    "An early cell has to change, and that has to decide whether a later cell lives.",
    "A cell needs two neighbours to survive. How can one of three cells have two?",
    judge=exposes(step_overwriting, most_cells=3),
)
def expose_overwriting() -> Board:
    """Return a board of at most three cells that overwriting gets wrong."""
    return parse("OOO")


def require_hidden_fault(trial: Trial) -> Fault | None:
    """Pass a board on which a cell is born, and which overwriting still steps correctly."""
    if fault := not_a_board(trial.got, most_cells=400):
        return fault
    is_wrong = goes_wrong(trial, step_overwriting, "Overwriting")
    board = np.array(trial.got)
    births = fast.run(board, 1) & ~board
    if not births.any():
        return Fault("No cell is born on your board.")
    return Fault("Overwriting gets your board wrong.") if is_wrong else None


@exercise(
    3,
    "A changed cell does harm only to cells that are visited after it.",
    "Which cell is visited last? Let that be the only one that changes.",
    judge=require_hidden_fault,
)
def hide_overwriting() -> Board:
    """Return a board on which a cell is born, and yet overwriting gets every cell right."""
    return parse("OO/O.")


measure_as("step", Automaton(rule=life.lives, arguments=lambda old: (old, np.zeros_like(old))))
measure_as("evolve", Automaton(rule=life.lives, arguments=lambda board: (board, 1)))


def generation_of(board: object) -> int | None:
    """Say which generation of the glider a result is, if any."""
    return next((n for n in range(9) if same(board, fast.run(GLIDER, n))), None)


def generations_returned(evidence: Evidence) -> list[int | None]:
    """Measure which generation an `evolve` gives, when it is asked for 1, 2, 3 and 4."""
    return [generation_of(evidence.run((GLIDER, n)).got) for n in range(1, 5)]


def boards_held(evidence: Evidence, generations: int) -> list[Board]:
    """Return the boards that an `evolve` has names for when it ends."""
    variables = method.own_variables(evidence, GLIDER.copy(), generations)
    return list(filter(is_board, variables.values()))


def steps_a_board_into_itself(evidence: Evidence, generations: int) -> bool:
    """Say whether `lt.step` refuses, because it is given one board as both `old` and `new`."""
    return isinstance(evidence.run((GLIDER, generations)).error, SharedStorage)


def after_two_steps(trial: Trial) -> bool:
    return is_roomy(trial) and trial.args[1] >= 2


@mistake("evolve", SWAP, shows=after_two_steps)
def stops_early(evidence: Evidence) -> bool:
    """You take one step, however many are asked for. Look for a `return` or a `break` inside the
    loop, which would end it on the first turn."""
    if generations_returned(evidence) != [1] * 4:
        return False
    return method.lines_run(evidence, GLIDER, 2) == method.lines_run(evidence, GLIDER, 4)


@mistake("evolve", SWAP, name="aliased-boards", shows=is_roomy)
def one_board_from_the_start(evidence: Evidence) -> bool:
    """Your two names refer to one board from the start, so exchanging them changes nothing. Each
    needs a board of its own, and `a = b = ...` makes only one."""
    return steps_a_board_into_itself(evidence, 1)


@mistake("evolve", SWAP, shows=after_two_steps)
def no_swap(evidence: Evidence) -> bool:
    """You work out the first step, but the two boards do not then change places. Follow your two
    names through two steps: either both end up on one board, or the same board is read again."""
    found = generations_returned(evidence)
    if found == [0] * 4 or found == [1] * 4:  # see whether any board gets past generation 1
        reached = [generation_of(board) or 0 for board in boards_held(evidence, 3)]
        return max(reached, default=0) == 1
    if steps_a_board_into_itself(evidence, 2):
        return True
    return found[0] == 1 and None in found and any_overlap(boards_held(evidence, 2))


@mistake("evolve", "3.1 Two boards", shows=after_two_steps)
def stale_cells(evidence: Evidence) -> bool:
    """Some cells keep whatever was there two generations before. A cell that should be dead has to
    be written, just like one that should be alive."""
    results = [evidence.run((GLIDER, n)).got for n in range(5)]
    if not all(is_board(board) and board.shape == GLIDER.shape for board in results):
        return False
    return all(same(results[n], results[n - 2] | fast.run(results[n - 1], 1)) for n in (2, 3, 4))


@mistake("history", SWAP, shows=lambda trial: is_roomy(trial) and trial.args[1])
def aliased_boards(evidence: Evidence) -> bool | str:
    """A board is in your list more than once, or you go on working in a board that is in the list.
    A list holds references, so writing to that board again changes the earlier entry too."""
    correct = history(GLIDER, 3)
    once_correct = {}  # by its place in a list, each board that was ever correct for that place

    def watch(frame: FrameType, *_: object) -> Tracer | None:
        if not is_students(frame.f_code):
            return None
        for value in frame.f_locals.values():
            entries = value[:4] if type(value) is list else []
            for k, board in enumerate(entries):
                if same(board, correct[k]):
                    once_correct[k] = board
        return watch

    got = evidence.limits.call(evidence.function, GLIDER.copy(), 3, tracer=watch).value
    entries = got[:9] if isinstance(got, list) else []
    for k, board in enumerate(entries):
        if k in once_correct and once_correct[k] is board and not same(board, correct[k]):
            return f"Entry {k} was correct when it went into the list, and was changed afterwards."
    return any_overlap(entries)


@mistake("evolve history", SWAP, shows=is_roomy)
def wrong_generation(evidence: Evidence) -> Fault | str | None:
    """Each of your steps is correct, but you do not return the generation that was asked for. Count
    the turns of your loop, and follow which name holds the latest board."""
    if evidence.exercise.name == "history":
        trial = evidence.run((GLIDER, 3))
        found = list(map(generation_of, trial.got[:9])) if isinstance(trial.got, list) else []
        text = f"Asked for generations [0, 1, 2, 3], you return {found}."
        return Fault(text, trial=trial) if found and None not in found and trial.failed else None

    found = generations_returned(evidence)
    if None in found or evidence.smallest.error:
        return None
    if found == [0, 1, 2, 3]:
        return "You return the generation before the correct one."
    if found == [2, 3, 4, 5]:
        return "You return the generation after the correct one."
    if found != [1, 2, 3, 4]:
        return f"Asked for generations [1, 2, 3, 4], you return {found}."
    if all(trial.args[1] == 0 for trial in evidence.failures):
        return "It goes wrong only when there are no steps to take."
    return None
