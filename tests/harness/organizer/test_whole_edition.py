"""One edition, from items with no ratings to the published gold. No step may give a rating away."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

CODES = ("EN", "IT")
SETTINGS = """
description = "How concrete is the word?"
license = "CC BY 4.0"
languages = ["en", "it"]
tracks = ["open", "closed"]
breakdown = ["SENSE"]
scale = { min = 1, max = 7 }
[rules]
max_runs = 1
resubmit = true
deadline = 2130-01-01T00:00:00Z
withdrawn = ["acme"]
[splits.pool]
en = "gold/pool_EN.tsv"
it = "gold/pool_IT.tsv"
"""
RANDOM = np.random.default_rng(0)
TRUTH = {f"i{n}": RANDOM.uniform(4.5, 7) if n % 2 else RANDOM.uniform(1, 3.5) for n in range(160)}


def read(path):
    return pd.read_csv(path, sep="\t")


def write_items(count):
    """Translations of each other, with the concrete sense and the abstract one of each lemma."""
    for code in CODES:
        words = [f"{code.lower()}{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in np.arange(count) // 2]
        items = pd.DataFrame({"ID": list(TRUTH)[:count], "TARGET": words, "NOTE": "private"})
        tags = np.random.default_rng(1).permutation(1000)[:count]
        items["TEXT"] = [f"Teh {word} {tag}." for word, tag in zip(words, tags, strict=True)]
        items.assign(SENSE=["figurative", "literal"] * (count // 2)).to_csv(
            f"task/raw/items_{code}.tsv", sep="\t", index=False
        )


def answer(rater, item, random):
    if item.startswith("check"):
        return 1 if rater == "careless" else 7
    return int(np.clip(round(TRUTH[item] + random.normal(0, 0.6)), 1, 7))


def collect(folder, raters, survey):
    """English is rated on Mechanical Turk, and Italian in one Qualtrics survey with a block for each list."""
    random, hits = np.random.default_rng(len(folder) + len(raters)), pd.read_csv(f"{folder}/mturk_EN.csv")
    rows = [
        {
            "HITId": number,
            "AssignmentId": f"{number}{rater}",
            "WorkerId": rater,
            "AssignmentStatus": "Approved",
        }
        | {f"Input.{name}": cell for name, cell in hit.items()}
        | {
            f"Answer.rating{name[4:]}": answer(rater, hit[name], random)
            for name in hit.filter(like="item").index
        }
        for number, hit in hits.iterrows()
        for rater in raters
    ]
    pd.DataFrame(rows).to_csv(f"task/raw/ratings_{folder}_EN.csv", index=False)
    columns = [
        (f"{loop}_Q{block}", f"{row[0]} - How concrete?", f"{loop}_QID{block}")
        for block, path in enumerate(sorted(Path(folder).glob("qualtrics_IT_*")), 1)
        for loop, row in enumerate(csv.reader(path.read_text().splitlines(), delimiter="\t"), 1)
    ]
    responses = [
        (0, rater, [answer(rater, label.split()[0], random) for _, label, _ in columns]) for rater in raters
    ]
    survey(f"task/raw/ratings_{folder}_IT.csv", columns, responses)


def assert_nothing_leaks(kit):
    """No column, order or twin in the kit predicts the withheld ratings."""
    given = pd.concat([read(path) for path in Path("task/gold").glob("tr*.tsv")])
    for code in CODES:
        gold, shown = read(f"task/gold/test_{code}.tsv").dropna(subset="MEAN"), read(f"{kit}/test_{code}.tsv")
        assert list(shown) == ["ID", "TARGET", "TEXT"]
        assert abs(spearmanr(gold.ID, gold.MEAN).statistic) < 0.3
        assert set(gold.SOURCE_ID).isdisjoint(given.SOURCE_ID) and set(gold.TARGET).isdisjoint(given.TARGET)
    assert not any(re.search("acme|private", path.read_text()) for path in Path(kit).glob("*.[tm]*"))


def test_an_edition_from_its_first_list_to_its_published_gold(cli, survey, in_empty_folder):
    def do(*arguments):
        outcome = cli(*arguments, "--task", "task", "--format", "json")
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    times = []

    def hand_in(name, track, noise):
        for code in CODES:
            gold = read(f"task/gold/test_{code}.tsv")
            scores = gold.SOURCE_ID.map(TRUTH) + np.random.default_rng(len(times)).normal(0, noise, len(gold))
            gold[["ID", "TEXT"]].assign(SCORE=scores.clip(1, 7)).to_csv(f"run_{code}.csv", index=False)
        about = ["--track", track, "--description", f"By {name}", "-o", f"runs/{name}.zip"]
        assert cli("pack", "run_EN.csv", "run_IT.csv", "--task", "kit", *about).code == 0
        times.append({"FILE": f"{name}.zip", "TIME": f"2020-01-{len(times) + 1:02}T00:00Z"})
        pd.DataFrame(times).to_csv("times.csv", index=False)

    # The first items are rated. One rater fails the check, so every item is one rater short.
    Path("task/raw").mkdir(parents=True)
    Path("task/task.toml").write_text(SETTINGS)
    Path("checks.csv").write_text("LANG,TEXT,EXPECTED\nen,Choose 7.,7\nit,Scegli 7.,7\n")
    write_items(80)
    lists = ["task", "batches", "--raters", 4, "--size", 20, "-o"]
    assert len(do(*lists, "first", "--checks", "checks.csv")["results"]) == 8
    collect("first", ["a", "b", "c", "careless"], survey)
    findings = do("task", "aggregate", "--resamples", 0)["findings"]
    assert [(one["kind"], one["ids"]) for one in findings] == [("failed check", ["careless"])] * 2
    assert do(*lists, "none")["results"] == []
    do("task", "aggregate", "--resamples", 0, "--exclude", "careless")
    assert {row["raters_needed"] for row in do(*lists, "again")["results"]} == {1}
    collect("again", ["d"], survey)
    do("task", "aggregate", "--resamples", 0)
    assert read("task/gold/pool_IT.tsv").set_index("ID").N.to_dict() == dict.fromkeys(list(TRUTH)[:80], 4)

    # They go out as the train and trial splits, before there is any test item.
    assert "translations" in cli("task", "release", "--task", "task", "--train", 0.8).err
    do("task", "release", "--train", 0.8, "--together", "ID", "-o", "kit")
    train = read("kit/train_EN.tsv")
    assert (len(train), list(Path("kit").glob("test*"))) == (64, [])
    assert all(
        text in Path("kit/README.md").read_text() for text in ("How concrete", "CC BY", "latest valid")
    )

    # The test items are rated later, and only they are listed.
    write_items(160)
    assert sum(row["items"] for row in do(*lists, "later")["results"]) == 160
    collect("later", list("abcd"), survey)
    do("task", "aggregate", "--resamples", 0)
    do("task", "release", "--add", "test", "-o", "kit")
    assert read("kit/train_EN.tsv").equals(train)
    assert_nothing_leaks("kit")

    # Runs come in, one team hands in again, and a typo is mended.
    hand_in("alpha/first", "open", 0.1)
    hand_in("beta", "open", 1)
    hand_in("acme", "closed", 1)
    hand_in("alpha/second", "open", 4)
    items = Path("task/raw/items_EN.tsv")
    items.write_text(items.read_text().replace("Teh enc", "The enc"))
    do("task", "aggregate", "--resamples", 0)
    do("task", "release", "--refresh", "-o", "kit")
    assert_nothing_leaks("kit")
    board = do("leaderboard", "runs", "--times", "times.csv", "--resamples", 50, "--unofficial")
    assert [
        (row["track"], row["team"], row.get("description"))
        for row in board["ranking"]
        if row["language"] == "en"
    ] == [
        ("open", "beta", "By beta"),
        ("open", "alpha", "By alpha/second"),
        ("closed", "withdrawn", None),
    ]
    assert not re.search("euclidean|acme", json.dumps(board))
    assert "still open" in cli("task", "publish", "--task", "task", "-o", "public").err
    assert not Path("public").exists()

    # The deadline passes.
    Path("task/task.toml").write_text(Path("task/task.toml").read_text().replace("2130", "2021"))
    do("task", "publish", "-o", "public")
    assert list(read("public/test_IT.tsv")) == ["ID", "TARGET", "TEXT", "SENSE", "SD", "N", "MEAN"]
    assert not any(re.search("acme|private|careless", path.read_text()) for path in Path("public").iterdir())
    official = do("score", "runs/beta.zip", "--resamples", 50)
    assert (
        json.loads(
            cli("score", "runs/beta.zip", "--task", "public", "--resamples", 50, "--format", "json").out
        )
        == official
    )
    final = do("leaderboard", "runs", "--times", "times.csv", "--resamples", 50)
    beta = next(row for row in final["results"] if row["team"] == "beta")
    assert (final["signature"], beta["euclidean"]) == (
        official["signature"],
        pytest.approx(official["results"][0]["euclidean"], abs=5e-4),
    )
