"""WordNet path similarity between words: that of their two closest senses."""

from functools import cache

from concretext.errors import MissingError
from concretext.extras import install_command
from concretext.progress import working

try:
    from nltk.corpus import wordnet
except ImportError:
    raise MissingError(
        f"WordNet is read with NLTK. In the checkout, run: {install_command(['parser'])}"
    ) from None

WORDNET_POS = {"NOUN": "n", "VERB": "v"}


@cache
def require_wordnet() -> None:
    try:
        with working("Loading WordNet"):
            wordnet.ensure_loaded()
    except LookupError:
        raise MissingError("WordNet is not installed. Run: python -m nltk.downloader wordnet") from None


def path_similarity(first: str, second: str, pos: str) -> float:
    """1 / (1 + the shortest path's length), or NaN if WordNet lacks a word.

    This is the maximum of NLTK's `path_similarity` over all pairs of senses, from one search for each word.
    """
    above_first, above_second = _ancestors(first, pos), _ancestors(second, pos)
    shared = above_first.keys() & above_second.keys()
    return 1 / (1 + min((above_first[name] + above_second[name] for name in shared), default=float("nan")))


@cache
def _ancestors(word: str, pos: str) -> dict[str, int]:
    require_wordnet()
    distances: dict[str, int] = {}
    for sense in wordnet.synsets(word.replace(" ", "_"), WORDNET_POS[pos]):
        steps_to = {}
        for ancestor, steps in sorted(sense.hypernym_distances(), key=lambda entry: -entry[1]):
            steps_to[ancestor.name()] = steps
        if pos == "VERB":  # verbs have no common root, so NLTK puts one above each sense's farthest ancestor
            steps_to["root"] = max(steps_to.values()) + 1
        for name, steps in steps_to.items():
            distances[name] = min(steps, distances.get(name, steps))
    return distances
