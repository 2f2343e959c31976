"""Undoing what typing, PDF files and the web do to text, so that a system reads ordinary words."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

from concretext.freetext.languages import Language

Repair = Callable[[re.Match[str]], str]

UNUSUAL_WORD = re.compile(r"(?a)(?<!\S)(?=\S{0,200}?[^\x00-\x1a\x1c-%'-~])\S+")
"""Has an entity, a terminal colour or a character outside ASCII."""
# A soft hyphen stays only where it splits a word at the end of a line.
INVISIBLE = re.compile(r"[\u200b\u2060]|(?<![^\W\d_])\u00ad|\u00ad(?!\s*$)")
RARE_FORMS = str.maketrans("\u2010\u2011\u02bc", "--'")
BLOCK_TAG = re.compile(
    r"address|article|aside|blockquote|caption|d[dlt]|div|figcaption|figure|footer|form|h[1-6r]|header|li|main"
    r"|nav|[ou]l|option|p|pre|section|table|t[dhr]|tbody|thead"
)
INLINE_TAG = re.compile(r"[abisu]|code|em|font|img|mark|small|span|strong|su[bp]")
TAG = re.compile(r"</?([a-zA-Z]\w*)(?:\s+[\w-]+=[^<>]{0,1000})?\s*/?>")
MARKDOWN_LINK = re.compile(r"!?\[([^][]*)\]\((?=[^()\s]*[./#])(?:[^()\s]|\([^()\s]*\))+\)")
ADDRESS = re.compile(r"://|www\.|@")
MISSING_SPACE = re.compile(r"(?<=[^\W\d_]{2}[.!?])(?=[^\W\d_a-z](?:[^\W\d_A-Z]|[ ']))")

QUOTED_OR_APOSTROPHE = re.compile(
    r"(?<!\w)['\u2018`][^\W\d].{0,200}?['\u2019`](?!\w)|\b(\w*[aeiouAEIOU])['\u2019`](?!\w)"
)
SHORTENED_ITALIAN = ("po", "mo", "be", "da", "di", "fa", "sta", "va", "de", "a", "co", "ca", "to")
ACUTE_ITALIAN = re.compile(r"(?i).*che|ne|se|.+tre")


def cleaned(line: str, language: Language) -> str:
    """A line as it was meant to be read. An HTML tag in it may become a line break."""
    for pattern, repair in repairs(line, language):
        line = pattern.sub(repair, line)
    return line


def repairs(line: str, language: Language) -> Iterator[tuple[re.Pattern[str], Repair]]:
    """In order, each pattern that the line may have, and what replaces a match."""
    yield TAG, _without_tag
    if "](" in line:
        yield MARKDOWN_LINK, lambda link: link[1]
    if not line.isascii() or "&" in line or "\x1b" in line:
        yield UNUSUAL_WORD, lambda word: _decoded(word[0])
        yield INVISIBLE, lambda _: ""
    yield MISSING_SPACE, _missing_space
    if language.code == "it":
        yield QUOTED_OR_APOSTROPHE, _accented


def line_breaks(tag: str) -> str:
    """The line breaks that a browser shows for an HTML tag."""
    return "\n" if tag == "br" else "\n\n" if BLOCK_TAG.fullmatch(tag) else ""


@lru_cache(maxsize=2**15)
def _decoded(word: str) -> str:
    from ftfy import fix_text

    return fix_text(word, unescape_html=True, uncurl_quotes=False).translate(RARE_FORMS)


def _without_tag(tag: re.Match[str]) -> str:
    name = tag[1].lower()
    return line_breaks(name) or ("" if INLINE_TAG.fullmatch(name) else tag[0])


def _missing_space(gap: re.Match[str]) -> str:
    """A space for "bone.Freedom", but none inside a web or mail address."""
    text, place = gap.string, gap.start()
    token = text[max(0, place - 200) : place].split()[-1] + text[place : place + 200].split()[0]
    return " " if text[place].isupper() and text[place - 2].islower() and not ADDRESS.search(token) else ""


def _accented(match: re.Match[str]) -> str:
    """Italians without the accented keys type "citta'" for "città"."""
    word = match[1]
    if not word or word.lower() in SHORTENED_ITALIAN:
        return match[0]
    return unicodedata.normalize("NFC", word + ("\u0301" if ACUTE_ITALIAN.fullmatch(word) else "\u0300"))
