"""The shape of a rater, which is stored with its weights."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    encoder: str
    layers: int
    """The encoder is cut off here: its middle layers know most about word meaning."""
    rank: int
    rereads_from: int | None = None
    """Above this layer, adapters act on the target alone. With None, on every word in every layer."""
