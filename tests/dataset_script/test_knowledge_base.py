import pytest
from corpus import ONTOLOGY, OWL, RESOURCE, all_rows, build_from, facts, label, labels, mentions, triple

from disrex.common.errors import UserError
from disrex.dataset_script.kb.relation_names import short_names

pytestmark = pytest.mark.slow

DE, FR, WIKIDATA = (
    "http://de.dbpedia.org/resource/",
    "http://fr.dbpedia.org/resource/",
    "http://www.wikidata.org/entity/",
)
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SAME = f"{OWL}sameAs"
ULM = [*labels("Ulm Germany"), triple("Ulm", "country", "Germany")]


def test_editions_fuse_through_wikidata_links_and_redirects(tmp_path):
    kb = [
        label("Cologne"), label(f"{DE}Köln", "Köln", "de"), label("Germany"), label(f"{DE}BRD", "Deutschland", "de"),
        triple("Cologne", SAME, f"{WIKIDATA}Q365"), triple(f"{DE}K%C3%B6ln", SAME, f"{WIKIDATA}Q365"),
        triple(f"{DE}BRD", SAME, f"{FR}Allemagne"), triple(f"{FR}Allemagne", SAME, "FRG"),
        triple("FRG", "wikiPageRedirects", "Germany"), label("FRG"),
        triple(f"{DE}Köln", "country", f"{FR}Allemagne"),
    ]  # fmt: skip
    text = {"en": ["Cologne is in the FRG."], "de": ["Köln liegt in Deutschland."]}
    [row] = all_rows(build_from(tmp_path, kb, text, na_share=0))
    assert (row["head_id"], row["tail_id"], row["tail_name"]) == ("Q365", f"{RESOURCE}Germany", "Germany")
    assert mentions(row) == [("Köln", "Deutschland"), ("Cologne", "FRG")]


def test_a_wrong_link_does_not_merge_two_wikidata_items(tmp_path):
    links = [triple("Ulm", SAME, f"{WIKIDATA}Q3012"), triple("Germany", SAME, f"{WIKIDATA}Q183")]
    dataset = build_from(tmp_path, [*ULM, *links, triple("Ulm", SAME, "Germany")], ["Ulm is in Germany."])
    assert facts(dataset)["Ulm", "Germany"] == ["country"]


def test_a_chain_of_merged_wikidata_items_is_one_entity(tmp_path):
    q1, q2, q3 = (f"{WIKIDATA}Q{number}" for number in (1, 2, 3))
    kb = [
        *ULM[:2],
        triple(q1, SAME, q2),
        triple(q2, SAME, q3),
        triple("Ulm", SAME, q3),
        triple(q1, "country", "Germany"),
    ]
    assert facts(build_from(tmp_path, kb, ["Ulm is in Germany."]))["Ulm", "Germany"] == ["country"]


def test_an_ontologys_labels_name_no_entities(tmp_path):
    city = f"{ONTOLOGY}City"
    kb = [*ULM, label(f"{ONTOLOGY}country", "country"), label(city, "city"), triple(city, TYPE, f"{OWL}Class")]
    assert len(facts(build_from(tmp_path, kb, ["Ulm is a city in the country of Germany."]))) == 2


def test_aliases_are_unambiguous_whole_words_and_fall_back_to_english(tmp_path):
    kb = [*ULM, label("Germany", "Deutschland", "de"), label("Paris"), label("Paris_Texas", "Paris")]
    text = ["Ulm liegt in Deutschland.", "Ulm liegt in Germany.", "Paris und Ulm.", "Ulmer lieben Deutschland."]
    rows = all_rows(build_from(tmp_path, kb, {"de": text}))
    assert {sentence["text"] for row in rows for sentence in row["sentences"]} == {text[0]}


def test_pairs_are_ordered_and_take_all_their_relations(tmp_path):
    kb = [*labels("Kant Königsberg"), *(triple("Kant", r, "Königsberg") for r in ("deathPlace", "birthPlace"))]
    assert facts(build_from(tmp_path, kb, ["Kant never left Königsberg."])) == {
        ("Kant", "Königsberg"): ["birthPlace", "deathPlace"],
        ("Königsberg", "Kant"): ["NA"],
    }


