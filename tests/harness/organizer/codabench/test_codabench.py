import io
import json
import os
import re
import shutil
import zipfile
from pathlib import Path
from subprocess import PIPE, Popen, check_output

import pandas as pd
import pytest
import yaml

import concretext
from concretext.errors import MissingError, UsageError
from concretext.evaluation.withholding import with_live_metrics
from concretext.organizer.codabench import scorer
from concretext.progress import log
from concretext.tasks.loading import load_task

IMAGE_LIBRARIES = "1.26.4 1.11.4 2.2.3"
PROGRESS = re.compile(r".* \(\d+ s\)\n")
PACKED = [
    "attrs",
    "charset_normalizer",
    "concretext",
    "fastjsonschema",
    "jsonschema",
    "lazy_loader",
    "openpyxl",
    "rpds",
]


def unpack(bundle, folder, phase=0):
    """Lay a bundle out as Codabench's worker does."""
    with zipfile.ZipFile(bundle) as archive:
        settings = yaml.safe_load(archive.read("competition.yaml"))
        for key, place in {"scoring_program": "program", "reference_data": "input/ref"}.items():
            zipfile.ZipFile(io.BytesIO(archive.read(settings["tasks"][phase][key]))).extractall(
                folder / place
            )
    for place in ("input/res", "output"):
        (folder / place).mkdir()
    return settings


@pytest.fixture
def submit(toy, no_wheels, capsys, monkeypatch):
    """Export the toy task, and score runs in this process."""
    monkeypatch.setattr(log, "handlers", [])

    def run(runs):
        app = toy.folder / "app"
        unpack(concretext.export_task(toy.task, toy.folder / "bundle.zip"), app)
        for name, scores in runs.items():
            shutil.copy(scores if isinstance(scores, Path) else toy.run(name, scores), app / "input/res")
        code = scorer.main(app / "input", app / "output")
        written = {path.name: path.read_text("utf-8") for path in (app / "output").iterdir()}
        return code, written, "".join(capsys.readouterr())

    return run


def test_the_bundle_follows_the_contract(edition, no_wheels):
    edition.configure("# deadline = 2030", "deadline = 2130")
    edition.configure('"best"', '"last"')
    edition.configure('primary_metric = "spearman"', 'primary_metric = "euclidean"')
    edition.configure("withdrawn = []", 'withdrawn = ["Quitters"]')
    with pytest.raises(MissingError, match="task release"):
        concretext.export_task(edition.task)
    concretext.release(edition.task, "kit.zip")
    with zipfile.ZipFile(concretext.export_task(edition.task, start="2130-09-25T00:00-05:00")) as bundle:
        settings = yaml.safe_load(bundle.read("competition.yaml"))
        assert all(map(bundle.read, [settings["terms"], *(page["file"] for page in settings["pages"])]))
        assert bundle.read(settings["image"]).startswith(b"\x89PNG")
        [phase], [board] = settings["phases"], settings["leaderboards"]
        assert bundle.read(phase["starting_kit"]) == Path("kit.zip").read_bytes()
    assert (settings["version"], settings["docker_image"]) == (2, "codalab/codalab-legacy:py312")
    assert (phase["start"], phase["end"]) == ("2130-09-25 05:00:00", "2130-10-02 21:59:59")
    assert (phase["max_submissions"], board["submission_rule"]) == (4, "Force_Last")
    assert [board["columns"][0][key] for key in ("key", "index", "sorting")] == ["euclidean_es", 0, "asc"]


def test_every_column_gets_a_number_even_for_a_constant_or_missing_language(submit, toy):
    toy.configure('primary_metric = "euclidean"')
    code, written, _ = submit({"run_IT.tsv": [4] * toy.size})
    scores = json.loads(written["scores.json"])
    columns = yaml.safe_load(zipfile.Path(toy.folder / "bundle.zip", "competition.yaml").read_text())
    assert (code, set(scores)) == (0, {column["key"] for column in columns["leaderboards"][0]["columns"]})
    assert (scores["spearman_it"], scores["spearman_en"], scores["pearson_en"]) == (-1, -1, -1)
    assert scores["euclidean_mean"] == round((scores["euclidean_it"] + scores["euclidean_en"]) / 2, 3)
    assert scores["euclidean_it"] < scores["euclidean_en"] == pytest.approx(6 * toy.size**0.5)


