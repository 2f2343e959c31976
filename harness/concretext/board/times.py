"""When each file came in, as the organizer or Codabench recorded it. File dates are never used."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from concretext.errors import InputError
from concretext.evaluation.runfile import spans
from concretext.tables.cells import name_key
from concretext.tables.reading import TableLike, read_table
from concretext.tasks.loading import parse_moment
from concretext.tasks.task import Phase

UPLOAD_ID = "Submission ID"
# Codabench's CSV of submissions has the columns Submission ID, Owner, Created When, Status and Phase.
FILE_COLUMNS = ("FILE", "PATH", UPLOAD_ID, "TEAM")
TIME_COLUMNS = ("TIME", "SUBMITTED", "TIMESTAMP", "DATE", "Created When")
DETAIL_COLUMNS = ("PHASE", "TEAM", "TRACK")
CODABENCH_NAME = re.compile(r"(\d+)_(.+?)_PhaseId\d+_\d{4}-\d\d-\d\d_.*")
INCOMPLETE = "Codabench's download is incomplete"


class Upload(NamedTuple):
    id: str
    team: str


class Arrival(NamedTuple):
    """What was recorded of a file. Anything that was not is empty."""

    time: datetime | None = None
    phase: str = ""
    team: str = ""
    track: str = ""
    failure: str = ""
    """Codabench's status of an upload that it did not finish scoring."""

    def is_for(self, phase: Phase | None) -> bool:
        return not (phase and self.phase) or name_key(self.phase) == name_key(phase.name)


def codabench_name(name: str) -> Upload | None:
    """What the name of a downloaded submission says, as in 3_alpha_PhaseId1_2030-09-02_33-33_run.zip."""
    found = CODABENCH_NAME.fullmatch(name)
    return Upload(*found.groups()) if found else None


class Times:
    """A table of arrivals, for the submissions in the folder called `folder_name`."""

    def __init__(self, source: TableLike, folder_name: str) -> None:
        table = read_table(source, FILE_COLUMNS + TIME_COLUMNS)
        self._arrivals: dict[str, Arrival] = {}
        self._folder_name, blank = folder_name, [""] * len(table)
        files = table.require(*FILE_COLUMNS)
        self._is_codabenchs = files is table.column(UPLOAD_ID)
        phases, teams, tracks = (table.column(name) or blank for name in DETAIL_COLUMNS)
        teams = blank if teams is files else teams
        only_describes = (any(teams) or any(tracks)) and not table.column(*TIME_COLUMNS)
        times = blank if only_describes else table.require(*TIME_COLUMNS)
        statuses = (self._is_codabenchs and table.column("Status")) or blank
        self._owners = dict(zip(map(_key, files), table.column("Owner") or files, strict=True))
        for line, cells in zip(
            table.lines, zip(files, times, phases, teams, tracks, statuses, strict=True), strict=True
        ):
            file, time, phase, team, track, status = map(str.strip, cells)
            moment = parse_moment(time)
            if moment is None and not only_describes:
                raise InputError(
                    f"{table.name}, line {line}: {time!r} is not a time with a zone. "
                    "Write it as in 2020-10-02T18:30:00+02:00."
                )
            arrival = Arrival(moment, phase, team, track, "" if status.lower() == "finished" else status)
            if self._arrivals.setdefault(_key(file), arrival).time != moment:
                raise InputError(
                    f"{table.name}, line {line}: {file} has two times. Keep the one that counts."
                )

    def of(self, file: str, team: str) -> Arrival:
        """The arrival of the file, or else of the archive, folder, upload or team that holds it."""
        path = PurePosixPath(file)
        upload = codabench_name(path.parts[0])
        for name in map(str, (path, *path.parents[:-1], upload.id if upload else team)):
            for key in (_key(name), _key(f"{self._folder_name}/{name}")):
                if key in self._arrivals:
                    return self._arrivals[key]
        return Arrival()

    def teams_of_other_phases(self, phase: Phase | None) -> set[str]:
        others = ((key, one) for key, one in self._arrivals.items() if not one.is_for(phase))
        return {one.team or self._owners[key].split("/")[0].removesuffix(".zip") for key, one in others}

    def refuse_missing_uploads(self, names: Iterable[str], phase: Phase | None) -> None:
        """A team whose upload is not in the folder would silently lose its place."""
        present = {upload.id for upload in map(codabench_name, names) if upload}
        counted = (key for key, one in self._arrivals.items() if one.is_for(phase) and not one.failure)
        if self._is_codabenchs and (missing := [key for key in counted if key not in present]):
            raise InputError(
                f"{INCOMPLETE}: its CSV lists the submissions {spans(missing)}, which have no file. "
                "Download the submissions again."
            )


def _key(file: str) -> str:
    return name_key(str(PurePosixPath(file.strip().replace("\\", "/"))))
