"""What an organizer should look at."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from concretext.evaluation.runfile import spans
from concretext.reports import Section
from concretext.reports.report import Record


@dataclass(frozen=True)
class Finding:
    """Something in the data that may be wrong. docs/ratings.md and docs/organizer.md list the kinds."""

    language: str
    kind: str
    ids: Sequence[str]
    """The ids of the items concerned or, in a finding about raters, their names."""
    detail: str
    split: str | None = None


def findings_section(findings: Sequence[Finding]) -> Section:
    rows = [
        [" ".join(filter(None, [one.language, one.split])), one.kind, spans(one.ids), one.detail]
        for one in findings
    ]
    return Section("Findings", ["Where", "Kind", "Ids", "Detail"], rows, "" if rows else "None.")


def finding_records(findings: Sequence[Finding]) -> list[Record]:
    return [asdict(one) | {"ids": ", ".join(one.ids)} for one in findings]
