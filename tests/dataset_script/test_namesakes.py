import pytest
from corpus import RESOURCE, facts, labels, triple, write_lines

from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.dataset_script.kb import open_knowledge_base

PLAIN = "head,relation,tail"
TYPED = "head,head_type,relation,tail"
WITH_IDS = "head_id,head,relation,tail"


def entities_of(folder, files):
    """{id: (name, all its labels)}, but for `zz`, the tail of every fact."""
    query = """
        SELECT id, name, list_sort(list(DISTINCT label)) FROM entities JOIN labels USING (entity)
        WHERE name != 'zz' GROUP BY ALL
    """
    with open_knowledge_base([write_lines(folder / name, lines) for name, lines in files.items()], ["en"]) as kb:
        return {identifier: (name, spellings) for identifier, name, spellings in kb._db.execute(query).fetchall()}


def rows(*heads):
    return [f"{head},near,zz" for head in heads]


def test_facts_of_two_spellings_meet_in_one_entity(tmp_path):
    table = write_lines(tmp_path / "kb.csv", [PLAIN, "Aspirin,treats,migraine", "aspirin,prevents,stroke"])
    text = write_lines(tmp_path / "en.txt", ["Doctors give aspirin for migraine.", "Aspirin lowers stroke."])
    settings = {"ner": "none", "min_bags": 0, "na_share": 0, "workers": 1, "out": tmp_path / "out"}
    build(BuildSettings(text=f"en={text}", kb=table, **settings))
    found = facts(StoredDataset(tmp_path / "out"))
    assert found == {("Aspirin", "migraine"): ["treats"], ("Aspirin", "stroke"): ["prevents"]}


@pytest.mark.parametrize("step", [1, -1])
def test_the_id_and_the_name_do_not_depend_on_the_order(tmp_path, step):
    table = rows("aspirin", "ASPIRIN", "Aspirin", "москва", "Москва", "NEW YORK", "new york")[::step]
    assert entities_of(tmp_path, {"kb.csv": [PLAIN, *table]}) == {
        "Aspirin": ("Aspirin", ["ASPIRIN", "Aspirin", "aspirin"]),
        "Москва": ("Москва", ["Москва", "москва"]),
        "new york": ("new york", ["NEW YORK", "new york"]),
    }


def test_short_names_keep_their_case(tmp_path):
    names = ["US", "us", "CO", "Co", "co", "AIDS", "aids", "P53", "p53"]
    assert entities_of(tmp_path, {"kb.csv": [PLAIN, *rows(*names)]}) == {name: (name, [name]) for name in names}


def test_a_table_of_aliases_joins_in_any_case_and_leaves_the_id(tmp_path):
    files = {
        "kb.csv": [PLAIN, *rows("aspirin")],
        "aliases.csv": ["entity,alias", "Aspirin,ASA", "Stray,Lost", "stray,Gone"],
    }
    assert entities_of(tmp_path, files) == {"aspirin": ("aspirin", ["ASA", "Aspirin", "aspirin"])}


def test_different_ids_stay_apart_and_a_bare_name_joins_only_a_sole_namesake(tmp_path):
    heads = ["1,Turkey", "2,turkey", ",TURKEY", "Apple,Apple", "apple,apple", "3,heparin", ",Heparin"]
    files = {"kb.csv": [WITH_IDS, *rows(*heads)], "aliases.csv": ["entity,alias", "Apple,AAPL", "apple,pome"]}
    assert entities_of(tmp_path, files) == {
        "1": ("Turkey", ["Turkey"]),
        "2": ("turkey", ["turkey"]),
        "TURKEY": ("TURKEY", ["TURKEY"]),
        "Apple": ("Apple", ["AAPL", "Apple"]),
        "apple": ("apple", ["apple", "pome"]),
        "3": ("heparin", ["Heparin", "heparin"]),
    }


def test_spellings_stay_apart_where_their_types_disagree(tmp_path):
    heads = ["Turkey,country", "TURKEY,Country", "turkey,bird", "Iron,metal|drug", "iron,drug", "Zinc,", "zinc,metal"]
    assert entities_of(tmp_path, {"kb.csv": [TYPED, *rows(*heads)]}) == {
        "Turkey": ("Turkey", ["TURKEY", "Turkey"]),
        "turkey": ("turkey", ["turkey"]),
        "Iron": ("Iron", ["Iron", "iron"]),
        "Zinc": ("Zinc", ["Zinc", "zinc"]),
    }


def test_a_bare_name_joins_a_resource_unless_it_has_another_type(tmp_path):
    is_a = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
    kb = [*labels("Turkey Aspirin"), triple("Turkey", is_a, "http://dbpedia.org/ontology/Place")]
    found = entities_of(tmp_path, {"kb.nt": kb, "kb.csv": [TYPED, *rows("turkey,bird", "aspirin,drug")]})
    assert found.keys() == {f"{RESOURCE}Turkey", f"{RESOURCE}Aspirin", "turkey"}
