import os
import platform
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from concretext.plugins.contextual.engine import Engine
from concretext.plugins.contextual.probes import differences, sense_pairs, suite, topic_pairs
from safetensors.numpy import load_file, save_file

import concretext
from concretext.storage import bundled

WEIGHTS = bundled("systems") / "contextual" / "weights"
FAST = WEIGHTS / "small.safetensors"

PAIRS = pd.DataFrame(
    [
        ("field", 5, "Cows were grazing in the field behind the barn .", "en"),
        ("field", 6, "She is an expert in the field of contract law .", "en"),
        ("ponte", 3, "Il camion attraversa ponti di pietra e gallerie .", "it"),
        ("ponte", 4, "La musica crea un ponte tra culture lontane .", "it"),
    ],
    columns=["target", "token_index", "text", "language"],
).assign(pos="")


def test_the_weights_are_small_and_finite():
    files = sorted(WEIGHTS.rglob("*.safetensors"))
    assert [file.stem for file in files] == ["large", "small"] * 2
    assert sum(file.stat().st_size for file in files) < 40e6
    assert all(np.isfinite(tensor).all() for file in files for tensor in load_file(file).values())


def scorer(engine):
    def score(texts, spans, language):
        return np.concatenate(engine.rate(texts, [[span] for span in spans], language))[:, 0]

    return score


@pytest.mark.hub
@pytest.mark.parametrize(
    ("small_share", "most", "most_by_topic"),
    [(1.0, 0.5, 0.35), pytest.param(None, 0.4, 0.25, marks=pytest.mark.neural)],
    ids=["contextual-fast", "contextual"],
)
def test_only_the_sense_moves_a_score(small_share, most, most_by_topic):
    score = scorer(Engine(small_share))
    shifts = {kind: np.abs(differences(score, pairs)).mean() for kind, pairs in suite().items()}
    assert max(shifts.values()) <= most, shifts
    assert np.abs(differences(score, topic_pairs())).mean() <= most_by_topic
    assert differences(score, sense_pairs()).mean() >= 3.7


@pytest.mark.hub
@pytest.mark.parametrize(
    "small_share", [1.0, pytest.param(0.0, marks=pytest.mark.neural)], ids=["small", "large"]
)
class TestEachRater:
    def test_it_tells_content_words_by_their_sentence(self, small_share):
        (rows,) = Engine(small_share).rate(
            ["I can open the can."], [[(2, 5), (6, 10), (11, 14), (15, 18)]], "en"
        )
        assert (rows[:, 1] > 0.5).tolist() == [False, True, False, True]

    @pytest.mark.parametrize(
        ("language", "concrete", "abstract"),
        [
            ("en", "SPOON", "JUSTICE"),
            ("it", "cucchiaio", "giustizia"),
            ("es", "cuchara", "justicia"),
            ("fr", "fourchette", "justice"),
            ("de", "Löffel", "Gerechtigkeit"),
            ("nl", "lepel", "rechtvaardigheid"),
            ("pt", "garfo", "justiça"),
        ],
    )
    def test_it_rates_words_alone(self, small_share, language, concrete, abstract):
        words = [concrete, abstract]
        high, low = scorer(Engine(small_share))(words, [(0, len(word)) for word in words], language)
        assert high > 5 > 3 > low


@pytest.mark.hub
@pytest.mark.neural
def test_the_first_weights_give_the_scores_of_version_0_1():
    texts = [
        "Her kettle boiled while she thought about ethics.",
        "Freedom and justice matter more to her than the sandwich on the table.",
    ]
    first, latest = (scorer(Engine(0.3, name))(texts, [(4, 10), (48, 56)], "en") for name in ("", "latest"))
    # Processors differ by about 0.1. Later weights give over 6, and an untrained rater gives 4.
    assert first == pytest.approx([2.9, 3.6], abs=0.3) and (latest > 6).all()


