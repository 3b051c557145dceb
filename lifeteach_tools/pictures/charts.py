"""Charts of measurements."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from lifeteach_tools.pictures.picture import Picture, new_figure
from lifeteach_tools.pictures.scene import PAPER, RULED
from lifeteach_tools.pictures.style import BLUE, GREEN, ORANGE, PURPLE

PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def new_axes(height: float, xlabel: str) -> tuple[Figure, Axes]:
    figure = new_figure(680, height)
    figure.set_layout_engine("constrained", w_pad=0.2, h_pad=0.15)
    axes = figure.add_subplot(facecolor=PAPER, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=12)
    axes.set_xlabel(xlabel, size=13)
    return figure, axes


def lines(
    x: Sequence[float], series: Mapping[str, Sequence[float]], xlabel: str, ylabel: str
) -> Picture:
    """Plot each series against x."""

    def figure() -> Figure:
        figure, axes = new_axes(320, xlabel)
        for k, (name, values) in enumerate(series.items()):
            colour = [BLUE, ORANGE, GREEN, PURPLE][k % 4]
            marker = "os^D"[k % 4] if len(x) < 30 else ""
            axes.plot(
                x,
                values,
                color=colour,
                marker=marker,
                ls=["-", "--", ":", "-."][k % 4],
                lw=2,
                label=name,
            )
        axes.set_ylabel(ylabel, size=13)
        axes.yaxis.set_major_formatter(PLAIN)
        axes.grid(axis="y", color=RULED, lw=0.5)
        axes.legend(fontsize=12, frameon=False)
        return figure

    courses = "".join(f" {name} {course(values)}." for name, values in series.items())
    return Picture(figure, f"A plot of {ylabel} against {xlabel}, from {x[0]} to {x[-1]}.{courses}")


def course(values: Sequence[float]) -> str:
    """Describe a line. Measurements vary, so varying.cfg hides what follows the word "roughly"."""
    first, peak, last = (
        f"roughly {float(f'{value:.2g}'):,.10g}" for value in (values[0], max(values), values[-1])
    )
    if max(values) > 2 * max(values[0], values[-1]):
        return f"starts at {first}, peaks at {peak} and ends at {last}"
    return f"goes from {first} to {last}"


def bars(
    values: Mapping[str, float],
    xlabel: str,
    log: bool = False,
    unit: str = "",
    limit: float | None = None,
) -> Picture:
    """Draw one labelled bar for each value, on a logarithmic scale if `log`."""
    labels = [
        f"{value:,.{0 if value >= 10 or value % 1 == 0 else 2}f} {unit}".strip()
        for value in values.values()
    ]

    def figure() -> Figure:
        figure, axes = new_axes(80 + 28 * len(values), f"{xlabel} (log scale)" if log else xlabel)
        drawn = axes.barh(list(values), list(values.values()), height=0.62, color=BLUE, log=log)
        axes.bar_label(drawn, labels, padding=4, size=12)
        axes.set_ylim(len(values) - 0.4, -0.6)
        axes.margins(x=0.2)
        if not log:
            axes.set_xlim(0, limit and limit * 1.08)
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.xaxis.set_major_formatter(PLAIN)
        axes.grid(axis="x", color=RULED, lw=0.5)
        return figure

    sizes = "; ".join(f"{name}: {label}" for name, label in zip(values, labels, strict=True))
    return Picture(figure, f"A bar chart of {xlabel}. {sizes}.")
