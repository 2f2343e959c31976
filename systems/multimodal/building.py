"""Building the space from resources, once, and loading it."""

import json
from pathlib import Path

import numpy as np

from concretext.errors import InputError, unknown_name
from concretext.progress import log, working
from concretext.resources import catalogue, fetch, fingerprint, resource
from concretext.toolkit.caches import cached_build
from concretext.toolkit.corpora import Corpus

from .corpora.formats import tree_reader
from .corpora.parsing import parser_name
from .counting import Counts, count_corpus
from .counting.counts import COLUMN
from .counting.shards import PARSED_SHARD_BYTES, SHARD_BYTES, WINDOW, stamp
from .datasets.perceptual import feature_matrix, read_esp_game, read_flickr30k, read_mcrae
from .datasets.usf import read_usf
from .model.concepts import Concept, perceived_nouns, rated_concepts, words_of
from .model.linguistic import LinguisticFeatures
from .model.space import SOURCES, Space, perceptual_basis

FORMAT = 2
PICTURE_READERS = {"flickr30k": read_flickr30k, "esp-game": read_esp_game}


def picture_source() -> str:
    return "esp-game" if resource("esp-game").is_present() else "flickr30k"


def build_space(
    corpus: str = "text-en",
    syntax: str = "treebanks-en",
    pictures: str = "flickr30k",
    window: int = WINDOW,
    *,
    all_uses: bool = False,
) -> Path:
    """Build a multi-modal space in CONCRETEXT_HOME, unless the same one is there already.

    Args:
        corpus: The resource, file or folder in which windows are counted.
        syntax: The resource, file or folder that gives tags and trees. Plain text is parsed.
        pictures: "flickr30k" or "esp-game".
        window: The width of a window, in words.
        all_uses: Let names and participles count towards a word's majority part of speech.

    Returns:
        The space's folder, for `load_space`.

    Raises:
        InputError: A corpus is damaged or empty, or `syntax` has no tags.
        MissingError: A corpus or resource is absent, or `syntax` is plain text and there is no parser.
        UsageError: The picture source is unknown, or the window is narrower than two words.
    """
    if pictures not in PICTURE_READERS:
        raise unknown_name("picture source", pictures, PICTURE_READERS)
    inputs = [FORMAT, window, all_uses, *map(_identity, (corpus, syntax, pictures, "usf", "mcrae"))]
    return cached_build(
        "multimodal-space", inputs, lambda folder: _build(folder, corpus, syntax, pictures, window, all_uses)
    )


def load_space(folder: Path) -> Space:
    """Load a space.

    Args:
        folder: What `build_space` returned.

    Returns:
        The space.

    Raises:
        InputError: Its stored counts are damaged.
    """
    listed = json.loads((folder / "concepts.json").read_text("utf-8"))
    perceived, others = ([Concept(*entry) for entry in listed[part]] for part in ("perceived", "others"))
    windows, syntax = (Counts.load(folder / f"{name}.npz") for name in ("windows", "syntax"))
    bases = {source: np.load(folder / f"{source}.npy") for source in SOURCES}
    return Space(LinguisticFeatures(windows, syntax, words_of(perceived + others)), perceived, others, bases)


def space_parser(folder: Path) -> str | None:
    """The name and version of the parser with which a space was built, if it needed one."""
    parser: str | None = json.loads((folder / "concepts.json").read_text("utf-8"))["parser"]
    return parser


def _build(folder: Path, corpus: str, syntax: str, pictures: str, window: int, all_uses: bool) -> None:
    parse = not any(map(tree_reader, Corpus(syntax).files()))  # a README among treebanks is not parsed
    parser = parser_name() if parse else None
    log.info(f"Building the multi-modal space from {corpus}. This is done once.")
    with working("Reading the norms and pictures"):
        usf, mcrae = read_usf(fetch("usf")), read_mcrae(fetch("mcrae")[0])
        perceived = perceived_nouns(usf, mcrae)
        nouns = words_of(perceived)
        features = {"mcrae": mcrae, "pictures": PICTURE_READERS[pictures](fetch(pictures), nouns)}
        matrices = {name: feature_matrix(found, nouns) for name, found in features.items()}
        for source, names in SOURCES.items():
            np.save(folder / f"{source}.npy", perceptual_basis([matrices[name] for name in names]))
    if parse:
        log.info(f"Parsing {syntax} takes about 15 seconds a megabyte on each core. If stopped, it resumes.")
    tagged = _count(syntax, list(usf.concreteness), window, parse)
    if not tagged.totals[:, COLUMN["tagged"]].any():
        raise InputError(
            f"{syntax} has no tags or trees. For `syntax`, give plain text, tagged CoNLL-U or n-gram files."
        )
    others = [one for one in rated_concepts(usf, tagged, all_uses=all_uses) if one.word not in nouns]
    # Windows in plain text run along a whole line. They must not depend on the parser's sentences.
    windows = tagged if corpus == syntax and not parse else _count(corpus, nouns + words_of(others), window)
    windows.save(folder / "windows.npz")
    tagged.save(folder / "syntax.npz")
    listed = {"format": FORMAT, "parser": parser, "perceived": perceived, "others": others}
    (folder / "concepts.json").write_text(json.dumps(listed), "utf-8")


def _count(corpus: str, contexts: list[str], window: int, parse: bool = False) -> Counts:
    files = Corpus(corpus).files()
    size = sum(file.stat().st_size for file in files)
    worth_workers = len(files) > 1 and size > (PARSED_SHARD_BYTES if parse else SHARD_BYTES)
    return count_corpus(files, contexts=contexts, window=window, parse=parse, jobs=-1 if worth_workers else 1)


def _identity(corpus: str) -> object:
    if corpus in catalogue() and not resource(corpus).supplied:
        return fingerprint(corpus)
    return [stamp(file.resolve()) for file in Corpus(corpus).files()]  # hashing a huge corpus is too slow
