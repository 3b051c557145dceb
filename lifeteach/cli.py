"""The `lifeteach` command."""

from lifeteach_tools.classroom.cli import main

__all__ = ["main"]
