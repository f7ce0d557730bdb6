import json

import pytest
from tiny import RELATIONS, sentence
from transformers import AutoTokenizer

from disrex.modeling import BagRelationModel, ModelInputError
from disrex.modeling.marking import MARKERS, SentenceMarker, SentenceTokenizer
from disrex.modeling.tokens import TextTokenizer


@pytest.fixture(scope="module")
def tokenizer(encoders):
    return BagRelationModel.from_encoder(encoders("bert"), RELATIONS).tokenizer


def marked(tokenizer, one, max_tokens=128, text_form="original"):
    tokens, markers = SentenceMarker(tokenizer, max_tokens, text_form)([sentence("Ulm Bonn", "Ulm", "Bonn"), one])
    words = tokenizer.convert_ids_to_tokens(tokens.values[tokens.offsets[1] :].tolist())
    assert tuple(words[position] for position in markers[1]) == MARKERS
    return " ".join(words)


@pytest.mark.parametrize(
    ("text", "head", "tail", "expected"),
    [
        ("Ulm is in Germany.", "Germany", "Ulm", "[E2] Ulm [/E2] is in [E1] Germany [/E1] ."),
        ("UlmBonn", "Ulm", "Bonn", "[E1] Ulm [/E1] [E2] Bonn [/E2]"),
        ("Ulm in Germany", "Ulm", "Ulm in Germany", "[E2] [E1] Ulm [/E1] in Germany [/E2]"),
        (
            "Du\u0308sseldorf\u00a0in Germany",
            "Du\u0308sseldorf",
            "Germany",
            "[E1] Düsseldorf [/E1] in [E2] Germany [/E2]",
        ),
        ("Ulm [E2] Bonn", "Ulm", "Bonn", "[E1] Ulm [/E1] [UNK] [UNK] [UNK] [E2] Bonn [/E2]"),
    ],
)
def test_markers_surround_their_entities(tokenizer, text, head, tail, expected):
    assert marked(tokenizer, sentence(text, head, tail)) == f"[CLS] {expected} [SEP]"


@pytest.mark.parametrize(("before", "between", "after"), [(2000, 0, 0), (0, 2000, 0), (0, 0, 2000), (700, 700, 700)])
def test_all_four_markers_survive_2000_words(tokenizer, before, between, after):
    text = f"{'in ' * before}Ulm {'in ' * between}Germany{' in' * after}"
    words = marked(tokenizer, sentence(text, "Ulm", "Germany"), max_tokens=32)
    assert len(words.split()) == 32 and "[E1] Ulm [/E1]" in words and "[E2] Germany [/E2]" in words
    assert words.startswith("[CLS]") and words.endswith("[SEP]")


def test_markers_survive_an_entity_longer_than_the_limit(tokenizer):
    name = "in " * 2000 + "Ulm"
    assert len(marked(tokenizer, sentence(f"{name} Bonn", name, "Bonn"), max_tokens=16).split()) == 16


def test_forgetting_words_changes_no_token(tokenizer, rows, monkeypatch):
    marker, sentences = SentenceMarker(tokenizer, 128, "original"), [row["sentences"][0] for row in rows]
    expected = marker(sentences)[0].values.tolist()
    monkeypatch.setattr("disrex.modeling.marking._WORDS_KEPT", 10)
    assert [token for one in sentences for token in marker([one])[0].values.tolist()] == expected


def test_text_is_prepared_as_the_release_was(tokenizer):
    words = marked(tokenizer, sentence("IS, In: TOWN.", "IS", "TOWN"), text_form="release")
    assert words == "[CLS] [E1] is [/E1] in [E2] town [/E2] [SEP]"


@pytest.mark.parametrize("change", [{"head": [3, 3]}, {"tail": [4, 99]}, {"head": "Ulm"}, {"text": None}])
def test_a_bad_sentence_shows_a_good_one(tokenizer, change):
    with pytest.raises(ModelInputError, match="end exclusive"):
        marked(tokenizer, sentence("Ulm Bonn", "Ulm", "Bonn") | change)


BYTE_LEVEL = "FacebookAI/roberta-base"


@pytest.mark.parametrize(
    "name",
    [
        "google-bert/bert-base-multilingual-cased",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        BYTE_LEVEL,
    ],
)
def test_word_by_word_tokens_are_the_real_tokenizers_own(shared, name):
    from disrex.common.files import open_text

    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.add_tokens(list(MARKERS), special_tokens=True)
    with open_text(shared / "wiki4/wiki4_val.txt.gz") as file:
        sentences = [{"text": x["text"], "head": x["h"]["pos"], "tail": x["t"]["pos"]} for x in map(json.loads, file)]
    tokens, _ = SentenceMarker(tokenizer, 512, "original")(sentences)
    for i, one in enumerate(sentences):
        text = one["text"]
        for position, marker in sorted(zip(one["head"] + one["tail"], MARKERS, strict=True), reverse=True):
            text = f"{text[:position].rstrip()}{marker} {text[position:].lstrip()}"
        text = " ".join(text.split()).replace("] [E", "][E").replace("] [/E", "][/E")
        if name == BYTE_LEVEL and not text.startswith(MARKERS):  # it writes a first word as it does any other
            text = f" {text}"
        assert tokens.values[tokens.offsets[i] : tokens.offsets[i + 1]].tolist() == tokenizer(text)["input_ids"]


@pytest.mark.slow
def test_byte_level_tokens_cover_their_names_exactly():
    tokenizer = AutoTokenizer.from_pretrained(BYTE_LEVEL)
    one = sentence("In 1990,  Émile Brücke left (東京) for Ulm.", "Émile Brücke", "東京")
    tokens, [spans] = SentenceTokenizer(TextTokenizer(tokenizer.backend_tokenizer, "original"), 128)([one])
    assert tokens.values.tolist() == tokenizer(" ".join(one["text"].split()))["input_ids"]
    names = [tokenizer.decode(tokens.values[first:stop].tolist()).strip() for first, stop in spans.reshape(2, 2)]
    assert names == ["Émile Brücke", "東京"]
