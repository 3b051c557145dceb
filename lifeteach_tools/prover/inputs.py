"""The types of a function's arguments, and inputs of those types to test it on."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import prod
from typing import Any

import numpy as np

from lifeteach_tools.prover.model.specification import Shape as Shape

SMALLEST, RANDOM = 1500, 300  # how many inputs of each sort are offered


def _allows(shape: Shape, n: int) -> bool:
    if shape.kind in (bool, np.bool_):
        return n in (0, 1)
    return shape.kind is int or np.iinfo(shape.kind).min <= n <= np.iinfo(shape.kind).max


def made(shape: Shape, sides: Sequence[int], entries: Sequence[int]) -> Any:
    values = [shape.kind(n if _allows(shape, n) else n % 2) for n in entries]
    if shape.container is np.ndarray:
        return np.array(values, shape.kind).reshape(sides)
    return values if shape.container else values[0]


def sides(value: Any) -> tuple[int, ...]:
    return (len(value),) if isinstance(value, str) else np.shape(value)


def trials(shapes: Sequence[Shape], constants: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    """Yield the smallest inputs in order, and then random ones that use the code's own numbers."""
    smallest = chain.from_iterable(_of_weight(shapes, weight) for weight in range(16))
    yield from islice(smallest, SMALLEST)
    chance, special = random.Random(0), [n + d for n in constants for d in (-1, 0, 1)]
    for k in range(RANDOM):
        pool = [range(2), range(-2, 6), range(1, 10), [*range(30), *special], [0, *special]][k % 5]
        sides = [chance.randint(1, 3 + k // 50) for _ in range(2)]
        yield tuple(_random(shape, sides, pool, chance) for shape in shapes)


def _random(shape: Shape, sides: list[int], pool: Sequence[int], chance: random.Random) -> Any:
    if shape.container is None and chance.random() < 0.4:
        pool = range(sides[0] + 1)  # an index or a length
    sides = [
        n if chance.random() < 0.8 else chance.randint(1, 8) for n in sides[: shape.dimensions]
    ]
    entries = chance.choices(pool, k=prod(sides))
    return made(shape, sides, sorted(entries) if chance.random() < 0.3 else entries)


def _of_weight(shapes: Sequence[Shape], weight: int) -> Iterator[tuple[Any, ...]]:
    """Yield every input whose sides and entries add up to a weight. -1 weighs as much as 2."""
    if not shapes:
        yield from [()] if weight == 0 else []
        return
    for own in range(weight + 1):
        for sides in _sides(shapes[0], own):
            for entries in _entries(shapes[0], prod(sides), own - sum(sides)):
                first = made(shapes[0], sides, entries)
                yield from ((first, *rest) for rest in _of_weight(shapes[1:], weight - own))


def _sides(shape: Shape, most: int) -> list[tuple[int, ...]]:
    sides: list[tuple[int, ...]] = [()]
    for _ in range(shape.dimensions):
        sides = [(*some, n) for some in sides for n in range(shape.least, most - sum(some) + 1)]
    return sides


def _entries(shape: Shape, count: int, weight: int) -> Iterator[tuple[int, ...]]:
    if count == 0:
        yield from [()] if weight == 0 else []
        return
    for own in range(weight + 1) if count > 1 else [weight]:
        for n in [n for n in ([own] if own < 2 else [own, 1 - own]) if _allows(shape, n)]:
            yield from ((n, *rest) for rest in _entries(shape, count - 1, weight - own))


def refilled(value: Any, chance: random.Random) -> Any:
    """Return a list or an array of the same size with other entries, or a number as it is."""
    shape = Shape.of("", value)
    if shape.container is None:
        return value
    entries = chance.choices(range(chance.choice([2, 10, 1000])), k=np.size(value))
    return made(shape, np.shape(value), sorted(entries) if chance.random() < 0.3 else entries)
