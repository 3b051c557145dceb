"""Module names that stored handouts use, and where their functions are found today.

A handout built by version 1.1 imports each function from the module that defined it then, as in
`from lifeteach.course.lesson07 import count_all`. Those imports must go on working.
"""

import sys
from importlib import import_module
from types import ModuleType

MOVED = {
    "checking.checker": "lifeteach",
    "checking.evidence": "lifeteach.exercises.evidence",
    "checking.registry": "lifeteach.exercises.registry",
    "checking.trial": "lifeteach.exercises.evidence",
    "checking.verdict": "lifeteach.exercises",
    "classroom.recorded": "lifeteach.classroom.homework",
    "course.boards": "lifeteach.exercises.registry",
    "course.cases": "lifeteach.exercises.cases",
    "course.contract": "lifeteach",
    "course.help": "lifeteach",
    "course.lesson07": "lifeteach.sealed",
    "display.charts": "lifeteach.display.draw",
    "display.explore.boards": "lifeteach.display.explore",
    "display.explore.proofs": "lifeteach.display.explore",
    "display.explore.words": "lifeteach.display.explore",
    "display.honeycomb": "lifeteach.display.draw",
    "display.live": "lifeteach",
    "display.regions": "lifeteach.display.draw",
    "display.stepper": "lifeteach",
}


class MovedModule(ModuleType):
    """Stands in for an old module, and loads the new one only when a name is asked for."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # tools that look through every module ask for `__file__`
            raise AttributeError(name)
        today = MOVED[self.__name__.removeprefix("lifeteach.")]
        return getattr(import_module(today), name)


def keep_importable() -> None:
    for old in MOVED:
        sys.modules[f"lifeteach.{old}"] = MovedModule(f"lifeteach.{old}")
