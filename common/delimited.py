"""Splitting the lines of a CSV or TSV file into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .errors import UserError

DELIMITERS = "\t,;|"

Row = tuple[int, list[str]]  # the number of its first line, and its cells

# A quoted cell may hold tabs or line breaks, but with both it has swallowed other rows.
_QUOTED_ON_ONE_LINE = r'"(?:[^"\n]++|"")*+"'
_QUOTE_LEFT_OPEN = r'"(?:[^"\t]++|"")*+'
_UNQUOTED = r' *+[^"\t\n][^\t\n]*+| *+'
_CELL = rf'(?:{_QUOTED_ON_ONE_LINE}|{_QUOTE_LEFT_OPEN}"|{_UNQUOTED})(?![^\t\n])'
_WHOLE_ROW = re.compile(rf"(?>{_CELL}\t)*+{_CELL}\n?")
_UNFINISHED_ROW = re.compile(rf"(?>{_CELL}\t)*+{_QUOTE_LEFT_OPEN}")
_MAX_ROW_LINES = 1_000

csv.field_size_limit(2**26)


def read_cells(path: Path, lines: Iterable[str], delimiter: str, skipped: int = 0) -> Iterator[Row]:
    """The rows that are not blank. `skipped` lines of the file stand before `lines`."""
    reader = _reader(lines, delimiter, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if not is_blank(cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: a quotation mark is out of place ({error}).") from error


def first_cells(lines: Iterable[str], delimiter: str) -> list[str]:
    """The first row that is not blank. Faulty quotes pass, since the delimiter may be the wrong one."""
    for cells in _reader(lines, delimiter, strict=False):
        if not is_blank(cells):
            return cells
    return []


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


def count_filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    if delimiter == "\t":
        lines = _quoted_properly(lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _quoted_properly(lines: Iterable[str]) -> Iterator[str]:
    """Spreadsheets quote the cells of a TSV file, but most programs do not: there a quotation mark is only text."""
    remaining = iter(lines)
    put_back = deque[str]()

    def next_line() -> str:
        return put_back.popleft() if put_back else next(remaining, "")

    for line in iter(next_line, ""):
        if '"' not in line:
            yield line
            continue
        row = [line]
        while row[-1] and len(row) < _MAX_ROW_LINES and _UNFINISHED_ROW.fullmatch("".join(row)):
            row.append(next_line())
        if _WHOLE_ROW.fullmatch("".join(row)):
            yield from row
        else:
            put_back.extendleft(reversed(row[1:]))
            cells = line.rstrip("\n").split("\t")
            yield "\t".join(map(_quoted, cells))


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
