import pytest
from concretext.plugins.contextual.model.spacing import naturally_spaced, plain
from hypothesis import given
from hypothesis import strategies as st

from concretext.toolkit.words import WORD


@pytest.mark.parametrize(
    ("split", "typed"),
    [
        ("Do n't touch the cat \u2019s bowl ( or its bed ) . ", "Don't touch the cat's bowl (or its bed)."),
        (
            "Versa un po' d\u2019 olio nell' acqua , poi mescola !",
            "Versa un po' d'olio nell'acqua, poi mescola!",
        ),
        ("The girls' coats are wet.", "The girls' coats are wet."),
    ],
)
def test_task_spacing_becomes_what_people_type(split, typed):
    assert naturally_spaced([split, typed], [(0, 1), (0, 1)])[0] == [typed, typed]


@given(st.lists(st.sampled_from(["l'", "n't", "'s", "caffè", "rope", ".", ",", "(", ")", " ", "  ", "\t"])))
def test_every_span_keeps_its_word(parts):
    text = "".join(parts)
    words = list(WORD.finditer(text))
    texts, spans = naturally_spaced([text] * len(words), [word.span() for word in words])
    assert [new[slice(*span)] for new, span in zip(texts, spans, strict=True)] == [word[0] for word in words]


@pytest.mark.parametrize(
    ("typed", "language", "read"),
    [
        ('Lui "mangia" il PANE.', "it", "Lui  mangia  il pane "),
        ("Das ist 'ein' HUND!", "de", "Das ist  ein  Hund "),
        ("Is the US dog's bone here?", "en", "Is the US dog's bone here?"),
    ],
)
def test_marks_that_change_no_meaning_go_and_no_word_moves(typed, language, read):
    assert plain(typed, language) == read
