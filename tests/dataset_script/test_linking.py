import json

import pytest
from corpus import all_rows, build_from, facts, label, labels, mentions, triple

from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, StoredDataset, build

KB = [*labels("Ulm Germany April Danube"), label("US", "United States"), triple("Ulm", "country", "Germany")]


def test_only_named_entities_link_and_their_article_is_left_out(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    patterns = {"Ulm": "GPE", "Germany": "GPE", "the United States": "GPE", "April": "DATE"}
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": text, "label": kind} for text, kind in patterns.items()])
    nlp.to_disk(tmp_path / "rules")
    text = ["Ulm is in Germany.", "In April, the United States saw Ulm by the Danube."]
    dataset = build_from(tmp_path, KB, text, ner=[f"en={tmp_path / 'rules'}"])
    assert {pair for row in all_rows(dataset) for pair in mentions(row)} == {
        ("Ulm", "Germany"), ("Germany", "Ulm"), ("Ulm", "United States"), ("United States", "Ulm"),
    }  # fmt: skip
    assert dataset.record.settings["ner"] == {"en": "rules"}


def test_a_missing_pipeline_gives_the_install_command(tmp_path):
    with pytest.raises(UserError, match="python -m spacy download ja_core_news_lg"):
        build_from(tmp_path, KB, ["Ulm is in Germany."], ner=["en=ja_core_news_lg"])


def test_without_ner_the_longest_alias_wins(tmp_path):
    kb = [*KB, label("UU", "University of Ulm"), triple("UU", "country", "Germany")]
    found = facts(build_from(tmp_path, kb, ["The University of Ulm is in Germany."], na_share=0))
    assert found == {("University of Ulm", "Germany"): ["country"]}


def test_given_names_that_overlap_make_no_pair(tmp_path):
    text = "Ulm Zoo is in Germany."
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text, "spans": [[0, 7], [0, 3], [14, 21]]}))
    (tmp_path / "facts.csv").write_text("head,relation,tail\nUlm Zoo,in,Ulm\nUlm Zoo,in,Germany\nUlm,in,Germany\n")
    given = {"text": f"en={tmp_path / 'a.jsonl'}", "kb": tmp_path / "facts.csv", "out": tmp_path / "out"}
    build(BuildSettings(**given, min_bags=1, na_share=0, workers=1))
    pairs = {pair for row in all_rows(StoredDataset(tmp_path / "out")) for pair in mentions(row)}
    assert pairs == {("Ulm Zoo", "Germany"), ("Ulm", "Germany")}


def test_a_bag_holds_a_sentence_once_with_its_closest_mentions(tmp_path):
    text = "😀 Germany is large, and old, but Ulm is in Germany."
    [row] = all_rows(build_from(tmp_path, KB, [text, text.replace(" ", "\u00a0")], na_share=0))
    [sentence] = row["sentences"]
    assert mentions(row) == [("Ulm", "Germany")] and sentence["tail"][0] == text.rindex("Germany")


def test_what_passes_a_limit_is_counted(tmp_path):
    text = ["Ulm, Danube, Germany.", "Ulm " * 600 + "Germany.", *(f"Ulm is in Germany, {i}." for i in range(5))]
    dataset = build_from(tmp_path, KB, text, max_entities=2, max_sentences=3, na_share=0)
    assert len(all_rows(dataset)[0]["sentences"]) == 3
    funnel = dataset.record.funnel["en"]
    assert (funnel["skipped: too many entities"], funnel["skipped: too long"]) == (1, 1)
