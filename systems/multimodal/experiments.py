"""`concretext reproduce hill2014`."""

from pathlib import Path

from concretext import __version__
from concretext.progress import log, working
from concretext.reports import Report, Section, TableReport
from concretext.resources import fetch
from concretext.statistics.bootstrap import Resampling

from .building import build_space, load_space, picture_source
from .counting.shards import WINDOW
from .datasets.usf import read_usf
from .datasets.wordnet import require_wordnet
from .study import claims, tables
from .study.figures import draw_figure_1, draw_figure_2
from .study.measuring import measure
from .study.sets import paper_sets, simlex_sets


def reproduce(
    folder: Path,
    *,
    resamples: int = 10_000,
    seed: int = 0,
    corpus: str = "text-en",
    syntax: str = "treebanks-en",
    pictures: str | None = None,
    window: int = WINDOW,
) -> Report:
    """Measure the paper's tables and claims, and draw its figures in `folder`."""
    resampling = Resampling(resamples, seed=seed)
    pictures = pictures or picture_source()
    require_wordnet()
    space = load_space(build_space(corpus, syntax, pictures, window))
    with working("Making the evaluation sets"):
        usf = read_usf(fetch("usf"))
        sets, simlex = paper_sets(space, usf), simlex_sets(fetch("simlex")[0])
    results = measure(space, sets, tables.paper_models(), resampling)
    simlex_results = measure(space, simlex, list(tables.SIMLEX_MODELS.values()), resampling)
    figures = [folder / "figure1.png", folder / "figure2.png"]
    with working("Drawing the figures"):
        draw_figure_1(figures[0], space, usf.concreteness)
        draw_figure_2(figures[1], results)
    log.info(f"Drew {figures[0]} and {figures[1]}.")
    tested = (
        claims.concreteness_claims(space, usf.concreteness, resampling)
        | claims.feature_claims(results)
        | claims.multimodal_claims(results)
    )
    signature = (
        f"concretext:{__version__}|corpus:{corpus}|syntax:{syntax}|pictures:{pictures}|window:{window}"
        f"|resamples:{resamples}|seed:{seed}"
    )
    sections = [
        tables.table_2(space, sets),
        tables.table_3(results),
        tables.table_4(results),
        tables.other_readings(results),
        tables.figure_2_values(results),
        tables.simlex_table(simlex_results, simlex),
        *claims.claim_sections(tested),
        Section("", [], [], signature),
    ]
    return TableReport(sections, {"signature": signature, "figures": list(map(str, figures))})
