"""A small encoder with adapters on every linear layer: one pass rates all the words of a sentence."""

from collections.abc import Sequence

from concretext.toolkit.encoders import Encoder
from concretext.toolkit.passages import Passage
from concretext.toolkit.pretrained import torch

from .adapters import Adapter
from .network import Network
from .weights import Design


class TunedNetwork(Network):
    """The form in which the small rater is trained. `Int8Rater` runs the result."""

    def __init__(self, design: Design, encoder: Encoder) -> None:
        super().__init__(design, encoder)
        linears = [part for part in encoder.model.encoder.modules() if isinstance(part, torch.nn.Linear)]
        self.adapters = torch.nn.ModuleList(Adapter(linear, design.rank).attach(linear) for linear in linears)

    def vectors(self, batch: Sequence[Passage], languages: torch.Tensor) -> tuple[list[int], torch.Tensor]:
        model, inputs = self.encoder.model, self.encoder.inputs(batch)
        embedded = model.get_input_embeddings()(inputs["input_ids"]) + languages[:, None]
        states = model(inputs_embeds=embedded, attention_mask=inputs["attention_mask"]).last_hidden_state
        return self.pooled(states, batch)
