import unicodedata

import pytest
from datasets import Dataset
from tiny import sentence

from disrex.modeling import BagRelationModel, ModelInputError, RelationExtractionPipeline
from disrex.modeling.spans import with_offsets

TEXT = "Ulm is a city in Germany."


@pytest.fixture(scope="module")
def pipe(trained):
    return RelationExtractionPipeline(BagRelationModel.from_pretrained(trained), device="cpu")


def test_a_sentence_in_any_form_gets_the_models_prediction(pipe):
    [expected] = pipe.model.predict([{"sentences": [sentence(TEXT, "Ulm", "Germany")]}])
    entities = {"head": "Ulm", "tail": "Germany", "language": "en"}
    assert pipe(TEXT, **entities) == pipe({"text": TEXT} | entities) == expected
    assert pipe({"text": TEXT, "head": (0, 3), "tail": "Germany"}, language="en") == expected
    assert pipe([TEXT], **entities) == pipe(iter([{"sentences": [TEXT]} | entities])) == [expected]
    assert pipe({"sentences": [TEXT]} | entities) == expected
    assert len(pipe(TEXT, threshold=0, **entities)["relations"]) == 4


def test_a_batch_keeps_its_bags_apart(pipe, rows):
    assert pipe(Dataset.from_list(rows[:5]), batch_size=2) == pipe.model.predict(rows[:5])
    bag = {
        "sentences": [TEXT, {"text": "Ulm liegt in Deutschland.", "tail": "Deutschland"}],
        "head": "Ulm",
        "tail": "Germany",
    }
    evidence = pipe(bag, threshold=0)["evidence"]["country"]
    assert sorted(s["text"][slice(*s["tail"])] for s in evidence) == ["Deutschland", "Germany"]


@pytest.mark.parametrize(
    ("text", "head", "tail", "spans"),
    [
        ("Ulm is old, and Ulm is in Germany.", "Ulm", "Germany", ([16, 19], [26, 33])),
        ("New York is not York.", "York", "New York", ([16, 20], [0, 8])),
        ("The Ulmer Spatz of Ulm", "Ulm", "Spatz", ([19, 22], [10, 15])),
        ("Nikon, ein japanischer Konzern", "Nikon", "japan", ([0, 5], [11, 16])),
        (unicodedata.normalize("NFD", "Köln, Bad\xa0Ems"), "Köln", "Bad Ems", ([0, 5], [7, 14])),
        ("北京是中国的首都", [0, 2], [3, 5], ([0, 2], [3, 5])),
    ],
)
def test_entities_are_found(text, head, tail, spans):
    found = with_offsets({"text": text, "head": head, "tail": tail})
    assert (found["head"], found["tail"]) == spans


@pytest.mark.parametrize(
    ("text", "head", "tail", "message"),
    [
        (TEXT, [0, 1], [5, 6], "characters, not tokens"),
        (TEXT, [0, 2], [17, 23], "the end is exclusive"),
        (TEXT, [0, 3], [17, 99], "not whole words"),
        (TEXT, "ulm", "Germany", "does not occur"),
        (TEXT, "Ulm", None, "needs its text, its head and its tail"),
        (TEXT, "Ulm", [17.0, 24.0], "a name or"),
        ("The Bank of England", "Bank of England", "England", "overlap"),
        ("The Bank of England", [4, 19], [12, 19], "overlap"),
        ("Luxembourg is in Luxembourg.", "Luxembourg", "Luxembourg", "tell two mentions apart"),
        ("a b " * 400, "a", "b", "occurs 400 times"),
    ],
)
def test_a_mistake_names_its_cause(pipe, text, head, tail, message):
    with pytest.raises(ModelInputError, match=message):
        pipe(text, head=head, tail=tail)


@pytest.mark.parametrize("tail", [[17, 23], [18, 24], [16, 24], [5, 6]])
def test_predict_refuses_offsets_that_cut_a_word(pipe, tail):
    row = {"sentences": [{"text": TEXT, "head": [0, 3], "tail": tail}]}
    with pytest.raises(ModelInputError, match=r"The tail .* not whole words"):
        pipe.model.predict([row])
    stored = row | {"head_id": "Q3012"}
    assert pipe.model.predict(Dataset.from_list([stored])[:1]) == pipe.model.predict([row], whole_words=False)


def test_a_name_inside_a_compound_is_still_scored(pipe):
    evidence = pipe("Ulm, a Germanic city", head="Ulm", tail="German", threshold=0)["evidence"]
    assert evidence["country"][0]["tail"] == [7, 13]
