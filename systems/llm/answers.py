"""From a model's answer to a rating. An answer that could mean two things gives none."""

import math
import re
from itertools import accumulate
from typing import NamedTuple

from concretext.tables.cells import parse_number
from concretext.tasks.task import Scale

REASONING = re.compile(r"(?s)^.*</think>|<think>.*")
BEFORE_VERDICT = re.compile(r"(?is)^.*(?=\b(rating|score|answer)[*_ ]*:\s*[^\n]*\s*$)")
"""What a model writes before it ends with a line such as "Rating: 6"."""
MIN_PROBABILITY = 0.01
"""If all the scale's points together are less likely than this, their log-probabilities are only noise."""
NUMBER = re.compile(r"(?<![\w.,])[-\N{MINUS SIGN}]?\d*[.,]?\d+")
BEFORE_RATING = re.compile(r"(?is)\W*|.*\b(rat(e[ds]?|ing)|score[ds]?|concreteness|answer)\b[^.?!]*")
AFTER_RATING = re.compile(r"""[*_`"')\]}. ]*(\n|$|\(| - )""")


class Token(NamedTuple):
    text: str
    alternatives: dict[str, float]
    """The log-probabilities of the likeliest tokens at this place, with this token's own."""


class Answer(NamedTuple):
    text: str
    tokens: list[Token]
    """Empty if the server gives no log-probabilities."""
    is_cut_off: bool


def has_digit_points(scale: Scale) -> bool:
    """Whether each point of the scale is one digit, and so one token for every model."""
    low, high = scale
    return float(low).is_integer() and float(high).is_integer() and 0 <= low <= high - 2 and high <= 9


def rating_of(answer: Answer, scale: Scale) -> float | None:
    """The expected rating if there are log-probabilities, or else the number that the model wrote."""
    found = _rating_in(answer.text, scale)
    if not found or (answer.is_cut_off and not _is_finished(answer.text, found[0], scale)):
        return None
    expected = _expected_rating(answer, found, scale) if has_digit_points(scale) else None
    return parse_number(found[0]) if expected is None else expected


def _is_finished(cut_answer: str, number: str, scale: Scale) -> bool:
    """Only a number that is the whole first line is surely the rating, and not the start of something."""
    first_line, line_end, _ = cut_answer.lstrip().partition("\n")
    return first_line.strip("* ") == number and (bool(line_end) or has_digit_points(scale))


def _rating_in(text: str, scale: Scale) -> re.Match[str] | None:
    """The answer's only number, if it is on the scale and stands as a rating: "5", "Rating: 5 out of 7."."""
    low, high = (re.escape(f"{end:g}") for end in scale)
    scale_words = re.compile(rf"(?:(?<![\w.]){low} ?(?:-|to) ?|/ ?|out of ){high}(?!\.?\d)")
    for ignored in (REASONING, BEFORE_VERDICT, scale_words):
        text = ignored.sub(lambda found: " " * len(found[0]), text)  # the other characters keep their places
    numbers = list(NUMBER.finditer(text))
    if len(numbers) != 1 or not scale.low <= parse_number(numbers[0][0]) <= scale.high:
        return None
    start, end = numbers[0].span()
    return numbers[0] if BEFORE_RATING.fullmatch(text, 0, start) and AFTER_RATING.match(text, end) else None


def _expected_rating(answer: Answer, found: re.Match[str], scale: Scale) -> float | None:
    """The mean of the scale's points, weighted by their probability at the place of the rating."""
    # The tokens may hold more than the answer: reasoning before it, and a stop token after it.
    answer_start = "".join(token.text for token in answer.tokens).rfind(answer.text.strip())
    if answer_start < 0:
        return None
    place = answer_start + len(answer.text[: found.end()].lstrip())
    ends = accumulate(len(token.text) for token in answer.tokens)
    token = next(token for token, end in zip(answer.tokens, ends, strict=True) if end >= place)
    points = dict.fromkeys(map(str, range(int(scale.low), int(scale.high) + 1)), 0.0)
    for text, logprob in token.alternatives.items():
        if text.strip() in points and not math.isnan(logprob):
            points[text.strip()] += math.exp(min(logprob, 0))
    total = sum(points.values())
    if token.text.strip() != found[0] or not points.get(found[0]) or total < MIN_PROBABILITY:
        return None
    return sum(int(point) * probability for point, probability in points.items()) / total
