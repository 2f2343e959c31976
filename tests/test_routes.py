"""Two routes to one job give one answer."""

import json
from pathlib import Path

import pandas as pd
import pytest

import concretext

pytestmark = pytest.mark.usefixtures("in_empty_folder")

FORM_LENGTH = 'def predict(self, items): return items["form"].str.len().clip(1, 7).to_numpy(float)'


@pytest.mark.parametrize("name", ["toy", pytest.param("contextual-fast", marks=pytest.mark.hub)])
def test_a_name_an_object_and_a_saved_system_agree(plugin, name):
    root = plugin()
    items = concretext.run(name, "trial", task="sample", lang="it", plugins=root, save="saved").to_frame()
    text = concretext.rate("Lei ha una casa. Sono le sei.", "it", name, plugins=root)
    for other in (concretext.load_system(name, plugins=root), "saved"):
        again = concretext.rate("Lei ha una casa. Sono le sei.", "it", other, plugins=root)
        assert (again.mean, again.words) == (text.mean, text.words)
        assert concretext.run(other, "trial", task="sample", lang="it", plugins=root).to_frame().equals(items)


def test_the_command_line_and_python_agree(cli, memoriser):
    system = ["--task", "sample", "--plugins", memoriser, "--set", "shift=0.5"]
    options = {"task": "sample", "plugins": memoriser, "parameters": {"shift": 0.5}}
    assert cli("run", "memoriser", "test", *system, "-o", "a.tsv").code == 0
    concretext.run("memoriser", "test", "b.tsv", **options)
    for ending in ("tsv", "tsv.record.json"):
        assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()
    for command, report in [
        (["score", "a.tsv", "--task", "sample"], concretext.score("a.tsv", task="sample")),
        (["crossval", "memoriser", "trial", *system], concretext.crossval("memoriser", "trial", **options)),
        (
            ["rate", "Dogs chase ideas.", "--lang", "en", "--system", "memoriser", *system],
            concretext.rate("Dogs chase ideas.", "en", "memoriser", **options),
        ),
    ]:
        assert json.loads(cli(*command, "--format", "json").out) == json.loads(report.render("json"))


def test_run_and_audit_agree_on_where_a_target_is(cli, plugin, items_file):
    rows = [
        ("car", 1, "Be careful with the car ."),
        ("leaf", 1, "The leaves fell ."),
        ("hammer", 1, "The idea was good ."),
        ("art", 1, "The article on art ."),
    ]
    items = items_file(rows)
    err = cli("run", "toy", items, "--plugins", plugin(body=FORM_LENGTH), "-o", "run.tsv").err
    assert pd.read_csv("run.tsv", sep="\t")["SCORE"].tolist() == [3, 6, 4, 3]
    listed = [int(line.split()[1].rstrip(":")) - 1 for line in err.splitlines() if line.startswith("  line")]
    found = [int(one.ids[0]) for one in concretext.audit(gold=items).findings if one.kind == "index"]
    assert listed == found == [1, 3, 4]
