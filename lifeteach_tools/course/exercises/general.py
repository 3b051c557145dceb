"""Mistakes that can be made in any exercise."""

import ast
import inspect

import lifeteach
from lifeteach_tools.checker.evidence import Evidence, UsedReference
from lifeteach_tools.checker.method import own_variables
from lifeteach_tools.checker.registry import known_as, mistake, tip
from lifeteach_tools.course.boards import is_board
from lifeteach_tools.course.cases import is_roomy
from lifeteach_tools.running.limits import OutOfTime
from lifeteach_tools.running.source import codes_within, definition, own_functions
from lifeteach_tools.running.values import copies

SECTION = "0.4 How the exercises work"


@mistake("", SECTION, calls_again=False)
def never_finishes(evidence: Evidence) -> bool:
    """Your function ran out of time on a job that should take a moment. Look for a loop whose
    condition never becomes false, or one that does far more work than it needs to."""
    return evidence.raised(OutOfTime)


@mistake("", SECTION, calls_again=False)
def uses_reference(evidence: Evidence) -> bool:
    """Your function hands the job to lifeteach's own answer. You may use functions from earlier
    exercises, but this part has to be your own."""
    return evidence.raised(UsedReference)


@mistake("", SECTION)
def keeps_state(evidence: Evidence) -> bool:
    """Your function was correct on this input at first, but wrong when it was called again. Look
    for something that outlives a call: a global variable, or a default such as `seen=[]`."""
    return evidence.failure_on_repeat is not None


@mistake("", SECTION)
def no_return(evidence: Evidence) -> bool | str:
    """Your function returned None. Either some path through it ends without a `return`, or it
    returns the result of a call, such as `print` or `step`, that gives nothing back."""
    trial = evidence.smallest
    if trial.error is not None or trial.got is not None or trial.expected is None:
        return False
    match definition(evidence.function):
        case ast.FunctionDef(body=[*_, ast.For() | ast.While() as loop]):
            if isinstance(loop.body[-1], ast.Return):
                return (
                    "Your `return` is inside the loop. It ends the function on the first turn, "
                    "and if the loop makes no turns, it is never reached."
                )
    return True


@mistake("", "1.3 One block, many views")
def changes_input(evidence: Evidence) -> bool:
    """Your function changed an argument that it should only read. You are given the caller's own
    list or array, and giving it another name, or taking a NumPy slice of it, makes no copy."""
    return evidence.smallest.changed is not None


@mistake("", "3.1 Two boards", shows=is_roomy)
def rebinds_name(evidence: Evidence) -> bool:
    """You assigned to the parameter, which only points your own name at a different array. The
    caller's array is untouched: its cells change only when you assign to cells."""
    task = evidence.exercise
    if not task.writes or task.lesson is None or not evidence.wrote_nothing():
        return False
    if not inspect.isfunction(evidence.function):
        return False
    given = copies(evidence.smallest.args)
    position = task.parameters.index(task.writes)
    at_the_end = own_variables(evidence, *given)
    their_name = evidence.function.__code__.co_varnames[position : position + 1]  # may be empty
    return any(at_the_end.get(name, given[position]) is not given[position] for name in their_name)


@mistake("", named=False)
def forgot_brackets(evidence: Evidence) -> bool:
    """You returned a function without calling it. Are its brackets missing?"""
    return callable(evidence.smallest.got)


@mistake("", named=False)
def raises_its_result(evidence: Evidence) -> bool:
    """`raise` is only for errors. To give your result, write `return` in its place."""
    return evidence.raised(TypeError, "derive from BaseException")


@mistake("", named=False)
def indexes_a_number(evidence: Evidence) -> bool:
    """Something that you index is a single value, where you need a row. Look for one index
    too many, or for `row = ...` where you mean `row[j] = ...`."""
    if evidence.raised(IndexError, "scalar variable"):
        return True
    return evidence.raised(
        TypeError,
        "bool' object is not sub",
        "int' object is not sub",
        "bool' object does not support item",
    )


@mistake("", named=False)
def float_index(evidence: Evidence) -> bool:
    """An index has to be a whole number. `/` always gives a float, so divide with `//`."""
    return evidence.raised(TypeError, "integers or slices, not float")


@tip("")
def unknown_name(evidence: Evidence) -> str:
    error = evidence.smallest.error
    if isinstance(error, AttributeError) and error.obj is lifeteach and known_as(error.name or ""):
        return f"That one is not in lifeteach. Call your own `{error.name}`, without `lt.`."
    if type(error) is not NameError or not error.name:
        return ""
    if error.name in lifeteach.__all__ and error.name != evidence.exercise.called:
        return f"Run the cell that defines your own `{error.name}`, or write `lt.{error.name}`."
    return f"Check the spelling of `{error.name}`, and that it has a value before that line runs."


@mistake("", SECTION)
def global_board(evidence: Evidence) -> str:
    """Your function uses a board from elsewhere in the notebook. It has to work on whichever board
    it is given, so use only its parameters."""
    if not any(map(is_board, evidence.smallest.args)) or evidence.exercise.lesson is None:
        return ""
    for function in own_functions(evidence.function):
        names = [name for code in codes_within(function.__code__) for name in code.co_names]
        for name in names:
            value = function.__globals__.get(name)
            if is_board(value) and value.shape != (3, 3):  # 3 x 3 may be a mask for the window
                return f"`{function.__name__}` uses `{name}`, which is not one of its parameters."
    return ""
