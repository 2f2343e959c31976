"""Real processes, killed midway or started together. They signal by files, so timing never matters."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import concretext
from concretext.toolkit.caches import cached_build

pytestmark = pytest.mark.usefixtures("in_empty_folder")

WAITING_PREDICTOR = """
def predict(self, items):
    pathlib.Path(f"started-{os.getpid()}").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    return np.clip(items["target"].str.len().to_numpy(float), 1, 7)
"""
WAITING_BUILD = """
import os, pathlib, time
from concretext.toolkit.caches import cached_build

def build(folder):
    (folder / "first").write_text(str(os.getpid()))
    pathlib.Path(f"building-{os.getpid()}").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    (folder / "second").touch()

pathlib.Path(f"started-{os.getpid()}").touch()
print((cached_build("toy", [1], build) / "first").read_text())
"""
WAITING_WRITER = """
import importlib, os, pathlib, time
from concretext.cli import main

def half_a_run(*_):
    yield "1\\t4\\n" * 50_000
    pathlib.Path(f"writing-{os.getpid()}").touch()
    time.sleep(120)

importlib.import_module("concretext.runner.run").format_run = half_a_run
main()
"""
RUN = [
    "-m",
    "concretext",
    "run",
    "toy",
    "test",
    "--task",
    "sample",
    "--plugins",
    "plugins",
    "-o",
    "out/run.tsv",
]


@pytest.fixture
def start():
    processes = []

    def start(arguments, signal="started"):
        processes.append(process := subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE))
        deadline = time.monotonic() + 120
        while not Path(f"{signal}-{process.pid}").exists():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.01)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_run_killed_while_it_writes_leaves_the_earlier_one_whole(plugin, start):
    plugin()
    Path("out").mkdir()
    Path("out/run.tsv").write_text("earlier")
    process = start(["-c", WAITING_WRITER, *RUN[2:]], "writing")
    process.kill()
    process.wait()
    assert [path.stat().st_size > 100_000 for path in Path("out").glob(".*/run.tsv")] == [True]
    assert {path.name: path.read_text() for path in Path("out").glob("[!.]*")} == {"run.tsv": "earlier"}


def test_two_runs_at_once_leave_one_valid_run_and_record(plugin, start):
    plugin(body=WAITING_PREDICTOR)
    processes = [start(RUN), start(RUN)]
    Path("go").touch()
    assert [process.wait() for process in processes] == [0, 0]
    assert sorted(path.name for path in Path("out").iterdir()) == ["run.tsv", "run.tsv.record.json"]
    assert concretext.validate("out/run.tsv", task="sample").valid
    assert json.loads(Path("out/run.tsv.record.json").read_text())["system"] == "toy"


def test_killed_build_is_cleared_and_made_again(start, home):
    process = start(["-c", WAITING_BUILD], "building")
    process.kill()
    process.wait()
    folder = cached_build("toy", [1], lambda folder: (folder / "again").touch())
    assert sorted(path.name for path in folder.iterdir()) == ["again", "checksums.json"]
    assert [path for path in (home / "models").iterdir() if path.is_dir()] == [folder]


def test_two_builds_at_once_build_once(start):
    processes = [start(["-c", WAITING_BUILD], "building"), start(["-c", WAITING_BUILD])]
    Path("go").touch()
    assert [int(process.stdout.read()) for process in processes] == [processes[0].pid] * 2
    assert len(list(Path().glob("building-*"))) == 1
