"""Reading the prose of Markdown: paragraphs, list items and quotations, without their markup."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .document import MAX_DOCUMENT_CHARACTERS, Document
from .pieces import Format, Piece

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n[\w-]+ *[:=].*?\n\1 *$", re.DOTALL | re.MULTILINE)
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """A file is one document."""
    with piece.open() as file:
        text = file.read(MAX_DOCUMENT_CHARACTERS + 1)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        tally["skipped: too large"] += 1
        return
    blocks = itertools.pairwise(_parser().parse(_FRONT_MATTER.sub("", text)))
    paragraphs = (inline.children or [] for opening, inline in blocks if opening.type == "paragraph_open")
    yield Document("\n".join("".join(map(_shown, tokens)) for tokens in paragraphs), piece.file.name)


MARKDOWN = Format(_read, None)


@functools.cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _shown(token: Token) -> str:
    if token.type == "html_inline":
        return " " if token.content.lower().startswith("<br") else ""
    return token.content if token.type in ("text", "code_inline") else _BREAKS.get(token.type, "")
