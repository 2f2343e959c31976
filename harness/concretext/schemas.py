"""Checks against JSON Schemas: compiled for speed, with jsonschema to list what is wrong."""

import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fastjsonschema

from concretext.errors import InputError
from concretext.tables.sources import read_text

if TYPE_CHECKING:
    from jsonschema import ValidationError

Schema = dict[str, Any]

DIALECT = "http://json-schema.org/draft-07/schema#"


def checker(schema: Schema) -> Callable[[object], Iterator["ValidationError"]]:
    """A function that yields every way in which a value breaks `schema`."""
    compiled = fastjsonschema.compile(schema, use_default=False)

    def violations(instance: object) -> Iterator["ValidationError"]:
        try:
            compiled(instance)
        except fastjsonschema.JsonSchemaValueException:
            from jsonschema import Draft7Validator

            yield from Draft7Validator(schema).iter_errors(instance)

    return violations


def read_settings(path: Path, schema: Schema) -> dict[str, Any]:
    """Read a TOML file, or raise one error that lists all its faults."""
    text = read_text(path)
    try:
        settings = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Text values need straight quotes.") from None
    faults = [
        f"{path}: {'.'.join(map(str, error.absolute_path)) or 'top level'}: {error.message}"
        for error in checker(schema)(settings)
    ]
    if faults:
        raise InputError("\n".join(faults))
    return settings
