from collections import Counter
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import concretext
from concretext.errors import InputError
from concretext.organizer.survey.lists import dealt

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@given(st.lists(st.integers(1, 4), min_size=1, max_size=60), st.integers(1, 12), st.integers(0, 9))
def test_lists_are_equal_and_hold_every_item(items_of_lemma, size, seed):
    random = Random(seed)
    lemmas = [lemma for lemma, count in enumerate(items_of_lemma) for _ in range(count)]
    lists = dealt(lemmas, [random.choice("AB") for _ in lemmas], size, random)
    assert {len(set(rows)) for rows in lists} == {len(lists[0])} and len(lists[0]) <= size
    assert {row for rows in lists for row in rows} == set(range(len(lemmas)))
    assert sum(map(len, lists)) - len(lemmas) < len(lists)


@pytest.mark.parametrize("seed", range(5))
def test_lists_are_balanced_and_keep_a_lemma_apart(seed):
    random = Random(seed)
    lemmas, strata = [row // 4 for row in range(240)], random.sample("A" * 160 + "B" * 80, 240)
    for rows in dealt(lemmas, strata, 30, random):
        assert Counter(strata[row] for row in rows) == {"A": 20, "B": 10}
        assert len({lemmas[row] for row in rows}) == 30


@pytest.fixture
def items():
    concretext.init_task("task")
    Path("task/raw/ratings_EN.tsv").unlink()
    return lambda *rows: pd.DataFrame(rows, columns=["ID", "TARGET", "TEXT"]).to_csv(
        "task/raw/items_EN.tsv", sep="\t", index=False
    )


def test_the_target_is_marked_and_text_stays_text(items):
    items(("a", "leaf", '=1+1 <i>Leaves</i> "fell" ${x} 🍂'))
    concretext.batches("task", "out", raters=3, size=5)
    marked = "<span>=1+1 &lt;i&gt;<b><u>Leaves</u></b>&lt;/i&gt; &quot;fell&quot; &#36;{x} &#127810;</span>"
    assert Path("out/qualtrics_EN_1.tsv").read_text() == f"a\t{marked}\n"
    assert pd.read_csv("out/mturk_EN.csv").to_dict("records") == [
        {"LANG": "en", "item1": "a", "sentence1": marked}
    ]
    assert "${sentence1}" in Path("out/mturk_EN.html").read_text()
    assert "How concrete" in Path("out/instructions_EN.html").read_text()


def test_an_item_without_its_target_is_refused(items):
    items(("a", "dog", "A dog."), ("b", "dog", "A cat."))
    with pytest.raises(InputError, match="line 3"):
        concretext.batches("task", "out", raters=3, size=5)


def test_a_check_needs_its_answer(items):
    items(("a", "dog", "A dog."))
    with pytest.raises(InputError, match="EXPECTED"):
        concretext.batches(
            "task", "out", raters=3, size=5, checks=pd.DataFrame({"TEXT": ["Choose 9."], "MIN": [9]})
        )
    assert not Path("out").exists()
