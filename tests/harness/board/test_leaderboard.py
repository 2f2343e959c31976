import csv
import json
import os
import sys

import numpy as np
import pytest

import concretext
from concretext.errors import InputError, UsageError
from concretext.storage import zipped
from concretext.tables.reading import parse_table

TEXT_FORMATS = ("table", "json", "csv", "markdown", "latex")


def submit(toy, **noises):
    """`a__r1=0.5` hands in teams/a/r1_it.tsv with that much error."""
    for seed, (name, noise) in enumerate(noises.items()):
        toy.run(f"teams/{name.replace('__', '/')}_it.tsv", toy.scores(noise, seed))


def rank(toy, **options):
    return concretext.leaderboard(toy.folder / "teams", task=toy.task, **{"resamples": 300} | options)


def order(board):
    return [f"{row['team']}/{row['run']}" for row in board.exact.ranking]


def reasons(board):
    return {row["file"]: row["reason"] for row in board.exact.unranked}


def test_teams_rank_by_their_best_run_in_clusters(toy):
    submit(toy, a__r1=6, a__r2=0.4, b__r1=0.42, c__r1=4)
    concretext.pack(toy.folder / "teams/c/r1_it.tsv", toy.folder / "teams/d.zip", task=toy.task)
    board = rank(toy)
    assert sorted(order(board)[:2]) == ["a/r2", "b/r1"]
    assert [(row["rank"], row["cluster"]) for row in board.exact.ranking] == [(1, 1), (2, 1), (3, 2), (3, 2)]
    assert [flag["runs"] for flag in board.exact.flags] == [["c/r1", "d/r1"]]


def test_a_distance_ranks_ascending(toy):
    toy.configure('primary_metric = "euclidean"')
    submit(toy, a__far=3, b__near=0.5)
    assert order(rank(toy)) == ["b/near", "a/far"]


def test_differences_and_the_mean_gap(toy):
    submit(toy, a__r=1, b__r=2)
    document = rank(toy, exact=True).to_dict()
    value = {(row["team"], row["pos"]): row for row in document["results"]}
    for row in document["differences"]:
        nouns, verbs = (value[row["team"], pos]["spearman"] for pos in "NV")
        assert (row["values"], row["difference"]) == ({"N": nouns, "V": verbs}, abs(nouns - verbs))
    gaps = [abs(value[team, "all"]["spearman"] - value[team, "all"]["pearson"]) for team in "ab"]
    assert (len(document["differences"]), document["correlation_gap"]) == (
        2,
        {"it": pytest.approx(np.mean(gaps))},
    )


def test_a_bad_file_neither_stops_the_board_nor_vanishes(toy):
    submit(toy, good__r=1)
    toy.run("teams/flat/r_it.tsv", [4] * 60)
    toy.run("teams/english/r_en.tsv", toy.scores(language="en"))
    (toy.task / "test_en.tsv").unlink()
    (toy.folder / "teams/absent").mkdir()
    (toy.folder / "teams/cut.zip").write_bytes(b"PK\x03\x04")
    (toy.folder / "teams/good/noise_it.tsv").write_bytes(np.random.default_rng(0).bytes(500))
    (toy.folder / "teams/good/.DS_Store").write_bytes(b"\0")
    board = rank(toy)
    assert order(board) == ["good/r"]
    assert set(reasons(board)) == {
        "absent",
        "cut.zip",
        "english/r_en.tsv",
        "flat/r_it.tsv",
        "good/noise_it.tsv",
    }
    for format in TEXT_FORMATS:
        assert "cut.zip" in board.render(format)


def test_a_board_with_no_valid_run(toy):
    toy.run("teams/a/r_it.tsv", [1, 2])
    assert json.loads(rank(toy).render("json"))["ranking"] == []


def test_the_run_limit_is_per_language_and_blind_to_scores(toy):
    toy.configure(rules="max_runs = 2")
    submit(toy, a__r1=3, a__r2=2, a__r10=0.1)
    toy.run("teams/a/r3_en.tsv", toy.scores(language="en"))
    board = rank(toy)
    assert order(board) == ["a/r3", "a/r2"]
    assert "over the limit of 2" in reasons(board)["a/r10_it.tsv"]


