"""Plain-text corpora: a resource, or a user's own file or folder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from concretext.errors import MissingError
from concretext.progress import track
from concretext.resources import catalogue, fetch, fingerprint, resource
from concretext.resources.catalogue import files_under
from concretext.storage import file_hash
from concretext.tables.sources import read_text

WIKI_MARKUP = ("<doc ", "</doc>")
SENTENCE_END = re.compile(r"(?<=[.!?])[;,\s]+")


@dataclass(frozen=True)
class Corpus:
    source: str
    """A resource's name, or a path."""

    def files(self) -> list[Path]:
        if self.source in catalogue():
            return fetch(self.source)
        path = Path(self.source).expanduser()
        if files := files_under(path) if path.is_dir() else [path] if path.is_file() else []:
            return files
        raise MissingError(
            f"There is no corpus at {self.source}. Give a text file, a folder of them, "
            "or a name from `concretext data list`."
        )

    def fingerprint(self) -> list[str]:
        if self.source in catalogue():
            return [fingerprint(self.source)]
        return [file_hash(file) for file in self.files()]

    def lines(self) -> Iterator[str]:
        for file in track(self.files(), f"Reading {self.source}"):
            for line in read_text(file).splitlines():
                if line.strip() and not line.startswith(WIKI_MARKUP):
                    yield line

    def sentences(self) -> Iterator[str]:
        """Cut at final punctuation, which is good enough for picking examples."""
        for line in self.lines():
            yield from filter(None, SENTENCE_END.split(line.strip()))


def find_corpus(language: str, source: str | None = None) -> Corpus:
    """`source`, with any `{language}` in it filled in. By default wikiHow, if added, or else general text."""
    if source is not None:
        return Corpus(for_language(source, language))
    wikihow = resource(f"wikihow-{language}")
    return Corpus(wikihow.name if wikihow.is_present() else f"text-{language}")


def for_language(setting: str, language: str) -> str:
    """Lets one setting, such as `cc.{language}.300.bin`, name a file for each language."""
    return str(setting).replace("{language}", language)
