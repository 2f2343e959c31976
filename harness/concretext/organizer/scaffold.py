"""A new task folder, with made-up items and ratings on which to try every step."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from concretext.errors import InputError, UsageError
from concretext.organizer.annotations.aggregate import aggregate
from concretext.organizer.files import POOL, file_name, is_free, write_new
from concretext.reports.templating import template
from concretext.storage import PathLike, write_file
from concretext.tables.table import column_key
from concretext.tables.writing import format_tsv
from concretext.tasks.gold import listed
from concretext.tasks.loading import load_task
from concretext.tasks.task import GOLD_FOLDER, RAW_FOLDER, Scale, Task

TARGETS = ["".join(parts) for parts in product(["bl", "fr", "gl", "sn", "tw"], ["ave", "ick", "omp", "urn"])]
PLACES = ("first", "second", "third")
RATERS = 12
STEPS = 10
NOISE = 0.15


def init_task(
    folder: PathLike,
    *,
    languages: str | Sequence[str] = "en",
    scale: tuple[float, float] = (1, 7),
    breakdown: str | Sequence[str] = "POS",
    title: str | None = None,
    qualtrics: bool = False,
) -> Task:
    """Write a task folder whose made-up items and ratings stand in for yours.

    Args:
        folder: A new or empty folder.
        languages: Codes such as `es`.
        scale: The lowest and the highest rating.
        breakdown: Columns by whose values results are also given.
        title: By default, the folder's name.
        qualtrics: Lay the made-up ratings out as a Qualtrics export, instead of with a row for each.

    Returns:
        The new task.

    Raises:
        ConcretextError: If the folder is not empty, or a setting is invalid. Nothing is written then.
    """
    folder = Path(folder)
    if not is_free(folder) or folder.suffix.lower() == ".zip":
        raise UsageError(f"{folder} is not a new or empty folder. Choose another name.")
    name = folder.resolve().name
    codes = list(dict.fromkeys(code.lower() for code in _names(languages)))
    low, high = (int(end) if float(end).is_integer() else end for end in scale)
    pool = {
        code: f"{GOLD_FOLDER}/{file_name(POOL, code)}" for code in codes if code.isascii() and code.isalpha()
    }
    settings = template("organizer/templates/task.toml.jinja").render(
        name=name,
        title=title or name,
        description=f"How concrete is the word in its sentence? {low:g} is abstract, {high:g} concrete.",
        languages=codes,
        breakdown=_names(breakdown),
        low=low,
        high=high,
        pool=pool,
    )
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        _populate(draft, settings, qualtrics)
        made = [path for path in draft.rglob("[!.]*") if path.is_file()]
        write_new(folder, {path.relative_to(draft).as_posix(): path.read_bytes() for path in made})
    return load_task(folder)


def _populate(folder: Path, settings: str, qualtrics: bool) -> None:
    write_file(folder / "task.toml", settings)
    try:
        task = load_task(folder)
    except InputError as error:
        faults = str(error).replace(f"{folder / 'task.toml'}: ", "")
        raise UsageError(
            f"{faults}\nGive languages as codes such as es, and the scale's low end first."
        ) from None
    for language in task.languages:
        items, ratings = examples(language, task.scale, task.breakdown)
        write_file(folder / RAW_FOLDER / file_name("items", language), items)
        write_file(
            folder / RAW_FOLDER / file_name("ratings", language),
            _as_survey(ratings) if qualtrics else format_tsv(["RATER", "ITEM", "RATING"], ratings),
        )
    aggregate(task=task, resamples=0)


def _names(given: str | Sequence[str]) -> list[str]:
    entries: list[str] = listed(given)
    return [name.strip() for entry in entries for name in entry.split(",") if name.strip()]


def examples(language: str, scale: Scale, breakdown: Sequence[str]) -> tuple[str, list[list[str]]]:
    """An items file, and rows of rater, item and rating. The last rater uses the scale upside down."""
    generator = random.Random(language)
    header = ["ID", "TARGET", "POS", "INDEX", "TEXT"]
    extra = [name for name in breakdown if column_key(name) not in map(column_key, header)]
    items, ratings = [], []
    for number, (target, place) in enumerate(product(TARGETS, PLACES), 1):
        key, pos = f"example-{number:02}", "NV"[TARGETS.index(target) % 2]
        text = f"The word {target} is in its {place} made-up {language.upper()} sentence ."
        items.append([key, target, pos, 2, text, *(generator.choice("AB") for _ in extra)])
        level = generator.random()
        for rater in range(1, RATERS + 1):
            felt = generator.gauss(level if rater < RATERS else 1 - level, NOISE)
            ratings.append([f"made-up-{rater:02}", key, f"{_on_scale(felt, scale):.10g}"])
    return format_tsv([*header, *extra], items), ratings


def _as_survey(ratings: list[list[str]]) -> str:
    """The ratings as Qualtrics exports them, after a question on consent and with one preview."""
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for rater, item, rating in ratings:
        answers[rater][item] = rating
    first = next(iter(answers.values()))
    import_ids = ["status", "finished", "_recordId", *(f"QID{n}" for n in range(1, len(first) + 2))]
    rows = [
        ["Response Type", "Finished", "Response ID", "Do you consent?", *(f"Rate {item}." for item in first)],
        [f'{{"ImportId":"{name}"}}' for name in import_ids],
        ["Survey Preview", "True", "made-up-preview", "1", *first.values()],
        *(["IP Address", "True", rater, "1", *own.values()] for rater, own in answers.items()),
    ]
    return format_tsv(["Status", "Finished", "ResponseId", "consent", *first], rows)


def _on_scale(share: float, scale: Scale) -> float:
    span = scale.high - scale.low
    steps = span if span > 1 and span == int(span) else STEPS
    return scale.low + span * round(min(1, max(0, share)) * steps) / steps
