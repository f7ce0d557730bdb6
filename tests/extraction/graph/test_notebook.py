import json

from made_facts import MARKUP, fact

from disrex.extraction import Extractor
from disrex.extraction.graph.notebook import Facts


def test_a_result_is_a_list_that_shows_its_evidence(reading):
    facts = Extractor(reading, "en")("Ulm is a town in Germany.")
    assert isinstance(facts, list) and json.loads(json.dumps(facts)) == facts and repr(facts) == repr(list(facts))
    assert ">Germany</mark>" in facts._repr_html_() and facts[:1]._repr_html_() == facts._repr_html_()


def test_a_notebook_gets_the_first_facts_as_text_and_keeps_its_own_style(browser):
    facts = Facts([fact(MARKUP, "country", "Germany", before="😀 "), *[fact("Ulm", "country", "Germany")] * 999])
    page = browser.new_page()
    page.set_content(f"<small>Another cell</small>{facts._repr_html_()}")
    assert page.locator("mark.head").all_inner_texts() == [MARKUP, *["Ulm"] * 49] and not page.locator("img").count()
    assert "1,000 facts" in page.inner_text("p")
    assert page.locator("small").first.evaluate("own => getComputedStyle(own).opacity") == "1"
