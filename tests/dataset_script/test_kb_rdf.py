"""One graph in every syntax of RDF and of SPARQL's results, and one IRI in every spelling."""

import gzip
import json

import pytest
from corpus import ONTOLOGY, RESOURCE, facts, label, triple, write_lines
from pyoxigraph import QueryResultsFormat, RdfFormat, Store
from small_kbs import kb_facts, kb_names

from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.dataset_script.kb import json_rows, read_statements

pytestmark = pytest.mark.slow

SKOS = "http://www.w3.org/2004/02/skos/core#"
TURTLE = f"""
@prefix skos: <{SKOS}> . @prefix ex: <https://example.org/> .
ex:d skos:prefLabel "dolmen"@en, "Hünengrab"@de ; skos:altLabel "the \\"portal\\" tomb"@en ; skos:broader ex:t ;
    skos:related ex:m ; skos:inScheme ex:all ; ex:age 5000 ; ex:source [ ex:page 3 ] .
ex:t skos:prefLabel "tomb"@en .
ex:m skos:prefLabel "menhir" .
"""
FACTS = {
    ("dolmen", f"{SKOS}broader", "tomb"),
    ("dolmen", f"{SKOS}related", "menhir"),
    ("menhir", f"{SKOS}related", "dolmen"),
}
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="' + SKOS + '">{}</rdf:RDF>'


def written_as(extension):
    store = Store()
    store.load(TURTLE, RdfFormat.TURTLE)
    if extension in ("csv", "tsv", "srj", "srx"):
        return store.query("SELECT ?s ?p ?o {?s ?p ?o}").serialize(format=QueryResultsFormat.from_extension(extension))
    return store.query("CONSTRUCT WHERE {?s ?p ?o}").serialize(format=RdfFormat.from_extension(extension))


@pytest.mark.parametrize("extension", ["nt", "ttl", "rdf", "jsonld", "tsv", "srj", "srx"])
def test_a_graph_reads_alike_in_every_syntax_and_under_any_name(tmp_path, extension):
    files = {"download.gz": gzip.compress(b"\xef\xbb\xbf" + written_as(extension))}
    assert kb_facts(tmp_path, files) == FACTS
    assert kb_names(tmp_path, files) == {"dolmen", 'the "portal" tomb', "tomb", "menhir"}


def test_results_as_xml_need_no_declaration(tmp_path):
    _, _, undeclared = written_as("srx").partition(b"?>")
    assert kb_facts(tmp_path, {"query.xml": undeclared}) == FACTS


def test_results_as_csv_have_no_languages(tmp_path):
    files = {"kb.csv": written_as("csv")}
    assert kb_facts(tmp_path, files, by="id") >= {("https://example.org/d", f"{SKOS}broader", "https://example.org/t")}
    assert kb_names(tmp_path, files) >= {"dolmen", "Hünengrab"} and "5000" not in kb_names(tmp_path, files)


@pytest.mark.parametrize(("extension", "end"), [("ttl", -4), ("rdf", -10), ("jsonld", -1), ("srj", -2), ("srx", -9)])
def test_a_cut_off_file_is_refused(tmp_path, extension, end):
    with pytest.raises(UserError, match=r"cut off|cannot be read as"):
        kb_facts(tmp_path, {f"kb.{extension}": written_as(extension).rstrip()[:end]})


def test_relative_iris_hold_no_local_path(tmp_path):
    turtle = f'@prefix skos: <{SKOS}> . <#a> skos:prefLabel "A"; <#in> <#b> . <#b> skos:prefLabel "B" .'
    assert kb_facts(tmp_path, {"k.ttl": turtle}, by="id") == {tuple(f"file:///k.ttl#{n}" for n in ("a", "in", "b"))}


def test_turtle_without_prefixes_may_spread_a_triple_over_lines(tmp_path):
    names = f'<urn:a> <{SKOS}prefLabel> "A" .\n<urn:b> <{SKOS}prefLabel> "B" .\n'
    assert kb_facts(tmp_path, {"kb.ttl": f"{names}<urn:a>\n    <urn:in> <urn:b> .\n"}) == {("A", "urn:in", "B")}


