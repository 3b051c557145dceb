"""Exercises of the form "give an invariant for this loop", which the prover judges."""

from collections.abc import Callable, Sequence
from typing import Any

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.registry import declare_mistake
from lifeteach_tools.checker.trial import Fault
from lifeteach_tools.prover.proof import Proof
from lifeteach_tools.running.describe import brief

PROVED = "The proof goes through, for every input."
MISTAKE_FOR_CAUSE = {"invariant false": "false-clause", "invariant too weak": "too-weak"}


def invariant_of(loop: Callable[..., object], **options: Any) -> Callable[[Evidence], Fault | None]:
    """Return an exercise's `decide`. The options are those of `judge_proof`.

    An answer is one clause, or a function of no arguments that returns a list of clauses.
    """

    def decide(evidence: Evidence) -> Fault | None:
        evidence.also.append(PROVED)  # which is shown only if there is no fault
        return judge_proof(loop, evidence.function, **options)

    return decide


def judge_proof(
    loop: Callable[..., object],
    invariant: object,
    given: Sequence[Callable[..., object]] = (),
    prove: Callable[..., Proof] | None = None,
    **contract: Any,
) -> Fault | None:
    """Say why a clause, or a list of them, does not prove a loop correct, if it does not.

    `given` are clauses that the exercise supplies, which the student cannot change. `contract` is
    `ensures`, `example` and so on, for the general prover or for another `prove`.
    """
    if prove is None:
        from lifeteach_tools.prover import prover  # z3 is loaded only when it is needed

        prove = prover.prove

    clauses = [invariant] if callable(invariant) else invariant
    if not isinstance(clauses, list | tuple):
        return Fault(
            "A function with no parameters should return a list of clauses, but yours returns "
            f"{brief(clauses)}. To write one clause, give the function a parameter for each "
            "variable that it needs."
        )
    try:
        proof = prove(loop, [*given, *clauses], **contract)
    except (TypeError, ValueError) as error:  # such as a clause that asks for no known variable
        return Fault(str(error))
    if proof:
        return None

    fault = Fault(proof.message, MISTAKE_FOR_CAUSE.get(proof.cause or ""), proof.panels)
    if fault.mistake == "too-weak" and proof.clause in [clause.__name__ for clause in given]:
        # The prover would point at the clause that breaks, and that is not the student's.
        fault.text = (
            "The clauses that you were given are correct, so it is yours that has to say more. It "
            "allows the “Before” state below, and the loop goes wrong from there. Compare "
            "each value in that state with what a real run would have at the same point."
        )
    return fault


def declare_proof_mistakes(exercises: str, section: str = "") -> None:
    """Explain, for these exercises, the two names that `judge_proof` can give."""
    declare_mistake(
        "false-clause",
        exercises,
        section,
        """An invariant has to be true every time that the loop comes to its test. Try yours by hand
        before the first turn and after the last, and then on the run below.""",
    )
    declare_mistake(
        "too-weak",
        exercises,
        section,
        """The proof knows only what the invariant says, and nothing of how the loop got there. Find
        what could never happen in the state below, and add a clause that rules it out.""",
    )
