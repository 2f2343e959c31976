"""A leaderboard's rows for each position of its page's switches."""

from dataclasses import dataclass

from concretext.board.leaderboard import Leaderboard
from concretext.evaluation.results import Result, Subset
from concretext.tables.cells import name_key
from concretext.tasks.task import POOLED


@dataclass(frozen=True)
class Entry:
    """A run's result on a subset. Its rank and cluster are those that it earned on all items."""

    result: Result
    rank: int | None = None
    cluster: int | None = None
    description: str = ""
    is_published: bool = False
    is_baseline: bool = False
    is_flagged: bool = False


def subsets_in(board: Leaderboard) -> list[Subset]:
    return sorted({result.subset for result in [*board.results, *board.published]} | {Subset()})


def entries_by_subset(board: Leaderboard, language: str) -> dict[Subset, list[Entry]]:
    """Every run of a language, best first."""
    metric = board.task.primary_metric
    places = {(row["team"], row["run"]): row for row in board.ranking if row["language"] == language}
    flagged = {
        label for flag in board.flags if language in (flag["language"], POOLED) for label in flag["runs"]
    }
    baselines = set(map(name_key, board.task.rules.baselines))

    def submitted(result: Result) -> Entry:
        team = result.team or ""
        place = places.get((team, result.run))
        return Entry(
            result,
            place["rank"] if place else None,
            place["cluster"] if place else None,
            place.get("description", "") if place else "",
            is_baseline=name_key(team) in baselines,
            is_flagged=f"{team}/{result.run}" in flagged,
        )

    entries = [*map(submitted, board.results), *(Entry(one, is_published=True) for one in board.published)]
    found: dict[Subset, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: metric.sort_key(entry.result.value(metric))):
        if entry.result.language == language:
            found.setdefault(entry.result.subset, []).append(entry)
    return found
