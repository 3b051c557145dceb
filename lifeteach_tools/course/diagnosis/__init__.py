"""Measuring a wrong answer, to name its mistake. Start at diagnosis.py."""
