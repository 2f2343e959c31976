"""A leaderboard's figures. It holds no gold rating or sentence, so every form of it can be published."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from concretext.reports.report import Record
from concretext.statistics import LOWER_IS_BETTER
from concretext.statistics.bootstrap import Resampling
from concretext.statistics.metrics import Floats
from concretext.tasks.task import POOLED, Task


@dataclass(repr=False)
class Leaderboard:
    task: Task
    resampling: Resampling
    signature: str
    results: list[Record]
    ranking: list[Record]
    unranked: list[Record]
    flags: list[Record]
    published: list[Record]
    p_values: dict[str, Floats]
    """By language: Holm-adjusted, between the teams in ranking order."""

    def languages(self) -> list[str]:
        found = {record["language"] for record in self.results + self.published}
        return [language for language in (*self.task.languages, POOLED) if language in found]

    def overall(self, records: list[Record], language: str) -> list[Record]:
        """The records that cover all of a language's items, best first."""
        metric, keys = self.task.primary_metric, list(map(str.lower, self.task.breakdown))
        sign = 1 if metric in LOWER_IS_BETTER else -1
        whole = [r for r in records if r["language"] == language and all(r[key] == POOLED for key in keys)]
        return sorted(whole, key=lambda record: (record[metric] is None, sign * (record[metric] or 0)))

    def differences(self, records: list[Record], language: str, column: str) -> list[Record]:
        """Each run's primary metric for each value of a breakdown column, widest difference first."""
        runs: dict[tuple[str, str], dict[str, float | None]] = defaultdict(dict)
        for record in records:
            if record["language"] == language and record[column.lower()] != POOLED:
                runs[record["team"], record["run"]][record[column.lower()]] = record[self.task.primary_metric]
        found: list[Record] = []
        for (team, run), values in runs.items():
            known = [value for value in values.values() if value is not None]
            difference = max(known) - min(known) if len(known) > 1 else None
            found.append(
                {"team": team, "run": run, "language": language, "column": column.lower()}
                | {"values": values, "difference": difference}
            )
        return sorted(found, key=lambda record: -(record["difference"] or 0))

    def correlation_gap(self, language: str) -> float | None:
        """The mean absolute difference between Spearman and Pearson, over the runs."""
        records = [
            record for record in self.overall(self.results, language) if record["spearman"] is not None
        ]
        return fmean(abs(record["spearman"] - record["pearson"]) for record in records) if records else None
