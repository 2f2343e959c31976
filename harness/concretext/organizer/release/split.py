"""A task's splits: drawn once from a seed, and afterwards changed only on request."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from concretext.errors import InputError, MissingError, UsageError, unknown_name
from concretext.evaluation.validate import GoldFiles
from concretext.organizer.files import (
    DEV,
    POOL,
    RELEASE_RECORD,
    SOURCE_ID,
    TEST,
    TRAIN,
    TRIAL,
    declared_split,
    file_name,
    holds,
    read_record,
    refuse_stale_pool,
    table_text,
    write_record,
)
from concretext.organizer.identity import checked_ratings
from concretext.organizer.release.draw import USUAL_SHARE, Dealer, Draw, Parts
from concretext.organizer.release.leaks import refuse_translations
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
    splits: dict[str, list[str]] = field(default_factory=dict)
    """By language, the splits that were drawn or added to. Before format 3, they are those of `draw`."""
    shows_breakdown: bool = False
    """Whether kits show every breakdown column of withheld items, as they did before format 3."""

    @classmethod
    def read(cls, task: Task) -> "ReleaseRecord":
        fields = read_record(task.folder / RELEASE_RECORD)
        try:
            if not fields:
                return cls()
            draw = Draw(**fields.pop("draw"))
            defaults: dict[str, Any] = {
                "splits": dict.fromkeys(fields.get("pools", ()), draw.splits),
                "shows_breakdown": True,
            }
            return cls(draw, **defaults | fields)
        except (KeyError, TypeError):
            raise InputError(f"{task.folder / RELEASE_RECORD} is damaged. Restore it.") from None

    def shown(self, task: Task) -> list[str]:
        """The columns without a role that participants see of withheld items."""
        return [*(task.breakdown if self.shows_breakdown else ()), *self.keep]

    @property
    def awaits_test(self) -> bool:
        return self.draw is not None and TEST not in self.draw.splits


class Splitter:
    """Plans the changes to a task's splits in `pending`, and writes nothing before `save`."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.record = ReleaseRecord.read(task)
        self.pending: dict[tuple[str, str], Items] = {}
        """By split and language."""
        self._copies: dict[Path, str] = {}

    def plan(
        self, files: GoldFiles, choices: Mapping[str, Any], refresh: bool, add: str | None = None
    ) -> None:
        """Draw each language of the pool that has no splits, and check the others against the pool."""
        record, draw = self.record, self._draw(choices)
        for language, splits in record.splits.items():
            for split in (split for split in splits if not self._has(split, language)):
                raise MissingError(
                    f"The released {language!r} {split} split is gone. Restore it. {START_AGAIN}"
                )
        pools = [pool for pool in self._pools(files).values() if not self._came_with_splits(pool.language)]
        old = [pool for pool in pools if pool.language in record.pools]
        new = [pool for pool in pools if pool.language not in record.pools]
        for pool in pools:
            if not listed(files) and (refresh or add or pool in new):
                refuse_stale_pool(self.task, pool.language, Path(pool.table.name))
            pool.check_ids()
            checked_ratings(pool)
        for pool in old:
            self._update(pool, refresh, add)
        if add:
            self._add(old, draw, add.lower())
        if new and not draw.together:
            refuse_translations(new, old)
        if new:
            self._take(Dealer(draw, record.shown(self.task), self._placed()).deal(new))
        for pool in pools:
            record.draw, record.pools[pool.language] = draw, _state(pool)
            self._copies[_copy_path(self.task, POOL, pool.language)] = table_text(pool.table)
        if not record.draw and not (declared_split(self.task, TEST) or self.task.phases):
            raise MissingError(
                "The task has no test split and no [splits.pool]. Name rated items with --gold."
            )
        if not record.draw and (listed(files) or choices.keys() - {"seed"}):
            raise UsageError(
                "The task has its test split already. Leave out --gold and the options of the draw."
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
            shares: dict[str, Any] = {DEV: USUAL_SHARE if needs_dev else 0, TRAIN: 0, **choices}
            room = round(1 - shares[DEV] - shares[TRAIN], 9)
            shares.setdefault(TRIAL, min(USUAL_SHARE, max(room, 0)))
            return Draw(**shares)
        # A language that comes later may be the first that needs --together.
        settled: dict[str, Any] = asdict(earlier) | {
            "together": earlier.together or choices.get("together", "")
        }
        if Draw(**{**settled, **choices}) != Draw(**settled):
            given = {key: value for key, value in asdict(earlier).items() if value or key in (TRIAL, "seed")}
            options = " ".join(f"--{key} {value}" for key, value in given.items())
            raise UsageError(f"The split was drawn with {options}, and it stands. {START_AGAIN}")
        return Draw(**settled)

    def _came_with_splits(self, language: str) -> bool:
        """Only a drawn split has a SOURCE_ID. If the record lacks it, its release was interrupted."""
        has_test = language not in self.record.pools and self._has(TEST, language)
        return has_test and Gold(self.task, TEST)[language].table.column(SOURCE_ID) is None

    def _placed(self) -> Parts:
        keys = [(split, language) for language, splits in self.record.splits.items() for split in splits]
        return {key: self.pending.get(key) or Gold(self.task, key[0])[key[1]] for key in keys}

    def _update(self, pool: Items, refresh: bool, add: str | None) -> None:
        """Carry a changed pool into its splits. Without `refresh` it may only have gained items to `add`."""
        has_changed = self.record.pools[pool.language] != _state(pool)
        if refresh or (add and has_changed):
            self._refresh(pool, warns=not add)
            has_changed = any(language == pool.language for _, language in self.pending)
        if has_changed and not refresh:
            raise InputError(
                f"{pool.table.name} has changed since the split was drawn. `concretext task release "
                "--refresh` takes its new cells, and keeps each item's split and id. `--add SPLIT` puts its "
                f"new items into that split. {START_AGAIN}"
            )

    def _add(self, pools: Sequence[Items], draw: Draw, split: str) -> None:
        if not pools:
            raise UsageError("No split has been drawn from this pool yet. Leave out --add.")
        choices = list(dict.fromkeys([TRAIN, TRIAL, DEV, TEST, *(phase.split for phase in self.task.phases)]))
        if split not in choices:
            raise unknown_name("split", split, choices)
        added = Dealer(draw, self.record.shown(self.task), self._placed()).deal(pools, into=split)
        if not added:
            log.warning("No item was added to the %s split.", split)
        self._take(added)

    def _pools(self, files: GoldFiles) -> dict[str, Items]:
        scored = {TEST, *(phase.split for phase in self.task.phases)}
        lone = [
            name for name in self.task.splits if len(self.task.splits) == 1 and name.lower() not in scored
        ]
        name = declared_split(self.task, POOL) or next(iter(lone), None)
        if not name and not listed(files):
            return {}
        return {items.language: items for items in Gold(self.task, name or POOL, files).available()}

    def _take(self, parts: Parts) -> None:
        for (split, language), items in parts.items():
            own, path = self.record.splits.get(language, []), self._path(split, language)
            if split not in own and path.exists() and not holds(path, table_text(items.table)):
                remedy = "declare it under [splits.test]" if split == TEST else f"pass --{split} 0 to keep it"
                raise UsageError(f"{path} is already there. Move it away, or {remedy}.")
            self.record.splits[language] = list(dict.fromkeys([*own, split]))
            self.pending[split, language] = items

    def _refresh(self, pool: Items, warns: bool) -> None:
        language = pool.language
        old = {split: Gold(self.task, split)[language] for split in self.record.splits[language]}
        copy = _copy_path(self.task, POOL, language)
        versions = [pool, *([read_split_file(self.task, language, SplitFile(copy))] if copy.exists() else [])]
        released = next((one for one in versions if _state(one) == self.record.pools[language]), None)
        for split, items in Refresh(old, pool, released).refreshed(warns).items():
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
