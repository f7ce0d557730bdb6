"""Extraction in int8, from the export that training keeps with a model."""

import json
import shutil
import sys

import pytest
import torch
from processes import CHECKOUT, run
from safetensors.torch import load_file, save_file

from disrex.common.formats import MODEL
from disrex.evaluation import EvaluateSettings, evaluate_model
from disrex.extraction import Extractor
from disrex.modeling import BagRelationModel, ModelInputError, int8_export
from disrex.modeling.int8_choice import choose_export
from disrex.modeling.int8_encoder import Int8Encoder, load_for_scoring
from disrex.modeling.reader_int8 import Int8Reader
from disrex.modeling.reader_torch import TorchReader

TEXTS = [
    "Ulm is a town in Germany.",
    "Karl Marx died in London. In Germany, many people know Ulm. Karl Marx was born in Trier.",
    "Ulm",
    "Paris is the capital of France. " * 8,
]


def scores(extractor, texts):
    return {(fact["head"], fact["relation"], fact["tail"]): fact["score"] for fact in extractor(texts)}


@pytest.fixture
def copy(reading, tmp_path):
    return shutil.copytree(reading, tmp_path / "model")


def test_int8_is_the_default_and_scores_as_torch_does(reading):
    default, exact = (Extractor(reading, "en", threshold=0, **own) for own in ({}, {"precision": "fp32"}))
    assert isinstance(default.loaded.reader, Int8Reader) and isinstance(exact.loaded.reader, TorchReader)
    for text in (TEXTS[0], TEXTS[2], "Karl Marx died in London."):
        assert scores(default, text) == pytest.approx(scores(exact, text), abs=0.05)
    assert max(scores(default, TEXTS).values()) > 0.5


def test_int8_scores_longer_passages_as_torch_does(reading, tmp_path):
    """The names are given: in text unlike its own, the tiny model finds some so doubtful that rounding decides."""
    kb = tmp_path / "kb.csv"
    kb.write_text("head,relation,tail\nKarl Marx,near,London\nTrier,near,Ulm\nGermany,near,France\nParis,near,France\n")
    int8, exact = (Extractor(reading, "en", kb=kb, ner="none", threshold=0, precision=own) for own in ("int8", "fp32"))
    for text in (TEXTS[1], TEXTS[3]):
        expected = scores(exact, text)
        assert expected and scores(int8, text) == pytest.approx(expected, abs=0.05)


def test_a_passages_facts_depend_neither_on_its_neighbours_nor_on_the_workers(reading):
    alone, threaded = (Extractor(reading, "en", threshold=0, workers=workers) for workers in (1, 3))
    others = [f"Paris is the capital of France{' and so on' * times}." for times in range(60)]
    facts = alone([*others, TEXTS[1]])
    assert facts == threaded([*others, TEXTS[1]])
    own = scores(alone, TEXTS[1])
    assert own and own.items() <= scores(threaded, [*others, TEXTS[1]]).items()


def test_bags_are_scored_in_int8_too_but_not_by_the_papers_heads(reading, trained, dataset, tmp_path):
    def predictions(model, precision):
        file = tmp_path / f"{model.name}-{precision}.jsonl"
        evaluate_model(
            EvaluateSettings(model, dataset=dataset, bootstrap=0, precision=precision, save_predictions=file)
        )
        return [score for line in file.read_text().splitlines() for score in json.loads(line)["scores"].values()]

    default, exact = predictions(reading, "auto"), predictions(reading, "fp32")
    assert default == predictions(reading, "int8") != exact and default == pytest.approx(exact, abs=0.05)
    with pytest.raises(ModelInputError, match="needs the pairs head"):
        predictions(trained, "int8")


def test_the_command_imports_no_torch(reading, tmp_path):
    (tmp_path / "news.txt").write_text(TEXTS[0])
    code = f"""
import sys
from disrex.cli.main import main
assert not main(["extract", {str(reading)!r}, "--text", "en=news.txt", "--out", "found.jsonl"])
assert not {{"torch", "transformers", "spacy", "pandas", "scipy"}} & set(sys.modules)
"""
    run(sys.executable, "-c", code, cwd=tmp_path)
    assert json.loads((tmp_path / "found.jsonl").read_text())["tail"] == "Germany"


def test_the_export_is_recorded_for_a_push_and_names_no_path(reading):
    files = MODEL.read(reading)["export_files"]
    assert files == ["int8/encoder.onnx", "int8/export.json", "int8/head.onnx"]
    for name in files:
        content = (reading / name).read_bytes()
        assert str(CHECKOUT).encode() not in content and b"site-packages" not in content


def test_other_weights_get_their_own_export_once_and_outside_their_folder(reading, copy, monkeypatch):
    weights = load_file(copy / "model.safetensors")
    weights["head.classifier.bias"] -= 30
    save_file(weights, copy / "model.safetensors", {"format": "pt"})
    assert not Extractor(copy, "en")(TEXTS) and Extractor(reading, "en")(TEXTS)
    assert (copy / "int8/head.onnx").read_bytes() == (reading / "int8/head.onnx").read_bytes()

    monkeypatch.setattr(int8_export, "export_int8", None)
    assert isinstance(Extractor(copy, "en").loaded.reader, Int8Reader)


def test_a_model_that_loses_too_much_runs_in_int8_only_on_request(copy):
    record = copy / "int8/export.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"error": 0.4}))
    assert isinstance(Extractor(copy, "en").loaded.reader, TorchReader)
    assert isinstance(Extractor(copy, "en", precision="int8").loaded.reader, Int8Reader)


def test_a_model_that_cannot_be_exported_runs_in_torch(copy, monkeypatch):
    def refuse(*_, **__):
        raise torch.onnx.OnnxExporterError

    monkeypatch.setattr(torch.onnx, "export", refuse)
    model = BagRelationModel.from_pretrained(copy)
    torch.nn.init.constant_(model.head.classifier.bias, 0.01)
    model.save_pretrained(copy)
    assert Extractor(copy, "en")(TEXTS)
    with pytest.raises(ModelInputError, match="--precision int8 needs"):
        Extractor(copy, "en", precision="int8")


def test_a_damaged_tokenizer_is_named(copy):
    (copy / "tokenizer.json").write_text("{")
    with pytest.raises(ModelInputError, match="Could not load the tokenizer"):
        Extractor(copy, "en")


@pytest.mark.slow
def test_a_model_of_bags_over_a_padded_encoder_runs_in_int8_on_request(encoders, rows, tmp_path):
    model = BagRelationModel.from_encoder(encoders("modernbert"), ["NA", "country"])
    model.save_pretrained(tmp_path)
    assert choose_export(tmp_path, "auto") is None
    exported = load_for_scoring(tmp_path, "int8", choose_export(tmp_path, "int8"))
    bags = model.tokenize(rows[:20])
    assert isinstance(exported.encoder, Int8Encoder)
    assert exported.embed(bags) == pytest.approx(model.embed(bags), abs=0.3)
