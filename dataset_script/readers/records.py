"""Reading documents that are records with a field of text: JSON, Parquet and CSV."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ...common.errors import UserError
from ...common.files import MAX_RECORD_BYTES, read_whole
from ...common.json_lines import array_items, json_object, json_objects
from ...common.tables import read_table
from .document import Document, public_source
from .given_names import NAME_FIELDS, read_names
from .pieces import Piece, open_parquet
from .wikiextractor import tidy_extracted

_SOURCES = ("url", "title", "id")
_LABELLED = {"h", "t", "relation"}  # the fields of OpenNRE's lines
_PARQUET_BATCH = 256
_WIKIPEDIA = re.compile(r"https?://[\w.-]+\.wikipedia\.org/")


def read_json_lines(piece: Piece, tally: Counter[str], column: str) -> Iterator[Document]:
    with piece.open() as lines:
        yield from (_from_json(record, piece, line, column) for line, record in json_objects(lines, piece.at))


def read_json_array(piece: Piece, tally: Counter[str], column: str) -> Iterator[Document]:
    with piece.open() as text:
        items = array_items(text, piece.at, MAX_RECORD_BYTES)
        yield from (_from_json(record, piece, line, column) for line, record, _ in items)


def read_json_object(piece: Piece, tally: Counter[str], column: str) -> Iterator[Document]:
    """A file that is one record, over several lines."""
    with piece.open() as text:
        yield _from_json(json_object(read_whole(text, piece.path), 1, piece.at), piece, 1, column)


def _from_json(record: Any, piece: Piece, line: int, column: str) -> Document:
    fields = {_key(key): value for key, value in record.items()} if isinstance(record, dict) else {}
    text = fields.get(_key(column), 0)
    if not isinstance(text, str | None):
        raise _no_text(piece.at(line), column, list(fields))
    if piece.file.is_optional and fields.keys() >= _LABELLED:
        raise UserError(f"{piece.path} holds labelled sentences. Name it alone to have it read as text.")
    document = _document(text, fields, piece, piece.at(line))
    if "revid" in fields and document.names is None:  # WikiExtractor's; names would lose their places
        return document._replace(text=tidy_extracted(document.text), is_wiki=True)
    return document


def read_parquet(piece: Piece, tally: Counter[str], column: str) -> Iterator[Document]:
    with open_parquet(piece.path) as file:
        names = {_key(name): name for name in file.schema_arrow.names}
        if _key(column) not in names:
            raise _no_text(str(piece.path), column, list(names))
        columns = {key: names[key] for key in (_key(column), *_SOURCES, *NAME_FIELDS) if key in names}
        groups = range(file.num_row_groups)[piece.start : piece.end]
        number = sum(file.metadata.row_group(group).num_rows for group in range(piece.start))
        for batch in file.iter_batches(_PARQUET_BATCH, groups, list(columns.values()), use_threads=False):
            for row in batch.to_pylist():
                number += 1
                fields = {key: row[name] for key, name in columns.items()}
                text = fields[_key(column)]
                if not isinstance(text, str | None):
                    raise _no_text(str(piece.path), column, list(names))
                yield _document(text, fields, piece, f"{piece.path}, row {number}")
    piece.file.check_unchanged()


def read_csv(piece: Piece, tally: Counter[str], column: str) -> Iterator[Document]:
    sources = [source for source in _SOURCES if source != column]
    for line, row in read_table(piece.path, dict.fromkeys((column, *sources), ()), optional=sources, verbatim=True):
        yield _document(row[column], row, piece, piece.at(line))
    piece.file.check_unchanged()


def _key(name: str) -> str:
    return name.strip().lower()


def _document(text: str | None, fields: Mapping[str, Any], piece: Piece, place: str) -> Document:
    given = (str(fields[key]).strip() for key in _SOURCES if fields.get(key) is not None)
    source = public_source(next(filter(None, given), None) or piece.file.name)
    names = read_names(fields, text or "", place)
    return Document(text or "", source, names, is_wiki=bool(_WIKIPEDIA.match(source)))


def _no_text(place: str, column: str, names: list[str]) -> UserError:
    others = f" --text-column can name another of: {', '.join(names[:20])}." if names else ""
    return UserError(f'{place}: expected a record with a "{column}" string.{others}')
