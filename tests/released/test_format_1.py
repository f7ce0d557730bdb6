"""What disrex 0.1.0 stored still opens. It wrote `format1/` from the demo's sample, with a tiny, random encoder."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from corpus import all_rows, build_from, labels, triple
from datasets import load_dataset

from disrex.common.errors import UserError
from disrex.dataset_script import StoredDataset, dataset_statistics
from disrex.extraction import Extractor
from disrex.modeling import BagRelationModel
from disrex.training import TrainSettings, train

STORED = Path(__file__).with_name("format1")
EXPECTED = json.loads((STORED / "scores.json").read_bytes())
SETTINGS = {"dataset": STORED / "dataset", "encoder": STORED / "encoder", "epochs": 3, "learning_rate": 1e-2}
SETTINGS |= {"precision": "fp32", "threads": 1}


def scores(folder):
    model = BagRelationModel.from_pretrained(folder)
    model.precision = torch.float32
    return [list(prediction["scores"].values()) for prediction in model.predict(EXPECTED["bags"])]


@pytest.mark.parametrize("head", EXPECTED["scores"])
def test_a_model_gives_the_same_scores(head):
    np.testing.assert_allclose(scores(STORED / head), EXPECTED["scores"][head], rtol=1e-4)


def test_a_checkpoint_resumes_to_the_model_of_a_whole_run(tmp_path, caplog):
    folder = shutil.copytree(STORED / "stopped", tmp_path / "run")
    with caplog.at_level(logging.INFO):
        train(TrainSettings(**SETTINGS, head="spans", output_dir=folder))
    assert "Resuming after step" in caplog.text
    np.testing.assert_allclose(scores(folder), EXPECTED["scores"]["spans"], rtol=1e-3)


def test_a_dataset_is_kept_whole_and_its_cards_additions_carry_over(tmp_path):
    card = shutil.copytree(STORED / "dataset", tmp_path / "disrex") / "README.md"
    card.write_text(card.read_text().replace("<!-- disrex", "## Contact\n\nWrite to us.\n\n<!-- disrex"))
    build_from(tmp_path, [*labels("Ulm Germany"), triple("Ulm", "country", "Germany")], ["Ulm is in Germany."])
    assert card.read_text().endswith("## Contact\n\nWrite to us.\n")
    assert all_rows(StoredDataset(tmp_path / "disrex.earlier-1")) == all_rows(StoredDataset(STORED / "dataset"))


@pytest.mark.slow
def test_a_dataset_opens_and_trains_the_default_head_on_its_bags(tmp_path):
    dataset = StoredDataset(STORED / "dataset")
    assert len(load_dataset(str(dataset.folder), split="train")) == dataset.size("train") > 0
    assert dataset_statistics(dataset.folder).relations == 4 and not dataset.passage_count("train")
    train(TrainSettings(**SETTINGS, output_dir=tmp_path))
    config = BagRelationModel.from_pretrained(tmp_path).config
    assert (config.head, config.finds_entities, config.max_tokens) == ("pairs", False, 128)


def test_a_model_extracts_with_the_ner_of_its_dataset(tmp_path):
    with pytest.raises(UserError, match="linked by aliases alone"):
        Extractor(STORED / "spans", "en")
    (tmp_path / "kb.csv").write_text("head,relation,tail\naspirin,country,migraine\n")
    facts = Extractor(STORED / "spans", "en", kb=tmp_path / "kb.csv", threshold=0)("We gave aspirin for migraine.")
    assert {fact["head"] for fact in facts} == {"aspirin", "migraine"}
