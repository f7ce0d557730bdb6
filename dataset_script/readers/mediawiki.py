"""Reading MediaWiki XML dumps of any schema. Their headers often name the wrong language, so it is not asked."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ...common.errors import UserError
from ...common.files import MAX_RECORD_BYTES, open_text
from ..tallies import Skipped
from .document import Document
from .pieces import Piece
from .wikitext import NestingError, render_wikitext

BETWEEN_PAGES = re.compile(rb"(?=<page>)")  # text cannot hold this: it is escaped

_CHUNK = 2**20
_REDIRECT = re.compile(r"\s*#[^\s\[:]+\s*:?\s*\[\[")
_NAMESPACE = re.compile(r"""<namespace [^<>]*?key=["'](-?\d+)["'][^<>]*>([^<>]+)</namespace>""")
_FILES_AND_CATEGORIES = ("6", "14")  # their namespaces' keys, on every wiki


def read_dump(piece: Piece, tally: Counter[str], language: str) -> Iterator[Document]:
    """The articles, each at its last revision."""
    header = _header(piece.path)
    if not piece.start and "<mediawiki" not in header:
        raise UserError(f"{piece.path} is XML, but not a MediaWiki dump. Convert it to plain text or JSON Lines.")
    namespaces = {html.unescape(name): key for key, name in _NAMESPACE.findall(header)}
    hidden = [name for name, key in namespaces.items() if key in _FILES_AND_CATEGORIES]
    for page in _pages(piece):
        title, revision = page.findtext("title", ""), [page, *page.findall("revision")][-1]
        text, namespace = revision.findtext("text", ""), page.findtext("ns")
        if namespace is None:  # before schema 0.6
            namespace = namespaces.get(title.partition(":")[0], "0") if ":" in title else "0"
        if namespace.strip() != "0" or revision.findtext("model", "wikitext") != "wikitext":
            tally[Skipped.NOT_AN_ARTICLE] += 1
        elif page.find("redirect") is not None or _REDIRECT.match(text):
            tally[Skipped.REDIRECT] += 1
        else:
            try:
                yield Document(render_wikitext(text, language, hidden), title, is_wiki=True)
            except NestingError:
                tally[Skipped.NESTED_TOO_DEEPLY] += 1


def _pages(piece: Piece) -> Iterator[ElementTree.Element]:
    """Each page is parsed alone, so a piece needs no header, and no entity that a header declares is expanded."""
    rest = ""
    with piece.open() as text:
        while chunk := text.read(_CHUNK):
            *pages, rest = (rest + chunk).split("</page>")
            if len(rest) > MAX_RECORD_BYTES:
                raise UserError(f"{piece.path} has a page of over {MAX_RECORD_BYTES >> 20} MiB. Is it a history dump?")
            for page in pages:
                try:
                    yield ElementTree.fromstring(f"<page>{page.partition('<page>')[2]}</page>")
                except ElementTree.ParseError as error:
                    title = page.partition("<title>")[2].partition("<")[0][:255]
                    raise UserError(f"{piece.path} is damaged in the page {title!r}: {error}") from error
    if "<page>" in rest or (piece.end is None and "</mediawiki>" not in rest):
        raise UserError(f"{piece.path} is cut off: it has no closing </mediawiki>. Download it again.")


def _header(path: Path) -> str:
    with open_text(path) as text:
        return text.read(2**16)
