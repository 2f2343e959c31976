"""What participants get: a task folder without the ratings that they are to predict."""

import random
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import tomlkit

from concretext.evaluation.runfile import run_text, spans
from concretext.evaluation.schema import SCHEMA_FILE, schema_text
from concretext.organizer.files import TEST, file_name, table_text
from concretext.organizer.identity import identities, other_columns
from concretext.organizer.release import leaks
from concretext.organizer.release.checker import WHEEL_NAME, checker_wheel
from concretext.organizer.release.draw import Parts
from concretext.organizer.release.leaks import Columns, public_columns, refuse_bare_items
from concretext.organizer.release.phases import hidden_parts, scored_split, visible_parts
from concretext.organizer.release.split import ReleaseRecord
from concretext.progress import log
from concretext.reports.section import in_utc
from concretext.reports.templating import template
from concretext.storage import Files
from concretext.tables.table import Table, column_key
from concretext.tasks.items import Items
from concretext.tasks.task import Phase, Task

EXAMPLE_RUN = "example_run"


@dataclass(frozen=True)
class Kit:
    """The files for one phase, or for a task that has none."""

    task: Task
    phase: Phase | None
    parts: Parts
    """As participants see them."""
    gold: Mapping[str, Items]
    """By language, the items that runs are made for, with their ratings."""
    left_out: Parts

    @property
    def split(self) -> str:
        return scored_split(self.phase)

    def files(self) -> Files:
        # The kit has no ratings to show which items lack one, so those are listed as unscored too.
        unrated = {
            code: [key for key, is_scored in zip(items.ids, items.is_scored, strict=True) if not is_scored]
            for code, items in self.gold.items()
        }
        examples = {
            file_name(EXAMPLE_RUN, code): _example_run(self.parts[self.split, code]) for code in self.gold
        }
        return {
            "README.md": self.render("instructions.md", unscored=unrated, checker=WHEEL_NAME),
            **task_files(self.task, self.phase, self.parts, unrated),
            SCHEMA_FILE: schema_text(self.task),
            **examples,
            WHEEL_NAME: checker_wheel(),
        }

    def render(self, name: str, kits: Sequence["Kit"] = (), **values: object) -> str:
        """A text about this kit's files, and about the rules of all `kits`."""
        return template(f"organizer/templates/{name}.jinja").render(
            task=self.task,
            split=self.split,
            split_option="" if self.split == TEST else f" --split {self.split}",
            files={file_name(split, code): (split, items) for (split, code), items in self.parts.items()},
            examples=[file_name(EXAMPLE_RUN, language) for language in self.gold],
            periods=[kit.task.period(kit.phase) for kit in kits or [self]],
            utc=in_utc,
            track_option=f" --track {shlex.quote(self.task.tracks[0])}" if len(self.task.tracks) > 1 else "",
            **values,
        )


def make_kit(
    task: Task, phase: Phase | None, pending: Parts, record: ReleaseRecord, language: str | None = None
) -> Kit:
    """Build a kit, or refuse if it would give ratings away. `pending` stands for unwritten splits."""
    keep, everything = record.keep, [*task.breakdown, *record.keep]
    leaks.refuse_private_names(task, everything)
    own, parts = scored_split(phase), visible_parts(task, phase, pending, language, record.awaits_test)
    gold = {code: items for (split, code), items in parts.items() if split == own}
    for items in gold.values():
        refuse_bare_items(items, keep)
        if items.is_rated and not task.public_gold:
            leaks.refuse_revealing_ids(items.with_ratings(), own)
            leaks.refuse_revealing_columns(items.with_ratings(), record.shown(task))
    known = {*map(column_key, [*record.shown(task), *task.columns["pos"]])}
    titles = {title for items in gold.values() for title in [*other_columns(items), *task.breakdown]}
    if dropped := sorted(title for title in titles if column_key(title) not in known):
        log.warning("The kit leaves out the columns %s. To add one, pass --keep NAME.", ", ".join(dropped))

    left_out = hidden_parts(task, phase, pending)
    scored = {TEST, *(other.split for other in task.phases)}
    secret = [(own, items) for items in gold.values()]
    secret += [(split, items) for (split, _), items in left_out.items() if split in scored]
    shown = {}
    for (split, code), items in parts.items():
        rows = leaks.in_id_order(list(items.row_of_id))
        for name, hidden in secret:
            if split != own and hidden.language == code:
                rows = _without_twins(rows, items, name, hidden, keep)
        if rows:
            is_given = split != own and items.is_rated
            shown[split, code] = published(
                items, everything if is_given else record.shown(task), is_given, rows
            )
    return Kit(task, phase, shown, gold, left_out)


