import json
import shutil
import sys
from types import SimpleNamespace

import pytest
import torch
from corpus import facts, labels, triple, write_lines
from hub_server import Hub, Repository
from processes import run
from transformers import BertConfig, BertForTokenClassification, BertTokenizer

from disrex.common.errors import UserError
from disrex.dataset_script import StoredDataset
from disrex.dataset_script.recipes import read_recipe
from disrex.dataset_script.text.ner import Recognizer, find_pipelines, pipeline_fingerprint, public_name
from disrex.dataset_script.text.token_tags import TaggedToken, names_in
from disrex.extraction.recognisers import choose_recognisers

TAGS = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "is", "in", ".", "##many"], "O")
TAGS |= {"Ulm": "B-LOC", "Ger": "B-LOC", "Ana": "B-PER", "Brel": "I-PER", "May": "B-DATE", "##er": "B-PER"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It reads 32 tokens at most, and gives each the tag that `TAGS` has for it."""
    folder, tags = tmp_path_factory.mktemp("ner"), sorted(set(TAGS.values()))
    BertTokenizer(vocab={token: n for n, token in enumerate(TAGS)}, do_lower_case=False).save_pretrained(folder)
    shape = {"hidden_size": 256, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 256}
    config = BertConfig(vocab_size=len(TAGS), max_position_embeddings=32, id2label=dict(enumerate(tags)), **shape)
    ner = BertForTokenClassification(config).requires_grad_(False)
    for name, weight in ner.named_parameters():
        weight.fill_(name.endswith("LayerNorm.weight"))
    ner.bert.embeddings.word_embeddings.weight.copy_(torch.eye(256)[[tags.index(tag) for tag in TAGS.values()]])
    ner.classifier.weight.copy_(torch.eye(256)[: len(tags)])
    ner.save_pretrained(folder)
    return folder


def test_names_are_whole_words_with_labels(model):
    found = Recognizer(str(model)).find(["Ana Brel is in Germany in May.", "", "Ulmer Ulm"])
    assert found == [{(0, 8): "PER", (15, 22): "LOC"}, {}, {(0, 5): "LOC", (6, 9): "LOC"}]


def test_a_sentence_longer_than_the_model_is_read_whole(model):
    texts = ["in " * shift + "Ana Brel is in Germany " * 40 for shift in range(24)]
    for text, names in zip(texts, Recognizer(str(model)).find(texts), strict=True):
        assert [text[start:end] for start, end in names] == ["Ana Brel", "Germany"] * 40


@pytest.mark.parametrize(
    ("tokens", "tags", "names"),
    [
        ("Ana| Brel| Ulm| Bonn", "B-PER E-PER S-LOC U-LOC", ["Ana Brel", "Ulm", "Bonn"]),
        ("Ana| Brel| Ulm|,", "PER PER I-LOC O", ["Ana Brel", "Ulm"]),
        ("in| |Ul|m", "O B-LOC O O", ["Ulm"]),
        ("東|京|に住む", "B-LOC I-LOC O", ["東京"]),
    ],
)
def test_every_scheme_of_tags_and_tokens(tokens, tags, names):
    text, tagged = "", []
    for token, tag in zip(tokens.split("|"), tags.split(), strict=True):
        tagged.append(TaggedToken(len(text), len(text) + len(token), tag))
        text += token
    assert [text[start:end] for start, end in names_in(text, tagged)] == names


@pytest.mark.parametrize(
    ("change", "message"),
    [({"architectures": ["BertForMaskedLM"]}, "not a token-classification"), ({"id2label": {}}, "no label O")],
)
def test_a_model_of_another_kind_is_refused(model, tmp_path, change, message):
    (tmp_path / "config.json").write_text(json.dumps(json.loads((model / "config.json").read_text()) | change))
    with pytest.raises(UserError, match=message):
        find_pipelines({"en": str(tmp_path)})


def test_a_folder_has_a_fingerprint_and_no_public_path(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "mine")
    assert pipeline_fingerprint(str(copy)) == pipeline_fingerprint(str(model))
    (copy / "model.safetensors").write_bytes(b"other")
    assert pipeline_fingerprint(str(copy)) != pipeline_fingerprint(str(model))
    assert public_name(str(copy)) == "mine"
    with pytest.raises(UserError, match="Could not load the NER"):
        Recognizer(str(copy))


def test_a_recipe_tells_a_hub_model_from_a_folder(model, tmp_path):
    shutil.copytree(model, tmp_path / "models/ner")
    lines = ['kb = "a.nt"', 'text = {en = "a"}', 'ner = {en = "someone/ner", de = "models/ner", fr = "./ner"}']
    recipe = read_recipe(write_lines(tmp_path / "a.toml", lines))
    assert list(recipe.ner) == ["en=someone/ner", f"de={tmp_path}/models/ner", f"fr={tmp_path}/ner"]


def test_extraction_asks_where_a_folder_of_the_build_is():
    config = SimpleNamespace(finds_entities=False, provenance={"dataset": {"settings": {"ner": {"en": "my-ner"}}}})
    with pytest.raises(UserError, match=r"built with the NER my-ner.*--ner en="):
        choose_recognisers({"en": "auto"}, config, has_kb=False)


# Torch starts its threads before the workers are forked.
FROM_THE_HUB = """
import dataclasses, signal, types, torch
from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, build
from disrex.dataset_script.text.ner import Recognizer
from disrex.extraction.recognisers import choose_recognisers

signal.alarm(240)
torch.set_num_threads(2)
torch.ones(500, 500).exp() @ torch.ones(500, 500)
Recognizer("someone/ner").find(["Ulm is in Germany."] * 50)
ner = ["en=someone/ner", "de=someone/ner"]
settings = BuildSettings(text=["en=a.txt", "de=a.txt"], kb=["kb.nt"], ner=ner, min_bags=0, na_share=0, workers=2)
built = {"settings": build(dataclasses.replace(settings, split="pairs")).settings}
config = types.SimpleNamespace(finds_entities=False, provenance={"dataset": built})
print(choose_recognisers({"en": "auto"}, config, False)["en"])
try:
    build(dataclasses.replace(settings, ner=["en=someone/typo"]))
except UserError as error:
    print(error)
"""


@pytest.mark.slow
def test_a_hub_model_links_in_forked_workers_and_is_found_again(model, tmp_path):
    kb = [*labels("Ulm Bonn Germany"), triple("Ulm", "country", "Germany"), triple("Bonn", "country", "Germany")]
    write_lines(tmp_path / "kb.nt", [line.replace("@en", "") for line in kb])
    write_lines(tmp_path / "a.txt", [*(f"Ulm is in Germany{' in' * n}." for n in range(30)), "Bonn is in Germany."])
    with Hub() as hub:
        hub.repositories["model", "someone/ner"] = repository = Repository(private=False)
        repository.files = {path.name: path.read_bytes() for path in model.iterdir()}
        printed = run(sys.executable, "-c", FROM_THE_HUB, cwd=tmp_path, env=hub.environment(tmp_path / "home")).stdout
        hub.shutdown()
    recorded, refusal = printed.splitlines()
    assert recorded == "someone/ner" and refusal.startswith("The NER someone/typo is not a folder here")
    assert set(facts(StoredDataset(tmp_path / "disrex"))) == {("Ulm", "Germany")}
