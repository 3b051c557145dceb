"""Tracing a run, and proving the invariant."""
