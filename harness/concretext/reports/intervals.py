"""Estimates with their intervals, a row for each, and labels that fit beside them."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from concretext.reports.figures import COLOURS, WIDTH, new_axes
from concretext.reports.section import Estimate

MAX_LABEL_WIDTH = 150
MAX_LABEL_LENGTH = 30
MIN_LABEL_LENGTH = 10
LABEL_GAP = 8
MANY_ROWS = 20
"""A plot with more rows has its scale at the top too."""
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


def interval_axes(
    labels: Sequence[str], estimates: Sequence[Estimate], colours: Sequence[str], title: str
) -> Axes:
    """`labels` come from `short_labels`."""
    is_long, height = len(labels) > MANY_ROWS, np.clip(380 / len(labels), 16, 54) * len(labels)
    axes = new_axes(height, left=label_margin(labels), right=26, top=20 if is_long else 4, bottom=38)
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[], xlabel=title)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(labeltop=is_long)
    axes.margins(x=0.08)
    axes.grid(axis="x")
    label_rows(axes, labels)
    for colour in dict.fromkeys(colours):
        rows = [row for row, own in enumerate(colours) if own == colour]
        # NaN breaks the line, so all the intervals of a colour can be drawn as one path.
        ends = [[*(estimates[row].interval or [np.nan] * 2), np.nan] for row in rows]
        axes.plot(np.ravel(ends), np.repeat(rows, 3), color=colour, linewidth=2.2, solid_capstyle="round")
        values = np.array([estimates[row].value for row in rows])
        axes.plot(values, rows, "o", color=colour, markersize=8, markeredgecolor=COLOURS["card"])
    return axes


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Plain text draws several times faster than tick labels."""
    gap, position = LABEL_GAP / WIDTH / axes.get_position().width, axes.get_yaxis_transform()
    for row, label in enumerate(labels):
        axes.text(-gap, row, label, transform=position, ha="right", va="center")


def label_margin(labels: Sequence[str]) -> float:
    return max(map(_width, labels)) + LABEL_GAP + 2


def short_labels(names: Sequence[str], width: float = MAX_LABEL_WIDTH) -> list[str]:
    """Each name keeps its start, and the place where it first differs from the name most like it."""
    # XML cannot hold every character that a file's name can.
    names = [
        "".join(one if one.isprintable() else "\N{REPLACEMENT CHARACTER}" for one in name) for name in names
    ]
    labels = []
    for name in names:
        telling = max((len(commonprefix([name, other])) for other in names if other != name), default=0)  # noqa: RUF071
        label, length = name, MAX_LABEL_LENGTH
        while len(label) > length or (_width(label) > width and length > MIN_LABEL_LENGTH):
            length = min(length, max(MIN_LABEL_LENGTH, int(len(label) * width / _width(label))))
            label = _cut(name, length, telling)
        labels.append(label)
    return labels


def _cut(name: str, length: int, telling: int) -> str:
    if telling < length - 1:
        return name[: length - 1] + ELLIPSIS
    head, end = length // 2, min(len(name), telling + 3)
    return name[:head] + ELLIPSIS + name[end - (length - head - 2) : end] + ELLIPSIS * (end < len(name))


@lru_cache(maxsize=1024)
def _width(label: str) -> float:
    return text_to_path.get_text_width_height_descent(label, FontProperties(), ismath=False)[0]
