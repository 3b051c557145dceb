"""What a notebook finds around it when it is marked: Jupyter's names, with nothing to look at."""

import builtins
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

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

    def __getattr__(self, name: str) -> Any:
        from unittest.mock import MagicMock  # slow to import, and few notebooks get here

        return MagicMock()


def unseen(*_: Any, **__: Any) -> Inert:
    """Stand in for a function that draws."""
    return Inert()


class Unseen(ModuleType):
    """Stands in for a module of such functions."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return unseen


class Shell(Inert):
    """`get_ipython()`. It runs the magics that can define an answer, and no shell command."""

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            file = Path(line.split()[-1]).with_suffix(".py")
            exec(compile(file.read_bytes(), file, "exec"), vars(sys.modules["__main__"]))

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            with open(line.split()[-1], "a" if "-a" in line.split() else "w") as file:
                file.write(body)


def start(code: str) -> dict[str, Any]:
    """Return the namespace in which to run a notebook that holds this code."""
    # Loading matplotlib would take several times as long as marking the notebook.
    for name in ("lifeteach.display.draw", "lifeteach.display.explore"):
        sys.modules[name] = Unseen(name)
    vars(lifeteach).update(show=unseen, stepper=unseen)
    vars(builtins).update(display=unseen, get_ipython=Shell)
    sys.path.append(str(Path.cwd()))
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update({k: v for k, v in PROVIDED.items() if not re.search(rf"def {k}\b", code)})
    return vars(main)