def test_filtered_facts_never_become_na_but_page_links_do(tmp_path):
    kb = [
        *ULM, *labels("Danube Bonn Rome"),
        triple("Danube", "city", "Ulm"),
        triple("Bonn", "http://dbpedia.org/property/land", "Germany"),
        triple("Rome", "wikiPageWikiLink", "Germany"),
        triple("Rome", "http://www.w3.org/2000/01/rdf-schema#seeAlso", "Germany"),
    ]  # fmt: skip
    text = ["Ulm is in Germany.", "The Danube passes Ulm.", "Bonn is in Germany.", "Rome is not in Germany."]
    found = facts(build_from(tmp_path, kb, text, relations=["country"]))
    assert ("Danube", "Ulm") not in found and ("Bonn", "Germany") not in found
    assert found["Rome", "Germany"] == ["NA"]
    assert build_from(tmp_path, kb, text).record.relations == ["NA", "city", "country"]
    assert build_from(tmp_path, kb, text, relations=["land"]).record.relations == ["NA", "land"]


def both_ways(relation, inverse, pairs):
    return [t for i in range(pairs) for t in (triple(f"X{i}", relation, f"Y{i}"), triple(f"Y{i}", inverse, f"X{i}"))]


@pytest.mark.parametrize(
    ("relation", "kb", "reverse"),
    [
        ("spouse", [], "spouse"),
        ("ally", [triple(f"{ONTOLOGY}ally", TYPE, f"{OWL}SymmetricProperty")], "ally"),
        ("owns", [triple(f"{ONTOLOGY}owner", f"{OWL}inverseOf", f"{ONTOLOGY}owns")], "owner"),
        ("borders", both_ways("borders", "borders", 5), "borders"),
        ("teacher", both_ways("teacher", "pupil", 5), "pupil"),
        ("country", [*both_ways("country", "capital", 5), *(triple(f"Z{i}", "country", "Y0") for i in range(9))], "NA"),
    ],
)
def test_a_fact_stored_once_holds_in_reverse_only_where_it_should(tmp_path, relation, kb, reverse):
    found = facts(build_from(tmp_path, [*kb, *labels("Aa Bb"), triple("Aa", relation, "Bb")], ["Aa and Bb."]))
    assert found == {("Aa", "Bb"): [relation], ("Bb", "Aa"): [reverse]}


def test_a_broken_line_is_counted_and_costs_no_other(tmp_path):
    dataset = build_from(tmp_path, [ULM[0], "<http://example.org/cut off", *ULM[1:]], ["Ulm is in Germany."])
    assert facts(dataset)["Ulm", "Germany"] == ["country"]
    assert dataset.record.funnel["kb"]["skipped: syntax error"] == 1


@pytest.mark.parametrize(
    ("kb", "settings", "message"),
    [
        (["head,relation,tail", "Ulm,country,Germany"], {}, "not N-Triples"),
        (ULM[2:], {}, "no rdfs:label"),
        (ULM[:2], {}, "no facts"),
        (ULM, {"relations": ["contry"]}, "Did you mean country"),
        (ULM, {"min_bags": 50}, "--min-bags 1 would keep"),
        ([*labels("Bonn Rome"), ULM[2]], {}, "No sentence"),
    ],
)
def test_a_build_that_cannot_work_says_why_and_writes_nothing(tmp_path, kb, settings, message):
    with pytest.raises(UserError, match=message):
        build_from(tmp_path, kb, ["Ulm is in Germany."], **settings)
    assert not (tmp_path / "disrex").exists()


def test_names_take_a_prefix_only_where_they_collide():
    predicates = [
        f"{ONTOLOGY}genre",
        "http://dbpedia.org/property/genre",
        f"{ONTOLOGY}city",
        "http://a.org/b#NA",
        "/x/y",
    ]
    assert list(short_names(predicates).values()) == ["ontology:genre", "property:genre", "city", "b:NA", "/x/y"]
