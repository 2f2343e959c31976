"""A small encoder with adapters on every linear layer: one pass rates all the words of a sentence."""

from collections.abc import Sequence

from concretext.toolkit.encoders import Encoder
from concretext.toolkit.passages import Passage
from concretext.toolkit.pretrained import torch

from .adapters import Adapter
from .design import Design
from .rater import Rater


class TunedRater(Rater):
    def __init__(self, design: Design, encoder: Encoder) -> None:
        super().__init__(design, encoder)
        linears = [part for part in encoder.model.encoder.modules() if isinstance(part, torch.nn.Linear)]
        adapters = [Adapter(linear, design.rank) for linear in linears]
        self.adapters = torch.nn.ModuleList(adapters)
        self.attached = [
            (adapter, linear, adapter.attach(linear))
            for adapter, linear in zip(adapters, linears, strict=True)
        ]

    def vectors(self, batch: Sequence[Passage]) -> tuple[list[int], torch.Tensor]:
        items, vectors = self.encoder.pool(batch)
        return items, vectors[:, 0]

    def finish(self) -> None:
        super().finish()
        while self.attached:
            adapter, linear, hook = self.attached.pop()
            hook.remove()
            adapter.merge(linear)
