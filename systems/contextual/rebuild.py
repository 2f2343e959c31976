"""`concretext reproduce contextual`: the shipped weights, from the training items."""

from pathlib import Path

from concretext.reports import Cell, Report, Section, TableReport
from concretext.storage import file_hash, write_file

from .model.weights import LARGE_FILE, SMALL_FILE
from .training.building import Workshop
from .training.labelled import labelled_items, lessons_of
from .training.recipes import LARGE, SMALL


def rebuild(folder: Path, *, resamples: int, seed: int) -> Report:
    items = labelled_items()
    workshop, labelled = Workshop(items, seed), lessons_of(items)
    large = workshop.trained(LARGE, labelled)
    small = workshop.trained(SMALL, labelled + workshop.taught_by(large, items))
    rows: list[list[Cell]] = []
    for name, built in {LARGE_FILE: large, SMALL_FILE: small}.items():
        write_file(folder / name, built.read_bytes())
        rows.append([name, built.stat().st_size, file_hash(built)[:16]])
    note = f"To use them, give either system --set weights={folder}"
    return TableReport([Section("Rebuilt weights", ["File", "Bytes", "SHA-256"], rows, note)])
