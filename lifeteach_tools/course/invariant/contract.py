"""`lt.prove`, and the contract that it uses when it is given none: one step of Life, in place."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from types import FunctionType
from typing import Any

import numpy as np

from lifeteach import fast, life, public
from lifeteach.board import Board
from lifeteach.invariant import INVARIANT, cell
from lifeteach_tools.course.invariant import fitting, refutations
from lifeteach_tools.course.invariant.analysis import analyse
from lifeteach_tools.course.invariant.checking import has_the_lessons_names
from lifeteach_tools.course.invariant.recognising import is_meant_for_life
from lifeteach_tools.course.invariant.refutations import NAMES, LifeWording
from lifeteach_tools.prover import prover
from lifeteach_tools.prover.clauses import as_clauses, needs, require_names
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.loops import assign
from lifeteach_tools.prover.model.goals import Limit, Unsupported
from lifeteach_tools.prover.model.operations import library
from lifeteach_tools.prover.model.solver import fresh_context
from lifeteach_tools.prover.model.specification import Claim, Every, Shape
from lifeteach_tools.prover.model.symbolic.guards import number, rule_out_unless
from lifeteach_tools.prover.model.symbolic.state import State
from lifeteach_tools.prover.model.symbolic.terms import between, greatest
from lifeteach_tools.prover.model.symbolic.values import Array, Opaque, Value
from lifeteach_tools.prover.proof import MiswrittenCall, Proof, checks_its_call
from lifeteach_tools.prover.refuting.wording import unreadable
from lifeteach_tools.running.limits import Budget
from lifeteach_tools.running.loops import Loop, loops_of
from lifeteach_tools.running.source import definition, names_in, parameters
from lifeteach_tools.running.values import Arguments

Invariants = Mapping[Loop, Sequence[Claim]]
# Ghost variables: a clause may ask for them, although the code has none such. Each is kept under
# a name that the code will not use.
GHOSTS = {"old": "_old", "new": "_new", "r": "_r", "c": "_c"}
SAMPLE = np.eye(3, dtype=bool)  # any small board will do, to see what each variable is for
OF_CLAUSES = ("start", "row start", "cell step", "row end")  # obligations about the invariant


@checks_its_call
@fresh_context()  # which also makes sure that an interrupt is heard
def prove(
    function: Callable[..., object] = life.step_in_place,
    invariant: object = None,
    timeout: float = 30,
    *,
    ensures: object = None,
    requires: object = (),
    example: object = None,
    decreases: object = None,
) -> Proof:
    """Try to prove, from its source, that a function is correct for every input of every size.

        lt.prove(total, [is_sum_so_far], ensures=[is_the_sum], example=([3, 1, 4],))

    `invariant` lists what is true at the head of the loop: with several loops, give a list for
    each. `ensures` lists what is true when the function returns, and `requires` what is true when
    it is called. Each clause is a function whose parameters are named after the variables that it
    needs. It may also ask for `result`, for an argument as it was passed (`old_values`), and for
    `turn`, the number of turns that the loop has finished.

    `example` is a sample input, written as a tuple, and gives only the types. `decreases` says why
    a `while` loop stops, if that cannot be guessed. `timeout` is in seconds.

    Without `ensures`, the function is to step a board of Life in place. Its clauses are then
    written like those in invariant.py, or left out, to be fitted to the code.
    """
    function = public.bare(function)
    try:
        if ensures is not None:
            return prover.prove(
                function,
                invariant,
                timeout,
                ensures=ensures,
                requires=requires,
                example=example,
                decreases=decreases,
            )
        if requires or example is not None or decreases is not None:
            raise MiswrittenCall(
                "Give `ensures` as well: a list of what is true when the function returns."
            )
        return _prove_life(function, invariant, timeout)
    except MiswrittenCall as error:
        raise error.with_traceback(None) from None  # the fault is in the call, so show only that


def _prove_life(function: Callable[..., object], invariant: object, timeout: float) -> Proof:
    if (refusal := prover.refusal(function, timeout)) is not None:
        return refusal
    if not is_meant_for_life(function, invariant):
        return refutations.not_life(function.__name__)
    if (name := parameters(function)[0]) in ("result", *GHOSTS.values()):
        return refutations.reserved_name(name)
    if invariant is None:
        assert isinstance(function, FunctionType)  # or it would have been refused
        return _prove_unaided(function, Budget(timeout))
    try:
        invariants = read_invariant(function, invariant)
    except Unsupported as error:
        return unreadable(error, "invariant")
    return prover.decide(Life(function, invariants), LifeWording, Budget(timeout))


def new_cell(old: Board, r: int, c: int) -> bool:
    """The rule of Life: the specification that everything is proved against."""
    around = sum(int(cell(old, r + a, c + b)) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b)
    return around == 3 or (around == 2 and bool(old[r][c]))


def every_cell_is_new(board: Board, new: Board, r: int, c: int) -> bool:
    """At the end, every cell is new."""
    return board[r][c] == new[r][c]  # type: ignore[no-any-return]  # messages quote this line


def padding_is_dead(above: Board, old: Board) -> bool:
    # This has no docstring, so that a proof does not list it among the clauses that it found.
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
    """For any board with at least one cell, the function leaves the next generation in it."""

    def __init__(self, function: Callable[..., object], invariants: Invariants) -> None:
        self.board = parameters(function)[0]
        super().__init__(
            function,
            {self.board: Shape(np.bool_, np.ndarray, dimensions=2, least=1)},
            invariants,
            ensures=[Claim(every_cell_is_new, {"board": self.board, **GHOSTS})],
            models={public.new_board: _new_board},
            small=3,
            sparse=8,
            may_require=False,
        )

    def ghosts(self, given: dict[str, Any], entry_by_entry: Any = None) -> dict[str, Any]:
        old = given[f"old_{self.board}"]
        new = entry_by_entry(new_cell, old) if entry_by_entry else fast.run(old, 1)
        rows, columns = map(Every, old.shape)
        return {"_board": given[self.board], "_old": old, "_new": new, "_r": rows, "_c": columns}

    def trials(self) -> Iterator[Arguments]:
        """Yield every board of up to six cells that fits in 3 x 3, and then some random ones."""
        for height, width in [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2)]:
            for cells in product((False, True), repeat=height * width):
                yield (np.reshape(cells, (height, width)),)
        yield from _soups([(3, 3), (4, 4), (5, 6)], most=16)

    def like(self, args: Arguments) -> Iterator[Arguments]:
        (board,) = args
        yield (~board,)
        # A cell that is saved wrongly spoils a result only in a later row, so add rows and columns.
        height, width = board.shape
        shapes = [(height, width), (height + 2, width + 2)]
        yield from _soups(shapes, most=40 if board.size > 40 else 4)

    def large(self) -> Iterator[Arguments]:
        # A byte overflows by 256, and any other limit is likely to be written in the code.
        limits = {256, *(n for n in self.constants if 4 < n < 10_000)}
        for limit in sorted(limits)[-4:]:
            yield from _soups([(4, limit + 8), (limit + 8, 4)], most=2)


def _soups(shapes: list[tuple[int, int]], most: int) -> Iterator[Arguments]:
    """Yield random boards of each shape, and fewer of them if they are large."""
    chance = np.random.RandomState(0)
    for height, width in shapes:
        for _ in range(min(most, 1 + 100_000 // (height * width))):
            yield (chance.random_sample((height, width)) < chance.uniform(0.25, 0.65),)


def read_invariant(function: Callable[..., object], invariant: object) -> Invariants:
    """Read a list of clauses for each loop, or the lesson's one list for its two loops."""

    def names(loop: Loop) -> dict[str, str | int]:
        """A clause says `board`, whatever the function that holds the loop calls it."""
        return {**GHOSTS, "board": parameters(loop.function)[0]}

    if isinstance(invariant, list | tuple) and any(isinstance(c, list | tuple) for c in invariant):
        lists = assign(function, invariant, also=[*GHOSTS, "board"])
        return {loop: [Claim(c, names(loop)) for c in some] for loop, some in lists.items()}
    clauses = as_clauses(invariant)
    columns = _column_loop(function)
    require_names(clauses, [*NAMES, *(columns.variables if columns else ())])
    if not columns or not (rows := columns.parent):
        raise Unsupported(refutations.OTHER_LOOPS)
    wanted = {name for clause in clauses for name in needs(clause)}
    if missing := wanted - {*GHOSTS, "board", *columns.variables}:
        raise Unsupported(refutations.OTHER_NAMES.format(min(missing)))
    # The row invariant is the clauses that mention neither sum, at j = 0. Those about the sums are
    # needed before each cell, and not after the last in a row.
    guessed = [padding_is_dead] if _pads_the_saved_row(rows.function) else []
    claims: dict[Loop, list[Claim]] = {rows: [], columns: []}
    for clause in (*clauses, *guessed):
        is_about_sums = "left" in needs(clause) or "middle" in needs(clause)
        claim = Claim(clause, names(columns), at_exit=not is_about_sums, guessed=clause in guessed)
        claims[columns].append(claim)
        if not is_about_sums:
            claims[rows].append(replace(claim, names=names(rows) | {"j": 0}))
    return claims


