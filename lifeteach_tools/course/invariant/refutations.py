"""The words and pictures for a proof about a step of Life."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lifeteach import fast
from lifeteach.board import Board, Cell, cells_of
from lifeteach.invariant import cell, is_new, old_sum
from lifeteach_tools.pictures.panel import Panel, as_text, corner_around
from lifeteach_tools.prover.clauses import Claim, State, wording
from lifeteach_tools.prover.proof import Proof, Unsupported
from lifeteach_tools.prover.refuting.refutation import ENDS, SAFE, Failure, Wording
from lifeteach_tools.prover.refuting.runs import Visit
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import parameters

OBLIGATIONS = {
    "start": "The row invariant holds before row 0.",
    "row start": "From the row invariant, setting up the sums gives all the clauses at j = 0.",
    "cell step": "If the clauses hold before (i, j), they hold before (i, j + 1).",
    "row end": "After the last cell of a row, the row invariant holds for the next.",
    "exit": "After the last row, every cell is new.",
    SAFE: "No index is off the board or negative, and nothing else raises.",
    ENDS: "The loops visit each row and each column once, and then stop.",
}
NAMES = ("board", "above", "i", "j", "left", "middle", "old", "new", "r", "c")  # for clauses
SPAN = 7  # the most cells that are drawn along one side


def true_state(old: Board, i: int, j: int) -> dict[str, Any]:
    """Return what a right run holds just before (i, j)."""
    width = old.shape[1]
    done = np.arange(old.size).reshape(old.shape) < i * width + j
    return {
        "board": np.where(done, fast.run(old, 1), old),
        "above": [cell(old, i if c < j else i - 1, c) for c in range(width)],
        "left": old_sum(old, i, j - 1),
        "middle": old_sum(old, i, j),
    }


class LifeWording(Wording):
    tried = "board"

    def __init__(
        self, function: Callable[..., Any], invariants: Mapping[Loop, Sequence[Claim]]
    ) -> None:
        super().__init__(function, list(invariants))
        self.invariants = invariants
        counters = [loop.counter for loop in invariants]
        guessed = all(claim.guessed for claims in invariants.values() for claim in claims)
        self.lesson = counters == ["i", "j"] and not (guessed and any(invariants.values()))

    def obligation(self, kind: str, loop: Loop | None) -> str:
        if kind not in ("start", "step") or not loop:
            return super().obligation(kind, loop)
        outer = loop.own and not loop.parent or loop == self.loops[0]
        return {"start": ("row start", "start"), "step": ("cell step", "row end")}[kind][outer]

    def obligations(self) -> dict[str, str]:
        return OBLIGATIONS

    def proved(self, guesses: Sequence[Claim]) -> Proof:
        lines = ["Every obligation holds, for every board of every size."]
        inner = [loop for loop in self.loops if self.obligation("step", loop) == "cell step"]
        for loop in inner or self.loops:
            found = [c.clause for c in self.invariants[loop] if c in guesses and c.clause.__doc__]
            if found:
                lines.append(f"This invariant was found for the loop on line {loop.place.number}:")
                lines += [f"{n}. {wording(clause)}" for n, clause in enumerate(found, 1)]
        return Proof("proved", "\n".join(lines))

    def unsupported(self, error: Unsupported, wrong: Failure | None) -> Proof:
        proof = super().unsupported(error, None)
        proof.message += f"\nBut it is wrong, as a test shows. {self.test(wrong)}" if wrong else ""
        return proof

    def strays(self, failure: Failure) -> bool:
        """Say whether the lesson's two loops have missed a cell, or gone off the board."""
        if not self.lesson or failure.error:
            return False
        for visit in filter(None, [failure.before, failure.after]):
            size = failure.args[0].shape[self.loops.index(visit.loop)]
            if visit.state[visit.loop.counter or ""] != visit.turn or visit.last != (
                visit.turn == size
            ):
                return True
        (rows, columns), before = self.loops, failure.before
        if not before:
            return not failure.after
        expected = columns if not before.last else rows if before.loop == columns else None
        return expected != (failure.after.loop if failure.after else None)

    def blamed(self, failure: Failure) -> str:
        return ENDS if self.strays(failure) else super().blamed(failure)

    def clause_name(self, failure: Failure) -> str | None:
        own = failure.kind != "exit" and not self.strays(failure)
        return super().clause_name(failure) if own else None

    def test(self, wrong: Failure) -> str:
        board = wrong.args[0]
        size = f"{len(board)} x {len(board[0])} board"
        name = f"the {size} `{as_text(board, '/')}`" if board.size <= 40 else f"a {size}"
        if wrong.final is None:
            did = (
                "does not stop" if wrong.kind == "ends" else f"raises {type(wrong.error).__name__}"
            )
        else:
            did = f"gets cell {tuple(wrong.broken[0][1].at.values())} wrong"
            if (
                isinstance(wrong.final["result"], np.ndarray)
                and (self.board(wrong.final) == board).all()
            ):
                did = "returns a board, and leaves the one that it was given as it was"
        return f"In a test on {name} it {did}."

    def board(self, state: State) -> Any:
        """Find the board, which a function that is only called may know by another name."""
        names = [parameters(self.function)[0], "board", *state]
        return next(
            (state[n] for n in names if np.ndim(state.get(n, 0)) == 2 and not n.startswith("old_")),
            state[f"old_{names[0]}"],
        )

    def cell_of(self, visit: Visit | None) -> Cell:
        if not visit or not self.lesson:
            return 0, 0
        return visit.state["i"], visit.state["j"] if visit.loop == self.loops[1] else 0

    def story(self, failure: Failure, obligation: str | None) -> list[str]:
        (height, width), (i, j) = failure.args[0].shape, self.cell_of(failure.before)
        where = ""
        if self.lesson and failure.before and i < height:
            in_row = failure.before.loop == self.loops[0] or j == width
            where = f", in row {i}" if in_row else f", at cell {i, j}"
        line = f"The obligation “{obligation}” fails on the {height} x {width} board drawn here"
        strayed = ["The loops do not visit every cell, in order."] if self.strays(failure) else []
        return [f"{line}{where}.", *strayed]

    def advice(self, failure: Failure) -> list[str]:
        return []

    def panels(self, failure: Failure) -> list[Panel]:
        old, at = failure.args[0], self.cell_of(failure.before)
        entries = [where for _, breach in failure.broken for _, where in breach.entries]
        broke = (at[0], *entries[0])[-2:] if entries else at
        window = _around(old.shape, at if self.lesson and failure.kind != "exit" else broke)
        origin = window[0].start, window[1].start
        boards = {"old": old, "new": fast.run(old, 1)}
        panels = [Panel(title, board[window], {}, origin) for title, board in boards.items()]
        visits = {"Before": failure.before if self.lesson else None, "After": failure.after}
        panels += [
            self.panel(title, old, visit, window) for title, visit in visits.items() if visit
        ]
        if failure.final is not None:
            panels.append(_marked("After", old, self.board(failure.final), (len(old), 0), window))
        elif failure.after and not all(
            s.start <= k < s.stop for k, s in zip(broke, window, strict=True)
        ):
            where = _around(old.shape, broke)
            panels.append(self.panel("After, where it broke", old, failure.after, where))
        return panels

    def panel(self, title: str, old: Board, visit: Visit, window: tuple[slice, slice]) -> Panel:
        """Draw the board, with `above` and the sums, marking what a right run would not have."""
        state, (i, j) = visit.state, self.cell_of(visit)
        if not self.lesson:
            return Panel(title, self.board(state)[window], {}, (window[0].start, window[1].start))
        panel, right = _marked(title, old, self.board(state), (i, j), window), true_state(old, i, j)
        if np.ndim(state.get("above", 0)) == 1:
            above = np.array(list(state["above"])[: old.shape[1]], dtype=bool)
            differs = above != np.array(right["above"][: len(above)], dtype=bool)
            panel.above = above[window[1]]
            panel.marks["wrong"] += [(-1, int(c)) for c in np.flatnonzero(differs[window[1]])]
        if visit.loop == self.loops[1] and not visit.last:
            focus = i - window[0].start, j - window[1].start
            panel.marks["focus"] = [focus] if focus in np.ndindex(panel.cells.shape) else []
            sums = {name: state[name] for name in ("left", "middle") if name in state}
            panel.note = "\n".join(
                f"{name} = {value}" + (f" (old sum: {right[name]})" if value != right[name] else "")
                for name, value in sums.items()
            )
        return panel


def _marked(title: str, old: Board, board: Board, at: Cell, window: tuple[slice, slice]) -> Panel:
    top, left = window[0].start, window[1].start
    shown = board[window]
    marks: dict[str, list[Cell]] = {"old": [], "new": []}
    for r, c in np.ndindex(shown.shape):
        marks["new" if is_new(r + top, c + left, *at) else "old"].append((r, c))
    marks["wrong"] = cells_of(shown != true_state(old, *at)["board"][window])
    return Panel(title, shown, marks, (top, left))


def _around(shape: tuple[int, ...], at: Any) -> tuple[slice, slice]:
    top, left = corner_around(at, shape, SPAN)
    return slice(top, top + SPAN), slice(left, left + SPAN)
