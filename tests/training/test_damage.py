"""Whatever part of a run's stored state is damaged, the same command ends with the model of a whole run."""

import json
import logging
import random
import shutil

import pytest
import torch
from huggingface_hub import cached_assets_path
from processes import CHECKOUT

from disrex.common.formats import MODEL
from disrex.modeling.int8_files import ENCODER, Export, finish_export, read_export
from disrex.training import ReproduceSettings, TrainSettings, reproduce, train
from disrex.training.checkpoint_file import read_checkpoint
from disrex.training.checkpoints import RunWriter

pytestmark = pytest.mark.slow

STORED = CHECKOUT / "tests/released/format1"
SETTINGS = {"dataset": STORED / "dataset", "encoder": STORED / "encoder", "head": "spans", "epochs": 3}
SETTINGS |= {"learning_rate": 1e-2, "precision": "fp32", "threads": 1}
WEIGHTS = "model.safetensors"


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) * 3 // 4] ^= 1
    path.write_bytes(content)


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def delete(path):
    path.unlink()


def trained_weights(folder):
    train(TrainSettings(**SETTINGS, output_dir=folder))
    return (folder / WEIGHTS).read_bytes()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    trained_weights(folder)
    return folder


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    folder, save = tmp_path_factory.mktemp("stopped"), RunWriter.save_checkpoint

    def save_and_stop(writer, step):
        save(writer, step)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RunWriter, "checkpoint_is_due", lambda _: False)
        patch.setattr(RunWriter, "save_checkpoint", save_and_stop)
        trained_weights(folder)
    return folder


@pytest.mark.parametrize("damage", [flip, cut, delete])
@pytest.mark.parametrize("name", ["tokens", "shapes.json"])
def test_a_damaged_token_cache_is_made_again(whole, tmp_path, damage, name, caplog):
    files = list(cached_assets_path("disrex", "tokens").glob(f"*/{name}"))
    for path in files:
        damage(path)
    assert trained_weights(tmp_path) == (whole / WEIGHTS).read_bytes() and "are damaged" in caplog.text


@pytest.mark.parametrize("damage", [flip, cut])
@pytest.mark.parametrize("name", ["checkpoint.pt", WEIGHTS])
def test_a_stopped_run_is_not_resumed_from_damage(whole, stopped, tmp_path, damage, name, caplog):
    folder = shutil.copytree(stopped, tmp_path / "run")
    damage(folder / name)
    with caplog.at_level(logging.INFO):
        assert trained_weights(folder) == (whole / WEIGHTS).read_bytes()
    assert "Resuming" not in caplog.text and "damaged" in caplog.text
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("is_due", [False, True])
def test_a_stopped_run_gives_way_to_another_and_resumes_where_it_is_kept(
    whole, stopped, tmp_path, is_due, monkeypatch, caplog
):
    """The other run's first write is a model, or a checkpoint."""
    monkeypatch.setattr(RunWriter, "checkpoint_is_due", lambda _: is_due)
    folder = shutil.copytree(stopped, tmp_path / "run")
    train(TrainSettings(**SETTINGS, output_dir=folder, seed=1, max_steps=2))
    with caplog.at_level(logging.INFO):
        assert trained_weights(tmp_path / "run.earlier-1") == (whole / WEIGHTS).read_bytes()
    assert "Resuming" in caplog.text and len(list(tmp_path.iterdir())) == 2


def test_a_model_stays_until_the_next_run_has_one_and_is_kept_once(whole, tmp_path, monkeypatch):
    folder, weights = shutil.copytree(whole, tmp_path / "run"), (whole / WEIGHTS).read_bytes()
    settings = TrainSettings(**SETTINGS, output_dir=folder, seed=1, max_steps=2)

    def stop(writer):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RunWriter, "checkpoint_is_due", lambda _: True)
        patch.setattr(RunWriter, "save_model", stop)
        train(settings)
    assert (folder / "checkpoint.pt").exists() and (folder / WEIGHTS).read_bytes() == weights
    train(settings)
    [kept] = tmp_path.glob("run.*")
    assert (kept / WEIGHTS).read_bytes() == weights != (folder / WEIGHTS).read_bytes()
    assert sorted(path.name for path in kept.iterdir()) == sorted(path.name for path in whole.iterdir())


def test_no_flipped_bit_changes_what_a_checkpoint_holds(tmp_path):
    torch.save(state := {"weights": torch.arange(9.0)}, path := tmp_path / "checkpoint.pt")
    content = path.read_bytes()
    assert torch.equal(read_checkpoint(path)["weights"], state["weights"])
    for bit in random.Random(0).sample(range(8 * len(content)), 3_000):
        path.write_bytes((int.from_bytes(content) ^ 1 << bit).to_bytes(len(content)))
        read = read_checkpoint(path)
        assert read is None or torch.equal(read["weights"], state["weights"])


@pytest.mark.parametrize(
    ("name", "damage"), [(WEIGHTS, cut), (WEIGHTS, delete), ("tokenizer.json", cut), ("config.json", cut)]
)
def test_a_finished_run_with_a_damaged_model_is_trained_again(whole, tmp_path, name, damage):
    folder = shutil.copytree(whole, tmp_path / "run")
    damage(folder / name)
    trained_weights(folder)
    assert (folder / name).read_bytes() == (whole / name).read_bytes()


def test_truncated_weights_of_format_1_are_noticed(whole, tmp_path):
    folder = shutil.copytree(STORED / "spans", tmp_path / "run")
    for name in MODEL.read(folder)["files"]:
        if name.endswith(".py"):  # the stored folder leaves its code out
            (folder / name).write_text("pass")
    written = (folder / WEIGHTS).stat().st_mtime_ns
    assert trained_weights(folder) and (folder / WEIGHTS).stat().st_mtime_ns == written
    cut(folder / WEIGHTS)
    assert trained_weights(folder) == (whole / WEIGHTS).read_bytes()


def test_what_the_owner_may_have_changed_is_not_lost(whole, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "run")
    config = json.loads((folder / "config.json").read_bytes()) | {"threshold": 0.123}
    (folder / "config.json").write_text(json.dumps(config))
    trained_weights(folder)
    assert json.loads((folder / "config.json").read_bytes()) == config

    flip(folder / WEIGHTS)
    changed = (folder / WEIGHTS).read_bytes()
    assert trained_weights(folder) == (whole / WEIGHTS).read_bytes()
    assert (tmp_path / "run.earlier-1" / WEIGHTS).read_bytes() == changed


def test_an_export_with_a_flipped_bit_does_not_count(whole, tmp_path):
    (tmp_path / ENCODER).write_bytes(b"a graph")
    finish_export(Export(tmp_path, 0.01), whole)
    assert read_export(tmp_path, whole)
    flip(tmp_path / ENCODER)
    assert read_export(tmp_path, whole) is None


def test_a_reproductions_damaged_scores_are_made_again(dataset, encoders, tmp_path):
    settings = ReproduceSettings(dataset, out=tmp_path, systems=["paper-att"], encoder=encoders("bert"), max_steps=1)
    expected, path = reproduce(settings), tmp_path / "disrex_reproduction.json"
    record = json.loads(path.read_bytes())
    record["systems"]["paper-att"]["figures"]["all"][0] += 0.1
    path.write_text(json.dumps(record))
    assert reproduce(settings) == expected
    cut(path)
    assert reproduce(settings) == expected
