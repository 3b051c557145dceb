"""IPython itself, for the magics in a notebook, with no shell commands and nothing to look at.

Importing IPython takes nearly as long as marking a notebook, so this module is imported only for
a notebook that needs it.
"""

import builtins
import linecache
import sys
from functools import cache

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics import execution
from IPython.utils.text import SList
from traitlets.config import Config

from lifeteach_tools.classroom.marking.executing.kernel import draw_nothing

SKIPPED = {
    *"script pip conda mamba micromamba uv edit ed".split(),  # these start another program
    *"load loadpy pastebin".split(),  # these may use the network
    *"matplotlib pylab gui pinfo pinfo2 debug pdb".split(),  # these are for a person at a screen
    *"reset reset_selective".split(),  # these would erase answers that have not yet been judged
}


class MarkingShell(InteractiveShell):
    """Passes over a magic that is in SKIPPED, or that only the student's own Jupyter has."""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> object:
        if magic_name in SKIPPED or not self.find_line_magic(magic_name):
            return None
        # The depth tells IPython whose local variables `%time f(x)` means.
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> object:
        if magic_name in SKIPPED or not self.find_cell_magic(magic_name):
            return None
        # IPython keeps no source for a function defined under `%%time`, and the prover needs it.
        linecache.cache["<timed exec>"] = (len(cell), None, cell.splitlines(True), "<timed exec>")
        return super().run_cell_magic(magic_name, line, cell)

    def getoutput(self, *_: object, **__: object) -> SList:
        return SList()

    system = getoutput


class QuickTimer(execution.Timer):
    """Makes `%timeit` run its code once. Several seconds of it would be stopped as a runaway."""

    once = 0.0

    def timeit(self, number: int = 1) -> float:
        self.once = self.once or super().timeit(1)
        return self.once * number


@cache
def shell() -> InteractiveShell:
    """Start IPython on the notebook's own variables. Call this before any cell has run."""
    config = Config(
        HistoryManager={"enabled": False},
        ScriptMagics={"script_magics": []},  # %%bash and its like
        InteractiveShell={"display_page": True, "xmode": "Minimal"},
    )
    started = MarkingShell.instance(config=config, user_module=sys.modules["__main__"])
    started.user_ns.pop("_")  # it would hide the one that session.py keeps
    vars(builtins).update(display=draw_nothing)
    vars(execution).update(Timer=QuickTimer)
    return started
