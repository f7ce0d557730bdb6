"""Extraction by a model that finds its own entities, through each interface."""

import json

import pytest
import spacy
import torch

from disrex.extraction import Extractor, ExtractSettings, extract, extract_to_file
from disrex.modeling import BagRelationModel, ModelInputError, RelationExtractionPipeline
from disrex.modeling.hardware import fastest_dtype

HAS_BF16 = fastest_dtype(torch.device("cpu")) == torch.bfloat16
TEXTS = ["Ulm is a town in Germany.", "Karl Marx died in London.", "Nothing.", "In Germany, many people know Ulm."]
FACTS = {("Ulm", "country", "Germany"), ("Karl Marx", "deathPlace", "London")}


@pytest.fixture
def text(tmp_path):
    (tmp_path / "news.jsonl").write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(TEXTS)))
    return f"en={tmp_path / 'news.jsonl'}"


def by_triple(facts):
    return {(fact["head"], fact["relation"], fact["tail"]): fact for fact in facts}


def test_every_interface_finds_the_same_facts_without_ner_or_a_kb(reading, text):
    from_files, from_strings = (
        by_triple(extract(ExtractSettings(reading, text=text))),
        by_triple(Extractor(reading, "en")(TEXTS)),
    )
    assert from_files == from_strings and from_files.keys() == FACTS
    assert {sentence["source"] for sentence in from_files["Ulm", "country", "Germany"]["evidence"]} == {"0", "3"}

    pipe, nlp = RelationExtractionPipeline(BagRelationModel.from_pretrained(reading)), spacy.blank("en")
    nlp.add_pipe("disrex", config={"model": str(reading), "precision": "bf16" if HAS_BF16 else "fp32"})
    piped = pipe(TEXTS, language="en")
    assert piped == [doc._.relations for doc in nlp.pipe(TEXTS)] and [*map(len, piped)] == [1, 1, 0, 1]
    [fact] = pipe(TEXTS[1])
    assert fact["score"] == pytest.approx(from_files["Karl Marx", "deathPlace", "London"]["score"], abs=0.03)
    assert "relations" in pipe(TEXTS[0], head="Ulm", tail="Germany")


def test_a_kb_adds_ids_and_known_and_can_leave_out_the_rest(reading, tmp_path):
    (kb := tmp_path / "kb.csv").write_text(
        "head_id,head,relation,tail_id,tail,tail_aliases\nQ1,Ulm,country,Q2,BRD,Germany\n"
    )
    facts = by_triple(Extractor(reading, "en", kb=kb)(TEXTS))
    assert {triple: (fact["head_id"], fact["tail_id"], fact["known"]) for triple, fact in facts.items()} == {
        ("Ulm", "country", "BRD"): ("Q1", "Q2", True),
        ("Karl Marx", "deathPlace", "London"): (None, None, False),
    }
    for options in ({"linked_only": True}, {"ner": "none"}):
        assert [*by_triple(Extractor(reading, "en", kb=kb, **options)(TEXTS))] == [("Ulm", "country", "BRD")]


def test_given_entities_replace_the_models_own_and_pair_across_sentences(reading, ruler):
    text = "Karl Marx died in Atlantis. Then  came May. So did Bonn."
    nlp = spacy.load(ruler)
    nlp.add_pipe("disrex", config={"model": str(reading), "threshold": 0.0})
    for facts in (Extractor(reading, "en", ner=f"en={ruler}", threshold=0)(text), nlp(text)._.relations):
        assert {(fact["head"], fact["tail"]) for fact in facts} == {("Atlantis", "Bonn"), ("Bonn", "Atlantis")}
        [sentence] = facts[0]["evidence"]
        assert (
            sentence["text"].split() == text.split() and sentence["text"][slice(*sentence["head"])] == facts[0]["head"]
        )


def test_nothing_is_skipped_for_its_length_or_its_entities(reading, tmp_path):
    towns = [f"Town{number}" for number in range(40)]
    (kb := tmp_path / "kb.csv").write_text("head,relation,tail\n" + "".join(f"{t},country,Germany\n" for t in towns))
    text = "in " * 20_000 + ", ".join(towns) + " in Germany" + " in" * 20_000
    facts = Extractor(reading, "en", kb=kb, ner="none", threshold=0)(text)
    assert {fact["head"] for fact in facts if fact["tail"] == "Germany"} == set(towns)
    assert max(len(sentence["text"]) for fact in facts for sentence in fact["evidence"]) < 3_000


def test_a_sentence_with_brackets_is_read_like_any_other(reading):
    assert Extractor(reading, "en", threshold=0)("Ulm is a town in Germany [[1]].")


def test_a_stopped_extraction_resumes_to_the_same_file(reading, text, tmp_path, monkeypatch):
    monkeypatch.setattr("disrex.dataset_script.documents._BATCH_CHARACTERS", 1)
    extract_to_file(ExtractSettings(reading, text=text, out=tmp_path / "whole.csv"))
    read, calls = Extractor.read, []

    def counted(*arguments, **options):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return read(*arguments, **options)

    monkeypatch.setattr(Extractor, "read", counted)
    settings = ExtractSettings(reading, text=text, out=(out := tmp_path / "resumed.csv"))
    with pytest.raises(KeyboardInterrupt):
        extract_to_file(settings)
    extract_to_file(settings)
    assert len(calls) == len(TEXTS) + 1 and out.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_the_pipeline_of_a_model_that_finds_no_entities_asks_for_them(trained):
    with pytest.raises(ModelInputError, match="finds no entities by itself"):
        RelationExtractionPipeline(BagRelationModel.from_pretrained(trained))(TEXTS[0])
