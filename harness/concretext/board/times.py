"""When each file came in, as the organizer recorded it. File dates are never used."""

from datetime import datetime
from pathlib import PurePosixPath

from concretext.errors import InputError
from concretext.tables.cells import name_key
from concretext.tables.reading import TableLike, read_table
from concretext.tasks.loading import parse_moment

FILE_COLUMNS = ("FILE", "PATH", "TEAM")
TIME_COLUMNS = ("TIME", "SUBMITTED", "TIMESTAMP", "DATE")


class Times:
    def __init__(self, source: TableLike, folder_name: str) -> None:
        table = read_table(source, FILE_COLUMNS + TIME_COLUMNS)
        self._times: dict[str, datetime] = {}
        self._folder_name = folder_name
        rows = zip(table.lines, table.require(*FILE_COLUMNS), table.require(*TIME_COLUMNS), strict=True)
        for line, file, time in rows:
            moment = parse_moment(time)
            if moment is None:
                raise InputError(
                    f"{table.name}, line {line}: {time!r} is not a time with a zone. "
                    "Write it as in 2020-10-02T18:30:00+02:00."
                )
            if self._times.setdefault(_key(file), moment) != moment:
                raise InputError(
                    f"{table.name}, line {line}: {file} has two times. Keep the one that counts."
                )

    def of(self, file: str, team: str) -> datetime | None:
        """The time of the file, or else of the archive, folder or team that holds it."""
        path = PurePosixPath(file)
        for name in map(str, (path, *path.parents[:-1], team)):
            for key in (_key(name), _key(f"{self._folder_name}/{name}")):
                if key in self._times:
                    return self._times[key]
        return None


def _key(file: str) -> str:
    return name_key(str(PurePosixPath(file.strip().replace("\\", "/"))))
