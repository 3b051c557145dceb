"""Every result of `prove`, put into words. Nothing is decided here, and nothing reads them back.

Each message leads with who is at fault, goes on to the evidence, and ends with what to try next,
which comes from advice.py. A line is a paragraph, and one that is indented is a line of code.
"""

import ast
from collections.abc import Iterator, Sequence

import numpy as np

from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.prover import inputs
from lifeteach_tools.prover.clauses import title, wording
from lifeteach_tools.prover.contract import Contract
from lifeteach_tools.prover.model.goals import Goal, Kind, Miswritten, Unsupported
from lifeteach_tools.prover.model.specification import Claim
from lifeteach_tools.prover.proof import Cause, Party, Proof
from lifeteach_tools.prover.refuting import advice, panels, pitfalls
from lifeteach_tools.prover.refuting.advice import listed
from lifeteach_tools.prover.refuting.failure import BrokenClause, Failure
from lifeteach_tools.prover.refuting.reasons import NegativeIndex, Truth, as_written
from lifeteach_tools.prover.refuting.testing import Tester
from lifeteach_tools.running.compare import same
from lifeteach_tools.running.describe import brief
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.source import Place, parameters, raised_at
from lifeteach_tools.running.values import Arguments

SAFE = "every index in range"
ENDS = "termination"
COUNTS_BACK = (
    "an index in `ensures` comes out negative. Count from the length instead, as in "
    "`values[len(values) - 1 - p]`"
)
AT_FAULT: dict[Cause, Party] = {
    "code wrong": "code",
    "contract wrong": "contract",
    "invariant false": "invariant",
    "invariant too weak": "invariant",
}
WHAT_HAPPENED = {
    Truth.RAISES: "raises an error",
    Truth.RETURNS_NOTHING: "returns nothing",
    Truth.OVERFLOWS: "overflows NumPy's integers",
    Truth.TOO_DEEP: "calls itself too deeply",
}


def _at(place: Place | None) -> list[str]:
    """Quote a line of the user's code, if one is known."""
    if not place:
        return []
    return [f"At line {place.number}, in {place.function}:", f"    {place.text}"]


def _unsupported(party: Party, *lines: str, place: Place | None = None) -> Proof:
    message = "\n".join([*lines, *_at(place)])
    return Proof("unsupported", message, line=place.number if place else None, at_fault=party)


def unreadable(error: Unsupported, party: Party = "solver") -> Proof:
    lead = "A clause needs rewriting" if party != "solver" else "The prover cannot read this"
    return _unsupported(party, f"{lead}: {error}.", place=error.place)


def not_a_def() -> Proof:
    return _unsupported("solver", "The prover can read only a function that was made with `def`.")


def clashing_parameter(name: str) -> Proof:
    meaning = "what the function returns"
    if name != "result":
        meaning = f"`{name.removeprefix('old_')}` as it was at the call"
    return _unsupported(
        "contract",
        f"The contract cannot speak of the parameter `{name}`, because in a clause `{name}` always "
        f"means {meaning}. Give the parameter another name, and use that in your clauses.",
    )


def never_allowed() -> Proof:
    message = (
        "The contract allows no input: `requires` can never hold, so a proof would say nothing. "
        "Call each of its clauses on your `example`, to find the one that is false."
    )
    return Proof("unknown", message, at_fault="contract")


def proved_but_fails_a_test() -> Proof:
    message = (
        "The solver proved the source, but the function failed a real test. So either it does "
        "something that its source does not show, or the prover has a fault. Restart the kernel, "
        "and try again."
    )
    return Proof("unknown", message, at_fault="solver")


def counts_from_the_end(error: NegativeIndex) -> Proof:
    return _unsupported(
        "solver",
        f"The prover cannot follow this: {error} here, so Python counts from the end. The results "
        "were correct in every test, but a proof needs each index to be 0 or more.",
        advice.NEGATIVE_INDEX,
        place=raised_at(error),
    )


