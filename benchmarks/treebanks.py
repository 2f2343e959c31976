"""How well `rate` finds sentence boundaries and content words, as F1 on Universal Dependencies treebanks.

    python benchmarks/treebanks.py [--tuning] [--system NAME]

Needs the resources treebanks-en and treebanks-it. Rules and word lists are chosen on the `dev` files, which
--tuning measures. Figures are reported on the `test` files. Only the documented API is used, so PYTHONPATH
can point at another version of the package to measure that.

Boundaries: the sentences are joined by spaces into paragraphs of ten, and those inside a paragraph count.
Content words: each sentence is given alone. A token is chosen if a rated word overlaps it, and should be if
it is a noun, proper noun, verb or adjective. Adverbs, and tokens without a letter, are left out.
"""

import argparse
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import concretext
from concretext.storage import home

TUNING = ("en_ewt-ud-dev", "en_lines-ud-dev", "en_partut-ud-dev")
TUNING += ("it_isdt-ud-dev", "it_vit-ud-dev", "it_partut-ud-dev")
# The default system was trained on EWT and PUD, so it is not measured on them.
REPORTING = (
    "en_lines-ud-test",
    "en_partut-ud-test",
    "it_isdt-ud-test",
    "it_vit-ud-test",
    "it_partut-ud-test",
)
CONTENT_TAGS = {"NOUN", "PROPN", "VERB", "ADJ"}
PARAGRAPH_SENTENCES = 10


class Token(NamedTuple):
    """A token as it is written. One such as "della" or "don't" has a tag for each of its parts."""

    form: str
    tags: set[str]


class Sentence(NamedTuple):
    text: str
    tokens: list[Token]


def read_treebank(path: Path) -> Iterator[Sentence]:
    for block in path.read_text("utf-8").strip().split("\n\n"):
        text, tokens, last_part = "", [], 0
        for line in block.splitlines():
            if line.startswith("# text ="):
                text = line.partition("=")[2].strip()
            elif not line.startswith("#"):
                number, form, _, tag = line.split("\t")[:4]
                if "-" in number:
                    tokens.append(Token(form, set()))
                    last_part = int(number.partition("-")[2])
                elif number.isdigit() and int(number) <= last_part:
                    tokens[-1].tags.add(tag)
                elif number.isdigit():
                    tokens.append(Token(form, {tag}))
        yield Sentence(text, tokens)


def letters(text: str) -> str:
    """Places are counted in letters and digits, since `rate` may change spaces, accents and asterisks."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def places_in(source: str, kept: str) -> list[int]:
    """Where each letter of `kept` is in `source`, from which `rate` may have removed some, such as a tag."""
    places, place = [], -1
    for letter in kept:
        place = source.index(letter, place + 1)
        places.append(place)
    return places


def boundary_counts(sentences: list[Sentence], language: str) -> Counter:
    texts = [sentence.text for sentence in sentences]
    paragraphs = [
        texts[first : first + PARAGRAPH_SENTENCES] for first in range(0, len(texts), PARAGRAPH_SENTENCES)
    ]
    # Every system gets the same sentences, so the quickest one is used.
    rated = concretext.rate("\n\n".join(map(" ".join, paragraphs)), language, "baseline-2", all_words=True)
    found = [letters(sentence.text) for sentence in rated.sentences]
    places = places_in(letters("".join(texts)), "".join(found))
    ends = list(accumulate(len(letters(text)) for text in texts))
    given = {0, *ends[PARAGRAPH_SENTENCES - 1 :: PARAGRAPH_SENTENCES], ends[-1]}
    predicted = {places[end - 1] + 1 for end in accumulate(map(len, found)) if end} - given
    gold = set(ends) - given
    return Counter(right=len(gold & predicted), extra=len(predicted - gold), missed=len(gold - predicted))


def judged_tokens(
    sentences: list[Sentence], language: str, system: str | None
) -> Iterator[tuple[Token, str]]:
    """Each token that counts, as `right`, `extra`, `missed` or `skipped`."""
    rated = concretext.rate("\n\n".join(one.text for one in sentences), language, system, all_words=True)
    tokens = [token for sentence in sentences for token in sentence.tokens]
    kept = "".join(letters(sentence.text) for sentence in rated.sentences)
    places = places_in(letters("".join(token.form for token in tokens)), kept)
    chosen, offset = set(), 0
    for sentence in rated.sentences:
        for word in sentence.words:
            start = offset + len(letters(sentence.text[: word.start]))
            chosen.update(places[start : start + len(letters(word.word))])
        offset += len(letters(sentence.text))
    ends = accumulate(len(letters(token.form)) for token in tokens)
    for token, end in zip(tokens, ends, strict=True):
        is_content = bool(token.tags & CONTENT_TAGS)
        if any(map(str.isalpha, token.form)) and (is_content or "ADV" not in token.tags):
            is_chosen = not chosen.isdisjoint(range(end - len(letters(token.form)), end))
            yield token, [["skipped", "missed"], ["extra", "right"]][is_chosen][is_content]


def f1(counts: Counter) -> float:
    return 2 * counts["right"] / (2 * counts["right"] + counts["extra"] + counts["missed"])


def main(files: tuple[str, ...], system: str | None) -> None:
    print(f"{'File':20}Boundaries  Content words")
    for language in ("en", "it"):
        all_boundaries, all_words = Counter(), Counter()
        for name in (name for name in files if name.startswith(language)):
            sentences = list(read_treebank(home() / "treebanks" / f"{name}.conllu"))
            boundaries = boundary_counts(sentences, language)
            words = Counter(verdict for _, verdict in judged_tokens(sentences, language, system))
            print(f"{name:20}{f1(boundaries):10.4f}{f1(words):15.4f}", flush=True)
            all_boundaries, all_words = all_boundaries + boundaries, all_words + words
        print(f"{f'{language}, pooled':20}{f1(all_boundaries):10.4f}{f1(all_words):15.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tuning", action="store_true", help="Measure the dev files.")
    parser.add_argument(
        "--system", help="The system that chooses the content words. Default: that of `rate`."
    )
    arguments = parser.parse_args()
    logging.getLogger("concretext").setLevel(logging.ERROR)  # coverage does not matter here
    main(TUNING if arguments.tuning else REPORTING, arguments.system)
