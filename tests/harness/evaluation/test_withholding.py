"""What a public leaderboard shows must not single out a few ratings."""

import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import concretext
from concretext.evaluation.withholding import unsafe_subsets
from concretext.reports import FORMATS
from concretext.tables.table import Table
from concretext.tasks.items import Items
from concretext.tasks.loading import load_task


def shown_sizes(folder, **options):
    board = concretext.leaderboard(folder / "subs", task=folder / "task", resamples=100, **options)
    results = board.to_dict()["results"]
    return [
        row["n"]
        for row in results
        if any(row[key] for key in row if key.startswith(("eucl", "spear", "pear")))
    ]


def test_every_format_is_rounded_unless_the_organizer_asks(faults):
    public, exact = (
        concretext.leaderboard(faults / "boards/four-runs", task="sample", resamples=100, exact=flag)
        for flag in (False, True)
    )
    for format in set(FORMATS) - {"html"}:
        assert not re.search(r"\d\.\d{4}", public.render(format)), format
        assert "private" not in public.render(format).lower()
        assert "private" in exact.render(format).lower(), format
    assert not re.search(r'data-value="\d+\.\d{4}', public.to_html())
    assert "Private leaderboard" in exact.to_html()
    assert re.search(r"\d\.\d{9}", exact.render("json"))
    pd.testing.assert_frame_equal(public.to_frame(), exact.to_frame())


def test_ranks_follow_the_exact_values(toy):
    toy.configure('primary_metric = "mae"')
    for team, error in {"a": 0.10002, "b": 0.10001}.items():
        toy.run(f"teams/{team}/r_it.tsv", 4 + (toy.ratings["test", "it"] - 4) * (1 - error))
    document = json.loads(
        concretext.leaderboard(toy.folder / "teams", task=toy.task, resamples=0).render("json")
    )
    first, second = document["ranking"]
    assert (first["team"], second["rank"], first["value"]) == ("b", 2, second["value"])


def test_a_small_subset_is_withheld_and_so_is_what_would_give_it_away(faults):
    everything = shown_sizes(faults / "boards/small-slice", exact=True)
    whole, *subsets = shown_sizes(faults / "boards/small-slice")
    assert 3 in everything
    assert min(subsets, default=10) >= 10 and whole - sum(subsets) >= 10


def test_subsets_that_differ_by_one_item_are_not_both_shown(faults):
    folder = faults / "boards/overlapping-slices"
    assert {15, 16} <= set(shown_sizes(folder, exact=True))
    assert len({15, 16} & set(shown_sizes(folder))) == 1


def test_a_pooled_subset_is_withheld_if_any_language_withholds_it(toy):
    toy.configure("public_gold = true")
    gold = toy.task / "test_it.tsv"
    gold.write_bytes(gold.read_bytes().replace(b"\tN\t", b"\tV\t", 27))
    for language in ("en", "it"):
        toy.run(f"teams/a/r_{language}.tsv", toy.scores(language=language))
    results = concretext.leaderboard(toy.folder / "teams", task=toy.task, resamples=0).to_dict()["results"]
    assert {(row["language"], row["pos"]) for row in results if row["euclidean"]} == {
        ("en", "all"), ("en", "N"), ("en", "V"), ("it", "all"), ("all", "all"),
    }  # fmt: skip


def items_with(folder, columns):
    (folder / "task.toml").write_text(
        f'languages = ["en"]\nbreakdown = {list(columns)}\nscale = {{min = 1, max = 7}}'
    )
    cells = [list(map(str, column)) for column in columns.values()]
    return Items(load_task(folder), "en", Table("gold", list(columns), cells, range(len(cells[0]))))


@pytest.mark.parametrize("seed", range(20))
def test_no_sum_or_difference_of_shown_subsets_covers_fewer_than_ten_items(tmp_path, seed):
    generator = np.random.default_rng(seed)
    first = generator.choice(3, 60, p=generator.dirichlet([3, 3, 3]))
    columns = {
        name: np.where(generator.random(60) < share, generator.choice(2, 60), first)
        for name, share in {"A": 0, "B": 0.15, "C": 0.5}.items()
    }
    hidden = set(unsafe_subsets(items_with(tmp_path, columns)))
    shown = [
        cells == value
        for name, cells in columns.items()
        for value in set(cells)
        if (name, str(value)) not in hidden
    ]
    vectors = np.array([np.ones(60), *shown])
    covered = np.count_nonzero(np.array(list(product((-1, 0, 1), repeat=len(vectors)))) @ vectors, axis=1)
    assert covered[covered > 0].min() >= 10


def test_crossed_columns_with_fair_subsets_are_all_shown(tmp_path):
    rows = np.arange(120)
    assert not list(unsafe_subsets(items_with(tmp_path, {"POS": rows % 2, "GENRE": rows // 12})))
    assert not list(unsafe_subsets(items_with(tmp_path, {"GENRE": rows // 10})))
