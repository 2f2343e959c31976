"""Comparing the mean concreteness of groups of documents."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from concretext.errors import InputError, UsageError, counted
from concretext.freetext.document import About
from concretext.freetext.rows import check_group_count
from concretext.freetext.table import SCORE_COLUMN
from concretext.reports import Cell, Estimate, Report, Section
from concretext.reports.report import Record
from concretext.reports.section import Marked
from concretext.statistics import CONFIDENCE
from concretext.statistics.significance import ALPHA, holm
from concretext.tables.cells import NO_VALUE, id_key, name_key, natural_key, parse_number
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
    """The mean of the group `first` minus that of `second`, and its interval.

    Attributes:
        first: A group's name.
        second: Another's.
        difference: In a paired design, it is the mean of the differences within pairs.
        p: The p-value of the t test.
        p_holm: That after Holm's correction for the number of differences.
        pairs: In a paired design, how many items or people have a score in both groups.
    """

    first: str
    second: str
    difference: Estimate
    p: float | None = None
    p_holm: float | None = None
    pairs: int | None = None

    @property
    def differs(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


@dataclass(repr=False)
class GroupComparison(Report):
    """The mean of each group, and the difference between each pair of groups.

    Attributes:
        column: The column that names the groups.
        groups: The groups, in the order of their names, or of their values if they are numbers.
        differences: One for each pair of groups that have scores.
        left_out: How many rows had no group or no score.
        about: The system and the warnings, if they are known.
        pair: The column that names the items or people of a paired design.
    """

    column: str
    groups: list[Group]
    differences: list[Difference]
    left_out: int
    about: About | None
    pair: str | None = None

    @property
    def method(self) -> str:
        method = (
            f"Each document counts once, whatever its length. Brackets are {CONFIDENCE:.0%} t intervals over "
            f"documents (Welch's, for a difference). A group needs {MIN_DOCUMENTS} documents to have one."
        )
        if self.pair:
            method = (
                f"Each {self.pair} counts once in a group, by the mean of its documents. Brackets are "
                f"{CONFIDENCE:.0%} t intervals over these (paired, for a difference). "
                f"It takes {MIN_DOCUMENTS} to have one."
            )
        if len(self.differences) > 1:
            method += (
                f" The intervals are not adjusted for the number of pairs. * marks p < {ALPHA} after Holm's "
                "correction."
            )
        return method

    def mark(self, difference: Difference) -> str:
        return "*" if difference.differs and len(self.differences) > 1 else ""

    def summary(self) -> str:
        documents = counted(sum(group.documents for group in self.groups), "document")
        rated_by = f", {self.about.rated_by()}" if self.about else ""
        lacks = f"no group, no {self.pair}" if self.pair else "no group"
        left_out = f" Left out: {counted(self.left_out, 'row')} with {lacks} or no score." * bool(
            self.left_out
        )
        return f"{documents} in {counted(len(self.groups), 'group')}{rated_by}.{left_out}"

    def sections(self) -> list[Section]:
        means: list[list[Cell]] = [
            [group.name, group.documents, group.mean, group.deviation] for group in self.groups
        ]
        titles = ["Group", "Minus", "Difference", "p (Holm)" if len(self.differences) > 1 else "p"]
        pairs: list[list[Cell]] = [
            [
                one.first,
                one.second,
                one.difference,
                Marked(one.p_holm, mark=self.mark(one)),
                *[one.pairs] * bool(self.pair),
            ]
            for one in self.differences
        ]
        return [
            Section(
                f"Concreteness by {self.column}", ["Group", "Documents", "Mean", "SD"], means, self.summary()
            ),
            Section("Differences" if pairs else "", titles + ["Pairs"] * bool(self.pair), pairs, self.method),
            *([Section("", [], [], self.about.signature)] if self.about else []),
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
            | {"p": one.p, "p_holm": one.p_holm, "differs": one.differs, "pairs": one.pairs}
            for one in self.differences
        ]
        facts = {"by": self.column, "pair": self.pair, "confidence": CONFIDENCE, "left_out": self.left_out}
        about = self.about.facts() if self.about else {}
        return {"format": 1, **about, **facts, "results": groups, "differences": differences}

    def to_html(self) -> str:
        from concretext.freetext.plots import MATRIX_KEY, difference_matrix, difference_plot, mean_plot
        from concretext.reports.pages import render_page

        return render_page(
            "freetext/templates/groups.html",
            styles=["results.css"],
            scripts=["views.js"],
            comparison=self,
            means=mean_plot({group.name: group.mean for group in self.groups}),
            matrix=difference_matrix(
                [group.name for group in self.groups if group.documents],
                [(one.first, one.second, one.difference.value, one.p_holm) for one in self.differences],
            ),
            shades=MATRIX_KEY,
            differences=difference_plot(
                [(one.first, one.second, one.difference) for one in self.differences]
            ),
        )


def compare_groups(rated: "pd.DataFrame", by: str, pair: str | None = None) -> GroupComparison:
    """Compare the mean concreteness of groups of rows.

    Args:
        rated: A table from `rate_table`.
        by: The column that names each row's group.
        pair: The column that names each row's item or person, if those appear in every group.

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
    units = [None] * len(table) if pair is None else table.require(str(pair))
    rows = zip(table.require(str(by)), units, scores, strict=True)
    return compared(str(by), rows, about, None if pair is None else str(pair))


