import subprocess
import sys

import pytest

import concretext

spacy = pytest.importorskip("spacy")

TEXTS = ["A well-known  <b>dog</b> ran.\nThe cat's caf&eacute; is open", "", "And so on.", "Freedom"]


@pytest.fixture
def nlp(engine):
    nlp = spacy.blank("en")
    nlp.add_pipe("concretext", config={"plugins": "systems"})
    return nlp


def test_it_gives_the_scores_of_rate(nlp):
    docs = list(nlp.pipe(TEXTS))
    means = [concretext.rate(text, "en", plugins="systems").mean if text else None for text in TEXTS]
    assert (
        [doc._.concreteness for doc in docs]
        == [nlp(text)._.concreteness for text in TEXTS]
        == pytest.approx(means)
    )
    doc = nlp("A well-known dog's bone.")
    assert [token._.concreteness for token in doc] == pytest.approx([None, 3, None, 3, 5.1, None, 4.8, None])
    assert doc[1:5]._.concreteness == pytest.approx(4.05) and doc[:1]._.concreteness is None


def test_documents_share_a_batch(nlp, monkeypatch):
    scorer, sizes = nlp.get_pipe("concretext")._scorer, []
    score = scorer._score
    monkeypatch.setattr(
        scorer, "_score", lambda texts, spans: sizes.append(len(texts)) or score(texts, spans)
    )
    assert len(list(nlp.pipe(["A dog."] * 100, batch_size=2))) == 100 and sizes == [100]


def test_scores_and_pipelines_can_be_saved(nlp):
    doc = nlp("A dog")
    assert spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())[1]._.concreteness == pytest.approx(5.1)
    nlp.to_disk("pipeline")
    assert spacy.load("pipeline")("A dog")._.concreteness == doc._.concreteness


def test_neither_package_loads_the_other_in_full():
    ours = "import sys, concretext; concretext.rate, concretext.rate_table; assert 'spacy' not in sys.modules"
    theirs = "import sys, spacy; assert spacy.blank('en').has_factory('concretext'); "
    for code in (ours, theirs + "assert 'concretext.freetext.scorers' not in sys.modules"):
        subprocess.run([sys.executable, "-c", code], check=True)
