"""A rater as one safetensors file: its design, and what it learned."""

import json
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError, safe_open

from concretext.errors import InputError, MissingError
from concretext.storage import write_file
from concretext.toolkit.encoders import load_encoder
from concretext.toolkit.pretrained import device

from .design import Design
from .rater import Rater
from .rereading import RereadingRater
from .tuned import TunedRater

FORMAT = 1
LARGE_FILE, SMALL_FILE = "large.safetensors", "small.safetensors"
REMEDY = "Give a folder written by `concretext reproduce contextual`, or install the package again."


def new_rater(design: Design) -> Rater:
    kind = TunedRater if design.rereads_from is None else RereadingRater
    return kind(design, load_encoder(design.encoder, design.layers)).to(device())


def save_rater(rater: Rater, path: Path) -> None:
    from safetensors.torch import save

    tensors = {name: tensor.half().cpu() for name, tensor in rater.state_dict().items()}
    write_file(path, save(tensors, {"rater": json.dumps({"format": FORMAT, **asdict(rater.design)})}))


def load_rater(path: Path) -> Rater:
    if not path.is_file():
        raise MissingError(f"There are no weights at {path}. {REMEDY}")
    try:
        with safe_open(path, "pt") as file:
            settings = json.loads((file.metadata() or {})["rater"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if (found := settings.pop("format")) != FORMAT:
            raise InputError(f"{path} has format {found}, and this version reads format {FORMAT}. {REMEDY}")
    except (SafetensorError, KeyError, json.JSONDecodeError):
        raise InputError(f"{path} is damaged, or holds other weights than a rater's. {REMEDY}") from None
    rater = new_rater(Design(**settings))
    rater.load_state_dict(tensors)
    rater.finish()
    return rater