def test_a_graph_that_gives_no_names_says_what_was_skipped(tmp_path):
    person = {"@context": "https://schema.org", "name": "Ana", "birthPlace": {"name": "Bath"}}
    with pytest.raises(UserError, match=r"`@id`.* 3 triples; 3 skipped: blank node"):
        kb_facts(tmp_path, {"kb.jsonld": json.dumps(person)})


def test_rdf_xml_may_have_its_own_entities_and_encoding(tmp_path):
    concepts = (
        '<skos:Concept rdf:about="&ex;a"><skos:prefLabel>Köln &amp; Bonn</skos:prefLabel><skos:broader>'
        '<skos:Concept rdf:about="&ex;b" skos:prefLabel="Rhine"/></skos:broader></skos:Concept>'
    )
    prologue = '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>'
    content = (prologue + RDF.format(concepts)).encode("latin-1")
    assert kb_facts(tmp_path, {"kb.owl": content}) == {("Köln & Bonn", f"{SKOS}broader", "Rhine")}


def test_json_ld_of_schema_org_needs_no_fetching(tmp_path):
    people = [
        {"@id": f"urn:p:{n}", "name": f"P{n}", "birthPlace": {"@id": "urn:bath", "name": "Bath"}} for n in range(1_001)
    ]
    found = kb_facts(tmp_path, {"kb.json": json.dumps({"@context": "https://schema.org", "@graph": people})})
    assert found == {(f"P{n}", "http://schema.org/birthPlace", "Bath") for n in range(1_001)}


