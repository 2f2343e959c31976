"""Baseline 1's neighbour search against fastText's get_nearest_neighbors, a word at a time.

Both run in this process on the default English model, already loaded and warmed up.
"""

import random
import sys
import time

import fasttext

from concretext.toolkit.neighbours import nearest_among
from concretext.toolkit.norms import concreteness
from concretext.toolkit.vectors import word_vectors

WORDS = 500
NEIGHBOURS = 20_000
TARGET = 20


def main() -> None:
    vectors, rated = word_vectors("en"), concreteness("montefinese", "en").ratings
    model = fasttext.load_model(str(vectors.path))
    words = random.Random(0).sample([word for word in vectors.words if word not in rated], WORDS)
    words[::5] = [word + "qx" for word in words[::5]]  # a fifth are unknown, and built from subwords

    def ours(words: list[str]) -> list[str | None]:
        return nearest_among(vectors, words, list(rated), NEIGHBOURS)

    def theirs(words: list[str]) -> list[str | None]:
        rankings = (model.get_nearest_neighbors(word, NEIGHBOURS) for word in words)
        return [next((word for _, word in ranking if word in rated), None) for ranking in rankings]

    answers, seconds = [], []
    for search in (ours, theirs):
        search(words[:2])
        started = time.perf_counter()
        answers.append(search(words))
        seconds.append(time.perf_counter() - started)
    same = sum(mine == other for mine, other in zip(*answers, strict=True))
    ratio = seconds[1] / seconds[0]
    print(
        f"nearest rated word of {WORDS} words among {len(vectors.words):,}: {seconds[0]:.3f} s | "
        f"get_nearest_neighbors: {seconds[1]:.2f} s | {ratio:.0f}x "
        f"(target {TARGET}x: {'met' if ratio >= TARGET else 'MISSED'}) | {same} of {WORDS} answers the same"
    )
    sys.exit(same != WORDS)


if __name__ == "__main__":
    main()
