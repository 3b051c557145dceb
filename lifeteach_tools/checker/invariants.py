"""Exercises of the form "give an invariant for this loop", which the prover judges."""

from collections.abc import Callable
from typing import Any

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import Examination, declare_mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.running.values import brief

MISTAKE_FOR = {"invariant false": "false-clause", "invariant too weak": "too-weak"}


def invariant_of(loop: Callable[..., Any], **contract: Any) -> Examination:
    """Return an exercise's `decide`. The contract is `ensures`, `example` and so on, for `prove`.

    An answer is one clause, or a function of no arguments that returns a list of clauses.
    """

    def decide(evidence: Evidence) -> Fault | None:
        fault = judge_proof(loop, evidence.function, **contract)
        if not fault:
            evidence.also.append("The proof goes through, for every input.")
        return fault

    return decide


def judge_proof(loop: Callable[..., Any], invariant: Any, **contract: Any) -> Fault | None:
    """Say why a clause, or a list of them, does not prove the loop right, if it does not."""
    from lifeteach_tools.prover.prover import prove  # z3 is loaded only when it is needed

    clauses = [invariant] if callable(invariant) else invariant
    if not isinstance(clauses, list | tuple):
        return Fault(
            "A function with no parameters should return a list of clauses, but yours returns "
            f"{brief(clauses)}. A clause names the variables that it needs as its parameters."
        )
    try:
        proof = prove(loop, list(clauses), **contract)
    except (TypeError, ValueError) as error:  # such as a clause that asks for no known variable
        return Fault(str(error))
    if proof.status == "proved":
        return None
    return Fault(proof.message, MISTAKE_FOR.get(proof.cause or ""), proof.panels)


def declare_proof_mistakes(exercises: str, section: str = "") -> None:
    declare_mistake(
        "false-clause",
        exercises,
        section,
        """An invariant has to hold every time that the loop is at its head. Try yours by hand
        before the first pass and after the last, and then on the run below.""",
    )
    declare_mistake(
        "too-weak",
        exercises,
        section,
        """The proof knows only what the invariant says, and not how the loop got there. Find what
        is impossible about the state below, and say what rules it out.""",
    )
