"""What symbolic execution works with. Open state.py first, and then guards.py.

terms.py makes the solver's formulas, logic.py adds "for all" and sums, and values.py builds
Python's numbers, lists and arrays out of them.
"""
