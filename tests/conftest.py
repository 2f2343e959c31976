import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from concretext.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not os.environ.get("CONCRETEXT_TEST_DATA"):
        skip_outside_ci("set CONCRETEXT_TEST_DATA to a folder that holds the real resources")
    if item.get_closest_marker("neural") and not find_spec("torch"):
        skip_outside_ci("needs the neural extra")


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory, monkeypatch):
    """CONCRETEXT_HOME: the real resources for tests marked `real_data`, and an empty folder for the rest."""
    if request.node.get_closest_marker("real_data"):
        folder = Path(os.environ["CONCRETEXT_TEST_DATA"])
        monkeypatch.setenv("NLTK_DATA", str(folder / "nltk_data"))
    else:
        folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CONCRETEXT_HOME", str(folder))
    return folder


@pytest.fixture
def needs():
    """`needs(found, "what")` skips a test whose program or folder is absent, and fails it in CI."""
    return lambda found, what: found or skip_outside_ci(f"needs {what}")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("score", path, "--task", "sample")`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
