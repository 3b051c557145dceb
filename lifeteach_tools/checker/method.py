"""How an answer goes about its job, for exercises in which the method is the point.

Most of these watch a real call, so they see into helpers and ignore code that does not run. Those
from `syntax_of` onwards read the code, for the few slips that no result can tell apart.
"""

import ast
import dis
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.running.limits import Tracer
from lifeteach_tools.running.source import codes_within, definition, is_students, own_functions
from lifeteach_tools.running.values import copies


def visits(evidence: Evidence, *args: object) -> Counter[tuple[FrameType, int]]:
    """Count how often each call of the student's own code reaches each of its instructions."""
    seen: Counter[tuple[FrameType, int]] = Counter()

    def note(frame: FrameType, event: str, _: object) -> Tracer | None:
        if event == "line":
            seen[frame, frame.f_lasti] += 1
        return note if is_students(frame.f_code) else None

    evidence.must_run(*copies(args), tracer=note)
    return seen


def loops(evidence: Evidence, *args: object) -> bool:
    """Say whether a loop or a comprehension goes round, on these arguments."""
    return any(count > 1 for count in visits(evidence, *args).values())


def lines_run(evidence: Evidence, *args: object) -> int:
    """Count the lines of the student's own code that are run: a measure of time that is exact."""
    return visits(evidence, *args).total()


def empty_loop(evidence: Evidence, *args: object) -> str:
    """Point out a loop that is reached but never makes a turn."""
    trace = evidence.trace(*args)
    heads = trace.heads if trace else []
    entered = [head.loop for head in heads if not head.leaving]
    for head in heads:
        if head.loop not in entered:
            advice = "Work out its test by hand, with the first values."
            if isinstance(head.loop.node, ast.For):
                advice = (
                    "Work out its range by hand. To count down, a range needs the larger number "
                    "first, and a step of -1."
                )
            return f"The loop on line {head.loop.node.lineno} never makes a turn. {advice}"
    return ""


def last_variables(
    evidence: Evidence, *args: object, also: ModuleType | None = None
) -> dict[CodeType, dict[str, Any]]:
    """Return the variables that each of the student's functions ends with, by its code.

    Its result is under "return". `also` is a module of ours whose functions are wanted too.
    """
    found: dict[CodeType, dict[str, Any]] = {}

    def note(frame: FrameType, event: str, returned: object) -> Tracer | None:
        frame.f_trace_lines = False
        if event == "return":
            found[frame.f_code] = {**frame.f_locals, "return": returned}
        is_also_wanted = also is not None and frame.f_globals is vars(also)
        return note if is_students(frame.f_code) or is_also_wanted else None

    evidence.limits.call(evidence.function, *args, tracer=note)
    return found


def own_variables(evidence: Evidence, *args: object) -> dict[str, Any]:
    """Return the variables that the answer itself ends with."""
    if not inspect.isfunction(evidence.function):
        return {}
    ends = last_variables(evidence, *args).get(evidence.function.__code__, {})
    return {name: value for name, value in ends.items() if name != "return"}


def syntax_of(answer: Callable[..., object]) -> Iterator[ast.AST]:
    """Yield every node of an answer and of its helpers, as far as their source can be found."""
    for tree in filter(None, map(definition, own_functions(answer))):
        yield from ast.walk(tree)


def caret_for_power(answer: Callable[..., object]) -> str:
    """Point out `2 ^ k`, which can look like any other mistake."""
    for node in syntax_of(answer):
        match node:
            case ast.BinOp(left, ast.BitXor()) if _ends_in_two(left):
                return (
                    "In Python `^` is exclusive or, not a power: "
                    "2 to the power k is `2**k` or `1 << k`."
                )
    return ""


def _ends_in_two(node: ast.expr) -> bool:
    """`^` binds loosely, so `x + 2 ^ k` is `(x + 2) ^ k`. But `j % 2 ^ 1` is meant as it is."""
    match node:
        case ast.Constant(2) | ast.Call(args=[*_, ast.Constant(2)]):
            return True
        case ast.BinOp(_, ast.Mod() | ast.Div() | ast.FloorDiv() | ast.LShift() | ast.RShift()):
            return False
        case ast.BinOp(right=last) | ast.UnaryOp(operand=last):
            return _ends_in_two(last)
    return False


def is_written_with(answer: Callable[..., object], operation: str) -> bool:
    """Say whether the answer or its helpers hold a kind of instruction, such as "SLICE"."""
    codes = (code for f in own_functions(answer) for code in codes_within(f.__code__))
    return any(operation in step.opname for code in codes for step in dis.get_instructions(code))
