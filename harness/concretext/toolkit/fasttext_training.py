"""Training fastText on a corpus, once."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

from concretext.errors import InputError
from concretext.progress import log, working
from concretext.toolkit.caches import cached_build
from concretext.toolkit.corpora import Corpus
from concretext.toolkit.vector_files import is_whole_model
from concretext.toolkit.words import tokens

FORMAT = 1
SETTINGS = {"model": "skipgram", "dim": 100, "minCount": 5}
TRAINING_WORDS = 30_000_000
"""A corpus is read again and again until this many words are seen, but at most `MAX_EPOCHS` times."""
MAX_EPOCHS = 10
MAX_BUCKETS = 500_000
MIN_WORDS = 1_000

# fastText ignores Ctrl-C while it trains, so it runs in a process that can be killed.
TRAINER = """import fasttext, json, sys
fasttext.train_unsupervised(sys.argv[1], verbose=0, **json.loads(sys.argv[3])).save_model(sys.argv[2])"""


def trained_model(corpus: Corpus) -> Path:
    """The path of the corpus's `.bin` model, which is trained on first use.

    No two trainings give quite the same vectors, and saved systems depend on them. So a complete model
    that was cached without checksums is kept.
    """
    sources = corpus.states()
    inputs = [FORMAT, SETTINGS, TRAINING_WORDS, corpus.fingerprint()]
    folder = cached_build(
        "fasttext",
        inputs,
        lambda draft: _train(corpus, draft),
        sources,
        keep_unchecked=lambda cached: is_whole_model(cached / "model.bin"),
    )
    return folder / "model.bin"


def _train(corpus: Corpus, folder: Path) -> None:
    text = folder / "corpus.txt"
    size = _write_tokens(corpus, text)
    if size < MIN_WORDS:
        raise InputError(
            f"{corpus.source} has {size:,} words, too few to train vectors. Give a larger corpus."
        )
    settings = SETTINGS | {
        "epoch": min(MAX_EPOCHS, math.ceil(TRAINING_WORDS / size)),
        "bucket": min(MAX_BUCKETS, size),
        "thread": os.cpu_count() or 1,
    }
    log.info(f"Training fastText on {corpus.source} ({size:,} words). This is done once, then cached.")
    with working("Training fastText"):
        command = [sys.executable, "-P", "-c", TRAINER, text, folder / "model.bin", json.dumps(settings)]
        trainer = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if trainer.returncode:
        cause = (trainer.stderr.strip().splitlines() or ["its process was stopped"])[-1]
        raise InputError(
            f"fastText could not train on {corpus.source} ({cause}). Check that it is plain text."
        )
    text.unlink()


def _write_tokens(corpus: Corpus, destination: Path) -> int:
    size = 0
    with destination.open("w", encoding="utf-8") as file:
        for words in map(tokens, corpus.lines()):
            file.write(" ".join(words) + "\n")
            size += len(words)
    return size
