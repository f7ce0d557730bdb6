"""Reading plain text, and undoing its hard wrapping."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .document import Document
from .long_documents import PART_CHARACTERS
from .pieces import Format, Piece

_WINDOW_LINES = 1_000
_PARAGRAPH_LINES = 10_000  # a longer paragraph ends with the next line that ends a sentence
_WIDTHS = range(30, 133)
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？:][\s"'»”’)\]]*$""")
_STOP = re.compile(r"[.!?](?= |$)")
_ENDS_MIDWAY = re.compile(r"(,| [a-zà-ÿ]{1,3})$")  # a comma, or a word such as "of" or "in"


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """Each paragraph is a document."""
    with piece.open() as lines:
        yield from (Document(paragraph, piece.file.name) for paragraph in _unwrap(lines))


# After a blank line or a full stop, if one is near.
PLAIN_TEXT = Format(_read, re.compile(rb"(?s)\A(?:.{0,8000}?\n\r?\n|.{0,8000}?[.!?]\r?\n|[^\n]*\n)"))


def _unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Paragraphs. Each line is one, unless the text around it shows that it was wrapped at a fixed width."""
    paragraph = []
    for window in _windows(map(str.strip, lines)):
        width = _wrapping_width(window)
        for line in window:
            goes_on = paragraph and width and _is_full(paragraph[-1], line, width)
            is_long = len(paragraph) >= _PARAGRAPH_LINES and _ENDS_SENTENCE.search(paragraph[-1])
            if paragraph and (is_long or not goes_on):
                yield " ".join(paragraph)
                paragraph = []
            if line:
                paragraph.append(line)
    if paragraph:
        yield " ".join(paragraph)


def _windows(lines: Iterable[str]) -> Iterator[list[str]]:
    window, size = [], 0
    for line in lines:
        window.append(line)
        size += len(line)
        if len(window) == _WINDOW_LINES or size >= PART_CHARACTERS:
            yield window
            window, size = [], 0
    yield window


def _wrapping_width(lines: Sequence[str]) -> int | None:
    """Text is wrapped if its full lines often break where no sentence, heading or list item could end."""
    lengths = sorted(len(line) for line in lines if line) or [0]
    width = lengths[len(lengths) * 95 // 100]  # a long address may stick out
    if width not in _WIDTHS:
        return None
    full = [(line, following) for line, following in itertools.pairwise(lines) if _is_full(line, following, width)]
    if not any(line[:1].isupper() for line in lines):
        return width if _is_wrapped_without_capitals(lines, width) else None
    midway = sum(
        not _ENDS_SENTENCE.search(line) and bool(_ENDS_MIDWAY.search(line) or following[0].islower())
        for line, following in full
    )
    return width if midway > len(full) / 4 else None


def _is_wrapped_without_capitals(lines: Sequence[str], width: int) -> bool:
    """There any line might start a sentence. So the text must use stops, and the lines that lack one must be full."""
    pairs = [(line, following) for line, following in itertools.pairwise(lines) if line and following]
    are_full = [_is_full(line, following, width) for line, following in pairs if not _ENDS_SENTENCE.search(line)]
    stops = sum(len(_STOP.findall(line)) for line in lines)
    return stops > len(are_full) / 10 and sum(are_full) > max(0.8 * len(are_full), len(pairs) / 4)


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next word would hardly have fitted. The margin allows for proportional type."""
    return bool(line and following) and len(line) + 1 + len(following.partition(" ")[0]) > 0.85 * width