def test_the_deadline_and_the_last_run_go_by_the_organizers_times(toy):
    toy.configure(rules='counts = "last"\ndeadline = 2020-10-02T12:00:00+02:00')
    submit(toy, a__second=2, a__zfirst=0.5, a__late=0.1, b__r=1, c__r=1)
    os.utime(toy.folder / "teams/a/late_it.tsv", (0, 0))
    times = [
        ["file", "time"],
        ["a/zfirst_it.tsv", "2020-10-01 09:00Z"],
        ["teams\\a\\second_IT.tsv", "2020-10-02T10:00:00Z"],
        ["a/late_it.tsv", "2020-10-02T10:00:01Z"],
        ["b", "2020-10-02T18:00:00+09:00"],
    ]
    board = rank(toy, times=toy.write("teams/times.tsv", times))
    assert order(board) == ["b/r", "a/second"]
    assert {file: reason[:12] for file, reason in reasons(board).items()} == {
        "a/late_it.tsv": "late: it cam",
        "a/zfirst_it.tsv": "shown, but o",
        "c/r_it.tsv": "it is not kn",
    }
    with pytest.raises(UsageError, match="--times"):
        rank(toy)
    with pytest.raises(InputError, match=r"line 2.*zone"):
        rank(toy, times=toy.write("times.tsv", [times[0], ["b", "2020-10-02 10:00"]]))


def test_withdrawn_teams_lose_their_names_and_baselines_their_rank(toy):
    toy.configure(rules='withdrawn = ["Acme"]\nbaselines = ["ours"]')
    submit(toy, acme__acme=1, ours__mean=0.1)
    toy.run("teams/acme/acmeflat_it.tsv", [4] * 60)
    toy.write("teams/acme/acmebad_it.tsv", [["ID", "acme"], [1, 2]])
    board = rank(toy)
    assert order(board) == ["withdrawn/run1"]
    assert "ours" in {row.team for row in board.exact.results}
    assert len(board.exact.unranked) == 3
    for format in (*TEXT_FORMATS, "html"):
        assert "acme" not in board.render(format).lower()
    toy.configure(rules='withdrawn = ["Amce"]')
    with pytest.raises(UsageError, match="Amce"):
        rank(toy)


def test_a_copy_of_the_gold_is_flagged_and_not_quoted(toy):
    gold = toy.ratings["test", "it"]
    toy.run("teams/a/r_it.tsv", gold)
    toy.run("teams/b/r_it.tsv", 2 + gold / 2)
    toy.write("teams/c/r_it.tsv", toy.rows(gold)[1:])
    toy.write("teams/d/r_it.tsv", [["ID", "SCORE"], *([item[0], item[4]] for item in toy.items())])
    board = rank(toy)
    assert [(flag["runs"], "equals the gold" in flag["reason"]) for flag in board.exact.flags] == [
        (["a/r"], True),
        (["b/r"], True),
    ]
    assert "Perché lemma" not in board.render()


def test_no_distance_singles_out_an_item(toy):
    toy.configure("public_gold = true")
    gold = toy.task / "test_it.tsv"
    gold.write_bytes(gold.read_bytes().replace(b"\tN\t", b"\tADJ\t", 1))
    submit(toy, a__r=1)
    results = rank(toy).to_dict()["results"]
    shown = {row["pos"]: (row["spearman"] is not None, row["euclidean"] is not None) for row in results}
    assert shown == {"all": (True, True), "V": (True, True), "N": (False, False), "ADJ": (False, False)}


def test_a_team_is_recognised_however_its_accents_are_stored(toy):
    toy.configure(rules='withdrawn = ["K\u00f6ln"]\ncounts = "last"')
    toy.run("teams/Ko\u0308ln/r_it.tsv", toy.scores())
    times = toy.write("times.tsv", [["FILE", "TIME"], ["K\u00f6ln", "2020-10-01 09:00Z"]])
    assert order(rank(toy, times=times)) == ["withdrawn/run1"]


