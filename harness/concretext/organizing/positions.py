"""Whether an item's index points at its target, in any language."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from concretext.errors import quoted
from concretext.organizing.findings import Finding
from concretext.tables.cells import id_key
from concretext.tasks.items import Items
from concretext.toolkit.words import lemma, normal_form, tokens

SURELY_A_FORM = 0.8
PERHAPS_A_FORM = 0.5
CLEARLY_CLOSER = 0.2


def missed_targets(split: str, items: Items) -> Iterator[Finding]:
    targets, indices, texts = (items.cells(role) for role in ("target", "token_index", "text"))
    if targets and indices and texts:
        for key, target, index, text in zip(items.ids, targets, indices, texts, strict=True):
            if target.strip() and (miss := _miss(target, id_key(index), text.split(), items.language)):
                detail = f"{items.task.column_name('token_index')} {miss}."
                yield Finding(items.language, "index", [key], detail, split)


def _miss(target: str, index: str, words: list[str], language: str) -> str | None:
    head = normal_form(target).split()[0]
    inside = index.isdecimal() and int(index) < len(words)
    own = _likeness(words[int(index)], head, language) if inside else 0
    if own >= SURELY_A_FORM:
        return None
    likenesses = [_likeness(word, head, language) for word in words]
    best = max(likenesses, default=0)
    elsewhere = best >= max(own, PERHAPS_A_FORM) + CLEARLY_CLOSER
    if own >= PERHAPS_A_FORM and not elsewhere:
        return None
    cause = (
        f"{index} points at {quoted(words[int(index)])}" if inside else f"{quoted(index)} is not in the text"
    )
    if elsewhere:
        return f"{cause}; {target.strip()!r} is at {likenesses.index(best)}"
    return f"{cause}, and no word looks like {target.strip()!r}"


def _likeness(token: str, target: str, language: str) -> float:
    """From 0 to 1. A token may hold an article or punctuation too, as in "l'acqua,"."""
    forms = [normal_form(token), *tokens(token)]
    if target in forms:
        return 1
    spelling = max(SequenceMatcher(None, form, target).ratio() for form in forms)
    if spelling >= SURELY_A_FORM:
        return spelling
    try:
        return 1 if any(lemma(form, language) == target for form in forms) else spelling
    except ValueError:  # there is no lemmatiser for the language
        return spelling
