"""Training each rater from its recipe. Every costly step is kept on disk, so a second try resumes."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import reduce
from operator import add
from pathlib import Path

import pandas as pd

from concretext.storage import cached_build, file_hash
from concretext.toolkit.pretrained import torch

from ..model.rater import Rater
from ..model.rereading import RereadingRater
from ..model.weights import FORMAT, load_rater, new_rater, save_rater
from .labelled import lessons_of
from .lessons import Lessons
from .optimizing import train
from .recipes import Recipe
from .states import stored_states
from .teaching import taught

WEIGHTS = "rater.safetensors"


@dataclass(frozen=True)
class Workshop:
    """Builds raters from any part of `items`, whose frozen states they all share."""

    items: pd.DataFrame
    seed: int

    def trained(self, recipe: Recipe, lessons: Lessons) -> Path:
        """The file of the rater's weights."""

        def build(folder: Path) -> None:
            torch.manual_seed(self.seed)
            rater = self.with_states(new_rater(recipe.design))
            train(rater, lessons, recipe.schedule, self.seed)
            save_rater(rater, folder / WEIGHTS)

        return _kept("rater", [asdict(recipe), vars(lessons), self.seed], build) / WEIGHTS

    def taught_by(self, teacher: Path, items: pd.DataFrame) -> Lessons:
        """A teacher's scores for all the content words of these items' sentences."""
        sentences = {str(language): rows["text"].tolist() for language, rows in items.groupby("language")}

        def build(folder: Path) -> None:
            rater = self.with_states(load_rater(teacher))
            parts = [taught(rater, texts, language) for language, texts in sentences.items()]
            (folder / "lessons.json").write_text(json.dumps(vars(reduce(add, parts))))

        folder = _kept("lessons", [file_hash(teacher), sentences], build)
        return Lessons(**json.loads((folder / "lessons.json").read_text()))

    def with_states(self, rater: Rater) -> Rater:
        if isinstance(rater, RereadingRater):
            for _, rows in self.items.groupby("language"):
                lessons = lessons_of(rows)
                rater.stored |= stored_states(rater.encoder, rater.passages(lessons.texts, lessons.spans))
        return rater


def _kept(kind: str, inputs: list[object], build: Callable[[Path], None]) -> Path:
    return cached_build(f"contextual-{kind}", [FORMAT, *inputs], build)
