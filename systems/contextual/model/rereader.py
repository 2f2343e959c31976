"""Fine-tuning a large encoder for the price of one word a sentence.

The frozen encoder reads the sentence. Then the target alone goes through the upper layers again, with
adapters, attending to the frozen states of its sentence. Those never change, so training computes them once.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from concretext.toolkit.pretrained import torch

from .adapters import Adapter

ADAPTED = ("attention.self.query", "attention.output.dense", "intermediate.dense", "output.dense")


class Rereader(torch.nn.Module):
    def __init__(self, layers: Sequence[Any], rank: int, dropout: float) -> None:
        super().__init__()
        self.layers = tuple(layers)  # a tuple keeps the frozen layers out of this module's weights
        self.adapters = torch.nn.ModuleList(
            torch.nn.ModuleList(Adapter(layer.get_submodule(name), rank) for name in ADAPTED)
            for layer in layers
        )
        self.dropout = torch.nn.Dropout(dropout)

    def forward(
        self, target: torch.Tensor, contexts: Iterable[torch.Tensor], filled: torch.Tensor
    ) -> torch.Tensor:
        """The targets, (targets, width), after the layers.

        `contexts` is each layer's frozen input, (targets, pieces, width); `filled` is false on padding.
        """
        for layer, adapters, context in zip(self.layers, self.adapters, contexts, strict=True):
            target = self._layer(layer, adapters, target, context, filled)
        return target

    def _layer(
        self, layer: Any, adapters: Any, target: torch.Tensor, context: torch.Tensor, filled: torch.Tensor
    ) -> Any:
        def adapted(part: int, inputs: torch.Tensor) -> Any:
            return layer.get_submodule(ADAPTED[part])(inputs) + adapters[part](inputs)

        attended = attend(layer.attention.self, adapted(0, target), context, filled)
        target = layer.attention.output.LayerNorm(target + self.dropout(adapted(1, attended)))
        hidden = layer.intermediate.intermediate_act_fn(adapted(2, target))
        return layer.output.LayerNorm(target + self.dropout(adapted(3, hidden)))


def attend(attention: Any, query: torch.Tensor, context: torch.Tensor, filled: torch.Tensor) -> torch.Tensor:
    """Attention from one query a sentence, without computing any piece's key or value.

    The key matrix is applied to the query, and the value matrix to the weighted sum. The key's bias adds the
    same to every piece, so the softmax drops it.
    """
    heads, size = attention.num_attention_heads, attention.attention_head_size
    keys, values = (part.weight.view(heads, size, -1) for part in (attention.key, attention.value))
    probes = torch.einsum("nhs,hsw->nhw", query.view(-1, heads, size) / size**0.5, keys)
    weights = (probes @ context.mT).masked_fill(~filled[:, None], -torch.inf).softmax(dim=-1)
    return torch.einsum("nhw,hsw->nhs", weights @ context, values).flatten(1).add(attention.value.bias)
