"""Running a function over shards of work, each shard's rows going to one Parquet file."""

import contextlib
import functools
import itertools
import json
import pickle
import tempfile
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from ...common.errors import UserError
from ...common.output import replacing
from ...common.progress import progress_bar
from .cache import Cache, is_whole, sealing
from .executor import run_locally

Shard = TypeVar("Shard")
Counts = Counter[tuple[str, str]]  # (language or other group, what was read or skipped) -> how many
Work = Callable[[Shard, Counts], Iterable[tuple[Any, ...]]]

_BATCH_ROWS = 2**16
_WATCH_SECONDS = 10
_ERROR = "error"  # the file in which a task that failed says why; the others then stop


class ShardResults(NamedTuple):
    files: list[Path]
    counts: Counts


@dataclass(frozen=True)
class Runner:
    """Where shards run, and where their results are kept. On a cluster, every node must see both folders."""

    scratch: Path
    cache: Cache
    workers: int
    executor: str = "local"
    sbatch: Mapping[str, str] = field(default_factory=dict)

    def run(
        self, title: str, work: Work[Shard], shards: Iterable[tuple[object, Shard]], schema: pa.Schema
    ) -> ShardResults:
        """Run each (key, shard) whose result is not in the cache. A key holds all that decides its shard's rows."""
        jobs = [(self.cache.path(title, key, suffix=".parquet"), shard) for key, shard in shards]
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        _run(_Step(title, work, schema, folder), dict(jobs), self.workers, self.executor, self.sbatch)
        files = [file for file, _ in jobs]
        return ShardResults(files, _read_counts(files))


def run_shards(
    work: Work[Shard], shards: Sequence[Shard], schema: pa.Schema, folder: Path, workers: int
) -> ShardResults:
    """Write the rows of `work(shard, counts)` to `folder/*.parquet` on this machine, without a cache.

    The folder's name labels the progress bar.
    """
    folder.mkdir()
    jobs = {folder / f"{number}.parquet": shard for number, shard in enumerate(shards)}
    _run(_Step(folder.name, work, schema, folder), jobs, workers, "local", {})
    return ShardResults(list(jobs), _read_counts(jobs))


class _Step(Generic[Shard]):
    """The step is sent to every task, so the shards wait in files."""

    def __init__(self, title: str, work: Work[Shard], schema: pa.Schema, folder: Path) -> None:
        self.title = title
        self.work = work
        self.schema = schema
        self.folder = folder.absolute()
        self.shards = 0

    def run(self, rank: int, tasks: int) -> None:
        """The share of the shards that falls to one of the tasks."""
        try:
            for number in range(rank, self.shards, tasks):
                if self.folder.joinpath(_ERROR).exists():
                    return
                target, shard = pickle.loads((self.folder / f"{number}.shard").read_bytes())
                if not target.exists():  # a cluster may start a task again
                    self._write(shard, target)
        except Exception as error:  # a cluster's executor would only log it
            with replacing(self.folder / _ERROR) as file:
                file.write_text(str(error) if isinstance(error, UserError) else traceback.format_exc(), "utf-8")
            raise

    def _write(self, shard: Shard, target: Path) -> None:
        counts: Counts = Counter()
        rows = iter(self.work(shard, counts))
        with sealing(target) as partial, pq.ParquetWriter(partial, self.schema) as writer:
            while batch := list(itertools.islice(rows, _BATCH_ROWS)):
                writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=self.schema))
            writer.add_key_value_metadata({"counts": json.dumps(list(counts.items()))})


def _run(step: _Step, jobs: Mapping[Path, Any], workers: int, executor: str, sbatch: Mapping[str, str]) -> None:
    waiting = [target for target in jobs if not is_whole(target)]
    for number, target in enumerate(waiting):
        (step.folder / f"{number}.shard").write_bytes(pickle.dumps((target.absolute(), jobs[target])))
    step.shards = len(waiting)
    workers = min(workers, len(waiting))

    with progress_bar(step.title, len(jobs), "shards", initial=len(jobs) - len(waiting)) as bar:
        if waiting and executor == "local":
            run_locally(step.run, step.shards, workers, bar.update)
        elif waiting:  # starting a task on a cluster takes seconds, so there each worker is one task with many shards
            from .clusters import run_on_ray, run_on_slurm

            run_tasks = run_on_ray if executor == "ray" else functools.partial(run_on_slurm, sbatch=sbatch)
            with _watching(waiting, bar.update):
                run_tasks(step.run, workers, step.folder)
    error = step.folder / _ERROR
    if error.exists():
        raise UserError(error.read_text("utf-8"))
    undone = sum(not target.exists() for target in waiting)
    if undone:
        raise UserError(
            f"{step.title}: {executor} left {undone:,} of {len(jobs):,} shards undone. Its tasks may have run out of "
            "time or memory, or may not see --out and --cache. The same command resumes the build."
        )


@contextlib.contextmanager
def _watching(targets: Sequence[Path], on_arrival: Callable[[int], object]) -> Iterator[None]:
    """Report the files that other machines write."""
    ended = threading.Event()

    def watch() -> None:
        missing, is_last = list(targets), False
        while not is_last:
            is_last = ended.wait(_WATCH_SECONDS)
            before = len(missing)
            missing = [target for target in missing if not target.exists()]
            on_arrival(before - len(missing))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _read_counts(files: Iterable[Path]) -> Counts:
    counts: Counts = Counter()
    for file in files:
        for (group, what), count in json.loads(pq.read_metadata(file).metadata[b"counts"]):
            counts[group, what] += count
    return counts
