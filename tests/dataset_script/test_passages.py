"""The config `passages`, the split by documents, and the choice of NER."""

import itertools
import logging
import random

import pytest
from corpus import all_rows, build_from, label, labels, triple
from datasets import load_dataset

pytestmark = pytest.mark.slow

KB = [*labels("Ulm Bonn Germany April"), triple("Ulm", "country", "Germany"), triple("Bonn", "country", "Germany")]


def passages(dataset):
    return [row | {"split": split} for split in ("train", "validation", "test") for row in dataset.passages(split)]


def names(row):
    return {row["text"][start:end]: entity["id"] for entity in row["entities"] for start, end in entity["mentions"]}


def stated(row):
    return {(row["entities"][fact["head"]]["name"], row["entities"][fact["tail"]]["name"]) for fact in row["facts"]}


def ruler(folder, *found):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": name, "label": "LOC"} for name in found])
    nlp.to_disk(folder / "rules")
    return folder / "rules"


@pytest.fixture(scope="module")
def towns():
    rng, towns = random.Random(0), [f"Town{number}" for number in range(150)]
    groups = [rng.sample(towns, 3) for _ in range(1_000)]
    kb = [
        *map(label, towns),
        *(triple(a, "near", b) for a, b, _ in groups),
        *(triple(a, "far", c) for a, _, c in groups[::2]),
    ]
    return kb, [f"{a} is near {b}. So is {c}." for a, b, c in groups]


def test_a_passage_has_every_mention_and_the_facts_across_its_sentences(tmp_path):
    dataset = build_from(tmp_path, KB, ["Ulm is in Germany.  It rained. Bonn is like Ulm."], split="documents")
    [split] = load_dataset(str(dataset.folder), "passages").values()
    [row] = split
    assert [row["text"][start:end] for start, end in row["sentences"]] == [
        "Ulm is in Germany.",
        "It rained.",
        "Bonn is like Ulm.",
    ]
    assert [entity["mentions"] for entity in row["entities"]] == [[[0, 3], [43, 46]], [[10, 17]], [[30, 34]]]
    assert stated(row) == {("Ulm", "Germany"), ("Bonn", "Germany")} and dataset.record.languages == ["en"]
    assert split.features["facts"].feature["relation"].int2str(row["facts"][0]["relation"]) == "country"


def test_a_long_document_gives_the_stretches_in_which_names_stand(tmp_path):
    filler, long_sentence = (
        "It rained. " * 400,
        "Bonn and " + "so on " * 200 + "in Germany " + "and so on " * 300 + "to the end.",
    )
    rows = passages(
        build_from(
            tmp_path,
            KB,
            [f"{filler}Ulm is in Germany. It rained. So is Bonn. {filler}{long_sentence}"],
            split="documents",
        )
    )
    assert sorted(row["text"][:42] for row in rows) == [long_sentence[:42], "Ulm is in Germany. It rained. So is Bonn."]


def test_documents_are_split_and_neither_a_pair_nor_a_passage_crosses(tmp_path, towns):
    dataset = build_from(tmp_path, *towns, split="documents")
    rows, order = passages(dataset), ["train", "validation", "test"]
    split_of = {row["text"]: row["split"] for row in rows}
    assert len(split_of) == len(rows) == 1_000
    assert [[*split_of.values()].count(split) / 1_000 for split in order] == pytest.approx([0.8, 0.1, 0.1], abs=0.03)

    earliest = {}
    for row in sorted(rows, key=lambda row: -order.index(row["split"])):
        earliest |= dict.fromkeys(itertools.permutations(names(row), 2), row["split"])
    bags = all_rows(dataset)
    assert {bag["split"] for bag in bags} == set(order)
    for bag in bags:
        assert bag["split"] == earliest[bag["head_name"], bag["tail_name"]]
        assert all(
            bag["split"] in {split_of[text] for text in split_of if text.startswith(s["text"])}
            for s in bag["sentences"]
        )
    assert dataset.record.funnel["en"]["skipped: pair met in an earlier split"] > 0

    other_ids = [line.replace("resource/Town", "resource/T") for line in towns[0]]
    fewer = passages(build_from(tmp_path, other_ids, towns[1][::3], split="documents", seed=1))
    assert len(fewer) == len(towns[1][::3]) and all(split_of[row["text"]] == row["split"] for row in fewer)


