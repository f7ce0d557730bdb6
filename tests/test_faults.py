"""Whenever a command is killed or the disk fills up, the earlier result stays whole, and a rerun gives the same."""

import os
import random
import shutil
import signal

import pytest
from faults import attempt
from processes import flags

from disrex.common.formats import MODEL
from disrex.modeling import BagRelationModel

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("DISREX_KILLS", "2"))


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def training(dataset, encoders):
    return ["train", *flags(dataset=dataset, encoder=encoders("bert"), epochs=6, batch_size=16, threads=1)]


@pytest.fixture
def extraction(trained, sample):
    return ["extract", trained, "--text", *sample["text"], *flags(kb=sample["kb"][0], ner="none", workers=1)]


def test_training_is_killed_again_and_again(training, rows, tmp_path):
    rng, whole = random.Random(0), attempt(*training, "--output_dir", tmp_path / "whole", watched=tmp_path)
    assert whole.code == 0, whole.output
    for number in range(KILLS):
        folder = tmp_path / str(number)
        first, second = sorted(rng.sample(range(1, whole.changes - 3), 2))
        for change in (first, second - first):  # the second run goes on from the first
            assert attempt(*training, "--output_dir", folder, watched=tmp_path, kill_at=change).code == -signal.SIGKILL
            if MODEL.is_at(folder) and MODEL.read(folder)["best"]:
                assert BagRelationModel.from_pretrained(folder).predict(rows[:1])
        assert attempt(*training, "--output_dir", folder).code == 0
        result, expected = contents(folder), contents(tmp_path / "whole")
        assert result.keys() == expected.keys() and result["model.safetensors"] == expected["model.safetensors"]
        assert result["config.json"] == expected["config.json"]


def test_extraction_is_killed_again_and_again(extraction, tmp_path):
    command = [*extraction, "--out", out := tmp_path / "found.csv"]
    whole = attempt(*command)
    assert whole.code == 0, whole.output
    expected = contents(tmp_path)
    changes = attempt(*command, watched=tmp_path).changes
    for change in (changes, 1):
        assert attempt(*command, watched=tmp_path, kill_at=change).code == -signal.SIGKILL
        assert out.read_bytes() == expected[out.name]
    assert attempt(*command).code == 0 and contents(tmp_path) == expected


@pytest.mark.parametrize("weights", [0.01, 0.9, 1.5])
def test_training_finds_the_disk_full(training, trained, rows, tmp_path, weights):
    """With room for no tokenizer, for no weights, and for no checkpoint."""
    room = int(weights * (trained / "model.safetensors").stat().st_size)
    command = [*training, "--output_dir", shutil.copytree(trained, tmp_path / "run"), "--overwrite"]
    command += ["--head", "spans"]  # that of `trained`, so that the weights are as large
    ending = attempt(*command, room=room)
    assert ending.code == 1 and "The disk is full" in ending.output and "Traceback" not in ending.output
    assert BagRelationModel.from_pretrained(tmp_path / "run").predict(rows[:1])
    assert attempt(*command).code == 0 and MODEL.read(tmp_path / "run")["finished"]


def test_extraction_and_evaluation_find_the_disk_full(extraction, trained, dataset, tmp_path):
    evaluation = ["evaluate", trained, *flags(dataset=dataset, bootstrap=0, report=tmp_path / "report.html")]
    for command in ([*extraction, "--out", tmp_path / "found.csv"], evaluation):
        assert attempt(*command).code == 0
        expected, ending = contents(tmp_path), attempt(*command, "--threshold", 0.01, room=20_000)
        assert ending.code == 1 and "The disk is full" in ending.output and "Traceback" not in ending.output
        assert expected.items() <= contents(tmp_path).items()
