"""The systems in the study, and their runs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import concretext
from concretext.storage import PathLike, write_file
from concretext.tables.writing import format_tsv

from .sets import RatedSet

SAVED_MANIFEST = "saved-system.json"

Plugins = PathLike | Sequence[PathLike] | None


@dataclass(frozen=True)
class Entrant:
    """A system to score. `source` is its name, or the folder in which it was saved."""

    source: str
    parameters: Mapping[str, Any]
    seed: int
    plugins: Plugins
    languages: Sequence[str]
    resources: Sequence[str]
    must_fit: bool

    @classmethod
    def find(cls, source: str, parameters: Mapping[str, Any], seed: int, plugins: Plugins) -> Self:
        concretext.load_system(source, plugins=plugins, **parameters)  # refuses a wrong name or parameter
        manifest = Path(source, SAVED_MANIFEST)
        is_saved = manifest.is_file()
        name = json.loads(manifest.read_bytes())["system"] if is_saved else source
        declared = concretext.list_systems(plugins).registry.system(name)
        must_fit = declared.must_fit and not is_saved
        return cls(source, parameters, seed, plugins, declared.languages, declared.resources, must_fit)

    @property
    def name(self) -> str:
        return Path(self.source).name

    def scores(
        self, rated: RatedSet, items: pd.DataFrame, training: pd.DataFrame | None, path: Path, fresh: bool
    ) -> NDArray[np.float64]:
        """A score for each item, also written to `path`. Those from earlier calls are kept beside it."""
        words = rated.words_to_rate(items)
        result = concretext.run(
            self.source,
            words[["TARGET", "INDEX", "TEXT"]],
            task=rated.task,
            train=None if training is None else rated.words_to_rate(training).drop(columns="ID"),
            parameters=self.parameters,
            seed=self.seed,
            fresh=fresh,
            keep_scores=path.with_suffix(".scores"),
            plugins=self.plugins,
        )
        means = result.to_frame()["SCORE"].groupby(words["ID"].to_numpy()).mean()[items["ID"]]
        write_file(path, format_tsv(["ID", "SCORE"], means.items()))
        return means.to_numpy(np.float64)
