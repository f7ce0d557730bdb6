import json
from collections import Counter

import pytest
from corpus import RESOURCE, all_rows, build_from, facts, label, labels, mentions, triple, write_lines

from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.dataset_script.kb.knowledge_base import open_knowledge_base
from disrex.dataset_script.kb.triples import N_TRIPLES
from disrex.dataset_script.readers.pieces import Piece

pytestmark = pytest.mark.slow

DRUGS = ["Aspirin relieves a migraine.", "ASA thins the blood, as warfarin does.", "Warfarin prevents stroke."]
HEADER = "head,relation,tail"
TABLE = ["aspirin,treats,migraine", "warfarin,prevents,stroke", "warfarin,interacts with,aspirin"]


def build_with(folder, files, text, **settings):
    kb = [write_lines(folder / name, lines) for name, lines in files.items()]
    settings = {"ner": "none", "min_bags": 0, "na_share": 0, "workers": 1, "out": folder / "disrex"} | settings
    build(BuildSettings(text=f"en={write_lines(folder / 'en.txt', text)}", kb=kb, **settings))
    return StoredDataset(folder / "disrex")


@pytest.mark.parametrize(
    "files",
    [
        {"kb.csv": [HEADER, *TABLE], "aliases.csv": ["Entity;Alias;Language", "aspirin;ASA;English"]},
        {"kb.tsv": [row.replace(",", "\t") for row in (HEADER, *TABLE, "aspirin,alias,ASA")]},
        {"kb.txt": ["Subject,Predicate,Object,Head aliases", f"{TABLE[0]},ASA | Aspro", *TABLE[1:]]},
    ],
)
def test_a_table_of_facts_with_aliases(tmp_path, files):
    assert facts(build_with(tmp_path, files, DRUGS)) == {
        ("aspirin", "migraine"): ["treats"],
        ("warfarin", "stroke"): ["prevents"],
        ("warfarin", "aspirin"): ["interacts with"],
    }


def test_a_relation_is_one_however_it_is_typed(tmp_path):
    table = ["Ann,Spouse,Bob", "Cy,birth place,Ulm", "Di,birth place,Ulm", "Ed,Birth_Place.,Ulm", "Flo,N/A,Ulm"]
    text = ["Ann and Bob.", *(f"{name} of Ulm." for name in ("Cy", "Di", "Ed", "Flo"))]
    found = facts(build_with(tmp_path, {"kb.csv": [HEADER, *table]}, text, relations=["birthPlace", "spouse"]))
    assert found == {("Ann", "Bob"): ["Spouse"], ("Bob", "Ann"): ["Spouse"]} | {
        (name, "Ulm"): ["birth place"] for name in ("Cy", "Di", "Ed")
    }


def test_ids_as_databases_and_pandas_write_them(tmp_path):
    table = ["head_id,head,relation,tail_id,tail", "1,Ann,likes,2.0,Bob", "2,Bob,likes,NULL,Ulm", "NULL,Cy,likes,,Q5"]
    rows = all_rows(build_with(tmp_path, {"kb.csv": table}, ["Ann and Bob.", "Bob and Ulm.", "Cy and Q5."]))
    pairs = {(row["head_id"], row["tail_id"]) for row in rows}
    assert pairs == {("1", "2"), ("2", "Ulm"), ("Cy", "urn:disrex:new:Q5")}


def test_apostrophes_match_whether_curled_or_not(tmp_path):
    table = ["O'Hare,near,L’Aquila", "Côte d'Or,near,Ulm", "Côte d’Or,near,Bonn"]
    text = ["O’Hare is not near L'Aquila.", "Côte d'Or and L’Aquila."]  # two entities have that name
    assert facts(build_with(tmp_path, {"kb.csv": table}, text)) == {("O'Hare", "L’Aquila"): ["near"]}


def test_a_kb_with_many_broken_lines_is_refused(tmp_path):
    lines = [*labels("Ulm Bonn"), *[triple("Ulm", "near", "Bonn")] * 100, *["dbr:Ulm dbo:near dbr:Rome ."] * 11]
    with pytest.raises(UserError, match="line 103: this and 10 more"):
        build_with(tmp_path, {"kb.nt": lines}, ["Ulm and Bonn."])


