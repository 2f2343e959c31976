"""The plots of a comparison of groups."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup

from concretext.reports import Estimate
from concretext.reports.figures import COLOURS, inline_svg, page_style
from concretext.reports.intervals import (
    LEGEND,
    MAX_LABEL_WIDTH,
    MAX_NAMED_ROWS,
    interval_axes,
    short_labels,
    significance_matrix,
)

MAX_PLOTTED_PAIRS = 15
MATRIX_KEY = dict(
    zip(
        ["Row is more concrete", "Row is more abstract", "No significant difference"],
        LEGEND.values(),
        strict=True,
    )
)


def mean_plot(means: Mapping[str, Estimate]) -> Markup:
    """A row for each group that has a mean."""
    shown = {name: mean for name, mean in means.items() if mean.value is not None}
    with page_style():
        labels = short_labels(list(shown))
        axes = interval_axes(
            labels, list(shown.values()), [COLOURS["hue1"]] * len(shown), "Mean concreteness"
        )
        return inline_svg(axes, "means", "Each group's mean and its interval. The table has the numbers.")


def difference_plot(pairs: Sequence[tuple[str, str, Estimate]]) -> Markup | None:
    """A row for each pair of groups; None if there are no pairs, or too many to read."""
    if not 0 < len(pairs) <= MAX_PLOTTED_PAIRS:
        return None
    with page_style():
        names = short_labels([name for pair in pairs for name in pair[:2]], MAX_LABEL_WIDTH / 2)
        labels = [f"{one} \N{MINUS SIGN} {other}" for one, other in zip(names[::2], names[1::2], strict=True)]
        axes = interval_axes(
            labels, [pair[2] for pair in pairs], [COLOURS["hue3"]] * len(pairs), "Difference in means"
        )
        axes.axvline(0, color=COLOURS["muted"], linewidth=1, linestyle="--", zorder=1)
        return inline_svg(axes, "differences", "Each difference and its interval. The table has the numbers.")


def difference_matrix(
    names: Sequence[str], pairs: Sequence[tuple[str, str, float | None, float | None]]
) -> Markup | None:
    """Which groups differ, from each pair's difference and p-value; None if there are only two groups."""
    if len(names) < 3:
        return None
    rows = {name: row for row, name in enumerate(names)}
    differences, p_values = np.full((2, len(rows), len(rows)), np.nan)
    for first, second, difference, p in pairs:
        cells = [rows[first], rows[second]], [rows[second], rows[first]]
        differences[cells], p_values[cells] = np.array([difference], float) * [1, -1], p
    with page_style():
        labels = (
            short_labels(names) if len(names) <= MAX_NAMED_ROWS else [str(row + 1) for row in rows.values()]
        )
        return significance_matrix(labels, p_values, "matrix", differences > 0)
