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
from .pubtator import PUBTATOR, TEXT_LINE_START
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
_TAG = re.compile(r"<[!A-Za-z][^<>]*>")
_WEB_PAGE = r"(?is)(<\?xml[^>]*>\s*|<!--.*?-->\s*)*+(<!doctype html|<html)"
_SEARCHED_BYTES = 2**16
_SIGNS = {
    # A header: the names of columns with no space between them, or the one column of text.
    "csv": re.compile(r'\A(?:[^\n.,;\t]{0,80}(?:[,;](?!\s|\d{3}\b)|\t)|"?text"?\r?\n)', re.IGNORECASE),
    # Front matter, a heading, a block of code, a link or bold type.
    "markdown": re.compile(r"\A---\r?\n|^#{1,6} |^```|\]\(\S{1,2000}\)|\[\[\w|\*\*\w", re.MULTILINE),
}


def register(name: str, reader: Reader, *, suffixes: Iterable[str] = (), first_line: str | None = None) -> None:
    """Add a format of text, or replace one.

    Args:
        name: what `--format` calls it.
        reader: a `Format`, or a function that gives one for a `Request`.
        suffixes: those of its files, such as `.srt`.
        first_line: a regular expression that matches the start of its files, for those with no known suffix.

    Example:
        >>> def read_lines(piece, tally):
        ...     with piece.open() as lines:
        ...         yield from (Document(line, source=piece.file.name) for line in lines)
        >>> register("lines", Format(read_lines, boundary=None), suffixes=[".lines"])
        >>> text_format(Path("notes.lines")).read is read_lines
        True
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


def check_suffixless(path: Path) -> None:
    """Refuse a pipe or a download that would be read as plain text, but may be a table or Markdown.

    Only a suffix tells those from prose, so the user must say which it is.
    """
    if text_format(path) is not PLAIN_TEXT:
        return
    start = start_of(path, _SEARCHED_BYTES)
    for name, sign in _SIGNS.items():
        if sign.search(start):
            raise UserError(
                f"{path} has no suffix to tell its format, and looks like {name}. Pass --text-format {name}, or "
                "--text-format text to read it as it stands."
            )


def _by_first_line(path: Path) -> Reader:
    refuse_archive(path)
    start = start_of(path)
    for pattern, reader in _BY_FIRST_LINE.items():
        if pattern.match(start):
            return reader
    is_markup = _TAG.match(start) and plain_suffix(path) != ".txt"
    if is_markup or "\0" in start or _NO_PROSE.match(start):
        raise UserError(
            f"{path} is not plain UTF-8 text, and neither its suffix nor its first line shows another format. If it "
            f"is {', '.join(BY_NAME)}, say which with --text-format. Otherwise save it as one of them, uncompressed."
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
register("html", HTML, suffixes=[".html", ".htm", ".xhtml"], first_line=_WEB_PAGE)
register("json", _json, suffixes=[".jsonl", ".ndjson", ".json"], first_line=r'(\[\s*)?\{\s*"')
register("csv", _table, suffixes=[".csv", ".tsv"])
register("parquet", _parquet, suffixes=[".parquet"], first_line=r"PAR1\x15")
register("pubtator", PUBTATOR, suffixes=[".pubtator"], first_line=TEXT_LINE_START)
register("mediawiki", _dump, first_line=r"<mediawiki|<\?xml")
register("wikiextractor", wikiextractor.WIKIEXTRACTOR, first_line=wikiextractor.DOC_START.pattern)
