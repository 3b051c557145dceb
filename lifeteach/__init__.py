"""lifeteach: in-place updates and loop invariants, taught through Conway's Game of Life.

Use it as `import lifeteach as lt`. To see how it works, read board.py, life.py, bits.py,
invariant.py and fast.py.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lifeteach import moved
from lifeteach.fast import run
from lifeteach.invariant import INVARIANT
from lifeteach.patterns import load, parse, pattern, place, save
from lifeteach.public import (
    count_neighbours,
    evolve,
    get_bit,
    new_board,
    next_cell,
    pack,
    set_bit,
    step,
    step_in_place,
    step_overwriting,
    unpack,
)

__all__ = [
    "INVARIANT",
    "check",
    "count_neighbours",
    "evolve",
    "exercise",
    "get_bit",
    "hint",
    "live",
    "load",
    "mistake",
    "new_board",
    "next_cell",
    "pack",
    "parse",
    "pattern",
    "place",
    "progress",
    "prove",
    "run",
    "save",
    "set_bit",
    "show",
    "solution",
    "step",
    "step_in_place",
    "step_overwriting",
    "stepper",
    "unpack",
]

# The tools are loaded at first use, so that importing lifeteach needs only NumPy.
_TOOLS = {
    "check": "course.exercises",
    "hint": "course.exercises",
    "solution": "course.exercises",
    "prove": "course.invariant.contract",
    "exercise": "classroom.homework.homework",
    "mistake": "classroom.homework.homework",
    "progress": "classroom.progress",
    "show": "course.figures.draw",
    "live": "course.figures.live",
    "stepper": "course.figures.stepper",
}

if TYPE_CHECKING:  # the same names again, for editors, which do not run `__getattr__`
    from lifeteach_tools.classroom.homework.homework import exercise, mistake
    from lifeteach_tools.classroom.progress import progress
    from lifeteach_tools.course.exercises import check, hint, solution
    from lifeteach_tools.course.figures.draw import show
    from lifeteach_tools.course.figures.live import live
    from lifeteach_tools.course.figures.stepper import stepper
    from lifeteach_tools.course.invariant.contract import prove

moved.keep_importable()


def __getattr__(name: str) -> object:
    if name not in _TOOLS:
        raise AttributeError(f"module 'lifeteach' has no attribute {name!r}")
    return getattr(import_module(f"lifeteach_tools.{_TOOLS[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
