"""The figures of an analysis, for the teams of one language and track."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from concretext.board.ranking import Place
from concretext.evaluation.error_analysis import LemmaErrors, lemma_errors, marked_sentence
from concretext.evaluation.results import defined
from concretext.organizer.annotations.matrix import RatingMatrix
from concretext.organizer.annotations.reliability import MIN_SHARED_ITEMS
from concretext.reports import Estimate
from concretext.statistics.bootstrap import Resampling, estimate
from concretext.statistics.metrics import Floats
from concretext.statistics.ranks import Ranker
from concretext.tasks.items import Items

HARDEST_ITEMS, HARDEST_LEMMAS = 20, 10
ENSEMBLE_SIZES = (1, 2, 3, 5, 10)


class HardItem(NamedTuple):
    id: str
    target: str
    sentence: tuple[str, str, str]
    """The text before the target, the target as it is written, and the text after it."""
    gold: float
    predicted: float
    """The teams' mean score."""
    error: float
    """The mean of the teams' absolute errors."""


class HardLemma(NamedTuple):
    lemma: str
    items: int
    gold: float
    predicted: float
    error: float


@dataclass(frozen=True)
class Contest:
    """Each ranked team's counted run on the scored items, the best first."""

    track: str
    items: Items
    places: Sequence[Place]
    scores: Floats

    @property
    def name(self) -> str:
        return self.items.language.upper() + (f", {self.track} track" if self.track else "")

    @property
    def teams(self) -> list[str]:
        return [place["team"] for place in self.places]

    def correlations(self, by_rank: bool) -> Floats:
        """Between each pair of teams: Spearman's or Pearson's. NaN for a constant run."""
        once = np.ones((len(self.items), 1), np.int64)
        values = (
            np.array([Ranker(row).centred_ranks(once)[:, 0] for row in self.scores])
            if by_rank
            else self.scores
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.atleast_2d(np.corrcoef(values))

    def errors(self) -> list[LemmaErrors | None]:
        return [lemma_errors(self.items, scores) for scores in self.scores]

    def hardest_items(self) -> Iterator[HardItem]:
        items, (predicted, errors) = self.items, self._item_means()
        targets = items.cells("target") or [""] * len(items)
        for row in np.argsort(-errors, kind="stable")[:HARDEST_ITEMS].tolist():
            figures = (float(values[row]) for values in (items.ratings, predicted, errors))
            yield HardItem(items.ids[row], targets[row], marked_sentence(items, row), *figures)

    def hardest_lemmas(self) -> Iterator[HardLemma]:
        """None, unless some lemma has several items."""
        codes, targets = self.items.target_codes, self.items.cells("target") or []
        _, first_rows, sizes = np.unique(codes, return_index=True, return_counts=True)
        means = np.array(
            [np.bincount(codes, one) / sizes for one in (self.items.ratings, *self._item_means())]
        )
        for code in np.argsort(-means[2], kind="stable")[: HARDEST_LEMMAS if sizes.max() > 1 else 0]:
            yield HardLemma(targets[first_rows[code]], int(sizes[code]), *means[:, code].tolist())

    def ensembles(self, resampling: Resampling) -> dict[int, dict[str, Estimate]]:
        """For some numbers of the best teams, the metrics of the mean of their scores."""
        sizes = [*(size for size in ENSEMBLE_SIZES if size < len(self.scores)), len(self.scores)]
        items, means = self.items, [self.scores[:size].mean(axis=0) for size in sizes]
        found = estimate(items.ratings, means, resampling, items.target_codes, items.task.metrics)
        return {
            size: {
                metric.name: Estimate(defined(found.values[metric.name][row]), found.interval(metric, row))
                for metric in items.task.metrics
            }
            for row, size in enumerate(sizes)
        }

    def _item_means(self) -> tuple[Floats, Floats]:
        return self.scores.mean(axis=0), np.abs(self.scores - self.items.ratings).mean(axis=0)


def single_rater(items: Items, ratings: RatingMatrix) -> dict[str, Any] | None:
    """The mean, over the raters, of each metric between a rater and the other raters' mean on those items.

    Ratings with no rater id are taken together, as if one person had given them.
    """
    others = ratings.counts[ratings.items] - 1
    rest = (ratings.by_item(ratings.values)[ratings.items] - ratings.values) / np.maximum(others, 1)
    shared, raters = np.flatnonzero(others), np.minimum(ratings.raters, len(ratings.rater_names))
    figures = [
        estimate(rest[rows], ratings.values[rows], Resampling(0), metrics=items.task.metrics).values
        for rows in np.split(shared, np.flatnonzero(np.diff(raters[shared])) + 1)
        if len(rows) >= MIN_SHARED_ITEMS
    ]
    if not figures:
        return None
    means = {name: np.ma.masked_invalid([one[name] for one in figures]).mean() for name in figures[0]}
    return {"raters": len(figures)} | {
        name: defined(float(np.ma.filled(mean, np.nan))) for name, mean in means.items()
    }