class Wording:
    """The words for one contract. Life has a subclass, which speaks of boards and cells."""

    tried = "input"

    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.function = contract.function
        self.loops = list(contract.invariants)

    # The table

    def obligation(self, kind: Kind, loop: Loop | None) -> str:
        if kind in (Kind.START, Kind.STEP) and loop and len(self.loops) > 1:
            return f"loop {self.loops.index(loop) + 1} {kind}"
        return {Kind.SAFE: SAFE, Kind.ENDS: ENDS}.get(kind, kind.value)

    def obligations(self) -> dict[str, str]:
        """Name each obligation, with what it asks for."""
        table = {}
        for loop in self.loops:
            start = self.obligation(Kind.START, loop)
            table[start] = f"The invariant holds when {self.loop_name(loop)} is reached."
            table[self.obligation(Kind.STEP, loop)] = (
                "If it holds before a turn, it holds after it."
            )
        return table | {
            "exit": "When the function returns, everything in `ensures` is true.",
            SAFE: "No index is past the end or negative, and nothing else raises.",
            ENDS: "Every loop stops.",
        }

    def loop_name(self, loop: Loop) -> str:
        return f"the loop on line {loop.place.number}" if len(self.loops) > 1 else "the loop"

    # Nobody is at fault

    def proved(self, guesses: Sequence[Claim]) -> Proof:
        """`guesses` are the clauses that were fitted and kept. Only Life has any to show."""
        scope = "for all values and all lengths"
        if self.contract.requires:
            scope = "for every input that `requires` allows, of any size"
        elif pitfalls.left_out(self.contract):
            scope += " of the arguments in `example`"
        return Proof("proved", f"Every obligation holds, {scope}.")

    def add_notes(self, proof: Proof, tester: Tester) -> None:
        """Add what a proof leaves out, and any name that may not mean what it seems to."""
        notes = [*(self.left_uncovered(tester) if proof else ()), *self.doubtful_names()]
        if tester.too_deep and proof.status in ("refuted", "unknown"):
            notes.append("some large inputs were not tested, as a function calls itself too often")
        for note in notes:
            proof.message += f"\nNote: {note}."

    def left_uncovered(self, tester: Tester) -> Iterator[str]:
        """Yield a note for each kind of call that a proof says nothing about."""
        contract = self.contract
        if tester.dropped:
            failure = tester.unanswered(tester.dropped[0])
            yield (
                f"the proof does not cover {self.call(failure.args)}, or any other input for "
                f"which `requires` gives no answer. {_reason(failure.broken[0])}"
            )
        for position, name in enumerate(contract.shapes):
            sides = [inputs.sides(args[position]) for args in tester.allowed]
            if sides and all(0 in each for each in sides):
                yield (
                    f"`requires` allowed no test in which `{name}` has any entries. Check that it "
                    "is true of the inputs that you mean"
                )
        for name, default in pitfalls.left_out(contract).items():
            yield (
                f"`example` leaves out `{name}`, so the proof covers only its default, "
                f"`{name}={brief(default)}`. To cover more, give it a value in `example`"
            )
        for name in contract.mixed:
            yield f"`{name}` is taken to hold integers only, although its example has booleans too"
        if contract.bits:
            integers = listed(contract.integers)
            yield f"the proof takes {integers} to fit in NumPy's int{contract.bits}"
        lists = contract.lists
        if len(lists) > 1 and pitfalls.written(contract).intersection(lists):
            yield f"the proof takes {listed(lists)} to be separate, and not one list passed twice"
        for name, shape in contract.shapes.items():
            if shape.container is list and shape.dimensions == 2:
                yield f"the proof takes the rows of `{name}` to be separate lists of one length"

    def doubtful_names(self) -> Iterator[str]:
        """Yield a note for each name in a clause that is easily taken for another."""
        contract = self.contract
        for clause, name in pitfalls.unasked_variables(contract):
            yield (
                f"`{title(clause)}` uses `{name}` without having it as a parameter, so it does not "
                f"get the function's `{name}`. Add `{name}` to its parameters"
            )
        for node in contract.nodes:
            if isinstance(node, ast.Global):
                yield (
                    "with `global`, a result can depend on earlier calls, such as these tests. "
                    f"Take that line out, and start {listed(node.names)} inside the function"
                )
        for name in sorted(pitfalls.hidden_builtins(contract)):
            yield (
                f"your variable `{name}` hides Python's own `{name}`, so a clause cannot use both. "
                "Give the variable another name, in the function and in the clauses"
            )
        if pitfalls.promises_result_parameter(contract):
            yield (
                "in `ensures`, `result` is what the function returns, and not its parameter "
                "`result`. For the value that was passed in, ask for `old_result`"
            )
        for name in pitfalls.reassigned(contract):
            now = "its value at the end"
            if name in contract.lists:
                now = f"still the caller's list, which `{name}[:] = ...` changes but `=` does not"
            yield (
                f"the function assigns to its parameter `{name}`. In `ensures`, `{name}` is {now}. "
                f"For the value that was passed in, ask for `old_{name}`"
            )
        for name in pitfalls.used_up(contract):
            yield (
                f"the function takes entries out of `{name}`. In `ensures`, `{name}` is what is "
                f"left. For the list that was passed in, ask for `old_{name}`"
            )

    # The code is at fault

    def code_wrong(self, fault: Failure, wrong: Failure) -> Proof:
        """`wrong` is a run with a wrong result, and `fault` the first sign of trouble in one."""
        scope = " for an input that the contract allows" if wrong.requirement else ""
        lead = f"The code is wrong{scope}. {self.test(wrong)}"
        return self.with_evidence("code wrong", fault, lead, self.advice_on_code(fault, wrong))

    def advice_on_code(self, fault: Failure, wrong: Failure) -> list[str]:
        return advice.on_code(wrong, self.stepper(fault.args))

    # The contract is at fault

    def refuses_input(self, wrong: Failure) -> Proof:
        lines = [
            f"The contract allows an input that the function refuses: {self.test(wrong)}",
            *_at(raised_at(wrong.error) if wrong.error else None),
            advice.on_refusal(wrong),
        ]
        proof = self.refutation("contract wrong", wrong, lines)
        proof.obligation = None  # a guard that raises on purpose is not an index out of range
        return proof

    def no_answer(self, wrong: Failure) -> Proof:
        broken = wrong.broken[0]
        lines = [
            f"A clause of `ensures` {WHAT_HAPPENED[broken.breach.truth]}, so the contract cannot "
            "say whether the code is correct.",
            f"{self.call(wrong.args)} {self.did(wrong)}. {_reason(broken)}.",
            *advice.on_no_answer(wrong),
        ]
        return self.refutation("contract wrong", wrong, lines)

    def means_the_end(self, wrong: Failure) -> Proof:
        """Correct code fails, because `ensures` says `b` where it means `old_b`."""
        lines = [
            "The contract does not say what you seem to mean: `ensures` asks for a parameter that "
            f"the function changes. {self.test(wrong)}",
            f"With {self.swaps()} in `ensures`, the code passes every test.",
        ]
        return self.refutation("contract wrong", wrong, lines)

    def misses_variable(self, wrong: Failure) -> Proof:
        lead = "The contract uses a variable of your notebook's, in place of the function's own."
        return self.refutation("contract wrong", wrong, [f"{lead} {self.test(wrong)}"])

    def proves_another_thing(self, wrong: Failure) -> Proof:
        """Wrong code would be proved, because `ensures` says `b` where it means `old_b`."""
        return _unsupported(
            "contract",
            "The contract does not say what you seem to mean: `ensures` asks for a parameter that "
            f"the function changes, and holds only because of that. With {self.swaps()}, it "
            f"fails: {self.call(wrong.args)} {self.did(wrong)}.",
            "If you do mean the value at the end, give the clause both names as parameters.",
        )

    def swaps(self) -> str:
        names = pitfalls.meant_as_passed(self.contract)
        return " and ".join(f"`old_{name}` in place of `{name}`" for name in names)

    def cuts_out(self, dropped: Failure) -> Proof:
        """`requires` gives no answer for an input, and allows none that is larger."""
        broken = dropped.broken[0]
        proof = _unsupported(
            "contract",
            f"A clause of `requires` {WHAT_HAPPENED[broken.breach.truth]}, and so the contract "
            f"leaves out {self.call(dropped.args)} and every larger input. A proof would say "
            "almost nothing.",
            f"{_reason(broken)}.",
            advice.on_clause(broken.breach),
        )
        proof.clause = broken.claim.clause.__name__
        return proof

    def requires_counts_back(self, wrapped: Failure) -> Proof:
        return _unsupported(
            "contract",
            f"A clause of `requires` uses a negative index for {self.call(wrapped.args)}.",
            f"{_reason(wrapped.broken[0])}.",
            "Start the clause's range later, or require first that the index is 0 or more. To "
            "count from the end on purpose, start from the length: `values[len(values) - 1 - p]`.",
        )

    # The invariant is at fault

    def invariant_false(self, fault: Failure) -> Proof:
        tested = f"The code's results were correct on every {self.tried} tried"
        lead = f"The invariant is false. {tested}, but a real run breaks a clause."
        if fault.measure:
            lead = f"The measure is wrong. {tested}, but `decreases` does not show why it stops."
        next_steps = []  # for a variable that was not asked for, a note says what to do
        if not pitfalls.misses_variable(fault.broken, self.contract):
            next_steps.append(advice.on_false_invariant(fault, self.stepper(fault.args)))
        return self.with_evidence("invariant false", fault, lead, next_steps)

    def too_weak(self, fault: Failure) -> Proof:
        assert fault.weakness
        lead = (
            "The invariant is too weak. It allows the “Before” state below, although the program "
            "never gets there, and from that state things go wrong."
        )
        if not fault.weakness.unreachable:
            lead = (
                "The invariant does not carry the proof. It allows the “Before” state below, and "
                "from that state things go wrong. A real run was too long to follow all the way. "
                "If it can reach that state, look for a false clause or a fault in the code. If "
                "not, the invariant is too weak."
            )
        return self.with_evidence("invariant too weak", fault, lead, self.advice_on_weak(fault))

    def advice_on_weak(self, fault: Failure) -> list[str]:
        return advice.on_weak_invariant(fault, several_loops=len(self.loops) > 1)

    # The solver is at fault, or else a clause that it cannot read

    def unsupported(self, error: Unsupported) -> Proof:
        """The model cannot read something, and no test has failed."""
        contract = self.contract
        if isinstance(error, Miswritten):
            in_invariant = pitfalls.in_clauses(error.place, contract.clauses)
            return unreadable(error, "invariant" if in_invariant else "contract")
        proof = unreadable(error)
        if contract.may_require:
            in_clause = pitfalls.in_clauses(error.place, contract.claims)
            proof.message += f"\n{advice.on_unreadable(in_clause)}"
        return proof

    def unknown(self, left: list[Goal], tester: Tester, timed_out: bool) -> Proof:
        """`left` is the goals that are not proved, if there was time to find that out."""
        lead = "The solver could not finish the proof."
        if timed_out:
            lead = "The prover ran out of time."
        lead += " Nothing was found to be wrong, but nothing is proved."
        if tester.passed:
            what = "The invariant" if self.contract.clauses else "The contract"
            runs = f"{tester.passed} real run{'s' * (tester.passed > 1)}"
            lead += f" {what} may well be correct: it held in {runs}."
        lines = [lead]
        proof = Proof("unknown", "", at_fault="solver")
        if left:
            names = dict.fromkeys(map(self.goal_name, left))
            lines.append(f"Still to be shown: {'; '.join(names)}.")
            if tester.cut_off and any(goal.kind is Kind.ENDS for goal in left):
                lines.append(
                    f"{self.call(tester.cut_off[0])} was still going after thousands of turns. "
                    "That may only mean that the loop is long, but check that it does stop for "
                    "this input."
                )
            goal = left[0]
            lines.append(advice.on_unknown(goal, self.contract))
            proof.obligation = self.obligation(goal.kind, goal.loop)
            if goal.claim and not goal.claim.guessed:
                proof.clause = goal.claim.clause.__name__
        if timed_out:
            lines.append(
                "To give it longer, add `timeout=120`. If a clause has a `while` loop of its own, "
                "first check that it stops."
            )
        proof.message = "\n".join(lines)
        return proof

    def goal_name(self, goal: Goal) -> str:
        name = f"“{self.obligation(goal.kind, goal.loop)}”"
        if goal.claim and not goal.claim.guessed:
            return f"{name} for `{title(goal.claim.clause)}`"
        place = goal.loop.place if goal.loop else goal.place
        return f"{name} on line {place.number}" if place else name

    # The evidence

    def with_evidence(
        self, cause: Cause, fault: Failure, lead: str, next_steps: list[str]
    ) -> Proof:
        """Make a refutation that shows the states of a run, in words and in pictures."""
        lines = [lead, *self.story(fault), *self.outcome(fault), *next_steps]
        proof = self.refutation(cause, fault, lines)
        proof.panels = self.panels(fault)
        return proof

    def refutation(self, cause: Cause, fault: Failure, lines: list[str]) -> Proof:
        place = raised_at(fault.error) if fault.error else None
        return Proof(
            "refuted",
            "\n".join(lines),
            cause=cause,
            obligation=self.blamed(fault),
            clause=self.clause_name(fault),
            line=place.number if place else None,
            at_fault=AT_FAULT[cause],
        )

    def blamed(self, fault: Failure) -> str:
        """Name the obligation that a failure breaks."""
        return self.obligation(fault.kind, fault.loop)

    def clause_name(self, fault: Failure) -> str | None:
        return fault.broken[0].claim.clause.__name__ if fault.broken else None

    def panels(self, fault: Failure) -> list[Panel]:
        return panels.draw(fault, self.contract)

    def call(self, args: Arguments) -> str:
        return f"`{self.function.__name__}({', '.join(map(_argument, args))})`"

    def stepper(self, args: Arguments) -> str:
        return f"`lt.stepper({', '.join([self.function.__name__, *map(_argument, args)])})`"

    def test(self, wrong: Failure) -> str:
        """Say in a sentence what a run with a wrong result did."""
        if wrong.kind is Kind.ENDS:
            return f"{self.call(wrong.args)} never stops."
        if wrong.final is None:
            return f"{self.call(wrong.args)} raises {type(wrong.error).__name__}."
        clause = title(wrong.broken[0].claim.clause)
        verdict = "false" if wrong.broken[0].breach.truth is Truth.FALSE else "not true"
        return f"{self.call(wrong.args)} {self.did(wrong)}, so `{clause}` is {verdict}."

    def did(self, wrong: Failure) -> str:
        """Say what a run that returned has done, as in "leaves `a` as [1] and returns 0"."""
        assert wrong.final is not None
        deeds = [
            f"leaves `{name}` as {brief(wrong.final[name])}"
            for name, given in zip(parameters(self.function), wrong.args, strict=False)
            if name in self.contract.lists and not same(given, wrong.final[name])
        ]
        if wrong.final["result"] is not None:
            deeds.append(f"returns {brief(wrong.final['result'])}")
        return " and ".join(deeds) or "returns nothing and changes nothing"

    def story(self, fault: Failure) -> list[str]:
        """Say where it went wrong, and in what state."""
        where = "for" if fault.weakness else "in a run of"
        name = f"“{self.blamed(fault)}”"
        if fault.error and not isinstance(fault.error, IndexError):
            name += ", which also asks that nothing raises,"
        lines = [f"The obligation {name} fails {where} {self.call(fault.args)}."]
        for heading, state in fault.states.items():
            if variables := panels.worth_showing(fault, state, self.contract):
                lines.append(f"{heading}: {_values(variables)}.")
        return lines

    def outcome(self, fault: Failure) -> list[str]:
        """Say what went wrong there."""
        if fault.measure:
            claim, before, after = fault.measure
            went = f"goes from {before} to {after}"
            if before is None:
                went = "cannot be worked out"
            elif before < 0:
                went = f"is {before} when a turn begins"
            return [
                f"To show that the loop stops, `{title(claim.clause)}` must be 0 or more, and go "
                f"down on every turn. Here it {went}."
            ]
        if fault.kind is Kind.ENDS and fault.loop:
            return ["From that state on, this loop goes round for ever.", *_at(fault.loop.place)]
        if isinstance(fault.error, NegativeIndex):
            said = f"Here {fault.error}, so Python would count from the end."
            return [said, *_at(raised_at(fault.error))]
        if fault.error:
            said = f"It raises {type(fault.error).__name__}: {fault.error}".removesuffix(": ")
            return [f"{said}.", *_at(raised_at(fault.error))]
        state = "“After” state" if "After" in fault.states else "state at the start"
        clauses = "these clauses" if len(fault.broken) > 1 else "this clause"
        return [f"The {state} breaks {clauses}:", *(f"{_reason(each)}." for each in fault.broken)]


def _values(values: dict[str, object]) -> str:
    return ", ".join(f"`{name}` = {brief(value)}" for name, value in values.items())


def _argument(value: object) -> str:
    """Write an argument so that the call can be tried. A long one is cut short, if it must be."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= 12:
        return inputs.as_python(value)
    if type(value) is list and len(value) > 12 and value == value[:1] * len(value):
        if not isinstance(value[0], list):  # as that would make all the rows one list
            return f"{value[:1]} * {len(value)}"
    return brief(value)


def _reason(broken: BrokenClause) -> str:
    """Say which clause is not true, and why, in a sentence that lacks its full stop."""
    claim, breach = broken
    name = title(claim.clause)
    if breach.words and breach.part and as_written(breach.part) == name:
        return breach.words  # that is all there is to the `lambda`
    subject = f"`{name}`"
    if breach.at:
        subject += f", for {', '.join(f'{n} = {brief(at)}' for n, at in breach.at.items())}"
    if claim.clause.__doc__:
        subject += f": {wording(claim.clause).removesuffix('.')}"
        return f"{subject}. Here {breach.words}" if breach.words else subject
    return f"In {subject}, {breach.words}" if breach.words else subject
