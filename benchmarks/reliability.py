"""Split-half reliability over 10,000 splits of 20,000 ratings: `task aggregate` against a pandas loop."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import CONCRETEXT, measure, python, report

RATERS, ITEMS, RATINGS_AN_ITEM, SPLITS = 320, 500, 40, 10_000

PANDAS_LOOP = """
import sys, numpy as np, pandas as pd
frame = pd.read_csv(sys.argv[1])
raters, generator, correlations = frame.rater.unique(), np.random.default_rng(0), []
for _ in range(int(sys.argv[2])):
    side = frame.rater.isin(generator.permutation(raters)[: len(raters) // 2])
    first, second = (frame[rows].groupby("item").rating.mean() for rows in (side, ~side))
    correlations.append(first.corr(second))
r = np.mean(correlations)
print(2 * r / (1 + r))
"""
PANDAS_LOOP_BY_ITEM = """
import sys, numpy as np, pandas as pd
frame, correlations = pd.read_csv(sys.argv[1]), []
for seed in range(int(sys.argv[2])):
    shuffled = frame.sample(frac=1, random_state=seed)
    side = shuffled.groupby("item").cumcount() % 2 == 0
    first, second = (shuffled[rows].groupby("item").rating.mean() for rows in (side, ~side))
    correlations.append(first.corr(second))
r = np.mean(correlations)
print(2 * r / (1 + r))
"""


def made_up_ratings() -> pd.DataFrame:
    generator = np.random.default_rng(0)
    items = np.repeat(np.arange(ITEMS), RATINGS_AN_ITEM)
    raters = np.concatenate([generator.choice(RATERS, RATINGS_AN_ITEM, replace=False) for _ in range(ITEMS)])
    ratings = generator.normal(generator.uniform(1, 7, ITEMS)[items], 1.5).round().clip(1, 7)
    return pd.DataFrame({"rater": raters, "item": items, "rating": ratings})


def main() -> None:
    ratings = made_up_ratings()
    jobs = {
        "with rater ids": (ratings, PANDAS_LOOP),
        "without rater ids": (ratings.drop(columns="rater"), PANDAS_LOOP_BY_ITEM),
    }
    for name, (frame, loop) in jobs.items():
        with tempfile.TemporaryDirectory() as folder:
            raw, gold = Path(folder, "ratings_EN.csv"), Path(folder, "gold_EN.tsv")
            frame.to_csv(raw, index=False)
            ours = measure([*CONCRETEXT, "task", "aggregate", raw, "-o", gold, "--resamples", SPLITS])
            peer = measure(python(loop, raw, SPLITS))
        report(f"Reliability of {len(frame):,} ratings, {name}", ours, "pandas loop", peer, target=20)


if __name__ == "__main__":
    main()
