"""`contextual-fast` against `andi` on distinct sentences, and the peak memory of both contextual systems.

Needs the extra `neural`, andi's resources and the English trial set. Whole processes, loading included; andi
is fitted beforehand. Andi takes several minutes on two cores: give a smaller number of sentences for a quick
look, at which loading weighs more.
"""

import sys
import tempfile
from pathlib import Path

from lookup import item_rows
from timing import CONCRETEXT, Timing, measure, report

SENTENCES = 5_000
MEMORY_SENTENCES = 300
"""Enough for `contextual` to fill its batches, which is when its memory peaks."""
LIMITS_MB = {"contextual-fast": 2048, "contextual": 5120}


def main(folder: Path, count: int) -> None:
    rows = list(dict.fromkeys(item_rows(2 * count)))[:count]

    def run(system: object, size: int, *options: object) -> Timing:
        items = folder / "items_EN.tsv"
        items.write_text("TARGET\tPOS\tINDEX\tTEXT\n" + "".join(rows[:size]), encoding="utf-8")
        return measure([*CONCRETEXT, "run", system, items, "-o", folder / "run_EN.tsv", *options], repeats=1)

    run("andi", 1, "--save", folder / "andi")
    timings = {"contextual-fast": run("contextual-fast", count)}
    report(
        f"run contextual-fast, {count:,} sentences",
        *timings.values(),
        "andi",
        run(folder / "andi", count),
        10,
    )
    timings["contextual"] = run("contextual", MEMORY_SENTENCES)
    print(f"run contextual, {min(count, MEMORY_SENTENCES):,} sentences: {timings['contextual']}")
    for name, timing in timings.items():
        verdict = "met" if timing.megabytes < LIMITS_MB[name] else "MISSED"
        print(f"peak memory of {name}: {timing.megabytes:,.0f} MB (under {LIMITS_MB[name]:,}: {verdict})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else SENTENCES)
