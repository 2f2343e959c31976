"""The messages that ask a model for one item's rating."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from concretext.errors import UsageError
from concretext.tasks.languages import language_name
from concretext.tasks.task import Scale
from concretext.toolkit.words import Span, target_span, target_spans

from .answers import has_digit_points

PROMPT = """\
Rate how concrete the meaning of a word is in its sentence, \
from {low} (very abstract) to {high} (very concrete). \
A meaning is concrete if you can see, hear, touch, smell or taste it, or show it by an action. \
It is abstract if you can only explain it with other words. \
If the sentence marks a word with asterisks, rate that one.

Sentence in {language}: {text}
Word: {word} (dictionary form: {target})
Answer with one number from {low} to {high}, and nothing else."""
REMINDER = "\n\nYour whole answer must be a single number from {low} to {high}."

PLACEHOLDER = re.compile(r"\{(\w+)\}")
ITEM_PLACEHOLDER = re.compile(r"\{(text|word|target|pos|language)\}")
PLACEHOLDERS = ("text", "word", "target", "pos", "language", "low", "high")

Message = dict[str, str]


class Item(NamedTuple):
    target: str
    pos: str
    token_index: int
    text: str
    language: str
    span: Span | None = None
    """None in an example that was saved without it."""


def item_rows(items: pd.DataFrame) -> Iterator[Item]:
    return map(Item, *(items[column].tolist() for column in Item._fields[:-1]), target_spans(items))


@dataclass(frozen=True)
class Prompt:
    template: str
    scale: Scale

    def __post_init__(self) -> None:
        used = set(PLACEHOLDER.findall(self.template))
        known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
        for name in sorted(used - set(PLACEHOLDERS)):
            raise UsageError(f"The prompt has {{{name}}}, which is not a placeholder. Choose from: {known}.")
        if used.isdisjoint({"text", "word", "target"}):
            raise UsageError(
                "The prompt needs {text}, {word} or {target}, or every item would get the same question. "
                'To use the text of a file, write --set prompt="$(cat FILE)".'
            )

    def messages(self, item: Item, examples: Sequence[tuple[Item, float]]) -> list[Message]:
        """Each example is a question with its answer. The opening instructions are sent only once."""
        before_item = ITEM_PLACEHOLDER.split(self.template)[0]
        instructions = "".join(before_item.rpartition("\n\n")[:2])
        question = self.template.removeprefix(instructions)
        messages = []
        for example, rating in examples:
            messages.append({"role": "user", "content": self._filled(question, example)})
            messages.append({"role": "assistant", "content": self._as_answer(rating)})
        messages.append({"role": "user", "content": self._filled(question, item)})
        messages[0]["content"] = self._filled(instructions, item) + messages[0]["content"]
        return messages

    def with_reminder(self, messages: list[Message]) -> list[Message]:
        """For a second try. At temperature 0, the same question would get the same unusable answer."""
        reminder = REMINDER.format(low=f"{self.scale.low:g}", high=f"{self.scale.high:g}")
        return [*messages[:-1], {"role": "user", "content": messages[-1]["content"] + reminder}]

    def _as_answer(self, rating: float) -> str:
        """Examples show single digits where they can, since only those have usable log-probabilities."""
        return f"{rating:.0f}" if has_digit_points(self.scale) else f"{round(rating, 2):g}"

    def _filled(self, template: str, item: Item) -> str:
        start, end = item.span or target_span(item.text, item.token_index, item.target, item.language)
        text, word = item.text, item.text[start:end]
        if len(re.findall(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", text)) > 1:
            text = f"{text[:start]}*{word}*{text[end:]}"
        values = {
            "text": text.strip(),
            "word": word,
            "target": item.target,
            "pos": item.pos,
            "language": language_name(item.language),
            "low": f"{self.scale.low:g}",
            "high": f"{self.scale.high:g}",
        }
        return PLACEHOLDER.sub(lambda found: values[found[1]], template)
