import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from concretext.plugins.benchmark import words
from concretext.plugins.benchmark.sets import rated_sets
from scipy.stats import spearmanr
from toy_plugins import MEMORISER

import concretext
from concretext.errors import UsageError
from concretext.resources.catalogue import RemoteFile, catalogue
from concretext.resources.rated import part_of
from concretext.storage import file_hash

WORDS = [f"{'x' * (n % 9)}{a}{b}" for n, (a, b) in enumerate((a, b) for a in "bcdfghjk" for b in "aeioulmn")]
RATINGS = dict(zip(WORDS, np.random.default_rng(0).uniform(1, 5, len(WORDS)).round(2).tolist(), strict=True))
TEST_WORDS = [word for word in WORDS if part_of(word) == "test"]
SENTENCES = {
    f"The {first} and the {second}.": RATINGS[first] for first, second in zip(WORDS, WORDS[5:], strict=False)
}

# Scores by length, and writes down each target that it is given.
COUNTER = """
def __init__(self, shift: float = 0.0):
    self.shift = shift

def predict(self, items):
    with open(os.environ["SEEN"], "a") as seen:
        seen.writelines(f"{target}\\n" for target in items["target"])
    if len(pathlib.Path(os.environ["SEEN"]).read_text().split()) > int(os.environ.get("STOP_AFTER", 9999)):
        raise KeyboardInterrupt
    return 6 - 0.4 * items["target"].str.len().to_numpy(float) + self.shift
"""


@pytest.fixture(autouse=True)
def norms(home, tmp_path, monkeypatch):
    def table(header, ratings):
        return header + "".join(f"\n{item}\t{rating}" for item, rating in ratings.items())

    texts = {
        "brysbaert": table("Word\tConc.M", RATINGS),
        "mrc": table("Word\tConcreteness", {word: 700 - 100 * rating for word, rating in RATINGS.items()}),
        "guasch": table("word\tconcreteness", RATINGS),
        "tuckute": table(
            "sentence\tPhysical\tSense", {text: f"{rating}\t7" for text, rating in SENTENCES.items()}
        ),
    }
    for name, text in texts.items():
        (home / name).write_text(text)
        file = RemoteFile(name, len(text), file_hash(home / name), url="")
        monkeypatch.setitem(catalogue(), name, replace(catalogue()[name], files=(file,)))
    monkeypatch.setitem(
        catalogue(), "bonin", replace(catalogue()["bonin"], files=(RemoteFile("b", 1, "", ""),))
    )
    monkeypatch.setattr(words, "_labelled_words", lambda language: frozenset(TEST_WORDS[:10]))
    monkeypatch.setenv("SEEN", str(tmp_path / "seen"))


@pytest.fixture
def study(tmp_path, plugin):
    folder = plugin("toy", COUNTER, "batch_size = 10")

    def run(seed=0, **settings):
        (tmp_path / "seen").write_text("")
        settings = {"systems": "toy", "tasks": "brysbaert", "plugins": folder} | settings
        report = concretext.reproduce(
            "benchmark", into=tmp_path / "out", resamples=50, seed=seed, settings=settings
        )
        run.seen = (tmp_path / "seen").read_text().split()
        return report

    return run


def figures(report):
    return {(row["task"], row["system"], row["subset"]): row for row in report.to_dict()["results"]}


def by_length(chosen):
    return spearmanr([-len(word) for word in chosen], [RATINGS[word] for word in chosen]).statistic


def test_a_users_system_is_scored_on_the_test_words_and_on_the_unseen_ones(study, tmp_path):
    report = study()
    found = figures(report)
    for subset, chosen in {"all": TEST_WORDS, "unseen": TEST_WORDS[10:]}.items():
        row = found["brysbaert", "toy", subset]
        assert (row["n"], row["spearman"]) == (len(chosen), pytest.approx(by_length(chosen)))
        assert row["spearman_ci"][0] < row["spearman"] < row["spearman_ci"][1]
    scored = concretext.score(
        tmp_path / "out/benchmark/brysbaert-test/toy.tsv", task="brysbaert", resamples=0
    )
    assert scored.to_dict()["results"][0]["spearman"] == pytest.approx(by_length(TEST_WORDS))
    published = study(tasks="guasch").render("markdown")
    assert all(text in published for text in ("0.83", "van Paridon"))


def test_the_look_up_never_uses_the_norms_that_it_is_scored_on(study):
    assert all(rated.look_up != rated.name for rated in rated_sets().values())
    assert figures(study())["brysbaert", "look-up", "all"]["spearman"] == pytest.approx(
        -1
    )  # as the toy MRC is


def test_a_system_that_uses_the_norms_is_marked(study):
    report = study(systems="toy,baseline-2")
    marked = {system: row["uses_these_norms"] for (_, system, _), row in figures(report).items()}
    assert marked == {"toy": False, "baseline-2": True, "look-up": False}
    assert report.render("markdown").count("(uses these norms)") == 2


