"""Runs as one archive to hand in."""

import io
import os
import zipfile
from collections import Counter
from pathlib import Path

from concretext.errors import InputError, UsageError
from concretext.evaluation.intake import GoldFiles, RunSources, check_runs, named_sources, valid_runs
from concretext.runs.writing import format_run
from concretext.storage import PathLike, refuse_overwrite, write_file
from concretext.tasks import DEFAULT_TASK
from concretext.tasks.gold import listed
from concretext.tasks.loading import TaskLike


def pack(
    runs: RunSources,
    output: PathLike,
    *,
    task: TaskLike = DEFAULT_TASK,
    split: str = "test",
    gold: GoldFiles = None,
    lang: str | None = None,
    clip: bool = False,
) -> list[str]:
    """Validate runs and write them, as clean files, to a zip archive. Returns the files' names."""
    if Path(output).suffix.lower() != ".zip":
        raise UsageError(f"{output} does not end in .zip. Name the archive after your team, as in TEAM.zip.")
    items, checked = check_runs(runs, task, split, gold, lang, clip)
    inputs = [*(source for _, source in named_sources(runs)), *listed(gold), *items.task.protected_files()]
    refuse_overwrite(output, [source for source in inputs if isinstance(source, str | os.PathLike)])
    gathered = valid_runs(items, checked)

    allowed = items.task.rules.max_runs
    for language, count in Counter(language for run in gathered for language in run.scores).items():
        if allowed and count > allowed:
            raise InputError(f"{count} runs are in {language!r}, and the task allows {allowed}. Pack fewer.")

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for run in gathered:
            stem = run.name.replace(os.sep, "-").replace("/", "-").lstrip(".-")
            for language, scores in run.scores.items():
                # ZipInfo's fixed date makes the same runs give the same bytes.
                member = zipfile.ZipInfo(f"{stem}_{language.upper()}.tsv")
                archive.writestr(member, format_run(items[language], scores), zipfile.ZIP_DEFLATED)
    write_file(output, content.getvalue())
    return archive.namelist()
