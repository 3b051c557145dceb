"""Measuring an answer from its results alone: which cells go into each count, and its rule.

A count is measured by switching cells on one at a time. Behind a rule one cell alone changes
nothing, so there the weights are adjusted until they predict the results on a few hundred boards.
A window that does not predict every result is never reported.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, product
from typing import Any

import numpy as np

from lifeteach import life
from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.checker.evidence import Evidence, result_of
from lifeteach_tools.checker.method import last_variables
from lifeteach_tools.checker.trial import Trial
from lifeteach_tools.course.cases import soup
from lifeteach_tools.course.diagnosis.weights import COUNTS, Numbers, column, fates, fit
from lifeteach_tools.running.values import Arguments

EIGHT = tuple((down, across) for down, across in product((-1, 0, 1), repeat=2) if down or across)
NUMBER = int | float | np.number | np.bool_
DENSITIES = (0.15, 0.3, 0.45, 0.25, 0.6, 0.35, 0.8)


@dataclass(frozen=True)
class Automaton:
    """What an exercise should work out for each cell."""

    neighbours: tuple[Cell, ...] = EIGHT
    rule: Callable[[bool, int], Any] | None = None  # None if the result is the count itself
    wraps: bool = False
    arguments: Callable[..., Arguments] = lambda *given: given  # from a board, and perhaps i and j
    entry: Callable[[Cell, Cell], str] = lambda cell, _: str(cell)  # its name, seen from a cell

    @property
    def shape(self) -> Cell:
        """The smallest board with a ring of far cells round the middle's window."""
        down, across = (int(reach) for reach in np.abs(self.neighbours).max(axis=0))
        side = 2 * max(down, across) + 3  # square, so that height for width does not confuse it
        return side if down else 1, side

    def window(self, shape: tuple[int, ...], cell: Cell) -> Numbers:
        """Return how many times each cell of a board should go into the count for one cell."""
        weights = np.zeros(shape, np.int64)
        for place in np.add(self.neighbours, cell):
            if self.wraps or (place == place % shape).all():
                weights[tuple(place % shape)] += 1
        return weights


@dataclass
class Window:
    """How one cell's count is made."""

    old: Numbers  # how many times each cell goes into it
    new: Numbers  # the same for values that the answer has itself just written
    start: int = 0  # the count on a dead board

    @property
    def flat(self) -> Numbers:
        return np.hstack([self.old.ravel(), self.new.ravel(), self.start])


class NoResults(Exception):
    """The answer raised, changed its mind, or gave what is neither a count nor a fate."""


@lru_cache(32)
def probes(automaton: Automaton, many: int) -> Board:
    """A dead board, then a few live cells at a time, then random boards."""
    shape = automaton.shape
    middle = shape[0] // 2, shape[1] // 2
    near = [(middle[0] + down, middle[1] + across) for down, across in automaton.neighbours]
    chosen: list[Any] = [[]]
    if not automaton.rule:
        chosen += [*combinations(np.ndindex(shape), 1), *combinations(near, 2)]
    chosen += [near[:n] + centre for n in range(len(near) + 1) for centre in ([], [middle])]
    boards = [board_with(shape, cells) for cells in chosen]
    seeds = range(many if automaton.rule else 21)
    return np.array(boards + [soup(*shape, DENSITIES[seed % 7], seed) for seed in seeds])


def board_with(shape: tuple[int, ...], cells: Any) -> Board:
    board = np.zeros(shape, bool)
    for cell in cells:
        board[cell] = True
    return board


