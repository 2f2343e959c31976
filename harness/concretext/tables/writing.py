"""Data files that this package reads back exactly."""

import csv
import io
from collections.abc import Iterable, Sequence


def format_tsv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()
