"""A function for each kind of syntax node. Open dispatch.py first, and then loops.py.

expressions.py, comprehensions.py, calls.py and statements.py follow Python step by step. loops.py
holds the rule for a loop with an invariant, helped by havoc.py and clauses.py. summaries.py and
recursion.py read the loops and the recursion that people write inside clauses.
"""
