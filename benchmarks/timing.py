"""Time whole processes against each other in one run."""

import compileall
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# An installed package has its bytecode, as the peers do. A checkout may not.
for source in ("harness", "baselines", "systems"):
    compileall.compile_dir(Path(__file__).parents[1] / source, quiet=1)

Command = Sequence[object]

CONCRETEXT = (sys.executable, "-m", "concretext")
LONG_SECONDS = 10
# A child inherits its parent's peak memory, so a small launcher stands between them.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def python(code: str, *arguments: object) -> Command:
    return sys.executable, "-c", code, *arguments


def measure(command: Command, repeats: int = 5, folder: Path | None = None) -> Timing:
    """The median time and the peak memory. A command that takes long runs only once.

    With `folder`, each repeat starts in a new copy of it.
    """
    timings = [_once(command, folder)]
    if timings[0].seconds < LONG_SECONDS:
        timings += [_once(command, folder) for _ in range(repeats - 1)]
    return Timing(statistics.median(t.seconds for t in timings), max(t.megabytes for t in timings))


def report(job: str, ours: Timing, peer_name: str, peer: Timing, target: float | None = None) -> None:
    ratio = peer.seconds / ours.seconds
    verdict = f" (target {target:g}x: {'met' if ratio >= target else 'MISSED'})" if target else ""
    print(f"{job}: {ours} | {peer_name}: {peer} | {ratio:.1f}x{verdict}", flush=True)


def _once(command: Command, folder: Path | None) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        copy = folder and shutil.copytree(folder, Path(scratch, "copy"))
        arguments = list(map(str, python(LAUNCHER, *command)))
        finished = subprocess.run(arguments, cwd=copy, capture_output=True, text=True)
    # An audit that has findings exits with 1, and is still a finished job.
    only_progress = all(line.startswith("Auditing") for line in finished.stderr.splitlines())
    if finished.returncode and not ("audit" in arguments and finished.returncode == 1 and only_progress):
        sys.exit(f"{command} failed:\n{finished.stderr}")
    seconds, peak = map(float, finished.stdout.split())
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))
