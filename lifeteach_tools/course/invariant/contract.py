"""`prove`, and the contract that it uses when it is given none: one step of Life, in place."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from lifeteach import fast, life, public
from lifeteach.board import Board
from lifeteach.invariant import INVARIANT, cell
from lifeteach_tools.course.invariant import fitting
from lifeteach_tools.course.invariant.refutations import NAMES, LifeWording
from lifeteach_tools.prover import prover
from lifeteach_tools.prover.clauses import Claim, Every, as_clauses, needs, require_names, wording
from lifeteach_tools.prover.contract import Arguments, Contract
from lifeteach_tools.prover.inputs import Shape
from lifeteach_tools.prover.loops import assign
from lifeteach_tools.prover.model.goals import Limit
from lifeteach_tools.prover.model.operations import library
from lifeteach_tools.prover.model.solver import fresh_context
from lifeteach_tools.prover.model.symbolic.guards import number, rule_out_unless
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import between, greatest
from lifeteach_tools.prover.model.symbolic.values import Array, Opaque, Value
from lifeteach_tools.prover.proof import Proof, Unsupported
from lifeteach_tools.running.limits import Budget
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import defaults, family, parameters

Invariants = Mapping[Loop, Sequence[Claim]]
GHOSTS = {"old": "_old", "new": "_new", "r": "_r", "c": "_c"}
OF_CLAUSES = ("start", "row start", "cell step", "row end")


@fresh_context()
def prove(
    function: Callable[..., Any] = life.step_in_place,
    invariant: Any = None,
    timeout: float = 30,
    *,
    ensures: Any = None,
    requires: Any = (),
    example: Any = None,
    decreases: Any = None,
) -> Proof:
    """Try to prove, from its source, that a function is right for every input of every size.

    `ensures` lists what is true when it returns, and `requires` what is true when it is called.
    `invariant` lists what is true at the head of its loop: with several loops, give a list for
    each. `example` is the arguments of one call, for their types. `decreases` says why a `while`
    loop stops, if that cannot be guessed. `timeout` is in seconds.

    Without `ensures`, the function is to step a board of Life in place. Its clauses are then
    written like those in invariant.py, or left out, to be fitted to the code.
    """
    function = public.bare(function)
    if ensures is not None:
        given = {"requires": requires, "example": example, "decreases": decreases}
        return prover.prove(function, invariant, timeout, ensures=ensures, **given)
    if requires or example is not None or decreases is not None:
        raise TypeError("Give `ensures` as well: a list of what is true when the function returns.")
    if (refusal := prover.refusal(function, timeout)) is not None:
        return refusal
    if not _meant_for_life(function, invariant):
        return Proof(
            "unsupported",
            f"`{function.__name__}` does not look like a step of Life that changes its one board "
            "in place, which is what `prove` assumes when it is given no contract. Say what it "
            f"should do: `lt.prove({function.__name__}, invariant, ensures=[...], example=(...))`.",
        )
    if (name := parameters(function)[0]) in ("result", *GHOSTS.values()):
        return Proof("unsupported", f"The prover has its own use for `{name}`: call it `board`.")
    if invariant is None:
        return _prove_own(function, Budget(timeout))
    try:
        return prover.decide(Life(function, _given(function, invariant)), Budget(timeout))
    except Unsupported as error:
        return LifeWording(function, {}).unsupported(error, None)


def new_cell(old: Board, r: int, c: int) -> bool:
    """The rule of Life: the specification that everything is proved against."""
    around = sum(int(cell(old, r + a, c + b)) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b)
    return around == 3 or (around == 2 and bool(old[r][c]))


def every_cell_is_new(board: Board, new: Board, r: int, c: int) -> bool:
    """At the end, every cell is new."""
    return bool(board[r][c] == new[r][c])


def padding_is_dead(above: Board, old: Board) -> bool:
    return not any(above[c] for c in range(len(old[0]), len(above)))


def _new_board(state: State, /, height: Value, width: Value) -> Value:
    """Model `lt.new_board`, whose size guard is sure to pass what is no larger than the board."""
    board = state.ghosts["_old"]
    assert isinstance(board, Array)
    advice = "`lt.new_board` refuses a size past the largest board's, so use `np.zeros` for this"
    for side, most in zip((height, width), board.shape, strict=True):
        allowed = between(1, number(state, side).n, greatest(most, 9) + 1)
        rule_out_unless(state, Limit.UNREAD, allowed, advice)
    return library.FUNCTIONS[np.zeros](state, (height, width), Opaque(bool))


class Life(Contract):
    def __init__(self, function: Callable[..., Any], invariants: Invariants) -> None:
        self.board = parameters(function)[0]
        super().__init__(
            function,
            {self.board: Shape(np.bool_, np.ndarray, dimensions=2, least=1)},
            invariants,
            ensures=[Claim(every_cell_is_new, {"board": self.board, **GHOSTS})],
            models={public.new_board: _new_board},
            small=3,
            sparse=8,
        )

    def ghosts(self, given: dict[str, Any], entry_by_entry: Any = None) -> dict[str, Any]:
        old = given[f"old_{self.board}"]
        new = entry_by_entry(new_cell, old) if entry_by_entry else fast.run(old, 1)
        rows, columns = map(Every, old.shape)
        return {"_board": given[self.board], "_old": old, "_new": new, "_r": rows, "_c": columns}

    def trials(self) -> Iterator[Arguments]:
        for shape in [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2)]:
            for cells in product((False, True), repeat=shape[0] * shape[1]):
                yield (np.reshape(cells, shape),)
        yield from _soups([(3, 3), (4, 4), (5, 6)], most=16)

    def like(self, args: Arguments) -> Iterator[Arguments]:
        # A cell that is saved wrongly spoils a result only in a later row, so add rows and columns.
        height, width = args[0].shape
        yield (~args[0],)
        yield from _soups(
            [(height, width), (height + 2, width + 2)], most=40 if height * width > 40 else 4
        )

    def large(self) -> Iterator[Arguments]:
        # A byte overflows by 256, and any other limit is likely to be written in the code.
        for n in sorted({256, *(n for n in self.constants if 4 < n < 10_000)})[-4:]:
            yield from _soups([(4, n + 8), (n + 8, 4)], most=2)

    def wording(self) -> LifeWording:
        return LifeWording(self.function, self.invariants)


def _soups(shapes: list[tuple[int, int]], most: int) -> Iterator[Arguments]:
    chance = np.random.RandomState(0)
    for height, width in shapes:
        for _ in range(min(most, 1 + 100_000 // (height * width))):
            yield (chance.random_sample((height, width)) < chance.uniform(0.25, 0.65),)


def _meant_for_life(function: Callable[..., Any], invariant: Any) -> bool:
    """Look for signs that a function steps a board, so that no other is called wrong for not."""
    names, trees = parameters(function), [tree for _, tree in family(function)]
    text = "\n".join(map(ast.unparse, trees))
    one_argument = bool(names) and set(names[1:]) <= set(defaults(function))
    by_name = re.search(r"step|life", function.__name__, re.IGNORECASE)
    by_rule = re.search(r"[=<>] [34]\b|[(\[{]2, 3[)\]}]|\b3 ==", text)
    has_cells = re.search(r"\]\[|\w\[[^]]+,|\[0\]\)|\.shape", text) or len(loops_of(function)) > 1
    by_clauses = isinstance(invariant, list | tuple) and any(c in INVARIANT for c in invariant)
    return one_argument and bool(not trees or by_clauses or has_cells and (by_name or by_rule))


def _given(function: Callable[..., Any], invariant: Any) -> Invariants:
    """Read a list of clauses for each loop, or the lesson's one list for its two loops."""
    board = parameters(function)[0]

    def names(loop: Loop) -> dict[str, str | int]:
        return {**GHOSTS, "board": board if loop.own else parameters(loop.function)[0]}

    if isinstance(invariant, list | tuple) and any(isinstance(c, list | tuple) for c in invariant):
        lists = assign(function, invariant, also=[*GHOSTS, "board"])
        return {loop: [Claim(c, names(loop)) for c in some] for loop, some in lists.items()}
    clauses, loops = as_clauses(invariant), _lesson_loops(function)
    require_names(clauses, [*NAMES, *(loops[1].variables if loops else ())])
    if not loops:
        raise Unsupported(
            "one list of clauses is for `for i in range(...)` with `for j in range(...)` inside. "
            "Give a list for each loop, or leave the invariant out and one will be fitted"
        )
    rows, columns = loops
    wanted = {name for clause in clauses for name in needs(clause)} - {*GHOSTS, "board"}
    if missing := sorted(wanted - set(columns.variables)):
        raise Unsupported(
            f"the clauses speak of `{missing[0]}`, and the function has no such variable. Use that "
            "name, or leave the invariant out and one will be fitted"
        )
    # The row invariant is the clauses that mention neither sum, at j = 0. Those about the sums are
    # needed before each cell, and not after the last in a row.
    by_row = [clause for clause in clauses if not {"left", "middle"} & set(needs(clause))]
    padding = (
        [padding_is_dead]
        if re.search(r"above = .*\+ \d", ast.unparse(next(family(rows.function))[1]))
        else []
    )
    return {
        rows: [Claim(c, names(rows) | {"j": 0}, guessed=c in padding) for c in by_row + padding],
        columns: [
            Claim(c, names(columns), at_exit=c in by_row + padding, guessed=c in padding)
            for c in (*clauses, *padding)
        ],
    }


