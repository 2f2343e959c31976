"""`score` and `leaderboard` against pandas, scipy and jsonschema, on made-up files."""

import tempfile
from pathlib import Path

from fixtures import write_gold, write_run
from timing import CONCRETEXT, measure, python, report

from concretext.storage import bundled

BARE_SCRIPT = """
import sys, numpy as np, pandas as pd
from scipy import stats
gold, run = (pd.read_csv(path, sep="\\t") for path in sys.argv[1:3])
if sys.argv[3:]:
    import json, jsonschema
    validator = jsonschema.Draft7Validator(json.load(open(sys.argv[3])))
    for row in run.to_dict("records"):
        validator.validate(row)
both = gold.merge(run[["testset_idx", "SCORE"]], on="testset_idx")
for part in [both, *(group for _, group in both.groupby("POS"))]:
    x, y = part["SCORE"], part["AVG"]
    print(stats.spearmanr(x, y)[0], stats.pearsonr(x, y)[0], np.linalg.norm(x - y))
"""

SCIPY_BOOTSTRAP = """
import sys, pathlib, pandas as pd
from scipy import stats
def spearman(x, y, axis):
    return stats.pearsonr(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis).statistic
gold = pd.read_csv(sys.argv[1], sep="\\t")
for path in pathlib.Path(sys.argv[2]).glob("*/*.tsv"):
    both = gold.merge(pd.read_csv(path, sep="\\t")[["testset_idx", "SCORE"]], on="testset_idx")
    for part in [both, *(group for _, group in both.groupby("POS"))]:
        data = part["SCORE"].to_numpy(), part["AVG"].to_numpy()
        print(stats.bootstrap(data, spearman, paired=True, vectorized=True, n_resamples=10_000,
                              method="percentile", batch=1000).confidence_interval)
"""


def one_run(folder: Path) -> None:
    gold = write_gold(folder / "gold_IT.tsv", 450)
    run = write_run(folder / "run_IT.tsv", gold)
    ours = measure([*CONCRETEXT, "score", run, "--gold", gold], repeats=9)
    report("score, 450 items", ours, "pandas + scipy", measure(python(BARE_SCRIPT, gold, run), 9), 2.5)


def many_runs(folder: Path, runs: int, target: float) -> None:
    gold, teams = write_gold(folder / "gold_IT.tsv", 450), folder / f"teams{runs}"
    for seed in range(runs):
        write_run(teams / f"team{seed}" / "run_IT.tsv", gold, seed)
    ours = measure([*CONCRETEXT, "leaderboard", teams, "--gold", gold, "--resample", "item"])
    board, analysis = (
        measure([*CONCRETEXT, name, teams, "--gold", gold]) for name in ("leaderboard", "analyze")
    )
    report(f"analyze, {runs} runs", analysis, "leaderboard", board, 1 if runs >= 200 else None)
    peer = measure(python(SCIPY_BOOTSTRAP, gold, teams), repeats=1)
    report(f"leaderboard, {runs} runs", ours, "scipy.stats.bootstrap", peer, target)


def million_rows(folder: Path) -> None:
    gold = write_gold(folder / "large_IT.tsv", 1_000_000)
    run = write_run(folder / "large_run_IT.tsv", gold)
    ours = measure([*CONCRETEXT, "score", run, "--gold", gold, "--resamples", 0], repeats=3)
    peer = measure(python(BARE_SCRIPT, gold, run, bundled("gold") / "evalita2020" / "run.schema.json"))
    report("score, a million rows", ours, "pandas + jsonschema + scipy", peer, 7)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        one_run(Path(scratch))
        many_runs(Path(scratch), 15, target=20)
        million_rows(Path(scratch))
        many_runs(Path(scratch), 200, target=100)
