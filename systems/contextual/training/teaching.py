"""A large rater's scores for every content word of some sentences, as lessons for a small one."""

from collections.abc import Sequence

from concretext.toolkit.words import WORD, function_words, normal_form

from ..model.rater import Rater
from .lessons import Lessons

TAUGHT_WEIGHT = 0.5
"""Against 1 for a labelled target."""


def taught(teacher: Rater, sentences: Sequence[str], language: str) -> Lessons:
    closed_class = function_words(language)
    targets = [
        (sentence, word.span())
        for sentence in dict.fromkeys(sentences)
        for word in WORD.finditer(sentence)
        if len(word[0]) > 1 and normal_form(word[0]) not in closed_class
    ]
    texts, spans = [text for text, _ in targets], [span for _, span in targets]
    return Lessons(texts, spans, teacher.scores(texts, spans).tolist(), [TAUGHT_WEIGHT] * len(targets))
