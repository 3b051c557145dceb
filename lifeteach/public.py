"""The algorithms as `lt` offers them: test the arguments once, then run the bare function."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lifeteach import bits, guards, life
from lifeteach import board as boards
from lifeteach.bits import Words
from lifeteach.board import AnyBoard, Board

Function = TypeVar("Function", bound=Callable[..., object])
GUARDED: dict[Callable[..., object], Callable[..., Any]] = {}


def guarding(algorithm: Callable[..., object]) -> Callable[[Function], Function]:
    """Lend a guard its algorithm's help and source, so that `lt.step??` shows the algorithm."""

    def link(guard: Function) -> Function:
        GUARDED[guard] = algorithm
        update_wrapper(guard, algorithm, assigned=["__doc__"])
        return guard

    return link


def bare(function: Callable[..., object]) -> Callable[..., Any]:
    """Return the algorithm behind one of these guards, or any other function as it is."""
    return next((inner for guard, inner in GUARDED.items() if guard is function), function)


@guarding(boards.new_board)
def new_board(height: int, width: int) -> Board:
    height = guards.whole_number(height, "height")
    width = guards.whole_number(width, "width")
    guards.require_size(height, width)
    return boards.new_board(height, width)


@guarding(life.count_neighbours)
def count_neighbours(board: AnyBoard, i: int, j: int) -> int:
    return life.count_neighbours(board, *guards.require_window(board, i, j))


@guarding(life.next_cell)
def next_cell(old: AnyBoard, i: int, j: int) -> bool:
    return life.next_cell(old, *guards.require_window(old, i, j, "old"))


@guarding(life.step)
def step(old: AnyBoard, new: AnyBoard) -> None:
    guards.require_pair(old, new)
    life.step(old, new)


@guarding(life.evolve)
def evolve(board: AnyBoard, generations: int) -> Board:
    guards.require_board(board)
    return life.evolve(board, guards.whole_number(generations, "generations", least=0))


@guarding(life.step_overwriting)
def step_overwriting(board: AnyBoard, order: str = "rows") -> None:
    guards.require_board(board, writing=True)
    if order not in life.ORDERS:
        raise ValueError(f"order must be one of {life.ORDERS}, not {order!r}.")
    life.step_overwriting(board, order)


@guarding(life.step_in_place)
def step_in_place(board: AnyBoard) -> None:
    guards.require_board(board, writing=True)
    life.step_in_place(board)


@guarding(bits.pack)
def pack(board: AnyBoard) -> NDArray[np.uint32]:
    guards.require_board(board)
    return bits.pack(board)


@guarding(bits.unpack)
def unpack(words: Words, width: int) -> Board:
    height, room = guards.require_words(words)
    width = guards.whole_number(width, "width")
    if not room - 32 < width <= room:
        raise ValueError(
            f"Rows of {room // 32} words hold a width from {room - 31} to {room}, not {width}."
        )
    guards.require_size(height, width)
    return bits.unpack(words, width)


@guarding(bits.get_bit)
def get_bit(words: Words, i: int, j: int) -> bool:
    return bits.get_bit(words, *guards.require_cell(guards.require_words(words), i, j))


@guarding(bits.set_bit)
def set_bit(words: Words, i: int, j: int, alive: bool) -> None:
    i, j = guards.require_cell(guards.require_words(words, writing=True), i, j)
    if not isinstance(alive, int | np.integer | np.bool_):
        raise TypeError(f"alive must be True or False, not the {type(alive).__name__} {alive!r}.")
    if alive not in (0, 1):
        raise ValueError(f"alive must be True or False, not {alive}.")
    bits.set_bit(words, i, j, alive)
