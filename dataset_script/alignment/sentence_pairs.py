"""From linked sentences to the pairs of entities that stand in each."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...common.machine import available_cores
from ...modeling.spans import Span
from ..jobs.database import Database, allow_memory, scalar, view_files
from ..jobs.shards import Counts, Runner, run_shards
from ..text.pairing import pair_entities

_FIELDS = ("one", "other", "one_start", "one_end", "other_start", "other_end")
_PAIRED = pa.schema(
    dict.fromkeys(("language", "text", "source"), pa.string())
    | {"split": pa.int8(), "pairs": pa.list_(pa.struct(dict.fromkeys(_FIELDS, pa.int32())))}
)
_FILES_A_SHARD = 16
_ROWS_AT_ONCE = 1_024


def pair_sentences(db: Database, linked: Sequence[Path], max_entities: int, runner: Runner) -> None:
    """Create `sentences`, and `occurrences` with one row for each sentence and ordered pair."""
    starts = range(0, len(linked), _FILES_A_SHARD)
    shards = [(linked[start : start + _FILES_A_SHARD], max_entities) for start in starts]
    workers = min(runner.workers, available_cores())  # too little work to send to a cluster
    results = run_shards(_pair_shard, shards, _PAIRED, runner.scratch / "Pairing", workers)
    view_files(db, "paired", results.files)
    db.execute("CREATE TABLE sentences AS SELECT row_number() OVER () AS sentence, * FROM paired")
    rows = "SELECT 2 * coalesce(sum(len(pairs)), 0) + (SELECT count(*) FROM facts) FROM sentences"
    allow_memory(db, rows=scalar(db, rows))
    db.execute("""
        CREATE TABLE occurrences AS
        WITH unordered AS (SELECT sentence, language, split, unnest(pairs, recursive := true) FROM sentences)
        SELECT sentence, language, split, one AS head, other AS tail,
            one_start AS head_start, one_end AS head_end, other_start AS tail_start, other_end AS tail_end
        FROM unordered
        UNION ALL
        SELECT sentence, language, split, other, one, other_start, other_end, one_start, one_end FROM unordered
    """)


def _pair_shard(shard: tuple[Sequence[Path], int], counts: Counts) -> Iterator[tuple[Any, ...]]:
    files, max_entities = shard
    for row in _linked_rows(files):
        if not 2 <= row["entities"] <= max_entities:
            continue
        mentions: dict[int, list[Span]] = {}
        for mention in row["mentions"]:
            mentions.setdefault(mention["entity"], []).append((mention["start"], mention["stop"]))
        pairs = [(one, other, *one_span, *other_span) for one, other, one_span, other_span in pair_entities(mentions)]
        yield row["language"], row["text"], row["source"], row["split"], pairs


def _linked_rows(files: Sequence[Path]) -> Iterator[dict[str, Any]]:
    columns = ["language", "text", "source", "split", "entities", "mentions"]
    for path in files:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
                yield from batch.to_pylist()
