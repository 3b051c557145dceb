"""What a notebook finds around it when it is marked: Jupyter's names, with nothing to look at."""

import builtins
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np

import lifeteach
from lifeteach import invariant, life

# What the lessons' own set-up cells provide, in case they have been deleted.
PROVIDED = {
    "np": np,
    "lt": lifeteach,
    "lives": life.lives,
    "column_sum": life.column_sum,
    "cell": invariant.cell,
}


class Inert:
    """Stands in for a picture or a widget. Whatever is done with its attributes has no effect."""

    def __getattr__(self, name: str) -> object:
        from unittest.mock import MagicMock  # slow to import, and few notebooks get here

        return MagicMock()


def draw_nothing(*_: object, **__: object) -> Inert:
    return Inert()


class InertModule(ModuleType):
    """Stands in for a module of functions that draw."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return draw_nothing


def start(code: str) -> dict[str, object]:
    """Return the global variables with which to run a notebook that holds this code."""
    # Loading matplotlib would take several times as long as marking the notebook.
    for name in ("lifeteach.display.draw", "lifeteach.display.explore"):
        sys.modules[name] = InertModule(name)
    vars(lifeteach).update(show=draw_nothing, stepper=draw_nothing)
    vars(builtins).update(display=draw_nothing)
    # As in Jupyter, an import looks in the notebook's folder, and in the one that `%cd` went to.
    sys.path += [str(Path.cwd()), ""]
    sys.modules["__main__"] = ModuleType("__main__")
    scope = vars(sys.modules["__main__"])
    for name, value in PROVIDED.items():
        # Ours must not stand in for their answer, even if its cell does not compile.
        if not re.search(rf"def {name}\b", code):
            scope[name] = value
    return scope
