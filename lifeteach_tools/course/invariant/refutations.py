"""The words and pictures for a proof about a step of Life."""

import inspect
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import numpy as np

from lifeteach import fast
from lifeteach.board import Board, Cell, cells_of
from lifeteach.invariant import INVARIANT, cell, is_done, old_sum
from lifeteach_tools.course.invariant.analysis import analyse
from lifeteach_tools.course.invariant.checking import first_broken_obligation
from lifeteach_tools.pictures.panel import Panel, as_text, corner_around
from lifeteach_tools.prover.clauses import Clause, Variables, wording
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.model.goals import Kind
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.proof import Proof
from lifeteach_tools.prover.refuting.failure import Failure
from lifeteach_tools.prover.refuting.runs import Visit
from lifeteach_tools.prover.refuting.testing import Tester
from lifeteach_tools.prover.refuting.wording import ENDS, SAFE, Wording
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import parameters
from lifeteach_tools.running.values import Arguments

OBLIGATIONS = {
    "start": "The row invariant holds before row 0.",
    "row start": "From the row invariant, setting up the sums gives all the clauses at j = 0.",
    "cell step": "If the clauses hold before (i, j), they hold before (i, j + 1).",
    "row end": "After the last cell of a row, the row invariant holds for the next.",
    "exit": "After the last row, every cell is new.",
    SAFE: "No index is off the board or negative, and nothing else raises.",
    ENDS: "The loops visit each row and each column once, and then stop.",
}
OTHER_LOOPS = (
    "one list of clauses is for `for i in range(...)` with `for j in range(...)` inside. "
    "Give a list for each loop, or leave the invariant out and one will be fitted"
)
OTHER_NAMES = (
    "the clauses speak of `{}`, and the function has no such variable. Use that name, or leave the "
    "invariant out and one will be fitted"
)
NAMES = ("board", "above", "i", "j", "left", "middle", "old", "new", "r", "c")  # for clauses
MAX_SIDE = 24  # of a board that the stepper can show
SPAN = 7  # the most cells that are drawn along one side
Region = tuple[slice, slice]  # the rows and the columns that are drawn


def not_life(name: str) -> Proof:
    message = (
        f"`{name}` has no contract. With none, `prove` expects a step of Life that changes its one "
        "board in place, and this does not look like one. Say what it should do: "
        f"`lt.prove({name}, [clause], ensures=[promise], example=(...))`."
    )
    return Proof("unsupported", message, at_fault="contract")


def reserved_name(name: str) -> Proof:
    message = f"The prover has its own use for `{name}`, so call the parameter `board`."
    return Proof("unsupported", message, at_fault="solver")


def no_invariant_found(advice: str) -> Proof:
    message = f"It passes every test, but the prover found no invariant that proves it. {advice}"
    return Proof("unknown", message, at_fault="solver")


def lesson_invariant_fits() -> str:
    return "\n".join(["", "The lesson's invariant fits it:", *_numbered(INVARIANT)])


def _numbered(clauses: Sequence[Clause]) -> list[str]:
    return [f"{number}. {wording(clause)}" for number, clause in enumerate(clauses, 1)]


def true_state(old: Board, i: int, j: int) -> dict[str, Any]:
    """Return what a correct run holds just before (i, j)."""
    width = old.shape[1]
    done = np.arange(old.size).reshape(old.shape) < i * width + j
    return {
        "board": np.where(done, fast.run(old, 1), old),
        "above": [cell(old, i if c < j else i - 1, c) for c in range(width)],
        "left": old_sum(old, i, j - 1),
        "middle": old_sum(old, i, j),
    }


