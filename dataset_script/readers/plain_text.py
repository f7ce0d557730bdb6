"""Reading plain text, and undoing its hard wrapping."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .document import Document
from .pieces import Format, Piece

_WINDOW_LINES = 1_000
_WIDTHS = range(30, 133)
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？:][\s"'»”’)\]]*$""")
_ENDS_MIDWAY = re.compile(r"(,| [a-zà-ÿ]{1,3})$")  # a comma, or a word such as "of" or "in"


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """Each paragraph is a document."""
    with piece.open() as lines:
        yield from (Document(paragraph, piece.file.name) for paragraph in _unwrap(lines))


# After a blank line or a full stop, if one is near.
PLAIN_TEXT = Format(_read, re.compile(rb"(?s)\A(?:.{0,8000}?\n\r?\n|.{0,8000}?[.!?]\r?\n|[^\n]*\n)"))


def _unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Paragraphs. Each line is one, unless the text around it shows that it was wrapped at a fixed width."""
    remaining, paragraph = map(str.strip, lines), []
    while window := list(itertools.islice(remaining, _WINDOW_LINES)):
        width = _wrapping_width(window)
        for line in window:
            if paragraph and not (width and _is_full(paragraph[-1], line, width)):
                yield " ".join(paragraph)
                paragraph = []
            if line:
                paragraph.append(line)
    if paragraph:
        yield " ".join(paragraph)


def _wrapping_width(lines: Sequence[str]) -> int | None:
    """Text is wrapped if its full lines often break where no sentence, heading or list item could end."""
    lengths = sorted(len(line) for line in lines if line) or [0]
    width = lengths[len(lengths) * 95 // 100]  # a long address may stick out
    if width not in _WIDTHS:
        return None
    full = [(line, following) for line, following in itertools.pairwise(lines) if _is_full(line, following, width)]
    is_cased = any(line[:1].isupper() for line in lines)
    midway = sum(
        not _ENDS_SENTENCE.search(line) and bool(_ENDS_MIDWAY.search(line) or following[0].islower())
        for line, following in full
    )
    return width if is_cased and midway > len(full) / 4 else None


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next word would hardly have fitted. The margin allows for proportional type."""
    return bool(line and following) and len(line) + 1 + len(following.partition(" ")[0]) > 0.85 * width
