"""A leaderboard as the tables of an overview paper."""

from collections.abc import Iterator

from concretext.board.leaderboard import Leaderboard
from concretext.evaluation.results import METRIC_TITLES, method_note, metric_cells
from concretext.reports import Cell, Section
from concretext.reports.report import Record
from concretext.statistics.significance import ALPHA
from concretext.tasks.task import POOLED


def leaderboard_sections(board: Leaderboard) -> Iterator[Section]:
    yield Section(board.task.title, [], [], method_note(board.task, board.resampling))
    for language in board.languages():
        tables = [_ranking(board, language), _runs(board, language)]
        tables += [_differences(board, language, column) for column in board.task.breakdown]
        yield from (table for table in tables if table.rows)
    if board.unranked:
        yield Section(
            "Unranked", ["File", "Reason"], [[row["file"], row["reason"]] for row in board.unranked]
        )
    if board.flags:
        rows = [[flag["language"], ", ".join(flag["runs"]), flag["reason"]] for flag in board.flags]
        yield Section("Flagged", ["Language", "Runs", "Reason"], rows)
    yield Section("", [], [], board.signature)


def _title(what: str, language: str) -> str:
    return f"{what}, {'languages pooled' if language == POOLED else language.upper()}"


def _marked(published: list[Record]) -> list[Record]:
    return [record | {"team": f"{record['team']} (published)"} for record in published]


def _ranking(board: Leaderboard, language: str) -> Section:
    results = {(record["team"], record["run"]): record for record in board.overall(board.results, language)}
    rows = [
        [
            row["rank"],
            row["cluster"],
            row["team"],
            row["run"],
            *metric_cells(results[row["team"], row["run"]]),
        ]
        for row in board.ranking
        if row["language"] == language
    ]
    note = f"By each team's {board.task.rules.counts} {board.task.primary_metric.capitalize()}."
    if board.resampling.resamples:
        note += f" A new cluster starts with a team that a member of the one above beats (Holm, p < {ALPHA})."
    return Section(
        _title("Ranking", language), ["Rank", "Cluster", "Team", "Run", *METRIC_TITLES], rows, note
    )


def _runs(board: Leaderboard, language: str) -> Section:
    records = board.overall(board.results + _marked(board.published), language)
    noted = any(record.get("note") for record in records)
    rows = [[r["team"], r["run"], *metric_cells(r), *[r.get("note") or ""] * noted] for r in records]
    gap = board.correlation_gap(language)
    note = "" if gap is None else f"Mean gap between Spearman and Pearson: {gap:.3f}."
    return Section(
        _title("All runs", language), ["Team", "Run", *METRIC_TITLES, *["Note"] * noted], rows, note
    )


def _differences(board: Leaderboard, language: str, column: str) -> Section:
    records = board.differences(board.results + _marked(board.published), language, column)
    values = sorted({value for record in records for value in record["values"]})
    rows: list[list[Cell]] = [
        [record["team"], record["run"], *map(record["values"].get, values), record["difference"]]
        for record in records
    ]
    title = _title(f"{board.task.primary_metric.capitalize()} by {column}", language)
    return Section(title, ["Team", "Run", *values, "Difference"], rows)
