"""An analysis as JSON, and as the tables of a paper."""

from collections.abc import Iterator
from typing import Any

from concretext.evaluation.published import PublishedResult
from concretext.organizer.analysis.figures import Contest
from concretext.reports import Cell, Estimate, Section
from concretext.reports.report import Record
from concretext.statistics.bootstrap import Resampling
from concretext.tasks.task import Task

MAX_TABULATED_TEAMS = 12
PARTS = ("mse", "offset", "between", "within")
LISTS = {
    "teams": "team",
    "hardest_items": "item",
    "hardest_lemmas": "lemma",
    "ensembles": "ensemble",
    "single_rater": "rater",
    "published": "published",
}
"""The lists of a contest's document, with the `kind` of their rows in CSV."""


def document(
    contest: Contest, resampling: Resampling, rater: Record | None, published: list[PublishedResult]
) -> Record:
    items, metric = contest.items, contest.items.task.primary_metric
    teams = []
    for place, scores, errors in zip(contest.places, contest.scores, contest.errors(), strict=True):
        mse = float(((scores - items.ratings) ** 2).mean())
        parts = (mse, errors.offset**2, errors.between, errors.within) if errors else (mse, None, None, None)
        standing = {
            "rank": place["rank"],
            "team": place["team"],
            "run": place["run"],
            metric.name: place["value"],
        }
        teams.append(standing | dict(zip(PARTS, parts, strict=True)))
    ensembles: list[Record] = []
    for size, estimates in contest.ensembles(resampling).items():
        ensembles.append({"teams": size})
        for name, figure in estimates.items():
            ensembles[-1] |= {name: figure.value, f"{name}_ci": figure.ends()}
    best = sorted(published, key=lambda result: metric.sort_key(result.value(metric)))[:1]
    return {
        **({"track": contest.track} if contest.track else {}),
        "language": items.language,
        "n": len(items),
        "teams": teams,
        "correlations": {
            name: contest.correlations(name == "spearman").tolist() for name in ("spearman", "pearson")
        },
        "hardest_items": [
            one._asdict() | {"sentence": "".join(one.sentence)} for one in contest.hardest_items()
        ],
        "hardest_lemmas": [one._asdict() for one in contest.hardest_lemmas()],
        "ensembles": ensembles,
        "single_rater": [rater] if rater else [],
        "published": [
            {"team": one.team} | {m.name: one.value(m) for m in items.task.metrics} for one in best
        ],
    }


def shown_correlation(task: Task) -> str:
    return "spearman" if task.primary_metric.name == "spearman" else "pearson"


def reference_rows(task: Task, found: Record) -> dict[str, list[Estimate]]:
    """The metrics of the best teams' means, of a single rater, and of the best published run."""
    rows: dict[str, Any] = {
        "Best team" if one["teams"] == 1 else f"Mean of the best {one['teams']}": one
        for one in found["ensembles"]
    }
    rows |= {f"One rater (mean of {one['raters']})": one for one in found["single_rater"]}
    rows |= {f"{one['team']} (published)": one for one in found["published"]}
    return {
        name: [Estimate(row[metric.name], row.get(f"{metric.name}_ci")) for metric in task.metrics]
        for name, row in rows.items()
    }


def sections(task: Task, name: str, found: Record) -> Iterator[Section]:
    metric, kind = task.primary_metric, shown_correlation(task)
    keys = list(dict.fromkeys(["rank", "team", "run", metric.name, *PARTS]))
    titles = {metric.name: metric.title, "mse": "MSE", "between": "Between lemmas", "within": "Within lemmas"}
    keys = [key for key in keys if found["teams"][0][key] is not None]
    yield Section(
        f"Each team's error, {name}",
        [titles.get(key, key.capitalize()) for key in keys],
        [[team[key] for key in keys] for team in found["teams"]],
        "The mean squared error (MSE) of each team's ranked run"
        + (
            " is the sum of its squared offset and its errors between and within lemmas."
            if "within" in keys
            else "."
        ),
    )
    shown = found["teams"][:MAX_TABULATED_TEAMS]
    rows: list[list[Cell]] = [
        [number, team["team"], *row[: len(shown)]]
        for number, (team, row) in enumerate(zip(shown, found["correlations"][kind], strict=False), 1)
    ]
    more = (
        f" These are the best {len(shown)}; JSON and CSV have all."
        if len(shown) < len(found["teams"])
        else ""
    )
    yield Section(
        f"Correlation between teams, {name}",
        ["", "Team", *(str(number) for number in range(1, len(shown) + 1))],
        rows if len(rows) > 1 else [],
        f"{kind.capitalize()}'s correlation between the teams' scores.{more}",
    )
    yield Section(
        f"The best teams together, {name}",
        ["Scores of", *(one.title for one in task.metrics)],
        [[label, *row] for label, row in reference_rows(task, found).items()],
        "The teams are chosen by these same items, which flatters their mean."
        + (" A rater is scored against the mean of the other raters." if found["single_rater"] else ""),
    )
    note = "Predicted is the teams' mean score, and Error their mean absolute error."
    for what, key in (("items", "hardest_items"), ("lemmas", "hardest_lemmas")):
        columns = [
            column for column in next(iter(found[key]), {}) if any(row[column] != "" for row in found[key])
        ]
        cells = [[row[column] for column in columns] for row in found[key]]
        yield Section(f"The hardest {what}, {name}", list(map(str.capitalize, columns)), cells, note)
