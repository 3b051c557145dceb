"""Judging an answer to an exercise, whatever the exercise is about.

Open `checker.py` first. `check` finds the exercise in `registry.py`, and `evidence.py` calls the
answer on every case, making a `Trial` of each. If one fails, `causes.py` looks for a known mistake
that fits the evidence, and `reports.py` puts the failure into words for the `Verdict`.

`method.py` measures how an answer goes about its job, and `invariants.py` hands an answer that is
an invariant to the prover.
"""