def test_several_runs_in_one_submission_get_no_score(submit, toy):
    code, written, said = submit({"a_IT.tsv": toy.scores(), "b_IT.tsv": toy.scores(seed=1)})
    assert (code, written) == (1, {})
    assert said.endswith("it holds 2 runs in 'it'. Upload one at a time.\n")


def test_the_output_shows_no_item_and_no_slice_small_enough_to_give_one_away(submit, toy):
    path = toy.task / "test_it.tsv"
    path.write_text(path.read_text().replace("\tN\t", "\tLONE\t", 1))
    code, written, said = submit({"run_IT.tsv": toy.scores()})
    assert (code, set(written)) == (0, {"scores.json", "detailed_results.html"})
    rows = {line.split("|")[3].strip(): line for line in said.splitlines() if line.startswith("| run")}
    assert {value for value, line in rows.items() if re.search(r"\d\.\d{3}", line)} == {"all", "V"}
    assert written["detailed_results.html"].count("withheld") == 2
    assert not re.search("Perché|lemma0", said + "".join(written.values()))


@pytest.mark.parametrize(("primary", "shown"), [("pearson", {"pearson"}), ("mae", {"pearson", "mae"})])
def test_no_error_metric_is_shown_unless_it_ranks(submit, toy, primary, shown):
    metrics = {"pearson": "Pearson", "mae": "MAE", "mse": "MSE", "r2": "R²", "euclidean": "Euclidean"}
    toy.configure(f'metrics = {list(metrics)}\nprimary_metric = "{primary}"')
    code, written, said = submit({"run_IT.tsv": toy.scores()})
    assert (code, {key.split("_")[0] for key in json.loads(written["scores.json"])}) == (0, shown)
    board = zipfile.Path(toy.folder / "bundle.zip", "competition.yaml").read_text()
    for text in (said, written["detailed_results.html"], board):
        assert {name for name, title in metrics.items() if title in text} == shown


def test_the_scorer_knows_headerless_runs_and_unscored_and_unrated_items(submit, toy):
    toy.configure('headerless = ["target", "id", "score"]', "unscored = { it = [1] }")
    gold = pd.read_csv(toy.task / "test_it.tsv", sep="\t")
    gold.assign(MEAN=gold.MEAN.mask(gold.ID == 2)).to_csv(toy.task / "test_it.tsv", sep="\t", index=False)
    run = gold.assign(SCORE=toy.scores())[["TARGET", "ID", "SCORE"]][2:]
    run.to_csv(toy.folder / "run_IT.tsv", sep="\t", index=False, header=False)
    code, written, _ = submit({"run_IT.tsv": toy.folder / "run_IT.tsv"})
    expected = round(run.SCORE.corr(gold.MEAN), 3)
    assert (code, json.loads(written["scores.json"])["pearson_it"]) == (0, expected)


def test_the_bundle_follows_the_phases_and_holds_back_the_later_kit(
    edition, no_wheels, cli, tmp_path, monkeypatch
):
    edition.add_phases()
    concretext.release(edition.task, "practice.zip")
    said = cli("task", "export", "--task", edition.task, "-o", "bundle.zip").err
    assert "release --phase evaluation" in said
    monkeypatch.setattr(log, "handlers", [])
    for index, split in enumerate(["dev", "test"]):
        settings = unpack("bundle.zip", tmp_path / split, index)
        gold = edition.gold(split)
        gold.assign(SCORE=gold.MEAN)[["ID", "SCORE"]].to_csv(tmp_path / split / "input/res/run_ES.csv")
        assert scorer.main(tmp_path / split / "input", tmp_path / split / "output") == 0
        assert json.loads((tmp_path / split / "output/scores.json").read_text())["spearman_es"] == 1
    keys = ("name", "start", "end", "max_submissions", "tasks", "starting_kit")
    assert [[phase.get(key) for key in keys] for phase in settings["phases"]] == [
        ["Practice round", "2130-09-01 00:00:00", "2130-09-20 23:59:59", 100, [0], "starting_kit.zip"],
        ["evaluation", "2130-09-21 00:00:00", "2130-10-02 21:59:59", 2, [1], None],
    ]
    assert zipfile.Path("bundle.zip", "starting_kit.zip").read_bytes() == Path("practice.zip").read_bytes()

    alone = unpack(concretext.export_task(edition.task, phase="evaluation"), tmp_path / "alone")
    assert [(phase["name"], "starting_kit" in phase) for phase in alone["phases"]] == [("evaluation", True)]
    edition.configure('split = "test"\ndeadline', 'split = "test"\nstart = 2130-09-10T00:00:00Z\ndeadline')
    with pytest.raises(UsageError, match="must end before evaluation starts"):
        concretext.export_task(edition.task)


