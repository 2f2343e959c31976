"""Checks against JSON Schemas: compiled for speed, with jsonschema to list what is wrong."""

import json
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import fastjsonschema

from concretext.errors import InputError
from concretext.tables.sources import read_text

Schema = dict[str, Any]

DIALECT = "http://json-schema.org/draft-07/schema#"


def read_settings(path: Path, schema: Schema) -> dict[str, Any]:
    """Read a TOML file, or raise one error that lists all its faults."""
    text = read_text(path)
    try:
        settings = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Text values need straight quotes.") from None
    try:
        _compiled(json.dumps(schema))(settings)
    except fastjsonschema.JsonSchemaValueException:
        from jsonschema import Draft7Validator

        faults = [
            f"{path}: {'.'.join(map(str, error.absolute_path)) or 'top level'}: {error.message}"
            for error in Draft7Validator(schema).iter_errors(settings)
        ]
        raise InputError("\n".join(faults)) from None
    return settings


@cache
def _compiled(schema: str) -> Callable[[object], object]:
    """Compiling takes longer than checking, and every plug-in has the same schema."""
    check: Callable[[object], object] = fastjsonschema.compile(json.loads(schema), use_default=False)
    return check
