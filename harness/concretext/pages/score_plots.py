"""Predicted against gold."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from concretext.pages.error_analysis import Pairs
from concretext.pages.figures import COLOURS, HUES, WIDTH, inline_svg, new_axes

MAX_SHAPES = 2_000  # more points than this are drawn as a bitmap, whose size is fixed
MARKERS = "o^sDv"
MARGINS = {"left": 52, "right": 8, "top": 8, "bottom": 40}


def scatter_plot(
    pairs: Pairs,
    limits: tuple[float, float],
    quantity: str,
    key: str,
    *,
    groups: Sequence[NDArray[np.intp]] = (),
    hue: int = 0,
) -> Markup:
    """Each group of rows has its own colour and shape; without groups, all points have `hue`."""
    low, high = limits
    padded = (low - (high - low) * 0.04, high + (high - low) * 0.04)
    axes = new_axes(WIDTH - MARGINS["left"] - MARGINS["right"], **MARGINS)
    axes.set(xlim=padded, ylim=padded, xlabel=f"Gold {quantity}", ylabel=f"Predicted {quantity}")
    axes.grid()
    axes.plot(padded, padded, color=COLOURS["muted"], linewidth=1, linestyle=(0, (4, 4)))
    crowded = len(pairs.gold) > MAX_SHAPES
    for number, rows in enumerate(groups or [np.arange(len(pairs.gold))]):
        axes.plot(
            pairs.gold[rows],
            pairs.predicted[rows],
            MARKERS[number],
            color=HUES[hue + number],
            markersize=2 if crowded else 5.5,
            markeredgewidth=0,
            alpha=np.clip(5 * MAX_SHAPES / len(pairs.gold), 0.04, 0.6),
            rasterized=crowded,
        )
    return inline_svg(axes, key, f"Scatter plot of the predicted {quantity} against the gold {quantity}.")
