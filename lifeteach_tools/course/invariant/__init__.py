"""The proof of a step of Life, in a student's own names. Start at contract.py."""
