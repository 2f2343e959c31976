"""The JSON Schema of a run's row. The checks and the published run.schema.json both come from it."""

import json

from concretext.schemas import DIALECT, Schema
from concretext.tasks.task import Task

SCHEMA_FILE = "run.schema.json"


def run_schema(task: Task) -> Schema:
    """Each `description` is the remedy that users see when its rule is broken."""
    name = task.column_name
    return {
        "$schema": DIALECT,
        "title": f"A row of a {task.name} run, format 1",
        "type": "object",
        "required": [name("score")],
        "anyOf": [{"required": [name(role)]} for role in ("id", "text", "target")],
        "properties": {
            name("score"): {
                "description": f"Give every item a number from {task.scale}.",
                "type": "number",
                "minimum": task.scale.low,
                "maximum": task.scale.high,
            },
            name("id"): {
                "description": "Copy each item's id from the items file.",
                "type": ["string", "integer"],
                "minLength": 1,
            },
            name("token_index"): {
                "description": "Copy the target's position, a whole number from 0, from the items file.",
                "type": "integer",
                "minimum": 0,
            },
        },
    }


def schema_text(task: Task) -> str:
    return json.dumps(run_schema(task), indent=2, ensure_ascii=False) + "\n"
