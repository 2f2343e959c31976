"""Recognising a run that was made for another split or language."""

from concretext.runs.faults import Fault
from concretext.tables.cells import id_keys, text_key
from concretext.tables.table import Table
from concretext.tasks.gold import Gold
from concretext.tasks.items import Items


def misdirection(table: Table, language: str, gold: Gold, expected: Items | None) -> Fault | None:
    """A fault that names the items which this run fits, if they are not the expected ones."""
    sentences = [text_key(text) for text in gold.task.column(table, "text") or []]
    ids = set(id_keys(gold.task.column(table, "id") or []))

    def fits(items: Items) -> bool:
        if sentences:
            return 2 * sum(key in items.sentence_keys for key in sentences) > len(sentences)
        return expected is not None and ids == set(items.ids)

    if expected is not None and fits(expected):
        return None
    for split, items in sorted(gold.local_splits, key=lambda entry: entry[1].language != language):
        if fits(items):
            cause = (
                f"its {'sentences' if sentences else 'ids'} are those of the {split} split in "
                f"{items.language!r}, not of the {gold.split} split in {language!r}."
            )
            remedies = []
            if items.language != language:
                remedies.append(f"The language is wrong: end the name in _{items.language.upper()}.")
            if split.lower() != gold.split:
                remedies.append(f"Run your system on the {gold.split} items, or pass --split {split}.")
            return Fault(table.name, cause, " ".join(remedies))
    return None
