"""A system's scores, and their file with its record."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from concretext.errors import UsageError
from concretext.reports.formats import FORMULA_STARTS, as_json
from concretext.reports.report import Record
from concretext.runs.checking import RECORD_SUFFIX
from concretext.statistics.metrics import Floats
from concretext.storage import PathLike, refuse_overwrite, write_file
from concretext.tasks.items import Items
from concretext.tasks.languages import named_language

UNWRITTEN_SUFFIXES = (".xlsx", ".xls", ".zip", ".json", ".gz")
STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"))


@dataclass(repr=False)
class RunResult:
    parts: Sequence[Items]
    scores: Sequence[Floats]
    record: Record

    def to_frame(self) -> pd.DataFrame:
        """Ids, languages and scores, as `concretext.score` takes them."""
        return pd.concat(map(self._frame, self.parts, self.scores), ignore_index=True)

    def write(self, output: PathLike) -> None:
        """Write TSV, or CSV or JSON Lines by the name's ending, and the record beside it."""
        path, task = Path(output), self.parts[0].task
        check_output(path, [*task.protected_files(), *(part.table.name for part in self.parts)])
        frame = self.to_frame()
        if {part.language for part in self.parts} == {named_language(task, path.name)}:
            del frame[task.column_name("language")]
        if path.suffix.lower() == ".jsonl":
            text = frame.to_json(orient="records", lines=True, double_precision=15)
        else:
            text = frame.to_csv(
                sep="," if path.suffix.lower() == ".csv" else "\t", index=False, lineterminator="\n"
            )
        content = text.encode()
        is_stream = path.is_char_device() or path.is_fifo() or path.parent in STREAM_FOLDERS
        write_file(path, content)
        if not is_stream:
            record = self.record | {"run_sha256": hashlib.sha256(content).hexdigest()}
            write_file(record_path(path), as_json(record))

    def __repr__(self) -> str:
        return repr(self.to_frame())

    def _frame(self, items: Items, scores: Floats) -> pd.DataFrame:
        columns: dict[str, object] = {"id": items.cells("id") or items.ids, "language": items.language}
        if any(map(_needs_targets, self.parts)):
            targets = map(str.strip, items.cells("target") or [])
            columns["target"] = [f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell for cell in targets]
        columns["score"] = scores
        return pd.DataFrame({items.task.column_name(role): cells for role, cells in columns.items()})


def _needs_targets(items: Items) -> bool:
    """Row numbers alone would pass for the ids of a split's items in another order; targets expose that."""
    return items.cells("id") is None and Path(items.table.name) not in items.task.split_files()


def record_path(run: Path) -> Path:
    return run.with_name(run.name + RECORD_SUFFIX)


def check_output(output: Path, inputs: Iterable[PathLike]) -> None:
    """Call before the work, so that a run which could not be written is not computed."""
    if output.is_dir():
        raise UsageError(f"{output} is a folder. Give the name of a file to write, such as run.tsv.")
    if output.suffix.lower() in UNWRITTEN_SUFFIXES:
        raise UsageError(f"A run is not written as {output.suffix}. End its name in .tsv, .csv or .jsonl.")
    protected = list(inputs)
    for path in (output, record_path(output)):
        refuse_overwrite(path, protected)
    output.parent.mkdir(parents=True, exist_ok=True)
