"""The trusted model: from Python and NumPy to verification conditions. Start at rule.py."""