def test_a_domain_that_stock_ner_misses_is_told_so_and_works_with_its_own_pipeline(tmp_path, spacy_models, caplog):
    import spacy

    files, text = (
        {"kb.csv": [HEADER, *TABLE]},
        ["Take aspirin for a migraine.", "Some use warfarin against stroke or migraine."],
    )
    with pytest.raises(UserError, match="--ner none would keep some"):
        build_with(tmp_path, files, text, ner="spacy")
    assert "rejected most in en: migraine (2), aspirin (1), stroke (1), warfarin (1)" in caplog.text

    nlp = spacy.blank("en")
    terms = ["aspirin", "warfarin", "migraine", "stroke"]
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": term, "label": "MEDICAL"} for term in terms])
    nlp.to_disk(tmp_path / "medical")
    dataset = build_with(tmp_path, files, text, ner=f"en={tmp_path / 'medical'}", relations=["treats"])
    assert facts(dataset) == {("aspirin", "migraine"): ["treats"]}


def test_tables_and_triples_add_to_dbpedia_by_its_ids(tmp_path):
    files = {
        "kb.nt": [*labels("Ulm Germany Bonn"), triple("Ulm", "country", "Germany")],
        "more.csv": [
            "score,head,head_id,relation,tail,tail_id,evidence",
            f'0.9,Bonn,{RESOURCE}Bonn,country,BRD,{RESOURCE}Germany,"a, b"',
            f"0.8,Acme,,country,Germany,{RESOURCE}Germany,",
        ],
        "more.nt": [f"<{RESOURCE}Ulm> <urn:x:relation:near%20to> <{RESOURCE}Bonn> ."],
    }
    dataset = build_with(tmp_path, files, ["Ulm, Bonn and Acme are in Germany."])
    assert dataset.record.relations == ["NA", "country", "near to"] and len(facts(dataset)) == 4


def test_a_name_without_an_id_joins_its_namesake_and_a_stray_alias_does_not_link(tmp_path):
    files = {
        "kb.nt": [*labels("Ulm Germany"), triple("Ulm", "country", "Germany")],
        "more.csv": [HEADER, "Acme,country,Germany"],
        "aliases.csv": ["entity,alias", "Germany,FRG", "Gremany,BRD"],
    }
    dataset = build_with(tmp_path, files, ["Acme is in the FRG, or BRD.", "Ulm is in Germany."], na_share=0.9)
    assert {row["tail_id"] for row in all_rows(dataset) if row["relations"] != [0]} == {f"{RESOURCE}Germany"}
    assert len(facts(dataset)) == 4 and dataset.record.funnel["kb"]["skipped: alias of an unknown entity"] == 1


def item(number, name, *claims, **more):
    statements = {}
    for predicate, value, rank in claims:
        snak = {"datavalue": {"value": {"entity-type": "item", "numeric-id": value}}} if value else {}
        statements.setdefault(predicate, []).append({"mainsnak": snak, "rank": rank})
    names = {"en": {"value": name}, "ja": {"value": "都市"}}
    return json.dumps({"type": "item", "id": f"Q{number}", "labels": names, "claims": statements or [], **more})


WIKIDATA = [
    "[",
    item(3012, "Ulm", ("P17", 183, "normal"), ("P17", 142, "deprecated"), ("P6", None, "normal")) + ",",
    item(183, "Germany", aliases={"en": [{"value": "FRG"}]}) + ",",
    item(9, "Mercury", ("P31", 4167410, "normal")) + ",",
    '{"type": "property", "id": "P17", "labels": {"en": {"value": "country"}}},',
    item(142, "France"),
    "]",
]