class Measurement:
    """An answer's result for every cell of every probe, and the windows and rule that explain them.

    `usual` is the window that it uses far from the edges, or None if no window fits there.
    """

    def __init__(self, evidence: Evidence, automaton: Automaton, many: int = 210) -> None:
        self.evidence, self.automaton, self.shape = evidence, automaton, automaton.shape
        self.one_cell = evidence.exercise.parameters[-2:] == ["i", "j"]  # in each call
        self.middle = self.shape[0] // 2, self.shape[1] // 2
        self.last = self.shape[0] - 1, self.shape[1] - 1
        self.cells = sorted(cells_of(np.ones(self.shape, bool)), key=self.remoteness)
        rows, columns = np.indices(self.shape)
        self.edges = {"left": columns == 0, "right": columns == self.last[1]}
        self.edges |= {"top": rows == 0, "bottom": rows == self.last[0]} if self.last[0] else {}
        self.rim = np.any(list(self.edges.values()), axis=0)
        self.boards = probes(automaton, many)
        self.results = self.results_on(self.boards)
        if (self.results_on(self.boards[-3:]) != self.results[-3:]).any():
            raise NoResults
        rule = automaton.rule or (lambda _, count: count)
        self.right_table = np.array([[rule(a, int(n)) for n in COUNTS] for a in (False, True)], int)
        self.idle = idle_cells(self.boards, self.results)  # those that no neighbour affects
        self.table = self.right_table  # the answer's own: [alive, count] gives the result
        self.usual = self.in_the_middle()

    def remoteness(self, cell: Cell) -> tuple[int, int]:
        """Order the cells: the middle, straight out to each edge, and the corners last."""
        near, far = sorted(abs(k - m) for k, m in zip(cell, self.middle, strict=True))
        return near, far

    def arguments(self, board: Board, cell: Cell) -> Arguments:
        return self.automaton.arguments(board.copy(), *(cell if self.one_cell else ()))

    def results_on(self, boards: Any, only: Cell | None = None) -> Numbers:
        """Return the answer's result for every cell of each board, or at least for one cell."""
        evidence = self.evidence

        def call(board: Board, cell: Any) -> Any:
            args = self.arguments(board, cell)
            return result_of(evidence.exercise, args, evidence.function(*args))

        def on_board(board: Board) -> Any:
            if not self.one_cell:
                return np.atleast_2d(call(board, None))
            cells = np.ndindex(board.shape)
            found = [call(board, cell) if only in (None, cell) else 0 for cell in cells]
            return np.reshape(found, board.shape)

        results = []
        for board in boards:
            outcome = evidence.limits.call(on_board, board)
            if outcome.error is not None or outcome.value.dtype.kind not in "biuf":
                raise NoResults
            if outcome.value.shape != board.shape:
                raise NoResults
            results.append(outcome.value)
        numbers = np.array(results).astype(np.int64)
        if (numbers != results).any() or self.automaton.rule and len(np.unique(numbers)) > 3:
            raise NoResults
        return numbers.astype(bool).astype(np.int64) if self.automaton.rule else numbers

    def first_failure(self, boards: list[Board], cells: list[Cell]) -> Trial | None:
        """Return the first real call that goes wrong, at the cell that goes with its board."""
        for board, cell in zip(boards, cells, strict=True):
            trial, where = self.evidence.run(self.arguments(board, cell)), (0, 0)
            got, expected = np.atleast_2d(trial.got, trial.expected)
            if trial.error is None and got.shape == expected.shape:
                if (got != expected)[where if self.one_cell else cell]:
                    return trial
        return None

    def at(self, cell: Cell) -> Numbers:
        return self.results[:, cell[0], cell[1]]

    def right(self, cell: Cell) -> Window:
        return Window(self.automaton.window(self.shape, cell), np.zeros(self.shape, np.int64))

    def moved(self, cell: Cell) -> Window:
        """Return what the middle's window would be at another cell, if the edges were right."""
        if not self.usual:
            return self.right(cell)
        window = Window(
            np.zeros_like(self.usual.old), np.zeros_like(self.usual.new), self.usual.start
        )
        for place in cells_of(self.usual.old != 0):
            offset = place[0] - self.middle[0], place[1] - self.middle[1]
            alone = replace(self.automaton, neighbours=(offset,))
            window.old += self.usual.old[place] * alone.window(self.shape, cell)
        return window

    def counts(self, window: Window) -> Numbers:
        parts = self.boards * window.old + self.results * window.new
        return np.asarray(parts.sum(axis=(1, 2)) + window.start)

    def predicted(self, window: Window, cell: Cell) -> Any:
        return fates(self.table, self.boards[:, cell[0], cell[1]], self.counts(window))

    def predicts(self, window: Window, cell: Cell) -> bool:
        return bool((self.predicted(window, cell) == self.at(cell)).all())

    def in_the_middle(self) -> Window | None:
        """Find the window and the table together, where no edge can confuse them."""
        cell, window = self.middle, self.right(self.middle)
        if not self.automaton.rule:
            return self.window(cell, window)
        if self.idle[cell]:
            return None
        self.table = self.learn(window)
        if self.predicts(window, cell):
            return self.shifted(window) or window
        self.table = self.right_table
        for _ in range(3):  # the rule may be wrong too, so improve each in turn
            window = self.search(cell, window)
            # With no old cell in it, it says only that the result is the same as a neighbour's.
            if self.predicts(window, cell) and window.old.any():
                return window
            self.table = self.learn(window)
        self.table = self.right_table
        return None

    def learn(self, window: Window) -> Numbers:
        """Return the table that gives, for each state and count, the middle's commonest result."""
        votes, alive = self.right_table - 0.5, self.boards[:, self.middle[0], self.middle[1]]
        where = alive.astype(int), column(self.counts(window))
        np.add.at(votes, where, 2 * self.at(self.middle) - 1)
        return np.where(votes > 0, 1, 0)

    def shifted(self, window: Window) -> Window | None:
        """Blame the count, if the right rule on a count that is always out gives this table.

        No result can tell the two apart, so the answer's own variables decide.
        """
        learnt, self.table = self.table, self.right_table
        itself = board_with(self.shape, [self.middle])
        for centre, start in product((1, 0, -1), (0, -1, 1)):
            other = Window(window.old + centre * itself, window.new, start)
            if (centre or start) and self.predicts(other, self.middle):
                if self.holds(lambda alive, n: n + centre * alive + start):  # noqa: B023
                    return other
                if (centre, start) == (1, 0) and not self.holds(lambda _, n: n):
                    return other
        self.table = learnt
        return None

    def window(self, cell: Cell, guess: Window) -> Window | None:
        """Return the window that predicts every result for a cell, if one does."""
        if self.predicts(guess, cell):
            return guess
        found = self.search(cell, guess) if self.automaton.rule else self.one_at_a_time(cell)
        return found if self.predicts(found, cell) else None

    def one_at_a_time(self, cell: Cell) -> Window:
        dead, *alone = self.at(cell)[: 1 + self.boards[0].size]
        weights = np.reshape(alone, self.shape) - dead
        return Window(weights, np.zeros_like(weights), int(dead))

    def search(self, cell: Cell, guess: Window) -> Window:
        """Return the window that comes nearest to predicting a cell's results.

        Behind a rule, several windows can give the same results, so the plainest are tried first:
        with cells lost, then with any old cells, and then with new values too.
        """
        many, alive = len(self.boards), self.boards[:, cell[0], cell[1]].astype(int)
        inputs = np.hstack([self.boards.reshape(many, -1), self.results.reshape(many, -1)])
        inputs = np.hstack([inputs, np.ones((many, 1))])
        allowed = self.table[alive] == self.at(cell)[:, None]

        itself, zero = board_with(self.shape, [cell]).astype(int), np.zeros_like(guess.new)
        near = replace(self.automaton, wraps=True).window(self.shape, cell)
        # Bounds on the weights. The cell itself may be taken away, but no other.
        least = np.r_[-itself.ravel(), zero.ravel(), -8]
        stages = [Window(np.maximum(guess.old, itself), zero), Window(zero + 8, zero, 8)]
        stages += [] if self.one_cell else [Window(zero + 8, near, 8)]
        found = []
        for most in stages:
            bounds = np.minimum(least, guess.flat), np.maximum(most.flat, guess.flat)
            bounds[0][-1] = -8 if most.start else guess.start
            found.append(fit(inputs, allowed, guess.flat, *bounds))
            if found[-1][0] == 0:
                break
        _, best = min(found, key=lambda pair: pair[0])
        old, new = best[:-1].reshape(2, *self.shape)
        return Window(old, new, int(best[-1]))

    @cached_property
    def variables(self) -> list[list[Any]]:
        """For each of the answer's variables, what it held at the last cell of a few boards."""
        held: dict[Any, list[Any]] = {}
        for board in self.boards[-21:]:
            ends = last_variables(self.evidence, *self.arguments(board, self.last), also=life)
            for code, end in ends.items():
                for name, value in end.items():
                    is_grid = isinstance(value, np.ndarray) and value.shape == self.shape
                    if isinstance(value := value[-1, -1] if is_grid else value, NUMBER):
                        held.setdefault((code, name), []).append(value)
        return list(held.values())

    def holds(self, value: Callable[[bool, int], Any]) -> bool:
        """Say whether some variable always ends as this function of a state and its right count."""
        states, counts = self.boards[-21:, -1, -1], self.counts(self.right(self.last))[-21:]
        return list(map(value, states.tolist(), counts.tolist())) in self.variables


def idle_cells(boards: Board, results: Numbers) -> Board:
    """Return the cells whose result depends on no other cell."""
    dead, live = (np.ma.array(results, mask=boards != state) for state in (False, True))
    return np.asarray(
        (dead.min(axis=0) == dead.max(axis=0)) & (live.min(axis=0) == live.max(axis=0))
    )