def published(items: Items, keep: Sequence[str], with_ratings: bool, rows: Sequence[int]) -> Items:
    """Some rows of the items, with only the columns that participants may see."""
    task = items.task
    columns: Columns = {task.column_name("id"): items.cells("id") or items.ids, **public_columns(items, keep)}
    if with_ratings:
        rated = items.with_ratings()
        ratings = dict(zip(rated.ids, map(repr, rated.ratings.tolist()), strict=True))
        columns[task.column_name("rating")] = [ratings.get(key, "") for key in items.ids]
    table = Table(items.table.name, list(columns), list(columns.values()), items.table.lines)
    return Items(task, items.language, table.take(rows))


def task_files(
    task: Task, phase: Phase | None, parts: Parts, unrated: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """A task folder. Its task.toml is written afresh, so no comment, team name or private path gets in."""
    files: dict[str, str] = {}
    splits: dict[str, dict[str, str]] = {}
    unscored: dict[str, list[str]] = {}
    for (split, language), items in parts.items():
        name = splits.setdefault(split, {})[language] = file_name(split, language)
        files[name] = table_text(items.table)
        wanted = {*task.rules.unscored.get(language, ()), *unrated.get(language, ())}
        unscored[language] = list(
            dict.fromkeys([*unscored.get(language, []), *filter(wanted.__contains__, items.ids)])
        )
    limits = task.period(phase)
    rules = {
        "max_runs": limits.max_runs,
        "counts": task.rules.counts,
        "deadline": limits.deadline,
        "resubmit": task.rules.resubmit,
    }
    settings: dict[str, Any] = {
        "format": 1,
        "name": task.name,
        "title": task.title,
        "notice": task.notice,
        "description": task.description,
        "license": task.license,
        "public_gold": task.public_gold,
        "tracks": task.tracks,
        "languages": task.languages,
        "metrics": [metric.name for metric in task.metrics],
        "primary_metric": task.primary_metric.name,
        "breakdown": task.breakdown,
        "headerless": task.headerless,
        "scale": {"min": task.scale.low, "max": task.scale.high},
        "columns": {role: _distinct(names) for role, names in task.columns.items()},
        "rules": _not_empty(rules | {"unscored": _not_empty(unscored)}),
        "splits": splits,
        "phases": [_not_empty(asdict(replace(phase, skipped=())))] if phase else [],
    }
    return {"task.toml": tomlkit.dumps(_not_empty(settings)), **files}


def _without_twins(
    rows: list[int], items: Items, split: str, secret: Items, keep: Sequence[str]
) -> list[int]:
    hidden, keys = set(identities(secret, keep)) - {""}, identities(items, keep)
    if twins := [items.ids[row] for row in rows if keys[row] in hidden]:
        log.warning(
            "%s: items %s are %s items too, so the kit leaves them out.",
            items.table.name,
            spans(twins),
            split,
        )
    return [row for row in rows if keys[row] not in hidden]


def _example_run(items: Items) -> str:
    generator, scale = random.Random(0), items.task.scale
    scores = (float(f"{generator.uniform(scale.low, scale.high):.3g}") for _ in items.ids)
    return run_text(items, (min(max(score, scale.low), scale.high) for score in scores))


def _distinct(names: Sequence[str]) -> list[str]:
    keys = list(map(column_key, names))
    return [name for position, name in enumerate(names) if keys.index(keys[position]) == position]


def _not_empty(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
