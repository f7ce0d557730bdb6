"""datatrove's Ray and Slurm executors. Both calls return when their tasks have ended, well or not."""

import shlex
import subprocess
import sys
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from datatrove.executor.ray import RayPipelineExecutor
from datatrove.executor.slurm import SlurmPipelineExecutor
from datatrove.pipeline.base import PipelineStep
from loguru import logger

from ...common.errors import UserError
from .executor import Task

logger.disable("datatrove")  # our progress bar and funnel replace its page of log

_TASK_MEMORY_GB = 2
_SLURM_TIME = "24:00:00"
_SLURM_ARRAY = 1_000  # the most tasks that Slurm allows in an array by default
_LONGEST_PAUSE = 30
# Each of datatrove's options gives way to these of the user's, which sbatch would refuse or ignore beside it.
_RIVALS = {"mem-per-cpu": {"mem", "mem-per-gpu"}, "cpus-per-task": {"cpus-per-gpu"}, "requeue": {"no-requeue"}}


class _TaskStep(PipelineStep):
    name = type = "disrex"

    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task

    def run(self, data: Any, rank: int = 0, world_size: int = 1) -> Any:
        self._task(rank, world_size)


def run_on_ray(task: Task, tasks: int, folder: Path) -> None:
    """On the cluster that `ray.init` was given or finds, such as the one in `RAY_ADDRESS`."""
    import ray

    if not ray.is_initialized():
        try:
            ray.init("auto", log_to_driver=False)
        except ConnectionError as error:
            raise UserError(
                "No Ray cluster was found. Start one with `ray start --head`, or set RAY_ADDRESS."
            ) from error
    executor = RayPipelineExecutor([_TaskStep(task)], tasks, logging_dir=str(folder), mem_per_cpu_gb=_TASK_MEMORY_GB)
    executor.run()


class _SlurmExecutor(SlurmPipelineExecutor):
    def get_sbatch_args(self, max_array: int = 1) -> dict:
        options = super().get_sbatch_args(max_array)
        outranked = {name for name, rivals in _RIVALS.items() if rivals & options.keys()} - self._sbatch_args.keys()
        return {name: value for name, value in options.items() if name not in outranked}

    def get_launch_file_contents(self, sbatch_args: dict, run_script: str) -> str:
        """With this interpreter, so that no environment needs activating, and with every value quoted."""
        task = [sys.executable, "-m", "datatrove.tools.launch_pickled_pipeline"]
        command = shlex.join([*task, str(self.logging_dir.resolve_paths("executor.pik"))])
        options = [f"--{name}={shlex.quote(str(value))}" for name, value in sbatch_args.items() if value]
        flags = [f"--{name}" for name, value in sbatch_args.items() if not value and name != "partition"]
        return "\n".join(["#!/bin/bash", *(f"#SBATCH {option}" for option in (*options, *flags)), f"exec {command}\n"])

    def launch_merge_stats(self) -> None:
        """The counts travel with the rows."""


def run_on_slurm(task: Task, tasks: int, folder: Path, sbatch: Mapping[str, str]) -> None:
    """As one job array. `sbatch` adds to its options, or replaces them."""
    name = f"disrex-{uuid.uuid4().hex[:8]}"
    executor = _SlurmExecutor(
        [_TaskStep(task)],
        min(tasks, _SLURM_ARRAY),
        time=_SLURM_TIME,
        partition="",
        qos="",
        mem_per_cpu_gb=_TASK_MEMORY_GB,
        sbatch_args={**sbatch, "job-name": name},
        logging_dir=str(folder),
    )
    try:
        executor.launch_job()
        pause = 0.5
        while _is_queued(name):
            pause = min(1.2 * pause, _LONGEST_PAUSE)
            time.sleep(pause)
    except subprocess.CalledProcessError as error:
        raise UserError(
            "sbatch refused the job. Give what your cluster needs, such as --sbatch partition=cpu"
        ) from error
    except BaseException:
        subprocess.run(["scancel", f"--name={name}"], check=False)
        raise


def _is_queued(name: str) -> bool:
    """A controller that does not answer may still be running the job."""
    queue = subprocess.run(["squeue", "--noheader", f"--name={name}"], stdout=subprocess.PIPE, check=False)
    return bool(queue.returncode or queue.stdout.strip())
