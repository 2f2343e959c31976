"""The leaderboard's interval plot and significance matrix."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator

from concretext.board.entries import Entry
from concretext.board.ranking import Place
from concretext.reports.figures import COLOURS, FONT_SIZE, HUES, WIDTH, inline_svg, new_axes
from concretext.reports.intervals import LABEL_GAP, interval_axes, label_margin, label_rows, short_labels
from concretext.statistics.metrics import Floats, Metric
from concretext.statistics.significance import ALPHA

MAX_NAMED_TEAMS = 20
MAX_NUMBERED_TEAMS = 8
SHADES = {
    "Row is better": to_rgba(COLOURS["hue1"], 0.55),
    "Row is worse": to_rgba(COLOURS["hue3"], 0.55),
    "No significant difference": to_rgba(COLOURS["muted"], 0.16),
}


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


def significance_matrix(places: Sequence[Place], p_values: Floats, key: str) -> Markup:
    """Teams are in ranking order, so a significant cell above the diagonal is a win for its row."""
    size = len(places)
    better, worse, level = SHADES.values()
    cells = np.zeros((size, size, 4))
    cells[p_values >= ALPHA] = level
    cells[np.triu(p_values < ALPHA)] = better
    cells[np.tril(p_values < ALPHA)] = worse
    cells[np.diag_indices(size)] = 0

    named = size <= MAX_NAMED_TEAMS
    names = short_labels([place["team"] for place in places]) if named else []
    labels = [f"{place['rank']}. {name}" for place, name in zip(places, names, strict=False)]
    margin = label_margin(labels) if named else 36
    side = min(WIDTH - margin - 28, 50 * size)
    spare = (WIDTH - margin - side) / 2
    axes = new_axes(side, left=margin + spare, right=spare, top=margin, bottom=6)
    # As a bitmap, 200 teams take kilobytes; as shapes, megabytes.
    axes.imshow(cells, interpolation="none")
    if named:
        axes.set(xticks=[], yticks=[])
        label_rows(axes, labels)
        for column, label in enumerate(labels):
            axes.text(
                column,
                -0.5 - LABEL_GAP * size / side,
                label,
                rotation=90,
                rotation_mode="anchor",
                va="center",
            )
        for draw in (axes.hlines, axes.vlines):
            draw(np.arange(size - 1) + 0.5, -0.5, size - 0.5, color=COLOURS["card"], linewidth=2)
    else:
        ticks = MaxNLocator(6, integer=True).tick_values(0, size)
        rows = [0, *(int(tick) - 1 for tick in ticks if 1 < tick <= size)]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(rows, [str(places[row]["rank"]) for row in rows])
        axes.xaxis.tick_top()
    if size <= MAX_NUMBERED_TEAMS:
        for row, column in np.argwhere(cells[..., 3]):
            p = p_values[row, column]
            text = "<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0").removesuffix(".000")
            axes.text(column, row, text, ha="center", va="center", size=min(FONT_SIZE, side / size / 3.6))
    return inline_svg(axes, key, "Matrix of the significance tests between all pairs of teams.")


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
