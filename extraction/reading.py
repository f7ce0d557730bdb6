"""Finding the occurrences in files, on all cores, and sorting them on disk so that memory stays flat."""

import contextlib
import functools
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ..common.machine import default_workers
from ..dataset_script.documents import read_documents, split_document, text_shards
from ..dataset_script.jobs import Cache, Counts, Runner, open_database, scalar, view_files
from ..dataset_script.readers.pieces import InputFile, Piece
from ..dataset_script.text import AliasIndex, MentionFinder, pipeline_fingerprint
from .naming import as_chosen
from .occurrences import Occurrence, find_occurrences
from .settings import ExtractSettings

_SCHEMA = pa.schema(
    {name: pa.string() if kind is str else pa.int64() for name, kind in Occurrence.__annotations__.items()}
)
_ROWS_AT_ONCE = 4_096
SORT_MEMORY = "500MB"


class Reading(NamedTuple):
    occurrences: Iterator[Occurrence]  # sorted
    size: int
    counts: Counts


class _Shard(NamedTuple):
    pieces: Sequence[Piece]
    language: str
    pipeline: str | None
    aliases: AliasIndex | None
    settings: ExtractSettings


@contextlib.contextmanager
def read_occurrences(
    files: Mapping[str, Sequence[InputFile]],
    pipelines: Mapping[str, str | None],
    aliases: Mapping[str, AliasIndex],
    settings: ExtractSettings,
    cache: Cache | None = None,
) -> Iterator[Reading]:
    """Its working files hold the user's text. They are deleted at the end, but for the shards that `cache` keeps."""
    with (
        tempfile.TemporaryDirectory(prefix="disrex-", dir=cache and cache.folder.parent) as folder,
        open_database(Path(folder), 1) as db,
    ):
        runner = Runner(Path(folder), cache or Cache(folder), settings.workers or default_workers())
        shards = []
        for language, own in files.items():
            pipeline, index = pipelines[language], aliases.get(language)
            finding = language, pipeline_fingerprint(pipeline), index and index.digest
            options = settings.text_column, settings.ner, settings.linked_only, settings.max_entities
            shards += [
                ((key, finding, options), _Shard(pieces, language, pipeline, index, settings))
                for key, pieces in text_shards(own, runner.cache)
            ]
        try:
            written, counts = runner.run("Finding entities", _read_shard, shards, _SCHEMA)
        finally:
            _finder.cache_clear()
        view_files(db, "occurrences", written)
        db.execute(f"SET memory_limit = '{SORT_MEMORY}'")
        size = scalar(db, "SELECT count(*) FROM occurrences")
        batches = db.sql("FROM occurrences ORDER BY ALL").to_arrow_reader(_ROWS_AT_ONCE)
        rows = (row for batch in batches for row in map(Occurrence, *batch.to_pydict().values()))
        yield Reading(rows, size, counts)


_finder = functools.lru_cache(maxsize=1)(MentionFinder)


def _read_shard(shard: _Shard, counts: Counts) -> Iterator[Occurrence]:
    language, settings, tally = shard.language, shard.settings, Counter[str]()
    documents = (
        as_chosen(split_document(document, language, tally), settings)
        for piece in shard.pieces
        for document in read_documents(piece, language, tally, settings.text_column)
    )
    yield from find_occurrences(documents, _finder(language, shard.pipeline), shard.aliases, settings, tally)
    counts.update({(language, what): count for what, count in tally.items()})
