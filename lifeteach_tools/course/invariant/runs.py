"""Traced runs of a step of Life, and their states at each loop head."""

from collections import Counter
from functools import cached_property
from types import FunctionType

import numpy as np
from numpy.typing import NDArray

from lifeteach import fast
from lifeteach.board import Board, Cell
from lifeteach_tools.running.limits import Limits, Stopped
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.trace import Head, Trace
from lifeteach_tools.running.watched import Storage

# Thin boards show what happens at the edges, and one large board what happens away from them.
SHAPES = ((7, 8), (13, 13), (1, 1), (1, 4), (4, 1), (2, 2), (3, 3), (2, 7), (7, 2))


def required_arguments(function: FunctionType) -> int:
    return function.__code__.co_argcount - len(function.__defaults__ or ())


class StepRun:
    """One traced step. A function of two boards is to fill the second, which is its `target`."""

    def __init__(self, limits: Limits, function: FunctionType, *boards: Board) -> None:
        self.old = np.array(boards[0])
        self.new = fast.run(self.old, 1)  # what the result should be
        if required_arguments(function) > len(boards):
            boards = (*boards, np.zeros_like(self.old))
        self.trace = Trace(limits, function, *boards)
        self.error = self.trace.outcome.error
        self.target = self.trace.given[-1]
        self.result: Board = self.target.states[-1]
        self.is_correct = not self.error and np.array_equal(self.result, self.new)
        # The old board and the result, each with a border of dead cells.
        self.bordered = np.pad([self.old, self.result], [(0, 0), (1, 1), (1, 1)])
        self.surroundings: dict[Cell, NDArray[np.float64]] = {}  # a cache for formulas.py

    def has_cell(self, i: int, j: int) -> bool:
        height, width = self.old.shape
        return bool(0 <= i < height and 0 <= j < width)

    @cached_property
    def canvas(self) -> Storage:
        """The board that is written a cell at a time: the target, or one of the function's own."""
        lines = Counter[Storage]()  # how many lines write to each array, however many entries
        for moment in self.trace.moments:
            lines.update({array: 1 for array, _ in moment.writes})
        boards = [array for array in lines if getattr(array.live, "shape", 0) == self.old.shape]
        return max([*boards, self.target], key=lambda array: lines[array])

    @cached_property
    def writes(self) -> NDArray[np.int_]:
        """Three arrays: the moment, the row and the column of each write to the canvas."""
        found = [
            (k, *index)
            for k, moment in enumerate(self.trace.moments)
            for array, index in moment.writes
            if array is self.canvas
        ]
        return np.array(found, int).reshape(-1, 3).T


def sample_runs(limits: Limits, function: FunctionType) -> list[StepRun]:
    """Run a step on a board of each of the SHAPES. The boards are the same every time."""
    random = np.random.default_rng(5)
    runs = []
    for shape in SHAPES:
        run = StepRun(limits, function, random.random(shape) < 0.42)
        runs.append(run)
        if isinstance(run.error, Stopped):
            break
    return runs


def turn_name(loop: Loop) -> str:
    """Name the number of turns that a loop has finished, for a loop that keeps no count."""
    return f"_turns{loop.number}"


class HeadState:
    """One run's variables at one arrival at a loop's head.

    `values` also has the board's size and each loop's turns. Our names begin with an underscore,
    so as not to clash with the student's.
    """

    def __init__(self, run: StepRun, head: Head) -> None:
        self.run = run
        self.head = head
        self.moment = run.trace.moments[head.moment]
        height, width = run.old.shape
        turns = {turn_name(each.loop): each.turn for each in self.moment.inside}
        self.values = {**self.moment.values, **turns, "_height": height, "_width": width}

    def needs(self, name: str) -> bool:
        """Say whether a variable is live: the rest of the run uses the value that it has here."""
        return name in self.values and name in self.run.trace.needed[self.head.moment]
