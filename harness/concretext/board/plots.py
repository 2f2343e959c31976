"""The leaderboard's interval plot."""

from collections.abc import Sequence
from itertools import groupby

from markupsafe import Markup
from matplotlib.axes import Axes

from concretext.board.entries import Entry
from concretext.reports.figures import COLOURS, HUES, inline_svg
from concretext.reports.intervals import interval_axes, short_labels
from concretext.statistics.metrics import Metric


def interval_plot(entries: Sequence[Entry], metric: Metric, key: str, *, banded: bool) -> Markup:
    """A row for each entry, coloured by cluster. `banded` shades and numbers the clusters too."""
    names = short_labels(list(map(_name, entries)))
    labels = [
        f"{entry.rank}. {name}" if entry.rank else name for entry, name in zip(entries, names, strict=True)
    ]
    estimates = [entry.result.estimates[metric.name] for entry in entries]
    title = f"{metric.title} ({'lower' if metric.lower_is_better else 'higher'} is better)"
    axes = interval_axes(labels, estimates, list(map(_colour, entries)), title)
    if banded:
        _shade_clusters(axes, entries)
    return inline_svg(axes, key, f"Interval plot of {metric.title}. The table has its numbers.")


def _name(entry: Entry) -> str:
    result = entry.result
    if entry.rank:
        return str(result.team)
    if entry.is_published:
        return f"{result.team}/{result.run} (published)"
    return result.run if entry.is_baseline else f"{result.team}/{result.run}"


def _colour(entry: Entry) -> str:
    return COLOURS["muted"] if entry.is_baseline else HUES[((entry.cluster or 1) - 1) % len(HUES)]


def _shade_clusters(axes: Axes, entries: Sequence[Entry]) -> None:
    clustered = [(row, entry) for row, entry in enumerate(entries) if entry.cluster]
    for cluster, group in groupby(clustered, key=lambda pair: pair[1].cluster or 0):
        rows, members = zip(*group, strict=True)
        colour = _colour(members[0])
        axes.axhspan(rows[0] - 0.45, rows[-1] + 0.45, color=colour, alpha=0.09, linewidth=0, zorder=0)
        position = axes.get_yaxis_transform()
        axes.text(1.025, rows[0], str(cluster), transform=position, va="center", color=colour, weight="bold")
