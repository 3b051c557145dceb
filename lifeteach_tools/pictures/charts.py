"""Charts of measurements. This file describes them in words, and the painter draws them."""

from collections.abc import Mapping, Sequence

from lifeteach_tools.pictures.picture import Picture, painter


def lines(
    x: Sequence[float], series: Mapping[str, Sequence[float]], xlabel: str, ylabel: str
) -> Picture:
    """Plot each series against x."""
    description = f"A plot of {ylabel} against {xlabel}, from {x[0]} to {x[-1]}."
    for name, values in series.items():
        description += f" {name} {trend(values)}."
    return Picture(lambda: painter.lines_png(x, series, xlabel, ylabel), description)


def trend(values: Sequence[float]) -> str:
    """Describe one line of a plot, as in "goes from roughly 5 to roughly 120"."""
    first = roughly(values[0])
    last = roughly(values[-1])
    if max(values) > 2 * max(values[0], values[-1]):
        return f"starts at {first}, peaks at {roughly(max(values))} and ends at {last}"
    return f"goes from {first} to {last}"


def roughly(value: float) -> str:
    """Round to two figures. Measurements vary, so varying.cfg hides what follows "roughly"."""
    rounded = float(f"{value:.2g}")
    return f"roughly {rounded:,.10g}"


def bars(
    values: Mapping[str, float],
    xlabel: str,
    log: bool = False,
    unit: str = "",
    limit: float | None = None,
) -> Picture:
    """Draw one labelled bar for each value, on a logarithmic scale if `log`.

    `limit` is where the axis ends, which lets two charts share a scale.
    """
    labels = []
    for value in values.values():
        decimals = 0 if value >= 10 or value % 1 == 0 else 2
        labels.append(f"{value:,.{decimals}f} {unit}".strip())
    sizes = "; ".join(f"{name}: {label}" for name, label in zip(values, labels, strict=True))
    axis = f"{xlabel} (log scale)" if log else xlabel
    return Picture(
        lambda: painter.bars_png(values, labels, axis, log, limit),
        f"A bar chart of {xlabel}. {sizes}.",
    )
