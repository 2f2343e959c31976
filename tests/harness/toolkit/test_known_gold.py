from small_world import TEST_SENTENCES

from concretext.toolkit.known_gold import KnownGold, known_gold


def test_gold_is_recognised_however_it_is_spaced_or_trimmed():
    gold = KnownGold(["Pour the water into a bowl , then stir .", "Bake it ."])
    assert "pour the water into a bowl, then stir!" in gold
    assert "Pour the milk into a bowl , then stir ." not in gold
    assert gold.overlaps("First, pour the water into a bowl.")
    assert gold.overlaps("Now bake it well.")
    assert not gold.overlaps("Pour the water into a glass.")


def test_every_split_of_the_bundled_tasks_is_known(small_world):
    gold = known_gold("it", also=["Una frase mia."])
    assert all(text in gold for text in (TEST_SENTENCES["it"], "Bevi molta acqua.", "Una frase mia"))
    assert TEST_SENTENCES["en"] not in gold
