"""From the lines on a PDF's pages to its paragraphs, which go on past page numbers, notes and captions."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

_ENDS_SENTENCE = regex.compile(r"""[\p{Sentence_Terminal}…:][\s"'»”’)\]」』]*$""")
_STOP = regex.compile(r"\p{Sentence_Terminal}(?!\d)")
_ITEM = re.compile(r"[•◦▪■●○‣·\ue000-\uf8ff]|[-*] |\(?(\d{1,2}|[a-z])\) |\[\d+\] [A-Z]")
_CAPTION = re.compile(r"(Fig|FIG|Tab|TAB|Abb|Cuadro|Рис|Табл|[图図表])\w{0,7}\.? ?[\dIVX]")
_PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]+\.? )?\d{1,4}(?:(?: ?/ ?| \w{1,3} )\d{1,4})?[^\w.]*|\W*[ivx]{1,5}[^\w.]*")
_MARGIN_ROWS = 3  # of a header or a footer, at most
_FULL = 0.85  # of a column's width; the rest allows for an indent and a ragged edge
_COLUMN_LINES = 4  # fewer do not show how wide their column is
_NARROWEST_COLUMN = 10  # times the size of its type
_REACH = 100  # the paragraphs that may stand between the two parts of another


class Line(NamedTuple):
    """In points from the page's lower left corner, once that is turned by `angle`."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int

    @property
    def width(self) -> float:
        return self.right - self.left

    def has_type_of(self, other: "Line") -> bool:
        return self.angle == other.angle and abs(self.size - other.size) < 0.07 * self.size

    def goes_on_with(self, other: "Line") -> bool:
        size = max(self.size, other.size)
        gap = max(other.left - self.right, self.left - other.right)
        return self.angle == other.angle and abs(self.baseline - other.baseline) < 0.6 * size and gap < 2 * size

    def extended(self, other: "Line") -> "Line":
        is_apart = other.left - self.right > 0.2 * self.size and other.text[0] not in ".,;:)"
        text = self.text + " " * (is_apart or other.right < self.left) + other.text
        main = max(self, other, key=lambda line: line.width)
        return main._replace(text=text, left=min(self.left, other.left), right=max(self.right, other.right))

    def drop_to(self, other: "Line") -> float | None:
        """How far below it a line of the same column and type stands, in multiples of their size."""
        in_column = self.has_type_of(other) and other.left < self.right and self.left < other.right
        return (self.baseline - other.baseline) / self.size if in_column and other.baseline < self.baseline else None


class _Paragraph(NamedTuple):
    """Or the part of one that stands in one column."""

    lines: list[Line]
    page: int
    is_cut: bool  # its last line is full, as where a column ends


def paragraphs_of(pages: Sequence[Sequence[Line]]) -> list[list[str]]:
    """The lines of each paragraph."""
    lines = [line for page in pages for line in page]
    if not lines:
        return []
    longer_half = sorted(lines, key=lambda line: len(line.text))[len(lines) // 2 :]
    usual_width = statistics.median(line.width for line in longer_half)
    bodies, running = _without_margins(pages)
    parts = [
        paragraph
        for number, body in enumerate(bodies)
        for column in _columns(body)
        for paragraph in _paragraphs(column, number, usual_width)
    ]
    return [*_rejoined(parts), *([text] for text in running if _ENDS_SENTENCE.search(text))]


def _without_margins(pages: Sequence[Sequence[Line]]) -> tuple[list[list[Line]], list[str]]:
    """The pages without their numbers and the lines that recur above or below their bodies; and those, each once."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"^\d+|\d+$|\d+(?= ?/| \w{1,3} \d+$)", "0", line.text), round(line.baseline / 4)

    margins = [_margins(page) for page in pages]
    repeats = Counter(key(line) for margin in margins for line in margin)
    bodies, running = [], {}
    for page, margin in zip(pages, margins, strict=True):
        aside = {line for line in margin if repeats[key(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text)}
        bodies.append([line for line in page if line not in aside])
        running.update((line.text, None) for line in page if line in aside)
    return bodies, list(running)


def _margins(page: Sequence[Line]) -> set[Line]:
    """The few lines at the top and at the bottom that a gap parts from the others."""
    rows = sorted(page, key=lambda line: line.baseline)
    spacing, margins = _spacing(page), set(rows if len(rows) == 1 else ())
    for edge in (rows[: _MARGIN_ROWS + 1], rows[::-1][: _MARGIN_ROWS + 1]):
        for count, (outer, inner) in enumerate(itertools.pairwise(edge), start=1):
            if abs(outer.baseline - inner.baseline) > spacing * min(outer.size, inner.size):
                margins.update(edge[:count])
    return margins


def _spacing(page: Sequence[Line]) -> float:
    """The most that one line of a paragraph stands below another on this page, in multiples of their size."""
    drops = [drop for line, following in itertools.pairwise(page) if (drop := line.drop_to(following)) and drop < 3]
    return 1.3 * statistics.median_low(drops or [1.2])


def _columns(page: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of lines in one type, each straight below the last."""
    spacing, column = _spacing(page), []
    for line in page:
        drop = column[-1].drop_to(line) if column else 0
        if drop is None or drop > spacing:
            yield column
            column = []
        column.append(line)
    if column:
        yield column


def _paragraphs(column: Sequence[Line], page: int, usual_width: float) -> Iterator[_Paragraph]:
    width = max(line.width for line in column)
    if len(column) < _COLUMN_LINES or width < _NARROWEST_COLUMN * column[0].size:
        width = max(width, usual_width)
    are_labels = (_starts_capital(line) and not _STOP.search(line.text) for line in column)
    is_table = len(column) >= _COLUMN_LINES and all(are_labels)

    def is_full(line: Line, word: str) -> bool:
        """Whether the next word would hardly have fitted."""
        return not is_table and line.width * (1 + len(word) / len(line.text)) > _FULL * width

    lines = [column[0]]
    for line, following in itertools.pairwise(column):
        word = following.text.partition(" ")[0][:20]
        goes_on = is_full(line, word) or (following.text[0].islower() and not _ENDS_SENTENCE.search(line.text))
        if _ITEM.match(following.text) or not goes_on:
            yield _Paragraph(lines, page, is_cut=False)
            lines = []
        lines.append(following)
    yield _Paragraph(lines, page, is_cut=is_full(column[-1], " " * 8))


def _starts_capital(line: Line) -> bool:
    return line.text[0].isupper() or line.text[0].isdigit()


def _rejoined(parts: Sequence[_Paragraph]) -> Iterator[list[str]]:
    """Whatever stood between the parts of a paragraph follows it."""
    taken = set()
    for first in range(len(parts)):
        texts, place = [], first
        while place is not None and place not in taken:
            taken.add(place)
            texts += (line.text for line in parts[place].lines)
            place = _continuation(parts, place)
        if texts:
            yield texts


def _continuation(parts: Sequence[_Paragraph], place: int) -> int | None:
    """Where a paragraph that breaks off goes on: in the next prose of its type, on its page or the next with text."""
    part, last = parts[place], parts[place].lines[-1]
    if _ENDS_SENTENCE.search(last.text) and not part.is_cut:
        return None
    pages, after_heading = {part.page}, False
    for number, other in enumerate(parts[place + 1 : place + _REACH], start=place + 1):
        first = other.lines[0]
        pages.add(other.page)
        if len(pages) > 2:
            return None
        after_heading = after_heading or (first.angle == last.angle and first.size > 1.1 * last.size)
        is_label = _starts_capital(first) and not other.is_cut and not any(_STOP.search(x.text) for x in other.lines)
        if not first.has_type_of(last) or is_label or _CAPTION.match(first.text):
            continue
        if _ITEM.match(first.text):
            return None
        is_open = part.is_cut and not _ENDS_SENTENCE.search(last.text)
        if number > place + 1 and not is_open:  # right before the next, even a stop may be that of "Dr."
            return None
        in_new_column = other.page > part.page or first.baseline > last.baseline
        goes_on = first.text[0].islower() or (part.is_cut and in_new_column and not after_heading)
        return number if goes_on else None
    return None