@pytest.mark.parametrize("board", ["blank-lines", "damaged-zip"])
def test_a_broken_file_costs_only_its_team(faults, board):
    report = concretext.leaderboard(faults / "boards" / board, task="sample", resamples=0)
    assert "good/r" in order(report)
    assert "bad/r" in order(report) or any(file.startswith("bad/") for file in reasons(report))


def test_even_an_unforeseen_failure_costs_only_its_team(toy, monkeypatch):
    def parse(source, *arguments):
        return parse_table(source, *arguments) if "good" in source.name else [][0]

    submit(toy, good__r=1, bad__r=1)
    monkeypatch.setattr("concretext.evaluation.checks.parse_table", parse)
    board = rank(toy)
    assert (order(board), list(reasons(board))) == (["good/r"], ["bad/r_it.tsv"])


def test_a_fault_in_the_gold_is_not_blamed_on_a_team(toy):
    submit(toy, a__r=1)
    gold = toy.task / "test_it.tsv"
    gold.write_bytes(gold.read_bytes().replace(b"\n2\t", b"\n1\t"))
    with pytest.raises(InputError, match="id 1 is on line 3 too"):
        rank(toy)


def test_names_that_differ_in_case_are_one_team(toy):
    toy.configure(rules="max_runs = 2")
    submit(toy, alpha__r1=1, alpha__r2=1)
    concretext.pack(toy.run("r3_it.tsv", toy.scores()), toy.folder / "teams/Alpha.zip", task=toy.task)
    board = rank(toy)
    assert (len(order(board)), len(reasons(board))) == (1, 1)
    toy.configure(rules='withdrawn = ["alpha", "ALPHA", "btea"]')
    with pytest.raises(UsageError, match="from btea"):
        rank(toy)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_every_entry_is_ranked_or_listed(toy):
    toy.run("teams/.NET/r_it.tsv", toy.scores())
    toy.run("teams/IT/r_en.tsv", toy.scores(language="en"))
    toy.run("teams/IT/nameless.tsv", toy.scores())
    (toy.folder / "teams/IT/more").symlink_to(toy.folder / "teams/.NET")
    (toy.folder / "teams/loop").symlink_to("loop")
    (toy.folder / "teams/.hidden").touch()
    board = rank(toy)
    assert order(board) == ["IT/r", ".NET/r"]
    assert set(reasons(board)) == {"IT/more", "IT/nameless.tsv", "loop", ".hidden"}


def test_a_breakdown_column_named_kind_survives_in_csv(toy):
    (toy.task / "task.toml").write_text((toy.task / "task.toml").read_text().replace("POS", "KIND"))
    gold = toy.task / "test_it.tsv"
    gold.write_bytes(gold.read_bytes().replace(b"POS", b"KIND"))
    submit(toy, a__r=1)
    rows = list(csv.DictReader(rank(toy).render("csv").splitlines()))
    assert [(row["kind"], row["breakdown_kind"]) for row in rows] == [
        ("result", one) for one in ("all", "N", "V")
    ]


def test_teams_by_languages_in_every_format(toy):
    submit(toy, both__r=1, only__r=0.1)
    toy.run("teams/both/other_en.tsv", toy.scores(2, language="en"))
    board = rank(toy)
    values = {row["language"]: row["value"] for row in board.exact.ranking if row["team"] == "both"}
    mean = round(np.mean(list(values.values())), 3)
    assert [(row["team"], row["mean"]) for row in board.to_dict()["teams"]] == [
        ("both", mean),
        ("only", None),
    ]
    for format in ("table", "markdown", "latex", "html"):
        assert f"{mean:.3f}" in board.render(format).partition("Spearman by team and language")[2]
    assert {"kind": "team", "team": "both", "language": "mean", "spearman": mean} in board.records()


def test_a_removed_team_is_neither_ranked_nor_shown(toy):
    toy.configure(rules='removed = ["Acme"]')
    submit(toy, acme__r=0.1, b__r=1)
    toy.write("teams/acme/broken_it.tsv", [["ID"], [1]])
    board = rank(toy)
    assert [(row["rank"], row["team"]) for row in board.exact.ranking] == [(1, "b")]
    assert not any("acme" in board.render(format).lower() for format in (*TEXT_FORMATS, "html"))
    toy.configure(rules='removed = ["Amce"]')
    with pytest.raises(UsageError, match=r"Amce. Correct rules.removed"):
        rank(toy)


