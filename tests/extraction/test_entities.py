"""What extraction makes of names: their types, their fullest form, and their links."""

import json

import pytest
from corpus import write_lines

from disrex.dataset_script import BuildSettings, build
from disrex.extraction import Extractor, ExtractSettings, extract
from disrex.training import TrainSettings, train

pytestmark = pytest.mark.slow

PEOPLE, TOWNS, FIRMS = ["Karl Marx", "Marie Curie", "Victor Hugo"], ["Ulm", "London", "Paris"], ["Siemens", "Renault"]


@pytest.fixture(scope="module")
def typed(encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    facts = [(person, "Person", "born in", town) for person in PEOPLE for town in TOWNS]
    facts += [(firm, "Company", "based in", town) for firm in FIRMS for town in TOWNS]
    table = ["head,head_type,relation,tail,tail_type", *(",".join([*fact, "Town"]) for fact in facts)]
    text = [f"{head} was {relation} {town} in {year}." for head, _, relation, town in facts for year in range(12)]
    kb, text = write_lines(folder / "kb.csv", table), write_lines(folder / "text.txt", text)
    build(BuildSettings(text=f"en={text}", kb=kb, ner="none", min_bags=1, workers=1, out=folder / "data"))
    settings = {"epochs": 10, "batch_size": 16, "learning_rate": 3e-3, "threads": 1}
    train(TrainSettings(dataset=folder / "data", encoder=encoders("bert"), output_dir=folder / "model", **settings))
    return folder / "model"


def described(facts):
    return {tuple(fact[key] for key in ("head", "head_type", "relation", "tail", "tail_type")) for fact in facts}


def test_facts_carry_learnt_types_and_none_has_types_that_its_relation_never_has(typed):
    facts = Extractor(typed, "en", threshold=0)(["Siemens was born in Ulm in 1.", "Karl Marx was born in Paris in 2."])
    assert described(facts) == {
        ("Siemens", "Company", "based in", "Ulm", "Town"),
        ("Karl Marx", "Person", "born in", "Paris", "Town"),
    }


def test_a_kbs_type_comes_before_the_models(typed, tmp_path):
    kb = write_lines(tmp_path / "kb.csv", ["head,head_type,relation,tail", "Siemens,Town,near,Bonn"])
    text = "Siemens was based in Ulm in 1."
    assert Extractor(typed, "en", threshold=0)(text)
    assert not Extractor(typed, "en", kb=kb, threshold=0)(text)


def test_a_fact_goes_by_the_full_name_and_namesakes_in_two_documents_stay_two(typed, tmp_path):
    def record(first_name):
        spans = [[0, 8, "Person"], [16, 20, "Person"], [33, 36, "Town"]]
        return json.dumps({"text": f"{first_name} Brel sings. Brel was born in Ulm.", "spans": spans})

    text = write_lines(tmp_path / "news.jsonl", [record("Ana"), record("Eva")])
    assert described(extract(ExtractSettings(typed, text=f"en={text}", threshold=0))) == {
        (name, "Person", "born in", "Ulm", "Town") for name in ("Ana Brel", "Eva Brel")
    }


def test_a_shared_name_in_capitals_links_to_the_entity_that_its_document_supports(reading, tmp_path):
    table = ["head_id,head,relation,tail", "de,Essen,country,Germany", "uk,Essen,country,England"]
    extractor = Extractor(reading, "en", kb=write_lines(tmp_path / "kb.csv", table), ner="none", threshold=0)
    facts = extractor(["ESSEN is a town in Germany.", "Essen is a town in England."])
    assert {(fact["head_id"], fact["tail"]) for fact in facts if fact["known"]} == {
        ("de", "Germany"),
        ("uk", "England"),
    }
