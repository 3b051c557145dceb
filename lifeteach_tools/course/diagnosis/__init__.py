"""Measuring a wrong answer, to name its mistake. Start at diagnosis.py.

docs/maintainers/diagnosis.md follows one wrong answer through these files.

For an answer that counts neighbours, directly or behind a rule:

    diagnosis.py     the order in which causes are tried
    automaton.py     what the exercise should work out, and the boards that an answer is probed with
    measuring.py     which cells really go into each count, with the arithmetic in weights.py
    windows.py       from those cells to the name of a mistake
    illustrating.py  the picture and the example that go with that name
    counting.py      counts that are not a sum of cells
    rules.py         a correct count with a wrong rule, or for the wrong cell
    filling.py       cells that are never written
    overwriting.py   cells that are read after they have been overwritten
    booleans.py      answers that would work if the cells were not NumPy's booleans
    mistakes.py      what the student is told about each name

For other exercises:

    addressing.py    which bit of a packed board is read or written
    sharing.py       whether two boards have rows in common
    storage.py       how much extra storage an in-place answer uses
    unpacking.py     whether an answer takes packed words apart
"""
