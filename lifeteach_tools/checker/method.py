"""How an answer goes about its job, for exercises in which the method is the point.

It is measured on a real call, so it sees into helpers and pays no heed to code that does not run.
"""

import ast
import dis
import re
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from lifeteach_tools.checker.evidence import Evidence, Unmeasurable
from lifeteach_tools.running.source import codes_within, definition, is_students, own_functions
from lifeteach_tools.running.values import copies


def visits(evidence: Evidence, *args: Any) -> Counter[tuple[FrameType, int]]:
    """Count how often each call of the student's own code reaches each of its instructions."""
    seen: Counter[tuple[FrameType, int]] = Counter()

    def note(frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            seen[frame, frame.f_lasti] += 1
        return note if is_students(frame.f_code) else None

    outcome = evidence.limits.call(evidence.function, *copies(args), tracer=note, more=4)
    if outcome.error is not None:
        raise Unmeasurable(outcome.error)
    return seen


def loops(evidence: Evidence, *args: Any) -> bool:
    """Say whether a loop or a comprehension goes round, on these arguments."""
    return any(count > 1 for count in visits(evidence, *args).values())


def lines_run(evidence: Evidence, *args: Any) -> int:
    return visits(evidence, *args).total()


def last_variables(evidence: Evidence, *args: Any, also: Any = None) -> dict[Any, dict[str, Any]]:
    """Return the variables that each of the student's functions ends with, by its code.

    Its result is under "return". `also` is a module of ours whose functions are wanted too.
    """
    found: dict[Any, dict[str, Any]] = {}

    def note(frame: FrameType, event: str, returned: Any) -> Any:
        frame.f_trace_lines = False
        if event == "return":
            found[frame.f_code] = {**frame.f_locals, "return": returned}
        return note if is_students(frame.f_code) or also and frame.f_globals is vars(also) else None

    evidence.limits.call(evidence.function, *args, tracer=note)
    return found


def own_variables(evidence: Evidence, *args: Any) -> dict[str, Any]:
    """Return the variables that the answer itself ends with."""
    ends = last_variables(evidence, *args).get(getattr(evidence.function, "__code__", None), {})
    return {name: value for name, value in ends.items() if name != "return"}


def caret_for_power(answer: Callable[..., Any]) -> str:
    """Point out `2 ^ k`, which can look like any other mistake. `j % 2 ^ 1` is meant as it is."""
    trees = filter(None, map(definition, own_functions(answer)))
    if any(re.search(r"(?<![\w.])(?<![%/<>] )2\)? \^ ", ast.unparse(tree)) for tree in trees):
        return "In Python `^` is exclusive or, not a power: 2 to the power k is `2**k` or `1 << k`."
    return ""


def is_written_with(answer: Callable[..., Any], operation: str) -> bool:
    """Say whether the answer or its helpers hold a kind of instruction, such as "SLICE"."""
    codes = (code for f in own_functions(answer) for code in codes_within(f.__code__))
    return any(operation in step.opname for code in codes for step in dis.get_instructions(code))
