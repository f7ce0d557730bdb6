"""The formats of text, and which of them a file has. A new one is a reader and a call of `register`."""

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ...common.errors import UserError
from ...common.files import open_bytes, plain_suffix
from . import mediawiki, records, wikiextractor
from .document import Document
from .markdown import MARKDOWN
from .pdf import PDF
from .pieces import LINES, ROW_GROUPS, Format, InputFile, refuse_archive
from .plain_text import PLAIN_TEXT
from .pubtator import PUBTATOR, TITLE_LINE
from .web_pages import HTML
from .word import WORD


class Request(NamedTuple):
    path: Path
    language: str  # in which wikitext is rendered
    column: str  # in which records hold their text


Reader = Format[Document] | Callable[[Request], Format[Document]]

BY_NAME: dict[str, Reader] = {}
BY_SUFFIX: dict[str, Reader] = {}

_BY_FIRST_LINE: dict[re.Pattern[str], Reader] = {}
_NO_PROSE = re.compile(r"\{\\rtf|<http\S+> <|\d{3,}:\d+:\D")  # RTF, N-Triples, and the index of a dump


def register(name: str, reader: Reader, *, suffixes: Iterable[str] = (), first_line: str | None = None) -> None:
    """Add a format of text, or replace one.

    Args:
        name: what `--format` calls it.
        reader: a `Format`, or a function that gives one for a `Request`.
        suffixes: those of its files, such as `.srt`.
        first_line: a regular expression that matches the start of its files, for those with no known suffix.
    """
    BY_NAME[name] = reader
    BY_SUFFIX.update({f".{suffix.lower().lstrip('.')}": reader for suffix in suffixes})
    if first_line:
        _BY_FIRST_LINE[re.compile(first_line)] = reader


def named_reader(name: str) -> Reader:
    if name not in BY_NAME:
        raise UserError(f"There is no format of text called {name!r}. The formats are {', '.join(BY_NAME)}.")
    return BY_NAME[name]


def text_format(file: InputFile | Path, language: str = "en", column: str = "text") -> Format[Document]:
    """The one that the user named, or else that of the file's suffix, or of its first line, or else plain text."""
    path, name = (file, None) if isinstance(file, Path) else (file.path, file.format)
    reader = named_reader(name) if name else BY_SUFFIX.get(plain_suffix(path)) or _by_first_line(path)
    return reader if isinstance(reader, Format) else reader(Request(path, language, column))


def _by_first_line(path: Path) -> Reader:
    refuse_archive(path)
    start = start_of(path)
    for pattern, reader in _BY_FIRST_LINE.items():
        if pattern.match(start):
            return reader
    if "\0" in start or _NO_PROSE.match(start):
        raise UserError(
            f"{path} is not plain UTF-8 text, nor in another format that disrex knows ({', '.join(BY_NAME)}). "
            "Save it in one of them."
        )
    return PLAIN_TEXT


def start_of(path: Path, size: int = 2**12) -> str:
    """From the first character that is not blank. Whether the file is UTF-8 is for its reader to say."""
    with open_bytes(path) as file:
        return file.read(size).decode("utf-8-sig", "replace").lstrip()


def _dump(request: Request) -> Format[Document]:
    return Format(functools.partial(mediawiki.read_dump, language=request.language), mediawiki.BETWEEN_PAGES)


def _json(request: Request) -> Format[Document]:
    """An array of records, one record over several lines, or a record a line."""
    line = start_of(request.path).partition("\n")[0].strip()
    if line.startswith("["):
        return Format(functools.partial(records.read_json_array, column=request.column), None)
    if line == "{":
        return Format(functools.partial(records.read_json_object, column=request.column), None)
    return Format(functools.partial(records.read_json_lines, column=request.column), LINES)


def _parquet(request: Request) -> Format[Document]:
    return Format(functools.partial(records.read_parquet, column=request.column), ROW_GROUPS)


def _table(request: Request) -> Format[Document]:
    return Format(functools.partial(records.read_csv, column=request.column), None)  # a cell may hold a line break


register("text", PLAIN_TEXT)
register("markdown", MARKDOWN, suffixes=[".md", ".markdown"])
register("pdf", PDF, suffixes=[".pdf"], first_line="%PDF-")
register("docx", WORD, suffixes=[".docx"])
register("html", HTML, suffixes=[".html", ".htm", ".xhtml"], first_line="(?i)<!doctype html|<html")
register("json", _json, suffixes=[".jsonl", ".ndjson", ".json"], first_line=r'(\[\s*)?\{\s*"')
register("csv", _table, suffixes=[".csv", ".tsv"])
register("parquet", _parquet, suffixes=[".parquet"])
register("pubtator", PUBTATOR, suffixes=[".pubtator"], first_line=TITLE_LINE.pattern)
register("mediawiki", _dump, first_line=r"<mediawiki|<\?xml")
register("wikiextractor", wikiextractor.WIKIEXTRACTOR, first_line=wikiextractor.DOC_START.pattern)
