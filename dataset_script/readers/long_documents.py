"""Cutting a very long document into parts, so that no later step has to hold it whole."""

from collections import deque
from collections.abc import Iterator

from ...modeling.sentences import sentence_spans
from ...modeling.spans import Span
from .document import Document

PART_CHARACTERS = 1_000_000

_REACH = 20_000  # how far back from a part's limit its end is looked for


def parts_of(document: Document, language: str) -> Iterator[Document]:
    """Each with the names that start in it. None of those is cut."""
    if len(document.text) <= PART_CHARACTERS:
        yield document
        return
    names = document.names or {}
    waiting = deque(sorted(names))
    start = 0
    while start < len(document.text):
        end = part_end(document.text, start, language)
        own: dict[Span, str | None] = {}
        while waiting and waiting[0][0] < end:
            first, last = waiting.popleft()
            own[first - start, last - start] = names[first, last]
            end = max(end, last)
        yield document._replace(text=document.text[start:end], names=None if document.names is None else own)
        start = end


def part_end(text: str, start: int, language: str) -> int:
    """Where the part from `start` ends: after a paragraph or a line if one is near, or else a sentence or a word."""
    limit = start + PART_CHARACTERS
    if len(text) <= limit:
        return len(text)
    offset = max(start, limit - _REACH)
    tail = text[offset:limit]
    last_sentence = max((first for first, _ in sentence_spans(tail, language)), default=0)
    cuts = tail.rfind("\n\n") + 1, tail.rfind("\n") + 1, last_sentence, tail.rfind(" ") + 1, len(tail)
    return offset + next(filter(None, cuts))
