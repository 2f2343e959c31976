"""The small rater in CTranslate2, with 8-bit weights. Needs no torch."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from concretext.toolkit.hub import TOKENIZER
from concretext.toolkit.passages import Passage, batches

from .converting import converted, ctranslate2
from .rater import LEAST_WEIGHT, Rater, Reading, logistic
from .weights import Weights

BATCH_PIECES = 512
"""Small enough for a batch's states to stay in the processor's cache."""
MAX_WORKERS = 8

# CTranslate2 never chooses AVX-512, which slowed down early processors. On later ones it saves an eighth.
if "AVX512_ICL" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


class Int8Rater(Rater):
    """Each batch runs in one thread, which is faster than sharing a batch between threads."""

    def __init__(self, weights: Weights) -> None:
        folder = converted(weights)
        self.design = weights.design
        self.pooling_and_head = np.vstack([weights.tensor("pooling"), weights.tensor("head")])
        self.bias, self.width = weights.tensor("bias"), self.pooling_and_head.shape[1]
        self.workers = min(os.cpu_count() or 1, MAX_WORKERS)
        self.encoder = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=self.workers, intra_threads=1
        )
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))

    def readings(self, found: Sequence[Passage], language_row: int, vectors: bool) -> Iterator[Reading]:
        read = partial(self._reading, language_row=language_row, vectors=vectors)
        # One thread more than CTranslate2 has, so that it never waits while Python averages a batch.
        with ThreadPoolExecutor(self.workers + 1) as threads:
            yield from threads.map(read, batches(found, BATCH_PIECES))

    def _reading(self, batch: Sequence[Passage], language_row: int, vectors: bool) -> Reading:
        pieces = [passage.pieces for passage in batch]
        token_types = [[language_row] * len(row) for row in pieces]
        output = self.encoder.forward_batch(pieces, token_type_ids=token_types)
        states = np.asarray(output.last_hidden_state)
        values = np.einsum("npw,ow->npo", states, self.pooling_and_head)  # unlike `@`, it starts no threads
        weights = LEAST_WEIGHT + logistic(values[..., :1])
        values[..., 0] = 1
        if vectors:
            values = np.concatenate([values, states], axis=-1)
        sums = np.zeros((len(batch), values.shape[1] + 1, values.shape[2]))
        np.cumsum(weights * values, axis=1, dtype=np.float64, out=sums[:, 1:])
        rows = np.repeat(np.arange(len(batch)), [len(passage.targets) for passage in batch])
        numbers = chain.from_iterable(target for passage in batch for target in passage.targets)
        items, starts, ends = np.fromiter(numbers, np.intp).reshape(-1, 3).T
        totals = sums[rows, ends] - sums[rows, starts]
        means = totals[:, 1:] / totals[:, :1]
        means[:, : len(self.bias)] += self.bias
        return Reading(items, means.astype(np.float32))
