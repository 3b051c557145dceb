"""The prover behind `lt.prove`: it proves a contract, or says who is at fault.

Open prover.py first. It asks the solver for a proof, and if there is none, looks for the reason.

    contract.py, loops.py   read the arguments of `lt.prove`
    clauses.py              calls one clause on real values
    measures.py             guesses why a `while` loop stops
    inputs.py               makes inputs to test on
    proof.py                the result
    model/                  turns Python into verification conditions. `proved` rests on it alone.
    refuting/               real runs, and every word that the prover says about them

docs/prover.md is for those who use it, and docs/maintainers/prover-model.md for those who change
the model.
"""
