import json
from pathlib import Path

import pytest

import concretext
from concretext.errors import InputError

pytestmark = pytest.mark.usefixtures("in_empty_folder")

INDEX_AS_SCORE = 'def predict(self, items): return items["token_index"] + 1'


def test_run_lists_items_whose_index_is_at_another_word_and_exits_0(cli, plugin, items_file):
    rows = [
        ("hammer", 1, "The idea was good."),
        ("leaf", 1, "The leaves fell."),
        ("dog", 2, "The dog barked."),
        ("kick the bucket", 1, "He kicked the bucket."),
    ]
    outcome = cli("run", "toy", items_file(rows), "--plugins", plugin(body=INDEX_AS_SCORE), "-o", "run.tsv")
    assert outcome.code == 0
    assert [line.strip() for line in outcome.err.splitlines() if line.startswith("  line")] == [
        "line 2: 'hammer' was not found in its sentence; token 1 is 'idea'.",
        "line 4: 'dog' is token 1, not 2, and is scored there.",
    ]
    assert [line.split("\t")[-1] for line in Path("run.tsv").read_text().splitlines()[1:]] == ["2.0"] * 4
    assert json.loads(Path("run.tsv.record.json").read_text())["doubtful_indexes"] == 2


def test_a_long_list_is_cut_short(cli, plugin, items_file):
    rows = [("hammer", 1, "The idea was good.")] * 40
    err = cli("run", "toy", items_file(rows), "--plugins", plugin(), "-o", "run.tsv").err
    assert ("in 40 items" in err, err.count("  line"), "and 15 more" in err) == (True, 25, True)


@pytest.mark.parametrize(
    ("target", "text", "language", "index"),
    [
        ("dog", "I saw two dogs.", "en", 3),
        ("cat", "In that category, the cat won.", "en", 4),
        ("kick the bucket", "At last he kicked the bucket.", "en", 3),
        ("acqua", "Versa poi l'acqua.", "it", 2),
    ],
)
def test_a_target_that_stands_once_needs_no_index(items_file, target, text, language, index):
    for row, header in [
        ((target, text), ("TARGET", "TEXT")),
        ((target, "", text), ("TARGET", "INDEX", "TEXT")),
    ]:
        items, _ = concretext.load_items(items_file([row], header, "items.tsv"), lang=language)
        assert items["token_index"].tolist() == [index]


def test_without_an_index_an_absent_target_is_refused(items_file):
    with pytest.raises(InputError, match=r"line 3: 'dog' .*not found.*INDEX"):
        concretext.load_items(items_file([("dog", "A dog."), ("dog", "A cat.")], ("TARGET", "TEXT")))


def test_without_an_index_the_first_of_two_places_is_scored_and_listed(cli, plugin, items_file):
    items = items_file([("dog", "A dog."), ("dog", "Oh, a dog met two dogs.")], ("TARGET", "TEXT"))
    outcome = cli("run", "toy", items, "--plugins", plugin(body=INDEX_AS_SCORE), "-o", "run.tsv")
    assert "line 3: 'dog' stands 2 times, and the first is scored." in outcome.err
    assert Path("run.tsv").read_text().split()[-1] == "3.0"


def test_without_a_target_column_the_whole_text_is_the_target(plugin, items_file):
    items = items_file([(" A dog. ", 2), ("No, a cat", 5)], ("TEXT", "MEAN"))
    root = plugin(body='def predict(self, items): return items["form"].str.len() / 3')
    assert concretext.run("toy", items, "run.tsv", plugins=root).scores[0].tolist() == [2, 3]
    assert concretext.validate("run.tsv", gold=items).valid


def test_accents_reach_a_system_composed(items_file):
    items, _ = concretext.load_items(items_file([("citta\u0300", 1, "La citta\u0300")], name="a_IT.tsv"))
    assert items[["target", "text"]].to_numpy().tolist() == [["città", "La città"]]


def test_an_item_that_two_splits_share_is_left_out_of_the_training(cli, memoriser, tmp_path):
    (tmp_path / "task.toml").write_text(
        'languages = ["en"]\nscale = { min = 1, max = 7 }\n'
        '[splits.trial]\nen = "trial.tsv"\n[splits.test]\nen = "test.tsv"\n'
    )
    for split, words in {"trial": ["air bag", "idea"], "test": ["airbag", "dog"]}.items():
        (tmp_path / f"{split}.tsv").write_text(
            "TARGET\tTEXT\tMEAN\n" + "".join(f"{one}\t{one}\t5\n" for one in words)
        )
    options = ("--task", tmp_path, "--plugins", memoriser, "--train", "trial", "-o", tmp_path / "run.tsv")
    outcome = cli("run", "memoriser", "test", *options)
    assert outcome.code == 0 and "Left out 1 training item" in outcome.err
    assert "is trained on 2" in cli("run", "memoriser", "trial", *options).err
