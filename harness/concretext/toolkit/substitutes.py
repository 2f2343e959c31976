"""The words that a masked language model would put in a target's place. Needs the `neural` extra."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import simplemma

from concretext.errors import UsageError
from concretext.progress import working
from concretext.toolkit.encoders import Encoder
from concretext.toolkit.passages import Passage, Target, batches
from concretext.toolkit.pretrained import load_pretrained, torch
from concretext.toolkit.words import WORD, Span, function_words, normal_form

CONTINUATION_MARK = "##"
WORD_START_MARKS = ("\N{LOWER ONE EIGHTH BLOCK}", "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}")


class MaskedModel:
    """Offers the language's lower-case content words that are single pieces of the model's vocabulary."""

    def __init__(self, name: str, language: str) -> None:
        self.encoder = Encoder(*load_pretrained(name, "AutoModelForMaskedLM"))
        if self.encoder.tokenizer.mask_token_id is None:
            raise UsageError(f"{name} has no mask token. Use a masked language model, such as BERT.")
        pieces = _whole_words(self.encoder.tokenizer, language)
        self.words = list(pieces)
        self._pieces = torch.tensor(list(pieces.values()), device=self.encoder.model.device)

    def substitutes(self, texts: Sequence[str], spans: Sequence[Span], count: int) -> list[list[str]]:
        """For each target, the likeliest words in its place, best first. The target itself may be one."""
        masked = [
            self._masked(passage, target)
            for passage in self.encoder.passages(texts, spans)
            for target in passage.targets
        ]
        found: list[list[str]] = [[] for _ in texts]
        with torch.inference_mode(), working("Finding substitutes", len(texts)) as advance:
            for batch in batches(masked):
                best = self._logits(batch).topk(min(count, len(self.words))).indices.tolist()
                for passage, positions in zip(batch, best, strict=True):
                    found[passage.targets[0].item] = [self.words[position] for position in positions]
                advance(len(batch))
        return found

    def _masked(self, passage: Passage, target: Target) -> Passage:
        mask = self.encoder.tokenizer.mask_token_id
        pieces = [*passage.pieces[: target.start], mask, *passage.pieces[target.end :]]
        return Passage(pieces, [target._replace(end=target.start + 1)])

    def _logits(self, batch: list[Passage]) -> torch.Tensor:
        model = self.encoder.model
        masks = (range(len(batch)), [passage.targets[0].start for passage in batch])
        # The output layer can cost more than the rest of the model, so it sees only the masked positions.
        with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][masks]):
            logits: torch.Tensor = model(**self.encoder.inputs(batch)).logits
        return logits[:, self._pieces]


@cache
def masked_model(name: str, language: str) -> MaskedModel:
    """Loaded once, and shared."""
    return MaskedModel(name, language)


def _whole_words(tokenizer: Any, language: str) -> dict[str, int]:
    vocabulary: dict[str, int] = tokenizer.get_vocab()
    marks_continuations = tokenizer.backend_tokenizer.model.__class__.__name__ == "WordPiece"
    decode = tokenizer.backend_tokenizer.decoder.decode
    words = {}
    for piece in sorted(vocabulary):
        if (
            not piece.startswith(CONTINUATION_MARK)
            if marks_continuations
            else piece.startswith(WORD_START_MARKS)
        ):
            word = decode([piece]).strip()
            if _is_content_word(word, language):
                words[word] = vocabulary[piece]
    return words


def _is_content_word(word: str, language: str) -> bool:
    return (
        len(word) > 2
        and word == normal_form(word)
        and WORD.fullmatch(word) is not None
        and word not in function_words(language)
        and simplemma.is_known(word, lang=language)
    )
