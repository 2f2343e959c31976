"""A report's other formats, packed to go inside its page."""

import base64
import gzip
from typing import NamedTuple

from concretext.reports import Report

FORMATS = {"CSV": "csv", "JSON": "json", "LaTeX": "tex", "Markdown": "md"}


class Download(NamedTuple):
    label: str
    file: str
    gzip: str


def packed_downloads(report: Report, stem: str) -> list[Download]:
    downloads = []
    for label, suffix in FORMATS.items():
        packed = gzip.compress(report.render(label.lower()).encode(), compresslevel=6, mtime=0)
        downloads.append(Download(label, f"{stem}.{suffix}", base64.b64encode(packed).decode()))
    return downloads
