"""Every encoder with every head, and the presets, from training to predictions."""

import logging

import numpy as np
import pytest

from disrex.common.errors import UserError
from disrex.common.formats import MODEL
from disrex.dataset_script import StoredDataset
from disrex.evaluation import EvaluateSettings, evaluate_model
from disrex.modeling import BagRelationModel
from disrex.modeling.heads import HEADS
from disrex.training import TrainSettings, train
from disrex.training.word_vectors import choose_words

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("encoder", ["bert", "pcnn"])
@pytest.mark.parametrize("head", HEADS)
def test_it_learns_and_loads_as_it_was_saved(dataset, encoders, rows, tmp_path, encoder, head):
    name = encoder if encoder == "pcnn" else encoders(encoder)
    settings = {"epochs": 6, "batch_size": 16, "bag_size": 2, "learning_rate": 3e-3, "threads": 1}
    settings["head_learning_rate"] = 0.03 if head == "pare" else None  # its queries start out alike
    record = train(TrainSettings(dataset=dataset, encoder=name, head=head, output_dir=tmp_path, **settings))
    assert record.history[-1]["loss"] < record.history[0]["loss"] and not record.best["at_chance"]
    results = evaluate_model(EvaluateSettings(tmp_path, dataset, "validation", bootstrap=0))
    assert results["auc"] == pytest.approx(record.best["metrics"]["auc"], abs=0.02)

    model = BagRelationModel.from_pretrained(tmp_path)
    together, alone = model.predict(rows[:9])[3], model.predict(rows[3:4])[0]
    assert together["scores"] == pytest.approx(alone["scores"], abs=5e-3)


def test_a_run_at_chance_says_so(dataset, encoders, trained, tmp_path, caplog):
    rates = {"learning_rate": 0.3, "warmup": 0}  # so high that every sentence ends up with one vector
    with caplog.at_level(logging.WARNING):
        train(
            TrainSettings(dataset=dataset, encoder=encoders("bert"), head="att", output_dir=tmp_path, epochs=1, **rates)
        )
    assert "VALIDATION IS AT CHANCE" in caplog.text and "NO BETTER THAN CHANCE" in caplog.text
    assert "no better than chance" in (tmp_path / "README.md").read_text()
    assert not MODEL.read(trained)["best"]["at_chance"]


GLOVE = "Paris 1 2 3\nparis 7 7 7\n. . . 0 0 1\nzebra 4 5 6e-1\n"


@pytest.mark.parametrize(
    "text",
    [GLOVE, "4 3\n" + GLOVE.replace("\n", " \n"), "\ufeff" + GLOVE.replace("\n", "\r\n\r\n")],
    ids=["glove", "word2vec", "windows"],
)
def test_word_vectors_start_the_table(dataset, tmp_path, text):
    (path := tmp_path / "vectors.txt").write_bytes(text.replace("Paris", "In").replace("paris", "in").encode())
    settings = {"word_vectors": path, "language": "de", "max_steps": 1, "learning_rate": 0.0}
    train(TrainSettings.from_preset("paper-pcnn", dataset=dataset, output_dir=tmp_path / "model", **settings))
    model = BagRelationModel.from_pretrained(tmp_path / "model")
    table = model.encoder.words.weight.detach()
    np.testing.assert_allclose(table[model.tokenizer.convert_tokens_to_ids(["in", "zebra"])], [[1, 2, 3], [4, 5, 0.6]])
    assert model.config.languages == ["de"] and "wurde" in model.tokenizer.vocab and "born" not in model.tokenizer.vocab


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.txt", "in 1 2 3\nof 1 2", "line 2: expected a word and 3 numbers"),
        ("v.txt", "in 1 2 3\nof 1 nan 3", "line 2: expected a word and then numbers"),
        ("v.vec", "5 3\nin 1 2 3", "announces 5 words but holds 1"),
        ("v.txt", "qqq 1 2 3", "none of the train split's words"),
        ("v.bin", "", "binary"),
    ],
)
def test_faulty_vectors_are_named(dataset, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        choose_words(StoredDataset(dataset), tmp_path / name, 0)
