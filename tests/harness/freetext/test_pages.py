import pytest

HORSES, NATIONS, DOGS = (
    "Horses graze grass.",
    "Nationalism complicates international diplomacy.",
    "Dogs eat ham.",
)
FREEDOM, HEADING, NOTHING = "Freedom requires courage.", "Ox.", "And so on."
TEXT = " ".join([HORSES, NOTHING, NATIONS, DOGS, HEADING, FREEDOM])


@pytest.fixture
def heat_map(rate):
    return rate(TEXT, "--format", "html").out


def order(page):
    rows = page.locator("#text li p").all()
    return [row.inner_text() for row in sorted(rows, key=lambda row: row.bounding_box()["y"])]


def test_extremes_are_named_and_sentences_sort(heat_map, visit):
    page = visit(heat_map)
    named = [card.locator("p").all_inner_texts() for card in page.locator(".named").all()]
    assert named == [[NATIONS, FREEDOM], [DOGS, HORSES]]
    assert " ".join(order(page)) == TEXT
    page.get_by_label("Abstract first").check()
    assert order(page) == [NATIONS, FREEDOM, HORSES, DOGS, HEADING, NOTHING]
    page.get_by_label("Concrete first").check()
    assert order(page) == [HEADING, DOGS, HORSES, FREEDOM, NATIONS, NOTHING]


def test_a_tap_shows_the_score_in_either_theme(heat_map, visit):
    shades = set()
    for theme in ("light", "dark"):
        page = visit(heat_map, phone=True, has_touch=True, color_scheme=theme)
        word = page.locator("#text mark", has_text="horse")
        assert word.evaluate("mark => getComputedStyle(mark, '::after').content") == "none"
        word.tap()
        assert word.evaluate("mark => getComputedStyle(mark, '::after').content") == '"4.5"'
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        shades.add(word.evaluate("mark => getComputedStyle(mark).backgroundColor"))
    assert len(shades) == 2


def test_the_page_carries_the_warnings(rate):
    outcome = rate("Der Hund liegt unter dem Tisch und schläft.", "--format", "html")
    assert "(German)" in outcome.err
    assert "(German), but is being rated as" in outcome.out
