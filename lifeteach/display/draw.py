"""Pictures of boards and of the lessons' ideas."""

from lifeteach_tools.course.figures.draw import (
    bars,
    bits,
    compare,
    counter,
    course_map,
    honeycomb,
    invariant,
    lines,
    memory,
    references,
    regions,
    rows,
    rule,
    show,
    source,
    sums,
)

__all__ = [
    "bars",
    "bits",
    "compare",
    "counter",
    "course_map",
    "honeycomb",
    "invariant",
    "lines",
    "memory",
    "references",
    "regions",
    "rows",
    "rule",
    "show",
    "source",
    "sums",
]
