"""Linking the distinct sentences that hold two aliases, with NER where it knows the knowledge base's entities."""

import functools
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ...common.files import file_digest
from ...modeling.spans import UNLINKED
from ..jobs.database import Database, scalar, view_files
from ..jobs.shards import Counts, Runner
from ..tallies import Counted
from ..text.mentions import MentionFinder
from ..text.ner import is_installed, pipeline_fingerprint, stock_pipeline
from .reading import ALIASES, stored_aliases, stored_names

logger = logging.getLogger(__name__)

# Shards are cut from the sorted sentences, so NER sees the same batches whatever the files and workers were.
_NER_SHARD_SENTENCES = 1_024
_NER_SHARDS = 2_000  # in a language, at most
_TRIAL_SENTENCES = 1_024
_KNOWN_SHARE = 0.5

_TYPED = pa.list_(pa.struct([*ALIASES.value_type, ("type", pa.string())]))
_LINKED = pa.schema(
    dict.fromkeys(("language", "text", "source"), pa.string())
    | {"split": pa.int8(), "entities": pa.int32(), "mentions": _TYPED, "rejected": ALIASES, "unlinked": _TYPED}
)
_DISTINCT = """
    SELECT text, unnest(min({split: split, source: source, aliases: aliases, names: names}))
    FROM candidates WHERE language = $1 GROUP BY text
"""


class _Linker(NamedTuple):
    language: str
    pipeline: str | None
    pipeline_fingerprint: str | None


def needs_ner(counts: Counts, language: str) -> bool:
    """Whether there are sentences to link, in documents that bring no spans."""
    own = counts[language, Counted.OWN_NAMES]
    if own:
        logger.info(
            "%s: linking the spans that %s documents bring. --ner none would ignore them.", language, f"{own:,}"
        )
    return counts[language, Counted.CANDIDATES] > 0 and own < counts[language, Counted.DOCUMENTS]


def try_stock_ner(db: Database, language: str, runner: Runner) -> str | None:
    """The stock pipeline if, in a sample, it takes most of the related entities' aliases for names. Else None."""
    pipeline = stock_pipeline(language)
    if not is_installed(pipeline):
        logger.info("%s: linking by aliases alone, since spaCy's %s is not installed.", language, pipeline)
        return None
    sample = f"{_DISTINCT} ORDER BY md5(text) LIMIT {_TRIAL_SENTENCES}"
    _link(db, "trial", sample, {language: pipeline}, runner)
    share = scalar(
        db,
        """
        WITH names AS (
            SELECT text, unnest(mentions).entity AS entity, 1 AS is_name FROM trial
            UNION ALL SELECT text, unnest(rejected).entity, 0 FROM trial
        )
        SELECT avg((h.is_name + t.is_name) / 2) FROM names h JOIN names t USING (text)
        SEMI JOIN facts ON head = h.entity AND tail = t.entity
        """,
    )
    if share is None:  # nothing speaks against it
        return pipeline
    is_known = share >= _KNOWN_SHARE
    choice = f"linking with spaCy's {pipeline}, which" if is_known else f"linking by aliases alone, since {pipeline}"
    logger.info("%s: %s finds %.0f%% of the names in facts.", language, choice, 100 * share)
    return pipeline if is_known else None


def link_sentences(db: Database, pipelines: Mapping[str, str | None], runner: Runner) -> list[Path]:
    """Create the view `linked`, with a row for each distinct candidate, and return its files."""
    return _link(db, "linked", f"{_DISTINCT} ORDER BY text", pipelines, runner)


def _link(db: Database, view: str, sentences: str, pipelines: Mapping[str, str | None], runner: Runner) -> list[Path]:
    shards = []
    for language, pipeline in pipelines.items():
        linker = _Linker(language, pipeline, pipeline_fingerprint(pipeline))
        total = scalar(db, "SELECT count(*) FROM candidates WHERE language = $1", language)
        size = _NER_SHARD_SENTENCES * (1 + total // _NER_SHARD_SENTENCES // _NER_SHARDS)
        for batch in db.sql(sentences, params=[language]).to_arrow_reader(size):
            path = runner.scratch.absolute() / f"candidates-{len(shards)}.parquet"
            pq.write_table(pa.table(batch), path)
            key = language, file_digest(path), linker.pipeline_fingerprint
            shards.append((key, (linker, path)))
    try:
        title = "Linking" if view == "linked" else "Trying NER"
        files = runner.run(title, _link_shard, shards, _LINKED).files
    finally:
        _finder.cache_clear()
    view_files(db, view, files)
    return files


@functools.lru_cache(maxsize=1)
def _finder(linker: _Linker) -> MentionFinder:
    return MentionFinder(linker.language, linker.pipeline)


def _link_shard(shard: tuple[_Linker, Path], counts: Counts) -> Iterator[tuple[Any, ...]]:
    linker, path = shard
    for batch in pq.ParquetFile(path).iter_batches(_NER_SHARD_SENTENCES):
        texts, splits, sources, aliases, names = batch.to_pydict().values()
        results = _finder(linker).find(texts, [*map(stored_aliases, aliases)], [*map(stored_names, names)])
        for *sentence, (mentions, rejected) in zip(texts, sources, splits, results, strict=True):
            linked = [(*mention, kind) for mention, kind in mentions.items() if mention.entity != UNLINKED]
            unlinked = [(*mention, kind) for mention, kind in mentions.items() if mention.entity == UNLINKED]
            entities = {mention.entity for mention in mentions} - {UNLINKED}
            yield linker.language, *sentence, len(entities), linked, rejected, unlinked