def compared(
    column: str, rows: Iterable[tuple[str, str | None, float | None]], about: About | None, pair: str | None
) -> GroupComparison:
    """The comparison of some rows, each given as its group, its value in the column `pair`, and its score."""
    scores: dict[str, dict[object, list[float]]] = {}
    spellings: dict[str, str] = {}
    left_out = 0
    for number, (cell, paired_by, given) in enumerate(rows):
        name = spellings.setdefault(name_key(cell), cell.strip())
        score = math.nan if given is None else given
        if name and name not in scores:
            scores[name] = defaultdict(list)
            check_group_count(len(scores), column)
        has_unit = paired_by is None or (paired_by.strip() and paired_by not in NO_VALUE)
        if name and has_unit and not math.isnan(score):
            scores[name][number if paired_by is None else id_key(paired_by)].append(score)
        elif name or not math.isnan(score):  # otherwise the row is empty
            left_out += 1
    if not any(scores.values()):
        raise InputError(f"No row has both a score and a value in {column}. Check the columns' names.")
    are_numbers = not any(math.isnan(parse_number(name)) for name in scores)
    names = sorted(scores, key=parse_number) if are_numbers else sorted(scores, key=natural_key)
    units = {name: {unit: fmean(own) for unit, own in scores[name].items()} for name in names}
    limits = about.scale if about else (-math.inf, math.inf)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about scores that are all equal
        groups = [_group(name, units[name], sum(map(len, scores[name].values())), limits) for name in names]
        differences = [
            _difference(*two, units, bool(pair)) for two in combinations(filter(units.get, names), 2)
        ]
    if pair and differences and not any(one.pairs for one in differences):
        raise InputError(f"No value of {pair} stands in two groups, so nothing is paired. Leave out --pair.")
    adjusted = holm(np.array([one.p for one in differences], float))
    differences = [
        replace(one, p_holm=None if one.p is None else float(p))
        for one, p in zip(differences, adjusted, strict=True)
    ]
    return GroupComparison(column, groups, differences, left_out, about, pair)


def _group(name: str, units: Mapping[object, float], documents: int, limits: tuple[float, float]) -> Group:
    from scipy.stats import ttest_1samp

    scores = list(units.values())
    mean = fmean(scores) if scores else None
    deviation = float(np.std(scores, ddof=1)) if len(scores) > 1 else None
    if len(scores) < MIN_DOCUMENTS:
        return Group(name, documents, Estimate(mean), deviation)
    ends = np.array(ttest_1samp(scores, 0).confidence_interval(CONFIDENCE) if deviation else (mean, mean))
    return Group(name, documents, Estimate(mean, np.clip(ends, *limits).tolist()), deviation)


def _difference(
    first: str, second: str, units: Mapping[str, Mapping[object, float]], is_paired: bool
) -> Difference:
    from scipy.stats import ttest_ind, ttest_rel

    shared = [unit for unit in units[first] if unit in units[second]]
    one, other = (
        [units[name][unit] for unit in (shared if is_paired else units[name])] for name in (first, second)
    )
    value, pairs = fmean(one) - fmean(other) if one else None, len(shared) if is_paired else None
    if value is None or min(len(one), len(other)) < MIN_DOCUMENTS:
        return Difference(first, second, Estimate(value), pairs=pairs)
    test = ttest_rel(one, other) if is_paired else ttest_ind(one, other, equal_var=False)
    # Where no score varies, the test is undefined or infinitely sure.
    ends = np.nan_to_num(test.confidence_interval(CONFIDENCE), nan=value).tolist()
    return Difference(
        first, second, Estimate(value, ends), float(np.nan_to_num(test.pvalue, nan=1)), pairs=pairs
    )
