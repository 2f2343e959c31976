"""Merging a small rater's adapters into its encoder, and storing the result for CTranslate2 in int8."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from concretext.errors import InputError
from concretext.progress import working
from concretext.storage import write_file
from concretext.toolkit.caches import cached_build
from concretext.toolkit.hub import CONFIG, TOKENIZER, WEIGHTS, model_folder, model_revision

from .weights import REMEDY, Weights


@contextmanager
def _torch_hidden() -> Iterator[None]:
    """CTranslate2 imports torch if it is installed. That takes seconds, and nothing here needs it."""
    if "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["torch"]


with _torch_hidden():
    import ctranslate2 as ctranslate2
    from ctranslate2 import specs

CONVERSION = 3
"""Raise this when a change here gives different files."""
LINEAR_LAYERS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
"""In the order of their adapters."""
EMBEDDING_ROWS_AT_ONCE = 8192
LARGEST_SUM = 127
"""Without VNNI, processors add two neighbouring weights' products in 16 bits. A larger sum overflows."""


def converted(weights: Weights) -> Path:
    """The folder of the int8 model and its tokenizer. It is built on first use."""
    encoder = weights.design.encoder
    version = model_revision(encoder) or _files_version(model_folder(encoder))
    inputs = [CONVERSION, ctranslate2.__version__, weights.digest, version]
    return cached_build("contextual-int8", inputs, lambda folder: _convert(weights, folder))


def _files_version(folder: Path) -> list[int]:
    return [(folder / name).stat().st_mtime_ns for name in (CONFIG, TOKENIZER, WEIGHTS)]


def _convert(weights: Weights, folder: Path) -> None:
    source = model_folder(weights.design.encoder)
    config = json.loads((source / CONFIG).read_bytes())
    if weights.design.rereads_from is not None or config["model_type"] != "bert":
        raise InputError(f"The small rater must be a BERT model with adapters in every layer. {REMEDY}")
    encoder = specs.TransformerEncoderSpec(
        weights.design.layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    with working("Preparing the rater for its first use", 1 + weights.design.layers) as advance:
        _set_embeddings(encoder, source / WEIGHTS, weights)
        advance(1)
        for number, layer in enumerate(encoder.layer):
            _set_layer(layer, number, source / WEIGHTS, weights)
            advance(1)
        model = specs.TransformerEncoderModelSpec(encoder)
        model.config.layer_norm_epsilon = config["layer_norm_eps"]
        model.register_vocabulary([""] * config["vocab_size"])
        model.validate()
        model.save(str(folder))
        # Pieces are passed by number, and CTranslate2 would take long to load 250,000 names for them.
        write_file(folder / "vocabulary.json", json.dumps([model.config.unk_token or "<unk>"]))
        shutil.copyfile(source / TOKENIZER, folder / TOKENIZER)


def _set_embeddings(encoder: Any, file: Path, weights: Weights) -> None:
    pieces, token_types = encoder.embeddings
    name = "embeddings.word_embeddings.weight"
    with safe_open(file, "np") as stored:
        count, width = stored.get_slice(name).get_shape()
    pieces.weight, pieces.weight_scale = np.empty((count, width), np.int8), np.empty(count, np.float32)
    for first in range(0, count, EMBEDDING_ROWS_AT_ONCE):  # the whole table would double the peak memory
        rows = slice(first, min(count, first + EMBEDDING_ROWS_AT_ONCE))
        pieces.weight[rows], pieces.weight_scale[rows] = _quantized(_stored(file, name, rows))
    # BERT adds the vector of a token type to every piece, so each language becomes a token type.
    languages = _stored(file, "embeddings.token_type_embeddings.weight")[0] + weights.tensor("languages")
    token_types.weight, token_types.weight_scale = _quantized(languages)
    encoder.position_encodings.encodings = _stored(file, "embeddings.position_embeddings.weight")
    encoder.scale_embeddings = False
    _set_norm(encoder.layernorm_embedding, file, "embeddings.LayerNorm")


def _set_layer(layer: Any, number: int, file: Path, weights: Weights) -> None:
    prefix = f"encoder.layer.{number}"
    matrices, biases = [], []
    for adapter, name in enumerate(LINEAR_LAYERS, number * len(LINEAR_LAYERS)):
        up, down = (weights.tensor(f"adapters.{adapter}.{side}") for side in ("up", "down"))
        # In 32 bits, the number of threads would change the last digit, and with it some roundings.
        change = (up.astype(np.float64) @ down).astype(np.float32)
        matrices.append(_stored(file, f"{prefix}.{name}.weight") + change)
        biases.append(_stored(file, f"{prefix}.{name}.bias"))
    # CTranslate2 computes the query, the key and the value in one product.
    matrices[:3], biases[:3] = [np.concatenate(matrices[:3])], [np.concatenate(biases[:3])]
    linears = [*layer.self_attention.linear, layer.ffn.linear_0, layer.ffn.linear_1]
    for linear, matrix, bias in zip(linears, matrices, biases, strict=True):
        linear.weight, linear.weight_scale = _quantized(matrix, is_multiplied=True)
        linear.bias = bias
    _set_norm(layer.self_attention.layer_norm, file, f"{prefix}.attention.output.LayerNorm")
    _set_norm(layer.ffn.layer_norm, file, f"{prefix}.output.LayerNorm")


def _set_norm(norm: Any, file: Path, name: str) -> None:
    norm.gamma, norm.beta = _stored(file, f"{name}.weight"), _stored(file, f"{name}.bias")


def _stored(file: Path, name: str, rows: slice = slice(None)) -> NDArray[np.float32]:
    with safe_open(file, "np") as stored:
        return np.array(stored.get_slice(name)[rows], np.float32)


def _quantized(
    matrix: NDArray[np.float32], is_multiplied: bool = False
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The matrix in int8, and the factor by which each row was multiplied."""
    largest = np.abs(matrix).max(axis=1)
    if is_multiplied:
        largest = np.maximum(largest, np.abs(matrix[:, 1:] + matrix[:, :-1]).max(axis=1))
    factors = (LARGEST_SUM / np.where(largest > 0, largest, LARGEST_SUM)).astype(np.float32)
    return np.rint(matrix * factors[:, None]).astype(np.int8), factors