def _lesson_loops(function: Callable[..., Any]) -> tuple[Loop, Loop] | None:
    for loop in reversed(loops_of(function)):
        if loop.counter == "j" and loop.parent and loop.parent.counter == "i":
            return loop.parent, loop
    return None


def _prove_own(function: Callable[..., Any], budget: Budget) -> Proof:
    """Try the lesson's invariant, and then one that is fitted. Neither is the student's to mend."""

    def attempt(invariants: Invariants) -> Proof:
        return prover.decide(Life(function, invariants), budget)

    first = None
    with suppress(Unsupported):
        first = attempt(_given(function, INVARIANT))
        if first:
            clauses = (f"{n}. {wording(clause)}" for n, clause in enumerate(INVARIANT, 1))
            first.message = "\n".join([first.message, "The lesson's invariant fits it:", *clauses])
        if first or first.cause == "code wrong":
            return first
    fitted = fitting.fit(function)
    proof = attempt(fitted)
    if not proof:  # a guess that fails is dropped, so it means nothing that the others are kept
        proof.table = [
            (name, words, "unknown" if name in OF_CLAUSES and result == "holds" else result)
            for name, words, result in proof.table
        ]
    if proof or proof.cause == "code wrong" or budget.spent():
        return proof
    if proof.status == "unsupported" and (fitted or "invariant" not in proof.message):
        return proof
    if proof.status == "unsupported" and first is not None and first.status == "unsupported":
        return first
    text = "It passes every test, but no invariant was found that proves it."
    return Proof("unknown", f"{text} {fitting.advice(function)}")
