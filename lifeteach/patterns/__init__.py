"""Boards from text and files, and back. docs/patterns.md states every rule of reading."""

from lifeteach.patterns.classics import CLASSICS, pattern, place
from lifeteach.patterns.formats import load, parse, save

__all__ = ["CLASSICS", "load", "parse", "pattern", "place", "save"]
