"""Reading JSON records as a table: an array of them, as Wikidata's query service saves it, or one a line."""

import itertools
import json
from collections.abc import Callable, Iterator
from typing import Any

from ...common.errors import UserError
from ...common.files import MAX_RECORD_BYTES
from ...common.json_lines import array_items, json_objects
from ..readers.pieces import Piece, first_line
from .sheets import Sheet, as_cell

_MAX_JSON_CHARACTERS = 2**28
_MAX_KEYS = 1_000  # each record becomes a row with a cell for every key
_RECORDS_FOR_HEADER = 10_000  # a record leaves out the keys for which it has no value


def json_sheets(piece: Piece) -> Iterator[Sheet]:
    records = _records(piece)
    first = list(itertools.islice(records, _RECORDS_FOR_HEADER))
    header = list(dict.fromkeys(key for _, record in first for key in record))
    if len(header) > _MAX_KEYS:
        raise UserError(f"The records in {piece.path} have more than {_MAX_KEYS:,} different keys, which is the limit.")
    rows = ((line, [_cell(record.get(key)) for key in header]) for line, record in itertools.chain(first, records))
    yield Sheet(str(piece.path), "line", itertools.chain([(1, header)], rows))


def load_json(piece: Piece, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """A file that is one JSON value."""
    with piece.open() as text:
        content = text.read(_MAX_JSON_CHARACTERS + 1)
    if len(content) > _MAX_JSON_CHARACTERS:
        raise UserError(
            f"{piece.path} has more than {_MAX_JSON_CHARACTERS >> 20} MiB of JSON, which is the limit. Export it as "
            "N-Triples, Turtle or TSV, which have none."
        )
    try:
        return json.loads(content, object_hook=object_hook)
    except json.JSONDecodeError as error:
        raise UserError(f"{piece.at(error.lineno)}: the JSON is damaged or cut off ({error.msg}).") from None
    except RecursionError:
        raise UserError(f"{piece.path}: the JSON is nested too deeply.") from None


def _records(piece: Piece) -> Iterator[tuple[int, dict[str, Any]]]:
    with piece.open() as text:
        if not first_line(piece.path).startswith("["):
            yield from json_objects(text, piece.at)
            return
        for line, record, number in array_items(text, piece.at, MAX_RECORD_BYTES):
            if not isinstance(record, dict):
                where = f"{piece.at(line)}, item {number}"
                raise UserError(f"{where}: expected an object with the keys head, relation and tail.")
            yield line, record


def _cell(value: Any) -> str:
    """A list holds aliases or types."""
    if isinstance(value, list):
        return "|".join(map(_cell, value))
    return "" if isinstance(value, dict) else as_cell(value)
