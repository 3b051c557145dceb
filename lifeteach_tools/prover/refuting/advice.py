"""What to try next, in words. Each function chooses by the fields that hints.py filled in."""

import ast
from collections.abc import Iterable

from lifeteach_tools.prover import inputs
from lifeteach_tools.prover.clauses import Variables, needs, title
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.model.goals import Goal, Kind
from lifeteach_tools.prover.refuting.failure import Failure
from lifeteach_tools.prover.refuting.reasons import Breach, NegativeIndex, Truth
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.loops import Loop

NEGATIVE_INDEX = (
    "To count from the end on purpose, start from the length: write `word[len(word) - 1 - i]` for "
    "`word[-1 - i]`. If the index is not meant to be negative, test it with `if` before you use it."
)
NO_RESULT = (
    "The function returns None here, and `ensures` asks for `result`. If it should give a value, "
    "add a `return`: `print` only shows one. If it changes a list in place, ask for that list by "
    "its name. If None is the answer that you meant, begin the clause with `result is None or`."
)


def listed(names: Iterable[str]) -> str:
    """Write names as "`a`, `b` and `c`"."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _require(wrong: Failure) -> str:
    return f"add `{wrong.requirement}` to the list `requires=[...]`"


def on_code(wrong: Failure, stepper: str) -> list[str]:
    """`wrong` is a run with a wrong result, and `stepper` is a call that would show it."""
    if wrong.requirement:
        return [
            "If the function is not meant for such an input, it is the contract that must say so: "
            f"{_require(wrong)}, and every test passes. Otherwise, mend the code for this case."
        ]
    if wrong.lacks_result:
        return [NO_RESULT]
    if wrong.kind is Kind.ENDS:
        return ["Check that every turn changes what the loop tests, and brings the end nearer."]
    lines = [f"To watch it happen a line at a time, run {stepper}."]
    if isinstance(wrong.error, TypeError):
        lines.append(
            "If the function is not meant for values of this type, mend `example` instead."
        )
    elif isinstance(wrong.error, IndexError | ValueError | ArithmeticError):
        lines.append("If the function is not meant for such an input, rule it out with `requires`.")
    if wrong.final:
        hint = _not_asked(needs(wrong.broken[0].claim.clause), wrong.final)
        lines.append(f"If that result is the one that you meant, mend `ensures` instead.{hint}")
    return lines


def _not_asked(asked: list[str], final: Variables) -> str:
    """Point out a name that a broken clause of `ensures` may have left out by mistake."""
    for name in asked:
        old = f"old_{name}"
        if old in final and old not in asked:
            if inputs.sides(final[old]) and not same(final[old], final[name]):
                return (
                    f" There, `{name}` is the list as it is at the end. For the list as it was "
                    f"passed in, ask for `{old}`."
                )
    if final["result"] is not None and "result" not in asked:
        return " For the value that is returned, the clause can ask for `result`."
    return ""


def on_refusal(wrong: Failure) -> str:
    """Advise on a function that raises on purpose, for an input that `requires` allows."""
    if wrong.requirement:
        return f"The function is not meant for such an input, so say that: {_require(wrong)}."
    return (
        "If the function is meant to refuse this input, add a clause to `requires=[...]` that "
        "rules it out. If it refuses every value of this type, mend `example`. If it should "
        "accept this input, look at the test that leads to this line."
    )


def on_no_answer(wrong: Failure) -> list[str]:
    """Advise on a clause of `ensures` that gives neither true nor false."""
    breach = wrong.broken[0].breach
    lines = [on_clause(breach)]
    if isinstance(breach.error, UnboundLocalError):
        lines = ["The function can return before it sets that variable. Ask for `result` instead."]
    elif wrong.lacks_result and isinstance(breach.error, TypeError):
        lines = [NO_RESULT]
    if wrong.requirement:
        lines.append(f"Or, if the function is not meant for this input, {_require(wrong)}.")
    elif breach.error and wrong.final and wrong.final["result"] is not None:
        lines.append("If that is not the result that you meant, it is the code that needs mending.")
    return lines


def on_clause(breach: Breach) -> str:
    """Say how to mend a clause that gives neither true nor false."""
    if breach.truth is Truth.RETURNS_NOTHING:
        return (
            "Every path through a clause must `return` true or false. Is a last `return` missing?"
        )
    if breach.truth is Truth.TOO_DEEP:
        return (
            "A helper that calls itself must reach a simplest case from every value. Begin it with "
            "a test such as `if n <= 0`, and check that each call comes nearer to that."
        )
    if breach.truth is Truth.OVERFLOWS:
        return (
            "Work in Python's integers, which cannot overflow. Put `int(...)` round each entry "
            "before you add or multiply it, as in `sum(int(x) * int(x) for x in values)`."
        )
    if isinstance(breach.error, NegativeIndex):
        return f"A clause may not use a negative index. {NEGATIVE_INDEX}"
    if isinstance(breach.error, IndexError):
        return (
            "An index in the clause goes past the end. Check where its range stops: the last entry "
            "of `values` is at `len(values) - 1`, and an empty list has no entries at all."
        )
    if isinstance(breach.error, UnboundLocalError):
        return (
            "A clause can use only what has a value before the first turn. To say how far a loop "
            "has got, ask for `turn`, the number of turns that it has finished: in "
            "`for x in values`, the entries done so far are `values[:turn]`."
        )
    if isinstance(breach.error, NameError):
        return "Check the spelling, and give the clause a parameter for each variable that it uses."
    if isinstance(breach.error, TypeError | AttributeError):
        return "Check what kind of value each name has here: a number, a list, a string or None."
    return (
        "Mend the clause so that it gives true or false here too. Test for this case first, as in "
        "`k == 0 or best == max(values[:k])`."
    )


def on_false_invariant(fault: Failure, stepper: str) -> str:
    """Advise on a clause, or a measure, that a real run of correct code breaks."""
    if fault.measure:
        return (
            "Give `decreases` a whole number that counts the work still to do. Look at the loop's "
            "test, and ask how far it is from failing."
        )
    if fault.requirement:
        return (
            "The invariant held in every test on other inputs. If the function is not meant for "
            f"this one, {_require(fault)}. Otherwise, change the clause to allow for it."
        )
    if fault.only_at_exit:
        return (
            "This is the loop's last visit to its head, when it is about to stop. An invariant "
            "must be true then as well, so change the clause to allow for this state."
        )
    breach = fault.broken[0].breach
    if not breach.is_plainly_false:
        return on_clause(breach)
    if fault.kind is Kind.START and fault.loop and (outer := fault.loop.parent):
        return (
            "An inner loop starts afresh on every turn of the outer one, and its invariant must be "
            "true each time. So allow for what the outer loop has done already. Its clauses can "
            f"ask for `{outer.counter or f'turn_{outer.number}'}`, which "
            "says how far the outer loop has got."
        )
    if fault.kind is Kind.START:
        return (
            "An invariant must be true before the first turn, when nothing is done yet. Change the "
            "clause so that it is true of these first values."
        )
    return (
        "Change the clause to say what the loop has really done by each visit to its head. To "
        f"watch the loop at work, run {stepper}."
    )


def on_weak_invariant(fault: Failure, several_loops: bool) -> list[str]:
    """Say what clause to add, and then give all the missing bounds, to save a try for each."""
    assert fault.weakness and fault.before
    weakness = fault.weakness
    loop = fault.before.loop

    def add_a_clause(to: Loop = loop) -> str:
        if several_loops:
            return f"Give the loop on line {to.place.number} a clause"
        return "Add a clause"

    if weakness.missing:
        missing = title(weakness.missing.clause)
        advice = (
            f"In every real run that was tried, `{missing}` is true at the head of the loop, but "
            f"in the “Before” state it is false. {add_a_clause()} that says `{missing}`."
        )
    elif not weakness.unreachable and fault.after and fault.after.last:
        advice = (
            "An invariant must also be true when the loop is about to stop, as it is in the "
            "“After” state. If a real run ends like that, change the clause to allow for it. If "
            "not, add a clause that rules out the “Before” state."
        )
    elif weakness.left_early:
        passed = "it has been through"
        if weakness.index:
            passed = f"`{weakness.index}` has already passed"
        advice = (
            f"A real run leaves the loop before it gets this far. {add_a_clause()} that says why "
            f"the loop is still going: what is true of all the entries that {passed}?"
        )
    elif weakness.odd:
        really = " and ".join(f"`{name}` = {brief(weakness.usual[name])}" for name in weakness.odd)
        name, changer = next(iter(weakness.odd.items()))
        what = f"says what `{name}` holds after any number of turns."
        if f"old_{name}" in weakness.usual and inputs.sides(weakness.usual[name]):
            what = (
                f"rules that out. Between them, the clauses must cover every entry of `{name}`: "
                f"those that are done, and those that are still as in `old_{name}`."
            )
        elif name not in weakness.unmentioned:
            what = f"says enough about `{name}` to rule that out."
        advice = (
            f"When a real run has got this far, it has {really}. "
            f"{add_a_clause(changer)} that {what}"
        )
    elif weakness.unmentioned:
        advice = (
            f"The loop changes {listed(weakness.unmentioned)}, of which the invariant says "
            f"nothing. {add_a_clause()} that says what is true of it at the head of every turn."
        )
    else:
        advice = (
            "The proof knows only what the invariant says, and not how the loop got there. Find "
            "what is impossible about the “Before” state, and add a clause that rules it out."
        )

    lines = [advice]
    if isinstance(loop.node, ast.For) and not loop.counter and not weakness.missing:
        lines.append(
            "This loop has no index, but a clause can ask for `turn`: how many turns it has "
            "finished."
        )
    for each, bounds in weakness.bounds.items():
        if bounds:
            lines.append(
                f"{add_a_clause(each)} for `{' and '.join(bounds)}` as well. That was true in "
                "every real run, and the proof may need it next."
            )
    return lines


def on_unreadable(in_clause: bool) -> str:
    """Give a way forward that suits anything which is not modelled."""
    if in_clause:
        return (
            "The clause may well be true, so try saying it in another way. It can use arithmetic "
            "on whole numbers, `len`, slices, `all`, `any`, `sum`, `max`, `min` and `sorted`, and "
            "helper functions of your own, which may call themselves."
        )
    return (
        "This does not mean that your code is wrong. If it cannot be written in another way, put "
        "the part that the prover can read in a function of its own, and prove that."
    )


def on_unknown(goal: Goal, contract: Contract) -> str:
    """Say how to help the solver with a goal that it left."""
    if goal.kind is Kind.ENDS and goal.loop:
        if all(measure.guessed for measure in contract.measures[goal.loop]):
            return (
                "The prover cannot see why the loop stops. Give `decreases`: a function whose "
                "value is 0 or more, and goes down on every turn. For `while k < n`, that is "
                "`decreases=lambda n, k: n - k`."
            )
    if any(map(_is_nonlinear, contract.all_nodes)):
        return (
            "The solver is weak at multiplying or dividing one variable by another. Try writing "
            "the clause with the same operations as the code, or add the fact that you used on "
            "paper."
        )
    if any(shape.container for shape in contract.shapes.values()):
        return (
            "The solver does no induction of its own. Try saying the clause one entry at a time, "
            "with `all(...)`, and give the invariant and `ensures` the same form."
        )
    return (
        "The solver does no induction of its own. Try adding, as a clause, any fact that you "
        "would need to do this step on paper."
    )


def _is_nonlinear(node: ast.AST) -> bool:
    """Recognise `a * b` and `n % d`, but not `2 * a` or `n % 10`."""
    match node:
        case ast.BinOp(ast.Constant() | ast.List(), ast.Mult(), _):
            return False
        case ast.BinOp(_, operator, operand) | ast.AugAssign(_, operator, operand):
            multiplies = isinstance(operator, ast.Mult | ast.FloorDiv | ast.Mod | ast.Pow)
            return multiplies and not isinstance(operand, ast.Constant)
    return False
