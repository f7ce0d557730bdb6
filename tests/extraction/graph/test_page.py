"""The page of facts, as its reader uses it in Chromium."""

import itertools

import pytest
from made_facts import MARKUP, fact

from disrex.extraction.graph.page import write_page

PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}
TOWN = {"head_type": "City", "tail_type": "Country"}
FACTS = [
    fact("Köln", "country", "Germany", 0.7, known=False, **TOWN),
    fact("Ulm", "country", "Germany", 0.95, before="𝒜 😀 ", known=True, entailment=0.25, **TOWN),
    fact("Einstein", "birthPlace", "Ulm", 0.8, known=False, head_type="Person", tail_type="City"),
    fact("Einstein", "residence", "Ulm", 0.6, known=False, head_type="Person", tail_type="City"),
    fact("Lyon", "country", "France", 0.5, known=True, **TOWN),
]


@pytest.fixture
def open_page(browser, tmp_path):
    """No page may complain, or ask for anything beyond its own file."""
    complaints = []

    def opened(facts, **options):
        with (path := tmp_path / "found.html").open("w", encoding="utf-8") as file:
            write_page(file, facts)
        page = browser.new_page(offline=True, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or complaints.append(request.url))
        page.goto(path.as_uri(), timeout=120_000)
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert not complaints


def heads(page):
    return page.locator("#rows td:first-child").all_inner_texts()


def drawn(page):
    return set(page.locator(".node text").all_text_contents())


def node(page, name):
    return page.locator(".node", has_text=name).locator("circle").last


def test_a_small_graph_is_drawn_whole_and_coloured_by_type(open_page):
    page = open_page(FACTS)
    assert heads(page) == ["Ulm", "Einstein", "Köln", "Einstein", "Lyon"]
    assert len(drawn(page)) == 6 and page.locator(".edge").count() == 4
    names = ("Ulm", "Köln", "Germany", "Einstein")
    ulm, cologne, *others = (node(page, name).evaluate("own => getComputedStyle(own).fill") for name in names)
    assert ulm == cologne and len({ulm, *others}) == 3
    assert set(page.locator("#legend span").all_inner_texts()) == {"City", "Country", "Person"}


def test_searching_and_walking_from_neighbour_to_neighbour(open_page):
    page = open_page(FACTS)
    page.fill("#search", "koln")
    assert heads(page) == ["Köln"] and drawn(page) == {"Köln", "Germany", "Ulm"}
    page.keyboard.press("Enter")
    node(page, "Ulm").click()
    assert heads(page) == ["Ulm", "Einstein", "Einstein"] and page.inner_text("#about") == "City · 2 neighbours"
    page.reload()
    assert page.inner_text("#subject") == "Ulm"
    page.go_back()
    page.locator("#subject", has_text="Köln").wait_for()
    page.fill("#search", "Atlantis")
    assert page.inner_text("#count") == "No fact matches" and not drawn(page) and page.is_hidden("#evidence")
    page.click("#all")
    assert len(heads(page)) == 5


def test_the_filters_add_up_in_the_table_and_the_graph(open_page):
    page = open_page(FACTS)
    page.select_option("#relation", "country")
    assert heads(page) == ["Ulm", "Köln", "Lyon"]
    page.fill("#score", "0.7")
    assert heads(page) == ["Ulm", "Köln"]
    page.select_option("#known", label="New facts")
    assert heads(page) == ["Köln"] and drawn(page) == {"Köln", "Germany"}
    assert open_page([fact("Ulm", "country", "Germany")]).is_hidden("#known")


def test_a_row_a_key_or_an_edge_shows_the_evidence(open_page):
    page = open_page(FACTS)

    def marked():
        return [page.inner_text(f"#evidence mark.{end}") for end in ("head", "tail")]

    assert marked() == ["Ulm", "Germany"] and "entailment 0.25" in page.inner_text("#evidence")
    page.locator("#rows tr", has_text="Lyon").click()
    assert marked() == ["Lyon", "France"] and "news.txt" in page.inner_text("#evidence")
    page.keyboard.press("ArrowUp")
    assert marked() == ["Einstein", "Ulm"] and page.text_content(".edge.chosen text") == "residence"
    page.locator("#evidence nav button").click()
    assert "birthPlace" in page.inner_text("#statement")
    page.locator(".edge", has_text="Köln").locator("text").click()
    assert marked() == ["Köln", "Germany"] and "Köln" in page.inner_text("#rows [aria-current]")


def test_an_arrow_points_at_the_tail_and_a_dragged_node_is_not_opened(open_page):
    page = open_page([fact("Ulm", "country", "Germany"), fact("Germany", "city", "Ulm", 0.5)])
    tip = "own => (({x, y}) => [x, y])(own.getPointAtLength(own.getTotalLength()).matrixTransform(own.getScreenCTM()))"
    for row, tail in zip(page.locator("#rows tr").all(), ("Germany", "Ulm"), strict=True):
        row.click()
        (x, y), box = page.locator(".edge .line").evaluate(tip), node(page, tail).bounding_box()
        assert abs(box["x"] - x) < 30 and abs(box["y"] - y) < 30
    node(page, "Ulm").drag_to(page.locator("#canvas"), target_position={"x": 60, "y": 60})
    assert node(page, "Ulm").bounding_box()["x"] < 90 and page.inner_text("#subject") == "All entities"


def test_of_100_000_facts_it_shows_neighbourhoods_and_reaches_any(open_page):
    page = open_page(fact(f"Town {n}", "country", f"Land {n % 50}", 1 - n / 200_000) for n in range(100_000))
    assert page.inner_text("#count") == "100,000 facts" and len(heads(page)) == 100 and 10 < len(drawn(page)) <= 70
    boxes = [name.bounding_box() for name in page.locator(".node text").all()]
    for one, other in itertools.combinations(boxes, 2):
        sides = [("x", "width"), ("y", "height")]
        assert any(one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at] for at, size in sides)

    page.fill("#search", "Land 7")
    page.keyboard.press("Enter")
    assert "of 2,000 neighbours" in page.inner_text("#about")
    page.locator("#rows tr").last.scroll_into_view_if_needed()
    page.locator("#rows tr", has_text="Town 5007").click()
    assert "Town 5007" in drawn(page)
    page.fill("#search", "town 99999")
    assert page.inner_text("#evidence mark.tail") == "Land 49"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_text_stays_text(open_page, scheme):
    hostile = fact(MARKUP, MARKUP, "__proto__", 1.0, known=False, head_type=MARKUP, head_id=MARKUP)
    hostile["evidence"][0]["source"] = MARKUP
    page = open_page([hostile, *FACTS], color_scheme=scheme, **PHONE)
    assert page.is_hidden("#evidence")
    page.locator("#rows tr").first.tap(position={"x": 20, "y": 20})
    assert page.inner_text("#evidence mark.head") == MARKUP and page.locator("#evidence").bounding_box()["y"] < 720
    page.locator("#statement button").first.tap()
    assert page.inner_text("#subject") == MARKUP and page.is_hidden("#evidence")
    assert not page.locator("img").count() and page.title() != "run"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    red = page.locator(".node text").first.evaluate("own => parseInt(getComputedStyle(own).fill.slice(4))")
    assert (red > 128) == (scheme == "dark")


def test_no_facts_and_a_fact_about_one_entity(open_page):
    page = open_page([])
    assert page.is_visible("#nothing") and page.is_hidden("#viewer")
    page = open_page([fact("Ulm", "twin", "Ulm")])
    page.click("#rows tr")
    assert drawn(page) == {"Ulm"} and page.locator("#evidence mark").count() == 2
