"""The model-labelled training items."""

import zlib
from pathlib import Path

import pandas as pd

from concretext.tables.reading import read_table
from concretext.toolkit.words import target_spans

from .lessons import Lessons

DATA = Path(__file__).parents[1] / "data"
LANGUAGES = ("en", "it")
COLUMNS = {"TARGET": "target", "POS": "pos", "INDEX": "token_index", "TEXT": "text", "MEAN": "rating"}
LEMMA_PARTS = 10


def labelled_items(folder: Path = DATA) -> pd.DataFrame:
    files = {language: folder / f"model_labelled_{language.upper()}.tsv" for language in LANGUAGES}
    return pd.concat([rated_items(path, language) for language, path in files.items()], ignore_index=True)


def rated_items(path: Path, language: str) -> pd.DataFrame:
    table = read_table(path, COLUMNS)
    items = pd.DataFrame({name: table.require(column) for column, name in COLUMNS.items()})
    return items.astype({"token_index": int, "rating": float}).assign(language=language)


def lemma_parts(items: pd.DataFrame) -> "pd.Series[int]":
    """Each item's tenth of the lemmas, from 0, whatever the other items. Part 0 is for development."""
    return items["target"].map(lambda lemma: zlib.crc32(lemma.encode()) % LEMMA_PARTS)


def lessons_of(items: pd.DataFrame) -> Lessons:
    return Lessons(items["text"].tolist(), target_spans(items), items["rating"].tolist(), [1.0] * len(items))
