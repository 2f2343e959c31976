"""The checker that a kit carries: a wheel of this package that needs only what checking a run imports."""

import base64
import hashlib

from concretext.organizer.source import PACKAGE, source_files
from concretext.storage import zipped
from concretext.version import __version__

VERSION = f"{__version__}+checker"
WHEEL_NAME = f"concretext-{VERSION}-py3-none-any.whl"
REQUIREMENTS = (
    "charset-normalizer>=3.3",
    "fastjsonschema>=2.19",
    "jsonschema>=4.18",
    "lazy-loader>=0.4",
    "numpy>=1.26",
    "openpyxl>=3.1",
    "platformdirs>=4",
    "rich>=14",
    "threadpoolctl>=3.1",
    "typer>=0.24",
)
"""What `validate`, `pack` and `score` import, with the bounds of pyproject.toml."""
METADATA = f"""\
Metadata-Version: 2.1
Name: concretext
Version: {VERSION}
Summary: Check, pack and score the runs of a shared task
License: MIT
Requires-Python: >=3.11
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: concretext\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def checker_wheel() -> bytes:
    """The wheel's contents, which are the same for the same source."""
    info = f"concretext-{VERSION}.dist-info"
    texts = {
        f"{info}/METADATA": METADATA + "".join(f"Requires-Dist: {name}\n" for name in REQUIREMENTS),
        f"{info}/WHEEL": WHEEL,
        f"{info}/entry_points.txt": "[console_scripts]\nconcretext = concretext.checker:main\n",
    }
    files = source_files(without={"organizer", "plugins", "toolkit"})
    files["concretext/checker.py"] = (PACKAGE / "organizer/templates/checker.py.txt").read_bytes()
    files |= {name: text.encode() for name, text in texts.items()}
    record = "".join(f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items())
    return zipped(files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n".encode()})


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