def test_a_sentence_gets_the_mean_of_its_content_words(study):
    texts = [text for text in SENTENCES if part_of(text) == "test"]
    expected = spearmanr([-len(text) for text in texts], [SENTENCES[text] for text in texts]).statistic
    found = figures(study(tasks="tuckute"))
    assert found["tuckute", "toy", "all"]["spearman"] == pytest.approx(
        expected, abs=0.02
    )  # ties may round apart
    assert len(study.seen) == 2 * len(texts)


def test_a_sample_is_seeded_and_a_larger_one_builds_on_it(study):
    study(sample=20)
    first = study.seen
    assert figures(study(sample=30))["brysbaert", "toy", "all"]["n"] == 30
    assert (len(first), len(study.seen), set(first) & set(study.seen)) == (20, 10, set())
    study(sample=20, fresh=True)
    assert study.seen == first
    study(sample=20, seed=1)
    assert set(study.seen) != set(first)


def test_a_stopped_study_goes_on_where_it_stopped(study, monkeypatch):
    monkeypatch.setenv("STOP_AFTER", "25")
    with pytest.raises(KeyboardInterrupt):
        study()
    monkeypatch.delenv("STOP_AFTER")
    assert figures(study())["brysbaert", "toy", "all"]["spearman"] == pytest.approx(by_length(TEST_WORDS))
    assert study.seen == TEST_WORDS[20:]
    study()
    assert study.seen == []


@pytest.mark.parametrize("change", ["weights", "parameter"])
def test_old_scores_are_not_used_after_a_change(study, tmp_path, change):
    study()
    if change == "weights":
        (tmp_path / "plugins/toy/weights.bin").write_text("new")
    study(**{"toy.shift": 0.5} if change == "parameter" else {})
    assert study.seen == TEST_WORDS


def test_an_edited_run_changes_no_figure(study, tmp_path):
    before = figures(study())
    run = tmp_path / "out/benchmark/brysbaert-test/toy.tsv"
    run.write_text(run.read_text().replace("\t3.", "\t1."))
    assert figures(study()) == before


def test_an_edit_to_the_script_of_a_command_gives_the_new_figure(study, tmp_path):
    script, found = tmp_path / "rater.py", []
    for sign in "-+":
        script.write_text(
            f"import json, sys\nfor line in sys.stdin: print(3 {sign} len(json.loads(line)['target']) / 8)"
        )
        report = study(systems="command", **{"command.command": f'"{sys.executable}" "{script}"'})
        found.append(figures(report)["brysbaert", "command", "all"]["spearman"])
    assert found == pytest.approx([by_length(TEST_WORDS), -by_length(TEST_WORDS)])


def test_a_system_that_must_be_fitted_sees_only_the_trial_split(study, plugin, tmp_path):
    folder = plugin("memoriser", MEMORISER, "must_fit = true")
    row = figures(study(systems="memoriser"))["brysbaert", "memoriser", "all"]
    assert row["spearman"] == pytest.approx(by_length(TEST_WORDS))
    assert row["note"] == f"Fitted on {len(WORDS) - len(TEST_WORDS)} items of the trial split."
    concretext.run("memoriser", "test", task="sample", save=tmp_path / "kept", plugins=folder)
    assert figures(study(systems=str(tmp_path / "kept")))["brysbaert", "kept", "all"]["note"] == ""


def test_what_cannot_run_is_listed_and_the_rest_goes_on(study, cli, tmp_path):
    options = ["--system", "toy", "--plugins", tmp_path / "plugins", "--set", "tasks=bonin,guasch,brysbaert"]
    outcome = cli(
        "reproduce", "benchmark", "--into", tmp_path, "--resamples", 0, "--format", "json", *options
    )
    report = json.loads(outcome.out)
    assert (outcome.code, [row["task"] for row in report["not_run"]]) == (2, ["bonin"])
    assert {(row["task"], row["system"]) for row in report["results"]} == {
        ("guasch", "look-up"),  # the toy system has no Spanish
        ("brysbaert", "look-up"),
        ("brysbaert", "toy"),
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tasks": "brysbart"}, "Did you mean 'brysbaert'"),
        ({"systems": "toi"}, "Did you mean 'toy'"),
        ({"smaple": 5}, "no setting 'smaple'"),
        ({"toy.shfit": 5}, "Did you mean 'shift'"),
        ({"sample": -1}, "0 for all"),
        ({"split": "dev"}, "test, trial"),
        ({"lang": "it"}, "no benchmark language"),
    ],
)
def test_a_wrong_setting_is_refused(study, settings, message):
    with pytest.raises(UsageError, match=message):
        study(**settings)
