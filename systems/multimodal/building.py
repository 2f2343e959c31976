"""Building the space from resources, once, and loading it."""

import json
from pathlib import Path

import numpy as np

from concretext.errors import InputError, unknown_name
from concretext.progress import log, working
from concretext.resources import catalogue, fetch, fingerprint, resource
from concretext.storage import cached_build
from concretext.toolkit.corpora import Corpus

from .counting import Counts, count_corpus
from .counting.counts import COLUMN
from .counting.shards import SHARD_BYTES, WINDOW, stamp
from .datasets.perceptual import feature_matrix, read_esp_game, read_flickr30k, read_mcrae
from .datasets.usf import read_usf
from .model.concepts import Concept, perceived_nouns, rated_concepts, words_of
from .model.linguistic import LinguisticFeatures
from .model.space import SOURCES, Space, perceptual_basis

FORMAT = 1
PICTURE_READERS = {"flickr30k": read_flickr30k, "esp-game": read_esp_game}


def picture_source() -> str:
    return "esp-game" if resource("esp-game").is_present() else "flickr30k"


def build_space(
    corpus: str = "text-en", syntax: str = "treebanks-en", pictures: str = "flickr30k", window: int = WINDOW
) -> Path:
    """The folder of a space, for `load_space`. `corpus` and `syntax` each name a resource, file or folder."""
    if pictures not in PICTURE_READERS:
        raise unknown_name("picture source", pictures, PICTURE_READERS)
    inputs = [FORMAT, window, *map(_identity, (corpus, syntax, pictures, "usf", "mcrae"))]
    return cached_build(
        "multimodal-space", inputs, lambda folder: _build(folder, corpus, syntax, pictures, window)
    )


def load_space(folder: Path) -> Space:
    listed = json.loads((folder / "concepts.json").read_text("utf-8"))
    perceived, others = ([Concept(*entry) for entry in listed[part]] for part in ("perceived", "others"))
    windows, syntax = (Counts.load(folder / f"{name}.npz") for name in ("windows", "syntax"))
    bases = {source: np.load(folder / f"{source}.npy") for source in SOURCES}
    return Space(LinguisticFeatures(windows, syntax, words_of(perceived + others)), perceived, others, bases)


def _build(folder: Path, corpus: str, syntax: str, pictures: str, window: int) -> None:
    log.info(f"Building the multi-modal space from {corpus}. This is done once.")
    with working("Reading the norms and pictures"):
        usf, mcrae = read_usf(fetch("usf")), read_mcrae(fetch("mcrae")[0])
        perceived = perceived_nouns(usf, mcrae)
        nouns = words_of(perceived)
        features = {"mcrae": mcrae, "pictures": PICTURE_READERS[pictures](fetch(pictures), nouns)}
        matrices = {name: feature_matrix(found, nouns) for name, found in features.items()}
        for source, names in SOURCES.items():
            np.save(folder / f"{source}.npy", perceptual_basis([matrices[name] for name in names]))
    tagged = _count(syntax, list(usf.concreteness), window)
    if not tagged.totals[:, COLUMN["tagged"]].any():
        raise InputError(
            f"{syntax} has no tags or trees. For `syntax`, give CoNLL-U or syntactic n-gram files."
        )
    others = [concept for concept in rated_concepts(usf, tagged) if concept.word not in nouns]
    windows = tagged if corpus == syntax else _count(corpus, nouns + words_of(others), window)
    windows.save(folder / "windows.npz")
    tagged.save(folder / "syntax.npz")
    listed = {"format": FORMAT, "perceived": perceived, "others": others}
    (folder / "concepts.json").write_text(json.dumps(listed), "utf-8")


def _count(corpus: str, contexts: list[str], window: int) -> Counts:
    files = Corpus(corpus).files()
    worth_workers = len(files) > 1 and sum(file.stat().st_size for file in files) > SHARD_BYTES
    return count_corpus(files, contexts=contexts, window=window, jobs=-1 if worth_workers else 1)


def _identity(corpus: str) -> object:
    if corpus in catalogue() and not resource(corpus).supplied:
        return fingerprint(corpus)
    return [stamp(file.resolve()) for file in Corpus(corpus).files()]  # it may be too large to hash
