"""Reading PDFs: PDFium gives each page's characters in the order of their drawing, and here they become lines."""

import ctypes
import math
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...common.errors import UserError
from ..tallies import Skipped
from .confined import MIB, Limits, parse_confined
from .document import Document
from .pdf_layout import Line, paragraphs_of
from .pieces import Format, Piece
from .wrapped_lines import join_lines

_LIMITS = Limits(512 * MIB, seconds_a_mib=20)
_FINAL_HYPHEN = "\x02"  # PDFium's, which also stands for the line break after it
_STRETCH = re.compile(rf"[^\s{_FINAL_HYPHEN}](?:[^\r\n{_FINAL_HYPHEN}]*[^\s{_FINAL_HYPHEN}])?{_FINAL_HYPHEN}?")
# Figures after a word or a stop. If they are raised, they point to a note. Those after "km" are a power.
_NOTE_MARK = re.compile(
    r"(?:(?<=[^\W\d_]{3})|(?<=[^\d\s][.,;:)”’\"])|(?<=\d{4}[.,]))(?:\r\n)?(\d{1,3}(?:[,–-]\d{1,3})*)"
)
_DROPPED = "\0"
_BLANKS = (" ", "\t", "\xa0", _DROPPED)
_LEAST_DROP = 0.8  # from one line to the next, in multiples of their size


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """A file is one document."""
    text, empty_pages = parse_confined(_text, piece, _LIMITS)
    tally[Skipped.SCANNED_PAGE] += empty_pages
    yield Document(text, piece.file.name)


PDF = Format(_read, None)


def _text(content: bytes) -> tuple[str, int]:
    """With the number of pages that have none."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UserError("has a password. Save a copy without one.") from None
        raise UserError("is damaged, cut off or not a PDF.") from None
    pages = []
    with document:
        for page in document:
            pages.append(_Characters(page.get_textpage(), pypdfium2.raw).lines())
            page.close()
    text = "\n".join(join_lines(paragraphs_of(pages)))
    if not any(map(str.isalpha, text)):
        raise UserError("has no text, and may be a scan. Have an OCR program add its text.")
    return text, pages.count([])


class _Characters:
    """Those of one page."""

    def __init__(self, page: Any, pdfium: Any) -> None:
        self._page, self._handle, self._pdfium = page, page.raw, pdfium

    def lines(self) -> list[Line]:
        codes = (self._pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(self._page.count_chars()))
        text = "".join(chr(code) if code < 0x110000 else _DROPPED for code in codes)
        text = _NOTE_MARK.sub(self._unless_raised, text)
        lines: list[Line] = []
        for stretch in _STRETCH.finditer(text):
            for places in self._rows([place for place in range(*stretch.span()) if text[place] not in _BLANKS]):
                line = self._line(text[places[0] : places[-1] + 1], places)
                if lines and lines[-1].goes_on_with(line):  # PDFium ends a line at each subscript
                    lines[-1] = lines[-1].extended(line)
                else:
                    lines.append(line)
        return lines

    def _rows(self, places: list[int]) -> list[list[int]]:
        """PDFium runs lines together that stand very close."""
        if not places:
            return []
        size, angle = self._type(places[0])
        if abs(self._origin(places[0], angle)[1] - self._origin(places[-1], angle)[1]) < _LEAST_DROP * size:
            return [places]
        rows, height = [], math.inf
        for place in places:
            previous, height = height, self._origin(place, angle)[1]
            if abs(previous - height) >= _LEAST_DROP * size:
                rows.append([])
            rows[-1].append(place)
        return rows

    def _unless_raised(self, mark: re.Match[str]) -> str:
        before = mark.start() - 1
        size, angle = self._type(before)
        rise = self._origin(mark.start(1), angle)[1] - self._origin(before, angle)[1]
        return _DROPPED * len(mark[0]) if 0.2 * size < rise < size else mark[0]

    def _line(self, text: str, places: list[int]) -> Line:
        """Its size and height are those of most of its letters, which stand at `places`."""
        sample = places[:: math.ceil(len(places) / 5)]
        size, angle = statistics.median_high(map(self._type, sample))
        origins = [self._origin(place, angle) for place in (*sample, places[-1])]
        across = [x for x, _ in origins]
        baseline = statistics.median_low(y for _, y in origins)
        text = text.replace(_DROPPED, "").replace(_FINAL_HYPHEN, "-")
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Line(text, min(across), max(across) + size / 2, baseline, size, angle)

    def _type(self, place: int) -> tuple[float, int]:
        """A character's size in points, and the angle of its line in degrees."""
        matrix = self._pdfium.FS_MATRIX()
        self._pdfium.FPDFText_GetMatrix(self._handle, place, matrix)
        size = abs(self._pdfium.FPDFText_GetFontSize(self._handle, place)) * math.hypot(matrix.c, matrix.d)
        return size or 1.0, round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) * 90 % 360

    def _origin(self, place: int, angle: int) -> tuple[float, float]:
        """On a page that is turned so that the character stands upright."""
        x, y = ctypes.c_double(), ctypes.c_double()
        self._pdfium.FPDFText_GetCharOrigin(self._handle, place, x, y)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        return x.value * cos + y.value * sin, y.value * cos - x.value * sin
