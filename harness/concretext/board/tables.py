"""A leaderboard as the tables of an overview paper, as a JSON document, and as the rows of one CSV file."""

from collections.abc import Iterator
from dataclasses import replace

from concretext.board.leaderboard import Leaderboard, run_key
from concretext.evaluation.published import published_note
from concretext.evaluation.results import Result
from concretext.evaluation.withholding import WITHHELD
from concretext.reports import Cell, Section
from concretext.reports.report import Record, flattened
from concretext.statistics.significance import ALPHA
from concretext.tasks.task import POOLED

CSV_KEYS = (
    "kind",
    "rank",
    "cluster",
    "description",
    "file",
    "reason",
    "runs",
    "system",
    "unscored",
    "unofficial",
    "private",
)


def leaderboard_sections(board: Leaderboard) -> Iterator[Section]:
    tables = []
    for part in board.by_track():
        tables.append(_teams(part))
        for language in part.languages():
            tables += [_ranking(part, language), _runs(part, language)]
            tables += [_spreads(part, language, column) for column in board.task.breakdown]
    tables.append(
        Section("Unranked", ["File", "Reason"], [[row["file"], row["reason"]] for row in board.unranked])
    )
    flags = [[flag["language"], ", ".join(flag["runs"]), flag["reason"]] for flag in board.flags]
    tables.append(Section("Flagged", ["Language", "Runs", "Reason"], flags))
    yield Section(
        board.title, [], [], " ".join(filter(None, [board.introduction(), board.method(), board.notice()]))
    )
    yield from (table for table in tables if table.rows)
    yield Section("", [], [], board.signature)


def leaderboard_document(board: Leaderboard) -> Record:
    task, languages = board.task, board.languages()
    about = {
        "private": board.is_exact,
        "phase": board.phase and board.phase.name,
        "description": task.description,
        "notice": task.notice,
        "errors_withheld": board.hides_errors,
        "unscored": board.unscored,
        "published_note": board.published and published_note(task),
    }
    return {
        "signature": board.signature,
        **{key: value for key, value in about.items() if value},
        "results": [result.record(task) for result in board.results],
        "unranked": board.unranked,
        "ranking": board.ranking,
        "teams": board.teams,
        "flags": board.flags,
        "published": [result.record(task) for result in board.published],
        "differences": [
            {**spread, **_track(part.track)}
            for part in board.by_track()
            for language in languages
            for column in task.breakdown
            for spread in board.spreads(part.results, language, column)
        ],
        "correlation_gap": {language: board.correlation_gap(language) for language in languages},
        "p_values": {name: matrix.tolist() for name, matrix in board.p_values.items()},
    }


def leaderboard_records(board: Leaderboard) -> list[Record]:
    """Everything in one table, with a `kind` for each row, so that no file is left out of a spreadsheet."""
    task, metric = board.task, board.task.primary_metric.name
    places = {run_key(place): place for place in board.ranking}
    rows: list[Record] = []
    for result in board.results:
        place = places.get(run_key(result))
        standing: Record = {"rank": place and place["rank"], "cluster": place and place["cluster"]}
        if place and "description" in place:
            standing["description"] = place["description"]
        rows.append({"kind": "result", **standing, **result.record(task, CSV_KEYS)})
    for team in board.teams if _has_several_languages(board) else ():
        figures = team["values"] | {"mean": team["mean"]}
        rows += [
            {
                "kind": "team",
                **_track(team.get("track", "")),
                "team": team["team"],
                "language": code,
                metric: figures[code],
            }
            for code in figures
        ]
    rows += [{"kind": "published", **result.record(task, CSV_KEYS)} for result in board.published]
    rows += [{"kind": "unranked", **row} for row in board.unranked]
    rows += [{"kind": "flag", **flag, "runs": ", ".join(flag["runs"])} for flag in board.flags]
    return [flattened(row) | ({"private": True} if board.is_exact else {}) for row in rows]


def _has_several_languages(board: Leaderboard) -> bool:
    return len({place["language"] for place in board.ranking}) > 1


def _track(name: str) -> Record:
    return {"track": name} if name else {}


def _title(board: Leaderboard, what: str, language: str = "") -> str:
    scope = "languages pooled" if language == POOLED else language.upper()
    return ", ".join(filter(None, [what, scope, board.track and f"{board.track} track"]))


def _marked(board: Leaderboard) -> list[Result]:
    """Every result, with those that cannot be ranked marked in their team's name."""
    submitted = [
        replace(one, team=f"{one.team} (unofficial)") if one.is_unofficial else one for one in board.results
    ]
    return submitted + [replace(one, team=f"{one.team} (published)") for one in board.published]


def _metric_titles(board: Leaderboard) -> list[str]:
    return [metric.title for metric in board.task.metrics]


def _teams(board: Leaderboard) -> Section:
    teams = board.teams if _has_several_languages(board) else []
    languages = [code.upper() for team in teams[:1] for code in team["values"]]
    rows: list[list[Cell]] = [
        [
            team["team"],
            *(
                board.absence(team["team"], code) if one is None else one
                for code, one in team["values"].items()
            ),
            "" if team["mean"] is None else team["mean"],
        ]
        for team in teams
    ]
    note = "Each team's ranked run, on all items. Only a team that is ranked in every language has a mean."
    return Section(
        _title(board, f"{board.task.primary_metric.title} by team and language"),
        ["Team", *languages, "Mean"],
        rows,
        note,
    )


def _ranking(board: Leaderboard, language: str) -> Section:
    results = {(result.team, result.run): result for result in board.overall(board.results, language)}
    places = [place for place in board.ranking if place["language"] == language]
    rows: list[list[Cell]] = [
        [
            one["rank"],
            one["cluster"],
            one["team"],
            one["run"],
            *results[one["team"], one["run"]].estimates.values(),
            one.get("description", ""),
        ]
        for one in places
    ]
    note = board.rule()
    if any(place["cluster"] for place in places):
        note += f" A team starts a new cluster if any team in the cluster above beats it (Holm, p < {ALPHA})."
    columns = ["Rank", "Cluster", "Team", "Run", *_metric_titles(board), "Description"]
    return Section(_title(board, "Ranking", language), columns, rows, note).without_empty("Description")


def _runs(board: Leaderboard, language: str) -> Section:
    rows: list[list[Cell]] = [
        [result.team, result.run, *result.estimates.values(), result.note or ""]
        for result in board.overall(_marked(board), language)
    ]
    gap = board.correlation_gap(language)
    note = "" if gap is None else f"Mean gap between Spearman and Pearson: {gap:.3f}."
    if language == POOLED:
        note = f"{board.pooling_note()} {note}".strip()
    columns = ["Team", "Run", *_metric_titles(board), "Note"]
    return Section(_title(board, "All runs", language), columns, rows, note).without_empty("Note")


def _spreads(board: Leaderboard, language: str, column: str) -> Section:
    spreads = board.spreads(_marked(board), language, column)
    values = sorted({value for spread in spreads for value in spread["values"]})
    rows: list[list[Cell]] = [
        [spread["team"], spread["run"], *map(spread["values"].get, values), spread["difference"]]
        for spread in spreads
    ]
    hidden = board.withheld(language, column)
    note = f"{', '.join(hidden)}: {WITHHELD}." if hidden else ""
    title = _title(board, f"{board.task.primary_metric.title} by {column}", language)
    return Section(title, ["Team", "Run", *values, "Difference"], rows, note)
