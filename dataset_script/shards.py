"""Running a function over shards of work on datatrove, each shard's rows going to one Parquet file."""

import itertools
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from datatrove.pipeline.base import PipelineStep

from .executor import LocalExecutor

Shard = TypeVar("Shard")
Counts = Counter[tuple[str, str]]  # (language or other group, what was read or skipped) -> how many
Work = Callable[[Shard, Counts], Iterable[tuple[Any, ...]]]

_SHARD_BYTES = 2**21
_BATCH_ROWS = 2**16


class _ShardStep(PipelineStep, Generic[Shard]):
    name = type = "disrex"

    def __init__(self, work: Work[Shard], schema: pa.Schema, folder: Path) -> None:
        super().__init__()
        self.work, self.schema, self.folder = work, schema, folder

    def run(self, data: Any, rank: int = 0, world_size: int = 1) -> Any:
        counts: Counts = Counter()
        shard = pickle.loads((self.folder / f"{rank}.shard").read_bytes())
        write_rows(self.work(shard, counts), self.schema, self.folder / f"{rank}.parquet")
        for label, count in counts.items():
            self.stat_update("/".join(label), value=count)


def run_shards(work: Work[Shard], shards: Sequence[Shard], schema: pa.Schema, folder: Path, workers: int) -> Counts:
    """Write the rows of `work(shard, counts)` to `folder/*.parquet`, and return the summed counts.

    The folder's name labels the progress bar.
    """
    folder.mkdir()
    for rank, shard in enumerate(shards):  # datatrove sends the step to every task, so it must stay small
        (folder / f"{rank}.shard").write_bytes(pickle.dumps(shard))
    steps: list[Any] = [_ShardStep(work, schema, folder)]
    executor = LocalExecutor(steps, len(shards), min(workers, len(shards)), logging_dir=str(folder.resolve()))
    executor.description = folder.name
    counts: Counts = Counter()
    for label, stat in executor.run().stats[0].stats.items():
        group, _, what = label.partition("/")
        counts[group, what] = int(stat.total)
    return counts


def group_files(files: Sequence[Path]) -> list[list[Path]]:
    """Put small files together, so that a shard is worth its overhead."""
    groups: list[list[Path]] = []
    size = _SHARD_BYTES
    for file in files:
        if size >= _SHARD_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(file)
        size += file.stat().st_size
    return groups


def write_rows(rows: Iterable[tuple[Any, ...]], schema: pa.Schema, path: Path) -> None:
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while batch := list(itertools.islice(remaining, _BATCH_ROWS)):
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
