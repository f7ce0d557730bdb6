"""Reading and writing tables as spreadsheets save and open them."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from .delimited import DELIMITERS, Row, count_filled, first_cells, is_blank, read_cells
from .errors import UserError
from .files import open_text

TITLE_LINES = 20  # the header is looked for this far down
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")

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

    def is_header(cells: list[str]) -> bool:
        places = _places(cells, columns)
        return all(name in places for name in required)

    with open_text(path) as text:
        top = list(itertools.islice(text, TITLE_LINES))
        header = find_header(path, top, is_header)
        if not header and headerless:
            header = _implied_header(top, required)
        if not header:
            raise _no_header(path, top, required)

        places = _places(header.cells, columns)
        last_required = max(places[name] for name in required)
        below_header = itertools.chain(top[header.line :], text)
        rows = read_cells(path, below_header, header.delimiter, header.line)
        prepare = str if verbatim else tidy
        for line, cells in fit_rows(path, rows, header.cells, last_required):
            yield line, {name: prepare(cells[place]) for name, place in places.items()}


def find_header(path: Path, top: Sequence[str], is_header: Callable[[list[str]], object]) -> Header | None:
    """The first of a file's top lines that passes the test, with the delimiter under which it does."""
    line_above = ""
    for number, line in enumerate(top, start=1):
        for delimiter in DELIMITERS:
            cells = first_cells([line], delimiter)
            if not is_header(cells):
                continue
            if _is_row(line_above, line, delimiter):
                raise above_header(f"{path}, line {number - 1}")
            return Header(number, delimiter, cells)
        line_above = line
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
            is_too_short = len(cells) <= last_required
            is_too_long = not is_blank(cells[width:])
            if is_too_short or is_too_long:
                raise UserError(f"{path}, line {line}: expected {width} columns, but found {len(cells)}.")
            cells += [""] * (width - len(cells))
        if cells != header:  # files that were joined end to end repeat it
            yield line, cells


def tidy(cell: str) -> str:
    """A cell with composed accents and single, plain spaces, and without the apostrophe that `write_table` adds."""
    if cell.startswith("'") and _looks_like_formula(cell):
        cell = cell[1:]
    composed = unicodedata.normalize("NFC", cell)
    return " ".join(composed.split())


def write_table(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    """Write a table in which no text can be taken for a formula: such a cell gets a leading apostrophe."""
    writer = csv.writer(file, delimiter=delimiter)
    for row in itertools.chain([header], rows):
        writer.writerow(map(_guarded, row))


def _guarded(cell: Any) -> Any:
    if isinstance(cell, str) and _looks_like_formula(cell):
        return f"'{cell}"
    return cell


def _looks_like_formula(cell: str) -> bool:
    """Also behind apostrophes, so that a cell which starts with its own comes back as it was."""
    return bool(_FORMULA_START.match(cell)) and not _SIGNED_NUMBER.fullmatch(cell)


def _places(header: list[str], columns: Columns) -> dict[str, int]:
    """Where each column stands that the header has. Of several names for one, the earliest in `columns` counts."""
    keys = [_column_key(cell) for cell in header]
    places = {}
    for name, other_names in columns.items():
        for candidate in (name, *other_names):
            key = _column_key(candidate)
            if key in keys:
                places[name] = keys.index(key)
                break
    return places


def _column_key(name: str) -> str:
    """The same for `Head ID`, `head-id` and `head_id`."""
    return re.sub(r"[\s_-]+", "_", tidy(name).casefold())


def _is_row(line: str, header: str, delimiter: str) -> bool:
    """Whether the line above the header is a row of the table, as after sorting, and not a title."""
    cells = first_cells([line], delimiter)
    width = len(first_cells([header], delimiter))
    if len(cells) != width or count_filled(cells) < 3:
        return False
    # A title has a space after each of its commas, where the header has none.
    spaced = f"{delimiter} "
    gaps = width - 1
    is_title = line.count(spaced) >= gaps and header.count(spaced) < gaps
    return not is_title


def _implied_header(top: list[str], required: list[str]) -> Header | None:
    """For a file whose first row has just as many cells as there are required columns."""
    width = len(required)
    for delimiter in DELIMITERS:
        cells = first_cells(top, delimiter)
        if len(cells) >= width and is_blank(cells[width:]):
            return Header(0, delimiter, required)
    return None


def _no_header(path: Path, top: list[str], required: list[str]) -> NoHeaderError:
    message = f"{path} needs a header row with the columns {', '.join(required)}."
    filled_lines = [line.strip() for line in top if line.strip()]
    if filled_lines:
        message += f" It starts with {filled_lines[0][:80]!r}."
    return NoHeaderError(message)
