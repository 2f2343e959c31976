"""A participant's private page. It shows gold ratings and sentences."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup

from concretext.pages.downloads import packed_downloads
from concretext.pages.error_analysis import LemmaErrors, Miss, Pairs, lemma_errors, worst_items
from concretext.pages.figures import page_style
from concretext.pages.rendering import render_page
from concretext.pages.score_plots import MARKERS, scatter_plot
from concretext.progress import track, working
from concretext.reports.report import Record
from concretext.runs.run import Run

if TYPE_CHECKING:
    from concretext.evaluation.scoring import ScoreReport


@dataclass(frozen=True)
class View:
    """What the page shows for one run in one language."""

    label: str
    record: Record
    groups: list[str]
    plots: dict[str, Markup]
    errors: LemmaErrors | None
    misses: list[Miss]


def score_page(report: "ScoreReport") -> str:
    choices = [(run, code) for run in report.runs for code in report.gold.languages if code in run.scores]
    with working("Writing the page"), page_style():
        views = [
            _view(report, run, language, str(number))
            for number, (run, language) in enumerate(track(choices, "Drawing plots"))
        ]
        return render_page(
            "score.html",
            styles=["results.css"],
            scripts=["switches.js", "sorting.js", "downloads.js"],
            report=report,
            views=views,
            downloads=packed_downloads(report, "scores"),
        )


def _view(report: "ScoreReport", run: Run, language: str, key: str) -> View:
    task, items, scores = report.gold.task, report.gold[language], run.scores[language]
    scale = (task.scale.low, task.scale.high)
    groups = items.groups(task.breakdown[0]) if task.breakdown else {}
    if len(groups) > len(MARKERS):
        groups = {}
    pairs = Pairs(items.ratings, scores)
    plots = {"items": scatter_plot(pairs, scale, "rating", f"{key} items", groups=list(groups.values()))}
    if errors := lemma_errors(items, scores):
        reach = float(np.abs([errors.deviations.gold, errors.deviations.predicted]).max()) or 1.0
        plots["between"] = scatter_plot(errors.means, scale, "mean", f"{key} between", hue=3)
        plots["within"] = scatter_plot(
            errors.deviations, (-reach, reach), "deviation", f"{key} within", hue=2
        )
    # A language's first record covers all of its items.
    record = next(r for r in report.results if r["run"] == run.name and r["language"] == language)
    return View(
        f"{run.name} · {language.upper()}", record, list(groups), plots, errors, worst_items(items, scores)
    )
