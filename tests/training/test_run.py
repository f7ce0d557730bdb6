import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from corpus import build_from, labels, triple
from processes import CHECKOUT, LAUNCH, flags, run
from safetensors.torch import load_file
from tiny import write_encoder

from disrex.common.errors import UserError
from disrex.common.formats import MODEL
from disrex.dataset_script import StoredDataset
from disrex.evaluation import EvaluateSettings, evaluate_model
from disrex.modeling import BagRelationModel
from disrex.training import TrainSettings, train

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_export")]


@pytest.fixture
def settings(dataset, encoders):
    return {"dataset": dataset, "encoder": encoders("bert"), "learning_rate": 1e-3, "precision": "fp32", "threads": 1}


def scores(folder, rows):
    return np.array([list(p["scores"].values()) for p in BagRelationModel.from_pretrained(folder).predict(rows)])


def test_a_model_learns_and_the_best_epoch_is_kept(trained, dataset):
    record = MODEL.read(trained)
    aucs = [entry["metrics"]["auc"] for entry in record["history"]]
    assert len(aucs) == 10 and record["best"]["metrics"]["auc"] == max(aucs) > aucs[0]
    assert len({path.stat().st_mode for path in trained.iterdir()}) == 1
    assert evaluate_model(EvaluateSettings(trained, dataset))["auc"] > 0.6
    assert sorted(path.name for path in trained.iterdir()) == sorted([*record["files"], "README.md", MODEL.record_file])


def test_a_worse_epoch_does_not_replace_the_model(settings, rows, tmp_path, monkeypatch):
    aucs, saved = iter([0, 0.5, 0.9, 0.7]), []  # the first is the baseline's

    def metrics(*_):
        if (tmp_path / "config.json").exists():
            saved.append(scores(tmp_path, rows[:5]))
        return {"auc": next(aucs), "micro_f1": 0}

    monkeypatch.setattr("disrex.training.bag_validation.bag_metrics", metrics)
    assert train(TrainSettings(**settings, head="spans", output_dir=tmp_path, epochs=3)).best["step"] == 12
    assert (scores(tmp_path, rows[:5]) == saved[1]).all() and (saved[0] != saved[1]).any()


@pytest.mark.parametrize("head", ["spans", "pairs"])
def test_two_processes_learn_what_one_does_and_score_each_bag_once(settings, dataset, rows, tmp_path, head):
    # An odd batch and a small budget give the processes unequal shares and unequal numbers of micro-batches.
    settings |= {"head": head, "max_steps": 8, "batch_size": 7}
    if head == "pairs":  # most of its bags have one pair, and AdamW blows their attention's rounding errors up
        settings |= {"optimizer": "sgd", "learning_rate": 0.1, "head_dropout": 0.0}
    one = train(TrainSettings(**settings, output_dir=tmp_path / "one"))
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    script = CHECKOUT / "tests/support/count_scored_bags.py"
    run(*torchrun, script, tmp_path, *flags(**settings, output_dir=tmp_path / "two", token_budget=60))

    np.testing.assert_allclose(scores(tmp_path / "two", rows), scores(tmp_path / "one", rows), atol=1e-4)
    two = MODEL.read(tmp_path / "two")["best"]
    assert two["loss"] == pytest.approx(one.best["loss"], rel=1e-4) and two["metrics"] == pytest.approx(
        one.best["metrics"]
    )
    assert two.get("documents") == pytest.approx(one.best.get("documents"), abs=1e-3)
    first, second = ((tmp_path / f"scored-{rank}").read_text().splitlines() for rank in (0, 1))
    assert first and second
    assert len(first + second) == len(set(first + second)) == StoredDataset(dataset).size("validation")


def test_a_killed_run_resumes_to_the_same_weights(settings, rows, tmp_path):
    texts = [sentence["text"] for row in rows for sentence in row["sentences"]]
    dropout = {"hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.1}
    settings |= {"encoder": write_encoder("bert", texts, tmp_path / "encoder", **dropout), "epochs": 6, "batch_size": 8}
    whole = train(TrainSettings(**settings, output_dir=tmp_path / "whole"))

    command = [*LAUNCH, str(CHECKOUT / "train.py"), *flags(**settings, output_dir=tmp_path / "killed")]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "killed/checkpoint.pt").exists():
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert "Resuming after step" in run(*command).stderr
    weights = [load_file(tmp_path / name / "model.safetensors") for name in ("whole", "killed")]
    torch.testing.assert_close(*weights, atol=0, rtol=0)
    assert [entry["metrics"] for entry in MODEL.read(tmp_path / "killed")["history"]] == [
        e["metrics"] for e in whole.history
    ]


def test_a_finished_run_is_repeated_only_on_request_and_is_always_kept(settings, tmp_path):
    settings |= {"output_dir": (folder := tmp_path / "run"), "max_steps": 1}
    train(TrainSettings(**settings))
    written = (folder / "model.safetensors").stat().st_mtime_ns
    train(TrainSettings(**settings))
    with pytest.raises(UserError, match="The loss became"):
        train(TrainSettings(**settings | {"learning_rate": 1e30, "max_steps": 5}))
    assert (folder / "model.safetensors").stat().st_mtime_ns == written and MODEL.read(folder)["finished"]
    assert list(tmp_path.iterdir()) == [folder]
    train(TrainSettings(**settings, seed=1))
    train(TrainSettings(**settings, seed=1, overwrite=True))
    seeds = {path.name: MODEL.read(path)["settings"]["seed"] for path in tmp_path.iterdir()}
    assert seeds == {"run.earlier-1": 0, "run.earlier-2": 1, "run": 1}


def test_trackers_get_the_loss_and_the_metrics(settings, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    train(TrainSettings(**settings, output_dir=tmp_path, max_steps=1, report_to=["tensorboard"]))
    tags = EventAccumulator(str(tmp_path / "logs/disrex")).Reload().Tags()["scalars"]
    assert {"train/loss", "train/learning_rate", "validation/auc"} <= set(tags)


def test_a_dataset_of_two_bags_and_no_validation_trains(settings, rows, tmp_path):
    tiny = build_from(
        tmp_path, [*labels("Bonn Germany"), triple("Bonn", "country", "Germany")], ["Bonn is in Germany."]
    )
    assert tiny.splits == ["train"]
    train(TrainSettings(**settings | {"dataset": tiny.folder}, output_dir=tmp_path / "model", epochs=2))
    assert scores(tmp_path / "model", rows[:3]).shape == (3, 2)


def test_a_diverged_run_stops_and_saves_no_model(settings, tmp_path):
    with pytest.raises(UserError, match="Lower --learning_rate"):
        train(TrainSettings(**settings | {"learning_rate": 1e30}, output_dir=tmp_path, max_steps=5))
    assert not (tmp_path / "model.safetensors").exists()


def test_options_override_a_preset():
    settings = TrainSettings.from_preset("paper-att", output_dir="x", epochs=1)
    assert (settings.learning_rate, settings.bag_size, settings.epochs) == (2e-5, 2, 1)
    assert settings.encoder == "google-bert/bert-base-multilingual-uncased"
