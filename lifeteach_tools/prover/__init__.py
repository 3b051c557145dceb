"""The prover: a model of Python in z3, and one rule for every loop. See docs/prover.md.

Start at prover.py, which decides a contract, and rule.py, which turns a function into goals.

What is asked    contract, clauses, loops, measures, inputs
The model        terms and logic make formulas, and values and machine a symbolic run. expressions
                 and interpreter read the source, with numbers, arrays, streams, comparisons and
                 the two libraries for what it does. syntax says what is never read.
Loops            rule and forgetting; summaries and recursion for those inside a clause
Real runs        runs, testing and reasons, none of which needs z3
The answer       solver, counterexamples, refutation and proof

Whatever the model cannot do exactly as Python does, it must refuse: with `Unsupported`, or with
`Machine.limit` if that depends on the values.
"""
