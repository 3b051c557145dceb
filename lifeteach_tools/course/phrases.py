"""Small pieces of English that the course's messages share."""

from collections.abc import Iterable
from typing import SupportsIndex


def counted(number: SupportsIndex, thing: str) -> str:
    """Write "1 cell" or "2 cells"."""
    return f"{number} {thing}{'' if number == 1 else 's'}"


def joined(things: Iterable[object], word: str = "and") -> str:
    """Write one or more things as "a, b and c"."""
    *most, last = map(str, things)
    return f"{', '.join(most)} {word} {last}" if most else last


def alive_or_dead(alive: object) -> str:
    return "alive" if alive else "dead"