def test_where_pairs_are_split_no_passage_labels_one_of_a_later_split(tmp_path, towns):
    dataset, order = build_from(tmp_path, *towns), ["train", "validation", "test"]
    split_of = {frozenset((bag["head_name"], bag["tail_name"])): bag["split"] for bag in all_rows(dataset)}
    hidden = 0
    for row in passages(dataset):
        for (h, head), (t, tail) in itertools.permutations(enumerate(e["name"] for e in row["entities"]), 2):
            if split := split_of.get(frozenset((head, tail))):
                is_later = order.index(split) > order.index(row["split"])
                assert ([h, t] in row["unlabelled"]) == is_later and not (is_later and (head, tail) in stated(row))
                hidden += is_later
    assert hidden > 100


def test_sampled_passages_weigh_as_much_as_those_that_they_stand_for(tmp_path):
    text = [f"Ulm is in Germany {n}." for n in range(600)] + [f"Ulm is not Bonn {n}." for n in range(2_000)]
    rows = passages(build_from(tmp_path, KB, text, split="documents", max_bags=200))
    for has_facts, found in ((True, 600), (False, 2_000)):
        weights = [row["weight"] for row in rows if bool(row["facts"]) == has_facts]
        assert len(weights) == pytest.approx(200, rel=0.2) and sum(weights) == pytest.approx(found, rel=0.2)


def test_a_shared_name_means_the_entity_that_its_passage_supports(tmp_path):
    kb = [*KB, label("US"), *(label(f"Bath{n}", "Bath") for n in (1, 2)), triple("Bath1", "country", "US")]
    rows = passages(
        build_from(
            tmp_path, kb, ["Ulm is in Germany.", "Bath is in the US.", "Bath is no Ulm or Bonn."], split="documents"
        )
    )
    assert {row["text"]: names(row)["Bath"] for row in rows if "Bath" in row["text"]} == {
        "Bath is in the US.": "http://dbpedia.org/resource/Bath1",
        "Bath is no Ulm or Bonn.": None,
    }


def test_ner_adds_its_other_names_and_leaves_unsupported_aliases_unsure(tmp_path):
    text = "In April, Ulm was in Germany, like Bonn and the Bonn Times and Acme. Atlantis is old."
    ner = f"en={ruler(tmp_path, 'Ulm', 'Germany', 'Bonn Times', 'Acme', 'Atlantis')}"
    [row] = passages(build_from(tmp_path, KB, [text], ner=ner, split="documents"))
    assert {name: bool(id) for name, id in names(row).items()} == {
        "Ulm": True, "Germany": True, "Bonn": True, "Bonn Times": False, "Acme": False,
    }  # fmt: skip
    assert [text[start:end] for start, end in row["unsure"]] == ["April", "Bonn", "Atlantis is old."]


@pytest.mark.parametrize(
    ("known", "chosen", "said"),
    [
        (["Ulm", "Germany"], "rules", "finds 75% of the names"),
        (["Ulm"], "none", "finds 25%"),
        (None, "none", "not installed"),
    ],
)
def test_stock_ner_is_used_only_where_it_knows_the_entities(tmp_path, monkeypatch, caplog, known, chosen, said):
    pipeline = str(ruler(tmp_path, *known)) if known else "absent_pipeline"
    monkeypatch.setattr("disrex.dataset_script.alignment.linking.stock_pipeline", lambda language: pipeline)
    with caplog.at_level(logging.INFO):
        dataset = build_from(tmp_path, KB, ["Ulm is in Germany.", "Bonn is in Germany."], ner="auto")
    assert dataset.record.settings["ner"] == {"en": chosen} and said in caplog.text
