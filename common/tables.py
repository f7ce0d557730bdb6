"""Reading and writing tables as spreadsheets save and open them."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from .delimited import DELIMITERS, Row, first_cells, is_blank, read_cells
from .errors import UserError
from .files import open_text

TITLE_LINES = 20  # the header is looked for this far down
_FORMULA = re.compile(r"(?![+-][0-9]+(\.[0-9]+)?\Z)'*[=+\-@\t\r]")  # -1 is only a number

Columns = Mapping[str, Sequence[str]]  # our name for a column -> the other names that it may have


class NoHeaderError(UserError):
    """No row near the top of a table names the columns that are needed."""


class Header(NamedTuple):
    line: int  # 0 where the file has none
    delimiter: str
    cells: list[str]


class Table(NamedTuple):
    """Figures to show, in the terminal, on a page or on a card."""

    title: str
    rows: Sequence[Sequence[Any]]  # the header first
    note: str = ""


def show(value: Any) -> str:
    """A cell of a `Table` as text."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def read_table(
    path: Path, columns: Columns, *, optional: Collection[str] = (), headerless: bool = False, verbatim: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells, under our names for the columns. Other columns are ignored.

    The header gives the delimiter, and may stand below a title. With `headerless`, a file that has no header and
    exactly the required columns is read in their order. Cells are tidied unless `verbatim`.
    """
    required = [name for name in columns if name not in optional]
    with open_text(path) as text:
        top = list(itertools.islice(text, TITLE_LINES))
        header = find_header(path, top, lambda cells: _places(cells, columns).keys() >= set(required))
        if not header and headerless:
            header = _implied_header(top, required)
        if not header:
            start = next((f" It starts with {line.strip()[:80]!r}." for line in top if line.strip()), "")
            raise NoHeaderError(f"{path} needs a header row with the columns {', '.join(required)}.{start}")

        places = _places(header.cells, columns)
        last_required = max(places[name] for name in required)
        rows = read_cells(path, itertools.chain(top[header.line :], text), header.delimiter, header.line)
        for line, cells in fit_rows(path, rows, header.cells, last_required):
            yield line, {name: cells[place] if verbatim else tidy(cells[place]) for name, place in places.items()}


def find_header(path: Path, top: Sequence[str], is_header: Callable[[list[str]], object]) -> Header | None:
    """The first of a file's top lines that passes the test, with the delimiter under which it does."""
    for number, line in enumerate(top, start=1):
        for delimiter in DELIMITERS:
            cells = first_cells([line], delimiter)
            if not is_header(cells):
                continue
            if number > 1 and _is_row(top[number - 2], line, delimiter):
                raise above_header(f"{path}, line {number - 1}")
            return Header(number, delimiter, cells)
    return None


def above_header(place: str) -> UserError:
    return UserError(
        f"{place}: this row stands above the header. Move the header to the top, or delete the line if it is a title."
    )


def fit_rows(path: Path | str, rows: Iterable[Row], header: list[str], last_required: int) -> Iterator[Row]:
    """Rows with a cell for each of the header's. They may leave out those after the place `last_required`."""
    width = len(header)
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) <= last_required or not is_blank(cells[width:]):
                raise UserError(f"{path}, line {line}: expected {width} columns, but found {len(cells)}.")
            cells += [""] * (width - len(cells))
        if cells != header:  # files that were joined end to end repeat it
            yield line, cells


def tidy(cell: str) -> str:
    """A cell with composed accents and single, plain spaces, and without the apostrophe that `write_table` adds."""
    if cell.startswith("'") and _FORMULA.match(cell):
        cell = cell[1:]
    return " ".join(unicodedata.normalize("NFC", cell).split())


def write_table(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    """Write a table in which no text can be taken for a formula: such a cell gets a leading apostrophe."""
    writer = csv.writer(file, delimiter=delimiter)
    for row in itertools.chain([header], rows):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row)


def _places(header: list[str], columns: Columns) -> dict[str, int]:
    """Where each column stands that the header has. Of several names for one, the earliest in `columns` counts."""
    keys = [_column_key(cell) for cell in header]
    places = {}
    for name, others in columns.items():
        present = [key for key in map(_column_key, (name, *others)) if key in keys]
        if present:
            places[name] = keys.index(present[0])
    return places


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", tidy(name).casefold())


def _is_row(line: str, header: str, delimiter: str) -> bool:
    """Whether it fills three or more columns as the header does, as after sorting. A title has spaces after commas."""
    cells, names = first_cells([line], delimiter), first_cells([header], delimiter)
    filled = sum(bool(cell.strip()) for cell in cells)
    is_prose = line.count(f"{delimiter} ") >= len(names) - 1 > header.count(f"{delimiter} ")
    return len(cells) == len(names) and filled >= 3 and not is_prose


def _implied_header(top: list[str], required: list[str]) -> Header | None:
    """For a file whose first row has just as many cells as there are required columns."""
    for delimiter in DELIMITERS:
        cells = first_cells(top, delimiter)
        if len(cells) >= len(required) and is_blank(cells[len(required) :]):
            return Header(0, delimiter, required)
    return None
