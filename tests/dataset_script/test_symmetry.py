import pytest
from corpus import ONTOLOGY, OWL, build_from, facts, labels, triple, write_lines
from datasets import load_dataset

from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, StoredDataset, build

pytestmark = pytest.mark.slow

HEADER = "head,relation,tail"
PAIRS = [(f"Head{letter}", f"Tail{letter}") for letter in "bcdfghjklm"]


def built(folder, table, text, language="en"):
    source = f"{language}={write_lines(folder / 'text.txt', text)}"
    settings = {"ner": "none", "min_bags": 0, "na_share": 0.99, "workers": 1, "out": folder / "out"}
    build(BuildSettings(text=source, kb=write_lines(folder / "kb.csv", table), **settings))
    return StoredDataset(folder / "out")


def sentences(forward, backward, phrase):
    """The first of `PAIRS` with the head first, and the next with the tail first."""
    ordered = PAIRS[:forward] + [pair[::-1] for pair in PAIRS[forward : forward + backward]]
    return [f"{first} {phrase} {second}." for first, second in ordered]


def table_of(relation):
    return [HEADER, *(f"{head},{relation},{tail}" for head, tail in PAIRS)]


@pytest.mark.parametrize(("cell", "reverse"), [("TRUE", "Ally"), ("1.0", "Ally"), ("no", "NA"), ("NULL", "NA")])
def test_one_row_declares_a_relation_in_all_its_spellings(tmp_path, cell, reverse):
    table = [f"{HEADER},symmetric", "Ann,Ally,Bob,", "Cyd,Ally,Dan,", f"Eve,ally,Flo,{cell}"]
    assert facts(built(tmp_path, table, ["Ann and Bob."])) == {("Ann", "Bob"): ["Ally"], ("Bob", "Ann"): [reverse]}


def test_a_declaration_that_is_no_truth_value_is_refused(tmp_path):
    with pytest.raises(UserError, match="line 2: 'maybe' is neither true nor false"):
        built(tmp_path, [f"{HEADER},symmetric", "Ann,ally,Bob,maybe"], ["Ann and Bob."])


@pytest.mark.parametrize("relation", ["spouse", "interacts with"])
def test_false_overrules_a_known_name_and_the_text(tmp_path, relation):
    dataset = built(tmp_path, [f"{HEADER},symmetric", f"Ann,{relation},Bob,false"], ["Bob interacts with Ann."])
    assert facts(dataset)["Bob", "Ann"] == ["NA"]


def test_an_ontology_overrules_the_text(tmp_path):
    is_a = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
    kb = [*labels("Ann Bob"), triple("Ann", "worksWith", "Bob")]
    assert facts(build_from(tmp_path, kb, ["Bob works with Ann."]))["Bob", "Ann"] == ["worksWith"]
    kb.append(triple(f"{ONTOLOGY}worksWith", is_a, f"{OWL}AsymmetricProperty"))
    assert facts(build_from(tmp_path, kb, ["Bob works with Ann."]))["Bob", "Ann"] == ["NA"]


def test_one_sentence_with_the_relations_name_backward_gives_no_false_na(tmp_path, caplog):
    table = [HEADER, "aspirin,treats,migraine", "warfarin,interacts with,aspirin"]
    dataset = built(tmp_path, table, ["Aspirin treats migraine.", "Aspirin also interacts with warfarin in adults."])
    assert facts(dataset)["aspirin", "warfarin"] == ["interacts with"]
    assert facts(dataset)["migraine", "aspirin"] == ["NA"]
    assert dataset.record.inverse_relations == [["interacts with", "interacts with"]]
    assert "both ways: 'interacts with'" in caplog.text

    splits = load_dataset(str(tmp_path / "out"), "passages").values()
    pairs = {
        (passage["entities"][fact["head"]]["name"], passage["entities"][fact["tail"]]["name"])
        for split in splits
        for passage in split
        for fact in passage["facts"]
    }
    assert pairs == {("aspirin", "migraine"), ("aspirin", "warfarin"), ("warfarin", "aspirin")}


@pytest.mark.parametrize(
    ("relation", "text", "language"),
    [
        ("ddi", sentences(3, 2, "must not be taken with"), "en"),
        ("P1", sentences(2, 2, "граничит с"), "ru"),
        ("borders", sentences(0, 1, "borders"), "en"),
        ("meets", sentences(6, 4, "meets"), "en"),
    ],
)
def test_the_same_words_in_both_orders_show_symmetry(tmp_path, relation, text, language):
    dataset = built(tmp_path, table_of(relation), text, language)
    assert dataset.record.inverse_relations == [[relation, relation]]
    assert facts(dataset)["Tailb", "Headb"] == [relation]


@pytest.mark.parametrize(
    ("relation", "text"),
    [
        pytest.param("father", sentences(5, 5, "and"), id="a conjunction"),
        pytest.param("treats", sentences(5, 0, "treats") + sentences(0, 9, "is treated by"), id="the passive"),
        pytest.param("defeated", sentences(9, 1, "defeated"), id="one exception"),
        pytest.param("part of", sentences(0, 10, "is part of"), id="a table that is all backward"),
        pytest.param("CEO", ["Tailb CEO Headb said so."], id="a noun"),
        pytest.param(
            "father",
            sentences(2, 2, "as well as") + [f"Headb as well as {tail}." for _, tail in PAIRS[1:]],
            id="a phrase that joins unrelated entities too",
        ),
        pytest.param(
            "father",
            sentences(2, 2, "together with") + sentences(10, 0, "is the father of"),
            id="most phrases stand one way",
        ),
    ],
)
def test_what_only_looks_symmetric_is_not(tmp_path, relation, text):
    dataset = built(tmp_path, table_of(relation), text)
    assert dataset.record.inverse_relations == [] and facts(dataset)["Tailb", "Headb"] == ["NA"]


def test_one_stray_sentence_among_many_facts_shows_nothing(tmp_path):
    table = [*table_of("part of"), "Ulm,part of,Swabia"]
    text = [*sentences(10, 0, "lies in"), "Swabia is no part of Ulm."]
    assert facts(built(tmp_path, table, text))["Swabia", "Ulm"] == ["NA"]


def test_a_name_that_stands_backward_between_two_types_shows_nothing(tmp_path):
    table = [f"{HEADER},head_type,tail_type", "Acme,founded,Ann,firm,person"]
    assert facts(built(tmp_path, table, ["Ann founded Acme."]))["Ann", "Acme"] == ["NA"]


def test_a_relations_name_inside_a_longer_phrase_shows_nothing(tmp_path):
    kb = [*labels("Ulm Germany"), triple("Ulm", "partOf", "Germany")]
    dataset = build_from(tmp_path, kb, ["Germany has a consulate in the old part of Ulm."])
    assert facts(dataset)["Germany", "Ulm"] == ["NA"]
