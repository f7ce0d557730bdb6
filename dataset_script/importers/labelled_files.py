"""Reading a file of labelled sentences or documents. A new format is one reader and one entry in `FORMATS`."""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...common.files import place
from ..readers.pubtator import TITLE_LINE
from .brat import brat_records, from_brat, is_brat
from .docred import from_docred
from .fewrel import FEWREL_START, fewrel_records, from_fewrel
from .instances import Instance, in_plain_characters
from .labelled_documents import LabelledDocument
from .labelled_tables import from_table, has_header, table_records
from .nyt import from_nyt, has_nyt_lines, nyt_records
from .opennre import from_opennre, from_relx_distant
from .own_documents import from_own_document, own_records
from .prodigy import from_prodigy
from .pubtator import from_pubtator, pubtator_records
from .records import json_records, start_of
from .spert import from_spert
from .tacred import from_tacred
from .tagged import TAG, from_tagged, has_label_first, label_first_records, semeval_records

Labelled = Instance | LabelledDocument

_JSON = re.compile(r"\A\[\s*\{|^[ \t]*\{\s?[\"']", re.MULTILINE)
_FIRST_RECORDS = 5  # a faulty first line does not hide a file's format


class _Start:
    """The start of a file, by which its format is known."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, start_of(path)
        self.lines = [line for line in self.text.split("\n") if line.strip()] or [""]

    @functools.cached_property
    def objects(self) -> list[dict[str, Any]]:
        if not _JSON.search(self.text):
            return []
        with contextlib.closing(json_records(self.path)) as records:
            return [fields for _, fields in itertools.islice(records, _FIRST_RECORDS) if isinstance(fields, dict)]

    def has_keys(self, *keys: str) -> bool:
        return any(fields.keys() >= set(keys) for fields in self.objects)


class _Format(NamedTuple):
    test: Callable[[_Start], object]
    records: Callable[[Path], Iterable[tuple[int, Any]]]
    convert: Callable[[Any], Labelled]


# A file has the first format whose test it passes.
FORMATS = {
    "brat": _Format(lambda start: is_brat(start.path), brat_records, from_brat),
    "fewrel": _Format(lambda start: FEWREL_START.match(start.text), fewrel_records, from_fewrel),
    "opennre": _Format(lambda start: start.has_keys("h", "t"), json_records, from_opennre),
    "relx-distant": _Format(lambda start: start.has_keys("entity1_indices"), json_records, from_relx_distant),
    "tacred": _Format(lambda start: start.has_keys("subj_start"), json_records, from_tacred),
    "docred": _Format(lambda start: start.has_keys("vertexset"), json_records, from_docred),
    "spert": _Format(lambda start: start.has_keys("tokens", "entities", "relations"), json_records, from_spert),
    "prodigy": _Format(
        lambda start: start.has_keys("relations", "spans") or start.has_keys("relations", "answer"),
        json_records,
        from_prodigy,
    ),
    "documents": _Format(lambda start: start.has_keys("entities", "facts"), own_records, from_own_document),
    "tagged-json": _Format(lambda start: start.objects and TAG.search(start.text), json_records, from_tagged),
    "pubtator": _Format(lambda start: TITLE_LINE.match(start.text), pubtator_records, from_pubtator),
    "nyt": _Format(lambda start: has_nyt_lines(start.lines), nyt_records, from_nyt),
    "table": _Format(lambda start: not start.objects and has_header(start.path), table_records, from_table),
    "label-first": _Format(lambda start: has_label_first(start.lines), label_first_records, from_tagged),
    "semeval": _Format(lambda start: TAG.search(start.text), semeval_records, from_tagged),
}


def format_of(path: Path) -> str | None:
    start = _Start(path)
    return next((name for name, own in FORMATS.items() if own.test(start)), None)


def unknown_format(path: Path | str) -> str:
    return f"{path} is in none of the formats that disrex knows: {', '.join(FORMATS)}."


def read_labelled(path: Path, format_name: str) -> Generator[tuple[str, Labelled | UserError]]:
    """Each record's place and content. A fault in one record is yielded, and a fault in the file is raised."""
    _, records, convert = FORMATS[format_name]
    for number, (line, record) in enumerate(records(path), start=1):
        where = str(path) if format_name == "brat" else place(path, line)  # a brat document is the whole file
        if number > line:  # an array is often one long line
            where += f", item {number}"
        try:
            labelled = record if isinstance(record, UserError) else _checked(convert(record))
        except UserError as error:
            labelled = error
        except KeyError as error:
            labelled = UserError(f"expected the key {error}, as the format {format_name} has it")
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            labelled = UserError(f"expected the layout of the format {format_name} ({error})")
        yield where, labelled


def read_sentences(path: Path) -> Generator[Instance]:
    """The valid sentences of a file in any known format of sentences."""
    format_name = format_of(path)
    if not format_name:
        return
    for _, labelled in read_labelled(path, format_name):
        if isinstance(labelled, Instance):
            yield labelled


def _checked(labelled: Labelled) -> Labelled:
    if isinstance(labelled, LabelledDocument):
        return labelled
    if (labelled.head.start, labelled.head.end) == (labelled.tail.start, labelled.tail.end):
        raise UserError(f"the head and the tail are one and the same mention, {labelled.head.name!r:.100}")
    return in_plain_characters(labelled)