def test_a_misspelt_unscored_id_is_refused(toy):
    toy.configure(rules='unscored = ["17", "1seven"]')
    submit(toy, a__r=1)
    with pytest.raises(UsageError, match="the id 1seven"):
        rank(toy)


def test_late_and_excess_runs_can_be_shown_but_never_rank(toy):
    toy.configure(rules="max_runs = 1\ndeadline = 2030-01-02T00:00:00Z")
    submit(toy, a__r1=2, a__r2=0.2, b__r1=0.1)
    times = toy.write("times.tsv", [["FILE", "TIME"], ["a", "2030-01-01 00:00Z"], ["b", "2030-01-03 00:00Z"]])
    plain, board = rank(toy, times=times), rank(toy, times=times, unofficial=True)
    assert (board.exact.ranking, reasons(board)) == (plain.exact.ranking, reasons(plain))
    assert {one.run for one in plain.exact.results} == {"r1"}
    assert {(row["team"], row["run"]) for row in board.to_dict()["results"] if row.get("unofficial")} == {
        ("a", "r2"),
        ("b", "r1"),
    }
    assert "b (unofficial)" in board.render() and '<span class="tag">unofficial' in board.to_html()


PHASES = """
[[phases]]
name = "practice"
split = "trial"
deadline = 2030-09-20T00:00:00Z
[[phases]]
name = "final"
split = "test"
start = 2030-10-01T00:00:00Z
deadline = 2030-10-10T00:00:00Z
max_runs = 1
"""


def test_codabenchs_download_is_ranked_phase_by_phase(toy):
    toy.configure(rules=PHASES)
    uploads = [
        ("team_a", "practice", "09-10", toy.scores(split="trial")),
        ("team_a", "final", "10-02", toy.scores(2)),
        ("team_a", "final", "10-03", toy.scores(0.1)),
        ("b", "final", "10-09", toy.scores(1)),
        ("c", "final", "10-11", toy.scores(0.1)),
    ]
    files, rows = {}, ["Submission ID,File Name,Owner,Created When,Status,Phase"]
    for number, (team, phase, day, scores) in enumerate(uploads, 8):
        run = zipped({"run_IT.tsv": toy.run("run.tsv", scores).read_bytes()})
        files[f"{number}_{team}_PhaseId{len(phase)}_2030-{day}_33-33_submission.zip"] = run
        rows.append(f"{number},submission.zip,{team},2030-{day}T12:33:33.123456Z,Finished,{phase}")
    (toy.folder / "download.zip").write_bytes(zipped(files))
    times = toy.write("submissions.csv", zip(rows))

    def board(**options):
        return concretext.leaderboard(toy.folder / "download.zip", task=toy.task, times=times, **options)

    final = board(resamples=0)
    assert [row["team"] for row in final.exact.ranking] == ["b", "team_a"]
    assert {file.split("_")[0]: reason[:14] for file, reason in reasons(final).items()} == {
        "8": "handed in for ",
        "10": "over the limit",
        "12": "late: it came ",
    }
    practice = board(phase="Practice", resamples=0)
    assert (order(practice), practice.to_dict()["phase"]) == (["team_a/run"], "practice")
    with pytest.raises(UsageError, match="uses the trial split"):
        board(phase="practice", split="test")


def test_a_run_from_before_its_phase_is_excluded(toy):
    toy.configure(rules=PHASES)
    submit(toy, a__r=1)
    times = toy.write("times.tsv", [["FILE", "TIME"], ["a", "2030-09-30 23:59Z"]])
    assert reasons(rank(toy, times=times))["a/r_it.tsv"].startswith("early")


def test_a_board_with_no_gold_at_all_is_refused(toy, cli):
    submit(toy, a__r=1)
    for gold in toy.task.glob("test_*"):
        gold.unlink()
    assert cli("leaderboard", toy.folder / "teams", "--task", toy.task).code == 2
