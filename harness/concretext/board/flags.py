"""Runs that an organizer should look into. They are ranked all the same."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from concretext.evaluation.slices import Slice
from concretext.reports.report import Record
from concretext.runs.run import Run

COPY_CORRELATION = 0.999  # rounding or rescaling the gold stays above this; human raters stay far below


def suspicious_runs(part: Slice) -> Iterator[Record]:
    def flag(runs: list[Run], reason: str) -> Record:
        return {"language": part.language, "runs": [run.label for run in runs], "reason": reason}

    alike: dict[bytes, list[Run]] = defaultdict(list)
    closeness = np.fmax(part.estimates.values["spearman"], part.estimates.values["pearson"])
    for run, scores, correlation in zip(part.runs, part.scores, closeness, strict=True):
        alike[scores.tobytes()].append(run)
        if np.allclose(scores, part.ratings):
            yield flag([run], "equals the gold")
        elif correlation > COPY_CORRELATION:
            yield flag([run], "all but equals the gold, up to scale")
    for runs in alike.values():
        if len({run.team for run in runs}) > 1:
            yield flag(runs, "identical runs from different teams")
