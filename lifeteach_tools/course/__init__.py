"""The tools that know about Life. Start at a lesson's file in exercises/.

exercises/  each lesson's exercises, hints and known mistakes
diagnosis/  measures a wrong answer, to name its mistake
invariant/  Life's contract for the prover, and fitting clauses to a student's step
figures/    Life's diagrams, explorers, live board and stepper view
"""