NESTED_ENTITIES = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
USES_ENTITY = RDF.format('<skos:Concept rdf:about="urn:a"><skos:prefLabel>&a9;</skos:prefLabel></skos:Concept>')
REFUSED = {
    "external entity": (f'<!DOCTYPE r [<!ENTITY a9 SYSTEM "beside.txt">]>{USES_ENTITY}', "never fetched"),
    "endless entities": (f"<!DOCTYPE r [{NESTED_ENTITIES}]>{USES_ENTITY}", "amplification"),
    "deep XML": (RDF.format("<skos:a>" * 2_000 + "</skos:a>" * 2_000), "nests more than"),
    "other XML": ('<?xml version="1.0"?><urlset/>', "not <rdf:RDF>"),
    "context": ('{"@context": ["beside.txt"], "@id": "urn:a"}', "never fetched"),
    "imported context": ('{"@context": {"@import": "beside.txt"}, "@id": "urn:a"}', "cannot be read as"),
    "deep JSON-LD": ('{"@id": "urn:a", "urn:p": ' * 200 + "1" + "}" * 200, "too deeply nested"),
    "deeper JSON-LD": ('{"@id": "urn:a", "urn:p": ' * 9_000 + "1" + "}" * 9_000, "nested too deeply"),
    "short result": ("?s\t?p\t?o\n<urn:a>\t<urn:b>\n", "line 2: expected 3 columns"),
    "cut result": ("?s\t?p\t?o\n<urn:a>\t<urn:b>\t<urn:", "line 2: an IRI"),
    "endless keys": (json.dumps([{f"k{n}": 1} for n in range(1_001)]), "1,000 different keys"),
    "no results": ('{"head": {"vars": ["s"]}}', "SELECT"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_read_safely_is_refused(tmp_path, content, message):
    (tmp_path / "beside.txt").write_text('{"@context": {}}')
    with pytest.raises(UserError, match=message):
        kb_facts(tmp_path, {"kb": content})


def test_json_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(json_rows, "_MAX_JSON_CHARACTERS", 100)
    with pytest.raises(UserError, match="which is the limit"):
        kb_facts(tmp_path, {"kb.jsonld": written_as("jsonld")})


def test_label_columns_name_entities_and_relations(tmp_path):
    wd = "http://www.wikidata.org/entity/"
    query = [
        "item,itemLabel,property,propertyLabel,value,valueLabel",
        f"{wd}Q1,Ana,{wd}P19,place of birth,{wd}Q2,Bath",
        f"{wd}Q3,Ivo,{wd}P19,place of birth,{wd}Q4,Q4",
    ]
    more = ["head,relation,tail", "wd:Q3,wdt:P19,wd:Q2", "Eva,Place of birth,Bath"]
    kb = [write_lines(tmp_path / "query.csv", query), write_lines(tmp_path / "more.csv", more)]
    text = write_lines(tmp_path / "en.txt", ["Ana left Bath.", "Ivo left Bath in Q4.", "Eva left Bath."])
    for relation in ("P19", "place of birth"):
        settings = {"ner": "none", "min_bags": 1, "na_share": 0, "workers": 1, "relations": relation}
        record = build(BuildSettings(text=f"en={text}", kb=kb, out=tmp_path / "out", **settings))
        assert facts(StoredDataset(tmp_path / "out")) == {
            (n, "Bath"): ["place of birth"] for n in ("Ana", "Ivo", "Eva")
        }
        assert record.relation_iris == {"place of birth": "http://www.wikidata.org/prop/direct/P19"}
    assert ("fact", "Q1", "place of birth", "Q2") in read_statements(kb[0])


SPELLINGS = [
    f'{RESOURCE}"Köln"_😀',
    f"{RESOURCE}%22K%C3%B6ln%22_%F0%9F%98%80",
    f"{RESOURCE}%22Ko%cc%88ln%22_😀",
    rf"{RESOURCE}\"K\u00F6ln\"_\U0001F600",
    rf"{RESOURCE}\u0022K\u00f6ln\u0022_\uD83D\uDE00",
    'https://DBpedia.org/page/"Köln"_😀',
]


@pytest.mark.parametrize("iri", SPELLINGS)
def test_an_iri_is_one_entity_however_a_file_spells_it(tmp_path, iri):
    files = {
        "labels.nt": "\n".join([label(SPELLINGS[0], "Cologne"), label("Bonn"), ""]),
        "a.nt": triple(iri, "a", "Bonn") + "\n",
        "b.tsv": f"head\trelation\ttail\n<{iri}>\t<https://dbpedia.org/ontology/b>\tdbr:Bonn\n",
        "c.tsv": f"head_id\thead\trelation\ttail\n{iri}\t\tdbo:c\tBonn\n",
        "d.tsv": f"?s\t?p\t?o\n<{iri}>\t<{ONTOLOGY}d>\t<{RESOURCE}Bonn>\n",
    }
    assert kb_facts(tmp_path, files) == {("Cologne", ONTOLOGY + name, "Bonn") for name in "abcd"}


def test_http_and_https_are_one_and_an_id_that_has_only_https_keeps_it(tmp_path):
    lines = [label("http://x.org/a", "A"), label("https://x.org/b", "B"), label("https://x.org/c", "C")]
    lines += [triple("https://x.org/a", "https://x.org/in", "https://x.org/b")]
    lines += [triple("http://x.org/a", "http://x.org/in", "https://x.org/c"), ""]
    found = kb_facts(tmp_path, {"kb.nt": "\n".join(lines)}, by="id")
    assert found == {("http://x.org/a", "http://x.org/in", f"https://x.org/{tail}") for tail in "bc"}
    gold = list(read_statements(tmp_path / "kb.nt"))
    assert {subject for kind, subject, _, _ in gold if kind == "fact"} == {gold[0][1]}


def test_a_backslash_in_an_iri_loses_no_line(tmp_path):
    lines = [line for n in range(20) for line in (label(rf"A\{n}", rf"A \"{n}\""), triple("B", "in", rf"A%5C{n}"))]
    found = kb_facts(tmp_path, {"kb.ttl": "\n".join([*lines, label("B"), ""])})
    assert found == {("B", f"{ONTOLOGY}in", f'A "{n}"') for n in range(20)}
