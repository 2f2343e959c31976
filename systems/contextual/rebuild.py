"""`concretext reproduce contextual`: the shipped weights, from the training items."""

from pathlib import Path

from concretext.reports import Cell, Report, Section, TableReport
from concretext.storage import file_hash, write_file

from .training.building import Workshop
from .training.labelled import labelled_items, lessons_of
from .training.recipes import ACCURATE, FAST


def rebuild(folder: Path, *, resamples: int, seed: int) -> Report:
    items = labelled_items()
    workshop, labelled = Workshop(items, seed), lessons_of(items)
    accurate = workshop.trained(ACCURATE, labelled)
    fast = workshop.trained(FAST, labelled + workshop.taught_by(accurate, items))
    rows: list[list[Cell]] = []
    for name, built in {"contextual": accurate, "contextual-fast": fast}.items():
        file = folder / f"{name}.safetensors"
        write_file(file, built.read_bytes())
        rows.append([name, str(file), file.stat().st_size, file_hash(file)[:16]])
    note = "To use one: concretext run contextual ITEMS -o RUN --set weights=FILE"
    return TableReport([Section("Rebuilt weights", ["System", "File", "Bytes", "SHA-256"], rows, note)])
