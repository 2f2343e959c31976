"""The check that every system should pass."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from concretext.errors import ConcretextError, InputError, MissingError, UsageError
from concretext.predictor import Predictor
from concretext.progress import track
from concretext.registry.discovery import PluginFolders
from concretext.registry.importing import guarded
from concretext.registry.loading import Parameters, SystemLike, open_system
from concretext.registry.saved import agree, is_given_again, read_system, write_system
from concretext.registry.system import System
from concretext.reports import Report, Section
from concretext.reports.report import Record
from concretext.runner.batches import Batches, whole_frame
from concretext.runner.inputs import TRAINING_SPLIT, read_rated
from concretext.statistics.metrics import Floats
from concretext.tasks.languages import checked_language
from concretext.tasks.loading import TaskLike, load_task
from concretext.tasks.task import Task

PROBES = 12
LONG_TEXT_TOKENS = 2_000


@dataclass(repr=False)
class CheckReport(Report):
    """The result of `check_system`.

    Attributes:
        system: The system's name.
        failures: For each check, why it failed, or None if it passed.
    """

    system: str
    failures: dict[str, str | None]

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return not any(self.failures.values())

    def to_dict(self) -> Record:
        results = [{"check": name, "passed": not why, "reason": why} for name, why in self.failures.items()]
        return {"system": self.system, "passed": self.passed, "results": results}

    def sections(self) -> list[Section]:
        rows = [[name, f"FAILED: {why}" if why else "passed"] for name, why in self.failures.items()]
        verdict = f"{self.system} {'conforms' if self.passed else 'does not conform'}."
        return [Section("", ["Check", "Result"], rows, verdict)]


def check_system(
    system: SystemLike,
    *,
    parameters: Parameters = None,
    task: TaskLike = "sample",
    lang: str | None = None,
    seed: int = 0,
    plugins: PluginFolders = None,
) -> CheckReport:
    """Try a system on the task's trial items, in each language that both have.

    Args:
        system: A system's name, a saved system's folder, a `Predictor`, or a scikit-learn regressor that
            takes the same DataFrame. An object that no plug-in declares is not checked for saving.
        parameters: The system's parameters, by name.
        task: The name of a bundled task, or a folder that holds task.toml.
        lang: The one language to try.
        seed: The value of the system's parameter `seed`, if it has one.
        plugins: A plug-in's folder, a folder of plug-ins, or a list of these.

    Returns:
        A report with `passed`, and the reason for each check that failed.

    Raises:
        ConcretextError: If the system cannot be made, or something that it needs is missing.
    """
    task = load_task(task)
    opened = open_system(system, plugins, parameters, seed, task.scale)
    trial = _Trial(opened, task, lang)
    checks = dict(trial.checks())
    failures: dict[str, str | None] = {}
    with opened.reporting_usage():
        for name in track(checks, f"Checking {opened.name}"):
            try:
                checks[name]()
                failures[name] = None
            except MissingError:
                raise
            except ConcretextError as error:
                failures[name] = str(error)
                if not len(trial.scores):  # the other checks compare with these scores
                    break
    return CheckReport(opened.name, failures)


class _Trial:
    def __init__(self, system: System, task: Task, lang: str | None) -> None:
        languages = (
            [chosen]
            if (chosen := checked_language(task, lang))
            else list(filter(system.declaration.rates, task.languages))
        )
        if not languages:
            raise UsageError(
                f"{task.name} has no items in a language of {system.name}. Choose another --task."
            )
        system.declaration.require_languages(languages)
        parts = read_rated(task, TRAINING_SPLIT, languages)
        self.system, self.scale = system, task.scale
        self.training = whole_frame(map(Batches.of, parts))
        self.ratings = np.concatenate([part.ratings for part in parts])
        by_language = self.training.groupby("language")
        self.items = pd.concat([rows.iloc[:: max(1, len(rows) // PROBES)] for _, rows in by_language])
        self.came_fitted = system.is_fitted
        self.scores: Floats = np.empty(0)

    def checks(self) -> Iterator[tuple[str, Callable[[], object]]]:
        few = self.items.groupby("language").head(2)
        filler = " ".join((" ".join(self.items["text"]).split() * LONG_TEXT_TOKENS)[:LONG_TEXT_TOKENS])
        long = few.assign(
            text=filler + " " + few["text"] + " " + filler, token_index=few["token_index"] + LONG_TEXT_TOKENS
        )
        odd = {
            "unknown words": few.assign(target="zqxwv", text="brzqk zqxwv plmgh", token_index=1),
            "one-word sentences": few.assign(text=few["target"], token_index=0),
            "very long sentences": long,
            "no part of speech": few.assign(pos=""),
        }
        yield "finite scores on the scale", self._first_scores
        yield "independent of row order", self._any_order
        yield "independent of batch", self._any_batch
        yield "repeatable", lambda: self._expect(self._predict(self.items), "on a second call")
        yield "clonable", self._clone
        for name, items in odd.items():
            yield name, lambda items=items: self._predict(items)  # type: ignore[misc]
        if self.system.has_plugin:
            yield "saved and loaded", self._reload

    def _first_scores(self) -> None:
        self._prepare(self.system)
        self.scores = self._predict(self.items)

    def _any_order(self) -> None:
        """The predictor is called directly, with a shuffled index, as scikit-learn would call it."""
        order = np.random.default_rng(0).permutation(len(self.items))
        with guarded(self.system.declaration):
            scores = np.asarray(self.system.predictor.predict(self.items.iloc[order].copy()), np.float64)
            restored = scores[np.argsort(order)]
        if not isinstance(self.system.predictor, Predictor):
            restored = restored.clip(*self.system.declaration.scale)  # as its other scores were
        self._expect(restored, "when the rows are shuffled")

    def _any_batch(self) -> None:
        batches = np.split(np.arange(len(self.items)), [1, 2, 3, len(self.items) // 2 + 2])
        scores = [self._predict(self.items.iloc[rows]) for rows in batches if len(rows)]
        self._expect(np.concatenate(scores), "when the items come in smaller batches")

    def _clone(self) -> None:
        copy = self.system.unfitted()
        self._prepare(copy)
        scores = copy.predict(self.items, copy.declaration.scale)
        if not self.came_fitted:  # otherwise it has learned from other items than its clone
            self._expect(scores, "in a clone with the same seed")

    def _reload(self) -> None:
        """A system that can learn is fitted here even if it need not be."""
        original = self.system
        if original.learns and not original.is_fitted:
            original = original.unfitted()
            original.fit(self.training, self.ratings, self.scale)
        declared = original.declaration
        given = {
            name: one for name, one in original.parameters.items() if is_given_again(declared, name, one)
        }
        with tempfile.TemporaryDirectory() as folder:
            write_system(original, Path(folder), languages=())
            copy = read_system(Path(folder), lambda _: declared, given)
        before, after = (one.predict(self.items, one.declaration.scale) for one in (original, copy))
        self._expect(after, "after saving; only attributes whose names end in _ are kept", before)

    def _prepare(self, system: System) -> None:
        if system.needs_fitting:
            system.fit(self.training, self.ratings, self.scale)

    def _predict(self, items: pd.DataFrame) -> Floats:
        return self.system.predict(items, self.system.declaration.scale)

    def _expect(self, scores: Floats, circumstance: str, expected: Floats | None = None) -> None:
        expected = self.scores if expected is None else expected
        if not agree(self.system, scores, expected):
            raise InputError(f"scores change by up to {np.abs(scores - expected).max():.3g} {circumstance}.")