class LifeWording(Wording):
    """The prover's messages, in terms of boards and of the lesson's five obligations."""

    tried = "board"

    def __init__(self, contract: Contract) -> None:
        super().__init__(contract)
        fitted = any(contract.invariants.values()) and not contract.clauses
        # In the lesson's two loops, we know what every variable ought to hold.
        self.as_in_lesson = [loop.counter for loop in self.loops] == ["i", "j"] and not fitted

    def obligation(self, kind: Kind, loop: Loop | None) -> str:
        if kind not in (Kind.START, Kind.STEP) or not loop:
            return super().obligation(kind, loop)
        if (loop.own and not loop.parent) or loop == self.loops[0]:
            return "start" if kind is Kind.START else "row end"
        return "row start" if kind is Kind.START else "cell step"

    def obligations(self) -> dict[str, str]:
        return OBLIGATIONS

    def proved(self, guesses: Sequence[Claim]) -> Proof:
        lines = ["Every obligation holds, for every board of every size."]
        inner = [loop for loop in self.loops if self.obligation(Kind.STEP, loop) == "cell step"]
        for loop in inner or self.loops:
            claims = self.contract.invariants[loop]
            if found := [c.clause for c in claims if c in guesses and c.clause.__doc__]:
                lines.append(f"This invariant was found for the loop on line {loop.place.number}:")
                lines += _numbered(found)
        return Proof("proved", "\n".join(lines))

    def add_notes(self, proof: Proof, tester: Tester) -> None:
        """The contract is ours, and has no pitfalls."""

    def code_wrong(self, fault: Failure, wrong: Failure) -> Proof:
        """Where no clause was asked that could point to the fault, find it as the stepper does."""
        proof = super().code_wrong(fault, wrong)
        (board,) = fault.args
        clauses_held = self.contract.clauses and fault.before
        if clauses_held or fault.kind is not Kind.EXIT or max(board.shape) > MAX_SIDE:
            return proof
        assert isinstance(self.function, FunctionType)  # or it would have been refused
        analysis = analyse(self.function, board)
        obligation = first_broken_obligation(analysis)
        if obligation and (first := analysis.first_wrong_value()):
            # A wrong cell's own text is worded for the stepper's picture of the line before.
            what = first.text
            if first.cell and not first.variable:
                what = f"Cell {first.cell} {analysis.fate(first.cell)}."
            proof.obligation = obligation
            proof.message = "\n".join(
                [
                    f"The code is wrong. {self.test(wrong)}",
                    f"The first obligation to fail is “{obligation}”. {what}",
                    *self.advice_on_code(fault, wrong),
                ]
            )
        return proof

    def advice_on_code(self, fault: Failure, wrong: Failure) -> list[str]:
        if max(wrong.args[0].shape) > MAX_SIDE:
            return ["Follow your code by hand at that place, and see where it goes astray."]
        call = self._stepper_call(wrong.args[0], 'at="wrong"')
        return [f"To see the first value that goes wrong, run {call}."]

    def advice_on_weak(self, fault: Failure) -> list[str]:
        return [
            "Find what is impossible about the “Before” state, and add a clause to rule it out."
        ]

    def stepper(self, args: Arguments) -> str:
        return self._stepper_call(args[0])

    def _stepper_call(self, board: Board, *options: str) -> str:
        text = f'lt.parse("{as_text(board, "/")}")' if max(board.shape) <= MAX_SIDE else "board"
        return f"`lt.stepper({', '.join([self.function.__name__, text, *options])})`"

    def strays(self, fault: Failure) -> bool:
        """Say whether the lesson's two loops have missed a cell, or gone off the board."""
        if not self.as_in_lesson or fault.error:
            return False
        for visit in filter(None, [fault.before, fault.after]):
            size = fault.args[0].shape[self.loops.index(visit.loop)]
            out_of_step = visit.state[visit.loop.counter or ""] != visit.turn
            if out_of_step or visit.last != (visit.turn == size):
                return True
        if not fault.before:  # the loops may not have been watched at all
            return False
        # A `break` or a `return` shows as an arrival at the wrong head.
        rows, columns = self.loops
        next_head: Loop | None = columns
        if fault.before.last:
            next_head = rows if fault.before.loop == columns else None
        return next_head != (fault.after.loop if fault.after else None)

    def blamed(self, fault: Failure) -> str:
        return ENDS if self.strays(fault) else super().blamed(fault)

    def clause_name(self, fault: Failure) -> str | None:
        if fault.kind is Kind.EXIT or self.strays(fault):
            return None
        return super().clause_name(fault)

    def test(self, wrong: Failure) -> str:
        """Say in a sentence what a run with a wrong result did."""
        (board,) = wrong.args
        size = f"{len(board)} x {len(board[0])} board"
        name = f"the {size} `{as_text(board, '/')}`" if board.size <= 40 else f"a {size}"
        if wrong.kind is Kind.ENDS:
            did = "never stops"
        elif inspect.isgeneratorfunction(self.function):
            did = "does nothing, because it uses `yield`"
        elif wrong.final is None:
            did = f"raises {type(wrong.error).__name__}"
        elif self._only_returns(wrong.final, board):
            did = "returns a board, and leaves the one that it was given as it was"
        else:
            did = f"gets cell {tuple(wrong.broken[0].breach.at.values())} wrong"
        return f"In a test on {name} it {did}."

    def _only_returns(self, final: Variables, old: Board) -> bool:
        return isinstance(final["result"], np.ndarray) and np.array_equal(self.board(final), old)

    def board(self, state: Variables) -> Board:
        """Find the board, which a function that is only called may know by another name."""
        name = parameters(self.function)[0]
        names = [n for n in (name, "board", *state) if not n.startswith("old_")]
        boards = (state[n] for n in names if getattr(state.get(n), "ndim", 0) == 2)
        return np.asarray(next(boards, state[f"old_{name}"]))

    def cell_of(self, visit: Visit | None) -> Cell:
        """Return the cell that the lesson's loops are about to do."""
        if not visit or not self.as_in_lesson:
            return 0, 0
        j = visit.state["j"] if visit.loop == self.loops[1] else 0
        return visit.state["i"], j

    def story(self, fault: Failure) -> list[str]:
        height, width = fault.args[0].shape
        i, j = self.cell_of(fault.before)
        where = ""
        if self.as_in_lesson and fault.before and i < height:
            between_rows = fault.before.loop == self.loops[0] or j == width
            where = f", in row {i}" if between_rows else f", at cell {i, j}"
        lines = [
            f"The obligation “{self.blamed(fault)}” fails on the {height} x {width} board drawn "
            f"here{where}."
        ]
        if self.strays(fault):
            lines.append("The loops do not visit every cell, in order.")
        return lines

    def panels(self, fault: Failure) -> list[Panel]:
        """Draw the old and the new board, and then the states before and after the step."""
        (old,) = fault.args
        at = self.cell_of(fault.before)
        entries = [index for _, breach in fault.broken for _, index in breach.entries]
        broke = at  # the cell at which a clause is false, if it is about one
        if entries:
            *row, column = entries[0]  # an entry of `above` has no row
            broke = (row[0] if row else at[0], column)
        region = _around(old, at if self.as_in_lesson and fault.kind is not Kind.EXIT else broke)
        panels = [_plain("old", old, region), _plain("new", fast.run(old, 1), region)]
        if fault.before and self.as_in_lesson:
            panels.append(self.panel("Before", old, fault.before, region))
        if fault.after:
            panels.append(self.panel("After", old, fault.after, region))
            if not all(side.start <= k < side.stop for k, side in zip(broke, region, strict=True)):
                elsewhere = _around(old, broke)
                panels.append(self.panel("After, where it broke", old, fault.after, elsewhere))
        elif fault.final is not None:
            panels.append(_marked("After", old, self.board(fault.final), (len(old), 0), region))
        return panels

    def panel(self, title: str, old: Board, visit: Visit, region: Region) -> Panel:
        """Draw the board, with `above` and the sums, marking what a correct run would not have."""
        state = visit.state
        if not self.as_in_lesson:
            return _plain(title, self.board(state), region)
        rows, columns = region
        i, j = self.cell_of(visit)
        panel = _marked(title, old, self.board(state), (i, j), region)
        correct = true_state(old, i, j)
        if np.ndim(state.get("above", 0)) == 1:
            above = np.array(list(state["above"])[: old.shape[1]], dtype=bool)
            differs = above != np.array(correct["above"][: len(above)], dtype=bool)
            panel.above = above[columns]
            panel.marks["wrong"] += [(-1, int(c)) for c in np.flatnonzero(differs[columns])]
        if visit.loop == self.loops[1] and not visit.last:
            focus = i - rows.start, j - columns.start
            panel.marks["focus"] = [focus] if focus in np.ndindex(panel.cells.shape) else []
            sums = []
            for name in ("left", "middle"):
                if name in state:
                    should = f" (old sum: {correct[name]})" if state[name] != correct[name] else ""
                    sums.append(f"{name} = {state[name]}{should}")
            panel.note = "\n".join(sums)
        return panel


def _plain(title: str, board: Board, region: Region) -> Panel:
    rows, columns = region
    return Panel(title, board[region], {}, (rows.start, columns.start))


def _marked(title: str, old: Board, board: Board, at: Cell, region: Region) -> Panel:
    """Draw a board as it is just before a cell is done, marking each cell old, new or wrong."""
    panel = _plain(title, board, region)
    top, left = panel.origin
    panel.marks = {"old": [], "new": []}
    for r, c in np.ndindex(panel.cells.shape):
        panel.marks["new" if is_done(r + top, c + left, *at) else "old"].append((r, c))
    panel.marks["wrong"] = cells_of(panel.cells != true_state(old, *at)["board"][region])
    return panel


def _around(board: Board, at: Cell) -> Region:
    top, left = corner_around(at, board.shape, SPAN)
    return slice(top, top + SPAN), slice(left, left + SPAN)
