"""The invariant of a step of Life, in a student's own names. Start at contract.py, or fitting.py.

    contract.py     what `lt.prove` proves of a step, and refutations.py its words when that fails

The rest works out from real runs what a step's variables hold. Each file uses those before it:

    runs.py         traced runs of the step on some sample boards
    sweeps.py       where on the board each loop has got to
    formulas.py     the sum of nearby cells that a value always equals
    guesses.py      such a finding as a clause, with its sentence
    fitting.py      what each carried variable *does* hold: the invariant of a correct step
    intent.py       what a few variables are *meant* to hold, even in a faulty step
    analysis.py     one run read cell by cell, with its wrong values, for the stepper and checker
    checking.py     asking an invariant at one moment of that run
    recognising.py  whether a function is an attempt at Life at all
"""
