"""Plots with a row for each name: intervals and matrices, and labels that fit beside them."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from concretext.reports.figures import COLOURS, FONT_SIZE, WIDTH, inline_svg, new_axes
from concretext.reports.section import Estimate
from concretext.statistics.metrics import Floats
from concretext.statistics.significance import ALPHA

MAX_LABEL_WIDTH = 150
MAX_LABEL_LENGTH = 30
MIN_LABEL_LENGTH = 10
LABEL_GAP = 8
MANY_ROWS = 20
"""A plot with more rows has its scale at the top too."""
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
MAX_NAMED_ROWS = 20
MAX_WRITTEN_ROWS = 8
SHADES = {
    "Row is better": to_rgba(COLOURS["hue1"], 0.55),
    "Row is worse": to_rgba(COLOURS["hue3"], 0.55),
    "No significant difference": to_rgba(COLOURS["muted"], 0.16),
}
LEGEND = {meaning: to_hex(shade, keep_alpha=True) for meaning, shade in SHADES.items()}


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


def significance_matrix(
    labels: Sequence[str], p_values: Floats, key: str, wins: NDArray[np.bool_] | None = None
) -> Markup:
    """`wins` says where a row is above a column. By default the rows run from the highest to the lowest."""
    wins = ~np.tri(len(labels), dtype=bool) if wins is None else wins
    better, worse, level = SHADES.values()
    cells = np.zeros((*p_values.shape, 4))
    cells[p_values >= ALPHA] = level
    cells[wins & (p_values < ALPHA)] = better
    cells[~wins & (p_values < ALPHA)] = worse
    cells[np.diag_indices(len(cells))] = 0
    texts = [
        ["<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0").removesuffix(".000") for p in row]
        for row in p_values[:MAX_WRITTEN_ROWS]
    ]
    return inline_svg(
        matrix_axes(cells, labels, texts), key, "Matrix of the significance tests between all pairs."
    )


def matrix_axes(cells: Floats, labels: Sequence[str], texts: Sequence[Sequence[str]]) -> Axes:
    """A square of RGBA cells. A small one shows `texts` in them, and a large one only some of its labels."""
    size = len(labels)
    named = size <= MAX_NAMED_ROWS
    margin = label_margin(labels) if named else 36
    side = min(WIDTH - margin - 28, 50 * size)
    spare = (WIDTH - margin - side) / 2
    axes = new_axes(side, left=margin + spare, right=spare, top=margin, bottom=6)
    # As a bitmap, 200 rows take kilobytes; as shapes, megabytes.
    axes.imshow(cells, interpolation="none")
    if named:
        axes.set(xticks=[], yticks=[])
        label_rows(axes, labels)
        for column, label in enumerate(labels):
            height = -0.5 - LABEL_GAP * size / side
            axes.text(column, height, label, rotation=90, rotation_mode="anchor", va="center")
        for draw in (axes.hlines, axes.vlines):
            draw(np.arange(size - 1) + 0.5, -0.5, size - 0.5, color=COLOURS["card"], linewidth=2)
    else:
        ticks = MaxNLocator(6, integer=True).tick_values(0, size)
        rows = [0, *(int(tick) - 1 for tick in ticks if 1 < tick <= size)]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(rows, [labels[row] for row in rows])
        axes.xaxis.tick_top()
    for row, column in np.argwhere(cells[..., 3]) if size <= MAX_WRITTEN_ROWS else ():
        font = min(FONT_SIZE, side / size / 3.6)
        axes.text(column, row, texts[row][column], ha="center", va="center", size=font)
    return axes


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Plain text draws several times faster than tick labels."""
    gap, position = LABEL_GAP / WIDTH / axes.get_position().width, axes.get_yaxis_transform()
    for row, label in enumerate(labels):
        axes.text(-gap, row, label, transform=position, ha="right", va="center")


def label_margin(labels: Sequence[str]) -> float:
    return max(map(_width, labels)) + LABEL_GAP + 2


def short_labels(names: Sequence[str], width: float = MAX_LABEL_WIDTH) -> list[str]:
    """Labels that fit, and that differ wherever the names do."""
    distinct = list(dict.fromkeys(names))
    labels = _shortened(distinct, width)
    if len(set(labels)) < len(distinct):  # they differ in several places, far apart
        uses = Counter(word for name in distinct for word in set(name.split()))
        telling = [
            " ".join(word for word in name.split() if uses[word] < 0.75 * len(distinct)) for name in distinct
        ]
        labels = _shortened([own or name for own, name in zip(telling, distinct, strict=True)], width)
    if len(set(labels)) < len(distinct):
        labels = [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    return list(map(dict(zip(distinct, labels, strict=True)).__getitem__, names))


def _shortened(names: Sequence[str], width: float) -> list[str]:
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
