"""The first pass over the text: it keeps the sentences and the passages in which two entities' names stand."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from ...modeling.facts import Names, SplitText
from ...modeling.sentences import bounded
from ...modeling.spans import UNLINKED, Mention, Span
from ..documents import MAX_SENTENCE_CHARACTERS, batches_of, read_documents, split_document, text_shards
from ..jobs.database import Database, view_files
from ..jobs.shards import Counts, Runner
from ..readers.pieces import InputFile, Piece
from ..tallies import Counted, Skipped
from ..text.aliases import AliasIndex
from ..text.document_names import could_give_pair, link_documents, within
from .funnel import FILE

MAX_PASSAGE_CHARACTERS = 4_000
_LONGEST_GAP = 2  # sentences without a name, within a passage of a longer document

ALIASES = pa.list_(pa.struct([("start", pa.int32()), ("stop", pa.int32()), ("entity", pa.int32())]))
_NAMES = pa.list_(pa.struct([("start", pa.int32()), ("stop", pa.int32()), ("type", pa.string())]))
# A sentence has no `sentences`. `split` is a place in SPLITS, and `names` are those that a document brings.
_FOUND = pa.schema(
    dict.fromkeys(("language", "text", "source"), pa.string())
    | {"split": pa.int8(), "sentences": pa.list_(pa.list_(pa.int32())), "aliases": ALIASES, "names": _NAMES}
)


class TextInput(NamedTuple):
    """One language's text, and how it is to be read."""

    files: Sequence[InputFile]
    column: str
    aliases: AliasIndex
    own_names: bool  # whether the spans that documents bring are used


def read_text(db: Database, text: Mapping[str, TextInput], runner: Runner) -> Counts:
    """Create `candidates`, which are sentences, and `found_passages`, each with the aliases that stand in it."""
    shards = [
        ((language, key, own.column, own.aliases.digest, own.own_names), (pieces, own._replace(files=())))
        for language, own in text.items()
        for key, pieces in text_shards(own.files, runner.cache)
    ]
    files, counts = runner.run("Reading text", _read_shard, shards, _FOUND)
    view_files(db, "found", files)
    db.execute(f"""
        CREATE VIEW candidates AS SELECT * EXCLUDE (sentences) FROM found WHERE sentences IS NULL;

        -- A passage that several documents hold belongs to the earliest of their splits.
        CREATE TABLE found_passages AS
        SELECT row_number() OVER () AS passage, language, text,
            unnest(min({{split: split, source: source, sentences: sentences, aliases: aliases, names: names}}))
        FROM found WHERE sentences IS NOT NULL GROUP BY language, text;

        CREATE TABLE passage_entities AS SELECT DISTINCT *
        FROM (SELECT passage, split, unnest(aliases).entity AS entity FROM found_passages) WHERE entity != {UNLINKED};
    """)
    return counts


def stored_aliases(stored: Iterable[Mapping[str, int]]) -> list[Mention]:
    return [Mention(alias["start"], alias["stop"], alias["entity"]) for alias in stored]


def stored_names(stored: Iterable[Mapping[str, Any]] | None) -> Names | None:
    return None if stored is None else {(name["start"], name["stop"]): name["type"] for name in stored}


def document_split(text: str) -> int:
    """80:10:10, by the text alone. So neither ids nor other documents can move one into another split."""
    tenth = int.from_bytes(hashlib.md5(text.encode(), usedforsecurity=False).digest()) % 10
    return max(0, tenth - 7)


def _read_shard(shard: tuple[Sequence[Piece], TextInput], counts: Counts) -> Iterator[tuple[Any, ...]]:
    pieces, text = shard
    language, tally = text.aliases.language, Counter[str]()

    def documents() -> Iterator[SplitText]:  # one stream, so that small files share a batch
        for piece in pieces:
            before = tally[Counted.DOCUMENTS]
            for document in read_documents(piece, language, tally, text.column):
                split = split_document(document, language, tally)
                yield split if text.own_names else split._replace(names=None)
            counts[FILE, piece.file.digest] += tally[Counted.DOCUMENTS] - before

    for batch in batches_of(documents()):
        for document, aliases in zip(batch, link_documents(batch, text.aliases), strict=True):
            yield from _read_document(document, aliases, tally)
    counts.update({(language, what): count for what, count in tally.items()})


def _read_document(document: SplitText, aliases: Sequence[Mention], tally: Counter[str]) -> Iterator[tuple[Any, ...]]:
    """A sentence that is too long for a bag still stands in a passage, in parts."""
    split = document_split(document.text)
    given = None if document.names is None else sorted((*span, kind) for span, kind in document.names.items())
    tally[Counted.OWN_NAMES] += given is not None

    def row(start: int, end: int, sentences: Sequence[Span] | None) -> tuple[Any, ...]:
        names = None if given is None else within(given, start, end)
        return (
            document.language,
            document.text[start:end],
            document.source,
            split,
            sentences,
            within(aliases, start, end),
            names,
        )

    starts = [alias.start for alias in aliases]
    parts: list[Span] = []
    counts: list[int] = []  # of the aliases in each part
    for start, end in document.sentences:
        if end - start > MAX_SENTENCE_CHARACTERS:
            tally[Skipped.TOO_LONG] += 1
            long = list(bounded(document.text, (start, end), MAX_SENTENCE_CHARACTERS))
            parts += long
            counts += [bisect_left(starts, stop) - bisect_left(starts, first) for first, stop in long]
            continue
        own = aliases[bisect_left(starts, start) : bisect_left(starts, end)]
        parts.append((start, end))
        counts.append(len(own))
        if could_give_pair(own):
            tally[Counted.CANDIDATES] += 1
            yield row(start, end, None)
        else:
            tally[Skipped.FEW_ALIASES] += 1
    for first, stop in _passages(parts, map(bool, counts)) if len(aliases) > 1 else ():
        start, end = parts[first][0], parts[stop - 1][1]
        if could_give_pair(aliases[bisect_left(starts, start) : bisect_left(starts, end)]):
            yield row(start, end, [(a - start, b - start) for a, b in parts[first:stop]])


def _passages(sentences: Sequence[Span], has_name: Iterable[bool]) -> Iterator[tuple[int, int]]:
    """Ranges of sentences: a short document whole, and of a long one the stretches in which names stand close."""
    if sentences and sentences[-1][1] <= MAX_PASSAGE_CHARACTERS:
        yield 0, len(sentences)
        return
    first = last = None
    for number in (number for number, named in enumerate(has_name) if named):
        if first is None or last is None:
            first = number
        elif number - last > _LONGEST_GAP + 1 or sentences[number][1] - sentences[first][0] > MAX_PASSAGE_CHARACTERS:
            yield first, last + 1
            first = number
        last = number
    if first is not None and last is not None:
        yield first, last + 1
