"""A rated text that is held whole, as a report."""

import json
from dataclasses import dataclass

import pandas as pd

from concretext.rating import views
from concretext.rating.document import RatedSentence, RatedWord, RatingStream
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.tasks.task import Scale


@dataclass(repr=False)
class Ratings(Report):
    system: str
    language: str
    scale: Scale
    sentences: list[RatedSentence]

    @property
    def words(self) -> list[RatedWord]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def mean(self) -> float | None:
        stream = self._stream()
        list(stream)
        return stream.mean

    def render(self, format: str = "text") -> str:
        return "".join(views.render(self._stream(), format))

    def sections(self) -> list[Section]:
        return list(views.sections(self._stream()))

    def to_dict(self) -> Record:
        return dict(json.loads(self.render("json")))

    def records(self) -> list[Record]:
        return list(views.word_records(self.sentences))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.records(), columns=list(views.WORD_FIELDS))

    def to_html(self) -> str:
        return self.render("html")

    def _repr_html_(self) -> str:
        """The heat map without its page, whose content policy would bind the whole notebook."""
        page = self.to_html()
        return "".join(
            page[page.index(f"<{tag}") : page.index(f"</{tag}>")] + f"</{tag}>" for tag in ("style", "main")
        )

    def _stream(self) -> RatingStream:
        return RatingStream(self.system, self.language, self.scale, self.sentences)
