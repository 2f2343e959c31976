"""What a board shows while its task is open, and which upload, team and track a run counts for."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import concretext
from concretext.errors import InputError, UsageError
from concretext.storage import bundled

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture
def board(faults):
    """Copy a case here, and rank it."""

    def rank(case, folder="runs", task=".", **options):
        if case:
            shutil.copytree(faults / "boards" / case, ".", dirs_exist_ok=True)
        return concretext.leaderboard(folder, task=task, resamples=0, **options)

    return rank


def ranked(report):
    return [(row["team"], row["run"]) for row in report.exact.ranking]


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


def errors_shown(report):
    return [row for row in report.to_dict()["results"] if row.get("euclidean") is not None]


@pytest.mark.parametrize(
    ("top", "rule", "is_open"),
    [
        ("", "", True),
        ("", "deadline = 2130-01-01T00:00:00Z", True),
        ("", "deadline = 2020-01-02T00:00:00Z", False),
        ("public_gold = true", "", False),
    ],
)
def test_an_open_task_shows_no_error(faults, top, rule, is_open):
    settings = Path(shutil.copytree(bundled("gold") / "sample", "task"), "task.toml")
    settings.write_text(settings.read_text().replace("public_gold = true", top) + rule)
    times = pd.DataFrame({"FILE": ["probe"], "TIME": ["2020-01-01T00:00Z"]})
    options = {"task": "task", "times": times, "resamples": 0, "unofficial": True}
    report = concretext.leaderboard(faults / "boards/probing-runs", **options)
    assert len(errors_shown(report)) == (0 if is_open else 12)
    for format in ("table", "csv", "markdown", "latex", "html"):
        assert ("euclidean" in report.render(format).lower()) != is_open
    assert (
        len(errors_shown(concretext.leaderboard(faults / "boards/probing-runs", exact=True, **options))) == 12
    )


def test_an_error_that_ranks_is_shown_only_for_the_counted_run_on_all_items(toy):
    toy.configure('primary_metric = "euclidean"')
    for name, noise in {"near": 0.5, "far": 2}.items():
        for code in ("en", "it"):
            toy.run(f"teams/a/{name}_{code}.tsv", toy.scores(noise, language=code))
    report = concretext.leaderboard(toy.folder / "teams", task=toy.task, resamples=50)
    assert [(row["run"], row["language"], row["pos"]) for row in errors_shown(report)] == [
        ("near", "en", "all"),
        ("near", "it", "all"),
    ]
    hidden = [f"{one.estimates['euclidean'].value:.3f}" for one in report.exact.results if one.run == "far"]
    assert not any(figure in report.render(format) for figure in hidden for format in ("json", "html"))


def test_only_finished_uploads_count(board):
    report = board("codabench-failed", "submissions.zip", times="submissions.csv")
    assert {row["file"][0] for row in report.exact.unranked} == {"1"}
    assert all("Failed" in row["reason"] for row in report.exact.unranked)
    assert [one.team for one in report.exact.results].count("alpha") == 1


def test_an_incomplete_download_is_refused(board):
    board("codabench-failed", "submissions.zip")
    append("submissions.csv", "4,run.zip,gamma,2030-09-03T12:33:33Z,Finished,Evaluation\n")
    with pytest.raises(InputError, match=r"incomplete.* 4"):
        board(None, "submissions.zip", times="submissions.csv")
    with zipfile.ZipFile("submissions.zip", "a") as download:
        download.writestr("failed.txt", "4")
    with pytest.raises(InputError, match=r"incomplete.*failed\.txt"):
        board(None, "submissions.zip")


def test_a_team_column_joins_two_accounts(board):
    board("codabench-failed", "submissions.zip")
    times = pd.read_csv("submissions.csv").assign(TEAM="Pisa")
    assert [team for team, _ in ranked(board(None, "submissions.zip", times=times))] == ["Pisa"]


def test_nearly_equal_names_are_flagged_until_they_are_joined(toy):
    for seed, team in enumerate(["juliet", "juliet (1)", "team1", "team2"]):
        toy.run(f"teams/{team}/r_it.tsv", toy.scores(seed=seed))
    options = {"task": toy.task, "resamples": 0}
    flags = concretext.leaderboard(toy.folder / "teams", **options).exact.flags
    assert [flag["runs"] for flag in flags] == [["juliet/r", "juliet (1)/r"]]
    times = pd.DataFrame({"FILE": ["juliet (1)"], "TEAM": ["juliet"]})
    joined = concretext.leaderboard(toy.folder / "teams", times=times, **options)
    assert (len(joined.exact.ranking), joined.exact.flags) == (3, [])


def test_a_hidden_team_must_be_found_or_declared_absent(board):
    with pytest.raises(UsageError, match=r"from Pisa.*skipped"):
        board("removed-name")
    times = pd.DataFrame({"FILE": ["Pisa.zip"], "TIME": ["2030-01-01T00:00Z"], "PHASE": ["practice"]})
    assert len(ranked(board(None, times=times))) == 2
    append("task.toml", 'skipped = ["Pisa"]\n')
    assert len(ranked(board(None))) == 2


def test_a_resubmission_replaces_the_earlier_upload_only_if_the_rules_say_so(board):
    first = board("resubmission", task="t", times="times.csv")
    assert "first valid run counts" in first.render()
    assert ["v2.zip" in row["file"] for row in first.exact.unranked] == [True]
    append("t/task.toml", "resubmit = true\n")
    second = board(None, task="t", times="times.csv")
    assert "replaces its earlier ones" in second.render()
    assert second.exact.unranked == [
        {"file": "a/v1.zip/run1_EN.tsv", "reason": "replaced by the team's later upload."}
    ]
    assert second.exact.ranking[0]["value"] != first.exact.ranking[0]["value"]


def test_an_archive_and_its_unpacked_copy_are_one_run(board):
    report = board("zip-beside-folder", "teams")
    assert [(one.language, one.run) for one in report.exact.results] == [
        ("en", "run"),
        ("de", "run"),
        ("all", "run"),
    ]


def test_each_track_is_ranked_apart_with_its_own_limit(toy, cli):
    toy.configure('tracks = ["open", "closed"]', "max_runs = 1")
    for name, noise, track in [("a/x", 0.2, "open"), ("a/y", 3, "Closed"), ("b", 1, "closed")]:
        run, archive = toy.run("r_it.tsv", toy.scores(noise)), toy.folder / f"teams/{name}.zip"
        concretext.pack(run, archive, task=toy.task, track=track, description=f"<b>{name}")
    assert "--track open or closed" in cli("pack", run, "--task", toy.task, "-o", "c.zip").err
    toy.run("teams/c/r_it.tsv", toy.scores(0.1))
    report = concretext.leaderboard(toy.folder / "teams", task=toy.task, resamples=50)
    assert [(row["track"], row["rank"], row["description"]) for row in report.to_dict()["ranking"]] == [
        ("open", 1, "<b>a/x"),
        ("closed", 1, "<b>b"),
        ("closed", 2, "<b>a/y"),
    ]
    assert ["none of the tracks" in row["reason"] for row in report.exact.unranked] == [True]
    assert "Ranking, IT, closed track" in report.render() and "&lt;b&gt;a/y" in report.to_html()
    times = pd.DataFrame({"FILE": ["c"], "TRACK": ["open"]})
    assert ranked(concretext.leaderboard(toy.folder / "teams", task=toy.task, times=times))[0] == ("c", "r")


def test_a_withdrawn_team_loses_its_description(toy):
    toy.configure(rules='withdrawn = ["a"]')
    concretext.pack(
        toy.run("r_it.tsv", toy.scores()), toy.folder / "teams/a.zip", task=toy.task, description="Acme"
    )
    assert "Acme" not in json.dumps(concretext.leaderboard(toy.folder / "teams", task=toy.task).to_dict())


def test_a_public_board_is_written_for_visitors(toy):
    toy.configure('description = "Rate the word."', "deadline = 2130-01-01T12:00:00+02:00")
    for team, english in {
        "a": toy.scores(language="en"),
        "b": [9, *toy.scores(language="en")[1:]],
        "c": None,
    }.items():
        toy.run(f"teams/{team}/r_it.tsv", toy.scores(seed=ord(team)))
        if english is not None:
            toy.run(f"teams/{team}/r_en.tsv", english)
    times = pd.DataFrame({"FILE": list("abc"), "TIME": "2129-01-01T00:00Z"})
    report = concretext.leaderboard(toy.folder / "teams", task=toy.task, times=times, resamples=0)
    for text in (report.render(), report.to_html()):
        shown = [
            "Rate the word.",
            "until 2130-01-01 10:00:00 UTC",
            "not ranked",
            "no run",
            "no such run: b, c",
        ]
        assert [part for part in [*shown, "is above 7"] if part not in text] == []
        assert "--clip" not in text and "Brackets" not in text


@pytest.mark.real_data
def test_the_notice_follows_the_example_runs():
    shutil.copytree(bundled("submissions") / "evalita2020/contextual", "elsewhere/contextual")
    assert "not the task's official ranking" in concretext.leaderboard("elsewhere", resamples=0).render()
