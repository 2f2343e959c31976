"""Every command and its Python counterpart, at the usual size and ten times it, as a Markdown table.

The baseline is a process that only imports pandas and reads the command's input.
"""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from fixtures import write_gold, write_run
from timing import CONCRETEXT, measure, python

import concretext

ITEMS, TEAMS, RATERS = 450, 15, 30
REPEATS = 3
GOLD, MINE = 'gold="gold_IT.tsv"', 'plugins="systems"'
READ_WITH_PANDAS = """
import glob, sys, pandas
for path in glob.glob(sys.argv[1]):
    pandas.read_csv(path, sep="\\t")
"""

# The command, its counterpart in the `concretext` package, and the files that it reads.
JOBS = [
    ("validate a_IT.tsv --gold gold_IT.tsv", f'validate("a_IT.tsv", {GOLD})', "*_IT.tsv"),
    ("pack a_IT.tsv --gold gold_IT.tsv -o t.zip", f'pack("a_IT.tsv", "t.zip", {GOLD})', "*_IT.tsv"),
    ("score a_IT.tsv --gold gold_IT.tsv", f'score("a_IT.tsv", {GOLD})', "*_IT.tsv"),
    ("score a_IT.tsv --gold gold_IT.tsv --format html", f'score("a_IT.tsv", {GOLD}).to_html()', "*_IT.tsv"),
    ("compare a_IT.tsv b_IT.tsv --gold gold_IT.tsv", f'compare("a_IT.tsv", "b_IT.tsv", {GOLD})', "*_IT.tsv"),
    ("leaderboard teams --gold gold_IT.tsv", f'leaderboard("teams", {GOLD})', "teams/*/*"),
    (
        "leaderboard teams --gold gold_IT.tsv --format html",
        f'leaderboard("teams", {GOLD}).to_html()',
        "teams/*/*",
    ),
    ("analyze teams --gold gold_IT.tsv", f'analyze("teams", {GOLD})', "teams/*/*"),
    (
        "run mine gold_IT.tsv --plugins systems -o r.tsv",
        f'run("mine", "gold_IT.tsv", "r.tsv", {MINE})',
        "gold*",
    ),
    ("crossval mine gold_IT.tsv --plugins systems", f'crossval("mine", "gold_IT.tsv", {MINE})', "gold*"),
    (
        "rate --file text.txt --lang it --system mine --plugins systems",
        f'rate(open("text.txt", "rb"), "it", "mine", {MINE})',
        "text.txt",
    ),
    (
        "task batches --task edition --raters 40 --size 50",
        'batches("edition", raters=40, size=50)',
        "edition/raw/*",
    ),
    ("task aggregate --task edition", 'aggregate(task="edition")', "edition/raw/*"),
    ("task audit --task edition", 'audit("edition")', "edition/gold/*.tsv"),
    ("task release --task edition", 'release("edition")', "edition/gold/*.tsv"),
    ("task export --task released", 'export_task("released")', "released/gold/t*.tsv"),
    ("task publish --task finished", 'publish("finished")', "finished/gold/t*.tsv"),
    ("data add wikihow-it text.txt", 'resources.add("wikihow-it", "text.txt")', "text.txt"),
]
UNSIZED_JOBS = [
    ("--help", "__version__", ""),
    ("systems", "list_systems()", ""),
    ("data list", "resources.catalogue()", ""),
    ("new-system other", 'new_system("other")', ""),
    ("check-system mine --plugins systems", f'check_system("mine", {MINE})', ""),
    ("task init other", 'init_task("other")', ""),
]


def prepare(folder: Path, size: int) -> Path:
    gold = write_gold(folder / "gold_IT.tsv", size)
    for seed, name in enumerate(["a", "b", *(f"teams/team{n}/run" for n in range(TEAMS))]):
        write_run(folder / f"{name}_IT.tsv", gold, seed)
    items = pd.read_csv(gold, sep="\t").rename(columns={"testset_idx": "ID"})
    (folder / "text.txt").write_text("\n\n".join(items["TEXT"]), encoding="utf-8")
    concretext.new_system("mine", folder / "systems")

    ratings = items[["ID", "AVG"]].merge(pd.Series(range(RATERS), name="RATER"), how="cross")
    ratings["RATING"] = np.random.default_rng(0).normal(ratings.pop("AVG")).round().clip(1, 7)
    for task in (folder / "edition", folder / "released"):
        concretext.init_task(task, languages="it")
        items.drop(columns="AVG").to_csv(task / "raw/items_IT.tsv", sep="\t", index=False)
        ratings.to_csv(task / "raw/ratings_IT.tsv", sep="\t", index=False)
        concretext.aggregate(task=task, resamples=0)
    concretext.release(folder / "released", folder / "kit")
    concretext.export_task(folder / "released", folder / "first.zip")  # downloads its wheels, once
    rules = shutil.copytree(folder / "released", folder / "finished") / "task.toml"
    rules.write_text("public_gold = true\n" + rules.read_text(encoding="utf-8"), encoding="utf-8")
    return folder


def row(job: tuple[str, str, str], folders: list[Path]) -> str:
    command, call, inputs = job
    # `data add` must find its resource absent each time.
    own_home = ("env", "CONCRETEXT_HOME=home") if command.startswith("data") else ()
    module = "concretext.resources" if call.startswith("resources") else "concretext"
    ways = [
        [*own_home, *CONCRETEXT, *shlex.split(command)],
        [*own_home, *python(f"import {module}; concretext.{call}")],
        python(READ_WITH_PANDAS, inputs),
    ]
    cells = [str(measure(way, REPEATS, folder)) for folder in folders for way in ways]
    words = command.split()
    name = " ".join(words[: 2 if words[0] in ("task", "data") else 1]) + (", HTML" if "html" in words else "")
    return f"| `{name}` | {' | '.join(cells + [''] * (6 - len(cells)))} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folders = [prepare(Path(scratch, str(size)), size) for size in (ITEMS, 10 * ITEMS)]
        print("| Command | Shell | Python | Baseline | Shell, 10x | Python, 10x | Baseline, 10x |")
        print("|---|" + "--:|" * 6)
        for job in [*JOBS, *UNSIZED_JOBS]:
            if job[0].startswith(tuple(sys.argv[1:]) or ""):
                print(row(job, folders if job in JOBS else folders[:1]), flush=True)
