"""Finding out who is at fault when a proof fails, and saying so. Open testing.py first.

Nothing here is trusted: a mistake in it can give a poor message, but never a false proof.

    testing.py           runs the real function against its contract, and gives a Failure
    runs.py              one such run, seen at each loop head
    counterexamples.py   asks the solver for a state that the invariant allows, to be replayed
    endless.py           proves that a long run would never stop
    reasons.py           finds the part of a clause that is false
    pitfalls.py          finds the ways in which a contract may not say what its author meant
    hints.py             works out what to try next
    wording.py           the sentences. To reword a result, change this file or advice.py.
    advice.py            the sentences that say what to try next
    panels.py            the pictures
"""
