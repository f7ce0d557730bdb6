"""The per-shard work on text: first the alias filter, then NER on the distinct sentences that pass it."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ..common.errors import UserError
from .aliases import AliasMatcher, Mention, could_give_pair
from .database import Database, view_parquet
from .documents import read_documents
from .ner import link
from .sentences import clean, split_sentences
from .shards import Counts, group_files, run_shards

MAX_SENTENCE_CHARACTERS = 2_000
# Shards are cut from the sorted sentences, so NER sees the same batches whatever the files and workers were.
_NER_SHARD_SENTENCES = 2_048
_MARKUP = re.compile(r"\{\{|\}\}|\[\[|\]\]")

_MENTION = pa.struct([("start", pa.int32()), ("stop", pa.int32()), ("entity", pa.int32())])
_SENTENCES = pa.schema(
    {"language": pa.string(), "text": pa.string(), "source": pa.string(), "mentions": pa.list_(_MENTION)}
)
_Sentence = tuple[str, str, str, list[Mention]]


class _TextShard(NamedTuple):
    language: str
    files: Sequence[Path]
    aliases: Path


class _NerShard(NamedTuple):
    language: str
    sentences: Path
    pipeline: str | None
    max_entities: int


def filter_sentences(
    db: Database, text: Mapping[str, Sequence[Path]], aliases: Mapping[str, Path], folder: Path, workers: int
) -> Counts:
    """Create the view `candidates`: the sentences in which aliases of two entities stand."""
    shards = [
        _TextShard(language, files, aliases[language]) for language in text for files in group_files(text[language])
    ]
    try:
        counts = run_shards(_filter_shard, shards, _SENTENCES, folder / "Reading text", workers)
    finally:
        _matcher.cache_clear()  # the next build in this process may have other aliases at the same path
    view_parquet(db, "candidates", folder / "Reading text")
    return counts


def link_sentences(
    db: Database, pipelines: Mapping[str, str | None], max_entities: int, folder: Path, workers: int
) -> Counts:
    """Create the table `sentences(sentence, language, text, source, mentions)` from `candidates`."""
    shards = []
    for language, pipeline in pipelines.items():
        distinct = db.sql(
            """
            SELECT text, min(source) AS source, any_value(mentions) AS mentions FROM candidates WHERE language = $1
            GROUP BY text ORDER BY text
            """,
            params=[language],
        )
        for batch in distinct.to_arrow_reader(_NER_SHARD_SENTENCES):
            shards.append(_NerShard(language, folder / f"candidates-{len(shards)}.parquet", pipeline, max_entities))
            pq.write_table(pa.table(batch), shards[-1].sentences)
    if not shards:
        raise UserError("No sentence holds the labels of two entities. Do the text and the knowledge base overlap?")
    counts = run_shards(_link_shard, shards, _SENTENCES, folder / "Linking", workers)
    view_parquet(db, "linked", folder / "Linking")
    db.execute("CREATE TABLE sentences AS SELECT row_number() OVER () AS sentence, * FROM linked")
    return counts


def _filter_shard(shard: _TextShard, counts: Counts) -> Iterator[_Sentence]:
    language, matcher = shard.language, _matcher(shard.aliases)
    for path in shard.files:
        for document in read_documents(path):
            sentences = list(split_sentences(document.text, language))
            counts[language, "documents"] += 1
            counts[language, "sentences"] += len(sentences)
            for sentence in sentences:
                if len(sentence) > MAX_SENTENCE_CHARACTERS:
                    counts[language, "skipped: too long"] += 1
                elif could_give_pair(matches := matcher.find(sentence)):
                    if _MARKUP.search(sentence):
                        counts[language, "skipped: wiki markup"] += 1
                    else:
                        yield language, sentence, clean(document.source), matches


@functools.lru_cache(maxsize=1)
def _matcher(aliases: Path) -> AliasMatcher:
    """An automaton cannot be pickled, so each worker builds its own."""
    table = pq.read_table(aliases)
    return AliasMatcher(table["alias"].to_pylist(), table["entity"].to_pylist())


def _link_shard(shard: _NerShard, counts: Counts) -> Iterator[_Sentence]:
    columns = pq.read_table(shard.sentences).to_pydict()
    matches = [[Mention(*match.values()) for match in matches] for matches in columns["mentions"]]
    counts[shard.language, "distinct sentences with two aliases"] += len(matches)
    linked = link(columns["text"], matches, shard.language, shard.pipeline)
    for text, source, mentions in zip(columns["text"], columns["source"], linked, strict=True):
        entities = len({mention.entity for mention in mentions})
        if entities > shard.max_entities:
            counts[shard.language, "skipped: too many entities"] += 1
        elif entities > 1:
            counts[shard.language, "linked sentences"] += 1
            yield shard.language, text, source, mentions
