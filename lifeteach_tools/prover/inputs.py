"""Real arguments of a given Shape, to test a function on."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from math import prod
from typing import Any

import numpy as np

from lifeteach_tools.prover.model.specification import Shape
from lifeteach_tools.running.describe import literal
from lifeteach_tools.running.values import Arguments

SMALLEST = 1500  # how many of the smallest inputs are offered
RANDOM = 300  # and how many random ones after them
FIRST_LETTER = ord("a")  # in a string, the entry 0 stands for "a", 1 for "b", and so on


def _allows(shape: Shape, n: int) -> bool:
    """Say whether a number can be an entry of this shape."""
    if shape.container is str:
        return 0 <= n < 26
    if shape.kind in (bool, np.bool_):
        return n in (0, 1)
    return shape.kind is int or np.iinfo(shape.kind).min <= n <= np.iinfo(shape.kind).max


def made(shape: Shape, lengths: Sequence[int], entries: Sequence[int]) -> Any:
    """Make an argument from its entries, row after row. One that does not fit becomes 0 or 1."""
    values = [shape.kind(n if _allows(shape, n) else n % 2) for n in entries]
    if shape.container is None:
        return values[0]
    if shape.container is str:
        return "".join(chr(FIRST_LETTER + n) for n in values)
    if shape.container is list:
        return np.array(values, object).reshape(lengths).tolist()
    return np.array(values, shape.kind).reshape(lengths)


def as_python(value: object) -> str:
    """Write a value as Python. One of NumPy's numbers keeps its type, since it may overflow."""
    if isinstance(value, np.generic):
        return f"np.{type(value).__name__}({value})"
    return literal(value)


def sides(value: Any) -> tuple[int, ...]:
    """Return the length of each side of an argument. A number has none."""
    return (len(value),) if isinstance(value, str) else np.shape(value)


def size(args: Arguments) -> int:
    """Measure an input: how many entries its lists have, plus how far its numbers are from 0."""
    return sum(prod(sides(arg)) if sides(arg) else abs(int(arg)) for arg in args)


def trials(shapes: Sequence[Shape], constants: Sequence[int]) -> Iterator[Arguments]:
    """Yield the smallest inputs in order, and then random ones that use the code's own numbers."""
    smallest = chain.from_iterable(_of_weight(shapes, weight) for weight in range(16))
    yield from islice(smallest, SMALLEST)
    chance = random.Random(0)
    special = [n + d for n in constants for d in (-1, 0, 1)]
    pools = [range(2), range(-2, 6), range(1, 10), [*range(30), *special], [0, *special]]
    for k in range(RANDOM):
        usual = [chance.randint(1, 3 + k // 50) for _ in range(2)]
        yield tuple(_random(shape, usual, pools[k % len(pools)], chance) for shape in shapes)


def _random(shape: Shape, usual: list[int], pool: Sequence[int], chance: random.Random) -> object:
    """Most arguments of one call get the same lengths, as many a `requires` asks."""
    if shape.container is None and chance.random() < 0.4:
        pool = range(usual[0] + 1)  # an index or a length
    lengths = [
        n if chance.random() < 0.8 else chance.randint(1, 8) for n in usual[: shape.dimensions]
    ]
    return _filled(shape, lengths, pool, chance)


def _filled(
    shape: Shape, lengths: Sequence[int], pool: Sequence[int], chance: random.Random
) -> object:
    """Make an argument of random entries, which are sometimes sorted, for the sake of searches."""
    entries = chance.choices(pool, k=prod(lengths))
    return made(shape, lengths, sorted(entries) if chance.random() < 0.3 else entries)


def refilled(value: object, chance: random.Random) -> object:
    """Return an argument of the same size with other entries, or a number as it is."""
    shape = Shape.of("", value)
    if shape.container is None:
        return value
    return _filled(shape, sides(value), range(chance.choice([2, 10, 1000])), chance)


def _of_weight(shapes: Sequence[Shape], weight: int) -> Iterator[tuple[object, ...]]:
    """Yield every input whose lengths and entries add up to a weight. -1 weighs as much as 2."""
    if not shapes:
        if weight == 0:
            yield ()
        return
    shape, *others = shapes
    for own in range(weight + 1):
        for lengths in _lengths(shape, own):
            for entries in _entries(shape, prod(lengths), own - sum(lengths)):
                first = made(shape, lengths, entries)
                yield from ((first, *rest) for rest in _of_weight(others, weight - own))


def _lengths(shape: Shape, most: int) -> list[tuple[int, ...]]:
    """List the ways to give a shape sides that add up to no more than `most`."""
    every = product(range(shape.least, most + 1), repeat=shape.dimensions)
    return [lengths for lengths in every if sum(lengths) <= most]


def _entries(shape: Shape, count: int, weight: int) -> Iterator[tuple[int, ...]]:
    """Yield each way to share a weight among so many entries."""
    if count == 0:
        if weight == 0:
            yield ()
        return
    for own in range(weight + 1) if count > 1 else [weight]:
        for n in [own] if own < 2 else [own, 1 - own]:
            if _allows(shape, n):
                yield from ((n, *rest) for rest in _entries(shape, count - 1, weight - own))
