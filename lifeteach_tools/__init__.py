"""What checks, proves, draws and marks for lifeteach. All of it is internal.

Students and instructors reach it through `lifeteach`, whose names are listed in docs/api.md.
Each folder imports only those above it in this list, and the first five know nothing of Life.

running/    runs a student's function under limits, and watches it
pictures/   draws grids, charts and widgets
prover/     proves a loop from its invariant, or finds out who is at fault
checker/    tests an answer, and finds its smallest failure
stepper/    shows a real run one line at a time
course/     the exercises, diagnoses, invariant and figures of Life
classroom/  the `lifeteach` command: handing out, exporting and marking
"""
