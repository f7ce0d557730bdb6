"""Reading an import's files into rows: one for each labelled sentence, and one for each passage of a document."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from ...common.errors import UserError
from ...common.files import plain_name
from ...modeling.sentences import clean
from ..alignment.reading import document_split
from ..jobs.shards import Counts
from ..storage.record import SPLITS
from . import counted
from .document_passages import CleanDocument
from .import_inputs import LabelledFile
from .instances import Instance
from .labelled_documents import LabelledDocument
from .labelled_files import format_of, read_labelled, unknown_format
from .records import start_of

logger = logging.getLogger(__name__)

_SHARD_BYTES = 2**20  # smaller files share a shard, since brat has one for each document
_POSITIONS_PER_FILE = 2**40
_SPANS = pa.list_(pa.list_(pa.int32()))
_ENTITY = {"id": pa.string(), "name": pa.string(), "start": pa.int32(), "end": pa.int32()}
_PASSAGE = {
    "sentences": _SPANS,
    "entities": pa.list_(pa.struct({"id": pa.string(), "name": pa.string(), "type": pa.string(), "mentions": _SPANS})),
    "facts": pa.list_(pa.struct({"head": pa.int32(), "relation": pa.string(), "tail": pa.int32()})),
    "unsure": _SPANS,
}
# A passage's row has `passage`, and none of the columns after it.
ROWS = pa.schema(
    {"position": pa.int64()}
    | dict.fromkeys(("split", "language", "source", "text"), pa.string())
    | {"passage": pa.struct(_PASSAGE), "relation": pa.string(), "own_bag": pa.string()}
    | {f"{role}_{field}": kind for role in ("head", "tail") for field, kind in _ENTITY.items()}
)
_NO_PAIR = (None,) * (2 + 2 * len(_ENTITY))

Row = tuple[Any, ...]


class FileToRead(NamedTuple):
    number: int
    file: LabelledFile
    shown: str
    format_name: str | None
    skip_invalid: bool


def plan_shards(files: Sequence[FileToRead]) -> list[list[FileToRead]]:
    shards: list[list[FileToRead]] = []
    size = _SHARD_BYTES
    for own in files:
        own_size = own.file.path.stat().st_size
        if size + own_size > _SHARD_BYTES or not shards:
            shards.append([])
            size = 0
        shards[-1].append(own)
        size += own_size
    return shards


def read_shard(shard: Sequence[FileToRead], counts: Counts) -> Iterator[Row]:
    for own in shard:
        tally = Counter[str]()
        first_position = own.number * _POSITIONS_PER_FILE
        for position, row in enumerate(_read_file(own, tally), start=first_position):
            yield position, *row
        if not tally[counted.SENTENCES] + tally[counted.DOCUMENTS]:
            if not own.skip_invalid:
                raise UserError(f"{own.file.path} holds no sentence. --skip-invalid skips such files.")
            logger.warning("%s holds no valid line.", own.shown)
            tally[counted.INVALID_FILES] += 1
        counts.update({(counted.GROUP, what): count for what, count in tally.items() if count})


def _read_file(own: FileToRead, tally: Counter[str]) -> Iterator[Row]:
    path, split, language = own.file
    format_name = own.format_name or format_of(path)
    if not format_name:
        if not own.skip_invalid and start_of(path):
            raise UserError(f"{unknown_format(path)} If it is in one, name that with --format to see what is wrong.")
        return
    name = clean(plain_name(path))
    for number, (where, labelled) in enumerate(read_labelled(path, format_name)):
        try:
            if isinstance(labelled, UserError):
                raise labelled
            origin = split, labelled.language or language, clean(labelled.source or "") or name
            if isinstance(labelled, Instance):
                bag = f"row {number}" if labelled.is_alone else labelled.bag
                tally[counted.WITH_EMPTY_MENTION] += not (labelled.head.name and labelled.tail.name)
                yield *origin, *_sentence(labelled, bag and f"{own.number} {bag}")
                tally[counted.SENTENCES] += 1
            else:
                yield from _document_rows(labelled, origin, f"{own.number} {number}", tally)
        except UserError as error:
            if not own.skip_invalid:
                raise UserError(f"{where}: {str(error).removesuffix('.')}. --skip-invalid skips such rows.") from None
            tally[counted.INVALID] += 1


def _sentence(instance: Instance, bag: str | None) -> Row:
    return instance.text, None, instance.relation, bag, *instance.head, *instance.tail


def _document_rows(
    document: LabelledDocument, origin: tuple[str | None, str, str], key: str, tally: Counter[str]
) -> Iterator[Row]:
    """A document stays in one split, so that no model is scored on text that it has learnt from."""
    if document.entities and not any(entity.mentions for entity in document.entities):
        raise UserError('a document needs its "text", and its entities their "mentions" in it')
    split, language, source = origin
    cleaned = CleanDocument(document, language)
    origin = split or SPLITS[document_split(cleaned.text)], language, source
    for passage in cleaned.passages(document.left_out):
        yield *origin, *passage, *_NO_PAIR
    for instance in cleaned.instances():
        yield *origin, *_sentence(instance, f"{key} {instance.bag}")
    tally[counted.DOCUMENTS] += 1
    tally.update(document.left_out)
