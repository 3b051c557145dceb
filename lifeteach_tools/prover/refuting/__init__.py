"""Tests, counterexamples and their replay in real runs. Start at testing.py."""