def test_a_wikidata_dump(tmp_path):
    dataset = build_with(tmp_path, {"all.json": WIKIDATA}, ["Ulm is in a country, the FRG, not France or Mercury."])
    [row] = all_rows(dataset)
    assert (row["head_id"], row["tail_id"], mentions(row)) == ("Q3012", "Q183", [("Ulm", "FRG")])
    assert dataset.record.relations == ["NA", "P17"] and dataset.record.funnel["en"]["bags"] == 6
    assert dataset.record.funnel["kb"]["skipped: deprecated"] == 1


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("all.json", WIKIDATA[:-1], "all.json is cut off"),
        ("all.json", ['{"labels": {}}'], "line 1: this is not one entity of a Wikidata dump"),
        ("kb.csv", ["a,b,c,d"], "which column is which"),
        ("kb.csv", ["head,tail,kind", "Ulm,Germany,country"], "which column is which"),
        ("kb.csv", ["head,relation,tail", "Ulm,country"], "kb.csv, line 2"),
        ("kb.nt", ["a:b a:c a:d ."], "not N-Triples"),
        ("kb.ttl", ["@prefix a: <http://a.org/> .", "a:b b:c a:d ."], "as Turtle: .* line 2"),
        ("kb.zip", ["PK"], "Unpack it"),
    ],
)
def test_a_kb_that_cannot_be_read_whole_is_refused(tmp_path, name, lines, message):
    with pytest.raises(UserError, match=message):
        build_with(tmp_path, {name: lines}, DRUGS)


def test_triples_that_stop_in_the_middle_of_a_line_are_cut_off(tmp_path):
    (tmp_path / "kb.nt").write_text("\n".join(labels("Ulm Bonn Rome"))[:-9])
    with pytest.raises(UserError, match="line 3: the file is cut off"):
        list(N_TRIPLES.read(Piece.whole(tmp_path / "kb.nt"), Counter()))


def test_old_dbpedia_with_escapes_invalid_iris_and_its_redirects(tmp_path):
    kb = [
        label("K%C3%B6ln", "K\\u00F6ln"), label('The_"Bund"_{1}', "Bund"), label("Coeln"), label("1990"),
        label("Rhine"),
        triple("Coeln", "http://dbpedia.org/property/redirect", "K\\u00F6ln"),
        triple("Köln", "country", 'The_"Bund"_{1}'), triple("Rhine", "wikiPageDisambiguates", "Rhine_(river)"),
    ]  # fmt: skip
    assert facts(build_from(tmp_path, kb, ["Coeln, on the Rhine, was in the Bund in 1990."])) == {
        ("Köln", "Bund"): ["country"],
        ("Bund", "Köln"): ["NA"],
    }


def test_a_native_label_wins_over_another_entitys_english_one(tmp_path):
    kb = [*labels("Francia France Paris"), label("France", "Francia", "es"), triple("Paris", "country", "France")]
    [row] = all_rows(build_from(tmp_path, kb, {"es": ["Paris está en Francia."]}, na_share=0))
    assert row["tail_id"] == f"{RESOURCE}France"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("dbpedia-2015-10-sample/labels*", {"label": 98}),
        ("dbpedia-2015-10-sample/transitive_redirects*", {"redirect": 1}),
        ("dbpedia-2015-10-sample/disambiguations*", {}),
        ("dbpedia-2015-10-sample/anchor*", {}),
        ("dbpedia-3.4-sample/*", {"instance": 77}),
        ("dbpedia-wikidata-links/*", {"same": 50_000}),
    ],
)
def test_real_dbpedia_files(shared, pattern, expected):
    tally, paths = Counter(), list((shared / "formats").glob(pattern))
    kinds = Counter(statement[0] for path in paths for statement in N_TRIPLES.read(Piece.whole(path), tally))
    assert paths and kinds == expected and not tally["skipped: syntax error"]
    assert tally.pop("triples", 0) == tally.total() + kinds.total()


def test_the_real_kb_files_load_together(shared):
    sources = [shared / "formats/dbpedia-*", shared / "formats/wikidata-json"]
    with open_knowledge_base(sources, ["fr"]) as kb:
        assert (kb.counts["kb", "items"], kb.counts["kb", "skipped: not an item"]) == (542, 458)
        numbers = kb.aliases["fr"].find(["Belgique"]).entity.tolist()
        assert list(kb.entities(numbers).values()) == [("Q31", "Belgique", "Q6256")]
