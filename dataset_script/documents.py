"""Readers: a text file becomes documents. A new format is one reader and one line in `_reader_for`."""

import html
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..common.errors import UserError
from ..common.files import open_text, plain_name
from .wrapping import unwrap


class Document(NamedTuple):
    text: str  # one paragraph a line
    source: str  # a URL, a title or a file's name; never a path


NumberedLines = Iterable[tuple[int, str]]
Reader = Callable[[NumberedLines, Path], Iterator[Document]]

_DOC_START = re.compile(r"<doc\b[^>]*\b(id|url|title)=")
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?=\s+\w+="|\s*>)')
_REFERENCE = re.compile(r"<ref\b[^<>/]*>[^<\n]*</ref>")
_TAG = re.compile(r"</?[a-zA-Z][^<>\n]*>")
_JSON_OBJECT = re.compile(r'\{\s*"')
_OTHER_FORMAT = re.compile(r'<\?xml|<mediawiki|<!doctype|<html|%PDF|\[\s*\{\s*"', re.IGNORECASE)
_LOCAL_PATH = re.compile(r"file:|~?[/\\]|[A-Za-z]:[/\\]")


def read_documents(path: Path) -> Iterator[Document]:
    """The documents of a WikiExtractor, JSON Lines or plain text file, compressed or not."""
    with open_text(path) as file:
        lines = itertools.dropwhile(lambda line: not line[1].strip(), enumerate(file, start=1))
        if first := next(lines, None):
            yield from _reader_for(path, first[1].lstrip())(itertools.chain([first], lines), path)


def _reader_for(path: Path, first_line: str) -> Reader:
    # WikiExtractor's files have no suffix in either of their forms, so the first line has a say.
    suffix = Path(plain_name(path)).suffix.lower()
    if _DOC_START.match(first_line):
        return _read_wikiextractor
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_OBJECT.match(first_line):
        return _read_json_lines
    if suffix in (".csv", ".tsv") or _OTHER_FORMAT.match(first_line) or "\0" in first_line:
        raise UserError(f"{path} is not plain UTF-8 text, JSON Lines or WikiExtractor output. Convert it to one.")
    return _read_plain_text


def _read_wikiextractor(lines: NumberedLines, path: Path) -> Iterator[Document]:
    """`<doc>` files look like XML but are not: they have no root, and their text holds stray tags."""
    attributes: dict[str, str] | None = None
    body: list[str] = []
    for number, raw in lines:
        line = raw.strip()
        if line.startswith("<doc") and _DOC_START.match(line):
            if attributes is not None:
                raise UserError(f"{path}, line {number}: a <doc> starts before the last one has ended.")
            attributes, body = {key: html.unescape(value) for key, value in _ATTRIBUTE.findall(line)}, []
        elif line == "</doc>" and attributes is not None:
            title = attributes.get("title")
            text = "\n".join(body[1:] if body and html.unescape(body[0]) == title else body)
            yield Document(_from_wikiextractor(text), attributes.get("url") or title or plain_name(path))
            attributes = None
        elif line and attributes is None:
            raise UserError(f"{path}, line {number}: text stands outside any <doc>.")
        elif line:
            body.append(line)
    if attributes is not None:
        raise UserError(f"{path} is cut off: its last <doc> does not end.")


def _read_json_lines(lines: NumberedLines, path: Path) -> Iterator[Document]:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {number}: expected one JSON object a line ({error.msg}).") from error
        fields = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
        if "text" not in fields or not isinstance(fields["text"], str | None):
            raise UserError(f'{path}, line {number}: expected an object with a "text" string.')
        source = fields.get("url") or fields.get("title") or fields.get("id") or plain_name(path)
        text = fields["text"] or ""
        yield Document(_from_wikiextractor(text) if "revid" in fields else text, without_path(str(source)))


def _read_plain_text(lines: NumberedLines, path: Path) -> Iterator[Document]:
    """Each paragraph is a document."""
    source = plain_name(path)
    return (Document(paragraph, source) for paragraph in unwrap(line for _, line in lines))


def without_path(source: str) -> str:
    """Sources are published with the rows, so a local path gives way to its file's name."""
    return re.split(r"[/\\]", source)[-1] if _LOCAL_PATH.match(source) else source


def _from_wikiextractor(text: str) -> str:
    return _TAG.sub(" ", _REFERENCE.sub("", html.unescape(text)))
