"""How to read a task's raw ratings. `task aggregate` remembers this beside the gold that it writes."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Self

from concretext.errors import UsageError
from concretext.organizer.files import read_record, write_record
from concretext.progress import log
from concretext.storage import file_hash, record_path
from concretext.tables.cells import name_key
from concretext.tasks.gold import listed

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Choices:
    """The options of `aggregate` that say how to read. None means "not given", and empty means "none"."""

    rater: str | None = None
    item: Sequence[str] | None = None
    rating: str | None = None
    rating_columns: Sequence[str] | None = None
    where: Sequence[str] | None = None
    raw_scale: Sequence[float] | None = None
    exclude: Sequence[str] | None = None
    missing: Sequence[str] | None = None

    @classmethod
    def of(
        cls,
        rater: str | None,
        item: Names,
        rating: str | None,
        rating_columns: Names,
        where: Names,
        raw_scale: Sequence[float] | None,
        exclude: Names,
        missing: Names,
    ) -> Self:
        """The choices that a user gave, checked."""
        given = cls(
            rater,
            _names(item),
            rating,
            _names(rating_columns),
            _names(where),
            raw_scale,
            _names(exclude),
            _names(missing),
        )
        if given.rating and given.rating_columns:
            raise UsageError(
                "Pass --rating if each row has one rating, or --rating-columns if it has several."
            )
        if raw_scale and not (len(raw_scale) == 2 and -math.inf < raw_scale[0] < raw_scale[1] < math.inf):
            raise UsageError("--raw-scale needs the lowest rating, then the highest, as in --raw-scale 1 5.")
        for condition in given.where or ():
            if "=" not in condition:
                raise UsageError(f"--where needs COLUMN=VALUE or COLUMN!=VALUE, not {condition!r}.")
        return given

    def with_remembered(self, gold: Path | None) -> Self:
        """Fill in what was not given from the record of `gold`."""
        record = read_record(record_path(gold)) if gold else {}
        earlier = {**record.get("choices", {}), "exclude": record.get("excluded")}
        if self.exclude and (
            back := set(map(name_key, earlier["exclude"] or ())) - set(map(name_key, self.exclude))
        ):
            log.warning(
                "No longer excluded: %s. --exclude replaces the list, so name every rater.",
                ", ".join(sorted(back)),
            )
        if self.rating or self.rating_columns:  # each replaces the other
            earlier |= {"rating": None, "rating_columns": None}
        names = [
            one.name for one in fields(self) if getattr(self, one.name) is None and earlier.get(one.name)
        ]
        kept = {name: earlier[name] for name in names}
        if kept:
            log.info("As before: %s. To change an option, pass it again.", Choices(**kept).command_line())
        return replace(self, **kept)

    def remember(self, gold: Path, raw: str) -> None:
        """Write the record of `gold`, which has just been written. `raw` is the task's `raw_digest`."""
        chosen = {name: value for name, value in asdict(self).items() if value}
        excluded = chosen.pop("exclude", [])
        write_record(
            record_path(gold),
            {"sha256": file_hash(gold), "excluded": excluded, "choices": chosen, "raw": raw},
        )

    def command_line(self) -> str:
        words = []
        for name, value in asdict(self).items():
            flag = f"--{name.replace('_', '-')}"
            if name == "raw_scale" and value:
                words += [flag, *(f"{end:g}" for end in value)]
            else:
                words += [word for one in listed(value or None) for word in (flag, one)]
        return shlex.join(words)


def _names(given: Names) -> list[str] | None:
    return None if given is None else [str(name) for name in listed(given) if name != ""]
