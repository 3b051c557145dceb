"""`lt.stepper`, which reads its arguments, and chooses between Life's view and the general one."""

import inspect
from collections.abc import Callable, Iterator
from types import FunctionType

import numpy as np

from lifeteach import guards
from lifeteach.public import bare
from lifeteach_tools.course.figures.life_view import LifeView
from lifeteach_tools.course.invariant.analysis import analyse
from lifeteach_tools.course.invariant.recognising import is_meant_for_life, resembles_life
from lifeteach_tools.course.invariant.refutations import MAX_SIDE, NAMES
from lifeteach_tools.course.invariant.runs import required_arguments
from lifeteach_tools.prover.clauses import as_clauses, needs, require_names
from lifeteach_tools.running.loops import loops_of
from lifeteach_tools.stepper.loop_view import LoopView
from lifeteach_tools.stepper.widget import At, Stepper

NOTHING = object()  # for a function that takes no arguments, since None may be one


def stepper(
    function: Callable[..., object],
    board: object = NOTHING,
    *more: object,
    invariant: object = None,
    source: object = True,
    at: object = None,
) -> Stepper:
    """Run `function` on copies of its arguments, and return the run to scrub through.

        lt.stepper(shift_left, [3, 1, 4], invariant=[done, untouched], at=1)
        lt.stepper(step_in_place, board, at=(2, 3))

    `invariant` is written as for `prove`, and is checked at every loop head. A step of Life, on a
    board of up to 24 x 24, has one fitted to its code if you give none. `source=False` hides the
    code. `at` says where to open: after a number of turns, at a cell or an entry, or at the first
    thing that is "wrong".
    """
    function = bare(function)
    if not inspect.isfunction(function):
        raise TypeError(
            "The stepper needs a function, named without brackets, and then its arguments."
        )
    if inspect.isgeneratorfunction(function):
        raise TypeError(f"{function.__name__} uses `yield`, so calling it runs none of its lines.")
    given = [] if board is NOTHING else [board, *more]
    count = _count_arguments(function, given)
    args = given[:count]
    # The options may follow the arguments, as in stepper(step, board, INVARIANT, False, (1, 2)).
    options = given[count : count + 3]
    invariant, source, at = options + [invariant, source, at][len(options) :]
    opening = _read_at(at)

    view = None
    if _may_be_life(function, args, invariant, opening):
        view = _life_view(function, args, invariant, bool(source), opening)
    return Stepper(view or LoopView(function, args, invariant, bool(source)), opening)


def _read_at(at: object) -> At:
    if isinstance(at, list | tuple):
        return tuple(at)
    if isinstance(at, int | np.integer):
        return int(at)
    if at is None or at == "wrong":
        return at
    raise TypeError(f'`at` is a number of turns, a cell such as (1, 2), or "wrong", not {at!r}.')


def _count_arguments(function: FunctionType, given: list[object]) -> int:
    """Say how many of these values are for the function. An invariant marks where they end."""
    code = function.__code__
    if given[1:] and _is_board(given[0]) and _is_invariant(given[1]):  # a second board is optional
        return 1
    takes_any_number = code.co_flags & inspect.CO_VARARGS
    extra = given[code.co_argcount :]
    if extra and not takes_any_number and _is_invariant(extra[0]):
        return code.co_argcount
    return len(given)


def _is_invariant(value: object) -> bool:
    if isinstance(value, list | tuple | set):
        return all(map(_is_invariant, value))
    return value is None or inspect.isfunction(value) or isinstance(value, Iterator)


def _is_board(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 2 and value.dtype == bool
    if not (value and isinstance(value, list) and all(isinstance(r, list) and r for r in value)):
        return False
    return all(isinstance(cell, bool | np.bool_) for row in value for cell in row)


def _may_be_life(function: FunctionType, args: list[object], invariant: object, at: At) -> bool:
    """Say whether the call has the form of one for a step of Life."""
    wanted = required_arguments(function)
    takes_a_board = function.__code__.co_varnames[:1] in (("board",), ("old",))
    if "step" in function.__name__ and takes_a_board and wanted < 3 and args:
        guards.require_board(args[0])  # a board of the wrong kind is a slip, and not another task
    if len(args) not in (1, 2) or wanted not in (1, 2) or not all(map(_is_board, args)):
        return False
    return not isinstance(at, int) and not _is_for_any_loop(invariant)


def _is_for_any_loop(invariant: object) -> bool:
    """Life's clauses are one list, and speak of `old` where others speak of `old_board`."""
    if not isinstance(invariant, list | tuple):
        return False
    if any(isinstance(entry, list | tuple) for entry in invariant):
        return True
    return any(name.startswith("old_") for each in as_clauses(invariant) for name in needs(each))


def _life_view(
    function: FunctionType, args: list[object], invariant: object, source: bool, at: At
) -> LifeView | None:
    """Run the function, and return Life's view, unless it turns out to do other work on a board."""
    clauses = None if invariant is None else as_clauses(invariant)
    height, width = guards.require_board(args[0])
    if max(height, width) > MAX_SIDE:
        raise ValueError(
            f"The stepper takes a board of up to {MAX_SIDE} x {MAX_SIDE}, not {height} x {width}."
        )
    boards = [np.array(board) for board in args]
    if boards[-1].shape != (height, width):
        return None
    analysis = analyse(function, *boards)
    is_said_to_be_life = "step" in function.__name__ or clauses or isinstance(at, tuple)
    # Whoever asks what is wrong may have a step too faulty to behave like Life.
    is_faulty_life = at == "wrong" and (is_meant_for_life(function, None) or analysis.intent.sums)
    if not (is_said_to_be_life or is_faulty_life or resembles_life(analysis)):
        return None
    variables = [name for loop in loops_of(function) for name in loop.variables]
    require_names(clauses or (), [*NAMES, *variables])
    return LifeView(analysis, source, clauses)
