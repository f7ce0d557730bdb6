"""Workers that start from a user's script, which has no `__main__` guard."""

import contextlib
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from corpus import write_lines
from processes import run

from disrex.dataset_script import StoredDataset
from disrex.dataset_script.jobs import executor

pytestmark = pytest.mark.slow

START = """
import os, signal, sys, time, types
from disrex.dataset_script.jobs import executor

executor.sys = types.SimpleNamespace(platform=sys.argv[1], modules=sys.modules)

def run_task(rank, tasks):
    task()

def run_two():
    executor.run_locally(run_task, tasks=2, workers=2, on_task=lambda: print("done"))
"""
AFTER_TORCH = """
import torch

def task():
    signal.alarm(120)  # which ends a worker that hangs
    torch.set_num_threads(2)
    torch.ones(500, 500).exp() @ torch.ones(500, 500)

task()
run_two()
run_two()
"""
BUILD = """
from disrex.dataset_script import BuildSettings, build

print("started")
build(BuildSettings(**{settings}))
"""
KILLED_WORKER = """
def task():
    os._exit(9)

run_two()
"""
ENDLESS = """
def task():
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

run_two()
"""


def script(folder, text, platform):
    return [sys.executable, write_lines(folder / "script.py", [START, text]), platform]


def test_a_forked_worker_computes_on_threads_after_its_parent_has(tmp_path):
    assert run(*script(tmp_path, AFTER_TORCH, "linux")).stdout.split() == ["done"] * 4


def test_spawned_workers_build_the_same_rows_and_do_not_rerun_the_script(sample, dataset, tmp_path):
    settings = sample | {"kb": [str(sample["kb"][0])], "out": "out", "cache": ".", "workers": 2}
    result = run(*script(tmp_path, BUILD.format(settings=settings), "darwin"), cwd=tmp_path)
    assert result.stdout == "started\n" and "Warning" not in result.stderr
    assert StoredDataset(tmp_path / "out").record == StoredDataset(dataset).record


def test_a_spawned_worker_that_dies_is_an_error(tmp_path):
    result = run(*script(tmp_path, KILLED_WORKER, "darwin"), check=False)
    assert result.stderr.splitlines()[-1].startswith("disrex.common.errors.UserError")


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_workers_end_when_their_parent_is_killed(tmp_path, platform):
    with subprocess.Popen(script(tmp_path, ENDLESS, platform), stdout=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()
        try:
            parent.communicate(timeout=120)  # the pipe closes with the last of them
        finally:
            for worker in workers:
                with contextlib.suppress(psutil.NoSuchProcess):
                    worker.kill()


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    for module in ("disrex.dataset_script.jobs.executor", "loky.process_executor"):
        monkeypatch.setattr(f"{module}.sys", SimpleNamespace(platform="win32"))
    with pytest.warns(UserWarning, match="61"), executor._new_pool(128) as pool:
        assert pool._max_workers == 61