def test_export_says_how_to_get_the_libraries_and_replaces_only_a_bundle(toy, tmp_path):
    with pytest.raises(MissingError, match=r"--wheels wheels:\npip download .*--python-version 3\.12"):
        concretext.export_task(toy.task, tmp_path / "bundle.zip", wheels=tmp_path)
    assert not (tmp_path / "bundle.zip").exists()
    concretext.pack(toy.run("run_IT.tsv", toy.scores()), tmp_path / "team.zip", task=toy.task)
    with pytest.raises(UsageError, match="is not replaced"):
        concretext.export_task(toy.task, tmp_path / "team.zip")


@pytest.mark.real_data
def test_in_the_image_the_scorer_agrees_with_score_on_every_case(needs, cli, tmp_path, monkeypatch):
    cases = Path(needs(os.environ.get("CONCRETEXT_TEST_CASES"), "CONCRETEXT_TEST_CASES"))
    python = Path(needs(os.environ.get("CONCRETEXT_TEST_PY312"), "CONCRETEXT_TEST_PY312")).absolute()
    probe = (
        "import importlib.metadata as m, importlib.util as u, sys\n"
        "print(*sys.version_info[:2], *map(m.version, ['numpy', 'scipy', 'pandas']), "
        f"*filter(u.find_spec, {PACKED}))"
    )
    assert check_output([python, "-Ic", probe], text=True).strip() == f"3 12 {IMAGE_LIBRARIES}"

    monkeypatch.chdir(tmp_path)
    app = tmp_path / "app"
    unpack(concretext.export_task(lang="it"), app)
    command = yaml.safe_load((app / "program/metadata.yaml").read_text())["command"].split()
    assert command[0] == "python3"
    command = [python, *(part.replace("/app", str(app), 1) for part in command[1:])]
    files = [path for kind in ("same", "refused", "board") for path in (cases / kind).rglob("*.*")]
    assert len(files) >= 32
    for path in sorted(files):
        if path.suffix == ".zip":
            shutil.copy(path, "submission.zip")
        else:
            with zipfile.ZipFile("submission.zip", "w") as upload:
                upload.write(path, path.name)
        for place in (app / "input/res", app / "output"):
            shutil.rmtree(place)
            place.mkdir()
        shutil.unpack_archive("submission.zip", app / "input/res")
        with Popen(command, env={"PYTHONUTF8": "1"}, stdout=PIPE, stderr=PIPE, encoding="utf-8") as hosted:
            local = cli("score", "submission.zip", "--resamples", 0)
            out, err = hosted.communicate()
        assert hosted.returncode == local.code, err
        assert PROGRESS.sub("", err) == PROGRESS.sub("", local.err)
        assert (local.code == 1) == (path.parent.name in ("refused", "broken")), path
        if local.code:
            assert not any((app / "output").iterdir())
        else:
            report = concretext.score("submission.zip", task=with_live_metrics(load_task()))
            assert out.strip() == report.public().render("markdown").strip()
            exact = report.to_frame().iloc[0]
            expected = {
                f"{m}_it": -1 if pd.isna(exact[m]) else round(exact[m], 3) for m in ("spearman", "pearson")
            }
            assert json.loads((app / "output/scores.json").read_text()) == pytest.approx(expected, abs=1e-12)
