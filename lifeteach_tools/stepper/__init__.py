"""Showing a real run of any function, one line at a time. Start at loop_view.py."""
