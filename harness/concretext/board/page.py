"""A leaderboard's web page."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from concretext.board.entries import Entry, entries_by_subset, subsets_in
from concretext.board.leaderboard import Leaderboard, contest
from concretext.board.plots import interval_plot
from concretext.board.ranking import Place
from concretext.evaluation.results import Subset
from concretext.evaluation.withholding import WITHHELD
from concretext.progress import track, working
from concretext.reports import Report
from concretext.reports.figures import HUES, page_style
from concretext.reports.intervals import LEGEND, MAX_NAMED_ROWS, short_labels, significance_matrix
from concretext.reports.pages import packed_downloads, render_page
from concretext.statistics.metrics import Floats, Metric
from concretext.statistics.significance import ALPHA

MAX_PLOTTED_OF_SUBSET = 20


@dataclass(frozen=True)
class View:
    """What the page shows for one language and subset."""

    subset: Subset
    entries: list[Entry]
    plot: Markup | None
    unplotted: int

    @cached_property
    def common_note(self) -> str | None:
        """The note that every submitted run has, which is then said only once."""
        notes = {entry.result.note for entry in self.entries if not entry.is_published}
        return notes.pop() if len(notes) == 1 else None


@dataclass(frozen=True)
class Language:
    """What the page shows for one language of one track."""

    board: Leaderboard
    code: str
    views: list[View]
    places: list[Place]
    matrix: Markup | None

    @cached_property
    def ranked(self) -> set[tuple[str, str]]:
        """The team and name of each run that has a place."""
        return {(place["team"], place["run"]) for place in self.places}

    @cached_property
    def unofficial(self) -> set[tuple[str | None, str]]:
        results = (entry.result for entry in self.views[0].entries)
        return {(result.team, result.run) for result in results if result.is_unofficial}

    @property
    def has_extra_rows(self) -> bool:
        """Whether unranked runs stand among the ranked ones."""
        return 0 < len(self.places) < len(self.views[0].entries)


def leaderboard_page(board: Leaderboard, report: Report) -> str:
    """The page of a board. `report` supplies its downloads."""
    subsets, codes = subsets_in(board), board.languages()
    scored = {result.language for result in board.results}
    with working("Writing the page"), page_style():
        return render_page(
            "board/templates/leaderboard.html",
            styles=["results.css"],
            scripts=["views.js", "downloads.js", "pairs.js"],
            board=board,
            run_count=len({(result.team, result.run) for result in board.results}),
            team_count=len({result.team for result in board.results}),
            subsets=subsets,
            codes=codes,
            tracks=[(part, [_language(part, code, subsets) for code in codes]) for part in board.by_track()],
            contest=contest,
            opening=next((number for number, code in enumerate(codes) if code in scored), 0),
            downloads=packed_downloads(report, "leaderboard"),
            shades=LEGEND,
            hues=len(HUES),
            alpha=ALPHA,
            withheld=WITHHELD,
        )


def _language(board: Leaderboard, code: str, subsets: list[Subset]) -> Language:
    entries, name = entries_by_subset(board, code), contest(board.track, code)
    views = [
        _view(subset, entries.get(subset, []), board.task.primary_metric, f"{name} {number}")
        for number, subset in enumerate(track(subsets, "Drawing plots"))
    ]
    places = [place for place in board.ranking if place["language"] == code]
    tested = len(places) > 1 and not np.isnan(board.p_values[name]).all()
    return Language(
        board,
        code,
        views,
        places,
        _matrix(places, board.p_values[name], name) if tested else None,
    )


def _matrix(places: list[Place], p_values: Floats, key: str) -> Markup:
    names = short_labels([place["team"] for place in places[: MAX_NAMED_ROWS + 1]])
    ranks = [str(place["rank"]) for place in places]
    labels = ranks if len(places) > MAX_NAMED_ROWS else list(map(". ".join, zip(ranks, names, strict=True)))
    return significance_matrix(labels, p_values, key)


def _view(subset: Subset, entries: list[Entry], metric: Metric, key: str) -> View:
    """The plot has the ranked teams and the baselines; where no team is ranked, it has every run."""
    drawable = [entry for entry in entries if entry.result.value(metric) is not None]
    if any(entry.rank for entry in drawable):
        drawable = [entry for entry in drawable if entry.rank or entry.is_baseline]
    drawn = drawable[:MAX_PLOTTED_OF_SUBSET] if subset.column else drawable
    plot = interval_plot(drawn, metric, key, banded=not subset.column) if drawn else None
    return View(subset, entries, plot, len(drawable) - len(drawn))
