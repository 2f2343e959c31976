"""The JSON files that say how gold was made."""

import hashlib
import json
from pathlib import Path
from typing import Any

from concretext.errors import InputError
from concretext.storage import write_file
from concretext.tables.sources import read_text

FORMAT = 1


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def read_record(path: Path) -> dict[str, Any]:
    """The record's fields; none if there is no such file."""
    if not path.exists():
        return {}
    try:
        record = json.loads(read_text(path))
    except ValueError:
        record = None
    if not isinstance(record, dict) or record.pop("format", None) != FORMAT:
        raise InputError(f"{path} is damaged, or from a newer version. Restore it, or upgrade concretext.")
    return record


def write_record(path: Path, fields: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": FORMAT, **fields}, indent=2, ensure_ascii=False) + "\n")
