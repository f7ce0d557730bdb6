"""`pytest -m gpu`: training, resuming, scoring and extraction on a card, against the CPU in fp32."""

import functools
import logging
from unittest import mock

import numpy as np
import pytest
import torch
from learning import difference, gradients, new_learner
from safetensors.torch import load_file

from disrex.dataset_script import StoredDataset
from disrex.extraction import Extractor
from disrex.modeling import BagRelationModel
from disrex.modeling.facts import SplitText
from disrex.modeling.finding import find_in_each
from disrex.modeling.hardware import best_device, has_flash
from disrex.modeling.reader_torch import TorchReader
from disrex.training import TrainSettings, train
from disrex.training.checkpoints import RunWriter

pytestmark = [pytest.mark.gpu, pytest.mark.slow]

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
STILL = {"learning_rate": 0.0, "head_learning_rate": 0.0, "batch_size": 16, "epochs": 1}


@pytest.fixture(scope="session", autouse=True)
def card():
    if best_device().type == "cpu":
        pytest.skip("torch finds no GPU")
    return best_device()


@pytest.fixture(params=DTYPES)
def precision(request, card):
    if request.param == "bf16" and card.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        pytest.skip("this card has no bf16")
    return request.param


@pytest.fixture(params=[False, True], ids=["plain", "compiled"])
def hardware(request, card, precision):
    if request.param and card.type == "mps":
        pytest.skip("--compile is for CUDA")
    return {"precision": precision, "compile": request.param}


def on(device, folder, dtype):
    model = BagRelationModel.from_pretrained(folder).to(device)
    model.precision = dtype
    return model


def assert_uses_flash_where_the_card_has_it(model):
    assert model.uses_flash == {(model.device, model.precision): has_flash(model.device, model.precision)}


@pytest.mark.parametrize("settings", [{"passages": True}, {}, {"head": "att"}], ids=["passages", "bags", "att"])
def test_gradients_are_those_of_the_cpu(dataset, encoders, card, hardware, settings):
    make = functools.partial(new_learner, dataset, encoders("bert"), **STILL, **settings, head_dropout=0.0)
    learner, reference = make(**hardware), make()
    reference.model.to("cpu")
    for step in range(4):
        [batch] = reference.micro_batches(step)
        reference.model.zero_grad()
        reference.model(**batch.inputs.tensors(torch.device("cpu")), has_gaps=True).loss.backward()
        torch.nn.utils.clip_grad_norm_(reference.model.parameters(), 1.0)
        expected = {name: p.grad.to(card) for name, p in reference.model.named_parameters() if p.requires_grad}
        assert difference(gradients(learner, step), expected) < 0.1
    assert_uses_flash_where_the_card_has_it(learner.model)


def test_dropout_follows_the_steps_seed(dataset, dropping, hardware):
    learner = new_learner(dataset, dropping, **STILL, **hardware, head="att")
    first, again = gradients(learner), gradients(learner)
    learner.schedule.dropout_seed = lambda *_: 1
    assert difference(again, first) < 0.02 and difference(gradients(learner), first) > 0.1


def test_a_bag_larger_than_a_pack_replays_its_dropout(dataset, dropping, card, precision):
    learner = new_learner(dataset, dropping, **STILL, precision=precision, head="att", token_budget=20)
    recomputed = gradients(learner)
    with mock.patch("disrex.modeling.modeling.recomputed", side_effect=lambda read, pack: read(pack)) as kept:
        assert difference(recomputed, gradients(learner)) < 0.02 and kept.called


def test_a_step_never_waits_for_the_card(dataset, encoders, card, hardware):
    if card.type != "cuda":
        pytest.skip("only CUDA tells when the host waits")
    learner = new_learner(dataset, encoders("bert"), **STILL, **hardware, passages=True)
    learner.step(0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        learner.step(0)
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_training_learns(dataset, encoders, card, hardware, tmp_path, caplog):
    settings = {"epochs": 12, "batch_size": 16, "learning_rate": 3e-3, "output_dir": tmp_path}
    with caplog.at_level(logging.INFO, "disrex"):
        record = train(TrainSettings(dataset=dataset, encoder=encoders("bert"), **settings, **hardware))
    assert f"1 x {card.type}" in caplog.text and "SDPA is used" not in caplog.text
    assert record.best["documents"]["f1"] > 0.5


def test_an_interrupted_run_resumes_to_the_same_weights(dataset, dropping, hardware, tmp_path, caplog):
    # A card adds in no fixed order, and AdamW would magnify the rounding of gradients that are nearly 0.
    recipe = {"head": "att", "optimizer": "sgd", "learning_rate": 0.01, "epochs": 2, "batch_size": 16}
    settings = functools.partial(TrainSettings, dataset=dataset, encoder=dropping, **recipe, **hardware)
    whole = train(settings(output_dir=tmp_path / "whole"))
    save = RunWriter.save_checkpoint

    def interrupt(writer, step):
        save(writer, step)
        raise KeyboardInterrupt

    with mock.patch.object(RunWriter, "save_checkpoint", interrupt), pytest.raises(KeyboardInterrupt):
        train(settings(output_dir=tmp_path / "resumed"))
    with caplog.at_level(logging.INFO, "disrex"):
        resumed = train(settings(output_dir=tmp_path / "resumed"))
    assert "Resuming after step" in caplog.text
    assert resumed.history[-1]["loss"] == pytest.approx(whole.history[-1]["loss"], rel=0.01)
    weights = [load_file(tmp_path / name / "model.safetensors") for name in ("resumed", "whole")]
    torch.testing.assert_close(*weights, atol=2e-4, rtol=0)


@pytest.mark.parametrize("kind", ["trained", "reading"])
def test_scores_are_those_of_the_cpu(request, kind, rows, card, precision):
    folder = request.getfixturevalue(kind)
    model = on(card, folder, DTYPES[precision])
    found, expected = (
        np.array([list(prediction["scores"].values()) for prediction in own.predict(rows)])
        for own in (model, on("cpu", folder, torch.float32))
    )
    assert np.median(expected.std(axis=0)) > 0.1
    np.testing.assert_allclose(found, expected, atol=0.05)
    assert_uses_flash_where_the_card_has_it(model)


def test_findings_are_those_of_the_cpu(reading, dataset, card, precision):
    texts = [
        SplitText(row["text"], row["sentences"], row["language"]) for row in StoredDataset(dataset).passages("test")
    ]
    model = on(card, reading, DTYPES[precision])
    found, expected = (
        {(n, f.head, f.relation, f.tail) for n, findings in enumerate(find_in_each(own, texts, 0.5)) for f in findings}
        for own in map(TorchReader, (model, on("cpu", reading, torch.float32)))
    )
    assert len(found & expected) > 0.9 * len(found | expected)
    assert_uses_flash_where_the_card_has_it(model)


def test_an_extractor_runs_on_the_card(reading, dataset, card):
    extractor = Extractor(reading, "en", precision="auto" if card.type == "cuda" else "fp32")
    texts = [row["text"] for row in StoredDataset(dataset).passages("train") if row["language"] == "en"]
    assert "country" in {fact["relation"] for fact in extractor(texts)}
    assert extractor.loaded.reader.model.device.type == card.type
