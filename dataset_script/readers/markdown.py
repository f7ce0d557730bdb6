"""Reading the prose of Markdown: paragraphs, list items and quotations, without their markup."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .document import MAX_DOCUMENT_CHARACTERS, Document
from .pieces import Format, Piece

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+) *\n(#.*\n)*+[\w -]+[:=].*\n(.*\n)*?(\1|\.\.\.) *$", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]{1,50}\]:?")
_AFTER_MARKUP = re.compile(r"(?<=[#*>+-])\xa0")
_NO_PROSE = re.compile(r"\s*<(!--|\?|script|style|pre|table|thead|tbody|tr|td|th|h[1-6])(?!\w)", re.IGNORECASE)
_BLOCK_END = re.compile(r"</(p|div|li|summary|td|th|h[1-6])>", re.IGNORECASE)
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """A file is one document."""
    with piece.open() as file:
        text = file.read(MAX_DOCUMENT_CHARACTERS + 1)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        tally["skipped: too large"] += 1
        return
    text = _AFTER_MARKUP.sub(" ", _FOOTNOTE_MARK.sub("", _FRONT_MATTER.sub("", text)))
    paragraphs = ("".join(map(_shown, inline.children or [])) for inline in _prose(_parser().parse(text)))
    yield Document("\n".join(paragraphs), piece.file.name)


MARKDOWN = Format(_read, None)


@functools.cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _prose(tokens: Sequence[Token]) -> Iterator[Token]:
    for place, token in enumerate(tokens):
        if token.type == "paragraph_open":
            yield tokens[place + 1]
        elif token.type == "html_block" and not _NO_PROSE.match(token.content):  # it runs on to the next blank line
            yield from _parser().parseInline(token.content)


def _shown(token: Token) -> str:
    if token.type == "html_inline":
        return " " if token.content.lower().startswith("<br") else "\n" if _BLOCK_END.match(token.content) else ""
    return token.content if token.type in ("text", "code_inline") else _BREAKS.get(token.type, "")
