"""The private web page of an analysis."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from concretext.organizer.analysis import tables
from concretext.progress import working
from concretext.reports import Report, Section
from concretext.reports.figures import COLOURS, inline_svg, new_axes, page_style
from concretext.reports.intervals import interval_axes, label_margin, label_rows, matrix_axes, short_labels
from concretext.reports.pages import packed_downloads, render_page
from concretext.reports.report import Record
from concretext.tasks.task import Task

MAX_PLOTTED_TEAMS = 20
ERROR_HUES = {"offset": "muted", "between": "hue4", "within": "hue3"}


def analysis_page(task: Task, contests: dict[str, Record], method: str, report: Report) -> str:
    with working("Writing the page"), page_style():
        return render_page(
            "organizer/templates/analysis.html",
            styles=["results.css"],
            scripts=["views.js", "downloads.js"],
            task=task,
            views={name: _cards(task, name, found) for name, found in contests.items()},
            method=method,
            signature=report.to_dict()["signature"],
            downloads=packed_downloads(report, "analysis"),
        )


def _cards(task: Task, name: str, found: Record) -> list[tuple[Section, Markup | None]]:
    teams = found["teams"][:MAX_PLOTTED_TEAMS]
    labels = short_labels([team["team"] for team in teams])
    plots = [
        _error_plot(labels, teams, f"{name} errors"),
        _correlation_plot(labels, found["correlations"][tables.shown_correlation(task)], f"{name} pairs"),
        _reference_plot(task, found, f"{name} together"),
        None,
        None,
    ]
    return [card for card in zip(tables.sections(task, name, found), plots, strict=True) if card[0].rows]


def _error_plot(labels: Sequence[str], teams: Sequence[Record], key: str) -> Markup:
    axes = new_axes(22 * len(teams), left=label_margin(labels), right=16, top=26, bottom=38)
    parts, left = ERROR_HUES if teams[0]["within"] is not None else {"mse": "hue1"}, np.zeros(len(teams))
    for part, hue in parts.items():
        widths = np.array([team[part] for team in teams])
        axes.barh(range(len(teams)), widths, left=left, color=COLOURS[hue], label=part)
        left += widths
    axes.set(ylim=(len(teams) - 0.5, -0.5), yticks=[], xlabel="Mean squared error")
    axes.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, borderpad=0, columnspacing=1
    )
    label_rows(axes, labels)
    return inline_svg(axes, key, "The best teams' errors, in their parts. The table has the numbers.")


def _correlation_plot(labels: Sequence[str], matrix: Sequence[Sequence[float]], key: str) -> Markup:
    values = np.array(matrix)[: len(labels), : len(labels)]
    shades = LinearSegmentedColormap.from_list("", [to_rgba(COLOURS["hue1"], alpha) for alpha in (0.03, 0.7)])
    texts = [[f"{value:.2f}".removeprefix("0") for value in row] for row in values]
    axes = matrix_axes(shades(values.clip(0, 1)), labels, texts)
    return inline_svg(axes, key, "Correlations between the best teams. A darker cell is a higher one.")


def _reference_plot(task: Task, found: Record, key: str) -> Markup | None:
    column = task.metrics.index(task.primary_metric)
    rows = {
        name: row[column]
        for name, row in tables.reference_rows(task, found).items()
        if row[column].value is not None
    }
    if not rows:
        return None
    colours = [COLOURS["hue1" if row < len(found["ensembles"]) else "hue3"] for row in range(len(rows))]
    axes = interval_axes(short_labels(list(rows)), list(rows.values()), colours, task.primary_metric.title)
    return inline_svg(axes, key, "The best teams together. The table has the numbers.")
