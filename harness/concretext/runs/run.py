"""Valid files, gathered into named runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from concretext.runs.checking import RunFile
from concretext.statistics.metrics import Floats
from concretext.tasks.languages import split_name
from concretext.tasks.task import Task


@dataclass(eq=False)
class Run:
    name: str
    team: str | None = None
    scores: dict[str, Floats] = field(default_factory=dict)
    """By language, in the gold's order."""
    files: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.team}/{self.name}" if self.team else self.name


def gather_runs(task: Task, files: Sequence[RunFile], team: str | None = None) -> list[Run]:
    """Valid files whose names differ only by language are one run."""
    valid = [part for part in files if part.scores is not None]
    runs: dict[str, Run] = {}
    for part, name in zip(valid, _names(task, valid), strict=True):
        assert part.language and part.scores is not None
        run = runs.setdefault(name, Run(name, team))
        run.scores[part.language], run.files[part.language] = part.scores, part.file
    return list(runs.values())


def _names(task: Task, files: Sequence[RunFile]) -> list[str]:
    """The shortest names that tell the files of each language apart."""
    options = []
    for number, part in enumerate(files, 1):
        path, stem = PurePath(part.file), split_name(task, part.file)[0]
        options.append([stem, f"{path.parent.name}/{stem}", path.name, part.file, f"{part.file} ({number})"])
    names = [choices.pop(0) for choices in options]
    while True:
        uses = Counter(zip(names, (part.language for part in files), strict=True))
        clashing = {name for (name, _), count in uses.items() if count > 1}
        if not clashing:
            return names
        names = [rest.pop(0) if name in clashing else name for name, rest in zip(names, options, strict=True)]
