"""The scoring program: this package's own source, and wheels of what it imports."""

import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from concretext.errors import MissingError
from concretext.organizer.source import source_files
from concretext.progress import working
from concretext.storage import Files, PathLike
from concretext.toolkit.caches import cached_build

IMAGE = "codalab/codalab-legacy:py312"
TARGET = (
    "--only-binary=:all: --python-version 3.12 --implementation cp "
    "--platform manylinux2014_x86_64 --platform manylinux_2_28_x86_64"
)
LIBRARIES = (
    "charset-normalizer",
    "fastjsonschema",
    "jsonschema",
    "lazy-loader",
    "openpyxl",
    "threadpoolctl",
)
# openpyxl guards against XML bombs only if defusedxml is there. pip judges markers by the Python that runs
# it, so under 3.13 it would leave out typing-extensions, which 3.12 needs.
COMPANIONS = ("defusedxml", "typing-extensions")
COMMAND = "python3 /app/program/scoring.py /app/input /app/output"


def program_files(wheels: PathLike | None) -> Files:
    return {
        "metadata.yaml": f"command: {COMMAND}\n",
        "scoring.py": Path(__file__).with_name("launcher.py").read_bytes(),
        **source_files(without={"cli", "plugins", "toolkit"}),
        **{f"wheels/{path.name}": path.read_bytes() for path in fetch_wheels(wheels)},
    }


def fetch_wheels(offline_folder: PathLike | None) -> list[Path]:
    """The libraries at the versions installed here, built for the image. They are fetched once."""
    request = [*TARGET.split(), *(f"{name}=={version(name)}" for name in LIBRARIES), *COMPANIONS]
    source = ["--no-index", "--find-links", str(offline_folder)] if offline_folder else []

    def download(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-input", "--retries", "1"]
        with working("Fetching the scorer's libraries"):
            done = subprocess.run([*pip, "--dest", folder, *source, *request], capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise MissingError(
                f"pip could not fetch the scorer's libraries ({cause}). Try again online. Or "
                "run this elsewhere, and pass --wheels wheels:\n"
                f"pip download -d wheels {shlex.join(request)}"
            )

    return sorted(cached_build("codabench-wheels", request, download).glob("*.whl"))
