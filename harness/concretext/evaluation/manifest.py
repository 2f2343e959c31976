"""What a team says about the runs in its archive. `pack` writes it."""

import json
from dataclasses import asdict, dataclass
from typing import Self

from concretext.errors import InputError
from concretext.tables.sources import Source

MANIFEST = "about-runs.json"
FORMAT = 1
MAX_DESCRIPTION = 200


@dataclass(frozen=True)
class Manifest:
    track: str = ""
    description: str = ""

    def __post_init__(self) -> None:
        if len(self.description) > MAX_DESCRIPTION or len(self.description.splitlines()) > 1:
            raise InputError(
                f"A description is one line of at most {MAX_DESCRIPTION} characters. Shorten it."
            )

    @classmethod
    def read(cls, source: Source) -> Self:
        text = source.read_text()
        try:
            fields = json.loads(text)
            if fields["format"] == FORMAT:
                return cls(fields["track"].strip(), fields["description"].strip())
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise InputError(f"{source.name}: it is damaged, or from a newer version. Pack the runs again.")

    def text(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}) + "\n"
