"""Measuring an answer from its results alone: which cells go into each count, and its rule.

A count is measured by switching cells on one at a time. Behind a rule, one live cell changes
nothing, so there the weights are fitted until they predict the results on a few hundred boards.
A window that does not predict every result is never reported.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from lifeteach import life
from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.checker.evidence import Evidence, result_of
from lifeteach_tools.checker.method import last_variables
from lifeteach_tools.checker.trial import Trial
from lifeteach_tools.course.diagnosis.automaton import SAMPLE, Automaton, board_with, probes
from lifeteach_tools.course.diagnosis.weights import COUNTS, Numbers, column_of, fates, fit
from lifeteach_tools.running.values import Arguments

HEAVIEST = 8  # the largest weight that is looked for


class Window:
    """How one cell's count is made, as a weighted sum of the whole board.

    `old` says how many times each cell of the board goes into the count. `new` says the same of
    the values that the answer has itself written. `start` is the count on a dead board.
    """

    def __init__(self, old: Numbers, new: Numbers | None = None, start: int = 0) -> None:
        self.old = old
        self.new = np.zeros_like(old) if new is None else new
        self.start = start
        self.both = old + self.new
        self.flat = np.r_[old.ravel(), self.new.ravel(), start]  # as `fit` takes it


class NoResults(Exception):
    """The answer raised, changed its mind, or gave something that is neither count nor fate."""


class Measurement:
    """An answer's result for every cell of every probe, and the windows and rule that explain them.

    Attributes:
        boards: the probes, as one array indexed by probe, row and column
        results: the answer's count or fate for each cell of `boards`
        cells: every cell of a probe, starting with the middle and ending with the corners
        idle: marks the cells whose result depends on no other cell
        middle_window: the answer's window far from the edges, or None if no window fits there
        table: the rule that goes with that window, as a table (see weights.py)
        last_states, last_counts: the last cell's state and correct count, on each sample board
    """

    def __init__(self, evidence: Evidence, automaton: Automaton, random_boards: int = 210) -> None:
        self.evidence = evidence
        self.automaton = automaton
        self.one_cell_a_call = evidence.exercise.parameters[-2:] == ["i", "j"]
        self.in_place = evidence.exercise.writes == "board"

        self.shape = height, width = automaton.shape
        self.middle = automaton.middle
        self.last = height - 1, width - 1
        self.cells = sorted(product(range(height), range(width)), key=self.offset_from_middle)
        rows, columns = np.indices(self.shape)
        self.edges = {"left": columns == 0, "right": columns == width - 1}
        if height > 1:
            self.edges |= {"top": rows == 0, "bottom": rows == height - 1}
        self.inner = ~np.any(list(self.edges.values()), axis=0)

        self.boards = probes(automaton, random_boards)
        self.results = self.results_on(self.boards)
        if (self.results_on(self.boards[-3:]) != self.results[-3:]).any():
            raise NoResults
        self.idle = idle_cells(self.boards, self.results)

        rule = automaton.rule or (lambda _, count: count)
        self.correct_table = np.array(
            [[rule(alive, count) for count in COUNTS.tolist()] for alive in (False, True)], int
        )
        self.last_states = self.boards[-SAMPLE:, *self.last]
        self.last_counts = self.counts(Window(self.correct(self.last)))[-SAMPLE:]
        self.table = self.correct_table  # until `find_middle_window` learns a better one
        self.middle_window = self.find_middle_window()

    def offset_from_middle(self, cell: Cell) -> list[int]:
        """Return how many rows and columns away a cell is, the smaller number first."""
        return sorted(abs(np.subtract(cell, self.middle)))

    # Running the answer

    def arguments(self, board: Board, cell: Cell) -> Arguments:
        return self.automaton.arguments(board.copy(), *(cell if self.one_cell_a_call else ()))

    def results_on(self, boards: Iterable[Board], only: Cell | None = None) -> Numbers:
        """Return the answer's result for every cell of each board.

        If `only` one cell is wanted, the others may be left as 0.
        """
        evidence = self.evidence

        def call(board: Board, cell: Cell) -> ArrayLike:
            args = self.arguments(board, cell)
            result: ArrayLike = result_of(evidence.exercise, args, evidence.function(*args))
            return result

        def whole_board(board: Board) -> ArrayLike:
            if not self.one_cell_a_call:
                return np.atleast_2d(call(board, self.middle))
            cells = product(range(len(board)), range(len(board[0])))
            found = [call(board, cell) if only in (None, cell) else 0 for cell in cells]
            return np.array(found).reshape(board.shape)

        results = []
        for board in boards:
            grid = evidence.limits.call(whole_board, board).value
            if grid is None or grid.dtype.kind not in "biuf" or grid.shape != board.shape:
                raise NoResults
            results.append(grid)
        numbers = np.array(results).astype(np.int64)
        if (numbers != results).any():
            raise NoResults
        if not self.automaton.rule:
            return numbers
        if len(np.unique(numbers)) > 3:  # these are counts, where fates were asked for
            raise NoResults
        return abs(np.sign(numbers))

    def first_failure(self, boards: Iterable[Board], *cells: Cell) -> Trial | None:
        """Return a real call in which one of these cells is wrong, on the emptiest such board."""
        for board, cell in product(sorted(boards, key=np.count_nonzero), cells):
            trial = self.evidence.run(self.arguments(board, cell))
            got, expected = np.atleast_2d(trial.got, trial.expected)
            place = (0, 0) if self.one_cell_a_call else cell
            if trial.error is None and got.shape == expected.shape:
                if got[place] != expected[place]:
                    return trial
        return None

    # Testing a window against the results

    def results_at(self, cell: Cell) -> Numbers:
        return self.results[:, *cell]

    def correct(self, cell: Cell) -> Numbers:
        """Return the weights that a cell's window should have."""
        return self.automaton.weights(self.shape, cell)

    def counts(self, window: Window) -> Numbers:
        """Return the count that a window gives on each probe."""
        weighted = self.boards * window.old + self.results * window.new
        counts: Numbers = weighted.sum(axis=(1, 2)) + window.start
        return counts

    def predicts(self, window: Window, cell: Cell, state_of: Cell | None = None) -> bool:
        """Say whether a window, with the answer's rule, gives a cell's result on every probe.

        The rule is given the cell's own state, or else that of the cell `state_of`.
        """
        states = self.boards[:, *(state_of or cell)]
        return np.array_equal(fates(self.table, states, self.counts(window)), self.results_at(cell))

    def middle_window_at(self, cell: Cell) -> Window:
        """Return the middle's window, moved to another cell and treating the edges correctly."""
        window = self.middle_window
        if not window:
            return Window(self.correct(cell))
        moved = np.zeros_like(window.old)
        for place in cells_of(window.old != 0):
            offset = tuple(np.subtract(place, self.middle))
            only_that = replace(self.automaton, neighbours=(offset,))
            moved += window.old[place] * only_that.weights(self.shape, cell)
        return Window(moved, start=window.start)

    # Finding a window

    def find_middle_window(self) -> Window | None:
        """Find the window and the rule together, where no edge can confuse them.

        `self.table` is the rule that is being tried. It is left as the one that fits the window
        that is returned, or as the correct rule if there is no such window.
        """
        window = Window(self.correct(self.middle))
        if not self.automaton.rule:
            return self.find_window(self.middle, window)
        if self.idle[self.middle]:
            return None

        # The count may be correct, and only the rule wrong.
        self.table = self.learn_rule(window)
        if self.predicts(window, self.middle):
            return self.shifted_count(window) or window

        # Both may be wrong, so improve each in turn.
        self.table = self.correct_table
        for _ in range(3):
            window = self.nearest_window(self.middle, window)
            # With no old cell in it, a window says only that the result is a neighbour's result.
            if self.predicts(window, self.middle) and window.old.any():
                return window
            self.table = self.learn_rule(window)
        self.table = self.correct_table
        return None

    def learn_rule(self, window: Window) -> Numbers:
        """Return the table of the middle's commonest result for each state and count."""
        votes = self.correct_table - 0.5  # settles a tie, and any count that never came up
        states = self.boards[:, *self.middle].astype(int)
        ballots = 2 * self.results_at(self.middle) - 1
        np.add.at(votes, (states, column_of(self.counts(window))), ballots)
        return np.where(votes > 0, 1, 0)

    def shifted_count(self, correct: Window) -> Window | None:
        """Return a window that is out by one, if that is why the rule seems to be wrong.

        Counting the centre gives exactly the same results as surviving on one or two neighbours.
        No result can tell them apart, so the answer's own variables decide.
        """
        learnt = self.table
        self.table = self.correct_table
        itself = board_with(self.shape, [self.middle])
        for centre, start in product((1, 0, -1), (0, -1, 1)):
            window = Window(correct.old + centre * itself, start=start)
            if (centre or start) and self.predicts(window, self.middle):
                if self.has_variable(self.last_counts + centre * self.last_states + start):
                    return window
                if (centre, start) == (1, 0) and not self.has_variable(self.last_counts):
                    return window
        self.table = learnt
        return None

    def find_window(self, cell: Cell, guess: Window) -> Window | None:
        """Return the window that predicts every result for a cell, if there is one."""
        if self.predicts(guess, cell):
            return guess
        if self.automaton.rule:
            window = self.nearest_window(cell, guess)
        else:
            # The first probe is dead, and those after it have one live cell each.
            start, *alone = self.results_at(cell)[: 1 + len(self.cells)].tolist()
            window = Window(np.reshape(alone, self.shape) - start, start=start)
        return window if self.predicts(window, cell) else None

    def nearest_window(self, cell: Cell, guess: Window) -> Window:
        """Return the window that comes nearest to predicting a cell's fates.

        Several windows can give the same fates, so the plainest kinds are tried first: the guess
        with cells left out, then any old cells, and then the neighbours' new values too.
        """
        # One row for each probe, laid out as `Window.flat` is.
        inputs = np.hstack([self.boards, self.results]).reshape(len(self.boards), -1)
        inputs = np.c_[inputs, np.ones(len(inputs))]
        states = self.boards[:, *cell].astype(int)
        allowed = self.table[states] == self.results_at(cell)[:, None]

        itself = board_with(self.shape, [cell]).astype(int)
        any_weights = np.full(self.shape, HEAVIEST)
        ceilings = [Window(np.maximum(guess.old, itself)), Window(any_weights, start=HEAVIEST)]
        if not self.one_cell_a_call:
            neighbours = replace(self.automaton, wraps=True).weights(self.shape, cell)
            ceilings.append(Window(any_weights, neighbours, HEAVIEST))

        fits = []
        for ceiling in ceilings:
            # The cell itself may be taken away from the count, but no other cell.
            floor = Window(-itself, start=-ceiling.start)
            least = np.minimum(floor.flat, guess.flat)
            least[-1] = floor.start or guess.start  # the start is fixed, if the ceiling has none
            most = np.maximum(ceiling.flat, guess.flat)
            fits.append(fit(inputs, allowed, guess.flat, least, most))
            if fits[-1].error == 0:
                break
        best = min(fits, key=lambda each: each.error).weights
        old, new = best[:-1].reshape(2, *self.shape)
        return Window(old, new, int(best[-1]))

    # Looking at the answer's variables, where its results cannot decide

    @cached_property
    def variables(self) -> list[list[object]]:
        """For each of the answer's variables, the number that it ends with on each sample board.

        That is its value for the last cell. Of a whole grid of counts, the last entry is taken.
        """
        held: dict[object, list[object]] = defaultdict(list)
        for board in self.boards[-SAMPLE:]:
            ends = last_variables(self.evidence, *self.arguments(board, self.last), also=life)
            for code, variables in ends.items():
                for name, value in variables.items():
                    if isinstance(value, np.ndarray) and value.shape == self.shape:
                        value = value[self.last]
                    if isinstance(value, int | float | np.number | np.bool_):
                        held[code, name].append(value)
        return [*held.values()]

    def has_variable(self, values: Numbers) -> bool:
        """Say whether some variable ends with these values, one on each sample board.

        For example, `has_variable(last_counts)` is true if the answer works out the correct count.
        """
        return values.tolist() in self.variables


def idle_cells(boards: Board, results: Numbers) -> Board:
    """Mark the cells whose result is settled by their own state, whatever the others are."""
    idle = np.ones(boards[0].shape, bool)
    for state in (False, True):
        in_that_state = np.ma.array(results, mask=boards != state)
        idle &= np.asarray(in_that_state.min(axis=0) == in_that_state.max(axis=0))
    return idle
