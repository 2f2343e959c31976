"""Made-up files of any size, shaped like the real ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from concretext.storage import bundled


def write_gold(path: Path, size: int, language: str = "IT") -> Path:
    """Distinct sentences, four to a lemma, with random ratings."""
    sample = pd.read_csv(bundled("gold") / "sample" / f"model_labelled_test_{language}.tsv", sep="\t")
    numbers = np.arange(size)
    items = sample.iloc[numbers % len(sample)].drop(columns="MEAN").reset_index(drop=True)
    items["testset_idx"] = numbers + 1
    items["TARGET"] += pd.Series(numbers // len(sample) % 1000).astype(str).replace("0", "")
    items["TEXT"] += pd.Series(numbers).map(" {}".format)
    items["AVG"] = np.random.default_rng(size).uniform(1, 7, size).round(2)
    return _write(path, items)


def write_run(path: Path, gold: Path, seed: int = 0) -> Path:
    """All the item columns, in shuffled order, with unrounded scores."""
    items = pd.read_csv(gold, sep="\t")
    noise = np.random.default_rng(seed).normal(0, 1 + seed % 20 / 10, len(items))
    items["SCORE"] = (items.pop("AVG") + noise).clip(1, 7)
    return _write(path, items.sample(frac=1, random_state=seed))


def _write(path: Path, frame: pd.DataFrame) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, sep="\t", index=False)
    return path
