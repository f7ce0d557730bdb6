import json
import shutil
import sys

import pytest
import spacy
from processes import run
from spacy.tokens import DocBin

TEXTS = [
    "It rained in May. Ulm is a city in Germany. Germany has Ulm.",
    "Nothing.",
    "Ulm is in Germany, like Bonn.",
    "",
]

RELOAD = """
import json, sys, spacy
spacy.blank("en")
assert "disrex.modeling.modeling" not in sys.modules
print(json.dumps(spacy.load(sys.argv[1])(sys.argv[2])._.relations))
"""


@pytest.fixture
def nlp(ruler, trained, tmp_path):
    nlp = spacy.load(ruler)
    nlp.add_pipe("disrex", config={"model": str(shutil.copytree(trained, tmp_path / "model")), "threshold": 0.0})
    return nlp


def test_a_documents_sentences_are_pooled(nlp):
    doc = nlp(TEXTS[0])
    assert {(fact["head"], fact["tail"]) for fact in doc._.relations} == {("Ulm", "Germany"), ("Germany", "Ulm")}
    for fact in doc._.relations:
        assert sorted(sentence["start"] for sentence in fact["evidence"]) == [18, 44]
        assert {doc.text[s["start"] :][slice(*s["head"])] for s in fact["evidence"]} == {fact["head"]}
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert len(stored._.relations) == 8


def test_pipe_scores_documents_together_but_keeps_them_apart(nlp):
    alone = [{(f["head"], f["relation"], f["tail"]): f["score"] for f in nlp(text)._.relations} for text in TEXTS]
    calls = []
    nlp.get_pipe("disrex")._loaded.reader.model.register_forward_hook(lambda *_: calls.append(1))
    for doc, expected in zip(nlp.pipe(TEXTS), alone, strict=True):
        assert {(f["head"], f["relation"], f["tail"]): f["score"] for f in doc._.relations} == pytest.approx(
            expected, abs=5e-3
        )
    assert len(calls) == 1 and [*map(len, alone)] == [8, 0, 24, 0]


@pytest.mark.slow
def test_a_saved_pipeline_carries_its_model(nlp, tmp_path):
    expected = nlp(TEXTS[0])._.relations
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")
    loaded = json.loads(run(sys.executable, "-c", RELOAD, tmp_path / "pipeline", TEXTS[0]).stdout)
    assert len(loaded) == 8
    assert [fact["score"] for fact in loaded] == pytest.approx([fact["score"] for fact in expected], abs=1e-5)


def test_a_pipeline_without_entities_is_refused(trained):
    nlp = spacy.blank("en")
    nlp.add_pipe("disrex", config={"model": str(trained)})
    with pytest.raises(ValueError, match="add it after"):
        nlp(TEXTS[0])
