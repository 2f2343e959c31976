"""What the two kinds of network share, in torch: for training, and for running the large rater."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from concretext.toolkit.encoders import Encoder, pool_targets
from concretext.toolkit.passages import Passage, batches
from concretext.toolkit.pretrained import device, torch

from .rater import LEAST_WEIGHT, OUTPUTS, Rater, Reading
from .weights import Design, Weights

MIDDLE_OF_SCALE = 4.0
DROPOUT = 0.1


def has_fast_bfloat16() -> bool:
    """Processors with these instructions multiply four times as fast in 16 bits. Others are slower."""
    return device().type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision() -> AbstractContextManager[Any]:
    """Matrix products in bfloat16 where that is fast. Sums and normalisation stay in 32 bits."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16())


class Network(torch.nn.Module, Rater):
    """Adapters, language vectors and a linear head on a frozen encoder, which is not among its parameters."""

    def __init__(self, design: Design, encoder: Encoder) -> None:
        super().__init__()
        self.design, self.encoder = design, encoder
        self.tokenizer, self.width = encoder.tokenizer, encoder.width
        encoder.model.requires_grad_(False)
        if has_fast_bfloat16():  # or every batch would convert them again
            for part in encoder.model.modules():
                if isinstance(part, torch.nn.Linear):
                    part.bfloat16()
        self.languages = torch.nn.Parameter(torch.zeros(design.language_rows, self.width))
        self.pooling = torch.nn.Parameter(torch.zeros(self.width))
        self.head = torch.nn.Parameter(torch.zeros(OUTPUTS, self.width))
        self.bias = torch.nn.Parameter(torch.tensor([MIDDLE_OF_SCALE, 0.0]))
        self.dropout = torch.nn.Dropout(DROPOUT)

    @abstractmethod
    def vectors(self, batch: Sequence[Passage], languages: torch.Tensor) -> tuple[list[int], torch.Tensor]:
        """The batch's items, and their targets' vectors. `languages` holds a vector for each passage."""

    def pooled(self, states: torch.Tensor, batch: Sequence[Passage]) -> tuple[list[int], torch.Tensor]:
        """Each target's pieces in a weighted mean, so that a compound's head can outweigh its modifier."""
        weights = LEAST_WEIGHT + (states * self.pooling).sum(dim=-1, keepdim=True).sigmoid()
        items, means = pool_targets([torch.cat([weights, weights * states], dim=-1)], batch)
        return items, means[:, 0, 1:] / means[:, 0, :1]

    def forward(
        self, batch: Sequence[Passage], language_rows: Sequence[int]
    ) -> tuple[list[int], torch.Tensor, torch.Tensor]:
        """The batch's items, their outputs as (items, 2), and their vectors as (items, width)."""
        rows = torch.tensor(language_rows, device=self.head.device)
        with mixed_precision():
            items, vectors = self.vectors(batch, torch.nn.functional.embedding(rows, self.languages))
        return items, self.dropout(vectors.float()) @ self.head.T + self.bias, vectors

    @torch.inference_mode()
    def readings(self, found: Sequence[Passage], language_row: int, vectors: bool) -> Iterator[Reading]:
        for batch in batches(found):
            items, outputs, states = self(batch, [language_row] * len(batch))
            yield Reading(items, (torch.cat([outputs, states], dim=1) if vectors else outputs).cpu().numpy())

    def weights(self) -> Weights:
        return Weights.of(self.design, {name: part.cpu().numpy() for name, part in self.state_dict().items()})
