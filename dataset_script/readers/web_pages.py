"""Reading the text that a web page shows, without its menus, forms and code."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...common.errors import UserError
from .confined import MIB, Limits, parse_confined
from .document import Document
from .pieces import Format, Piece

_LIMITS = Limits(64 * MIB, seconds_a_mib=1)
_UNREAD = """
    script, style, template, noscript, iframe, object, svg, canvas, audio, video, annotation, rt, rp, del, s,
    button, select, textarea, label, dialog, pre > code, sup:has(a), a[href^="#"] > sup,
    [hidden]:not([hidden="until-found"]), [style*="display:none"], [style*="display: none"],
    nav, footer, body > header:has(nav), aside:not(article aside, main aside),
    [role="navigation"], [role="banner"], [role="contentinfo"], [role="search"], [role="dialog"]
"""
_GENERATED = 'meta[name="generator"][content^="disrex"]'
_BLOCK = re.compile(
    "address|article|aside|blockquote|br|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|form|h[1-6]"
    "|header|hr|legend|li|main|ol|p|pre|section|summary|table|td|th|tr|ul"
)
_LETTER = re.compile(r"[^\W\d_]")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    yield Document(parse_confined(_text, piece, _LIMITS), piece.file.name)


HTML = Format(_read, None)


def _text(content: bytes) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(content, encoding=True)
    if page.css_first(_GENERATED):
        raise UserError("is a page of disrex's results, and no text to read.")
    if page.body is None:  # it only has frames
        return ""
    for node in page.body.css(_UNREAD):
        node.decompose(recursive=False)
    text = "\n".join(_paragraphs(page.body))
    if "\ufffd" in text and "\ufffd".encode() not in content:
        raise UserError("is not UTF-8 text, nor in an encoding that it declares. Save the file as UTF-8.")
    return text


def _paragraphs(body: Any) -> Iterator[str]:
    """One whose words are all links is an item of a menu."""
    texts, is_prose = [], False
    for text, in_link in _runs(body):
        if text is not None:
            texts.append(text)
            is_prose = is_prose or (not in_link and bool(_LETTER.search(text)))
            continue
        if is_prose:
            yield " ".join("".join(texts).split())
        texts, is_prose = [], False


def _runs(body: Any) -> Iterator[tuple[str | None, bool]]:
    """Each stretch of text and whether it is in a link, with None where a paragraph ends."""
    waiting = [(None, False, False), (body, False, False)]
    while waiting:
        node, in_link, in_pre = waiting.pop()
        if node is None:
            yield None, False
        elif node.is_text_node:
            first, *others = _BLANK_LINE.split(node.text_content) if in_pre else [node.text_content]
            yield first, in_link
            for text in others:
                yield from ((None, False), (text, in_link))
        elif node.is_element_node:
            if _BLOCK.fullmatch(node.tag):
                yield None, False
                waiting.append((None, False, False))
            in_link = in_link or (node.tag == "a" and "href" in node.attrs)
            in_pre = in_pre or node.tag == "pre"
            waiting += ((child, in_link, in_pre) for child in reversed(list(node.iter(include_text=True))))
