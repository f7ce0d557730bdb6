import importlib.util
import os
import sys
from dataclasses import replace

import pytest
from corpus import write_lines
from processes import run
from slurm import write_slurm

from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, StoredDataset, build

pytestmark = pytest.mark.slow

ON_RAY = """
import ast, sys, ray
from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, build
ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=10**8, _memory=2**33, log_to_driver=False)
settings = ast.literal_eval(sys.argv[1])
build(BuildSettings(**settings))
try:
    build(BuildSettings(**settings | {"kb": sys.argv[2]}))
except UserError as error:
    print(error)
"""
WITHOUT_DATATROVE = """
import ast, sys
sys.modules["datatrove"] = sys.modules["loguru"] = None
from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, build
for executor in ("local", "slurm", "ray"):
    try:
        build(BuildSettings(**ast.literal_eval(sys.argv[1]), executor=executor))
    except UserError as error:
        print(error)
"""


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")
def test_ray_gives_the_same_rows_and_a_tasks_error(sample, dataset, tmp_path):
    # Without a cluster file, Ray asks the cloud providers' metadata services where it runs.
    write_lines(tmp_path / "ray_bootstrap_config.yaml", ["max_workers: 0"])
    loopback = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    loopback["RAY_worker_niceness"] = "0"  # by default its workers starve on a busy machine
    settings = sample | {"kb": str(sample["kb"][0]), "out": "out", "cache": ".", "executor": "ray", "workers": 2}
    broken = write_lines(tmp_path / "broken.nt", ["no triple"])
    result = run(sys.executable, "-c", ON_RAY, settings, broken, cwd=tmp_path, env=os.environ | loopback)
    assert StoredDataset(tmp_path / "out").record == StoredDataset(dataset).record
    assert "broken.nt, line 1: this is not N-Triples" in result.stdout


def test_only_a_cluster_needs_datatrove(sample, dataset, tmp_path):
    settings = sample | {"kb": str(sample["kb"][0]), "out": "out", "cache": "."}
    result = run(sys.executable, "-c", WITHOUT_DATATROVE, settings, cwd=tmp_path)
    assert StoredDataset(tmp_path / "out").record == StoredDataset(dataset).record
    assert "disrex[cluster]" in result.stdout and "disrex[ray]" in result.stdout


@pytest.fixture
def on_slurm(sample, tmp_path, monkeypatch):
    write_slurm(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    options = {"out": tmp_path / "it's $here", "cache": tmp_path, "workers": 2, "sbatch": ["partition=cpu", "time=9"]}
    return BuildSettings(**sample | options, executor="slurm")


def test_slurm_gives_the_same_rows(on_slurm, dataset, tmp_path):
    assert build(on_slurm) == StoredDataset(dataset).record
    options = {"#SBATCH --partition=cpu", "#SBATCH --time=9", "#SBATCH --array=0-1", "#SBATCH --mem-per-cpu=2G"}
    assert options < set((tmp_path / "submitted").read_text().splitlines())


def test_tasks_that_slurm_loses_are_an_error_and_not_a_smaller_dataset(on_slurm, monkeypatch):
    monkeypatch.setenv("LOSE_TASKS", "1")
    with pytest.raises(UserError, match="slurm left 1 of 1 shards undone"):
        build(on_slurm)


@pytest.mark.parametrize(
    ("option", "ours"),
    [
        ("mem=8G", "mem-per-cpu"),
        ("mem-per-gpu=8G", "mem-per-cpu"),
        ("cpus-per-gpu=2", "cpus-per-task"),
        ("no-requeue", "requeue"),
    ],
)
def test_an_sbatch_option_replaces_the_one_that_it_excludes(on_slurm, tmp_path, monkeypatch, option, ours):
    monkeypatch.setenv("LOSE_TASKS", "1")
    with pytest.raises(UserError, match="shards undone"):
        build(replace(on_slurm, sbatch=[option]))
    submitted = (tmp_path / "submitted").read_text()
    assert f"#SBATCH --{option}\n" in submitted and f"--{ours}" not in submitted