@pytest.mark.hub
class TestFast:
    def test_it_conforms(self, cli):
        outcome = cli("check-system", "contextual-fast")
        assert outcome.code == 0, outcome.out + outcome.err

    def test_capitals_do_not_change_a_word_alone(self):
        scores = scorer(Engine(1.0))(["abeja", "Abeja", "ABEJA"], [(0, 5)] * 3, "es")
        assert len(set(scores)) == 1

    @pytest.mark.parametrize(
        "text", ["Give me the *coat*", "This is a *hammer*.", "She discussed the *ball*."]
    )
    def test_plain_statements_stay_concrete(self, text):
        assert concretext.rate(text, "en").words[0].score > 5.5

    @pytest.mark.neural
    def test_eight_bits_stay_close_to_32_with_only_avx2(self):
        code = """
import numpy as np
from concretext.plugins.contextual import engine, probes
from concretext.plugins.contextual.model.networks import load_network

weights = engine.Engine(1.0).weights[engine.SMALL_FILE]
marked = [text for pair in probes.sense_pairs() for text in pair[1:]]
given = [text.replace("*", "") for text in marked], [(one.index("*"), one.rindex("*") - 1) for one in marked]
eight, full = (rater.read(*given)[:, 0] for rater in (engine.Int8Rater(weights), load_network(weights)))
print(np.quantile(np.abs(eight - full), 0.95))
"""
        limits = (
            {"CT2_FORCE_CPU_ISA": "AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2"}
            if platform.machine() == "x86_64"
            else {}
        )
        assert float(subprocess.check_output([sys.executable, "-c", code], env=os.environ | limits)) <= 0.15

    def test_a_name_an_object_and_a_saved_system_have_one_signature(self, tmp_path):
        predictor = concretext.load_system("contextual-fast")
        concretext.save_system(predictor, tmp_path / "saved", trained_on=PAIRS[:0])
        fitted = concretext.load_system("contextual-fast").fit(PAIRS, [6, 2, 6, 2])
        systems = None, predictor, tmp_path / "saved", fitted
        *same, other = (concretext.rate("A dog.", "en", one).signature.split("|")[2] for one in systems)
        assert len(set(same)) == 1 and other not in same

    def test_context_moves_the_same_word(self):
        literal, figurative = concretext.load_system("contextual-fast").predict(PAIRS).reshape(2, 2).T
        assert (literal > figurative + 1.5).all()

    @pytest.mark.real_data
    def test_it_agrees_with_people_on_the_trial_sets(self, tmp_path):
        for language in ("en", "it"):
            run = tmp_path / f"run_{language}.tsv"
            concretext.run("contextual-fast", "trial", run, lang=language)
            assert concretext.score(run, split="trial", resamples=100).to_frame()["spearman"][0] > 0.85

    def test_fitting_follows_the_ratings_and_leaves_other_copies_alone(self):
        before = concretext.load_system("contextual-fast").predict(PAIRS)
        fitted = concretext.load_system("contextual-fast").fit(PAIRS, before - 1)
        np.testing.assert_allclose(fitted.predict(PAIRS), before - 1, atol=0.01)
        np.testing.assert_array_equal(concretext.load_system("contextual-fast").predict(PAIRS), before)

    @pytest.mark.neural
    def test_contextual_blends_its_two_raters(self, tmp_path):
        from concretext.plugins.contextual.model.networks import new_network
        from concretext.plugins.contextual.model.weights import Design

        shutil.copy(FAST, tmp_path)
        untrained = new_network(
            Design("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 2, 1, 1)
        )
        (tmp_path / "large.safetensors").write_bytes(untrained.weights().content)  # which rates everything 4
        blend = concretext.load_system("contextual").set_params(weights=str(tmp_path)).predict(PAIRS)
        small = concretext.load_system("contextual-fast").predict(PAIRS)
        np.testing.assert_allclose(blend, 0.8 * 4 + 0.2 * small, atol=0.1)

    def test_a_correction_is_refused_for_other_weights(self, tmp_path):
        fitted = concretext.load_system("contextual-fast").fit(PAIRS, [6, 2, 6, 2])
        other = tmp_path / FAST.name
        shutil.copy(FAST, other)
        with other.open("r+b") as file:
            file.seek(-2, 2)
            file.write(b"\0\0")
        with pytest.raises(concretext.ConcretextError, match="Fit it again"):
            fitted.set_params(weights=str(tmp_path)).predict(PAIRS)

    @pytest.mark.parametrize(
        ("write", "code", "message"),
        [
            (lambda path: None, 2, "no weights"),
            (lambda path: path.write_bytes(FAST.read_bytes()[:9999]), 1, "damaged"),
            (lambda path: save_file({"other": np.zeros(1)}, path), 1, "other weights"),
            (lambda path: save_file({}, path, {"rater": '{"format": 99}'}), 1, "format 99"),
        ],
    )
    def test_bad_weights_are_named(self, cli, tmp_path, write, code, message):
        write(tmp_path / FAST.name)
        outcome = cli("rate", "A *dog*.", "--lang", "en", "--set", f"weights={tmp_path}")
        assert (outcome.code, message in outcome.err) == (code, True), outcome.err
