"""A task's splits: drawn once from a seed, and afterwards changed only on request."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from concretext.errors import InputError, MissingError, UsageError
from concretext.evaluation.validate import GoldFiles
from concretext.organizer.files import (
    DEV,
    POOL,
    RELEASE_RECORD,
    SOURCE_ID,
    TEST,
    declared_split,
    file_name,
    holds,
    read_record,
    refuse_stale_pool,
    table_text,
    write_record,
)
from concretext.organizer.identity import checked_ratings
from concretext.organizer.release.draw import USUAL_SHARE, Draw, draw_splits
from concretext.organizer.release.refresh import Refresh
from concretext.progress import log
from concretext.storage import digest, write_file
from concretext.tables.sources import read_text
from concretext.tasks.gold import Gold, listed, read_split_file
from concretext.tasks.items import Items
from concretext.tasks.task import COPIES, GOLD_FOLDER, SplitFile, Task

START_AGAIN = f"If no kit has gone out, delete {RELEASE_RECORD} and the splits' files to draw anew."


@dataclass
class ReleaseRecord:
    """The contents of gold/release.json. It is empty if the task came with its splits."""

    draw: Draw | None = None
    pools: dict[str, str] = field(default_factory=dict)
    """By language, a hash of the pool as it was last released."""
    keep: list[str] = field(default_factory=list)
    kits: list[str] = field(default_factory=list)
    """Hashes of the kits that were written. A refresh may replace only these."""

    @classmethod
    def read(cls, task: Task) -> "ReleaseRecord":
        fields = read_record(task.folder / RELEASE_RECORD)
        try:
            return cls(Draw(**fields.pop("draw")), **fields) if fields else cls()
        except (KeyError, TypeError):
            raise InputError(f"{task.folder / RELEASE_RECORD} is damaged. Restore it.") from None


class Splitter:
    """Plans the changes to a task's splits in `pending`, and writes nothing before `save`."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.record = ReleaseRecord.read(task)
        self.pending: dict[tuple[str, str], Items] = {}
        """By split and language."""
        self._copies: dict[Path, str] = {}

    def plan(self, files: GoldFiles, choices: Mapping[str, Any], keep: Sequence[str], refresh: bool) -> None:
        """Draw each language of the pool that has no test split, and check the others against the pool."""
        draw, drawn = self._draw(choices), list(self.record.pools)
        for language in drawn:
            if not self._has(TEST, language):
                raise MissingError(f"The released {language!r} test split is gone. Restore it. {START_AGAIN}")
        for language, pool in self._pools(files).items():
            # Only a drawn split has this column. If the record lacks it, its release was interrupted.
            has_test = language not in drawn and self._has(TEST, language)
            if has_test and Gold(self.task, TEST)[language].table.column(SOURCE_ID) is None:
                continue
            if not listed(files) and (refresh or language not in drawn):
                refuse_stale_pool(self.task, language, Path(pool.table.name))
            pool.check_ids()
            checked_ratings(pool)
            if language not in drawn:
                self._add_new(draw_splits(pool, draw, keep))
            elif refresh:
                self._refresh(pool, draw)
            elif self.record.pools[language] != _state(pool):
                raise InputError(
                    f"{pool.table.name} has changed since the split was drawn. `concretext task release "
                    f"--refresh` takes its new cells, and keeps each item's split and id. {START_AGAIN}"
                )
            self.record.draw, self.record.pools[language] = draw, _state(pool)
            self._copies[_copy_path(self.task, POOL, language)] = table_text(pool.table)
        if not self.record.draw and not (declared_split(self.task, TEST) or self.task.phases):
            raise MissingError(
                "The task has no test split and no [splits.pool]. Name rated items with --gold."
            )
        if not self.record.draw and (listed(files) or choices.keys() - {"seed"}):
            raise UsageError(
                "The task has its test split already. Leave out --gold, --trial, --dev and --by."
            )

    def save(self) -> None:
        for (split, language), items in self.pending.items():
            write_file(self._path(split, language), table_text(items.table))
        if undeclared := [(split, code) for split, code in self.pending if code not in self._declared(split)]:
            self._declare(undeclared)
        for path, content in self._copies.items():
            write_file(path, content)
        if self.record.draw:
            write_record(self.task.folder / RELEASE_RECORD, asdict(self.record))

    def _draw(self, choices: Mapping[str, Any]) -> Draw:
        if (earlier := self.record.draw) is None:
            needs_dev = any(phase.split == DEV for phase in self.task.phases) and not self._declared(DEV)
            return Draw(**{"dev": USUAL_SHARE if needs_dev else 0, **choices})
        if Draw(**{**asdict(earlier), **choices}) != earlier:
            options = " ".join(
                f"--{key} {value}" for key, value in asdict(earlier).items() if value or key != DEV
            )
            raise UsageError(f"The split was drawn with {options}, and it stands. {START_AGAIN}")
        return earlier

    def _pools(self, files: GoldFiles) -> dict[str, Items]:
        scored = {TEST, *(phase.split for phase in self.task.phases)}
        lone = [
            name for name in self.task.splits if len(self.task.splits) == 1 and name.lower() not in scored
        ]
        name = declared_split(self.task, POOL) or next(iter(lone), None)
        if not name and not listed(files):
            return {}
        return {items.language: items for items in Gold(self.task, name or POOL, files).available()}

    def _add_new(self, splits: Mapping[str, Items]) -> None:
        for split, items in splits.items():
            path = self._path(split, items.language)
            if path.exists() and not holds(path, table_text(items.table)):
                remedy = "declare it under [splits.test]" if split == TEST else f"pass --{split} 0 to keep it"
                raise UsageError(f"{path} is already there. Move it away, or {remedy}.")
            self.pending[split, items.language] = items

    def _refresh(self, pool: Items, draw: Draw) -> None:
        language = pool.language
        old = {split: Gold(self.task, split)[language] for split in draw.splits}
        copy = _copy_path(self.task, POOL, language)
        versions = [pool, *([read_split_file(self.task, language, SplitFile(copy))] if copy.exists() else [])]
        released = next((one for one in versions if _state(one) == self.record.pools[language]), None)
        for split, items in Refresh(old, pool, released).refreshed().items():
            if table_text(items.table) == table_text(old[split].table):
                continue
            self.pending[split, language] = items
            if released is None:  # a rating that was edited by hand cannot be recognised
                backup = _copy_path(self.task, f"earlier_{split}", language)
                self._copies[backup] = table_text(old[split].table)
                log.warning(
                    "The %s split takes all its ratings from the pool. The earlier ones are in %s.",
                    split,
                    backup,
                )

    def _declared(self, split: str) -> Mapping[str, SplitFile]:
        return self.task.splits.get(declared_split(self.task, split) or "", {})

    def _has(self, split: str, language: str) -> bool:
        file = self._declared(split).get(language)
        return bool(file and (file.resource or file.path.exists()))

    def _path(self, split: str, language: str) -> Path:
        file = self._declared(split).get(language)
        return file.path if file else self.task.folder / GOLD_FOLDER / file_name(split, language)

    def _declare(self, new: Sequence[tuple[str, str]]) -> None:
        """Add files to task.toml, keeping its comments."""
        path = self.task.folder / "task.toml"
        settings: Any = tomlkit.parse(read_text(path))
        splits = settings.setdefault("splits", tomlkit.table(is_super_table=True))
        for split, language in sorted(new, key=lambda entry: entry[0] == TEST):
            name = declared_split(self.task, split) or split
            splits.setdefault(name, {})
            splits[name][language] = f"{GOLD_FOLDER}/{file_name(split, language)}"
        if pool := declared_split(self.task, POOL):
            # A run on the wrong items is told the first split that holds them, so the pool must come last.
            splits[pool] = splits.pop(pool)
        write_file(path, tomlkit.dumps(settings))


def changed_since_release(task: Task) -> list[str]:
    """The languages whose pool is no longer the one from which their splits were drawn."""
    return [pool.language for pool, is_same in _released_pools(task) if not is_same]


def copy_released_pools(task: Task) -> None:
    """Before a pool is replaced, keep the copy that a release of record format 1 did not make."""
    for pool, is_same in _released_pools(task):
        if is_same:
            write_file(_copy_path(task, POOL, pool.language), table_text(pool.table))


def _released_pools(task: Task) -> list[tuple[Items, bool]]:
    """Each pool that has been divided, and whether it is still as it was then."""
    states, files = ReleaseRecord.read(task).pools, task.splits.get(declared_split(task, POOL) or "", {})
    pools = [
        read_split_file(task, code, file)
        for code, file in files.items()
        if code in states and file.path.exists()
    ]
    return [(pool, _state(pool) == states[pool.language]) for pool in pools]


def _copy_path(task: Task, stem: str, language: str) -> Path:
    return task.folder / COPIES / file_name(stem, language)


def _state(pool: Items) -> str:
    return digest(pool.table.header, pool.table.columns)
