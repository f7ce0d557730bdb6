"""Reading and writing tables as spreadsheets save and open them."""

import csv
import itertools
import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from .errors import UserError
from .files import open_text

_DELIMITERS = "\t,;"
_TITLE_LINES = 20  # the header is looked for this far down
_FORMULA = re.compile(r"(?![+-][0-9]+(\.[0-9]+)?\Z)'*[=+\-@\t\r]")  # -1 is only a number
# A quoted cell may hold tabs or line breaks, but with both it has swallowed other rows.
_CELL = r'(?:"(?:[^"\n]++|"")*+"|"(?:[^"\t]++|"")*+"| *+[^"\t\n][^\t\n]*+| *+)(?![^\t\n])'
_QUOTED_ROW = re.compile(rf"(?>{_CELL}\t)*+{_CELL}\n?")
_OPEN_ROW = re.compile(rf'(?>{_CELL}\t)*+"(?:[^"\t]++|"")*+')
_CELL_LINES = 1_000
csv.field_size_limit(2**26)

Columns = Mapping[str, Sequence[str]]  # our name for a column -> the other names that it may have


class NoHeaderError(UserError):
    """No row near the top of a table names the columns that are needed."""


class Table(NamedTuple):
    """Figures to show, in the terminal, on a page or on a card."""

    title: str
    rows: Sequence[Sequence[Any]]  # the header first
    note: str = ""


def show(value: Any) -> str:
    """A cell of a `Table` as text."""
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def read_table(
    path: Path, columns: Columns, *, optional: Collection[str] = (), headerless: bool = False, verbatim: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells, under our names for the columns. Other columns are ignored.

    The header gives the delimiter, and may stand below a title. With `headerless`, a file that has no header and
    exactly the required columns is read in their order. Cells are tidied unless `verbatim`.
    """
    required = [name for name in columns if name not in optional]
    with open_text(path) as text:
        top = list(itertools.islice(text, _TITLE_LINES))
        found = _find_header(top, columns, required) or (headerless and _without_header(top, required))
        if not found:
            first = next((f" It starts with {line.strip()[:80]!r}." for line in top if line.strip()), "")
            raise NoHeaderError(f"{path} needs a header row with the columns {', '.join(required)}.{first}")
        skipped, delimiter, places, width = found
        header = next(_reader([top[skipped - 1]], delimiter)) if skipped else None
        if skipped > 1 and _is_row(top[skipped - 2], top[skipped - 1], delimiter):
            raise UserError(
                f"{path}, line {skipped - 1}: this row stands above the header. Move the header to the top, or "
                "delete the line if it is a title."
            )
        least = max(places[name] for name in required) + 1
        for line, cells in read_cells(path, itertools.chain(top[skipped:], text), delimiter, skipped):
            if len(cells) != width:
                if len(cells) < least or "".join(cells[width:]).strip():
                    raise UserError(f"{path}, line {line}: expected {width} columns, but found {len(cells)}.")
                cells += [""] * (width - len(cells))
            if cells != header:  # files that were joined end to end repeat it
                yield line, {name: cells[place] if verbatim else tidy(cells[place]) for name, place in places.items()}


def read_cells(path: Path, lines: Iterable[str], delimiter: str, skipped: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the number of its first line."""
    reader = _reader(lines, delimiter, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: a quotation mark is out of place ({error}).") from error


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    lines = _quoted_properly(lines) if delimiter == "\t" else lines
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _quoted_properly(lines: Iterable[str]) -> Iterator[str]:
    """Spreadsheets quote the cells of a TSV file, but most programs do not: there a quotation mark is only text."""
    remaining, ahead = iter(lines), deque[str]()

    def following() -> str:
        return ahead.popleft() if ahead else next(remaining, "")

    while line := following():
        row = [line]
        while '"' in line and len(row) < _CELL_LINES and _OPEN_ROW.fullmatch("".join(row)) and (more := following()):
            row.append(more)
        if '"' not in line or _QUOTED_ROW.fullmatch("".join(row)):
            yield from row
        else:
            ahead.extendleft(row[:0:-1])
            yield "\t".join('"' + cell.replace('"', '""') + '"' for cell in line.rstrip("\n").split("\t"))


def tidy(cell: str) -> str:
    """A cell with composed accents and single, plain spaces, and without the apostrophe that `write_table` adds."""
    cell = cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
    return " ".join(unicodedata.normalize("NFC", cell).split())


def write_table(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    """Write a table in which no text can be taken for a formula: such a cell gets a leading apostrophe."""
    writer = csv.writer(file, delimiter=delimiter)
    for row in itertools.chain([header], rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)


def _find_header(
    lines: list[str], columns: Columns, required: list[str]
) -> tuple[int, str, dict[str, int], int] | None:
    for (number, line), delimiter in itertools.product(enumerate(lines, 1), _DELIMITERS):
        cells = [_column_key(cell) for cell in next(_reader([line], delimiter))]
        places = {}
        for name, others in columns.items():
            if keys := [key for key in map(_column_key, (name, *others)) if key in cells]:
                places[name] = cells.index(keys[0])
        if places.keys() >= set(required):
            return number, delimiter, places, len(cells)
    return None


def _is_row(line: str, header: str, delimiter: str) -> bool:
    """Whether it fills three or more columns as the header does, as after sorting. A title has spaces after commas."""
    cells, names = (next(_reader([text], delimiter), []) for text in (line, header))
    is_prose = line.count(f"{delimiter} ") >= len(names) - 1 > header.count(f"{delimiter} ")
    return len(cells) == len(names) and sum(bool(cell.strip()) for cell in cells) > 2 and not is_prose


def _without_header(lines: list[str], required: list[str]) -> tuple[int, str, dict[str, int], int] | None:
    for delimiter in _DELIMITERS:
        first = next((cells for cells in _reader(lines, delimiter) if "".join(cells).strip()), [])
        if len(first) >= len(required) and not "".join(first[len(required) :]).strip():
            return 0, delimiter, {name: place for place, name in enumerate(required)}, len(required)
    return None


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", tidy(name).casefold())