def _column_loop(function: Callable[..., object]) -> Loop | None:
    """Find the lesson's `for j in range(...)`, inside its `for i in range(...)`."""
    for loop in reversed(loops_of(function)):
        if loop.counter == "j" and loop.parent and loop.parent.counter == "i":
            return loop
    return None


def _pads_the_saved_row(function: Callable[..., object]) -> bool:
    """Say whether `above` may be longer than a row, as in `above = [False] * (width + 1)`."""
    for node in ast.walk(definition(function) or ast.Pass()):
        if isinstance(node, ast.Assign) and "above" in names_in(node.targets, ast.Store):
            for part in ast.walk(node.value):
                match part:
                    case ast.BinOp(_, ast.Add(), ast.Constant()):
                        return True
    return False


def _prove_unaided(function: FunctionType, budget: Budget) -> Proof:
    """Try the lesson's invariant, and then one that is fitted. Neither is the student's to mend."""

    def attempt(invariants: Invariants) -> Proof:
        return prover.decide(Life(function, invariants), LifeWording, budget)

    first = None
    with suppress(Unsupported):  # it does not have the lesson's loops and names
        first = attempt(read_invariant(function, INVARIANT))
        if first:
            first.message += refutations.lesson_invariant_fits()
            return first
        # The lesson's clauses can point to a fault only if the names mean what they do there.
        if first.cause == "code wrong" and has_the_lessons_names(analyse(function, SAMPLE)):
            return first

    fitted = fitting.fit(function)
    proof = attempt(fitted)
    if proof:
        return proof
    # A guess that fails is dropped, so it means nothing that the others are kept.
    for k, row in enumerate(proof.table):
        if row.obligation in OF_CLAUSES and row.result == "holds":
            proof.table[k] = row._replace(result="unknown")
    if proof.at_fault == "code":
        return proof
    if first is not None and first.at_fault == "code":
        return first
    if budget.spent():
        return proof
    if proof.status == "unsupported":
        # With nothing fitted, the model stops at a long loop, for want of an invariant.
        if fitted or proof.line not in {loop.place.number for loop in loops_of(function)}:
            return proof
        if first is not None and first.status == "unsupported":
            return first
    return refutations.no_invariant_found(fitting.advice(function))
