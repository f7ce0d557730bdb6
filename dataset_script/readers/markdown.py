"""Reading the prose of Markdown: paragraphs, list items and quotations, without their markup."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...common.files import read_whole
from .document import Document
from .long_documents import part_end
from .pieces import Format, Piece

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+) *\n(#.*\n)*+[\w -]+[:=].*\n(.*\n)*?(\1|\.\.\.) *$", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]{1,50}\]:?")
_AFTER_MARKUP = re.compile(r"(?<=[#*>+-])\xa0")
_NO_PROSE = re.compile(r"\s*<(!--|\?|script|style|pre|table|thead|tbody|tr|td|th|h[1-6])(?!\w)", re.IGNORECASE)
_BLOCK_END = re.compile(r"</(p|div|li|summary|td|th|h[1-6])>", re.IGNORECASE)
_WIKI_LINK = re.compile(r"(?P<embedded>!?)\[\[(?P<page>[^\[\]|]+)(?:\|(?P<words>[^\[\]]*))?\]\]")
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """A file is one document. A very long one is parsed in parts, since its tokens take far more memory than it."""
    with piece.open() as file:
        text = read_whole(file, piece.path)
    text = _AFTER_MARKUP.sub(" ", _FOOTNOTE_MARK.sub("", _FRONT_MATTER.sub("", text)))
    start, fence = 0, ""
    while True:
        end = part_end(text, start, "")
        part = fence + text[start:end]
        tokens = _parser().parse(part)
        paragraphs = (_paragraph(inline.children or []) for inline in _prose(tokens))
        yield Document("\n".join(paragraphs), piece.file.name)
        if end == len(text):
            return
        start, fence = end, _open_fence(part, tokens)


MARKDOWN = Format(_read, None)


@functools.cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _open_fence(part: str, tokens: Sequence[Token]) -> str:
    """The line that opened a block of code, if the part ends inside one."""
    is_open = tokens and tokens[-1].type == "fence" and part.endswith(tokens[-1].content)
    return f"{tokens[-1].markup}\n" if is_open else ""


def _prose(tokens: Sequence[Token]) -> Iterator[Token]:
    for place, token in enumerate(tokens):
        if token.type == "paragraph_open":
            yield tokens[place + 1]
        elif token.type == "html_block" and not _NO_PROSE.match(token.content):  # it runs on to the next blank line
            yield from _parser().parseInline(token.content)


def _paragraph(tokens: Sequence[Token]) -> str:
    """Double brackets are a link, as in Obsidian and GitHub's wikis, except in code."""
    runs = []
    for is_code, run in itertools.groupby(tokens, lambda token: token.type == "code_inline"):
        text = "".join(map(_shown, run))
        runs.append(text if is_code else _WIKI_LINK.sub(_link_words, text))
    return "".join(runs)


def _link_words(link: re.Match[str]) -> str:
    """`[[a]]` and `[[a#section]]` read as a, and `[[a|b]]` as b. An embedded file has no words."""
    if link["embedded"]:
        return ""
    page, _, section = link["page"].partition("#")
    return link["words"] or (page if section else link["page"]) or section


def _shown(token: Token) -> str:
    if token.type == "html_inline":
        return " " if token.content.lower().startswith("<br") else "\n" if _BLOCK_END.match(token.content) else ""
    return token.content if token.type in ("text", "code_inline") else _BREAKS.get(token.type, "")
