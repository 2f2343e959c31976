"""Comparing the mean concreteness of groups of documents."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from concretext.errors import InputError, UsageError, counted
from concretext.freetext.document import About
from concretext.freetext.table import SCORE_COLUMN, check_group_count
from concretext.reports import Cell, Estimate, Report, Section
from concretext.reports.report import Record
from concretext.statistics import CONFIDENCE
from concretext.statistics.significance import critical_t
from concretext.tables.cells import natural_key, parse_number
from concretext.tables.reading import frame_table
from concretext.tasks.task import Scale

if TYPE_CHECKING:
    import pandas as pd

MIN_DOCUMENTS = 3
"""A smaller group gets no interval."""


@dataclass(frozen=True)
class Group:
    """The rows that share a value in the column of groups.

    Attributes:
        name: That value.
        documents: How many of the rows have a score.
        mean: The mean of those scores, and its interval.
        deviation: Their standard deviation.
    """

    name: str
    documents: int
    mean: Estimate
    deviation: float | None


@dataclass(frozen=True)
class Difference:
    """The mean of the group `first` minus that of `second`, and its interval."""

    first: str
    second: str
    difference: Estimate


@dataclass(repr=False)
class GroupComparison(Report):
    """The mean of each group, and the difference between each pair of groups.

    Attributes:
        column: The column that names the groups.
        groups: The groups, in the order of their names.
        differences: One for each pair of groups that have scores.
        left_out: How many rows had no group or no score.
        about: The system and the warnings, if they are known.
    """

    column: str
    groups: list[Group]
    differences: list[Difference]
    left_out: int
    about: About | None

    @property
    def method(self) -> str:
        return (
            f"Each document counts once, whatever its length. Brackets are {CONFIDENCE:.0%} t intervals over "
            f"documents (Welch's, for a difference). A group needs {MIN_DOCUMENTS} documents to have one."
            + (
                " The intervals are not adjusted for the number of pairs."
                if len(self.differences) > 1
                else ""
            )
        )

    def summary(self) -> str:
        documents = counted(sum(group.documents for group in self.groups), "document")
        rated_by = f", {self.about.rated_by()}" if self.about else ""
        left_out = (
            f" Left out: {counted(self.left_out, 'row')} with no group or no score." if self.left_out else ""
        )
        return f"{documents} in {counted(len(self.groups), 'group')}{rated_by}.{left_out}"

    def sections(self) -> list[Section]:
        means: list[list[Cell]] = [
            [group.name, group.documents, group.mean, group.deviation] for group in self.groups
        ]
        pairs: list[list[Cell]] = [[pair.first, pair.second, pair.difference] for pair in self.differences]
        return [
            Section(
                f"Concreteness by {self.column}", ["Group", "Documents", "Mean", "SD"], means, self.summary()
            ),
            Section("Differences" if pairs else "", ["Group", "Minus", "Difference"], pairs, self.method),
        ]

    def to_dict(self) -> Record:
        groups = [
            {"group": one.name, "documents": one.documents, "sd": one.deviation}
            | {"mean": one.mean.value, "mean_ci": one.mean.ends()}
            for one in self.groups
        ]
        differences = [
            {"first": one.first, "second": one.second}
            | {"difference": one.difference.value, "difference_ci": one.difference.ends()}
            for one in self.differences
        ]
        facts = {"by": self.column, "confidence": CONFIDENCE, "left_out": self.left_out}
        about = asdict(self.about) if self.about else {}
        return {"format": 1, **about, **facts, "results": groups, "differences": differences}

    def to_html(self) -> str:
        from concretext.freetext.plots import difference_plot, mean_plot
        from concretext.reports.pages import render_page

        return render_page(
            "freetext/templates/groups.html",
            styles=["results.css"],
            scripts=["views.js"],
            comparison=self,
            means=mean_plot({group.name: group.mean for group in self.groups}),
            differences=difference_plot(
                [(one.first, one.second, one.difference) for one in self.differences]
            ),
        )


def compare_groups(rated: "pd.DataFrame", by: str) -> GroupComparison:
    """Compare the mean concreteness of groups of rows.

    Args:
        rated: A table from `rate_table`.
        by: The column that names each row's group.

    Returns:
        Each group's mean and each pair's difference, with intervals over the rows.

    Raises:
        ConcretextError: If a column is missing, there are more than 50 groups, or no row has a score.
    """
    table = frame_table("The DataFrame", rated)
    if SCORE_COLUMN not in table.header:
        raise UsageError(f"The DataFrame has no column {SCORE_COLUMN}. Give the result of rate_table.")
    scores = map(parse_number, table.columns[table.header.index(SCORE_COLUMN)])
    facts = rated.attrs.get("concretext")
    about = About(**facts | {"scale": Scale(*facts["scale"])}) if facts else None
    return compared(str(by), zip(table.require(str(by)), scores, strict=True), about)


def compared(column: str, rows: Iterable[tuple[str, float | None]], about: About | None) -> GroupComparison:
    """The comparison of some rows, each given as its group and its score."""
    scores: dict[str, array[float]] = {}
    left_out = 0
    for cell, score in rows:
        name = cell.strip()
        if name and name not in scores:
            scores[name] = array("d")
            check_group_count(len(scores), column)
        if name and score is not None and not math.isnan(score):
            scores[name].append(score)
        else:
            left_out += 1
    if not any(scores.values()):
        raise InputError(f"No row has both a score and a value in {column}. Check the columns' names.")
    limits = about.scale if about else (-math.inf, math.inf)
    groups = [_group(name, scores[name], limits) for name in sorted(scores, key=natural_key)]
    pairs = combinations([group for group in groups if group.documents], 2)
    return GroupComparison(column, groups, [_difference(*pair) for pair in pairs], left_out, about)


def _group(name: str, scores: "array[float]", limits: tuple[float, float]) -> Group:
    size = len(scores)
    mean = float(np.mean(scores)) if size else None
    deviation = float(np.std(scores, ddof=1)) if size > 1 else None
    if mean is None or deviation is None or size < MIN_DOCUMENTS:
        return Group(name, size, Estimate(mean), deviation)
    reach = _reach(deviation**2 / size, size - 1)
    return Group(
        name, size, Estimate(mean, np.clip([mean - reach, mean + reach], *limits).tolist()), deviation
    )


def _difference(first: Group, second: Group) -> Difference:
    value = (first.mean.value or 0) - (second.mean.value or 0)
    if min(first.documents, second.documents) < MIN_DOCUMENTS:
        return Difference(first.name, second.name, Estimate(value))
    parts = [((one.deviation or 0) ** 2 / one.documents, one.documents - 1) for one in (first, second)]
    variance = sum(part for part, _ in parts)
    # The Welch-Satterthwaite equation, which allows the two groups to differ in size and spread.
    freedom = variance**2 / sum(part**2 / own for part, own in parts) if variance else 1
    reach = _reach(variance, freedom)
    return Difference(first.name, second.name, Estimate(value, (value - reach, value + reach)))


def _reach(variance: float, freedom: float) -> float:
    """Half the width of a t interval with these degrees of freedom."""
    return critical_t(freedom + 1) * math.sqrt(variance)
