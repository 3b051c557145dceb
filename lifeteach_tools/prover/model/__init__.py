"""The trusted model: from Python and NumPy to verification conditions, and their proof.

If `proved` is ever false, the fault is in this folder, in z3, or in finding a function's source
(running/source.py and running/loops.py). Nothing here runs the function that is being proved.
Open translation.py first, with docs/maintainers/prover-model.md beside it.

specification.py  what is to be proved
syntax.py         the allow-list of syntax
translation.py    runs the function on unknowns, which gives facts and goals
goals.py          what a goal is, and the list of guards
verification.py   decides which goals are true, by asking solver.py
symbolic/         formulas, values, the state of a symbolic run, and guards
operations/       what Python and NumPy do to values
nodes/            a function for each kind of syntax node, and the rule for loops
"""
